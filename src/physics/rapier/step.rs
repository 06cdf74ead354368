//! One step: loads go in, Rapier moves the bodies, and what happened comes out.

use glam::{DVec3, Vec3};
use rapier3d::prelude::{Pose, RigidBody, RigidBodyType};

use super::RapierWorld;
use super::filter::Filter;
use super::motion::{Motion, rotation_by};
use super::sight;
use crate::physics::{BodyId, BodyKind, FASTEST, StepReport, World, fits};

/// The speeds of a body's surface, in m/s, below which it may fall asleep. Rapier's own 0.1 m/s would stop
/// what coasts; these are only above the trembling that the solver leaves.
const STILL_IN_CONTACT: f32 = 2e-3;
const STILL_AFLOAT: f32 = 1e-3;
const STILL_ON_JOINTS: f32 = 1e-4;
const STILL_ALONE: f32 = 1e-7;

impl RapierWorld {
    /// The body's motion, once it is listed as bearing a load in the coming step.
    #[inline]
    pub(super) fn mark_loaded(&mut self, body: BodyId) -> &mut Motion {
        let motion = &mut self.motions[body.index as usize];
        if !std::mem::replace(&mut motion.loaded, true) {
            self.loaded.push(body);
        }
        motion
    }

    pub(super) fn advance(&mut self, dt: f64, report: &mut StepReport) {
        report.clear();
        self.dt = dt;
        self.steps += 1;
        self.traces.clear();
        if std::mem::take(&mut self.mechanisms_changed) {
            self.weigh_mechanisms();
        }
        self.engage_drives();
        let kicks = self.move_characters();
        if !self.guides.is_empty() {
            self.launch_guided();
        }
        self.hand_over_loads(report);
        if std::mem::take(&mut self.has_lost_bodies) {
            self.awake.retain(|&body| self.motions[body.index as usize].id == Some(body));
        }
        for body in std::mem::take(&mut self.runaways) {
            if self.contains(body) {
                report.quarantined.push(body);
            }
        }
        self.load_with_media();
        self.plan_joints();
        self.plan_softs();
        let strikers = self.plan_substeps();
        self.tune_joints();
        let swings = &self.begin_swings(&strikers);
        let attitudes = self.attitudes(self.rotations_at_blows(swings));
        self.hold_attitudes(&attitudes);
        // Rapier puts a body to sleep after half a second, which a long step could be on its own.
        if dt > 0.2 {
            for place in 0..self.awake.len() {
                self.rigid_mut(self.awake[place]).activation_mut().time_until_sleep = 3.0 * dt as f32;
            }
        }

        let world = &mut self.engine.world;
        world.gravity = self.gravity.as_vec3();
        world.integration_parameters.dt = dt as f32;
        world.integration_parameters.num_solver_iterations = self.substeps as usize;
        let (bodies, joints, motions, softs) = (&self.bodies, &self.joints, &self.motions, &self.softs);
        world.step_with_events(&Filter { bodies, joints, motions, softs, swings, dt: dt as f32 }, &());
        self.end_swings(swings);

        self.note_starts();
        let moved = self.follow_bodies(report);
        self.follow_softs(report);
        self.follow_swimmers();
        self.land_guided();
        self.follow_joints();
        self.credit_drives();
        if !self.awake.is_empty() || !self.placed.is_empty() {
            self.update_touches(&kicks, report);
        }
        self.update_zones(report);
        self.inspect_joints(report);
        self.hold_attitudes(&attitudes);
        // A joint that has broken holds nothing in a bounce.
        self.finish_rebounds(report);
        self.release_attitudes(attitudes);
        self.take_back_surplus();
        self.note_first_blows(report);
        self.wean_particles();
        self.settle_lists(moved);
    }

    /// Rapier keeps a force until it is taken back, and lets a body sleep under one.
    fn hand_over_loads(&mut self, report: &mut StepReport) {
        for body in self.were_loaded.drain(..) {
            let motion = &mut self.motions[body.index as usize];
            if motion.id == Some(body) && !motion.loaded {
                motion.power = 0.0;
                let rigid = &mut self.engine.world.bodies[motion.handle];
                rigid.reset_forces(false);
                rigid.reset_torques(false);
            }
        }
        for &body in &self.loaded {
            let motion = &mut self.motions[body.index as usize];
            if motion.id != Some(body) {
                continue;
            }
            if !fits(motion.force) || !fits(motion.torque) {
                (motion.force, motion.torque) = Default::default();
                report.overloaded.push(body);
            }
            motion.power = 0.0;
            let rigid = &mut self.engine.world.bodies[motion.handle];
            rigid.reset_forces(false);
            rigid.reset_torques(false);
            rigid.add_force(motion.force.as_vec3(), false);
            rigid.add_torque(motion.torque.as_vec3(), false);
            if motion.kind != BodyKind::Fixed {
                rigid.wake_up(true);
                if !std::mem::replace(&mut motion.awake, true) {
                    self.awake.push(body);
                }
            }
        }
    }

    /// Reads back every body that moved, and credits it with the work of its loads. Gives how many at the head
    /// of `awake` Rapier has moved.
    fn follow_bodies(&mut self, report: &mut StepReport) -> usize {
        let (dt, world) = (self.dt, &mut self.engine.world);
        let (rate, half_step) = (dt.recip(), (dt / 2.0) as f32);
        let first_runaway = report.quarantined.len();
        for handle in world.islands.active_bodies() {
            let motion = &mut self.motions[world.bodies[handle].user_data as usize];
            motion.moved_at = self.steps;
            if !std::mem::replace(&mut motion.awake, true) {
                self.awake.extend(motion.id);
            }
        }
        let mut moved = 0;
        for (place, &body) in self.awake.iter().enumerate() {
            let motion = &mut self.motions[body.index as usize];
            moved += usize::from(moved == place && motion.moved_at == self.steps);
            let rigid = &world.bodies[motion.handle];
            if !rigid.is_enabled()
                || !is_sane(rigid.linvel(), rigid.angvel())
                || !fits(rigid.translation().as_dvec3())
            {
                report.quarantined.push(body);
                continue;
            }
            if motion.kind == BodyKind::Kinematic && motion.spin != Vec3::ZERO {
                turn_exactly(motion, &mut world.bodies[motion.handle], dt);
                sight::show(world, motion.handle);
            }
            let rigid = &world.bodies[motion.handle];
            let (center, before) = (motion.center, motion.pace());
            let turn = motion.follow(rigid, (motion.spin + rigid.angvel()) * half_step);
            motion.acceleration = (motion.velocity - before.velocity) * rate as f32;
            motion.stride = [before, motion.pace()];
            if motion.loaded {
                let work = motion.force.dot((motion.center - center).as_dvec3()) + motion.torque.dot(turn);
                motion.work += work;
                motion.power = work * rate;
            }
            if rigid.activation().time_since_can_sleep > 0.1
                && !may_sleep(motion, || !self.softs.is_empty() && self.softs.holds(world, motion))
            {
                world.bodies[motion.handle].wake_up(true);
            }
        }
        for &body in &report.quarantined[first_runaway..] {
            self.freeze(body);
        }
        moved
    }

    /// Holds a runaway where it last was. Rapier disables one instead, and then panics on a new joint to it.
    pub(super) fn freeze(&mut self, body: BodyId) {
        let pose = self.motion(body).pose();
        let rigid = self.rigid_mut(body);
        rigid.set_enabled(true);
        rigid.set_body_type(RigidBodyType::Fixed, false);
        rigid.set_position(pose, false);
        self.show_to_queries(body);
        let motion = self.motion_mut(body);
        motion.kind = BodyKind::Fixed;
        (motion.velocity, motion.spin, motion.acceleration, motion.power) = Default::default();
        self.mechanisms_changed = true;
    }

    /// Drops what has fallen asleep, and readies the lists for the next step.
    fn settle_lists(&mut self, moved: usize) {
        let (motions, world) = (&mut self.motions, &self.engine.world);
        let asleep = self.awake.extract_if(moved.., |body| {
            let motion = &mut motions[body.index as usize];
            if motion.moved_at != self.steps {
                let rigid = &world.bodies[motion.handle];
                motion.awake = !rigid.is_fixed() && !rigid.is_sleeping();
                motion.acceleration = Vec3::ZERO;
            }
            !motion.awake
        });
        asleep.for_each(drop);
        for &body in &self.loaded {
            let motion = &mut motions[body.index as usize];
            (motion.loaded, motion.force, motion.torque) = (false, DVec3::ZERO, DVec3::ZERO);
        }
        self.were_loaded.append(&mut self.loaded);
        for body in self.placed.drain(..) {
            motions[body.index as usize].placed = false;
        }
    }
}

pub(super) fn is_sane(velocity: Vec3, spin: Vec3) -> bool {
    let most = (FASTEST * FASTEST) as f32;
    velocity.length_squared() <= most && spin.length_squared() <= most
}

fn may_sleep(motion: &Motion, is_held_softly: impl Fn() -> bool) -> bool {
    let still = match (motion.contacts, motion.jointed) {
        (0, _) if is_held_softly() => STILL_IN_CONTACT,
        (0, _) if motion.becalmed => STILL_AFLOAT,
        (0, false) => STILL_ALONE,
        (0, true) => STILL_ON_JOINTS,
        _ => STILL_IN_CONTACT,
    };
    motion.surface_speed() < still && motion.spin.length() < 10.0 * still
}

/// Rapier's turns lag at speed. A kinematic body's is known, so it is put right.
fn turn_exactly(before: &Motion, rigid: &mut RigidBody, dt: f64) {
    let rotation =
        (rotation_by(before.spin.as_dvec3() * dt) * before.rotation.as_dquat()).normalize().as_quat();
    let origin = rigid.center_of_mass() - rotation * rigid.local_center_of_mass();
    rigid.set_position(Pose::from_parts(origin, rotation), false);
}
