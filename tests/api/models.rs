//! Models in a scene that is reloaded, saved and replayed.

use std::sync::{Arc, Mutex};

use jounce::MotionRuntime;

use super::support::*;

const ARM: &str = include_str!("../scripts/files/two-links.urdf");
const ACTUATORS: &str = include_str!("../scripts/models/files/actuators.xml");
const SCRIPT: &str =
    r#"(model "Arm" "file" :fixed true :pose {"elbow" 0.5}) (servo "Arm/shoulder" 1) (servo "Arm/elbow" 1)"#;

/// A scene, and the text of the one file that it can read.
fn scene_of(script: &str, file: &str) -> (MotionRuntime, Arc<Mutex<String>>) {
    let (mut rt, file) = (MotionRuntime::new(), Arc::new(Mutex::new(file.to_owned())));
    let read = file.clone();
    rt.set_loader(move |_| Ok(read.lock().unwrap().clone().into()));
    rt.set_source("scene", script).unwrap();
    (rt, file)
}

#[track_caller]
fn reads(rt: &mut MotionRuntime, expr: &str, expected: f64) {
    let found: f64 = rt.eval(expr).unwrap().try_into().unwrap();
    assert_near(found, expected, 1e-3);
}

#[test]
fn an_edit_that_moves_no_link_leaves_a_model_where_it_is() {
    let (mut rt, file) = scene_of(SCRIPT, ARM);
    steps(&mut rt, 120);
    *file.lock().unwrap() = ARM.replace(r#"<mass value="2"/>"#, r#"<mass value="3"/>"#);
    rt.set_source("scene", &SCRIPT.replace(":fixed", ":color :red :fixed")).unwrap();
    reads(&mut rt, r#"(mass "Arm/upper")"#, 3.0);
    for _ in 0..2 {
        reads(&mut rt, r#"(angle "Arm/elbow")"#, 1.0);
        reads(&mut rt, r#"(x (position "Arm/tip"))"#, 0.5 * (libm::sin(1.0) + libm::sin(2.0)));
        steps(&mut rt, 30);
    }
}

#[test]
fn an_edit_to_its_layout_or_pose_starts_it_again_whole() {
    let (mut rt, file) = scene_of(SCRIPT, ARM);
    steps(&mut rt, 120);
    *file.lock().unwrap() = ARM.replace(
        r#"<child link="fore"/><origin xyz="0 0 0.5"/>"#,
        r#"<child link="fore"/><origin xyz="0 0 1"/>"#,
    );
    rt.set_source("scene", SCRIPT).unwrap();
    reads(&mut rt, r#"(angle "Arm/shoulder")"#, 0.0);
    reads(&mut rt, r#"(height "Arm/fore")"#, 1.2);
    steps(&mut rt, 120);
    reads(&mut rt, r#"(x (position "Arm/fore"))"#, libm::sin(1.0));
    rt.set_source("scene", &SCRIPT.replace("0.5", "-0.5")).unwrap();
    reads(&mut rt, r#"(angle "Arm/elbow")"#, -0.5);
    reads(&mut rt, r#"(height "Arm/fore")"#, 1.2);
}

#[test]
fn a_broken_save_changes_nothing_and_a_deleted_form_takes_its_model() {
    let (mut rt, file) = scene_of(SCRIPT, ARM);
    *file.lock().unwrap() = ARM.replace(r#"<parent link="upper"/>"#, r#"<parent link="uper"/>"#);
    let error = rt.set_source("scene", SCRIPT).unwrap_err();
    assert_eq!(
        error.problems()[0].place.as_ref().map(|place| (place.file(), place.line())),
        Some(("file", 24))
    );
    reads(&mut rt, r#"(angle "Arm/elbow")"#, 0.5);
    rt.set_source("scene", "").unwrap();
    assert_eq!(shown(&mut rt, r#"[(exists "Arm") (bodies)]"#), "[false []]");
}

#[test]
fn saved_bytes_go_on_as_the_scene_does() {
    let script = r#"(model "A" "file") (command "A/sum" 1) (command "A/filtered" 1)"#;
    let (mut rt, _) = scene_of(script, ACTUATORS);
    steps(&mut rt, 10);
    let mut restored = MotionRuntime::new();
    restored.restore_saved(&rt.save()).unwrap();
    steps(&mut rt, 10);
    steps(&mut restored, 10);
    assert_eq!(restored.state_hash(), rt.state_hash());
}
