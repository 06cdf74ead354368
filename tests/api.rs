//! The public API, used as a host uses it.

mod api {
    mod actuators;
    mod any_order;
    mod asking;
    mod body_data;
    mod cameras;
    mod checks;
    mod endurance;
    mod examples;
    mod flows;
    mod frames;
    mod front_end;
    mod hashes;
    mod host_rapier;
    mod host_rapier_moves;
    mod host_transforms;
    mod host_world;
    mod impure_words;
    mod inputs;
    mod limits;
    mod linked_scenes;
    mod loading;
    mod meshes;
    mod models;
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
    mod transforms;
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

#[cfg(feature = "export")]
#[path = "../examples/front_end.rs"]
#[allow(dead_code, reason = "its `main` only picks a folder")]
mod front_end_example;

#[cfg(feature = "export")]
#[test]
fn the_front_end_example_draws_every_thing_and_writes_its_table_and_its_page() {
    let folder = tempfile::tempdir().unwrap();
    front_end_example::export(folder.path()).unwrap();
    let [svg, csv, page] = ["scene.svg", "table.csv", "page.html"]
        .map(|file| std::fs::read_to_string(folder.path().join(file)).unwrap());
    for title in ["ground", "Ball", "Arm", "hinge", "Line", "Goal"] {
        assert!(svg.contains(&format!("<title>{title}</title>")), "{title}");
    }
    assert!(csv.starts_with("t,height,speed\n0,2.5,0\n"), "{csv}");
    assert_eq!(csv.lines().count(), 122);
    assert!(page.contains(r#"<script id="film""#));
}
