//! The languages that are compared. A new one is a file here, its scripts, and a row of [`PEERS`].

mod by_hand;
mod jounce;
mod luau;

use crate::workload::Workload;
use crate::world::{Vector, World};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

pub struct Peer {
    pub name: &'static str,
    /// Makes an interpreter that knows the bodies and has the workload's script, with no task yet.
    pub load: fn(Workload) -> Result<Box<dyn Scripts>>,
}

pub trait Scripts {
    /// Starts the task of one body.
    fn start(&mut self, body: usize, vector: Vector) -> Result<()>;
    /// Runs the tasks for one step, which leaves their forces in the world. This is what is timed.
    fn step(&mut self, world: &mut World) -> Result<()>;
}

/// The peer whose final state the others must reach.
pub const REFERENCE: Peer = Peer { name: "rust", load: by_hand::load };

/// Ratios are to the first.
pub const PEERS: &[Peer] =
    &[Peer { name: "jounce", load: jounce::load }, Peer { name: "luau", load: luau::load }, REFERENCE];
