//! Running scripts in a world that the host owns, and lends for one call at a time.

use std::mem::take;

use super::HostWorld;
use super::adapter::Adapter;
use super::body_registry::BodyRegistry;
use super::derived_sensors::DerivedSensors;
use super::making::MadeBodies;
use super::motors::Motors;
use super::moving::KinematicMoves;
use super::space::HostZones;
use super::touches::HostContacts;
use crate::physics::StepReport;
use crate::runtime::prelude::*;
use crate::runtime::world_events;
use crate::schedule::Scope;

/// The words that need a body's past, which must be followed before they are called.
const WORDS_WITH_HISTORY: [&str; 8] =
    ["acceleration", "angle", "in-angle", "over-angle*", "power", "resting", "servo", "work"];
const CONTACT_EVENTS: [&str; 2] = ["contact", "separate"];

/// What a world is lent for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CallKind {
    Step,
    /// An `eval_with` or a `call_with`, which may come before the host's own step or after it.
    Question,
}

/// What a runtime keeps about a host's world.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Hosted {
    pub registry: BodyRegistry,
    /// Cleanup may use bodies, so programs and the owners of unloaded sources are cut when the world is next lent.
    pub stopped: BTreeSet<ProgramRef>,
    pub unloaded: BTreeSet<Owner>,
    /// Whether code has been compiled since the world was last lent.
    pub has_new_code: bool,
    /// Whether a script has called for a body's past, so that every body that can move is followed.
    pub(in crate::runtime) follows_all: bool,
    /// The length of the step that the host is taking, until it has been measured.
    pub(in crate::runtime) unmeasured: Option<f64>,
    /// Whether contacts and zones have been read since that step began.
    pub(in crate::runtime) has_found_changes: bool,
    pub(in crate::runtime) histories: DerivedSensors,
    /// The work that actuators' impulses do in that step.
    pub(in crate::runtime) credits: Vec<(BodyId, f64)>,
    pub(in crate::runtime) motors: Motors,
    pub(in crate::runtime) moves: KinematicMoves,
    pub(in crate::runtime) made: MadeBodies,
    /// What touches now, and room for the next reading, while anything listens for contacts.
    pub(in crate::runtime) touches: Option<[HostContacts; 2]>,
    pub(in crate::runtime) zones: HostZones,
    has_warned_of_contacts: bool,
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
        let (limits, registry) = (self.limits(), &mut self.hosted.registry);
        let former = registry.find_key(key);
        if registry.find(name).is_some_and(|body| Some(body) != former) {
            let hint = "choose another name, or call `remove_body` for the first";
            return Err(Error::new(format!("there is already a body named {name:?}"), hint));
        }
        match former {
            Some(former) => registry.remove(former),
            None if registry.count() >= limits.bodies => {
                return Err(Error::from_fault(limits.passed(Limit::Bodies)));
            }
            None => {}
        }
        registry.add(name, key);
        Ok(())
    }

    /// Makes a body of the host's world count as removed, which frees its name at once. Gives whether there
    /// was one. A body that the world no longer [`contains`](HostWorld::contains) needs no such call.
    pub fn remove_body(&mut self, name: &str) -> bool {
        let registry = &mut self.hosted.registry;
        registry.find(name).map(|body| registry.remove(body)).is_some()
    }

    /// Runs the scripts for one step, and hands their loads to `world`. The host then steps that world by
    /// [`dt`](Self::dt), before it calls this again.
    ///
    /// A runtime that was not made by [`for_host_world`](Self::for_host_world) takes no step, and reports an error.
    pub fn step_with<W: HostWorld + ?Sized>(&mut self, world: &mut W) -> Report {
        match self.require_hosted("step_with") {
            Ok(()) => {
                self.receive_commands();
                self.in_host_world(world, CallKind::Step, |executor| executor.step());
            }
            Err(error) => self.pending.errors.extend_from_slice(error.problems()),
        }
        self.take_report()
    }

    /// Runs script in the host's world, after catching up with what the host has done.
    pub(in crate::runtime) fn in_host_world<W: HostWorld + ?Sized, T>(
        &mut self,
        world: &mut W,
        kind: CallKind,
        work: impl FnOnce(&mut Executor) -> T,
    ) -> T {
        let mut hosted = take(&mut self.hosted);
        let (stopped, unloaded) = (take(&mut hosted.stopped), take(&mut hosted.unloaded));
        if take(&mut hosted.has_new_code) && !hosted.follows_all && self.needs_the_past() {
            (hosted.follows_all, hosted.registry.arrived) = (true, hosted.registry.bodies());
        }
        let (mut adapter, mut crossings) = (Adapter::new(&mut hosted, world), StepReport::default());
        adapter.catch_up(kind, &mut crossings);
        let is_quiet = crossings.contacts.is_empty()
            && crossings.separations.is_empty()
            && crossings.crossings.is_empty();
        if !(is_quiet && crossings.removed.is_empty() && stopped.is_empty() && unloaded.is_empty()) {
            self.execute(Some(&mut adapter), |executor| {
                world_events::take_in(&mut executor.cx, &crossings);
                executor.notice_removals();
                stopped.iter().for_each(|program| executor.stop(*program));
                if !unloaded.is_empty() {
                    executor.stop_owned(|owner| unloaded.contains(&owner));
                    executor.remove_owned(|owner| unloaded.contains(&owner));
                }
            });
        }
        if !unloaded.is_empty() {
            self.forget_withdrawn();
        }
        self.finish_reload(&mut adapter);
        let result = self.execute(Some(&mut adapter), work);
        adapter.follow_wanted();
        if adapter.watch_contacts(self.wants_contacts()).is_err()
            && !std::mem::replace(&mut adapter.state.has_warned_of_contacts, true)
        {
            self.execute(Some(&mut adapter), |executor| warn_of_no_contacts(&mut executor.cx));
        }
        for (kind, id) in hosted.zones.dropped.drain(..).map(|zone| Thing::Zone(zone).key()) {
            self.scene.provenance_mut().forget((kind, id));
        }
        self.hosted = hosted;
        result
    }

    /// After a reload or a restart, starts the forms that wait, and removes the bodies that none has made again.
    fn finish_reload<W: HostWorld + ?Sized>(&mut self, adapter: &mut Adapter<W>) {
        let carryover = &mut self.scene.form_effects_mut().carryover;
        if carryover.bodies.is_empty() && adapter.state.made.unclaimed.is_empty() {
            return carryover.unnamed_of_waiting.clear();
        }
        self.execute(Some(adapter), |executor| executor.launch_waiting(false));
        let reloaded = take(&mut self.scene.form_effects_mut().carryover).bodies.into_keys();
        let unclaimed = reloaded.chain(take(&mut adapter.state.made.unclaimed));
        self.execute(Some(adapter), |executor| {
            unclaimed.for_each(|body| executor.cx.remove(Thing::Body(body)));
            executor.notice_removals();
        });
    }

    fn needs_the_past(&self) -> bool {
        let words = WORDS_WITH_HISTORY.map(|name| self.loaded.dictionary.find(name));
        self.loaded.code.words_called().any(|word| words.contains(&Some(word)))
    }

    fn wants_contacts(&self) -> bool {
        CONTACT_EVENTS.iter().any(|name| {
            self.heap.find_name(name).is_some_and(|kind| self.scene.schedule().events.is_listened_for(kind))
                || self.scene.bindings().listen_for(name)
        })
    }

    pub(in crate::runtime) fn require_hosted(&self, method: &str) -> Result<(), Error> {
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

/// It is no error to listen, since a host without contacts may send such events itself.
fn warn_of_no_contacts(cx: &mut Cx) {
    let schedule = cx.scene.schedule();
    let listens = |scope: &&Scope| {
        scope.kind.listener().is_some_and(|it| CONTACT_EVENTS.contains(&cx.heap.name(it.kind)))
    };
    let listener = schedule.scopes.values().filter(listens).min_by_key(|scope| scope.serial);
    let mut warning = Fault::new("this world does not send `:contact` or `:separate`")
        .hint("the host must implement `HostWorld::contacts`, or send those events itself");
    warning.span = listener.map(|scope| schedule.programs[scope.program].span);
    cx.report(Severity::Warning, warning);
}
