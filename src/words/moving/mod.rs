//! Springing variables and bodies after goals, and moving them along tracks.

pub(super) mod track;
mod tracks;

use super::frames;
use super::loads::bound;
use super::prelude::*;
use super::refusals::refusal;
use super::shapes::rotation;
use super::springs::spring;
use crate::lang::arg_type::Frame;
use crate::lang::value::Variable;
use crate::lang::vm::Environment;
use crate::physics::{BodyId, BodyKind, Placement};
use crate::scene::movers::{Animatable, Channel, ChannelGoal, MoverContext, Movers, Property};
use crate::scene::{ActionId, Effect};

fn sprung(word: Word) -> Word {
    word.option("spring", ArgType::ANY, "By default `(spring)`.")
}

pub(super) fn declare(words: &mut Chapter) {
    words.effect(
        sprung(
            action("follow")
                .passed("variable", Passing::Variable, ArgType::ANY)
                .param("target", ArgType::ANY),
        )
        .doc(
            "Springs a `var` that holds a number, a vector or a rotation after a target, which may move. It \
                 keeps its velocity when the target changes, and when another `follow` takes over.",
        )
        .example("(var zoom 1)\n(during 2s (follow zoom 3))\n(round zoom)\n;=> 3"),
        |cx, args, action| {
            let (variable, goal) = variable_and_goal(cx, args)?;
            cx.hold(Channel::Variable(variable), action, spring_aim(cx, args, goal, f64::INFINITY)?);
            Ok(Effect::MoveVariable(variable))
        },
    );
    words.effect(
        sprung(action("spring-to").subject("b").param("p", ArgType::LENGTH.in_world()))
            .option("max-force", ArgType::FORCE, "On a dynamic body, with what holds up its weight. By default none.")
            .doc(
                "Pulls the body's origin to a place or a named point along the spring's curve, whatever its mass \
                 and weight. A dynamic body still collides, and gives way to other loads.",
            )
            .example("(bind (body (ball 10cm) :mass 50kg)\n  (during 2s (spring-to [0 3 0]))\n  (round (height)))\n;=> 3"),
        |cx, args, action| {
            let body = cx.body_of(action)?;
            let goal = place(cx, args, args.at(0), body)?;
            spring_body(cx, args, action, Property::Position, goal, "max-force")
        },
    );
    words.effect(
        sprung(action("turn-to").subject("b").param("r", ArgType::ANY))
            .option("max-torque", ArgType::TORQUE, "On a dynamic body. By default none.")
            .doc("Turns the body to a rotation, the shorter way, along the spring's curve, whatever its inertia.")
            .example(
                "(bind (body (box [1 2 3]))\n  (during 2s (turn-to (rot [0 0 1] 90deg)))\n  \
                 (round (in-unit (angle) :deg)))\n;=> 90",
            ),
        |cx, args, action| {
            let goal = Animatable::Rotation(rotation(cx.heap, args.at(0))?);
            spring_body(cx, args, action, Property::Rotation, goal, "max-torque")
        },
    );
    tracks::declare(words);
}

impl Cx<'_> {
    /// The movers, and what they move.
    pub fn movers(&mut self) -> (&mut Movers, MoverContext<'_>) {
        let scene = &mut *self.scene;
        let (globals, clock) = (&mut scene.globals, scene.schedule.clock);
        let (actions, ledger) = (&scene.actions, &mut scene.ledgers.actions);
        let (heap, world, ownership) = (&mut *self.heap, self.world.reborrow(), &scene.actuators.ownership);
        (&mut scene.movers, MoverContext { actions, ledger, heap, globals, world, ownership, clock })
    }

    fn hold(&mut self, channel: Channel, action: ActionId, aim: ChannelGoal) {
        let now = self.here.time;
        let (movers, mut stage) = self.movers();
        movers.hold(&mut stage, channel, action, aim, now);
    }

    /// The subject of an action whose word takes one.
    pub(super) fn body_of(&mut self, action: ActionId) -> Result<BodyId> {
        self.scene.actions.pool[action].body().map_or_else(|| self.body(None), Ok)
    }
}

fn spring_aim(cx: &Cx, args: &Args, goal: Animatable, most: f64) -> Result<ChannelGoal> {
    Ok(ChannelGoal::Spring {
        goal,
        spring: args.read("spring", |arg| spring(cx.heap, arg))?.unwrap_or_default(),
        most,
    })
}

fn spring_body(
    cx: &mut Cx,
    args: &Args,
    action: ActionId,
    property: Property,
    goal: Animatable,
    cap: &str,
) -> Result<Effect> {
    let body = cx.body_of(action)?;
    check_movable(cx, args, body)?;
    cx.hold(Channel::Body(body, property), action, spring_aim(cx, args, goal, bound(args, cap)?)?);
    Ok(Effect::MoveBody(body))
}

fn check_movable(cx: &mut Cx, args: &Args, body: BodyId) -> Result<()> {
    if cx.rapier(args)?.settings(body).kind != BodyKind::Fixed {
        return Ok(());
    }
    let message =
        format!("{:?} is fixed, so `{}` cannot move it", cx.world.name(body), args.word.shown_name());
    Err(Fault::new(message).hint("for a body that nothing can stop, use `:type :kinematic`"))
}

/// A place that a body can be in.
fn place(cx: &mut Cx, args: &Args, arg: Arg, body: BodyId) -> Result<Animatable> {
    let at = frames::place(cx, arg, Some(body), Frame::World)?;
    let checked = Placement { at: Some(at), ..Placement::default() }.check();
    checked.map_err(|invalid| arg.blame(refusal(args, invalid.problem.of("goal"))))?;
    Ok(Animatable::Three(at))
}

/// The first two arguments, which must be of one shape.
fn variable_and_goal(cx: &mut Cx, args: &Args) -> Result<(Variable, Animatable)> {
    let (name, to) = (args.at(0), args.at(1));
    let (variable, value) = match name.value {
        Value::Variable(variable @ Variable::Cell(cell)) => (variable, cx.heap.cell(cell)),
        Value::Variable(variable @ Variable::Global(id)) => {
            (variable, cx.scene.globals[id.0 as usize].map_or_else(|| cx.missing_global(id), Ok)?)
        }
        _ => return Err(name.mismatch("the name of a variable")),
    };
    let (held, goal) = (quantity(cx.heap, name.part(value))?, quantity(cx.heap, to)?);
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
