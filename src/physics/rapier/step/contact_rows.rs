//! Contacts as rows of the solver: for each point a non-penetration row, and two rows of Coulomb friction.
//!
//! A point that is still open is a speculative contact: it may close by its gap, and no more. That prevents
//! tunnelling, even within an inner step. Each row is warm started with the force that its point last had.

use glam::DVec3;

use super::island::{Island, IslandBody, RowPhase};
use super::solver::{Jacobian, Row};
use crate::physics::rapier::bodies::rigid::BodyMotion;
use crate::physics::rapier::bodies::state::is_sane;
use crate::physics::rapier::contacts::broad_phase::{BodyPart, BroadPhase};
use crate::physics::rapier::contacts::pair::{ContactPoint, Pair};

/// A contact's penalty, as a multiple of its island's mass. Each iteration leaves at most one part in this of an error.
pub const PENALTY: f64 = 100.0;
/// Baumgarte stabilisation: the fraction of a penetration that is corrected in a step, and the maximum speed, in m/s.
const BAUMGARTE: (f64, f64) = (0.25, 3.0);
/// The maximum speculative distance of a body without CCD, in metres.
const MAX_MARGIN_WITHOUT_CCD: f64 = 0.02;

pub struct IslandPair {
    /// Its slot in the world.
    pub index: u32,
    pub pair: Box<Pair>,
    pub bodies: [usize; 2],
    /// How far its shapes may close in the inner step.
    pub margin: f64,
    /// Whether Gauss–Seidel has solved it for this inner step.
    pub is_iterative: bool,
}

/// The speculative margin: how far two shapes may close within `time`. Either body may be stopped meanwhile.
pub fn margin(parts: [&BodyPart; 2], motions: [&BodyMotion; 2], time: f64, slack: f64, has_ccd: bool) -> f64 {
    let [first, second] = motions.map(|motion| motion.velocity);
    let speed =
        first.length_squared().max(second.length_squared()).max(first.distance_squared(second)).sqrt();
    let swing = |side: usize| (parts[side].swing(motions[side]) * time).min(2.0 * parts[side].reach());
    let travel = speed * time + swing(0) + swing(1);
    slack + if has_ccd { travel } else { travel.min(MAX_MARGIN_WITHOUT_CCD) }
}

#[inline]
pub fn closing_speed(point: &ContactPoint, [first, second]: [&BodyMotion; 2]) -> f64 {
    (first.velocity_at(point.at) - second.velocity_at(point.at)).dot(point.normal)
}

/// How the relative velocity at a point changes with no load, only because the bodies turn and the point travels.
/// Without this term, what rides on a turntable would follow the tangent, and creep outward.
#[inline]
fn turning_acceleration(
    point: &ContactPoint,
    [first, second]: [&IslandBody; 2],
    wobbles: [DVec3; 2],
) -> DVec3 {
    let travel = second.before.velocity_at(point.pivot);
    let of = |body: &IslandBody, wobble: DVec3| {
        body.before.spin.cross(travel - body.before.velocity) + wobble.cross(point.at - body.before.center)
    };
    let sliding = second.before.velocity_at(point.at) - first.before.velocity_at(point.at);
    of(second, wobbles[1]) - of(first, wobbles[0])
        + point.normal * first.before.spin.cross(point.normal).dot(sliding)
}

pub fn directions(normal: DVec3) -> [DVec3; 3] {
    let (first, second) = normal.any_orthonormal_pair();
    [normal, first, second]
}

impl Island {
    /// Runs the narrow phase for every pair, for an inner step of `h`.
    pub fn find_contacts(&mut self, h: f64, shapes: &BroadPhase) {
        for IslandPair { pair, bodies, margin: within, .. } in &mut self.pairs {
            let (parts, [first, second]) =
                (pair.parts.map(|part| shapes.part(part)), bodies.map(|body| &self.bodies[body]));
            let motions = [&first.motion, &second.motion];
            // A runaway is frozen when the step ends. Until then Parry must not see it.
            if !motions.into_iter().all(is_sane) {
                pair.points.clear();
                continue;
            }
            *within = margin(parts, motions, h, first.slack + second.slack, first.has_ccd && second.has_ccd);
            pair.update(parts, motions, *within, &mut self.narrow_phase);
        }
    }

    pub(super) fn push_contact_rows(&mut self, phase: RowPhase, h: f64) {
        self.contact_rows.clear();
        if phase == RowPhase::Projection {
            return;
        }
        for index in 0..self.pairs.len() {
            let entry = &self.pairs[index];
            if entry.pair.points.is_empty() || (phase == RowPhase::Velocity && entry.is_iterative) {
                continue;
            }
            let (pair, bodies) = (&*entry.pair, entry.bodies.map(|body| &self.bodies[body]));
            let (motions, scales) = (bodies.map(|body| &body.motion), bodies.map(|body| &body.scale));
            let is_turning =
                phase == RowPhase::Position && bodies.iter().any(|body| body.before.spin != DVec3::ZERO);
            let wobbles = bodies.map(|body| match is_turning && body.is_dynamic {
                true => body.inertia.gyroscopic_acceleration(&body.before, &body.scale),
                false => DVec3::ZERO,
            });
            let penalty = PENALTY * (self.mass + bodies[0].geared_mass + bodies[1].geared_mass);
            for (place, point) in pair.points.iter().enumerate() {
                if !self.takes_part(entry, point, phase, h) {
                    continue;
                }
                let arms = motions.map(|motion| point.at - motion.center);
                let mut velocity = motions[1].velocity_at(point.at) - motions[0].velocity_at(point.at);
                if let Some(surfaces) = &pair.surfaces {
                    velocity += surfaces.slip(motions, point.normal);
                }
                let drift = if is_turning {
                    turning_acceleration(point, bodies, wobbles) * (h / 2.0)
                } else {
                    DVec3::ZERO
                };
                let drift = pair.character.as_ref().map_or(drift, |walker| drift - walker.pace(point.normal));
                let guess = match phase {
                    RowPhase::Position => point.force * (h / 2.0),
                    RowPhase::Velocity => point.force * h,
                    RowPhase::Impact | RowPhase::Projection => DVec3::ZERO,
                };
                let first = self.problem.rows.len();
                for &direction in &directions(point.normal)[..if pair.friction > 0.0 { 3 } else { 1 }] {
                    let jacobian = Jacobian::along(direction, arms);
                    let mut row = Row::new(&jacobian, scales, direction.dot(velocity), penalty);
                    (row.bias, row.impulse) = (direction.dot(drift), direction.dot(guess));
                    if phase == RowPhase::Velocity {
                        row.applied = direction.dot(point.applied);
                    }
                    self.problem.rows.push(row);
                }
                let normal = &mut self.problem.rows[first];
                (normal.bounds[0], normal.impulse) = (0.0, normal.impulse.max(0.0));
                if phase == RowPhase::Position {
                    // An overlap within the tolerance is left alone, so that rounding does not shake a resting body.
                    normal.gap = if point.gap > 0.0 {
                        point.gap
                    } else {
                        (point.gap + pair.tolerance() / 10.0).min(0.0)
                    };
                    normal.bias += match normal.gap {
                        0.0.. => normal.gap / h,
                        overlap => (overlap * BAUMGARTE.0 / self.dt).max(-BAUMGARTE.1),
                    };
                }
                self.contact_rows.push(place);
            }
            let solved = entry.bodies.map(|body| if self.bodies[body].is_dynamic { body } else { 0 });
            self.problem.end_block(solved, Some(pair.friction), index);
            if pair.rolling.is_some() {
                self.push_rolling_rows(index, phase, h);
            }
        }
    }

    /// A point that is about to bounce gets no row, which would stop it dead. It is left for the impact.
    #[inline]
    fn takes_part(&self, entry: &IslandPair, point: &ContactPoint, phase: RowPhase, h: f64) -> bool {
        let is_closed = point.gap <= entry.pair.tolerance();
        match phase {
            RowPhase::Position => point.gap <= entry.margin && (is_closed || !self.will_bounce(entry, point)),
            RowPhase::Velocity => {
                point.applied != DVec3::ZERO || (is_closed && !self.will_bounce(entry, point))
            }
            RowPhase::Impact => self.takes_part_in_impact(entry, point, h),
            RowPhase::Projection => false,
        }
    }

    pub(super) fn note_contact_impulses(&mut self, phase: RowPhase, h: f64) {
        let usual = self.usual_step().max(h);
        if phase == RowPhase::Position {
            self.bodies.iter_mut().for_each(|body| body.is_supported = false);
            for entry in &mut self.pairs {
                entry.is_iterative = false;
                if let Some(rolling) = &mut entry.pair.rolling {
                    rolling.applied = DVec3::ZERO;
                }
                entry.pair.points.iter_mut().for_each(|point| point.applied = DVec3::ZERO);
            }
        }
        for block in 0..self.problem.blocks.len() {
            if self.problem.blocks[block].is_rolling {
                self.note_rolling_impulses(block, phase, h);
            }
        }
        let mut places = self.contact_rows.iter();
        for block in self.problem.blocks.iter().filter(|block| block.is_contact && !block.is_rolling) {
            let entry = &mut self.pairs[block.source];
            let (centers, stride) =
                (entry.bodies.map(|body| self.bodies[body].motion.center), block.stride());
            entry.is_iterative = !block.is_direct;
            for (first, &place) in block.rows.clone().step_by(stride).zip(&mut places) {
                let point = &mut entry.pair.points[place];
                let directions = directions(point.normal);
                let sum = |of: &dyn Fn(usize) -> f64| {
                    (0..stride).map(|axis| directions[axis] * of(first + axis)).sum::<DVec3>()
                };
                let mut impulse = sum(&|row| self.problem.rows[row].impulse);
                if !block.is_direct {
                    point.force = impulse * (super::solver::SUBSTEPS as f64 / h);
                    impulse = sum(&|row| self.solver.substepper.totals[row]);
                } else if phase == RowPhase::Position {
                    point.applied = impulse;
                } else if phase == RowPhase::Velocity {
                    // A short inner step says less about the steady force, and may have held an impact.
                    point.force += (impulse - point.force * h) / usual;
                    impulse -= sum(&|row| self.problem.rows[row].applied);
                }
                if impulse != DVec3::ZERO {
                    entry.pair.load.add(point, impulse, centers);
                    entry.bodies.into_iter().for_each(|body| self.bodies[body].is_supported = true);
                }
            }
        }
        if phase == RowPhase::Velocity {
            for entry in self.pairs.iter_mut().filter(|entry| !entry.is_iterative) {
                let tolerance = entry.pair.tolerance();
                let is_open =
                    |point: &&mut ContactPoint| point.gap > tolerance && point.applied == DVec3::ZERO;
                entry.pair.points.iter_mut().filter(is_open).for_each(|point| point.force = DVec3::ZERO);
            }
        }
    }
}
