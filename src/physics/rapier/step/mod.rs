//! One step of the world, in stages: loads, the broad phase, the islands, and then events and sleeping. [`islands`]
//! finds the bodies that act on each other, and each [`island`] crosses the step by itself, in as many
//! [`inner_steps`] as it needs. [`joint_rows`], [`coupling_rows`], [`contact_rows`] and [`rolling_rows`] state its
//! constraints for the [`solver`], and [`impacts`] is its continuous collision detection (CCD).

mod armature;
mod contact_rows;
mod coupling_links;
mod coupling_rows;
mod impacts;
mod impulses;
mod inner_steps;
pub mod island;
mod islands;
mod joint_impulses;
pub mod joint_rows;
mod kinematic;
mod light_links;
#[cfg(feature = "parallel")]
mod parallel;
mod projection;
mod rolling_rows;
mod sleep;
pub mod solver;
mod supports;

pub use self::islands::Scratch;
use super::RapierWorld;
use super::bodies::loads::StepLoad;
use super::bodies::state::{BodyState, StepOutcome, is_sane};
use super::contacts::touches::RELEASE;
use crate::physics::{BodyId, Screw, StepReport, World};

impl RapierWorld {
    pub(super) fn advance(&mut self, dt: f64, report: &mut StepReport) {
        report.clear();
        self.carry_mechanisms();
        (self.dt, self.steps) = (dt, self.steps + 1);
        self.traces.begin_step(self.gravity);
        let mut scratch = self.scratch.0.take().unwrap_or_default();

        // Loads: motors, scripts, characters and fluids.
        self.reflect_inertias();
        self.plan_reaches();
        self.engage_drives();
        self.gather_loads(report);
        let mut characters = self.move_characters();
        self.launch_towards_targets();
        self.report_runaways(report);
        self.add_steady_pushes();
        self.load_with_fluids();
        self.lend_characters(&characters);

        // The broad phase, and then the narrow phase and the solver, island by island.
        self.sweep_bodies();
        self.find_new_pairs(report);
        self.model_character_contacts(&characters);
        self.solve_islands(&mut scratch, report);
        self.move_bodies(report);
        self.land_on_targets();
        self.keep_riders_down(&mut characters);

        // Events, work and sleeping.
        self.follow_kinematic_bodies(&mut scratch);
        self.credit_drives();
        self.credit_coupling_drives();
        self.follow_softs(report);
        if !self.awake.is_empty() || !self.placed.is_empty() {
            self.update_touches(&scratch.near, &characters.kicks, report);
        }
        self.update_zones(report);
        self.update_particle_filters();
        self.end_step();
        self.take_back_characters(&characters);
        self.update_cameras(dt);
        self.scratch.0 = Some(scratch);
    }

    /// The body's state, once it is listed as bearing a load in the coming step.
    #[inline]
    pub(super) fn mark_loaded(&mut self, body: BodyId) -> &mut BodyState {
        let state = &mut self.states[body.index as usize];
        if !std::mem::replace(&mut state.loaded, true) {
            self.loaded.push(body);
        }
        state
    }

    fn gather_loads(&mut self, report: &mut StepReport) {
        for body in self.were_loaded.drain(..) {
            let state = &mut self.states[body.index as usize];
            if state.id == Some(body) && !state.loaded {
                state.loads.take(&mut state.load);
                (state.power, state.load) = (0.0, StepLoad::default());
            }
        }
        for place in 0..self.loaded.len() {
            let (body, dt) = (self.loaded[place], self.dt);
            if self.contains(body) {
                let state = self.state_mut(body);
                let (now, before) = (&state.motion, &state.before);
                let changes = [now.center - before.center, now.velocity - before.velocity];
                let is_free = state.is_dynamic() && !state.jointed && state.contacts == 0;
                if is_free && state.loads.proves_too_stiff(changes, state.inertia.mass, dt) {
                    report.undersampled.push(body);
                }
                if !state.loads.take(&mut state.load) {
                    report.overloaded.push(body);
                }
                state.power = 0.0;
                self.wake(body);
            }
        }
        self.awake.retain(|&body| self.states[body.index as usize].id == Some(body));
    }

    fn report_runaways(&mut self, report: &mut StepReport) {
        for body in std::mem::take(&mut self.runaways) {
            report.quarantined.extend(self.contains(body).then_some(body));
        }
    }

    /// Adds a load for this step that is no script's, and so counts as no work and keeps nothing awake.
    pub(super) fn add_own_load(&mut self, body: BodyId, load: Screw) {
        let ramp = &mut self.state_mut(body).load.ramp;
        ramp.mean = ramp.mean + load;
        self.were_loaded.push(body);
    }

    /// Adds to the outcome of a body's step, which is dropped if its island is solved again.
    fn credit_winch(&mut self, body: Option<BodyId>, work: f64) {
        if let Some(body) = body.filter(|_| work.is_finite()) {
            self.state_mut(body).outcome.winch_work += work;
        }
    }

    /// The mean of [`Self::load_on`] a body, with its pulses.
    #[inline]
    pub(super) fn mean_load_on(&self, body: BodyId) -> Screw {
        self.load_on(body).mean + self.state(body).load.pulses
    }

    /// Sets each awake body's speculative margin, and sweeps its boxes through the step.
    fn sweep_bodies(&mut self) {
        for place in 0..self.awake.len() {
            let body = self.awake[place];
            let acceleration = match self.state(body).is_dynamic() {
                true => self.mean_load_on(body).linear.length() / self.state(body).inertia.mass,
                false => 0.0,
            };
            let state = &mut self.states[body.index as usize];
            // Joints may hold a body against a load that would otherwise throw it far.
            let fall = (acceleration * self.dt * self.dt).min(state.reach);
            state.slack = RELEASE + fall + if state.skin > 0.0 { super::character::PUSHING_GAP } else { 0.0 };
            self.broad_phase.sweep(body, state, self.dt);
        }
    }

    /// Gives every awake body the outcome of the step, and credits it with the work of its loads.
    fn move_bodies(&mut self, report: &mut StepReport) {
        let (dt, first_runaway) = (self.dt, report.quarantined.len());
        for &body in &self.awake {
            let state = &mut self.states[body.index as usize];
            if !state.is_dynamic() {
                let (mut end, turn) = (state.motion, state.motion.spin * dt);
                end.coast(dt);
                let turned = [end.rotation.conjugate() * turn, turn];
                state.outcome = StepOutcome { end, turned, ..StepOutcome::default() };
            }
            let (before, StepOutcome { end, turned, .. }) = (state.motion, state.outcome);
            if !is_sane(&end) {
                report.quarantined.push(body);
                continue;
            }
            (state.before, state.motion, state.moved_at) = (before, end, self.steps);
            state.acceleration = (end.velocity - before.velocity) / dt;
            state.turned = [state.turned[0] + turned[0], state.turned[1] + turned[1]];
            state.inner_steps = state.outcome.inner_steps;
            if (end.center, end.rotation) != (before.center, before.rotation) {
                state.position = end.center - end.rotation * state.local_center;
                self.broad_phase.place(body, state);
            }
            if state.loaded {
                let (ramp, correction) = (&state.load.ramp, state.load.correction(dt));
                let work = ramp.mean.linear.dot(end.center - before.center)
                    + ramp.mean.angular.dot(turned[1])
                    + correction.linear.dot(before.velocity)
                    + correction.angular.dot(before.spin)
                    + state.outcome.pulse_work;
                (state.work, state.power) = (state.work + work, work / dt);
            }
            if state.outcome.winch_work != 0.0 {
                state.work += state.outcome.winch_work;
                state.power += state.outcome.winch_work / dt;
                // That is what takes the power back to zero in the next step.
                self.were_loaded.push(body);
            }
        }
        for &body in &report.quarantined[first_runaway..] {
            self.freeze(body);
        }
    }

    /// Puts still islands to sleep, and readies the lists for the next step.
    fn end_step(&mut self) {
        self.put_to_sleep();
        for &body in &self.loaded {
            let state = &mut self.states[body.index as usize];
            state.loaded = false;
            state.loads.pulses.clear();
        }
        self.were_loaded.append(&mut self.loaded);
        for body in self.placed.drain(..) {
            let state = &mut self.states[body.index as usize];
            (state.placed, state.is_pinned) = (false, false);
        }
    }
}
