//! A body's locked axes.
//!
//! Rapier locks an axis by zeroing its inverse mass. That is exact, but its solver cannot bear a direction in
//! which nothing moves: a contact then loses all its friction, and a joint jams or blows up. So a lock that could
//! leave such a direction is held by a joint to the world instead.

use glam::{DVec3, Vec3};
use rapier3d::prelude::{GenericJoint, JointAxesMask, JointAxis, LockedAxes, MassProperties, Pose};

use super::RapierWorld;
use crate::physics::{BodyId, World};

const TRAVELS: LockedAxes = LockedAxes::TRANSLATION_LOCKED;
const TURNS: LockedAxes = LockedAxes::ROTATION_LOCKED;

impl RapierWorld {
    fn locks(&self, body: BodyId) -> LockedAxes {
        let locks = self.settings(body).locks.iter().rev();
        LockedAxes::from_bits_truncate(locks.fold(0, |bits, &locked| bits << 1 | u8::from(locked)))
    }

    /// Those of a body's locks that are left to Rapier.
    pub(super) fn own_locks(&self, body: BodyId) -> LockedAxes {
        let locks = self.locks(body);
        if locks.is_all() || !self.motion(body).is_dynamic() {
            return locks;
        }
        // A tether or a spring acts in one direction only.
        let is_joined =
            self.joints_of(body).iter().any(|&joint| self.joint_settings(joint).kind.anchor().is_none());
        match (count(locks & TURNS), is_joined) {
            (3, _) | (2, false) => locks & TURNS,
            // With one turn locked, Rapier's inertia about the other two is wrong once the body tilts.
            (_, false) => locks & TRAVELS,
            (_, true) => LockedAxes::empty(),
        }
    }

    /// Call when a body has been moved, or has gained or lost a joint.
    pub(super) fn renew_locks(&mut self, body: BodyId) {
        if !self.locks(body).is_empty() {
            self.apply_mass_and_locks(body);
        }
    }

    /// Gives Rapier a body's mass, and locks it as it now lies.
    pub(super) fn apply_mass_and_locks(&mut self, body: BodyId) {
        let (locks, own, mut mass) = (self.locks(body), self.own_locks(body), self.body(body).mass);
        let turns = count(locks & TURNS);
        if turns == 2 {
            // Only one moment counts. Rapier would take it from the inverse tensor, as if the body could wobble.
            let axis = DVec3::ONE - locked_parts(&self.settings(body).locks[3..]);
            mass = MassProperties::new(
                mass.local_com,
                mass.mass(),
                Vec3::splat(self.moment_about(body, axis) as f32),
            );
        }
        let world = &mut self.engine.world;
        let rigid = &mut world.bodies[self.motions[body.index as usize].handle];
        rigid.set_locked_axes(own, true);
        // The gyroscopic term gives an even body nothing but rounding errors.
        let is_uneven = mass.inv_principal_inertia.max_element() > mass.inv_principal_inertia.min_element();
        rigid.enable_gyroscopic_forces(is_uneven && turns < 2);
        rigid.set_additional_mass_properties(mass, true);
        rigid.recompute_mass_properties_from_colliders(&world.colliders);
        self.hold_by_joint(body, locks - own);
    }

    fn hold_by_joint(&mut self, body: BodyId, locks: LockedAxes) {
        if let Some(former) = self.body_mut(body).lock_joint.take() {
            self.engine.world.remove_impulse_joint(former);
        }
        self.motion_mut(body).pinned = !locks.is_empty();
        if locks.is_empty() {
            return;
        }
        let (motion, center) = (self.motion(body), self.body(body).mass.local_com);
        let mut joint = GenericJoint::default();
        joint.set_local_frame1(Pose::from_translation(motion.pose() * center));
        joint.set_local_frame2(Pose::from_parts(center, motion.rotation.conjugate()));
        let mut axes = JointAxesMask::from_bits_truncate(locks.bits());
        // No angle stays the same where two turns are free, so the speed of the third is held instead.
        for axis in [JointAxis::AngX, JointAxis::AngY, JointAxis::AngZ] {
            if axes & JointAxesMask::ANG_AXES == axis.into() {
                axes.remove(axis.into());
                joint.set_motor_velocity(axis, 0.0, 0.0);
            }
        }
        joint.lock_axes(axes);
        let ends = (self.engine.anchor, motion.handle);
        self.body_mut(body).lock_joint = Some(self.engine.world.insert_impulse_joint(ends.0, ends.1, joint));
    }

    /// Catches up with an impulse. The joint that holds a lock would take its part only in the coming step.
    pub(super) fn catch_up_with_impulse(&mut self, body: BodyId) {
        self.catch_up(body);
        if self.body(body).lock_joint.is_none() {
            return;
        }
        let locks = self.settings(body).locks;
        let mut spin = self.angular_velocity(body);
        for axis in (0..3).filter(|axis| locks[3 + axis]) {
            let (_, turn) = self.response(Some(body), DVec3::ZERO, DVec3::AXES[axis]);
            if turn[axis] > 0.0 {
                spin -= turn * (spin[axis] / turn[axis]);
            }
        }
        let free = |v: DVec3, locks| v - v * locked_parts(locks);
        self.set_velocities(body, free(self.velocity(body), &locks[..3]), free(spin, &locks[3..]));
    }
}

fn count(locks: LockedAxes) -> u32 {
    locks.bits().count_ones()
}

/// 1 for each of three axes that is locked, and 0 for the others.
fn locked_parts(locks: &[bool]) -> DVec3 {
    DVec3::from_array(std::array::from_fn(|axis| f64::from(locks[axis])))
}
