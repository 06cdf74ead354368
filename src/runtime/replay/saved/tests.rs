//! What another release makes of saved bytes, shown by changing their stamp.

use serde::Deserialize;
use serde_json::Value as Json;

use super::envelope::Parts;
use super::{MotionRuntime, Restored};
use crate::{ForceTarget, HostWorld, Pose, RunOptions, Value};

fn from_another_release(runtime: &MotionRuntime) -> Vec<u8> {
    runtime.save_with(&super::PortableState { release: "0.0.1".into(), ..runtime.portable() })
}

fn number(runtime: &mut MotionRuntime, script: &str) -> f64 {
    runtime.eval(script).unwrap().try_into().unwrap()
}

const FALL: &str = r#"(scene :gravity [0 -10 0]) (body "Ball" (ball 0.1))
    (var ticks 0) (var f inc) (loop [] (wait 0.25s) (set! ticks (+ ticks 1)) (recur))"#;

fn fallen() -> MotionRuntime {
    let mut runtime = MotionRuntime::new();
    runtime.set_source("scene", FALL).unwrap();
    runtime.seek(1.1).unwrap();
    runtime
}

#[test]
fn another_release_replays_the_take_and_says_so() {
    let (mut saved, mut runtime) = (fallen(), MotionRuntime::new());
    assert_eq!(runtime.restore_saved(&from_another_release(&saved)).unwrap(), Restored::Replayed);
    assert!(runtime.take_report().warnings()[0].message.ends_with("its run was replayed"));
    [&mut saved, &mut runtime].into_iter().for_each(|runtime| runtime.seek(2.0).unwrap());
    assert_eq!(runtime.state_hash(), saved.state_hash());
}

#[test]
fn a_replay_that_differs_is_put_right_and_can_be_saved_again() {
    let bytes = from_another_release(&fallen());
    let parts = Parts::open(&bytes).unwrap();
    let take = str::from_utf8(parts.take).unwrap().replace("-10", "-3").replace("ticks 1", "ticks 5");
    let mut runtime = MotionRuntime::new();
    let restored = runtime.restore_saved(&Parts { take: take.as_bytes(), ..parts }.seal());
    assert_eq!(restored.unwrap(), Restored::Corrected);
    assert!(runtime.take_report().warnings()[0].message.ends_with("put at their saved values"));
    assert!((number(&mut runtime, r#"(speed "Ball")"#) - 11.0).abs() < 1e-3);
    assert_eq!(number(&mut runtime, "(f ticks)"), 5.0);

    runtime.seek(1.5).unwrap();
    assert!((number(&mut runtime, r#"(speed "Ball")"#) - 12.2).abs() < 1e-3);
    assert_eq!(
        MotionRuntime::new().restore_saved(&from_another_release(&runtime)).unwrap(),
        Restored::Replayed
    );
}

#[test]
fn a_replay_that_differs_gets_the_saved_data_and_keeps_its_functions() {
    let script = r#"(body "A" (ball 1) :data {:hp 100 :think inc}) (body "B" (ball 1) :at [9 0 0])
        (after 0.1s (update-data "A" :hp - 30))"#;
    let mut saved = MotionRuntime::new();
    saved.set_source("scene", script).unwrap();
    saved.seek(0.2).unwrap();
    let bytes = from_another_release(&saved);
    let parts = Parts::open(&bytes).unwrap();
    let take = str::from_utf8(parts.take).unwrap().replace("- 30", "- 5");
    let take = take.replace(":at [9 0 0]", ":at [9 0 0] :data {:stray 1}");
    let mut runtime = MotionRuntime::new();
    let restored = runtime.restore_saved(&Parts { take: take.as_bytes(), ..parts }.seal());
    assert_eq!(restored.unwrap(), Restored::Corrected);
    assert_eq!(number(&mut runtime, r#"((:think "A") (:hp "A"))"#), 71.0);
    assert_eq!(runtime.data("B").unwrap(), Value::Map(Vec::new()));
    let again = MotionRuntime::new().restore_saved(&from_another_release(&runtime));
    assert_eq!(again.unwrap(), Restored::Replayed);
}

#[test]
fn saved_data_outlasts_the_start_of_restarted_programs() {
    let (mut saved, mut runtime) = (MotionRuntime::for_host_world(), MotionRuntime::for_host_world());
    saved.add_body("Post", 9).unwrap();
    saved.set_source("rules", r#"(set-data "Post" :hp 100 :think inc)"#).unwrap();
    saved.eval_with(&mut Post::default(), r#"(update-data "Post" :hp - 30)"#).unwrap();
    assert_eq!(runtime.restore_saved(&from_another_release(&saved)).unwrap(), Restored::Restarted);
    assert_eq!(runtime.data("Post").unwrap(), Value::record([("hp", 70.into())]));
    force_in_a_step(&mut runtime);
    assert_eq!(
        runtime.eval_with(&mut Post::default(), r#"((:think "Post") (:hp "Post"))"#).unwrap(),
        71.into()
    );
}

/// One body, which stands still and adds up the forces along x.
#[derive(Default)]
struct Post(f64);

impl HostWorld for Post {
    fn contains(&self, _: u64) -> bool {
        true
    }
    fn position(&self, _: u64) -> [f64; 3] {
        [0.0; 3]
    }
    fn rotation(&self, _: u64) -> [f64; 4] {
        [0.0, 0.0, 0.0, 1.0]
    }
    fn velocity(&self, _: u64) -> [f64; 3] {
        [0.0; 3]
    }
    fn angular_velocity(&self, _: u64) -> [f64; 3] {
        [0.0; 3]
    }
    fn add_load(&mut self, _: u64, force: [f64; 3], _: [f64; 3]) {
        self.0 += force[0];
    }
}

impl ForceTarget for Post {
    fn pose(&self) -> Pose {
        Pose { position: [0.0; 3], rotation: [0.0, 0.0, 0.0, 1.0] }
    }
    fn velocity(&self) -> [f64; 3] {
        [0.0; 3]
    }
    fn angular_velocity(&self) -> [f64; 3] {
        [0.0; 3]
    }
    fn apply_force(&mut self, force: [f64; 3], _: [f64; 3]) {
        self.0 += force[0];
    }
    fn apply_torque(&mut self, _: [f64; 3]) {}
    fn apply_impulse(&mut self, _: [f64; 3], _: [f64; 3]) {}
}

fn jet(name: &str, magnitude: f64) -> Value {
    let fields = [("name", name.into()), ("node", "Post".into()), ("kind", "force".into())];
    Value::record(fields.into_iter().chain([("magnitude", magnitude.into()), ("dir", [1, 0, 0].into())]))
}

fn force_in_a_step(runtime: &mut MotionRuntime) -> f64 {
    let mut post = Post::default();
    let report = runtime.step_with(&mut post);
    assert!(report.errors().is_empty(), "{}", report.errors()[0]);
    post.0
}

/// It pushes with 7 + 20 + 150 + 2000 N.
fn hosted() -> MotionRuntime {
    let mut runtime = MotionRuntime::for_host_world();
    runtime.add_body("Post", 9).unwrap();
    let script = r#"(scene :rate 50hz) (var level 1) (let [first level] (force "Post" [level 0 0]) (println first))
        (actuator "own" :node "Post" :kind :force :magnitude 300N :dir [1 0 0])"#;
    runtime.set_source("rules", script).unwrap();
    runtime.set_actuator(&jet("hosts", 1000.0)).unwrap();
    runtime.set_actuator(&jet("gone", 1e4)).unwrap();
    let push = |strength| RunOptions::new().target("Post").param("strength", strength);
    runtime.run("(force [strength 0 0])", push(20.0)).unwrap();
    runtime.run("(during 0.1s (force [strength 0 0]))", push(1e5)).unwrap();
    (0..50).for_each(|_| drop(runtime.step_with(&mut Post::default())));
    runtime.eval_with(&mut Post::default(), r#"(set! level 7) (remove "gone")"#).unwrap();
    runtime.command("own", 0.5).unwrap();
    runtime.command("hosts", 2.0).unwrap();
    runtime
}

#[test]
fn with_a_hosts_world_another_release_restarts_what_still_ran() {
    let (mut runtime, mut again) = (MotionRuntime::for_host_world(), MotionRuntime::for_host_world());
    assert_eq!(runtime.restore_saved(&from_another_release(&hosted())).unwrap(), Restored::Restarted);
    assert!(runtime.take_report().warnings()[0].message.contains("its programs were started again"));
    // Before its programs have started.
    again.restore_saved(&from_another_release(&runtime)).unwrap();
    for runtime in [&mut runtime, &mut again] {
        assert_eq!((runtime.time(), runtime.dt()), (1.0, 0.02));
        assert_eq!(runtime.step_with(&mut Post::default()).output(), "7\n");
        assert_eq!(force_in_a_step(runtime), 2177.0);
    }
}

#[test]
fn with_a_hosts_world_this_release_goes_straight_on() {
    let mut runtime = MotionRuntime::for_host_world();
    assert_eq!(runtime.restore_saved(&hosted().save()).unwrap(), Restored::Directly);
    assert_eq!(force_in_a_step(&mut runtime), 2177.0);
}

#[test]
fn with_a_target_another_release_restarts_and_puts_bodies_and_spins_back() {
    let with_target = || {
        let mut runtime = MotionRuntime::new();
        runtime.add_target("Post", Post::default());
        runtime
    };
    let mut saved = with_target();
    let wheel = r#"(body "Wheel" (ball 1) :at [9 0 0] :type :kinematic)
        (actuator "spin" :node "Wheel" :kind :spin :axis [0 0 1] :speed 2)"#;
    saved.set_source("scene", &format!("{FALL} {wheel}")).unwrap();
    (0..132).for_each(|_| drop(saved.step()));

    let mut runtime = with_target();
    assert_eq!(runtime.restore_saved(&from_another_release(&saved)).unwrap(), Restored::Restarted);
    assert_eq!(number(&mut runtime, "ticks"), 4.0);
    (0..12).for_each(|_| drop(runtime.step()));
    assert!((number(&mut runtime, r#"(speed "Ball")"#) - 12.0).abs() < 1e-3);
    assert!((runtime.actuator_state("spin").unwrap().angle.unwrap() - 2.4).abs() < 1e-6);
}

#[test]
fn a_restart_finds_an_order_in_which_the_setup_works() {
    let [mut saved, mut runtime] = [(); 2].map(|()| {
        let mut runtime = MotionRuntime::new();
        runtime.add_target("Post", Post::default());
        runtime.set_loader(|_| Ok("(def spare 1)".into()));
        runtime
    });
    saved.set_source("rig", "").unwrap();
    saved.add_point("top", "Post", [0.0, 1.0, 0.0]).unwrap();
    saved.set_actuator(&jet("hosts", 1000.0)).unwrap();
    saved.set_source("sizes", "(def push 20)").unwrap();
    let rig = r#"(actuator "own" :node "Post" :kind :force :point "top" :dir [1 0 0] :magnitude push)
        (command "hosts" 2)"#;
    saved.set_source("rig", rig).unwrap();
    saved.eval(r#"(use "once.jnc")"#).unwrap();

    assert_eq!(runtime.restore_saved(&from_another_release(&saved)).unwrap(), Restored::Restarted);
    assert!(runtime.step().errors().is_empty());
    assert_eq!(runtime.target::<Post>("Post").unwrap().0, 2020.0);
}

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/data/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// The samples are of format 1, and were made by `fallen` and `hosted`, with their snapshots cut short.
#[test]
fn the_samples_of_each_format_open() {
    let mut runtime = MotionRuntime::new();
    runtime.restore_saved(&sample("saved-1.bin")).unwrap();
    assert!((number(&mut runtime, r#"(speed "Ball")"#) - 11.0).abs() < 1e-3);
    runtime.seek(1.6).unwrap();
    assert_eq!(number(&mut runtime, "ticks"), 6.0);

    let mut runtime = MotionRuntime::for_host_world();
    runtime.restore_saved(&sample("saved-1-hosted.bin")).unwrap();
    assert_eq!(force_in_a_step(&mut runtime), 2177.0);
}

/// Release 0.1.0 saved the workshop at 1.7 s. It has joints, motors, contacts and soft bodies. Whatever this
/// release's physics makes of that run, the scene must come back as it was saved, and go on from there.
fn assert_workshop_is_whole(runtime: &mut MotionRuntime) {
    let bytes = sample("saved-1-workshop.bin");
    let saved: Json = serde_json::from_slice(Parts::open(&bytes).unwrap().portable).unwrap();
    let restored = serde_json::to_value(runtime.portable()).unwrap();
    for field in ["step", "sources", "variables"] {
        assert_eq!(restored[field], saved[field]);
    }
    for field in ["at", "rotation", "velocity", "angular-velocity"] {
        assert_bodies_near(&restored, &saved, field, 1e-4);
    }
    assert_eq!(number(runtime, r#"(count (vertices "Flag"))"#), 20.0);

    // A joint that was left strained would pull its bodies away at once. None is as fast as 24 m/s.
    assert!(runtime.step().errors().is_empty());
    assert_bodies_near(&serde_json::to_value(runtime.portable()).unwrap(), &saved, "at", 0.2);
    runtime.seek(2.1).unwrap();
    let report = runtime.take_report();
    assert_eq!((report.output(), report.errors().len()), ("4 at 50 rpm\n", 0));
    for (script, exact) in [
        (r#"(distance "Upper" [4 3 0])"#, 1.0),
        (r#"(distance "Upper" "Lower")"#, 1.0),
        (r#"(distance "Handle" "Head")"#, 0.35),
        (r#"(distance "Rod" "Piston")"#, 0.2),
        (r#"(angle "Door")"#, 42f64.to_radians()),
        (r#"(height "Lid")"#, 0.45),
    ] {
        let found = number(runtime, script);
        assert!((found - exact).abs() < 0.01, "{script} is {found}");
    }
}

fn assert_bodies_near(found: &Json, saved: &Json, field: &str, tolerance: f64) {
    let [found, saved] = [found, saved].map(|portable| portable["bodies"].as_array().unwrap());
    assert_eq!(found.len(), saved.len());
    for (found, saved) in found.iter().zip(saved) {
        let [a, b] = [found, saved].map(|body| Vec::<f64>::deserialize(&body[field]).unwrap());
        let is_near = a.iter().zip(&b).all(|(a, b)| (a - b).abs() <= tolerance);
        assert!(is_near, "the `{field}` of {} is {a:?}, and was saved as {b:?}", saved["name"]);
    }
}

#[test]
fn a_scene_of_the_first_release_opens_whole() {
    let mut runtime = MotionRuntime::new();
    runtime.restore_saved(&sample("saved-1-workshop.bin")).unwrap();
    assert!(runtime.take_report().errors().is_empty());
    assert_workshop_is_whole(&mut runtime);
}

#[test]
fn an_earlier_release_that_moved_things_differently_is_named_and_its_mechanisms_are_put_right() {
    let bytes = sample("saved-1-workshop.bin");
    let parts = Parts::open(&bytes).unwrap();
    let take = str::from_utf8(parts.take).unwrap().replace("(ground)", "(ground) (scene :gravity [0 -8 0])");
    let mut runtime = MotionRuntime::new();
    let restored = runtime.restore_saved(&Parts { take: take.as_bytes(), ..parts }.seal());
    assert_eq!(restored.unwrap(), Restored::Corrected);
    let warning = runtime.take_report().warnings().last().unwrap().message.clone();
    assert!(warning.contains("from Jounce 0.1.0, and this release moves things differently"), "{warning}");
    assert_workshop_is_whole(&mut runtime);
}
