//! The animation of one channel.
//!
//! A variable or a kinematic body is simply set. A dynamic body must still collide, so it is pulled along the path by a
//! stiff spring with feed-forward.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{Animatable, Channel, MoverContext};
use crate::motion::Spring;
use crate::physics::{BodyId, BodyKind, PoseSpring};
use crate::scene::ActionId;
use crate::schedule::{Tick, seconds};

/// The natural frequency, in rad/s, of the spring that keeps a dynamic body on its path.
const TRACKING: f64 = 40.0;
/// An error above this, in metres or radians, draws it no harder, so it is not forced through what blocks it.
const MAX_ERROR: f64 = 0.1;
/// A value that stays within a tolerance for this many seconds has settled.
const SETTLING: f64 = 0.5;
/// The tolerances for that. A pose's is just above the jitter that the solver leaves.
const POSE_TOLERANCE: f64 = 5e-5;
const VARIABLE_TOLERANCE: f64 = 1e-6;

/// What an action asks of a channel in one step.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ChannelGoal {
    /// Spring towards `goal`, with a force or torque of at most `most`.
    Spring { goal: Animatable, spring: Spring, max_effort: f64 },
    /// Go evenly to `goal`, so as to be there at `by`, which is not after the step's end. `is_last` says that
    /// the goal is the last of its move.
    Glide { goal: Animatable, by: Tick, is_last: bool },
}

impl ChannelGoal {
    fn goal(&self) -> &Animatable {
        let (Self::Spring { goal, .. } | Self::Glide { goal, .. }) = self;
        goal
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Holder {
    action: ActionId,
    aim: ChannelGoal,
    /// The point of the path, and its velocity, when this goal was set. A dynamic body may lag behind it.
    mark: Animatable,
    pace: DVec3,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Mover {
    channel: Channel,
    /// The time of `value` and `velocity`. Within a step, a kinematic body is here ahead of the world's.
    at: Tick,
    value: Animatable,
    pub velocity: Animatable,
    /// What the channel held when last seen. If it holds something else, a script or the world has moved it.
    seen: Animatable,
    /// In starting order. The last holds.
    holders: Vec<Holder>,
    /// The value that it has stayed near, and since when.
    still: (Animatable, Tick),
}

impl Mover {
    pub fn new(context: &MoverContext, channel: Channel) -> Option<Self> {
        let (value, at) = (context.get(channel)?, context.clock.start);
        let (velocity, seen, still) = (context.drift(channel, &value), value.clone(), (value.clone(), at));
        Some(Self { channel, at, value, velocity, seen, holders: Vec::new(), still })
    }

    pub fn value(&self) -> &Animatable {
        &self.value
    }

    pub fn is_held(&self) -> bool {
        !self.holders.is_empty()
    }

    pub fn is_settled(&self) -> bool {
        seconds(self.at.saturating_sub(self.still.1)) >= SETTLING
    }

    /// Gives an action its aim for this step. One that is new takes over at `now`.
    pub fn hold(&mut self, context: &mut MoverContext, action: ActionId, aim: ChannelGoal, now: Tick) {
        if let Some(holder) = self.holders.iter_mut().find(|holder| holder.action == action) {
            let (ChannelGoal::Spring { goal, .. } | ChannelGoal::Glide { goal, .. }) =
                std::mem::replace(&mut holder.aim, aim);
            holder.mark = goal;
            return;
        }
        self.advance(context, now);
        self.still.1 = now;
        let pace = context.drift(self.channel, &self.value).vector();
        self.holders.push(Holder { action, aim, mark: self.value.clone(), pace });
    }

    /// Lets go at `now`. A spring's velocity is kept for one that takes over at this instant.
    pub fn release(&mut self, context: &mut MoverContext, action: ActionId, now: Tick) {
        let Some(index) = self.holders.iter().position(|holder| holder.action == action) else { return };
        if index + 1 == self.holders.len() {
            self.advance(context, now);
        }
        let aim = self.holders.remove(index).aim;
        if self.is_held() {
            return;
        }
        if let ChannelGoal::Glide { .. } = aim {
            self.velocity = self.value.at_rest();
        }
        let has_arrived = matches!(aim, ChannelGoal::Glide { by, is_last: true, .. } if now >= by);
        let dynamic = context.posed(self.channel, BodyKind::Dynamic).filter(|_| has_arrived);
        if let Some(body) = context.posed(self.channel, BodyKind::Kinematic).or(dynamic) {
            context.world.stop_moving(body, self.channel.pose_part());
        }
    }

    /// Moves on to `to`, a time in this step. Gives `None` if the channel has gone.
    pub fn advance(&mut self, context: &mut MoverContext, to: Tick) -> Option<()> {
        let from = self.at;
        self.at = to.max(from);
        let held = context.get(self.channel)?;
        if held != self.seen {
            if !held.has_shape_of(&self.seen) {
                (self.velocity, self.still) = (held.at_rest(), (held.clone(), from));
            }
            (self.value, self.seen) = (held.clone(), held);
        }
        if to <= from {
            return Some(());
        }
        if let Some(body) = context.posed(self.channel, BodyKind::Dynamic) {
            self.velocity = context.drift(self.channel, &self.value);
            return self.pull(context, body, from, to);
        }
        self.travel(context, from, to);
        if self.channel.posed().is_none() && self.is_held() {
            context.set(self.channel, &self.value);
            self.seen.clone_from(&self.value);
        }
        Some(())
    }

    fn travel(&mut self, context: &MoverContext, from: Tick, to: Tick) {
        let (time, rest) = (seconds(to - from), self.value.at_rest());
        // A variable that has been given another shape is left alone, until its action is read and fails.
        match self.holders.last().map(|holder| &holder.aim).filter(|aim| aim.goal().has_shape_of(&self.value))
        {
            Some(ChannelGoal::Spring { goal, spring, .. }) => {
                let ([[a, b], [c, d]], error) = (spring.propagator(time), self.value.minus(goal));
                self.value = goal.plus(&error.mix(a, &self.velocity, b), 1.0);
                self.velocity = error.mix(c, &self.velocity, d);
            }
            Some(&ChannelGoal::Glide { ref goal, by, is_last }) if by > from => {
                let pace = rest.plus(&goal.minus(&self.value), seconds(by - from).recip());
                self.value = self.value.towards(goal, (to.min(by) - from) as f64 / (by - from) as f64);
                self.velocity = if is_last && to >= by { rest } else { pace };
            }
            Some(ChannelGoal::Glide { .. }) => {}
            None => {
                self.velocity = context.drift(self.channel, &self.value);
                self.value = self.value.plus(&self.velocity, time);
            }
        }
    }

    /// Loads a dynamic body for the part of the step between two times.
    fn pull(&mut self, context: &mut MoverContext, body: BodyId, from: Tick, to: Tick) -> Option<()> {
        let Some(holder) = self.holders.last_mut() else { return Some(()) };
        let coast = PoseSpring {
            error: DVec3::ZERO,
            target_velocity: DVec3::ZERO,
            target_acceleration: DVec3::ZERO,
            omega: 0.0,
            ratio: 1.0,
            max_effort: f64::INFINITY,
        };
        let pull = match holder.aim {
            ChannelGoal::Spring { ref goal, spring, max_effort } => {
                let error = self.value.minus(goal).vector();
                PoseSpring { error, omega: spring.omega0(), ratio: spring.ratio(), max_effort, ..coast }
            }
            // The last step of a move makes up what the body lags by, so that it lands on its goal.
            ChannelGoal::Glide { ref goal, by, is_last: true }
                if by == context.clock.end && goal.distance(&holder.mark) > POSE_TOLERANCE =>
            {
                let (rest, dt, time) =
                    (goal.minus(&holder.mark).vector(), context.clock.dt(), seconds(by - from));
                let max_effort = 2.0 * rest.length().max(holder.pace.length() * dt);
                let lag = holder.mark.minus(&self.value).vector().clamp_length_max(max_effort);
                holder.pace = rest / time;
                let missing = rest + lag - self.velocity.vector() * dt;
                PoseSpring { target_acceleration: missing * (2.0 / (dt * time)), ..coast }
            }
            ChannelGoal::Glide { ref goal, by, .. } if by == context.clock.end => {
                let time = seconds(by - from);
                let pace = goal.minus(&holder.mark).vector() / time;
                let before = std::mem::replace(&mut holder.pace, pace);
                PoseSpring {
                    error: self.value.minus(&holder.mark).vector().clamp_length_max(MAX_ERROR),
                    target_velocity: before.midpoint(pace),
                    target_acceleration: (pace - before) / time,
                    omega: TRACKING,
                    ..coast
                }
            }
            // It has arrived, and needs only holding up until its time is over.
            ChannelGoal::Glide { .. } => coast,
        };
        let load = context.world.spring_load(body, self.channel.pose_part(), &pull, context.clock.dt());
        let (span, share) = (context.actions.pool[holder.action].span, context.clock.share(from, to));
        if context.ownership.owns_body(&context.world, body) {
            context.ledger.apply(&mut context.world, &span, body, &load, share);
        }
        Some(())
    }

    /// Moves on to the step's end, and tells a kinematic body where that is.
    pub fn finish_step(&mut self, context: &mut MoverContext) -> Option<()> {
        self.advance(context, context.clock.end)?;
        let span = if self.channel.posed().is_some() { POSE_TOLERANCE } else { VARIABLE_TOLERANCE };
        if self.value.distance(&self.still.0) > span {
            self.still = (self.value.clone(), self.at);
        }
        let body = context.posed(self.channel, BodyKind::Kinematic)?;
        let (world, velocity) = (&mut context.world, self.velocity.vector());
        match self.value {
            Animatable::Rotation(rotation) => world.aim_rotation(body, rotation, velocity),
            _ => world.aim_position(body, self.value.vector(), velocity),
        }
        Some(())
    }
}
