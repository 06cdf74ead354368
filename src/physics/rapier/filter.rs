//! Which pairs of bodies may collide, beyond what layers and joints say.

use rapier3d::parry::query::{ShapeCastOptions, cast_shapes};
use rapier3d::prelude::{Collider, ContactModificationContext, PairFilterContext, PhysicsHooks, SolverFlags};

use super::bodies::Body;
use super::carriers::follow_turn;
use super::joints::Joint;
use super::motion::Motion;
use super::soft::{Softs, is_soft};
use super::swings::{Swing, shed_skins};
use crate::physics::table::Table;

/// How near a fast body's path must come to another body for the two to be in contact: this part of the smaller
/// one's reach, and at most this many metres.
const NEAR_MISS: (f32, f32) = (0.1, 0.02);

/// The most cells of a heightfield that a swept shape may span.
const MOST_CELLS: f32 = 100.0;

pub(super) struct Filter<'a> {
    pub bodies: &'a Table<Body>,
    pub joints: &'a Table<Joint>,
    pub motions: &'a [Motion],
    pub softs: &'a Softs,
    pub swings: &'a [Swing],
    pub dt: f32,
}

impl PhysicsHooks for Filter<'_> {
    fn filter_contact_pair(&self, pair: &PairFilterContext) -> Option<SolverFlags> {
        let sides = [pair.collider1, pair.collider2].map(|handle| {
            let collider = &pair.colliders[handle];
            (collider, &self.motions[collider.user_data as usize])
        });
        let [(one, first), (two, second)] = sides;
        if is_soft(one) || is_soft(two) {
            let passes = self.softs.passes(one, second.id) || self.softs.passes(two, first.id);
            return (!passes).then(SolverFlags::default);
        }
        let body = |motion: &Motion| Some((motion.id?, &self.bodies.get(motion.id?.key())?.item));
        let (a, b) = (body(first)?, body(second)?);
        let passes = Body::pass(a, b)
            || (first.is_mount() && b.1.is_parted(b.0, a.0, self.joints))
            || (second.is_mount() && a.1.is_parted(a.0, b.0, self.joints));
        let looks_ahead = first.lookahead > 0.0 || second.lookahead > 0.0;
        (!passes && (!looks_ahead || self.may_meet(sides))).then(SolverFlags::default)
    }

    fn modify_solver_contacts(&self, pair: &mut ContactModificationContext) {
        if !self.swings.is_empty() {
            shed_skins(pair, self.swings, self.dt);
        }
        follow_turn(pair, self.dt);
    }
}

impl Filter<'_> {
    /// Looking ahead, Rapier puts a wall across a fast body's path for anything near it. A sweep tells
    /// what is truly in the way.
    fn may_meet(&self, [(first, a), (second, b)]: [(&Collider, &Motion); 2]) -> bool {
        let swing = |collider: &Collider, motion: &Motion| match motion.spin.length() * self.dt {
            0.0 => 0.0,
            angle if collider.shape().as_ball().is_some() => {
                angle.min(2.0) * collider.translation().distance(motion.center)
            }
            angle => angle.min(2.0) * motion.reach,
        };
        let near_miss = NEAR_MISS.1.min(NEAR_MISS.0 * a.reach.min(b.reach));
        let options = ShapeCastOptions {
            max_time_of_impact: self.dt,
            target_distance: near_miss + swing(first, a) + swing(second, b),
            stop_at_penetration: true,
            compute_impact_geometry_on_penetration: true,
        };
        // Parry visits each cell of a heightfield that the other shape spans, even far beyond the field's edge.
        let spans_too_many = |field: &Collider, other: &Motion| {
            field.shape().as_heightfield().is_some_and(|field| {
                other.reach + options.target_distance
                    > MOST_CELLS * field.cell_width().min(field.cell_height())
            })
        };
        if spans_too_many(first, b) || spans_too_many(second, a) {
            return true;
        }
        let (from, to) = (first.position(), second.position());
        !matches!(
            cast_shapes(from, a.velocity, first.shape(), to, b.velocity, second.shape(), options),
            Ok(None)
        )
    }
}
