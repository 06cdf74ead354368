use std::f64::consts::PI;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::{assert_near, seeded};
use crate::motion::{Interpolation, Profile, Wave};

fn wave(shape: Wave) -> Profile {
    Profile::periodic(1.0, shape, None, 0.0).unwrap()
}

#[test]
fn what_has_no_value_is_not_given_a_strength() {
    let lasting = Profile::lasting(1.0, Profile::default()).unwrap();
    let curve = Profile::curve(vec![[0.0, 0.0], [1.0, 1.0]], Interpolation::Linear, false).unwrap();
    for profile in [wave(Wave::Square), lasting, curve, Profile::pulse(1.0, None).unwrap()] {
        assert!(profile.value(f64::NAN).is_nan(), "{profile:?}");
    }
    assert!(wave(Wave::Square).value(f64::INFINITY).is_nan());
}

#[test]
fn means_over_a_trillion_cycles_are_those_of_one() {
    let means = [0.5, 0.0, 1.0 / PI, 0.5, 0.5];
    for ((_, shape), mean) in Wave::NAMES.into_iter().zip(means) {
        assert_near(wave(shape).mean(0.0, 1e12), mean, 1e-15);
        assert_eq!(wave(shape).rises(0.0, 1e12), 1_000_000_000_000);
    }
}

#[test]
fn a_pulse_at_a_round_time_belongs_to_the_range_that_starts_there() {
    for hundredths in 1..100 {
        let at = |k: u32| f64::from(k * hundredths) / 100.0;
        let pulse = Profile::pulse(at(1), None).unwrap();
        for k in 0..100 {
            assert_eq!(pulse.pulses(0.0, at(k)), u64::from(k));
            assert_eq!(pulse.value(at(k)), 1.0);
            assert_eq!(Profile::lasting(at(k), pulse.clone()).unwrap().pulses(0.0, 1e3), u64::from(k));
            assert_eq!(Profile::delayed(7.3, pulse.clone()).unwrap().pulses(0.0, 7.3 + at(k)), u64::from(k));
        }
    }
}

#[test]
fn a_pulse_is_done_just_when_its_last_firing_is_counted() {
    let late = |after, inner| Profile::delayed(after, inner).unwrap();
    let profile = late(0.7, late(0.1, Profile::pulse(0.1, Some(3)).unwrap()));
    for x in std::iter::successors(Some(1.0 - 1e-14_f64), |x| Some(x.next_up())).take(200) {
        assert_eq!(profile.is_done(x), profile.pulses(0.0, x) == 3, "at {x}");
    }
}

#[test]
fn cycles_are_counted_through_delays_and_stop_at_an_end() {
    let inner = Profile::periodic(0.5, Wave::Saw, None, 0.25).unwrap();
    let burst = Profile::delayed(1.0, Profile::lasting(2.0, inner).unwrap()).unwrap();
    assert_eq!([0.0, 2.0, 9.0].map(|x| burst.cycles(x)), [0.25, 2.25, 4.25].map(Some));
    let curve =
        |looping| Profile::curve(vec![[1.0, 0.0], [3.0, 1.0]], Interpolation::Linear, looping).unwrap();
    assert_eq!([curve(true).cycles(6.0), curve(false).cycles(6.0)], [Some(2.5), None]);
    assert_eq!([1.0, 9.0].map(|x| Profile::pulse(2.0, Some(3)).unwrap().cycles(x)), [Some(0.5), Some(3.0)]);
}

#[test]
fn serde_reads_the_data_form_and_refuses_a_bad_one() {
    let read = |text: &str| Profile::deserialize::<_, Profile>(&mut serde_json::Deserializer::from_str(text));
    let text = r#"{"for": {"duration": 2, "inner": {"periodic": {"period": 1, "shape": "half-sine"}}}}"#;
    assert_eq!(read(text).unwrap(), Profile::lasting(2.0, wave(Wave::HalfSine)).unwrap());
    assert!(read(r#"{"ramp": {"time": 0}}"#).unwrap_err().to_string().starts_with("`time` must be positive"));
    assert!(read(r#"{"curve": {"keys": []}}"#).unwrap_err().to_string().starts_with("`keys` must hold"));
}

/// Every corner and jump of these lies on a multiple of 1/64, so sampling between those sees them all.
fn profiles() -> impl Strategy<Value = Profile> {
    let quarters = |range: std::ops::Range<i32>| range.prop_map(|count| f64::from(count) / 4.0);
    let period = || select(&[0.5, 1.0, 2.0]);
    let keys = (quarters(-8..8), vec((quarters(1..6), quarters(-2..4)), 2..6)).prop_map(|(mut x, keys)| {
        let place = |(gap, value)| {
            x += gap;
            [x, value]
        };
        keys.into_iter().map(place).collect::<Vec<_>>()
    });
    let plain = prop_oneof![
        1 => quarters(-2..4).prop_map(Profile::constant),
        1 => period().prop_map(Profile::ramp),
        2 => (period(), prop::option::of(0..6_u64)).prop_map(|(period, count)| Profile::pulse(period, count)),
        4 => (period(), select(&Wave::NAMES), quarters(0..5), quarters(-4..5))
            .prop_map(|(period, (_, shape), duty, phase)| Profile::periodic(period, shape, Some(duty), phase)),
        4 => (keys, select(&Interpolation::NAMES), any::<bool>())
            .prop_map(|(keys, (_, interp), looping)| Profile::curve(keys, interp, looping)),
    ];
    (plain, vec((any::<bool>(), quarters(0..16)), 0..3)).prop_map(|(plain, wrappers)| {
        let wrap = |inner, (is_delay, x)| {
            if is_delay { Profile::delayed(x, inner) } else { Profile::lasting(x, inner) }
        };
        wrappers.into_iter().try_fold(plain.unwrap(), wrap).unwrap()
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn pulses_rises_and_means_add_up_over_any_partition(
        profile in profiles(),
        mut cuts in vec(prop_oneof![-5.0..20.0, (-40..160).prop_map(|eighths| f64::from(eighths) / 8.0)], 2..40),
    ) {
        cuts.sort_by(f64::total_cmp);
        let (start, end) = (cuts[0], cuts[cuts.len() - 1]);
        let parts = || cuts.array_windows().copied();
        prop_assert_eq!(parts().map(|[a, b]| profile.pulses(a, b)).sum::<u64>(), profile.pulses(start, end));
        prop_assert_eq!(parts().map(|[a, b]| profile.rises(a, b)).sum::<u64>(), profile.rises(start, end));
        let area = parts().map(|[a, b]| (b - a) * profile.mean(a, b)).sum();
        assert_near(area, (end - start) * profile.mean(end, start), 1e-12);
    }

    #[test]
    fn a_mean_agrees_with_quadrature(profile in profiles(), start in -200..400, cells in 1..400) {
        // Three-point Gauss–Legendre in each cell.
        let cell = |index| {
            let at = |offset: f64| profile.value((f64::from(start + index) + 0.5 + offset) / 64.0);
            (5.0 * at(-0.15_f64.sqrt()) + 8.0 * at(0.0) + 5.0 * at(0.15_f64.sqrt())) / 18.0
        };
        let mean = (0..cells).map(cell).sum::<f64>() / f64::from(cells);
        assert_near(profile.mean(f64::from(start) / 64.0, f64::from(start + cells) / 64.0), mean, 1e-8);
    }

    #[test]
    fn the_mean_of_a_tiny_range_is_the_value(profile in profiles(), x in -5.0..20.0_f64) {
        for end in [x, x.next_up(), x + 1e-13] {
            assert_near(profile.mean(x, end), profile.value(x), 1e-9);
        }
    }

    #[test]
    fn rises_are_those_that_sampling_sees(profile in profiles()) {
        // A saw or a curve may only touch zero, at a sample or just before one.
        let samples = (-192..640).flat_map(|i| [-1e-13, 0.0, 1e-3].map(|nudge| f64::from(i) / 64.0 + nudge));
        let ups: Vec<_> = samples.skip(2).map(|x| profile.value(x) > 1e-10).collect();
        let seen = ups.windows(2).filter(|pair| pair == &[false, true]).count();
        prop_assert_eq!(profile.rises(-3.0 + 1e-3, 639.0 / 64.0 + 1e-3), seen as u64);
    }

    #[test]
    fn serde_keeps_a_profile(profile in profiles()) {
        let stored = profile.serialize(serde_json::value::Serializer).unwrap();
        prop_assert_eq!(Profile::deserialize::<_, Profile>(stored).unwrap(), profile);
    }
}
