//! Learning what a host has done to its world since it was last lent.

use std::mem::take;

use super::HostWorld;
use super::adapter::Adapter;
use super::step::{CallKind, Hosted};
use super::touches::HostContacts;
use crate::physics::{BodyId, StepReport, Unsupported};

impl<W: HostWorld + ?Sized> Adapter<'_, W> {
    /// Learns what the host has removed and added, and what came of its step.
    pub(in crate::runtime) fn catch_up(&mut self, kind: CallKind, report: &mut StepReport) {
        self.find_removed();
        report.removed.append(&mut self.state.registry.departed);
        self.forget(&report.removed);
        if let Some(dt) = self.state.unmeasured {
            // A step that was measured before the host took it would be lost.
            let is_taken = kind == CallKind::Step || self.has_moved();
            if is_taken {
                self.measure(dt);
            }
            if is_taken || !self.state.has_found_changes {
                self.find_changes(report);
            }
        }
        report.crossings.append(&mut self.state.zones.crossings);
        let Hosted { registry, histories, follows_all, .. } = &mut *self.state;
        for body in take(&mut registry.arrived) {
            if *follows_all && registry.key(body).is_some_and(|key| !self.world.is_fixed(key)) {
                histories.follow(body);
            }
        }
    }

    /// Moves the bodies that the host has removed to the registry's `departed`.
    pub(super) fn find_removed(&mut self) {
        let (registry, mut gone) = (&mut self.state.registry, Vec::new());
        match self.world.take_removed(&mut |key| gone.extend(registry.find_key(key).map(|body| (key, body))))
        {
            // A key may have been given to a new body since.
            Ok(()) => gone
                .iter()
                .filter(|(key, _)| !self.world.contains(*key))
                .for_each(|(_, body)| registry.remove(*body)),
            Err(Unsupported) => registry.retain(|key| self.world.contains(key)),
        }
    }

    pub(in crate::runtime) fn forget(&mut self, bodies: &[BodyId]) {
        if !bodies.is_empty() {
            let Hosted { registry, histories, zones, moves, made, .. } = &mut *self.state;
            for &body in bodies {
                histories.forget(body);
                moves.forget(body);
                made.forget(body);
            }
            zones.forget(|body| registry.key(body).is_some());
        }
    }

    fn has_moved(&self) -> bool {
        let Hosted { registry, histories, .. } = &*self.state;
        histories
            .iter()
            .any(|(body, history)| registry.key(body).is_some_and(|key| history.has_moved(self.world, key)))
    }

    fn measure(&mut self, dt: f64) {
        let Hosted { registry, histories, credits, .. } = &mut *self.state;
        for (body, history) in histories.iter_mut() {
            registry.key(body).inspect(|&key| history.end_step(self.world, key, dt));
        }
        for (body, work) in credits.drain(..) {
            histories.get_mut(body).into_iter().for_each(|history| history.credit(work, dt));
        }
        self.measure_motors(dt);
        self.state.unmeasured = None;
    }

    /// Finds new contacts and crossings of zones. It is idempotent.
    fn find_changes(&mut self, report: &mut StepReport) {
        let Hosted { registry, touches, .. } = &mut *self.state;
        if let Some([now, before]) = touches {
            std::mem::swap(now, before);
            if now.update(before, self.world, registry, report).is_err() {
                *touches = None;
            }
        }
        report.contacts.iter_mut().for_each(|contact| contact.impulse += self.impulse_to_come(contact));
        self.review_zones();
        self.state.has_found_changes = true;
    }

    /// Starts or stops tracking contacts. Those that exist at the start make no event.
    pub(in crate::runtime) fn watch_contacts(&mut self, is_wanted: bool) -> Result<(), Unsupported> {
        if !is_wanted {
            self.state.touches = None;
        } else if self.state.touches.is_none() {
            self.state.touches =
                Some([HostContacts::read(self.world, &self.state.registry)?, HostContacts::default()]);
        }
        Ok(())
    }
}
