//! Cameras as a host sees them, and through reloads and saves.

use glam::{DQuat, DVec3};
use jounce::{MotionRuntime, Restored};

use super::support::*;

const CHASE: &str = r#"(body "Car" (box [1 1 2]) :type :kinematic :velocity [2 0 0])
    (camera :follow "Car" :at [0 1 5] :fov 0.5)"#;

#[track_caller]
fn assert_view(rt: &MotionRuntime, at: [f64; 3], towards: [f64; 3]) {
    let pose = rt.camera().unwrap().pose;
    let forward = DQuat::from_array(pose.rotation) * DVec3::NEG_Z;
    assert!(DVec3::from(pose.position).abs_diff_eq(at.into(), 1e-6), "{pose:?}");
    assert!(forward.abs_diff_eq(DVec3::from(towards).normalize(), 1e-6), "{forward}");
}

#[test]
fn a_host_gets_the_camera_that_was_cut_to_and_then_the_oldest() {
    let mut rt = loaded(r#"(camera "A" :at [0 0 5]) (camera "B" :at [5 0 0]) (camera "C")"#);
    assert_eq!(rt.bodies().len(), 0);
    assert_view(&rt, [0.0, 0.0, 5.0], [0.0, 0.0, -1.0]);
    let mut after = |script: &str| {
        rt.run(script, jounce::RunOptions::new()).unwrap();
        steps(&mut rt, 1);
        rt.camera().map(|camera| camera.name)
    };
    assert_eq!(after(r#"(cut-to "C")"#).as_deref(), Some("C"));
    assert_eq!(after(r#"(remove "C")"#).as_deref(), Some("A"));
    assert_eq!(after(r#"(remove "A") (remove "B")"#), None);
}

#[test]
fn between_steps_it_keeps_with_the_body_that_it_follows() {
    let mut rt = loaded(CHASE);
    rt.advance(0.105);
    let [x, ..] = rt.body("Car").unwrap().interpolated_pose().position;
    assert_view(&rt, [x, 1.0, 5.0], [0.0, -1.0, -5.0]);
}

#[test]
fn a_camera_changes_no_bit_of_a_pile_nor_any_id() {
    let pile =
        "(ground) (doseq [i (range 6)] (body (box [0.3 0.2 0.4]) :at [(* 0.07 i) (+ 0.2 (* 0.3 i)) 0]))";
    let filmed =
        format!(r#"(camera :at [0 0.3 2]) {pile} (set-camera "camera" :follow "body-7" :offset [0 0 0.1])"#);
    let [plain, filmed] = [pile, &filmed].map(|script| {
        let (mut rt, mut poses) = (loaded(script), Vec::new());
        steps(&mut rt, 240);
        rt.read_poses(&mut poses);
        (poses, rt.state_hash())
    });
    assert_eq!(plain, filmed);
}

#[test]
fn a_scene_falls_idle_once_its_camera_has_caught_up() {
    let mut rt = loaded(
        r#"(body "Post" (ball 1) :type :fixed) (camera :follow "Post" :at [9 0 5] :offset [0 0 5] :spring (spring))"#,
    );
    steps(&mut rt, 30);
    assert!(!rt.is_idle());
    steps(&mut rt, 360);
    assert!(rt.is_idle());
    assert_view(&rt, [0.0, 0.0, 5.0], [0.0, 0.0, -1.0]);
}

#[test]
fn a_reload_takes_only_what_the_edit_has_changed() {
    let mut rt = loaded(CHASE);
    steps(&mut rt, 120);
    rt.set_source("scene", &CHASE.replace("0.5", "0.25")).unwrap();
    assert_eq!(rt.camera().unwrap().fov, 0.25);
    assert_view(&rt, [2.0, 1.0, 5.0], [0.0, -1.0, -5.0]);
    rt.set_source("scene", &CHASE.replace("[0 1 5]", "[0 3 4]")).unwrap();
    steps(&mut rt, 120);
    assert_view(&rt, [4.0, 3.0, 4.0], [0.0, -3.0, -4.0]);
    rt.set_source("scene", r#"(body "camera" (ball 1))"#).unwrap();
    assert_eq!((rt.camera(), rt.bodies().len()), (None, 1));
}

#[test]
fn a_saved_scene_goes_on_with_its_spring_as_it_was() {
    let mut rt = loaded(&CHASE.replace(":fov 0.5", ":spring (spring)"));
    steps(&mut rt, 20);
    let mut copy = MotionRuntime::new();
    assert_eq!(copy.restore_saved(&rt.save()).unwrap(), Restored::Directly);
    steps(&mut rt, 20);
    steps(&mut copy, 20);
    assert_eq!(copy.camera(), rt.camera());
}
