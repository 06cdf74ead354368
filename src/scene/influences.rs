//! The data behind `why`: every load on a body in the last step, by its source.
//!
//! Actions and actuators note their loads in ledgers as they apply them. Gravity, contacts, joints and fluids are
//! worked out on demand, from what the step left in the world.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::Actions;
use crate::actuators::Transmission;
use crate::lang::source::Span;
use crate::physics::{Applied, Axis, BodyId, Ledger, LoadKind, RapierWorld, World, WorldCause, Wrench};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum InfluenceSource {
    Gravity,
    Action,
    Actuator,
    Contact,
    Joint,
    Medium,
    Damping,
    Other,
}

impl InfluenceSource {
    /// As `why` gives it.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Gravity => "gravity",
            Self::Action => "action",
            Self::Actuator => "actuator",
            Self::Contact => "contact",
            Self::Joint => "joint",
            Self::Medium => "medium",
            Self::Damping => "damping",
            Self::Other => "other",
        }
    }
}

/// The mean load of one source on one body over the last step, in the world's frame.
#[derive(Clone, Debug)]
pub struct Influence {
    pub body: BodyId,
    pub source: InfluenceSource,
    /// The name of the actuator, the other body, the joint or the medium.
    pub label: Option<Arc<str>>,
    /// The place of an action. Its source may have been unloaded since.
    pub span: Option<Span>,
    pub force: DVec3,
    /// About the centre of mass.
    pub torque: DVec3,
    /// Where the force acts, with the body where it is now. A pure torque has no point, nor has a load that
    /// is spread over the body, gravity apart.
    pub point: Option<DVec3>,
}

/// The source of a load, by which loads are summed.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Cause {
    source: InfluenceSource,
    label: Option<Arc<str>>,
    span: Option<Span>,
}

impl Cause {
    fn action(span: &Span) -> Self {
        Self { source: InfluenceSource::Action, label: None, span: Some(*span) }
    }

    fn actuator(name: &Arc<str>) -> Self {
        Self { source: InfluenceSource::Actuator, label: Some(name.clone()), span: None }
    }

    fn of(world_cause: WorldCause, world: &RapierWorld) -> Self {
        let (source, label) = match world_cause {
            WorldCause::Gravity => (InfluenceSource::Gravity, None),
            WorldCause::Fluids(media) if media.is_empty() => (InfluenceSource::Medium, Some("air".into())),
            WorldCause::Fluids(media) => (InfluenceSource::Medium, Some(media.join(", ").into())),
            WorldCause::Damping => (InfluenceSource::Damping, None),
            WorldCause::Contact(other) => {
                (InfluenceSource::Contact, world.contains(other).then(|| world.name(other).into()))
            }
            WorldCause::Joint(joint) => (InfluenceSource::Joint, Some(world.joint_name(joint).into())),
            WorldCause::Coupling(id) if world.was_driven(id) => {
                let actuator =
                    world.coupling_name(id).and_then(|name| name.strip_suffix(Transmission::SUFFIX));
                (InfluenceSource::Actuator, actuator.map(Into::into))
            }
            WorldCause::Coupling(id) => (InfluenceSource::Joint, world.coupling_name(id).map(Into::into)),
            WorldCause::Lock => (InfluenceSource::Joint, Some("lock".into())),
            WorldCause::Other => (InfluenceSource::Other, None),
        };
        Self { source, label, span: None }
    }

    fn acting(self, world: &dyn World, body: BodyId, Wrench { force, torque, arm }: Wrench) -> Influence {
        let Self { source, label, span } = self;
        let is_spread =
            matches!(source, InfluenceSource::Medium | InfluenceSource::Damping | InfluenceSource::Other);
        let point = (force != DVec3::ZERO && !is_spread).then(|| world.center_of_mass(body) + arm.as_dvec3());
        // Adding zero makes -0.0 into 0.0.
        Influence { body, source, label, span, force: force + 0.0, torque: torque + 0.0, point }
    }
}

/// The loads that scripts and actuators apply: an action's by its place, and an actuator's by its name.
///
/// An action that pushes for a whole step is left out for speed, since it holds its load itself.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ledgers {
    pub actions: Ledger<Span>,
    pub actuators: Ledger<Arc<str>>,
}

impl Ledgers {
    /// Closes the accounts of a step of `dt` that has just been taken.
    #[inline]
    pub fn finish_step(&mut self, dt: f64) {
        self.actions.finish_step(dt);
        self.actuators.finish_step(dt);
    }

    /// All that acted on a body, in the order of [`InfluenceSource`]. Only what was applied is known of a host's world,
    /// for which `own` is `None`.
    pub fn on(
        &self,
        actions: &Actions,
        world: &dyn World,
        own: Option<&RapierWorld>,
        body: BodyId,
    ) -> Vec<Influence> {
        let (mut causes, mut applied) = (Vec::new(), Vec::new());
        self.visit(
            actions,
            own,
            |on| on == body,
            |giver, _, kind, load| {
                causes.push(giver);
                applied.push((kind, load));
            },
        );
        let own = own.map(|world| {
            world
                .attribute_forces(body, &mut applied)
                .into_iter()
                .map(|(world_cause, load)| (Cause::of(world_cause, world), load))
        });
        let mut sums = IndexMap::<Cause, Wrench, FxBuildHasher>::default();
        let applied = causes.into_iter().zip(applied.iter().map(|&(_, load)| load));
        for (giver, load) in applied.chain(own.into_iter().flatten()) {
            sums.entry(giver).and_modify(|sum| *sum = sum.plus(load)).or_insert(load);
        }
        sums.retain(|_, load| !load.is_zero());
        sums.sort_by(|a, _, b, _| a.source.cmp(&b.source));
        sums.into_iter().map(|(giver, load)| giver.acting(world, body, load)).collect()
    }

    /// Passes every load of an action or an actuator, on any body, in one pass over them.
    #[cfg(any(feature = "export", test))]
    pub fn each_applied(&self, actions: &Actions, world: &RapierWorld, mut take: impl FnMut(Influence)) {
        self.visit(
            actions,
            Some(world),
            |body| world.contains(body),
            |giver, body, _, load| take(giver.acting(world, body, load)),
        );
    }

    fn visit(
        &self,
        actions: &Actions,
        own: Option<&RapierWorld>,
        wants: impl Fn(BodyId) -> bool,
        mut take: impl FnMut(Cause, BodyId, LoadKind, Wrench),
    ) {
        let counts = |body, load: &Wrench| wants(body) && !load.is_zero();
        for Applied { cause, body, wrench, kind } in
            self.actions.pushes().filter(|load| counts(load.body, &load.wrench))
        {
            take(Cause::action(cause), body, kind, wrench);
        }
        for action in actions.ids().map(|id| &actions.pool[id]) {
            if let Some((body, load)) = action.held_load().filter(|(body, load)| counts(*body, load)) {
                take(Cause::action(&action.span), body, LoadKind::Push, load);
            }
        }
        for Applied { cause, body, wrench, kind } in
            self.actuators.pushes().filter(|load| counts(load.body, &load.wrench))
        {
            take(Cause::actuator(cause), body, kind, wrench);
        }
        let Some(world) = own else { return };
        for ((body, axis), holders) in self.holders() {
            let held: f64 = holders.iter().map(|(_, share)| share).sum();
            for (end, load) in
                world.drive_on_ends(body, axis).into_iter().flatten().filter(|(end, load)| counts(*end, load))
            {
                for (giver, share) in &holders {
                    take(giver.clone(), end, LoadKind::Drive, load.times(share / held));
                }
            }
        }
    }

    /// The motors and servos that drove each shaft, with their shares of the step. The newest has priority, and each
    /// older one gets what is left. Actuators count as newer than actions.
    fn holders(&self) -> impl Iterator<Item = ((BodyId, Axis), Vec<(Cause, f64)>)> {
        let actions =
            self.actions.drives().map(|(span, body, axis, share)| (Cause::action(span), body, axis, share));
        let actuators = self
            .actuators
            .drives()
            .map(|(name, body, axis, share)| (Cause::actuator(name), body, axis, share));
        let mut shafts = BTreeMap::<BodyId, Vec<(Axis, Vec<(Cause, f64)>)>>::new();
        for (giver, body, axis, share) in actions.chain(actuators).rev() {
            let axes = shafts.entry(body).or_default();
            let index = axes.iter().position(|(known, _)| *known == axis).unwrap_or_else(|| {
                axes.push((axis, Vec::new()));
                axes.len() - 1
            });
            let holders = &mut axes[index].1;
            let share = share.min(1.0 - holders.iter().map(|(_, share)| share).sum::<f64>());
            if share > 1e-12 {
                holders.push((giver, share));
            }
        }
        shafts
            .into_iter()
            .flat_map(|(body, axes)| axes.into_iter().map(move |(axis, holders)| ((body, axis), holders)))
    }

    pub fn entry_count(&self) -> usize {
        self.actions.entry_count() + self.actuators.entry_count()
    }

    pub(super) fn bytes(&self) -> usize {
        self.actions.bytes() + self.actuators.bytes()
    }
}
