//! Shares a solid out among the media that it is in.

use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::polyhedron::Plane;
use super::solid::Solid;
use super::{Extent, Media};
use crate::physics::regions::bounds_of_ball;

/// The most shaped media that one solid is shared among. The work can double with each.
const MAX_SHAPED: usize = 8;

/// The part of a solid that one fluid fills, in its body's frame.
pub struct Share<'a> {
    /// `None` is the air.
    pub medium: Option<&'a Arc<str>>,
    pub density: f64,
    pub volume: f64,
    pub centroid: DVec3,
    /// The part of the solid in the fluid's extent, of which other media may have taken some.
    pub part: Solid,
    /// How much of that part is left to this fluid, from 0 to 1.
    pub fraction: f64,
}

/// Where a body is.
#[derive(Clone, Copy)]
pub struct BodyPose {
    pub at: DVec3,
    pub rotation: DQuat,
}

impl BodyPose {
    fn part_behind(self, solid: &Solid, planes: &[Plane]) -> Option<Solid> {
        solid.behind(planes.iter().map(move |plane| plane.seen_from(self.at, self.rotation)))
    }

    /// The moments of what is in none of the regions: the whole, less what each takes that none before it has.
    fn moments_outside(self, solid: &Solid, regions: &[&[Plane]]) -> (f64, DVec3) {
        regions.iter().enumerate().fold(solid.moments(), |(volume, moment), (rank, region)| {
            let part = self.part_behind(solid, region);
            let taken = part.map(|part| self.moments_outside(&part, &regions[..rank])).unwrap_or_default();
            (volume - taken.0, moment - taken.1)
        })
    }
}

impl Media {
    /// Visits each fluid's share of a solid. `air` is the density of the air, if there is any.
    pub fn share_out(&self, solid: &Solid, stance: BodyPose, air: Option<f64>, mut visit: impl FnMut(Share)) {
        let mut offer = |medium, density, planes: &[Plane], taken: &[&[Plane]]| {
            let Some(part) = stance.part_behind(solid, planes) else { return false };
            let (volume, moment) = stance.moments_outside(&part, taken);
            let fraction = if taken.is_empty() { 1.0 } else { volume / part.moments().0 };
            let is_there = volume > 0.0 && fraction > 1e-9;
            if is_there {
                visit(Share { medium, density, volume, centroid: moment / volume, part, fraction });
            }
            is_there
        };
        let (mut taken, mut floor) = (Vec::new(), f64::NEG_INFINITY);
        let (center, radius) = solid.bounding_ball();
        for (name, medium, walls) in self.ranked(bounds_of_ball(stance.at + stance.rotation * center, radius))
        {
            if let Extent::Below(level) = medium.extent {
                if level > floor {
                    offer(Some(name), medium.density, &[Plane::below(level), Plane::above(floor)], &taken);
                }
                floor = level;
            } else if taken.len() < MAX_SHAPED && offer(Some(name), medium.density, walls, &taken) {
                taken.push(walls);
            }
        }
        if let Some(density) = air {
            offer(None, density, &[Plane::above(floor)], &taken);
        }
    }
}
