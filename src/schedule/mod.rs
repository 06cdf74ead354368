//! The scheduler's state: the clock, the tree of scopes, tasks, timers and events.
//!
//! Tasks are cooperative coroutines under structured concurrency: none outlives the scope that started it.
//! All of it is plain data. Nothing here runs script; `runtime` does, by taking jobs from the agenda.

mod agenda;
mod angle_window;
mod clock;
mod events;
mod pool;
mod program;
mod scope;
mod tree;
mod turns;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};

pub use agenda::{Cleanup, Closing, Job, OnExit, Unwind};
pub use angle_window::AngleWindow;
pub use clock::{Clock, MAX_RATE, NEVER, Tick, seconds, ticks};
pub use events::{EntryKey, Events, Listener, QueuedEvent};
pub use pool::{Id, Pool};
pub use program::{Launch, MAX_SEED, Owner, Program, ProgramId, ProgramRef, ProgramRole, RngStream};
pub use scope::{
    Join, OverlapPolicy, Pass, Permissions, ResumeToken, Scope, ScopeId, ScopeKind, ScopeRef, StandingForm,
    Task, TaskId,
};
pub use turns::Turn;

use crate::lang::value::Value;
use crate::physics::BodyId;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Schedule {
    pub clock: Clock,
    pub scopes: Pool<Scope>,
    pub tasks: Pool<Task>,
    pub programs: Pool<Program>,
    /// By name and target.
    pub named: BTreeMap<(String, Option<BodyId>), ProgramId>,
    /// Programs that have not started yet.
    pub launches: VecDeque<Launch>,
    /// The stack of jobs for this instant.
    pub agenda: Vec<Job>,
    pub events: Events,
    turns: turns::Turns,
    /// The scopes that end with each body.
    bound: BTreeSet<(BodyId, ScopeId)>,
    /// Scopes that began a task, even if only a hold is left of it.
    task_count: usize,
    /// The size of all parked fibers.
    pub fiber_bytes: usize,
    serials: u64,
    pub programs_made: u32,
}

impl Schedule {
    /// A number greater than all before it.
    pub fn serial(&mut self) -> u64 {
        self.serials += 1;
        self.serials
    }

    pub fn task_count(&self) -> usize {
        self.task_count
    }

    pub fn bytes(&self) -> usize {
        let pools = self.scopes.bytes() + self.tasks.bytes() + self.programs.bytes();
        pools + self.fiber_bytes + self.events.bytes() + size_of_val(&*self.agenda)
    }

    /// Visits the schedule's GC roots.
    pub fn trace(&self, keep: &mut impl FnMut(Value)) {
        self.scopes.values().for_each(|scope| scope.kind.trace(keep));
        self.tasks.values().flat_map(|task| task.fiber.roots()).for_each(&mut *keep);
        self.programs.values().filter_map(|program| program.name().map(Value::Str)).for_each(&mut *keep);
        self.launches.iter().for_each(|launch| launch.trace(keep));
        self.agenda.iter().for_each(|job| job.trace(keep));
        self.events.trace(keep);
    }
}
