//! What shattering keeps, over shapes of all sizes and proportions.

use super::*;

fn numbers(mut state: u64) -> impl FnMut() -> f64 {
    move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 11) as f64 / (1u64 << 53) as f64
    }
}

fn angular_momentum(world: &RapierWorld, body: BodyId) -> DVec3 {
    let rotation = world.rotation(body);
    let own = rotation * (world.local_inertia(body) * (rotation.conjugate() * world.angular_velocity(body)));
    own + world.center_of_mass(body).cross(world.velocity(body)) * world.mass_of(body)
}

#[test]
fn pieces_keep_the_angular_momentum_of_a_given_inertia_and_the_appearance() {
    let mut lab = Lab::weightless();
    let appearance = Appearance { color: Some(DVec3::X), opacity: 0.5, scale: DVec3::ONE };
    let settings = BodySettings {
        inertia: Some(glam::DMat3::from_diagonal(dvec3(2.0, 3.0, 4.0))),
        appearance,
        ..weighing(5.0)
    };
    let body = lab.add(Geometry::Ball { radius: 1.0 }, dvec3(0.0, 2.0, 0.0), settings);
    lab.throw(body, DVec3::X);
    lab.spin(body, dvec3(1.0, -1.0, 2.0));
    let pieces = lab.world.add_fragments(body, 10, &mut numbers(1)).unwrap();
    let total: DVec3 = pieces.iter().map(|&piece| angular_momentum(&lab.world, piece)).sum();
    close(total, dvec3(2.0, -3.0, 8.0 - 2.0 * 5.0), 1e-3);
    assert!(pieces.iter().all(|&piece| lab.world.settings(piece).appearance == appearance));
}

#[test]
fn slabs_needles_and_specks_shatter_and_spin_on() {
    for seed in 0..60 {
        let mut random = numbers(seed);
        let scale = libm::pow(10.0, 4.0 * random() - 2.0);
        let size = dvec3(random(), random(), random()).map(|part| scale * libm::pow(100.0, -part));
        let (radius, height) = (size.x, size.y);
        let geometry = match seed % 6 {
            0 | 1 => Geometry::Box { size },
            2 => Geometry::Cylinder { radius, height },
            3 => Geometry::Cone { radius, height },
            4 => Geometry::Capsule { radius, height: height + 2.0 * radius },
            _ => Geometry::Hull((0..30).map(|_| size * dvec3(random(), random(), random())).collect()),
        };
        let mut lab = Lab::weightless();
        let body = lab.add(geometry, DVec3::ZERO, weighing(1.0));
        lab.spin(body, DVec3::ONE);
        let (before, count) = (angular_momentum(&lab.world, body), 2 + (40.0 * random()) as usize);
        let pieces = lab.world.add_fragments(body, count, &mut random).unwrap();
        let after: DVec3 = pieces.iter().map(|&piece| angular_momentum(&lab.world, piece)).sum();
        close(after / before.length(), before.normalize(), 1e-3);
        let volume = |body| lab.world.shapes(body)[0].solid().mass;
        near(pieces.iter().map(|&piece| volume(piece)).sum::<f64>() / volume(body), 1.0, 2e-3);
        lab.world.remove(body).unwrap();
        lab.run(0.05);
        assert!(pieces.iter().all(|&piece| !lab.world.is_fixed(piece)), "a piece of shape {seed} ran away");
    }
}
