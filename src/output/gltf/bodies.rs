//! Rigid bodies, as nodes.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DQuat, DVec3};
use gltf_json::scene::UnitQuaternion;
use gltf_json::{Index, Node};

use super::document::{GltfBuilder, Paint};
use super::surface::Surface;
use super::track::NodeAnimation;
use crate::output::film::{BodyDesc, BodyFrame, Geometry, PlacedGeometry};
use crate::physics::Role;

/// At most a ten-thousandth of a radian, which is half a millimetre at 5 m from a body's origin.
const TURN_TOLERANCE: f64 = 2.5e-5;
/// For a fixed body that has no colour.
const NEUTRAL: DVec3 = DVec3::new(0.72, 0.74, 0.77);

#[derive(Default)]
pub struct Bodies {
    actors: Vec<AnimatedBody>,
    /// The actor of each body that there now is, by its id.
    living: BTreeMap<u64, usize>,
    /// How far from the y axis any body has been, along x or z.
    reach: f64,
    pub has_changed_look: bool,
}

/// A body, for as long as it keeps its name and its shapes.
struct AnimatedBody {
    desc: Arc<BodyDesc>,
    /// As it was when it was first at its most opaque.
    paint: Paint,
    motion: NodeAnimation,
}

impl Bodies {
    pub fn add(&mut self, time: f64, bodies: &[BodyFrame]) {
        let mut gone = std::mem::take(&mut self.living);
        for body in bodies {
            let (desc, paint) =
                (&body.desc, Paint { color: body.color.unwrap_or(NEUTRAL), opacity: body.opacity });
            let is_same = |known: &BodyDesc| known.name == desc.name && known.shapes == desc.shapes;
            let known = gone.get(&desc.id).filter(|index| is_same(&self.actors[**index].desc)).is_some();
            let index = known.then(|| gone.remove(&desc.id)).flatten().unwrap_or_else(|| {
                self.actors.push(AnimatedBody {
                    desc: desc.clone(),
                    paint,
                    motion: NodeAnimation::new(TURN_TOLERANCE),
                });
                self.actors.len() - 1
            });
            self.living.insert(desc.id, index);
            self.reach = self.reach.max(body.position.x.abs()).max(body.position.z.abs());

            let actor = &mut self.actors[index];
            self.has_changed_look |= paint != actor.paint && paint.opacity > 0.0 && actor.paint.opacity > 0.0;
            if paint.opacity > actor.paint.opacity {
                actor.paint = paint;
            }
            actor.motion.place(time, body.position, body.rotation, body.has_jumped);
            if paint.opacity > 0.0 { actor.motion.show(time, body.scale) } else { actor.motion.hide(time) }
        }
        gone.into_values().for_each(|index| self.actors[index].motion.hide(time));
    }

    pub fn keys(&self) -> usize {
        self.actors.iter().map(|actor| actor.motion.keys()).sum()
    }

    /// The ground is made wide enough for the bodies, and for whatever else has come to `reach`.
    pub fn write(&self, document: &mut GltfBuilder, geometries: &[Geometry], reach: f64) -> Vec<Index<Node>> {
        let ground_reach = (1.25 * self.reach.max(reach) + 2.0).ceil().clamp(5.0, 1000.0) as f32;
        let (mut primitives, mut meshes) = (BTreeMap::new(), BTreeMap::new());
        let mut write = |AnimatedBody { desc, paint, motion }: &AnimatedBody| {
            let mut part = |shape: &PlacedGeometry| {
                let geometry = &geometries[shape.geometry];
                let primitive = primitives
                    .entry(shape.geometry)
                    .or_insert_with(|| document.primitive(&Surface::of(geometry, ground_reach)));
                let mesh = primitive.as_ref().map(|primitive| {
                    let (is_open, texture) = match geometry {
                        Geometry::Primitive(scaled) => (true, scaled.primitive.material.texture.as_ref()),
                        _ => (matches!(geometry, Geometry::Mesh { .. } | Geometry::Plane), None),
                    };
                    let (color, opacity) =
                        (shape.color.unwrap_or(paint.color), paint.opacity * shape.opacity.unwrap_or(1.0));
                    let material = document.textured_material(Paint { color, opacity }, is_open, texture);
                    *meshes
                        .entry((shape.geometry, material.value()))
                        .or_insert_with(|| document.mesh(&desc.name, primitive.clone(), material))
                });
                Node {
                    mesh,
                    translation: (shape.at != DVec3::ZERO).then(|| shape.at.as_vec3().into()),
                    rotation: (shape.rotation != DQuat::IDENTITY)
                        .then(|| UnitQuaternion(shape.rotation.normalize().as_quat().into())),
                    ..Node::default()
                }
            };
            let parts: Vec<_> =
                desc.shapes.iter().filter(|shape| shape.role != Role::Collision).map(&mut part).collect();
            let mut node = Node { name: Some(desc.name.clone()), ..Node::default() };
            match parts[..] {
                [] => {}
                [Node { mesh, translation: None, rotation: None, .. }] => node.mesh = mesh,
                _ => node.children = Some(parts.into_iter().map(|part| document.node(part)).collect()),
            }
            motion.write(document, node)
        };
        self.actors.iter().map(&mut write).collect()
    }
}
