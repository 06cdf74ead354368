use proptest::prelude::*;

use super::{assert_near, seeded};
use crate::motion::{Easing, Spring};

#[test]
fn every_name_gives_an_unbroken_curve_from_0_to_1_that_serde_keeps() {
    assert_eq!(Easing::names().count(), 35);
    for name in Easing::names() {
        let easing = Easing::named(&name).unwrap();
        assert_eq!([-1.0, 0.0, 1.0, 2.0].map(|x| easing.at(x)), [0.0, 0.0, 1.0, 1.0], "{name}");
        for i in 0..2000 {
            // The steepest is `circ`, which rises by √(2/2000) in its last stretch.
            assert_near(easing.at(f64::from(i) / 2000.0), easing.at(f64::from(i + 1) / 2000.0), 0.032);
        }
        let stored = easing.serialize(serde_json::value::Serializer).unwrap();
        assert_eq!(Easing::deserialize::<_, Easing>(stored).unwrap(), easing);
    }
}

#[test]
fn serde_refuses_a_bad_easing() {
    for text in [r#"{"steps": 0}"#, r#"{"cubicBezier": [2, 0, 1, 1]}"#] {
        let read = Easing::deserialize::<_, Easing>(&mut serde_json::Deserializer::from_str(text));
        assert!(read.unwrap_err().to_string().contains("must be"));
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_bezier_with_its_points_on_the_diagonal_is_linear(
        a in prop_oneof![Just(0.0), Just(1.0), 0.0..1.0], b in prop_oneof![Just(0.0), Just(1.0), 0.0..1.0], x in 0.0..1.0,
    ) {
        assert_near(Easing::cubic_bezier(a, a, b, b).unwrap().at(x), x, 1e-14);
    }

    #[test]
    fn a_spring_comes_to_its_end_without_a_jump(omega in 0.1..100.0, ratio in 0.01..20.0) {
        let easing = Easing::spring(Spring::from_omega(omega, ratio).unwrap()).unwrap();
        assert_near(easing.at(1.0 - 1e-9), 1.0, 1e-8);
        prop_assert_eq!(easing.at(1.0), 1.0);
    }
}
