//! Parry smooths a heightfield's internal edges only for what lies above it, and drops every contact from below.

use rapier3d::parry::shape::{HeightField, TrianglePseudoNormals};

/// A triangle's pseudo-normals, for both of its sides.
pub fn two_sided_normals(field: &HeightField, triangle: u32) -> Option<TrianglePseudoNormals> {
    Some(TrianglePseudoNormals { two_sided: true, ..field.triangle_normal_constraints(triangle)? })
}

#[cfg(test)]
mod tests {
    use glam::Vec3;
    use rapier3d::parry::query::details::NormalConstraints;
    use rapier3d::parry::shape::HeightFieldFlags;
    use rapier3d::parry::utils::Array2;

    use super::*;

    #[test]
    fn parry_refuses_a_normal_from_below() {
        let heights = Array2::new(3, 3, vec![0.0; 9]);
        let field = HeightField::with_flags(heights, Vec3::ONE, HeightFieldFlags::FIX_INTERNAL_EDGES);
        let plain = field.triangle_normal_constraints(0).unwrap();
        assert_eq!(plain.project_local_normal(Vec3::NEG_Y), None);
        assert_eq!(
            two_sided_normals(&field, 0).unwrap().project_local_normal(Vec3::NEG_Y),
            Some(Vec3::NEG_Y)
        );
    }
}
