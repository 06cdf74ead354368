//! A record of who applied which load. A world keeps only the sum of the loads on each body, which cannot explain a
//! motion. So actions and actuators load bodies through a [`Ledger`], which keeps each load of the last step with its
//! cause.

use serde::{Deserialize, Serialize};

use super::{ActiveWorld, Axis, BodyId, JointId, Load, RapierWorld, Unsupported, Wrench};

/// The mean over a step of what one cause did to one body.
#[derive(Clone, Copy, Debug)]
pub struct Applied<'a, C> {
    pub cause: &'a C,
    pub body: BodyId,
    pub wrench: Wrench,
    pub kind: LoadKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoadKind {
    /// A force or a torque, which is known exactly.
    Push,
    /// It changed the body's velocities before the step began.
    Impulse,
    /// A motor's or a servo's, which the solver finds.
    Drive,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct LedgerEntry<C, L> {
    cause: C,
    body: BodyId,
    load: L,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct StepEntries<C> {
    pushes: Vec<LedgerEntry<C, Wrench>>,
    impulses: Vec<LedgerEntry<C, Wrench>>,
    /// Each set-point's shaft, and its share of the step.
    drives: Vec<LedgerEntry<C, (Axis, f64)>>,
}

impl<C> StepEntries<C> {
    const EMPTY: Self = Self { pushes: Vec::new(), impulses: Vec::new(), drives: Vec::new() };

    fn len(&self) -> usize {
        self.pushes.len() + self.impulses.len() + self.drives.len()
    }
}

/// The loads of the coming step and of the last, each with a cause `C`. They are double-buffered, so a steady step
/// allocates nothing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ledger<C> {
    coming: StepEntries<C>,
    last: StepEntries<C>,
    /// The length of the last step.
    dt: f64,
}

impl<C> Default for Ledger<C> {
    fn default() -> Self {
        Self { coming: StepEntries::EMPTY, last: StepEntries::EMPTY, dt: 0.0 }
    }
}

impl<C: Clone + PartialEq> Ledger<C> {
    /// Calls [`World::apply`], and records the load.
    #[inline]
    pub fn apply(&mut self, world: &mut ActiveWorld, cause: &C, body: BodyId, load: &Load, share: f64) {
        world.apply(body, load, share);
        self.note_load(world, cause, body, load, share);
    }

    /// Records a load that the world has already been given.
    #[inline]
    pub fn note_load(&mut self, world: &ActiveWorld, cause: &C, body: BodyId, load: &Load, share: f64) {
        match *load {
            Load::Wrench { arm, force, torque } => {
                self.note(cause, body, Wrench { force, torque, arm }.times(share))
            }
            Load::JointEffort { joint, effort } => {
                self.note_effort(world.own, cause, joint, effort * share);
            }
            Load::Motor { axis, .. } | Load::Servo { axis, .. } | Load::Pd { axis, .. } => {
                if world.is_own() {
                    self.note_drive(world.own, cause, body, axis, share);
                }
            }
            Load::Law { joint, .. } => self.note_drive(world.own, cause, body, Axis::Joint(joint), share),
        }
    }

    /// Records a wrench that reaches the body by some other way.
    #[inline]
    pub fn note(&mut self, cause: &C, body: BodyId, load: Wrench) {
        self.coming.pushes.push(LedgerEntry { cause: cause.clone(), body, load });
    }

    /// The same for a load of the last step.
    pub fn note_late(&mut self, cause: &C, body: BodyId, load: Wrench) {
        self.last.pushes.push(LedgerEntry { cause: cause.clone(), body, load });
    }

    /// The same for an effort along a joint, with its reaction.
    pub fn note_effort(&mut self, world: &RapierWorld, cause: &C, joint: JointId, effort: f64) {
        for (body, load) in world.effort_on_ends(joint, effort).into_iter().flatten() {
            self.note(cause, body, load);
        }
    }

    /// The same for a motor's or servo's set-point, whose effort is known only after the step.
    pub fn note_drive(&mut self, world: &RapierWorld, cause: &C, body: BodyId, axis: Axis, share: f64) {
        let load = (world.driven_axis(body, axis), share);
        self.coming.drives.push(LedgerEntry { cause: cause.clone(), body, load });
    }

    /// Calls [`World::impulse`], and records the impulse.
    pub fn impulse(
        &mut self,
        world: &mut ActiveWorld,
        cause: &C,
        body: BodyId,
        load: Wrench,
    ) -> Result<(), Unsupported> {
        world.impulse(body, load.force, load.torque)?;
        match self.coming.impulses.last_mut() {
            Some(last) if last.body == body && last.cause == *cause => last.load = last.load.plus(load),
            _ => self.coming.impulses.push(LedgerEntry { cause: cause.clone(), body, load }),
        }
        Ok(())
    }

    /// Swaps the buffers, once a step of `dt` has been taken.
    #[inline]
    pub fn finish_step(&mut self, dt: f64) {
        std::mem::swap(&mut self.coming, &mut self.last);
        self.coming.pushes.clear();
        self.coming.impulses.clear();
        self.coming.drives.clear();
        self.dt = dt;
    }

    /// The loads of the last step, some of them on bodies that have gone since. Motors are left out.
    pub fn pushes(&self) -> impl Iterator<Item = Applied<'_, C>> {
        let pushes = self.last.pushes.iter().map(|entry| (entry, entry.load, LoadKind::Push));
        let impulses = self
            .last
            .impulses
            .iter()
            .map(|entry| (entry, entry.load.times(self.dt.recip()), LoadKind::Impulse));
        pushes.chain(impulses).map(|(entry, wrench, kind)| Applied {
            cause: &entry.cause,
            body: entry.body,
            wrench,
            kind,
        })
    }

    /// The set-points of the last step in starting order, each with its shaft and the share that it asked for.
    pub fn drives(&self) -> impl DoubleEndedIterator<Item = (&C, BodyId, Axis, f64)> {
        self.last.drives.iter().map(|entry| (&entry.cause, entry.body, entry.load.0, entry.load.1))
    }

    pub fn entry_count(&self) -> usize {
        self.coming.len() + self.last.len()
    }

    pub fn bytes(&self) -> usize {
        self.entry_count() * size_of::<LedgerEntry<C, Wrench>>()
    }
}
