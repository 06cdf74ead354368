//! However scopes nest and however they end, each cleanup runs once and nothing is left behind.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::{effort, frugal_runtime};
use crate::runtime::{MotionRuntime, OnError, RunOptions};
use crate::schedule::NEVER;

/// The bodies are too far apart to meet, and nothing but a script changes their speed.
const STAGE: &str = r#"
    (scene :gravity [0 0 0] :rate 50hz)
    (body "A" (ball 0.1) :mass 1kg) (body "B" (ball 0.1) :mass 1kg :at [0 0 100])
    (var promises 0) (var level 0)
    (defn promise [] (set! promises (inc promises)) (println "promised" promises) promises)
    (defn keep [promise] (println "kept" promise))
    (defn nap [] (wait 0.01s))
    (defn beat [n] (= (mod (round (/ (time) (dt))) n) 1))
    (defn brittle [] (if (beat 3) (throw :late) [1 0 0]))"#;

const INSTANTS: &[&str] = &[
    "nil",
    "(throw :now)",
    "(nap)",
    "(emit :ping)",
    r#"(remove "A")"#,
    r#"(remove "B")"#,
    "(remove (self))",
    r#"(body "A" (ball 0.1) :mass 1kg :at [0 (* 100 (random 1 1000)) 0])"#,
    r#"(stop "p")"#,
    r#"(stop "q")"#,
    "(impulse [0 0.1 0])",
];

const ACTIONS: &[&str] = &[
    "(force [1 0 0])",
    r#"(force "A" [1 0 0])"#,
    r#"(force "B" (smooth [1 0 0] 1s))"#,
    r#"(force "B" (brittle))"#,
    r#"(force "B" (* 1 (velocity "A")))"#,
    r#"(torque "B" [0 0.001 0])"#,
    r#"(spring-to "B" [0 0 101])"#,
    "(follow level 1)",
    "(let [p (promise)] (defer (keep p)))",
];

const WAITS: &[&str] = &[
    "(wait)",
    "(wait 0)",
    "(wait 0.02s)",
    "(wait 0.03s)",
    "(wait 0.2s)",
    "(wait-for :ping)",
    "(tween level 2 0.05s)",
    r#"(record "r" (speed "A"))"#,
];

const DISASTERS: &[&str] = &["(halt)", "(loop [] (recur))"];

/// Each `_` is a form as free as the whole, each `*` any form, and each `!` one that takes no time. Programs
/// outlive their makers, so they have a deadline.
const AROUND_INSTANTS: &[&str] = &[
    "(do _ _)",
    "(try _ (catch e _))",
    "(let [p (promise)] (try _ (finally (keep p) !)))",
    r#"(bind "A" _ _)"#,
    r#"(bind "B" _ _)"#,
    "(spawn (during 0.05s * *))",
    r#"(program "p" (during 0.05s * *))"#,
    r#"(program "q" (during 0.04s * *))"#,
];

/// The same, and each `?` is a form that does not wait.
const AROUND_ACTIONS: &[&str] = &["(let [p (promise)] (defer (keep p) !) _)", "(each-step ? ?)"];

const AROUND_WAITS: &[&str] = &[
    "(seq _ _ _)",
    "(par _ _)",
    "(race _ _)",
    "(during 0.03s _ _)",
    "(until (beat 3) _ _)",
    "(until (brittle) :timeout 0.03s _)",
    "(repeat 2 _ _)",
    "(forever _ (wait 0.03s))",
    "(every 0.03s _ _)",
    "(whenever (beat 2) _ _)",
    "(on :ping :busy :restart _ _)",
    "(on :ping :busy :ignore _ _)",
];

const DEPTH: u32 = 4;

/// Steps before the outermost scope is cut, and steps in which all programs and timers must then run out.
const LIFE: usize = 7;
const AFTERLIFE: usize = 30;

pub fn pick(choices: &'static [&'static str]) -> BoxedStrategy<String> {
    select(choices).prop_map(str::to_owned).boxed()
}

/// Forms that take no time, forms that do not wait, and any forms.
fn forms(depth: u32) -> [BoxedStrategy<String>; 3] {
    let instant = prop_oneof![60 => pick(INSTANTS), 1 => pick(DISASTERS)].boxed();
    let acting = prop_oneof![1 => instant.clone(), 2 => pick(ACTIONS)].boxed();
    let any = prop_oneof![2 => acting.clone(), 1 => pick(WAITS)].boxed();
    if depth == 0 {
        return [instant, acting, any];
    }
    let inner = forms(depth - 1);
    let around = |patterns: &[&'static str], freedom: usize| {
        let inner = inner.clone();
        select(patterns.to_vec()).prop_flat_map(move |pattern| {
            let piece = |piece: &str| {
                let form = piece.trim_end_matches(')');
                let closing = piece[form.len()..].to_owned();
                let form = match form {
                    "_" => inner[freedom].clone(),
                    "!" => inner[0].clone(),
                    "?" => inner[1].clone(),
                    "*" => inner[2].clone(),
                    _ => Just(form.to_owned()).boxed(),
                };
                form.prop_map(move |form| form + &closing)
            };
            pattern.split(' ').map(piece).collect::<Vec<_>>().prop_map(|pieces| pieces.join(" "))
        })
    };
    [
        prop_oneof![2 => instant, 1 => around(AROUND_INSTANTS, 0)].boxed(),
        prop_oneof![1 => acting, 1 => around(AROUND_INSTANTS, 1), 1 => around(AROUND_ACTIONS, 1)].boxed(),
        prop_oneof![
            1 => any,
            2 => around(AROUND_INSTANTS, 2),
            2 => around(AROUND_ACTIONS, 2),
            4 => around(AROUND_WAITS, 2),
        ]
        .boxed(),
    ]
}

#[derive(Clone, Copy, Debug)]
enum Ending {
    Deadline,
    HostStops,
    SourceRemoved,
    RunEnds,
}

/// Gives what was printed.
fn live_and_end(runtime: &mut MotionRuntime, forms: &str, ending: Ending) -> String {
    let mut output = String::new();
    let mut steps =
        |runtime: &mut MotionRuntime, count| (0..count).for_each(|_| output += runtime.step().output());
    let script = match ending {
        Ending::Deadline => format!("(during 0.13s {forms})"),
        _ => format!(r#"(bind "B" {forms})"#),
    };
    let mut program = None;
    match ending {
        Ending::HostStops => program = Some(runtime.run(&script, RunOptions::new()).unwrap()),
        _ => runtime.load("forms", &script, OnError::KeepGoing).unwrap(),
    }
    steps(runtime, LIFE);
    match ending {
        Ending::Deadline => {}
        Ending::HostStops => program.into_iter().for_each(|program| runtime.stop(program)),
        Ending::SourceRemoved => assert!(runtime.remove_source("forms")),
        Ending::RunEnds => runtime.finish(),
    }
    steps(runtime, AFTERLIFE);
    output
}

fn assert_nothing_is_left(runtime: &mut MotionRuntime) {
    let scene = &mut runtime.scene;
    assert_eq!(scene.actions().pool.len(), 0, "actions");
    assert!(scene.deferred().is_empty(), "cleanups");
    let schedule = scene.schedule_mut();
    assert_eq!(
        [schedule.scopes.len(), schedule.tasks.len(), schedule.task_count()],
        [0; 3],
        "scopes and tasks"
    );
    assert_eq!([schedule.programs.len(), schedule.named.len()], [0; 2], "programs");
    assert_eq!([schedule.prepare_watchers(), schedule.prepare_records()], [0; 2], "watchers and records");
    assert_eq!(schedule.next_timer(), NEVER, "timers");
    assert_eq!(schedule.bytes(), 0, "listeners, events, jobs and fibers");

    let velocities =
        |runtime: &MotionRuntime| runtime.bodies().map(|body| body.velocity()).collect::<Vec<_>>();
    let before = velocities(runtime);
    assert!(runtime.step().errors().is_empty());
    assert_eq!(velocities(runtime), before, "a load still acts");
}

fn numbers_after(label: &str, output: &str) -> Vec<u32> {
    let mut numbers: Vec<u32> =
        output.lines().filter_map(|line| line.strip_prefix(label)?.trim().parse().ok()).collect();
    numbers.sort_unstable();
    numbers
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400 * effort(),
        max_shrink_iters: 600,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn each_cleanup_runs_once_and_nothing_is_left(
        forms in proptest::collection::vec(forms(DEPTH)[2].clone(), 1..4),
        ending in select(&[Ending::Deadline, Ending::HostStops, Ending::SourceRemoved, Ending::RunEnds][..]),
    ) {
        let mut runtime = frugal_runtime();
        runtime.set_source("stage", STAGE).unwrap();
        let output = live_and_end(&mut runtime, &forms.join(" "), ending);
        prop_assert_eq!(numbers_after("kept", &output), numbers_after("promised", &output));
        assert_nothing_is_left(&mut runtime);
    }
}
