//! `jounce run`, and what it shares with the other commands that run a scene. `drive` steps the scene to its end,
//! and shows each step to observers: the console, the tables and the exports. Output files are checked before the
//! run, and written after it.

mod bodies;
mod console;
mod drive;
mod exports;
mod output_file;
mod read_files;
mod replay;
mod session;
mod table_format;
mod tables;
mod watching;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;

pub use bodies::body_table;
pub use drive::{RunEnd, RunPolicy, StepObserver, drive, is_idle};
pub use output_file::{OutputFile, unwritable};
pub use read_files::ReadFiles;
pub use replay::is_take;
pub use session::{Flags, RunSession};
pub use table_format::{Picture, chart_text};
pub use tables::column_of;
pub use watching::WatchedScripts;

use super::failure::{CommandError, Outcome};
use super::report::scene_time;
use super::threads;
use crate::runtime::{MotionRuntime, PendingLoad};

#[derive(Args)]
pub struct Options {
    /// Scripts that make one scene: files, `-` for standard input, or built-in examples; or a take to replay
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Run in real time, and reload the scene whenever one of its files is saved
    #[arg(long)]
    watch: bool,
    /// Threads for the physics of a large scene, in a build with the feature `parallel`
    #[arg(long, value_name = "N", default_value = "1", value_parser = threads::count)]
    pub threads: NonZeroUsize,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(mut options: Options) -> Outcome {
    options.flags.realtime |= options.watch;
    options.flags.keep_going |= options.watch;
    let mut session = RunSession::new(&options.flags)?;
    if options.watch {
        let ending = session.watch(&options.files)?;
        return session.finish(ending, |_| None);
    }
    if let Some((name, text)) = start_all(&mut session, &options)? {
        return replay::run(session, &options, &name, &text);
    }
    let ending = session.drive(&mut drive::is_idle)?;
    if ending == RunEnd::OutOfTime {
        session.note(&out_of_time(&session.runtime));
    }
    let bodies = bodies::summary(&session.runtime);
    session.finish(ending, |is_silent| (is_silent && ending != RunEnd::Failed).then_some(bodies))
}

fn out_of_time(runtime: &MotionRuntime) -> String {
    let time = scene_time(runtime.time());
    format!("the run was stopped after {time}; to run longer, use `--for 5min` or `(scene :for 5min)`")
}

/// Nothing starts until every file has loaded. If one is a take, nothing does, and its name and text are given.
fn start_all(
    session: &mut RunSession,
    Options { files, flags, .. }: &Options,
) -> Outcome<Option<(String, String)>> {
    let mut load = PendingLoad::default();
    for path in files {
        if session.has_read(path) {
            return Err(CommandError::given_twice(path));
        }
        let (name, text) = session.read_source(path)?;
        if replay::is_take(&name, &text) {
            return Ok(Some((name, text)));
        }
        session.runtime.add_to_load(&mut load, &name, &text)?;
    }
    flags.setup.check_params(&session.runtime)?;
    session.runtime.start_load(load, flags.on_error());
    Ok(None)
}
