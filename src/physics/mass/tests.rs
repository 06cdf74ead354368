//! Random shapes of 1 cm to 100 m and 1 g to 10 t, against closed forms and integrals.

use std::sync::Arc;

use super::*;
use crate::physics::testing::{Random, boxes};
use crate::physics::{BodySettings, Geometry, MassSpec, Shape};

fn checked_mass(shapes: &[Shape], mass: f64) -> MassProperties {
    BodySettings { mass: MassSpec::Mass(mass), ..Default::default() }.checked_mass(shapes).unwrap()
}

fn turned(moments: DVec3, rotation: DQuat) -> DMat3 {
    DMat3::from_quat(rotation) * DMat3::from_diagonal(moments) * DMat3::from_quat(rotation.inverse())
}

#[track_caller]
fn assert_tensor(found: DMat3, expected: DMat3, tolerance: f64) {
    let trace = expected.x_axis.x + expected.y_axis.y + expected.z_axis.z;
    assert!(found.abs_diff_eq(expected, tolerance * trace), "{found} is not {expected}");
}

/// The volume, the centroid and the moments per unit mass of a stack of thin discs.
fn discs(height: f64, radius: impl Fn(f64) -> f64) -> (f64, DVec3, DVec3) {
    let (count, mut sums) = (4000, [0.0; 4]);
    for index in 0..count {
        let y = height * ((f64::from(index) + 0.5) / f64::from(count) - 0.5);
        let square = radius(y) * radius(y);
        for (sum, factor) in sums.iter_mut().zip([1.0, y, square / 2.0, square / 4.0 + y * y]) {
            *sum += PI * square * height / f64::from(count) * factor;
        }
    }
    let [_, y, axial, across] = sums.map(|sum| sum / sums[0]);
    (sums[0], DVec3::Y * y, DVec3::new(across - y * y, axial, across - y * y))
}

fn block(size: DVec3) -> (f64, DVec3, DVec3) {
    (size.element_product(), DVec3::ZERO, (DVec3::splat(size.length_squared()) - size * size) / 12.0)
}

#[test]
fn every_shape_has_its_inertia_at_any_size_mass_and_rotation() {
    let mut random = Random::new(1);
    for _ in 0..100 {
        let (scale, mass) = (random.scale(0.01, 100.0), random.scale(1e-3, 1e4));
        let size = DVec3::from_array([(); 3].map(|()| scale * random.scale(0.05, 1.0)));
        let (radius, height) = (size.x, size.y);
        let cube = Arc::new(boxes(&[(DVec3::splat(-0.5), DVec3::splat(0.5))]));
        let corners = cube.vertices.iter().map(|corner| corner.as_dvec3() * size).collect();
        let cap = |y: f64| (radius * radius - y * y).sqrt();
        let long = height + 2.0 * radius;
        for (geometry, (volume, center, moments)) in [
            (Geometry::Ball { radius }, discs(2.0 * radius, cap)),
            (Geometry::Cylinder { radius, height }, discs(height, |_| radius)),
            (Geometry::Cone { radius, height }, discs(height, |y| radius * (0.5 - y / height))),
            (
                Geometry::Capsule { radius, height: long },
                discs(long, |y| cap((y.abs() - height / 2.0).max(0.0))),
            ),
            (Geometry::Box { size }, block(size)),
            (Geometry::Hull(corners), block(size)),
            (Geometry::Mesh { mesh: cube, scale: size }, block(size)),
        ] {
            let (at, rotation) = (random.vector() * scale, random.rotation());
            let shape = Shape::new(geometry, at, rotation).unwrap();
            assert!((shape.solid().mass / volume - 1.0).abs() < 1e-6, "{shape:?}");
            let found = checked_mass(&[shape], mass);
            assert_eq!(found.mass, mass);
            assert!(found.center.distance(at + rotation * center) < 1e-6 * scale);
            assert_tensor(found.inertia, turned(moments * mass, rotation), 1e-6);
            let (principal, frame) = found.principal_axes();
            assert_tensor(turned(principal, frame), found.inertia, 1e-13);
        }
    }
}

#[test]
fn a_box_cut_in_two_weighs_as_the_whole() {
    let mut random = Random::new(2);
    for _ in 0..200 {
        let (scale, mass) = (random.scale(0.01, 100.0), random.scale(1e-3, 1e4));
        let size = DVec3::from_array([(); 3].map(|()| scale * random.scale(0.1, 1.0)));
        let (at, rotation, share) = (random.vector() * scale, random.rotation(), random.scale(0.1, 0.9));
        let parts = [(share, -1.0), (1.0 - share, 1.0)].map(|(share, side)| {
            let offset = DVec3::X * side * size.x * (1.0 - share) / 2.0;
            let size = size.with_x(size.x * share);
            Shape::new(Geometry::Box { size }, at + rotation * offset, rotation).unwrap()
        });
        let found = checked_mass(&parts, mass);
        assert!(found.center.distance(at) < 1e-12 * scale);
        assert_tensor(found.inertia, turned(block(size).2 * mass, rotation), 1e-12);
    }
}

#[test]
fn a_concave_mesh_weighs_as_the_boxes_that_it_is_made_of() {
    let ends = [(DVec3::ZERO, DVec3::new(3.0, 1.0, 1.0)), (DVec3::new(0.0, 2.0, 0.0), DVec3::splat(4.0))];
    for scale in [0.01, 1.0, 1000.0] {
        let unturned = |geometry, at| Shape::new(geometry, at, DQuat::IDENTITY).unwrap();
        let parts = ends.map(|(low, high)| {
            unturned(Geometry::Box { size: (high - low) * scale }, low.midpoint(high) * scale)
        });
        let mesh = Geometry::Mesh { mesh: Arc::new(boxes(&ends)), scale: DVec3::splat(scale) };
        let found = checked_mass(&[unturned(mesh, DVec3::ZERO)], 2.0);
        assert_tensor(found.inertia, checked_mass(&parts, 2.0).inertia, 1e-12);
    }
}

#[test]
fn a_diagonal_tensor_keeps_its_axes() {
    for moments in [DVec3::ZERO, DVec3::ONE, DVec3::new(3e-12, 1e-12, 3e-12)] {
        let properties = MassProperties { inertia: DMat3::from_diagonal(moments), ..MassProperties::ZERO };
        assert_eq!(properties.principal_axes(), (moments, DQuat::IDENTITY));
    }
}
