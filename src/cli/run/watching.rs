//! A scene that follows its files, for `run --watch` and for `view`.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use super::output_file::ReadFiles;
use super::replay::is_take;
use crate::cli::failure::{CommandError, Outcome};
use crate::cli::interrupt;
use crate::cli::report::{self, scene_time};
use crate::cli::setup::{Setup, is_model, is_standard_stream};
use crate::cli::streams::note;
use crate::cli::watch::FileWatcher;
use crate::runtime::{Changes, Error, MotionRuntime};

/// How often to look for a save while there is no scene to step.
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// Scripts that are read again whenever one of them, or a file that they read, is saved.
pub struct WatchedScripts<'a> {
    scripts: &'a [PathBuf],
    setup: &'a Setup,
    pub files: ReadFiles,
    watcher: FileWatcher,
}

impl<'a> WatchedScripts<'a> {
    pub fn new(scripts: &'a [PathBuf], setup: &'a Setup, files: ReadFiles) -> Self {
        let mut watched = Self { scripts, setup, files, watcher: FileWatcher::new() };
        scripts.iter().for_each(|script| watched.add(script));
        watched
    }

    pub fn add(&mut self, path: &std::path::Path) {
        self.files.add(path);
        self.watcher.add(path);
    }

    /// The name of a script that is a take. A mistyped name is an error, since it would be waited for in vain.
    pub fn find_take(&self, runtime: &mut MotionRuntime) -> Result<Option<String>, Error> {
        for script in self.scripts.iter().filter(|script| !(is_model(script) && script.is_file())) {
            match self.setup.read_source(runtime, script) {
                Ok((name, text)) if is_take(&name, &text) => return Ok(Some(name)),
                Err(error) if !script.is_file() => return Err(error),
                _ => {}
            }
        }
        Ok(None)
    }

    /// The name and the text of each.
    pub fn read(&self, runtime: &mut MotionRuntime) -> Result<Vec<(String, String)>, Error> {
        self.scripts.iter().map(|script| self.setup.read_source(runtime, script)).collect()
    }

    /// The files that have been saved since the last call.
    pub fn saved(&mut self) -> BTreeSet<PathBuf> {
        self.watch_what_was_read();
        self.watcher.saved()
    }

    /// Waits until the scripts load, so that the scene begins at time 0.
    pub fn start(&mut self, runtime: &mut MotionRuntime) -> Outcome {
        if self.scripts.iter().any(|script| is_standard_stream(script)) {
            return Err(CommandError::usage("`--watch` cannot watch standard input", "name a file"));
        } else if let Some(name) = self.find_take(runtime)? {
            let message = format!("`{name}` is a take, which cannot be watched");
            return Err(CommandError::usage(message, "leave out `--watch`"));
        }
        while let Err(error) = self.load(runtime) {
            report::show(error.problems());
            note("the scene will start once this is corrected");
            while self.saved().is_empty() {
                if interrupt::is_set() {
                    return Err(CommandError::Interrupted);
                }
                std::thread::sleep(POLL_INTERVAL);
            }
        }
        self.setup.check_params(runtime)?;
        note("watching for changes; Ctrl-C ends the run");
        Ok(())
    }

    /// Reloads the scene if a file has been saved. Call between steps.
    pub fn follow(&mut self, runtime: &mut MotionRuntime) {
        let saved = self.saved();
        if saved.is_empty() {
            return;
        }
        let names = saved.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>().join(", ");
        match self.load(runtime) {
            Ok(changes) => note(&format!("reloaded {names} at {}: {changes}", scene_time(runtime.time()))),
            Err(error) => {
                report::show(error.problems());
                note(&format!("{names} was not reloaded; the scene carries on as it was"));
            }
        }
    }

    fn load(&mut self, runtime: &mut MotionRuntime) -> Result<Changes, Error> {
        let outcome = self.read(runtime).and_then(|sources| runtime.reload(&sources));
        self.watch_what_was_read();
        outcome
    }

    fn watch_what_was_read(&mut self) {
        self.files.take_asked_for().iter().for_each(|path| self.watcher.add(path));
    }
}
