//! What a host adds to actuators. It is code and foreign state, and so lies outside the scene.

use glam::{DQuat, DVec3};

use super::node::NodeResolver;
use crate::actuators::{Definition, HostKind};

/// Where a body or a target is, and how it moves.
#[derive(Clone, Copy, Debug)]
pub struct Kinematics {
    pub position: DVec3,
    pub rotation: DQuat,
    pub center: DVec3,
    /// That of the centre of mass.
    pub velocity: DVec3,
    pub spin: DVec3,
}

impl Kinematics {
    pub fn velocity_at(&self, point: DVec3) -> DVec3 {
        self.velocity + self.spin.cross(point - self.center)
    }
}

/// The things that a host adds by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Addition {
    Kind,
    Target,
    SpinSink,
}

/// A load on a target, in the world's frame.
#[derive(Clone, Copy, Debug)]
pub enum TargetLoad {
    Force { force: DVec3, at: DVec3 },
    Impulse { impulse: DVec3, at: DVec3 },
    Torque(DVec3),
}

/// What a host's kind is told in a step. Vectors are in the world's frame.
pub struct KindCall<'a> {
    pub definition: &'a Definition,
    pub kind: &'a HostKind,
    pub resolver: NodeResolver<'a>,
    pub node: Kinematics,
    pub point: DVec3,
    pub dir: Option<DVec3>,
    pub axis: Option<DVec3>,
    pub value: f64,
    pub time: f64,
    pub dt: f64,
}

pub trait Host {
    fn has(&self, addition: Addition, name: &str) -> bool;
    /// In the order of the alphabet.
    fn names(&self, addition: Addition) -> Vec<&str>;
    /// What a host's kind finds wrong with a definition: pairs of a field and a message.
    fn validate(&self, definition: &Definition) -> Vec<(String, String)>;
    /// A force, and the point at which it acts.
    fn run_kind(&self, call: &KindCall) -> Option<(DVec3, DVec3)>;
    fn target(&self, name: &str) -> Option<Kinematics>;
    fn load_target(&self, name: &str, load: TargetLoad);
    fn set_sink_speed(&self, name: &str, speed: f64, ramp: f64);
    fn sense(&self, name: &str) -> Option<f64>;
}
