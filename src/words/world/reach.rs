//! The word for inverse kinematics. It says where the tip is to go and how soon, and the physics plans the joints.

use super::poses::too_many_constraints;
use crate::motion::Spring;
use crate::physics::{Reach, ReachError, check_place};
use crate::scene::JointGoals;
use crate::words::prelude::*;

/// The instructions that planning a step counts for, for each joint.
const WORK_PER_JOINT: usize = 500;
/// Once its time is up, a reach closes its error at this rate, in 1/s, as a servo does.
const HOLDING_RATE: f64 = 20.0;

words! { reach }

#[derive(Options)]
struct ReachOptions<'a> {
    /// How the body is to be turned. By default any way.
    rotation: Option<DQuat>,
    /// The point of the body that is to go there, in its frame or named. By default its origin.
    at: Option<BodyPoint<'a>>,
    /// The time in which it arrives, starting and stopping smoothly.
    #[arg(TIME, non_negative)]
    r#in: Option<f64>,
    /// In place of `:in`, a spring along whose curve it moves. By default `(spring)`.
    spring: Option<Located<'a, Spring>>,
    /// That of the point. By default none.
    #[arg(SPEED, limit(arg), or = f64::INFINITY)]
    max_speed: f64,
    /// For each hinge. By default its own, or else as much as it takes.
    #[arg(TORQUE, limit(arg))]
    max_torque: Option<f64>,
    /// The same for each slider.
    #[arg(FORCE, limit(arg))]
    max_force: Option<f64>,
    /// A body above it, beyond which no joint is used. By default the base.
    from: Option<Arg<'a>>,
}

/// Brings a body, or a named point on one, to a place, by driving the hinges and sliders above it within their limits.
/// It goes in a straight line if it can, follows a place that moves, and holds there for as long as its scope lasts. A
/// place that is out of reach gets the nearest pose. A newer motor or servo takes a joint from it.
/// > (hinge (body "Upper" (ball 5cm) :at [1 0 0]) :at [0 0 0])
/// > (hinge (body "Hand" (ball 5cm) :at [1 1 0]) :to "Upper" :at [1 0 0])
/// > (during 1s (reach "Hand" [0.5 1.2 0] :in 0.8s))
/// > (expect-near (position "Hand") [0.5 1.2 0] 1mm)
#[word(
    Action,
    own_world,
    usage("(reach b? p :rotation :at :in :spring :max-speed :max-torque :max-force :from)")
)]
fn reach(
    cx: &mut Cx,
    call: &Args,
    action: ActionId,
    b: WorldPoint,
    p: Option<WorldPoint>,
    options: ReachOptions,
) -> Result<Effect> {
    let (tip, place) = (p.and(Some(b)), p.unwrap_or(b));
    let (body, point) = read_tip(cx, tip, options.at)?;
    let goal = frames::place(cx, place, Some(body), Frame::World)?;
    check_place("goal", goal).map_err(|invalid| place.blame(invalid_field(call, invalid)))?;
    let (pull, carry) = match (options.r#in, options.spring) {
        (Some(_), Some(spring)) => {
            return Err(spring
                .arg
                .error("`reach` takes `:in` or `:spring`, not both")
                .hint("leave out one of them"));
        }
        (Some(time), None) => (timed_pull(cx, action, time), 0.0),
        (None, spring) => spring_recurrence(&spring.map_or_else(Spring::default, |spring| *spring), cx.dt()),
    };
    let base = options.from.try_map(|from| cx.body(Some(from)))?;
    let ReachOptions { rotation, max_speed, max_torque, max_force, .. } = options;
    let reach = Reach { body, point, base, goal, rotation, pull, carry, max_speed, max_torque, max_force };
    let joints = cx.world.own.reach_joints(&reach).map_err(|error| {
        let (name, blamed) = (cx.world.name(body), options.from.unwrap_or(b));
        match error {
            ReachError::NoJoints => blamed
                .error(format!("{name:?} has no hinge or slider above it, by which to reach"))
                .hint("to pull a free body to a place, use `spring-to` or `move-to`"),
            ReachError::BaseNotAbove => blamed
                .error(format!("this body is not above {name:?}"))
                .hint("`:from` takes a body on the way from it to the base"),
            ReachError::TooManyConstraints { max } => too_many_constraints(max),
        }
    })?;
    cx.heap.meter.charge(WORK_PER_JOINT * joints.len())?;
    Ok(cx.drive_joints(action, body, JointGoals::Reach(reach, joints)))
}

/// The body that reaches, and the point in its frame.
fn read_tip(cx: &mut Cx, tip: Option<Arg>, at: Option<Arg>) -> Result<(BodyId, DVec3)> {
    if let Some(arg) = tip.filter(|arg| cx.find_body(arg.value).is_none())
        && let Thing::Point(point) = cx.thing(arg, &[HandleKind::Body, HandleKind::Point])?
    {
        return match at {
            Some(at) => {
                Err(at.error("a named point takes no `:at`").hint("name its body, or leave this out"))
            }
            None => Ok(cx.world.own.point_on_body(point)),
        };
    }
    let body = cx.body(tip)?;
    Ok((body, at.try_map(|at| frames::local_place(cx, at, body))?.unwrap_or_default()))
}

/// The fraction of what is left that a minimum-jerk move of `time` covers in this step.
fn timed_pull(cx: &Cx, action: ActionId, time: f64) -> f64 {
    let (clock, started) = (cx.scene.clock(), cx.scene.actions().pool[action].started);
    // With v for the fraction of the time that is left, the fraction of the way that is left is 10v³ − 15v⁴ + 6v⁵.
    let left = |now: Tick| {
        let v = (1.0 - seconds(now.saturating_sub(started)) / time).max(0.0);
        v * v * v * (10.0 + v * (6.0 * v - 15.0))
    };
    match left(clock.start) {
        before if before > 0.0 => 1.0 - left(clock.end) / before,
        _ => -libm::expm1(-HOLDING_RATE * cx.dt()),
    }
}

/// Samples of a spring's error obey e₊ = T·e − D·e₋, with the trace and the determinant of its transition matrix. So
/// each move is 1 − T + D times the error, and D times the move before.
fn spring_recurrence(spring: &Spring, dt: f64) -> (f64, f64) {
    let (turn, ratio) = (spring.omega0().min(1e9) * dt, spring.ratio().min(1e9));
    let root = (ratio * ratio - 1.0).abs().sqrt();
    let trace = match ratio < 1.0 {
        true => 2.0 * libm::exp(-ratio * turn) * libm::cos(root * turn),
        false => libm::exp(-turn / (ratio + root)) + libm::exp(-turn * (ratio + root)),
    };
    let determinant = libm::exp(-2.0 * ratio * turn);
    (1.0 - trace + determinant, determinant)
}
