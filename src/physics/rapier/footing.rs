//! Contacts that Parry gets wrong.
//!
//! - Between a heightfield and a surface of triangles, such as a cloth's, it finds none.
//! - It keeps a contact's points until a shape has turned by 1°. A wheel is then borne behind its axle, and speeds up.
//! - A hull on a plane has too few [`feet`](super::feet).
//! - A wheel's normal on a flat face is only rough: see [`rolling`](super::rolling).
//! - The side of a flush box is in the way: see [`seams`](super::seams).

use glam::Vec3;
use rapier3d::parry::query::details::{
    NormalConstraints, contact_manifolds_composite_shape_shape,
    contact_manifolds_heightfield_composite_shape, contact_manifolds_heightfield_shape_shapes,
    contact_manifolds_trimesh_shape_shapes,
};
use rapier3d::parry::query::{
    ClosestPoints, Contact, ContactManifold, ContactManifoldsWorkspace, DefaultQueryDispatcher,
    NonlinearRigidMotion, PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit, ShapeCastOptions,
    ShapeDistance, ShapeIntersection, Unsupported,
};
use rapier3d::parry::shape::{Shape, ShapeType};
use rapier3d::prelude::Pose;

use super::feet::stand_on_plane;
use super::rolling::{is_wheel, square_up};
use super::seams::smooth_over;

/// Mends those, and leaves all else to the dispatcher that is chained after it.
pub(super) struct Footing;

fn is_convex(shape: &dyn Shape) -> bool {
    shape.as_support_map().is_some()
}

/// A ball's contacts are always found anew.
fn rolls(shape: &dyn Shape) -> bool {
    is_wheel(shape) || shape.shape_type() == ShapeType::Capsule
}

impl<M: Default + Clone + Send + Sync, C: Default + Copy + Send + Sync> PersistentQueryDispatcher<M, C>
    for Footing
{
    fn contact_manifolds(
        &self,
        pos12: &Pose,
        first: &dyn Shape,
        second: &dyn Shape,
        prediction: f32,
        manifolds: &mut Vec<ContactManifold<M, C>>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        if rolls(first) || rolls(second) {
            manifolds.iter_mut().for_each(ContactManifold::mark_shapes_deformed);
        }
        if is_convex(first) && is_convex(second) {
            manifolds.resize_with(1, ContactManifold::new);
            return self.contact_manifold_convex_convex(
                pos12,
                first,
                second,
                None,
                None,
                prediction,
                &mut manifolds[0],
            );
        }
        // Parry's dispatcher would keep the parts of the other shape to itself.
        let ways_round = [(first, second, false), (second, first, true)];
        if let Some((other, wheel, flipped)) = ways_round.into_iter().find(|way| is_wheel(way.1)) {
            if other.as_heightfield().is_some() {
                contact_manifolds_heightfield_shape_shapes(
                    self, pos12, first, second, prediction, manifolds, workspace,
                );
            } else if other.as_trimesh().is_some() {
                contact_manifolds_trimesh_shape_shapes(
                    self, pos12, first, second, prediction, manifolds, workspace,
                );
            } else if let Some(parts) = other.as_composite_shape() {
                let pose = if flipped { pos12.inverse() } else { *pos12 };
                contact_manifolds_composite_shape_shape(
                    self, &pose, parts, wheel, prediction, manifolds, workspace, flipped,
                );
            } else {
                return Err(Unsupported);
            }
            return Ok(());
        }
        for (field, surface, flipped) in ways_round {
            if let (Some(field), Some(surface)) = (field.as_heightfield(), surface.as_trimesh()) {
                let (there, back) =
                    if flipped { (pos12.inverse(), *pos12) } else { (*pos12, pos12.inverse()) };
                contact_manifolds_heightfield_composite_shape(
                    &DefaultQueryDispatcher,
                    &there,
                    &back,
                    field,
                    surface,
                    prediction,
                    manifolds,
                    workspace,
                    flipped,
                );
                return Ok(());
            }
        }
        stand_on_plane(pos12, [first, second], prediction, manifolds)
    }

    fn contact_manifold_convex_convex(
        &self,
        pos12: &Pose,
        first: &dyn Shape,
        second: &dyn Shape,
        first_normals: Option<&dyn NormalConstraints>,
        second_normals: Option<&dyn NormalConstraints>,
        prediction: f32,
        manifold: &mut ContactManifold<M, C>,
    ) -> Result<(), Unsupported> {
        DefaultQueryDispatcher.contact_manifold_convex_convex(
            pos12,
            first,
            second,
            first_normals,
            second_normals,
            prediction,
            manifold,
        )?;
        if is_wheel(first) || is_wheel(second) {
            square_up(pos12, [first, second], manifold);
        }
        smooth_over(pos12, [first, second], manifold);
        Ok(())
    }
}

macro_rules! decline {
    ($($query:ident($($argument:ty),*) -> $answer:ty;)*) => {$(
        fn $query(&self, $(_: $argument),*) -> Result<$answer, Unsupported> {
            Err(Unsupported)
        }
    )*};
}

impl QueryDispatcher for Footing {
    decline! {
        intersection_test(&Pose, &dyn Shape, &dyn Shape) -> ShapeIntersection;
        distance(&Pose, &dyn Shape, &dyn Shape) -> ShapeDistance;
        contact(&Pose, &dyn Shape, &dyn Shape, f32) -> Option<Contact>;
        closest_points(&Pose, &dyn Shape, &dyn Shape, f32) -> ClosestPoints;
        cast_shapes(&Pose, Vec3, &dyn Shape, &dyn Shape, ShapeCastOptions) -> Option<ShapeCastHit>;
        cast_shapes_nonlinear(&NonlinearRigidMotion, &dyn Shape, &NonlinearRigidMotion, &dyn Shape, f32, f32, bool)
            -> Option<ShapeCastHit>;
    }
}
