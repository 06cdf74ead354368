use std::sync::atomic::{AtomicU32, Ordering};

use crate::runtime::prelude::*;
use crate::runtime::{RunOptions, Value};

const SCENE: &str = r#"
(use "lib.jnc")
(param gain 1)
(body "Puck" (ball 0.1))
(var total 0)
(defn add [x] (set! total (+ total x)))
(each-step (add (* gain (input "lever"))))
(on :knock [e] (add (:by e)))
(on :use [e] (add (random)))
(actuator "Sail" :node "Puck" :kind :force :dir [1 0 0] :magnitude 4N :over {:sensor "wind"}
          :profile (ramp 100))"#;

pub fn steps(runtime: &mut MotionRuntime, count: u32) {
    for _ in 0..count {
        let report = runtime.step();
        assert!(report.errors.is_empty(), "{:?}", report.errors);
    }
}

/// A run with edits of many kinds, a file that changes and a sensor that never repeats itself. `see` is called
/// before each step.
pub fn eventful(see: &mut dyn FnMut(&MotionRuntime)) -> MotionRuntime {
    let (mut runtime, version, wind) = (MotionRuntime::new(), Arc::new(AtomicU32::new(1)), AtomicU32::new(0));
    let read = version.clone();
    runtime.set_loader(move |_| Ok(format!("(var version {})", read.load(Ordering::Relaxed)).into()));
    runtime.add_sensor("wind", move || wind.fetch_add(1, Ordering::Relaxed).into());
    runtime.set_seed(u64::MAX);
    runtime.set_rate(90).unwrap();
    runtime.set_source("scene", SCENE).unwrap();
    let options = RunOptions::new().target("Puck").param("up", 3);
    let push = runtime.run("(force [0 up (random)])", options).unwrap();
    let json = |text| Value::from_serde(&serde_json::from_str::<serde_json::Value>(text).unwrap()).unwrap();
    let jet = json(r#"{"name": "Jet", "node": "Puck", "kind": "force", "dir": [0, 0, 1], "magnitude": 2}"#);
    let edits: [&dyn Fn(&mut MotionRuntime); _] = [
        &|runtime| runtime.set_input("lever", 0.3).unwrap(),
        &|runtime| runtime.set_param("gain", 2).unwrap(),
        &|runtime| runtime.emit("knock", Value::record([("by", 5.into())])).unwrap(),
        &|runtime| runtime.interact("Lever", Some("Puck")).unwrap(),
        &|runtime| drop(runtime.eval("(+ total 1)").unwrap()),
        &|runtime| drop(runtime.eval("(add (random))").unwrap()),
        &|runtime| drop(runtime.eval("(add 1) (throw :late)").unwrap_err()),
        &|runtime| drop(runtime.eval("(defmacro seven [] 7)").unwrap()),
        &|runtime| drop(runtime.eval("(add (seven))").unwrap()),
        &|runtime| drop(runtime.call("add", &[2.into()]).unwrap()),
        &|runtime| runtime.stop(push),
        &|runtime| runtime.add_point("nose", "Puck", [0.1, 0.0, 0.0]).unwrap(),
        &|runtime| runtime.set_actuator(&jet).unwrap(),
        &|runtime| runtime.command("Jet", 0.5).unwrap(),
        &|runtime| runtime.actuator_off("Jet").unwrap(),
        &|runtime| runtime.fire("Jet").unwrap(),
        &|runtime| assert!(runtime.remove_actuator("Jet")),
        &|runtime| drop(runtime.set_source("scene", "(unknown)").unwrap_err()),
        &|runtime| {
            version.store(2, Ordering::Relaxed);
            runtime
                .set_source("more", r#"(use "lib.jnc") (body "Ball" (ball version) :at [9 0 0])"#)
                .unwrap();
        },
        &|runtime| assert!(runtime.remove_source("more")),
        &|runtime| {
            runtime.run("(wait) (halt)", RunOptions::new()).unwrap();
            while !runtime.step().has_halted() {}
        },
    ];
    for edit in edits {
        edit(&mut runtime);
        for _ in 0..2 {
            see(&runtime);
            steps(&mut runtime, 1);
        }
    }
    runtime
}

#[test]
fn a_replay_from_any_step_comes_to_the_same_bits_at_any_later_one() {
    let mut snapshots = vec![];
    let whole = eventful(&mut |runtime| snapshots.push(runtime.clone()));
    let mut from_nothing = MotionRuntime::new();
    for snapshot in snapshots {
        let step = snapshot.scene.clock().step;
        from_nothing.replay(&whole.journal, step);
        assert_eq!(from_nothing.state_hash(), snapshot.state_hash(), "at step {step}");
        let mut resumed = snapshot;
        resumed.replay(&whole.journal, whole.scene.clock().step);
        assert_eq!(resumed.state_hash(), whole.state_hash(), "from step {step}");
        assert_eq!(resumed.journal.len(), whole.journal.len());
    }
}

#[test]
fn what_changes_nothing_is_left_out() {
    let mut runtime = MotionRuntime::new();
    runtime.add_sensor("wind", || 3.0);
    runtime.set_loader(|_| Ok(Vec::new()));
    runtime.set_source("scene", SCENE).unwrap();
    let mut lengths = (0..5).map(|_| {
        runtime.set_input("lever", 1).unwrap();
        runtime.eval(r#"(let [v (speed "Puck")] (when (> v -1) (map inc [v total])))"#).unwrap();
        runtime.call("speed", &["Puck".into()]).unwrap();
        steps(&mut runtime, 1);
        runtime.journal.len()
    });
    assert_eq!(lengths.next(), lengths.last());
}

#[test]
fn a_clone_shares_its_entries_and_grows_apart() {
    let mut runtime = MotionRuntime::new();
    (0..1000).for_each(|seed| runtime.set_seed(seed));
    let earlier = runtime.journal.clone();
    assert!(Arc::ptr_eq(&earlier.full, &runtime.journal.full));
    (1000..2000).for_each(|seed| runtime.set_seed(seed));
    assert_eq!((earlier.len(), runtime.journal.len()), (1000, 2000));
    for index in 0..2000 {
        assert!(
            matches!(*runtime.journal.get(index).unwrap().edit, Edit::Seed(seed) if seed == index as u64)
        );
    }
    assert!(earlier.get(1000).is_none());
}

#[test]
fn a_journal_survives_a_binary_format() {
    let whole = eventful(&mut |_| {});
    let journal: Journal = postcard::from_bytes(&postcard::to_stdvec(&whole.journal).unwrap()).unwrap();
    let mut runtime = MotionRuntime::new();
    runtime.replay(&journal, whole.scene.clock().step);
    assert_eq!(runtime.state_hash(), whole.state_hash());
}
