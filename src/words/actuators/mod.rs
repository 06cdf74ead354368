//! Actuators, and the inputs and bindings that command them.
//!
//! An actuator is a load that is described as data, so that it can come from JSON, be sent over a network and run
//! with no script. The crate's `actuators` module validates and runs the data. These words hand it over, and this
//! file commands and reads what it makes.

pub mod bindings;
pub mod check;
pub mod data_tree;
pub mod inputs;
pub mod rigs;
pub mod scene_names;

use super::prelude::*;
use crate::actuators::Definition;
use crate::actuators::run::{Sensor, State};
use crate::physics::Key;

words! {
    command, actuator_on, actuator_off, fire, remove_actuator, add_sensor, phase, stalled, actuators, actuator_state,
}

/// The name of an actuator that exists.
struct ActuatorName(String);

impl Resolve<'_> for ActuatorName {
    fn resolve(cx: &mut Cx, arg: Arg) -> Result<Self> {
        cx.thing(arg, &[HandleKind::Actuator])?;
        String::from_arg(cx.heap, arg).map(Self)
    }
}

/// Scales an actuator's output from now on: 1 is full, 0 is none, and less than 0 reverses it. For an actuator of a
/// model, it is the control.
/// > (body "Puck" (ball 0.1) :gravity-scale 0)
/// > (actuator "Jet" :node "Puck" :kind :force :dir [1 0 0] :magnitude 4N)
/// > (command "Jet" 0.5)
/// > (wait 1s)
/// > (round (speed "Puck")) ;=> 2
#[word(Instant)]
fn command(cx: &mut Cx, name: ActuatorName, value: Ratio) -> Result<()> {
    cx.scene.with_actuators(|all, clock| all.command(&name.0, value, clock))
}

/// Switches an actuator on, and sends `:start`. Its running time goes on from where it stopped.
/// > (body "Puck" (ball 0.1) :gravity-scale 0)
/// > (actuator "Jet" :node "Puck" :kind :force :dir [1 0 0] :magnitude 4N :on false)
/// > (wait 1s)
/// > (actuator-on "Jet")
/// > (wait 1s)
/// > (round (speed "Puck")) ;=> 4
#[word(Instant)]
fn actuator_on(cx: &mut Cx, name: ActuatorName) -> Result<()> {
    cx.scene.with_actuators(|all, clock| all.switch(&name.0, true, clock))
}

/// Switches an actuator off, and sends `:stop`. A motor lets go, and a spin ramps down.
/// > (body "Puck" (ball 0.1) :gravity-scale 0)
/// > (actuator "Jet" :node "Puck" :kind :force :dir [1 0 0] :magnitude 4N)
/// > (wait 1s)
/// > (actuator-off "Jet")
/// > (wait 1s)
/// > (round (speed "Puck")) ;=> 4
#[word(Instant)]
fn actuator_off(cx: &mut Cx, name: ActuatorName) -> Result<()> {
    cx.scene.with_actuators(|all, clock| all.switch(&name.0, false, clock))
}

/// Gives one impulse in this step. Any other kind is switched on, and takes its profile from the start.
/// > (body "Puck" (ball 0.1) :gravity-scale 0)
/// > (actuator "Jet" :node "Puck" :kind :force :dir [1 0 0] :magnitude 4N :profile (lasting 1s) :on false)
/// > (fire "Jet")
/// > (wait 3s)
/// > (round (speed "Puck")) ;=> 4
#[word(Instant)]
fn fire(cx: &mut Cx, name: ActuatorName) -> Result<()> {
    cx.scene.with_actuators(|all, clock| all.fire(&name.0, clock))
}

/// Takes an actuator away. What it drove coasts.
/// > (body "Puck" (ball 0.1) :gravity-scale 0)
/// > (actuator "Jet" :node "Puck" :kind :force :dir [1 0 0] :magnitude 4N)
/// > (remove-actuator "Jet")
/// > (actuators) ;=> []
#[word(Instant)]
fn remove_actuator(cx: &mut Cx, name: Arg) -> Result<()> {
    cx.thing(name, &[HandleKind::Actuator]).map(|actuator| cx.remove(actuator))
}

/// Names a number for `:over {:sensor name}`, and gives a handle. `expr` is read in each step, just before the
/// actuators act. A second sensor of one name replaces the first.
/// > (body "Cart" (ball 0.1) :gravity-scale 0)
/// > (add-sensor "pace" (speed "Cart"))
/// > (actuator "Drive" :node "Cart" :kind :force :dir [1 0 0] :magnitude 30N
/// >   :over {:sensor "pace"} :profile (curve [[0 1] [3 0]]))
/// > (wait 2s)
/// > (round (speed "Cart")) ;=> 3
#[word(Instant)]
fn add_sensor(cx: &mut Cx, call: &Args, name: String, #[arg(Watched)] expr: Closure) -> Value {
    if let Some(former) = cx.scene.actuators().sensors.find(&name) {
        cx.remove(Thing::Sensor(former));
    }
    let key = cx.scene.actuators_mut().add_sensor(&name, Sensor::new(expr, cx.here.target, &*cx.world));
    let origin = cx.origin(call);
    cx.set_origin(Thing::Sensor(key), origin);
    cx.handle(Thing::Sensor(key))
}

/// An actuator's cycles so far, if its profile is periodic, pulsed or loops. Otherwise its x.
/// > (body "Puck" (ball 0.1) :gravity-scale 0)
/// > (actuator "Jet" :node "Puck" :kind :force :dir [1 0 0] :magnitude 4N :profile (periodic 0.5s))
/// > (wait 2s)
/// > (phase "Jet") ;=> 4
#[word(Sensor, gives = Quantity(ArgType::ANY))]
fn phase(cx: &Cx, name: Arg) -> Result<f64> {
    Ok(cx.actuator_state(name)?.phase)
}

/// Whether a jammable spin has been at its torque limit and under a tenth of its speed for its `:stall-time`, and has
/// not turned since. `:stall` is sent when that begins.
/// > (hinge (body "Stone" (ball 0.5)) :friction 9Nm)
/// > (actuator "Mill" :node "Stone" :kind :spin :mode :jammable :speed 30rpm :max-torque 5Nm)
/// > (wait 1s)
/// > (stalled "Mill") ;=> true
#[word(Sensor)]
fn stalled(cx: &Cx, name: Arg) -> Result<bool> {
    Ok(cx.actuator_state(name)?.spin.is_some_and(|spin| spin.stalled))
}

/// Every actuator, in the order made.
/// > (body "Puck" (ball 0.1) :gravity-scale 0)
/// > (actuator "Jet" :node "Puck" :kind :force :dir [1 0 0] :magnitude 4N)
/// > (map name-of (actuators)) ;=> ["Jet"]
#[word(Sensor)]
fn actuators(cx: &mut Cx) -> Result<Vec<Value>> {
    cx.handles(HandleKind::Actuator)
}

/// A map of `:name :on :command :time :value :phase :force :torque :at :power :work :fired :done :error`, and for a
/// spin `:speed :angle :stalled`. Loads are those of the last step, in the world's frame.
/// > (body "Puck" (ball 0.1) :gravity-scale 0)
/// > (actuator "Jet" :node "Puck" :kind :force :dir [1 0 0] :magnitude 4N)
/// > (wait 1s)
/// > (:force (actuator-state "Jet")) ;=> [4 0 0]
#[word(Sensor)]
fn actuator_state(cx: &mut Cx, name: Arg) -> Result<Value> {
    let (state, name) = (cx.actuator_state(name)?, String::from_arg(cx.heap, name)?);
    let mut fields = vec![
        ("name", cx.heap.string(&name)),
        ("on", state.on.into()),
        ("command", state.command.into()),
        ("time", state.time.into()),
        ("value", state.output.value.into()),
        ("phase", state.phase.into()),
        ("force", state.output.force.into()),
        ("torque", state.output.torque.into()),
        ("at", state.output.at.into()),
        ("power", state.output.power.into()),
        ("work", state.work.into()),
        ("fired", (state.fired as f64).into()),
        ("done", state.done.into()),
        ("error", state.error.map_or(Value::Nil, |error| cx.heap.string(&error))),
    ];
    if let Some(spin) = state.spin {
        fields.extend([
            ("speed", spin.speed.into()),
            ("angle", spin.angle.into()),
            ("stalled", spin.stalled.into()),
        ]);
    }
    Ok(cx.heap.record(&fields))
}

impl Cx<'_> {
    /// Adds an actuator, in place of any of its name, and gives its handle.
    pub fn add_actuator(&mut self, definition: Definition, origin: Origin) -> Value {
        let name = definition.name.clone();
        let actuator =
            Thing::Actuator(self.scene.with_actuators(|all, clock| all.add(definition, &*self.world, clock)));
        self.set_origin(actuator, origin);
        self.rebind(&name);
        actuator.handle(self.heap, &name)
    }

    /// Removes the actuators and sensors of an unnamed body that has gone. Those of a named one wait for a successor.
    pub fn remove_carried(&mut self, body: BodyId) {
        let mut things = Vec::new();
        for key in self.scene.actuators_mut().left_by(body) {
            things.extend(self.with_own_bindings(key));
        }
        things.extend(self.scene.actuators_mut().sensors_left_by(body).into_iter().map(Thing::Sensor));
        things.into_iter().for_each(|thing| self.remove(thing));
    }

    /// An actuator, and the nameless bindings that its form made for it. Any other may be meant for a successor.
    fn with_own_bindings(&self, actuator: Key) -> impl Iterator<Item = Thing> {
        let owner = |thing: Thing| self.origin_of(thing).map(|origin| origin.owner);
        let (name, actuator) =
            (self.scene.actuators().name(actuator).unwrap_or_default(), Thing::Actuator(actuator));
        let bindings = self.scene.bindings().nameless_of(name).map(Thing::Binding);
        bindings.filter(move |binding| owner(*binding) == owner(actuator)).chain([actuator])
    }

    fn actuator_state(&self, arg: Arg) -> Result<State> {
        self.thing(arg, &[HandleKind::Actuator])?;
        let (name, actuators) = (arg.text(self.heap)?, self.scene.actuators());
        actuators.state(name, &self.scene.clock()).ok_or_else(|| arg.blame(actuators.unknown(name)))
    }

    /// The state of the actuator that an argument names, or `None` if it is for a body.
    pub fn actuator_or_body(&self, arg: Option<Arg>) -> Result<Option<State>> {
        let Some(arg) = arg.filter(|_| !self.scene.actuators().is_unused()) else { return Ok(None) };
        match self.thing(arg, &[HandleKind::Body, HandleKind::Actuator])? {
            Thing::Actuator(_) => self.actuator_state(arg).map(Some),
            _ => Ok(None),
        }
    }
}
