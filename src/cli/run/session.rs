//! One run from start to finish: its flags, its scene and its outputs.

use std::path::{Path, PathBuf};

use clap::Args;

use super::console::Console;
use super::drive::{RunEnd, RunPolicy, drive, is_cut};
use super::exports::{self, Exports};
use super::output_file::{OutputFile, ReadFiles};
use super::tables::{self, Tables};
use super::video::{self, Video};
use super::watching::WatchedScripts;
use crate::cli::failure::{CommandError, Outcome};
use crate::cli::input_file::InputFile;
use crate::cli::report::{self, scene_time};
use crate::cli::setup::{Setup, is_standard_stream};
use crate::cli::{interrupt, quantities, streams, text_table};
use crate::runtime::front_end::Tick;
use crate::runtime::{MotionRuntime, OnError, Report, Take};

#[derive(Args)]
#[group(skip)]
pub struct Flags {
    /// How long to run, in scene time, whatever the script says [default: until all is still, or 60s]
    #[arg(long = "for", value_name = "TIME", value_parser = quantities::length, allow_hyphen_values = true)]
    pub length: Option<f64>,
    /// Set input actions from a table: a column of times, and one for each input
    #[arg(long, value_name = "FILE.csv")]
    pub inputs: Option<PathBuf>,
    /// Keep pace with the clock on the wall
    #[arg(long)]
    pub realtime: bool,
    /// Let an error end only its own program, and not the run
    #[arg(long)]
    pub keep_going: bool,
    /// Print a hash of the final state as the last line
    #[arg(long)]
    hash: bool,
    /// Print where the time went, on standard error: the physics, and each costly form with its place
    #[arg(long)]
    profile: bool,
    #[command(flatten)]
    pub setup: Setup,
    #[command(flatten)]
    tables: tables::Flags,
    #[command(flatten)]
    exports: exports::Flags,
    #[command(flatten)]
    video: video::Flags,
    /// Write the run as a take, which `jounce run FILE` replays
    #[arg(long, value_name = "FILE", help_heading = "Outputs")]
    save: Option<PathBuf>,
}

impl Flags {
    pub fn on_error(&self) -> OnError {
        if self.keep_going { OnError::KeepGoing } else { OnError::Stop }
    }
}

/// A command starts its scripts in `runtime`, and then calls `drive` and `finish`.
pub struct RunSession<'a> {
    pub runtime: MotionRuntime,
    flags: &'a Flags,
    pub inputs: ReadFiles,
    input_file: Option<InputFile>,
    console: Console,
    is_watching: bool,
    tables: Tables,
    exports: Exports,
    video: Option<Video>,
    /// Those of the tables, the exports, the video and the take.
    output_files: Vec<OutputFile>,
    save: Option<OutputFile>,
    replayed: Option<Take>,
    /// When the last step ended that no signal interrupted.
    last_whole_step: Tick,
}

impl<'a> RunSession<'a> {
    pub fn new(flags: &'a Flags) -> Outcome<Self> {
        let (mut runtime, inputs) = (flags.setup.runtime()?, ReadFiles::default());
        runtime.override_length(flags.length);
        if flags.profile {
            runtime.start_profile();
        }
        inputs.watch(&mut runtime);
        flags.inputs.iter().for_each(|path| inputs.add(path));
        let input_file = InputFile::play(flags.inputs.as_deref(), &flags.setup, &mut runtime)?;
        let mut output_files = Vec::new();
        let tables = Tables::new(&flags.tables, flags.realtime, &mut output_files)?;
        let exports = Exports::new(&flags.exports, &mut output_files)?;
        let video = Video::new(&flags.video, &mut output_files)?;
        let save = flags.save.as_deref().map(|path| OutputFile::new(path, &mut output_files)).transpose()?;
        let has_files = save.is_some() || !output_files.iter().all(OutputFile::is_stdout);
        let console = Console::new(output_files.iter().any(OutputFile::is_stdout), has_files);
        Ok(Self {
            runtime,
            flags,
            inputs,
            input_file,
            console,
            is_watching: false,
            tables,
            exports,
            video,
            output_files,
            save,
            replayed: None,
            last_whole_step: 0,
        })
    }

    /// Starts a take in place of scripts.
    pub fn replay(&mut self, take: Take) {
        self.runtime.override_length(self.flags.length.or(Some(take.length())));
        self.runtime.begin_replay(&take);
        self.replayed = Some(take);
    }

    fn check_no_input_replaced(&self) -> Outcome {
        self.inputs.add_named_by(&self.runtime);
        Ok(self.output_files.iter().try_for_each(|file| file.check_not_read(&self.inputs))?)
    }

    pub fn read_source(&mut self, path: &Path) -> Outcome<(String, String)> {
        if is_standard_stream(path) && self.flags.inputs.as_deref().is_some_and(is_standard_stream) {
            return Err(CommandError::usage(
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

    /// Starts the scripts and runs them, reloading them whenever a file is saved.
    pub fn watch(&mut self, scripts: &[PathBuf]) -> Outcome<RunEnd> {
        let mut watched = WatchedScripts::new(scripts, &self.flags.setup, self.inputs.clone());
        watched.start(&mut self.runtime)?;
        (self.is_watching, self.console.shows_progress) = (true, false);
        self.drive(&mut |runtime| {
            watched.follow(runtime);
            false
        })
    }

    pub fn drive(&mut self, is_done: &mut dyn FnMut(&mut MotionRuntime) -> bool) -> Outcome<RunEnd> {
        self.check_no_input_replaced()?;
        // A take ends where its run did, whatever failed on the way.
        let on_error = if self.replayed.is_some() { OnError::KeepGoing } else { self.flags.on_error() };
        let must_start = self.replayed.as_ref().map_or(on_error == OnError::Stop, Take::must_start);
        let has_failed = |runtime: &MotionRuntime| must_start && runtime.has_failed();
        let observe = |runtime: &mut MotionRuntime| {
            self.flags.tables.records().try_for_each(|(name, expr)| match has_failed(runtime) {
                true => Ok(()),
                false => runtime.observe("--record", name, expr),
            })
        };
        if self.replayed.is_some() { self.runtime.unrecorded(observe) } else { observe(&mut self.runtime) }?;
        // A run that cannot even start leaves the files of an earlier one alone.
        if has_failed(&self.runtime) {
            self.clean_up_and_show_profile();
            return Err(if interrupt::is_set() { CommandError::Interrupted } else { CommandError::Reported });
        }
        let policy = RunPolicy {
            is_realtime: self.flags.realtime,
            on_error,
            replayed: self.replayed.as_ref(),
            is_unbounded: self.is_watching,
        };
        let see = |runtime: &MotionRuntime, report: &Report| {
            let is_wanted = self.console.see(runtime, report);
            let is_stored = self.tables.see(runtime, report);
            if !is_cut(report) {
                self.exports.add_frame(runtime, report);
                self.video.iter_mut().for_each(|video| video.add_frame(runtime));
                self.last_whole_step = runtime.time_in_ticks();
            }
            is_wanted && is_stored
        };
        Ok(drive(&mut self.runtime, &policy, see, is_done))
    }

    fn clean_up_and_show_profile(&mut self) {
        let profile = self.flags.profile.then(|| text_table::profile_table(&mut self.runtime));
        self.clean_up();
        profile.iter().for_each(|table| streams::tell(table));
    }

    /// Ends the scripts and writes the outputs. `summary` learns whether the run has printed and written
    /// nothing, and may give lines to print before the hash.
    pub fn finish(mut self, ending: RunEnd, summary: impl FnOnce(bool) -> Option<String>) -> Outcome {
        self.runtime.stop_observing();
        let hash = self.runtime.state_hash();
        let mut take = self.save.is_some().then(|| self.runtime.take()).transpose()?;
        take.iter_mut().for_each(|take| take.truncate(self.last_whole_step));
        // Ctrl-C has been dealt with, and must not stop the cleanup too.
        interrupt::clear();
        self.clean_up_and_show_profile();
        // A run that was cut short may not have come to the forms that read them.
        if let Some(file) =
            self.input_file.as_ref().filter(|_| !matches!(ending, RunEnd::Failed | RunEnd::Interrupted))
        {
            report::show(&file.unread(&self.runtime));
        }

        self.check_no_input_replaced()?;
        // One output's failure is no reason to lose another.
        let saved = self.save.as_ref().zip(take);
        let saved =
            saved.map_or(Ok(None), |(save, take)| save.write_take(&take, self.flags.inputs.as_deref()));
        let saved = saved.map(|note| note.iter().for_each(|note| self.note(note)));
        let exported = self.exports.write().map(|notes| notes.iter().for_each(|note| self.note(note)));
        let tabled = self.tables.write().map(|notes| notes.iter().for_each(|note| self.note(note)));
        let filmed = self.write_video(ending);
        tabled.and(saved).and(exported).map_err(CommandError::Failed)?;
        filmed?;
        let is_silent = !(self.console.has_printed || self.console.has_files || self.console.is_diverted);
        match summary(is_silent) {
            Some(lines) if self.console.is_diverted => streams::tell(&report::harmless_lines(&lines)),
            Some(lines) => self.console.result(&lines),
            None => {}
        }
        if self.flags.hash {
            self.console.result(&format!("{hash:016x}\n"));
        }
        match ending {
            RunEnd::Interrupted => {
                self.note(&format!("interrupted at {}", scene_time(self.runtime.time())));
                Err(CommandError::Interrupted)
            }
            _ if self.console.has_errors => Err(CommandError::Reported),
            _ => Ok(()),
        }
    }

    /// A video takes long to draw, so none is made of a run that has been cut short. Ctrl-C is how `--watch` ends.
    fn write_video(&mut self, ending: RunEnd) -> Outcome {
        let Some(video) = self.video.take() else { return Ok(()) };
        let unwritten = format!("`{}` was not written", video.file.path.display());
        if ending == RunEnd::Failed {
            self.note(&format!("{unwritten}, since the run failed; `--keep-going` films past an error"));
        } else if ending == RunEnd::Interrupted && !self.is_watching {
            self.note(&unwritten);
        } else {
            let notes = video.write().inspect_err(|error| {
                matches!(error, CommandError::Interrupted)
                    .then(|| self.note(&format!("interrupted; {unwritten}")));
            })?;
            notes.iter().for_each(|note| self.note(note));
        }
        Ok(())
    }

    /// Cuts the programs, so that their `defer`s run.
    fn clean_up(&mut self) {
        self.runtime.finish();
        self.console.show(&self.runtime.take_report());
        self.console.make_room();
    }
}
