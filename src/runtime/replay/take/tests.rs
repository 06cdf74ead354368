use super::Take;
use crate::runtime::replay::journal::tests::{eventful, steps};
use crate::runtime::{MotionRuntime, Value};

fn through_json(runtime: &MotionRuntime) -> MotionRuntime {
    let take = Take::from_json("take", &runtime.take().unwrap().to_json()).unwrap();
    MotionRuntime::new().replay_take(&take)
}

#[test]
fn every_kind_of_edit_survives_the_file_and_is_saved_again_as_it_was() {
    let runtime = eventful(&mut |_| {});
    let replayed = through_json(&runtime);
    assert_eq!(replayed.take().unwrap().to_json(), runtime.take().unwrap().to_json());
}

#[test]
fn values_keep_their_bits_and_their_types() {
    let numbers = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -0.0, 0.1 + 0.2, 5e-324, f64::MAX];
    let deep = (0..150).fold(Value::Nil, |inner, _| Value::record([("in", inner)]));
    let mut values = numbers.map(Value::Number).to_vec();
    values.extend([Value::keyword("a"), "a\r\n\0".into(), Value::form("f", [true.into()]), deep]);
    values.push(Value::Rotation([0.6, 0.0, 0.0, 0.8]));
    let mut runtime = MotionRuntime::new();
    runtime.set_source("a", "(var kept nil) (defn hold [x] (set! kept x))").unwrap();
    runtime.call("hold", &[Value::Vector(values.clone())]).unwrap();
    let kept = through_json(&runtime).eval("kept").unwrap();
    assert_eq!(format!("{kept:?}"), format!("{:?}", Value::Vector(values)));
}

#[test]
fn a_replay_has_the_words_of_the_runtime_that_makes_it() {
    let mut host = MotionRuntime::new();
    host.register("boost", |level: f64| level * 2.0);
    let mut runtime = host.clone();
    runtime.set_source("a", "(var a 1) (each-step (set! a (boost a)))").unwrap();
    steps(&mut runtime, 3);
    assert_eq!(host.replay_take(&runtime.take().unwrap()).eval("a").unwrap(), 8.into());
}

#[test]
fn a_hosts_world_has_no_take() {
    let mut runtime = MotionRuntime::for_host_world();
    runtime.set_input("a", 1).unwrap();
    assert_eq!(runtime.journal.len(), 0);
    assert!(runtime.take().is_err());
}
