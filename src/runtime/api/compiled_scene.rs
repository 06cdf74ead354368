//! A scene between compiling and starting, which is when a run's seed and parameters are given.

use super::{ParamSetting, Script};
use crate::runtime::prelude::*;
use crate::runtime::sources::PendingLoad;
use crate::schedule::MAX_SEED;

/// A script that has been compiled but not started.
///
/// It starts just as `jounce run` starts it, and so goes on to the same hashes. To make many runs of one script,
/// start a clone for each.
#[derive(Clone)]
pub struct CompiledScene {
    pub(crate) runtime: MotionRuntime,
    pub(crate) load: PendingLoad,
}

impl std::fmt::Debug for CompiledScene {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("CompiledScene").finish_non_exhaustive()
    }
}

impl CompiledScene {
    /// Compiles a script in `runtime`, which has the host's limits, loader and words.
    ///
    /// # Errors
    /// If the script does not load.
    pub fn new(runtime: MotionRuntime, name: &str, script: &(impl Script + ?Sized)) -> Result<Self, Error> {
        Self { runtime, load: PendingLoad::default() }.with_source(name, script)
    }

    /// Compiles a further script, which can use what the earlier ones define and starts after them.
    ///
    /// # Errors
    /// If the script does not load, or an earlier one has its name.
    pub fn with_source(mut self, name: &str, script: &(impl Script + ?Sized)) -> Result<Self, Error> {
        if self.load.has(name) {
            return Err(Error::new(format!("`{name}` is given twice"), "give each script a name of its own"));
        }
        self.runtime.add_to_load(&mut self.load, name, &script.text()?)?;
        Ok(self)
    }

    /// Gives a `param` a value in place of its default.
    ///
    /// # Errors
    /// If the script declares no such `param`, or a unit is of the wrong dimension. A value of another type, or
    /// out of the `:range`, is an error of [`start`](Self::start).
    pub fn apply_setting(&mut self, setting: &ParamSetting) -> Result<(), Error> {
        setting.check(&self.runtime.globals())?;
        self.runtime.preset(setting)
    }

    /// Sets the seed that `random` and `noise` follow, whatever the script says.
    ///
    /// # Errors
    /// If a script's numbers cannot hold it exactly.
    pub fn set_seed(&mut self, seed: u64) -> Result<(), Error> {
        if seed > MAX_SEED {
            let hint = format!("use a whole number from 0 to {MAX_SEED}");
            return Err(Error::new(format!("the seed cannot be {seed}"), hint));
        }
        self.runtime.set_seed(seed);
        Ok(())
    }

    /// Starts the script's top-level forms. Warnings, and what the forms print, are in the runtime's next report.
    ///
    /// # Errors
    /// If a form fails before it first waits.
    pub fn start(self) -> Result<MotionRuntime, Error> {
        let Self { mut runtime, load } = self;
        let earlier_errors = runtime.pending.errors.len();
        runtime.start_load(load, OnError::Stop);
        let errors = runtime.pending.errors.split_off(earlier_errors);
        if errors.is_empty() { Ok(runtime) } else { Err(Error::from_problems(errors)) }
    }
}
