//! The actuators' part of a step: loads before the world moves, and readings after.

use std::f64::consts::TAU;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::actuator::{Actuator, Output};
use super::host::Host;
use super::node::{Blocker, NodeResolver, Points};
use super::sweep::{self, ProfileSweep};
use super::{Actuators, Occurrence};
use crate::actuators::network::Ownership;
use crate::actuators::{ActuatorEvent, ActuatorType, Over};
use crate::physics::{ActiveWorld, Axis, BodyId, Key, Ledger, Load, ShaftRef, SlotTable};
use crate::schedule::Clock;

/// The most `:stroke` events that one actuator sends in a step.
const MAX_STROKES: f64 = 64.0;

/// The context in which actuators run for one step.
pub(super) struct StepContext<'a> {
    pub world: ActiveWorld<'a>,
    pub host: &'a dyn Host,
    pub points: &'a Points,
    pub ownership: &'a Ownership,
    pub clock: &'a Clock,
    pub ledger: &'a mut Ledger<Arc<str>>,
}

impl StepContext<'_> {
    /// Loads a body for the whole step, in the name of an actuator.
    pub fn apply(&mut self, name: &Arc<str>, body: BodyId, load: Load) {
        self.ledger.apply(&mut self.world, name, body, &load, 1.0);
    }

    pub fn resolver(&self) -> NodeResolver<'_> {
        NodeResolver { world: &*self.world, own: self.world.own, host: self.host, points: self.points }
    }
}

impl Actuators {
    /// Hands the world and the host's targets their loads for the coming step.
    pub fn act(
        &mut self,
        world: &mut ActiveWorld,
        host: &dyn Host,
        clock: &Clock,
        ledger: &mut Ledger<Arc<str>>,
    ) {
        if self.order.is_empty() {
            self.sort();
        }
        self.keep_shared_time(clock);
        let (points, ownership) = (&self.points, &self.ownership);
        let context = &mut StepContext { world: world.reborrow(), host, points, ownership, clock, ledger };
        place_shafts(&mut self.table, &self.order, context);
        for mut actuator in std::mem::take(&mut self.retired) {
            if let ActuatorType::Spin(_) = actuator.definition.kind {
                actuator.abandon_spin(context);
            } else if let Ok(sweep) = self.sweep(&actuator, context) {
                // It has been removed, so its errors are not reported.
                let _ = actuator.act(context, sweep, &mut |_| {});
                self.blades.gather(None, &mut actuator);
            }
        }
        for &key in &self.order {
            let Some(sweep) = self.table.get(key).map(|entry| self.sweep(&entry.item, context)) else {
                continue;
            };
            let Some(entry) = self.table.get_mut(key) else { continue };
            let (name, actuator) = (&entry.name, &mut entry.item);
            let mut tell = |event| self.pending.push(Occurrence { key, actuator: name.clone(), event });
            actuator.measure_late(context);
            actuator.output = Output { power: actuator.output.power, ..Output::default() };
            actuator.control.close(clock, clock.end);
            if sweep.is_err() {
                (actuator.x, actuator.phases) = (None, None);
            }
            let blocker = sweep.and_then(|sweep| actuator.act(context, sweep, &mut tell)).err();
            if let Some(blocker) = &blocker
                && blocker.hint.is_some()
                && actuator.blocker.as_ref() != Some(blocker)
            {
                self.unreported.push((key, blocker.clone()));
            }
            actuator.control.segments.clear();
            (actuator.blocker, actuator.shots) = (blocker, Default::default());
            (actuator.is_fresh, actuator.restarts) = (false, false);
            self.blades.gather(Some(key), actuator);
        }
        self.blades.push(&mut self.table, context, &mut self.unreported);
        // These come last, so that the others find the bodies as they were, and no impulse disturbs them.
        self.override_shafts(world, clock);
    }

    /// Of two unstoppable spins on one body, the later has it.
    fn override_shafts(&mut self, world: &mut ActiveWorld, clock: &Clock) {
        for &key in self.order.iter().rev() {
            if let Some(entry) = self.table.get_mut(key) {
                entry.item.turning.claim_shaft(&mut self.claims);
            }
        }
        self.claims.clear();
        for &key in &self.order {
            if let Some(entry) = self.table.get_mut(key) {
                entry.item.turning.override_shaft(world.own, clock.dt());
            }
        }
    }

    /// Reads what the step came to, and gathers its events. Call it before the clock moves on.
    pub fn measure(&mut self, world: &mut ActiveWorld, clock: &Clock, ledger: &mut Ledger<Arc<str>>) {
        // Overrides on one body are undone in reverse order.
        for &key in self.order.iter().rev() {
            let Some(entry) = self.table.get_mut(key) else { continue };
            let actuator = &mut entry.item;
            let was_stalled = actuator.turning.state.stalled;
            actuator.measure(world, clock.dt());
            actuator.measure_shaft(world, clock, ledger);
            if actuator.turning.state.stalled && !was_stalled {
                let actuator = entry.name.clone();
                self.pending.push(Occurrence { key, actuator, event: ActuatorEvent::Stall });
            }
        }
        std::mem::swap(&mut self.pending, &mut self.occurrences);
        self.pending.clear();
    }

    /// Sorts topologically, so that each actuator runs after the one whose phase it follows. Cycles are refused at
    /// load.
    fn sort(&mut self) {
        let leader = |key| match &self.table.get(key)?.item.definition.over {
            Over::Phase(name) => self.table.find(name),
            _ => None,
        };
        let (mut depths, mut order) = (FxHashMap::<Key, usize>::default(), self.table.keys());
        for &key in &order {
            let chain = std::iter::successors(Some(key), |&key| leader(key)).take(order.len());
            let unknown: Vec<Key> = chain.take_while(|key| !depths.contains_key(key)).collect();
            for &key in unknown.iter().rev() {
                let above = leader(key).and_then(|leader| depths.get(&leader));
                depths.insert(key, above.map_or(0, |depth| depth + 1));
            }
        }
        order.sort_by_key(|key| depths[key]);
        self.order = order;
    }

    /// The interval that an actuator's x will cover in the coming step.
    fn sweep(&self, actuator: &Actuator, context: &StepContext) -> Result<ProfileSweep, Blocker> {
        match &actuator.definition.over {
            Over::Time => Ok(ProfileSweep::default()),
            Over::Angle { shaft, turns } => {
                let named = shaft_named(&context.world, shaft)?;
                let message = "this world cannot tell how far a shaft has turned";
                let refused = |_| Blocker::new(message, "its host can give a sensor");
                let shaft = context.world.shaft(named).map_err(refused)?;
                let [from, to] =
                    [0.0, context.clock.dt()].map(|dt| (shaft.angle + shaft.speed * dt) / (TAU * turns));
                // Another body of the same name has an angle of its own.
                let body = Some(named.body);
                let is_continuous = actuator.phases.is_some_and(|last| last.body == body);
                Ok(ProfileSweep { is_continuous, body, ..ProfileSweep::whole(from, to) })
            }
            Over::Phase(name) => {
                let leader = self.get(name).ok_or_else(|| Blocker::missing("actuator", name))?;
                leader.phases.ok_or_else(|| Blocker { message: format!("{name:?} has no phase"), hint: None })
            }
            Over::Sensor(name) => {
                let x = match self.sensors.find(name).and_then(|key| self.sensors.get(key)) {
                    Some(entry) => entry.item.reading,
                    None => Some(context.host.sense(name).ok_or_else(|| Blocker::missing("sensor", name))?),
                };
                match x {
                    Some(x) if x.is_finite() => Ok(ProfileSweep::whole(actuator.x.unwrap_or(x), x)),
                    Some(x) => Err(Blocker::new(
                        format!("the sensor {name:?} gives {x}"),
                        "it must give a finite number",
                    )),
                    None => Err(Blocker { message: format!("the sensor {name:?} fails"), hint: None }),
                }
            }
        }
    }
}

/// A shaft that is put at an angle has not turned through those between, so its followers start afresh.
fn place_shafts(table: &mut SlotTable<Actuator>, order: &[Key], context: &mut StepContext) {
    for &key in order {
        let Some(body) = table.get(key).and_then(|entry| entry.item.place_shaft(context)) else { continue };
        for &key in order {
            if let Some(entry) = table.get_mut(key)
                && let Over::Angle { shaft, .. } = &entry.item.definition.over
                && shaft_named(&context.world, shaft).is_ok_and(|shaft| shaft.body == body)
            {
                entry.item.x = None;
            }
        }
    }
}

fn shaft_named(world: &ActiveWorld, name: &str) -> Result<ShaftRef, Blocker> {
    let of_joint = || {
        let joint = world.own.find_joint(name)?;
        Some(ShaftRef { body: world.own.joint_settings(joint).body, axis: Axis::Joint(joint) })
    };
    let of_body = world.find(name).map(|body| ShaftRef { body, axis: Axis::Own });
    of_body.or_else(of_joint).ok_or_else(|| Blocker::missing("body", name))
}

impl Actuator {
    fn act(
        &mut self,
        context: &mut StepContext,
        mut sweep: ProfileSweep,
        tell: &mut dyn FnMut(ActuatorEvent),
    ) -> Result<(), Blocker> {
        let definition = &*self.definition;
        let is_predicted = matches!(definition.over, Over::Angle { .. } | Over::Phase(_));
        if is_predicted {
            let origin =
                if self.restarts { *self.origin.insert(sweep.from) } else { self.origin.unwrap_or(0.0) };
            (sweep.from, sweep.to) = (sweep.from - origin, sweep.to - origin);
        }
        sweep.is_continuous &= self.x.is_some() && !self.restarts;
        let mut due = sweep::read(definition, &mut self.control.segments, sweep);
        if is_predicted {
            due = self.ledger.balance(definition, &self.control.segments, sweep, due);
        }
        self.follow(sweep, tell);
        due.firings += self.shots.firings;
        due.strength += self.shots.strength;
        self.output.value = due.level + due.strength;
        self.load(context, due)
    }

    /// Notes where the step takes the profile, and tells of its strokes and its end.
    fn follow(&mut self, mut sweep: ProfileSweep, tell: &mut dyn FnMut(ActuatorEvent)) {
        let (definition, segments) = (&*self.definition, &self.control.segments);
        let running = || segments.iter().filter(|segment| segment.setting.on);
        let mut strokes = 0.0;
        if definition.over == Over::Time {
            strokes =
                running().map(|segment| segment.times()).map(|[a, b]| sweep::strokes(definition, a, b)).sum();
            // A phase that has gone back to its start is followed from there.
            let last_start =
                segments.iter().rposition(|segment| segment.setting.on && segment.setting.ran == 0);
            let first = last_start.map(|index| &segments[index]).or_else(|| running().next());
            let to = segments.last().map_or(0.0, |last| last.times()[1]);
            sweep = match first.zip(running().next_back()) {
                Some((first, last)) => ProfileSweep {
                    from: first.times()[0],
                    to,
                    parts: [first.parts[0], last.parts[1]],
                    is_continuous: false,
                    body: None,
                },
                None => ProfileSweep { is_continuous: false, ..ProfileSweep::whole(to, to) },
            };
        } else if running().next().is_some() {
            // Counting on from the last prediction leaves no gap, and no overlap.
            let from = self.x.filter(|_| sweep.is_continuous).unwrap_or(sweep.from);
            strokes = sweep::strokes(definition, from, sweep.to);
        }
        (0..strokes.min(MAX_STROKES) as u32).for_each(|_| tell(ActuatorEvent::Stroke));
        let [from, to] = [sweep.from, sweep.to].map(|x| sweep::phase(definition, x));
        (self.x, self.phases) = (Some(sweep.to), Some(ProfileSweep { from, to, ..sweep }));
        if running().next().is_some() {
            let is_done = sweep::is_done(definition, sweep.to);
            if !std::mem::replace(&mut self.is_done, is_done) && is_done {
                tell(ActuatorEvent::Done);
            }
        }
    }
}
