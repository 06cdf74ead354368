//! Continuous collision detection (CCD), and restitution.
//!
//! An inner step ends at the time of impact of a bouncy or a fast contact, found by conservative advancement.
//! Speculative contacts prevent tunnelling in all other cases. A bounce then follows Poisson's hypothesis: the
//! impulse that stops the approach is given again, times the restitution. Only the contacts that approach take part,
//! with whatever holds their bodies. Any that the bounce sets approaching come next, so an impact passes along a row
//! of balls.

use glam::DVec3;

use super::contact_rows::{IslandPair, closing_speed};
use super::island::{Island, IslandBody, RowPhase};
use crate::physics::rapier::contacts::broad_phase::BroadPhase;
use crate::physics::rapier::contacts::pair::ContactPoint;

/// The shortest inner step, as a fraction of the step.
const MIN_INNER_STEP: f64 = 1.0 / 2048.0;
/// Budgets, divided by an island's bodies: for the inner steps that are cut at an impact, and for the rounds of one.
pub(super) const CUT_BUDGET: usize = 512;
const ROUND_BUDGET: usize = 4096;
/// Slower than this, in m/s, nothing bounces.
const MIN_BOUNCE_SPEED: f64 = 1e-3;
/// A contact that does not bounce gets a cut if it would close by this fraction of its size in the inner step, or
/// slide by this much on the way, which turns its normal.
const FAST: f64 = 0.5;
const GLANCING: f64 = 0.1;
/// A turn of this many radians before an impact makes its time uncertain.
const UNCERTAIN_TURN: f64 = 0.02;
const TOLERANCE: f64 = 1e-5;

struct ClosingMotion {
    speed: f64,
    acceleration: f64,
}

impl ClosingMotion {
    /// When they have closed by `gap`, from gap = vt + at²/2.
    fn time(&self, gap: f64) -> f64 {
        let arrival = self.speed + (self.speed * self.speed + 2.0 * self.acceleration * gap).sqrt();
        if arrival > 0.0 { 2.0 * gap / arrival } else { f64::INFINITY }
    }
}

impl IslandBody {
    fn free_acceleration(&self) -> DVec3 {
        self.load.mean.linear * self.scale.linear * self.scale.linear
    }
}

impl Island {
    /// Impacts that are less than this away are taken at once.
    fn min_inner_step(&self, h: f64) -> f64 {
        if self.cuts_left > 0 { self.dt * MIN_INNER_STEP } else { h / 2.0 }
    }

    /// The approach at the velocities that the bodies had before their last kick.
    fn approach(&self, entry: &IslandPair, point: &ContactPoint) -> ClosingMotion {
        let bodies = entry.bodies.map(|body| &self.bodies[body]);
        let [first, second] = bodies.map(|body| match body.is_supported || body.is_jointed {
            true => DVec3::ZERO,
            false => body.free_acceleration(),
        });
        let speed = closing_speed(point, bodies.map(|body| &body.before));
        ClosingMotion { speed, acceleration: (first - second).dot(point.normal) }
    }

    /// A bounce that the loads would undo within a step is left out, so that a ball comes to rest.
    fn min_bounce_speed(&self, entry: &IslandPair, point: &ContactPoint) -> f64 {
        let [first, second] =
            entry.bodies.map(|body| self.bodies[body].free_acceleration().dot(point.normal));
        let pressing = match entry.bodies.map(|body| self.bodies[body].is_supported) {
            [true, _] => -second,
            [_, true] => first,
            _ => first - second,
        };
        MIN_BOUNCE_SPEED + pressing.max(0.0) * self.dt
    }

    pub(super) fn will_bounce(&self, entry: &IslandPair, point: &ContactPoint) -> bool {
        entry.pair.restitution > 0.0
            && self.approach(entry, point).speed > self.min_bounce_speed(entry, point)
    }

    fn is_struck(&self, entry: &IslandPair, point: &ContactPoint, h: f64) -> bool {
        self.will_bounce(entry, point) && {
            let (speed, pair) = (self.approach(entry, point).speed, &entry.pair);
            // Without a cut, what is fast enough to tunnel has to bounce early.
            let time = if self.cuts_left == 0 && speed * h > pair.size { h } else { self.min_inner_step(h) };
            point.gap <= pair.tolerance() + speed * time
        }
    }

    pub(super) fn takes_part_in_impact(&self, entry: &IslandPair, point: &ContactPoint, h: f64) -> bool {
        let is_backing =
            entry.pair.restitution == 0.0 || entry.bodies.iter().any(|&body| !self.bodies[body].is_dynamic);
        let is_closed = point.gap <= entry.pair.tolerance();
        match self.is_bouncing {
            true => (is_backing && is_closed) || self.is_struck(entry, point, h),
            // A motor's jump leaves bouncy contacts to the impact that follows.
            false => is_closed && entry.pair.restitution == 0.0,
        }
    }

    /// Bounces the points that have closed. Returns whether there were any.
    pub(super) fn resolve_impacts(&mut self, h: f64) -> bool {
        let rounds = (ROUND_BUDGET / self.bodies.len()).clamp(4, 256);
        for round in 0..rounds {
            self.bodies.iter_mut().for_each(|body| body.before = body.motion);
            let is_struck =
                |entry: &IslandPair| entry.pair.points.iter().any(|point| self.is_struck(entry, point, h));
            if !self.pairs.iter().any(|entry| entry.pair.restitution > 0.0 && is_struck(entry)) {
                return round > 0;
            }
            self.is_bouncing = true;
            self.build_rows(RowPhase::Impact, h);
            self.take_impact(h);
            for body in self.bodies.iter_mut().filter(|body| body.motion.velocity != body.before.velocity) {
                body.bounce.get_or_insert(((self.time / self.dt) as f32, body.motion.center.as_vec3()));
            }

            self.problem.start_from_solution();
            for block in self.problem.blocks.iter().filter(|block| block.is_contact) {
                let (restitution, stride) = (self.pairs[block.source].pair.restitution, block.stride());
                for (index, row) in self.problem.rows[block.rows.clone()].iter_mut().enumerate() {
                    row.impulse *= restitution;
                    if index % stride == 0 {
                        row.bounds[0] = row.impulse;
                    }
                }
            }
            self.bodies.iter_mut().for_each(|body| body.before = body.motion);
            self.take_impact(h);
        }
        self.bodies.iter_mut().for_each(|body| body.before = body.motion);
        true
    }

    pub(super) fn take_impact(&mut self, h: f64) {
        self.ready_rotors_for_impact();
        self.solver.solve(&mut self.problem, TOLERANCE, |_, _| {});
        self.apply_solution();
        self.note_joint_impulses(RowPhase::Impact, h);
        self.note_coupling_impulses(RowPhase::Impact, h);
        self.note_contact_impulses(RowPhase::Impact, h);
    }

    /// Shortens an inner step so that it ends at the first time of impact.
    pub(super) fn cut_at_impact(&mut self, h: f64, shapes: &BroadPhase) -> f64 {
        if self.cuts_left == 0 {
            return h;
        }
        let mut first = h;
        for entry in
            self.pairs.iter().filter(|entry| entry.bodies.iter().all(|&body| self.bodies[body].has_ccd))
        {
            let (pair, motions) = (&entry.pair, entry.bodies.map(|body| &self.bodies[body].motion));
            for point in pair.points.iter().filter(|point| point.gap > pair.tolerance()) {
                let approach = self.approach(entry, point);
                let time = approach.time(point.gap);
                if time.is_nan() || time >= h {
                    continue;
                }
                let parts = pair.parts.map(|part| shapes.part(part));
                let turn =
                    (0..2).map(|side| parts[side].swing(motions[side]) / parts[side].reach()).sum::<f64>()
                        * time;
                let slide =
                    (motions[1].velocity - motions[0].velocity).reject_from_normalized(point.normal).length();
                let is_glancing = parts[0].radius.is_finite() && slide * time > GLANCING * pair.size;
                if is_glancing || approach.speed * h > FAST * pair.size || self.will_bounce(entry, point) {
                    first = first.min(if turn > UNCERTAIN_TURN { 0.8 * time } else { time });
                }
            }
        }
        if first < h {
            self.cuts_left -= 1;
        }
        first.max(self.dt * MIN_INNER_STEP).min(h)
    }
}
