//! Which functions' actions have started or ended, so that the executor can keep its batches of the others.

use super::Action;
use crate::lang::value::FunctionId;

/// Beyond this many it is as quick to gather all batches anew.
const MAX_NOTED: usize = 4096;

/// No part of the scene's state. A clone, or a scene that has been loaded, starts with everything changed.
#[derive(Debug, Default)]
pub struct ActionChanges {
    is_complete: bool,
    functions: Vec<FunctionId>,
}

impl Clone for ActionChanges {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl ActionChanges {
    /// An action of `each-step`, or one that is never read again, is in no batch of actions.
    #[inline(always)]
    pub(super) fn note(&mut self, action: &Action) {
        let function = action.arguments.function;
        if !action.is_sampled && action.stale_at != u64::MAX && self.functions.last() != Some(&function) {
            match self.functions.len() < MAX_NOTED {
                true => self.functions.push(function),
                false => self.is_complete = false,
            }
        }
    }

    /// Whether every change since this was last asked has been noted.
    pub fn take_completeness(&mut self) -> bool {
        std::mem::replace(&mut self.is_complete, true)
    }

    pub fn drain(&mut self) -> impl Iterator<Item = FunctionId> {
        self.functions.drain(..)
    }
}
