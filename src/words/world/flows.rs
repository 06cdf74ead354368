//! Winds and currents: making them, and changing them.
//!
//! A flow is a velocity field in a medium. The physics holds its pattern, and the scene holds what scales that in
//! time: a switch, a multiplier and gusts.

use crate::physics::Flow;
use crate::scene::flow_states::{FlowState, GainRamp};
use crate::words::maths::random::spline_noise;
use crate::words::prelude::*;

/// The time in which a gust takes a new course, in seconds.
const GUST_TIME: f64 = 1.5;
/// The greatest multiplier, either way.
const MAX_STRENGTH: f64 = 1000.0;

words! { flow_source, flow_on, flow_off, flow_move, flow_ramp }

#[derive(Options)]
struct FlowOptions<'a> {
    /// The same at every point; by default none.
    velocity: Option<WorldVelocity<'a>>,
    /// The medium that it moves; by default the air.
    medium: Option<Arg<'a>>,
    /// The convex region that it fills; by default everywhere.
    #[arg(shape(heap, arg, "a shape"))]
    shape: Option<Located<'a, Shape>>,
    /// The centre of its shape, swirl and source; by default the origin.
    at: Option<WorldPoint<'a>>,
    /// The fraction, 0 to 1, by which its speed varies over a few seconds, by the seed.
    #[arg(RATIO, within(arg, 0.0..=1.0, "a fraction from 0 to 1"), or = 0.0)]
    gust: f64,
    /// Turns the medium about `:at` as a solid: about y, or about a vector.
    #[arg(ANGULAR_SPEED)]
    swirl: Option<Arg<'a>>,
    /// A speed away from `:at`; below zero, towards it.
    #[arg(SPEED, finite, or = 0.0)]
    outward: f64,
    /// A function of a position in the world and the time, which gives a velocity.
    field: Option<Arg<'a>>,
    /// Whether it flows; by default true.
    #[arg(or = true)]
    on: bool,
}

/// Makes a wind or a current, and gives its handle. Its parts add up, and so do flows. A second of one name replaces
/// all the options of the first, and keeps its handle and its multiplier.
/// > (flow-source "Wind" :velocity [3 0 4])
/// > (wind-speed) ;=> 5
#[word(Instant, own_world)]
fn flow_source(cx: &mut Cx, call: &Args, name: NewName, options: FlowOptions) -> Result<Value> {
    let flow = options.pattern(cx, call)?;
    let field = options.field.try_map(|arg| field(cx, arg))?;
    let key = cx.world.own.flows.set(name.as_str(), flow);
    let name = cx.world.own.flows.name(key).unwrap_or_default();
    let former = cx.scene.flow_states().sources.get(&key);
    let code = |field: Option<Closure>| field.map(|field| field.function);
    let source = FlowState {
        is_on: options.on,
        gust: options.gust,
        identity: name.bytes().fold(0, |hash, byte| mix(hash, byte.into())),
        field,
        has_failed: former.is_some_and(|former| former.has_failed && code(former.field) == code(field)),
        multiplier: former.map_or(GainRamp::ONE, |former| former.multiplier),
    };
    cx.scene.flow_states_mut().sources.insert(key, source);
    let origin = cx.origin(call);
    cx.set_origin(Thing::Flow(key), origin);
    Ok(cx.handle(Thing::Flow(key)))
}

impl FlowOptions<'_> {
    fn pattern(&self, cx: &mut Cx, call: &Args) -> Result<Flow> {
        let target = cx.live_target();
        let swirl = |cx: &mut Cx, arg: Arg| match arg.value.number() {
            Some(_) => Ok(DVec3::Y * arg.finite()?),
            None => frames::free_vector(cx, arg, target),
        };
        let flow = Flow {
            medium: self.medium.try_map(|arg| medium(cx, arg))?.flatten(),
            velocity: self.velocity.try_map(|arg| frames::free_vector(cx, arg, target))?.unwrap_or_default(),
            swirl: self.swirl.try_map(|arg| swirl(cx, arg))?.unwrap_or_default(),
            outward: self.outward,
            at: self.at.try_map(|arg| frames::place(cx, arg, target, Frame::World))?.unwrap_or_default(),
            shape: self.shape.as_deref().cloned(),
            ..Flow::default()
        };
        flow.check().map_err(|invalid| invalid_field(call, invalid))?;
        match self.shape {
            Some(Located { arg, .. }) if !flow.is_solid() => {
                Err(arg.error("the shape of a flow must be convex").hint(
                    "use a `box`, a `ball` or a `hull`, and several flows for a region that is not convex",
                ))
            }
            _ => Ok(flow),
        }
    }
}

/// `None` is the air.
fn medium(cx: &Cx, arg: Arg) -> Result<Option<Arc<str>>> {
    let name = arg.text(cx.heap)?;
    if name == "air" && cx.world.own.find_medium(name).is_none() {
        return Ok(None);
    }
    cx.thing(arg, &[HandleKind::Medium]).map(|_| Some(name.into()))
}

fn field(cx: &Cx, arg: Arg) -> Result<Closure> {
    let hint = "write it as (fn [p t] [(y p) 0 0])";
    let closure = arg.closure().map_err(|fault| fault.hint(hint))?;
    let function = &cx.loaded.code[closure.function];
    if function.params == 2 || (function.params < 2 && function.rest.is_some()) {
        Ok(closure)
    } else {
        Err(arg.error("`:field` takes a function of two arguments, a position and a time").hint(hint))
    }
}

/// Starts a flow that is off.
/// > (flow-source "Fan" :velocity [3 0 0] :on false)
/// > (flow-on "Fan")
/// > (wind-speed) ;=> 3
#[word(Instant, own_world)]
fn flow_on(cx: &mut Cx, name: Arg) -> Result<()> {
    switch(cx, name, true)
}

/// Stops a flow, which keeps its options and its multiplier.
/// > (flow-source "Fan" :velocity [3 0 0])
/// > (flow-off "Fan")
/// > (wind-speed) ;=> 0
#[word(Instant, own_world)]
fn flow_off(cx: &mut Cx, name: Arg) -> Result<()> {
    switch(cx, name, false)
}

fn switch(cx: &mut Cx, name: Arg, is_on: bool) -> Result<()> {
    let key = cx.id_of(name, HandleKind::Flow)?;
    cx.scene.flow_states_mut().sources.entry(key).and_modify(|source| source.is_on = is_on);
    Ok(())
}

/// Moves the centre of a flow's shape, swirl and source to a place or a named point.
/// > (flow-source "Blast" :outward 2)
/// > (flow-move "Blast" [0 -1 0])
/// > (wind-dir) ;=> [0 1 0]
#[word(Instant, own_world)]
fn flow_move(cx: &mut Cx, call: &Args, name: Arg, p: WorldPoint) -> Result<()> {
    let key = cx.id_of(name, HandleKind::Flow)?;
    let at = frames::place(cx, p, cx.live_target(), Frame::World)?;
    let checked = Flow { at, ..Flow::default() }.check();
    checked.map_err(|invalid| p.blame(invalid_field(call, invalid.problem.of("place"))))?;
    cx.world.own.flows.shift(key, at);
    Ok(())
}

/// Takes a flow's multiplier, which starts at 1, evenly to `strength` in the time `t`. It reads its arguments once.
/// When its scope ends, or a newer ramp starts, the multiplier is left where it got to.
/// > (flow-source "Wind" :velocity [10 0 0])
/// > (during 1s (flow-ramp "Wind" 0 2s))
/// > (wind-speed) ;=> 5
#[word(Action, own_world)]
fn flow_ramp(
    cx: &mut Cx,
    action: ActionId,
    #[arg(Once)] name: Arg,
    #[arg(Once, RATIO, multiplier(arg))] strength: f64,
    #[arg(Once, TIME, duration(arg))] t: Tick,
) -> Result<Effect> {
    // Once started it runs by the clock, and outlives its flow quietly.
    if let started @ Effect::RampFlow(_) = cx.scene.actions().pool[action].effect {
        return Ok(started);
    }
    let (key, now) = (cx.id_of(name, HandleKind::Flow)?, cx.here.time);
    let sources = &mut cx.scene.flow_states_mut().sources;
    sources.entry(key).and_modify(|source| source.multiplier.aim(action, strength, now, t));
    Ok(Effect::RampFlow(key))
}

fn multiplier(arg: Arg) -> Result<f64> {
    match arg.finite()? {
        strength if strength.abs() <= MAX_STRENGTH => Ok(strength),
        strength => {
            let expected = format!("a strength from -{MAX_STRENGTH} to {MAX_STRENGTH}");
            Err(arg
                .out_of_range(&expected, show_number(strength))
                .hint("it multiplies the flow: 1 is as it was made"))
        }
    }
}

impl Cx<'_> {
    /// What a flow is multiplied by at a time: its switch, its multiplier and its gusts.
    pub fn flow_gain(&self, source: &FlowState, time: Tick) -> f64 {
        if !source.is_on {
            return 0.0;
        }
        let gust = source.gust * spline_noise(mix(source.identity, self.seed()), seconds(time) / GUST_TIME);
        source.multiplier.at(time) * (1.0 + gust)
    }
}
