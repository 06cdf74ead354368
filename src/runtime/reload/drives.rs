//! Keeping unchanged programs' motors and servos on joints that a reload makes again.

use std::collections::BTreeMap;

use crate::physics::{JointId, World};
use crate::runtime::MotionRuntime;
use crate::scene::Subject;

/// The joints that actions name, each with its name if it was given one.
pub type Driven = BTreeMap<JointId, Option<String>>;

impl MotionRuntime {
    pub(super) fn driven_joints(&self) -> Driven {
        let world = &self.physics;
        let joints = self.scene.actions().pool.values().filter_map(|action| action.subject?.joint);
        let name = |joint| world.joint_is_named(joint).then(|| world.joint_name(joint).to_owned());
        joints.filter(|joint| world.contains_joint(*joint)).map(|joint| (joint, name(joint))).collect()
    }

    /// Hands each action on a joint that has gone to the joint that has taken its place.
    pub(super) fn follow_joints(&mut self, driven: &Driven) {
        let (world, actions) = (&self.physics, self.scene.actions_mut());
        for &id in &actions.order {
            let action = &mut actions.pool[id];
            let Some(Subject { body, joint }) = action.subject else { continue };
            if action.scope.is_none() || !world.contains(body) {
                continue;
            }
            if let Some(name) =
                joint.filter(|joint| !world.contains_joint(*joint)).and_then(|joint| driven.get(&joint))
                && let Some(joint) =
                    name.as_ref().map_or_else(|| world.own_joint(body), |name| world.find_joint(name))
            {
                action.subject = Some(Subject { body: world.joint_settings(joint).body, joint: Some(joint) });
                action.stale_at = 0;
            }
        }
    }
}
