//! The contact of a cylinder's or a cone's side with a flat face. Parry finds its normal by iteration, and stops a
//! little short. A wheel is then borne ahead of its axle or behind it, and slows down or creeps off.

use glam::Vec3;
use rapier3d::parry::shape::{PolygonalFeature, PolygonalFeatureMap, Shape, ShapeType};
use rapier3d::prelude::Pose;

use crate::physics::rapier::contacts::manifolds::Manifold;

/// The cosine of the widest angle, 2°, at which a normal is taken to be a face's.
const ALIGNED: f32 = 0.9994;

fn is_wheel(shape: &dyn Shape) -> bool {
    matches!(shape.shape_type(), ShapeType::Cylinder | ShapeType::Cone)
}

fn feature(shape: &dyn PolygonalFeatureMap, toward: Vec3) -> PolygonalFeature {
    let mut feature = PolygonalFeature::default();
    shape.local_support_feature(toward, &mut feature);
    feature
}

/// The normal of the face that looks along `rough`, if one does.
fn face_normal(shape: &dyn PolygonalFeatureMap, rough: Vec3) -> Option<Vec3> {
    let PolygonalFeature { vertices: [a, b, c, _], num_vertices: 3.., .. } = feature(shape, rough) else {
        return None;
    };
    let normal = (b - a).cross(c - a).try_normalize()?;
    let cosine = normal.dot(rough);
    (cosine.abs() > ALIGNED).then(|| normal * cosine.signum())
}

/// Gives a contact that Parry has just found the normal of its face. It is left alone at an edge or a corner.
pub fn correct_wheel_normal(pos12: &Pose, shapes: [&dyn Shape; 2], manifold: &mut Manifold) -> Option<()> {
    shapes.into_iter().find(|shape| is_wheel(*shape))?;
    let [(first, 0.0), (second, 0.0)] =
        [shapes[0].as_polygonal_feature_map()?, shapes[1].as_polygonal_feature_map()?]
    else {
        return None;
    };
    manifold.points.first()?;
    let (normal, flat_is_first) = match face_normal(first, manifold.local_n1) {
        Some(normal) => (normal, true),
        None => (pos12.rotation * -face_normal(second, manifold.local_n2)?, false),
    };
    let normals = [normal, pos12.rotation.inverse() * -normal];
    let features = [feature(first, normals[0]), feature(second, normals[1])];
    // A side touches along a line. A cap lies flat, and Parry has that right.
    if features[usize::from(flat_is_first)].num_vertices != 2 {
        return None;
    }
    let mut exact = Manifold::new();
    let [one, two] = &features;
    PolygonalFeature::contacts(pos12, &pos12.inverse(), normals[0], normals[1], one, two, &mut exact, false);
    exact.points.first()?;
    (manifold.points, manifold.local_n1, manifold.local_n2) = (exact.points, normals[0], normals[1]);
    Some(())
}

#[cfg(test)]
mod tests {
    use glam::DVec3;
    use rapier3d::parry::shape::{Cuboid, Cylinder};

    use super::super::plain_manifold;
    use super::*;
    use crate::physics::rotation_by;

    #[test]
    fn parry_tilts_the_normal_under_a_wheel() {
        let shapes: [&dyn Shape; 2] = [&Cuboid::new(Vec3::new(4.0, 0.5, 4.0)), &Cylinder::new(0.1, 0.3)];
        let (mut plain, mut corrected) = (0.0f32, 0.0f32);
        for step in 0..100 {
            let turn =
                rotation_by(DVec3::Z * f64::from(step)) * rotation_by(DVec3::X * std::f64::consts::FRAC_PI_2);
            let pose = Pose::from_parts(Vec3::new(0.03 * step as f32, 0.8, -1.0), turn.as_quat());
            let mut manifold = plain_manifold(&pose, shapes, 0.01);
            plain = plain.max(manifold.local_n1.distance(Vec3::Y));
            correct_wheel_normal(&pose, shapes, &mut manifold);
            corrected = corrected.max(manifold.local_n1.distance(Vec3::Y));
        }
        assert!(plain > 1e-4 && corrected < 1e-6, "{plain}, {corrected}");
    }
}
