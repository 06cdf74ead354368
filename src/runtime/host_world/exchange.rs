//! The plain data that crosses between Jounce and a [`HostWorld`](super::HostWorld).

use crate::physics::{Geometry, Shape};
use crate::runtime::prelude::*;

/// The hinge on which a body turns.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hinge {
    /// Its direction, in the body's own frame.
    pub axis: [f64; 3],
    /// The body on its other side, which scripts need not know; `None` for the world.
    pub carrier: Option<u64>,
    /// A point of its pin, in the body's own frame. Without one, it is taken to pass through the centre of mass.
    pub anchor: Option<[f64; 3]>,
}

impl Hinge {
    /// A hinge about an axis in the body's own frame.
    pub fn new(axis: [f64; 3], carrier: Option<u64>) -> Self {
        Self { axis, carrier, anchor: None }
    }

    /// The same through a point in the body's own frame, so that `turn-to` knows what it takes to swing a door.
    #[must_use]
    pub fn through(self, anchor: [f64; 3]) -> Self {
        Self { anchor: Some(anchor), ..self }
    }
}

/// A speed that a body is to hold for one step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Motor {
    /// A unit vector in the world's frame.
    pub axis: [f64; 3],
    /// Whether it drives the body's [`Hinge`], so that the speed is relative to the carrier, which takes the
    /// reaction.
    pub on_hinge: bool,
    /// In radians a second.
    pub speed: f64,
    /// The torque for each radian a second of error: above zero, and often infinite.
    pub gain: f64,
    /// Above zero, and often infinite.
    pub max_torque: f64,
}

/// Two bodies that touch.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Touch {
    /// Their keys.
    pub bodies: [u64; 2],
    /// Where they touch.
    pub point: [f64; 3],
    /// A unit vector from the first body towards the second.
    pub normal: [f64; 3],
    /// The size of the impulse between them in the last step.
    pub impulse: f64,
}

impl Touch {
    /// A touch whose normal points from the first body towards the second.
    pub fn new(bodies: [u64; 2], point: [f64; 3], normal: [f64; 3], impulse: f64) -> Self {
        Self { bodies, point, normal, impulse }
    }
}

/// A line along which to look.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ray {
    /// Where it starts.
    pub origin: [f64; 3],
    /// A unit vector.
    pub direction: [f64; 3],
    /// How far it goes, which is finite.
    pub length: f64,
}

/// The first body in the way.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// Its key.
    pub body: u64,
    /// How far the ray or the solid got: zero if it began within the body.
    pub distance: f64,
    /// Where they met.
    pub point: [f64; 3],
    /// Points out of the body.
    pub normal: [f64; 3],
}

impl Hit {
    /// A hit at `point`, after `distance`.
    pub fn new(body: u64, distance: f64, point: [f64; 3], normal: [f64; 3]) -> Self {
        Self { body, distance, point, normal }
    }
}

/// A convex shape about its own origin. Round ones stand along y, and sizes and heights are full ones.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Solid {
    /// A `ball`.
    Ball {
        /// In metres, as all sizes are.
        radius: f64,
    },
    /// A `box`.
    Box {
        /// Along x, y and z.
        size: [f64; 3],
    },
    /// A `capsule`.
    Capsule {
        /// That of its middle and of its caps.
        radius: f64,
        /// From tip to tip.
        height: f64,
    },
    /// A `cylinder`.
    Cylinder {
        /// That of its ends.
        radius: f64,
        /// From end to end.
        height: f64,
    },
    /// A `cone`, with its tip upwards.
    Cone {
        /// That of its base.
        radius: f64,
        /// From base to tip.
        height: f64,
    },
    /// A `hull`, or that of a `mesh`.
    Hull {
        /// The points that it encloses.
        points: Vec<[f64; 3]>,
    },
}

/// A solid at a place in the world.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Region {
    /// Its shape.
    pub solid: Solid,
    /// Where the solid's origin is.
    pub position: [f64; 3],
    /// How it is turned, as a unit quaternion `[x, y, z, w]`.
    pub rotation: [f64; 4],
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Solid")]
enum StoredSolid {
    Ball { radius: f64 },
    Box { size: [f64; 3] },
    Capsule { radius: f64, height: f64 },
    Cylinder { radius: f64, height: f64 },
    Cone { radius: f64, height: f64 },
    Hull { points: Vec<[f64; 3]> },
}

/// For `#[serde(with)]`. Serde's traits on `Region` itself would be a promise to hosts.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Region")]
pub(super) struct StoredRegion {
    #[serde(with = "StoredSolid")]
    solid: Solid,
    position: [f64; 3],
    rotation: [f64; 4],
}

impl Region {
    /// A shape as it lies in a body that is at `at`, unless it is only a surface.
    pub(super) fn of(shape: &Shape, at: DVec3) -> Option<Self> {
        let solid = match *shape.geometry() {
            Geometry::Ball { radius } => Solid::Ball { radius },
            Geometry::Box { size } => Solid::Box { size: size.into() },
            Geometry::Capsule { radius, height } => Solid::Capsule { radius, height },
            Geometry::Cylinder { radius, height } => Solid::Cylinder { radius, height },
            Geometry::Cone { radius, height } => Solid::Cone { radius, height },
            Geometry::Hull(ref points) => {
                Solid::Hull { points: points.iter().map(DVec3::to_array).collect() }
            }
            Geometry::Mesh { ref mesh, scale } => Solid::Hull {
                points: mesh.vertices.iter().map(|vertex| (vertex.as_dvec3() * scale).into()).collect(),
            },
            Geometry::Heightfield { .. } | Geometry::Plane | Geometry::Empty => return None,
        };
        Some(Self { solid, position: (at + shape.at()).into(), rotation: shape.rotation().to_array() })
    }

    pub(super) fn ball(center: DVec3, radius: f64) -> Self {
        Self { solid: Solid::Ball { radius }, position: center.into(), rotation: DQuat::IDENTITY.to_array() }
    }
}
