//! Actuators that are shared over a network.
//!
//! Each command is stamped with a time on a clock that all peers share, and takes effect then on each of them. A spin's
//! angle is a function of that clock and of its commands, so peers agree on it even when packets come late.

use super::Actuators;
use super::actuator::Actuator;
use super::timeline::{Timeline, shared_spin};
use crate::actuators::ActuatorType;
use crate::actuators::network::{ControlOp, Offset, Peer, Stamp, StampedCommand};
use crate::lang::fault::{Fault, Result};
use crate::physics::Key;
use crate::schedule::{Clock, Tick};

/// An angle that is corrected by more than this, in radians, has jumped.
const JUMP: f64 = 1e-3;

/// A command whose time has come.
pub struct Obeyed {
    pub actuator: String,
    /// The actuator's command now, if another peer has just set it.
    pub overheard: Option<f64>,
    pub fault: Option<Fault>,
}

impl Actuators {
    /// Joins a link, or goes on with the one that there is under another id.
    pub fn attach(&mut self, id: u64, time: Tick, clock: &Clock) {
        self.peer.get_or_insert_default().id = id;
        self.set_shared_time(time, clock);
    }

    /// Spins go on from where they are.
    pub fn detach(&mut self) {
        (self.peer, self.ownership) = Default::default();
        for key in self.keys() {
            if let Some(entry) = self.table.get_mut(key) {
                entry.item.turning.timeline = None;
            }
        }
    }

    pub fn set_shared_time(&mut self, time: Tick, clock: &Clock) {
        let Some(peer) = &mut self.peer else { return };
        peer.offset = Offset::between(clock.start, time);
        self.keep_shared_time(clock);
    }

    /// Gives a player's order: to every peer if there is a link, and otherwise here and now.
    pub fn issue(&mut self, name: &str, order: ControlOp, clock: &Clock) -> Result<()> {
        self.check(name, order)?;
        match &mut self.peer {
            Some(peer) => peer.issue(name, order, clock.now),
            None => self.order(name, order, clock),
        }
    }

    pub fn order(&mut self, name: &str, order: ControlOp, clock: &Clock) -> Result<()> {
        match order {
            ControlOp::Command(value) => self.command(name, value, clock),
            ControlOp::Switch(on) => self.switch(name, on, clock),
            ControlOp::Fire => self.fire(name, clock),
        }
    }

    /// Carries out the next command that is due before a time of the scene. A late one is due at once.
    pub fn obey_next(&mut self, before: Tick, clock: &Clock) -> Option<Obeyed> {
        let peer = self.peer.as_mut()?;
        let command = peer.queue.take_before(peer.offset.shared(before))?;
        let is_own = command.stamp.sender == peer.id;
        let mut clock = *clock;
        clock.now = clock.now.max(peer.offset.scene(command.stamp.time));
        if let Some(key) = self.find(&command.actuator) {
            self.give_timeline(key, &clock);
        }
        let fault = self.obey(&command, &clock).err();
        let is_overheard = !is_own && matches!(command.order, ControlOp::Command(_));
        let commanded = self.get(&command.actuator).filter(|_| is_overheard);
        let overheard = commanded.map(|actuator| actuator.control.setting.command);
        let actuator = command.actuator.clone();
        self.peer.as_mut()?.queue.remember(command);
        Some(Obeyed { actuator, overheard, fault })
    }

    /// Puts each spin where the shared time has it at the step's start.
    pub fn keep_shared_time(&mut self, clock: &Clock) {
        let Some(offset) = self.peer.as_ref().map(|peer| peer.offset) else { return };
        for index in 0..self.table.slot_count() {
            let Some(key) = self.table.key_at(index) else { continue };
            self.give_timeline(key, clock);
            if let Some(entry) = self.table.get_mut(key) {
                entry.item.keep_time(offset, clock);
            }
        }
    }

    fn check(&mut self, name: &str, order: ControlOp) -> Result<()> {
        let (_, actuator) = self.named(name)?;
        match order {
            ControlOp::Command(value) => self.commandable(name, value).map(drop),
            ControlOp::Fire if actuator.control.setting.on => Ok(()),
            ControlOp::Fire | ControlOp::Switch(_) => self.switchable(name, "switched").map(drop),
        }
    }

    fn obey(&mut self, command: &StampedCommand, clock: &Clock) -> Result<()> {
        let (name, order) = (&*command.actuator, command.order);
        self.check(name, order)?;
        let (_, actuator) = self.named(name)?;
        // The timeline is set aside, so that it does not take the order for a local one as well.
        let Some(mut timeline) = actuator.turning.timeline.take() else {
            let is_impulse = matches!(actuator.definition.kind, ActuatorType::Impulse(_));
            let is_stale = self.peer.as_ref().is_some_and(|peer| is_overtaken(peer, command, is_impulse));
            return if is_stale { Ok(()) } else { self.order(name, order, clock) };
        };
        let outcome = if timeline.insert(&actuator.definition, command.stamp, order) {
            self.order(name, order, clock)
        } else if order == ControlOp::Fire && actuator.control.setting.on {
            Ok(())
        } else {
            let setting = timeline.outcome();
            self.command(name, setting.command, clock).and_then(|()| self.switch(name, setting.on, clock))
        };
        self.named(name)?.1.turning.timeline = Some(timeline);
        outcome
    }

    /// A spin that is new to the link takes up the commands that its name has had.
    fn give_timeline(&mut self, key: Key, clock: &Clock) {
        let (Some(peer), Some(entry)) = (&self.peer, self.table.get_mut(key)) else { return };
        let Actuator { definition, control, turning, .. } = &mut entry.item;
        let Some(spin) = shared_spin(definition).filter(|_| turning.timeline.is_none()) else { return };
        turning.timeline = Some(Box::new(Timeline::new(spin, control.setting, peer.offset)));
        let past: Vec<StampedCommand> =
            peer.queue.past(&definition.name, Stamp::default()).cloned().collect();
        for command in &past {
            // One that does not suit this spin was meant for another of its name.
            let _ = self.obey(command, clock);
        }
    }
}

/// Whether a later command, which has taken effect already, would have undone this one.
fn is_overtaken(peer: &Peer, command: &StampedCommand, is_impulse: bool) -> bool {
    peer.queue.past(&command.actuator, command.stamp).any(|later| match (command.order, later.order) {
        (ControlOp::Command(_), ControlOp::Command(_)) | (ControlOp::Switch(_), ControlOp::Switch(_)) => true,
        (ControlOp::Switch(_) | ControlOp::Fire, ControlOp::Fire)
        | (ControlOp::Fire, ControlOp::Switch(false)) => !is_impulse,
        _ => false,
    })
}

impl Actuator {
    /// Call for each order that changes it.
    pub(super) fn note(&mut self, order: ControlOp, clock: &Clock) {
        if let Some(timeline) = &mut self.turning.timeline {
            timeline.note(&self.definition, order, clock.now);
        }
    }

    fn keep_time(&mut self, offset: Offset, clock: &Clock) {
        let turning = &mut self.turning;
        let (Some(timeline), Some(spin)) = (&mut turning.timeline, shared_spin(&self.definition)) else {
            return;
        };
        timeline.offset = offset;
        let (ran, ramp) = timeline.at(&self.definition, clock.start);
        turning.has_jumped |= (ramp.start.angle - turning.ramp.at(spin, clock.start).angle).abs() > JUMP;
        (turning.ramp, turning.has_begun) = (ramp, true);
        (turning.state.angle, turning.state.speed) = (ramp.start.angle, ramp.start.speed);
        if self.control.setting.since <= clock.start && !self.restarts {
            (self.control.setting.since, self.control.setting.ran) = (clock.start, ran);
        }
    }
}
