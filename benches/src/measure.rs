//! Timing, counting memory, and checking that every peer did the same work.

use std::alloc::System;
use std::time::{Duration, Instant};

use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

use crate::peers::{Peer, REFERENCE, Result};
use crate::workload::Workload;
use crate::world::World;

#[global_allocator]
pub static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// Steps that are not timed, in which tasks start and buffers reach their size.
const WARM_UP: usize = 10;
/// Luau's vectors are `f32`.
const TOLERANCE: f64 = 1e-3;

pub struct Plan {
    pub steps: usize,
    pub repeats: usize,
}

pub struct Figures {
    /// For each body and step.
    pub nanoseconds: f64,
    /// For each task.
    pub bytes: f64,
    /// For each step.
    pub allocations: f64,
}

/// The figures of each peer's median repeat.
pub fn compare(workload: Workload, peers: &[&Peer], plan: &Plan) -> Result<Vec<Figures>> {
    let (_, expected) = run(workload, &REFERENCE, plan.steps)?;
    let mut samples: Vec<Vec<Figures>> = peers.iter().map(|_| Vec::new()).collect();
    for _ in 0..plan.repeats {
        for (peer, samples) in peers.iter().zip(&mut samples) {
            let (figures, world) = run(workload, peer, plan.steps)?;
            if !world.agrees_with(&expected, TOLERANCE) {
                let (peer, workload) = (peer.name, workload.name());
                return Err(format!("{peer} ends {workload} in another state than {}", REFERENCE.name).into());
            }
            samples.push(figures);
        }
    }
    Ok(samples.into_iter().map(median).collect())
}

fn median(mut samples: Vec<Figures>) -> Figures {
    samples.sort_by(|a, b| a.nanoseconds.total_cmp(&b.nanoseconds));
    samples.swap_remove(samples.len() / 2)
}

fn run(workload: Workload, peer: &Peer, steps: usize) -> Result<(Figures, World)> {
    let (mut world, bodies) = (workload.world(), workload.bodies());
    let mut scripts = (peer.load)(workload)?;

    let starting = Region::new(ALLOCATOR);
    (0..bodies).try_for_each(|body| scripts.start(body, workload.vector(body)))?;
    for _ in 0..WARM_UP {
        scripts.step(&mut world)?;
        world.integrate();
    }
    let held = starting.change();

    let (stepping, mut spent) = (Region::new(ALLOCATOR), Duration::ZERO);
    for _ in 0..steps {
        let began = Instant::now();
        scripts.step(&mut world)?;
        spent += began.elapsed();
        world.integrate();
    }
    let churn = stepping.change();

    let figures = Figures {
        nanoseconds: spent.as_nanos() as f64 / (steps * bodies) as f64,
        bytes: (held.bytes_allocated as f64 - held.bytes_deallocated as f64) / bodies as f64,
        allocations: (churn.allocations + churn.reallocations) as f64 / steps as f64,
    };
    Ok((figures, world))
}
