//! Links that have no mass, or next to none beside the bodies that they join.
//!
//! Such a link moves as its neighbours make it, so its own inertia says nothing of how it responds. Each is given a
//! *backing*: an estimate of the inertia that has to move with it, found by following its joints to heavier bodies.
//! That has three uses:
//!
//! - Its inertia is raised to a millionth of its backing. The motion changes by no more than that, and the solver's
//!   penalties, which are bounded by a multiple of each body's inertia, can then carry the heavy bodies.
//! - Its loads go to the solver as impulses. As a kick, they would give it a speed that swamps every tolerance.
//! - If it cannot move while its neighbours stand still, tension cannot make it vibrate, and needs no short steps.
//!
//! Armature backs a link in the same way, and so does what it is geared to.

use glam::DVec3;

use super::island::{Island, IslandBody};
use super::joint_rows::IslandJoint;
use crate::physics::rapier::joints::equations::Linkage;
use crate::physics::rapier::joints::mobility::Span;
use crate::physics::{MassProperties, Screw};

/// A body is light beside one that has this many times its inertia.
const HEAVY: f64 = 1e3;
/// The least inertia of a link, as a fraction of its backing.
const MIN_INERTIA: f64 = 1e-6;
/// The maximum joints between a link and a body that backs it, and the maximum that one search visits.
const MAX_DEPTH: usize = 6;
const MAX_VISITS: usize = 32;
/// Joints whose motions are nearer to each other than this many radians leave a link free to move by itself.
const INDEPENDENT: f64 = 0.05;

/// The two kinds of inertia, each of which may be small by itself.
#[derive(Clone, Copy, PartialEq)]
enum Measure {
    Mass,
    Moment,
}

impl Measure {
    fn own(self, body: &IslandBody) -> f64 {
        match self {
            Self::Mass => body.inertia.mass,
            Self::Moment => body.inertia.moments.min_element(),
        }
    }

    fn backed(self, body: &IslandBody) -> f64 {
        if body.is_dynamic { self.own(body).max(body.backing[self as usize]) } else { f64::INFINITY }
    }

    /// Whether a joint makes its two bodies share this inertia entirely.
    fn is_shared_by(self, joint: &IslandJoint) -> bool {
        match self {
            Self::Mass => joint.equations.locks == 6,
            Self::Moment => joint.joint.is_some_and(|(_, kind)| kind.linkage() == Linkage::Rigid),
        }
    }
}

/// The joints that lead from a link, through other light ones, to a heavy body.
#[derive(Clone, Copy, Default)]
struct Path {
    joints: [usize; MAX_DEPTH],
    length: usize,
    /// The heavy body's, or 0 if there is none.
    inertia: f64,
}

impl Path {
    fn joints(&self) -> &[usize] {
        &self.joints[..self.length]
    }

    fn then(mut self, joint: usize) -> Self {
        self.joints[self.length] = joint;
        Self { length: self.length + 1, ..self }
    }
}

/// Scratch buffers.
#[derive(Default)]
pub struct LinkSearch {
    /// Each body with each joint that locks it in some way, sorted.
    ends: Vec<(usize, usize)>,
    candidates: Vec<usize>,
    least_armatures: Vec<f64>,
}

impl LinkSearch {
    fn joints_of(&self, body: usize) -> impl Iterator<Item = usize> {
        let first = self.ends.partition_point(|end| end.0 < body);
        self.ends[first..].iter().take_while(move |end| end.0 == body).map(|end| end.1)
    }
}

impl Island {
    /// Finds each body's backing, and raises what inertia is too small for it.
    pub(super) fn back_light_links(&mut self) {
        let mut search = std::mem::take(&mut self.link_search);
        search.ends.clear();
        for measure in [Measure::Mass, Measure::Moment] {
            let heaviest = self.dynamic_bodies().map(|body| measure.own(body)).fold(0.0, f64::max);
            let is_candidate = |&index: &usize| {
                let body = &self.bodies[index];
                body.is_dynamic && body.is_jointed && HEAVY * measure.own(body) <= heaviest
            };
            search.candidates.clear();
            search.candidates.extend((1..self.bodies.len()).filter(is_candidate));
            if search.ends.is_empty() && !search.candidates.is_empty() {
                let locking = self.joints.iter().enumerate().filter(|(_, joint)| joint.equations.locks > 0);
                search.ends.extend(locking.flat_map(|(index, joint)| joint.bodies.map(|body| (body, index))));
                search.ends.sort_unstable();
            }
            // The heavier go first, so that each can back those that are lighter still.
            let own = |index: usize| measure.own(&self.bodies[index]);
            search.candidates.sort_unstable_by(|&a, &b| own(b).total_cmp(&own(a)).then(a.cmp(&b)));
            search.candidates.iter().for_each(|&link| self.back_link(link, measure, &search));
        }
        self.link_search = search;
        self.back_with_armature();
        self.back_with_gears();

        for (body, inverse_mass) in self.bodies.iter_mut().zip(&mut self.problem.inverse_masses) {
            if body.backing != [0.0; 2] {
                body.inertia.mass = body.inertia.mass.max(MIN_INERTIA * body.backing[0]);
                body.inertia.moments = body.inertia.moments.max(DVec3::splat(MIN_INERTIA * body.backing[1]));
                body.scale = body.inertia.scale(body.motion.rotation);
                (*inverse_mass, self.problem.needs_newton) = (body.inertia.mass.recip(), true);
            }
        }
    }

    fn back_link(&mut self, link: usize, measure: Measure, search: &LinkSearch) {
        let own = measure.own(&self.bodies[link]);
        let (mut best, mut shared, mut visits) = ([Path::default(); 2], 0.0_f64, 0);
        for joint in search.joints_of(link) {
            let path =
                self.heaviest_beyond(link, Path::default().then(joint), link, measure, search, &mut visits);
            if path.joints().iter().all(|&joint| measure.is_shared_by(&self.joints[joint])) {
                shared = shared.max(path.inertia);
            }
            if path.inertia > best[0].inertia {
                best = [path, best[0]];
            } else if path.inertia > best[1].inertia {
                best[1] = path;
            }
        }
        // Between two bodies, a link may move with the lighter alone.
        let between = best[1].inertia;
        let is_held = shared > 0.0 || (between > 0.0 && self.is_held_by(link, &best));
        let mut backing = if is_held { shared.max(between) } else { between };
        if backing == 0.0 && self.bodies[link].inertia.mass <= MassProperties::NEGLIGIBLE.mass {
            backing = best[0].inertia;
        }
        let stands_still = backing.is_infinite();
        if stands_still {
            backing = if measure == Measure::Mass { self.mass } else { self.moment };
        }
        let is_too_light = own < MIN_INERTIA * backing;
        let body = &mut self.bodies[link];
        // A slender rod is light only about its length, and needs no help.
        let is_light = measure == Measure::Mass || HEAVY * body.inertia.moments.max_element() <= backing;
        let is_backed =
            if stands_still { is_held && is_too_light } else { is_too_light || (is_held && is_light) };
        if is_backed {
            body.backing[measure as usize] = backing;
            if is_held && measure == Measure::Moment {
                body.bracing = backing;
            }
        }
    }

    /// The path to the heaviest body that is reached by going on from `from`, across the last joint of `path`.
    fn heaviest_beyond(
        &self,
        link: usize,
        path: Path,
        from: usize,
        measure: Measure,
        search: &LinkSearch,
        visits: &mut usize,
    ) -> Path {
        let [first, second] = self.joints[path.joints[path.length - 1]].bodies;
        let body = if first == from { second } else { first };
        let inertia = measure.backed(&self.bodies[body]);
        if inertia >= HEAVY * measure.own(&self.bodies[link]) {
            return Path { inertia, ..path };
        }
        let mut best = Path::default();
        for joint in search.joints_of(body).filter(|joint| !path.joints().contains(joint)) {
            if body == link || path.length == MAX_DEPTH || *visits == MAX_VISITS {
                break;
            }
            *visits += 1;
            let further = self.heaviest_beyond(link, path.then(joint), body, measure, search, visits);
            if further.inertia > best.inertia {
                best = further;
            }
        }
        best
    }

    /// Whether a link must stand still if the bodies at the ends of two paths do: that is, whether the motions that
    /// the joints allow are linearly independent.
    fn is_held_by(&self, link: usize, paths: &[Path; 2]) -> bool {
        let mut span = Span::new(self.size(), INDEPENDENT);
        paths.iter().flat_map(Path::joints).all(|&joint| {
            let joint = &self.joints[joint];
            let Some((_, kind)) = joint.joint else { return true };
            let [base, moving] = joint.bodies.map(|body| &self.bodies[body].motion);
            let arm = moving.center + joint.equations.arms[1] - self.bodies[link].motion.center;
            let mut twists = kind.free_axes().twists(base.rotation * joint.frames[0].rotation, arm);
            twists.all(|twist| span.add(twist.angular, twist.linear))
        })
    }

    fn back_with_armature(&mut self) {
        if self.joints.iter().all(|joint| joint.armature == 0.0) {
            return;
        }
        // A link can turn without a rotor if any of its pivots has none.
        let least = &mut self.link_search.least_armatures;
        least.clear();
        least.resize(self.bodies.len(), f64::INFINITY);
        for joint in &self.joints {
            let Some((_, kind)) = joint.joint else { continue };
            let is_pivot = kind.linkage() != Linkage::Rigid;
            for index in joint.bodies.into_iter().filter(|&index| index != 0) {
                let body = &mut self.bodies[index];
                if body.is_dynamic {
                    let backing = &mut body.backing[usize::from(is_pivot)];
                    *backing = backing.max(joint.armature);
                }
                if is_pivot {
                    least[index] = least[index].min(joint.armature);
                }
            }
        }
        for (body, least) in self.bodies.iter_mut().zip(least).filter(|(_, least)| least.is_finite()) {
            body.bracing = body.bracing.max(*least);
        }
    }

    fn back_with_gears(&mut self) {
        for joint in self.joints.iter().filter(|joint| joint.geared_inertia > 0.0) {
            // A high ratio reflects far more than the island has, but none of that turns with the joint's carrier.
            let (measure, backing) = match joint.equations.axes()[0].is_angular() {
                true => (Measure::Moment, joint.geared_inertia.min(self.moment)),
                false => (Measure::Mass, joint.geared_inertia.min(self.mass)),
            };
            let body = &mut self.bodies[joint.bodies[1]];
            if body.is_dynamic && measure.own(body) < MIN_INERTIA * backing {
                body.backing[measure as usize] = body.backing[measure as usize].max(backing);
            }
        }
    }

    /// Hands the solver the part of each kick that its body was not given.
    pub(super) fn add_withheld_kicks(&mut self) {
        if !self.problem.needs_newton {
            return;
        }
        for (index, (body, &[load, damping])) in self.bodies.iter().zip(&self.kicks).enumerate() {
            let withheld = (load + damping) - body.own_share(load + damping);
            let scaled = body.scale.scale(withheld.linear, withheld.angular);
            super::solver::add_scaled(&mut self.problem.unconstrained[index], 1.0, &scaled);
        }
    }
}

impl IslandBody {
    /// The part of an impulse that goes to moving the body itself, and not its backing.
    #[inline]
    pub(super) fn own_share(&self, impulse: Screw) -> Screw {
        if self.backing == [0.0; 2] {
            return impulse;
        }
        let share = |measure: Measure| measure.own(self) / measure.backed(self);
        Screw {
            linear: impulse.linear * share(Measure::Mass),
            angular: impulse.angular * share(Measure::Moment),
        }
    }
}
