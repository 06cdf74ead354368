//! Flows as part of a runtime's state.

use jounce::MotionRuntime;

use super::support::{shown, steps};

/// The field's closure is reached only through the flow, and garbage is made so that it must be traced.
const WEATHER: &str = r#"
    (scene :gravity [0 0 0])
    (body "Leaf" (ball 0.2) :mass 0.1)
    (let [parts (range 5)]
      (flow-source "Wind" :velocity [3 0 0] :gust 0.5 :field (fn [p t] [0 (* (count parts) (sin t)) 0])))
    (flow-ramp "Wind" 2 2s)
    (each-step (range 5000))"#;

fn blowing() -> MotionRuntime {
    let mut rt = MotionRuntime::new();
    rt.set_source("weather", WEATHER).unwrap();
    steps(&mut rt, 100);
    rt
}

#[test]
fn a_clone_in_mid_ramp_reaches_the_same_hash() {
    let mut rt = blowing();
    let mut clone = rt.clone();
    steps(&mut rt, 100);
    steps(&mut clone, 100);
    assert_eq!(rt.state_hash(), clone.state_hash());
    assert_eq!(shown(&mut rt, r#"(> (y (velocity "Leaf")) 1)"#), "true");
}

#[test]
fn a_flow_counts_in_the_hash() {
    let hash = |script| {
        let mut rt = MotionRuntime::new();
        rt.set_source("weather", script).unwrap();
        steps(&mut rt, 1);
        rt.state_hash()
    };
    let plain = hash("(flow-source :velocity [1 0 0])");
    assert_ne!(plain, hash("(flow-source :velocity [2 0 0])"));
    assert_ne!(plain, hash("(flow-source :velocity [1 0 0] :on false)"));
}

#[test]
fn a_flow_goes_with_its_source() {
    let mut rt = blowing();
    rt.remove_source("weather");
    steps(&mut rt, 1);
    assert_eq!(shown(&mut rt, r#"[(exists "Wind") (wind-speed)]"#), "[false 0]");
}
