//! How a [`HostWorld`](super::HostWorld) is told of a new body, and of a change to one.

use crate::runtime::{BodyKind, Pose, Shape};

/// A body that a script asks a host to make, at rest.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NewBody {
    /// The name that it was given, or one that was made up for it.
    pub name: String,
    /// What moves it.
    pub kind: BodyKind,
    /// Those that collide, in its own frame. It may have none.
    pub shapes: Vec<Shape>,
    /// Those that are drawn.
    pub drawn_shapes: Vec<Shape>,
    /// Where it starts.
    pub pose: Pose,
}

/// One thing about a body that a script sets. Most are the option of `body` that has the same name, and all have been
/// checked as they are in Jounce's own world.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Setting {
    /// `:type`.
    Kind(BodyKind),
    /// The shapes that collide, after a reload has changed them. Its mass follows.
    Shapes(Vec<Shape>),
    /// Makes a kinematic body a character, which falls, and which `walk` and `jump` move.
    Character {
        /// The highest step that it climbs.
        step: f64,
        /// The steepest ground that it stands on, in radians.
        slope: f64,
    },
    /// Spread evenly over its shapes.
    Mass(f64),
    /// In place of a mass.
    Density(f64),
    /// Its moments about its own axes, in place of its shapes'.
    Inertia([f64; 3]),
    /// The same as a symmetric tensor, for an `:inertia` that has products of inertia.
    InertiaTensor([[f64; 3]; 3]),
    /// In its own frame, in place of its shapes'.
    CenterOfMass([f64; 3]),
    /// Its coefficient of friction.
    Friction(f64),
    /// From 0 to 1.
    Restitution(f64),
    /// The rate at which its velocity dies away, in 1/s.
    Damping(f64),
    /// The same for its angular velocity.
    AngularDamping(f64),
    /// How much of gravity it feels.
    GravityScale(f64),
    /// Whether it is locked along the world's x, y and z, and then about them.
    Lock([bool; 6]),
    /// Whether it has continuous collision detection.
    Ccd(bool),
    /// How fast its surface slides, in its own frame.
    SurfaceVelocity([f64; 3]),
    /// A unit vector in its own frame, along which others pass through it.
    OneWay(Option<[f64; 3]>),
    /// The layer that it is on.
    Layer(String),
    /// The layers that it hits; `None` for all.
    Hits(Option<Vec<String>>),
    /// Bodies of one group pass through each other.
    Group(Option<String>),
    /// All its tags. It is no error to decline these: Jounce then keeps them, in place of the host's.
    Tags(Vec<String>),
    /// As in [`Appearance`](crate::Appearance).
    Color(Option<[f64; 3]>),
    /// From 0 to 1.
    Opacity(f64),
    /// The factor along each of its axes by which it is drawn larger.
    Scale([f64; 3]),
    /// `:at`, which teleports its origin.
    Position([f64; 3]),
    /// A unit quaternion `[x, y, z, w]`.
    Rotation([f64; 4]),
    /// That of its centre of mass.
    Velocity([f64; 3]),
    /// In radians a second.
    AngularVelocity([f64; 3]),
    /// The torque that resists rolling for each newton of normal force, in metres.
    RollingFriction(f64),
    /// Follows `Shapes` if the body is drawn otherwise than it collides. It is no error to decline it.
    DrawnShapes(Vec<Shape>),
}

impl Setting {
    /// The option that asks for it, and its own name.
    pub(super) fn names(&self) -> (&'static str, &'static str) {
        match self {
            Self::Kind(_) => ("type", "Kind"),
            Self::Shapes(_) => ("shapes", "Shapes"),
            Self::DrawnShapes(_) => ("shapes", "DrawnShapes"),
            Self::Character { .. } => ("character", "Character"),
            Self::Mass(_) => ("mass", "Mass"),
            Self::Density(_) => ("density", "Density"),
            Self::Inertia(_) => ("inertia", "Inertia"),
            Self::InertiaTensor(_) => ("inertia", "InertiaTensor"),
            Self::CenterOfMass(_) => ("center-of-mass", "CenterOfMass"),
            Self::Friction(_) => ("friction", "Friction"),
            Self::Restitution(_) => ("restitution", "Restitution"),
            Self::RollingFriction(_) => ("rolling-friction", "RollingFriction"),
            Self::Damping(_) => ("damping", "Damping"),
            Self::AngularDamping(_) => ("angular-damping", "AngularDamping"),
            Self::GravityScale(_) => ("gravity-scale", "GravityScale"),
            Self::Lock(_) => ("lock", "Lock"),
            Self::Ccd(_) => ("ccd", "Ccd"),
            Self::SurfaceVelocity(_) => ("surface-velocity", "SurfaceVelocity"),
            Self::OneWay(_) => ("one-way", "OneWay"),
            Self::Layer(_) => ("layer", "Layer"),
            Self::Hits(_) => ("hits", "Hits"),
            Self::Group(_) => ("group", "Group"),
            Self::Tags(_) => ("tags", "Tags"),
            Self::Color(_) => ("color", "Color"),
            Self::Opacity(_) => ("opacity", "Opacity"),
            Self::Scale(_) => ("scale", "Scale"),
            Self::Position(_) => ("at", "Position"),
            Self::Rotation(_) => ("rotation", "Rotation"),
            Self::Velocity(_) => ("velocity", "Velocity"),
            Self::AngularVelocity(_) => ("angular-velocity", "AngularVelocity"),
        }
    }
}
