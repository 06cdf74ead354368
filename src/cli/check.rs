//! `jounce check`: every load-time error and warning, without running anything.

use std::io;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use serde_json::{Value as Json, json};

use super::failure::{CommandError, Outcome};
use super::setup::{Setup, find_scripts, is_model};
use super::streams;
use super::{interrupt, report};
use crate::lang::compile::Mode;
use crate::lang::wording::counted;
use crate::runtime::{Place, Problem};

#[derive(Args)]
pub struct Options {
    /// Scripts, folders of them, models, or built-in examples; each is checked on its own
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// How to show the problems
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    #[command(flatten)]
    setup: Setup,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

pub fn run(options: &Options) -> Outcome {
    let (fresh, paths) = (options.setup.runtime()?, find_scripts(&options.paths)?);
    if paths.is_empty() {
        return Err(CommandError::usage("there are no scripts to check", "a script's name ends in `.jnc`"));
    }
    let (mut problems, mut globals) = (Vec::new(), Vec::new());
    for path in &paths {
        let mut runtime = fresh.clone();
        let source = options.setup.read_source(&mut runtime, path);
        let outcome = source.and_then(|(name, text)| match is_model(path) {
            // A model is read only as it is built.
            true => runtime.set_source(&name, &text),
            false => runtime.compile(&name, &text, &Mode::File).map(drop),
        });
        problems.extend(match outcome {
            Ok(()) => runtime.take_report().warnings,
            Err(error) => error.problems().to_vec(),
        });
        globals.extend(runtime.globals());
        if interrupt::is_set() {
            return Err(CommandError::Interrupted);
        }
    }
    // A file that others use has its problems found once for each of them.
    let mut seen = rustc_hash::FxHashSet::default();
    problems.retain(|problem| {
        let place = problem.place.as_ref().map(|place| (place.file().to_owned(), place.range()));
        seen.insert((place, problem.message.clone()))
    });
    let warnings = problems.iter().filter(|problem| problem.is_warning).count();
    let errors = problems.len() - warnings;
    match options.format {
        Format::Json => {
            streams::print_data(&format!("{:#}\n", problems.iter().map(as_json).collect::<Json>()))
        }
        Format::Text => {
            for problem in &problems {
                streams::tell(&report::render(problem, report::use_colour()));
            }
            if errors + warnings > 0 || streams::is_screen(&io::stderr()) {
                streams::tell(&summary(paths.len(), errors, warnings));
            }
        }
    }
    if errors > 0 { Err(CommandError::Reported) } else { Ok(options.setup.check_params_among(&globals)?) }
}

fn summary(files: usize, errors: usize, warnings: usize) -> String {
    let counts = [(errors, "error"), (warnings, "warning")].into_iter().filter(|(count, _)| *count > 0);
    let found: Vec<String> = counts.map(|(count, noun)| counted(count, noun)).collect();
    let found = if found.is_empty() { "no problems".into() } else { found.join(" and ") };
    format!("{found} in {}\n", counted(files, "file"))
}

fn as_json(problem: &Problem) -> Json {
    let mut object = place_as_json(problem.place.as_ref());
    object["severity"] = json!(if problem.is_warning { "warning" } else { "error" });
    object["message"] = json!(problem.message);
    object["hint"] = json!(problem.hint);
    object["related"] = problem.related.iter().map(Some).map(place_as_json).collect();
    object
}

fn place_as_json(place: Option<&Place>) -> Json {
    let end = place.map(|place| place.source().line_and_column(place.range().end));
    json!({
        "file": place.map(Place::file),
        "line": place.map(Place::line),
        "column": place.map(Place::column),
        "end_line": end.map(|(line, _)| line),
        "end_column": end.map(|(_, column)| column),
        "label": place.and_then(Place::label),
    })
}
