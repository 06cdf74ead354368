//! Springing variables and bodies after goals, and moving them along tracks.
//!
//! Each thing that can be animated, such as a variable or a body's position, is a *channel*. An action here only
//! sets its channel's goal in each step. The scene's movers keep the velocity and do the moving, so that a newer
//! action can take over a channel without a jump.

pub mod tracks;

use super::prelude::*;
use crate::lang::value::Variable;
use crate::lang::vm::Environment;
use crate::motion::Spring;
use crate::physics::{Placement, PosePart};
use crate::scene::movers::{Animatable, Channel, ChannelGoal, MoverContext, Movers, Property};

words! { follow, spring_to, turn_to, tracks }

#[derive(Options)]
struct FollowOptions {
    /// By default `(spring)`.
    #[arg(or = Spring::default())]
    spring: Spring,
}

impl FollowOptions {
    fn towards(self, goal: Animatable, max_effort: f64) -> ChannelGoal {
        ChannelGoal::Spring { goal, spring: self.spring, max_effort }
    }
}

/// Springs a `var` that holds a number, a vector or a rotation after a target, which may move. It keeps its velocity
/// when the target changes, and when another `follow` takes over.
/// > (var zoom 1)
/// > (during 2s (follow zoom 3))
/// > (round zoom) ;=> 3
#[word(Action)]
fn follow(
    cx: &mut Cx,
    action: ActionId,
    #[arg(Variable)] variable: Arg,
    target: Arg,
    options: FollowOptions,
) -> Result<Effect> {
    let (variable, goal) = variable_and_goal(cx, variable, target)?;
    cx.hold(Channel::Variable(variable), action, options.towards(goal, f64::INFINITY));
    Ok(Effect::MoveVariable(variable))
}

/// Pulls the body's origin to a place or a named point along the spring's curve, whatever its mass and weight. A
/// dynamic body still collides, and gives way to other loads.
/// > (bind (body (ball 10cm) :mass 50kg)
/// >   (during 2s (spring-to [0 3 0]))
/// >   (round (height))) ;=> 3
#[word(Action)]
fn spring_to(
    cx: &mut Cx,
    call: &Args,
    action: ActionId,
    b: TargetBody,
    p: WorldPoint,
    options: FollowOptions,
    /// On a dynamic body, with what holds up its weight. By default none.
    #[option(FORCE, limit(arg), or = f64::INFINITY)]
    max_force: f64,
) -> Result<Effect> {
    let goal = place(cx, call, p, b)?;
    prepare_to_move(cx, call, b, PosePart::Position)?;
    cx.hold(Channel::Body(b, Property::Position), action, options.towards(goal, max_force));
    Ok(Effect::MoveBody(b))
}

/// Turns the body to a rotation, the shorter way, along the spring's curve, whatever its inertia.
/// > (bind (body (box [1 2 3]))
/// >   (during 2s (turn-to (rot [0 0 1] 90deg)))
/// >   (round (in-unit (angle) :deg))) ;=> 90
#[word(Action)]
fn turn_to(
    cx: &mut Cx,
    call: &Args,
    action: ActionId,
    b: TargetBody,
    r: DQuat,
    options: FollowOptions,
    /// On a dynamic body. By default none.
    #[option(TORQUE, limit(arg), or = f64::INFINITY)]
    max_torque: f64,
) -> Result<Effect> {
    prepare_to_move(cx, call, b, PosePart::Rotation)?;
    let goal = Animatable::Rotation(r);
    cx.hold(Channel::Body(b, Property::Rotation), action, options.towards(goal, max_torque));
    Ok(Effect::MoveBody(b))
}

impl Cx<'_> {
    /// The movers, and what they move.
    pub fn movers(&mut self) -> (&mut Movers, MoverContext<'_>) {
        self.scene.movers_in(self.heap, self.world.reborrow())
    }

    fn hold(&mut self, channel: Channel, action: ActionId, aim: ChannelGoal) {
        let now = self.here.time;
        let (movers, mut context) = self.movers();
        movers.hold(&mut context, channel, action, aim, now);
    }

    /// The subject of an action whose word takes one.
    pub fn body_of(&mut self, action: ActionId) -> Result<BodyId> {
        self.scene.actions().pool[action].body().map_or_else(|| self.body(None), Ok)
    }
}

fn prepare_to_move(cx: &mut Cx, call: &Args, body: BodyId, part: PosePart) -> Result<()> {
    if cx.world.prepare_to_move(body, part).map_err(|invalid| invalid_field(call, invalid))? {
        return Ok(());
    }
    let message =
        format!("{:?} is fixed, so `{}` cannot move it", cx.world.name(body), call.word.shown_name());
    Err(Fault::new(message).hint("for a body that nothing can stop, use `:type :kinematic`"))
}

/// A place that a body can be in.
fn place(cx: &mut Cx, call: &Args, arg: Arg, body: BodyId) -> Result<Animatable> {
    let at = frames::place(cx, arg, Some(body), Frame::World)?;
    let checked = Placement { at: Some(at), ..Placement::default() }.check();
    checked.map_err(|invalid| arg.blame(invalid_field(call, invalid.problem.of("goal"))))?;
    Ok(Animatable::Three(at))
}

/// A variable, and a goal of the same shape as its value.
fn variable_and_goal(cx: &mut Cx, name: Arg, to: Arg) -> Result<(Variable, Animatable)> {
    let (variable, value) = match name.value {
        Value::Variable(variable @ Variable::Cell(cell)) => (variable, *cx.heap.cell(cell)),
        Value::Variable(variable @ Variable::Global(id)) => {
            (variable, cx.scene.variables().globals[id.0 as usize].map_or_else(|| cx.missing_global(id), Ok)?)
        }
        _ => return Err(name.mismatch("the name of a variable")),
    };
    let (held, mut goal) = (quantity(cx.heap, name.part(value))?, quantity(cx.heap, to)?);
    if let Animatable::Rotation(_) = held {
        goal = super::maths::rotations::read(cx.heap, to)?.map_or(goal, Animatable::Rotation);
    }
    if !held.has_shape_of(&goal) {
        let message = format!("the variable holds {}, but this is {}", held.noun(), goal.noun());
        return Err(to.error(message).hint("start the variable with a value of the same kind"));
    }
    Ok((variable, goal))
}

fn quantity(heap: &Heap, arg: Arg) -> Result<Animatable> {
    heap.meter.charge(heap.length(arg.value).unwrap_or(0))?;
    let quantity = Animatable::read(heap, arg.value)
        .ok_or_else(|| arg.mismatch("a number, a vector of numbers or a rotation"))?;
    quantity.parts().iter().try_for_each(|&part| arg.part(part.into()).finite().map(drop))?;
    Ok(quantity)
}
