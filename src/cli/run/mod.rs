//! `jounce run`, and what it shares with the other commands that run a scene.

mod bodies;
mod console;
mod drive;
mod inputs;
mod session;
mod tables;

use std::path::PathBuf;

use clap::Args;

pub use bodies::body_table;
pub use drive::Ending;
pub use session::{Flags, Session};

use super::failure::{Failure, Outcome};
use super::report::scene_time;
use crate::lang::compile::{Compiled, Mode};
use crate::runtime::MotionRuntime;
use crate::schedule::seconds;

#[derive(Args)]
pub struct Options {
    /// Scripts that make one scene: files, `-` for standard input, or built-in examples
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(options: &Options) -> Outcome {
    let mut session = Session::new(&options.flags)?;
    let compiled = compile_all(&mut session, &options.files)?;
    options.flags.setup.check_params(&session.runtime)?;
    session.runtime.start(compiled, options.flags.on_error());
    let ending = session.drive(&mut drive::is_idle)?;
    if ending == Ending::OutOfTime {
        session.note(&out_of_time(&session.runtime));
    }
    let bodies = bodies::summary(&session.runtime);
    session.finish(ending, |is_silent| (is_silent && ending != Ending::Failed).then_some(bodies))
}

fn out_of_time(runtime: &MotionRuntime) -> String {
    let last_row = seconds(runtime.scene.inputs.end());
    let advice = match last_row >= runtime.time() {
        true => format!(
            "the inputs go on until {}: to play them all, use `--for {}s`",
            scene_time(last_row),
            last_row.floor() + 1.0
        ),
        false => "to run longer, use `--for 5min` or `(scene :for 5min)`".into(),
    };
    format!("the run was stopped after 60 s; {advice}")
}

/// Nothing starts until every file has loaded.
fn compile_all(session: &mut Session, files: &[PathBuf]) -> Outcome<Compiled> {
    let mut all = Compiled::default();
    for path in files {
        if session.has_read(path) {
            return Err(Failure::usage(
                format!("`{}` is given twice", path.display()),
                "name each file once",
            ));
        }
        let (name, text) = session.read_source(path)?;
        let compiled = session.runtime.compile(&name, &text, &Mode::File)?;
        all.files.extend(compiled.files);
        all.forms.extend(compiled.forms);
    }
    Ok(all)
}
