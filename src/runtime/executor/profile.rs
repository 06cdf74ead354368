//! Telling the profiler, if there is one, what the executor is working on.

use super::Executor;
use crate::lang::profiler::Account;
use crate::lang::source::Span;

pub const PHYSICS: Account = Account::Stage("physics");
pub const ACTUATORS: Account = Account::Stage("actuators");
pub const COLLECTOR: Account = Account::Stage("collecting garbage");
pub const SCHEDULER: Account = Account::Stage("scheduling, events and loads");

impl Executor<'_> {
    /// Gives the account that was current.
    #[inline(always)]
    pub(super) fn switch_account(
        &mut self,
        account: impl FnOnce(&Self) -> Option<Account>,
    ) -> Option<Account> {
        self.scratch.vm.profiler.as_ref()?;
        let account = account(self);
        self.scratch.vm.profiler.as_mut()?.switch(&self.cx.loaded.code, account)
    }

    #[inline(always)]
    pub(super) fn on_account<T>(&mut self, account: Account, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.switch_account(|_| Some(account));
        let result = work(self);
        self.switch_account(|_| outer);
        result
    }

    /// Without a span, the time is the scheduler's.
    #[inline(always)]
    pub(super) fn in_form<T>(
        &mut self,
        span: impl FnOnce(&Self) -> Option<Span>,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.switch_account(|this| Some(span(this).map_or(SCHEDULER, Account::Form)));
        let result = work(self);
        self.switch_account(|_| outer);
        result
    }
}
