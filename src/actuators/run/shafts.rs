//! Motors and spins.
//!
//! A motor asks the solver for a speed, within a torque limit. A spin prescribes an angle as a function of time. Unless
//! it can jam, it overrides its shaft, and the torque that this took is measured afterwards.

use std::sync::Arc;

use glam::DVec3;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::actuator::{Actuator, SpinState};
use super::host::Addition;
use super::loads::checked;
use super::node::{Blocker, Node};
use super::ramp::SpeedRamp;
use super::step::StepContext;
use super::timeline::Timeline;
use crate::actuators::{ActuatorType, MotorSpec, Spin, VectorFrame};
use crate::physics::{
    ActiveWorld, Axis, BodyId, Ledger, Load, MAX_SPEED, RapierWorld, Shaft, ShaftOverride, ShaftRef,
};
use crate::schedule::{Clock, Tick, ticks};

/// A spin that is under this part of its speed does not turn.
const JAM_SPEED: f64 = 0.1;
/// A motor that gives this part of its greatest torque is at its limit.
const AT_LIMIT: f64 = 0.99;
/// A shaft that is slower than this, in rad/s, has stopped.
const STOPPED: f64 = 1e-3;
/// The cosine above which an axis is that of a hinge: within about a degree.
const ALONG: f64 = 0.9998;

/// The bodies that an unstoppable spin turns in this step.
pub(super) type Claims = FxHashSet<BodyId>;

/// A shaft that is driven in this step.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct DrivenShaft {
    shaft: ShaftRef,
    /// The same, as the motor on it is known to the world.
    motor_axis: Axis,
    /// −1 if the actuator's axis is opposite to the shaft's.
    sense: f64,
    /// The actuator's axis in the world.
    direction: DVec3,
    slides: bool,
}

/// What a motor or a spin keeps.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct ShaftState {
    pub state: SpinState,
    /// The speed that a spin sink was last given.
    pub sent: Option<f64>,
    pub ramp: SpeedRamp,
    /// On a link, what the ramp is taken from in each step.
    pub timeline: Option<Box<Timeline>>,
    /// Whether the shared time, or a late command, has just moved its angle.
    pub has_jumped: bool,
    /// Whether the spin has met its shaft.
    pub has_begun: bool,
    /// Whether a jammable spin that is off, or commanded to 0, has brought its shaft to rest, and let go of it.
    has_let_go: bool,
    /// For how long it has been at its limit without turning.
    jammed_for: Tick,
    driven: Option<DrivenShaft>,
    /// Where an unstoppable spin is to take its shaft from, and to.
    course: Option<(f64, Shaft)>,
    held_shaft: Option<ShaftOverride>,
}

impl ShaftState {
    pub fn new(kind: &ActuatorType, now: Tick) -> Self {
        let ActuatorType::Spin(spin) = kind else { return Self::default() };
        let angle = spin.initial_angle.unwrap_or(0.0);
        let ramp = SpeedRamp { since: now, start: Shaft { angle, speed: 0.0 }, goal: 0.0 };
        Self { ramp, state: SpinState { angle, ..SpinState::default() }, ..Self::default() }
    }

    /// Gives up the shaft for this step, if a later spin has claimed the same body.
    pub fn claim_shaft(&mut self, claims: &mut Claims) {
        if self.course.is_some() && self.driven.is_some_and(|driven| !claims.insert(driven.shaft.body)) {
            (self.course, self.driven) = (None, None);
        }
    }

    pub fn override_shaft(&mut self, world: &mut RapierWorld, dt: f64) {
        if let (Some((from, goal)), Some(driven)) = (self.course.take(), self.driven) {
            self.held_shaft =
                Some(world.override_shaft(driven.shaft, from * driven.sense, signed(goal, driven.sense), dt));
        }
    }
}

fn signed(Shaft { angle, speed }: Shaft, sense: f64) -> Shaft {
    Shaft { angle: angle * sense, speed: speed * sense }
}

/// The shaft that a motor turns. With `prefers_hinge`, an axis along the body's own hinge stands for that.
fn find_shaft(
    context: &StepContext,
    node: &Node,
    motor: &MotorSpec,
    prefers_hinge: bool,
) -> Result<DrivenShaft, Blocker> {
    let body =
        node.body.ok_or_else(|| Blocker::new("a host's target has no shaft to turn", "use a `:torque`"))?;
    if !context.world.has_motors(body) {
        let hint = "the host must implement `HostWorld::inertia`";
        return Err(Blocker::new("this world does not support motors and spins", hint));
    }
    let own = context.world.own_hinge(body).map(|(hinge, along)| (hinge, along, false)).or_else(|| {
        context.world.joint_of(body).map(|slider| (slider, context.world.own.joint_axis(slider), true))
    });
    let given = motor.axis.as_ref().map(|axis| context.resolver().direction(node, axis)).transpose()?;
    if let Some((joint, along, slides)) = own.filter(|(.., slides)| !(prefers_hinge && *slides)) {
        let cosine = given.map_or(1.0, |given| given.dot(along));
        if given.is_none() || (prefers_hinge && cosine.abs() > ALONG) {
            let (axis, sense) = (Axis::Joint(joint), cosine.signum());
            let shaft = ShaftRef { body, axis };
            return Ok(DrivenShaft { shaft, motor_axis: axis, sense, direction: along * sense, slides });
        } else if prefers_hinge {
            let message = format!("its axis is not that of the hinge of {:?}", context.world.name(body));
            return Err(Blocker::new(message, "leave out `:axis` to use the hinge's own"));
        }
    }
    let direction = given.unwrap_or(node.motion.rotation * DVec3::Z);
    let motor_axis = Axis::World(direction.as_vec3());
    let axis = match &motor.axis {
        Some(axis) if axis.frame != VectorFrame::Body => motor_axis,
        axis => Axis::Local(axis.as_ref().map_or(DVec3::Z, |axis| axis.vector).as_vec3()),
    };
    Ok(DrivenShaft { shaft: ShaftRef { body, axis }, motor_axis, sense: 1.0, direction, slides: false })
}

fn hold(
    context: &mut StepContext,
    name: &Arc<str>,
    driven: &DrivenShaft,
    motor: &MotorSpec,
    speed: f64,
    share: f64,
) {
    let (axis, speed) = (driven.motor_axis, speed * driven.sense);
    let (joint_effort, max_speed) = context.world.own.drive_limits(axis);
    let max_effort = if motor.max_torque.is_finite() { motor.max_torque } else { joint_effort };
    let load = Load::Motor { axis, speed: speed.clamp(-max_speed, max_speed), gain: motor.gain, max_effort };
    context.ledger.apply(&mut context.world, name, driven.shaft.body, &load, share);
}

impl Actuator {
    /// A motor lets go while it is off, and once its profile has run out.
    pub(super) fn drive(
        &mut self,
        context: &mut StepContext,
        node: &Node,
        motor: &MotorSpec,
    ) -> Result<(), Blocker> {
        let driven = find_shaft(context, node, motor, false)?;
        self.output.at = node.motion.center;
        for segment in self.control.segments.iter().filter(|segment| segment.live > 0.0) {
            let speed = checked(DVec3::X * motor.speed * segment.level / segment.live)?.x;
            hold(context, &self.name, &driven, motor, speed, segment.share() * segment.live);
            self.turning.driven = Some(driven);
        }
        Ok(())
    }

    /// Puts a spin's shaft at its initial angle, or an unstoppable one's that has returned at the angle that
    /// it has meanwhile come to. Gives the body, if it did.
    pub(super) fn place_shaft(&self, context: &mut StepContext) -> Option<BodyId> {
        let ActuatorType::Spin(spin) = &self.definition.kind else { return None };
        let was_missing = self.blocker.as_ref().is_some_and(|blocker| blocker.hint.is_none());
        let is_due = match self.turning.has_begun {
            false => spin.initial_angle.is_some(),
            true => (was_missing || self.turning.has_jumped) && !spin.is_jammable,
        };
        if !is_due {
            return None;
        }
        let node = context.resolver().node(&self.definition.node).ok()?;
        let DrivenShaft { shaft, sense, .. } = find_shaft(context, &node, &spin.motor, true).ok()?;
        let angle = self.turning.ramp.at(spin, context.clock.start).angle * sense;
        let now = context.world.shaft(shaft).ok().filter(|now| now.angle != angle)?;
        (context.world.is_own() && !context.world.is_fixed(shaft.body)).then(|| {
            context.world.own.put_shaft(shaft, Shaft { angle, ..now });
            shaft.body
        })
    }

    pub(super) fn spin(&mut self, context: &mut StepContext, spin: &Spin) -> Result<(), Blocker> {
        let (turning, clock, name) = (&mut self.turning, context.clock, &self.definition.node);
        let mut from = turning.ramp.at(spin, clock.start).angle;
        turning.has_jumped = false;
        for segment in &self.control.segments {
            let goal = spin.motor.speed * segment.level;
            if goal.is_nan() || goal.abs() > MAX_SPEED {
                let hint = "lower its `:speed` or its command";
                return Err(Blocker::new("it is too fast for the physics", hint));
            }
            turning.ramp.aim(spin, segment.setting.since, goal);
        }
        if let Some(timeline) = &mut turning.timeline {
            (_, turning.ramp) = timeline.at(&self.definition, clock.end);
        }
        let mut goal = turning.ramp.at(spin, clock.end);
        (turning.state.angle, turning.state.speed) = (goal.angle, goal.speed);
        if context.world.find(name).is_none() && context.host.has(Addition::SpinSink, name) {
            if turning.sent.replace(turning.ramp.goal) != turning.sent {
                context.host.set_sink_speed(name, turning.ramp.goal, turning.ramp.length(spin));
            }
            return Ok(());
        }
        turning.sent = None;
        let node = context.resolver().node(name)?;
        let driven = find_shaft(context, &node, &spin.motor, true)?;
        if context.world.is_fixed(driven.shaft.body) {
            let message = format!("{name:?} is fixed, and cannot turn");
            return Err(Blocker::new(message, "make it dynamic or kinematic"));
        }
        let shaft = signed(context.world.shaft(driven.shaft).unwrap_or_default(), driven.sense);
        if !std::mem::replace(&mut turning.has_begun, true) && spin.initial_angle.is_none() {
            // One that is made inside a step takes the shaft from where it has coasted to by then.
            let waited = self.control.segments.first().map_or(0.0, |first| first.parts[0]) * clock.dt();
            let coasted = if spin.is_jammable { 0.0 } else { shaft.speed * waited };
            for angle in [&mut turning.ramp.start.angle, &mut turning.state.angle, &mut goal.angle] {
                *angle += shaft.angle + coasted - from;
            }
            from = shaft.angle;
        }
        (turning.driven, self.output.at) = (Some(driven), node.motion.center);
        if !spin.is_jammable {
            if context.world.is_own() {
                turning.course = Some((from, goal));
            } else {
                // A host's body cannot be placed, so a motor of infinite strength drives it there.
                let infinite =
                    MotorSpec { gain: f64::INFINITY, max_torque: f64::INFINITY, ..spin.motor.clone() };
                hold(context, &self.name, &driven, &infinite, (goal.angle - shaft.angle) / clock.dt(), 1.0);
            }
            return Ok(());
        }
        let is_wanted =
            goal.angle != from || self.control.segments.iter().any(|segment| segment.level != 0.0);
        let is_holding =
            self.control.segments.iter().any(|segment| segment.live > 0.0 && segment.setting.command != 0.0);
        turning.has_let_go = !is_wanted && !is_holding && (turning.has_let_go || shaft.speed.abs() < STOPPED);
        turning.has_let_go |= !context.ownership.owns(name);
        if !turning.has_let_go {
            let share = self.control.segments.iter().map(|segment| segment.share()).sum::<f64>();
            hold(
                context,
                &self.name,
                &driven,
                &spin.motor,
                (goal.angle - from) / (share * clock.dt()),
                share,
            );
        }
        Ok(())
    }

    /// A spin that is taken away lets its shaft coast, and stops its sink.
    pub(super) fn abandon_spin(&mut self, context: &StepContext) {
        if let (ActuatorType::Spin(spin), Some(_)) =
            (&self.definition.kind, self.turning.sent.filter(|sent| *sent != 0.0))
        {
            self.turning.ramp.aim(spin, context.clock.start, 0.0);
            context.host.set_sink_speed(&self.definition.node, 0.0, self.turning.ramp.length(spin));
        }
    }

    /// After the world's step.
    pub(super) fn measure_shaft(
        &mut self,
        world: &mut ActiveWorld,
        clock: &Clock,
        ledger: &mut Ledger<Arc<str>>,
    ) {
        let Some(driven) = self.turning.driven.take() else {
            (self.turning.state.stalled, self.turning.jammed_for) = (false, 0);
            return;
        };
        let effort = match self.turning.held_shaft.take() {
            Some(held_shaft) => {
                ledger.note_drive(world.own, &self.name, driven.shaft.body, held_shaft.motor_axis, 1.0);
                world.own.end_override(held_shaft)
            }
            None if self.turning.has_let_go => Default::default(),
            None => world.motor_effort(driven.shaft.body, driven.motor_axis).unwrap_or_default(),
        };
        self.add_work(effort.work, clock.dt());
        let load = if driven.slides { &mut self.output.force } else { &mut self.output.torque };
        *load = driven.direction * effort.size * driven.sense;

        let (turning, ActuatorType::Spin(spin @ Spin { is_jammable: true, .. })) =
            (&mut self.turning, &self.definition.kind)
        else {
            return;
        };
        let shaft = signed(world.shaft(driven.shaft).unwrap_or_default(), driven.sense);
        let wanted = turning.state.speed;
        let crawls = wanted != 0.0 && shaft.speed / wanted < JAM_SPEED;
        let is_jammed = crawls && effort.size.abs() >= AT_LIMIT * spin.motor.max_torque;
        turning.jammed_for = if is_jammed { turning.jammed_for + (clock.end - clock.start) } else { 0 };
        let stalls = is_jammed && turning.jammed_for >= ticks(spin.stall_time);
        let stalled = stalls || (turning.state.stalled && crawls);
        let speed = if turning.has_let_go && shaft.speed.abs() < STOPPED { 0.0 } else { shaft.speed };
        turning.state = SpinState { speed, angle: shaft.angle, stalled };
    }
}
