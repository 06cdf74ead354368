//! Actuators and bindings as plain data. Only `read` and `model` make these, so each is valid, and in SI units.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::motion::Profile;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Definition {
    pub name: String,
    /// A body, or a target or spin sink that a host added.
    pub node: String,
    pub kind: ActuatorType,
    /// Read at x − offset. Its lengths are in the units of x.
    #[serde(with = "Profile")]
    pub profile: Profile,
    /// An impulse without a profile fires only on `fire`.
    pub has_profile: bool,
    pub over: Over,
    /// One for each instance, and so never empty, in the units of x. Each includes the actuator's own.
    pub offsets: Vec<f64>,
    pub command: f64,
    pub on: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ActuatorType {
    Force(LinearLoad),
    Impulse(LinearLoad),
    Torque(Torque),
    Motor(MotorSpec),
    Spin(Spin),
    Blade(Blade),
    Host(HostKind),
    General(Box<General>),
}

/// An actuator of an MJCF model, whose command is its control. Its force is
/// `gain × input + bias[0] + bias[1] × length + bias[2] × speed`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct General {
    pub transmission: Transmission,
    pub gain: f64,
    pub bias: [f64; 3],
    pub activation: Activation,
    /// The ends of either may be infinite.
    pub control_range: [f64; 2],
    pub force_range: [f64; 2],
}

/// What an actuator's length is, and so where its force goes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Transmission {
    /// A weighted sum of the angles and travels of the joints of these names.
    Joints(Vec<(String, f64)>),
    /// The sum of the coupling of this name, through which gains on several joints are solved implicitly.
    Coupling(String),
    /// A force at a point and a torque, all in the node's frame. The length is zero.
    Site { at: DVec3, force: DVec3, torque: DVec3 },
}

impl Transmission {
    /// The coupling that an actuator acts through has the actuator's name, and then this.
    pub const SUFFIX: &str = "/transmission";
}

/// How an actuator's input follows from its control.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Activation {
    Direct,
    /// Its integral, within a range.
    Integrator([f64; 2]),
    /// A first-order lag with this time constant, within a range.
    Filter(f64, [f64; 2]),
}

/// A force in N, or an impulse in N·s.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LinearLoad {
    pub at: At,
    /// Of length 1.
    pub dir: FramedVector,
    pub magnitude: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Torque {
    /// Of length 1. Without one, the body's own hinge, or else its z.
    pub axis: Option<FramedVector>,
    pub magnitude: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MotorSpec {
    /// Of length 1. Without one, the body's own joint, or else its z.
    pub axis: Option<FramedVector>,
    pub speed: f64,
    /// Infinite if left out.
    pub max_torque: f64,
    /// Infinite if left out.
    pub gain: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spin {
    /// Its limit and gain matter only if the spin is jammable.
    pub motor: MotorSpec,
    /// Otherwise it is unstoppable.
    pub is_jammable: bool,
    pub is_switchable: bool,
    pub ramp_up: f64,
    pub ramp_down: f64,
    /// Without one, it starts from where the shaft is.
    pub initial_angle: Option<f64>,
    pub stall_time: f64,
}

/// A flat plate in water or air.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Blade {
    pub at: At,
    /// Of length 1.
    pub normal: FramedVector,
    pub area: f64,
}

/// A kind that a host registered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HostKind {
    pub name: String,
    pub at: At,
    pub dir: Option<FramedVector>,
    pub axis: Option<FramedVector>,
    /// 1 if left out.
    pub magnitude: f64,
    /// Every field as it was given, under its name in kebab case.
    pub fields: Vec<(String, PlainData)>,
}

/// Where a load acts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum At {
    CenterOfMass,
    Vector(FramedVector),
    Point(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FramedVector {
    pub frame: VectorFrame,
    pub vector: DVec3,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum VectorFrame {
    /// The node's own.
    Body,
    World,
    /// That of the body of this name.
    Of(String),
}

/// A profile's independent variable, x.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Over {
    /// The actuator's running time.
    Time,
    /// x gains 1 for every `turns` turns of the shaft, which is a body or a hinge.
    Angle {
        shaft: String,
        turns: f64,
    },
    /// The cycles of this actuator.
    Phase(String),
    Sensor(String),
}

/// A value that is kept as it was given, once it is known to be plain data. Unlike the tree that is validated,
/// it has no locations, so that moving a definition in its file does not change it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum PlainData {
    Nil,
    Bool(bool),
    Number(f64),
    Text(String),
    /// JSON has none, so there a string stands for one.
    Keyword(String),
    List(Vec<PlainData>),
    Map(Vec<(String, PlainData)>),
}

/// A binding. It has a source, or animates, or both.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BindingDefinition {
    pub name: Option<String>,
    pub actuator: String,
    pub source: Option<BindingSource>,
    /// The command while it is active.
    pub value: f64,
    /// The command while it is idle.
    pub rest: f64,
    pub animate: Vec<Animate>,
}

/// What drives a binding. Each source has only the responses that suit it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum BindingSource {
    /// `component` is 0 for x, and 1 for y.
    Action { name: String, component: usize, response: Response },
    /// `actor` is a name, or `tag:` and a tag.
    Interactable { name: String, actor: Option<String>, response: Response },
    /// Holds while a body that suits `actor` is in the zone.
    Zone { name: String, actor: Option<String> },
    /// `kind` is the event's own type, never an alias. `filter` is keyed by the event's fields.
    Event { kind: String, filter: Vec<(String, PlainData)>, response: Response },
}

impl BindingSource {
    pub fn response(&self) -> Response {
        match self {
            Self::Action { response, .. }
            | Self::Interactable { response, .. }
            | Self::Event { response, .. } => *response,
            Self::Zone { .. } => Response::Hold,
        }
    }
}

/// A binding's `:as`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Response {
    Hold,
    Press,
    Toggle,
    Axis,
    On,
    Off,
    Set,
}

/// How a binding publishes its actuator's state.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Animate {
    Channel { entity: String, param: String, from: StateField, scale: f64 },
    Trigger { entity: String, trigger: String, on: ActuatorEvent },
}

/// A number in an actuator's state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum StateField {
    Phase,
    Value,
    Power,
    Speed,
    Command,
    Work,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ActuatorEvent {
    Start,
    Stop,
    Done,
    Stroke,
    Stall,
}
