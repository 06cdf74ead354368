//! The pose in which a model starts.

use super::Blueprint;
use super::files::Remarks;
use crate::model::{EqualityKind, JointKind, JointPosition, Keyframe, Model, WORLD};
use crate::physics::JointValue;
use crate::words::prelude::*;

/// A follower may itself be followed, to this depth.
const MAX_MIMIC_DEPTH: usize = 8;

#[derive(Clone, Copy)]
pub enum StartingPose<'a> {
    Reference,
    Keyframe(&'a Keyframe),
    Map(Arg<'a>),
}

impl<'a> StartingPose<'a> {
    pub fn read(heap: &Heap, model: &'a Model, pose: Option<Arg<'a>>) -> Result<Self> {
        let Some(arg) = pose else { return Ok(Self::Reference) };
        if heap.entry_count(arg.value).is_some() {
            return Ok(Self::Map(arg));
        }
        let name = label(heap, arg).map_err(|_| {
            arg.mismatch("a map, or the name of a keyframe").hint("write it as in `{\"elbow\" 90deg}`")
        })?;
        let keyframe = model.keyframes.iter().find(|keyframe| keyframe.name == name);
        keyframe.map(Self::Keyframe).ok_or_else(|| {
            let names = || model.keyframes.iter().map(|keyframe| &*keyframe.name);
            let hint = match nearest(&name, names()).or(names().next()) {
                Some(near) => format!("did you mean {near:?}?"),
                None => "it has none: give a map, as in `{\"elbow\" 90deg}`".into(),
            };
            arg.error(format!("this model has no keyframe named {name:?}")).hint(hint)
        })
    }

    pub fn keyframe(self) -> Option<&'a Keyframe> {
        if let Self::Keyframe(keyframe) = self { Some(keyframe) } else { None }
    }

    pub fn digest(self, heap: &Heap) -> Result<u64> {
        match self {
            Self::Reference => Ok(0),
            Self::Keyframe(keyframe) => {
                Ok(crc32fast::hash(format!("{:?}", keyframe.positions).as_bytes()).into())
            }
            Self::Map(arg) => heap.hash_of(arg.value),
        }
    }

    /// Moves a model from its references to its keyframe, and into its limits. `joints` has what each of the file's joints was made as.
    pub fn strike(
        self,
        cx: &mut Cx,
        blueprint: &Blueprint,
        joints: &[Option<JointId>],
        remarks: &mut Remarks,
    ) {
        let (model, positions) = (blueprint.model, self.positions(blueprint.model));
        let moved =
            model.joints.iter().zip(positions).zip(joints).filter_map(
                |((joint, position), id)| match position {
                    JointPosition::Scalar(value) if value != joint.reference => {
                        Some(((*id)?, JointValue::Number(value)))
                    }
                    JointPosition::Turn(turn) => Some(((*id)?, JointValue::Rotation(turn))),
                    JointPosition::Scalar(_) | JointPosition::Free(_) => None,
                },
            );
        let moved: Vec<_> = moved.collect();
        if !moved.is_empty() && cx.world.own.set_pose(&moved).is_err() {
            let place = self.keyframe().map_or(&model.links[WORLD].place, |keyframe| &keyframe.place);
            let hint = "its joints will jump to where they can be; `:pose` can place them";
            remarks.warn(
                place,
                "this model's limits and equalities cannot all hold in its starting pose",
                hint,
            );
        }
    }

    /// Each joint is within its limits, and one that follows others is where they put it.
    fn positions(self, model: &Model) -> Vec<JointPosition> {
        let references = || model.joints.iter().map(|joint| JointPosition::Scalar(joint.reference)).collect();
        let mut positions: Vec<_> =
            self.keyframe().map_or_else(references, |keyframe| keyframe.positions.clone());
        for (position, joint) in positions.iter_mut().zip(&model.joints) {
            if let (JointPosition::Scalar(value), Some([low, high]), true) =
                (position, joint.limits, joint.kind != JointKind::Ball)
            {
                *value = value.max(low).min(high);
            }
        }
        for equality in (0..MAX_MIMIC_DEPTH).flat_map(|_| &model.equalities) {
            let EqualityKind::Linear { terms, value } = &equality.kind else { continue };
            let Some((&(follower, weight), leaders)) =
                terms.split_first().filter(|(first, _)| first.1 != 0.0)
            else {
                continue;
            };
            let term = |&(joint, weight): &(usize, f64)| match positions[joint] {
                JointPosition::Scalar(value) => weight * value,
                JointPosition::Turn(_) | JointPosition::Free(_) => 0.0,
            };
            positions[follower] =
                JointPosition::Scalar((value - leaders.iter().map(term).sum::<f64>()) / weight);
        }
        positions
    }
}
