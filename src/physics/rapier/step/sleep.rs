//! Sleeping. An island sleeps as a whole, once all of it has been still for a while. It then costs nothing until
//! something comes near it or changes it, which wakes it.

use glam::DVec3;

use crate::physics::BodyId;
use crate::physics::rapier::RapierWorld;
use crate::physics::rapier::bodies::rigid::BodyMotion;

/// The speeds of a body's surface, in m/s, below which it is still. Each is low enough not to stop what only coasts.
const STILL_IN_CONTACT: f64 = 2e-3;
const STILL_AFLOAT: f64 = 1e-3;
const STILL_ON_JOINTS: f64 = 1e-4;
const STILL_ALONE: f64 = 1e-7;
/// For how many seconds, and at least for how many steps, it must have been still.
const DELAY: (f64, f64) = (0.5, 3.0);

impl RapierWorld {
    /// Makes a body take part in the coming step, and keeps it awake for a while.
    #[inline]
    pub(in crate::physics::rapier) fn wake(&mut self, body: BodyId) {
        if !self.state(body).is_fixed() {
            self.state_mut(body).still_for = 0.0;
            self.list_as_awake(body);
        }
    }

    #[inline]
    pub(in crate::physics::rapier) fn list_as_awake(&mut self, body: BodyId) {
        if !std::mem::replace(&mut self.state_mut(body).awake, true) {
            self.awake.push(body);
        }
    }

    /// For how long a body will have been still, if it ends this step with `motion`.
    fn stillness(&self, body: BodyId, motion: &BodyMotion) -> f64 {
        let state = self.state(body);
        let spin = motion.spin.length();
        let speed = (motion.velocity.length() + spin * state.reach).max(spin / 10.0);
        if speed >= STILL_IN_CONTACT || state.loaded {
            return 0.0;
        }
        let limit = match state.contacts {
            _ if !state.is_dynamic() => f64::MIN_POSITIVE,
            0 if self.softs.holds(body) => STILL_IN_CONTACT,
            0 if state.in_still_water => STILL_AFLOAT,
            0 if state.jointed => STILL_ON_JOINTS,
            0 => STILL_ALONE,
            _ => STILL_IN_CONTACT,
        };
        if speed < limit { state.still_for + self.dt } else { 0.0 }
    }

    pub(super) fn may_sleep(&self, body: BodyId, motion: &BodyMotion) -> bool {
        self.stillness(body, motion) >= DELAY.0.max(DELAY.1 * self.dt) && !self.softs.is_held_awake(body)
    }

    pub(super) fn put_to_sleep(&mut self) {
        let mut awake = std::mem::take(&mut self.awake);
        awake.retain(|&body| {
            let state = self.state(body);
            let sleeps = match state.is_dynamic() {
                // It may have been woken since its island was solved.
                true => state.moved_at == self.steps && state.outcome.falls_asleep && state.still_for > 0.0,
                false => state.is_fixed() || self.may_sleep(body, &state.motion),
            };
            let still_for = self.stillness(body, &state.motion);
            let state = self.state_mut(body);
            (state.awake, state.still_for) = (!sleeps, still_for);
            if sleeps {
                (state.motion.velocity, state.motion.spin, state.acceleration) =
                    (DVec3::ZERO, DVec3::ZERO, DVec3::ZERO);
            }
            !sleeps
        });
        self.awake = awake;
    }
}
