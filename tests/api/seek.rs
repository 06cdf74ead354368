//! Seeking: the past is exact, the future repeats until an edit drops it, and history keeps to its budget.

use jounce::{MotionRuntime, RunOptions};

use super::examples::{paths, run_to, started};

const PUCK: &str = r#"(scene :gravity [0 0 0]) (body "Puck" (ball 0.1) :mass 1kg)"#;

fn keeping(bytes: usize, text: &str) -> MotionRuntime {
    let mut runtime = MotionRuntime::new();
    runtime.keep_history(bytes);
    runtime.set_source("scene", text).unwrap();
    runtime
}

fn speed(runtime: &mut MotionRuntime) -> f64 {
    runtime.eval(r#"(speed "Puck")"#).unwrap().try_into().unwrap()
}

#[test]
fn every_example_seeks_to_random_steps_and_goes_on_to_the_same_hash() {
    let mut seed = 2026_u64;
    for path in paths() {
        let mut runtime = started(&path);
        runtime.keep_history(256 << 20);
        let mut hashes = vec![runtime.state_hash()];
        while runtime.time() < 2.0 {
            runtime.step();
            hashes.push(runtime.state_hash());
        }
        for _ in 0..2 {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            let step = (seed >> 33) as usize % hashes.len();
            runtime.seek(step as f64 * runtime.dt()).unwrap();
            assert_eq!(runtime.state_hash(), hashes[step], "step {step} of {}", path.display());
        }
        assert_eq!(Some(&run_to(&mut runtime, 2.0)), hashes.last(), "{}", path.display());
    }
}

#[test]
fn later_edits_come_again_with_any_budget_until_a_new_one_drops_them() {
    for budget in [0, 1, 256 << 20] {
        let mut runtime = keeping(budget, PUCK);
        runtime.seek(2.0).unwrap();
        speed(&mut runtime);
        let push = r#"(during 2s (force "Puck" [1 0 0])) (println "done")"#;
        let push = runtime.run(push, RunOptions::new()).unwrap();
        let end = run_to(&mut runtime, 5.0);

        runtime.seek(1.0).unwrap();
        assert_eq!((speed(&mut runtime), runtime.is_running(push)), (0.0, false));
        runtime.seek(3.0).unwrap();
        assert!(runtime.is_running(push) && (speed(&mut runtime) - 1.0).abs() < 1e-4);
        runtime.seek(0.0).unwrap();
        let printed: String = (0..600).map(|_| runtime.step().output().to_owned()).collect();
        assert_eq!((runtime.state_hash(), &*printed), (end, "done\n"));

        runtime.seek(1.0).unwrap();
        runtime.eval(r#"(impulse "Puck" [0 5 0])"#).unwrap();
        for time in [5.0, 1.0, 4.0] {
            runtime.seek(time).unwrap();
            assert!((speed(&mut runtime) - 5.0).abs() < 1e-4);
        }
    }
}

#[test]
fn a_question_that_fails_or_only_prints_keeps_the_future() {
    for budget in [0, 256 << 20] {
        let mut runtime = keeping(budget, PUCK);
        runtime.seek(2.0).unwrap();
        runtime.eval(r#"(impulse "Puck" [1 0 0])"#).unwrap();
        let end = run_to(&mut runtime, 3.0);
        runtime.seek(1.0).unwrap();
        runtime.eval("(println 1)").unwrap();
        runtime.eval(r#"(impulse "Puck" [0 5 0]) (impulse "Pukc" [1 0 0])"#).unwrap_err();
        assert_eq!((speed(&mut runtime), runtime.take_report().output()), (0.0, "1\n"));
        assert_eq!(run_to(&mut runtime, 3.0), end);
    }
}

#[test]
fn a_bad_time_and_a_hosts_world_are_refused() {
    for time in [-1.0, f64::NAN, f64::INFINITY] {
        assert!(MotionRuntime::new().seek(time).unwrap_err().to_string().contains("cannot seek to"));
    }
    assert!(MotionRuntime::for_host_world().seek(0.0).unwrap_err().to_string().contains("no `HostWorld`"));
}

#[test]
fn history_fills_its_budget_and_no_more_by_the_allocators_count() {
    const BUDGET: usize = 4 << 20;
    let scenes = [
        "(doseq [i (range 150)] (spawn (bind (body (ball 0.1) :at [i 0 0]) (force [0 9.81 0]))))",
        "(ground) (doseq [i (range 5) j (range 3) k (range 5)] (body (box [1 1 1]) :at [i (+ j 0.5) k]))",
        r#"(cloth "Flag" :at [0 2 0]) (ground)"#,
    ];
    let shares = scenes.map(|scene| {
        let mut runtime = keeping(BUDGET, &format!("(scene :rate 10hz) {scene}"));
        runtime.seek(45.0).unwrap();
        -allocation_counter::measure(|| runtime.keep_history(0)).bytes_current as f64 / BUDGET as f64
    });
    assert!(shares.iter().all(|share| (0.4..=1.0).contains(share)), "{shares:?}");
}

#[test]
fn a_pile_that_is_packed_to_fit_a_small_budget_comes_back_exactly() {
    let pile = "(ground) (doseq [i (range 4) j (range 4) k (range 3)]
        (body (box [1 1 1]) :at [(+ i (* 0.3 j)) (+ (* 1.5 j) 0.5) k] :restitution 0.4))";
    let mut runtime = keeping(4 << 20, pile);
    runtime.seek(4.0).unwrap();
    let end = runtime.state_hash();
    for time in [1.6, 3.1, 0.2] {
        runtime.seek(time).unwrap();
        super::support::steps(&mut runtime, 480 - (time * 120.0).round() as usize);
        assert_eq!(runtime.state_hash(), end);
    }
}
