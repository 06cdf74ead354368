//! An instrumenting profiler. All time goes to one account or another, so each figure is self time.

use std::sync::Arc;
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::code::Code;
use super::source::{Source, Span};

/// What time is spent on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Account {
    /// Work that is no script's, by name.
    Stage(&'static str),
    Form(Span),
}

#[derive(Clone, Debug, Default)]
pub struct Profiler {
    /// With the time at which it was last paid. Between steps there is none.
    current: Option<(Account, Instant)>,
    /// A form's source is kept, since a reload may discard it.
    pub totals: IndexMap<Account, (Duration, Option<Arc<Source>>), FxBuildHasher>,
}

impl Profiler {
    /// Gives the account that was current.
    #[cold]
    pub fn switch(&mut self, code: &Code, to: Option<Account>) -> Option<Account> {
        let now = Instant::now();
        let (account, since) = std::mem::replace(&mut self.current, to.map(|to| (to, now)))?;
        self.pay(code, account, now - since);
        Some(account)
    }

    /// Gives the time since the last switch or sample to another account. A long turn is sampled at its safepoints, so
    /// that its time goes to the functions that it calls.
    #[cold]
    pub fn sample(&mut self, code: &Code, account: Account) {
        if let Some((_, since)) = &mut self.current {
            let now = Instant::now();
            let time = now - std::mem::replace(since, now);
            self.pay(code, account, time);
        }
    }

    fn pay(&mut self, code: &Code, account: Account, time: Duration) {
        let source =
            || if let Account::Form(span) = account { code.source(span.source).cloned() } else { None };
        self.totals.entry(account).or_insert_with(|| (Duration::ZERO, source())).0 += time;
    }
}
