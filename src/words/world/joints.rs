//! Joints. Each word reads the options of its own kind into a `JointKind`, and [`join`] does the rest.

use std::f64::consts::PI;

use super::body_options::LOCKS;
use crate::physics::{BallLimits, FreeAxes, JointDof, JointKind, JointSettings, JointSpring};
use crate::words::prelude::*;

/// The instructions that making a joint counts for.
const WORK: usize = 1000;
const MAX_JOINTS_PER_BODY: usize = 4;
const OUTSIDE_LIMITS: &str = "this joint starts outside its limits, so it will jump to them";

words! { hinge, slider, weld, ball_joint, joint, tether, spring_joint }

/// The options of every joint.
#[derive(Options)]
struct JointOptions<'a> {
    /// The other body. By default the world.
    to: Option<Arg<'a>>,
    /// Where it holds `b`: a vector or a named point. By default `b`'s position.
    at: Option<WorldPoint<'a>>,
    /// By default its kind and a number, such as "hinge-3".
    name: Option<Arg<'a>>,
    /// The force above which it breaks, and sends `:break` with `:joint`, `:body`, `:other` and `:force`.
    #[arg(FORCE)]
    r#break: Option<f64>,
    /// Whether the two bodies collide; by default they do not. Nor do bodies linked through other joints, if they
    /// overlap when they are joined.
    #[arg(or = false)]
    collide: bool,
}

/// The bodies that a joint joins, and where it holds the first.
#[derive(Clone, Copy)]
struct Ends {
    body: BodyId,
    other: Option<BodyId>,
    at: DVec3,
}

fn join(
    cx: &mut Cx,
    call: &Args,
    body: BodyId,
    options: &JointOptions,
    kind: impl FnOnce(&mut Cx, Ends) -> Result<JointKind>,
) -> Result<Value> {
    let other = options.to.try_map(|to| cx.body(Some(to)))?;
    let at = options.at.try_map(|at| frames::place(cx, at, Some(body), Frame::World))?;
    let at = at.unwrap_or_else(|| cx.world.position(body));
    let kind = kind(cx, Ends { body, other, at })?;
    let settings =
        JointSettings { kind, body, other, at, strength: options.r#break, collide: options.collide };
    let name = NewName::read(cx.heap, options.name)?;
    afford_joint(cx, cx.world.own.join_cost(&settings))?;
    let handle = cx.make(call, HandleKind::Joint, &name, |world| {
        world.own.add_joint(name.as_str(), settings).map(Thing::Joint)
    })?;
    warn_if_jammed(cx, call, body);
    Ok(handle)
}

/// Checks that the scene has room for one more joint or coupling, and pays for making it.
pub fn afford_joint(cx: &Cx, work: usize) -> Result<()> {
    let meter = &cx.heap.meter;
    let most = meter.limits.bodies.saturating_mul(MAX_JOINTS_PER_BODY);
    if cx.world.own.joint_count() + cx.world.own.coupling_count() >= most {
        let mut fault = meter.limits.passed(Limit::Bodies);
        fault.message = format!(
            "a scene can have only {MAX_JOINTS_PER_BODY} times as many joints as bodies, which is {most}"
        );
        return Err(fault);
    }
    meter.charge(WORK + work)
}

/// Warns if the body's newest joint has left it no freedom. Joints are often taken to add freedoms, as in MJCF.
fn warn_if_jammed(cx: &mut Cx, call: &Args, body: BodyId) {
    let world = &cx.world.own;
    let Some(&joint) = world.joints_of(body).last() else { return };
    let Some(first) = world.jammed_with(joint) else { return };
    let [own, first] = [joint, first].map(|joint| world.joint_settings(joint).kind.name());
    let other = world.joint_settings(joint).other;
    let other = other.map_or("the world".into(), |other| format!("{:?}", cx.world.name(other)));
    let name = cx.world.name(body);
    let message = format!("this {own} and an earlier {first} leave {name:?} no freedom relative to {other}");
    let hint = "each joint takes freedoms away: to both slide and turn, use one `joint`, as in `(joint :free [:x :rz])`";
    cx.warn(call, Fault::new(message).hint(hint));
}

#[derive(Options)]
struct HingeOptions<'a> {
    joint: JointOptions<'a>,
    /// By default [0 0 1].
    axis: Option<WorldVector<'a>>,
    /// What `angle` reads as it is made. By default 0.
    #[arg(or = 0.0)]
    angle: Angle,
    /// `[lo hi]`, which may be any number of turns apart. By default none.
    #[arg(ANGLE)]
    limits: Option<Arg<'a>>,
    /// The torque that resists any turning. By default 0.
    #[arg(or = 0.0)]
    friction: Torque,
    /// A moment of inertia that turns with the angle alone, as a geared motor's rotor does. By default 0.
    #[arg(INERTIA, finite, or = 0.0)]
    armature: f64,
    /// A spring's torque for each radian from `:rest`. By default 0.
    #[arg(or = 0.0)]
    stiffness: Torque,
    /// The torque for each rad/s. By default 0.
    #[arg(ANGULAR_IMPULSE, finite, or = 0.0)]
    damping: f64,
    /// The angle at which the spring is slack. By default `:angle`.
    rest: Option<Angle>,
    /// The default limit of the motors and servos that drive it. By default none.
    #[arg(TORQUE, limit(arg), or = f64::INFINITY)]
    max_torque: f64,
    /// Likewise.
    #[arg(ANGULAR_SPEED, limit(arg), or = f64::INFINITY)]
    max_speed: f64,
}

/// Lets `b` only turn about an axis, and gives the joint's handle. The first hinge or slider that names a body first
/// is that body's *own joint*, which `motor`, `servo` and `angle` use.
/// > (body "Door" (box [1 2 0.05]) :at [0.5 1 0])
/// > (hinge "Door" :at [0 1 0] :axis [0 1 0] :limits [0deg 110deg] :stiffness 2 :damping 1)
#[word(Instant, own_world)]
fn hinge(cx: &mut Cx, call: &Args, b: TargetBody, options: HingeOptions) -> Result<Value> {
    let HingeOptions {
        joint,
        axis,
        angle: start,
        limits,
        friction,
        armature,
        stiffness,
        damping,
        rest,
        max_torque: max_effort,
        max_speed,
    } = options;
    join(cx, call, b, &joint, |cx, _| {
        let limits = limits.try_map(|limits| read_limits(cx, call, limits, start, "angle"))?;
        let axis = axis.try_map(|axis| frames::axis(cx, axis, b, Frame::World))?.unwrap_or(DVec3::Z);
        let spring = JointSpring { stiffness, damping, rest: rest.unwrap_or(start) };
        Ok(JointKind::Hinge(JointDof {
            axis,
            start,
            limits,
            friction,
            armature,
            spring,
            max_effort,
            max_speed,
        }))
    })
}

#[derive(Options)]
struct SliderOptions<'a> {
    joint: JointOptions<'a>,
    /// The direction in which it slides. It must be given.
    axis: Option<WorldVector<'a>>,
    /// What `travel` reads as it is made. By default 0.
    #[arg(or = 0.0)]
    travel: Length,
    /// `[lo hi]`. By default none.
    #[arg(LENGTH)]
    limits: Option<Arg<'a>>,
    /// The force that resists any sliding. By default 0.
    #[arg(or = 0.0)]
    friction: Force,
    /// A mass that moves with the travel alone, and has no weight. By default 0.
    #[arg(MASS, finite, or = 0.0)]
    armature: f64,
    /// A spring's force for each metre from `:rest`. By default 0.
    #[arg(or = 0.0)]
    stiffness: Stiffness,
    /// The force for each m/s. By default 0.
    #[arg(or = 0.0)]
    damping: Damping,
    /// The travel at which the spring is slack. By default `:travel`.
    rest: Option<Length>,
    /// The default limit of the motors and servos that drive it. By default none.
    #[arg(FORCE, limit(arg), or = f64::INFINITY)]
    max_force: f64,
    /// Likewise.
    #[arg(SPEED, limit(arg), or = f64::INFINITY)]
    max_speed: f64,
}

/// Lets `b` only slide along an axis, and gives the joint's handle.
/// > (body "Drawer" (box [0.4 0.1 0.5]))
/// > (slider "Drawer" :axis [0 0 1] :limits [0 40cm] :friction 2N)
#[word(Instant, own_world)]
fn slider(cx: &mut Cx, call: &Args, b: TargetBody, options: SliderOptions) -> Result<Value> {
    let SliderOptions {
        joint,
        axis,
        travel: start,
        limits,
        friction,
        armature,
        stiffness,
        damping,
        rest,
        max_force: max_effort,
        max_speed,
    } = options;
    let axis =
        axis.ok_or_else(|| Fault::new("`slider` needs an `:axis`").hint("add one such as `:axis [1 0 0]`"))?;
    join(cx, call, b, &joint, |cx, _| {
        let limits = limits.try_map(|limits| read_limits(cx, call, limits, start, "travel"))?;
        let axis = frames::axis(cx, axis, b, Frame::World)?;
        let spring = JointSpring { stiffness, damping, rest: rest.unwrap_or(start) };
        Ok(JointKind::Slider(JointDof {
            axis,
            start,
            limits,
            friction,
            armature,
            spring,
            max_effort,
            max_speed,
        }))
    })
}

/// Warns if they leave out `start`, which the option `start_option` gives.
fn read_limits(cx: &mut Cx, call: &Args, arg: Arg, start: f64, start_option: &str) -> Result<[f64; 2]> {
    let [low, high] = pair(cx.heap, arg, "two numbers, `[lo hi]`")?;
    if low <= high && !(low..=high).contains(&start) {
        let hint = format!("say what it reads as it is made, with `:{start_option}`");
        cx.warn(call, arg.error(OUTSIDE_LIMITS).hint(hint));
    }
    Ok([low, high])
}

/// Holds `b` rigidly, and gives the joint's handle.
/// > (body "Shelf" (box [1 0.05 0.3]) :at [0 2 0])
/// > (weld "Shelf" :break 500N)
#[word(Instant, own_world)]
fn weld(cx: &mut Cx, call: &Args, b: TargetBody, joint: JointOptions) -> Result<Value> {
    join(cx, call, b, &joint, |_, _| Ok(JointKind::Weld))
}

#[derive(Options)]
struct BallOptions<'a> {
    joint: JointOptions<'a>,
    /// The most that `:axis` may swing from `:toward`. By default any amount.
    #[arg(ANGLE, half_angle(arg))]
    cone: Option<f64>,
    /// `[lo hi]`, within half a turn each way: how far it may turn about `:axis`.
    #[arg(ANGLE, twist_limits(heap, arg))]
    twist: Option<[f64; 2]>,
    /// A direction that turns with `b`. By default from `:at` to its position.
    axis: Option<WorldVector<'a>>,
    /// The middle of the cone, which turns with the other body. By default `:axis`.
    toward: Option<WorldVector<'a>>,
    /// A spring's torque for each radian from where `:axis` lies along `:toward`, with no twist. By default 0.
    #[arg(or = 0.0)]
    stiffness: Torque,
    /// The torque for each rad/s. By default 0.
    #[arg(ANGULAR_IMPULSE, finite, or = 0.0)]
    damping: f64,
    /// A moment of inertia about every axis, that turns with the joint alone. By default 0.
    #[arg(INERTIA, finite, or = 0.0)]
    armature: f64,
}

/// Lets `b` turn every way about a point, and gives the joint's handle.
/// > (body "Lamp" (ball 0.2) :at [0 2 0])
/// > (ball-joint "Lamp" :at [0 3 0])
#[word(Instant, own_world)]
fn ball_joint(cx: &mut Cx, call: &Args, b: TargetBody, ball: BallOptions) -> Result<Value> {
    join(cx, call, b, &ball.joint, |cx, ends| {
        let BallOptions { cone, twist, stiffness, damping, armature, .. } = ball;
        let spring = JointSpring { stiffness, damping, rest: 0.0 };
        let limits =
            |axis, toward| JointKind::BallLimits(BallLimits { axis, toward, cone, twist, armature, spring });
        if cone.is_none() && twist.is_none() && (stiffness == 0.0 || ball.toward.is_none()) {
            let is_plain = [stiffness, damping, armature] == [0.0; 3];
            let Some(arg) = ball.axis.or(ball.toward) else {
                return Ok(if is_plain { JointKind::Ball } else { limits(DVec3::X, DVec3::X) });
            };
            let hint = "add a `:cone` or a `:twist`, or use a `hinge`";
            return Err(arg.error("a ball joint without limits has no use for a direction").hint(hint));
        }
        let outward = (cx.world.position(b) - ends.at).try_normalize();
        let mut direction = |arg| frames::axis(cx, arg, b, Frame::World);
        let axis = ball.axis.try_map(&mut direction)?.or(outward).ok_or_else(|| {
            Fault::new("the limits of this ball joint need an `:axis`")
                .hint("add one such as `:axis [0 -1 0]`")
        })?;
        let toward = ball.toward.try_map(direction)?.unwrap_or(axis);
        if let (Some(cone), Some(arg)) = (cone, ball.toward)
            && axis.dot(toward) < libm::cos(cone) - 1e-6
        {
            let hint = "widen the `:cone`, or bring `:toward` nearer to `:axis`";
            cx.warn(call, arg.error(OUTSIDE_LIMITS).hint(hint));
        }
        Ok(limits(axis, toward))
    })
}

#[derive(Options)]
struct FreeOptions<'a> {
    joint: JointOptions<'a>,
    /// Those of `[:x :y :z :rx :ry :rz]`, its frame's axes, along and about which `b` may move. It must be given.
    #[arg(one_or_many(heap, arg, |arg| arg.choice(heap, LOCKS)))]
    free: Option<Vec<usize>>,
    /// How its frame is turned as it is made. By default its axes are the world's.
    rotation: Option<DQuat>,
}

/// Lets `b` move only along and about the `:free` axes, and gives the joint's handle. The axes turn with the other
/// body. Of two to turn about, the later in x, y, z turns with `b`, as in a universal joint. With one free axis, it
/// is a hinge or a slider.
/// > (body "Bolt" (cylinder 1cm 10cm))
/// > (joint "Bolt" :free [:y :ry])
#[word(Instant, own_world)]
fn joint(cx: &mut Cx, call: &Args, b: TargetBody, options: FreeOptions) -> Result<Value> {
    let Some(listed) = &options.free else {
        return Err(Fault::new("`joint` needs its `:free` axes").hint("add them, as in `:free [:x :rz]`"));
    };
    let free = std::array::from_fn(|axis| listed.contains(&axis));
    let rotation = options.rotation.unwrap_or_default();
    join(cx, call, b, &options.joint, |_, _| Ok(FreeAxes { rotation, free }.joint()))
}

/// The angle from the middle of a cone to its side.
pub fn half_angle(arg: Arg) -> Result<f64> {
    match arg.finite()? {
        angle if angle > 0.0 && angle <= PI => Ok(angle),
        _ => Err(arg
            .error(format!("{} must be above 0° and at most 180°", arg.taker()))
            .hint("a plain number is in radians: write degrees as in `45deg`")),
    }
}

pub fn twist_limits(heap: &Heap, arg: Arg) -> Result<[f64; 2]> {
    match pair(heap, arg, "two angles, `[lo hi]`")? {
        [low, high] if -PI < low && low <= 0.0 && (0.0..PI).contains(&high) => Ok([low, high]),
        _ => Err(arg
            .error("`:twist` must go from 0 or below to 0 or above, by less than 180° each way")
            .hint("it is measured from how the body lies now, as in `[-30deg 30deg]`")),
    }
}

/// The options of a joint that acts along the line between two points.
#[derive(Options)]
struct LineOptions<'a> {
    joint: JointOptions<'a>,
    /// Where it holds the other body. By default that body's position, or the world's origin.
    anchor: Option<WorldPoint<'a>>,
    /// By default the distance from `:at` to `:anchor`.
    length: Option<Length>,
}

impl LineOptions<'_> {
    /// The far end, and the length.
    fn span(&self, cx: &mut Cx, ends: Ends) -> Result<(DVec3, f64)> {
        let anchor =
            self.anchor.try_map(|anchor| frames::place(cx, anchor, Some(ends.body), Frame::World))?;
        let anchor = anchor.or(ends.other.map(|other| cx.world.position(other))).unwrap_or_default();
        Ok((anchor, self.length.unwrap_or(anchor.distance(ends.at))))
    }
}

/// A weightless rope, which only keeps its ends from going farther apart. Gives the joint's handle.
/// > (body "Conker" (ball 2cm) :at [0.3 2 0])
/// > (tether "Conker" :anchor [0 2 0] :length 50cm)
#[word(Instant, own_world)]
fn tether(cx: &mut Cx, call: &Args, b: TargetBody, line: LineOptions) -> Result<Value> {
    join(cx, call, b, &line.joint, |cx, ends| {
        line.span(cx, ends).map(|(anchor, length)| JointKind::Tether { anchor, length })
    })
}

/// A weightless spring and damper between two points. Gives the joint's handle.
/// > (body "Bob" (ball 0.1) :at [0 1 0])
/// > (spring-joint "Bob" :anchor [0 2 0] :stiffness 100N/m :damping 2Ns/m)
#[word(
    Instant,
    own_world,
    option_doc("length", "Its length when slack. By default the distance from `:at` to `:anchor`.")
)]
fn spring_joint(
    cx: &mut Cx,
    call: &Args,
    b: TargetBody,
    line: LineOptions,
    /// The force for each metre that it is stretched or squeezed.
    #[option]
    stiffness: Option<Stiffness>,
    /// The force for each m/s. By default 0.
    #[option]
    damping: Option<Damping>,
) -> Result<Value> {
    if stiffness.is_none() && damping.is_none() {
        return Err(
            Fault::new("`spring-joint` needs a `:stiffness`").hint("add one such as `:stiffness 100N/m`")
        );
    }
    let (stiffness, damping) = (stiffness.unwrap_or(0.0), damping.unwrap_or(0.0));
    join(cx, call, b, &line.joint, |cx, ends| {
        let (anchor, rest) = line.span(cx, ends)?;
        Ok(JointKind::Spring { anchor, spring: JointSpring { stiffness, damping, rest } })
    })
}
