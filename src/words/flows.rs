//! Winds and currents: making them, and changing them.

use std::sync::Arc;

use super::frames;
use super::prelude::*;
use super::random::noise;
use super::refusals::{figure, refusal};
use super::things::Thing;
use super::time::duration;
use crate::lang::arg_type::Frame;
use crate::lang::heap::mix;
use crate::lang::value::{Closure, HandleKind};
use crate::physics::{Flow, Key, Shape};
use crate::scene::flow_states::{GainRamp, Source};
use crate::scene::{ActionId, Effect};
use crate::schedule::{Tick, seconds};

/// The time in which a gust takes a new course, in seconds.
const GUST_TIME: f64 = 1.5;

/// The greatest multiplier, either way.
const STRONGEST: f64 = 1000.0;

pub(super) fn declare(words: &mut Chapter) {
    words.world(
        instant("flow-source")
            .subject("name")
            .option("velocity", ArgType::SPEED.in_world(), "The same at every point; by default none.")
            .option("medium", ArgType::ANY, "The medium that it moves; by default the air.")
            .option("shape", ArgType::ANY, "The convex region that it fills; by default everywhere.")
            .option("at", ArgType::LENGTH.in_world(), "The centre of its shape, swirl and source; by default the origin.")
            .option("gust", ArgType::RATIO, "The fraction, 0 to 1, by which its speed varies over a few seconds, by the seed.")
            .option("swirl", ArgType::ANGULAR_SPEED, "Turns the medium about `:at` as a solid: about y, or about a vector.")
            .option("outward", ArgType::SPEED, "A speed away from `:at`; below zero, towards it.")
            .option("field", ArgType::ANY, "A function of a position in the world and the time, which gives a velocity.")
            .option("on", ArgType::ANY, "Whether it flows; by default true.")
            .doc(
                "Makes a wind or a current, and gives its handle. Its parts add up, and so do flows. A second of \
                 one name replaces all the options of the first, and keeps its handle and its multiplier.",
            )
            .example("(flow-source \"Wind\" :velocity [3 0 4])\n(wind-speed)\n;=> 5"),
        make,
    );
    words.world(
        instant("flow-on").param("name", ArgType::ANY).doc("Starts a flow that is off.").example(
            "(flow-source \"Fan\" :velocity [3 0 0] :on false)\n(flow-on \"Fan\")\n(wind-speed)\n;=> 3",
        ),
        |cx, args| switch(cx, args, true),
    );
    words.world(
        instant("flow-off")
            .param("name", ArgType::ANY)
            .doc("Stops a flow, which keeps its options and its multiplier.")
            .example("(flow-source \"Fan\" :velocity [3 0 0])\n(flow-off \"Fan\")\n(wind-speed)\n;=> 0"),
        |cx, args| switch(cx, args, false),
    );
    words.world(
        instant("flow-move")
            .param("name", ArgType::ANY)
            .param("p", ArgType::LENGTH.in_world())
            .doc("Moves the centre of a flow's shape, swirl and source to a place or a named point.")
            .example(
                "(flow-source \"Blast\" :outward 2)\n(flow-move \"Blast\" [0 -1 0])\n(wind-dir)\n;=> [0 1 0]",
            ),
        shift,
    );
    words.effect(
        action("flow-ramp")
            .passed("name", Passing::Once, ArgType::ANY)
            .passed("strength", Passing::Once, ArgType::RATIO)
            .passed("t", Passing::Once, ArgType::TIME)
            .doc(
                "Takes a flow's multiplier, which starts at 1, evenly to `strength` in the time `t`. It reads its \
                 arguments once. When its scope ends, or a newer ramp starts, the multiplier is left where it got to.",
            )
            .example("(flow-source \"Wind\" :velocity [10 0 0])\n(during 1s (flow-ramp \"Wind\" 0 2s))\n(wind-speed)\n;=> 5"),
        ramp,
    );
}

impl Cx<'_> {
    /// What a flow is multiplied by at a time: its switch, its multiplier and its gusts.
    pub fn flow_gain(&self, source: &Source, time: Tick) -> f64 {
        if !source.is_on {
            return 0.0;
        }
        let gust = source.gust * noise(mix(source.identity, self.seed()), seconds(time) / GUST_TIME);
        source.multiplier.at(time) * (1.0 + gust)
    }

    fn flow(&mut self, args: &Args) -> Result<Key> {
        self.rapier(args)?;
        match self.thing(args.at(0), &[HandleKind::Flow])? {
            Thing::Flow(key) => Ok(key),
            _ => Err(args.at(0).mismatch("a flow")),
        }
    }
}

fn make(cx: &mut Cx, args: &Args) -> Result<Value> {
    cx.rapier(args)?;
    let name = args.subject().map(|arg| arg.text(cx.heap).map(str::to_owned)).transpose()?;
    let flow = read_flow(cx, args)?;
    let gust = args.read("gust", fraction)?.unwrap_or(0.0);
    let field = args.read("field", |arg| field(cx, arg))?;
    let is_on = args.read("on", Arg::boolean)?.unwrap_or(true);

    let flows = &mut cx.rapier(args)?.flows;
    let key = flows.set(name.as_deref(), flow);
    let name = flows.name(key).unwrap_or_default().to_owned();
    let former = cx.scene.flow_states.sources.get(&key);
    let code = |field: Option<Closure>| field.map(|field| field.function);
    let source = Source {
        is_on,
        gust,
        identity: name.bytes().fold(0, |hash, byte| mix(hash, byte.into())),
        field,
        has_failed: former.is_some_and(|former| former.has_failed && code(former.field) == code(field)),
        multiplier: former.map_or(GainRamp::ONE, |former| former.multiplier),
    };
    cx.scene.flow_states.sources.insert(key, source);
    let ((kind, id), birth) = (Thing::Flow(key).key(), cx.birth(args));
    cx.scene.provenance.record(kind, id, birth);
    Ok(Thing::Flow(key).handle(cx.heap, &name))
}

fn read_flow(cx: &mut Cx, args: &Args) -> Result<Flow> {
    let target = cx.live_target();
    let vector = |cx: &mut Cx, arg: Arg| frames::free_vector(cx, arg, target);
    let swirl = |cx: &mut Cx, arg: Arg| match arg.value.number() {
        Some(_) => Ok(DVec3::Y * arg.finite()?),
        None => vector(cx, arg),
    };
    let flow = Flow {
        medium: args.read("medium", |arg| medium(cx, arg))?.flatten(),
        velocity: args.read("velocity", |arg| vector(cx, arg))?.unwrap_or_default(),
        swirl: args.read("swirl", |arg| swirl(cx, arg))?.unwrap_or_default(),
        outward: args.read("outward", Arg::finite)?.unwrap_or_default(),
        at: args.read("at", |arg| frames::place(cx, arg, target, Frame::World))?.unwrap_or_default(),
        shape: args.read("shape", |arg| arg.object::<Shape>(cx.heap, "a shape").cloned())?,
        ..Flow::default()
    };
    flow.check().map_err(|invalid| refusal(args, invalid))?;
    match args.option("shape") {
        Some(arg) if !flow.is_solid() => Err(arg
            .error("the shape of a flow must be convex")
            .hint("use a `box`, a `ball` or a `hull`, and several flows for a region that is not convex")),
        _ => Ok(flow),
    }
}

/// `None` is the air.
fn medium(cx: &Cx, arg: Arg) -> Result<Option<Arc<str>>> {
    let name = arg.text(cx.heap)?;
    if name == "air" && cx.world.rapier().is_some_and(|world| world.find_medium(name).is_none()) {
        return Ok(None);
    }
    cx.thing(arg, &[HandleKind::Medium]).map(|_| Some(name.into()))
}

fn fraction(arg: Arg) -> Result<f64> {
    match arg.finite()? {
        part @ 0.0..=1.0 => Ok(part),
        other => Err(arg.out_of_range("a fraction from 0 to 1", figure(other))),
    }
}

fn field(cx: &Cx, arg: Arg) -> Result<Closure> {
    let hint = "write it as (fn [p t] [(y p) 0 0])";
    let closure = arg.closure().map_err(|fault| fault.hint(hint))?;
    let function = &cx.library.code[closure.function];
    if function.params == 2 || (function.params < 2 && function.rest.is_some()) {
        Ok(closure)
    } else {
        Err(arg.error("`:field` takes a function of two arguments, a position and a time").hint(hint))
    }
}

fn switch(cx: &mut Cx, args: &Args, is_on: bool) -> Result<Value> {
    let key = cx.flow(args)?;
    cx.scene.flow_states.sources.entry(key).and_modify(|source| source.is_on = is_on);
    Ok(Value::Nil)
}

fn shift(cx: &mut Cx, args: &Args) -> Result<Value> {
    let (key, target) = (cx.flow(args)?, cx.live_target());
    let at = frames::place(cx, args.at(1), target, Frame::World)?;
    let checked = Flow { at, ..Flow::default() }.check();
    checked.map_err(|invalid| args.at(1).blame(refusal(args, invalid.problem.of("place"))))?;
    cx.rapier(args)?.flows.shift(key, at);
    Ok(Value::Nil)
}

fn ramp(cx: &mut Cx, args: &Args, action: ActionId) -> Result<Effect> {
    // Once started it runs by the clock, and outlives its flow quietly.
    if let started @ Effect::RampFlow(_) = cx.scene.actions.pool[action].effect {
        return Ok(started);
    }
    let (key, strength, length) = (cx.flow(args)?, args.at(1).finite()?, duration(args.at(2))?);
    if strength.abs() > STRONGEST {
        let range = format!("a strength from -{STRONGEST} to {STRONGEST}");
        return Err(args
            .at(1)
            .out_of_range(&range, figure(strength))
            .hint("it multiplies the flow: 1 is as it was made"));
    }
    let now = cx.here.time;
    cx.scene
        .flow_states
        .sources
        .entry(key)
        .and_modify(|source| source.multiplier.aim(action, strength, now, length));
    Ok(Effect::RampFlow(key))
}
