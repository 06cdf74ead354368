use std::f64::consts::{PI, TAU};

use super::*;

const ANY: f64 = f64::INFINITY;

fn free_wheel() -> (Lab, BodyId) {
    let mut lab = Lab::new();
    let (wheel, _) = lab.wheel(about_z());
    (lab, wheel)
}

#[test]
fn a_motor_obeys_its_limit_then_lets_go() {
    let (mut lab, wheel) = free_wheel();
    lab.run(2.0);
    lab.load(1.0, wheel, motor(10.0, 2.0));
    near(lab.shaft(wheel).speed, 2.0, 1e-3);
    near(lab.world.work(wheel).unwrap(), 2.0, 0.01);
    near(lab.world.power(wheel).unwrap(), 4.0, 0.03);
    lab.run(2.0);
    near(lab.shaft(wheel).speed, 2.0, 1e-3);
}

#[test]
fn any_gain_is_stable() {
    for (gain, expected) in [(0.0, 0.0), (2.0, 10.0 * (1.0 - libm::exp(-1.0))), (1e4, 10.0), (1e30, 10.0)] {
        let (mut lab, wheel) = free_wheel();
        lab.load(0.5, wheel, Load::Motor { axis: Axis::Own, speed: 10.0, gain, max_effort: ANY });
        near(lab.shaft(wheel).speed, expected, 0.02);
    }
}

#[test]
fn a_fast_shaft_counts_its_turns_from_a_standing_start() {
    for turns in [100.0, -300.0] {
        let (mut lab, wheel) = free_wheel();
        lab.load(1.0, wheel, motor(turns * TAU, ANY));
        near(lab.shaft(wheel).angle / TAU, turns, 0.15);
        near(lab.world.work(wheel).unwrap() / lab.world.kinetic_energy(wheel).unwrap(), 1.0, 0.01);
    }
}

#[test]
fn the_newer_set_point_holds_for_its_share() {
    for (share, speed) in [(1.0, 8.0), (0.25, 5.0)] {
        let mut lab = Lab::new();
        let (wheel, hinge) = lab.wheel(about_z());
        lab.run_with(1.0, |world| {
            world.apply(wheel, &motor(4.0, ANY), 1.0);
            let newer = Load::Motor { axis: Axis::Joint(hinge), speed: 8.0, gain: ANY, max_effort: ANY };
            world.apply(wheel, &newer, share);
        });
        near(lab.shaft(wheel).angle, speed, 1e-3);
    }
}

#[test]
fn a_servo_goes_any_number_of_turns() {
    let (mut lab, wheel) = free_wheel();
    for goal in [0.5 * PI, PI, 1.5 * PI, -4.0 * PI] {
        lab.load(1.5, wheel, servo(goal, ANY));
        near(lab.shaft(wheel).angle, goal, 1e-4);
    }
}

#[test]
fn a_weak_servo_brakes_in_time() {
    let (mut lab, wheel) = free_wheel();
    lab.run_with(6.0, |world| {
        assert!(own_shaft(world, wheel).angle < 5.01);
        world.apply(wheel, &servo(5.0, 2.0), 1.0);
    });
    near(lab.shaft(wheel).angle, 5.0, 1e-3);
}

#[test]
fn a_servo_holds_a_weight_at_the_end_of_an_arm() {
    for radius in [0.3, 0.05, 0.025] {
        let mut lab = Lab::new();
        let bob = lab.ball(radius, DVec3::X, 1.0);
        let hinge = lab.join(JointKind::Hinge(about_z()), bob, None, DVec3::ZERO);
        lab.run_with(1.0, |world| {
            assert!(own_shaft(world, bob).angle < 0.51, "radius {radius}");
            world.apply(bob, &servo(0.5, ANY), 1.0);
        });
        near(lab.shaft(bob).angle, 0.5, 1e-3);
        close(lab.world.joint_load(hinge).torque, DVec3::Z * G * libm::cos(0.5), 0.1);
    }
}

#[test]
fn a_servo_does_the_work_of_lifting() {
    let mut lab = Lab::new();
    let bob = lab.ball(0.3, DVec3::X, 1.0);
    lab.join(JointKind::Hinge(about_z()), bob, None, DVec3::ZERO);
    let slow = Load::Servo { axis: Axis::Own, goal: 1.0, max_speed: 1.0, max_effort: ANY, approach: None };
    lab.load(2.0, bob, slow);
    near(lab.world.work(bob).unwrap(), G * libm::sin(1.0), 0.1);
}

#[test]
fn a_motor_turns_a_long_arm_evenly() {
    let mut lab = Lab::new();
    let bob = lab.ball(0.05, DVec3::X, 1.0);
    lab.join(JointKind::Hinge(about_z()), bob, None, DVec3::ZERO);
    lab.load(0.1, bob, motor(2.0, ANY));
    lab.run_with(4.0, |world| {
        near(own_shaft(world, bob).speed, 2.0, 0.02);
        world.apply(bob, &motor(2.0, ANY), 1.0);
    });
    near(lab.shaft(bob).angle, 8.2, 0.03);
}

#[test]
fn a_servo_follows_its_spring() {
    let (mut lab, wheel) = free_wheel();
    let approach = Some(Approach { omega: 10.0, ratio: 0.5 });
    let springy = Load::Servo { axis: Axis::Own, goal: 1.0, max_speed: ANY, max_effort: ANY, approach };
    let mut t = 0.0;
    lab.run_with(1.0, |world| {
        let (sine, cosine) = libm::sincos(75f64.sqrt() * t);
        near(own_shaft(world, wheel).angle, 1.0 - libm::exp(-5.0 * t) * (cosine + sine / 3f64.sqrt()), 1e-3);
        world.apply(wheel, &springy, 1.0);
        t += 1.0 / 120.0;
    });
}

#[test]
fn a_motor_without_a_joint_rolls_a_ball() {
    let mut lab = Lab::with_ground();
    let ball = lab.ball(0.5, DVec3::Y * 0.5, 10.0);
    lab.load(2.0, ball, motor(-4.0, ANY));
    near(lab.world.velocity(ball).x, 2.0, 0.01);
    lab.throw(ball, DVec3::ZERO);
    lab.run(1.0);
    // Let go, it keeps its angular momentum about the point of contact: 2/7 of the spin.
    near(lab.shaft(ball).speed, -4.0 * 2.0 / 7.0, 0.01);
}

#[test]
fn a_motor_swings_a_kinematic_arm_about_its_hinge() {
    let mut lab = Lab::new();
    let arm = lab.add(Geometry::Ball { radius: 0.1 }, DVec3::X, of_kind(BodyKind::Kinematic));
    lab.join(JointKind::Hinge(about_z()), arm, None, DVec3::ZERO);
    lab.load(1.0, arm, motor(2.5 * PI, ANY));
    close(lab.world.position(arm), DVec3::Y, 1e-3);
    near(lab.shaft(arm).angle, 2.5 * PI, 1e-4);
}

#[test]
fn a_joints_torque_reacts_on_the_other_body() {
    let mut lab = Lab::weightless();
    let (rotor, stator) = (lab.ball(0.5, DVec3::ZERO, 10.0), lab.ball(0.5, DVec3::ZERO, 40.0));
    let joint = lab.join(JointKind::Hinge(about_z()), rotor, Some(stator), DVec3::ZERO);
    lab.load(1.0, rotor, Load::JointEffort { joint, effort: 4.0 });
    close(lab.world.angular_velocity(stator), -DVec3::Z, 1e-3);
    near(lab.shaft(rotor).speed, 5.0, 1e-3);
}
