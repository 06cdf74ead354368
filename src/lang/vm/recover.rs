//! A second try for a word that ran out of memory.
//!
//! The collector cannot run inside a word, so garbage counts against what the word asks for. A pure word
//! that is refused has changed nothing, and can be called again once the garbage is gone.

use super::{CallFrame, Environment, Exit, Site, Vm};
use crate::lang::args::Args;
use crate::lang::fault::{Fault, FaultKind, Result};
use crate::lang::loaded_code::LoadedCode;
use crate::lang::op::Op;
use crate::lang::word::Native;

impl Vm {
    /// Continues if a retry succeeds, and otherwise adds the fault's span and stack trace.
    #[cold]
    #[inline(never)]
    pub(super) fn recover(
        &mut self,
        mut fault: Fault,
        loaded: &LoadedCode,
        env: &mut impl Environment,
        floor: usize,
    ) -> Result<Exit> {
        loop {
            if let Err(fault) = self.retry(fault, loaded, env, floor) {
                return Err(self.locate(fault, loaded, env.heap(), floor));
            }
            match self.execute(loaded, env, floor) {
                Ok(exit) => return Ok(exit),
                Err(next) => fault = next,
            }
        }
    }

    fn retry(
        &mut self,
        fault: Fault,
        loaded: &LoadedCode,
        env: &mut impl Environment,
        floor: usize,
    ) -> Result<()> {
        let may_lack_memory = matches!(fault.kind, FaultKind::Limit) && env.heap().meter.fuel() >= 0;
        let Some(&CallFrame { closure, pc, base }) = self.frames.last().filter(|_| may_lack_memory) else {
            return Err(fault);
        };
        let failed = (pc as usize).checked_sub(1).map(|pc| &loaded.code[closure.function].ops[pc]);
        let Some(&Op::Word { word, first, positional, options }) = failed else { return Err(fault) };
        let word = &loaded.dictionary[word];
        match word.native {
            Native::Pure(run) if env.reclaim(self) => {
                let at = base as usize + usize::from(first);
                let (positional, after) = self.stack[at..].split_at(positional.into());
                let site = Site { loaded, frames: &self.frames[floor..] };
                self.stack[at] =
                    run(env.heap(), &Args::new(word, positional, &after[..options.into()], site))?;
                Ok(())
            }
            _ => Err(fault),
        }
    }
}
