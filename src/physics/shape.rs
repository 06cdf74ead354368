//! Shapes. One that exists is valid, so Rapier never sees a bad one.

use std::fmt;
use std::sync::Arc;

use glam::{DQuat, DVec3, Vec3};
use rapier3d::parry::shape::{HeightFieldFlags, TriMeshFlags};
use rapier3d::parry::transformation::try_convex_hull;
use rapier3d::parry::utils::Array2;
use rapier3d::prelude::{MassProperties, Pose, SharedShape};
use serde::{Deserialize, Serialize};

use super::invalid::{self, FARTHEST, Invalid, Problem};
use super::mesh::Mesh;

/// The least length of a shape, in metres.
const SMALLEST: f64 = 1e-5;

/// What a shape is, in plain numbers. Round shapes stand along y, and `height` is the full height.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Geometry {
    Ball {
        radius: f64,
    },
    Box {
        size: DVec3,
    },
    Capsule {
        radius: f64,
        height: f64,
    },
    Cylinder {
        radius: f64,
        height: f64,
    },
    Cone {
        radius: f64,
        height: f64,
    },
    /// The convex hull of some points.
    Hull(Arc<[DVec3]>),
    Mesh {
        mesh: Arc<Mesh>,
        scale: DVec3,
    },
    /// Rows of heights, centred on the origin. Rows follow each other along z, and each runs along x.
    Heightfield {
        rows: Arc<[Vec<f64>]>,
        width: f64,
        depth: f64,
    },
    /// Everything below y = 0.
    Plane,
}

/// A geometry, placed within its body.
#[derive(Clone, Serialize, Deserialize)]
pub struct Shape {
    geometry: Geometry,
    at: DVec3,
    rotation: DQuat,
    pub(super) collider: SharedShape,
    /// Its mass at a density of 1, before it is placed.
    solid: MassProperties,
}

impl Shape {
    pub fn new(geometry: Geometry, at: DVec3, rotation: DQuat) -> Result<Self, Invalid> {
        invalid::place("at", at)?;
        invalid::rotation("rotation", rotation)?;
        let solid = |collider: SharedShape| (collider.mass_properties(1.0), collider);
        let (solid, collider) = match &geometry {
            Geometry::Ball { radius } => solid(SharedShape::ball(length("radius", *radius)?)),
            Geometry::Box { size } => {
                let half = |side| length("size", side).map(|side| side / 2.0);
                solid(SharedShape::cuboid(half(size.x)?, half(size.y)?, half(size.z)?))
            }
            Geometry::Capsule { radius, height } => solid(capsule(*radius, *height)?),
            Geometry::Cylinder { radius, height } => {
                solid(SharedShape::cylinder(length("height", *height)? / 2.0, length("radius", *radius)?))
            }
            Geometry::Cone { radius, height } => {
                solid(SharedShape::cone(length("height", *height)? / 2.0, length("radius", *radius)?))
            }
            Geometry::Hull(points) => {
                points.iter().try_for_each(|&point| invalid::place("points", point))?;
                let points: Vec<Vec3> = points.iter().map(|point| point.as_vec3()).collect();
                hull(&points).ok_or(Problem::FlatHull.of("points"))?
            }
            Geometry::Mesh { mesh, scale } => scaled_mesh(mesh, *scale)?,
            Geometry::Heightfield { rows, width, depth } => solid(heightfield(rows, *width, *depth)?),
            Geometry::Plane => solid(SharedShape::halfspace(Vec3::Y)),
        };
        Ok(Self { geometry, at, rotation: rotation.normalize(), collider, solid })
    }

    /// The same hull, with exactly this volume, but colliding as if scaled by `factor` about its origin.
    pub(super) fn into_fragment(mut self, volume: f64, factor: f64) -> Option<Self> {
        self.solid.set_mass(volume as f32, true);
        let hull = self.collider.as_convex_polyhedron()?.clone().scaled(Vec3::splat(factor as f32))?;
        Some(Self { collider: SharedShape::new(hull), ..self })
    }

    pub fn geometry(&self) -> &Geometry {
        &self.geometry
    }

    /// The triangles of a hull, a mesh or a heightfield, before it is placed.
    pub fn facets(&self) -> Option<Mesh> {
        let (vertices, triangles) = match &self.geometry {
            Geometry::Hull(points) => {
                try_convex_hull(&points.iter().map(|point| point.as_vec3()).collect::<Vec<_>>()).ok()?
            }
            Geometry::Mesh { mesh, scale } => (
                mesh.vertices.iter().map(|vertex| *vertex * scale.as_vec3()).collect(),
                mesh.triangles.clone(),
            ),
            _ => self.collider.as_heightfield()?.to_trimesh(),
        };
        Some(Mesh { vertices, triangles })
    }

    /// Unlike `==`, this takes no longer for a large mesh.
    pub fn is_clone_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.collider.0, &other.collider.0)
            && (self.at, self.rotation) == (other.at, other.rotation)
    }

    /// Whether it is a bounded solid with no hollows.
    pub fn is_convex(&self) -> bool {
        self.collider.as_support_map().is_some()
    }

    pub fn at(&self) -> DVec3 {
        self.at
    }

    pub fn rotation(&self) -> DQuat {
        self.rotation
    }

    pub(super) fn pose(&self) -> Pose {
        Pose::from_parts(self.at.as_vec3(), self.rotation.as_quat())
    }

    /// Its mass at a density of 1, in the body's frame.
    pub(super) fn solid(&self) -> MassProperties {
        self.solid.transform_by(&self.pose())
    }
}

impl PartialEq for Shape {
    fn eq(&self, other: &Self) -> bool {
        (&self.geometry, self.at, self.rotation) == (&other.geometry, other.at, other.rotation)
    }
}

impl fmt::Debug for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Shape").field(&self.geometry).field(&self.at).field(&self.rotation).finish()
    }
}

fn length(field: &'static str, value: f64) -> Result<f32, Invalid> {
    invalid::positive(field, value, SMALLEST, FARTHEST).map(|()| value as f32)
}

fn capsule(radius: f64, height: f64) -> Result<SharedShape, Invalid> {
    let cap = length("radius", radius)?;
    let straight = length("height", height)? / 2.0 - cap;
    if straight < 0.0 {
        return Err(Problem::TooSmall { value: height, least: 2.0 * radius }.of("height"));
    }
    Ok(if straight == 0.0 { SharedShape::ball(cap) } else { SharedShape::capsule_y(straight, cap) })
}

/// The convex hull and its mass, unless the points lie in a plane.
fn hull(points: &[Vec3]) -> Option<(MassProperties, SharedShape)> {
    // Grow a tetrahedron, each time by the point farthest from what there is so far.
    let first = points.first()?.as_dvec3();
    let farthest = |distance: &dyn Fn(DVec3) -> f64| {
        let offsets = points.iter().map(|point| point.as_dvec3() - first);
        offsets.max_by(|a, b| distance(*a).total_cmp(&distance(*b)))
    };
    let edge = farthest(&DVec3::length)?;
    let normal = farthest(&|offset| offset.cross(edge).length())?.cross(edge).try_normalize()?;
    let thickness = farthest(&|offset| offset.dot(normal).abs())?.dot(normal).abs();
    if thickness < SMALLEST.max(1e-5 * edge.length()) {
        return None;
    }
    let (vertices, triangles) = try_convex_hull(points).ok()?;
    // Parry makes one face of triangles within 1.5° of each other, and so would weigh a low dome as flat.
    let solid = MassProperties::from_trimesh(1.0, &vertices, &triangles);
    let collider = SharedShape::convex_mesh(vertices.clone(), &triangles)?;
    if collider.as_convex_polyhedron()?.faces().is_empty() {
        // It is so smooth that no edge is left, and Parry needs a face for a contact.
        let fewer: Vec<Vec3> = vertices.into_iter().step_by(4).collect();
        return Some((solid, hull(&fewer)?.1));
    }
    Some((solid, collider))
}

/// A closed convex mesh becomes a solid, and any other stays a surface of triangles. A mesh that is not
/// closed has no volume of its own, so its mass is spread over its hull.
fn scaled_mesh(mesh: &Mesh, scale: DVec3) -> Result<(MassProperties, SharedShape), Invalid> {
    scale.to_array().into_iter().try_for_each(|part| invalid::positive("scale", part, 1e-9, 1e9))?;
    let vertices: Vec<Vec3> = mesh.vertices.iter().map(|vertex| *vertex * scale.as_vec3()).collect();
    vertices.iter().try_for_each(|vertex| invalid::place("file", vertex.as_dvec3()))?;
    let hull = hull(&vertices);
    let mut solid = hull.as_ref().map(|(solid, _)| *solid).unwrap_or_default();
    if let Some((_, hull)) = hull.filter(|_| mesh.is_closed()) {
        let enclosed = MassProperties::from_trimesh(1.0, &vertices, &mesh.triangles);
        if enclosed.mass() > 0.9999 * solid.mass() {
            return Ok((solid, hull));
        }
        if enclosed.mass() > 1e-6 * solid.mass() {
            solid = enclosed;
        }
    }
    let flags = TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED;
    let surface = SharedShape::trimesh_with_flags(vertices, mesh.triangles.clone(), flags);
    Ok((solid, surface.map_err(|error| Problem::BadMesh(error.to_string()).of("file"))?))
}

fn heightfield(rows: &[Vec<f64>], width: f64, depth: f64) -> Result<SharedShape, Invalid> {
    let columns = rows.first().map_or(0, Vec::len);
    if let Some(row) = rows.iter().position(|row| row.len() != columns) {
        return Err(Problem::RaggedRow(row).of("rows"));
    }
    if rows.len() < 2 || columns < 2 {
        return Err(Problem::TooFewHeights.of("rows"));
    }
    rows.iter().flatten().try_for_each(|&height| invalid::at_most("rows", height, FARTHEST))?;
    let scale = Vec3::new(length("size", width)?, 1.0, length("size", depth)?);
    let by_column = (0..columns).flat_map(|column| rows.iter().map(move |row| row[column] as f32));
    let heights = Array2::new(rows.len(), columns, by_column.collect());
    Ok(SharedShape::heightfield_with_flags(heights, scale, HeightFieldFlags::FIX_INTERNAL_EDGES))
}
