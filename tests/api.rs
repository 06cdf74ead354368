//! The public API, used as a host uses it.

mod api {
    mod asking;
    mod frames;
    mod host_world;
    mod inputs;
    mod limits;
    mod rigs;
    mod running;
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
