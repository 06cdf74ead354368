//! Impacts, at their true time.
//!
//! An inner step ends when a bouncy or a fast contact closes: that is continuous collision detection (CCD) by
//! conservative advancement. A bounce then follows Poisson's law: the impulse that stops the approach is given again,
//! times the restitution. Only the contacts that approach take part, with whatever holds their bodies. Any that the
//! bounce sets approaching come next, so an impact passes along a row of balls.

use glam::DVec3;

use super::contact_rows::{IslandPair, closing_speed};
use super::island::{Island, IslandBody, Phase};
use crate::physics::rapier::contacts::broad_phase::BroadPhase;
use crate::physics::rapier::contacts::pair::ContactPoint;

/// The shortest inner step, as a part of the step.
const SHORTEST: f64 = 1.0 / 2048.0;
/// The most cuts in a step times the bodies that each has to solve again, and the most rounds of one impact likewise.
const CUT_BUDGET: usize = 512;
const ROUND_BUDGET: usize = 4096;
/// Slower than this, in m/s, nothing bounces.
const SLOWEST_BOUNCE: f64 = 1e-3;
/// A contact that does not bounce gets a cut if it would close by this part of its size in the inner step, or slide
/// by this part on the way, which turns its normal.
const FAST: f64 = 0.5;
const GLANCING: f64 = 0.1;
/// A turn of this many radians before an impact makes its time uncertain.
const UNCERTAIN_TURN: f64 = 0.02;
const TOLERANCE: f64 = 1e-5;

/// How a point's surfaces approach each other.
struct Approach {
    speed: f64,
    acceleration: f64,
}

impl Approach {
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
    pub(super) fn cut_budget(&self) -> usize {
        CUT_BUDGET / self.bodies.len()
    }

    /// Impacts that are less than this away are taken at once.
    fn shortest_step(&self, h: f64) -> f64 {
        if self.cuts_left > 0 { self.dt * SHORTEST } else { h / 2.0 }
    }

    /// The approach at the velocities that the bodies had before their last kick.
    fn approach(&self, entry: &IslandPair, point: &ContactPoint) -> Approach {
        let bodies = entry.bodies.map(|body| &self.bodies[body]);
        let [first, second] = bodies.map(|body| match body.is_supported || body.is_jointed {
            true => DVec3::ZERO,
            false => body.free_acceleration(),
        });
        let speed = closing_speed(point, bodies.map(|body| &body.before));
        Approach { speed, acceleration: (first - second).dot(point.normal) }
    }

    /// A bounce that the loads would undo within a step is left out, so that a ball comes to rest.
    fn slowest_bounce(&self, entry: &IslandPair, point: &ContactPoint) -> f64 {
        let [first, second] =
            entry.bodies.map(|body| self.bodies[body].free_acceleration().dot(point.normal));
        let pressing = match entry.bodies.map(|body| self.bodies[body].is_supported) {
            [true, _] => -second,
            [_, true] => first,
            _ => first - second,
        };
        SLOWEST_BOUNCE + pressing.max(0.0) * self.dt
    }

    /// Whether a point approaches fast enough to bounce.
    pub(super) fn will_bounce(&self, entry: &IslandPair, point: &ContactPoint) -> bool {
        entry.pair.restitution > 0.0 && self.approach(entry, point).speed > self.slowest_bounce(entry, point)
    }

    fn is_struck(&self, entry: &IslandPair, point: &ContactPoint, h: f64) -> bool {
        self.will_bounce(entry, point) && {
            let (speed, pair) = (self.approach(entry, point).speed, &entry.pair);
            // Without a cut, what is fast enough to tunnel has to bounce early.
            let time = if self.cuts_left == 0 && speed * h > pair.size { h } else { self.shortest_step(h) };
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

    /// Bounces the points that have closed. Gives whether there were any.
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
            self.build_rows(Phase::Impact, h);
            self.take_impact(h);
            for body in self.bodies.iter_mut().filter(|body| body.motion.velocity != body.before.velocity) {
                body.bounce.get_or_insert(((self.time / self.dt) as f32, body.motion.center.as_vec3()));
            }

            self.problem.start_from_solution();
            for block in self.problem.blocks.iter().filter(|block| block.is_contact) {
                let (restitution, stride) =
                    (self.pairs[block.source].pair.restitution, if block.friction > 0.0 { 3 } else { 1 });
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
        self.solver.solve(&mut self.problem, TOLERANCE, |_, _| {});
        self.apply_solution();
        self.note_joint_impulses(Phase::Impact, h);
        self.note_contact_impulses(Phase::Impact, h);
    }

    /// Shortens an inner step so that it ends with the first impact in it.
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
        first.max(self.dt * SHORTEST).min(h)
    }
}
