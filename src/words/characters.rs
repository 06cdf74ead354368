//! Characters, and the words that move them.

use super::bodies::make_body;
use super::body_options::{read_standing, standing};
use super::frames::{self, Basis};
use super::prelude::*;
use super::refusals::figure;
use crate::lang::arg_type::Frame;
use crate::physics::{BodyId, BodyKind, BodySettings, ClimbLimits, Geometry, MassSpec, Shape};
use crate::scene::Effect;

/// In m/s. Each stride is swept through the world, so its length is bounded.
const MAX_SPEED: f64 = 1000.0;
const HIGHEST_STEP: f64 = 100.0;
const STEEPEST: f64 = 85f64.to_radians();

pub(super) fn declare(words: &mut Chapter) {
    words.world(
        standing(instant("character").subject("name").param("shape", ArgType::ANY))
            .option("step", ArgType::LENGTH, "The highest step that it climbs, or follows down. By default 30 cm.")
            .option("slope", ArgType::ANGLE, "The steepest ground that it stands on, up to 85°. By default 45°.")
            .option("mass", ArgType::MASS, "It pushes with up to 9.81 N for each kilogram. By default 70 kg.")
            .option("velocity", ArgType::SPEED.in_world(), "It keeps this until it lands. By default at rest.")
            .option("gravity-scale", ArgType::RATIO, "How much of gravity it feels. By default 1.")
            .doc(
                "Makes a kinematic body of one convex shape that falls, climbs steps, rides what it stands on and \
                 pushes what it meets, and gives its handle. `walk` and `jump` move it; forces do not.",
            )
            .example("(ground)\n(character \"Hero\" (capsule 0.3 1.8) :at [0 2 0])\n(wait 1s)\n(grounded \"Hero\")\n;=> true"),
        character,
    );
    words.effect(
        action("walk")
            .subject("b")
            .param("velocity", ArgType::SPEED.in_world())
            .doc(
                "Moves a character at a level velocity over its ground, or through the air. The y of the velocity \
                 is left out. Walks add up, and it stops at once when they end.",
            )
            .example(
                "(ground)\n(bind (character (capsule 0.3 1.8) :at [0 0.9 0])\n  (during 2s (walk [1.5 0 0]))\n  \
                 (round (x (position))))\n;=> 3",
            ),
        |cx, args, action| {
            let body = cx.body_of(action)?;
            check(cx, args, body)?;
            let velocity = frames::vector(cx, args.at(0), Basis::Of(body), Frame::World)?.with_y(0.0);
            within_reason(args.at(0), velocity.length())?;
            Ok(Effect::Walk(velocity))
        },
    );
    words.world(
        instant("jump")
            .subject("b")
            .param("speed", ArgType::SPEED)
            .doc(
                "Sends a character upward at `speed`, added to its ground's. It works in the air too: test \
                 `grounded` to forbid that.",
            )
            .example("(bind (character (capsule 0.3 1.8)) (jump 4m/s) (velocity))\n;=> [0 4 0]"),
        |cx, args| {
            let body = subject(cx, args)?;
            let speed = within_reason(args.at(0), args.at(0).non_negative()?)?;
            cx.rapier(args)?.jump(body, speed);
            Ok(Value::Nil)
        },
    );
    words.world(
        sensor("grounded")
            .subject("b")
            .gives(ReturnRule::Truth)
            .doc("Whether a character stands on ground that is no steeper than its `:slope`.")
            .example("(ground)\n(grounded (character (capsule 0.3 1.8) :at [0 0.9 0]))\n;=> true"),
        |cx, args| {
            let body = subject(cx, args)?;
            Ok(cx.rapier(args)?.is_grounded(body).into())
        },
    );
}

fn character(cx: &mut Cx, args: &Args) -> Result<Value> {
    let shape = args.at(0).object::<Shape>(cx.heap, "a shape, such as (capsule 0.3 1.8)")?.clone();
    if matches!(shape.geometry(), Geometry::Mesh { .. } | Geometry::Heightfield { .. }) {
        let fault = args.at(0).error("a character needs a convex shape");
        return Err(fault.hint("give it one such as (capsule 0.3 1.8), or a `hull`"));
    }
    let step = args.read("step", |arg| match arg.non_negative()? {
        step if step <= HIGHEST_STEP => Ok(step),
        step => Err(arg.out_of_range(&format!("at most {HIGHEST_STEP} m"), figure(step))),
    })?;
    let slope = args.read("slope", |arg| match arg.finite()? {
        slope if (0.0..=STEEPEST + 1e-9).contains(&slope) => Ok(slope),
        _ => Err(arg
            .error("`:slope` must be from 0° to 85°")
            .hint("a plain number is in radians: write degrees as in `45deg`")),
    })?;
    let gait = ClimbLimits { step: step.unwrap_or(0.3), slope: slope.unwrap_or(45f64.to_radians()) };
    let mut settings = BodySettings {
        kind: BodyKind::Kinematic,
        mass: MassSpec::Mass(args.read("mass", Arg::finite)?.unwrap_or(70.0)),
        gravity_scale: args.read("gravity-scale", Arg::finite)?.unwrap_or(1.0),
        ..BodySettings::default()
    };
    let mut placement = read_standing(cx, args, None, &mut settings)?;
    let own = Basis::Turned(placement.rotation.unwrap_or_default());
    placement.velocity = args.read("velocity", |arg| frames::vector(cx, arg, own, Frame::World))?;
    let name = args.subject().map(|arg| arg.text(cx.heap).map(str::to_owned)).transpose()?;
    let handle = make_body(cx, args, name.as_deref(), vec![shape], settings, placement)?;
    if let Some(body) = cx.find_body(handle) {
        cx.rapier(args)?.make_character(body, gait);
    }
    Ok(handle)
}

fn subject(cx: &mut Cx, args: &Args) -> Result<BodyId> {
    let body = cx.body(args.subject())?;
    check(cx, args, body).map(|()| body)
}

fn check(cx: &mut Cx, args: &Args, body: BodyId) -> Result<()> {
    if cx.rapier(args)?.is_character(body) {
        return Ok(());
    }
    let message =
        format!("`{}` needs a character, but {:?} is a plain body", args.word.name, cx.world.name(body));
    Err(Fault::new(message).hint("make it with `character` in place of `body`"))
}

fn within_reason(arg: Arg, speed: f64) -> Result<f64> {
    if speed > MAX_SPEED {
        return Err(arg.out_of_range(&format!("at most {MAX_SPEED} m/s"), figure(speed)));
    }
    Ok(speed)
}
