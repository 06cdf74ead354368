//! Joints that break under their load, and joints and couplings that cannot hold.

use crate::physics::rapier::RapierWorld;
use crate::physics::rapier::step::island::Island;
use crate::physics::rapier::step::joint_rows::IslandJoint;
use crate::physics::{Break, Conflict, JointId, StepReport};

/// Joints whose loads are this near to the worst, each as a fraction of its strength, break together.
const BREAK_TOGETHER: f64 = 0.95;
/// A joint is apart when its constraint error is this many metres or radians.
const MAX_JOINT_ERROR: f64 = 2e-3;
/// For how many steps in a row a conflict must last. A shorter one may be only a jump that takes its time.
const CONFLICT_STEPS: u32 = 12;

impl RapierWorld {
    /// Lists the most overloaded of an island's joints. The others may hold once those are gone.
    pub(in crate::physics::rapier) fn find_overloads(
        &self,
        solved: &[IslandJoint],
        found: &mut Vec<(JointId, f64)>,
    ) {
        let loads = || {
            solved.iter().filter_map(|solved| {
                let (id, _) = solved.joint?;
                let (strength, force) =
                    (self.joint(id).settings.strength?, self.joint(id).load.whole.force.length());
                (force > strength).then_some((id, force, force / strength))
            })
        };
        let worst = loads().map(|(.., excess)| excess).fold(0.0, f64::max);
        let broken = loads().filter(|&(.., excess)| excess >= BREAK_TOGETHER * worst);
        found.extend(broken.map(|(id, force, _)| (id, force)));
    }

    pub(in crate::physics::rapier) fn break_joint(
        &mut self,
        joint: JointId,
        force: f64,
        report: &mut StepReport,
    ) {
        let settings = &self.joint(joint).settings;
        let name = self.joint_name(joint).to_string();
        report.breaks.push(Break { joint, name, body: settings.body, other: settings.other, force });
        self.remove_joint(joint);
    }

    /// Reports the first coupling that stays beyond its limits, as one does that contradicts another.
    pub(in crate::physics::rapier) fn find_failed_coupling(
        &mut self,
        island: &Island,
        report: &mut StepReport,
    ) {
        for coupling in &island.couplings {
            let is_apart = coupling.error(&island.joints, 1.0) > MAX_JOINT_ERROR;
            let steps = &mut self.couplings.get_mut(coupling.id).memory.failed_steps;
            *steps = if is_apart { steps.saturating_add(1) } else { 0 };
            if *steps >= CONFLICT_STEPS && !std::mem::replace(&mut self.conflict_reported, true) {
                report.failed_coupling = Some(coupling.id);
            }
        }
    }

    /// Reports the first joint that stays apart, or whose unlimited motor another joint stalls. `pressed` is the
    /// greatest impulse of the island's contacts, which may be what stalls it instead.
    pub(in crate::physics::rapier) fn find_conflict(
        &mut self,
        solved: &[IslandJoint],
        pressed: f64,
        report: &mut StepReport,
    ) {
        if self.conflict_reported {
            return;
        }
        let gap = |joint: &IslandJoint| joint.error(1.0);
        for own in solved {
            let Some((joint, _)) = own.joint else { continue };
            let is_stalled = own.output.is_at_bound && own.motor.is_some_and(|motor| motor.is_unlimited());
            let (is_apart, steps, record) = (gap(own) > MAX_JOINT_ERROR, self.steps, self.joint_mut(joint));
            if !is_apart && !is_stalled {
                continue;
            }
            let (since, last) = record.conflict;
            record.conflict = (if last + 1 >= steps && last > 0 { since } else { steps }, steps);
            if steps - record.conflict.0 < CONFLICT_STEPS.into() {
                continue;
            }
            let load = |joint: &IslandJoint| joint.impulses.size();
            let others = solved.iter().filter(|other| other.joint.is_some_and(|(id, _)| id != joint));
            let other = match is_apart {
                true => others.max_by(|a, b| gap(a).total_cmp(&gap(b))),
                false => others
                    .max_by(|a, b| load(a).total_cmp(&load(b)))
                    .filter(|other| load(other) > 10.0 * pressed),
            };
            if is_apart || other.is_some() {
                let other = other.and_then(|other| Some(other.joint?.0));
                report.conflict = Some(Conflict { joint, other, is_driven: !is_apart });
                return self.conflict_reported = true;
            }
        }
    }
}
