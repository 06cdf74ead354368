use std::f64::consts::{PI, TAU};

use super::*;

#[test]
fn limits_hold_however_wide() {
    for limits in [[-0.5, 0.5], [0.0, 1.5 * PI], [-0.1, 6.0], [-2.0 * TAU, 3.0 * TAU]] {
        for (side, torque) in [(0, -30.0), (1, 30.0)] {
            let mut lab = Lab::new();
            let (wheel, joint) = lab.wheel(JointDof { limits: Some(limits), start: 0.25, ..about_z() });
            lab.run_with(2.0, |world| {
                assert!((limits[0] - 0.01..limits[1] + 0.01).contains(&own_shaft(world, wheel).angle));
                world.apply(wheel, &Load::JointEffort { joint, effort: torque }, 1.0);
            });
            near(lab.shaft(wheel).angle, limits[side], 1e-3);
        }
    }
}

#[test]
fn a_motor_of_infinite_strength_stops_at_a_limit() {
    let mut lab = Lab::new();
    let (wheel, _) = lab.wheel(JointDof { limits: Some([0.0, 10.0]), ..about_z() });
    lab.load(1.0, wheel, motor(50.0, f64::INFINITY));
    near(lab.shaft(wheel).angle, 10.0, 1e-3);
}

#[test]
fn friction_slows_a_wheel_evenly_and_holds_an_arm() {
    let mut lab = Lab::new();
    let (wheel, _) = lab.wheel(JointDof { friction: 2.0, ..about_z() });
    lab.spin(wheel, DVec3::Z * 4.0);
    let arm = lab.ball(0.05, dvec3(1.0, 5.0, 0.0), 1.0);
    lab.join(JointKind::Hinge(JointDof { friction: 1.2 * G, ..about_z() }), arm, None, DVec3::Y * 5.0);
    lab.run(4.0);
    near(lab.shaft(wheel).angle, 4.0, 0.01);
    near(lab.shaft(arm).angle, 0.0, 0.01);
    assert!(lab.world.is_still());
}

#[test]
fn an_undamped_spring_keeps_its_energy_and_its_period() {
    for period in [1.0, 0.05] {
        let mut lab = Lab::weightless();
        let bob = lab.ball(0.1, DVec3::X * 1.5, 2.0);
        let spring =
            JointSpring { stiffness: 2.0 * (TAU / period) * (TAU / period), damping: 0.0, rest: 1.0 };
        lab.join(JointKind::Spring { anchor: DVec3::ZERO, spring }, bob, None, DVec3::X * 1.5);
        lab.run(5.0 * period);
        near(lab.world.position(bob).x, 1.5, 0.01);
    }
}

#[test]
fn the_stiffest_spring_is_stable() {
    let mut lab = Lab::new();
    let bob = lab.ball(0.1, DVec3::Y * -1.001, 1.0);
    let spring = JointSpring { stiffness: 1e12, damping: 0.0, rest: 1.0 };
    lab.join(JointKind::Spring { anchor: DVec3::ZERO, spring }, bob, None, DVec3::Y * -1.001);
    lab.run(0.5);
    near(lab.world.position(bob).y, -1.0, 1e-3);
}

#[test]
fn a_hinge_spring_unwinds_many_turns() {
    let mut lab = Lab::new();
    let spring = JointSpring { stiffness: PI * PI, damping: 0.0, rest: 10.0 };
    let (wheel, _) = lab.wheel(JointDof { spring, ..about_z() });
    lab.run(1.0);
    near(lab.shaft(wheel).angle, 20.0, 0.3);
    lab.run(1.0);
    near(lab.shaft(wheel).angle, 0.0, 0.6);
}

#[test]
fn a_joint_bears_the_weight_and_the_moment() {
    let mut lab = Lab::new();
    let beam = lab.block(dvec3(1.0, 0.2, 0.3), dvec3(1.0, 0.5, 2.0), 3.0);
    let weld = lab.join(JointKind::Weld, beam, None, DVec3::ZERO);
    let bob = lab.ball(0.1, dvec3(9.0, -2.0, 0.0), 2.0);
    let tether =
        lab.join(JointKind::Tether { anchor: DVec3::X * 9.0, length: 2.0 }, bob, None, dvec3(9.0, -2.0, 0.0));
    let door = lab.block(dvec3(1.0, 2.0, 0.1), dvec3(5.3, 0.2, 0.4), 4.0);
    let hinge = lab.join(JointKind::Hinge(JointDof::new(DVec3::Y)), door, None, DVec3::X * 5.0);
    lab.run(2.0);
    for (joint, mass, arm) in
        [(weld, 3.0, dvec3(1.0, 0.5, 2.0)), (tether, 2.0, DVec3::ZERO), (hinge, 4.0, dvec3(0.3, 0.2, 0.4))]
    {
        let lift = DVec3::Y * mass * G;
        close(lab.world.joint_load(joint).force, lift, 0.1);
        close(lab.world.joint_load(joint).torque, arm.cross(lift), 0.2);
    }
}

#[test]
fn a_whirled_weight_pulls_with_m_omega_squared_r() {
    let mut lab = Lab::weightless();
    let bob = lab.ball(0.2, DVec3::X * 0.5, 2.0);
    let hinge = lab.join(JointKind::Hinge(about_z()), bob, None, DVec3::ZERO);
    lab.load(1.0, bob, motor(40.0, f64::INFINITY));
    // The load is the mean over the step, so it points as it did half a step ago.
    let arm = rotation_by(DVec3::Z * -20.0 * lab.dt) * lab.world.position(bob);
    close(lab.world.joint_load(hinge).force, arm * -2.0 * 1600.0, 2.0);
}

#[test]
fn a_joint_breaks_under_a_weight_or_an_impact() {
    // An impact of 1 N·s within one step is a mean force of 120 N.
    for (strength, impulse, breaks) in
        [(9.0, 0.0, true), (11.0, 0.0, false), (100.0, 1.0, true), (150.0, 1.0, false)]
    {
        let mut lab = Lab::new();
        let body = lab.ball(0.1, DVec3::ZERO, 1.0);
        let settings =
            JointSettings { strength: Some(strength), ..joint(JointKind::Weld, body, None, DVec3::ZERO) };
        let weld = lab.world.add_joint(None, settings).unwrap();
        lab.run(1.0);
        lab.world.impulse(body, DVec3::X * impulse, DVec3::ZERO).unwrap();
        lab.run(1.0);
        assert_eq!((lab.seen.breaks.len(), lab.world.contains_joint(weld)), (usize::from(breaks), !breaks));
        assert_eq!(lab.world.position(body).y < -4.0, breaks);
    }
}

#[test]
fn linked_bodies_that_overlap_pass_through_each_other_until_parted() {
    let mut lab = Lab::weightless();
    let chassis = lab.add(Geometry::Box { size: DVec3::ONE }, DVec3::ZERO, of_kind(BodyKind::Fixed));
    let at = DVec3::Z * 0.5;
    let (hub, wheel) = (lab.ball(0.05, at, 1.0), lab.block(dvec3(0.6, 0.6, 0.2), at, 1.0));
    lab.join(JointKind::Hinge(about_z()), wheel, Some(hub), at);
    let mount = lab.join(JointKind::Weld, hub, Some(chassis), at);
    lab.spin(wheel, DVec3::Z * 5.0);
    lab.run(1.0);
    near(lab.shaft(wheel).speed, 5.0, 1e-3);
    assert!(lab.seen.contacts.is_empty());
    lab.world.remove_joint(mount);
    lab.run(1.0);
    assert!(lab.world.position(wheel).z > 0.59);
}

#[test]
fn a_body_goes_with_its_joints_and_loads() {
    let mut lab = Lab::new();
    let (wheel, hinge) = lab.wheel(JointDof { friction: 1.0, ..about_z() });
    let bob = lab.ball(0.1, DVec3::Y * -1.0, 1.0);
    lab.join(JointKind::Ball, bob, Some(wheel), DVec3::ZERO);
    lab.load(0.1, wheel, motor(1.0, 5.0));
    lab.world.apply(wheel, &motor(1.0, 5.0), 1.0);
    lab.world.apply(wheel, &Load::JointEffort { joint: hinge, effort: 1.0 }, 1.0);
    lab.world.remove(wheel).unwrap();
    lab.run(1.0);
    assert_eq!(lab.world.joints(), []);
    near(lab.world.velocity(bob).y, -G, 0.01);
}
