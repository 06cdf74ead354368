//! One repeat of one job in one language.

use std::error::Error;
use std::fmt;
use std::hint::black_box;
use std::str::FromStr;

use crate::meter::{allocations, bytes_held, timed};
use crate::workload::{Compute, Job, Workload};
use crate::world::World;
use crate::{Language, Result, Scripts};

/// Steps that are not timed, in which tasks start and buffers reach their size.
pub const WARM_UP: usize = 10;
/// Luau's vectors are `f32`, as are Rapier's.
const TOLERANCE: f64 = 1e-3;

/// Passes between processes as a line of numbers.
#[derive(Default)]
pub struct Outcome {
    /// For each body and step, or for the whole of a computation.
    pub seconds: f64,
    /// For each body.
    pub bytes: f64,
    /// For each step.
    pub allocations: f64,
    /// What all languages must agree on.
    pub state: Vec<f64>,
}

/// `size` is a number of steps, or the argument of a computation.
pub fn run(language: &dyn Language, job: Job, size: u32) -> Result<Outcome> {
    match job {
        Job::Bodies(workload) => drive_bodies(language, workload, size as usize),
        Job::Compute(compute) => call_function(language, compute, size),
    }
}

fn drive_bodies(language: &dyn Language, workload: Workload, steps: usize) -> Result<Outcome> {
    let (mut world, bodies) = (workload.world(), workload.bodies());
    let mut scripts = language.scripts(workload)?;

    let before = bytes_held();
    (0..bodies).try_for_each(|body| scripts.start(body, workload.vector(body)))?;
    time_steps(&mut *scripts, &mut world, WARM_UP)?;
    let bytes = (bytes_held() - before) / bodies as f64;
    // Bodies that settle would end in the same state by many ways, so an early one counts too.
    let mut state: Vec<f64> = world.state().collect();

    let before = allocations();
    let seconds = time_steps(&mut *scripts, &mut world, steps)? / (steps * bodies) as f64;
    let allocations = (allocations() - before) as f64 / steps as f64;
    state.extend(world.state());
    Ok(Outcome { seconds, bytes, allocations, state })
}

fn call_function(language: &dyn Language, compute: Compute, size: u32) -> Result<Outcome> {
    let mut function = language.function(compute)?;
    let (seconds, result) = timed(|| function(black_box(size)))?;
    Ok(Outcome { seconds, state: vec![result], ..Outcome::default() })
}

/// The seconds that the scripts take in some steps, without those of moving the masses.
pub fn time_steps(scripts: &mut dyn Scripts, world: &mut World, steps: usize) -> Result<f64> {
    let mut seconds = 0.0;
    for _ in 0..steps {
        seconds += timed(|| scripts.step(world))?.0;
        world.integrate();
    }
    Ok(seconds)
}

pub fn agree(state: &[f64], other: &[f64]) -> bool {
    state.len() == other.len() && state.iter().zip(other).all(|(own, other)| (own - other).abs() <= TOLERANCE)
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:e} {:e} {:e}", self.seconds, self.bytes, self.allocations)?;
        self.state.iter().try_for_each(|number| write!(formatter, " {number:e}"))
    }
}

impl FromStr for Outcome {
    type Err = Box<dyn Error>;

    fn from_str(line: &str) -> Result<Self> {
        let numbers = line.split_whitespace().map(|word| Ok(word.parse()?)).collect::<Result<Vec<f64>>>()?;
        let (&[seconds, bytes, allocations], state) = numbers.split_first_chunk().ok_or("too few numbers")?;
        Ok(Self { seconds, bytes, allocations, state: state.to_vec() })
    }
}
