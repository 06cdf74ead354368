use jounce::{MotionRuntime, Value};

use super::support::{PUCK, assert_near, loaded, parts, refusal, shown, steps};

const JET: &str = r#"(actuator "Jet" :node "Puck" :kind :force :dir [1 0 0] :magnitude 120N)"#;

/// The jet adds 1 m/s in each step.
fn bound(bindings: &str) -> MotionRuntime {
    let mut rt = loaded(PUCK);
    rt.set_source("jet", JET).unwrap();
    rt.set_source("bindings", bindings).unwrap();
    rt
}

fn speed(rt: &mut MotionRuntime) -> f64 {
    rt.eval(r#"(speed "Puck")"#).unwrap().try_into().unwrap()
}

fn tap(rt: &mut MotionRuntime, name: &str) {
    rt.set_input(name, true).unwrap();
    rt.set_input(name, false).unwrap();
}

#[test]
fn a_press_is_new_for_one_step_however_long_it_lasts() {
    let mut rt = loaded(r#"(each-step (print (if (just-pressed "jump") "!" ".")))"#);
    steps(&mut rt, 1);
    rt.set_input("jump", true).unwrap();
    assert_eq!(steps(&mut rt, 3), "!..");
    rt.set_input("jump", false).unwrap();
    assert_eq!(steps(&mut rt, 1), ".");
    tap(&mut rt, "jump");
    assert_eq!(steps(&mut rt, 3), "!..");
}

#[test]
fn an_input_is_a_number_or_a_pair_and_nothing_else() {
    let mut rt = MotionRuntime::new();
    rt.set_input("stick", [0.5, -1.0]).unwrap();
    assert_eq!(refusal(rt.set_input("stick", "left"))[0], r#"the input "stick" cannot be "left""#);
    assert!(rt.set_input("stick", [0.0, f64::NAN]).is_err() && rt.set_input("stick", [1, 2, 3]).is_err());
    assert_eq!(refusal(rt.set_input("", 1))[0], "a name cannot be empty");
    assert_eq!(shown(&mut rt, r#"(input "stick")"#), "[0.5 -1]");
}

#[test]
fn a_press_between_two_steps_holds_for_one_whole_step() {
    // The timer inside the step must not move the time at which the binding acts.
    let mut rt = bound(
        r#"(binding "Jet" :action "go") (spawn (wait 12ms)) (each-step (when (pressed "go") (print "!")))"#,
    );
    steps(&mut rt, 1);
    tap(&mut rt, "go");
    assert_eq!(steps(&mut rt, 10), "!");
    assert_near(speed(&mut rt), 1.0, 1e-5);
}

#[test]
fn a_new_binding_gets_the_presses_for_the_coming_step_and_no_earlier_one() {
    let mut rt = bound(r#"(command "Jet" 0)"#);
    tap(&mut rt, "go");
    steps(&mut rt, 1);
    tap(&mut rt, "go");
    rt.set_source("bindings", r#"(binding "Jet" :action "go" :as :toggle)"#).unwrap();
    steps(&mut rt, 3);
    assert_near(speed(&mut rt), 3.0, 1e-5);
}

#[test]
fn a_host_uses_things() {
    let mut rt =
        bound(r#"(binding "Jet" :interactable "Lever" :actor "Ada") (on :use [e] (print (:actor e) ""))"#);
    rt.interact("Lever", None).unwrap();
    rt.interact("Lever", Some("Ada")).unwrap();
    assert_eq!(steps(&mut rt, 2), "nil Ada ");
    assert_near(speed(&mut rt), 2.0, 1e-5);
}

#[test]
fn a_binding_keeps_an_error_while_its_actuator_is_missing() {
    let mut rt = bound(r#"(binding "Jet" :name "pedal" :action "go" :as :axis)"#);
    rt.remove_source("jet");
    rt.set_input("go", 0.5).unwrap();
    steps(&mut rt, 2);
    let errors: Vec<_> = rt.binding_errors().collect();
    let [("pedal", problem)] = &errors[..] else { panic!("{errors:?}") };
    assert_eq!(parts(problem)[0], r#"this binding has no effect: there is no actuator named "Jet""#);
    assert_eq!(problem.place.as_ref().unwrap().to_string(), "bindings:1:1");

    rt.set_source("jet", JET).unwrap();
    steps(&mut rt, 2);
    assert_eq!(rt.binding_errors().count(), 0);
    assert_near(speed(&mut rt), 1.0, 1e-5);
}

#[test]
fn bindings_and_controls_are_removed_by_name_or_with_their_source() {
    let script = r#"(controls {"a" "a"}) (binding "Jet" :action "a") (binding "Jet" :name "b" :action "b")"#;
    let mut rt = bound(script);
    assert_eq!(rt.bindings().collect::<Vec<_>>(), ["binding#1", "b"]);
    assert!(rt.unbind("b") && !rt.unbind("b"));
    // A reload runs only the forms that have changed.
    rt.set_source("bindings", script).unwrap();
    assert_eq!(rt.bindings().count(), 1);
    rt.set_source("bindings", &script.replace(r#":action "b""#, r#":action "c""#)).unwrap();
    assert_eq!(rt.bindings().count(), 2);
    rt.clear_bindings();
    assert_eq!(rt.bindings().count(), 0);
    rt.remove_source("bindings");
    assert_eq!(shown(&mut rt, "(controls)"), "{}");
}

#[test]
fn channels_and_triggers_reach_the_host() {
    let mut rt = bound(
        r#"(binding "Jet" :animate [{:entity "Flame" :param "size" :from :command :scale 3}
                                    {:entity "Flame" :trigger "ignite" :on :start}])"#,
    );
    let report = rt.step();
    assert_eq!(report.events()[0].kind, "trigger");
    assert_eq!(report.events()[0].data.get("trigger"), Some(&Value::from("ignite")));
    assert_eq!(rt.channels().collect::<Vec<_>>(), [("Flame", "size", 3.0)]);
    assert_eq!(rt.channel("Flame", "colour"), None);
}

#[test]
fn inputs_and_the_states_of_bindings_are_in_the_hash_but_reading_them_is_not() {
    let plain = bound(r#"(binding "Jet" :interactable "Lever" :value 0)"#);
    let after = |change: fn(&mut MotionRuntime)| {
        let mut rt = plain.clone();
        change(&mut rt);
        steps(&mut rt, 1);
        rt.state_hash()
    };
    assert_eq!(after(|_| {}), after(|rt| drop(shown(rt, r#"(input "a")"#))));
    assert_ne!(after(|_| {}), after(|rt| rt.set_input("a", 0.1).unwrap()));
    assert_ne!(after(|_| {}), after(|rt| rt.interact("Lever", None).unwrap()));
}

/// The impulse is the sum of each step's force times its length, however soon after the start the input changes.
#[test]
fn a_force_that_follows_a_key_gives_its_exact_impulse() {
    let scene = loaded(&format!(r#"{PUCK} (bind "Puck" (force [(* 120N (input "push")) 0 0]))"#));
    for (rest, pressed) in [(0.0, 1.0), (1.0, 0.0), (1.0, -1.0), (5.0, 4.0)] {
        for (start, length) in (0..5).flat_map(|start| [1, 2, 3, 12].map(|length| (start, length))) {
            let (mut rt, mut impulse) = (scene.clone(), 0.0_f64);
            for step in 0..10 {
                let push = if (start..start + length).contains(&step) { pressed } else { rest };
                rt.set_input("push", push).unwrap();
                steps(&mut rt, 1);
                impulse += push;
            }
            let error = speed(&mut rt) - impulse.abs();
            assert!(error.abs() < 1e-9, "{rest} to {pressed} at step {start} for {length}: {error}");
        }
    }
}

#[test]
fn the_host_reads_the_inputs_that_it_and_scripts_have_set() {
    let mut rt = loaded(r#"(set-input "stick" [1 -1])"#);
    rt.set_input("jump", true).unwrap();
    assert_eq!(["stick", "jump", "unset"].map(|name| rt.input(name).to_string()), ["[1 -1]", "1", "0"]);
}
