//! Snapshots and saved bytes.

use std::process::Command;

use jounce::{ActuatorKind, KindForce, KindStep, MotionRuntime, Restored, RunOptions, Value};

use super::examples::{paths, run_to, started};
use super::support::*;

/// Names the folder of saved scenes, in the process that is to restore them.
const FOLDER: &str = "JOUNCE_TEST_SAVED";

#[test]
fn every_example_goes_on_to_the_same_hash_in_a_new_process() {
    if let Some(folder) = std::env::var_os(FOLDER) {
        for entry in std::fs::read_dir(folder).unwrap().collect::<Vec<_>>() {
            let (path, mut rt) = (entry.unwrap().path(), MotionRuntime::new());
            let restored = rt.restore_saved(&std::fs::read(&path).unwrap()).unwrap();
            std::fs::write(path, format!("{restored:?} {}", run_to(&mut rt, 2.5))).unwrap();
        }
        return;
    }
    let (folder, mut expected) = (tempfile::tempdir().unwrap(), Vec::new());
    for path in paths() {
        let (mut rt, file) = (started(&path), folder.path().join(path.file_name().unwrap()));
        run_to(&mut rt, 1.3);
        std::fs::write(&file, rt.save()).unwrap();
        let text = std::fs::read_to_string(&path).unwrap();
        let is_soft = ["(rope ", "(cloth ", "(soft "].iter().any(|word| text.contains(word));
        let restored = if is_soft { Restored::Replayed } else { Restored::Directly };
        expected.push((file, format!("{restored:?} {}", run_to(&mut rt, 2.5))));
    }
    let mut child = Command::new(std::env::current_exe().unwrap());
    let child =
        child.arg("goes_on_to_the_same_hash_in_a_new_process").env(FOLDER, folder.path()).output().unwrap();
    assert!(child.status.success(), "{}", String::from_utf8_lossy(&child.stdout));
    for (file, expected) in expected {
        assert_eq!(std::fs::read_to_string(&file).unwrap(), expected, "{}", file.display());
    }
}

#[test]
fn a_save_just_after_a_joint_is_made_removed_or_broken_goes_on_exactly() {
    let scene = r#"(ground) (body "A" (box [1 1 1]) :at [0 0.5 0]) (body "B" (box [1 1 1]) :at [2 0.5 0])"#;
    let weld = r#"(def seam (weld "A" :to "B" :break 1000N))"#;
    let changes = [
        ("nil", weld, 0, true),
        (weld, "(remove seam)", 0, false),
        (weld, r#"(impulse "A" [-50Ns 0 0])"#, 1, false),
    ];
    for (setup, change, later, holds) in changes {
        let (mut saved, mut rt) = (loaded(&format!("{scene} {setup}")), MotionRuntime::new());
        steps(&mut saved, 240);
        assert_eq!(shown(&mut saved, r#"(resting "A")"#), "true");
        saved.eval(change).unwrap();
        steps(&mut saved, later);
        assert_eq!(rt.restore_saved(&saved.save()).unwrap(), Restored::Directly);
        for rt in [&mut saved, &mut rt] {
            rt.eval(r#"(impulse "B" [4Ns 0 0])"#).unwrap();
            steps(rt, 240);
            assert_eq!(
                shown(rt, r#"(< (abs (- (distance (position "A") (position "B")) 2)) 1mm)"#),
                holds.to_string()
            );
        }
        assert_eq!(rt.state_hash(), saved.state_hash(), "{change}");
    }
}

#[test]
fn every_kind_of_value_is_saved() {
    let values = r#"(def values [(spring) (ease :out-cubic) (ball 1) (world [1 2 3]) (profile {:const 0.5})
        (range 5000) (reduce (fn [m k] (assoc m k k)) {} (range 100)) (rot [0 1 0] 1) 'a (/ 0 0) (body "B" (ball 1))])
        (def add (let [n 2] (fn [x] (+ x n))))"#;
    let (mut saved, mut rt) = (loaded(values), MotionRuntime::new());
    assert_eq!(rt.restore_saved(&saved.save()).unwrap(), Restored::Directly);
    assert_eq!(shown(&mut rt, "(pr-str values)"), shown(&mut saved, "(pr-str values)"));
    assert_eq!(shown(&mut rt, "(add 1)"), "3");
    assert!(rt.eval("(wait 90deg)").is_err());
}

#[test]
fn a_snapshot_can_be_restored_again_and_again() {
    let mut rt = loaded(&format!(r#"{PUCK} (during 1s (force "Puck" [3 0 0])) (each-step (random))"#));
    steps(&mut rt, 60);
    let snapshot = rt.snapshot();
    steps(&mut rt, 120);
    let end = rt.state_hash();
    for _ in 0..2 {
        rt.remove_source("scene");
        rt.restore(&snapshot);
        assert_eq!(rt.time(), 0.5);
        steps(&mut rt, 120);
        assert_eq!(rt.state_hash(), end);
    }
    assert_near(rt.eval(r#"(speed "Puck")"#).unwrap().try_into().unwrap(), 3.0, 1e-4);
}

#[test]
fn a_hosts_words_may_be_registered_in_another_order_but_not_left_out() {
    let (mut saved, mut rt) = (MotionRuntime::new(), MotionRuntime::new());
    saved.register("twice", |x: f64| 2.0 * x);
    saved.register("thrice", |x: f64| 3.0 * x);
    saved.set_source("scene", "(defn both [] [(twice 1) (thrice 1)])").unwrap();
    rt.register("other", || 0.0);
    rt.register("thrice", |x: f64| 3.0 * x);
    assert_eq!(refusal(rt.restore_saved(&saved.save()))[0], "these saved bytes need the host's word `twice`");
    rt.register("twice", |x: f64| 2.0 * x);
    assert_eq!(rt.restore_saved(&saved.save()).unwrap(), Restored::Directly);
    assert_eq!(shown(&mut rt, "[(both) (other)]"), "[[2 3] 0]");
}

#[test]
fn damaged_foreign_and_newer_bytes_are_refused_with_the_cause_and_change_nothing() {
    let (bytes, mut rt) = (loaded(PUCK).save(), loaded("(var kept 1)"));
    let mut cause = |bytes: &[u8]| refusal(rt.restore_saved(bytes))[0].clone();
    for place in (0..40).chain((40..bytes.len()).step_by(997)).chain(bytes.len() - 5..bytes.len()) {
        assert!(cause(&bytes[..place]).contains("before their contents do"), "cut at {place}");
        let mut flipped = bytes.clone();
        flipped[place] ^= 4;
        let expected = match place {
            0..8 => "are not Jounce's",
            8..12 => "this release reads up to format 1",
            _ => "are damaged",
        };
        assert!(cause(&flipped).contains(expected), "changed at {place}");
    }
    assert!(cause(&[&bytes[..], b"\n"].concat()).ends_with("more bytes follow their end"));
    assert!(cause(&MotionRuntime::for_host_world().save()).ends_with("are of a host's world"));
    assert_eq!(shown(&mut rt, "kept"), "1");
}

#[test]
fn a_scene_saved_after_a_reload_goes_on_and_reloads_as_the_original_does() {
    let scene = |push| format!(r#"{PUCK} (defn push [] [{push} 0 0]) (force "Puck" (push))"#);
    let (mut saved, mut rt) = (loaded(&scene(1)), MotionRuntime::new());
    steps(&mut saved, 120);
    saved.set_source("scene", &scene(2)).unwrap();
    assert_eq!(rt.restore_saved(&saved.save()).unwrap(), Restored::Directly);
    for rt in [&mut saved, &mut rt] {
        steps(rt, 120);
        rt.set_source("scene", &scene(4)).unwrap();
        steps(rt, 120);
        assert_near(rt.eval(r#"(speed "Puck")"#).unwrap().try_into().unwrap(), 7.0, 1e-3);
    }
    assert_eq!(rt.state_hash(), saved.state_hash());
}

#[test]
fn a_restore_keeps_the_hosts_words_and_leaves_a_stopped_journal_stopped() {
    let (mut saved, mut rt) = (MotionRuntime::new(), MotionRuntime::new());
    saved.register("theirs", || 1);
    saved.set_source("scene", "(defn f [] (theirs))").unwrap();
    rt.register("ours", || 2);
    rt.stop_journal();
    rt.restore(&saved.snapshot());
    assert_eq!(shown(&mut rt, "[(f) (ours)]"), "[1 2]");
    assert!(rt.seek(0.0).is_err());
    rt.restore_saved(&saved.save()).unwrap();
    assert!(rt.seek(0.0).is_err());
}

#[test]
fn a_hosts_kind_of_actuator_cannot_be_left_out() {
    struct Idle;
    impl ActuatorKind for Idle {
        fn force(&self, _: &KindStep) -> Option<KindForce> {
            None
        }
    }
    let (mut saved, mut rt) = (loaded(PUCK), MotionRuntime::new());
    saved.register_actuator_kind("idle", Idle).unwrap();
    saved.set_source("rig", r#"(actuator "A" :node "Puck" :kind :idle)"#).unwrap();
    let message = "these saved bytes need the host's kind of actuator `:idle`";
    assert_eq!(refusal(rt.restore_saved(&saved.save()))[0], message);
    rt.register_actuator_kind("idle", Idle).unwrap();
    assert_eq!(rt.restore_saved(&saved.save()).unwrap(), Restored::Directly);
}

#[test]
fn a_program_started_after_a_restore_keeps_its_handle_through_a_seek() {
    let mut rt = MotionRuntime::new();
    rt.set_source("scene", "(after 10ms 1) (after 30ms 2) (after 20ms 3)").unwrap();
    rt.advance(0.05);
    rt.restore_saved(&rt.save()).unwrap();
    let program = rt.run("(wait 9s)", RunOptions::new()).unwrap();
    let time = rt.time();
    rt.seek(0.0).and(rt.seek(time)).unwrap();
    assert!(rt.is_running(program));
}

#[test]
fn an_edit_may_imagine_though_an_earlier_halt_is_yet_to_be_reported() {
    let mut rt = MotionRuntime::new();
    rt.set_source("end", "(halt)").unwrap();
    rt.set_source("later", "(def soon (imagine (wait 20ms) 7))").unwrap();
    assert_eq!(rt.eval("soon").unwrap(), Value::from(7));
    assert!(rt.take_report().has_halted());
}
