//! How finely each island's step is cut, and how far fast bodies look ahead.

use rapier3d::prelude::ContactPair;

use super::RapierWorld;
use super::contacts::Pressure;
use super::motion::{Motion, Substeps};
use crate::physics::{BodyId, JointId, JointSpring, World};

/// A substep of length h turns a body by 2·atan(ωh/2), which is short of ωh by a part (ωh)²/12.
/// This many radians keeps that below 0.1 %.
const FREE_TURN: f32 = 0.1;
/// A joint's anchor leaves its circle by a part (ωh)²/2 of the radius in each substep.
pub(super) const JOINTED_TURN: f32 = 0.04;
/// The most substeps that an island takes without being asked.
pub(super) const MOST_UNASKED: f32 = 256.0;

/// The passes of the solver that every substep has: one that mends gaps, and one that does not.
const PASSES: f32 = 2.0;
/// The most passes that an island is given in one step.
const MOST_PASSES: f64 = 16_384.0;
/// How many times its own mass a held body bears without more passes, and the most that it is given more for.
const BORNE_UNAIDED: f32 = 4.0;
const MOST_BORNE: f32 = 128.0;
/// With this many in a step for each time its mass, little of a load is left over.
const PASSES_A_RATIO: f32 = 4.0;

/// How many times the world's substeps are needed where a body bears `ratio` times its own mass.
/// What it gives under the load goes as the ratio times the square of the substep.
pub(super) fn multiple_for_mass_ratio(ratio: f64) -> f32 {
    (ratio / 10.0).sqrt() as f32
}

impl Motion {
    /// The substeps that it needs for itself in a step of `dt`, where the world takes `base`.
    #[inline]
    pub fn coming_substeps(&self, base: u32, dt: f32) -> u32 {
        let turn = match (self.jointed, self.is_dynamic()) {
            (true, _) => self.spin.length() * dt / JOINTED_TURN,
            (false, true) => self.spin.length() * dt / FREE_TURN,
            // Its turn is put right after the step.
            (false, false) => 0.0,
        };
        let wanted = self.substeps.wanted.max(turn).max(self.substeps.for_masses * base as f32);
        next_count(base, self.substeps.count, wanted)
    }
}

impl RapierWorld {
    /// Asks that a body's coming step be cut into at least `count` substeps.
    pub(super) fn want_substeps(&mut self, body: BodyId, count: f64) {
        let wanted = &mut self.motion_mut(body).substeps.wanted;
        *wanted = wanted.max(count as f32);
    }

    /// Asks for the passes of the solver that a joint's motor or friction needs, where `gain` is its effort
    /// for a unit error of speed. With 8/ρ passes, little of an error outlasts the step.
    pub(super) fn want_passes_for_motor(&mut self, id: JointId, gain: f64) {
        let part = self.part_mended(id, gain * self.dt / f64::from(self.substeps));
        self.want_passes(id, 8.0 / part);
    }

    /// A spring starts from nothing in each substep, and after n passes lacks (1 − ρ)ⁿ of its force.
    pub(super) fn want_passes_for_spring(&mut self, id: JointId, spring: JointSpring) {
        const LACK: f64 = 0.002;
        let count = self.joint_substeps(id);
        let part = self.part_mended(id, spring.damping * self.dt / f64::from(count));
        self.want_passes(id, f64::from(count) * libm::log(LACK) / libm::log1p(-part));
    }

    /// The part ρ of a motor's error that one pass mends, given its impulse for a unit error of speed.
    ///
    /// Rapier solves a motor apart from the joints, as though its bodies were free. So ρ is the true mobility
    /// over the free one: for a small weight on a long arm, next to none. The motor's give adds to both.
    fn part_mended(&self, id: JointId, impulse: f64) -> f64 {
        let give = impulse.max(1e-30).recip();
        ((self.driven_inertia(id).recip() + give) / (self.free_mobility(self.joint(id)) + give)).min(1.0)
    }

    /// Asks for the passes that a held body needs to bear the bodies that are near it.
    ///
    /// Rapier solves a contact as though nothing held it, so a pass hands its joints only a part of the load: its
    /// own mass at that point, over the sum of the two.
    fn want_passes_for_loads(&mut self, body: BodyId) {
        let ratio = |pair: &ContactPair| {
            let (first, second) = self.bodies_of(pair)?;
            let load = Some(if first == body { second } else { first })
                .filter(|&load| self.motion(load).is_dynamic())?;
            let Pressure { point, normal, .. } = Pressure::of(pair, &self.engine.world.bodies)?;
            let [own, borne] =
                [body, load].map(|body| self.mobility(body, point.as_dvec3(), normal.as_dvec3()));
            (borne > 0.0).then(|| own / borne)
        };
        let ratio = self.pairs_of(body).filter_map(ratio).fold(0.0, f64::max) as f32;
        if ratio > BORNE_UNAIDED {
            let wanted = &mut self.motion_mut(body).substeps.wanted_passes;
            *wanted = wanted.max(PASSES_A_RATIO * ratio.min(MOST_BORNE));
        }
    }

    fn want_passes(&mut self, id: JointId, passes: f64) {
        for body in self.joint(id).bodies() {
            let motion = self.motion_mut(body);
            if motion.is_dynamic() {
                motion.substeps.wanted_passes =
                    motion.substeps.wanted_passes.max(passes.min(MOST_PASSES) as f32);
            }
        }
    }

    /// The substeps in which Rapier solves a joint.
    pub(super) fn joint_substeps(&self, id: JointId) -> u32 {
        let movers =
            self.joint(id).bodies().map(|body| self.motion(body)).filter(|motion| motion.is_dynamic());
        movers.map(|motion| motion.substeps.count).fold(self.substeps, u32::max)
    }

    /// Settles the substeps and the look ahead of every awake body. Gives those that swing.
    pub(super) fn plan_substeps(&mut self) -> Vec<BodyId> {
        let mut strikers = Vec::new();
        let (dt, base) = (self.dt as f32, self.substeps);
        let (has_joints, mut is_any_special, mut has_carriers) = (self.joints.len() > 0, false, false);
        for place in 0..self.awake.len() {
            let body = self.awake[place];
            let motion = self.motion(body);
            if (motion.jointed || motion.pinned) && motion.is_dynamic() {
                self.want_passes_for_loads(body);
            }
            let motion = &mut self.motions[body.index as usize];
            motion.substeps.count = motion.coming_substeps(base, dt);
            motion.substeps.wanted = 0.0;
            let elevated = motion.substeps.count > base;
            let Substeps { extra, extra_passes, wanted_passes, .. } = motion.substeps;
            is_any_special |= elevated || extra > 0 || extra_passes > 0 || wanted_passes != 0.0;
            has_carriers |= motion.is_carrier();
            let looks_ahead = motion.lookahead > 0.0 || motion.velocity.length() * dt > motion.safe_travel;
            if motion.turning != motion.turns() {
                motion.turning = !motion.turning;
                self.update_hooks(body);
            }
            if self.motion(body).swings(dt) {
                strikers.push(body);
            }
            if looks_ahead {
                self.look_ahead(body);
            }
            if elevated && has_joints {
                self.stack.push(body);
            }
        }
        // Thousands of bodies do not fit in the cache, so each pass over them counts.
        if is_any_special {
            self.spread_substeps();
            self.hand_over_substeps();
        }
        if has_carriers && (is_any_special || !self.softs.is_empty()) {
            self.level_with_carriers();
        }
        strikers
    }

    fn hand_over_substeps(&mut self) {
        let base = self.substeps;
        for place in 0..self.awake.len() {
            let motion = &mut self.motions[self.awake[place].index as usize];
            let extra = motion.substeps.count - base;
            if std::mem::replace(&mut motion.substeps.extra, extra) != extra {
                self.engine.world.bodies[motion.handle].set_additional_solver_iterations(extra as usize);
            }
            let passes = std::mem::take(&mut motion.substeps.wanted_passes) / motion.substeps.count as f32;
            let extra = if passes > PASSES { ((passes - PASSES) as u32).next_power_of_two() } else { 0 };
            if std::mem::replace(&mut motion.substeps.extra_passes, extra) != extra {
                self.engine.world.bodies[motion.handle].set_additional_pgs_iterations(extra as usize);
            }
        }
    }

    /// Rapier gives a whole island the greatest count in it, but does not tell. Springs and the loads on
    /// joints depend on the count, so it is spread in the same way here.
    fn spread_substeps(&mut self) {
        let mut stack = std::mem::take(&mut self.stack);
        while let Some(body) = stack.pop() {
            if !self.motion(body).is_dynamic() {
                continue;
            }
            let count = self.motion(body).substeps.count;
            let jointed = self.body(body).joints.iter().filter_map(|&joint| self.joint(joint).across(body));
            let pairs = self.pairs_of(body).filter(|pair| pair.has_any_active_contact());
            let touched =
                pairs.filter_map(|pair| self.bodies_of(pair)).map(|(a, b)| if a == body { b } else { a });
            let first_new = stack.len();
            let coarser =
                |&other: &BodyId| !self.is_fixed(other) && self.motion(other).substeps.count < count;
            stack.extend(jointed.chain(touched).filter(coarser));
            for &other in &stack[first_new..] {
                self.motion_mut(other).substeps.count = count;
                self.list_as_awake(other);
            }
        }
        self.stack = stack;
    }

    /// Rapier's sweeps let fast bodies through moving walls; contacts found a whole step ahead do not.
    fn look_ahead(&mut self, body: BodyId) {
        let dt = self.dt as f32;
        let motion = self.motion_mut(body);
        let (travel, before) = (motion.velocity.length() * dt, motion.lookahead);
        let is_deflected = motion.velocity != motion.stride[1].velocity;
        // Rapier looks no farther than the body goes, so the distance can be generous and seldom change.
        if travel <= motion.safe_travel {
            motion.lookahead = 0.0;
        } else if before < 1.2 * travel {
            motion.lookahead = 4.0 * travel;
        }
        let distance = motion.lookahead;
        if distance != before {
            self.rigid_mut(body).set_soft_ccd_prediction(distance);
            self.update_hooks(body);
        }
        // Rapier drew the bounds of the coming path when the last step ended.
        if distance > before || (distance > 0.0 && is_deflected) {
            self.show_to_queries(body);
        }
    }
}

/// Rapier solves each distinct count apart, so counts go by doublings. One is kept until it is well above
/// what is wanted, since each change jolts the contacts.
fn next_count(base: u32, current: u32, wanted: f32) -> u32 {
    let wanted = wanted.min(MOST_UNASKED);
    let mut count = base;
    while (count as f32) < wanted {
        count *= 2;
    }
    if current == 2 * count && wanted > 0.8 * count as f32 { current } else { count }
}
