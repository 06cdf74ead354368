//! How time and memory grow with ten times as much of one thing.

use common::meter::{bytes_held, timed};
use common::trial::Outcome;
use jounce::MotionRuntime;

use crate::measure::{Plan, succeeded};
use crate::peers::Result;

const COUNTS: [usize; 2] = [1000, 10_000];
const STEPS: usize = 60;

type Write = fn(usize) -> String;

const SCENES: [(&str, Write); 4] =
    [("bodies", bodies), ("tasks", tasks), ("events", events), ("source", source)];

pub fn run(plan: &Plan) -> Result<()> {
    println!("scaling  ms for {}  ratio of time  of memory", COUNTS[0]);
    for (name, write) in SCENES {
        let all = plan.medians(&COUNTS.map(write), |text| measure(text))?;
        let (time, memory) = (all[1].seconds / all[0].seconds, all[1].bytes / all[0].bytes);
        println!("{name:<8} {:>11.1} {time:>14.1} {memory:>10.1}", all[0].seconds * 1e3);
    }
    Ok(())
}

/// Loading a scene and running it, without what an empty runtime costs.
fn measure(text: &str) -> Result<Outcome> {
    let mut runtime = MotionRuntime::new();
    let before = bytes_held();
    let (seconds, ()) = timed(|| {
        runtime.set_source("scene", text)?;
        (0..STEPS).try_for_each(|_| succeeded(&runtime.step()))
    })?;
    Ok(Outcome { seconds, bytes: bytes_held() - before, ..Outcome::default() })
}

fn bodies(count: usize) -> String {
    format!("(dotimes [i {count}] (body (ball 0.1) :at [(mod i 100) 0 (floor (/ i 100))]))")
}

fn tasks(count: usize) -> String {
    format!("(var turns 0) (dotimes [i {count}] (spawn (forever (set! turns (inc turns)) (wait))))")
}

fn events(count: usize) -> String {
    format!(
        "(var sum 0)
         (on :tick [e] (set! sum (+ sum (:size e))))
         (each-step (dotimes [i {count}] (emit :tick {{:size i}})))"
    )
}

fn source(count: usize) -> String {
    (0..count).map(|i| format!("(defn rule-{i} [a b] (if (< a {i}) (+ a (* b 2)) [a b {i}]))\n")).collect()
}
