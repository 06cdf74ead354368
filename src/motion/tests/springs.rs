use proptest::array::uniform3;
use proptest::prelude::*;

use super::{assert_near, seeded};
use crate::motion::{Spring, SpringState};

/// The table is from a 50-digit matrix exponential: see `make_springs.py` beside it.
#[test]
fn every_row_of_the_reference_table_is_met() {
    let rows: Vec<_> = include_str!("../../../tests/data/springs.csv").lines().skip(1).collect();
    assert_eq!(rows.len(), 132);
    let mut worst = 0.0_f64;
    for row in rows {
        let numbers: Vec<f64> = row.split(',').map(|number| number.parse().unwrap()).collect();
        let [mass, stiffness, damping, position, velocity, target, u, t, x, v] = numbers.try_into().unwrap();
        let spring = Spring::from_stiffness(stiffness, damping, mass).unwrap();
        let end = spring.step_moving(SpringState { position, velocity }, target, u, t);
        for (found, expected) in [(end.position, x), (end.velocity, v)] {
            let error = (found - expected).abs() / (1.0 + expected.abs());
            assert!(error <= 1e-9, "{row}: {end:?}");
            worst = worst.max(error);
        }
    }
    println!("the worst error is {worst:e}");
}

#[test]
fn nothing_jumps_at_critical_damping() {
    for ratio in [1.0 - 1e-13, 1.0_f64.next_down(), 1.0, 1.0_f64.next_up(), 1.0 + 1e-13] {
        let spring = Spring::from_omega(1.0, ratio).unwrap();
        for t in [1e-6, 0.5, 3.0, 30.0] {
            assert_near(spring.value(t), 1.0 - (1.0 + t) * libm::exp(-t), 1e-13);
            assert_near(spring.velocity(t), t * libm::exp(-t), 1e-13);
        }
    }
}

#[test]
fn a_huge_or_tiny_move_settles_as_one_of_any_size_does() {
    let time = |size: f64| Spring::default().settle_time(SpringState::at_rest(0.0), size, size * 1e-3);
    for size in [1e-250, 1e250] {
        assert_near(time(size), time(1.0), 1e-4);
    }
}

#[test]
fn a_settle_time_is_infinite_if_there_is_none() {
    let time = |x, tolerance| Spring::default().settle_time(SpringState::at_rest(x), 1.0, tolerance);
    assert_eq!([time(f64::NAN, 1.0), time(f64::INFINITY, 1.0), time(0.0, -1.0)], [f64::INFINITY; 3]);
}

#[test]
fn serde_keeps_a_spring_and_refuses_a_bad_one() {
    let spring = Spring::from_stiffness(40.0, 3.0, 2.0).unwrap();
    assert_eq!(serde_json::from_value::<Spring>(serde_json::json!(spring)).unwrap(), spring);
    let error = serde_json::from_str::<Spring>(r#"{"omega": 1, "ratio": -1, "mass": 1}"#).unwrap_err();
    assert!(error.to_string().starts_with("`ratio` must be zero or more, but is -1"), "{error}");
}

fn damped() -> impl Strategy<Value = Spring> {
    let ten_to = |range: std::ops::Range<f64>| range.prop_map(libm::exp10);
    let near_one =
        (ten_to(-15.0..-2.0), any::<bool>()).prop_map(|(gap, over)| 1.0 + if over { gap } else { -gap });
    let ratio = prop_oneof![Just(1.0), near_one, 0.02..1.0, 1.0..4.0, ten_to(0.0..6.0)];
    (ten_to(-1.0..2.5), ratio).prop_map(|(omega, ratio)| Spring::from_omega(omega, ratio).unwrap())
}

fn springs() -> impl Strategy<Value = Spring> {
    prop_oneof![9 => damped(), 1 => (0.1..300.0).prop_map(|omega| Spring::from_omega(omega, 0.0).unwrap())]
}

fn states() -> impl Strategy<Value = SpringState> {
    (-10.0..10.0, -10.0..10.0).prop_map(|(position, velocity)| SpringState { position, velocity })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn two_steps_equal_one_of_their_summed_time(
        spring in springs(), start in states(), target in -5.0..5.0, u in -5.0..5.0, a in 0.0..2.0, b in 0.0..2.0,
    ) {
        let two = spring.step_moving(spring.step_moving(start, target, u, a), target + u * a, u, b);
        let one = spring.step_moving(start, target, u, a + b);
        assert_near(two.position, one.position, 1e-10);
        assert_near(two.velocity, one.velocity, 1e-10 * (1.0 + spring.omega0()));
    }

    #[test]
    fn the_propagator_agrees_with_the_step(spring in springs(), start in states(), target in -5.0..5.0, dt in 0.0..2.0) {
        let [x, v] = spring.propagator(dt).map(|[a, b]| a * (start.position - target) + b * start.velocity);
        let end = spring.step(start, target, dt);
        assert_near(target + x, end.position, 1e-12);
        assert_near(v, end.velocity, 1e-11);
    }

    #[test]
    fn a_spring_is_settled_for_good_after_its_settle_time_and_not_from_half_of_it(
        spring in damped(),
        position in uniform3(-2.0..2.0),
        velocity in uniform3(-4.0..4.0),
        is_straight: bool,
        digits in -0.5..6.0_f64,
    ) {
        let kept = |[x, y, z]: [f64; 3]| if is_straight { [x, 0.0, 0.0] } else { [x, y, z] };
        let start = SpringState { position: kept(position), velocity: kept(velocity).map(|v| v * spring.omega0()) };
        let (target, tolerance) = (kept([0.5; 3]), libm::exp10(-digits));
        let time = spring.settle_time(start, target, tolerance);
        let is_settled = |t| spring.is_settled(spring.step(start, target, t), target, tolerance);
        for span in [time, spring.response(), spring.settling_duration()] {
            prop_assert!((0..200).all(|i| is_settled(time + span * f64::from(i) / 200.0)));
        }
        prop_assert!(time == 0.0 || !(500..1000).all(|i| is_settled(time * f64::from(i) / 1000.0)));
    }
}
