//! Running code that cannot wait, such as a macro or an action's arguments, from start to end.

use super::{Environment, Exit, ResumePoint, Vm, WINDOW};
use crate::lang::fault::{Fault, FaultKind, Result};
use crate::lang::heap::Heap;
use crate::lang::limits::Limit;
use crate::lang::loaded_code::LoadedCode;
use crate::lang::value::{Closure, Value};

/// Each `finally` that runs inside another takes Rust's stack.
const MAX_CLEANUP_DEPTH: usize = 32;

/// An entry of the handler stack of the code being evaluated.
enum OpenScope {
    Catch(ResumePoint),
    /// Its function is the last pinned value.
    Finally,
    /// One that the environment opened.
    Other,
}

/// What `catch` is given: what was thrown, or a map with the message.
pub fn caught_value(heap: &mut Heap, fault: &Fault) -> Value {
    if let FaultKind::Thrown(value) = fault.kind {
        return value;
    }
    let mut fields = vec![("message", heap.string(&fault.message))];
    fields.extend(fault.hint.as_ref().map(|hint| ("hint", heap.string(hint))));
    heap.record(&fields)
}

impl Vm {
    /// The environment may suspend the code only to open a scope that takes no time.
    #[inline(always)]
    pub fn evaluate(
        &mut self,
        loaded: &LoadedCode,
        env: &mut impl Environment,
        closure: Closure,
        args: &[Value],
    ) -> Result<&Value> {
        let floor = self.enter(loaded, env.heap(), closure, args)?;
        match self.run(loaded, env, floor) {
            Ok(Exit::Returned) => {}
            exit => self.evaluate_scopes(loaded, env, floor, exit, 0)?,
        }
        Ok(self.result())
    }

    #[inline(never)]
    fn evaluate_scopes(
        &mut self,
        loaded: &LoadedCode,
        env: &mut impl Environment,
        floor: usize,
        mut exit: Result<Exit>,
        depth: usize,
    ) -> Result<()> {
        let mut open = Vec::new();
        loop {
            let outcome = match exit {
                Ok(Exit::Returned) => return Ok(()),
                Ok(Exit::ScopeEnded) => match open.pop() {
                    Some(scope) => self.close(loaded, env, scope, *self.result(), depth),
                    None => Ok(()),
                },
                Ok(opening) => {
                    open.push(self.open(opening));
                    Ok(())
                }
                Err(fault) => Err(fault),
            };
            if let Err(fault) = outcome.or_else(|fault| self.catch(loaded, env, &mut open, fault, depth)) {
                self.frames.truncate(floor);
                return Err(fault);
            }
            exit = self.run(loaded, env, floor);
        }
    }

    fn open(&mut self, opening: Exit) -> OpenScope {
        let frames = self.frames.len();
        let frame = &mut self.frames[frames - 1];
        let resume_point =
            ResumePoint { frames: frames as u32, pc: frame.pc, registers: self.awaited as u32 };
        frame.pc += 1;
        match opening {
            Exit::Catch => OpenScope::Catch(resume_point),
            Exit::Finally => {
                self.pinned.push(*self.result());
                OpenScope::Finally
            }
            _ => OpenScope::Other,
        }
    }

    /// `kept` outlives any collection that the cleanup causes.
    fn close(
        &mut self,
        loaded: &LoadedCode,
        env: &mut impl Environment,
        scope: OpenScope,
        kept: Value,
        depth: usize,
    ) -> Result<()> {
        match scope {
            OpenScope::Catch(_) => {}
            OpenScope::Other => env.leave(),
            OpenScope::Finally => {
                let Some(Value::Function(cleanup)) = self.pinned.pop() else { return Ok(()) };
                if depth >= MAX_CLEANUP_DEPTH
                    || self.top() > env.heap().meter.limits.call_depth.saturating_mul(WINDOW)
                {
                    let fault = env.heap().meter.limits.passed(Limit::CallDepth);
                    return Err(self.locate(fault, loaded, env.heap(), 0));
                }
                let floor = self.enter(loaded, env.heap(), cleanup, &[])?;
                self.pinned.push(kept);
                let exit = self.run(loaded, env, floor);
                let result = self.evaluate_scopes(loaded, env, floor, exit, depth + 1);
                self.pinned.pop();
                result?;
            }
        }
        Ok(())
    }

    /// Unwinds scopes until one catches the fault.
    fn catch(
        &mut self,
        loaded: &LoadedCode,
        env: &mut impl Environment,
        open: &mut Vec<OpenScope>,
        mut fault: Fault,
        depth: usize,
    ) -> Result<()> {
        while let Some(scope) = open.pop() {
            if let (OpenScope::Catch(resume_point), true) = (&scope, fault.can_be_caught()) {
                self.unwind(*resume_point);
                self.stack[self.awaited] = caught_value(env.heap(), &fault);
                return Ok(());
            }
            if let Err(later) = self.close(loaded, env, scope, fault.thrown(), depth) {
                fault = fault.followed_by(later);
            }
        }
        Err(fault)
    }
}
