//! The workloads, and how they are timed in any language. The runner and the peers' program share this.

pub mod by_hand;
pub mod grid;
pub mod meter;
pub mod trial;
pub mod varied;
pub mod workload;
pub mod world;

use workload::{Compute, Workload};
use world::{Vector, World};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

pub type Function = Box<dyn FnMut(u32) -> Result<f64>>;

pub trait Language {
    /// Makes an interpreter that knows the bodies and has the workload's script, with no task yet.
    fn scripts(&self, workload: Workload) -> Result<Box<dyn Scripts>>;
    /// Compiles a function, so that only calling it is left.
    fn function(&self, compute: Compute) -> Result<Function>;
}

pub trait Scripts {
    /// Starts the task of one body.
    fn start(&mut self, body: usize, vector: Vector) -> Result<()>;
    /// Runs the tasks for one step, which leaves their forces in the world. This is what is timed.
    fn step(&mut self, world: &mut World) -> Result<()>;
}
