//! Joints.

use std::f64::consts::PI;

use super::figures::cone;
use super::frames;
use super::prelude::*;
use super::shapes::pair;
use super::things::Thing;
use crate::lang::arg_type::Frame;
use crate::lang::limits::Limit;
use crate::lang::units::Dimension;
use crate::lang::value::HandleKind;
use crate::physics::{BallLimits, BodyId, JointDof, JointKind, JointSettings, JointSpring};

const STIFFNESS: ArgType = ArgType::of(&[Dimension::STIFFNESS]);
const DAMPING: ArgType = ArgType::of(&[Dimension::DAMPING]);
/// The instructions that making a joint counts for.
const WORK: usize = 1000;
const JOINTS_FOR_EACH_BODY: usize = 4;

/// The bodies that a joint joins, and where it holds the first.
#[derive(Clone, Copy)]
struct Ends {
    body: BodyId,
    other: Option<BodyId>,
    at: DVec3,
}

fn joint(name: &'static str) -> Word {
    instant(name)
        .subject("b")
        .option("to", ArgType::ANY, "The other body. By default the world.")
        .option("at", ArgType::LENGTH.in_world(), "Where it holds `b`: a vector or a named point. By default `b`'s position.")
        .option("name", ArgType::ANY, "By default its kind and a number, such as \"hinge-3\".")
        .option("break", ArgType::FORCE, "The force above which it breaks, and sends `:break` with `:joint`, `:body`, `:other` and `:force`.")
        .option(
            "collide",
            ArgType::ANY,
            "Whether the two bodies collide; by default they do not. Nor do bodies linked through other joints, if \
             they overlap when they are joined.",
        )
}

fn line(name: &'static str) -> Word {
    joint(name).option(
        "anchor",
        ArgType::LENGTH.in_world(),
        "Where it holds the other body. By default that body's position, or the world's origin.",
    )
}

pub(super) fn declare(words: &mut Chapter) {
    words.world(
        joint("hinge")
            .option("axis", ArgType::ANY.in_world(), "By default [0 0 1].")
            .option("angle", ArgType::ANGLE, "What `angle` reads as it is made. By default 0.")
            .option("limits", ArgType::ANGLE, "`[lo hi]`, which may be any number of turns apart. By default none.")
            .option("friction", ArgType::TORQUE, "The torque that resists any turning. By default 0.")
            .option("stiffness", ArgType::TORQUE, "A spring's torque for each radian from `:rest`. By default 0.")
            .option("damping", ArgType::of(&[Dimension::ANGULAR_IMPULSE]), "The torque for each rad/s. By default 0.")
            .option("rest", ArgType::ANGLE, "The angle at which the spring is slack. By default `:angle`.")
            .doc(
                "Lets `b` only turn about an axis, and gives the joint's handle. The first hinge or slider that \
                 names a body first is that body's *own joint*, which `motor`, `servo` and `angle` use.",
            )
            .example(
                "(body \"Door\" (box [1 2 0.05]) :at [0.5 1 0])\n\
                 (hinge \"Door\" :at [0 1 0] :axis [0 1 0] :limits [0deg 110deg] :stiffness 2 :damping 1)",
            ),
        |cx, args| join(cx, args, |cx, ends| freedom(cx, args, ends, "angle").map(JointKind::Hinge)),
    );
    words.world(
        joint("slider")
            .option("axis", ArgType::ANY.in_world(), "The direction in which it slides. It must be given.")
            .option("travel", ArgType::LENGTH, "What `travel` reads as it is made. By default 0.")
            .option("limits", ArgType::LENGTH, "`[lo hi]`. By default none.")
            .option("friction", ArgType::FORCE, "The force that resists any sliding. By default 0.")
            .option("stiffness", STIFFNESS, "A spring's force for each metre from `:rest`. By default 0.")
            .option("damping", DAMPING, "The force for each m/s. By default 0.")
            .option("rest", ArgType::LENGTH, "The travel at which the spring is slack. By default `:travel`.")
            .doc("Lets `b` only slide along an axis, and gives the joint's handle.")
            .example("(body \"Drawer\" (box [0.4 0.1 0.5]))\n(slider \"Drawer\" :axis [0 0 1] :limits [0 40cm] :friction 2N)"),
        |cx, args| {
            if args.option("axis").is_none() {
                return Err(Fault::new("`slider` needs an `:axis`").hint("add one such as `:axis [1 0 0]`"));
            }
            join(cx, args, |cx, ends| freedom(cx, args, ends, "travel").map(JointKind::Slider))
        },
    );
    words.world(
        joint("weld")
            .doc("Holds `b` rigidly, and gives the joint's handle.")
            .example("(body \"Shelf\" (box [1 0.05 0.3]) :at [0 2 0])\n(weld \"Shelf\" :break 500N)"),
        |cx, args| join(cx, args, |_, _| Ok(JointKind::Weld)),
    );
    words.world(
        joint("ball-joint")
            .option(
                "cone",
                ArgType::ANGLE,
                "The most that `:axis` may swing from `:toward`. By default any amount.",
            )
            .option(
                "twist",
                ArgType::ANGLE,
                "`[lo hi]`, within half a turn each way: how far it may turn about `:axis`.",
            )
            .option(
                "axis",
                ArgType::ANY.in_world(),
                "A direction that turns with `b`. By default from `:at` to its position.",
            )
            .option(
                "toward",
                ArgType::ANY.in_world(),
                "The middle of the cone, which turns with the other body. By default `:axis`.",
            )
            .doc("Lets `b` turn every way about a point, and gives the joint's handle.")
            .example("(body \"Lamp\" (ball 0.2) :at [0 2 0])\n(ball-joint \"Lamp\" :at [0 3 0])"),
        |cx, args| join(cx, args, |cx, ends| socket(cx, args, ends)),
    );
    words.world(
        line("tether")
            .option("length", ArgType::LENGTH, "By default the distance from `:at` to `:anchor`.")
            .doc("A weightless rope, which only keeps its ends from going farther apart. Gives the joint's handle.")
            .example("(body \"Conker\" (ball 2cm) :at [0.3 2 0])\n(tether \"Conker\" :anchor [0 2 0] :length 50cm)"),
        |cx, args| {
            join(cx, args, |cx, ends| span(cx, args, ends).map(|(anchor, length)| JointKind::Tether { anchor, length }))
        },
    );
    words.world(
        line("spring-joint")
            .option("length", ArgType::LENGTH, "Its length when slack. By default the distance from `:at` to `:anchor`.")
            .option("stiffness", STIFFNESS, "The force for each metre that it is stretched or squeezed.")
            .option("damping", DAMPING, "The force for each m/s. By default 0.")
            .doc("A weightless spring and damper between two points. Gives the joint's handle.")
            .example("(body \"Bob\" (ball 0.1) :at [0 1 0])\n(spring-joint \"Bob\" :anchor [0 2 0] :stiffness 100N/m :damping 2Ns/m)"),
        |cx, args| {
            if args.option("stiffness").is_none() && args.option("damping").is_none() {
                return Err(Fault::new("`spring-joint` needs a `:stiffness`").hint("add one such as `:stiffness 100N/m`"));
            }
            join(cx, args, |cx, ends| {
                let (anchor, length) = span(cx, args, ends)?;
                Ok(JointKind::Spring { anchor, spring: spring(args, length)? })
            })
        },
    );
}

fn join(cx: &mut Cx, args: &Args, kind: impl FnOnce(&mut Cx, Ends) -> Result<JointKind>) -> Result<Value> {
    let body = cx.body(args.subject())?;
    let other = args.read("to", |arg| cx.body(Some(arg)))?;
    let at = args.read("at", |arg| frames::place(cx, arg, Some(body), Frame::World))?;
    let at = at.unwrap_or_else(|| cx.world.position(body));
    let settings = JointSettings {
        kind: kind(cx, Ends { body, other, at })?,
        body,
        other,
        at,
        strength: args.read("break", Arg::number)?,
        collide: args.read("collide", Arg::boolean)?.unwrap_or(false),
    };
    let name = args.read("name", |arg| arg.text(cx.heap).map(str::to_owned))?;
    let name = name.as_deref();
    let (world, meter) = (cx.world.rapier(), &cx.heap.meter);
    let most = meter.limits.bodies.saturating_mul(JOINTS_FOR_EACH_BODY);
    if world.is_some_and(|world| world.joint_count() >= most) {
        let mut fault = meter.limits.passed(Limit::Bodies);
        fault.message = format!(
            "a scene can have only {JOINTS_FOR_EACH_BODY} times as many joints as bodies, which is {most}"
        );
        return Err(fault);
    }
    meter.charge(WORK + world.map_or(0, |world| world.looks_to_join(&settings)))?;
    cx.make(args, HandleKind::Joint, name.map(|name| (name, args.option("name"))), |world| {
        world.add_joint(name, settings).map(Thing::Joint)
    })
}

fn freedom(cx: &mut Cx, args: &Args, ends: Ends, reading: &str) -> Result<JointDof> {
    let start = args.read(reading, Arg::finite)?.unwrap_or(0.0);
    let limits = args.read("limits", |arg| pair(cx.heap, arg, "two numbers, `[lo hi]`"))?;
    if let (Some([low, high]), Some(arg)) = (limits, args.option("limits"))
        && low <= high
        && !(low..=high).contains(&start)
    {
        let warning = arg.error("this joint starts outside its limits, so it will jump to them");
        cx.warn(args, warning.hint(format!("say what it reads as it is made, with `:{reading}`")));
    }
    Ok(JointDof {
        axis: args.read("axis", |arg| frames::axis(cx, arg, ends.body, Frame::World))?.unwrap_or(DVec3::Z),
        start,
        limits,
        friction: args.read("friction", Arg::finite)?.unwrap_or(0.0),
        spring: spring(args, args.read("rest", Arg::finite)?.unwrap_or(start))?,
    })
}

fn socket(cx: &mut Cx, args: &Args, ends: Ends) -> Result<JointKind> {
    let cone = args.read("cone", cone)?;
    let twist = args.read("twist", |arg| match pair(cx.heap, arg, "two angles, `[lo hi]`")? {
        [low, high] if -PI < low && low <= 0.0 && (0.0..PI).contains(&high) => Ok([low, high]),
        _ => Err(arg
            .error("`:twist` must go from 0 or below to 0 or above, by less than 180° each way")
            .hint("it is measured from how the body lies now, as in `[-30deg 30deg]`")),
    })?;
    if cone.is_none() && twist.is_none() {
        return match args.option("axis").or(args.option("toward")) {
            Some(arg) => Err(arg
                .error("a ball joint without limits has no use for a direction")
                .hint("add a `:cone` or a `:twist`, or use a `hinge`")),
            None => Ok(JointKind::Ball),
        };
    }
    let outward = (cx.world.position(ends.body) - ends.at).try_normalize();
    let mut direction = |name| args.read(name, |arg| frames::axis(cx, arg, ends.body, Frame::World));
    let axis = direction("axis")?.or(outward).ok_or_else(|| {
        Fault::new("the limits of this ball joint need an `:axis`").hint("add one such as `:axis [0 -1 0]`")
    })?;
    let toward = direction("toward")?.unwrap_or(axis);
    if let (Some(cone), Some(arg)) = (cone, args.option("toward"))
        && axis.dot(toward) < libm::cos(cone) - 1e-6
    {
        let warning = arg.error("this joint starts outside its limits, so it will jump to them");
        cx.warn(args, warning.hint("widen the `:cone`, or bring `:toward` nearer to `:axis`"));
    }
    Ok(JointKind::BallLimits(BallLimits { axis, toward, cone, twist }))
}

fn spring(args: &Args, rest: f64) -> Result<JointSpring> {
    Ok(JointSpring {
        stiffness: args.read("stiffness", Arg::finite)?.unwrap_or(0.0),
        damping: args.read("damping", Arg::finite)?.unwrap_or(0.0),
        rest,
    })
}

/// The far end of a tether or spring, and its length.
fn span(cx: &mut Cx, args: &Args, ends: Ends) -> Result<(DVec3, f64)> {
    let anchor = args.read("anchor", |arg| frames::place(cx, arg, Some(ends.body), Frame::World))?;
    let anchor = anchor.or(ends.other.map(|other| cx.world.position(other))).unwrap_or_default();
    Ok((anchor, args.read("length", Arg::finite)?.unwrap_or(anchor.distance(ends.at))))
}
