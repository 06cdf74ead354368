//! Soft bodies as part of a runtime's state.

use jounce::MotionRuntime;

fn started(source: &str) -> MotionRuntime {
    let mut runtime = MotionRuntime::new();
    runtime.set_source("scene", source).unwrap();
    runtime
}

/// Takes some steps, and gives what they printed.
fn run(runtime: &mut MotionRuntime, steps: usize) -> String {
    let mut output = String::new();
    for _ in 0..steps {
        let report = runtime.step();
        assert!(report.errors().is_empty(), "{}", report.errors()[0]);
        output += report.output();
    }
    output
}

#[test]
fn vertices_count_in_the_hash() {
    let hashes = ["(cloth :cells [1 1])", "(cloth :cells [1 1] :pin :top-edge)"].map(|source| {
        let mut runtime = started(source);
        run(&mut runtime, 2);
        runtime.state_hash()
    });
    assert_ne!(hashes[0], hashes[1]);
}

#[test]
fn a_clone_goes_on_bit_for_bit_through_contact_wind_and_tearing() {
    let mut first = started(
        r#"(ground) (flow-source "Wind" :velocity [2 1 0])
           (cloth "Net" :at [0 0.5 0] :rotation (rot [1 0 0] 90deg) :cells [5 5] :pin [:left-edge :right-edge] :tear 30N)
           (body (ball 0.15) :at [0 0.8 0] :mass 20kg)
           (soft (ball 0.1) :at [0.3 1.2 0] :cells 2)
           (after 0.9s (println (> (count (vertices "Net")) 36)))"#,
    );
    let mut clones = Vec::new();
    for _ in 0..4 {
        run(&mut first, 20);
        clones.push(first.clone());
    }
    assert_eq!(run(&mut first, 40), "true\n");
    for (clone, left) in clones.iter_mut().zip([100, 80, 60, 40]) {
        run(clone, left);
        assert_eq!(clone.state_hash(), first.state_hash());
    }
}

#[test]
fn a_scene_is_idle_only_once_its_soft_bodies_rest() {
    let rope = r#"(rope "Line" :from [0 1 0] :to [0.5 1 0] :segments 4 :pin :from :damping 6)"#;
    let load = r#"(attach "Line" :to (body (ball 0.1) :at [0.5 1 0] :damping 6 :angular-damping 6))"#;
    for source in [rope.to_owned(), format!("{rope} {load}")] {
        let mut runtime = started(&source);
        run(&mut runtime, 30);
        assert!(!runtime.is_idle());
        run(&mut runtime, 700);
        assert!(runtime.is_idle(), "{source}");
    }
}

#[test]
fn a_soft_body_goes_with_its_source() {
    let mut runtime = started(r#"(cloth "Old") (cloth "Kept" :at [0 0 1])"#);
    run(&mut runtime, 2);
    let next = r#"(cloth "Kept" :cells [1 1]) (println (exists "Old") (count (vertices "Kept")))"#;
    runtime.set_source("scene", next).unwrap();
    assert_eq!(run(&mut runtime, 2), "false 4\n");
}
