//! Bodies with no collider count as points, for zones and `nearby`.

use std::collections::BTreeSet;

use bevy::prelude::*;
use jounce::{Region, Solid, Unsupported};

use super::hierarchy;
use super::motion::{Motion, Simulated};
use crate::convert::{entity, quat, vector};

/// Sorted along the axis on which they spread most, so that each region looks only at its own slab.
///
/// It is sorted once in a step. A body that is placed after that has an entry for each place that it has had.
pub(super) struct Points {
    axis: usize,
    sorted: BTreeSet<(i32, u64)>,
}

impl Points {
    pub fn new(world: &World) -> Self {
        let mut points = Vec::new();
        if let Some(mut bodies) = world.try_query_filtered::<Entity, (With<Motion>, Without<Simulated>)>() {
            points.extend(bodies.iter(world).map(|entity| (hierarchy::pose(world, entity).0, entity)));
        }
        let bounds = |(low, high): (Vec3, Vec3), (point, _): &(Vec3, _)| (low.min(*point), high.max(*point));
        let (low, high) = points.iter().fold((Vec3::MAX, Vec3::MIN), bounds);
        let axis = (high - low).max_position();
        let sorted = points.iter().map(|(point, entity)| (rank(point[axis]), entity.to_bits())).collect();
        Self { axis, sorted }
    }

    /// Notes where a body and its descendants are now.
    pub fn note_placing(&mut self, world: &World, body: Entity) {
        self.sorted.insert((rank(hierarchy::pose(world, body).0[self.axis]), body.to_bits()));
        for child in world.get::<Children>(body).into_iter().flatten() {
            self.note_placing(world, *child);
        }
    }

    /// Those that may be in a region, each in the region's frame.
    pub fn near(&self, world: &World, region: &Region) -> Vec<(Vec3, Entity)> {
        let (center, inverse) = (vector(region.position), quat(region.rotation).inverse());
        let (middle, reach) = (center[self.axis], bounding_radius(&region.solid));
        let slab = self.sorted.range((rank(middle - reach), 0)..);
        let mut bodies: Vec<Entity> =
            slab.take_while(|(at, _)| *at <= rank(middle + reach)).map(|(_, key)| entity(*key)).collect();
        bodies.sort_unstable_by_key(|body| body.index_u32());
        bodies.dedup();
        bodies.retain(|body| world.get::<Motion>(*body).is_some() && world.get::<Simulated>(*body).is_none());
        bodies.into_iter().map(|body| (inverse * (hierarchy::pose(world, body).0 - center), body)).collect()
    }
}

/// An integer that sorts as the number does.
fn rank(number: f32) -> i32 {
    let size = number.abs().to_bits().cast_signed();
    if number < 0.0 { -size } else { size }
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
