//! Divides a solid among the fluids that it is in. Media may overlap, so they are taken in order of priority, and
//! each gets only the volume that those before it have left.

use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::solid::ShapeVolume;
use super::{Extent, Media};
use crate::physics::plane::Plane;
use crate::physics::regions::bounds_of_ball;

/// The maximum number of shaped media that one solid is divided among. The work can double with each.
const MAX_SHAPED: usize = 8;

/// The part of a solid that is submerged in one fluid, in its body's frame.
pub struct Submerged<'a> {
    /// `None` is the air.
    pub medium: Option<&'a Arc<str>>,
    pub density: f64,
    pub volume: f64,
    pub centroid: DVec3,
    /// The part of the solid in the fluid's extent, of which other media may have taken some.
    pub part: ShapeVolume,
    /// How much of that part is left to this fluid, from 0 to 1.
    pub fraction: f64,
}

#[derive(Clone, Copy)]
pub struct BodyPose {
    pub at: DVec3,
    pub rotation: DQuat,
}

impl BodyPose {
    fn part_behind(self, solid: &ShapeVolume, planes: &[Plane]) -> Option<ShapeVolume> {
        solid.behind(planes.iter().map(move |plane| plane.seen_from(self.at, self.rotation)))
    }

    /// The volume and first moment of what is in none of the regions, by inclusion and exclusion.
    fn moments_outside(self, solid: &ShapeVolume, regions: &[&[Plane]]) -> (f64, DVec3) {
        regions.iter().enumerate().fold(solid.moments(), |(volume, moment), (rank, region)| {
            let part = self.part_behind(solid, region);
            let taken = part.map(|part| self.moments_outside(&part, &regions[..rank])).unwrap_or_default();
            (volume - taken.0, moment - taken.1)
        })
    }
}

impl Media {
    /// Visits the part of a solid that is in each fluid. `air` is the density of the air, if there is any.
    pub fn each_submerged(
        &self,
        solid: &ShapeVolume,
        pose: BodyPose,
        air: Option<f64>,
        mut visit: impl FnMut(Submerged),
    ) {
        let mut offer = |medium, density, planes: &[Plane], taken: &[&[Plane]]| {
            let Some(part) = pose.part_behind(solid, planes) else { return false };
            let (volume, moment) = pose.moments_outside(&part, taken);
            let fraction = if taken.is_empty() { 1.0 } else { volume / part.moments().0 };
            let is_there = volume > 0.0 && fraction > 1e-9;
            if is_there {
                visit(Submerged { medium, density, volume, centroid: moment / volume, part, fraction });
            }
            is_there
        };
        let (mut taken, mut floor) = (Vec::new(), f64::NEG_INFINITY);
        let bounds = bounds_of_ball(pose.at + pose.rotation * solid.center, solid.radius);
        for (name, medium, walls) in self.ranked(bounds) {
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
