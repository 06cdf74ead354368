//! The PD controller that pulls a dynamic body to a pose, whatever its mass, weight and damping. Jounce's own world and
//! a host's both use it, so they move bodies alike.

use glam::{DMat3, DQuat, DVec3};

use super::Load;

/// The maximum phase, in radians, that a spring advances in one step. A faster one would alias, so it goes straight
/// to its target, which is the mean of its motion.
const MAX_PHASE_PER_STEP: f64 = 1.5;

/// What the force on a body depends on.
pub struct LinearState {
    pub mass: f64,
    pub weight: DVec3,
    pub damping: f64,
    /// That of its centre of mass.
    pub velocity: DVec3,
    pub origin_velocity: DVec3,
    /// 1 along each axis that is not locked, and otherwise 0.
    pub free: DVec3,
}

/// What the torque on a body depends on.
pub struct AngularState {
    /// In its own frame.
    pub inertia: DMat3,
    pub rotation: DQuat,
    pub damping: f64,
    pub spin: DVec3,
    pub free: DVec3,
    pub pin: Option<StillPin>,
}

/// A hinge that stands still. Its body turns about the pin, and its weight has a moment about that.
pub struct StillPin {
    pub axis: DVec3,
    /// From the pin to the centre of mass.
    pub arm: DVec3,
    /// The moment of inertia about the axis, through the centre of mass.
    pub moment: f64,
    pub mass: f64,
    pub weight: DVec3,
}

/// A spring between a dynamic body and a target that may move. Its vectors are all linear or all angular.
#[derive(Clone, Copy, Debug)]
pub struct PoseSpring {
    /// From the target to the body.
    pub error: DVec3,
    pub target_velocity: DVec3,
    pub target_acceleration: DVec3,
    /// The natural frequency, in rad/s.
    pub omega: f64,
    pub ratio: f64,
    /// The greatest force or torque. It may be infinite.
    pub max_effort: f64,
}

impl PoseSpring {
    /// The force that pulls a body's origin over a step of `dt`.
    pub fn force(&self, body: &LinearState, dt: f64) -> Load {
        let support = body.velocity * body.damping * body.mass - body.weight;
        let drive = self.acceleration(body.origin_velocity, dt) * body.mass;
        Load::force(self.capped(support * body.free, drive * body.free))
    }

    /// The torque that turns a body, by Euler's equation: τ = Iα + ω × Iω.
    pub fn torque(&self, body: &AngularState, dt: f64) -> Load {
        let AngularState { rotation, spin, free, .. } = *body;
        let inertia = |vector: DVec3| rotation * (body.inertia * (rotation.conjugate() * vector));
        let acceleration = self.acceleration(spin, dt) * free;
        let momentum = inertia(spin);
        let mut support = momentum * body.damping + spin.cross(momentum);
        let mut drive = inertia(acceleration);
        if let Some(StillPin { axis, arm, moment, mass, weight }) = body.pin {
            let lever = axis.cross(arm);
            support = axis * (support.dot(axis) - lever.dot(weight));
            drive = axis * ((moment + mass * lever.length_squared()) * acceleration.dot(axis));
        }
        Load::torque(self.capped(support * free, drive * free))
    }

    /// A force k·e read once a step gains energy. So the gains are chosen to give the stepped body the
    /// spring's own poles p and q, and with them its frequency and decay, however stiff it is.
    ///
    /// A change of velocity Δv = −k₁e − k₂v, spread evenly over a step h, moves the body by h(v + Δv/2). That map has
    /// trace 2 − hk₁/2 − k₂ and determinant 1 − k₂ + hk₁/2. Setting them to p + q and pq gives hk₁ = (1 − p)(1 − q) and
    /// k₂ = 1 − pq + hk₁/2.
    fn acceleration(&self, velocity: DVec3, h: f64) -> DVec3 {
        let (turn, ratio) = (self.omega * h, self.ratio);
        let swing = turn * (1.0 - ratio * ratio).max(0.0).sqrt();
        let decay = if swing > MAX_PHASE_PER_STEP { f64::INFINITY } else { ratio * turn };
        let stiffness = if ratio < 1.0 {
            let (lost, sine) = (libm::expm1(-decay), libm::sin(swing / 2.0));
            lost * lost + 4.0 * (1.0 + lost) * sine * sine
        } else {
            let spread = ratio + (ratio - 1.0).sqrt() * (ratio + 1.0).sqrt();
            libm::expm1(-turn * spread) * libm::expm1(-turn / spread)
        };

        let damping = stiffness / 2.0 - libm::expm1(-2.0 * decay);
        self.target_acceleration
            - (self.error * (stiffness / h) + (velocity - self.target_velocity) * damping) / h
    }

    /// `support` and as much of `drive` as the cap leaves room for, so that a weak spring does not drop its body to
    /// hurry it sideways. The fraction s of the drive solves |support + s·drive| = the cap.
    fn capped(&self, support: DVec3, drive: DVec3) -> DVec3 {
        let room = self.max_effort * self.max_effort - support.length_squared();
        if (support + drive).length() <= self.max_effort || room <= 0.0 {
            return (support + drive).clamp_length_max(self.max_effort);
        }
        let (along, size) = (support.dot(drive), drive.length_squared());
        support + drive * (((along * along + size * room).sqrt() - along) / size)
    }
}
