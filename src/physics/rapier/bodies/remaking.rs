//! Rebuilding a body or a joint on reload, in a scene that has moved on.

use serde::{Deserialize, Serialize};

use crate::physics::invalid::InvalidField;
use crate::physics::rapier::RapierWorld;
use crate::physics::rapier::joints::equations::JointFrame;
use crate::physics::{BodyId, BodySettings, JointId, JointSettings, Placement, Shape};

/// A joint's frames in its two bodies, kept so that the joint that replaces it can inherit them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JointFrames {
    settings: JointSettings,
    frames: [JointFrame; 2],
    reading: f64,
}

impl JointFrames {
    /// Whether a joint is described with the same bodies, anchors and axes. Those were in the world as it was then.
    pub fn fits(&self, settings: &JointSettings) -> bool {
        let placing = |JointSettings { kind, body, other, at, .. }| (kind.geometry(), body, other, at);
        placing(self.settings) == placing(*settings)
    }

    pub fn holds(&self, body: BodyId) -> bool {
        self.settings.body == body || self.settings.other == Some(body)
    }
}

impl RapierWorld {
    /// Like [`Self::set_body`], with new shapes too. All that refers to the body goes on doing so.
    pub fn remake_body(
        &mut self,
        id: BodyId,
        shapes: Vec<Shape>,
        settings: BodySettings,
        placement: Placement,
    ) -> Result<(), InvalidField> {
        let (colliding, visuals) = super::split_visuals(shapes.clone());
        if self.shapes(id) == colliding && (!colliding.is_empty() || self.body(id).visuals == visuals) {
            self.set_body(id, settings, placement)?;
            self.body_mut(id).visuals = visuals;
            return Ok(());
        }
        placement.check()?;
        let (mass, groups) = (settings.checked_mass(&shapes)?, self.groups_for(&settings)?);
        let body = self.body_mut(id);
        (body.shapes, body.visuals) = (colliding, visuals);
        (body.settings, body.mass, body.groups) = (settings, mass, groups);
        self.apply_settings(id);
        self.fluid_forces.forget(id);
        // New shapes must be shown to queries, zones and contacts, as those of a body that has been moved.
        let at = placement.at.or(Some(self.state(id).position));
        self.apply_placement(id, Placement { at, ..placement });
        Ok(())
    }

    pub fn frames_of(&self, joint: JointId) -> JointFrames {
        let joint = self.joint(joint);
        JointFrames { settings: joint.settings, frames: joint.frames, reading: joint.memory.reading }
    }

    /// Gives a new joint the frames of a former one, if they fit it. Returns whether it did.
    pub fn inherit_frames(&mut self, id: JointId, former: &JointFrames) -> bool {
        if !former.fits(&self.joint(id).settings) {
            return false;
        }
        let joint = self.joint_mut(id);
        (joint.frames, joint.memory.reading) = (former.frames, former.reading);
        true
    }
}
