//! Parry's dispatcher finds no contact between a heightfield and a surface of triangles, such as a cloth's.

use glam::Vec3;
use rapier3d::parry::query::details::{NormalConstraints, contact_manifolds_heightfield_composite_shape};
use rapier3d::parry::query::{
    ClosestPoints, Contact, ContactManifold, ContactManifoldsWorkspace, DefaultQueryDispatcher,
    NonlinearRigidMotion, PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit, ShapeCastOptions,
    ShapeDistance, ShapeIntersection, Unsupported,
};
use rapier3d::parry::shape::Shape;
use rapier3d::prelude::Pose;

/// Finds those contacts, and leaves all else to the dispatcher that is chained after it.
pub struct ClothOnHeightfield;

impl<M: Default + Clone + Send + Sync, C: Default + Copy + Send + Sync> PersistentQueryDispatcher<M, C>
    for ClothOnHeightfield
{
    fn contact_manifolds(
        &self,
        pose: &Pose,
        first: &dyn Shape,
        second: &dyn Shape,
        range: f32,
        manifolds: &mut Vec<ContactManifold<M, C>>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        let is_flipped = second.as_heightfield().is_some();
        let (field, surface) = if is_flipped { (second, first) } else { (first, second) };
        let (field, surface) = field.as_heightfield().zip(surface.as_trimesh()).ok_or(Unsupported)?;
        let (there, back) = if is_flipped { (pose.inverse(), *pose) } else { (*pose, pose.inverse()) };
        contact_manifolds_heightfield_composite_shape(
            &DefaultQueryDispatcher,
            &there,
            &back,
            field,
            surface,
            range,
            manifolds,
            workspace,
            is_flipped,
        );
        Ok(())
    }

    fn contact_manifold_convex_convex(
        &self,
        _: &Pose,
        _: &dyn Shape,
        _: &dyn Shape,
        _: Option<&dyn NormalConstraints>,
        _: Option<&dyn NormalConstraints>,
        _: f32,
        _: &mut ContactManifold<M, C>,
    ) -> Result<(), Unsupported> {
        Err(Unsupported)
    }
}

macro_rules! decline {
    ($($query:ident($($argument:ty),*) -> $answer:ty;)*) => {$(
        fn $query(&self, $(_: $argument),*) -> Result<$answer, Unsupported> {
            Err(Unsupported)
        }
    )*};
}

impl QueryDispatcher for ClothOnHeightfield {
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

#[cfg(test)]
mod tests {
    use rapier3d::parry::shape::{HeightField, TriMesh};
    use rapier3d::parry::utils::Array2;

    use super::*;

    fn count(dispatcher: &dyn PersistentQueryDispatcher<(), ()>) -> usize {
        let field = HeightField::new(Array2::new(3, 3, vec![0.0; 9]), Vec3::splat(4.0));
        let sheet = TriMesh::new(vec![Vec3::ZERO, Vec3::X, Vec3::Z], vec![[0, 1, 2]]).unwrap();
        let (pose, mut manifolds) = (Pose::from_translation(Vec3::Y * 0.01), Vec::new());
        let _ = dispatcher.contact_manifolds(&pose, &field, &sheet, 0.1, &mut manifolds, &mut None);
        manifolds.iter().map(|manifold| manifold.points.len()).sum()
    }

    #[test]
    fn parry_finds_nothing_between_a_heightfield_and_a_sheet() {
        assert_eq!(count(&DefaultQueryDispatcher), 0);
        assert!(count(&ClothOnHeightfield) > 0);
    }
}
