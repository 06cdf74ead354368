use std::f64::consts::TAU;

use super::*;

#[test]
fn the_world_can_be_sent_and_cloned() {
    fn is_plain<T: Clone + Send + Default>() {}
    is_plain::<RapierWorld>();
}

#[test]
fn a_load_lasts_one_step_and_counts_for_its_share() {
    let mut lab = Lab::weightless();
    let ball = lab.ball(0.5, DVec3::ZERO, 10.0);
    lab.run_with(1.0, |world| {
        world.apply(ball, &Load::force(DVec3::X * 10.0), 1.0);
        world.apply(ball, &Wrench::new(DVec3::X * 40.0, DVec3::Z * 8.0).into(), 0.25);
    });
    lab.run(1.0);
    close(lab.world.velocity(ball), DVec3::X * 2.0, 1e-4);
    close(lab.world.angular_velocity(ball), DVec3::Z * 2.0, 1e-4);
    near(lab.world.work(ball).unwrap(), 0.5 * 10.0 * 4.0 + 0.5 * 4.0, 0.06);
    assert_eq!(lab.world.power(ball), Ok(0.0));
}

#[test]
fn a_tiny_force_wakes_a_sleeper() {
    let mut lab = Lab::weightless();
    let ball = lab.ball(1.0, DVec3::ZERO, 100.0);
    lab.run(1.0);
    assert!(lab.world.is_still());
    lab.load(4.0, ball, Load::force(DVec3::X * 1e-3));
    near(lab.world.velocity(ball).x, 4e-5, 1e-8);
    assert!(!lab.world.is_still());
}

#[test]
fn what_coasts_slowly_does_not_fall_asleep() {
    for dt in [1.0 / 120.0, 1.0] {
        let mut lab = Lab { dt, ..Lab::weightless() };
        let ball = lab.ball(0.05, DVec3::ZERO, 1.0);
        lab.spin(ball, DVec3::Z * 0.01);
        lab.run(10.0);
        near(lab.shaft(ball).angle, 0.1, 1e-4);
    }
}

#[test]
fn a_slow_ball_rolls_on() {
    let mut lab = Lab::with_ground();
    let ball = lab.ball(0.05, DVec3::Y * 0.05, 1.0);
    lab.throw(ball, DVec3::X * 0.02);
    lab.spin(ball, DVec3::Z * -0.4);
    lab.run(5.0);
    near(lab.world.position(ball).x, 0.1, 0.003);
}

#[test]
fn a_stack_falls_asleep_and_wakes_when_its_base_goes() {
    let mut lab = Lab::with_ground();
    let stack = [0.5, 1.5, 2.5].map(|y| lab.block(DVec3::ONE, DVec3::Y * y, 1.0));
    lab.run(3.0);
    assert!(lab.world.is_still());
    lab.world.remove(stack[0]).unwrap();
    assert!(!lab.world.is_still());
    lab.run(2.0);
    near(lab.world.position(stack[2]).y, 1.5, 0.01);
}

#[test]
fn new_gravity_wakes_sleepers() {
    let mut lab = Lab::weightless();
    let ball = lab.ball(1.0, DVec3::ZERO, 1.0);
    lab.run(1.0);
    lab.world.set_gravity(DVec3::X).unwrap();
    lab.run(1.0);
    close(lab.world.velocity(ball), DVec3::X, 1e-4);
    close(lab.world.acceleration(ball).unwrap(), DVec3::X, 1e-3);
}

#[test]
fn a_new_mass_counts_at_once() {
    let mut lab = Lab::weightless();
    let ball = lab.ball(1.0, DVec3::ZERO, 1.0);
    lab.change(ball, |settings, _| settings.mass = MassSpec::Mass(15.0));
    lab.world.impulse(ball, DVec3::X * 900.0, DVec3::Y * 12.0).unwrap();
    close(lab.world.velocity(ball), DVec3::X * 60.0, 1e-4);
    close(lab.world.angular_velocity(ball), DVec3::Y * 2.0, 1e-5);
}

#[test]
fn speeds_are_not_capped_and_turns_are_counted() {
    for (kind, tolerance) in [(BodyKind::Dynamic, 0.1), (BodyKind::Kinematic, 1e-4)] {
        let mut lab = Lab::weightless();
        let ball = lab.add(Geometry::Ball { radius: 0.1 }, DVec3::ZERO, of_kind(kind));
        lab.throw(ball, DVec3::X * 1000.0);
        lab.spin(ball, DVec3::Z * -100.0 * TAU);
        lab.run(1.0);
        near(lab.world.position(ball).x, 1000.0, 0.2);
        near(lab.shaft(ball).angle / TAU, -100.0, tolerance);
    }
}

#[test]
fn a_wheel_turned_about_counts_its_own_turns() {
    let mut lab = Lab::weightless();
    let ball = lab.ball(0.5, DVec3::ZERO, 1.0);
    lab.change(ball, |_, placement| placement.rotation = Some(DQuat::from_xyzw(0.0, 1.0, 0.0, 0.0)));
    lab.spin(ball, DVec3::Z * 10.0);
    lab.run(1.0);
    near(lab.shaft(ball).angle, -10.0, 1e-3);
    let about_world_z = ShaftRef { body: ball, axis: Axis::World(glam::Vec3::Z) };
    near(lab.world.shaft(about_world_z).unwrap().angle, 10.0, 1e-3);
}

#[test]
fn loads_that_add_up_to_too_much_are_left_out() {
    let mut lab = Lab::weightless();
    let ball = lab.ball(1.0, DVec3::ZERO, 1.0);
    lab.world.apply(ball, &Load::force(DVec3::X * MAX_LOAD), 1.0);
    lab.load(lab.dt, ball, Load::force(DVec3::X * MAX_LOAD));
    assert_eq!(lab.seen.overloaded, [ball]);
    assert_eq!(lab.world.velocity(ball), DVec3::ZERO);
}

#[test]
fn a_runaway_is_frozen_until_it_is_changed() {
    let mut lab = Lab::weightless();
    let speck = lab.ball(1.0, DVec3::ZERO, 1e-9);
    let bystander = lab.ball(1.0, DVec3::Y * 5.0, 1.0);
    lab.throw(bystander, DVec3::Y);
    lab.load(1.0, speck, Wrench::new(DVec3::X * MAX_LOAD, DVec3::X * MAX_LOAD).into());
    assert_eq!(lab.seen.quarantined, [speck]);
    assert!(lab.world.position(speck).is_finite());
    near(lab.world.position(bystander).y, 6.0, 1e-3);
    lab.change(speck, |_, placement| {
        (placement.at, placement.velocity) = (Some(DVec3::ZERO), Some(DVec3::Z))
    });
    lab.run(1.0);
    close(lab.world.position(speck), DVec3::Z, 1e-3);
}

#[test]
fn ids_and_made_up_names_are_never_reused() {
    let mut lab = Lab::weightless();
    let first = lab.ball(1.0, DVec3::ZERO, 1.0);
    let shapes = lab.world.shapes(first).to_vec();
    let named = lab.world.add_body(Some("body-3"), shapes, Default::default(), Default::default()).unwrap();
    lab.world.apply(first, &Load::force(DVec3::X), 1.0);
    lab.world.remove(first).unwrap();
    let third = lab.ball(1.0, DVec3::Y * 9.0, 1.0);
    lab.run(0.1);
    assert_eq!((third.index, lab.world.name(third)), (first.index, "body-4"));
    assert!(!lab.world.contains(first) && lab.world.is_named(named) && !lab.world.is_named(third));
    assert_eq!(lab.world.bodies(), [named, third]);
    assert_eq!(lab.world.velocity(third), DVec3::ZERO);
}

#[test]
fn a_clone_with_bodies_in_contact_goes_on_bit_for_bit() {
    let mut lab = Lab::with_ground();
    for i in 0..30 {
        let at = dvec3(f64::from(i % 3) * 0.45, 0.3 + f64::from(i) * 0.21, f64::from(i % 2) * 0.15);
        lab.block(dvec3(0.6, 0.2, 0.4), at, 1.0 + f64::from(i));
    }
    let paddle = lab.block(dvec3(1.0, 0.1, 1.0), dvec3(1.6, 0.6, 0.0), 5.0);
    let spring = JointSpring { stiffness: 2.0, damping: 0.1, rest: 0.0 };
    let hinge = JointKind::Hinge(JointDof { friction: 0.1, spring, ..about_z() });
    lab.join(hinge, paddle, None, dvec3(1.6, 0.6, 0.0));
    let mut link = paddle;
    for i in 0..6 {
        let at = dvec3(1.6, 0.6, 0.6 + 0.2 * f64::from(i));
        let next = lab.ball(0.08, at, 0.1);
        lab.join(JointKind::Ball, next, Some(link), at - DVec3::Z * 0.1);
        link = next;
    }
    for _ in 0..6 {
        lab.load(0.3, paddle, motor(30.0, 40.0));
        let mut copy = lab.clone();
        for lab in [&mut lab, &mut copy] {
            lab.load(0.2, paddle, motor(30.0, 40.0));
            lab.run(0.2);
        }
        assert_eq!(lab.hash(), copy.hash());
        assert_eq!(lab.seen.contacts.len(), copy.seen.contacts.len());
    }
    assert!(lab.seen.contacts.len() > 30);
}
