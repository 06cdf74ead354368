//! `MotionRuntime`, which owns a scene and is the only way in to it.
//!
//! The `executor` runs scripts and steps the physics. `sources` and `reload` decide which forms are running,
//! `replay` records all that comes from outside so that a run can be made again, and `host_world` puts a host's
//! physics in the place of ours. The fields are private to this module: hosts use the public methods, and the
//! command line also those of `front_end`.

#[cfg(feature = "ide")]
pub(crate) mod analysis;
mod api;
mod describe;
mod error;
mod executor;
#[cfg(test)]
mod fast_path_tests;
mod files;
#[cfg(feature = "cli")]
pub(crate) mod front_end;
#[cfg(test)]
mod generated_tests;
mod harness;
mod host_world;
mod inspect;
#[cfg(feature = "cli")]
pub mod introspection;
mod locals;
mod model_script;
#[cfg(test)]
mod moving_tests;
mod params;
mod programs;
#[cfg(feature = "viewer")]
#[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "the REPL asks more of it"))]
pub(crate) mod prompt;
mod records;
mod reload;
mod replay;
mod report;
mod sources;
mod testing;
mod world_events;

#[cfg(feature = "viewer")]
pub(crate) use api::check_keyword;
pub use api::{ActuatorKind, ActuatorState, ForceTarget, KindForce, KindStep, NodeState, SpinSink};
pub use api::{AlphaMode, TextureWrap};
pub use api::{
    Appearance, BodyKind, Camera, Geometry, Influence, Joint, Material, Mesh, Shape, SoftBody, Texture,
};
pub use api::{Body, Event, HostFunction, HostWord, Pose, Quantity, Script, StatefulFunction, Value};
pub use api::{CompiledScene, Example, ParamSetting};
pub use api::{Link, Transport};
pub use api::{parse_quantity, validate_profile};
pub use describe::{Activity, ActivityState, ProgramInfo};
#[cfg(feature = "export")]
pub(crate) use error::scene_time;
pub use error::{Error, Place, Problem};
pub use harness::Harness;
pub use host_world::{Hinge, Hit, HostWorld, Motor, NewBody, Ray, Region, Setting, Solid, Touch};
#[cfg(feature = "cli")]
pub use model_script::is_model_path;
pub use params::Parameter;
pub use programs::{ProgramHandle, RunOptions};
pub use records::Cell;
pub(crate) use records::{Record, RecordId};
#[cfg(feature = "viewer")]
pub use replay::redo::EditQueue;
#[cfg(all(feature = "cli", any(fuzzing, test)))]
pub(crate) use replay::saved::envelope::Parts as SavedParts;
pub use replay::saved::{Restored, Snapshot};
pub use replay::take::Take;
pub use report::Report;
pub(crate) use sources::OnError;
pub use testing::{TestCase, TestSuite};
#[cfg(feature = "cli")]
pub(crate) use {
    programs::Returned, reload::Changes, replay::build_log::BuildLog, replay::take::least_limits,
    sources::PendingLoad, testing::DEFAULT_LENGTH,
};

use std::sync::atomic::AtomicBool;

use executor::ExecutorScratch;
use files::Loader;
use prelude::*;
use replay::journal::{ExternalReader, KeptLimits, ResultLog};

use crate::lang::limits::MAX_NESTING;
use crate::physics::{ActiveWorld, RapierWorld};
use crate::scene::Scene;
use crate::schedule::{Clock, MAX_RATE};
use crate::words;

/// What most files here need. `Value` is left out, since a host's and a script's are different types.
mod prelude {
    pub(super) use std::collections::{BTreeMap, BTreeSet};
    pub(super) use std::sync::Arc;

    pub(super) use glam::{DQuat, DVec3};
    pub(super) use serde::{Deserialize, Serialize};

    pub(super) use super::api::Exporter;
    pub(super) use super::executor::Executor;
    pub(super) use super::replay::journal::{Data, Edit, Entry, Journal};
    pub(super) use super::{Error, MotionRuntime, OnError, Place, Pose, Problem, Report, Take};
    pub(super) use crate::lang::compile::{Compiled, Mode};
    pub(super) use crate::lang::diagnostic::{Diagnostic, Severity};
    pub(super) use crate::lang::fault::{Fault, FaultKind};
    pub(super) use crate::lang::heap::Heap;
    pub(super) use crate::lang::limits::{Limit, Limits};
    pub(super) use crate::lang::loaded_code::{GlobalKind, LoadedCode};
    pub(super) use crate::lang::source::{Source, Span};
    pub(super) use crate::lang::value::{Closure, GlobalId, HandleKind};
    pub(super) use crate::physics::{BodyId, JointId, Key, World};
    pub(super) use crate::schedule::{
        Job, Owner, Permissions, ProgramRef, RngStream, ScopeId, ScopeKind, StandingForm, TaskId, Tick,
        seconds, ticks,
    };
    pub(super) use crate::words::{CallContext, Cx, Thing};
}

/// A scene, and the scripts that run in it.
///
/// It is `Send`, has no global state, and prints nothing. A clone is an exact copy, which goes on to the
/// same bits as the original.
///
/// No script and no argument makes it panic. A panic in the host's own code passes through it, unless that is a
/// [word](Self::register), and may leave a step half done: [restore](Self::restore) the runtime, or drop it.
#[derive(Clone)]
pub struct MotionRuntime {
    loaded: LoadedCode,
    heap: Heap,
    scene: Scene,
    physics: RapierWorld,
    journal: Journal,
    sources: sources::Sources,
    texts: programs::CompiledTexts,
    loader: Loader,
    /// What will be in the next report.
    pending: Report,
    /// Whether programs wait for the next step to start, since the world is lent only for that.
    is_hosted: bool,
    hosted: host_world::Hosted,
    additions: api::Additions,
    frames: api::FrameClock,
    port: api::Port,
    history: replay::history::History,
    scratch: ExecutorScratch,
}

impl Default for MotionRuntime {
    fn default() -> Self {
        Self::new()
    }
}

impl std::fmt::Debug for MotionRuntime {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("MotionRuntime").field("time", &self.time()).finish_non_exhaustive()
    }
}

impl MotionRuntime {
    /// An empty scene at time 0.
    pub fn new() -> Self {
        let (loaded, heap) = words::standard();
        Self {
            scene: Scene::new(loaded.standard_values()),
            loaded,
            heap,
            physics: RapierWorld::default(),
            journal: Journal::default(),
            sources: Default::default(),
            texts: Default::default(),
            loader: Loader::default(),
            pending: Report::default(),
            is_hosted: false,
            hosted: Default::default(),
            additions: Default::default(),
            frames: Default::default(),
            port: Default::default(),
            history: Default::default(),
            scratch: ExecutorScratch::default(),
        }
    }

    /// The limits in force.
    pub fn limits(&self) -> Limits {
        self.heap.meter.limits
    }

    /// Changes the limits. Nesting cannot be raised beyond 50,000.
    pub fn set_limits(&mut self, limits: Limits) {
        self.heap.meter.limits = Limits { nesting: limits.nesting.min(MAX_NESTING), ..limits };
        self.note(|_| Edit::Limits(KeptLimits(limits)));
    }

    /// Sets the seed that `random` and `noise` follow, whatever scripts say.
    pub fn set_seed(&mut self, seed: u64) {
        self.scene.overrides_mut().seed = Some(seed);
        self.note(|_| Edit::Seed(seed));
    }

    /// Sets the number of steps in a second, whatever scripts say.
    ///
    /// # Errors
    /// If the rate is not from 1 to 100,000, or time has passed.
    pub fn set_rate(&mut self, rate: u32) -> Result<(), Error> {
        if !(1..=MAX_RATE).contains(&rate) {
            return Err(Error::new(format!("the rate cannot be {rate}"), "use a rate from 1 to 100,000"));
        }
        if self.scene.clock().now > 0 {
            return Err(Error::new("the rate can be set only at time 0", "set it before the first step"));
        }
        (self.scene.overrides_mut().rate, self.scene.schedule_mut().clock) = (Some(rate), Clock::new(rate));
        self.note(|_| Edit::Rate(rate));
        Ok(())
    }

    /// The scene time in seconds: the start of the next step.
    pub fn time(&self) -> f64 {
        seconds(self.scene.clock().start)
    }

    /// The length of a step in seconds.
    pub fn dt(&self) -> f64 {
        self.scene.clock().dt()
    }

    /// The number of steps in a second.
    pub fn rate(&self) -> u32 {
        self.scene.clock().rate()
    }

    /// How many steps lie between time 0 and now.
    pub fn step_count(&self) -> u64 {
        self.scene.clock().step
    }

    /// The seconds for which the run should last, if a script has said so with `(scene :for …)`. The runtime
    /// does not stop there by itself.
    pub fn length(&self) -> Option<f64> {
        self.scene.length()
    }

    /// Sets a flag by which another thread can stop a script in the middle of a step. While it is true, the script
    /// that is running fails with an error that `try` cannot catch. The host clears it.
    pub fn set_interrupt(&mut self, flag: Option<Arc<AtomicBool>>) {
        self.heap.meter.interrupt.flag = flag;
    }

    /// As [`set_interrupt`](Self::set_interrupt), for a host that must be asked on the script's own thread. A script
    /// that has run for long calls `is_interrupted` many times a second, and fails if it gives `true`.
    pub fn set_interrupt_check(&mut self, is_interrupted: impl Fn() -> bool + Send + Sync + 'static) {
        self.heap.meter.interrupt.check = Some(Arc::new(is_interrupted));
    }

    /// Runs one step.
    pub fn step(&mut self) -> Report {
        if self.is_hosted {
            return self.refuse_step();
        }
        self.receive_commands();
        self.take_next_step();
        self.take_report()
    }

    /// What scripts have done since the last report, without taking a step.
    pub fn take_report(&mut self) -> Report {
        let has_halted = self.scene.set_halted(false);
        let output = std::mem::take(&mut self.scene.outbox_mut().output);
        Report { output, has_halted, ..std::mem::take(&mut self.pending) }
    }

    /// Runs script between steps. An earlier `halt` is hidden from it, since the host clears that by taking a report,
    /// which the journal does not record.
    fn execute_edit<T>(&mut self, work: impl FnOnce(&mut Executor) -> T) -> T {
        let had_halted = self.scene.set_halted(false);
        let result = self.execute(None, work);
        self.scene.set_halted(had_halted || self.scene.is_halted());
        result
    }

    /// Runs script, in the host's world if one is given, with one step's worth of fuel.
    fn execute<T>(&mut self, world: Option<&mut dyn World>, work: impl FnOnce(&mut Executor) -> T) -> T {
        let limits = self.limits();
        let (began, outside) =
            (self.scene.clock().start, ExternalReader::new(&self.journal, &self.additions));
        let mut files = outside.files(self.loader.files(limits));
        let log = ResultLog::new(&self.journal, self.is_journalled());
        let calls = api::ImpureCalls { log, loans: &self.additions.loans };
        self.physics.set_spare_pairs(limits.bodies / 3 * 2);
        let world = ActiveWorld::new(&mut self.physics, world);
        let mut cx = Cx::new(&mut self.heap, world, &outside, &mut self.scene, &self.loaded, &mut files);
        cx.impure_words = Some(&calls);
        let mut executor = Executor::new(cx, &mut self.scratch);
        let result = limits.with_stack_for_data(|| work(&mut executor));
        executor.tidy();
        drop(files);
        let results = calls.log.finish();
        self.note_external(began, outside.changes());
        self.keep_results(results);

        // A problem keeps its source's text alive, so it is made before dead code is discarded with that text.
        for report in self.scene.outbox_mut().faults.drain(..) {
            for problem in Problem::all_from_fault_report(report, &self.loaded) {
                self.pending.add(problem);
            }
        }
        self.report_events();
        self.report_breakpoint();
        self.send_commands();
        while let Some(bundle) = self.scene.pop_dead_code() {
            self.loaded.code.discard(bundle);
        }
        // A thing outlives the code that made it, and messages about it still point at its form.
        self.loaded.code.discard_sources(|| {
            let origins = self.scene.provenance().iter().map(|(_, origin)| origin.span.source);
            let bindings = self.scene.bindings().iter().map(|(_, binding)| binding.span.source);
            self.sources.loaded.values().map(|file| file.source.id).chain(origins).chain(bindings).collect()
        });
        result
    }
}
