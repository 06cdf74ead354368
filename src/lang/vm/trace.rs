//! Stack traces: where running code is in the user's text, and which loop to blame when fuel runs out.

use super::{CallFrame, Vm};
use crate::lang::code::{CallSite, Function};
use crate::lang::fault::{Fault, TraceEntry};
use crate::lang::heap::{Heap, mix};
use crate::lang::loaded_code::LoadedCode;
use crate::lang::source::Span;

/// A report shows no more calls than this.
const MAX_CALLS_SHOWN: usize = 12;

/// The fuel that walking one frame costs.
const FRAME_COST: usize = 4;

/// A view of the call stack, innermost frame last.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub loaded: &'a LoadedCode,
    pub(super) frames: &'a [CallFrame],
}

impl<'a> Site<'a> {
    /// For a leaf word, which never looks.
    #[inline(always)]
    pub fn nowhere(loaded: &'a LoadedCode) -> Self {
        Self { loaded, frames: &[] }
    }

    /// Each function with the span it has reached, innermost first.
    fn spans(self) -> impl Iterator<Item = (&'a Function, Span)> {
        self.frames.iter().rev().map(move |frame| {
            let function = &self.loaded.code[frame.closure.function];
            let reached = (frame.pc as usize).checked_sub(1).and_then(|pc| function.spans.get(pc));
            (function, reached.copied().unwrap_or(function.span))
        })
    }

    /// The innermost span in the user's text, or failing that in the standard library's.
    pub fn span(self) -> Span {
        let users = self.spans().find(|(function, _)| !function.is_stdlib);
        users.or_else(|| self.spans().next()).map(|(_, span)| span).unwrap_or_default()
    }

    /// The span of the innermost of the user's functions.
    pub fn function_span(self) -> Option<Span> {
        self.spans().find(|(function, _)| !function.is_stdlib).map(|(function, _)| function.span)
    }

    /// The same for a whole turn. The forms of `eval` run in one turn, so they count as one.
    pub fn turn_span(self) -> Option<Span> {
        let outermost = self.spans().last().map(|(function, _)| function);
        let sequence = outermost.filter(|function| function.is_stdlib && self.loaded.is_users(function.span));
        sequence.map(|function| function.span).or_else(|| self.function_span())
    }

    /// A hash of the call stack, which goes on from `salt`. It is not stable across runtimes.
    #[inline]
    pub fn key(self, salt: u64) -> u64 {
        let place = |frame: &CallFrame| u64::from(frame.closure.function.0) << 32 | u64::from(frame.pc);
        self.frames.iter().map(place).fold(salt, mix)
    }

    pub(super) fn call_site(self) -> Option<&'a CallSite> {
        let frame = self.frames.last()?;
        self.loaded.code[frame.closure.function].site(frame.pc.checked_sub(1)?)
    }

    /// Finishes a fault's message and sets its span, unless it has one. Adds the stack trace.
    #[cold]
    pub fn locate(self, mut fault: Fault, heap: &Heap) -> Fault {
        // Catching and throwing at every level of a recursion looks at all the calls each time.
        if fault.can_be_caught()
            && let Err(limit) = heap.meter.charge(self.frames.len() * FRAME_COST)
        {
            fault = limit;
        }
        if let Some(found) = fault.found.take() {
            fault.message = format!("{}, but this is {}", fault.message, heap.noun(found));
        }
        fault.parts =
            std::mem::take(&mut fault.parts).into_iter().map(|part| self.locate(part, heap)).collect();
        let blame = fault.blame.take();
        if fault.span.is_none() {
            let is_users = self.spans().next().is_some_and(|(function, _)| !function.is_stdlib);
            let arguments = self.call_site().filter(|_| is_users).map_or(&[][..], |site| &site.arguments);
            let argument = arguments.iter().find(|(slot, _)| Some(*slot) == blame);
            fault.span = Some(argument.map_or_else(|| self.span(), |(_, span)| *span));
        }
        self.add_stack_trace(&mut fault.calls);
        fault
    }

    fn add_stack_trace(self, calls: &mut Vec<TraceEntry>) {
        let mut spans = self.spans().skip_while(|(function, _)| function.is_stdlib);
        let Some((mut callee, _)) = spans.next() else { return };
        for (caller, span) in spans {
            if !caller.is_stdlib {
                let name = callee.name.as_deref().unwrap_or("fn");
                match calls.iter().position(|call| call.span == span && call.name == name) {
                    Some(earlier) => calls[earlier].times += 1,
                    None if calls.len() < MAX_CALLS_SHOWN => {
                        calls.push(TraceEntry { name: name.into(), span, times: 1 })
                    }
                    None => {}
                }
            }
            callee = caller;
        }
    }
}

impl Vm {
    #[cold]
    pub(super) fn locate(
        &mut self,
        mut fault: Fault,
        loaded: &LoadedCode,
        heap: &Heap,
        floor: usize,
    ) -> Fault {
        let mut frames = &self.frames[floor..];
        if heap.meter.fuel() < 0
            && let Some((depth, span)) = self.runaway.take()
        {
            fault.span = Some(span);
            frames = &frames[..depth.saturating_sub(floor).min(frames.len())];
        }
        Site { loaded, frames }.locate(fault, heap)
    }

    /// The loop that used up the fuel, if one is known.
    pub fn runaway(&self) -> Option<Span> {
        self.runaway.map(|(_, span)| span)
    }

    /// The loop to blame for a step that never ends is the outermost that is still running.
    pub(super) fn note_loop(&mut self, loaded: &LoadedCode) {
        let site = Site { loaded, frames: &self.frames };
        let Some((function, span)) = site.spans().next() else { return };
        let depth = self.frames.len();
        let is_outer = |(known_depth, known): (usize, Span)| {
            depth < known_depth || (depth == known_depth && span.contains(known))
        };
        if !function.is_stdlib && self.runaway.is_none_or(is_outer) {
            self.runaway = Some((depth, span));
        }
    }
}
