//! Which scope runs when. Timers wait in a priority queue, so a sleeping task costs nothing. Watchers are the
//! scopes that are polled in every step.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use serde::{Deserialize, Serialize};

use super::{NEVER, Pool, Schedule, Scope, ScopeId, ScopeRef, Tick, tree};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Turns {
    /// Deletion is lazy: a cancelled timer stays until it is due, or until most timers are cancelled ones.
    timers: BinaryHeap<Reverse<(Tick, ScopeRef)>>,
    /// In order, but for those added since the last step began.
    watchers: Vec<Turn>,
    has_new_watchers: bool,
    pub has_ended_watchers: bool,
    /// In starting order.
    pub records: Vec<ScopeRef>,
}

/// A scope that is due to run, with its sort key.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Turn {
    pub scope: ScopeRef,
    /// When its program started, which settles most comparisons.
    program: u64,
}

impl Turn {
    pub fn is_in_earlier_program(&self, other: &Self) -> bool {
        self.program < other.program
    }
}

fn order(scopes: &Pool<Scope>, a: &Turn, b: &Turn) -> Ordering {
    a.program.cmp(&b.program).then_with(|| tree::order(scopes, a.scope.id, b.scope.id))
}

impl Schedule {
    pub fn turn(&self, scope: ScopeRef) -> Turn {
        let root = self.programs.get(self.scopes[scope.id].program).and_then(|program| program.root);
        Turn { scope, program: root.map_or(0, |root| self.scopes[root].serial) }
    }

    /// Both scopes must be live.
    pub fn comes_before(&self, a: &Turn, b: &Turn) -> bool {
        order(&self.scopes, a, b).is_lt()
    }

    pub fn sort(&self, turns: &mut [Turn]) {
        turns.sort_by(|a, b| order(&self.scopes, a, b));
    }

    pub(super) fn watch(&mut self, id: ScopeId) {
        self.turns.watchers.push(self.turn(self.reference(id)));
        self.turns.has_new_watchers = true;
    }

    /// Puts the watchers in order for this step, and returns their number. Any added later come after them.
    pub fn prepare_watchers(&mut self) -> usize {
        let mut watchers = std::mem::take(&mut self.turns.watchers);
        if std::mem::take(&mut self.turns.has_ended_watchers) {
            watchers.retain(|turn| self.live(turn.scope).is_some());
        }
        if std::mem::take(&mut self.turns.has_new_watchers) {
            self.sort(&mut watchers);
        }
        self.turns.watchers = watchers;
        self.turns.watchers.len()
    }

    #[inline(always)]
    pub fn watchers(&self) -> &[Turn] {
        &self.turns.watchers
    }

    pub fn set_timer(&mut self, id: ScopeId, at: Tick) {
        if at == NEVER {
            return;
        }
        // No scope has two timers, so beyond this most are of scopes that have ended.
        if self.turns.timers.len() > 2 * self.scopes.len() + 64 {
            let mut timers = std::mem::take(&mut self.turns.timers);
            timers.retain(|Reverse((_, scope))| self.live(*scope).is_some());
            self.turns.timers = timers;
        }
        self.turns.timers.push(Reverse((at, self.reference(id))));
    }

    pub fn next_timer(&self) -> Tick {
        self.turns.timers.peek().map_or(NEVER, |Reverse((at, _))| *at)
    }

    /// Replaces `due` with the scopes whose time has come, in order.
    pub fn take_due(&mut self, due: &mut Vec<Turn>) {
        due.clear();
        while self.next_timer() <= self.clock.now
            && let Some(Reverse((_, scope))) = self.turns.timers.pop()
        {
            due.extend(self.live(scope).map(|_| self.turn(scope)));
        }
        self.sort(due);
    }

    /// Drops the records that have ended, and returns the number left.
    pub fn prepare_records(&mut self) -> usize {
        let mut records = std::mem::take(&mut self.turns.records);
        records.retain(|scope| self.live(*scope).is_some());
        self.turns.records = records;
        self.turns.records.len()
    }

    /// Some may have ended.
    pub fn records(&self) -> &[ScopeRef] {
        &self.turns.records
    }
}
