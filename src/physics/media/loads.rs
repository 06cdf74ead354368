//! The buoyancy and drag on one body over one step.
//!
//! A light body in water reaches its terminal speed in far less than a step, so a force read at the start of the step
//! would throw it about. So the loads are integrated implicitly, by the θ-method. Each is written as a damper, and
//! taken at the velocity V′ of a fraction θ of the way through the step: (M + θhC) V′ = M V + θh F. Where the dampers
//! are weak that is the middle, which is of second order, and where they are strong the end, which is stable. Vectors
//! are in the world's frame, about the centre of mass.

use std::f64::consts::PI;

use glam::{DMat3, DVec3};
use serde::{Deserialize, Serialize};

use super::immersion::{BodyPose, Submerged};
use super::solid::ProjectedArea;
use crate::physics::mass::outer;
use crate::physics::{Geometry, Screw};

/// Below this speed, in m/s, drag is linear in speed. Under quadratic drag nothing would ever stop.
const LINEAR_DRAG_SPEED: f64 = 0.05;
/// The damping ratio of bobbing, which stands for the energy that waves carry off.
const WAVE_DAMPING: f64 = 0.15;
/// Skin friction as a fraction of the drag coefficient, and the speed below which it is linear.
const SKIN: (f64, f64) = (0.04, 1.0);
/// The rate, in 1/s, at which the last drift of a body dies away when it is left alone on still water.
const SETTLING: f64 = 0.5;
const MAX_ROUNDS: usize = 40;

pub fn default_drag(geometry: &Geometry) -> f64 {
    match geometry {
        Geometry::Ball { .. } => 0.47,
        Geometry::Cone { .. } => 0.5,
        Geometry::Capsule { .. } => 0.6,
        Geometry::Cylinder { .. } => 0.82,
        Geometry::Box { .. } => 1.05,
        _ => 1.0,
    }
}

fn trace(matrix: DMat3) -> f64 {
    matrix.x_axis.x + matrix.y_axis.y + matrix.z_axis.z
}

/// A damping matrix: symmetric, 6 × 6, from velocities to loads, in blocks.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Damper {
    linear: DMat3,
    /// From angular velocity to force.
    coupling: DMat3,
    angular: DMat3,
}

impl Default for Damper {
    fn default() -> Self {
        Self { linear: DMat3::ZERO, coupling: DMat3::ZERO, angular: DMat3::ZERO }
    }
}

impl Damper {
    /// Resists the motion of a point along a unit vector.
    fn add_along(&mut self, strength: f64, arm: DVec3, direction: DVec3) {
        let lever = arm.cross(direction);
        self.linear += outer(direction * strength, direction);
        self.coupling += outer(direction * strength, lever);
        self.angular += outer(lever * strength, lever);
    }

    fn plus(&self, other: &Self, factor: f64) -> Self {
        Self {
            linear: self.linear + other.linear * factor,
            coupling: self.coupling + other.coupling * factor,
            angular: self.angular + other.angular * factor,
        }
    }

    fn times(&self, velocity: Screw) -> Screw {
        Screw {
            linear: self.linear * velocity.linear + self.coupling * velocity.angular,
            angular: self.coupling.transpose() * velocity.linear + self.angular * velocity.angular,
        }
    }

    /// Solves for the velocity under a load by the Schur complement, with zero along the locked axes.
    fn solve(&self, load: Screw, free: Screw) -> Screw {
        let (travels, turns) = (DMat3::from_diagonal(free.linear), DMat3::from_diagonal(free.angular));
        let inverse = (travels * self.linear * travels + (DMat3::IDENTITY - travels)).inverse();
        let coupling = travels * self.coupling * turns;
        let rest = turns * self.angular * turns + (DMat3::IDENTITY - turns)
            - coupling.transpose() * inverse * coupling;
        let unturned = inverse * (travels * load.linear);
        let angular = rest.inverse() * (turns * load.angular - coupling.transpose() * unturned);
        Screw { linear: unturned - inverse * (coupling * angular), angular }
    }
}

/// A body's state at the start of the step.
pub struct ImmersedBody {
    pub pose: BodyPose,
    /// The centre of mass, in its own frame.
    pub center: DVec3,
    pub reach: f64,
    pub mass: f64,
    pub inertia: DMat3,
    pub velocity: Screw,
    pub gravity: DVec3,
    /// Its own rates of linear and angular damping.
    pub damping: (f64, f64),
    /// 1 for each axis that is not locked, and 0 for the others.
    pub free: Screw,
    pub dt: f64,
}

impl ImmersedBody {
    /// From the centre of mass to a point given in its own frame.
    pub fn arm(&self, point: DVec3) -> DVec3 {
        self.pose.rotation * (point - self.center)
    }

    /// How far it can fall from rest in a step.
    pub fn step_fall(&self) -> DVec3 {
        self.gravity * (self.dt * self.dt)
    }

    /// Whether it might float on a fluid with a draft of no more than [`Self::step_fall`].
    pub fn skims(&self, density: f64) -> bool {
        self.mass < density * PI * self.reach * self.reach * self.step_fall().length()
    }

    /// Whether all of it moves slowly enough for linear drag.
    pub fn creeps(&self) -> bool {
        self.velocity.linear.length() + self.velocity.angular.length() * self.reach < LINEAR_DRAG_SPEED
    }

    /// The mass and inertia terms of an implicit step of `time`: M(1/time + damping).
    fn implicit_mass(&self, time: f64) -> (f64, DMat3) {
        let rate = time.recip();
        (self.mass * (rate + self.damping.0), self.inertia * (rate + self.damping.1))
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Patch {
    arm: DVec3,
    projected: ProjectedArea,
    /// ½ρ times the drag coefficient.
    factor: f64,
    flow: DVec3,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct FluidLoads {
    buoyancy: Screw,
    /// The dampers that do not depend on speed.
    steady: Damper,
    /// The stiffness of buoyancy. A spring k that is read after a time t is a damper kt.
    springs: Damper,
    patches: Vec<Patch>,
    /// Whether the body lies in a fluid's surface.
    pub afloat: bool,
}

impl FluidLoads {
    pub fn clear(&mut self) {
        self.patches.clear();
        (self.buoyancy, self.steady, self.springs, self.afloat) = Default::default();
    }

    /// Adds the buoyancy and drag on one submerged part of one shape.
    pub fn add(&mut self, body: &ImmersedBody, submerged: &Submerged, drag: f64, flow: DVec3) {
        self.add_buoyancy(body, submerged, drag > 0.0);
        if drag == 0.0 {
            return;
        }
        let factor = submerged.density * drag * submerged.fraction / 2.0;
        submerged.part.sample_surface(|at, projected| {
            let projected = projected.turned(body.pose.rotation);
            self.patches.push(Patch { arm: body.arm(at), projected, factor, flow });
        });
        // A spinning round shape has no pressure drag, so it gets the skin friction of a ball of its volume would:
        // the squared distance from the axis, summed over a sphere, is 8πr⁴/3.
        let radius = libm::cbrt(submerged.volume * 0.75 / PI);
        let speed = (body.velocity.angular.length() * radius).max(SKIN.1);
        self.steady.angular += DMat3::IDENTITY * (factor * SKIN.0 * speed * 2.0 * submerged.volume * radius);
    }

    fn add_buoyancy(&mut self, body: &ImmersedBody, submerged: &Submerged, makes_waves: bool) {
        let Some(up) = (-body.gravity).try_normalize() else { return };
        let (gravity, arm) = (body.gravity.length(), body.arm(submerged.centroid));
        let lift = submerged.density * gravity * submerged.volume;
        self.buoyancy = self.buoyancy + Screw::force_at(up * lift, arm);
        // Lift above the centre of mass swings the body as a pendulum.
        self.springs.angular += (DMat3::IDENTITY - outer(up, up)) * (lift * arm.dot(up).max(0.0));

        // Each piece of the waterplane, of area a, is a spring ρga.
        let own_up = body.pose.rotation.conjugate() * up;
        let mut waterplane = 0.0;
        submerged.part.sample_cuts(|_, area| waterplane += area.dot(own_up).max(0.0));
        if waterplane <= 0.0 || submerged.fraction * waterplane < 1e-12 * body.reach * body.reach {
            return;
        }
        self.afloat = true;
        // A body bobs at ω² = gA/V, and the damper 2ζk/ω gives that the damping ratio ζ.
        let ratio = if makes_waves { WAVE_DAMPING } else { 0.0 };
        let lag = 2.0 * ratio * (submerged.volume / (gravity * waterplane)).sqrt();
        submerged.part.sample_cuts(|at, area| {
            let spring = submerged.density * gravity * submerged.fraction * area.dot(own_up).max(0.0);
            self.steady.add_along(spring * lag, body.arm(at), up);
            self.springs.add_along(spring, body.arm(at), up);
        });
    }

    /// Adds the buoyant stiffness that the body would have after sinking by [`ImmersedBody::step_fall`]. One whose
    /// draft is less than that would skip for ever between the air and too deep, so the surface catches it a step
    /// early.
    pub fn add_cushion(&mut self, body: &ImmersedBody, submerged: &Submerged) {
        let up = -body.gravity.normalize_or_zero();
        let own_up = body.pose.rotation.conjugate() * up;
        let stiffness = submerged.density * body.gravity.length() * submerged.fraction;
        submerged.part.sample_cuts(|at, area| {
            self.springs.add_along(stiffness * area.dot(own_up).max(0.0), body.arm(at), up);
        });
    }

    /// Damps the last drift of an undisturbed body, which drag would take minutes over.
    pub fn add_settling(&mut self, body: &ImmersedBody) {
        if !self.patches.is_empty() {
            self.steady.linear += DMat3::IDENTITY * (body.mass * SETTLING);
            self.steady.angular += body.inertia * SETTLING;
        }
    }

    /// The dampers linearised at a velocity, the load of the flows on them, and the fastest relative stream.
    fn dampers_at(&self, velocity: Screw) -> (Damper, Screw, f64) {
        let (mut push, mut fastest) = (Screw::default(), LINEAR_DRAG_SPEED);
        let (mut sum, mut first, mut second) = (0.0, DVec3::ZERO, DMat3::ZERO);
        for &Patch { arm, projected, factor, flow } in &self.patches {
            let stream = velocity.linear + velocity.angular.cross(arm) - flow;
            let speed = stream.length();
            fastest = fastest.max(speed);
            let strength = if speed > 0.0 {
                factor * projected.flux(stream) * (LINEAR_DRAG_SPEED / speed).max(1.0)
            } else {
                0.0
            };
            sum += strength;
            first += arm * strength;
            second += outer(arm * strength, arm);
            push = push + Screw::force_at(flow * strength, arm);
        }
        let mut damper = self.steady;
        damper.linear += DMat3::IDENTITY * sum;
        damper.coupling +=
            DMat3::from_cols(DVec3::X.cross(first), DVec3::Y.cross(first), DVec3::Z.cross(first));
        damper.angular += DMat3::IDENTITY * trace(second) - second;
        (damper, push, fastest)
    }

    /// Solves for the total load of the fluids, by fixed-point iteration. `others` is every other load but weight.
    pub fn settle(&self, body: &ImmersedBody, others: Screw) -> Screw {
        let mut dampers = self.dampers_at(body.velocity);
        let whole = dampers.0.plus(&self.springs, body.dt);
        let strength =
            (trace(whole.linear) / body.mass + trace(body.inertia.inverse() * whole.angular)) * body.dt;
        let time = body.dt * (0.5 + strength / 4.0).min(1.0);
        let (mass, inertia) = body.implicit_mass(time);
        let momentum =
            Screw { linear: body.velocity.linear * body.mass, angular: body.inertia * body.velocity.angular };
        let weight = Screw { linear: body.gravity * body.mass, angular: DVec3::ZERO };
        let known = momentum * time.recip() + weight + others + self.buoyancy;
        let mut load = self.buoyancy;
        let mut guess = body.velocity;
        for _ in 0..MAX_ROUNDS {
            let (damper, push, fastest) = (dampers.0.plus(&self.springs, time), dampers.1, dampers.2);
            let whole = Damper {
                linear: damper.linear + DMat3::IDENTITY * mass,
                angular: damper.angular + inertia,
                ..damper
            };
            let velocity = whole.solve(known + push, body.free);
            load = self.buoyancy + push - damper.times(velocity);

            // A poor guess matters only as far as the dampers outweigh the body.
            let miss = velocity - guess;
            let stiffness = (trace(damper.linear) / trace(whole.linear))
                .max(trace(damper.angular) / trace(whole.angular));
            let error = (miss.linear.length() + miss.angular.length() * body.reach) * stiffness.max(1e-2);
            if error <= 1e-3 * fastest * stiffness.clamp(1e-3, 1.0) || self.patches.is_empty() {
                break;
            }
            // Where drag dominates, v′ = c/v, and averaging is Heron's method for the root.
            guess = guess + miss * if stiffness < 0.1 { 1.0 } else { 0.5 };
            dampers = self.dampers_at(guess);
        }
        load
    }
}
