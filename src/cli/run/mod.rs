//! `jounce run`, and what it shares with the other commands that run a scene. `drive` steps the scene to its end,
//! and shows each step to the outputs: the console, the tables and the exports. Output files are checked before the
//! run, and written after it.

mod console;
mod drive;
mod exports;
mod output_file;
mod replay;
mod session;
mod tables;
mod video;
mod watching;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;

pub use drive::{RunEnd, RunPolicy, drive, is_idle};
pub use output_file::{OutputFile, ReadFiles, unwritable};
pub use replay::is_take;
pub use session::{Flags, RunSession};
pub use tables::{Picture, chart_text, column_of};
pub use watching::WatchedScripts;

use super::failure::{CommandError, Outcome};
use super::report::scene_time;
use super::setup::Setup;
use super::{text_table, threads};
use crate::runtime::{MotionRuntime, PendingLoad};

#[derive(Args)]
pub struct Options {
    /// Scripts that make one scene: files, `-` for standard input, built-in examples, or models; or a take to replay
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
    match compile_all(&options.files, &options.flags.setup, &session.inputs, &mut session.runtime)? {
        Compiled::Scripts(load) => session.runtime.start_load(load, options.flags.on_error()),
        Compiled::Take { name, text } => return replay::run(session, &options, &name, &text),
    }
    let ending = session.drive(&mut drive::is_idle)?;
    if ending == RunEnd::OutOfTime {
        let time = scene_time(session.runtime.time());
        session.note(&format!(
            "the run was stopped after {time}; to run longer, use `--for 5min` or `(scene :for 5min)`"
        ));
    }
    let bodies = text_table::scene_summary(&session.runtime);
    session.finish(ending, |is_silent| (is_silent && ending != RunEnd::Failed).then_some(bodies))
}

/// What the files on a command line turn out to be.
pub enum Compiled {
    Scripts(PendingLoad),
    Take { name: String, text: String },
}

/// Compiles every script without starting any, and adds its file to `inputs`. It stops at a file that is a take.
pub fn compile_all(
    files: &[PathBuf],
    setup: &Setup,
    inputs: &ReadFiles,
    runtime: &mut MotionRuntime,
) -> Outcome<Compiled> {
    let mut load = PendingLoad::default();
    for path in files {
        if inputs.contains(path) {
            return Err(CommandError::given_twice(path));
        }
        inputs.add(path);
        let (name, text) = setup.read_source(runtime, path)?;
        if is_take(&name, &text) {
            return Ok(Compiled::Take { name, text });
        }
        runtime.add_to_load(&mut load, &name, &text)?;
    }
    setup.check_params(runtime)?;
    Ok(Compiled::Scripts(load))
}
