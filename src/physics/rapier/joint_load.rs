//! The load that a joint bears.

use glam::DVec3;
use rapier3d::prelude::{ImpulseJoint, JointAxesMask, JointAxis};

use super::RapierWorld;
use super::contact_points::Point;
use super::joints::Joint;
use crate::physics::{BodyId, JointId, JointKind, JointLoad, World};

/// One direction in which a joint can push: a force, and its torques about the two centres of mass.
#[derive(Clone, Copy, Default)]
struct Row {
    force: DVec3,
    on_other: DVec3,
    on_body: DVec3,
}

impl Row {
    fn less(self, other: Self, times: f64) -> Self {
        Self {
            force: self.force - other.force * times,
            on_other: self.on_other - other.on_other * times,
            on_body: self.on_body - other.on_body * times,
        }
    }
}

impl RapierWorld {
    /// What a joint exerted at the end of the last step, with its limits, friction, spring and motor.
    pub fn joint_load(&self, id: JointId) -> JointLoad {
        let joint = self.joint(id);
        if joint.substep == 0.0 {
            return JointLoad::default();
        }
        let parts = joint.handles().filter_map(|handle| self.engine.world.impulse_joints.get(handle));
        let total = parts.fold(Row::default(), |total, part| self.add_impulses(total, joint, part));
        let [base, moving] = self.frames(joint);
        let force = total.force / joint.substep;
        let arm = moving.origin - self.center_of_mass(joint.settings.body);
        let torque = total.on_body / joint.substep - arm.cross(force) + base.axis() * joint.wound_torque;
        JointLoad { force, torque }
    }

    /// Rapier makes each locked direction of a joint independent of those before it, by Gram and Schmidt's
    /// method with the inverse masses as the metric, and reports impulses along the results. So those
    /// directions are made again here, in its order: locked turns, locked slides, the limit.
    fn add_impulses(&self, mut total: Row, joint: &Joint, part: &ImpulseJoint) -> Row {
        let mut locked = [Row::default(); 6];
        let mut count = 0;
        let independent = |row, earlier: &[Row]| {
            earlier.iter().fold(row, |row: Row, &before| match self.coupling(joint, before, before) {
                0.0 => row,
                size => row.less(before, self.coupling(joint, row, before) / size),
            })
        };
        for axis in [3, 4, 5, 0, 1, 2] {
            if part.data.locked_axes.contains(JointAxesMask::from_bits_truncate(1 << axis)) {
                locked[count] = independent(self.row(joint, axis, true), &locked[..count]);
                total = total.less(locked[count], part.impulses[axis].into());
                count += 1;
            }
        }
        if let JointKind::Socket(_) = joint.settings.kind {
            let [base, moving] = self.frames(joint);
            let swing = base.axis().cross(moving.axis()).normalize_or_zero();
            for (axis, torque) in [(JointAxis::AngX, base.axis()), (JointAxis::AngY, swing)] {
                let row = Row { force: DVec3::ZERO, on_other: torque, on_body: torque };
                let impulse = part.data.limits(axis).map_or(0.0, |limits| limits.impulse);
                total = total.less(independent(row, &locked[..count]), impulse.into());
            }
        }
        let axis = joint.free_axis();
        let free = self.row(joint, axis as usize, false);
        if let Some(limits) = part.data.limits(axis) {
            total = total.less(independent(free, &locked[..count]), limits.impulse.into());
        }
        total.less(free, part.data.motor(axis).map_or(0.0, |motor| motor.impulse.into()))
    }

    /// Axes 0 to 2 are slides along the joint's x, y and z, and 3 to 5 turns about them.
    fn row(&self, joint: &Joint, axis: usize, locked: bool) -> Row {
        let [base, moving] = self.frames(joint);
        let unit = DVec3::AXES[axis % 3];
        if axis >= 3 {
            // A lock holds a part of the relative quaternion (w, v) at zero, whose rate is ½(wω + ω × v).
            let turn = base.rotation.conjugate() * moving.rotation;
            let local = if locked {
                (unit * turn.w + turn.xyz().cross(unit)) * 0.5f64.copysign(turn.w)
            } else {
                unit
            };
            let torque = base.rotation * local;
            return Row { force: DVec3::ZERO, on_other: torque, on_body: torque };
        }
        let force = match joint.settings.kind.anchor() {
            Some(_) => (moving.origin - base.origin).normalize_or_zero(),
            None => base.rotation * unit,
        };
        let torque = |body| (moving.origin - self.center_of_mass(body)).cross(force);
        Row {
            force,
            on_other: joint.settings.other.map_or(DVec3::ZERO, torque),
            on_body: torque(joint.settings.body),
        }
    }

    /// The speed along one row that a unit impulse along another gives.
    fn coupling(&self, joint: &Joint, a: Row, b: Row) -> f64 {
        let (slide, turn) = self.response(Some(joint.settings.body), a.force, a.on_body);
        let (other_slide, other_turn) = self.response(joint.settings.other, a.force, a.on_other);
        (slide + other_slide).dot(b.force) + turn.dot(b.on_body) + other_turn.dot(b.on_other)
    }

    /// A lower bound on the mean force through a joint over the whole of the last step, if it is above `strength`.
    ///
    /// A blow is over before the last substep, which is all that Rapier reports. But where a joint alone
    /// holds some bodies, it gave them whatever momentum nothing else accounts for. `since` gives
    /// what the bounces after the step change in that momentum, for each body.
    pub(super) fn mean_force_above(
        &self,
        id: JointId,
        strength: f64,
        since: impl Fn(BodyId) -> DVec3,
    ) -> Option<f64> {
        let side = self.joint(id).bodies().find_map(|end| self.side(id, end))?;
        let bodies = side.bodies();
        let forces = bodies.iter().map(|&body| self.unexplained_force(body, bodies, since(body)));
        let force: DVec3 = forces.sum();
        // Doubt only lowers the bound, and most steps can do without weighing it.
        if force.length() <= strength {
            return None;
        }
        let least_along = |direction: DVec3| {
            let doubt: f64 = bodies.iter().map(|&body| self.doubt(body, bodies, direction)).sum();
            force.dot(direction).abs() - doubt / self.dt
        };
        // Any direction gives a bound. Along the hardest blow, its own friction takes nothing away.
        let points = bodies.iter().flat_map(|&body| self.outer_points(body, bodies));
        let hardest = points.max_by(|a, b| a.impulse.total_cmp(&b.impulse));
        let least = least_along(force.normalize_or_zero())
            .max(hardest.map_or(0.0, |point| least_along(point.normal)));
        (least > strength).then_some(least)
    }

    /// The most impulse along `direction` that a body's contacts can have given it beyond what Rapier reports.
    fn doubt(&self, body: BodyId, peers: &[BodyId], direction: DVec3) -> f64 {
        let may_have_slept = self.stride_of(body)[0] == Default::default();
        let of_point = |point: Point| {
            let friction = point.friction * point.normal.cross(direction).length();
            // In the step in which a blow wakes a body, its old contacts bear nothing but keep their impulses.
            let is_stale = may_have_slept && self.have_touched_before(point.bodies);
            point.impulse * (friction + if is_stale { point.normal.dot(direction).abs() } else { 0.0 })
        };
        self.outer_points(body, peers).map(of_point).sum()
    }

    /// The part of a body's mass times acceleration that joints, friction and `peers` gave it.
    fn unexplained_force(&self, body: BodyId, peers: &[BodyId], since: DVec3) -> DVec3 {
        let (motion, settings) = (self.motion(body), self.settings(body));
        let free = motion.acceleration.as_dvec3() + self.velocity(body) * settings.damping;
        let on_body = |point: Point| {
            point.normal * if point.bodies[0] == body { -point.impulse } else { point.impulse }
        };
        let pressed: DVec3 = self.outer_points(body, peers).map(on_body).sum();
        let force = (free - self.gravity * settings.gravity_scale) * self.mass_of(body)
            - self.rigid(body).user_force().as_dvec3()
            + (since - pressed) / self.dt;
        let unlocked = settings.locks.map(|locked| if locked { 0.0 } else { 1.0 });
        force * DVec3::from_slice(&unlocked)
    }

    /// Where a body touches others than its `peers`.
    fn outer_points(&self, body: BodyId, peers: &[BodyId]) -> impl Iterator<Item = Point> {
        self.contact_points(body).filter(|point| point.bodies.iter().any(|body| !peers.contains(body)))
    }
}
