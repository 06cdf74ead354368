//! Running scripts in a world that the host owns, and lends for one call at a time.

use std::collections::BTreeSet;
use std::mem::take;
use std::ops::Range;

use super::HostWorld;
use super::adapter::Adapter;
use super::roster::Roster;
use crate::lang::limits::Limit;
use crate::runtime::executor::Executor;
use crate::runtime::{Error, MotionRuntime, Problem, Report};
use crate::schedule::ProgramRef;

/// What a runtime keeps about a host's world.
#[derive(Clone, Default)]
pub struct Hosted {
    pub roster: Roster,
    /// Cleanup may use bodies, so programs and the owners of unloaded sources are cut when the world is next lent.
    pub stopped: BTreeSet<ProgramRef>,
    pub unloaded: Vec<Range<u32>>,
}

impl MotionRuntime {
    /// A runtime for a host with its own physics, which is stepped by [`step_with`](Self::step_with).
    ///
    /// It has the world only during that call, so programs start, and are cut, at the next step.
    pub fn for_host_world() -> Self {
        Self { is_hosted: true, ..Self::new() }
    }

    /// Lets scripts use a body of the host's world under a name. A body that had this key counts as removed.
    ///
    /// # Errors
    /// If another body has the name, there are too many bodies, or the runtime has a world of its own.
    pub fn add_body(&mut self, name: &str, key: u64) -> Result<(), Error> {
        self.require_hosted("add_body")?;
        let (limits, roster) = (self.limits(), &mut self.hosted.roster);
        let former = roster.find_key(key);
        if roster.find(name).is_some_and(|body| Some(body) != former) {
            let hint = "choose another name, or call `remove_body` for the first";
            return Err(Error::new(format!("there is already a body named {name:?}"), hint));
        }
        match former {
            Some(former) => roster.remove(former),
            None if roster.count() >= limits.bodies => {
                return Err(Error::from_fault(limits.passed(Limit::Bodies)));
            }
            None => {}
        }
        roster.add(name, key);
        Ok(())
    }

    /// Makes a body of the host's world count as removed, which frees its name at once. Gives whether there
    /// was one. A body that the world no longer [`contains`](HostWorld::contains) needs no such call.
    pub fn remove_body(&mut self, name: &str) -> bool {
        let roster = &mut self.hosted.roster;
        roster.find(name).map(|body| roster.remove(body)).is_some()
    }

    /// Runs the scripts for one step, and hands their loads to `world`. The host then steps that world by
    /// [`dt`](Self::dt).
    ///
    /// A runtime that was not made by [`for_host_world`](Self::for_host_world) takes no step, and reports an error.
    pub fn step_with<W: HostWorld + ?Sized>(&mut self, world: &mut W) -> Report {
        match self.require_hosted("step_with") {
            Ok(()) => {
                self.receive_commands();
                self.lend(world, |executor| executor.step());
            }
            Err(error) => self.pending.errors.extend_from_slice(error.problems()),
        }
        self.take_report()
    }

    /// Runs script in the host's world, after catching up with what the host has removed and stopped.
    pub(super) fn lend<W: HostWorld + ?Sized, T>(
        &mut self,
        world: &mut W,
        work: impl FnOnce(&mut Executor) -> T,
    ) -> T {
        let Hosted { mut roster, stopped, unloaded } = take(&mut self.hosted);
        roster.retain(|key| world.contains(key));
        self.scene.removed.append(&mut roster.departed);
        let mut adapter = Adapter { roster: &roster, world };
        if !(self.scene.removed.is_empty() && stopped.is_empty() && unloaded.is_empty()) {
            self.execute(Some(&mut adapter), |executor| {
                executor.notice_removals();
                stopped.iter().for_each(|program| executor.stop(*program));
                for owners in &unloaded {
                    executor.stop_owned(|owner| owners.contains(&owner.0));
                    executor.remove_owned(|owner| owners.contains(&owner.0));
                }
            });
        }
        if !unloaded.is_empty() {
            self.forget_withdrawn();
        }
        let result = self.execute(Some(&mut adapter), work);
        self.hosted.roster = roster;
        result
    }

    pub(super) fn require_hosted(&self, method: &str) -> Result<(), Error> {
        if self.is_hosted {
            return Ok(());
        }
        let message = format!("`{method}` is for a host's world, but this runtime has a world of its own");
        Err(Error::new(message, "make the runtime with `MotionRuntime::for_host_world`"))
    }

    /// The report of a step that could not be taken, as the world was not lent.
    pub(in crate::runtime) fn refuse_step(&mut self) -> Report {
        let message = "this runtime is for a host's world, and has none of its own to step";
        self.pending.add(Problem::plain(message.into(), Some("call `step_with`".into())));
        self.take_report()
    }
}
