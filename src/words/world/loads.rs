//! Forces, torques, motors, servos and impulses.
//!
//! An action's function does not touch the world. It gives the [`Load`] that its arguments describe in this step,
//! which the runtime applies for as long as the action lasts.

use super::frames::physical;
use crate::motion::Spring;
use crate::physics::{Approach, Axis, Wrench};
use crate::words::prelude::*;

/// The cosine below which an axis counts as perpendicular to a hinge: within about a degree.
const PERPENDICULAR: f64 = 0.02;

const FORCE_HINT: &str = "an impulse is given at once, with `impulse`; a force is in `N`";
const IMPULSE_HINT: &str =
    "a force needs time to act, as in `(during 0.1s (force …))`; an impulse is in `Ns`";

words! { force, torque, motor, servo, impulse, angular_impulse }

/// The line of action of a force or an impulse.
#[derive(Options)]
struct AimOptions<'a> {
    /// The direction of a size, in the body's frame. Zero gives no push.
    dir: Option<BodyVector<'a>>,
    /// A point in the body's frame, or a named one. By default the centre of mass.
    at: Option<BodyPoint<'a>>,
}

#[derive(Options)]
pub struct LimitOptions<'a> {
    /// By default its joint's, or else as much as it takes.
    #[arg(TORQUE)]
    max_torque: Option<Arg<'a>>,
    /// The same on a slider.
    #[arg(FORCE)]
    max_force: Option<Arg<'a>>,
    /// By default its joint's, or else none.
    #[arg(ANGULAR_SPEED, SPEED, limit(arg))]
    max_speed: Option<f64>,
}

/// How a servo goes to its goal.
#[derive(Options, Clone, Copy)]
pub struct ServoOptions<'a> {
    /// A spring, along whose curve it moves. Without one or a `:stiffness`, its error dies away at 20 per second.
    spring: Option<Spring>,
    /// Makes it a PD controller, which gives way to loads: its torque for each radian of error, or its force for each
    /// metre. It is stable at any gain.
    #[arg(TORQUE, STIFFNESS)]
    stiffness: Option<Arg<'a>>,
    /// With `:stiffness`: its torque for each rad/s, or its force for each m/s. By default 0.
    #[arg(ANGULAR_IMPULSE, DAMPING)]
    damping: Option<Arg<'a>>,
}

impl ServoOptions<'_> {
    pub fn load(self, axis: Axis, goal: f64, (max_effort, max_speed): (f64, f64)) -> Result<Load> {
        let gain = |arg: Arg| arg.non_negative().and_then(|_| physical(arg));
        match (self.stiffness, self.damping, self.spring) {
            (None, None, spring) => {
                let approach = spring.map(|spring| Approach {
                    omega: spring.omega0().min(1e9) as f32,
                    ratio: spring.ratio().min(1e9) as f32,
                });
                Ok(Load::Servo { axis, goal, max_speed, max_effort, approach })
            }
            (Some(stiffness), damping, None) => {
                let (stiffness, damping) = (gain(stiffness)?, damping.try_map(gain)?.unwrap_or(0.0));
                Ok(Load::Pd { axis, goal, stiffness, damping, max_speed, max_effort })
            }
            (None, Some(damping), None) => Err(damping
                .error("a servo with a `:damping` needs a `:stiffness`")
                .hint("add one, or for a damper alone use `(motor 0 :gain …)`")),
            (Some(gain), _, Some(_)) | (None, Some(gain), Some(_)) => Err(gain
                .error("a servo takes gains or a `:spring`, not both")
                .hint("gains give way to a load, and a `:spring` is followed whatever the load")),
        }
    }
}

impl LimitOptions<'_> {
    /// The most effort and speed of a drive on a shaft.
    pub fn on(&self, cx: &Cx, axis: Axis) -> Result<(f64, f64)> {
        let slides = matches!(axis, Axis::Joint(joint) if cx.slides(joint));
        let given = if slides { self.max_force } else { self.max_torque };
        let (max_effort, max_speed) = cx.world.own.drive_limits(axis);
        Ok((given.map_or(Ok(max_effort), limit)?, self.max_speed.unwrap_or(max_speed)))
    }
}

/// Pushes with a vector in the world's frame, or with a size along `:dir`. Like every load, it keeps its body awake,
/// however small it is.
/// > (bind (body (ball 1) :mass 2kg)
/// >   (during 1s (force [4N 0 0]) (force 20N :dir [0 1 0])))
#[word(Action, check = ArgumentHint(Dimension::IMPULSE, FORCE_HINT), check = Adds)]
fn force(cx: &mut Cx, b: TargetBody, #[arg(FORCE, in_world)] v: Arg, aim: AimOptions) -> Result<Load> {
    Ok(push(cx, b, v, aim)?.into())
}

/// Twists with a vector in the world's frame, or with a size about `:axis`. A size with no axis acts about the body's
/// own hinge, with the reaction on the other body; without a hinge, about its z.
/// > (bind (body (ball 0.5))
/// >   (hinge)
/// >   (during 1s (torque 2Nm)))
#[word(Action, check = Adds)]
fn torque(
    cx: &mut Cx,
    call: &Args,
    b: Subject,
    #[arg(TORQUE, in_world)] v: Arg,
    /// The axis of a size, in the body's frame.
    #[option]
    axis: Option<BodyVector>,
) -> Result<Load> {
    let (amount, body) = (v, b.body);
    let torque = match (amount.value.number(), axis) {
        (None, None) => frames::vector(cx, amount, Basis::Of(body), Frame::World)?,
        (None, Some(axis)) => return Err(already_aimed(cx, amount, axis)),
        (Some(_), Some(axis)) => load_axis(cx, call, axis, body)? * physical(amount)?,
        (Some(_), None) => match cx.joint_of(b) {
            Some(joint) if !cx.slides(joint) => {
                return Ok(Load::JointEffort { joint, effort: physical(amount)? });
            }
            Some(joint) if b.joint.is_some() => {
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

/// Holds the body's own joint at a speed, or without one turns the body about its z. A joint can stand for the body.
/// Of two motors or servos on one joint, the newer holds. Released, the body coasts.
/// > (bind (body (ball 0.5))
/// >   (hinge)
/// >   (during 1s (motor 30rpm :max-torque 5Nm))
/// >   (round (rpm))) ;=> 30
#[word(Action, check = ArgumentHint(Dimension::ANGLE, "to go to an angle, use `servo`"))]
fn motor(
    cx: &mut Cx,
    call: &Args,
    b: Subject,
    #[arg(ANGULAR_SPEED, SPEED, physical(arg))] speed: f64,
    limits: LimitOptions,
    /// An axis in the body's frame, in place of its own joint.
    #[option]
    axis: Option<BodyVector>,
    /// The torque for each rad/s of error, or the force for each m/s. By default infinite.
    #[option(limit(arg), or = f64::INFINITY)]
    gain: f64,
) -> Result<Load> {
    let (axis, (max_effort, max_speed)) = drive(cx, call, b, axis, limits)?;
    Ok(Load::Motor { axis, speed: speed.clamp(-max_speed, max_speed), gain, max_effort })
}

/// Holds the body's own joint at an angle, any number of turns away, or a slider at a travel. A joint can stand for
/// the body.
/// > (bind (body (ball 0.5))
/// >   (hinge)
/// >   (during 1s (servo 270deg))
/// >   (round (in-unit (angle) :deg))) ;=> 270
#[word(Action, check = ArgumentHint(Dimension::ANGULAR_SPEED, "to hold a speed, use `motor`"))]
fn servo(
    cx: &mut Cx,
    call: &Args,
    b: Subject,
    #[arg(ANGLE, LENGTH, servo_goal(arg))] goal: f64,
    limits: LimitOptions,
    options: ServoOptions,
) -> Result<Load> {
    let (axis, limits) = drive(cx, call, b, None, limits)?;
    options.load(axis, goal, limits)
}

/// Changes the body's momentum at once, by a vector in the world's frame or by a size along `:dir`.
/// > (bind (body (ball 1) :mass 2kg) (impulse [6Ns 0 0]) (speed)) ;=> 3
#[word(Instant, check = ArgumentHint(Dimension::FORCE, IMPULSE_HINT))]
fn impulse(
    cx: &mut Cx,
    call: &Args,
    b: TargetBody,
    #[arg(IMPULSE, in_world)] v: Arg,
    aim: AimOptions,
) -> Result<()> {
    let impulse = push(cx, b, v, aim)?;
    apply_impulse(cx, call, b, impulse)
}

/// Changes the body's angular momentum at once, by a vector in the world's frame, in N·m·s.
/// > (bind (body (ball 1) :inertia [2 2 2]) (angular-impulse [0 0 6]) (angular-speed)) ;=> 3
#[word(Instant)]
fn angular_impulse(
    cx: &mut Cx,
    call: &Args,
    b: TargetBody,
    #[arg(ANGULAR_IMPULSE, in_world)] v: Arg,
) -> Result<()> {
    let angular = frames::vector(cx, v, Basis::Of(b), Frame::World)?;
    apply_impulse(cx, call, b, Wrench::new(DVec3::ZERO, angular))
}

/// In a networked scene, only the peer that owns a body changes its momentum.
fn apply_impulse(cx: &mut Cx, call: &Args, body: BodyId, impulse: Wrench) -> Result<()> {
    if cx.scene.actuators().ownership.owns_body(&cx.world, body) {
        let ledger = &mut cx.scene.ledgers_mut().actions;
        ledger.impulse(&mut cx.world, &call.site.span(), body, impulse).map_err(|_| unsupported(call))?;
    }
    Ok(())
}

#[inline]
fn servo_goal(arg: Arg) -> Result<f64> {
    physical(arg).map_err(|fault| match arg.value {
        Value::Map(_) => fault.hint("for a map of joints, use `hold-pose`"),
        _ => fault,
    })
}

/// A force or an impulse, and its moment about the centre of mass.
#[inline(always)]
fn push(cx: &mut Cx, body: BodyId, amount: Arg, aim: AimOptions) -> Result<Wrench> {
    let own = Basis::Of(body);
    let push = match (amount.value.number(), aim.dir) {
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
    let Some(at) = aim.at else { return Ok(Wrench::new(push, DVec3::ZERO)) };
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

/// The `:axis` of a load in the world's frame, with a warning if the body's hinge cannot turn about it.
fn load_axis(cx: &mut Cx, call: &Args, arg: Arg, body: BodyId) -> Result<DVec3> {
    let axis = frames::axis(cx, arg, body, Frame::Body)?;
    if cx.world.own_hinge(body).is_some_and(|(_, along)| along.dot(axis).abs() < PERPENDICULAR) {
        let message = format!(
            "this axis is perpendicular to the hinge of {:?}, so it cannot turn it",
            cx.world.name(body)
        );
        cx.warn(call, arg.error(message).hint("leave out `:axis` to use the hinge's own"));
    }
    Ok(axis)
}

/// What a motor or servo drives, and the most effort and speed that it may use.
fn drive(
    cx: &mut Cx,
    call: &Args,
    subject: Subject,
    axis: Option<Arg>,
    limits: LimitOptions,
) -> Result<(Axis, (f64, f64))> {
    if !cx.world.has_motors(subject.body) {
        return Err(unsupported(call));
    }
    axis.try_map(|axis| load_axis(cx, call, axis, subject.body))?;
    let axis = cx.axis_of(subject, axis)?;
    let (wrong, verb, hint) = match axis {
        Axis::Joint(joint) if cx.slides(joint) => (limits.max_torque, "slides", "use `:max-force`"),
        // A joint that has gone takes no load, of either kind.
        Axis::Joint(joint) if !cx.world.own.contains_joint(joint) => return Ok((axis, (0.0, 0.0))),
        _ => (limits.max_force, "turns", "use `:max-torque`"),
    };
    if let Some(arg) = wrong {
        let message = format!("{:?} {verb}, so {} does not apply", cx.world.name(subject.body), arg.taker());
        return Err(arg.error(message).hint(hint));
    }
    Ok((axis, limits.on(cx, axis)?))
}
