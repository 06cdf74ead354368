//! The broad phase's tree, as queries see it, and the limit on bodies in zones.

use super::*;

/// With the larger count the tree is rebuilt, and with the smaller its leaves are moved one by one.
#[test]
fn queries_find_bodies_that_all_left_their_boxes_in_one_step() {
    for count in [10, 2500] {
        let mut lab = Lab::weightless();
        let balls: Vec<BodyId> = (0..count).map(|i| lab.ball(0.1, DVec3::X * f64::from(i), 1.0)).collect();
        lab.run(lab.dt);
        balls.iter().for_each(|&ball| lab.throw(ball, DVec3::Y * 120.0));
        lab.run(lab.dt);
        for ball in balls {
            let found = lab.world.nearby(lab.world.position(ball), 0.01, &QueryFilter::default());
            assert_eq!(found.unwrap(), [ball]);
        }
    }
}

/// How many crossings and closed zones there are, once so many bodies have come into as many zones.
fn crowd_into_zones(count: u32, is_flying: bool) -> (usize, usize) {
    let mut lab = Lab::weightless();
    lab.world.set_spare_pairs(0);
    for _ in 0..count {
        let slab = shape(Geometry::Box { size: dvec3(1000.0, 1.0, 1.0) });
        lab.world.add_zone(None, slab, DVec3::ZERO, None, None).unwrap();
    }
    for i in 0..count {
        let ball = lab.ball(0.1, dvec3(i.into(), is_flying.into(), 0.0), 1.0);
        lab.throw(ball, DVec3::NEG_Y * f64::from(is_flying) / lab.dt);
    }
    let mut report = StepReport::default();
    lab.world.step(lab.dt, &mut report);
    (report.crossings.len(), report.overfull_zones.len())
}

/// Each body and each zone is allowed 32 pairs, which 64 of both use up.
#[test]
fn one_limit_holds_for_bodies_that_are_put_in_zones_and_those_that_fly_in() {
    for is_flying in [false, true] {
        assert_eq!(crowd_into_zones(64, is_flying), (64 * 64, 0));
        assert_eq!(crowd_into_zones(70, is_flying), (0, 70));
    }
}
