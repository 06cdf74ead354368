//! The contacts of a character while the solver moves it.
//!
//! One that stands presses straight down, as a person does: the ground's normal force and friction add up to a
//! vertical load, whatever the slope. So its ground's manifold is replaced by a single point with a vertical normal,
//! which neither lets it slide on a tilted plank nor squeezes a crate out from under a round foot.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::physics::rapier::bodies::rigid::BodyMotion;
use crate::physics::rapier::contacts::broad_phase::BodyPart;
use crate::physics::rapier::contacts::narrow_phase::NarrowPhase;
use crate::physics::rapier::contacts::pair::{ContactPoint, Pair};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum ContactModel {
    /// One point, fixed in each body from its centre of mass. `normal` is up or down, from the first to the second.
    Foot { anchors: [DVec3; 2], normal: DVec3 },
    /// The shapes' own points, kept `skin` apart. Friction drives the second body at `pace` over the first.
    Skin { skin: f64, pace: DVec3 },
}

/// What changes a [`Pair`] for one step.
#[derive(Clone, Serialize, Deserialize)]
pub struct CharacterContact {
    model: ContactModel,
    /// The pair's own friction and restitution.
    material: (f64, f64),
}

impl CharacterContact {
    /// The relative velocity that friction aims for, at a point with this normal.
    pub fn pace(&self, normal: DVec3) -> DVec3 {
        match self.model {
            ContactModel::Foot { .. } => DVec3::ZERO,
            ContactModel::Skin { pace, .. } => pace.reject_from_normalized(normal),
        }
    }

    /// Stands in for [`Pair::update`], and is then put back in the pair.
    pub fn update(
        self: Box<Self>,
        pair: &mut Pair,
        parts: [&BodyPart; 2],
        motions: [&BodyMotion; 2],
        margin: f64,
        narrow: &mut NarrowPhase,
    ) {
        match self.model {
            ContactModel::Foot { anchors, normal } => {
                let [first, second] =
                    [0, 1].map(|side| motions[side].center + motions[side].rotation * anchors[side]);
                pair.gap = (second - first).dot(normal);
                pair.points.resize(1, ContactPoint::default());
                let point = &mut pair.points[0];
                let on_ground = if normal.y > 0.0 { first } else { second };
                (point.normal, point.at, point.pivot, point.gap) = (normal, on_ground, second, pair.gap);
            }
            ContactModel::Skin { skin, .. } => {
                pair.update(parts, motions, margin, narrow);
                pair.gap -= skin;
                pair.points.iter_mut().for_each(|point| point.gap -= skin);
            }
        }
        pair.forget_pose();
        pair.character = Some(self);
    }
}

impl Pair {
    /// A ground, which is given a `friction`, does not bounce.
    pub(super) fn set_model(&mut self, model: ContactModel, friction: Option<f64>) {
        self.clear_model();
        self.forget_pose();
        self.character =
            Some(Box::new(CharacterContact { model, material: (self.friction, self.restitution) }));
        if let Some(friction) = friction {
            (self.friction, self.restitution) = (friction, 0.0);
        }
    }

    pub(super) fn clear_model(&mut self) {
        if let Some(contact) = self.character.take() {
            (self.friction, self.restitution) = contact.material;
        }
    }
}
