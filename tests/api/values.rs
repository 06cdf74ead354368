use std::collections::{BTreeMap, BTreeSet};

use jounce::{MotionRuntime, Take, Value};
use serde::{Deserialize, Serialize};

use super::support::*;

#[test]
fn data_goes_out_and_back_unchanged_and_prints_as_scripts_print_it() {
    let mut rt = loaded(&format!("{PUCK} (defn same [x] x)"));
    let text = r#"{:a [1 2.5 1e20] "b\n" (nil true x) [1 2] {}}"#;
    let value = rt.eval(&format!("'{text}")).unwrap();
    assert_eq!(value.to_string(), text);
    assert_eq!(value.get("b\n"), Some(&Value::List(vec![Value::Nil, true.into(), Value::symbol("x")])));
    assert_eq!(rt.call("same", std::slice::from_ref(&value)).unwrap(), value);
    assert_eq!(rt.eval(r#"(body "B" (ball 1))"#).unwrap(), "B".into());

    let shape = rt.eval("(ball 1)").unwrap();
    assert_eq!(shape, Value::Opaque("(ball 1)".into()));
    assert_eq!(
        refusal(rt.call("same", &[shape]))[0],
        "`(ball 1)` is not data, so it cannot go back to a script"
    );
}

#[test]
fn a_set_crosses_as_a_set_and_is_kept_in_takes_and_saves() {
    let mut rt = loaded("(var kept nil) (defn hold [x] (set! kept (conj x 1 5)))");
    let held = rt.call("hold", &[BTreeSet::from([9, 5]).into()]).unwrap();
    assert_eq!(held, Value::Set(vec![5.into(), 9.into(), 1.into()]));
    assert_eq!(BTreeSet::<u8>::try_from(held.clone()).unwrap(), BTreeSet::from([1, 5, 9]));
    assert_eq!(Vec::<u8>::try_from(held.clone()).unwrap(), [5, 9, 1]);
    assert_eq!(held.to_serde::<BTreeSet<u8>>().unwrap().len(), 3);
    assert_eq!(rt.eval(&Value::form("count", [held])).unwrap(), 3.into());

    let (mut replayed, mut restored) = (MotionRuntime::new(), MotionRuntime::new());
    steps(&mut rt, 2);
    let take = Take::from_json("take.json", &rt.take().unwrap().to_json()).unwrap();
    replayed.load_take(&take).unwrap();
    replayed.seek(take.length()).unwrap();
    restored.restore_saved(&rt.save()).unwrap();
    for other in [&mut replayed, &mut restored] {
        assert_eq!(other.state_hash(), rt.state_hash());
        assert_eq!(shown(other, "kept"), "#{5 9 1}");
    }
}

#[test]
fn a_rotation_is_a_quaternion() {
    let mut rt = MotionRuntime::new();
    let turn: mint::Quaternion<f32> = rt.eval("(rot [0 0 1] 90deg)").unwrap().try_into().unwrap();
    assert_eq!([turn.v.z, turn.s], [0.5f32.sqrt(); 2]);
    let x = mint::Vector3 { x: 1.0, y: 0.0, z: 0.0 };
    let turned: mint::Point3<f64> = rt.call("rotate", &[turn.into(), x.into()]).unwrap().try_into().unwrap();
    assert_near(turned.y, 1.0, 1e-12);
    assert_eq!(Value::Rotation([0.0, 1.0, 0.0, 0.0]).to_string(), "(rot [0 1 0] 3.141592653589793)");
    assert!(refusal(rt.call("str", &[Value::Rotation([0.0; 4])]))[0].ends_with("is not a rotation"));
}

#[test]
fn conversions_keep_what_fits_and_refuse_the_rest() {
    let rows = vec![Some([1u8, 2]), None];
    assert_eq!(Vec::<Option<[u8; 2]>>::try_from(Value::from(rows.clone())).unwrap(), rows);
    assert_eq!(String::try_from(Value::keyword("fast")).unwrap(), "fast");
    assert!(bool::try_from(Value::from(true)).unwrap());

    assert_eq!(refusal(f64::try_from(Value::from("1")))[0], "a number is needed, but this is a string");
    assert_eq!(refusal(bool::try_from(Value::from(())))[0], "true or false is needed, but this is nil");
    let short = "a vector of 3 items is needed, but this is a vector of 2 items";
    assert_eq!(refusal(<[f64; 3]>::try_from(Value::from([1, 2])))[0], short);
    for number in [-1.0, 0.5, 256.0, f64::NAN, f64::INFINITY] {
        assert!(
            refusal(u8::try_from(Value::from(number)))[0]
                .starts_with("a whole number from 0 to 255 is needed")
        );
    }
    assert!(u64::try_from(Value::from(u64::MAX)).is_err() && f32::try_from(Value::from(1e300)).is_err());
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Order {
    Hold,
    Wait(f32),
    Between(i64, char),
    GoTo { place: [f64; 3], by: Option<String>, costs: BTreeMap<u32, bool> },
}

#[test]
fn serde_types_go_both_ways() {
    let go = Order::GoTo { place: [1.0, 2.5, f64::INFINITY], by: None, costs: [(7, true)].into() };
    let orders = vec![Order::Hold, Order::Wait(0.5), Order::Between(-3, 'x'), go];
    let value = Value::from_serde(&orders).unwrap();
    let text =
        r#"[:hold {:wait 0.5} {:between [-3 "x"]} {:go-to {:place [1 2.5 inf] :by nil :costs {7 true}}}]"#;
    assert_eq!(value.to_string(), text);
    assert_eq!(value.to_serde::<Vec<Order>>().unwrap(), orders);

    assert!(refusal(Value::keyword("flee").to_serde::<Order>())[0].contains("unknown variant `flee`"));
    assert!(Value::from([1, 2, 3]).to_serde::<[u8; 2]>().is_err());
    assert!(refusal(Value::from_serde(&u64::MAX))[0].contains("too large to be kept exactly"));
}

#[test]
fn json_goes_both_ways() {
    let json = r#"{"hits":[1,-2.5,null],"by":"Red","won":true}"#;
    let value: Value = serde_json::from_str(json).unwrap();
    assert_eq!(value.to_string(), r#"{:hits [1 -2.5 nil] :by "Red" :won true}"#);
    assert_eq!(serde_json::to_string(&value).unwrap(), json);
}

#[test]
fn a_value_that_is_too_deep_is_refused_wherever_it_goes() {
    let (mut rt, deep) = (MotionRuntime::new(), (0..600).fold(Value::Nil, |inner, _| [inner].into()));
    assert_eq!(refusal(rt.set_param("p", deep.clone()))[0], "this passes the limit of 500 levels of nesting");
    assert_eq!(refusal(rt.eval(&deep))[0], "forms can nest at most 500 deep");
    assert!(Value::from_serde(&deep).is_err() && deep.to_serde::<Value>().is_err());
    assert!(deep.to_string().contains('…'));
}
