use jounce::{MotionRuntime, RunOptions, Value};

use super::support::*;

#[test]
fn eval_gives_the_last_value_and_keeps_definitions() {
    let mut rt = MotionRuntime::new();
    assert_eq!(shown(&mut rt, "(def side 30cm) (* 10 side)"), "3");
    assert_eq!(shown(&mut rt, "[side]"), "[0.3]");
    assert_eq!(rt.eval("").unwrap(), Value::Nil);
    assert_eq!(rt.time(), 0.0);
}

#[test]
fn an_error_is_returned_with_its_place_and_not_reported() {
    let mut rt = loaded("(defn half [n]\n  (/ n 2))");
    let error = rt.eval("(inc (half (first [:a])))").unwrap_err();
    let problem = &error.problems()[0];
    let place = problem.place.as_ref().unwrap();
    assert_eq!((place.file(), place.line(), place.column(), place.text()), ("scene", 2, 6, "n"));
    assert_eq!((problem.calls[0].file(), problem.calls[0].label()), ("eval", Some("`half`")));
    assert_eq!((problem.is_warning, problem.time), (false, Some(0.0)));
    assert!(error.to_string().starts_with("scene:2:6: error: "), "{error}");
    steps(&mut rt, 1);
}

#[test]
fn the_error_of_a_spawned_program_is_reported_and_not_returned() {
    let mut rt = MotionRuntime::new();
    assert_eq!(shown(&mut rt, r#"(spawn (throw "late")) 1"#), "1");
    assert_eq!(rt.take_report().errors().len(), 1);
}

#[test]
fn eval_refuses_what_takes_time_and_leaves_nothing_running() {
    let push = r#"(force "Puck" [1 0 0])"#;
    let spawning = format!("(spawn {push}) (after 1s 2)");
    for (script, place) in [("1 (wait 1s)", "(wait 1s)"), (push, push), (&spawning, "(after 1s 2)")] {
        let mut rt = loaded(PUCK);
        let hint = "start forms that wait or last with `run`, or put them inside `(spawn …)`";
        assert_eq!(
            refusal(rt.eval(script)),
            ["this takes time, but the host wants its value at once", place, hint]
        );
        steps(&mut rt, 120);
        assert!(rt.is_idle());
        assert_eq!(rt.body("Puck").unwrap().velocity(), [0.0; 3]);
    }
}

#[test]
fn what_eval_defers_runs_as_it_ends() {
    let mut rt = MotionRuntime::new();
    assert_eq!(shown(&mut rt, r#"(defer (println "last")) (println "first") 7"#), "7");
    assert_eq!(rt.take_report().output(), "first\nlast\n");
}

#[test]
fn asking_changes_no_later_hash_name_or_random_number() {
    let hashes = [false, true].map(|asks| {
        let mut rt = loaded(&format!("{PUCK} (var seen []) (defn draw [] (random))"));
        for _ in 0..20 {
            if asks {
                rt.eval(r#"(+ (random) (speed "Puck"))"#).unwrap();
                rt.call("draw", &[]).unwrap();
                rt.eval("(wait 1s)").unwrap_err();
            }
            let script =
                "(set! seen (conj seen (random) (str (spawn 1)))) (during 0.1s (force [(random) 0 0]))";
            rt.run(script, RunOptions::new().target("Puck")).unwrap();
            steps(&mut rt, 2);
        }
        rt.state_hash()
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn call_passes_values_as_data() {
    let mut rt = loaded("(defn pair [a b] [b a])");
    let form = Value::form("halt", []);
    assert_eq!(rt.call("pair", &[form.clone(), 1.into()]).unwrap(), Value::Vector(vec![1.into(), form]));
    assert_eq!(rt.call("max", &[1.into(), 4.into()]).unwrap(), 4.into());
    assert!(refusal(rt.call("pair", &[]))[0].contains("`pair` takes 2"));
    assert_eq!(refusal(rt.call("piar", &[]))[1], "piar");
    assert_eq!(refusal(rt.call("halt) (+", &[]))[0], r#""halt) (+" cannot be a name in a script"#);
    rt.set_source("scene", "(defn pair [a b] a)").unwrap();
    assert_eq!(rt.call("pair", &[1.into(), 2.into()]).unwrap(), 1.into());
}

#[test]
fn a_parameter_is_set_before_its_source_loads_or_after() {
    const SOURCE: &str = "(param gain 1 :range [0 10]) (def fixed 3) (defn out [] (* 2 gain))";
    let mut rt = MotionRuntime::new();
    rt.set_param("gain", 4).unwrap();
    rt.set_source("scene", SOURCE).unwrap();
    assert_eq!(shown(&mut rt, "(out)"), "8");
    rt.set_param("gain", 5).unwrap();

    let range =
        ["`gain` is 11, which is outside its range", "", "give it a value from 0 to 10, or widen the range"];
    assert_eq!(refusal(rt.set_param("gain", 11)), range);
    assert_eq!(refusal(rt.set_param("gain", "high"))[0], "`gain` is a number, but has been set to a string");
    assert_eq!(refusal(rt.set_param("fixed", 1))[0], "`fixed` is not a parameter");
    assert_eq!(shown(&mut rt, "(out)"), "10");
    rt.set_source("scene", SOURCE).unwrap();
    assert_eq!(shown(&mut rt, "(out)"), "10");
}

#[test]
fn questions_that_only_read_and_inputs_that_stay_are_not_even_journalled() {
    let mut rt = loaded(PUCK);
    assert_no_leak(|time| {
        rt.eval(&format!(r#"[(speed "Puck") "text {time}"]"#)).unwrap();
        rt.call("str", &[time.into()]).unwrap();
        rt.eval(["(throw 1)", "(unknown)"][time % 2]).unwrap_err();
        rt.set_input("lever", 0.5).unwrap();
    });
}

#[test]
fn an_error_about_a_thing_has_its_place_after_the_code_that_made_it_is_collected() {
    let vase = "(body (ball 1) :at [0 2 0] :fragile 1Ns)";
    for is_source in [true, false] {
        let mut rt = loaded("(ground)");
        let mut limits = rt.limits();
        limits.bodies = 5;
        rt.set_limits(limits);
        if is_source {
            rt.set_source("vase", vase).unwrap()
        } else {
            drop(rt.eval(vase).unwrap())
        }
        (0..200).for_each(|_| drop(rt.eval("(count (range 1000))").unwrap()));
        let errors: Vec<_> = (0..120).flat_map(|_| rt.step().errors().to_vec()).collect();
        assert_eq!(errors[0].place.as_ref().map(|place| place.text()), Some(vase));
    }
}

#[test]
fn thousands_of_questions_leak_nothing() {
    let mut rt = without_journal(loaded(PUCK));
    assert_no_leak(|time| {
        rt.eval(&format!(r#"(defer 1) [(speed "Puck") "text {time}"]"#)).unwrap();
        rt.call("str", &[time.into()]).unwrap();
    });
}

#[test]
fn thousands_of_failed_questions_leak_nothing() {
    let mut rt = without_journal(loaded(PUCK));
    assert_no_leak(|time| {
        rt.eval(["(wait 1000s)", "(throw 1)", "(unknown)", r#"(force "Puck" [1 0 0])"#][time % 4])
            .unwrap_err();
        rt.step();
    });
}
