//! All that acted on a body in the last step, worked out when asked from what the step left behind.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{BVec3, DMat3, DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::rigid::Kinematics;
use crate::physics::rapier::RapierWorld;
use crate::physics::{BodyId, BodyKind, JointId, LoadKind, Screw, Wrench};

/// The solver's impulses add up to this part of their size, so a remainder within it is their error.
const SOLVER_ERROR: f64 = 5e-3;
/// What rounding may leave, as a part of the loads or of the momentum.
const ROUNDING: f64 = 1e-9;

/// What the world itself does to a body.
#[derive(Clone, Debug, PartialEq)]
pub enum WorldCause {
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

/// The settings of a body on which its loads depend.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Makeup {
    kind: BodyKind,
    mass: f64,
    inertia: DMat3,
    gravity_scale: f64,

    locks: [bool; 6],
}

impl Makeup {
    fn angular_momentum(&self, motion: &Kinematics) -> DVec3 {
        motion.rotation * (self.inertia * (motion.rotation.conjugate() * motion.spin))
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
pub(in crate::physics::rapier) struct Traces {
    gravity: DVec3,
    /// The bodies changed since the step, as they were in it; `None` for those made since.
    former: BTreeMap<BodyId, Option<Makeup>>,
    pub pushes: Vec<PushTrace>,
}

/// The impulse of a character on what it walked into.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct PushTrace {
    pub body: BodyId,
    pub character: BodyId,
    pub impulse: Wrench,
    /// Whether it came as a force through the step, and not at once.
    pub is_steady: bool,
}

impl Traces {
    pub fn begin_step(&mut self, gravity: DVec3) {
        self.gravity = gravity;
        self.former.clear();
        self.pushes.clear();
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
            kind: self.state(body).kind,
            mass: self.mass_of(body),
            inertia: self.local_inertia(body),
            gravity_scale: settings.gravity_scale,

            locks: settings.locks,
        }
    }

    /// Call before a body's settings change.
    pub(in crate::physics::rapier) fn keep_makeup(&mut self, body: BodyId) {
        let makeup = self.makeup(body);
        self.traces.former.entry(body).or_insert(Some(makeup));
    }

    /// The world's own loads on a body in the last step. With `applied` they add up to the rate at which its
    /// momentum and angular momentum changed. The largest of the laws in `applied` is given its mean over the step.
    pub fn balance(&self, body: BodyId, applied: &mut [(LoadKind, Wrench)]) -> Vec<(WorldCause, Wrench)> {
        let former = self.traces.former.get(&body).copied();
        let Some(makeup) = former.unwrap_or_else(|| Some(self.makeup(body))) else { return Vec::new() };
        let (state, is_dynamic) = (self.state(body), makeup.kind == BodyKind::Dynamic);
        let has_moved = state.moved_at == self.steps;
        let [before, after] = if has_moved { [state.before, state.outcome.end] } else { Default::default() };
        add_excess(applied, state.load.excess);

        let mut loads = Vec::new();
        if is_dynamic {
            let weight = self.traces.gravity * makeup.gravity_scale * makeup.mass;
            let damping = state.outcome.damping * if has_moved { self.dt.recip() } else { 0.0 };
            loads.push((WorldCause::Gravity, Wrench::new(weight, DVec3::ZERO)));
            loads.extend(self.fluid_load(body).map(|(media, load)| (WorldCause::Fluids(media), load)));
            loads.push((WorldCause::Damping, Wrench::new(damping.linear, damping.angular)));
        }
        let pushes = |is_steady: bool| {
            let own = self
                .traces
                .pushes
                .iter()
                .filter(move |push| push.body == body && push.is_steady == is_steady);
            own.map(|push| (WorldCause::Contact(push.character), push.impulse.times(self.dt.recip())))
        };
        loads.extend(pushes(true));
        let first_push = loads.len();
        loads.extend(pushes(false));
        let first_solved = loads.len();
        loads.extend(
            self.contact_loads(body).into_iter().map(|(other, load)| (WorldCause::Contact(other), load)),
        );
        loads.extend(
            self.joints_of(body)
                .iter()
                .map(|&joint| (WorldCause::Joint(joint), self.joint_load_on(joint, body))),
        );

        // A body that is led to a pose is given its velocity outside the solver, which only its acceleration takes in.
        let acceleration =
            if is_dynamic { (after.velocity - before.velocity) / self.dt } else { state.acceleration };
        let turning = makeup.angular_momentum(&after) - makeup.angular_momentum(&before);
        let mut rest = Wrench::new(acceleration * makeup.mass, turning / self.dt);
        // An impulse has had its effect before the step begins, except where the body cannot give way.
        let unspent = |load: Wrench| if is_dynamic { makeup.locked(load) } else { load };
        let own = loads
            .iter()
            .enumerate()
            .map(|(index, (_, load))| ((first_push..first_solved).contains(&index), *load));
        for (is_impulse, load) in
            applied.iter().map(|&(manner, load)| (manner == LoadKind::Impulse, load)).chain(own)
        {
            rest = rest.plus(if is_impulse { unspent(load) } else { load }.times(-1.0));
        }
        rest.arm = Vec3::ZERO;

        let reach = if is_dynamic { state.reach } else { 0.0 };
        let size =
            Size::of(applied.iter().map(|(_, load)| load).chain(loads.iter().map(|(_, load)| load)), reach);
        let momenta = Size(makeup.mass * after.velocity.length(), makeup.angular_momentum(&after).length());
        let noise = Size(size.0 + momenta.0 / self.dt, size.1 + momenta.1 / self.dt);
        if is_dynamic {
            let lock = makeup.locked(rest);
            rest = rest.plus(lock.times(-1.0));
            let motors =
                applied.iter_mut().filter(|(manner, _)| *manner == LoadKind::Drive).map(|(_, load)| load);
            let solved = loads[first_solved..].iter_mut().map(|(_, load)| load).chain(motors).collect();
            rest = absorb_error(solved, noise.beyond(ROUNDING, rest), size, reach);
            loads.push((WorldCause::Lock, lock));
        }
        loads.push((WorldCause::Other, rest));
        for (_, load) in &mut loads[first_solved..] {
            *load = noise.beyond(ROUNDING, *load);
        }
        loads.retain(|(_, load)| !load.is_zero());
        loads
    }

    /// The load of each body that pressed on this one, friction included.
    fn contact_loads(&self, body: BodyId) -> BTreeMap<BodyId, Wrench> {
        let mut loads = BTreeMap::<BodyId, Wrench>::new();
        for slot in self.pairs.of(body) {
            let (load, side) = (&slot.pair().load, usize::from(slot.bodies[1] == body));
            if let Some((point, _)) = load.center() {
                let arm = (point - self.state(body).motion.center).as_vec3();
                let sign = if side == 0 { -1.0 } else { 1.0 };
                let load =
                    Wrench { force: load.impulse, torque: load.moments[side], arm }.times(sign / self.dt);
                let sum = loads.entry(slot.across(body)).or_default();
                *sum = sum.plus(load);
            }
        }
        loads
    }
}

/// Adds what extrapolating added to the loads as they were read, to the largest of those.
fn add_excess(applied: &mut [(LoadKind, Wrench)], excess: Screw) {
    let mut add = |part: fn(&mut Wrench) -> &mut DVec3, excess: DVec3| {
        let pushes =
            applied.iter_mut().filter(|(manner, _)| *manner == LoadKind::Push).map(|(_, load)| part(load));
        if let Some(largest) = pushes.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())) {
            *largest += excess;
        }
    };
    add(|load| &mut load.force, excess.linear);
    add(|load| &mut load.torque, excess.angular);
}

/// Puts a remainder down to the largest of the solver's loads, if it is within their error. Gives what is then left.
fn absorb_error(solved: Vec<&mut Wrench>, rest: Wrench, whole: Size, reach: f64) -> Wrench {
    let size = |load: &Wrench| load.force.length() * reach + load.torque.length();
    let Some(largest) = solved.into_iter().max_by(|a, b| size(a).total_cmp(&size(b))) else { return rest };
    let left = whole.beyond(SOLVER_ERROR, rest);
    largest.force += rest.force - left.force;
    largest.torque += rest.torque - left.torque;
    left
}
