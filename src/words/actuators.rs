//! Commanding actuators, and reading them.

use super::prelude::*;
use super::things::{Thing, remove_thing};
use crate::actuators::Definition;
use crate::actuators::run::{Sensor, State};
use crate::lang::value::HandleKind;
use crate::physics::{BodyId, Key};
use crate::scene::Origin;

macro_rules! jet {
    ($rest:literal) => {
        concat!(
            "(body \"Puck\" (ball 0.1) :gravity-scale 0)\n",
            "(actuator \"Jet\" :node \"Puck\" :kind :force :dir [1 0 0] :magnitude 4N",
            $rest
        )
    };
}

fn about(word: Word) -> Word {
    word.param("name", ArgType::ANY)
}

pub(super) fn declare(words: &mut Chapter) {
    declare_instants(words);
    declare_sensors(words);
}

fn declare_instants(words: &mut Chapter) {
    words.world(
        about(instant("command"))
            .param("value", ArgType::RATIO)
            .doc(
                "Scales an actuator's output from now on: 1 is full, 0 is none, and less than 0 reverses it.",
            )
            .example(jet!(")\n(command \"Jet\" 0.5)\n(wait 1s)\n(round (speed \"Puck\"))\n;=> 2")),
        |cx, args| {
            let (name, value) = (cx.actuator(args.at(0))?, args.at(1).finite()?);
            done(cx.scene.actuators.command(&name, value, &cx.scene.schedule.clock))
        },
    );
    words.world(
        about(instant("actuator-on"))
            .doc("Switches an actuator on, and sends `:start`. Its running time goes on from where it stopped.")
            .example(jet!(" :on false)\n(wait 1s)\n(actuator-on \"Jet\")\n(wait 1s)\n(round (speed \"Puck\"))\n;=> 4")),
        |cx, args| switch(cx, args, true),
    );
    words.world(
        about(instant("actuator-off"))
            .doc("Switches an actuator off, and sends `:stop`. A motor lets go, and a spin ramps down.")
            .example(jet!(
                ")\n(wait 1s)\n(actuator-off \"Jet\")\n(wait 1s)\n(round (speed \"Puck\"))\n;=> 4"
            )),
        |cx, args| switch(cx, args, false),
    );
    words.world(
        about(instant("fire"))
            .doc("Gives one impulse in this step. Any other kind is switched on, and takes its profile from the start.")
            .example(jet!(" :profile (lasting 1s) :on false)\n(fire \"Jet\")\n(wait 3s)\n(round (speed \"Puck\"))\n;=> 4")),
        |cx, args| {
            let name = cx.actuator(args.at(0))?;
            done(cx.scene.actuators.fire(&name, &cx.scene.schedule.clock))
        },
    );
    words.world(
        about(instant("remove-actuator"))
            .doc("Takes an actuator away. What it drove coasts.")
            .example(jet!(")\n(remove-actuator \"Jet\")\n(actuators)\n;=> []")),
        |cx, args| {
            let (kind, id) = cx.thing(args.at(0), &[HandleKind::Actuator])?.key();
            remove_thing(cx, kind, id);
            Ok(Value::Nil)
        },
    );
    words.world(
        about(instant("add-sensor"))
            .passed("expr", Passing::Watched, ArgType::ANY)
            .doc(
                "Names a number for `:over {:sensor name}`, and gives a handle. `expr` is read in each step, just \
                 before the actuators act. A second sensor of one name replaces the first.",
            )
            .example(
                "(body \"Cart\" (ball 0.1) :gravity-scale 0)\n(add-sensor \"pace\" (speed \"Cart\"))\n\
                 (actuator \"Drive\" :node \"Cart\" :kind :force :dir [1 0 0] :magnitude 30N\n  \
                 :over {:sensor \"pace\"} :profile (curve [[0 1] [3 0]]))\n(wait 2s)\n(round (speed \"Cart\"))\n;=> 3",
            ),
        add_sensor,
    );
}

fn declare_sensors(words: &mut Chapter) {
    words.world(
        about(sensor("phase"))
            .gives(ReturnRule::Quantity(ArgType::ANY))
            .doc("An actuator's cycles so far, if its profile is periodic, pulsed or loops. Otherwise its x.")
            .example(jet!(" :profile (periodic 0.5s))\n(wait 2s)\n(phase \"Jet\")\n;=> 4")),
        |cx, args| Ok(cx.actuator_state(args.at(0))?.phase.into()),
    );
    words.world(
        about(sensor("stalled"))
            .gives(ReturnRule::Truth)
            .doc(
                "Whether a jammable spin has been at its torque limit and under a tenth of its speed for its \
                 `:stall-time`, and has not turned since. `:stall` is sent when that begins.",
            )
            .example(
                "(hinge (body \"Stone\" (ball 0.5)) :friction 9Nm)\n\
                 (actuator \"Mill\" :node \"Stone\" :kind :spin :mode :jammable :speed 30rpm :max-torque 5Nm)\n\
                 (wait 1s)\n(stalled \"Mill\")\n;=> true",
            ),
        |cx, args| Ok(cx.actuator_state(args.at(0))?.spin.is_some_and(|spin| spin.stalled).into()),
    );
    words.world(
        sensor("actuators")
            .doc("Every actuator, in the order made.")
            .example(jet!(")\n(map name-of (actuators))\n;=> [\"Jet\"]")),
        |cx, _| {
            let (actuators, keys) = (&cx.scene.actuators, cx.scene.actuators.keys());
            cx.heap.afford(keys.len())?;
            let handle = |key| Thing::Actuator(key).handle(cx.heap, actuators.name(key).unwrap_or_default());
            let handles: Vec<Value> = keys.into_iter().map(handle).collect();
            Ok(cx.heap.vector(&handles))
        },
    );
    words.world(
        about(sensor("actuator-state"))
            .doc(
                "A map of `:name :on :command :time :value :phase :force :torque :at :power :work :fired :done \
                 :error`, and for a spin `:speed :angle :stalled`. Loads are those of the last step, in the world's frame.",
            )
            .example(jet!(")\n(wait 1s)\n(:force (actuator-state \"Jet\"))\n;=> [4 0 0]")),
        state,
    );
}

fn done(outcome: Result<()>) -> Result<Value> {
    outcome.map(|()| Value::Nil)
}

fn switch(cx: &mut Cx, args: &Args, on: bool) -> Result<Value> {
    let name = cx.actuator(args.at(0))?;
    done(cx.scene.actuators.switch(&name, on, &cx.scene.schedule.clock))
}

fn add_sensor(cx: &mut Cx, args: &Args) -> Result<Value> {
    let (name, code) = (args.at(0).text(cx.heap)?.to_owned(), args.at(1).closure()?);
    if let Some((kind, id)) = cx.scene.actuators.sensors.find(&name).map(|key| Thing::Sensor(key).key()) {
        remove_thing(cx, kind, id);
    }
    let sensor =
        Thing::Sensor(cx.scene.actuators.add_sensor(&name, Sensor::new(code, cx.here.target, &*cx.world)));
    let ((kind, id), birth) = (sensor.key(), cx.birth(args));
    cx.scene.provenance.record(kind, id, birth);
    Ok(sensor.handle(cx.heap, &name))
}

fn state(cx: &mut Cx, args: &Args) -> Result<Value> {
    let state = cx.actuator_state(args.at(0))?;
    let name = cx.actuator(args.at(0))?;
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
    pub fn add_actuator(&mut self, definition: Definition, birth: Origin) -> Value {
        let name = definition.name.clone();
        let actuator =
            Thing::Actuator(self.scene.actuators.add(definition, &*self.world, &self.scene.schedule.clock));
        let (kind, id) = actuator.key();
        self.scene.provenance.record(kind, id, birth);
        self.bind_afresh(&name);
        actuator.handle(self.heap, &name)
    }

    /// Takes away the actuators and sensors that would wait for ever for a body without a name to return.
    pub(super) fn remove_carried(&mut self, body: BodyId) {
        let mut things = Vec::new();
        for key in self.scene.actuators.left_by(body) {
            things.extend(self.with_own_bindings(key));
        }
        things.extend(self.scene.actuators.sensors_left_by(body).into_iter().map(Thing::Sensor));
        for (kind, id) in things.into_iter().map(Thing::key) {
            remove_thing(self, kind, id);
        }
    }

    /// An actuator, and the nameless bindings that its form made for it. Any other may be meant for a successor.
    fn with_own_bindings(&self, actuator: Key) -> impl Iterator<Item = Thing> {
        let owner = |thing: Thing| {
            let (kind, id) = thing.key();
            self.scene.provenance.birth(kind, id).map(|birth| birth.owner)
        };
        let (name, actuator) =
            (self.scene.actuators.name(actuator).unwrap_or_default(), Thing::Actuator(actuator));
        let bindings = self.scene.bindings.nameless_of(name).map(Thing::Binding);
        bindings.filter(move |binding| owner(*binding) == owner(actuator)).chain([actuator])
    }

    /// The name of the actuator that an argument stands for.
    pub(super) fn actuator(&self, arg: Arg) -> Result<String> {
        self.thing(arg, &[HandleKind::Actuator])?;
        Ok(arg.text(self.heap)?.to_owned())
    }

    fn actuator_state(&self, arg: Arg) -> Result<State> {
        self.thing(arg, &[HandleKind::Actuator])?;
        let (name, actuators) = (arg.text(self.heap)?, &self.scene.actuators);
        actuators.state(name, &self.scene.schedule.clock).ok_or_else(|| arg.blame(actuators.unknown(name)))
    }

    /// The state of the actuator that an argument names, or `None` if it is for a body.
    pub(super) fn actuator_or_body(&self, arg: Option<Arg>) -> Result<Option<State>> {
        let Some(arg) = arg.filter(|_| !self.scene.actuators.is_unused()) else { return Ok(None) };
        match self.thing(arg, &[HandleKind::Body, HandleKind::Actuator])? {
            Thing::Actuator(_) => self.actuator_state(arg).map(Some),
            _ => Ok(None),
        }
    }
}
