use jounce::{MotionRuntime, RunOptions, Value};

use super::support::*;

#[test]
fn a_clone_in_mid_run_goes_on_to_the_same_hash_on_another_thread() {
    let mut rt = loaded(
        r#"(ground)
           (var knocks 0)
           (body "Low" (box [1 1 1]) :at [0 0.5 0])
           (body "High" (box [1 1 1]) :at [0.2 1.6 0])
           (on :contact (set! knocks (inc knocks)))
           (bind "High" (forever (wait (* 0.3 (random))) (during 0.1s (force [(random) 0 0]))))
           (after 2s (impulse "High" [0 3 0]))"#,
    );
    steps(&mut rt, 100);
    assert_eq!(shown(&mut rt, r#"(touching "High" :with "Low")"#), "true");
    let (mut copy, midway) = (rt.clone(), rt.state_hash());
    let other = std::thread::spawn(move || (steps(&mut copy, 300), copy.state_hash()).1);
    steps(&mut rt, 300);
    assert_eq!(rt.state_hash(), other.join().unwrap());
    assert_ne!(rt.state_hash(), midway);
}

#[test]
fn each_run_has_its_own_parameters_and_variables() {
    let mut rt = MotionRuntime::new();
    for (name, start) in [("a", 1), ("b", 10)] {
        let options =
            RunOptions::new().param("start", 0).param("who", Value::record([("name", name.into())]));
        rt.run(
            "(var n start) (wait) (set! n (inc n)) (println (:name who) n)",
            options.param("start", start),
        )
        .unwrap();
    }
    assert_eq!(steps(&mut rt, 2), "a 2\nb 11\n");
    assert!(rt.eval("n").is_err());
    assert_eq!(
        refusal(rt.run("1", RunOptions::new().param("a b", 1)))[0],
        r#""a b" cannot be a name in a script"#
    );
}

#[test]
fn stop_cuts_a_program_and_its_handle_never_names_another() {
    let mut rt = loaded(PUCK);
    let start = |rt: &mut MotionRuntime| {
        rt.run(r#"(defer (println "cut")) (force [2 0 0])"#, RunOptions::new().target("Puck")).unwrap()
    };
    let first = start(&mut rt);
    steps(&mut rt, 60);
    assert_eq!((rt.target_of(first), rt.is_idle()), (Some("Puck"), false));
    rt.stop(first);
    assert_eq!(steps(&mut rt, 60), "cut\n");
    assert_near(rt.body("Puck").unwrap().velocity()[0], 1.0, 1e-4);
    let second = start(&mut rt);
    rt.stop(first);
    assert_eq!((rt.is_running(first), rt.target_of(first), rt.is_running(second)), (false, None, true));
}

#[test]
fn an_unknown_target_is_reported_with_the_nearest_name() {
    let mut rt = loaded(PUCK);
    let program = rt.run("(wait 1s)", RunOptions::new().target("Puk")).unwrap();
    assert!(!rt.is_running(program));
    let expected = [r#"there is no body named "Puk""#, "(wait 1s)", r#"did you mean "Puck"?"#];
    assert_eq!(parts(&rt.step().errors()[0]), expected);
}

#[test]
fn the_hosts_seed_and_rate_override_a_scripts() {
    let draw = |seed| {
        let mut rt = MotionRuntime::new();
        rt.set_seed(seed);
        rt.set_rate(50).unwrap();
        rt.set_source("scene", "(scene :seed 9 :rate 240hz) (println (random))").unwrap();
        let output = steps(&mut rt, 5);
        assert_eq!((rt.dt(), rt.time()), (0.02, 0.1));
        assert_eq!(refusal(rt.set_rate(60))[0], "the rate can be set only at time 0");
        output
    };
    assert_eq!(draw(1), draw(1));
    assert_ne!(draw(1), draw(2));
    assert_eq!(refusal(MotionRuntime::new().set_rate(0))[0], "the rate cannot be 0");
}

#[test]
fn events_go_in_and_come_out() {
    let mut rt = loaded("(on :ping [e] (wait 5ms) (emit :pong {:n (inc (:n e 0))}))");
    rt.emit("ping", Value::record([("n", 4.into()), ("type", "other".into())])).unwrap();
    rt.emit("ping", ()).unwrap();
    let report = rt.step();
    let events: Vec<_> =
        report.events().iter().map(|event| (&*event.kind, event.data.to_string(), event.time)).collect();
    assert_eq!(events, [5, 1].map(|n| ("pong", format!("{{:type :pong :n {n}}}"), 0.005)));
    assert!(rt.step().events().is_empty());
    assert_eq!(refusal(rt.emit("ping", 1))[0], "an event's data must be a map");
    assert_eq!(refusal(rt.emit(":ping", ()))[0], r#"":ping" cannot be a keyword's name"#);
}

#[test]
fn forms_may_be_data() {
    let (mut rt, name) = (MotionRuntime::new(), "a\") (halt) (\"\n");
    let body =
        Value::form("body", [name.into(), Value::form("ball", [1.into()]), Value::keyword("mass"), 2.into()]);
    rt.set_source("scene", &[Value::form("def", [Value::symbol("push"), [6, 0, 0].into()]), body]).unwrap();
    rt.run(&Value::form("impulse", [Value::symbol("push")]), RunOptions::new().target(name)).unwrap();
    assert_near(rt.body(name).unwrap().velocity()[0], 3.0, 1e-5);

    let unwritable =
        [Value::symbol("a b"), Value::symbol("nil"), Value::symbol("1"), Value::keyword(""), f64::NAN.into()];
    for form in unwritable {
        assert!(refusal(rt.run(&Value::form("list", [form]), RunOptions::new()))[0].contains("cannot be"));
    }
}

#[test]
fn a_handle_from_another_runtime_or_an_undone_future_names_nothing() {
    let start = |rt: &mut MotionRuntime, text| rt.run(text, RunOptions::new().target("Puck")).unwrap();
    let (mut rt, foreign) = (loaded(PUCK), start(&mut loaded(PUCK), "(wait 1s)"));
    let snapshot = rt.snapshot();
    let undone = start(&mut rt, "(wait 2s)");
    rt.restore(&snapshot);
    let present = start(&mut rt, "(wait 3s)");
    for stale in [foreign, undone] {
        assert_eq!((rt.is_running(stale), rt.target_of(stale), stale == present), (false, None, false));
        rt.stop(stale);
    }
    assert!(rt.is_running(present) && rt.clone().is_running(present));
}

#[test]
fn a_run_from_a_file_has_its_name_in_errors_and_reads_beside_it() {
    let mut rt = MotionRuntime::new();
    rt.set_loader(|path| Ok(format!("{path:?}").into_bytes()));
    let text = r#"(print (read-data "near.json"))"#;
    for folder in ["doors", "lifts"] {
        rt.run(text, RunOptions::new().file(format!("{folder}/main.jnc"))).unwrap();
        assert_eq!(rt.take_report().output(), format!("{folder}/near.json"));
    }
    let error = rt.run("\n (nonsense)", RunOptions::new().file("doors/main.jnc")).unwrap_err();
    assert!(error.to_string().starts_with("doors/main.jnc:2:3: error"), "{error}");
}

#[test]
fn removing_a_group_ends_what_it_spawned_and_made_and_a_take_repeats_that() {
    let mut rt = MotionRuntime::new();
    let text = "(body name (ball 1) :gravity-scale 0 :at [x 0 0]) (spawn (defer (print name)) (wait 9s))";
    for (name, x) in [("a", 0), ("b", 5)] {
        rt.run(text, RunOptions::new().group(name).param("name", name).param("x", x)).unwrap();
    }
    steps(&mut rt, 3);
    assert!(rt.remove_group("a") && !rt.remove_group("a"));
    assert_eq!(steps(&mut rt, 3), "a");
    assert!(rt.body("a").is_none() && rt.body("b").is_some());
    assert_eq!(rt.programs().len(), 1);

    let take = jounce::Take::from_json("take.json", &rt.take().unwrap().to_json()).unwrap();
    let mut again = MotionRuntime::new();
    again.load_take(&take).unwrap();
    again.seek(take.length()).unwrap();
    assert_eq!(again.state_hash(), rt.state_hash());
}
