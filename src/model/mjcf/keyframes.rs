//! Keyframes, which list the positions of all joints in one row of numbers.

use glam::{DQuat, DVec3};

use super::settings::quaternion;
use super::{Kind, Reader};
use crate::model::description::*;
use crate::model::problem::{Result, Topic};
use crate::model::xml::{Attribute, Element};

const MISFIT: Topic = Topic(
    "these keyframes do not fit the model, and are left out",
    "give `qpos` a number for each hinge and slide, 4 for a ball and 7 for a free joint",
);

impl<'a> Reader<'a> {
    pub(super) fn keyframes(&mut self, root: &'a Element) -> Result<()> {
        let frames = self.model.reference_frames();
        for key in root.all("keyframe").flat_map(|section| section.all("key")) {
            self.count_parts(1 + (self.model.joints.len() + self.kept_actuators.len()) / 8, &key.place)?;
            let list = |name| key.value(name, Attribute::list).map(Option::unwrap_or_default);
            let (numbers, mut controls) = (list("qpos")?, list("ctrl")?);
            for name in ["qvel", "act"] {
                if list(name)?.iter().any(|number| *number != 0.0) {
                    key.decline(name);
                }
            }
            let Some(positions) =
                self.positions(&numbers, &frames).filter(|_| controls.len() <= self.kept_actuators.len())
            else {
                self.warnings.add(MISFIT, super::constraints::title(key), &key.place);
                key.accept_all();
                continue;
            };
            if !controls.is_empty() {
                controls.resize(self.kept_actuators.len(), 0.0);
                controls = controls
                    .into_iter()
                    .zip(&self.kept_actuators)
                    .filter(|(_, is_kept)| **is_kept)
                    .map(|(control, _)| control)
                    .collect();
            }
            let name = self.declare(Kind::Keyframe, key, self.model.keyframes.len(), "")?;
            self.model.keyframes.push(Keyframe { name, place: key.place.clone(), positions, controls });
        }
        Ok(())
    }

    /// The joints beyond the end of the row stay at their references, as when a scene adds bodies after a robot.
    fn positions(&self, mut row: &[f64], frames: &[Transform]) -> Option<Vec<JointPosition>> {
        let mut positions = Vec::new();
        for joint in &self.model.joints {
            let is_given = !row.is_empty();
            let mut take = |count| row.split_off(..count);
            positions.push(match joint.kind {
                JointKind::Ball if is_given => JointPosition::Turn(quaternion(take(4)?)?),
                JointKind::Ball => JointPosition::Turn(DQuat::IDENTITY),
                JointKind::Free if is_given => JointPosition::Free(Transform {
                    at: DVec3::from_slice(take(3)?),
                    rotation: quaternion(take(4)?)?,
                }),
                JointKind::Free => JointPosition::Free(frames[joint.link]),
                _ => JointPosition::Scalar(take(1).map_or(joint.reference, |number| number[0])),
            });
        }
        row.is_empty().then_some(positions)
    }
}
