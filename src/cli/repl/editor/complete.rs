//! Tab: commands and their arguments, words, options, and the names of bodies.

use rustyline::Context;
use rustyline::completion::{Completer, Pair};

use super::Assistant;
use super::cursor::Cursor;
use crate::cli::doc::usage::options;
use crate::cli::repl::commands::{COMMANDS, Command, Offers};
use crate::cli::repl::entries::is_command;
use crate::cli::report::harmless;
use crate::lang::loaded_code::USER;
use crate::lang::read::TokenKind;

impl Completer for Assistant {
    type Candidate = Pair;

    fn complete(&self, line: &str, position: usize, _: &Context) -> rustyline::Result<(usize, Vec<Pair>)> {
        let before = &line[..position];
        let (start, names) =
            if is_command(before) { self.for_command(before) } else { self.for_form(line, position) };
        let mut names: Vec<String> =
            names.into_iter().filter(|name| name.starts_with(&before[start..])).collect();
        // The editor shows a completion as it is.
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
        let argument = argument.trim_start();
        let names = match Command::find(name).map(|command| command.offers) {
            Some(Offers::Choices(choices)) => choices.iter().map(|choice| choice.to_string()).collect(),
            Some(Offers::Words) => self.scene.library.visible_names(USER),
            Some(Offers::Bodies) if argument.starts_with('"') => self.quoted_bodies("\""),
            Some(Offers::Bodies) => self.scene.bodies.clone(),
            Some(Offers::Files) => scripts_and_folders(argument),
            None => Vec::new(),
        };
        (before.len() - argument.len(), names)
    }

    fn for_form(&self, line: &str, position: usize) -> (usize, Vec<String>) {
        let (cursor, library) = (Cursor::new(line, position), &self.scene.library);
        let Some(token) = cursor.token else {
            return (position, cursor.callee(library).map(options).unwrap_or_default());
        };
        let names = match token.kind {
            TokenKind::Open(_) => return (position, library.visible_names(USER)),
            TokenKind::Symbol => library.visible_names(USER),
            TokenKind::Keyword => cursor.callee(library).map(options).unwrap_or_default(),
            TokenKind::UnclosedString => {
                self.quoted_bodies(if line[position..].starts_with('"') { "" } else { "\"" })
            }
            _ => Vec::new(),
        };
        (token.range().start, names)
    }

    fn quoted_bodies(&self, closer: &str) -> Vec<String> {
        let escaped = |name: &str| name.replace('\\', "\\\\").replace('"', "\\\"");
        self.scene.bodies.iter().map(|name| format!("\"{}{closer}", escaped(name))).collect()
    }
}

/// What is in the folder that a path has reached.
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
