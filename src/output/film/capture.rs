//! Reading a frame from a scene.

use std::sync::Arc;

use glam::{DQuat, DVec3};
use rustc_hash::FxHashMap;

use super::cameras::CameraRecorder;
use super::{
    Anchor, BodyDesc, BodyFrame, FilmFrame, Geometry, JointDesc, JointKey, MediumDesc, PlacedGeometry,
    ScaledPrimitive, SoftDesc, SoftFrame, is_same_source,
};
use crate::lang::source::{Source, Span};
use crate::physics::{self, BodyId, BodyKind, Extent, JointId, RapierWorld, Role, World};
use crate::runtime::{Mesh, MotionRuntime, Place, SoftBody};

/// How far a body may go in a step beyond what its speeds explain, in metres and in radians. The solver
/// pushes bodies apart by less.
const SLACK: (f64, f64) = (0.02, 0.2);
/// Calm on a light ground and on a dark one. Neighbours differ in hue.
const PALETTE: [u32; 8] = [0xe0a84f, 0x5b8fd6, 0xe07b67, 0x56ad94, 0x9b83cf, 0x8fb562, 0xd482a8, 0x58aec7];

/// Takes the frames of one run, in order.
#[derive(Default)]
pub struct Recorder {
    /// All that the frames so far have used. Equal ones are there once.
    pub geometries: Vec<Geometry>,
    /// By the bytes of the geometry that each was made from.
    geometry_indices: FxHashMap<Vec<u8>, usize>,
    /// The bodies of the last frame, by id.
    known: FxHashMap<u64, CachedBody>,
    cameras: CameraRecorder,
    /// The text of a scene that has no file, such as `eval`'s.
    loose_source: Option<Arc<Source>>,
}

struct CachedBody {
    desc: Arc<BodyDesc>,
    shapes: Vec<physics::Shape>,
    /// Whether the body has a colour, which replaces those of its mesh files.
    has_color: bool,
    motion: FilmedMotion,
}

#[derive(Clone, Copy)]
pub(super) struct FilmedMotion {
    time: f64,
    center: DVec3,
    rotation: DQuat,
    speed: f64,
    spin: f64,
}

impl FilmedMotion {
    pub fn of(runtime: &MotionRuntime, body: BodyId) -> Self {
        let world = runtime.own_world();
        Self {
            time: runtime.time(),
            center: world.center_of_mass(body),
            rotation: world.rotation(body),
            speed: world.velocity(body).length(),
            spin: world.angular_velocity(body).length(),
        }
    }

    /// Whether it has been teleported: even twice the greater of its speeds, then and now, would not have brought it here.
    pub fn has_jumped_from(self, last: Self) -> bool {
        let reach = |now: f64, then: f64| 2.0 * now.max(then) * (self.time - last.time);
        let turn = 2.0 * libm::acos(self.rotation.dot(last.rotation).abs().min(1.0));
        self.center.distance(last.center) > reach(self.speed, last.speed) + SLACK.0
            || turn > reach(self.spin, last.spin) + SLACK.1
    }
}

impl Recorder {
    pub fn take(&mut self, runtime: &MotionRuntime) -> FilmFrame {
        let world = runtime.own_world();
        let mut earlier = std::mem::take(&mut self.known);
        self.known.reserve(earlier.len());
        let bodies = world.bodies().into_iter();
        let (sources, running) = self.sources(runtime);
        FilmFrame {
            step: runtime.step_count(),
            bodies: bodies.map(|id| self.body(runtime, id, earlier.remove(&world.serial(id)))).collect(),
            softs: runtime.soft_bodies().flat_map(softs).collect(),
            joints: world.joints().into_iter().map(|id| joint(world, id)).chain(legs(world)).collect(),
            zones: world
                .placed_zones()
                .map(|(name, shape, at, rotation)| {
                    (name.into(), PlacedGeometry { at, rotation, ..self.shape(shape) })
                })
                .collect(),
            media: world.extents().map(|(name, extent)| self.medium(name, extent)).collect(),
            cameras: self.cameras.take(runtime),
            plane: world.plane(),
            sources,
            running,
        }
    }

    /// The scripts, and the forms in them that are under way.
    fn sources(&mut self, runtime: &MotionRuntime) -> (Vec<Arc<Source>>, Vec<Span>) {
        let (mut sources, places) = (runtime.scripts(), runtime.places_under_way());
        if sources.is_empty() {
            self.loose_source = self.loose_source.take().or_else(|| Some(places.first()?.source().clone()));
            sources.extend(self.loose_source.clone());
        }
        let within = |place: &Place| {
            let (own, range) = (place.source(), place.range());
            let source = sources.iter().find(|source| is_same_source(source, own))?;
            Some(Span { source: source.id, start: range.start as u32, end: range.end as u32 })
        };
        let mut running: Vec<Span> = places.iter().filter_map(within).collect();
        running.sort_unstable();
        running.dedup();
        (sources, running)
    }

    fn body(&mut self, runtime: &MotionRuntime, body: BodyId, known: Option<CachedBody>) -> BodyFrame {
        let world = runtime.own_world();
        let (id, settings, shapes) = (world.serial(body), world.settings(body), world.all_shapes(body));
        let has_color = settings.appearance.color.is_some();
        let kind = match settings.kind {
            BodyKind::Dynamic => "dynamic",
            BodyKind::Fixed => "fixed",
            BodyKind::Kinematic => "kinematic",
        };
        let motion = FilmedMotion::of(runtime, body);
        let has_jumped = known.as_ref().is_some_and(|known| motion.has_jumped_from(known.motion));
        let is_current = |known: &CachedBody| {
            (known.desc.kind, &*known.desc.name) == (kind, world.name(body))
                && known.has_color == has_color
                && known.shapes.len() == shapes.clone().count()
                && known.shapes.iter().zip(shapes.clone()).all(|(old, new)| old.is_clone_of(new))
        };
        let known = known.filter(is_current).unwrap_or_else(|| {
            let (name, named) = (world.name(body).to_owned(), world.is_named(body));
            let placed = shapes.clone().flat_map(|shape| self.parts(shape, has_color)).collect();
            let desc = Arc::new(BodyDesc { id, name, named, kind, shapes: placed });
            CachedBody { desc, shapes: shapes.cloned().collect(), has_color, motion }
        });
        let desc = known.desc.clone();
        self.known.insert(id, CachedBody { motion, ..known });
        let physics::Appearance { color, opacity, scale } = settings.appearance;
        let color = color.or((settings.kind != BodyKind::Fixed).then(|| default_color(id)));
        let (position, rotation) = (world.position(body), motion.rotation);
        BodyFrame { desc, position, rotation, has_jumped, color, opacity, scale }
    }

    fn medium(&mut self, name: &str, extent: &Extent) -> MediumDesc {
        let (level, shape) = match extent {
            Extent::Below(level) => (Some(*level), None),
            Extent::Within(shape) => (None, Some(self.shape(shape))),
        };
        MediumDesc { name: name.into(), level, shape }
    }

    /// One for each material of a mesh file, and one for what collides if that is another shape.
    fn parts(&mut self, shape: &physics::Shape, has_color: bool) -> Vec<PlacedGeometry> {
        let Some((primitives, scale)) = shape.primitives() else { return vec![self.shape(shape)] };
        let is_hull = matches!(shape.geometry(), physics::Geometry::Hull(_));
        let mut parts =
            Vec::from_iter(is_hull.then(|| PlacedGeometry { role: Role::Collision, ..self.shape(shape) }));
        for primitive in primitives {
            let scaled = || Geometry::Primitive(ScaledPrimitive { primitive: primitive.clone(), scale });
            let mut part = placed(shape, self.index(&(u32::MAX, primitive.digest, scale), scaled));
            part.color = part.color.or(primitive.material.color.filter(|_| !has_color));
            part.opacity = part.opacity.into_iter().chain(primitive.material.opacity).reduce(|a, b| a * b);
            parts.push(if is_hull { PlacedGeometry { role: Role::Visual, ..part } } else { part });
        }
        parts
    }

    fn shape(&mut self, shape: &physics::Shape) -> PlacedGeometry {
        placed(shape, self.index(shape.geometry(), || geometry(shape)))
    }

    fn index(&mut self, key: &impl serde::Serialize, make: impl FnOnce() -> Geometry) -> usize {
        let key = postcard::to_stdvec(key).expect("a geometry is plain numbers");
        *self.geometry_indices.entry(key).or_insert_with(|| {
            self.geometries.push(make());
            self.geometries.len() - 1
        })
    }
}

fn placed(shape: &physics::Shape, geometry: usize) -> PlacedGeometry {
    let physics::Material { color, opacity, .. } = *shape.material();
    PlacedGeometry {
        geometry,
        at: shape.at(),
        rotation: shape.rotation(),
        color,
        opacity,
        role: shape.role(),
    }
}

fn geometry(shape: &physics::Shape) -> Geometry {
    use physics::Geometry as Given;
    match *shape.geometry() {
        Given::Ball { radius } => Geometry::Ball { radius },
        Given::Box { size } => Geometry::Box { size },
        Given::Capsule { radius, height } => Geometry::Capsule { radius, height },
        Given::Cylinder { radius, height } => Geometry::Cylinder { radius, height },
        Given::Cone { radius, height } => Geometry::Cone { radius, height },
        Given::Plane => Geometry::Plane,
        Given::Hull(_) | Given::Mesh { .. } | Given::Heightfield { .. } | Given::Empty => {
            let physics::Mesh { vertices, triangles } = shape.facets().unwrap_or_default();
            Geometry::Mesh { positions: vertices, triangles }
        }
    }
}

fn softs(SoftBody { id, name, kind, color, radius, meshes }: SoftBody) -> impl Iterator<Item = SoftFrame> {
    // From the palette's far side, so that the first rope differs from the first body.
    let color = color.map_or_else(|| default_color(id + 4), DVec3::from);
    meshes.into_iter().enumerate().map(move |(piece, Mesh { vertices, triangles, .. })| {
        let (name, vertex_count) = (name.clone(), vertices.len());
        let desc = SoftDesc { id, piece, name, kind, radius, color, vertex_count, triangles };
        SoftFrame { desc, positions: vertices.into_iter().map(Into::into).collect() }
    })
}

fn joint(world: &RapierWorld, id: JointId) -> JointDesc {
    let kind = world.joint_settings(id).kind.name().trim_end_matches("-joint");
    let (ends, axis) = world.joint_ends(id);
    let anchors = ends.map(|(body, at)| Anchor { body: body.map(|body| world.serial(body)), at });
    JointDesc { id: JointKey::Joint(id), kind, anchors, axis }
}

fn legs(world: &RapierWorld) -> impl Iterator<Item = JointDesc> {
    world.couplings().into_iter().flat_map(move |id| {
        world.legs(id).enumerate().map(move |(index, leg)| {
            let anchors = leg.ends.map(|(body, at)| Anchor { body: body.map(|body| world.serial(body)), at });
            JointDesc { id: JointKey::Leg(id, index), kind: "pulley", anchors, axis: None }
        })
    })
}

/// For a thing that has been given no colour.
fn default_color(id: u64) -> DVec3 {
    let [_, red, green, blue] = PALETTE[id as usize % PALETTE.len()].to_be_bytes();
    DVec3::new(red.into(), green.into(), blue.into()) / 255.0
}
