//! The path of a pulley's rope: points that are fixed in bodies or in the world, and the straight legs between them.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::physics::rapier::RapierWorld;
use crate::physics::{BodyId, CoupledSum, CouplingId, CouplingLaw, Shaft, World};

/// A sheave stops what is hauled up to it at this fraction of the rope's length. A leg of no length has no direction.
const STOP: f64 = 0.01;
/// A rope is taut when it is this near to its length, in metres.
const TAUT: f64 = 1e-3;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Rope {
    /// Each in the frame of its body.
    points: Vec<DVec3>,
    /// The least length of each leg.
    stops: Vec<f64>,
    /// Its length as it was laid.
    length: f64,
}

pub struct Leg {
    /// Each a body, or `None` for the world, and a point in its frame.
    pub ends: [(Option<BodyId>, DVec3); 2],
    pub weight: f64,
    pub stop: f64,
}

/// A rope's points in their bodies, kept so that the rope that replaces it on reload can inherit them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RopeFrames {
    sum: CoupledSum,
    rope: Rope,
}

impl RopeFrames {
    pub fn holds(&self, body: BodyId) -> bool {
        self.sum.path().iter().any(|point| point.body == Some(body))
    }
}

impl RapierWorld {
    pub(super) fn lay_rope(&self, sum: &CoupledSum) -> Rope {
        let (path, length) = (sum.path(), sum.given_length());
        let points = path.iter().map(|point| match point.body {
            Some(body) => self.rotation(body).conjugate() * (point.at - self.position(body)),
            None => point.at,
        });
        let stops = path.windows(2).map(|ends| (STOP * length).min(ends[0].at.distance(ends[1].at) / 2.0));
        Rope { points: points.collect(), stops: stops.collect(), length }
    }

    /// A coupling of joints has none.
    pub fn legs(&self, id: CouplingId) -> impl Iterator<Item = Leg> {
        let record = self.couplings.get(id);
        let (path, rope) = (record.settings.sum.path(), &record.rope);
        record.settings.sum.leg_weights().enumerate().map(move |(leg, weight)| Leg {
            ends: [leg, leg + 1].map(|point| (path[point].body, rope.points[point])),
            weight,
            stop: rope.stops[leg],
        })
    }

    /// Where its ends are in the world.
    pub(in crate::physics::rapier) fn place_leg(&self, leg: &Leg) -> [DVec3; 2] {
        leg.ends.map(|(body, at)| body.map_or(at, |body| self.position(body) + self.rotation(body) * at))
    }

    /// Its length, and the rate of that.
    pub(super) fn read_leg(&self, leg: &Leg) -> Shaft {
        let places = self.place_leg(leg);
        let [first, second] = [0, 1].map(|end| {
            leg.ends[end].0.map_or(DVec3::ZERO, |body| self.state(body).motion.velocity_at(places[end]))
        });
        let offset = places[1] - places[0];
        Shaft { angle: offset.length(), speed: (second - first).dot(offset.normalize_or_zero()) }
    }

    /// Whether a rope on a body is taut, or would be once the body has moved by `distance`.
    pub(in crate::physics::rapier) fn has_taut_rope(&self, body: BodyId, distance: f64) -> bool {
        self.ropes_on(body).iter().any(|&id| {
            let (now, weights) = (self.read_coupling(id), self.coupling_settings(id).sum.leg_weights());
            let growth = now.speed.max(0.0) * self.dt + distance * weights.sum::<f64>();
            now.angle + growth + TAUT >= self.coupling_settings(id).law.range()[1]
        })
    }

    pub fn rope_frames(&self, id: CouplingId) -> Option<RopeFrames> {
        let record = self.couplings.get(id);
        let is_rope = !record.rope.points.is_empty();
        is_rope.then(|| RopeFrames { sum: record.settings.sum.clone(), rope: record.rope.clone() })
    }

    /// Gives a new rope the points of a former one through the same bodies, wherever both were described with the
    /// same place. That was in the world as it was then. Returns whether the bodies were the same.
    pub fn inherit_rope(&mut self, id: CouplingId, former: &RopeFrames) -> bool {
        let record = self.couplings.get_mut(id);
        let (sum, old) = (record.settings.sum.clone(), former.sum.path());
        if !sum.path().iter().map(|point| point.body).eq(old.iter().map(|point| point.body)) {
            return false;
        }
        let mut is_same = sum.leg_weights().eq(former.sum.leg_weights());
        for (index, point) in record.rope.points.iter_mut().enumerate() {
            if sum.path()[index].at == old[index].at {
                *point = former.rope.points[index];
            }
            is_same &= point.abs_diff_eq(former.rope.points[index], 1e-9);
        }
        let is_as_laid = record.settings.law == CouplingLaw::at_most(record.rope.length);
        let length = if is_same { former.rope.length } else { self.read_coupling(id).angle };
        let record = self.couplings.get_mut(id);
        record.rope.length = length;
        if is_as_laid {
            record.settings.law = CouplingLaw::at_most(length);
        }
        true
    }
}
