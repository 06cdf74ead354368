//! All that acted on a body in the last step, worked out when asked from what the step left behind.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{BVec3, DMat3, DVec3, Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::RapierWorld;
use super::motion::Motion;
use crate::physics::{BodyId, BodyKind, JointId, Manner, Wrench};

/// Estimates are good to this part of their size, so a remainder within it is their error.
const ESTIMATES_ERROR: f64 = 0.02;
/// What one substep in single precision may lose, as a part of a velocity or a load.
const ROUNDING: f64 = 2.0 * f32::EPSILON as f64;

/// What the world itself does to a body.
#[derive(Clone, Debug, PartialEq)]
pub enum Agent {
    Gravity,
    /// The buoyancy and drag of the fluids about it. These are the media among them; the air has no name.
    Fluids(Vec<Arc<str>>),
    Damping,
    Contact(BodyId),
    Joint(JointId),
    /// The body's own locked axes.
    Lock,
    /// Whatever else it takes to account for the body's motion.
    Other,
}

/// How a body moves at an instant.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Pace {
    pub velocity: Vec3,
    pub spin: Vec3,
    pub rotation: Quat,
}

impl Motion {
    #[inline]
    pub(super) fn pace(&self) -> Pace {
        Pace { velocity: self.velocity, spin: self.spin, rotation: self.rotation }
    }
}

/// The settings of a body on which its loads depend.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Makeup {
    kind: BodyKind,
    mass: f64,
    inertia: DMat3,
    gravity_scale: f64,
    damping: [f64; 2],
    locks: [bool; 6],
}

impl Makeup {
    fn angular_momentum(&self, pace: Pace) -> DVec3 {
        let rotation = pace.rotation.as_dquat().normalize();
        rotation * (self.inertia * (rotation.conjugate() * pace.spin.as_dvec3()))
    }

    /// The part of a load that falls on locked axes.
    fn locked(&self, load: Wrench) -> Wrench {
        let part =
            |locks: &[bool], v| DVec3::select(BVec3::new(locks[0], locks[1], locks[2]), v, DVec3::ZERO);
        Wrench::new(part(&self.locks[..3], load.force), part(&self.locks[3..], load.torque))
    }
}

/// What a balance needs and could not otherwise find. Each step starts it afresh.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Traces {
    /// The bodies changed since the step, as they were in it; `None` for those made since.
    former: BTreeMap<BodyId, Option<Makeup>>,
    /// The impulses of characters on what they walked into: the pushed, the pusher, and the impulse.
    pub shoves: Vec<(BodyId, BodyId, Wrench)>,
}

impl Traces {
    pub fn clear(&mut self) {
        self.former.clear();
        self.shoves.clear();
    }

    pub fn note_birth(&mut self, body: BodyId) {
        self.former.insert(body, None);
    }

    pub fn forget(&mut self, body: BodyId) {
        self.former.remove(&body);
    }
}

/// The sizes of a force and of a torque.
#[derive(Clone, Copy, Default)]
struct Size(f64, f64);

impl Size {
    /// A force anywhere on a body may have a moment of up to `reach` times itself.
    fn of<'a>(loads: impl Iterator<Item = &'a Wrench>, reach: f64) -> Self {
        let Self(force, torque) = loads.fold(Self::default(), |sum, load| {
            Self(sum.0 + load.force.length(), sum.1 + load.torque.length())
        });
        Self(force, torque + force * reach)
    }

    /// What is left of a load without the parts that are within `share` of these sizes.
    fn beyond(self, share: f64, load: Wrench) -> Wrench {
        let keep = |v: DVec3, size: f64| if v.length() > share * size { v } else { DVec3::ZERO };
        Wrench { force: keep(load.force, self.0), torque: keep(load.torque, self.1), ..load }
    }
}

impl RapierWorld {
    fn makeup(&self, body: BodyId) -> Makeup {
        let settings = self.settings(body);
        Makeup {
            kind: self.motion(body).kind,
            mass: self.mass_of(body),
            inertia: self.local_inertia(body),
            gravity_scale: settings.gravity_scale,
            damping: [settings.damping, settings.angular_damping],
            locks: settings.locks,
        }
    }

    /// Call before a body's settings change.
    pub(super) fn keep_makeup(&mut self, body: BodyId) {
        let makeup = self.makeup(body);
        self.traces.former.entry(body).or_insert(Some(makeup));
    }

    /// The world's own loads on a body in the last step. With `applied` they add up to the rate at which its
    /// momentum and angular momentum changed. A motor's estimate in `applied` may be put right.
    pub fn balance(&self, body: BodyId, applied: &mut [(Manner, Wrench)]) -> Vec<(Agent, Wrench)> {
        let former = self.traces.former.get(&body).copied();
        let Some(makeup) = former.unwrap_or_else(|| Some(self.makeup(body))) else { return Vec::new() };
        let (motion, is_dynamic) = (self.motion(body), makeup.kind == BodyKind::Dynamic);
        let [before, after] = if motion.moved_at == self.steps { motion.stride } else { Default::default() };

        let mut loads = if is_dynamic { self.field_loads(body, &makeup, after) } else { Vec::new() };
        let shoves = || self.traces.shoves.iter().filter(|shove| shove.0 == body);
        let shoved = loads.len();
        loads.extend(shoves().map(|&(_, by, impulse)| (Agent::Contact(by), impulse.times(self.dt.recip()))));
        let estimated = loads.len();
        loads.extend(self.contact_loads(body).into_iter().map(|(other, load)| (Agent::Contact(other), load)));
        let joints = self.joints_of(body).iter().filter(|&&joint| self.joint(joint).substep > 0.0);
        loads.extend(joints.map(|&joint| (Agent::Joint(joint), self.joint_load_on(joint, body))));

        // A guided body is given its velocity outside the solver, which only its acceleration takes in.
        let acceleration = match makeup.kind {
            BodyKind::Dynamic => (after.velocity.as_dvec3() - before.velocity.as_dvec3()) / self.dt,
            _ => motion.acceleration.as_dvec3(),
        };
        let turning = makeup.angular_momentum(after) - makeup.angular_momentum(before);
        let mut rest = Wrench::new(acceleration * makeup.mass, turning / self.dt);
        // An impulse has had its effect before the stride begins, except where the body cannot give way.
        let unspent = |load: Wrench| if is_dynamic { makeup.locked(load) } else { load };
        let own =
            loads.iter().enumerate().map(|(index, (_, load))| ((shoved..estimated).contains(&index), *load));
        for (is_impulse, load) in
            applied.iter().map(|&(manner, load)| (manner == Manner::Impulse, load)).chain(own)
        {
            rest = rest.plus(if is_impulse { unspent(load) } else { load }.times(-1.0));
        }
        rest.arm = Vec3::ZERO;

        let reach = if is_dynamic { f64::from(motion.reach) } else { 0.0 };
        let size =
            Size::of(applied.iter().map(|(_, load)| load).chain(loads.iter().map(|(_, load)| load)), reach);
        let momenta =
            Size(makeup.mass * f64::from(after.velocity.length()), makeup.angular_momentum(after).length());
        let substeps = f64::from(motion.substeps.count.max(self.substeps));
        // The solver takes the gyroscopic torque to be steady through a substep, in which it turns with the body.
        let spin = after.spin.as_dvec3();
        let precession =
            spin.cross(makeup.angular_momentum(after)).length() * spin.length() * self.dt / substeps;
        let noise = Size(
            ROUNDING * substeps * (size.0 + momenta.0 / self.dt),
            ROUNDING * substeps * (size.1 + momenta.1 / self.dt) + precession,
        );

        if is_dynamic {
            let lock = makeup.locked(rest);
            rest = rest.plus(lock.times(-1.0));
            let motors =
                applied.iter_mut().filter(|(manner, _)| *manner == Manner::Drive).map(|(_, load)| load);
            let mut estimates: Vec<_> = loads[estimated..].iter_mut().map(|(_, load)| load).collect();
            if estimates.is_empty() {
                estimates.extend(motors);
            }
            rest = self.mend(body, estimates, noise.beyond(1.0, rest), reach);
            loads.push((Agent::Lock, lock));
        }
        loads.push((Agent::Other, rest));
        for (_, load) in &mut loads[estimated..] {
            *load = noise.beyond(1.0, *load);
        }
        loads.retain(|(_, load)| !load.is_zero());
        loads
    }

    /// Gravity, fluids and damping, which are known exactly.
    fn field_loads(&self, body: BodyId, makeup: &Makeup, after: Pace) -> Vec<(Agent, Wrench)> {
        // Rapier still has the gravity of the last step, and damps the velocities with which a step ends.
        let weight = self.engine.world.gravity.as_dvec3() * makeup.gravity_scale * makeup.mass;
        let drag = after.velocity.as_dvec3() * makeup.mass * makeup.damping[0];
        let damping = Wrench::new(drag, makeup.angular_momentum(after) * makeup.damping[1]).times(-1.0);
        let fluids = self.fluid_load(body).map(|(media, load)| (Agent::Fluids(media), load));
        let gravity = (Agent::Gravity, Wrench::new(weight, DVec3::ZERO));
        [Some(gravity), fluids, Some((Agent::Damping, damping))].into_iter().flatten().collect()
    }

    /// Puts a remainder down to the largest estimate, if nothing else can have given it or it is within the
    /// estimates' error. Gives what is then left.
    fn mend(&self, body: BodyId, estimates: Vec<&mut Wrench>, rest: Wrench, reach: f64) -> Wrench {
        let motion = self.motion(body);
        let has_unseen = motion.let_go_at == Some(self.steps)
            || (!self.softs.is_empty() && self.softs.holds(&self.engine.world, motion));
        let left = match estimates.len() {
            1 if !has_unseen => Wrench::default(),
            _ => Size::of(estimates.iter().map(|load| &**load), reach).beyond(ESTIMATES_ERROR, rest),
        };
        let size = |load: &Wrench| load.force.length() * reach + load.torque.length();
        let Some(largest) = estimates.into_iter().max_by(|a, b| size(a).total_cmp(&size(b))) else {
            return rest;
        };
        largest.force += rest.force - left.force;
        largest.torque += rest.torque - left.torque;
        left
    }
}
