//! `tune`.

use crate::sweeping::THROW;
use crate::{Folder, Run, jounce};

fn tune(script: &str, flags: &[&str]) -> Run {
    Folder::with(&[("a.jnc", script)]).run(&[&["tune", "a.jnc"], flags].concat())
}

fn values(run: &Run) -> Vec<f64> {
    run.stdout
        .split_whitespace()
        .filter_map(|word| word.split_once('='))
        .map(|(_, value)| value.parse().unwrap())
        .collect()
}

#[test]
fn the_longest_throw_in_a_vacuum_is_at_45_degrees() {
    let run = tune(THROW, &["--vary", "aim", "--minimize", "(- reach)", "--budget", "100"])
        .ends(0, &["the best of"]);
    assert!(
        run.stdout.starts_with("--set aim=") && (values(&run)[0].to_degrees() - 45.0).abs() < 0.5,
        "{run:?}"
    );
}

#[test]
fn it_finds_gains_that_balance_the_cart_pole_from_a_start_that_falls() {
    let falling = "--set lean-gain=30 --set swing-gain=5 --set place-gain=10 --set speed-gain=0";
    let test = |gains: &str| {
        let command =
            ["test", "cart-pole", "--filter", "stays within"].into_iter().chain(gains.split_whitespace());
        jounce(&command.collect::<Vec<_>>()).code
    };
    assert_eq!(test(falling), 1);
    let flags = format!(
        "tune cart-pole {falling} --vary lean-gain --vary swing-gain --vary place-gain --vary speed-gain \
         --for 6s --budget 100 --minimize"
    );
    let unrest = r#"(bind "Cart" (+ (/ (tilt "Pole") 1deg) (/ (abs (travel)) 5cm) (/ (speed) 0.05m/s)))"#;
    let run = jounce(&flags.split(' ').chain([unrest]).collect::<Vec<_>>()).ends(0, &[]);
    assert_eq!(test(&run.stdout), 0, "{run:?}");
}

const BOWL: &str = r#"(param a 9 :range [0 10]) (param b 0)
(when (> a 8) (throw "too much"))
(def depth (- 7 (pow (- a 3) 2) (pow (- b 1) 2)))"#;

#[test]
fn failed_runs_score_worst_and_jobs_change_nothing() {
    let found = |more: &[&str]| {
        tune(BOWL, &[&["--vary", "a", "--vary", "b=-4:4", "--maximize", "depth"], more].concat())
    };
    let one = found(&["--jobs", "1"]).ends(0, &["runs failed", "gave 7,", "where the start failed"]);
    assert!(values(&one).iter().zip([3.0, 1.0]).all(|(found, best)| (found - best).abs() < 0.005), "{one:?}");
    assert_eq!(found(&["--jobs", "5"]).stdout, one.stdout);
    let seeded = |seed| found(&["--budget", "20", "--seed", seed]).stdout;
    assert_ne!(seeded("1"), seeded("2"));
}

#[test]
fn a_start_that_nothing_beats_is_kept() {
    let run = tune(BOWL, &["--vary", "a", "--set", "a=1.25", "--minimize", "0", "--budget", "30"]);
    assert_eq!(run.stdout, "--set a=1.25\n");
}

#[test]
fn what_cannot_be_tuned_is_refused() {
    let refused = |vary, goal, code, phrase| {
        let run = tune(BOWL, &["--set", "a=1", "--vary", vary, "--minimize", goal, "--budget", "6"]);
        assert_eq!(run.ends(code, &[phrase]).stdout, "");
    };
    refused("b", "depth", 2, "`b` has no range");
    refused("c", "depth", 2, "no parameter `c`");
    refused("a=-1:5", "depth", 2, "only be from 0 to 10");
    refused("a", "dpeth", 1, "did you mean `depth`?");
    refused("a=0:5", "[a b 0]", 1, "takes a finite number");
}
