use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::sync::{Arc, Mutex};

use jounce::MotionRuntime;

use super::support::*;

/// A scene whose text, and whose other files, can be edited.
struct Live {
    rt: MotionRuntime,
    text: String,
    files: Arc<Mutex<BTreeMap<String, String>>>,
}

impl Live {
    fn new(text: &str) -> Self {
        Self::with_files(text, &[])
    }

    fn with_files(text: &str, files: &[(&str, &str)]) -> Self {
        let files = files.iter().map(|(name, text)| (name.to_string(), text.to_string())).collect();
        let mut live =
            Self { rt: MotionRuntime::new(), text: text.into(), files: Arc::new(Mutex::new(files)) };
        let files = live.files.clone();
        live.rt.set_loader(move |path| {
            files.lock().unwrap().get(path).map(|text| text.clone().into()).ok_or(ErrorKind::NotFound.into())
        });
        live.rt.set_source("scene", text).unwrap();
        live
    }

    #[track_caller]
    fn edit(&mut self, old: &str, new: &str) {
        assert!(self.text.contains(old));
        self.text = self.text.replacen(old, new, 1);
        self.rt.set_source("scene", &self.text).unwrap();
    }

    #[track_caller]
    fn save(&mut self, name: &str, text: &str) {
        self.files.lock().unwrap().insert(name.into(), text.into());
        self.edit("", "");
    }

    #[track_caller]
    fn steps(&mut self, count: usize) -> String {
        steps(&mut self.rt, count)
    }

    #[track_caller]
    fn shown(&mut self, script: &str) -> String {
        shown(&mut self.rt, script)
    }

    #[track_caller]
    fn number(&mut self, script: &str) -> f64 {
        self.rt.eval(script).unwrap().try_into().unwrap()
    }
}

const PENDULUM: &str = r#"(def bob (body "Bob" (ball 0.1) :at [1 0 0] :color "red"))
    (hinge bob :name "Pin" :at [0 0 0] :axis [0 0 1])"#;

#[test]
fn a_changed_function_takes_effect_in_a_running_program() {
    let mut live =
        Live::new(&format!(r#"{PUCK} (defn push [] 1) (seq (println "go") (force "Puck" [(push) 0 0]))"#));
    assert_eq!(live.steps(120), "go\n");
    live.edit("[] 1", "[] 3");
    assert_eq!(live.steps(120), "");
    assert_near(live.number(r#"(speed "Puck")"#), 1.0 + 3.0, 1e-3);
}

#[test]
fn an_edit_changes_surfaces_groups_and_the_plane_in_place() {
    let mut live = Live::new(
        r#"(scene :plane :xy)
           (body "Belt" (box [50 1 50] :friction 0.4) :type :fixed :at [0 -0.5 0] :surface-velocity [1 0 1])
           (body "Box" (box [1 0.2 1]) :at [0 0.1 0] :group :a)"#,
    );
    let mut after = |old, new, steps, sensor: &str| {
        live.edit(old, new);
        live.steps(steps);
        live.number(&format!(r#"({sensor} (velocity "Box"))"#))
    };
    assert_near(after("[1 0 1]", "[2 0 1]", 120, "z"), 0.0, 1e-9);
    assert_near(after("(scene :plane :xy)", "", 120, "z"), 1.0, 1e-3);
    assert_near(after(":friction 0.4) :type :fixed", ":friction 0) :type :fixed", 1, "x"), 2.0, 1e-3);
    assert_near(after("[2 0 1]", "[0 0 0] :one-way [0 1 0]", 60, "x"), 2.0, 1e-3);
    assert_near(after("[0 1 0]", "[0 1 0] :group :a", 1, "y"), -9.81 / 120.0, 1e-3);
    assert_near(after("[0 1 0] :group :a", "[0 1 0]", 12, "y"), 0.0, 1e-3);
    assert_near(after("[0 1 0]", "[0 -1 0]", 12, "y"), -0.981, 1e-3);
}

#[test]
fn a_changed_program_restarts_alone_and_a_deleted_one_takes_its_things() {
    let mut live = Live::new(
        r#"(seq (println "a") (defer (println "a ends")) (wait 9s))
           (seq (println "b") (wait 1s) (println "b done"))
           (seq (wait 0.1s) (body "C" (ball 1)))"#,
    );
    assert_eq!(live.steps(60), "a\nb\n");
    live.edit("9s", "8s");
    assert_eq!(live.steps(61), "a ends\na\nb done\n");
    assert_eq!(live.rt.bodies().len(), 1);
    live.edit(r#"(seq (wait 0.1s) (body "C" (ball 1)))"#, "");
    assert_eq!(live.rt.bodies().len(), 0);
}

#[test]
fn comments_and_layout_change_nothing_in_any_example() {
    let folder = std::fs::read_dir("examples").unwrap().map(|entry| entry.unwrap().path());
    for path in folder.filter(|path| path.extension().is_some_and(|extension| extension == "jnc")) {
        let (name, text) = (path.to_str().unwrap(), std::fs::read_to_string(&path).unwrap());
        let mut rt = MotionRuntime::new();
        rt.set_loader(|path| std::fs::read(path));
        rt.set_source(name, &text).unwrap();
        steps(&mut rt, 3);
        let mut unbroken = rt.clone();
        rt.set_source(name, &format!("; a comment\n\n  {text}")).unwrap();
        assert_eq!(steps(&mut rt, 3), steps(&mut unbroken, 3), "{name}");
        assert_eq!(rt.state_hash(), unbroken.state_hash(), "{name}");
    }
}

#[test]
fn a_broken_file_changes_nothing_and_the_next_edit_still_works() {
    let mut live = Live::new(&format!(r#"(def k 1) {PENDULUM} (every 0.1s (println k (random)))"#));
    live.steps(20);
    let mut unbroken = live.rt.clone();
    for mistake in ["(", "(def z (unknown))", r#"(throw "no")"#, "(scene :rate 60)"] {
        let text = live.text.replace("k 1", "k 2").replace("0.1) :at [1", "0.2) :at [2") + mistake;
        live.rt.set_source("scene", &text).unwrap_err();
    }
    assert_eq!(live.steps(30), steps(&mut unbroken, 30));
    assert_eq!(live.rt.state_hash(), unbroken.state_hash());
    live.edit("k 1", "k 2");
    assert!(live.steps(12).starts_with("2 "));
}

#[test]
fn duplicates_are_matched_in_order() {
    let mut live = Live::new("(println 1) (println 1)");
    assert_eq!(live.steps(1), "1\n1\n");
    live.edit("(println 1)", "(println 1) (println 1)");
    assert_eq!(live.steps(1), "1\n");
    let mut live = Live::new("(def x 1) (def x 2)");
    live.edit("x 1", "x 3");
    assert_eq!(live.shown("x"), "2");
    live.edit("(def x 2)", "");
    assert_eq!(live.shown("x"), "3");
}

#[test]
fn a_changed_macro_changes_the_forms_whose_expansion_differs() {
    let mut live =
        Live::new("(defmacro say [x] (if (= x 1) `(println :one) `(println :other))) (say 1) (say 2)");
    live.steps(1);
    live.edit(":one", ":uno");
    assert_eq!(live.steps(1), ":uno\n");
}

#[test]
fn a_change_reaches_what_was_made_from_it_and_stops_where_a_value_is_the_same() {
    let mut live = Live::new(
        r#"(param size 1) (def twice (* 2 size)) (def side (if (pos? size) 1 -1))
           (defn heft [] (+ twice 1)) (defn make [] (body "A" (ball 1) :mass (heft)))
           (do (println "A") (make))
           (do (println "B") (body "B" (ball 1) :at [(* 9 side) 0 0]))
           (bind (body "C" (ball 1) :at [0 9 0]) (println "C") (force [size 0 0]) (every 9s twice))"#,
    );
    live.steps(1);
    live.edit("size 1", "size 2");
    assert_eq!((&*live.steps(1), live.number(r#"(mass "A")"#)), ("A\n", 5.0));
}

#[test]
fn a_change_reaches_other_sources() {
    let mut live = Live::new("(def heft 1)");
    live.rt.set_source("other", r#"(body "A" (ball 1) :mass heft)"#).unwrap();
    live.edit("1", "2");
    assert_eq!(live.number(r#"(mass "A")"#), 2.0);
}

#[test]
fn a_variable_keeps_its_value_until_it_is_deleted() {
    let mut live = Live::new("(var n 0) (do (var m 0) (println m))");
    live.shown("(set! n 7) (set! m 8)");
    live.steps(1);
    live.edit("n 0) (do (var m 0)", "n 1) (do (var m 1)");
    assert_eq!((&*live.steps(1), live.number("n")), ("8\n", 7.0));
    live.edit("(var n 1)", "");
    live.edit("", "(var n 2)");
    assert_eq!(live.number("n"), 2.0);
}

#[test]
fn a_changed_body_keeps_its_motion_and_its_controller_and_takes_the_options_that_changed() {
    let mut live = Live::new(&format!(r#"{PUCK} (bind "Puck" (println "go") (force [2 0 0]))"#));
    live.steps(120);
    live.edit("(ball 0.1) :mass 1kg", "(box [1 1 1]) :mass 2kg");
    assert_eq!(live.steps(120), "");
    // 2 m/s² for a second, and then 1 m/s².
    assert_near(live.number(r#"(x (position "Puck"))"#), 1.0 + 2.5, 0.02);
    live.edit("2kg", "2kg :at [0 5 0]");
    assert_eq!(live.shown(r#"(position "Puck")"#), "[0 5 0]");
    assert_near(live.number(r#"(speed "Puck")"#), 3.0, 1e-3);
    live.shown(r#"(set-body "Puck" :mass 7kg)"#);
    live.edit(":at", ":velocity [0 0 1] :at");
    assert_eq!(live.shown(r#"[(velocity "Puck") (mass "Puck")]"#), "[[0 0 1] 7]");
}

#[test]
fn a_body_with_a_new_shape_collides_as_that_shape() {
    let mut live = Live::new(r#"(ground) (def r 0.5) (body (ball r) :at [0 0.5 0])"#);
    live.steps(300);
    live.edit("r 0.5", "r 0.25");
    assert_near(live.number("(height (last (bodies)))"), 0.5, 0.01);
    live.steps(120);
    assert_near(live.number("(height (last (bodies)))"), 0.25, 0.01);
}

#[test]
fn a_pendulum_swings_on_through_edits_to_its_bob_and_its_hinge() {
    let mut live = Live::new(PENDULUM);
    live.steps(30);
    let mut unbroken = live.rt.clone();
    live.edit("red", "blue");
    assert_eq!(live.rt.state_hash(), unbroken.state_hash());
    live.edit(":axis", ":limits [-9 9] :axis");
    live.steps(30);
    steps(&mut unbroken, 30);
    for reading in [r#"(x (position "Bob"))"#, r#"(angle "Pin")"#] {
        assert_near(live.number(reading), unbroken.eval(reading).unwrap().try_into().unwrap(), 0.01);
    }
    live.edit("[1 0 0]", "[2 0 0]");
    live.steps(60);
    assert_near(live.number(r#"(length (position "Bob"))"#), 2.0, 0.01);
}

#[test]
fn a_motor_goes_on_driving_a_hinge_that_is_edited() {
    let mut live = Live::new(
        r#"(body "Wheel" (ball 0.1)) (hinge "Wheel" :name "Axle" :axis [0 0 1]) (var rate 2) (motor "Axle" rate)"#,
    );
    live.steps(30);
    live.edit(":axis", ":friction 0.001 :axis");
    live.shown("(set! rate 5)");
    live.steps(60);
    assert_near(live.number(r#"(z (angular-velocity "Wheel"))"#), 5.0, 0.05);
}

#[test]
fn a_motor_on_a_body_finds_the_hinge_that_is_made_again() {
    let mut live = Live::new(r#"(body "Wheel" (ball 0.1)) (hinge "Wheel" :axis [0 0 1]) (motor "Wheel" 2)"#);
    live.steps(30);
    live.edit(":axis", ":friction 0.01 :axis");
    live.steps(60);
    assert_near(live.number(r#"(z (angular-velocity "Wheel"))"#), 2.0, 0.05);
}

#[test]
fn what_went_with_a_deleted_body_comes_back_with_it() {
    let bob = r#"(body "Bob" (ball 0.1) :at [1 0 0])"#;
    let mut live = Live::new(&format!(r#"{bob} (hinge "Bob" :name "Pin" :at [0 0 0])"#));
    live.edit(bob, "");
    assert_eq!(live.rt.take_report().errors()[0].message, r#"there is no body named "Bob""#);
    live.edit("", bob);
    assert_eq!(live.shown(r#"(exists "Pin")"#), "true");
}

#[test]
fn a_failed_program_starts_again_after_an_edit_but_not_after_a_comment() {
    let mut live = Live::new(r#"(defn f [] (throw "no")) (seq (wait 0.01s) (println (f)))"#);
    assert_eq!((0..5).map(|_| live.rt.step().errors().len()).sum::<usize>(), 1);
    live.edit("", "; still broken\n");
    assert_eq!(live.steps(5), "");
    live.edit(r#"(throw "no")"#, "1");
    assert_eq!(live.steps(5), "1\n");
}

#[test]
fn an_option_taken_out_of_scene_goes_back_to_its_default() {
    let mut live = Live::new(PUCK);
    live.steps(10);
    live.edit(":gravity [0 0 0]", ":seed 1");
    live.steps(120);
    assert_near(live.number(r#"(speed "Puck")"#), 9.81, 1e-3);
}

#[test]
fn used_files_are_reloaded_and_go_when_nothing_uses_them() {
    let text = r#"(use "lib.jnc") (body "A" (ball 1) :mass heft)"#;
    let lib = r#"(def heft 1) (println "lib") (body "Prop" (ball 1) :at [9 0 0])"#;
    let mut live = Live::with_files(text, &[("lib.jnc", lib)]);
    live.steps(1);
    live.save("lib.jnc", &lib.replace("heft 1", "heft 2"));
    assert_eq!((&*live.steps(1), live.number(r#"(mass "A")"#)), ("", 2.0));
    live.edit(r#"(use "lib.jnc")"#, "(def heft 3)");
    assert_eq!((live.rt.bodies().len(), live.rt.sources().count()), (1, 1));
    live.edit("(def heft 3)", r#"(use "lib.jnc")"#);
    assert_eq!((live.number(r#"(mass "A")"#), live.rt.bodies().len()), (2.0, 2));
}

#[test]
fn an_edited_mesh_changes_the_body_that_a_used_file_made_of_it() {
    let corner =
        |size| format!("v 0 0 0\nv {size} 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
    let lib = r#"(def rock (mesh "rock.obj")) (body "Rock" rock :density 6)"#;
    let mut live = Live::with_files(r#"(use "lib.jnc")"#, &[("lib.jnc", lib), ("rock.obj", &corner(1))]);
    live.save("rock.obj", &corner(2));
    assert_near(live.number(r#"(mass "Rock")"#), 2.0, 1e-4);
}

#[test]
fn errors_in_code_that_carries_on_point_at_the_new_lines() {
    let mut live = Live::new("(defn f [v] (nth v 5))\n(after 1s (f [1]))");
    for _ in 0..3 {
        live.edit("", "; a line\n");
        live.steps(10);
    }
    live.edit("(nth v", "\n  (nth v");
    let error = (0..120).find_map(|_| live.rt.step().errors().first().cloned()).unwrap();
    assert_eq!((error.place.unwrap().line(), error.calls[0].line()), (5, 6));
}

#[test]
fn thousands_of_reloads_leak_nothing() {
    let mut rt = without_journal(MotionRuntime::new());
    assert_no_leak(|time| {
        let size = 1 + time % 7;
        let source = format!(
            r#"(def r {size}) (var n 0) (defn f [] {time}) (record "h" (* {time} 1m)) (after 1000s (f))
               (body "B" (ball r)) (hinge "B" :friction {size}) (body (ball {size}) :at [99 0 0]) (force "B" [1 0 0])"#
        );
        rt.set_source("scene", &source).unwrap();
        steps(&mut rt, 1);
    });
    assert_eq!(rt.bodies().len(), 2);
}

#[test]
fn with_a_hosts_world_a_reload_takes_effect_at_the_next_step() {
    let (mut rt, mut world) = super::host_world::hosted();
    let text =
        |k| format!("(def k {k}) (def twice (* 2 k)) (var n 0) (each-step (set! n (+ n twice)) (println n))");
    // The second comes before any form of the first has run.
    for k in [9, 1] {
        rt.set_source("scene", &text(k)).unwrap();
    }
    assert_eq!(rt.step_with(&mut world).output(), "2\n");
    rt.set_source("scene", &text(5)).unwrap();
    assert_eq!(rt.step_with(&mut world).output(), "12\n");
}

#[test]
fn a_defer_that_fails_is_reported_and_does_not_refuse_the_edit() {
    let text = r#"(def k 1) (seq (defer (throw "a")) (wait 9s)) (seq (body (ball k)) (defer (throw "b")) (wait 9s))"#;
    let mut live = Live::new(text);
    for (old, new, thrown) in [(r#"(throw "a")"#, "1", "a"), ("k 1", "k 2", "b")] {
        live.edit(old, new);
        assert_eq!(live.rt.take_report().errors()[0].message, thrown);
    }
    assert_eq!(live.number("k"), 2.0);
}

#[test]
fn a_wall_that_replaces_an_enemy_in_a_map_stands_where_the_map_says() {
    let by_branch = "(if (= cell :wall) (body (box [1 1 1]) :at at :tags [:wall])
                         (body (box [1 1 1]) :at at :velocity [0 0 1] :tags [:enemy]))";
    let by_data = "(body (box [1 1 1]) :at at :tags [cell] :type (if (= cell :wall) :fixed :dynamic)
                         :velocity (when (= cell :enemy) [0 0 1]))";
    let by_tags = "(body (box [1 1 1]) :at at :tags [cell] :velocity (when (= cell :enemy) [0 0 1]))";
    for making in [by_branch, by_data, by_tags] {
        let mut live = Live::new(&format!(
            "(scene :gravity [0 0 0]) (def level [nil :enemy :enemy])
             (dotimes [i 3] (let [cell (nth level i) at [(* 2 i) 0 0]] (when cell {making})))"
        ));
        live.steps(120);
        live.edit("[nil :enemy :enemy]", "[:wall :wall :enemy]");
        assert_eq!(live.shown("(sort (map x (map position (bodies :tag :wall))))"), "[0 2]");
        assert_eq!(live.shown("(map z (map position (bodies :tag :wall)))"), "[0 0]");
        assert_near(live.number("(distance (position (first (bodies :tag :enemy))) [4 0 1])"), 0.0, 1e-9);
    }
}

const GEARS: &str = r#"(body "A" (ball 0.1) :inertia [1 1 1] :angular-velocity [0 0 1])
    (body "B" (ball 0.1) :at [1 0 0] :inertia [1 1 1] :angular-velocity [0 0 -2])
    (hinge "A" :friction 0)
    (hinge "B")"#;

#[test]
fn a_gear_is_made_again_with_its_joint_and_goes_with_its_form() {
    let gear = r#"(gear "A" "B" :ratio -2 :name "Mesh")"#;
    let mut live = Live::new(&format!("{GEARS} {gear}"));
    live.steps(120);
    // The friction meets 1 + 1·2².
    live.edit(":friction 0", ":friction 1");
    live.steps(120);
    assert_near(live.number(r#"(angular-speed "B")"#), -1.6, 1e-4);
    assert_near(live.number(r#"(angle "B")"#), -2.0 * 1.9, 1e-4);
    live.edit(gear, "");
    live.steps(120);
    assert_eq!(live.shown(r#"(exists "Mesh")"#), "false");
    assert_near(live.number(r#"(angular-speed "B")"#), -1.6, 1e-4);
}

#[test]
fn an_edited_spring_on_a_sum_is_slack_where_it_was() {
    let mut live = Live::new(&format!(r#"{GEARS} (couple {{"A" 1 "B" -1}} :stiffness 1)"#));
    live.steps(120);
    live.edit(":stiffness 1", ":stiffness 50 :damping 10");
    live.steps(240);
    assert_near(live.number(r#"(- (angle "A") (angle "B"))"#), 0.0, 1e-4);
}

#[test]
fn an_edited_pulley_keeps_its_hold_on_bodies_that_have_moved() {
    let mut live = Live::new(
        r#"(body "Heavy" (ball 0.1) :at [-1 0 0] :mass 3) (body "Light" (ball 0.1) :at [1 0 0] :mass 2)
           (pulley "Heavy" "Light" :over [[-1 5 0] [1 5 0]] :at [-1 0.1 0] :name "Old")"#,
    );
    live.steps(60);
    live.edit("Old", "New");
    live.steps(60);
    assert_near(live.number(r#"(height "Light")"#), 0.981, 1e-3);
    let legs: Vec<_> = live.rt.joints().collect();
    assert_eq!(legs.iter().map(|leg| (&*leg.name, leg.kind)).collect::<Vec<_>>(), [("New", "pulley"); 3]);
    assert_near(legs[0].anchors[0][1], 0.1, 1e-9);
}

#[test]
fn gears_and_a_winch_go_on_from_saved_bytes_as_they_would_have() {
    let mut live = Live::new(&format!(
        r#"{GEARS} (gear "A" "B" :ratio -2) (ground) (body "Load" (ball 0.1) :at [3 0.1 0] :rolling-friction 1mm)
           (pulley "Load" "B" :over [1 4 0] :name "Rope")
           (each-step (set-joint "Rope" :length (- 8.4 (* 0.1 (time)))))"#
    ));
    live.steps(60);
    let mut copy = MotionRuntime::new();
    copy.restore_saved(&live.rt.save()).unwrap();
    live.steps(60);
    steps(&mut copy, 60);
    let state = r#"[(angle "B") (position "Load") (angular-velocity "Load")]"#;
    assert_eq!(copy.eval(state).unwrap(), live.rt.eval(state).unwrap());
}
