//! Sensors of bodies and joints. Most are functions of a world and a body alone, so any world can serve them.

use std::f64::consts::{PI, TAU};

use crate::physics::{Axis, Contact, Shaft, ShaftRef, Unsupported};
use crate::schedule::AngleWindow;
use crate::words::checks::results::{contact_list, load_fields, orientation};
use crate::words::prelude::*;

const RPM_HINT: &str =
    "`rpm` gives a plain count: use `angular-speed` with units, as in `(> (angular-speed) 30rpm)`";

/// The instructions that describing a contact counts for.
const WORK_PER_CONTACT: usize = 50;

/// What a host's world may be unable to tell.
type IfSupported<T> = Result<T, Unsupported>;

words! {
    position, height, velocity, speed, speed_along, acceleration, rotation, angular_velocity, tilt, heading,
    angle, angular_speed, rpm, in_angle, travel, mass, center_of_mass, inertia, inertia_tensor, energy, work, power,
    distance, touching, contacts, resting, joint_load, effort,
}

/// Where the body's origin is, or a named point.
/// > (position (body (ball 1) :at [1 2 3])) ;=> [1 2 3]
#[word(Sensor, gives(LENGTH, in_world))]
fn position(b: TargetPosition) -> DVec3 {
    b.0
}

/// The y of the body's position.
/// > (height (body (ball 1) :at [1 2 3])) ;=> 2
#[word(Sensor, gives(LENGTH), check = PartOf("position"))]
fn height(b: TargetPosition) -> f64 {
    b.0.y
}

/// The velocity of the body's centre of mass, of another of its points, or of a named point.
/// > (velocity (body (ball 1) :velocity [3 4 0])) ;=> [3 4 0]
#[word(Sensor, gives(SPEED, in_world))]
fn velocity(
    world: &dyn World,
    b: TargetVelocity,
    /// A point in the body's frame, or a named point. By default its centre of mass.
    #[option(LENGTH, in_body)]
    at: Option<SensedPoint>,
) -> DVec3 {
    let TargetVelocity(velocity, body) = b;
    let point = match at {
        None => return velocity,
        Some(SensedPoint::Local(point)) => world.position(body) + world.rotation(body) * point,
        Some(SensedPoint::World(point)) => point,
    };
    world.velocity(body) + world.angular_velocity(body).cross(point - world.center_of_mass(body))
}

/// A point that is resolved as far as it can be without its body. So its word needs no `cx`, which a batch would have
/// to set up for each lane.
enum SensedPoint {
    Local(DVec3),
    World(DVec3),
}

impl<'a> Resolve<'a> for SensedPoint {
    fn resolve(cx: &mut Cx, arg: Arg<'a>) -> Result<Self> {
        if !arg.value.is_name()
            && let (point, Basis::Turned(_)) =
                frames::read(cx, arg, Basis::Turned(DQuat::IDENTITY), Frame::Body)?
        {
            return Ok(Self::Local(point));
        }
        frames::place(cx, arg, None, Frame::World).map(Self::World)
    }
}

/// The size of the body's velocity.
/// > (speed (body (ball 1) :velocity [3 4 0])) ;=> 5
#[word(Sensor, gives(SPEED), check = PartOf("velocity"))]
fn speed(b: TargetVelocity) -> f64 {
    b.0.length()
}

/// The part of the body's velocity along a direction in its own frame.
/// > (speed-along (body (ball 1) :velocity [3 4 0]) [0 -1 0]) ;=> -4
#[word(Sensor, gives(SPEED))]
fn speed_along(cx: &mut Cx, b: TargetBody, d: BodyVector) -> Result<f64> {
    Ok(frames::axis(cx, d, b, Frame::Body)?.dot(cx.world.velocity(b)))
}

/// The mean acceleration of the body's centre of mass over the last step. An `impulse` is not counted.
/// > (bind (body (ball 1)) (wait 0.1s) (round (y (acceleration)))) ;=> -10
#[word(Sensor, gives(ACCELERATION, in_world))]
fn acceleration(world: &dyn World, b: TargetBody) -> IfSupported<DVec3> {
    world.acceleration(b)
}

/// How the body is turned.
/// > (rotate (rotation (body (ball 1))) [1 0 0]) ;=> [1 0 0]
#[word(Sensor, check = Gives(orientation))]
fn rotation(world: &dyn World, b: TargetBody) -> DQuat {
    world.rotation(b)
}

/// The axis about which the body turns, as long as its speed in rad/s.
/// > (angular-velocity (body (ball 1) :angular-velocity [0 2 0])) ;=> [0 2 0]
#[word(Sensor, gives(ANGULAR_SPEED, in_world))]
fn angular_velocity(world: &dyn World, b: TargetBody) -> DVec3 {
    world.angular_velocity(b)
}

/// The angle from the body's y to the world's, from 0 to half a turn.
/// > (round (in-unit (tilt (body (ball 1) :rotation (rot [1 0 0] -30deg))) :deg)) ;=> 30
#[word(Sensor, gives(ANGLE))]
fn tilt(world: &dyn World, b: TargetBody) -> f64 {
    let up = world.rotation(b) * DVec3::Y;
    libm::atan2(libm::hypot(up.x, up.z), up.y)
}

/// How far the body is turned about the world's y, apart from its tilt: up to half a turn either way.
/// > (round (in-unit (heading (body (ball 1) :rotation (rot [0 1 0] 270deg))) :deg)) ;=> -90
#[word(Sensor, gives(ANGLE))]
fn heading(world: &dyn World, b: TargetBody) -> f64 {
    let rotation = world.rotation(b);
    let angle = 2.0 * libm::atan2(rotation.y, rotation.w);
    if angle.abs() > PI { angle - TAU.copysign(angle) } else { angle }
}

/// The angle of the body's own hinge, relative to the other body, counting every turn. A hinge can stand for the
/// body. Given an axis in the body's frame, or with no joint its z, it is how far the body has turned about that.
/// > (bind (body (ball 1) :angular-velocity [0 0 10])
/// >   (wait 1s)
/// >   (round (angle))) ;=> 10
#[word(Sensor, gives(ANGLE))]
fn angle(cx: &mut Cx, b: SubjectArg, axis: Option<BodyVector>) -> Result<IfSupported<f64>> {
    Ok(read_shaft(cx, b, axis)?.map(|shaft| shaft.angle))
}

/// How fast `angle` changes, with its sign.
/// > (angular-speed (body (ball 1) :angular-velocity [0 -2 0]) [0 1 0]) ;=> -2
#[word(Sensor, gives(ANGULAR_SPEED))]
fn angular_speed(cx: &mut Cx, b: SubjectArg, axis: Option<BodyVector>) -> Result<IfSupported<f64>> {
    Ok(read_shaft(cx, b, axis)?.map(|shaft| shaft.speed))
}

/// `angular-speed` as a count of turns a minute, for display. To compare with `30rpm`, use `angular-speed`.
/// > (round (rpm (body (ball 1) :angular-velocity [0 0 30rpm]))) ;=> 30
#[word(Sensor, gives(RATIO), check = ResultHint(RPM_HINT))]
fn rpm(cx: &mut Cx, b: SubjectArg, axis: Option<BodyVector>) -> Result<IfSupported<f64>> {
    Ok(read_shaft(cx, b, axis)?.map(|shaft| shaft.speed * 60.0 / TAU))
}

/// Whether `angle`, less whole turns, is at `from` or past it and short of `to`. The window may wrap.
/// > (in-angle (body (ball 1)) 350deg 10deg) ;=> true
#[word(Sensor, gives = Truth)]
fn in_angle(
    cx: &mut Cx,
    b: SubjectArg,
    from: Angle,
    to: Angle,
    axis: Option<BodyVector>,
) -> Result<IfSupported<bool>> {
    let width = AngleWindow::width(from, to, TAU);
    Ok(read_shaft(cx, b, axis)?.map(|shaft| width == TAU || (shaft.angle - from).rem_euclid(TAU) < width))
}

fn read_shaft(cx: &mut Cx, subject: Option<Arg>, axis: Option<Arg>) -> Result<IfSupported<Shaft>> {
    cx.shaft(subject, axis).map(|shaft| cx.world.shaft(shaft))
}

/// How far the body is along its own slider, relative to the other body. A slider can stand for the body.
/// > (bind (body (ball 1)) (slider :axis [1 0 0] :travel 25cm) (travel)) ;=> 0.25
#[word(Sensor, gives(LENGTH))]
fn travel(cx: &Cx, b: Subject) -> Result<IfSupported<f64>> {
    let Some(joint) = cx.joint_of(b) else {
        let fault = Fault::new(format!("{:?} is on no slider", cx.world.name(b.body)));
        return Err(fault.hint("give it one with `slider`, or use `position` for a free body"));
    };
    if !cx.slides(joint) {
        let fault = Fault::new(format!("the own joint of {:?} is not a slider", cx.world.name(b.body)));
        return Err(fault.hint("give the name or handle of a slider, or use `angle` for a hinge"));
    }
    Ok(cx.world.shaft(ShaftRef { body: b.body, axis: Axis::Joint(joint) }).map(|shaft| shaft.angle))
}

/// The body's mass.
/// > (mass (body (ball 1) :mass 250g)) ;=> 0.25
#[word(Sensor, gives(MASS), check = Steady)]
fn mass(world: &dyn World, b: TargetBody) -> IfSupported<f64> {
    world.mass(b)
}

/// Where the body's centre of mass is in the world.
/// > (center-of-mass (body (ball 1 :at [0 2 0]) :at [5 0 0])) ;=> [5 2 0]
#[word(Sensor, gives(LENGTH, in_world))]
fn center_of_mass(world: &dyn World, b: TargetBody) -> DVec3 {
    world.center_of_mass(b)
}

/// The body's moments of inertia `[x y z]` about its own axes, through its centre of mass.
/// > (round (z (inertia (body (ball 1) :mass 10kg)))) ;=> 4
#[word(Sensor, gives(INERTIA), check = Steady)]
fn inertia(world: &dyn World, b: TargetBody) -> IfSupported<DVec3> {
    world.inertia(b)
}

/// The three rows of the body's inertia tensor, in its own frame, about its centre of mass.
/// > (first (inertia-tensor (body (ball 1) :inertia [[4 1 0] [1 5 0] [0 0 6]]))) ;=> [4 1 0]
#[word(Sensor, check = Steady)]
fn inertia_tensor(world: &dyn World, b: TargetBody) -> IfSupported<Vec<Value>> {
    world.inertia_tensor(b).map(|tensor| (0..3).map(|row| (tensor.row(row) + 0.0).into()).collect())
}

/// The body's kinetic energy, of moving and of turning.
/// > (energy (body (ball 1) :mass 2kg :velocity [3 0 0])) ;=> 9
#[word(Sensor, gives(TORQUE))]
fn energy(world: &dyn World, b: TargetBody) -> IfSupported<f64> {
    world.kinetic_energy(b)
}

/// The work that an actuator has done, or that all actions and actuators have done on a body. That of a motor, a
/// servo or a spin is an estimate.
/// > (bind (body (ball 1) :mass 2kg)
/// >   (during 2s (force [3N 0 0]))
/// >   (round (work))) ;=> 9
#[word(Sensor, gives(TORQUE))]
fn work(cx: &mut Cx, b: SubjectArg) -> Result<IfSupported<f64>> {
    match cx.actuator_or_body(b)? {
        Some(state) => Ok(Ok(state.work)),
        None => cx.body(b).map(|body| cx.world.work(body)),
    }
}

/// The mean power in the last step of an actuator, or of all actions and actuators on a body.
/// > (bind (body (ball 1) :mass 2kg)
/// >   (during 2s (force [3N 0 0]))
/// >   (round (power))) ;=> 9
#[word(Sensor, gives(POWER))]
fn power(cx: &mut Cx, b: SubjectArg) -> Result<IfSupported<f64>> {
    match cx.actuator_or_body(b)? {
        Some(state) => Ok(Ok(state.output.power)),
        None => cx.body(b).map(|body| cx.world.power(body)),
    }
}

/// The distance between two places, each a body's position, a named point or a vector.
/// > (distance (body (ball 1) :at [3 0 0]) [0 4 0]) ;=> 5
#[word(Sensor, gives(LENGTH))]
fn distance(cx: &mut Cx, a: WorldPoint, b: WorldPoint) -> Result<f64> {
    Ok(locate(cx, a)?.distance(locate(cx, b)?))
}

fn locate(cx: &mut Cx, arg: Arg) -> Result<DVec3> {
    if !arg.value.is_name() {
        let target = matches!(arg.value, Value::Object(_)).then(|| cx.body(None).ok()).flatten();
        return frames::place(cx, arg, target, Frame::World);
    }
    match cx.thing(arg, &[HandleKind::Body, HandleKind::Point])? {
        Thing::Body(body) => Ok(cx.world.position(body)),
        _ => frames::named_point(cx, arg),
    }
}

/// Whether the body touches another. When two begin to, `:contact` is sent with `:body`, `:other`, `:point`,
/// `:impulse` and the `:normal` along which `:body` is pushed; when they cease to, `:separate`.
/// > (ground)
/// > (touching (body (ball 1) :at [0 1 0]) :with "ground") ;=> true
#[word(Sensor, gives = Truth)]
fn touching(
    world: &dyn World,
    b: TargetBody,
    /// Another body. By default any.
    #[option]
    with: Option<BodyId>,
) -> IfSupported<bool> {
    world.touching(b, with)
}

/// A map for each body that this one touches now, with the keys of a `:contact` event. `:body` is this one, and
/// `:impulse` is that of the last step, without friction.
/// > (ground)
/// > (:normal (first (contacts (body (ball 1) :at [0 1 0])))) ;=> [0 1 0]
#[word(Sensor, check = Gives(contact_list))]
fn contacts(cx: &mut Cx, b: TargetBody) -> Result<IfSupported<Vec<Value>>> {
    let Ok(found) = cx.world.contacts(b) else { return Ok(Err(Unsupported)) };
    cx.heap.meter.charge(WORK_PER_CONTACT * (1 + found.len()))?;
    let describe = |Contact { body, other, point, normal, impulse }| {
        let fields = [
            ("body", cx.body_handle(body)),
            ("other", cx.body_handle(other)),
            ("point", point.into()),
            ("normal", normal.into()),
            ("impulse", impulse.into()),
        ];
        cx.heap.record(&fields)
    };
    Ok(Ok(found.into_iter().map(describe).collect()))
}

/// Whether the body has come to rest: no point of it moves at 1 cm/s, and it is not falling.
/// > (ground)
/// > (bind (body (box [1 1 1]) :at [0 1 0]) (until (resting))) ;=> true
#[word(Sensor)]
fn resting(world: &dyn World, b: TargetBody) -> bool {
    world.is_resting(b)
}

/// `{:force :torque}`: the mean of what a joint exerted on its first body in the last step, with its limits, spring,
/// friction and motor. They are in the world's frame, the torque about the joint. A gear or a pulley
/// can stand for the joint.
/// > (let [j (weld (body (ball 1) :mass 10kg))]
/// >   (wait 0.1s)
/// >   (round (y (:force (joint-load j))))) ;=> 98
#[word(Sensor, check = Gives(load_fields))]
fn joint_load(cx: &mut Cx, j: Arg) -> Result<Value> {
    let load = match cx.coupling_named(j)? {
        Some(coupling) => cx.world.own.coupling_load(coupling),
        None => cx.world.own.joint_load(cx.id_of(j, HandleKind::Joint)?),
    };
    Ok(cx.heap.record(&[("force", load.force.into()), ("torque", load.torque.into())]))
}

/// The mean torque, or on a slider the force, with which the body's own joint was driven in the last step: by motors,
/// servos, `reach`, actuators, and `torque` with a size. A joint can stand for the body. The joint's own spring,
/// friction and limits do not count.
/// > (bind (body (ball 5cm) :at [1 0 0] :mass 10kg)
/// >   (hinge :at [0 0 0])
/// >   (during 0.5s (servo 0))
/// >   (round (effort))) ;=> 98
#[word(Sensor, gives = Number)]
fn effort(cx: &mut Cx, b: Subject) -> Result<f64> {
    let axis = cx.axis_of(b, None)?;
    Ok(cx.world.drive_effort(b.body, axis))
}
