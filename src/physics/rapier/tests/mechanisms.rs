use std::f64::consts::{PI, TAU};

use super::*;

const THROW: f64 = 0.05;
const ROD: f64 = 0.16;

/// How far a piston is from the axis when its crank pin is `angle` past the top.
fn stroke(angle: f64) -> f64 {
    let (sine, cosine) = libm::sincos(angle);
    THROW * cosine + (ROD * ROD - THROW * THROW * sine * sine).sqrt()
}

/// A flat-plane four: its crank, and each piston with the angle at which it is at the top.
fn engine(lab: &mut Lab) -> (BodyId, [(BodyId, f64); 4]) {
    let flywheel = BodySettings { inertia: Some(glam::DMat3::IDENTITY * 0.2), ..weighing(15.0) };
    let crank = lab.add(Geometry::Box { size: dvec3(0.04, 0.04, 0.5) }, DVec3::ZERO, flywheel);
    lab.join(JointKind::Hinge(about_z()), crank, None, DVec3::ZERO);
    let pistons = [(-0.15, 0.0), (-0.05, PI), (0.05, PI), (0.15, 0.0)].map(|(z, phase)| {
        let (pin, wrist) = (dvec3(0.0, THROW * libm::cos(phase), z), dvec3(0.0, stroke(phase), z));
        let rod = lab.block(dvec3(0.02, ROD, 0.02), pin.midpoint(wrist), 0.5);
        let piston = lab.add(Geometry::Cylinder { radius: 0.04, height: 0.05 }, wrist, weighing(0.4));
        lab.join(JointKind::Slider(JointDof::new(DVec3::Y)), piston, None, wrist);
        lab.join(JointKind::Hinge(about_z()), rod, Some(crank), pin);
        lab.join(JointKind::Hinge(about_z()), rod, Some(piston), wrist);
        (piston, phase)
    });
    (crank, pistons)
}

#[test]
fn pistons_follow_their_crank_up_to_6000_rpm() {
    for rpm in [60.0, 600.0, 3000.0, 6000.0] {
        let mut lab = Lab::new();
        let (crank, pistons) = engine(&mut lab);
        lab.run_with(1.0, |world| {
            for (piston, phase) in pistons {
                near(world.position(piston).y, stroke(own_shaft(world, crank).angle + phase), 1e-3);
            }
            world.apply(crank, &motor(rpm * TAU / 60.0, 2000.0), 1.0);
        });
        near(lab.shaft(crank).speed * 60.0 / TAU, rpm, 0.01 * rpm);
        assert!(lab.seen.conflict.is_none() && lab.seen.contacts.is_empty());
    }
}

#[test]
fn an_engine_coasts_with_little_loss() {
    let mut lab = Lab::weightless();
    let (crank, _) = engine(&mut lab);
    lab.load(0.5, crank, motor(100.0, 500.0));
    lab.run(1.0);
    near(lab.shaft(crank).speed, 100.0, 4.0);
}

#[test]
fn a_mechanism_holds_together_at_sixteen_turns_in_a_step() {
    let mut lab = Lab { dt: 1.0 / 30.0, ..Lab::new() };
    let (crank, pistons) = engine(&mut lab);
    lab.load(0.5, crank, motor(3000.0, 5000.0));
    near(lab.shaft(crank).speed, 3000.0, 30.0);
    for (piston, phase) in pistons {
        near(lab.world.position(piston).y, stroke(lab.shaft(crank).angle + phase), 1e-3);
    }
    assert!(lab.seen.conflict.is_none());
}

#[test]
fn a_light_hub_carries_a_heavy_chassis() {
    let mut lab = Lab::with_ground();
    let upright = BodySettings { locks: [false, false, false, true, true, true], ..weighing(1000.0) };
    let chassis = lab.add(Geometry::Box { size: dvec3(2.0, 0.2, 1.0) }, DVec3::Y, upright);
    let at = DVec3::Y * 0.3;
    let (hub, wheel) = (lab.ball(0.05, at, 1.0), lab.ball(0.3, at, 20.0));
    let spring = JointSpring { stiffness: 120e3, damping: 15e3, rest: 0.0 };
    lab.join(JointKind::Slider(JointDof { spring, ..JointDof::new(DVec3::Y) }), hub, Some(chassis), at);
    lab.join(JointKind::Hinge(about_z()), wheel, Some(hub), at);
    lab.run(3.0);
    near(lab.shaft(hub).angle, 1000.0 * G / 120e3, 1e-3);
    near(lab.world.position(chassis).y, 1.0 - 1000.0 * G / 120e3, 0.015);
}

#[test]
fn a_light_chain_swings_a_heavy_ball() {
    for mass in [0.1, 10.0, 100.0] {
        let mut lab = Lab::new();
        let mut last = None;
        for i in 0..10 {
            let at = DVec3::X * 0.2 * f64::from(i);
            let link = lab.block(dvec3(0.2, 0.04, 0.04), at + DVec3::X * 0.1, 0.1);
            lab.join(JointKind::Ball, link, last, at);
            last = Some(link);
        }
        let ball = lab.ball(0.2, DVec3::X * 2.2, mass);
        lab.join(JointKind::Ball, ball, last, DVec3::X * 2.0);
        lab.run_with(5.0, |world| {
            assert!(world.position(ball).length() < 2.23, "{mass} kg at {}", world.position(ball).length());
            assert!(world.position(ball).y < 0.3);
        });
    }
}

#[test]
fn a_pendulum_has_the_elliptic_period_and_keeps_its_swing() {
    let mut lab = Lab::new();
    let bob = lab.ball(0.05, dvec3(0.5, -(0.75f64.sqrt()), 0.0), 1.0);
    lab.join(JointKind::Hinge(about_z()), bob, None, DVec3::ZERO);
    lab.run(5.0 * 2.042);
    near(lab.world.position(bob).x, 0.5, 0.02);
}

#[test]
fn a_heavy_cart_climbs_at_the_speed_of_its_light_wheels() {
    let mut lab = Lab::new();
    lab.world.set_gravity(dvec3(-1.0, -G, 0.0)).unwrap();
    lab.ground();
    let cart = lab.block(dvec3(2.0, 0.2, 1.0), DVec3::Y * 0.4, 1000.0);
    let wheels = [(-1.0, -0.6), (-1.0, 0.6), (1.0, -0.6), (1.0, 0.6)].map(|(x, z)| {
        let wheel = lab.ball(0.3, dvec3(x, 0.3, z), 15.0);
        lab.join(JointKind::Hinge(about_z()), wheel, Some(cart), dvec3(x, 0.3, z));
        wheel
    });
    lab.run_with(4.0, |world| {
        wheels.iter().for_each(|&wheel| world.apply(wheel, &motor(-10.0, f64::INFINITY), 1.0))
    });
    near(lab.world.velocity(cart).x, 3.0, 0.1);
    near(wheels.iter().map(|&wheel| lab.world.power(wheel).unwrap()).sum(), 1060.0 * 3.0, 300.0);
}
