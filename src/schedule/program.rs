//! Programs: the trees of scopes that start and end independently.

use serde::{Deserialize, Serialize};

use super::{Id, Schedule, ScopeId};
use crate::lang::heap::split_mix;
use crate::lang::source::Span;
use crate::lang::value::{Closure, Ref, Value};

pub type ProgramId = Id<Program>;

/// A generational reference to a program, which may have ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ProgramRef {
    pub serial: u32,
    pub id: ProgramId,
}

/// The top-level form, or the host's call, to which a program and all that it makes belong.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Owner(pub u32);

impl Owner {
    /// What a host runs.
    pub const HOST: Self = Self(0);
    /// What is typed at the REPL, where a name used again replaces what it named.
    pub const PROMPT: Self = Self(1);
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Program {
    pub serial: u32,
    /// `None` before it starts, and while its cleanup runs.
    pub root: Option<ScopeId>,
    pub role: ProgramRole,
    pub owner: Owner,
    pub span: Span,
    pub stream: RngStream,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ProgramRole {
    /// With its name, if it was given one.
    Spawned(Option<Ref>),
    /// Started by a host, with a mark that tells it from one with its serial in another scene.
    Run(u32),
    /// If it ends without having waited, its `defer`s last as long as its source.
    TopLevel,
    /// A top-level form whose value someone waits for.
    Asked,
    /// Like `Asked`, but it never holds.
    Test,
}

impl Program {
    pub fn name(&self) -> Option<Ref> {
        if let ProgramRole::Spawned(name) = self.role { name } else { None }
    }

    pub fn mark(&self) -> u32 {
        if let ProgramRole::Run(mark) = self.role { mark } else { 0 }
    }
}

/// A program that is about to start.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Launch {
    pub program: ProgramRef,
    pub code: Closure,
    pub args: Vec<Value>,
    /// The name of the body to bind it to.
    pub target: Option<String>,
}

impl Launch {
    pub(super) fn trace(&self, keep: &mut dyn FnMut(Value)) {
        keep(Value::Function(self.code));
        self.args.iter().copied().for_each(keep);
    }
}

/// Beyond this, not every whole number is an `f64`, so a script could not name the seed.
pub const MAX_SEED: u64 = 1 << 53;

/// A counter-based, splittable random number generator: a function of the seed, the stream and the count of
/// draws, so that no program's draws depend on another's.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct RngStream {
    pub identity: u64,
    pub draws: u32,
    pub children: u32,
}

impl RngStream {
    pub fn new(identity: u64) -> Self {
        Self { identity, draws: 0, children: 0 }
    }

    /// In [0, 1).
    pub fn draw(&mut self, seed: u64) -> f64 {
        let bits = split_mix(split_mix(self.identity, seed), self.draws.into());
        let has_wrapped;
        (self.draws, has_wrapped) = self.draws.overflowing_add(1);
        if has_wrapped {
            self.identity = bits;
        }
        (bits >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn child(&mut self) -> Self {
        self.children = self.children.wrapping_add(1);
        Self::new(split_mix(!self.identity, self.children.into()))
    }
}

impl ProgramRef {
    pub fn to_bits(self) -> u64 {
        u64::from(self.serial) << 32 | u64::from(self.id.index())
    }

    pub fn from_bits(bits: u64) -> Self {
        Self { serial: (bits >> 32) as u32, id: Id::from_index(bits as u32) }
    }
}

impl Schedule {
    pub fn add_program(
        &mut self,
        role: ProgramRole,
        owner: Owner,
        span: Span,
        stream: RngStream,
    ) -> ProgramRef {
        self.programs_made = self.programs_made.wrapping_add(1);
        let serial = self.programs_made;
        let id = self.programs.insert(Program { serial, root: None, role, owner, span, stream });
        ProgramRef { serial, id }
    }

    pub fn program(&self, program: ProgramRef) -> Option<&Program> {
        self.programs.get(program.id).filter(|found| found.serial == program.serial)
    }

    pub fn program_reference(&self, id: ProgramId) -> ProgramRef {
        ProgramRef { serial: self.programs[id].serial, id }
    }

    /// In starting order, with those yet to start last.
    pub fn programs_in_order(&self) -> Vec<ProgramRef> {
        let started = |program: &Program| program.root.map_or(u64::MAX, |root| self.scopes[root].serial);
        let mut all: Vec<_> = self.programs.iter().map(|(id, _)| self.program_reference(id)).collect();
        all.sort_unstable_by_key(|program| (started(&self.programs[program.id]), *program));
        all
    }
}
