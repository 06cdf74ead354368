//! Limits on everything that a script can grow, so that no script can hang or crash its host. Work is paid for in
//! fuel, which is refilled in each step. Recursion on Rust's stack is bounded by the nesting limit, and stack for
//! that depth is reserved beforehand.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::{Deserialize, Serialize};

use super::fault::{Fault, FaultKind, Result};
use super::wording::{counted, counted_as, grouped};

/// Nesting costs stack, which is set aside in proportion to the limit.
pub const MAX_NESTING: usize = 50_000;

/// How much a script may use. Passing a limit is an ordinary error that `try` cannot swallow.
///
/// ```
/// let mut limits = jounce::Limits::default();
/// limits.instructions = 1_000_000;
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Instructions in one step, the work of built-in words included. 500 million by default.
    pub instructions: u64,
    /// Bytes of script memory. 1 GiB by default.
    pub memory: usize,
    /// Calls in progress in one task. 100,000 by default.
    pub call_depth: usize,
    /// Nesting of source, and of data when it is printed or compared. 500 by default.
    pub nesting: usize,
    /// Bytes in a source or data file. 64 MiB by default.
    pub file_size: usize,
    /// Tasks at one time. 1,000,000 by default.
    pub tasks: usize,
    /// Bodies and soft-body vertices at one time. 200,000 by default.
    pub bodies: usize,
}

/// For `#[serde(with)]`. Takes hold these names, and a limit that is left out has its default.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Limits", rename_all = "kebab-case", deny_unknown_fields, default = "Limits::default")]
pub struct StoredLimits {
    instructions: u64,
    memory: usize,
    call_depth: usize,
    nesting: usize,
    file_size: usize,
    tasks: usize,
    bodies: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            instructions: 500_000_000,
            memory: 1 << 30,
            call_depth: 100_000,
            nesting: 500,
            file_size: 64 << 20,
            tasks: 1_000_000,
            bodies: 200_000,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Instructions,
    /// The same limit, passed by macros, which cannot wait.
    Expansion,
    Memory,
    /// The same limit, with most of it taken by the names of keywords and symbols.
    Names,
    CallDepth,
    Nesting,
    FileSize,
    Tasks,
    Bodies,
}

impl Limits {
    /// Gives `work` the stack to read and compile source, which recurse as deeply as it may nest.
    pub(crate) fn with_stack_for_source<T>(self, work: impl FnOnce() -> T) -> T {
        let bytes = (1 << 20) + self.nesting * (24 << 10);
        with_stack(bytes, bytes, work)
    }

    /// Gives `work` the stack to compare and print data, which recurse as deeply as it may nest.
    pub(crate) fn with_stack_for_data<T>(self, work: impl FnOnce() -> T) -> T {
        // WebAssembly keeps return addresses and scalars off this stack. So the default limit fits in a module's
        // default of 1 MiB, and a step allocates none.
        let bytes =
            ((128 << 10) + self.nesting * (2 << 10)) / if cfg!(target_family = "wasm") { 2 } else { 1 };
        with_stack(bytes, 2 * bytes, work)
    }

    /// The error for passing a limit, which names it and says how to raise it.
    #[cold]
    pub(crate) fn passed(&self, limit: Limit) -> Fault {
        let amount = match limit {
            Limit::Instructions => format!("{} instructions in one step", grouped(self.instructions)),
            Limit::Expansion => format!("{} instructions in expanding macros", grouped(self.instructions)),
            Limit::Memory | Limit::Names => format!("{} of script memory", bytes(self.memory)),
            Limit::CallDepth => format!("{} calls in progress", grouped(self.call_depth as u64)),
            Limit::Nesting => format!("{} levels of nesting", self.nesting),
            Limit::FileSize => format!("{} in a file", bytes(self.file_size)),
            Limit::Tasks => counted(self.tasks, "task"),
            Limit::Bodies => {
                counted_as(self.bodies, "body or soft-body vertex", "bodies and soft-body vertices")
            }
        };
        let (field, advice) = match limit {
            Limit::Instructions => {
                ("instructions", "a loop in which no time passes needs a `(wait)`; or raise")
            }
            Limit::Expansion => ("instructions", "check that the macro's loops and recursion end, or raise"),
            Limit::Memory => ("memory", "raise"),
            Limit::Names => {
                ("memory", "keywords and symbols are never freed: make strings instead, or raise")
            }
            Limit::CallDepth => ("call_depth", "check that the recursion ends, or raise"),
            Limit::Nesting => ("nesting", "raise"),
            Limit::FileSize => ("file_size", "raise"),
            Limit::Tasks => ("tasks", "raise"),
            Limit::Bodies => ("bodies", "raise"),
        };
        let flag = field.replace('_', "-");
        Fault::of_kind(FaultKind::Limit, format!("this passes the limit of {amount}"))
            .hint(format!("{advice} the limit with `--max-{flag}` or `Limits::{field}`"))
    }
}

/// Runs `work` on a new stack of `size` bytes, unless `needed` bytes are left on this one.
#[inline(always)]
fn with_stack<T>(needed: usize, size: usize, work: impl FnOnce() -> T) -> T {
    if remaining_stack().is_some_and(|left| left >= needed) { work() } else { stacker::grow(size, work) }
}

/// In bytes, where that can be known.
pub fn remaining_stack() -> Option<usize> {
    // `stacker` cannot find the end of a WebAssembly module's own stack. Rust links that first in memory, where it
    // grows down to address 0.
    let local = 0_u8;
    let is_first_in_memory = cfg!(all(target_family = "wasm", not(target_os = "emscripten")));
    stacker::remaining_stack().or_else(|| is_first_in_memory.then(|| (&raw const local).addr()))
}

fn interrupted() -> Fault {
    Fault::of_kind(FaultKind::Limit, "interrupted")
}

fn bytes(count: usize) -> String {
    let units = [(30, "GiB"), (20, "MiB"), (10, "KiB")];
    match units.into_iter().find(|(shift, _)| count > 0 && count.is_multiple_of(1 << shift)) {
        Some((shift, unit)) => format!("{} {unit}", count >> shift),
        None => format!("{} bytes", grouped(count as u64)),
    }
}

/// The fuel that is left in a step.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Meter {
    #[serde(with = "StoredLimits")]
    pub limits: Limits,
    /// Instructions left. A cell, since reading data is work too.
    fuel: Cell<i64>,
    #[serde(skip)]
    pub interrupt: Interrupt,
    /// The VMs that are running inside one another for a macro. Each takes Rust's stack.
    #[serde(skip)]
    pub nested_vms: usize,
}

/// How a host stops whatever is running, as Ctrl-C does.
#[derive(Clone, Default)]
pub struct Interrupt {
    /// Set from another thread.
    pub flag: Option<Arc<AtomicBool>>,
    /// Asked on the script's own thread. It may be slow, so only a long computation asks it.
    pub check: Option<Arc<dyn Fn() -> bool + Send + Sync>>,
}

impl std::fmt::Debug for Interrupt {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Interrupt").field("flag", &self.flag).finish_non_exhaustive()
    }
}

impl Default for Meter {
    fn default() -> Self {
        let limits = Limits::default();
        Self {
            limits,
            fuel: Cell::new(limits.instructions as i64),
            interrupt: Interrupt::default(),
            nested_vms: 0,
        }
    }
}

impl Meter {
    pub fn refill(&self) {
        self.set_fuel(i64::try_from(self.limits.instructions).unwrap_or(i64::MAX));
    }

    #[inline(always)]
    pub fn fuel(&self) -> i64 {
        self.fuel.get()
    }

    #[inline(always)]
    pub fn set_fuel(&self, fuel: i64) {
        self.fuel.set(fuel);
    }

    /// Pays for work worth this many instructions. A word pays before it works.
    #[inline]
    pub fn charge(&self, instructions: usize) -> Result<()> {
        let left = self.fuel().saturating_sub_unsigned(instructions as u64);
        self.set_fuel(left.max(-1));
        if left < 0 { Err(self.limits.passed(Limit::Instructions)) } else { Ok(()) }
    }

    pub fn check_interrupt(&self) -> Result<()> {
        match &self.interrupt.flag {
            Some(flag) if flag.load(Ordering::Relaxed) => Err(interrupted()),
            _ => Ok(()),
        }
    }

    /// As `check_interrupt`, and asks the host as well.
    pub fn poll_interrupt(&self) -> Result<()> {
        match &self.interrupt.check {
            Some(is_interrupted) if is_interrupted() => Err(interrupted()),
            _ => self.check_interrupt(),
        }
    }
}
