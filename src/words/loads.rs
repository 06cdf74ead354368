//! Forces, torques, motors, servos and impulses.

use super::frames::{self, Basis, physical};
use super::prelude::*;
use super::refusals::unsupported;
use super::springs::spring;
use crate::lang::arg_type::Frame;
use crate::lang::units::Dimension;
use crate::physics::{Approach, Axis, BodyId, Load, Wrench};
use crate::scene::Subject;

const SHAFT_SPEED: ArgType = ArgType::of(&[Dimension::ANGULAR_SPEED, Dimension::SPEED]);
/// The cosine below which an axis counts as square to a hinge: within about a degree.
const SQUARE: f64 = 0.02;

fn pushing(word: Word, size: ArgType) -> Word {
    word.subject("b")
        .param("v", size.in_world())
        .option(
            "dir",
            ArgType::ANY.in_body(),
            "The direction of a size, in the body's frame. Zero gives no push.",
        )
        .option(
            "at",
            ArgType::LENGTH.in_body(),
            "A point in the body's frame, or a named one. By default the centre of mass.",
        )
}

fn limited(word: Word) -> Word {
    word.option("max-torque", ArgType::TORQUE, "By default as much as it takes.").option(
        "max-force",
        ArgType::FORCE,
        "The same on a slider.",
    )
}

pub(super) fn declare(words: &mut Chapter) {
    words.load(
        pushing(action("force"), ArgType::FORCE)
            .shortcut(super::shortcuts::FORCE)
            .doc(
                "Pushes with a vector in the world's frame, or with a size along `:dir`. Like every load, it keeps \
                 its body awake, however small it is.",
            )
            .example("(bind (body (ball 1) :mass 2kg)\n  (during 1s (force [4N 0 0]) (force 20N :dir [0 1 0])))"),
        |cx, args, subject| Ok(push(cx, args, subject.body)?.into()),
    );
    words.shaft_load(
        action("torque")
            .subject("b")
            .param("v", ArgType::TORQUE.in_world())
            .option("axis", ArgType::ANY.in_body(), "The axis of a size, in the body's frame.")
            .doc(
                "Twists with a vector in the world's frame, or with a size about `:axis`. A size with no axis acts \
                 about the body's own hinge, with the reaction on the other body; without a hinge, about its z.",
            )
            .example("(bind (body (ball 0.5))\n  (hinge)\n  (during 1s (torque 2Nm)))"),
        torque,
    );
    words.shaft_load(
        limited(action("motor").subject("b").param("speed", SHAFT_SPEED))
            .option("axis", ArgType::ANY.in_body(), "An axis in the body's frame, in place of its own joint.")
            .option("gain", ArgType::ANY, "The torque for each rad/s of error, or the force for each m/s. By default endless.")
            .doc(
                "Holds the body's own joint at a speed, or without one turns the body about its z. A joint can stand \
                 for the body. Of two motors or servos on one joint, the newer holds. Released, the body coasts.",
            )
            .example("(bind (body (ball 0.5))\n  (hinge)\n  (during 1s (motor 30rpm :max-torque 5Nm))\n  (round (rpm)))\n;=> 30"),
        motor,
    );
    words.shaft_load(
        limited(action("servo").subject("b").param("goal", ArgType::of(&[Dimension::ANGLE, Dimension::LENGTH])))
            .option("max-speed", SHAFT_SPEED, "By default none.")
            .option(
                "spring",
                ArgType::ANY,
                "A spring, along whose curve it moves. Without one, its error dies away at 20 per second.",
            )
            .doc(
                "Holds the body's own joint at an angle, any number of turns away, or a slider at a travel. A joint \
                 can stand for the body.",
            )
            .example(
                "(bind (body (ball 0.5))\n  (hinge)\n  (during 1s (servo 270deg))\n  (round (in-unit (angle) :deg)))\n;=> 270",
            ),
        servo,
    );
    words.world(
        pushing(instant("impulse"), ArgType::IMPULSE)
            .doc("Changes the body's momentum at once, by a vector in the world's frame or by a size along `:dir`.")
            .example("(bind (body (ball 1) :mass 2kg) (impulse [6Ns 0 0]) (speed))\n;=> 3"),
        |cx, args| {
            let body = cx.body(args.subject())?;
            let impulse = push(cx, args, body)?;
            kick(cx, args, body, impulse)
        },
    );
    words.world(
        instant("angular-impulse")
            .subject("b")
            .param("v", ArgType::of(&[Dimension::ANGULAR_IMPULSE]).in_world())
            .doc("Changes the body's angular momentum at once, by a vector in the world's frame, in N·m·s.")
            .example(
                "(bind (body (ball 1) :inertia [2 2 2]) (angular-impulse [0 0 6]) (angular-speed))\n;=> 3",
            ),
        |cx, args| {
            let body = cx.body(args.subject())?;
            let angular = frames::vector(cx, args.at(0), Basis::Of(body), Frame::World)?;
            kick(cx, args, body, Wrench::new(DVec3::ZERO, angular))
        },
    );
}

/// Only a body's owner changes its momentum.
fn kick(cx: &mut Cx, args: &Args, body: BodyId, impulse: Wrench) -> Result<Value> {
    if cx.scene.actuators.ownership.owns_body(&cx.world, body) {
        let ledger = &mut cx.scene.ledgers.actions;
        ledger.impulse(&mut cx.world, &args.site.span(), body, impulse).map_err(|_| unsupported(args))?;
    }
    Ok(Value::Nil)
}

/// A force or an impulse, and its moment about the centre of mass.
#[inline]
fn push(cx: &mut Cx, args: &Args, body: BodyId) -> Result<Wrench> {
    let (amount, own) = (args.at(0), Basis::Of(body));
    let push = match (amount.value.number(), args.option("dir")) {
        (None, None) => frames::vector(cx, amount, own, Frame::World)?,
        (Some(_), Some(dir)) => {
            frames::vector(cx, dir, own, Frame::Body)?.normalize_or_zero() * physical(amount)?
        }
        (None, Some(dir)) => return Err(already_aimed(cx, amount, dir)),
        (Some(_), None) => {
            let fault = amount.error(format!("{} needs a direction for this size", amount.taker()));
            return Err(fault.hint("add one such as `:dir [0 1 0]`, or give a vector"));
        }
    };
    let Some(at) = args.option("at") else { return Ok(Wrench::new(push, DVec3::ZERO)) };
    let arm = frames::place(cx, at, Some(body), Frame::Body)? - cx.world.center_of_mass(body);
    Ok(Wrench::at(push, arm))
}

#[cold]
fn already_aimed(cx: &mut Cx, amount: Arg, direction: Arg) -> Fault {
    frames::read(cx, amount, Basis::World, Frame::World).err().unwrap_or_else(|| {
        let message =
            format!("{} goes with a size, but {} is given a vector", direction.taker(), amount.taker());
        direction.error(message).hint("for a vector in the body's frame, mark it with `local`")
    })
}

fn torque(cx: &mut Cx, args: &Args, subject: Subject) -> Result<Load> {
    let (amount, body) = (args.at(0), subject.body);
    let torque = match (amount.value.number(), args.option("axis")) {
        (None, None) => frames::vector(cx, amount, Basis::Of(body), Frame::World)?,
        (None, Some(axis)) => return Err(already_aimed(cx, amount, axis)),
        (Some(_), Some(axis)) => load_axis(cx, args, axis, body)? * physical(amount)?,
        (Some(_), None) => match cx.joint_of(subject) {
            Some(joint) if !cx.slides(joint) => {
                return Ok(Load::JointEffort { joint, effort: physical(amount)? });
            }
            Some(joint) if subject.joint.is_some() => {
                return Err(cx.not_a_hinge(joint).hint("give the torque an `:axis`, or use `force`"));
            }
            _ => match cx.world.own_hinge(body) {
                Some((joint, _)) => return Ok(Load::JointEffort { joint, effort: physical(amount)? }),
                None => cx.world.rotation(body) * DVec3::Z * physical(amount)?,
            },
        },
    };
    Ok(Load::torque(torque))
}

/// The `:axis` of a load in the world's frame, with a warning if the body's hinge cannot turn about it.
fn load_axis(cx: &mut Cx, args: &Args, arg: Arg, body: BodyId) -> Result<DVec3> {
    let axis = frames::axis(cx, arg, body, Frame::Body)?;
    if cx.world.own_hinge(body).is_some_and(|(_, along)| along.dot(axis).abs() < SQUARE) {
        let message =
            format!("this axis is square to the hinge of {:?}, so it cannot turn it", cx.world.name(body));
        cx.warn(args, arg.error(message).hint("leave out `:axis` to use the hinge's own"));
    }
    Ok(axis)
}

/// A limit or a gain: zero or more, and endless if left out.
pub(super) fn bound(args: &Args, name: &str) -> Result<f64> {
    let read = |arg: Arg| if arg.number()? == f64::INFINITY { Ok(f64::INFINITY) } else { arg.non_negative() };
    Ok(args.read(name, read)?.unwrap_or(f64::INFINITY))
}

/// What a motor or servo drives, and the most effort that it may use.
fn drive(cx: &mut Cx, args: &Args, subject: Subject, axis: Option<Arg>) -> Result<(Axis, f64)> {
    if !cx.world.has_motors(subject.body) {
        return Err(unsupported(args));
    }
    if let Some(axis) = axis {
        load_axis(cx, args, axis, subject.body)?;
    }
    let axis = cx.axis_of(subject, axis)?;
    let (right, wrong, verb) = match axis {
        Axis::Joint(joint) if cx.slides(joint) => ("max-force", "max-torque", "slides"),
        // A joint that has gone takes no load, of either kind.
        Axis::Joint(joint) if !cx.has_joint(joint) => return Ok((axis, 0.0)),
        _ => ("max-torque", "max-force", "turns"),
    };
    if let Some(arg) = args.option(wrong) {
        let message = format!("{:?} {verb}, so `:{wrong}` does not apply", cx.world.name(subject.body));
        return Err(arg.error(message).hint(format!("use `:{right}`")));
    }
    Ok((axis, bound(args, right)?))
}

fn motor(cx: &mut Cx, args: &Args, subject: Subject) -> Result<Load> {
    let (axis, max_effort) = drive(cx, args, subject, args.option("axis"))?;
    Ok(Load::Motor { axis, speed: physical(args.at(0))?, gain: bound(args, "gain")?, max_effort })
}

fn servo(cx: &mut Cx, args: &Args, subject: Subject) -> Result<Load> {
    let (axis, max_effort) = drive(cx, args, subject, None)?;
    let approach = args.read("spring", |arg| approach(cx.heap, arg))?;
    Ok(Load::Servo {
        axis,
        goal: physical(args.at(0))?,
        max_speed: bound(args, "max-speed")?,
        max_effort,
        approach,
    })
}

fn approach(heap: &Heap, arg: Arg) -> Result<Approach> {
    let spring = spring(heap, arg)?;
    Ok(Approach { omega: spring.omega0().min(1e9) as f32, ratio: spring.ratio().min(1e9) as f32 })
}
