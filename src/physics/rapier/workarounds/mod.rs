//! Corrections of what Rapier and Parry get wrong. Each has a test that shows the fault without it, so that test
//! fails once an upgrade makes the correction needless.

mod closest_points;
mod cloth_on_heightfield;
mod concave_edges;
pub mod convex_cast;
mod exact_normal;
mod heightfield_sides;
mod hull_plane_manifold;
mod internal_edges;
mod kinematic_iterations;
pub mod parallel_rounds;
mod small_bvh;
mod small_shapes;
pub mod triangle_ray;
mod wide_faces;

pub use self::closest_points::add_closest_points;
pub use self::cloth_on_heightfield::ClothOnHeightfield;
pub use self::concave_edges::look_past_concave_edge;
pub use self::exact_normal::correct_normal;
pub use self::heightfield_sides::two_sided_normals;
pub use self::hull_plane_manifold::hull_on_plane;
pub use self::internal_edges::smooth_internal_edge;
pub use self::kinematic_iterations::match_soft_iterations;
pub use self::small_bvh::build_bvh;
pub use self::small_shapes::with_small_shapes_enlarged;
pub use self::wide_faces::clip_wide_faces;

/// What Parry alone finds between two convex shapes.
#[cfg(test)]
fn plain_manifold(
    pose: &rapier3d::prelude::Pose,
    shapes: [&dyn rapier3d::parry::shape::Shape; 2],
    range: f32,
) -> super::contacts::narrow_phase::Manifold {
    use super::contacts::narrow_phase::{Convex, Manifold, parry_manifold};
    let mut manifold = Manifold::new();
    parry_manifold(pose, shapes.map(|shape| Convex { shape, normals: None }), range, &mut manifold);
    manifold
}
