//! Random bodies of 1 cm to 100 m and 1 g to 10 t, against the laws of conservation.

use super::*;
use crate::physics::testing::Random;

fn random_geometry(random: &mut Random, scale: f64) -> Geometry {
    let size = DVec3::from_array([(); 3].map(|()| scale * random.scale(0.3, 1.0)));
    let (radius, height) = (size.x / 2.0, size.y);
    match (random.unit() * 6.0) as u32 {
        0 => Geometry::Ball { radius },
        1 => Geometry::Cylinder { radius, height },
        2 => Geometry::Cone { radius, height },
        3 => Geometry::Capsule { radius: radius / 2.0, height: height / 2.0 + radius },
        4 => Geometry::Hull((0..12).map(|_| random.vector() * size / 2.0).collect()),
        _ => Geometry::Box { size },
    }
}

fn add_random_body(
    lab: &mut Lab,
    random: &mut Random,
    scale: f64,
    at: DVec3,
    settings: BodySettings,
) -> BodyId {
    let placement = Placement { at: Some(at), rotation: Some(random.rotation()), ..Default::default() };
    lab.world.add_body(None, vec![shape(random_geometry(random, scale))], settings, placement).unwrap()
}

/// Kinetic and potential, with the latter counted from y = 0.
fn energy(world: &RapierWorld, bodies: &[BodyId]) -> f64 {
    let potential = |body| -world.mass(body).unwrap() * world.gravity.dot(world.center_of_mass(body));
    bodies.iter().map(|&body| world.kinetic_energy(body).unwrap() + potential(body)).sum()
}

/// Linear, and angular about the origin.
fn momentum(world: &RapierWorld, bodies: &[BodyId]) -> Screw {
    bodies.iter().map(|&body| world.state(body)).fold(Screw::default(), |sum, state| {
        let Screw { linear, angular } = state.inertia.momentum(&state.motion);
        sum + Screw { linear, angular: angular + state.motion.center.cross(linear) }
    })
}

/// A tree of two to five bodies that do not collide. Their masses differ by up to a hundred times.
fn random_mechanism(lab: &mut Lab, random: &mut Random, scale: f64) -> Vec<BodyId> {
    let (mass, mut bodies) = (random.scale(1e-2, 1e3), Vec::<BodyId>::new());
    for _ in 0..2 + (random.unit() * 4.0) as usize {
        let parent = bodies.get((random.unit() * bodies.len() as f64) as usize).copied();
        let (from, offset) =
            (parent.map_or(DVec3::ZERO, |it| lab.world.position(it)), random.vector() * scale);
        let settings = BodySettings { hits: Some(Vec::new()), ..weighing(mass * random.scale(0.1, 10.0)) };
        let body = add_random_body(lab, random, scale, from + offset, settings);
        let dof = JointDof::new(random.vector().normalize());
        let kinds = [JointKind::Hinge(dof), JointKind::Hinge(dof), JointKind::Ball, JointKind::Weld];
        if parent.is_some() {
            lab.join(kinds[(random.unit() * 4.0) as usize], body, parent, from + offset / 2.0);
        }
        bodies.push(body);
    }
    bodies
}

#[test]
fn a_free_mechanism_keeps_its_energy_and_momentum() {
    for seed in 0..60 {
        let (mut lab, mut random) = (Lab::weightless(), Random::new(seed));
        let scale = random.scale(0.01, 100.0);
        let bodies = random_mechanism(&mut lab, &mut random, scale);
        for &body in &bodies {
            lab.throw(body, random.vector() * scale);
            lab.spin(body, random.vector() * 5.0);
        }
        // The first step takes out whatever of those velocities the joints do not allow.
        lab.run(lab.dt);
        let (first, start) = (energy(&lab.world, &bodies), momentum(&lab.world, &bodies));
        let mass: f64 = bodies.iter().map(|&body| lab.world.mass(body).unwrap()).sum();
        let unit = (2.0 * first * mass).sqrt();
        lab.run_with(5.0, |world| {
            let (now, drift) = (energy(world, &bodies) / first, momentum(world, &bodies) - start);
            assert!((now - 1.0).abs() < 1e-3, "seed {seed}: the energy is {now} of what it was");
            assert!(drift.linear.length() < 1e-9 * unit, "seed {seed}: {drift:?}");
            assert!(drift.angular.length() < 1e-6 * unit * scale, "seed {seed}: {drift:?}");
        });
    }
}

#[test]
fn a_hanging_mechanism_keeps_its_energy() {
    for seed in 100..140 {
        let (mut lab, mut random) = (Lab::new(), Random::new(seed));
        let scale = random.scale(0.01, 100.0);
        let bodies = random_mechanism(&mut lab, &mut random, scale);
        lab.join(JointKind::Ball, bodies[0], None, DVec3::ZERO);
        let (first, mut most_kinetic, mut worst) = (energy(&lab.world, &bodies), 0.0f64, 0.0f64);
        // About three swings.
        lab.run_with(6.0 * scale.sqrt().min(2.0), |world| {
            most_kinetic = most_kinetic.max(bodies.iter().map(|&it| world.kinetic_energy(it).unwrap()).sum());
            worst = worst.max((energy(world, &bodies) - first).abs());
        });
        assert!(worst < 5e-3 * most_kinetic, "seed {seed}: off by {} of its swing", worst / most_kinetic);
    }
}

#[test]
fn bodies_that_fall_on_each_other_gain_no_energy() {
    for seed in 200..260 {
        let (mut lab, mut random) = (Lab::new(), Random::new(seed));
        let (scale, mass) = (random.scale(0.02, 100.0), random.scale(1e-2, 1e3));
        let (friction, restitution) =
            ([0.0, 0.5, 1.0][seed as usize % 3], [0.0, 0.5, 0.9, 1.0][seed as usize % 4]);
        lab.ground();
        let bodies: Vec<BodyId> = (0..6)
            .map(|level| {
                let at = (random.vector() * 0.2).with_y(1.0 + 1.8 * f64::from(level)) * scale;
                let settings =
                    BodySettings { friction, restitution, ..weighing(mass * random.scale(0.1, 10.0)) };
                let body = add_random_body(&mut lab, &mut random, scale, at, settings);
                lab.spin(body, random.vector() * (G / scale).sqrt());
                body
            })
            .collect();
        let first = energy(&lab.world, &bodies);
        lab.run_with(5.0 * scale.sqrt().clamp(0.4, 3.0), |world| {
            let now = energy(world, &bodies) / first;
            assert!(now < 1.01, "seed {seed}: the energy is {now} of what it was");
        });
    }
}
