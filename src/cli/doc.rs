//! `jounce doc`: lists the built-in words, or explains one.

use std::io;

use clap::Args;

use super::failure::{CommandError, Outcome};
use super::streams::{self, Style, paint, print};
use crate::ide::KnownNames;

#[derive(Args)]
pub struct Options {
    /// The word to explain
    #[arg(allow_hyphen_values = true)]
    word: Option<String>,
}

pub fn run(options: &Options) -> Outcome {
    let (known, colour) = (KnownNames::standard(), streams::takes_colour(&io::stdout()));
    let headed = |heading: &str, rest: &str| format!("{}\n{rest}", paint(heading, Style::Bold, colour));
    let Some(name) = &options.word else {
        let index: String = known.chapters().map(|(title, names)| headed(title, &names) + "\n").collect();
        print(&(index + "`jounce doc WORD` explains one.\n"));
        return Ok(());
    };
    let entry = known.explain(name).map_err(CommandError::Failed)?;
    let (signature, rest) = entry.split_once('\n').unwrap_or((&entry, ""));
    print(&headed(signature, rest));
    Ok(())
}
