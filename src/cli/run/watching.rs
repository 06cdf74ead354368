//! `run --watch`: a scene that follows its files.

use std::path::PathBuf;
use std::time::Duration;

use super::read_files::ReadFiles;
use super::replay::is_take;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::report::{self, harmless, scene_time};
use crate::cli::setup::{Setup, is_standard_stream};
use crate::cli::watch::FileWatcher;
use crate::cli::{interrupt, streams};
use crate::runtime::{Changes, Error, MotionRuntime};

/// How often to look for a save while there is no scene to step.
const POLL_INTERVAL: Duration = Duration::from_millis(20);

pub struct Reloader<'a> {
    scripts: &'a [PathBuf],
    setup: &'a Setup,
    inputs: ReadFiles,
    watcher: FileWatcher,
}

impl<'a> Reloader<'a> {
    pub fn new(scripts: &'a [PathBuf], setup: &'a Setup, inputs: ReadFiles) -> Outcome<Self> {
        if scripts.iter().any(|script| is_standard_stream(script)) {
            return Err(Failure::usage("`--watch` cannot watch standard input", "name a file"));
        }
        let mut watcher = FileWatcher::new();
        for script in scripts {
            inputs.add(script);
            watcher.add(script);
        }
        Ok(Self { scripts, setup, inputs, watcher })
    }

    /// Waits until the scripts load, so that the scene begins at time 0.
    pub fn start(&mut self, runtime: &mut MotionRuntime) -> Outcome {
        // A name that is mistyped would be waited for in vain.
        for script in self.scripts.iter().filter(|script| !script.is_file()) {
            self.setup.read_source(runtime, script)?;
        }
        for script in self.scripts {
            if let Ok((name, text)) = self.setup.read_source(runtime, script)
                && is_take(&name, &text)
            {
                return Err(Failure::usage(
                    format!("`{name}` is a take, which cannot be watched"),
                    "leave out `--watch`",
                ));
            }
        }
        while let Err(error) = self.load(runtime) {
            report::show(error.problems());
            self.watch_what_was_read();
            note("the scene will start once this is mended");
            while self.watcher.saved().is_empty() {
                if interrupt::is_set() {
                    return Err(Failure::Interrupted);
                }
                std::thread::sleep(POLL_INTERVAL);
            }
        }
        self.setup.check_params(runtime)?;
        self.watch_what_was_read();
        note("watching for changes; Ctrl-C ends the run");
        Ok(())
    }

    /// Reloads the scene if a file has been saved. Call between steps.
    pub fn follow(&mut self, runtime: &mut MotionRuntime) {
        let saved = self.watcher.saved();
        let outcome = (!saved.is_empty()).then(|| self.load(runtime));
        self.watch_what_was_read();
        let Some(outcome) = outcome else { return };
        let names = saved.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>().join(", ");
        match outcome {
            Ok(changes) => note(&format!("reloaded {names} at {}: {changes}", scene_time(runtime.time()))),
            Err(error) => {
                report::show(error.problems());
                note(&format!("{names} was not reloaded; the scene carries on as it was"));
            }
        }
    }

    fn load(&self, runtime: &mut MotionRuntime) -> Result<Changes, Error> {
        let read = self.scripts.iter().map(|script| self.setup.read_source(runtime, script));
        let sources = read.collect::<Result<Vec<_>, _>>()?;
        runtime.reload(&sources.iter().map(|(name, text)| (&**name, &**text)).collect::<Vec<_>>())
    }

    fn watch_what_was_read(&mut self) {
        for path in self.inputs.take_asked_for() {
            self.watcher.add(&path);
        }
    }
}

fn note(text: &str) {
    streams::tell(&format!("note: {}\n", harmless(text)));
}
