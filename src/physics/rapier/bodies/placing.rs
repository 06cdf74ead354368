//! Teleporting bodies and setting their velocities between steps. When one body of a mechanism is teleported, the
//! bodies that hang from it are carried along, so that their joints are not torn open.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use glam::{DQuat, DVec3};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::rigid::BodyMotion;
use super::state::is_sane;
use crate::physics::rapier::RapierWorld;
use crate::physics::rapier::joints::mechanism::breadth_first;
use crate::physics::{BodyId, BodyKind, JointId, Placement, World};

type Motions = IndexMap<BodyId, BodyMotion, FxBuildHasher>;

/// The jointed bodies that have been teleported since the last step.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Teleports {
    /// Each with its motion before that.
    bodies: Motions,
    /// What their joints read before.
    readings: BTreeMap<JointId, f64>,
}

impl RapierWorld {
    /// Whether over `max` bodies have been put at one point since the last step. To stay cheap, it looks only
    /// once in every 1,024 bodies.
    pub fn has_just_placed(&self, max: usize, at: DVec3) -> bool {
        let is_there = |&&body: &&BodyId| self.contains(body) && self.position(body) == at;
        self.placed.len().is_multiple_of(1024) && self.placed.iter().filter(is_there).count() > max
    }

    pub(in crate::physics::rapier) fn apply_placement(&mut self, id: BodyId, placement: Placement) {
        let state = self.state(id);
        let (before, free) = (state.motion, state.inertia.free);
        if placement.at.is_some() || placement.rotation.is_some() {
            let rotation = placement.rotation.map_or(before.rotation, DQuat::normalize);
            self.put_at(id, placement.at.unwrap_or(state.position), rotation, DVec3::ZERO);
            self.wake_neighbours(id);
            self.list_as_placed(id);
        }
        // A lock only keeps a velocity from changing, so there must be none to begin with.
        let velocity = placement.velocity.unwrap_or(before.velocity) * free.linear;
        self.set_velocities(id, velocity, placement.angular_velocity.unwrap_or(before.spin) * free.angular);
        self.review_zones(id);
        for index in 0..self.body(id).joints.len() {
            let joint = self.body(id).joints[index];
            self.joint_mut(joint).memory.reading =
                self.measure(self.joint(joint), self.joint(joint).memory.reading);
            self.wake_joint(joint);
        }
    }

    pub(super) fn list_as_placed(&mut self, id: BodyId) {
        if !std::mem::replace(&mut self.state_mut(id).placed, true) {
            self.placed.push(id);
        }
    }

    /// Teleports a body. `turn` is roughly the rotation vector of the move, with any whole turns.
    pub(in crate::physics::rapier) fn put_at(
        &mut self,
        body: BodyId,
        at: DVec3,
        rotation: DQuat,
        turn: DVec3,
    ) {
        let state = &mut self.states[body.index as usize];
        state.set_pose(at, rotation, turn);
        self.broad_phase.place(body, state);
    }

    /// Overwrites a body's velocities and wakes it. A runaway is frozen instead.
    pub fn set_velocities(&mut self, body: BodyId, velocity: DVec3, spin: DVec3) {
        let (velocity, spin) = self
            .plane_of(body)
            .map_or((velocity, spin), |plane| (plane.project(velocity), spin - plane.project(spin)));
        let state = self.state_mut(body);
        if !state.is_fixed() {
            (state.motion.velocity, state.motion.spin) = (velocity, spin);
        }
        if is_sane(&state.motion) {
            self.wake(body);
        } else {
            self.freeze(body);
            self.runaways.push(body);
        }
    }

    /// Makes a runaway fixed, where it last was.
    pub(in crate::physics::rapier) fn freeze(&mut self, body: BodyId) {
        let state = self.state_mut(body);
        state.kind = BodyKind::Fixed;
        (state.motion.velocity, state.motion.spin, state.acceleration, state.power) = Default::default();
        self.softs.note_change(body);
    }

    /// Makes the rest of a body's mechanism follow it to where it is about to be placed.
    pub fn carry_with(&mut self, body: BodyId) {
        let state = &self.states[body.index as usize];
        if state.jointed {
            self.moves.bodies.entry(body).or_insert(state.motion);
            self.note_readings(body);
            self.state_mut(body).is_pinned = true;
        }
    }

    /// Makes what is coupled to a body that has just been placed give way to it.
    pub(in crate::physics::rapier) fn pin(&mut self, body: BodyId) {
        let state = self.state_mut(body);
        state.is_pinned = state.placed;
    }

    fn note_readings(&mut self, body: BodyId) {
        for index in 0..self.joints_of(body).len() {
            let joint = self.joints_of(body)[index];
            let reading = self.joint_reading(joint);
            self.moves.readings.entry(joint).or_insert(reading);
        }
    }

    /// Moves each body that only placed bodies hold, rigidly with the nearest of them. This waits for the step, since
    /// until then any of those bodies may still be placed itself.
    pub(in crate::physics::rapier) fn carry_mechanisms(&mut self) {
        if self.moves.bodies.is_empty() {
            return;
        }
        let mut moves = std::mem::take(&mut self.moves.bodies);
        moves.retain(|&body, _| self.contains(body));
        self.carry_fixed_links(&mut moves);
        let mut seen: IndexSet<BodyId, FxBuildHasher> = moves.keys().copied().collect();
        let mut followers = IndexSet::<BodyId, FxBuildHasher>::default();
        for (&leader, before) in &moves {
            for start in self.rigid_neighbours(leader).flatten() {
                if seen.contains(&start) || !self.state(start).is_dynamic() {
                    continue;
                }
                let may_follow = |body: &BodyId| !moves.contains_key(body) && self.state(*body).is_dynamic();
                let parts =
                    breadth_first([start], |body| self.rigid_neighbours(body).flatten().filter(may_follow));
                let mut holders = parts.keys().flat_map(|&part| self.rigid_neighbours(part));
                let is_free =
                    holders.all(|by| by.is_some_and(|by| moves.contains_key(&by) || may_follow(&by)));
                // What hangs from a body that is not dynamic swings after it, unless it is left out of reach.
                let reach: f64 = parts.keys().map(|&part| 2.0 * self.state(part).reach).sum();
                let state = self.state(leader);
                if is_free && (state.is_dynamic() || state.motion.center.distance(before.center) > reach) {
                    followers.extend(parts.keys());
                }
                seen.extend(parts.keys());
            }
        }
        let next = |body| self.rigid_neighbours(body).flatten().filter(|other| followers.contains(other));
        for (body, leader) in breadth_first(moves.keys().copied(), next).into_iter().skip(moves.len()) {
            self.carry(body, &moves[&leader], &self.state(leader).motion.clone());
        }
        self.restore_turns(|body| moves.contains_key(&body) || followers.contains(&body));
    }

    /// The two bodies of a hinge move one after the other, and in between its angle may gain a whole turn, which would
    /// put its gears out of mesh.
    fn restore_turns(&mut self, has_moved: impl Fn(BodyId) -> bool) {
        for (id, before) in std::mem::take(&mut self.moves.readings) {
            if !self.contains_joint(id) {
                continue;
            }
            let joint = self.joint_mut(id);
            if joint.settings.kind.is_hinge()
                && joint.settings.other.is_some()
                && joint.bodies().all(&has_moved)
            {
                joint.memory.reading -= TAU * ((joint.memory.reading - before) / TAU).round();
            }
        }
    }

    /// A model's fixed base may be several links that are welded together. Those that follow join the `moves`.
    fn carry_fixed_links(&mut self, moves: &mut Motions) {
        let follows = |leader: BodyId, body: BodyId| {
            let is_fellow = self.settings(leader).fellow_links(self.settings(body)).is_some();
            is_fellow && self.state(leader).is_fixed() && self.state(body).is_fixed()
        };
        let next = |body| self.rigid_neighbours(body).flatten().filter(move |&other| follows(body, other));
        for (body, leader) in breadth_first(moves.keys().copied(), next).into_iter().skip(moves.len()) {
            moves.insert(body, self.state(body).motion);
            self.carry(body, &moves[&leader], &self.state(leader).motion.clone());
        }
    }

    /// Keeps a body's pose and velocities as they were relative to one that has gone from `before` to `after`.
    fn carry(&mut self, body: BodyId, before: &BodyMotion, after: &BodyMotion) {
        self.note_readings(body);
        let (turn, own) = (after.rotation * before.rotation.conjugate(), self.state(body).motion);
        let place = |point: DVec3| after.center + turn * (point - before.center);
        let velocity =
            after.velocity_at(place(own.center)) + turn * (own.velocity - before.velocity_at(own.center));
        let placement = Placement {
            at: Some(place(self.position(body))),
            rotation: Some(turn * own.rotation),
            velocity: Some(velocity),
            angular_velocity: Some(after.spin + turn * (own.spin - before.spin)),
        };
        self.apply_placement(body, placement);
    }
}
