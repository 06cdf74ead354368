use jounce::{Limits, MotionRuntime, RunOptions};

use super::support::*;

/// Passes a limit, bare and inside `try`, and checks that the scene goes on as one that never did.
#[track_caller]
fn assert_limit(lower: fn(&mut Limits), script: &str, expected: [&str; 3]) {
    let scene = format!(r#"{PUCK} (force "Puck" [1 0 0]) (defn deeper [n] (+ 1 (deeper n)))"#);
    let mut rt = loaded(&scene);
    let mut limits = rt.limits();
    lower(&mut limits);
    rt.set_limits(limits);
    let mut untouched = rt.clone();

    assert_eq!(refusal(rt.eval(script)), expected);
    assert_eq!(refusal(rt.eval(&format!("(try {script} (catch e :swallowed))")))[0], expected[0]);
    steps(&mut rt, 120);
    steps(&mut untouched, 120);
    assert_eq!(rt.state_hash(), untouched.state_hash());
    assert_eq!(shown(&mut rt, r#"(round (speed "Puck"))"#), "1");
}

fn raise(field: &str) -> String {
    format!("raise the limit with `--max-{}` or `Limits::{field}`", field.replace('_', "-"))
}

#[test]
fn an_endless_loop() {
    let hint = format!("a loop in which no time passes needs a `(wait)`; or {}", raise("instructions"));
    let expected = ["this passes the limit of 100,000 instructions in one step", "(while true 1)", &hint];
    assert_limit(|limits| limits.instructions = 100_000, "(while true 1)", expected);
}

#[test]
fn endless_recursion() {
    let hint = format!("check that the recursion ends, or {}", raise("call_depth"));
    assert_limit(
        |_| {},
        "(deeper 0)",
        ["this passes the limit of 100,000 calls in progress", "(deeper n)", &hint],
    );
}

#[test]
fn a_huge_range() {
    let expected = ["this passes the limit of 1 GiB of script memory", "(range 1e12)", &raise("memory")];
    assert_limit(|_| {}, "(range 1e12)", expected);
}

#[test]
fn a_hundred_thousand_open_brackets() {
    let hint = format!("look for brackets left open, or {}", raise("nesting"));
    let expected = ["forms nest deeper than the nesting limit of 500", "(", &hint];
    assert_limit(|_| {}, &"(".repeat(100_000), expected);
}

#[test]
fn memory() {
    let expected = ["this passes the limit of 4 MiB of script memory", "(str s s)", &raise("memory")];
    assert_limit(|limits| limits.memory = 4 << 20, r#"(loop [s "x"] (recur (str s s)))"#, expected);
}

#[test]
fn tasks() {
    let expected = ["this passes the limit of 50 tasks", "(fork)", &raise("tasks")];
    assert_limit(|limits| limits.tasks = 50, "((fn fork [] (par (fork))))", expected);
}

#[test]
fn a_loop_that_spawns_ends_at_the_limit_on_tasks() {
    let mut rt = MotionRuntime::new();
    let mut limits = rt.limits();
    limits.tasks = 50;
    rt.set_limits(limits);
    rt.eval(r#"(var made 0) (program "first" (wait 1s))"#).unwrap();
    let flood = "(dotimes [i 100] (spawn (wait 1s)) (set! made (inc made)))";
    assert_eq!(
        refusal(rt.eval(flood)),
        ["this passes the limit of 50 tasks", "(spawn (wait 1s))", &raise("tasks")]
    );
    // The loop and "first" are the other two.
    assert_eq!(shown(&mut rt, "made"), "48");
    // A program that replaces another needs no room.
    assert_eq!(shown(&mut rt, r#"(running? (program "first" (wait 2s)))"#), "true");
}

#[test]
fn bodies() {
    let expected =
        ["this passes the limit of 1 body or soft-body vertex", "(body (ball 1))", &raise("bodies")];
    assert_limit(|limits| limits.bodies = 1, "(body (ball 1))", expected);
}

#[test]
fn the_size_of_a_source() {
    let expected = ["this passes the limit of 1 KiB in a file", "", &raise("file_size")];
    assert_limit(|limits| limits.file_size = 1024, &"1 ".repeat(600), expected);
}

#[test]
fn the_size_of_a_used_file() {
    let mut rt = MotionRuntime::new();
    rt.set_loader(|_| Ok(vec![b' '; (64 << 20) + 1]));
    let [message, place, hint] = refusal(rt.set_source("main", r#"(use "big.jnc")"#));
    assert_eq!([message, hint], ["this passes the limit of 64 MiB in a file", &raise("file_size")]);
    assert!(place.contains("big.jnc"));
}

const DEEP: &str = "(reduce (fn [inner _] [inner]) [] (range 600))";

#[test]
fn the_nesting_of_data_when_printed_or_compared() {
    for script in [format!("(str {DEEP})"), format!("(= {DEEP} {DEEP})")] {
        assert_limit(
            |_| {},
            &script,
            ["this passes the limit of 500 levels of nesting", &script, &raise("nesting")],
        );
    }
}

#[test]
fn a_value_for_the_host_is_bounded_in_depth_and_size() {
    let mut rt = MotionRuntime::new();
    assert_eq!(
        refusal(rt.eval(DEEP)),
        ["this passes the limit of 500 levels of nesting", DEEP, &raise("nesting")]
    );
    let mut limits = rt.limits();
    (limits.nesting, limits.memory) = (1000, 4 << 20);
    rt.set_limits(limits);
    assert_eq!(refusal(rt.eval(DEEP))[0], "a value for a host, or from one, can nest at most 500 deep");
    let shared = "(reduce (fn [half _] [half half]) [] (range 60))";
    assert_eq!(refusal(rt.eval(shared))[0], "this passes the limit of 4 MiB of script memory");

    rt.eval(&format!("(emit :big {{:data {shared}}})")).unwrap();
    let report = rt.take_report();
    assert!(report.events().is_empty());
    assert!(report.warnings()[0].message.starts_with("the host does not get this event: "));
}

#[test]
fn a_runaway_in_a_step_ends_its_program_alone() {
    let mut rt = loaded(PUCK);
    let mut limits = rt.limits();
    limits.instructions = 100_000;
    rt.set_limits(limits);
    let runaway = rt.run("(wait) (while true 1)", RunOptions::new()).unwrap();
    let push = rt.run("(force [1 0 0])", RunOptions::new().target("Puck")).unwrap();
    assert_eq!((0..120).map(|_| rt.step().errors().len()).sum::<usize>(), 1);
    assert!(!rt.is_running(runaway) && rt.is_running(push));
    assert_near(rt.body("Puck").unwrap().velocity()[0], 1.0, 1e-4);
}

#[test]
fn a_scene_goes_on_around_a_crowd_that_is_frozen() {
    let mut rt = loaded(
        r#"(dotimes [i 1000] (body (ball 5) :at [(* 1mm i) 0 0] :tags [:crowd]))
           (body "Stone" (ball 0.1) :at [100 0 0])"#,
    );
    let errors: Vec<String> =
        (0..120).flat_map(|_| rt.step().errors().to_vec()).map(|it| it.message).collect();
    assert_eq!(errors.len(), 1, "{errors:?}");
    assert!(errors[0].contains("and 999 other bodies overlap"), "{errors:?}");
    assert_eq!(shown(&mut rt, "(apply max (map speed (bodies :tag :crowd)))"), "0");
    assert_near(rt.eval(r#"(height "Stone")"#).unwrap().try_into().unwrap(), -4.905, 1e-9);
}
