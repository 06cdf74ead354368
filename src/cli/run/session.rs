//! One run from start to finish: its flags, its scene and its outputs.

use std::path::{Path, PathBuf};

use clap::Args;

use super::console::Console;
use super::drive::{Ending, Pace, drive};
use super::inputs::Inputs;
use super::tables::{self, Tables};
use crate::cli::failure::{Failure, Outcome};
use crate::cli::input_file::InputFile;
use crate::cli::report::{self, harmless, scene_time};
use crate::cli::setup::{Setup, is_standard_stream};
use crate::cli::{interrupt, quantities, streams};
use crate::runtime::{MotionRuntime, OnError};

#[derive(Args)]
#[group(skip)]
pub struct Flags {
    /// How long to run, in scene time, whatever the script says [default: until all is still, or 60s]
    #[arg(long = "for", value_name = "TIME", value_parser = quantities::length, allow_hyphen_values = true)]
    length: Option<f64>,
    /// Set input actions from a table: a column of times, and one for each input
    #[arg(long, value_name = "FILE.csv")]
    inputs: Option<PathBuf>,
    /// Keep pace with the clock on the wall
    #[arg(long)]
    realtime: bool,
    /// Let an error end only its own program, and not the run
    #[arg(long)]
    keep_going: bool,
    /// Print a hash of the final state as the last line
    #[arg(long)]
    hash: bool,
    #[command(flatten)]
    pub setup: Setup,
    #[command(flatten)]
    tables: tables::Flags,
}

impl Flags {
    pub fn on_error(&self) -> OnError {
        if self.keep_going { OnError::KeepGoing } else { OnError::Stop }
    }
}

/// A command starts its scripts in `runtime`, and then calls `drive` and `finish`.
pub struct Session<'a> {
    pub runtime: MotionRuntime,
    flags: &'a Flags,
    inputs: Inputs,
    input_file: Option<InputFile>,
    console: Console,
    tables: Tables,
}

impl<'a> Session<'a> {
    pub fn new(flags: &'a Flags) -> Outcome<Self> {
        let (mut runtime, inputs) = (flags.setup.runtime()?, Inputs::default());
        runtime.scene.overrides.length = flags.length;
        inputs.watch(&mut runtime);
        flags.inputs.iter().for_each(|path| inputs.add(path));
        let input_file = flags
            .inputs
            .as_ref()
            .map(|path| InputFile::play(path, &flags.setup, &mut runtime))
            .transpose()?;
        let tables = Tables::new(&flags.tables, flags.realtime)?;
        let console = Console::new(tables.has_pipe(), tables.has_files());
        Ok(Self { runtime, flags, inputs, input_file, console, tables })
    }

    pub fn has_read(&self, path: &Path) -> bool {
        self.inputs.contains(path)
    }

    pub fn read_source(&mut self, path: &Path) -> Outcome<(String, String)> {
        if is_standard_stream(path) && self.flags.inputs.as_deref().is_some_and(is_standard_stream) {
            return Err(Failure::usage(
                "standard input cannot hold both the script and the inputs",
                "put one of them in a file",
            ));
        }
        self.inputs.add(path);
        Ok(self.flags.setup.read_source(&mut self.runtime, path)?)
    }

    pub fn note(&mut self, note: &str) {
        self.console.note(note);
    }

    pub fn drive(&mut self, is_done: &mut dyn FnMut(&mut MotionRuntime) -> bool) -> Outcome<Ending> {
        self.tables.spare(&self.inputs)?;
        let pace = Pace { is_realtime: self.flags.realtime, on_error: self.flags.on_error() };
        let has_failed = |runtime: &MotionRuntime| pace.on_error == OnError::Stop && runtime.has_failed();
        for (name, expr) in self.flags.tables.records() {
            if !has_failed(&self.runtime) {
                self.runtime.observe("--record", name, expr)?;
            }
        }
        // A run that cannot even start leaves the files of an earlier one alone.
        if has_failed(&self.runtime) {
            self.clean_up();
            return Err(if interrupt::is_set() { Failure::Interrupted } else { Failure::Reported });
        }
        Ok(drive(&mut self.runtime, &pace, &mut [&mut self.console, &mut self.tables], is_done))
    }

    /// Ends the scripts and writes the outputs. `last_words` learns whether the run has printed and written
    /// nothing, and may give lines to print before the hash.
    pub fn finish(mut self, ending: Ending, last_words: impl FnOnce(bool) -> Option<String>) -> Outcome {
        self.runtime.stop_observing();
        let hash = self.runtime.state_hash();
        // Ctrl-C has been dealt with, and must not stop the cleanup too.
        interrupt::clear();
        self.clean_up();
        // A run that was cut short may not have come to the forms that read them.
        if let Some(file) =
            self.input_file.as_ref().filter(|_| !matches!(ending, Ending::Failed | Ending::Interrupted))
        {
            report::show(&file.unread(&self.runtime));
        }

        self.tables.spare(&self.inputs)?;
        let missed = self.tables.write().map_err(Failure::Failed)?;
        if !missed.is_empty() {
            let names = harmless(&missed.join("`, `"));
            self.note(&format!(
                "`{names}` began after the header was printed; write to a file to keep every column"
            ));
        }
        let is_silent = !(self.console.has_printed || self.tables.has_files() || self.tables.has_pipe());
        match last_words(is_silent) {
            Some(lines) if self.tables.has_pipe() => streams::tell(&lines),
            Some(lines) => self.console.result(&lines),
            None => {}
        }
        if self.flags.hash {
            self.console.result(&format!("{hash:016x}\n"));
        }
        match ending {
            Ending::Interrupted => {
                self.note(&format!("interrupted at {}", scene_time(self.runtime.time())));
                Err(Failure::Interrupted)
            }
            _ if self.console.has_errors => Err(Failure::Reported),
            _ => Ok(()),
        }
    }

    /// Cuts the programs, so that their `defer`s run.
    fn clean_up(&mut self) {
        self.runtime.finish();
        self.console.show(&self.runtime.take_report());
        self.console.make_room();
    }
}
