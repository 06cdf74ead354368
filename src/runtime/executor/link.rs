//! Carrying out commands from network peers, at their own times within a step.

use super::Executor;
use crate::lang::diagnostic::Severity;
use crate::schedule::Tick;

impl Executor<'_> {
    /// What is late, or due just now, comes before all else in the step.
    #[inline]
    pub(super) fn catch_up_with_link(&mut self) {
        let clock = self.schedule().clock;
        self.obey_link(clock.start + 1);
        self.cx.scene.actuators_mut().keep_shared_time(&clock);
    }

    /// Carries out the commands that are due before a time.
    #[inline]
    pub(super) fn obey_link(&mut self, before: Tick) {
        if self.cx.scene.actuators().peer.is_some() {
            self.obey_commands(before);
        }
    }

    fn obey_commands(&mut self, before: Tick) {
        let (clock, mut first_fault, mut faults) = (self.schedule().clock, None, 0);
        while let Some(obeyed) = self.cx.scene.actuators_mut().obey_next(before, &clock) {
            if let Some(command) = obeyed.overheard {
                self.cx.scene.bindings_mut().follow_remote_command(&obeyed.actuator, command);
            }
            faults += usize::from(obeyed.fault.is_some());
            first_fault = first_fault.or(obeyed.fault);
        }
        if let Some(mut fault) = first_fault {
            let others = if faults > 1 { format!(" (and {} more)", faults - 1) } else { String::new() };
            fault.message = format!("a command from the link has no effect: {}{others}", fault.message);
            self.leave_scopes();
            self.cx.report(Severity::Warning, fault);
        }
    }
}
