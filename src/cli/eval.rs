//! `jounce eval`: forms from the command line, one after another.

use std::path::Path;

use clap::Args;

use super::failure::{CommandError, Outcome};
use super::report::scene_time;
use super::run::{Flags, RunEnd, RunSession};
use crate::runtime::{Error, MotionRuntime, Problem};

#[derive(Args)]
pub struct Options {
    /// The forms, or `-` to read them from standard input
    #[arg(required = true, allow_negative_numbers = true)]
    forms: Vec<String>,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(options: &Options) -> Outcome {
    let mut session = RunSession::new(&options.flags)?;
    let (name, text) = match options.forms.as_slice() {
        [only] if only == "-" => session.read_source(Path::new(only))?,
        forms => ("<eval>".to_owned(), forms.join("\n")),
    };
    let programs = session.runtime.start_sequence(&name, &text)?;
    options.flags.setup.check_params(&session.runtime)?;

    // A value must be printed before any more script runs. Forms that fail give none.
    let mut printed = None;
    let ending = session.drive(&mut |runtime| {
        let finished = runtime.take_finished().into_iter().find(|(program, _)| programs.contains(program));
        let Some((_, value)) = finished else { return false };
        printed = value.map(|value| runtime.print(value));
        true
    })?;
    let unfinished =
        matches!(ending, RunEnd::Length | RunEnd::OutOfTime).then(|| still_running(&session.runtime));
    session.finish(ending, |_| Some(format!("{}\n", printed.as_ref()?.as_ref().ok()?)))?;
    let unprintable = printed.and_then(Result::err).map(|fault| {
        let message = format!("cannot print the value: {}", fault.message);
        Error::from_problems(vec![Problem::plain(message, fault.hint.clone())])
    });
    unprintable.or(unfinished).map_or(Ok(()), |error| Err(CommandError::Failed(error)))
}

fn still_running(runtime: &MotionRuntime) -> Error {
    Error::new(
        format!("the forms were still running after {}", scene_time(runtime.time())),
        "an action that comes last holds for good: put it in `(during t …)`; or allow longer with `--for`",
    )
}
