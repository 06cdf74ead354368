//! Shapes that come from model files: meshes that are drawn otherwise than they collide, and ellipsoids.

use std::f64::consts::{FRAC_PI_2, PI};
use std::sync::{Arc, OnceLock};

use glam::{DMat3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::{Geometry, Role, Shape, length, scaled_mesh};
use crate::physics::hull::bounds;
use crate::physics::invalid::{self, InvalidField};
use crate::physics::mass::MassProperties;
use crate::physics::mesh::{Mesh, MeshFile, Primitive};

/// An ellipsoid's hull has this many edges along a quarter of each of its principal ellipses.
const ELLIPSOID_STEPS: i32 = 12;

/// What a shape keeps of its mesh file, beside what collides.
#[derive(Serialize, Deserialize)]
pub struct Imported {
    /// If there are none, the shape is drawn as it collides.
    pub primitives: Vec<Arc<Primitive>>,
    pub scale: DVec3,
    /// The file's named empty nodes, before they are scaled.
    points: Vec<(String, DVec3)>,
    /// See [`MeshFile::lost_materials`].
    #[serde(skip)]
    lost_materials: Option<Arc<str>>,
    /// For a mesh that is only drawn, computed if a body has nothing else to spread its mass over.
    #[serde(skip)]
    solid: OnceLock<MassProperties>,
}

impl PartialEq for Imported {
    fn eq(&self, other: &Self) -> bool {
        (&self.primitives, self.scale, &self.points) == (&other.primitives, other.scale, &other.points)
    }
}

impl Imported {
    pub(super) fn solid(&self) -> MassProperties {
        *self.solid.get_or_init(|| {
            let mesh = Mesh::of_primitives(&self.primitives)
                .map(|mesh| mesh.mirrored(self.scale.signum().as_vec3()));
            mesh.and_then(|mesh| scaled_mesh(&mesh, self.scale.abs()).ok())
                .map_or(MassProperties::ZERO, |(solid, _)| solid)
        })
    }

    pub fn triangle_count(&self) -> usize {
        self.primitives.iter().map(|primitive| primitive.vertices.triangles.len()).sum()
    }

    pub fn bytes(&self) -> usize {
        let points = self.points.iter().map(|point| size_of_val(point) + point.0.len());
        self.primitives.iter().map(|primitive| primitive.bytes()).chain(points).sum()
    }
}

impl Shape {
    /// A negative `scale` mirrors it. With `is_convex` it collides as its convex hull, unless it is flat.
    pub fn of_file(
        file: &MeshFile,
        scale: DVec3,
        role: Role,
        is_convex: bool,
        at: DVec3,
        rotation: DQuat,
    ) -> Result<Self, InvalidField> {
        scale
            .abs()
            .to_array()
            .into_iter()
            .try_for_each(|part| invalid::positive("scale", part, 1e-9, 1e9))?;
        let (low, high) = bounds(file.positions());
        [low, high].into_iter().try_for_each(|corner| invalid::place("file", corner * scale))?;
        let as_hull = || {
            let corners = file.hull()?.vertices.iter().map(|corner| *corner * scale);
            Self::new(Geometry::Hull(corners.collect()), at, rotation).ok()
        };
        let shape = if role == Role::Visual {
            Self::new(Geometry::Empty, at, rotation)?
        } else if let Some(hull) = is_convex.then(as_hull).flatten() {
            hull
        } else {
            let mesh = file.welded()?;
            let mesh = if scale.min_element() < 0.0 {
                Arc::new(mesh.mirrored(scale.signum().as_vec3()))
            } else {
                mesh
            };
            Self::new(Geometry::Mesh { mesh, scale: scale.abs() }, at, rotation)?
        };
        let has_look = |primitive: &Arc<Primitive>| {
            primitive.material != Default::default() || !primitive.vertices.normals.is_empty()
        };
        let is_drawn_otherwise = role != Role::Collision
            && (!matches!(shape.geometry, Geometry::Mesh { .. }) || file.primitives().iter().any(has_look));
        let primitives = if is_drawn_otherwise { file.primitives().to_vec() } else { Vec::new() };
        let (points, lost_materials) = (file.points().to_vec(), file.lost_materials().cloned());
        let imported = Imported { primitives, scale, points, lost_materials, solid: OnceLock::new() };
        Ok(Self { role, imported: Some(Arc::new(imported)), ..shape })
    }

    /// It collides as a hull whose vertices lie on it, and has the true ellipsoid's mass.
    pub fn ellipsoid(radii: DVec3, at: DVec3, rotation: DQuat) -> Result<Self, InvalidField> {
        radii.to_array().into_iter().try_for_each(|radius| length("size", radius).map(drop))?;
        if radii == DVec3::splat(radii.x) {
            return Self::new(Geometry::Ball { radius: radii.x }, at, rotation);
        }
        // The points of an octahedron's lattice, spread so that they are even along its edges' arcs.
        let spread = |step: i32| libm::sin(FRAC_PI_2 * f64::from(step) / f64::from(ELLIPSOID_STEPS));
        let mut points = Vec::new();
        for x in -ELLIPSOID_STEPS..=ELLIPSOID_STEPS {
            let left = ELLIPSOID_STEPS - x.abs();
            for y in -left..=left {
                let z = left - y.abs();
                let sides = [z, -z].map(|z| DVec3::from([x, y, z].map(spread)).normalize() * radii);
                points.extend(&sides[..if z == 0 { 1 } else { 2 }]);
            }
        }
        let (mass, DVec3 { x, y, z }) = (4.0 / 3.0 * PI * radii.element_product(), radii * radii / 5.0);
        let inertia = DMat3::from_diagonal(DVec3::new(y + z, x + z, x + y) * mass);
        let solid = Arc::new(MassProperties { mass, center: DVec3::ZERO, inertia });
        Ok(Self { solid, ..Self::new(Geometry::Hull(points.into()), at, rotation)? })
    }

    pub fn imported(&self) -> Option<&Imported> {
        self.imported.as_deref()
    }

    /// What is drawn in place of its geometry, if anything, and at what scale.
    pub fn primitives(&self) -> Option<(&[Arc<Primitive>], DVec3)> {
        self.imported()
            .filter(|file| !file.primitives.is_empty())
            .map(|file| (&file.primitives[..], file.scale))
    }

    /// The colour that its file gives to most of its triangles, of those that have no texture or vertex colours.
    pub fn base_color(&self) -> Option<DVec3> {
        let is_plain =
            |part: &&Arc<Primitive>| part.material.texture.is_none() && part.vertices.colors.is_empty();
        let plain = self.primitives()?.0.iter().filter(is_plain);
        plain.max_by_key(|part| part.vertices.triangles.len())?.material.color
    }

    /// Why its file's materials could not be read, unless it has a colour of its own.
    pub fn lost_materials(&self) -> Option<&str> {
        self.imported()?.lost_materials.as_deref().filter(|_| self.material.color.is_none())
    }

    /// Its file's named empty nodes, in its body's frame.
    pub fn points(&self) -> impl Iterator<Item = (&str, DVec3)> {
        self.imported().into_iter().flat_map(move |file| {
            file.points.iter().map(move |(name, at)| (&**name, self.at + self.rotation * (*at * file.scale)))
        })
    }
}
