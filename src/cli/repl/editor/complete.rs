//! Tab completion of commands, words, options and bodies, and the signature that is shown after a call as it is typed.

use rustyline::Context;
use rustyline::completion::{Completer, Pair};
use rustyline::hint::{Hint, Hinter};

use super::{Assistant, MAX_DECORATED_LENGTH};
use crate::cli::repl::commands::{COMMANDS, Command, Offers};
use crate::cli::repl::entries::is_command;
use crate::cli::report::harmless;
use crate::ide::{Completion, CompletionKind};

impl Completer for Assistant {
    type Candidate = Pair;

    fn complete(&self, line: &str, position: usize, _: &Context) -> rustyline::Result<(usize, Vec<Pair>)> {
        let before = &line[..position];
        let (start, names) =
            if is_command(before) { self.for_command(before) } else { self.for_form(line, position) };
        let mut names: Vec<String> =
            names.into_iter().filter(|name| name.starts_with(&before[start..])).collect();
        // The editor would print control characters as they are.
        names.retain(|name| harmless(name) == *name);
        names.sort_unstable();
        names.dedup();
        Ok((start, names.into_iter().map(|name| Pair { display: name.clone(), replacement: name }).collect()))
    }
}

/// Each method gives where the text to be replaced starts, and all that could stand there.
impl Assistant {
    fn for_command(&self, before: &str) -> (usize, Vec<String>) {
        let line = before.trim_start();
        let Some((name, argument)) = line.split_once(' ') else {
            return (before.len() - line.len(), COMMANDS.iter().map(|command| command.name.into()).collect());
        };
        let (argument, known) = (argument.trim_start(), &self.scene.known);
        let names = match Command::find(name).map(|command| command.offers) {
            Some(Offers::Choices(choices)) => choices.iter().map(|choice| choice.to_string()).collect(),
            Some(Offers::Words) => known.global_names(),
            Some(Offers::Bodies) if argument.starts_with('"') => {
                return (before.len() - argument.len() + 1, self.for_form("\"", 1).1);
            }
            Some(Offers::Bodies) => known.bodies.clone(),
            Some(Offers::Files) => scripts_and_folders(argument),
            None => Vec::new(),
        };
        (before.len() - argument.len(), names)
    }

    fn for_form(&self, line: &str, position: usize) -> (usize, Vec<String>) {
        let (replaced, offers) = self.scene.known.at(line, position, |cursor| cursor.completions());
        // A list of every word would be no help where nothing has been typed, unless a call has just begun.
        let wants_words = !replaced.is_empty() || line[..position].ends_with(['(', '[', '{']);
        let text = |Completion { text, kind, .. }| match kind {
            CompletionKind::Body if !line[position..].starts_with('"') => Some(text + "\""),
            CompletionKind::Body | CompletionKind::Option => Some(text),
            _ => wants_words.then_some(text),
        };
        let is_word = wants_words && !line[..replaced.start].ends_with('"');
        let locals = self.scene.locals.iter().filter(|_| is_word).cloned();
        (replaced.start, offers.into_iter().filter_map(text).chain(locals).collect())
    }
}

/// The scripts and folders in the folder that a half-typed path names.
fn scripts_and_folders(path: &str) -> Vec<String> {
    let folder = &path[..path.rfind(std::path::is_separator).map_or(0, |at| at + 1)];
    let entries =
        crate::cli::repl::commands::path_of(if folder.is_empty() { "." } else { folder }).read_dir();
    let offer = |entry: std::fs::DirEntry| match entry.file_name().into_string().ok()? {
        name if name.starts_with('.') && path == folder => None,
        name if entry.path().is_dir() => Some(format!("{folder}{name}/")),
        name => name.ends_with(".jnc").then(|| format!("{folder}{name}")),
    };
    entries.into_iter().flatten().flatten().filter_map(offer).collect()
}

pub struct SignatureHint(String);

impl Hint for SignatureHint {
    fn display(&self) -> &str {
        &self.0
    }

    /// It is only to be read, so the right arrow does not insert it.
    fn completion(&self) -> Option<&str> {
        None
    }
}

impl Hinter for Assistant {
    type Hint = SignatureHint;

    fn hint(&self, line: &str, position: usize, _: &Context) -> Option<SignatureHint> {
        if line.len() > MAX_DECORATED_LENGTH {
            return None;
        }
        let text = if is_command(line) {
            let command = Command::find(line.trim())?;
            format!("{}: {}", command.usage(), command.summary)
        } else {
            self.scene
                .known
                .at(line, position, |cursor| Some(cursor.signature_help()?.call.word.signature()))?
        };
        Some(SignatureHint(format!("  ; {}", harmless(&text))))
    }
}
