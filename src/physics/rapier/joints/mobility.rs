//! Mobility: the degrees of freedom that several joints leave together, from the rank of their screws.

use glam::DVec3;

use crate::physics::JointId;
use crate::physics::rapier::RapierWorld;

/// Constraints that are nearer to each other than this many radians count as one.
const INDEPENDENT: f64 = 1e-3;

/// The linear span of some screws, each a direction and its moment, as an orthonormal basis.
pub struct Span {
    basis: [[DVec3; 2]; 6],
    rank: usize,
    /// The arm at which a moment counts as much as a direction.
    length: f64,
    tolerance: f64,
}

impl Span {
    pub fn new(length: f64, tolerance: f64) -> Self {
        Self { basis: Default::default(), rank: 0, length, tolerance }
    }

    /// Returns whether the screw is independent of those before it, by Gram–Schmidt.
    pub fn add(&mut self, direction: DVec3, moment: DVec3) -> bool {
        let dot = |a: [DVec3; 2], b: [DVec3; 2]| a[0].dot(b[0]) + a[1].dot(b[1]);
        let screw = [direction, moment / self.length];
        let rest = self.basis[..self.rank].iter().fold(screw, |rest, &unit| {
            let along = dot(rest, unit);
            [rest[0] - unit[0] * along, rest[1] - unit[1] * along]
        });
        let size = dot(rest, rest).sqrt();
        let is_new = self.rank < 6 && size > self.tolerance * dot(screw, screw).sqrt();
        if is_new {
            self.basis[self.rank] = rest.map(|part| part / size);
            self.rank += 1;
        }
        is_new
    }
}

impl RapierWorld {
    /// If a joint takes away the last freedom that others left its two bodies, the first of those. A weld or a joint
    /// that can break is meant to do so, and does not count.
    pub fn jammed_with(&self, id: JointId) -> Option<JointId> {
        let is_lasting = |joint: JointId| {
            let settings = self.joint_settings(joint);
            settings.strength.is_none() && settings.kind.free_axes().free.contains(&true)
        };
        let (body, other) = (self.joint(id).settings.body, self.joint(id).settings.other);
        let state = self.state(body);
        let pivot = self.frames(self.joint(id))[1].origin;
        let mut span = Span::new(state.reach.max(pivot.distance(state.motion.center)).max(1e-3), INDEPENDENT);
        let mut add = |joint: JointId| {
            let (joint, before) = (self.joint(joint), span.rank);
            let (equations, side) = (self.equations_of(joint, 0.0), usize::from(joint.settings.body == body));
            for lock in &equations.all[..equations.locks] {
                span.add(lock.jacobian.linear, lock.jacobian.angular[side]);
            }
            (span.rank > before, span.rank == 6)
        };
        let mut first = None;
        for &joint in self.joints_of(body) {
            if joint != id && self.joint(joint).across(body) == other && is_lasting(joint) && add(joint).0 {
                first.get_or_insert(joint);
            }
        }
        first.filter(|_| is_lasting(id) && add(id) == (true, true))
    }
}
