//! What a model file says, whatever its format. Units are SI, angles are in radians, and axes are the file's own,
//! in which z is up. Parts refer to each other by their indices in the [`Model`].

use std::ops::Range;
use std::sync::Arc;

use glam::{DQuat, DVec3, DVec4};

use super::{Place, Problem};
use crate::physics::{MassProperties, Mesh};

/// The index of the link that stands for the world.
pub const WORLD: usize = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Urdf,
    Mjcf,
}

/// Among the parts of one kind, names are unique. A part that the file leaves unnamed is given a name.
#[derive(Clone, Debug)]
pub struct Model {
    pub format: Format,
    /// The world comes first, and a parent before its children.
    pub links: Vec<Link>,
    /// In the order of their links.
    pub joints: Vec<Joint>,
    pub sites: Vec<Site>,
    pub tendons: Vec<Tendon>,
    pub equalities: Vec<Equality>,
    pub actuators: Vec<Actuator>,
    /// Pairs of links that never collide.
    pub exclusions: Vec<[usize; 2]>,
    pub keyframes: Vec<Keyframe>,
    /// Only if the file states it.
    pub gravity: Option<(DVec3, Place)>,
    /// What could not be honoured, one for each kind of thing.
    pub warnings: Vec<Problem>,
}

/// A rigid transform, which turns and then moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    pub at: DVec3,
    pub rotation: DQuat,
}

impl Transform {
    pub const IDENTITY: Self = Self { at: DVec3::ZERO, rotation: DQuat::IDENTITY };

    pub fn point(self, point: DVec3) -> DVec3 {
        self.at + self.rotation * point
    }

    pub fn inverse(self) -> Self {
        let rotation = self.rotation.inverse();
        Self { at: rotation * -self.at, rotation }
    }
}

impl std::ops::Mul for Transform {
    type Output = Self;

    fn mul(self, inner: Self) -> Self {
        Self { at: self.point(inner.at), rotation: (self.rotation * inner.rotation).normalize() }
    }
}

#[derive(Clone, Debug)]
pub struct Link {
    pub name: String,
    pub place: Place,
    /// The world is its own parent.
    pub parent: usize,
    /// In the parent's frame, with each joint at its `reference`.
    pub origin: Transform,
    /// The joints between it and its parent, the one nearest the parent first. With none, it is welded on.
    pub joints: Range<usize>,
    /// In its own frame. A link may be massless, but each joint moves some mass. With a mass, the inertia is
    /// positive definite.
    pub mass: MassProperties,
    pub geoms: Vec<Geom>,
    /// The fraction of its weight that is held up.
    pub gravity_compensation: f64,
    /// A child of the world which is there to be moved from outside.
    pub is_mocap: bool,
}

/// A shape of a link, which collides, is drawn, or both. Its mass is already in the link's.
#[derive(Clone, Debug)]
pub struct Geom {
    pub place: Place,
    /// In the link's frame.
    pub origin: Transform,
    pub form: Form,
    pub surface: Option<Surface>,
    pub paint: Option<Paint>,
}

/// Round forms lie along z.
#[derive(Clone, Debug)]
pub enum Form {
    Sphere {
        radius: f64,
    },
    /// `size` is the full length of each side.
    Box {
        size: DVec3,
    },
    /// `length` leaves out the caps.
    Capsule {
        radius: f64,
        length: f64,
    },
    Cylinder {
        radius: f64,
        length: f64,
    },
    Ellipsoid {
        radii: DVec3,
    },
    /// Everything below z = 0.
    Plane,
    /// `scale` may be negative. If `is_convex`, it collides as its convex hull.
    Mesh {
        source: MeshSource,
        scale: DVec3,
        is_convex: bool,
    },
    /// Heights along z, centred on the origin. Each row runs along x, and the first is at the greatest y.
    Heightfield {
        rows: Arc<[Vec<f64>]>,
        width: f64,
        depth: f64,
    },
}

#[derive(Clone, Debug)]
pub enum MeshSource {
    File(FilePath),
    Inline(Arc<Mesh>),
}

/// A file that exists, by the path to read, and where it is named.
#[derive(Clone, Debug)]
pub struct FilePath {
    pub path: String,
    pub place: Place,
}

/// How a geom collides.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Surface {
    pub friction: Option<f64>,
    /// In MJCF, the geom with the higher priority decides a contact's friction. Between equals it is the greater, or
    /// none if both are frictionless.
    pub priority: i32,
    pub is_frictionless: bool,
    /// In metres.
    pub rolling_friction: Option<f64>,
    pub restitution: Option<f64>,
    /// Two geoms of a model collide if the `contype` of either shares a bit with the `conaffinity` of the other.
    pub contype: u32,
    pub conaffinity: u32,
}

/// How a geom is drawn. What is `None` is left to its mesh, or to the viewer.
#[derive(Clone, Debug, Default)]
pub struct Paint {
    /// Red, green, blue and opacity, each from 0 to 1.
    pub color: Option<DVec4>,
    pub texture: Option<FilePath>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JointKind {
    Hinge,
    Slide,
    Ball,
    /// The only joint of its link. The root of a URDF has one, unless it is the world or has no mass.
    Free,
    /// The only joint of its link.
    Fixed,
}

/// A joint's position is its angle or travel, in the file's own sign and zero.
#[derive(Clone, Debug)]
pub struct Joint {
    pub name: String,
    pub place: Place,
    pub kind: JointKind,
    /// The link that it moves.
    pub link: usize,
    /// In that link's frame.
    pub anchor: DVec3,
    /// A unit vector in that link's frame.
    pub axis: DVec3,
    /// Its position when the link is at its `origin`. This may be outside the limits.
    pub reference: f64,
    /// The least and greatest positions, which may be equal. For a ball, the second is the greatest angle of turn.
    pub limits: Option<[f64; 2]>,
    pub passive: Passive,
    pub armature: f64,
    /// The greatest force or torque of whatever drives it.
    pub max_effort: Option<f64>,
    pub max_speed: Option<f64>,
}

/// The forces that a joint or a tendon gives by itself.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Passive {
    pub stiffness: f64,
    /// The position at which the spring is slack.
    pub rest: f64,
    pub damping: f64,
    /// Dry friction, as a force or a torque.
    pub friction: f64,
}

#[derive(Clone, Debug)]
pub struct Site {
    pub name: String,
    pub place: Place,
    pub link: usize,
    pub origin: Transform,
}

/// Hinges and slides, each with its weight in a sum of their positions.
pub type Terms = Vec<(usize, f64)>;

/// A fixed tendon, whose length is a weighted sum of joints' positions.
#[derive(Clone, Debug)]
pub struct Tendon {
    pub name: String,
    pub place: Place,
    pub terms: Terms,
    pub limits: Option<[f64; 2]>,
    pub passive: Passive,
}

#[derive(Clone, Debug)]
pub struct Equality {
    pub name: String,
    pub place: Place,
    pub kind: EqualityKind,
}

#[derive(Clone, Debug)]
pub enum EqualityKind {
    /// The sum equals `value`. Of a mimic joint, the first term is the follower, with a weight of 1.
    Linear { terms: Terms, value: f64 },
    /// A point in each link's frame, which stay together.
    Connect { links: [usize; 2], anchors: [DVec3; 2] },
    /// A frame in each link's frame, which stay together.
    Weld { links: [usize; 2], frames: [Transform; 2] },
}

/// Its force is `gain × input + bias[0] + bias[1] × length + bias[2] × speed`, within `force_range`. The input is
/// the control, within `control_range`, after its `dynamics`.
#[derive(Clone, Debug)]
pub struct Actuator {
    pub name: String,
    pub place: Place,
    pub transmission: Transmission,
    pub gain: f64,
    pub bias: [f64; 3],
    pub dynamics: Dynamics,
    pub control_range: Option<[f64; 2]>,
    pub force_range: Option<[f64; 2]>,
}

#[derive(Clone, Debug)]
pub enum Transmission {
    /// The length is this sum, and each joint gets the force times its weight. The weights include the gear.
    Joints(Terms),
    /// A force and a torque on a site's link, at the site and in its frame, for each unit of the actuator's force.
    Site { site: usize, force: DVec3, torque: DVec3 },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dynamics {
    Direct,
    /// The input is the integral of the control, within a range.
    Integrator(Option<[f64; 2]>),
    /// The input follows the control with this time constant, within a range.
    Filter(f64, Option<[f64; 2]>),
}

/// A named pose.
#[derive(Clone, Debug)]
pub struct Keyframe {
    pub name: String,
    pub place: Place,
    /// One for each joint.
    pub positions: Vec<JointPosition>,
    /// One for each actuator, or none.
    pub controls: Vec<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum JointPosition {
    Scalar(f64),
    /// A ball's turn, in the frame of its link's `origin`.
    Turn(DQuat),
    /// A free link's frame in the world's.
    Free(Transform),
}

impl Link {
    pub(super) fn new(name: String, place: &Place) -> Self {
        Self {
            name,
            place: place.clone(),
            parent: WORLD,
            origin: Transform::IDENTITY,
            joints: 0..0,
            mass: MassProperties::ZERO,
            geoms: Vec::new(),
            gravity_compensation: 0.0,
            is_mocap: false,
        }
    }
}

impl Joint {
    pub(super) fn new(name: String, kind: JointKind, link: usize, place: &Place) -> Self {
        Self {
            name,
            place: place.clone(),
            kind,
            link,
            anchor: DVec3::ZERO,
            axis: DVec3::Z,
            reference: 0.0,
            limits: None,
            passive: Passive::default(),
            armature: 0.0,
            max_effort: None,
            max_speed: None,
        }
    }

    /// Whether its position is one number.
    pub fn is_scalar(&self) -> bool {
        matches!(self.kind, JointKind::Hinge | JointKind::Slide)
    }
}

impl Model {
    /// A world with no name, and nothing in it.
    pub(super) fn new(format: Format, place: &Place) -> Self {
        Self {
            format,
            links: vec![Link::new(String::new(), place)],
            joints: Vec::new(),
            sites: Vec::new(),
            tendons: Vec::new(),
            equalities: Vec::new(),
            actuators: Vec::new(),
            exclusions: Vec::new(),
            keyframes: Vec::new(),
            gravity: None,
            warnings: Vec::new(),
        }
    }

    /// Each link's frame in the world's, with each joint at its `reference`.
    pub fn reference_frames(&self) -> Vec<Transform> {
        let mut frames = vec![Transform::IDENTITY];
        for link in &self.links[1..] {
            frames.push(frames[link.parent] * link.origin);
        }
        frames
    }
}
