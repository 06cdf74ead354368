//! `jounce doc`: lists the built-in words, or explains one.

use std::io;

use super::failure::{CommandError, Outcome};
use super::streams::{self, BOLD, paint, print};
use crate::ide::KnownNames;

pub fn run(word: Option<&str>) -> Outcome {
    let (known, colour) = (KnownNames::standard(), streams::takes_colour(&io::stdout()));
    let headed = |heading: &str, rest: &str| format!("{}\n{rest}", paint(heading, BOLD, colour));
    let Some(name) = word else {
        let index: String = known.chapters().map(|(title, names)| headed(title, &names) + "\n").collect();
        print(&(index + "`jounce doc WORD` explains one.\n"));
        return Ok(());
    };
    let entry = known.explain(name).map_err(CommandError::Failed)?;
    let (signature, rest) = entry.split_once('\n').unwrap_or((&entry, ""));
    print(&headed(signature, rest));
    Ok(())
}
