//! Generated programs must give the same with every fast path on, and with every one off.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::MotionRuntime;
use super::generated_tests::scopes::pick;
use crate::lang::fast_paths;

fn call(heads: &'static [&'static str], arguments: Vec<BoxedStrategy<String>>) -> BoxedStrategy<String> {
    (pick(heads), arguments).prop_map(|(head, arguments)| format!("({head} {})", arguments.join(" "))).boxed()
}

const LOOPS: &[&str] = &[
    "(if (< turn end) (recur (inc turn) end NEXT) (- a b))",
    "(if (>= turn end) (+ a turn) (recur (+ turn 0.75) (- end 0.5) NEXT))",
    "(if (> turn -2) (recur (- turn 0.7) end NEXT) (* b turn))",
    "(if (< turn end) (recur (inc turn) (if (< turn 2) end odd) NEXT) turn)",
    "(if (<= end turn) (+ a end) (recur turn (dec end) NEXT))",
];

/// The next values of a loop's `a` and `b`, each of which may need the other's last.
const RECURRENCES: &[&str] = &[
    "b a",
    "(+ a b) (- a b)",
    "a (+ (* b 0.5) b)",
    "(* a turn) b",
    "b (if (< a b) a (/ a 2))",
    "a (and b (- a 1))",
];

/// Numbers, vectors and tests. `odd` is a number in all tasks but one.
fn expressions(depth: u32) -> [BoxedStrategy<String>; 3] {
    let number = pick(&[
        "0.5",
        "3",
        "i",
        "k",
        "shared",
        "own",
        "h",
        "s",
        "s",
        "i",
        "odd",
        "(time)",
        "(dt)",
        "(:gain kit)",
        "(nth aim 1)",
        "(tally)",
        "(:hp me)",
        "(get (self) :hp)",
        "(:hp peer 0)",
    ]);
    let vector = pick(&[
        "[1 -2 0.5]",
        "aim",
        "p",
        "v",
        "p",
        "v",
        "(:bias kit)",
        "(:push me)",
        "(position peer)",
        "(once (position))",
    ]);
    if depth == 0 {
        let test = call(&["<", ">", "<=", ">="], vec![number.clone(), number.clone()]);
        return [number, vector, test];
    }
    let [n, v, t] = expressions(depth - 1);
    let number = prop_oneof![
        number,
        call(&["+", "-", "*", "/"], vec![n.clone(), n.clone()]),
        call(&["+", "*"], vec![n.clone(), n.clone(), n.clone()]),
        call(&["x", "y", "z", "length"], vec![v.clone()]),
        call(&["abs", "sin", "floor", "-", "integral", "derivative", "several"], vec![n.clone()]),
        call(&["min", "max", "mod", "quot", "several"], vec![n.clone(), n.clone()]),
        call(&["clamp", "lerp", "several"], vec![n.clone(), n.clone(), n.clone()]),
        n.clone().prop_map(|error| format!("(pid {error} :p 2 :i own :d 0.1 :limit 4)")),
        n.clone().prop_map(|error| format!("(pid {error} :p 2 :i 3)")),
        n.clone()
            .prop_map(|error| format!("(pid {error} :p 2 :i 3 :d 0.1 :key (mod (floor (* 40 (time))) 2))")),
        call(
            &["keyed", "unkeyed"],
            vec![n.clone(), pick(&["i", "3", "(* 50 (time))", "(- (* 50 (time)) i)"])]
        ),
        call(&["if"], vec![t.clone(), n.clone(), n.clone()]),
        call(&["blend", "descend", "renamed"], vec![n.clone(), n.clone()]),
        (pick(LOOPS), pick(RECURRENCES), n.clone(), n.clone()).prop_map(|(body, next, a, b)| {
            format!("(loop [turn 0 end 3 a {a} b {b}] {})", body.replace("NEXT", &next))
        }),
    ];
    let vector = prop_oneof![
        vector,
        call(&["+", "-"], vec![v.clone(), v.clone()]),
        call(&["*", "/"], vec![v.clone(), n.clone()]),
        call(&["*"], vec![n.clone(), v.clone()]),
        call(&["cross", "*", "blend"], vec![v.clone(), v.clone()]),
        call(&["normalize", "-", "integral", "to-local"], vec![v.clone()]),
        call(&["clamp-length", "smooth"], vec![v.clone(), n.clone()]),
        [n.clone(), n.clone(), n.clone()].prop_map(|parts| format!("[{}]", parts.join(" "))),
        call(&["if"], vec![t.clone(), v.clone(), v]),
    ];
    let test = prop_oneof![
        call(&["pos?", "number?"], vec![n.clone()]),
        call(&["<", "< 0.5", ">= 3"], vec![n.clone(), n.clone()]),
        call(&["<"], vec![n.clone(), n.clone(), n.clone()]),
        call(&["<", ">=", "=", "not="], vec![n.clone(), n]),
        call(&["and", "or"], vec![t.clone(), t.clone()]),
        call(&["not"], vec![t]),
    ];
    [number.boxed(), vector.boxed(), test.boxed()]
}

/// Each of the sensors is a name, read afresh where the expression is.
fn sensing(expression: String) -> String {
    format!("(let [p (position) v (velocity) h (height) s (speed)] {expression})")
}

/// What each body runs. `FIRST` and `SECOND` are vectors, and `TEST` is a test.
const BEHAVIOURS: &[&str] = &[
    "(during (+ 0.03 (* 0.005 (mod i 3))) (force FIRST) (force SECOND)) (until TEST :timeout 0.04s)",
    "(during 0.09s (force FIRST :at [0 0.1 0]) (torque SECOND) (whenever TEST (force aim)))",
    "(during 0.09s (each-step (set! own (+ (* 0.5 own) (speed))) (if TEST (force FIRST) (torque SECOND))))",
    "(during 0.09s (force aim) (each-step (when TEST (force FIRST) (set! own (inc own))) (force peer SECOND)))",
    "(during 0.09s (each-step (var push FIRST) (when TEST (set! push SECOND)) (dotimes [_ (mod i 3)] (force push))))",
    "(during 0.09s (each-step (when TEST (set! common (* 0.9 common))) (force (* common FIRST))))",
    "(during 0.09s (each-step (force FIRST) (when (and TEST (= i 11)) (remove peer))))",
    "(during (+ 0.12 (* 0.02 (mod i 4))) (force FIRST) (each-step (force SECOND) (when TEST (torque aim))))",
    "(during 0.09s (each-step (shove FIRST) (when TEST (impulse [0 0.01 0]) (shove SECOND))))",
    "(during 0.09s (force (:push me)) (torque (get peer :push [0 0 0])) (force FIRST))",
    "(during 0.09s (force FIRST) (each-step (force SECOND) (when TEST (update-data :hp + 1))))",
    "(during 0.09s (until (not (exists peer)) (force (- (position peer) FIRST))) (whenever (exists peer) (force SECOND)))",
    "(during 0.09s (each-step (force FIRST) (when (and TEST (= i 9)) (remove me) (set! own 0) (force SECOND))))",
];

/// What disturbs them.
const ASIDES: &[&str] = &[
    "nil",
    "(every 0.03s (set! shared (* 0.9 shared)))",
    r#"(after 0.05s (remove "5"))"#,
    r#"(after 0.055s (remove "5"))"#,
    r#"(every 0.03s (doseq [b (bodies)] (set-data b :push [(time) 1 0]) (update-data b :hp * 0.9)))"#,
    r#"(bind "3" (each-step (when (> (time) 0.045) (remove "8") (remove "3"))))"#,
    r#"(every 0.04s (println (why "3")))"#,
    r#"(force "2" [(random) 0 0])"#,
    r#"(force "2" [(set! shared (* 0.99 shared)) 0 0])"#,
    r#"(after 0.035s (println (imagine (wait 0.03s) (position "4"))))"#,
    r#"(bind "4" (each-step (let [push (blend (speed) shared)] (force [push 0 0]) (emit :push {:by push}))))
       (on :push [e] (set! shared (blend (:by e) 1)))"#,
];

fn scene() -> impl Strategy<Value = String> {
    let [_, vector, test] = expressions(2);
    let parts = [vector.clone(), vector, test].map(|part| part.prop_map(sensing));
    let shape =
        (pick(BEHAVIOURS), pick(ASIDES), pick(&["13", "70"]), pick(&[":six", "2", "[1 1 1]"]), any::<bool>());
    (parts, shape).prop_map(|([first, second, test], (behaviour, aside, count, odd, is_aside_first))| {
        let behaviour = behaviour.replace("FIRST", &first).replace("SECOND", &second).replace("TEST", &test);
        let (before, after) = if is_aside_first { (&*aside, "") } else { ("", &*aside) };
        format!(
            "(scene :rate 100hz) (var shared 2) (def k 1.5)
             (defn blend [a b] (+ (* a 0.25) b))
             (defn descend [a b] ((fn down [n] (if (= n 0) a (blend (down (dec n)) b))) (if (= a 3) 60 3)))
             (defn several ([a] (several a 2)) ([a b] (if (< a b) (smooth a 0.1) b)) ([a b & more] (+ a (count more))))
             (defn renamed [a b] (let [c a] (loop [d b n 2] (let [e d] (if (and (< 0 n 3) (or (> c e) n)) (recur (- c e) (dec n)) e)))))
             (defn keyed [a skip] (loop [n 0 sum 0] (if (< n 3) (recur (inc n) (if (= n (floor skip)) sum (+ sum (integral (+ a n) :key n)))) sum)))
             (defn unkeyed [a skip] (loop [n 0 sum 0] (if (< n 3) (recur (inc n) (if (= n (floor skip)) sum (+ sum (integral (+ a n))))) sum)))
             (defn shove [push] (force (* (integral 1) push)))
             (doseq [i (range {count})] (body (str i) (ball 0.1) :at [i (mod i 4) 0] :data {{:hp i :push [0 i 0]}}))
             {before}
             (let []
               (var common 1)
               (let [patrol (fn [i aim odd kit peer tally me]
                 (var own i)
                 (forever
                   (try {behaviour} (catch e (set! shared (inc shared)) (println i (time) (:message e))))
                   (set! own (- 4 own))
                   (impulse [0 0.1 0])
                   (println own common)
                   (wait 0.01s)))]
               (doseq [i (range {count})]
                 (let [peer (str (mod (inc i) {count})) tally (if (< i 9) (fn [] 1) (fn [] common))]
                   (spawn (bind (str i) (patrol i [1 i -1] (if (= i 6) {odd} 2) {{:gain i :bias [0 i 1]}} peer tally (self))))))))
             {after}"
        )
    })
}

/// What each step printed and reported, what acted in it, and the hash that it left.
fn run(scene: &str, has_fast_paths: bool) -> Option<Vec<String>> {
    let mut runtime = MotionRuntime::new();
    fast_paths::ARE_ON.set(has_fast_paths);
    let log = runtime.set_source("scene", scene).ok().map(|()| {
        let step = |index| {
            // Batches that were kept for one future must not serve another.
            if index == 7 && has_fast_paths {
                let snapshot = runtime.snapshot();
                drop([runtime.step(), runtime.step()]);
                runtime.restore(&snapshot);
            }
            let (report, mut loads) = (runtime.step(), Vec::new());
            runtime.scene.ledgers().each_applied(runtime.scene.actions(), &runtime.physics, |load| {
                loads.push(format!("{:?} {}", load.body, load.force));
            });
            loads.sort();
            let errors: Vec<_> = report.errors().iter().map(|error| &error.message).collect();
            format!("{} {errors:?} {loads:?} {}", report.output(), runtime.state_hash())
        };
        (0..20).map(step).collect()
    });
    fast_paths::ARE_ON.set(true);
    log
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        max_global_rejects: 5000,
        max_shrink_iters: 50,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_fast_paths_change_nothing(scene in scene()) {
        let fast = run(&scene, true);
        // The load-time check refuses those that add a length to a speed.
        prop_assume!(fast.is_some());
        prop_assert_eq!(fast, run(&scene, false));
    }
}
