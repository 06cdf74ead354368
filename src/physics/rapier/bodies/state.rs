//! The part of a body that steps and sensors read, kept densely by the body's index.

use glam::{DQuat, DVec3, Vec3};
use rapier3d::prelude::Pose;
use serde::{Deserialize, Serialize};

use super::loads::{LoadAccumulator, StepLoad};
use super::rigid::{BodyMotion, Inertia, MassScale, turn_of};
use crate::physics::{BodyId, BodyKind, MAX_SPEED, Screw, fits};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct BodyState {
    /// The body in this slot, or `None` once it is removed.
    pub id: Option<BodyId>,
    pub kind: BodyKind,
    /// Where its origin is.
    pub position: DVec3,
    pub motion: BodyMotion,
    pub acceleration: DVec3,

    /// The centre of mass, in its own frame.
    pub local_center: DVec3,
    pub inertia: Inertia,
    pub gravity_scale: f64,
    /// Its rates of linear and angular damping.
    pub damping: [f64; 2],
    /// Its bounding radius about its centre of mass.
    pub reach: f64,
    /// Half the thickness of its thinnest shape.
    pub thickness: f64,
    /// The gap that it keeps from other bodies, if it is a character.
    pub skin: f64,
    /// Whether it is a character that is dynamic for this step alone.
    pub is_lent: bool,
    /// Whether continuous collision detection (CCD) keeps it from tunnelling.
    pub has_ccd: bool,

    pub loads: LoadAccumulator,
    /// The total of those loads in the current step, or else in the last.
    pub load: StepLoad,
    pub work: f64,
    pub power: f64,
    /// The sum of every small turn that it has made, as rotation vectors in its own frame and in the world's.
    pub turned: [DVec3; 2],

    /// The last step in which it moved, its motion at the start of that step, and the result.
    pub moved_at: u64,
    pub before: BodyMotion,
    pub outcome: StepOutcome,
    /// Its speculative margin: how far it may leave a straight path in the coming step without missing a contact.
    pub slack: f64,
    /// How many inner steps its island has lately needed in a step.
    pub inner_steps: f64,
    /// For how long it has been slow enough to sleep.
    pub still_for: f64,

    /// How many bodies it touches.
    pub contacts: u32,
    pub jointed: bool,
    /// Whether it floats in a fluid that does not flow.
    pub in_still_water: bool,
    /// Whether it is in the world's list of the same name.
    pub awake: bool,
    pub loaded: bool,
    pub placed: bool,
    /// Whether a script has placed this very body since the last step, so that what is coupled to it is to give way.
    pub is_pinned: bool,
}

/// What a step does to a body. It is kept aside until every island is solved, so that one can be solved again.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct StepOutcome {
    pub end: BodyMotion,
    /// As [`BodyState::turned`].
    pub turned: [DVec3; 2],
    /// The fraction of the step at which it first bounced, and where its centre then was.
    pub bounce: Option<(f32, Vec3)>,
    /// The impulse of its damping.
    pub damping: Screw,
    /// The mean load of its contacts and joints.
    pub reaction: Screw,
    pub pulse_work: f64,
    /// That of the moving limits of its joints and couplings.
    pub winch_work: f64,
    pub inner_steps: f64,
    pub falls_asleep: bool,
}

impl BodyState {
    /// For Rapier's queries, which are in single precision.
    pub fn pose(&self) -> Pose {
        Pose::from_parts(self.position.as_vec3(), self.motion.rotation.as_quat())
    }

    pub fn is_fixed(&self) -> bool {
        self.kind == BodyKind::Fixed
    }

    pub fn is_dynamic(&self) -> bool {
        self.kind == BodyKind::Dynamic
    }

    /// Whether soft bodies move it. They never move a character.
    pub fn feels_softs(&self) -> bool {
        self.is_dynamic() && !self.is_lent
    }

    /// An upper bound on the speed of any of its points.
    pub fn surface_speed(&self) -> f64 {
        self.motion.velocity.length() + self.motion.spin.length() * self.reach
    }

    pub fn mass_scale(&self) -> MassScale {
        if self.is_dynamic() { self.inertia.scale(self.motion.rotation) } else { MassScale::default() }
    }

    /// The inverse effective mass: the speed along `direction` that a unit impulse along it gives `point`.
    pub fn inverse_effective_mass(&self, point: DVec3, direction: DVec3) -> f64 {
        let scaled = self.mass_scale().scale(direction, (point - self.motion.center).cross(direction));
        scaled.iter().map(|part| part * part).sum()
    }

    /// Puts its origin at a pose. Two poses leave the number of whole turns open, which `expected` settles.
    pub fn set_pose(&mut self, position: DVec3, rotation: DQuat, expected: DVec3) {
        let before = self.motion.rotation;
        if rotation != before || expected.length_squared() > 1.0 {
            let turn = turn_of(rotation * before.conjugate(), expected);
            self.turned = [self.turned[0] + before.conjugate() * turn, self.turned[1] + turn];
        }
        (self.position, self.motion.rotation) = (position, rotation);
        self.motion.center = position + rotation * self.local_center;
    }
}

/// Whether a motion is finite, and slower than a runaway's.
pub fn is_sane(motion: &BodyMotion) -> bool {
    let is_slow = |velocity: DVec3| velocity.length_squared() <= MAX_SPEED * MAX_SPEED;
    is_slow(motion.velocity) && is_slow(motion.spin) && fits(motion.center) && motion.rotation.is_finite()
}
