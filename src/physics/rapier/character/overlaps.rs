//! Depenetration: a character gets clear of what it was put in, and of what has moved into it. Where a kinematic body
//! leaves it no room, that body passes through it until the two are apart.

use glam::Vec3;

use super::collision::CharacterQuery;
use crate::physics::BodyId;
use crate::physics::rapier::RapierWorld;

/// The maximum number of times that a character is pushed out of each thing in one step.
const MAX_PASSES: usize = 16;
/// It is squeezed once an overlap of this many skins cannot be undone. Less is only a tight fit.
const SQUEEZE: f32 = 2.0;

/// The kinematic bodies that are passing through a character.
pub(super) type Squeezers = [Option<BodyId>; 8];

impl RapierWorld {
    /// The nearest place to `from` that is clear. It brings the query's squeezers up to date.
    pub(super) fn clear_of_others(&self, around: &mut CharacterQuery, from: Vec3) -> Vec3 {
        if around.squeezers.iter().any(Option::is_some) {
            let mut within = Vec::new();
            around.with_squeezers(Squeezers::default()).visit_overlaps(from, |other, _, _| {
                within.push(other);
                Vec3::ZERO
            });
            around.squeezers = around.squeezers.map(|body| body.filter(|body| within.contains(body)));
        }
        loop {
            let (at, squeezer) = self.push_out(around, from);
            match around.squeezers.iter_mut().find(|place| place.is_none()) {
                Some(place) if squeezer.is_some() => *place = squeezer,
                _ => return at,
            }
        }
    }

    /// Where it ends, and the kinematic body that leaves it no room, if one does. Fixed bodies have the last word.
    fn push_out(&self, around: &CharacterQuery, mut at: Vec3) -> (Vec3, Option<BodyId>) {
        let mut overlaps = Vec::new();
        for pass in 0..MAX_PASSES {
            overlaps.clear();
            at = around.visit_overlaps(at, |other, normal, gap| {
                // Another character makes room in its own turn.
                if pass > 0 && self.is_character(other) {
                    return Vec3::ZERO;
                }
                overlaps.push((other, normal, gap));
                normal * (around.skin - gap)
            });
            if overlaps.is_empty() {
                return (at, None);
            }
        }
        at = around.visit_overlaps(at, |other, normal, gap| match self.state(other).is_fixed() {
            true => normal * (around.skin - gap),
            false => Vec3::ZERO,
        });
        let is_squeezed = overlaps.iter().any(|&(_, _, gap)| gap < -SQUEEZE * around.skin)
            && overlaps.iter().any(|&(other, ..)| other != overlaps[0].0);
        // Of two kinematic bodies, it keeps the one that is more nearly under it.
        let kinematic = overlaps.iter().filter(|&&(other, ..)| is_squeezed && !self.state(other).is_fixed());
        (at, kinematic.min_by(|a, b| a.1.y.total_cmp(&b.1.y).then(a.0.cmp(&b.0))).map(|&(other, ..)| other))
    }
}
