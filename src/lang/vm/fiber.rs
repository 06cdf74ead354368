//! Stackful coroutines. A fiber is a suspended task's call frames and live registers, copied off the VM's stack
//! when it yields and back when it resumes. It is plain data, so it can be cloned and saved.

use serde::{Deserialize, Serialize};

use super::{CallFrame, Site, Vm};
use crate::lang::loaded_code::LoadedCode;
use crate::lang::op::Address;
use crate::lang::source::Span;
use crate::lang::value::Value;

/// Above this many registers a fiber takes the whole stack with it, so that waiting at each level of a
/// deep recursion does not copy all the levels below.
const MAX_COPIED: usize = 1024;

/// A suspended call, waiting for one value.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Fiber {
    pub(super) frames: Vec<CallFrame>,
    /// The live registers. The awaited value goes after them.
    pub(super) registers: Vec<Value>,
}

/// Where code resumes when a scope that it opened ends or is cancelled: the target of stack unwinding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ResumePoint {
    pub(super) frames: u32,
    pub(super) pc: Address,
    pub(super) registers: u32,
}

impl Fiber {
    /// Where the fiber will resume, unless it is unwound.
    pub fn resume_point(&self) -> ResumePoint {
        let pc = self.frames.last().map_or(0, |frame| frame.pc);
        ResumePoint { frames: self.frames.len() as u32, pc, registers: self.registers.len() as u32 }
    }

    /// Steps over the jump that follows a scope's opening, and into its forms.
    pub fn step_inside(&mut self) {
        if let Some(frame) = self.frames.last_mut() {
            frame.pc += 1;
        }
    }

    /// Drops the frames and registers above `resume_point`.
    pub fn unwind(&mut self, resume_point: ResumePoint) {
        self.frames.truncate(resume_point.frames as usize);
        self.registers.truncate(resume_point.registers as usize);
        if let Some(frame) = self.frames.last_mut() {
            frame.pc = resume_point.pc;
        }
    }

    pub fn site<'a>(&'a self, loaded: &'a LoadedCode) -> Site<'a> {
        Site { loaded, frames: &self.frames }
    }

    /// The form that opened the scope which ends at `resume_point`.
    pub fn span_at(&self, loaded: &LoadedCode, resume_point: ResumePoint) -> Option<Span> {
        let (inner, outer) = self.frames.get(..resume_point.frames as usize)?.split_last()?;
        let frames = [outer, &[CallFrame { pc: resume_point.pc, ..*inner }]].concat();
        Some(Site { loaded, frames: &frames }.span())
    }

    pub fn roots(&self) -> impl Iterator<Item = Value> {
        self.registers.iter().copied().chain(self.frames.iter().map(|frame| Value::Function(frame.closure)))
    }

    pub fn bytes(&self) -> usize {
        self.registers.capacity() * size_of::<Value>() + self.frames.capacity() * size_of::<CallFrame>()
    }
}

impl Vm {
    /// Moves the suspended code out of the VM.
    pub fn park(&mut self, fiber: &mut Fiber) {
        if self.awaited > MAX_COPIED {
            self.stack.truncate(self.awaited);
            fiber.registers = std::mem::take(&mut self.stack);
            fiber.frames = std::mem::take(&mut self.frames);
        } else {
            copy_exactly(&mut fiber.registers, &self.stack[..self.awaited]);
            copy_exactly(&mut fiber.frames, &self.frames);
            self.frames.clear();
        }
    }

    /// Moves a fiber into the idle VM, and hands it the value that it waits for.
    pub fn resume(&mut self, fiber: &mut Fiber, value: Value) {
        debug_assert!(self.frames.is_empty());
        let live = fiber.registers.len();
        if fiber.registers.capacity() > MAX_COPIED {
            self.stack = std::mem::take(&mut fiber.registers);
            self.frames = std::mem::take(&mut fiber.frames);
            self.make_room(live);
        } else {
            self.make_room(live);
            self.stack[..live].copy_from_slice(&fiber.registers);
            self.frames.extend_from_slice(&fiber.frames);
        }
        self.stack[live] = value;
    }

    /// As [`Fiber::unwind`], for the running code.
    pub fn unwind(&mut self, resume_point: ResumePoint) {
        self.frames.truncate(resume_point.frames as usize);
        if let Some(frame) = self.frames.last_mut() {
            frame.pc = resume_point.pc;
        }
        self.awaited = resume_point.registers as usize;
    }

    /// Forgets code that has failed.
    pub fn abandon(&mut self) {
        self.frames.clear();
    }
}

/// Leaves no spare capacity, as there may be a million fibers.
fn copy_exactly<T: Copy>(to: &mut Vec<T>, from: &[T]) {
    to.clear();
    to.reserve_exact(from.len());
    to.extend_from_slice(from);
}
