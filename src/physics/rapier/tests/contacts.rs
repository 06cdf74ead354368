use super::*;

#[test]
fn a_contact_takes_the_lesser_friction_and_the_greater_restitution() {
    let mut lab = Lab::with_ground();
    let sled = lab.block(dvec3(1.0, 0.2, 1.0), dvec3(0.0, 0.1, 5.0), 1.0);
    lab.throw(sled, DVec3::X * 5.0);
    let bouncy = BodySettings { restitution: 0.8, ..weighing(1.0) };
    let ball = lab.add(Geometry::Ball { radius: 0.1 }, DVec3::Y * 2.1, bouncy);
    lab.run(0.7);
    let mut top: f64 = 0.0;
    lab.run_with(1.3, |world| top = top.max(world.position(ball).y));
    near(top, 0.1 + 2.0 * 0.64, 0.05);
    near(lab.world.position(sled).x, 25.0 / (2.0 * 0.5 * G), 0.05);
}

#[test]
fn a_contact_is_told_once_when_it_happens_with_its_whole_impulse() {
    for gap in [0.5, 0.51, 0.52, 0.53, 0.54] {
        let mut lab = Lab::weightless();
        let ground = lab.ground();
        let ball = lab.ball(0.1, dvec3(2.0, 0.1 + gap, 0.0), 3.0);
        lab.throw(ball, DVec3::Y * -10.0);
        lab.run(5.0 * lab.dt);
        assert!(lab.seen.contacts.is_empty());
        lab.run(1.0);
        let [contact] = lab.seen.contacts[..] else { panic!("{:?}", lab.seen.contacts) };
        assert_eq!((contact.body, contact.other), (ball, ground));
        close(contact.normal, DVec3::Y, 1e-5);
        close(contact.point, DVec3::X * 2.0, 0.01);
        near(contact.impulse, 30.0, 0.5);
    }
}

#[test]
fn a_sleeper_goes_on_touching_until_it_leaves() {
    let mut lab = Lab::new();
    let ground = lab.ground();
    let block = lab.block(DVec3::ONE, DVec3::Y * 0.5, 1.0);
    assert_eq!(lab.world.touching(block, Some(ground)), Ok(true));
    lab.ball(0.1, dvec3(5.0, 500.0, 0.0), 1.0);
    lab.run(3.0);
    assert_eq!(lab.world.touching(block, None), Ok(true));
    assert_eq!((lab.seen.contacts.len(), lab.seen.separations.len()), (1, 0));
    lab.throw(block, DVec3::Y * 5.0);
    lab.run(0.1);
    assert_eq!(lab.seen.separations, [(block, ground)]);
    assert_eq!(lab.world.touching(ground, None), Ok(false));
}

#[test]
fn bullets_do_not_pass_thin_walls() {
    for kind in [BodyKind::Fixed, BodyKind::Kinematic, BodyKind::Dynamic] {
        for shot in 0..20 {
            let mut lab = Lab::weightless();
            let at = DVec3::X * (3.0 + 0.37 * f64::from(shot));
            let sheet = Geometry::Box { size: dvec3(0.01, 2.0, 2.0) };
            let wall = lab.add(sheet, at, BodySettings { kind, ..weighing(10.0) });
            let bullet = lab.ball(0.01, DVec3::ZERO, 0.01);
            lab.throw(bullet, DVec3::X * if shot % 2 == 0 { 600.0 } else { 1000.0 });
            lab.run(0.2);
            assert!(lab.world.position(bullet).x < lab.world.position(wall).x, "{kind:?}, shot {shot}");
        }
    }
}

#[test]
fn a_bullet_that_just_misses_flies_on() {
    let mut lab = Lab::weightless();
    lab.add(Geometry::Ball { radius: 1.0 }, dvec3(4.0, 2.45, 0.0), of_kind(BodyKind::Fixed));
    let bullet = lab.ball(0.01, DVec3::ZERO, 0.01);
    lab.throw(bullet, dvec3(400.0, 400.0, 0.0));
    lab.run(0.1);
    assert_eq!(lab.world.velocity(bullet), dvec3(400.0, 400.0, 0.0));
}

#[test]
fn new_friction_counts_for_a_contact_at_rest() {
    let mut lab = Lab::new();
    lab.world.set_gravity(dvec3(1.0, -G, 0.0)).unwrap();
    let ground = lab.ground();
    let block = lab.block(DVec3::ONE, DVec3::Y * 0.5, 1.0);
    lab.run(2.0);
    lab.change(ground, |settings, _| settings.friction = 0.0);
    lab.run(1.0);
    near(lab.world.velocity(block).x, 1.0, 0.01);
}

#[test]
fn a_light_block_bears_a_heavy_one() {
    let mut lab = Lab::with_ground();
    lab.block(DVec3::ONE, DVec3::Y * 0.5, 1.0);
    let heavy = lab.block(DVec3::ONE, DVec3::Y * 1.5, 200.0);
    lab.run(3.0);
    close(lab.world.position(heavy), DVec3::Y * 1.5, 1e-4);
}

#[test]
fn a_body_that_is_reshaped_and_removed_between_two_steps_leaves_no_contact() {
    let mut lab = Lab::new();
    let ground = lab.ground();
    let ball = lab.ball(0.5, DVec3::Y * 0.5, 1.0);
    lab.run(0.1);
    let block = vec![shape(Geometry::Box { size: DVec3::ONE })];
    lab.world.remake_body(ball, block, weighing(1.0), Placement::default()).unwrap();
    lab.world.remove(ball).unwrap();
    lab.ball(0.5, DVec3::Y * 5.0, 1.0);
    lab.run(0.1);
    assert!(lab.seen.separations.is_empty());
    assert_eq!(lab.world.touching(ground, None), Ok(false));
}
