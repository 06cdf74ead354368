//! The words' documentation as text. All of it is made from their declarations, so `jounce doc`, the REPL, an
//! editor's hover and the reference cannot disagree.

pub(super) mod facts;
#[cfg(test)]
mod reference;

use super::{KnownNames, Referent};
use crate::lang::diagnostic::nearest;
use crate::lang::loaded_code::{LoadedCode, USER};
use crate::lang::word::Word;
use crate::runtime::Error;
use crate::words::CHAPTERS;

const WIDTH: usize = 80;
const MAX_SUGGESTIONS: usize = 6;

#[derive(Clone, Copy, Default)]
pub enum Markup {
    #[default]
    Plain,
    Markdown,
}

impl Markup {
    pub(super) fn describe(self, word: &Word, kind: &str) -> String {
        match self {
            Self::Plain => plain(word, kind),
            Self::Markdown => markdown(word, kind),
        }
    }
}

impl KnownNames {
    /// Plain text on a built-in word or a name of the user's. Its first line is the signature.
    pub fn explain(&self, name: &str) -> Result<String, Error> {
        let loaded = &self.loaded;
        let unknown = || Error::new(format!("there is no word `{name}`"), near_names(loaded, name));
        let meaning = loaded.find(USER, name).ok_or_else(unknown)?;
        let own_kind = match Referent::find(loaded, name) {
            Some(Referent::UserGlobal(global)) => Some(facts::global_kind(global.kind)),
            _ => None,
        };
        Ok(match loaded.declaration(meaning) {
            Some(word) => plain(word, own_kind.unwrap_or(facts::kind(word.kind))),
            None => format!("{name}\n  {}\n", own_kind.unwrap_or("constant")),
        })
    }

    /// Each chapter's title, and lines of its words' names.
    pub fn chapters(&self) -> impl Iterator<Item = (&str, String)> {
        CHAPTERS.iter().map(|(title, _)| {
            let names: Vec<&str> = chapter(&self.loaded, title).map(|word| &*word.name).collect();
            (*title, wrapped("  ", 2, &names.join(" ")))
        })
    }
}

fn plain(word: &Word, kind: &str) -> String {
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

fn markdown(word: &Word, kind: &str) -> String {
    let mut text = format!("`{}` · {kind}\n\n", word.signature());
    text.extend(word.doc.lines().map(|line| format!("{}\n", line.trim())));
    let mut rows: Vec<_> =
        facts::arguments(word).into_iter().map(|(name, takes)| (format!("`{name}`"), takes)).collect();
    rows.extend(facts::result(word).map(|result| ("gives".to_owned(), result)));
    text += if rows.is_empty() { "" } else { "\n" };
    text.extend(rows.iter().map(|(name, meaning)| match meaning.as_str() {
        "" => format!("- {name}\n"),
        _ => format!("- {name}: {meaning}\n"),
    }));
    if !word.example.is_empty() {
        text += &format!("\n```clojure\n{}\n```\n", word.example);
    }
    text
}

fn chapter<'a>(loaded: &'a LoadedCode, title: &'a str) -> impl Iterator<Item = &'a Word> {
    loaded.words().filter(move |word| word.chapter == title)
}

/// The nearest spelling, then the words that contain the name, or take it as an option.
fn near_names(loaded: &LoadedCode, name: &str) -> String {
    let (names, lower) = (loaded.visible_names(USER), name.to_lowercase());
    let names = names.iter().map(String::as_str);
    let takers = loaded.words().filter(|word| word.option_index(lower.trim_start_matches(':')).is_some());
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
