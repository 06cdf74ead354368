//! The effects of actions that drive several joints at once, which are too large for an [`Effect`](super::Effect).

use serde::{Deserialize, Serialize};

use crate::lang::source::Span;
use crate::physics::{ActiveWorld, Axis, JointId, Ledger, Load, Reach};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum JointGoals {
    /// A servo for each joint.
    Pose(Vec<(JointId, Load)>),
    /// With the joints that it uses.
    Reach(Reach, Vec<JointId>),
}

impl JointGoals {
    /// A joint may have been removed since the action was read.
    pub(super) fn apply(
        &mut self,
        world: &mut ActiveWorld,
        ledger: &mut Ledger<Span>,
        span: &Span,
        share: f64,
    ) {
        match self {
            Self::Pose(servos) => {
                servos.retain(|(joint, _)| world.own.contains_joint(*joint));
                for (joint, load) in servos {
                    let body = world.own.joint_settings(*joint).body;
                    ledger.apply(world, span, body, load, share);
                }
            }
            Self::Reach(reach, joints) => {
                joints.retain(|&joint| world.own.contains_joint(joint));
                world.own.request_reach(reach, joints, share);
                for &joint in joints.iter() {
                    let body = world.own.joint_settings(joint).body;
                    ledger.note_drive(world.own, span, body, Axis::Joint(joint), share);
                }
            }
        }
    }
}
