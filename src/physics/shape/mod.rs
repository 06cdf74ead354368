//! Collision shapes. A [`Shape`] is a [`Geometry`] that has been validated, given a collider and mass properties, and
//! placed within its body. So Rapier never sees a bad one.

mod imported;

use std::fmt;
use std::sync::{Arc, OnceLock};

use glam::{DQuat, DVec3, Vec3};
use rapier3d::parry::shape::{HeightFieldFlags, TriMeshFlags};
use rapier3d::parry::utils::Array2;
use rapier3d::prelude::{Pose, SharedShape};
use serde::{Deserialize, Serialize};

use self::imported::Imported;
use super::body::BodySettings;
use super::decomposition;
use super::hull::{Hull, widest_tetrahedron};
use super::invalid::{self, InvalidField, MAX_DISTANCE, Violation};
use super::mass::MassProperties;
use super::mesh::Mesh;

/// The minimum length of a shape, in metres.
const MIN_LENGTH: f64 = 1e-5;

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
    /// Nothing, for a mesh that is only drawn.
    Empty,
}

/// Whether a shape is drawn, collides, or both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    #[default]
    Both,
    Visual,
    Collision,
}

/// What a shape's surface is like. What is `None` is as its body has it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Material {
    pub friction: Option<f64>,
    pub restitution: Option<f64>,
    pub rolling_friction: Option<f64>,
    /// As in [`Appearance`](super::Appearance).
    pub color: Option<DVec3>,
    /// It multiplies its body's.
    pub opacity: Option<f64>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Shape {
    geometry: Geometry,
    at: DVec3,
    rotation: DQuat,
    material: Material,
    role: Role,
    imported: Option<Arc<Imported>>,
    pub(super) collider: SharedShape,
    /// Its mass at a density of 1, before it is placed.
    solid: Arc<MassProperties>,
    /// A mesh's convex decomposition, computed when a dynamic body first needs it.
    #[serde(skip)]
    parts: Arc<OnceLock<Option<SharedShape>>>,
}

impl Shape {
    pub fn new(geometry: Geometry, at: DVec3, rotation: DQuat) -> Result<Self, InvalidField> {
        invalid::place("at", at)?;
        invalid::rotation("rotation", rotation)?;
        let (solid, collider) = match geometry {
            Geometry::Ball { radius } => {
                (MassProperties::ball(radius), SharedShape::ball(length("radius", radius)?))
            }
            Geometry::Box { size } => {
                let half = |side| length("size", side).map(|side| side / 2.0);
                (
                    MassProperties::cuboid(size),
                    SharedShape::cuboid(half(size.x)?, half(size.y)?, half(size.z)?),
                )
            }
            Geometry::Capsule { radius, height } => {
                (MassProperties::capsule(radius, height), capsule(radius, height)?)
            }
            Geometry::Cylinder { radius, height } => (
                MassProperties::cylinder(radius, height),
                SharedShape::cylinder(length("height", height)? / 2.0, length("radius", radius)?),
            ),
            Geometry::Cone { radius, height } => (
                MassProperties::cone(radius, height),
                SharedShape::cone(length("height", height)? / 2.0, length("radius", radius)?),
            ),
            Geometry::Hull(ref points) => {
                points.iter().try_for_each(|&point| invalid::place("points", point))?;
                let solid =
                    solid_hull(points).and_then(|hull| Some((hull.mass_properties(), hull.collider()?)));
                solid.ok_or(Violation::FlatHull.of("points"))?
            }
            Geometry::Mesh { ref mesh, scale } => scaled_mesh(mesh, scale)?,
            Geometry::Heightfield { ref rows, width, depth } => {
                (MassProperties::ZERO, heightfield(rows, width, depth)?)
            }
            Geometry::Plane => (MassProperties::ZERO, SharedShape::halfspace(Vec3::Y)),
            Geometry::Empty => (MassProperties::ZERO, SharedShape::ball(0.0)),
        };
        let (rotation, solid) = (rotation.normalize(), Arc::new(solid));
        Ok(Self {
            geometry,
            at,
            rotation,
            material: Material::default(),
            role: Role::Both,
            imported: None,
            collider,
            solid,
            parts: Arc::default(),
        })
    }

    pub fn with_material(self, material: Material) -> Result<Self, InvalidField> {
        invalid::not_negative("friction", material.friction.unwrap_or_default())?;
        invalid::fraction("restitution", material.restitution.unwrap_or_default())?;
        invalid::not_negative("rolling-friction", material.rolling_friction.unwrap_or_default())?;
        invalid::color(material.color)?;
        invalid::fraction("opacity", material.opacity.unwrap_or_default())?;
        Ok(Self { material, ..self })
    }

    /// A mesh that was made only to be drawn stays so.
    pub fn with_role(self, role: Role) -> Self {
        if self.geometry == Geometry::Empty { self } else { Self { role, ..self } }
    }

    pub fn role(&self) -> Role {
        self.role
    }

    pub fn collides(&self) -> bool {
        self.role != Role::Visual
    }

    pub fn material(&self) -> &Material {
        &self.material
    }

    /// Its friction and its restitution, as a part of a body with these settings.
    pub(super) fn coefficients(&self, body: &BodySettings) -> (f64, f64) {
        (
            self.material.friction.unwrap_or(body.friction),
            self.material.restitution.unwrap_or(body.restitution),
        )
    }

    /// The same hull, with exactly this volume, but colliding as if scaled by `factor` about its origin.
    pub(super) fn into_fragment(mut self, volume: f64, factor: f64) -> Option<Self> {
        self.solid = Arc::new(self.solid.with_mass(volume));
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
                let hull = Hull::of(points)?;
                (hull.vertices.iter().map(|vertex| vertex.as_vec3()).collect(), hull.triangles)
            }
            Geometry::Mesh { mesh, scale } => (
                mesh.vertices.iter().map(|vertex| *vertex * scale.as_vec3()).collect(),
                mesh.triangles.clone(),
            ),
            _ => self.collider.as_heightfield()?.to_trimesh(),
        };
        Some(Mesh { vertices, triangles })
    }

    /// The shape for the narrow phase. On a dynamic body, a concave mesh is a compound of convex parts, which is
    /// computed at the first call. Queries keep to `collider`, which has the true triangles.
    pub(super) fn contact_shape(&self, is_dynamic: bool) -> &SharedShape {
        let parts = match &self.geometry {
            Geometry::Mesh { mesh, scale } if is_dynamic && !self.is_convex() => {
                self.parts.get_or_init(|| {
                    let vertices = mesh.scaled_vertices(*scale).into_iter().map(DVec3::as_vec3).collect();
                    let scaled = Mesh { vertices, triangles: mesh.triangles.clone() };
                    // A sheet that has a back as well as a front is closed, and yet encloses nothing.
                    let is_solid = scaled.is_closed() && scaled.signed_volume() > self.solid.mass / 2.0;
                    decomposition::compound(&scaled, is_solid && self.solid.mass > 0.0)
                })
            }
            _ => &None,
        };
        parts.as_ref().unwrap_or(&self.collider)
    }

    /// The convex hull of a hull or a mesh, before it is placed.
    pub(super) fn hull(&self) -> Option<Hull> {
        match &self.geometry {
            Geometry::Hull(points) => Hull::of(points),
            Geometry::Mesh { mesh, scale } => Hull::of(&mesh.scaled_vertices(*scale)),
            _ => None,
        }
    }

    /// Unlike `==`, this takes no longer for a large mesh.
    #[cfg(feature = "export")]
    pub fn is_clone_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.collider.0, &other.collider.0)
            && (self.at, self.rotation, self.material) == (other.at, other.rotation, other.material)
            && self.role == other.role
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
        let drawn = self.imported().filter(|_| self.geometry == Geometry::Empty);
        drawn.map_or(*self.solid, Imported::solid).placed(self.at, self.rotation)
    }

    /// The centre of its volume, before it is placed.
    pub(super) fn centroid(&self) -> DVec3 {
        self.solid.center
    }
}

impl PartialEq for Shape {
    fn eq(&self, other: &Self) -> bool {
        (&self.geometry, self.at, self.rotation, self.material)
            == (&other.geometry, other.at, other.rotation, other.material)
            && (self.role, &self.imported) == (other.role, &other.imported)
    }
}

impl fmt::Debug for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Shape").field(&self.geometry).field(&self.at).field(&self.rotation).finish()
    }
}

fn length(field: &'static str, value: f64) -> Result<f32, InvalidField> {
    invalid::positive(field, value, MIN_LENGTH, MAX_DISTANCE).map(|()| value as f32)
}

fn capsule(radius: f64, height: f64) -> Result<SharedShape, InvalidField> {
    let cap = length("radius", radius)?;
    let straight = length("height", height)? / 2.0 - cap;
    if straight < 0.0 {
        return Err(Violation::TooSmall { value: height, min: 2.0 * radius }.of("height"));
    }
    Ok(if straight == 0.0 { SharedShape::ball(cap) } else { SharedShape::capsule_y(straight, cap) })
}

/// The convex hull, unless it is too thin to collide as a solid.
fn solid_hull(points: &[DVec3]) -> Option<Hull> {
    let ([a, b, c, _], thickness) = widest_tetrahedron(points)?;
    let size = points[a].distance(points[b]).max(points[a].distance(points[c]));
    (thickness >= MIN_LENGTH.max(1e-5 * size)).then(|| Hull::of(points))?
}

/// A closed convex mesh becomes a solid, and any other stays a surface of triangles. A mesh that is not
/// closed has no volume of its own, so its mass is spread over its hull.
fn scaled_mesh(mesh: &Mesh, scale: DVec3) -> Result<(MassProperties, SharedShape), InvalidField> {
    scale.to_array().into_iter().try_for_each(|part| invalid::positive("scale", part, 1e-9, 1e9))?;
    let vertices = mesh.scaled_vertices(scale);
    vertices.iter().try_for_each(|&vertex| invalid::place("file", vertex))?;
    let hull = solid_hull(&vertices);
    let mut solid = hull.as_ref().map_or(MassProperties::ZERO, Hull::mass_properties);
    if let Some(hull) = hull.filter(|_| mesh.is_closed()) {
        let enclosed = MassProperties::polyhedron(&vertices, &mesh.triangles);
        // Solids that overlap can add up to more than their hull without filling it.
        if (enclosed.mass / solid.mass - 1.0).abs() < 1e-4
            && let Some(collider) = hull.collider()
        {
            return Ok((solid, collider));
        }
        if enclosed.mass > 1e-6 * solid.mass {
            solid = enclosed;
        }
    }
    let vertices = vertices.iter().map(|vertex| vertex.as_vec3()).collect();
    let flags = TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED;
    let surface = SharedShape::trimesh_with_flags(vertices, mesh.triangles.clone(), flags);
    Ok((solid, surface.map_err(|error| Violation::BadMesh(error.to_string()).of("file"))?))
}

fn heightfield(rows: &[Vec<f64>], width: f64, depth: f64) -> Result<SharedShape, InvalidField> {
    let columns = rows.first().map_or(0, Vec::len);
    if let Some(row) = rows.iter().position(|row| row.len() != columns) {
        return Err(Violation::RaggedRow(row).of("rows"));
    }
    if rows.len() < 2 || columns < 2 {
        return Err(Violation::TooFewHeights.of("rows"));
    }
    rows.iter().flatten().try_for_each(|&height| invalid::at_most("rows", height, MAX_DISTANCE))?;
    let scale = Vec3::new(length("size", width)?, 1.0, length("size", depth)?);
    let by_column = (0..columns).flat_map(|column| rows.iter().map(move |row| row[column] as f32));
    let heights = Array2::new(rows.len(), columns, by_column.collect());
    Ok(SharedShape::heightfield_with_flags(heights, scale, HeightFieldFlags::FIX_INTERNAL_EDGES))
}
