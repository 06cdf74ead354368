//! The public API, used as a host uses it.

mod api {
    mod actuators;
    mod any_order;
    mod asking;
    mod endurance;
    mod examples;
    mod flows;
    mod frames;
    mod hash_line;
    mod hashes;
    mod host_rapier;
    mod host_world;
    mod inputs;
    mod limits;
    mod linked_scenes;
    mod network;
    mod peers;
    mod promises;
    mod reload;
    mod rigs;
    mod running;
    mod saving;
    mod seek;
    mod soft;
    mod sources;
    mod support;
    mod values;
    mod words;
}

#[path = "../examples/host.rs"]
#[allow(dead_code, reason = "its `main` only prints")]
mod host_example;

#[test]
fn in_the_host_example_nearer_guards_arrive_first_and_the_one_shot_down_never_does() {
    let log = host_example::play().unwrap();
    let said: Vec<&str> = log.iter().map(|line| line.split_once(": ").unwrap().1).collect();
    assert_eq!(said, ["Ash at-post", "Birch at-post", "Cedar at-post", "Ash at-alarm", "Cedar at-alarm"]);
}

#[path = "../examples/enemies/main.rs"]
#[allow(dead_code, reason = "its `main` only prints")]
mod enemies_example;

#[path = "../examples/vessel.rs"]
#[allow(dead_code, reason = "its `main` only prints")]
mod vessel_example;

#[test]
fn in_the_vessel_example_thrust_meets_drag_and_the_rudder_meets_the_turning_drag() {
    let log = vessel_example::sail().unwrap();
    // 4000 (1 − v/8) = 500 v, and 100 N × 4 m = 2000 ω.
    assert!((log[2].velocity[0] - 4.0).abs() < 1e-4 && log[2].turning == 0.0);
    assert!((log[5].turning - 0.2).abs() < 1e-6);
}
