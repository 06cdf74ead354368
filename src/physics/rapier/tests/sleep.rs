//! What has come to rest costs nothing.

use super::*;

fn time_to_sleep(lab: &mut Lab, limit: u32) -> Option<u32> {
    (1..=limit).find(|_| {
        lab.run(1.0);
        lab.world.is_still()
    })
}

#[test]
fn a_car_on_free_wheels_falls_asleep_where_it_stands() {
    let mut lab = Lab::with_ground();
    let chassis = lab.block(dvec3(4.0, 0.4, 1.6), DVec3::Y * 0.8, 1200.0);
    for (x, z) in [(-1.4, -1.2), (-1.4, 1.2), (1.4, -1.2), (1.4, 1.2)] {
        let at = dvec3(x, 0.3, z);
        let (hub, wheel) = (lab.ball(0.05, at, 5.0), lab.ball(0.3, at, 20.0));
        let spring = JointSpring { stiffness: 30e3, damping: 3e3, rest: 0.0 };
        lab.join(JointKind::Slider(JointDof { spring, ..JointDof::new(DVec3::Y) }), hub, Some(chassis), at);
        lab.join(JointKind::Hinge(about_z()), wheel, Some(hub), at);
    }
    assert!(time_to_sleep(&mut lab, 4).is_some());
    close(lab.world.position(chassis), DVec3::Y * (0.8 - 1200.0 * G / 120e3), 1e-3);
}

#[test]
fn a_pile_too_large_for_newtons_method_falls_asleep() {
    let mut lab = Lab::with_ground();
    let top = (0..12)
        .flat_map(|row| (0..12 - row).map(move |place| (f64::from(row), f64::from(place))))
        .map(|(row, place)| {
            lab.block(dvec3(0.48, 0.5, 0.5), dvec3(place + row / 2.0, row + 0.5, 0.0) * 0.5, 1.0)
        })
        .last();
    assert!(time_to_sleep(&mut lab, 4).is_some());
    close(lab.world.position(top.unwrap()), dvec3(2.75, 5.75, 0.0), 5e-3);
}

#[test]
fn what_only_coasts_stays_awake() {
    let mut lab = Lab::weightless();
    let ball = lab.ball(0.1, DVec3::ZERO, 1.0);
    lab.throw(ball, DVec3::X * 1e-4);
    assert_eq!(time_to_sleep(&mut lab, 10), None);
    near(lab.world.position(ball).x, 1e-3, 1e-9);
}
