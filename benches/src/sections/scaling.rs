//! How time and memory grow with ten times as much of one thing.

use common::meter::{bytes_held, timed};
use common::trial::Outcome;
use common::world::DT;
use jounce::MotionRuntime;
use rapier3d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder, Vector};

use crate::measure::{Plan, succeeded};
use crate::peers::Result;

const COUNTS: [usize; 2] = [1000, 10_000];
const STEPS: usize = 60;

type Write = fn(usize) -> String;

const SCENES: [(&str, Write); 4] =
    [("bodies", bodies), ("tasks", tasks), ("events", events), ("source", source)];

pub fn run(plan: &Plan) -> Result<()> {
    println!("scaling  ms for {}  ratio of time  of memory", COUNTS[0]);
    print_row("rapier", &plan.medians(&COUNTS, |count| plain_rapier(*count))?);
    for (name, write) in SCENES {
        print_row(name, &plan.medians(&COUNTS.map(write), |text| measure(text))?);
    }
    Ok(())
}

fn print_row(name: &str, all: &[Outcome]) {
    let (time, memory) = (all[1].seconds / all[0].seconds, all[1].bytes / all[0].bytes);
    println!("{name:<8} {:>11.1} {time:>14.1} {memory:>10.1}", all[0].seconds * 1e3);
}

/// The scene of `bodies` without Jounce, to show how much of its growth is the engine's.
fn plain_rapier(count: usize) -> Result<Outcome> {
    let (mut world, before) = (PhysicsWorld::new(), bytes_held());
    world.integration_parameters.dt = DT as f32;
    let (seconds, ()) = timed(|| {
        for body in 0..count {
            let at = Vector::new((body % 100) as f32, 0.0, (body / 100) as f32);
            world.insert(RigidBodyBuilder::dynamic().translation(at), ColliderBuilder::ball(0.1));
        }
        (0..STEPS).for_each(|_| world.step());
        Ok(())
    })?;
    Ok(Outcome { seconds, bytes: bytes_held() - before, ..Outcome::default() })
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
