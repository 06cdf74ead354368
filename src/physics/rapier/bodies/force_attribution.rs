//! Force attribution: the free-body diagram of a body in the last step, worked out when asked. Gravity, fluids,
//! contacts and joints are read back from what the step left. Whatever is still missing from the body's change of
//! momentum goes to its locks, to the solver's error, or to [`WorldCause::Other`].

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{BVec3, DMat3, DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::rigid::BodyMotion;
use crate::physics::rapier::RapierWorld;
use crate::physics::rapier::character::Reactions;
use crate::physics::{BodyId, BodyKind, CouplingId, JointId, LoadKind, Screw, Wrench};

/// The relative error of the solver's impulses. A remainder within it is put down to them.
const SOLVER_ERROR: f64 = 5e-3;
/// What rounding may leave, as a fraction of the loads or of the momentum.
const ROUNDING: f64 = 1e-9;

#[derive(Clone, Debug, PartialEq)]
pub enum WorldCause {
    Gravity,
    /// The buoyancy and drag of the fluids about it. These are the media among them; the air has no name.
    Fluids(Vec<Arc<str>>),
    Damping,
    Contact(BodyId),
    Joint(JointId),
    Coupling(CouplingId),
    /// The body's own locked axes.
    Lock,
    /// Whatever else it takes to account for the body's motion.
    Other,
}

/// The settings of a body on which its loads depend.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct LoadSettings {
    kind: BodyKind,
    mass: f64,
    inertia: DMat3,
    gravity_scale: f64,
    locks: [bool; 6],
}

impl LoadSettings {
    fn angular_momentum(&self, motion: &BodyMotion) -> DVec3 {
        motion.rotation * (self.inertia * (motion.rotation.conjugate() * motion.spin))
    }

    /// The part of a load that falls on locked axes.
    fn locked(&self, load: Wrench) -> Wrench {
        let part =
            |locks: &[bool], v| DVec3::select(BVec3::new(locks[0], locks[1], locks[2]), v, DVec3::ZERO);
        Wrench::new(part(&self.locks[..3], load.force), part(&self.locks[3..], load.torque))
    }
}

/// What attribution needs and could not otherwise recover. Each step starts it afresh.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::physics::rapier) struct StepTrace {
    gravity: DVec3,
    /// The bodies changed since the step, as they were in it; `None` for those made since.
    pub former: BTreeMap<BodyId, Option<LoadSettings>>,
    pub pushes: Vec<PushTrace>,
    pub reactions: Reactions,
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

impl StepTrace {
    pub fn begin_step(&mut self, gravity: DVec3) {
        self.gravity = gravity;
        self.former.clear();
        self.pushes.clear();
        self.reactions.clear();
    }
}

#[derive(Clone, Copy, Default)]
struct Magnitudes(f64, f64);

impl Magnitudes {
    /// A force anywhere on a body may have a moment of up to `reach` times itself.
    fn of<'a>(loads: impl Iterator<Item = &'a Wrench>, reach: f64) -> Self {
        let Self(force, torque) = loads.fold(Self::default(), |sum, load| {
            Self(sum.0 + load.force.length(), sum.1 + load.torque.length())
        });
        Self(force, torque + force * reach)
    }

    /// Zeroes the force or the torque of a load, where it is within `share` of these magnitudes.
    fn beyond(self, share: f64, load: Wrench) -> Wrench {
        let keep = |v: DVec3, size: f64| if v.length() > share * size { v } else { DVec3::ZERO };
        Wrench { force: keep(load.force, self.0), torque: keep(load.torque, self.1), ..load }
    }
}

impl RapierWorld {
    fn load_settings(&self, body: BodyId) -> LoadSettings {
        let (kind, mass, inertia) = (self.kind(body), self.mass_of(body), self.local_inertia(body));
        let (gravity_scale, locks) = (self.settings(body).gravity_scale, self.locks(body));
        LoadSettings { kind, mass, inertia, gravity_scale, locks }
    }

    /// Remembers the settings that a body had in the last step, before they change.
    pub(in crate::physics::rapier) fn keep_load_settings(&mut self, body: BodyId) {
        let load_settings = self.load_settings(body);
        self.traces.former.entry(body).or_insert(Some(load_settings));
    }

    /// The world's own loads on a body in the last step. With `applied` they add up to the rate at which its
    /// momentum and angular momentum changed. The largest of the laws in `applied` is given its mean over the step.
    pub fn attribute_forces(
        &self,
        body: BodyId,
        applied: &mut [(LoadKind, Wrench)],
    ) -> Vec<(WorldCause, Wrench)> {
        let former = self.traces.former.get(&body).copied();
        let Some(load_settings) = former.unwrap_or_else(|| Some(self.load_settings(body))) else {
            return Vec::new();
        };
        let (state, is_dynamic) = (self.state(body), load_settings.kind == BodyKind::Dynamic);
        let has_moved = state.moved_at == self.steps;
        let [before, after] = if has_moved { [state.before, state.outcome.end] } else { Default::default() };
        add_excess(applied, state.load.excess());

        let mut loads = Vec::new();
        if is_dynamic {
            let weight = self.traces.gravity * load_settings.gravity_scale * load_settings.mass;
            let damping = state.outcome.damping * if has_moved { self.dt.recip() } else { 0.0 };
            loads.push((WorldCause::Gravity, Wrench::new(weight, DVec3::ZERO)));
            loads.extend(self.fluid_load(body).map(|(media, load)| (WorldCause::Fluids(media), load)));
            // The step damps its share of every load, even along a locked axis, where nothing moves.
            let damping = Wrench::new(damping.linear, damping.angular);
            loads.push((WorldCause::Damping, damping.plus(load_settings.locked(damping).times(-1.0))));
        }
        let pushes = |is_steady: bool| {
            let own = self.traces.pushes.iter().filter(|push| push.body == body);
            let own = own.filter(move |push| push.is_steady == is_steady);
            own.map(|push| (WorldCause::Contact(push.character), push.impulse.times(self.dt.recip())))
        };
        loads.extend(pushes(true));
        let first_push = loads.len();
        loads.extend(pushes(false));
        let first_solved = loads.len();
        let contacts = self.contact_loads(body).into_iter();
        loads.extend(contacts.map(|(other, load)| (WorldCause::Contact(other), load)));
        let joints = self.joints_of(body).iter();
        loads.extend(joints.map(|&joint| (WorldCause::Joint(joint), self.joint_load_on(joint, body))));
        let couplings = self.couplings_on(body).into_iter();
        loads.extend(couplings.map(|id| (WorldCause::Coupling(id), self.coupling_load_on(id, body))));

        // A kinematic body gets its velocity outside the solver, and only its recorded acceleration includes that.
        let acceleration =
            if is_dynamic { (after.velocity - before.velocity) / self.dt } else { state.acceleration };
        let turning = load_settings.angular_momentum(&after) - load_settings.angular_momentum(&before);
        let mut rest = Wrench::new(acceleration * load_settings.mass, turning / self.dt);
        // An impulse has had its effect before the step begins, except where the body cannot give way.
        let unspent = |load: Wrench| if is_dynamic { load_settings.locked(load) } else { load };
        let own = loads
            .iter()
            .enumerate()
            .map(|(index, (_, load))| ((first_push..first_solved).contains(&index), *load));
        for (is_impulse, load) in
            applied.iter().map(|&(kind, load)| (kind == LoadKind::Impulse, load)).chain(own)
        {
            rest = rest.plus(if is_impulse { unspent(load) } else { load }.times(-1.0));
        }
        rest.arm = Vec3::ZERO;

        let reach = if is_dynamic { state.reach } else { 0.0 };
        let all = applied.iter().map(|(_, load)| load).chain(loads.iter().map(|(_, load)| load));
        let size = Magnitudes::of(all, reach);
        let momenta = Magnitudes(
            load_settings.mass * after.velocity.length(),
            load_settings.angular_momentum(&after).length(),
        );
        let noise = Magnitudes(size.0 + momenta.0 / self.dt, size.1 + momenta.1 / self.dt);
        if is_dynamic {
            let lock = load_settings.locked(rest);
            rest = rest.plus(lock.times(-1.0));
            let motors =
                applied.iter_mut().filter(|(kind, _)| *kind == LoadKind::Drive).map(|(_, load)| load);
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

/// Assigns the excess from extrapolating the force laws to the largest applied load.
fn add_excess(applied: &mut [(LoadKind, Wrench)], excess: Screw) {
    let mut add = |part: fn(&mut Wrench) -> &mut DVec3, excess: DVec3| {
        let pushes =
            applied.iter_mut().filter(|(kind, _)| *kind == LoadKind::Push).map(|(_, load)| part(load));
        if let Some(largest) = pushes.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())) {
            *largest += excess;
        }
    };
    add(|load| &mut load.force, excess.linear);
    add(|load| &mut load.torque, excess.angular);
}

/// Assigns a remainder to the largest of the solver's loads, if it is within their error. Returns what is left.
fn absorb_error(solved: Vec<&mut Wrench>, rest: Wrench, whole: Magnitudes, reach: f64) -> Wrench {
    let size = |load: &Wrench| load.force.length() * reach + load.torque.length();
    let Some(largest) = solved.into_iter().max_by(|a, b| size(a).total_cmp(&size(b))) else { return rest };
    let left = whole.beyond(SOLVER_ERROR, rest);
    largest.force += rest.force - left.force;
    largest.torque += rest.torque - left.torque;
    left
}
