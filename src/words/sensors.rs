//! Sensors of bodies and joints.

use std::f64::consts::{PI, TAU};

use super::frames;
use super::prelude::*;
use super::refusals::unsupported;
use super::shortcuts;
use super::things::Thing;
use crate::lang::arg_type::Frame;
use crate::lang::units::Dimension;
use crate::lang::value::HandleKind;
use crate::physics::{Axis, BodyId, Shaft, ShaftRef, Unsupported, World};
use crate::schedule::Window;

fn of_body(name: &'static str, sort: ArgType, doc: &'static str, example: &'static str) -> Word {
    sensor(name).subject("b").gives(ReturnRule::Quantity(sort)).doc(doc).example(example)
}

#[inline]
fn read<T: Into<Value>>(
    cx: &mut Cx,
    args: &Args,
    sense: impl FnOnce(&dyn World, BodyId) -> T,
) -> Result<Value> {
    let body = cx.body(args.subject())?;
    Ok(sense(&*cx.world, body).into())
}

/// Reads what a host's world may be unable to tell.
fn ask<T: Into<Value>>(
    cx: &mut Cx,
    args: &Args,
    sense: impl FnOnce(&dyn World, BodyId) -> Result<T, Unsupported>,
) -> Result<Value> {
    let body = cx.body(args.subject())?;
    sense(&*cx.world, body).map(Into::into).map_err(|_| unsupported(args))
}

/// Reads the shaft of the subject, whose axis is the argument of this index, if it is given.
fn shaft(cx: &mut Cx, args: &Args, axis: usize) -> Result<Shaft> {
    let shaft = cx.shaft(args.subject(), args.optional(axis))?;
    cx.world.shaft(shaft).map_err(|_| unsupported(args))
}

pub(super) fn declare(words: &mut Chapter) {
    declare_motion(words);
    declare_shafts(words);
    declare_energy(words);
    declare_relations(words);
}

fn declare_motion(words: &mut Chapter) {
    words.world(
        of_body(
            "position",
            ArgType::LENGTH.in_world(),
            "Where the body's origin is.",
            "(position (body (ball 1) :at [1 2 3]))\n;=> [1 2 3]",
        )
        .shortcut(shortcuts::POSITION),
        |cx, args| read(cx, args, |world, body| world.position(body)),
    );
    words.world(
        of_body(
            "height",
            ArgType::LENGTH,
            "The y of the body's position.",
            "(height (body (ball 1) :at [1 2 3]))\n;=> 2",
        )
        .shortcut(shortcuts::HEIGHT),
        |cx, args| read(cx, args, |world, body| world.position(body).y),
    );
    words.world(
        of_body(
            "velocity",
            ArgType::SPEED.in_world(),
            "The velocity of the body's centre of mass.",
            "(velocity (body (ball 1) :velocity [3 4 0]))\n;=> [3 4 0]",
        )
        .shortcut(shortcuts::VELOCITY),
        |cx, args| read(cx, args, |world, body| world.velocity(body)),
    );
    words.world(
        of_body(
            "speed",
            ArgType::SPEED,
            "The size of the body's velocity.",
            "(speed (body (ball 1) :velocity [3 4 0]))\n;=> 5",
        )
        .shortcut(shortcuts::SPEED),
        |cx, args| read(cx, args, |world, body| world.velocity(body).length()),
    );
    words.world(
        of_body(
            "speed-along",
            ArgType::SPEED,
            "The part of the body's velocity along a direction in its own frame.",
            "(speed-along (body (ball 1) :velocity [3 4 0]) [0 -1 0])\n;=> -4",
        )
        .param("d", ArgType::ANY.in_body()),
        |cx, args| {
            let body = cx.body(args.subject())?;
            Ok(frames::axis(cx, args.at(0), body, Frame::Body)?.dot(cx.world.velocity(body)).into())
        },
    );
    words.world(
        of_body(
            "acceleration",
            ArgType::ACCELERATION.in_world(),
            "The mean acceleration of the body's centre of mass over the last step. An `impulse` is not counted.",
            "(bind (body (ball 1)) (wait 0.1s) (round (y (acceleration))))\n;=> -10",
        ),
        |cx, args| ask(cx, args, |world, body| world.acceleration(body)),
    );
    words.world(
        sensor("rotation")
            .subject("b")
            .doc("How the body is turned.")
            .example("(rotate (rotation (body (ball 1))) [1 0 0])\n;=> [1 0 0]"),
        |cx, args| {
            let body = cx.body(args.subject())?;
            Ok(cx.heap.rotation(cx.world.rotation(body)))
        },
    );
    words.world(
        of_body(
            "angular-velocity",
            ArgType::ANGULAR_SPEED.in_world(),
            "The axis about which the body turns, as long as its speed in rad/s.",
            "(angular-velocity (body (ball 1) :angular-velocity [0 2 0]))\n;=> [0 2 0]",
        ),
        |cx, args| read(cx, args, |world, body| world.angular_velocity(body)),
    );
    words.world(
        of_body(
            "tilt",
            ArgType::ANGLE,
            "The angle from the body's y to the world's, from 0 to half a turn.",
            "(round (in-unit (tilt (body (ball 1) :rotation (rot [1 0 0] -30deg))) :deg))\n;=> 30",
        ),
        |cx, args| {
            read(cx, args, |world, body| {
                let up = world.rotation(body) * DVec3::Y;
                libm::atan2(libm::hypot(up.x, up.z), up.y)
            })
        },
    );
    words.world(
        of_body(
            "heading",
            ArgType::ANGLE,
            "How far the body is turned about the world's y, apart from its tilt: up to half a turn either way.",
            "(round (in-unit (heading (body (ball 1) :rotation (rot [0 1 0] 270deg))) :deg))\n;=> -90",
        ),
        |cx, args| {
            read(cx, args, |world, body| {
                let rotation = world.rotation(body);
                let angle = 2.0 * libm::atan2(rotation.y, rotation.w);
                if angle.abs() > PI { angle - TAU.copysign(angle) } else { angle }
            })
        },
    );
}

fn declare_shafts(words: &mut Chapter) {
    let axis = ArgType::ANY.in_body();
    words.world(
        of_body(
            "angle",
            ArgType::ANGLE,
            "The angle of the body's own hinge, relative to the other body, counting every turn. A hinge can stand \
             for the body. Given an axis in the body's frame, or with no joint its z, it is how far the body has \
             turned about that.",
            "(bind (body (ball 1) :angular-velocity [0 0 10])\n  (wait 1s)\n  (round (angle)))\n;=> 10",
        )
        .optional("axis", axis),
        |cx, args| Ok(shaft(cx, args, 0)?.angle.into()),
    );
    words.world(
        of_body(
            "angular-speed",
            ArgType::ANGULAR_SPEED,
            "How fast `angle` changes, with its sign.",
            "(angular-speed (body (ball 1) :angular-velocity [0 -2 0]) [0 1 0])\n;=> -2",
        )
        .optional("axis", axis),
        |cx, args| Ok(shaft(cx, args, 0)?.speed.into()),
    );
    words.world(
        of_body(
            "rpm",
            ArgType::RATIO,
            "`angular-speed` as a count of turns a minute, for display. To compare with `30rpm`, use `angular-speed`.",
            "(round (rpm (body (ball 1) :angular-velocity [0 0 30rpm])))\n;=> 30",
        )
        .optional("axis", axis),
        |cx, args| Ok((shaft(cx, args, 0)?.speed * 60.0 / TAU).into()),
    );
    words.world(
        sensor("in-angle")
            .subject("b")
            .param("from", ArgType::ANGLE)
            .param("to", ArgType::ANGLE)
            .optional("axis", axis)
            .gives(ReturnRule::Truth)
            .doc("Whether `angle`, less whole turns, is at `from` or past it and short of `to`. The window may wrap.")
            .example("(in-angle (body (ball 1)) 350deg 10deg)\n;=> true"),
        |cx, args| {
            let (from, to) = (args.at(0).finite()?, args.at(1).finite()?);
            let past = (shaft(cx, args, 2)?.angle - from).rem_euclid(TAU);
            let width = Window::width(from, to, TAU);
            Ok((width == TAU || past < width).into())
        },
    );
    words.world(
        of_body(
            "travel",
            ArgType::LENGTH,
            "How far the body is along its own slider, relative to the other body. A slider can stand for the body.",
            "(bind (body (ball 1)) (slider :axis [1 0 0] :travel 25cm) (travel))\n;=> 0.25",
        ),
        travel,
    );
}

fn travel(cx: &mut Cx, args: &Args) -> Result<Value> {
    let subject = cx.body_or_joint(args.subject())?;
    let Some(joint) = cx.joint_of(subject) else {
        let fault = Fault::new(format!("{:?} is on no slider", cx.world.name(subject.body)));
        return Err(fault.hint("give it one with `slider`, or use `position` for a free body"));
    };
    if !cx.slides(joint) {
        let fault = Fault::new(format!("the own joint of {:?} is not a slider", cx.world.name(subject.body)));
        return Err(fault.hint("give the name or handle of a slider, or use `angle` for a hinge"));
    }
    let shaft = cx.world.shaft(ShaftRef { body: subject.body, axis: Axis::Joint(joint) });
    Ok(shaft.map_err(|_| unsupported(args))?.angle.into())
}

fn declare_energy(words: &mut Chapter) {
    words.world(
        of_body("mass", ArgType::MASS, "The body's mass.", "(mass (body (ball 1) :mass 250g))\n;=> 0.25"),
        |cx, args| ask(cx, args, |world, body| world.mass(body)),
    );
    words.world(
        of_body(
            "inertia",
            ArgType::of(&[Dimension::INERTIA]),
            "The body's moments of inertia `[x y z]` about its own axes, through its centre of mass.",
            "(round (z (inertia (body (ball 1) :mass 10kg))))\n;=> 4",
        ),
        |cx, args| ask(cx, args, |world, body| world.inertia(body)),
    );
    words.world(
        of_body(
            "energy",
            ArgType::TORQUE,
            "The body's kinetic energy, of moving and of turning.",
            "(energy (body (ball 1) :mass 2kg :velocity [3 0 0]))\n;=> 9",
        ),
        |cx, args| ask(cx, args, |world, body| world.kinetic_energy(body)),
    );
    words.world(
        of_body(
            "work",
            ArgType::TORQUE,
            "The work that an actuator has done, or that all actions and actuators have done on a body. That of a \
             motor, a servo or a spin is an estimate.",
            "(bind (body (ball 1) :mass 2kg)\n  (during 2s (force [3N 0 0]))\n  (round (work)))\n;=> 9",
        ),
        |cx, args| match cx.actuator_or_body(args.subject())? {
            Some(state) => Ok(state.work.into()),
            None => ask(cx, args, |world, body| world.work(body)),
        },
    );
    words.world(
        of_body(
            "power",
            ArgType::of(&[Dimension::POWER]),
            "The mean power in the last step of an actuator, or of all actions and actuators on a body.",
            "(bind (body (ball 1) :mass 2kg)\n  (during 2s (force [3N 0 0]))\n  (round (power)))\n;=> 9",
        ),
        |cx, args| match cx.actuator_or_body(args.subject())? {
            Some(state) => Ok(state.output.power.into()),
            None => ask(cx, args, |world, body| world.power(body)),
        },
    );
}

fn declare_relations(words: &mut Chapter) {
    let place = ArgType::LENGTH.in_world();
    words.world(
        sensor("distance")
            .param("a", place)
            .param("b", place)
            .gives(ReturnRule::Quantity(ArgType::LENGTH))
            .doc("The distance between two places, each a body's position, a named point or a vector.")
            .example("(distance (body (ball 1) :at [3 0 0]) [0 4 0])\n;=> 5"),
        |cx, args| Ok(locate(cx, args.at(0))?.distance(locate(cx, args.at(1))?).into()),
    );
    words.world(
        sensor("touching")
            .subject("b")
            .option("with", ArgType::ANY, "Another body. By default any.")
            .gives(ReturnRule::Truth)
            .doc(
                "Whether the body touches another. When two begin to, `:contact` is sent with `:body`, `:other`, \
                 `:point`, `:impulse` and the `:normal` along which `:body` is pushed; when they cease to, `:separate`.",
            )
            .example("(ground)\n(touching (body (ball 1) :at [0 1 0]) :with \"ground\")\n;=> true"),
        |cx, args| {
            let other = args.read("with", |arg| cx.body(Some(arg)))?;
            ask(cx, args, |world, body| world.touching(body, other))
        },
    );
    words.world(
        sensor("resting")
            .subject("b")
            .gives(ReturnRule::Truth)
            .doc("Whether the body has come to rest: no point of it moves at 1 cm/s, and it is not falling.")
            .example("(ground)\n(bind (body (box [1 1 1]) :at [0 1 0]) (until (resting)))\n;=> true"),
        |cx, args| read(cx, args, |world, body| world.is_resting(body)),
    );
    words.world(
        sensor("joint-load")
            .param("j", ArgType::ANY)
            .doc(
                "`{:force :torque}`: the mean of what a joint exerted on its first body in the last step, with its \
                 limits, spring, friction and motor. They are in the world's frame, the torque about the joint.",
            )
            .example("(let [j (weld (body (ball 1) :mass 10kg))]\n  (wait 0.1s)\n  (round (y (:force (joint-load j)))))\n;=> 98"),
        |cx, args| {
            let joint = cx.joint(args.at(0))?;
            let load = cx.rapier(args)?.joint_load(joint);
            Ok(cx.heap.record(&[("force", load.force.into()), ("torque", load.torque.into())]))
        },
    );
}

fn locate(cx: &mut Cx, arg: Arg) -> Result<DVec3> {
    if !arg.value.is_name() {
        let target = matches!(arg.value, Value::Object(_)).then(|| cx.body(None).ok()).flatten();
        return frames::place(cx, arg, target, Frame::World);
    }
    match cx.thing(arg, &[HandleKind::Body, HandleKind::Point])? {
        Thing::Body(body) => Ok(cx.world.position(body)),
        _ => cx.named_point(arg),
    }
}
