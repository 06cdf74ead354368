//! Kinds of actuator that a host adds.

use glam::DVec3;

use crate::actuators::PlainData;
use crate::actuators::run::{KindCall, Kinematics};
use crate::runtime::{Pose, Value};

/// A kind of actuator that turns a profile's value into a force, by a law of the host's own.
///
/// It gets `:at`, `:point`, `:dir`, `:axis` and `:magnitude` as the built-in kinds do, and keeps any other
/// field for itself. It should hold no changing state, as clones of a runtime share it.
///
/// Methods that are added to this trait will have defaults.
///
/// ```
/// use jounce::{ActuatorKind, KindForce, KindStep, MotionRuntime};
///
/// struct Brake;
///
/// impl ActuatorKind for Brake {
///     fn force(&self, step: &KindStep) -> Option<KindForce> {
///         Some(KindForce::new(step.point_velocity().map(|part| -part * step.magnitude() * step.value())))
///     }
/// }
///
/// let mut rt = MotionRuntime::new();
/// rt.register_actuator_kind("brake", Brake)?;
/// # Ok::<(), jounce::Error>(())
/// ```
pub trait ActuatorKind: Send + Sync + 'static {
    /// What is wrong with a definition, which is a map of its fields by keyword: for each problem, the
    /// field's name and a message. By default nothing is.
    fn validate(&self, definition: &Value) -> Vec<(String, String)> {
        let _ = definition;
        Vec::new()
    }

    /// The force for the coming step, if any. It is asked in each step in which the actuator is on. A force that
    /// is not finite is left out, and reported as an error.
    fn force(&self, step: &KindStep) -> Option<KindForce>;
}

/// What an [`ActuatorKind`] gives: a force in newtons, in the world's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct KindForce {
    force: [f64; 3],
    at: Option<[f64; 3]>,
}

impl KindForce {
    /// A force at the actuator's own point.
    pub fn new(force: [f64; 3]) -> Self {
        Self { force, at: None }
    }

    /// The same force at another point in the world.
    #[must_use]
    pub fn at(self, point: [f64; 3]) -> Self {
        Self { at: Some(point), ..self }
    }

    pub(super) fn placed(self, otherwise: DVec3) -> (DVec3, DVec3) {
        (self.force.into(), self.at.map_or(otherwise, DVec3::from))
    }
}

/// Where a body or a [`ForceTarget`](crate::ForceTarget) is, and how it moves.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NodeState {
    /// Where its origin is, and how it is turned.
    pub pose: Pose,
    /// That of its centre of mass.
    pub velocity: [f64; 3],
    /// In radians a second.
    pub angular_velocity: [f64; 3],
}

fn node_state(Kinematics { position, rotation, velocity, spin, .. }: Kinematics) -> NodeState {
    let pose = Pose { position: position.into(), rotation: rotation.to_array() };
    NodeState { pose, velocity: velocity.into(), angular_velocity: spin.into() }
}

/// What an [`ActuatorKind`] is told in a step. Units are SI, and vectors are in the world's frame.
pub struct KindStep<'a>(pub(super) &'a KindCall<'a>);

impl KindStep<'_> {
    /// The actuator's name.
    pub fn name(&self) -> &str {
        &self.0.definition.name
    }

    /// A field of its definition, by its name in kebab case, as it was given.
    pub fn field(&self, name: &str) -> Option<Value> {
        self.0.kind.fields.iter().find(|(field, _)| field == name).map(|(_, data)| data_value(data))
    }

    /// Its `:magnitude`, or 1.
    pub fn magnitude(&self) -> f64 {
        self.0.kind.magnitude
    }

    /// Its `:dir`, of length 1.
    pub fn dir(&self) -> Option<[f64; 3]> {
        self.0.dir.map(Into::into)
    }

    /// Its `:axis`, of length 1.
    pub fn axis(&self) -> Option<[f64; 3]> {
        self.0.axis.map(Into::into)
    }

    /// Its `:at` or `:point`, or else the node's centre of mass.
    pub fn point(&self) -> [f64; 3] {
        self.0.point.into()
    }

    /// The velocity of the node at that point.
    pub fn point_velocity(&self) -> [f64; 3] {
        self.0.node.velocity_at(self.0.point).into()
    }

    /// The mean over the step of the profile times the command. Any part in which it is off counts as 0.
    pub fn value(&self) -> f64 {
        self.0.value
    }

    /// The actuator's running time as the step begins.
    pub fn time(&self) -> f64 {
        self.0.time
    }

    /// The length of the step.
    pub fn dt(&self) -> f64 {
        self.0.dt
    }

    /// The body or target that it pushes.
    pub fn node(&self) -> NodeState {
        node_state(self.0.node)
    }

    /// Any body of the world, or any target.
    pub fn find(&self, name: &str) -> Option<NodeState> {
        self.0.resolver.kinematics(name).map(node_state)
    }
}

impl std::fmt::Debug for KindStep<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("KindStep").field("name", &self.name()).finish_non_exhaustive()
    }
}

pub(super) fn map(entries: &[(String, PlainData)]) -> Value {
    Value::Map(entries.iter().map(|(key, data)| (Value::Keyword(key.clone()), data_value(data))).collect())
}

/// The recursion is bounded, since the data's depth was checked when it was read.
pub fn data_value(data: &PlainData) -> Value {
    match data {
        PlainData::Nil => Value::Nil,
        PlainData::Bool(truth) => Value::Bool(*truth),
        PlainData::Number(number) => Value::Number(*number),
        PlainData::Text(text) => Value::String(text.clone()),
        PlainData::Keyword(name) => Value::Keyword(name.clone()),
        PlainData::List(items) => Value::Vector(items.iter().map(data_value).collect()),
        PlainData::Map(entries) => map(entries),
    }
}
