//! `jounce doc`: what the words' declarations say of them.

pub mod facts;
pub mod markdown;
#[cfg(test)]
mod reference;
pub mod usage;

use std::io;

use clap::Args;

use super::failure::{Failure, Outcome};
use super::streams::{self, Style, paint, print};
use crate::lang::diagnostic::nearest;
use crate::lang::loaded_code::{LoadedCode, Meaning, USER};
use crate::lang::word::Word;
use crate::runtime::Error;
use crate::words::{self, CHAPTERS};

const WIDTH: usize = 80;
const MAX_SUGGESTIONS: usize = 6;

#[derive(Args)]
pub struct Options {
    /// The word to explain
    #[arg(allow_hyphen_values = true)]
    word: Option<String>,
}

pub fn run(options: &Options) -> Outcome {
    let ((library, _), colour) = (words::standard(), streams::takes_colour(&io::stdout()));
    let Some(name) = &options.word else {
        print(&index(&library, colour));
        return Ok(());
    };
    let unknown = |_| Failure::Failed(Error::new(unknown_word(name), near_names(&library, name)));
    let entry = entry(&library, name).map_err(unknown)?;
    let (signature, rest) = entry.split_once('\n').unwrap_or((&entry, ""));
    print(&format!("{}\n{rest}", paint(signature, Style::Bold, colour)));
    Ok(())
}

/// Whole lines on a built-in word or a name of the user's; or one line, without its end, of near names.
pub fn entry(library: &LoadedCode, name: &str) -> Result<String, String> {
    let meaning = library.find(USER, name);
    let meaning = meaning.ok_or_else(|| format!("{}; {}", unknown_word(name), near_names(library, name)))?;
    let own_kind = match meaning {
        Meaning::Global(id) if library.is_users(library.global(id).span) => {
            Some(facts::global_kind(library.global(id).kind))
        }
        _ => None,
    };
    Ok(match library.declaration(meaning) {
        Some(word) => describe(word, own_kind.unwrap_or(facts::kind(word.kind))),
        None => format!("{name}\n  {}\n", own_kind.unwrap_or("constant")),
    })
}

pub fn describe(word: &Word, kind: &str) -> String {
    let mut text = format!("{}\n  {kind}\n", word.signature());
    if !word.doc.is_empty() {
        text += "\n";
        text.extend(word.doc.split("\n\n").map(|paragraph| wrapped("  ", 2, paragraph)));
    }
    let mut rows = facts::arguments(word);
    rows.extend(facts::result(word).map(|result| ("gives".to_owned(), result)));
    let width = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
    text += if rows.is_empty() { "" } else { "\n" };
    text.extend(
        rows.iter().map(|(name, meaning)| wrapped(&format!("  {name:width$}  "), width + 4, meaning)),
    );
    if !word.example.is_empty() {
        text += "\n  Example:\n";
        text.extend(word.example.lines().map(|line| format!("    {line}\n")));
    }
    text
}

fn index(library: &LoadedCode, colour: bool) -> String {
    let mut text = String::new();
    for (title, _) in CHAPTERS {
        let names: Vec<&str> = chapter(library, title).map(|word| &*word.name).collect();
        text += &format!("{}\n{}\n", paint(title, Style::Bold, colour), wrapped("  ", 2, &names.join(" ")));
    }
    text + "`jounce doc WORD` explains one.\n"
}

fn chapter<'a>(library: &'a LoadedCode, title: &'a str) -> impl Iterator<Item = &'a Word> {
    library.words().filter(move |word| word.chapter == title)
}

fn unknown_word(name: &str) -> String {
    format!("there is no word `{name}`")
}

/// The nearest spelling, then the words that hold the name, or take it as an option.
fn near_names(library: &LoadedCode, name: &str) -> String {
    let (names, lower) = (library.visible_names(USER), name.to_lowercase());
    let names = names.iter().map(String::as_str);
    let takers = library.words().filter(|word| word.option_index(lower.trim_start_matches(':')).is_some());
    let holders = names.clone().filter(|other| lower.len() > 2 && other.contains(&lower));
    let mut near: Vec<&str> = Vec::new();
    for other in nearest(name, names.clone()).into_iter().chain(holders).chain(takers.map(|word| &*word.name))
    {
        if near.len() < MAX_SUGGESTIONS && !near.contains(&other) {
            near.push(other);
        }
    }
    match near.split_last() {
        None => "`jounce doc` lists every word".into(),
        Some((only, [])) => format!("did you mean `{only}`?"),
        Some((last, others)) => format!("did you mean `{}` or `{last}`?", others.join("`, `")),
    }
}

/// Fills lines with `text`, the first after `lead` and the others after `indent` spaces.
fn wrapped(lead: &str, indent: usize, text: &str) -> String {
    let (mut lines, mut column) = (lead.to_owned(), indent);
    for word in text.split_whitespace() {
        let length = word.chars().count();
        if column > indent && column + 1 + length > WIDTH {
            lines += &format!("\n{}", " ".repeat(indent));
            column = indent;
        } else if column > indent {
            lines.push(' ');
            column += 1;
        }
        lines += word;
        column += length;
    }
    lines + "\n"
}
