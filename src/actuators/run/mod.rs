//! Running actuators.
//!
//! An actuator turns a command into a load through a profile, which is a function of some x: running time, a shaft's
//! angle, another actuator's phase or a sensor. In each step `sweep` averages the profile over the interval that x
//! covers, `loads` or `shafts` applies the result, and `work` measures what it did.

mod actuator;
mod blade;
mod control;
mod general;
mod host;
mod implicit;
mod linked;
mod loads;
mod node;
mod ramp;
mod saved;
mod sensors;
mod shafts;
mod step;
mod sweep;
mod timeline;
mod work;

use std::collections::BTreeSet;
use std::hash::Hasher;
use std::sync::Arc;

use glam::DVec3;
use serde::{Deserialize, Serialize};

pub use actuator::State;
pub use host::{Addition, Host, KindCall, Kinematics, TargetLoad};
pub use node::Blocker;
pub use saved::SavedActuators;
pub use sensors::Sensor;

use self::actuator::Actuator;
use super::network::{ControlOp, Ownership, Peer};
use super::{ActuatorEvent, ActuatorType, Definition, Over};
use crate::lang::diagnostic::nearest;
use crate::lang::fault::{Fault, Result};
use crate::physics::{BodyId, Key, MAX_LOAD, SlotTable, World};
use crate::schedule::Clock;

/// An actuator's event.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Occurrence {
    pub key: Key,
    pub actuator: Arc<str>,
    pub event: ActuatorEvent,
}

/// Whatever they are told takes effect at the clock's `now`, which may lie inside a step.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Actuators {
    table: SlotTable<Actuator>,
    /// The order in which they run: as made, but each after the one whose phase it follows. Empty if stale.
    order: Vec<Key>,
    /// Those that were removed or replaced, and have yet to act for their part of the step.
    retired: Vec<Actuator>,
    pub sensors: SlotTable<Sensor>,
    carried: Carried,
    carried_sensors: Carried,
    points: node::Points,
    blades: blade::Blades,
    /// Scratch space, which is empty between steps.
    #[serde(skip)]
    claims: shafts::Claims,
    /// The events of the coming step so far, and those of the last.
    pending: Vec<Occurrence>,
    occurrences: Vec<Occurrence>,
    /// Reasons why actuators cannot act, which have yet to be reported.
    pub unreported: Vec<(Key, Blocker)>,
    /// While there is a link.
    pub peer: Option<Peer>,
    pub ownership: Ownership,
    /// For actuators that have yet to be made.
    pub unclaimed: SavedActuators,
}

impl Actuators {
    /// Whether a step has nothing to do here.
    #[inline]
    pub fn is_unused(&self) -> bool {
        self.table.slot_count() == 0 && self.sensors.slot_count() == 0
    }

    /// One of the same name is replaced, and keeps its key.
    pub fn add(&mut self, definition: Definition, world: &dyn World, clock: &Clock) -> Key {
        let carrier = world.find(&definition.node).filter(|body| !world.is_named(*body));
        let (name, mut actuator) = (definition.name.clone(), Actuator::new(definition, carrier, clock));
        if let Some(saved) = self.unclaimed.remove(&*name) {
            actuator.inherit(saved, clock);
        }
        let is_on = actuator.control.setting.on;
        let key = match self.table.find(&name).and_then(|key| Some((key, self.table.get_mut(key)?))) {
            Some((key, entry)) => {
                let former = std::mem::replace(&mut entry.item, actuator);
                self.retire(former, clock);
                key
            }
            None => self.table.insert(Some(&name), "actuator", actuator),
        };
        self.carried.note(carrier, key);
        self.order.clear();
        if is_on {
            self.announce(key, ActuatorEvent::Start);
        }
        key
    }

    /// Takes an actuator away, if it is still there.
    pub fn remove(&mut self, key: Key, clock: &Clock) {
        if self.table.get(key).is_some_and(|entry| entry.item.control.setting.on) {
            self.announce(key, ActuatorEvent::Stop);
        }
        if let Some(entry) = self.table.remove(key) {
            self.retire(entry.item, clock);
            self.order.clear();
        }
    }

    fn retire(&mut self, mut actuator: Actuator, clock: &Clock) {
        actuator.control.change(clock).on = false;
        if !actuator.control.segments.is_empty()
            || actuator.shots.firings > 0.0
            || actuator.turning.sent.is_some()
        {
            self.retired.push(actuator);
        }
    }

    /// Those on a body that has been removed, if it had no name.
    pub fn left_by(&mut self, body: BodyId) -> Vec<Key> {
        self.carried.take(body, &self.table, |actuator| actuator.carrier)
    }

    pub fn find(&self, name: &str) -> Option<Key> {
        self.table.find(name)
    }

    /// `None` once it is gone.
    pub fn name(&self, key: Key) -> Option<&str> {
        self.table.get(key).map(|entry| &*entry.name)
    }

    /// In the order made.
    pub fn keys(&self) -> Vec<Key> {
        self.table.keys()
    }

    /// In the order made.
    pub fn definitions(&self) -> impl Iterator<Item = &Definition> {
        self.keys().into_iter().filter_map(|key| self.table.get(key)).map(|entry| &*entry.item.definition)
    }

    pub fn definition(&self, name: &str) -> Option<&Definition> {
        self.get(name).map(|actuator| &*actuator.definition)
    }

    pub fn state(&self, name: &str, clock: &Clock) -> Option<State> {
        self.get(name).map(|actuator| actuator.state(clock))
    }

    /// The events of the last step.
    pub fn occurrences(&self) -> &[Occurrence] {
        &self.occurrences
    }

    pub fn command(&mut self, name: &str, value: f64, clock: &Clock) -> Result<()> {
        let actuator = self.commandable(name, value)?;
        if actuator.control.setting.command != value {
            actuator.control.change(clock).command = value;
            actuator.note(ControlOp::Command(value), clock);
            actuator.is_fresh = true;
        }
        Ok(())
    }

    pub fn switch(&mut self, name: &str, on: bool, clock: &Clock) -> Result<()> {
        let (key, actuator) = self.switchable(name, "switched")?;
        if actuator.control.setting.on != on {
            actuator.control.change(clock).on = on;
            actuator.note(ControlOp::Switch(on), clock);
            actuator.is_fresh = true;
            self.announce(key, if on { ActuatorEvent::Start } else { ActuatorEvent::Stop });
        }
        Ok(())
    }

    /// Gives one impulse. Any other kind is switched on, and takes its profile from the start.
    pub fn fire(&mut self, name: &str, clock: &Clock) -> Result<()> {
        let (key, actuator) = self.named(name)?;
        let setting = actuator.control.setting;
        actuator.is_fresh = true;
        if let ActuatorType::Impulse(_) = actuator.definition.kind {
            actuator.shots.firings += f64::from(setting.command != 0.0);
            actuator.shots.strength += setting.command;
            return Ok(());
        }
        let has_ended = setting.on && actuator.is_done;
        if !setting.on {
            self.switch(name, true, clock)?;
        } else if has_ended {
            self.announce(key, ActuatorEvent::Start);
        }
        let (_, actuator) = self.named(name)?;
        actuator.control.change(clock).ran = 0;
        actuator.note(ControlOp::Fire, clock);
        (actuator.restarts, actuator.is_done) = (true, false);
        Ok(())
    }

    /// Has the spins on a sink that is new tell it their speed.
    pub fn sink_changed(&mut self, name: &str) {
        for key in self.keys() {
            if let Some(entry) = self.table.get_mut(key).filter(|entry| entry.item.definition.node == name) {
                entry.item.turning.sent = None;
            }
        }
    }

    /// Names a point of a host's body or target, given in its frame.
    pub fn add_point(&mut self, name: &str, node: &str, at: DVec3) {
        self.points.insert(name.into(), (node.into(), at));
    }

    /// The names given to [`Self::add_point`].
    pub fn point_names(&self) -> impl Iterator<Item = &str> {
        self.points.keys().map(String::as_str)
    }

    /// Whether none will move anything, unless it is told to or something else moves.
    pub fn is_idle(&self, clock: &Clock) -> bool {
        let runs = |name: &str| {
            self.get(name).is_some_and(|leader| {
                let has_moved = leader.phases.is_some_and(|phases| phases.from != phases.to);
                leader.is_fresh
                    || (has_moved && (leader.control.setting.on || leader.definition.over != Over::Time))
            })
        };
        let is_awaiting = self.peer.as_ref().is_some_and(|peer| peer.queue.pending().len() > 0);
        !is_awaiting
            && self.retired.is_empty()
            && !self.table.iter().any(|(_, entry)| entry.item.will_act(clock, runs))
    }

    pub fn hash_state(&self, hasher: &mut dyn Hasher, clock: &Clock) {
        for entry in self.keys().into_iter().filter_map(|key| self.table.get(key)) {
            entry.item.hash_state(hasher, clock);
        }
        self.blades.hash_state(hasher);
        if let Some(peer) = &self.peer {
            peer.hash_state(hasher);
            self.ownership.hash_state(hasher);
        }
    }

    /// What counts towards the memory limit.
    pub fn bytes(&self) -> usize {
        (self.table.len() + self.retired.len()) * (size_of::<Actuator>() + size_of::<Definition>())
            + self.sensors.len() * size_of::<Sensor>()
            + self.pending.len() * size_of::<Occurrence>()
    }

    pub fn unknown(&self, name: &str) -> Fault {
        let hint = match nearest(name, self.definitions().map(|definition| &*definition.name)) {
            Some(near) => format!("did you mean {near:?}?"),
            None => "it must be made before it is used, or it has been removed".into(),
        };
        Fault::new(format!("there is no actuator named {name:?}")).hint(hint)
    }

    fn get(&self, name: &str) -> Option<&Actuator> {
        Some(&self.table.get(self.table.find(name)?)?.item)
    }

    fn named(&mut self, name: &str) -> Result<(Key, &mut Actuator)> {
        let key = self.table.find(name).ok_or_else(|| self.unknown(name))?;
        Ok((key, &mut self.table.get_mut(key).expect("it has just been found").item))
    }

    fn commandable(&mut self, name: &str, value: f64) -> Result<&mut Actuator> {
        let (_, actuator) = self.switchable(name, "commanded")?;
        if value.is_nan() || value.abs() > MAX_LOAD {
            return Err(Fault::new(format!("{name:?} cannot be given the command {value:e}"))
                .hint("a command scales the output: 1 is full, and 0 is none"));
        }
        Ok(actuator)
    }

    fn switchable(&mut self, name: &str, verb: &str) -> Result<(Key, &mut Actuator)> {
        let (key, actuator) = self.named(name)?;
        match &actuator.definition.kind {
            ActuatorType::Spin(spin) if !spin.is_switchable => {
                Err(Fault::new(format!("the spin {name:?} cannot be {verb}"))
                    .hint("add `:switchable` to its `:mode`"))
            }
            _ => Ok((key, actuator)),
        }
    }

    fn announce(&mut self, key: Key, event: ActuatorEvent) {
        let actuator = self.table.get(key).map(|entry| entry.name.clone());
        self.pending.extend(actuator.map(|actuator| Occurrence { key, actuator, event }));
    }
}

/// An index from each unnamed body to the actuators or sensors on it, which are removed with it.
///
/// It pairs a body with a slot of a table. A pair stays until its body goes, so the slot may hold another by then.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Carried(BTreeSet<(BodyId, u32)>);

impl Carried {
    fn note(&mut self, carrier: Option<BodyId>, (slot, _): Key) {
        self.0.extend(carrier.map(|body| (body, slot)));
    }

    /// Forgets a body, and gives what it carried.
    fn take<T>(&mut self, body: BodyId, table: &SlotTable<T>, carrier: fn(&T) -> Option<BodyId>) -> Vec<Key> {
        let pairs = self.0.extract_if((body, 0)..=(body, u32::MAX), |_| true);
        let is_carried = |key: &Key| table.get(*key).is_some_and(|entry| carrier(&entry.item) == Some(body));
        pairs.filter_map(|(_, slot)| table.key_at(slot)).filter(is_carried).collect()
    }
}
