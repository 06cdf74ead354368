//! Island building: a search of the graph of bodies, joints and near contacts, from each awake body.
//!
//! An island is found from where its bodies are expected to go. A bounce or a joint can take one elsewhere, and into
//! something that was left out. So results are kept aside, and an island that has strayed onto anything is solved
//! again together with it. So is one in which a joint has broken, without that joint.

use glam::DVec3;

use super::contact_rows::{IslandPair, margin};
use super::island::{Island, IslandBody};
use super::joint_rows::IslandJoint;
use crate::physics::rapier::RapierWorld;
use crate::physics::rapier::bodies::loads::LoadRamp;
use crate::physics::rapier::bodies::state::{StepOutcome, is_sane};
use crate::physics::rapier::contacts::pair::ContactLoad;
use crate::physics::rapier::joints::JointMemory;
use crate::physics::rapier::joints::drives::MotorTarget;
use crate::physics::rapier::joints::equations::{JointFrame, Linkage, turn_x_to};
use crate::physics::{BodyId, CouplingId, JointId, JointKind, Screw, StepReport, World};
use rapier3d::parry::bounding_volume::BoundingVolume;

const MAX_PASSES: usize = 8;
/// How far a body may drift before the broad phase is queried again, as a fraction of its thickness.
const MAX_DRIFT: f64 = 0.02;
/// An island of more bodies than this is costly to solve again, and so is allowed a greater drift.
const LARGE_ISLAND: usize = 32;
const MAX_DRIFT_IF_LARGE: f64 = 0.5;
/// The half-life, in seconds, of an island's need for inner steps.
const HALF_LIFE: f64 = 0.01;
/// The same for a free mechanism, which should keep one length of inner step through its whole cycle.
const FREE_HALF_LIFE: f64 = 8.0;

/// Scratch buffers that are kept between steps only for their capacity. A clone starts with none.
#[derive(Default)]
pub struct Scratch(pub(super) Option<Box<IslandSearch>>);

impl Clone for Scratch {
    fn clone(&self) -> Self {
        Self(None)
    }
}

#[derive(Default)]
pub struct IslandSearch {
    pub island: Island,
    #[cfg(feature = "parallel")]
    pub batch: Vec<Island>,
    /// By the index of the body.
    marks: Vec<BodyMark>,
    /// The number of the search with which this pass began.
    pub(super) pass: u64,
    /// The pairs whose shapes have come near enough to touch in this step.
    pub near: Vec<u32>,
    /// The joints that have been solved in this step, each with its reading at the end of it.
    pub readings: Vec<(JointId, f64)>,
    /// The couplings that the search of one island has met.
    pub(super) couplings: Vec<CouplingId>,
    strayed: Vec<BodyId>,
    overloaded: Vec<(JointId, f64)>,
    seeds: Vec<BodyId>,
}

#[derive(Clone, Copy, Default)]
struct BodyMark {
    /// The last search that visited the body, and its index in that island.
    search: u64,
    place: usize,
    /// The last step in which it strayed, and how far.
    stray: (u64, f64),
}

impl RapierWorld {
    pub(super) fn solve_islands(&mut self, search: &mut IslandSearch, report: &mut StepReport) {
        search.near.clear();
        search.readings.clear();
        self.begin_pass(search);
        self.wake_what_is_reached(search);

        // Soft bodies go first, and with them the mechanisms that have to keep in step with them.
        self.begin_pass(search);
        let partners = self.prepare_softs();
        if partners.is_empty() {
            self.step_softs(None);
        } else {
            self.gather(search, &partners);
            self.step_softs(Some(&mut search.island));
            self.keep_outcome(search, report);
        }
        #[cfg(feature = "parallel")]
        if rayon::current_num_threads() > 1 {
            self.solve_in_parallel(search, report);
        }
        let mut next = 0;
        while let Some(&body) = self.awake.get(next) {
            self.solve_from(search, body, report);
            next += 1;
        }

        for pass in 1..=MAX_PASSES {
            let mut seeds = std::mem::take(&mut search.seeds);
            for (joint, force) in search.overloaded.drain(..) {
                if self.contains_joint(joint) {
                    // A spring cannot have stopped anything dead, so its step stands.
                    let is_rigid = self.joint(joint).settings.kind.linkage() != Linkage::Elastic;
                    seeds.extend(self.joint(joint).bodies().filter(|_| is_rigid));
                    seeds.extend(self.bodies_coupled_to(joint));
                    self.break_joint(joint, force, report);
                }
            }
            self.find_missed_contacts(search, &mut seeds, report);
            self.begin_pass(search);
            let is_done = seeds.is_empty() || pass == MAX_PASSES;
            seeds.drain(..).filter(|_| !is_done).for_each(|body| self.solve_from(search, body, report));
            search.seeds = seeds;
            if is_done {
                break;
            }
        }
    }

    pub(super) fn begin_pass(&mut self, search: &mut IslandSearch) {
        search.marks.resize(self.states.len(), BodyMark::default());
        self.searches += 1;
        search.pass = self.searches;
    }

    /// Wakes the bodies that a moving kinematic body, or one that has just been placed, holds or may reach.
    fn wake_what_is_reached(&mut self, search: &mut IslandSearch) {
        for place in 0..self.awake.len() + self.placed.len() {
            let body = if place < self.placed.len() {
                self.placed[place]
            } else {
                self.awake[place - self.placed.len()]
            };
            let state = self.state(body);
            if state.id != Some(body) || state.is_dynamic() || !(state.placed || state.motion.is_moving()) {
                continue;
            }
            for place in 0..self.body(body).joints.len() {
                self.wake_joint(self.body(body).joints[place]);
            }
            self.wake_coupled_to(body);
            for place in (0..self.pairs.indices_of(body).len()).rev() {
                let index = self.pairs.indices_of(body)[place];
                let other = self.pairs.slot(index).across(body);
                if !self.state(other).awake && !self.is_fixed(other) && self.is_near(search, index) {
                    self.wake(other);
                }
            }
        }
    }

    fn solve_from(&mut self, search: &mut IslandSearch, body: BodyId, report: &mut StepReport) {
        if self.gather_from(search, body) {
            search.island.advance(self.dt, &self.broad_phase);
            self.keep_outcome(search, report);
        }
    }

    /// Gathers a body's island, unless it has none or this pass has done so already.
    pub(super) fn gather_from(&mut self, search: &mut IslandSearch, body: BodyId) -> bool {
        let is_due = self.state(body).is_dynamic() && search.marks[body.index as usize].search < search.pass;
        if is_due {
            self.gather(search, &[body]);
        }
        is_due
    }

    /// Makes an island of some bodies and all that is linked to them, and wakes it.
    fn gather(&mut self, search: &mut IslandSearch, seeds: &[BodyId]) {
        self.searches += 1;
        search.island.clear(self.dt);
        seeds.iter().for_each(|&body| _ = self.admit(search, body));
        let mut next = 1;
        while let Some(&IslandBody { id: body, is_dynamic, .. }) = search.island.bodies.get(next) {
            if is_dynamic {
                self.gather_joints(search, body, next);
                self.gather_pairs(search, body);
            }
            next += 1;
        }
        self.gather_couplings(search);
        search.island.inner_steps = search.island.inner_steps.max(self.substeps.into());
        search.island.prepare();
    }

    /// Adds a body to the island, unless it is there already. Returns its index.
    pub(super) fn admit(&mut self, search: &mut IslandSearch, id: BodyId) -> usize {
        let (mark, island) = (&mut search.marks[id.index as usize], &mut search.island);
        if std::mem::replace(&mut mark.search, self.searches) == self.searches {
            return mark.place;
        }
        mark.place = island.bodies.len();
        let state = self.state(id);
        let mut body = IslandBody::new(id, state.motion);
        (body.slack, body.has_ccd, body.is_jointed) = (state.slack, state.has_ccd, state.jointed);
        if state.is_dynamic() {
            (body.is_dynamic, body.inertia, body.scale) = (true, state.inertia, state.mass_scale());
            (body.damping, body.correction) = (state.damping, state.load.correction(self.dt));
            (body.load, body.is_supported) = (self.load_on(id), state.contacts > 0);
            body.is_pinned = state.placed && state.is_pinned;
            if let Some(coupling) = self.softs.load_on(id) {
                body.load = body.load.plus(&coupling);
            }
            island.pulses.extend(state.loads.pulses.iter().map(|&pulse| (mark.place, pulse)));
            island.inner_steps = island.inner_steps.max(state.inner_steps);
            self.list_as_awake(id);
        }
        island.bodies.push(body);
        mark.place
    }

    /// A dynamic body's weight, and the loads of scripts and fluids.
    #[inline]
    pub(in crate::physics::rapier) fn load_on(&self, body: BodyId) -> LoadRamp {
        let state = self.state(body);
        let weight =
            Screw { linear: self.gravity * (state.gravity_scale * state.inertia.mass), angular: DVec3::ZERO };
        LoadRamp { mean: state.load.ramp.mean + weight + self.fluid_forces.load_on(body), ..state.load.ramp }
    }

    pub(super) fn gather_joints(&mut self, search: &mut IslandSearch, body: BodyId, place: usize) {
        for (axis, motor) in self.drives.axis_motors(body) {
            let frames = [JointFrame { origin: DVec3::ZERO, rotation: turn_x_to(axis) }; 2];
            let mut joint = island_joint(None, [0, place], frames, Some(motor));
            joint.inverse_inertia = self.moment_about(body, axis).recip();
            search.island.joints.push(joint);
        }
        if !self.state(body).jointed {
            return;
        }
        self.follow_couplings(search, |world| world.ropes_on(body));
        for index in 0..self.body(body).joints.len() {
            let (id, pass) = (self.body(body).joints[index], search.pass);
            if std::mem::replace(&mut self.joint_mut(id).visited_in, pass) == pass {
                continue;
            }
            let settings = self.joint(id).settings;
            let bodies =
                [settings.other, Some(settings.body)].map(|end| end.map_or(0, |end| self.admit(search, end)));
            let (joint, kind) = (self.joint(id), settings.kind);
            let motor = self.drives.joint_motor(settings.body, id);
            let mut solved = island_joint(Some((id, kind)), bodies, self.frames_from_centers(joint), motor);
            solved.memory = joint.memory;
            solved.friction = kind.dof().map_or(0.0, |dof| dof.friction);
            solved.spring = kind.spring();
            solved.armature = kind.armature();
            if joint.impact != Screw::default() {
                solved.impulses.add(joint.impact.linear, joint.impact.angular, true);
            }
            if solved.spring.acts() || motor.is_some_and(|motor| motor.gain.is_finite()) {
                solved.inverse_inertia = self.driven_inertia(id).recip();
            }
            solved.geared_inertia = self.reflected_inertia(id);
            solved.limit_speeds = joint.memory.reel.rewind(&mut solved.limits[0], self.steps, self.dt);
            search.island.joints.push(solved);
            self.follow_couplings(search, |world| world.couplings_of(id));
        }
    }

    fn gather_pairs(&mut self, search: &mut IslandSearch, body: BodyId) {
        // Backwards, since a pair that has drifted apart is removed on the way.
        for place in (0..self.pairs.indices_of(body).len()).rev() {
            let index = self.pairs.indices_of(body)[place];
            if std::mem::replace(&mut self.pairs.slot_mut(index).visited_in, search.pass) == search.pass
                || !self.is_near(search, index)
            {
                continue;
            }
            if self.pairs.slot(index).bodies.into_iter().all(|body| self.is_immovable(body)) {
                continue;
            }
            let bodies = self.pairs.slot(index).bodies.map(|body| self.admit(search, body));
            let mut pair = self.pairs.slot_mut(index).lend();
            pair.load = ContactLoad::default();
            search.island.pairs.push(IslandPair { index, pair, bodies, margin: 0.0, is_iterative: false });
        }
    }

    /// Whether a pair's shapes may touch in this step. It removes a pair whose fat boxes have parted.
    pub(super) fn is_near(&mut self, search: &mut IslandSearch, index: u32) -> bool {
        let slot = self.pairs.slot(index);
        if slot.near_at == self.steps {
            return true;
        }
        let (parts, [a, b]) = (slot.parts.map(|part| self.broad_phase.part(part)), slot.bodies);
        if !parts[0].fat.intersects(&parts[1].fat) {
            self.pairs.remove(index);
            return false;
        }
        let may_meet = parts[0].swept.intersects(&parts[1].swept);
        let collides = may_meet.then(|| slot.collides.unwrap_or_else(|| self.may_collide(a, b)));
        let slot = self.pairs.slot_mut(index);
        slot.collides = collides.or(slot.collides);
        if slot.near_at != 0 {
            (slot.near_at, slot.pair_mut().load) = (0, ContactLoad::default());
        }
        if collides != Some(true) {
            return false;
        }

        let states = [a, b].map(|body| &self.states[body.index as usize]);
        let stray = |body: BodyId| {
            Some(search.marks[body.index as usize].stray).filter(|(step, _)| *step == self.steps)
        };
        let slack = states[0].slack
            + states[1].slack
            + [a, b].into_iter().filter_map(stray).map(|(_, far)| far).sum::<f64>();
        let motions = states.map(|state| &state.motion);
        let margin = margin(parts, motions, self.dt, slack, states[0].has_ccd && states[1].has_ccd);
        slot.pair_mut().review_crossing(states, &self.broad_phase, self.dt);
        slot.pair_mut().update(parts, motions, margin, &mut search.island.narrow_phase);
        let is_near = slot.pair().gap <= margin;
        if is_near {
            slot.near_at = self.steps;
            search.near.push(index);
        }
        is_near
    }

    /// Stores the outcome of an island's step, and notes what may call for solving it again.
    pub(super) fn keep_outcome(&mut self, search: &mut IslandSearch, report: &mut StepReport) {
        let island = &mut search.island;
        let falls_asleep = island.bodies[1..].iter().all(|body| match body.is_dynamic {
            true => self.may_sleep(body.id, &body.motion),
            false => !body.motion.is_moving(),
        }) && !island.pairs.iter().any(|entry| entry.pair.is_conveying());
        let half_life = if island.is_free_mechanism() { FREE_HALF_LIFE } else { HALF_LIFE };
        let remembered = 1.0 / (1.0 + self.dt / half_life);
        let tolerance = if island.bodies.len() <= LARGE_ISLAND { MAX_DRIFT } else { MAX_DRIFT_IF_LARGE };
        let is_constrained = !island.is_unconstrained();

        for body in island.dynamic_bodies() {
            let state = &mut self.states[body.id.index as usize];
            let mut reaction = Screw::default();
            if is_constrained {
                let gained = body.inertia.momentum(&body.motion) - body.inertia.momentum(&state.motion);
                reaction = (gained - body.loaded - body.damped) * self.dt.recip();
            }
            let inner_steps = island.needed_steps.max(state.inner_steps * remembered);
            let (end, turned, damping) = (body.motion, body.turned, body.damped);
            state.outcome = StepOutcome {
                end,
                turned,
                bounce: body.bounce,
                damping,
                reaction,
                pulse_work: body.pulse_work,
                winch_work: 0.0,
                inner_steps,
                falls_asleep,
            };

            let travel = state.motion.velocity * self.dt;
            let beyond = (travel.min(DVec3::ZERO) - body.path[0]).max(body.path[1] - travel.max(DVec3::ZERO));
            let mut stray = beyond.max(DVec3::ZERO).length();
            let mut swing: f64 = 0.0;
            if body.fastest.spin != state.motion.spin {
                for part in self.broad_phase.parts_of(body.id).iter().map(|&part| self.broad_phase.part(part))
                {
                    let (now, expected) =
                        (part.swing(&body.fastest) * self.dt, part.swing(&state.motion) * self.dt);
                    swing = swing.max(now);
                    stray = stray.max(beyond.max_element() + (now - expected).min(2.0 * part.reach()));
                }
            } else if stray > state.slack {
                swing = state.motion.spin.length() * state.reach * self.dt;
            }
            if stray > state.slack + tolerance * state.thickness && state.has_ccd && is_sane(&end) {
                self.broad_phase.widen(body.id, body.path, swing + state.slack);
                search.marks[body.id.index as usize].stray = (self.steps, stray);
                search.strayed.push(body.id);
            }
        }

        if !island.joints.is_empty() {
            island.note_stretches();
            island.note_coupling_stretches();
            self.keep_coupling_outcomes(island);
            self.find_failed_coupling(island, report);
            let joints = &island.joints[..island.joints.partition_point(|joint| !joint.is_gauge)];
            let max_impulse = island.pairs.iter().map(|entry| entry.pair.load.pressed).fold(0.0, f64::max);
            self.keep_joint_outcomes(joints, &mut search.readings);
            self.find_overloads(joints, &mut search.overloaded);
            self.find_conflict(joints, max_impulse, report);
        }
        for IslandPair { index, pair, .. } in island.pairs.drain(..) {
            self.pairs.slot_mut(index).give_back(pair);
        }
    }

    fn keep_joint_outcomes(&mut self, solved: &[IslandJoint], readings: &mut Vec<(JointId, f64)>) {
        for solved in solved {
            solved.motor.inspect(|motor| self.drives.note_output(motor, solved.output));
            if let Some((id, _)) = solved.joint {
                let (dt, joint) = (self.dt, self.joint_mut(id));
                joint.memory = JointMemory { reading: joint.memory.reading, ..solved.memory };
                joint.load = solved.impulses.mean_over(dt);
                readings.push((id, solved.memory.reading));
                if solved.winch_work != 0.0 {
                    let body = self.joint(id).bodies().find(|&body| self.state(body).is_dynamic());
                    self.credit_winch(body, solved.winch_work);
                }
            }
        }
    }

    /// Adds to `seeds` each body that has strayed near something that it was not solved with.
    fn find_missed_contacts(
        &mut self,
        search: &mut IslandSearch,
        seeds: &mut Vec<BodyId>,
        report: &mut StepReport,
    ) {
        if search.strayed.is_empty() {
            return;
        }
        self.find_new_pairs(report);
        // Freezing bodies at the limit on pairs removes pairs.
        if report.pair_overflow.is_some() {
            search.near.retain(|&index| self.pairs.is_near_in(index, self.steps));
        }
        let mut strayed = std::mem::take(&mut search.strayed);
        for body in strayed.drain(..) {
            for place in (0..self.pairs.indices_of(body).len()).rev() {
                let index = self.pairs.indices_of(body)[place];
                if self.pairs.slot(index).near_at != self.steps && self.is_near(search, index) {
                    seeds.push(body);
                }
            }
        }
        search.strayed = strayed;
    }
}

pub(super) fn island_joint(
    joint: Option<(JointId, JointKind)>,
    bodies: [usize; 2],
    frames: [JointFrame; 2],
    motor: Option<MotorTarget>,
) -> IslandJoint {
    let limits = joint.map_or(JointKind::Weld, |(_, kind)| kind).limits();
    IslandJoint { joint, bodies, frames, limits, motor, inverse_inertia: 1.0, ..Default::default() }
}
