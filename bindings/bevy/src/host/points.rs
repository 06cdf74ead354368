//! Bodies with no collider count as points, for zones and `nearby`.

use bevy::prelude::*;
use jounce::{Region, Solid, Unsupported};

use super::hierarchy;
use super::motion::{Motion, Simulated};
use crate::convert::{quat, vector};

/// Sorted along the axis on which they spread most, so that each region looks only at its own slab.
pub(super) struct Points {
    axis: usize,
    sorted: Vec<(Vec3, Entity)>,
}

impl Points {
    pub fn new(world: &World) -> Self {
        let mut sorted = Vec::new();
        if let Some(mut bodies) = world.try_query_filtered::<Entity, (With<Motion>, Without<Simulated>)>() {
            sorted.extend(bodies.iter(world).map(|entity| (hierarchy::pose(world, entity).0, entity)));
        }
        let bounds = |(low, high): (Vec3, Vec3), (point, _): &(Vec3, _)| (low.min(*point), high.max(*point));
        let (low, high) = sorted.iter().fold((Vec3::MAX, Vec3::MIN), bounds);
        let axis = (high - low).max_position();
        sorted.sort_by(|a, b| a.0[axis].total_cmp(&b.0[axis]));
        Self { axis, sorted }
    }

    /// Those that may be in a region, each in the region's frame.
    pub fn near(&self, region: &Region) -> impl Iterator<Item = (Vec3, Entity)> {
        let (center, inverse) = (vector(region.position), quat(region.rotation).inverse());
        let (middle, reach) = (center[self.axis], bounding_radius(&region.solid));
        let start = self.sorted.partition_point(|(point, _)| point[self.axis] < middle - reach);
        let slab =
            self.sorted[start..].iter().take_while(move |(point, _)| point[self.axis] <= middle + reach);
        slab.map(move |(point, entity)| (inverse * (point - center), *entity))
    }
}

fn bounding_radius(solid: &Solid) -> f32 {
    match *solid {
        Solid::Ball { radius } => radius as f32,
        Solid::Box { size } => vector(size).length() / 2.0,
        Solid::Capsule { radius, height }
        | Solid::Cylinder { radius, height }
        | Solid::Cone { radius, height } => (radius + height / 2.0) as f32,
        Solid::Hull { ref points } => points.iter().map(|point| vector(*point).length()).fold(0.0, f32::max),
        _ => f32::INFINITY,
    }
}

/// A test for the points in a solid. That of a hull needs a physics engine.
pub(super) fn inside(solid: &Solid) -> Result<Box<dyn Fn(Vec3) -> bool>, Unsupported> {
    let sizes = |radius: f64, height: f64| (radius as f32, height as f32 / 2.0);
    Ok(match *solid {
        Solid::Ball { radius } => Box::new(move |point| point.length() <= radius as f32),
        Solid::Box { size } => Box::new(move |point| point.abs().cmple(vector(size) / 2.0).all()),
        Solid::Capsule { radius, height } => {
            let (radius, half) = sizes(radius, height);
            Box::new(move |point| point.with_y((point.y.abs() + radius - half).max(0.0)).length() <= radius)
        }
        Solid::Cylinder { radius, height } => {
            let (radius, half) = sizes(radius, height);
            Box::new(move |point| point.y.abs() <= half && point.xz().length() <= radius)
        }
        Solid::Cone { radius, height } => {
            let (radius, half) = sizes(radius, height);
            Box::new(move |point| {
                point.y >= -half && point.xz().length() <= radius * (half - point.y) / (2.0 * half)
            })
        }
        _ => return Err(Unsupported),
    })
}
