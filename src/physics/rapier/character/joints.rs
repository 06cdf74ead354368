//! Which joints hold a character. One that leads to the world, or to as much mass as its own, does. What is loose and
//! lighter, such as a sword or a lantern, it carries as any kinematic body would, and so walks as usual.

use glam::{DVec3, Vec3};

use super::collision::GroundHit;
use super::coupling::Coupling;
use super::{Character, STRENGTH, share_of};
use crate::physics::rapier::RapierWorld;
use crate::physics::rapier::joints::equations::Linkage;
use crate::physics::rapier::joints::mechanism::breadth_first;
use crate::physics::{BodyId, JointId, JointKind};

/// A tether is taut when it is this near to its length, in metres.
const TAUT: f64 = 1e-3;
/// A light body, such as a balloon, holds a character while it pulls with this fraction of the character's strength.
const STRONG_PULL: f64 = 0.5;

impl RapierWorld {
    /// How its joints hold a character in the coming step, if any does.
    pub(super) fn hold_on(
        &self,
        body: BodyId,
        character: &Character,
        ground: Option<GroundHit>,
    ) -> Option<Coupling> {
        if !self.state(body).jointed {
            return None;
        }
        let was_held = matches!(character.coupling, Some(Coupling::Held { .. }));
        let velocity = character.drift + if was_held { Vec3::ZERO } else { character.walk };
        let fall = if ground.is_none() { self.fall_of(body) * self.dt } else { DVec3::ZERO };
        let travel = (velocity.as_dvec3() + fall) * self.dt;
        // A swing goes on through a moment of slack, so that `walk` does not change its meaning in mid-air.
        let is_swinging = was_held && ground.is_none();
        let holds = |&&joint: &&JointId| {
            (is_swinging || !self.stays_slack(body, joint, travel)) && self.can_hold(body, joint)
        };
        let turns = |&joint: &JointId| match self.joint_settings(joint).kind {
            JointKind::Hinge(_) | JointKind::Slider(_) | JointKind::Weld | JointKind::BallLimits(_) => true,
            JointKind::Generic(axes) => axes.turning().count() < 3,
            JointKind::Ball | JointKind::Tether { .. } | JointKind::Spring { .. } => false,
        };
        let turns = self.joints_of(body).iter().filter(holds).map(turns).reduce(|one, other| one || other);
        let slack = if is_swinging { f64::INFINITY } else { travel.length() };
        let turns = turns.or_else(|| self.has_taut_rope(body, slack).then_some(false))?;
        Some(Coupling::Held { turns })
    }

    /// Gives a character that was held in the last step back to the controller.
    pub(super) fn let_go(&mut self, body: BodyId, character: &mut Character, ground: Option<GroundHit>) {
        let Some(Coupling::Held { turns }) = character.coupling else { return };
        // Its walk was a part of its momentum, and is not to count twice.
        let under = ground.map_or(Vec3::ZERO, |ground| self.ground_velocity(ground));
        character.drift -= share_of(character.drift - under, character.walk);
        if turns {
            self.state_mut(body).motion.spin = DVec3::ZERO;
        }
        for joint in self.joints_of(body).to_vec() {
            self.joint_mut(joint).load = Default::default();
        }
    }

    /// Whether a joint is a tether that is still slack once the character has moved by `travel`.
    fn stays_slack(&self, body: BodyId, id: JointId, travel: DVec3) -> bool {
        let joint = self.joint(id);
        let JointKind::Tether { length, .. } = joint.settings.kind else { return false };
        let end = |holder: Option<BodyId>, at: DVec3| match holder {
            Some(holder) if holder == body => at + travel,
            Some(holder) => at + self.coming_move(holder, at).0,
            None => at,
        };
        let [far, near] = self.frames(joint);
        end(joint.settings.other, far.origin).distance(end(Some(joint.settings.body), near.origin)) + TAUT
            < length
    }

    fn can_hold(&self, body: BodyId, id: JointId) -> bool {
        let (joint, mass) = (self.joint(id), self.mass_of(body));
        let pulls_hard = matches!(joint.settings.kind.linkage(), Linkage::Cable | Linkage::Elastic)
            && joint.load.whole.force.length() > STRONG_PULL * STRENGTH * mass;
        pulls_hard || joint.across(body).is_none_or(|other| self.loose_mass(other, Some(body)) >= mass)
    }

    /// Whether a body is not dynamic, or is joined to something that is not.
    pub(super) fn is_anchored(&self, body: BodyId) -> bool {
        self.loose_mass(body, None).is_infinite()
    }

    /// The mass of a body and of all that is joined to it, short of `apart`. It is infinite if they are anchored.
    fn loose_mass(&self, start: BodyId, apart: Option<BodyId>) -> f64 {
        let ends = |body: BodyId| {
            let joints = if self.state(body).is_dynamic() { self.joints_of(body) } else { &[] };
            joints.iter().map(move |&joint| self.joint(joint).across(body))
        };
        let mass = |body: BodyId| match self.state(body).is_dynamic() && ends(body).all(|end| end.is_some()) {
            true => self.mass_of(body),
            false => f64::INFINITY,
        };
        let parts =
            breadth_first([start], |body| ends(body).flatten().filter(move |&end| Some(end) != apart));
        parts.into_keys().map(mass).sum()
    }
}
