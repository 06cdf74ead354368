//! Errors and warnings, each with its place in a file.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

/// A file as it was read. Its lines end in `\n`.
pub struct Source {
    pub path: String,
    pub text: String,
}

#[derive(Clone)]
pub struct Place {
    pub source: Arc<Source>,
    /// In bytes of the text.
    pub range: Range<usize>,
}

impl Place {
    /// Counted from 1.
    pub fn line(&self) -> usize {
        1 + self.source.text.bytes().take(self.range.start).filter(|&byte| byte == b'\n').count()
    }
}

impl fmt::Debug for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.source.path, self.line())
    }
}

/// The message does not repeat the place.
#[derive(Clone, Debug)]
pub struct Problem {
    pub message: String,
    pub hint: String,
    pub place: Place,
}

pub type Result<T> = std::result::Result<T, Problem>;

impl Place {
    pub(super) fn problem(&self, message: impl Into<String>, hint: &str) -> Problem {
        Problem { message: message.into(), hint: hint.into(), place: self.clone() }
    }

    /// Such as "line 7", for a message whose own place is `from`.
    pub(super) fn seen_from(&self, from: &Self) -> String {
        if Arc::ptr_eq(&self.source, &from.source) {
            return format!("line {}", self.line());
        }
        let file = self.source.path.rsplit(['/', '\\']).next().unwrap_or_default();
        format!("line {} of {file}", self.line())
    }
}

/// A file's text in backquotes, cut short if it is long.
pub(super) fn quoted(text: &str) -> String {
    match text.char_indices().nth(200) {
        Some((end, _)) => format!("`{}…`", &text[..end]),
        None => format!("`{text}`"),
    }
}

/// How many things one warning lists.
const MAX_LISTED: usize = 40;

/// What is to be said of some things in a file, and what the user can do about them.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Topic(pub &'static str, pub &'static str);

/// Gathers warnings by topic, so that a file with a hundred lights gets one line.
#[derive(Default)]
pub(super) struct Warnings(Vec<(Topic, IndexMap<String, Mention, FxBuildHasher>)>);

struct Mention {
    first: Place,
    repeats: usize,
}

impl Warnings {
    pub fn add(&mut self, topic: Topic, thing: String, place: &Place) {
        let index = self.0.iter().position(|(known, _)| *known == topic).unwrap_or_else(|| {
            self.0.push((topic, IndexMap::default()));
            self.0.len() - 1
        });
        let mention = self.0[index].1.entry(thing).and_modify(|mention| mention.repeats += 1);
        mention.or_insert_with(|| Mention { first: place.clone(), repeats: 0 });
    }

    pub fn finish(self) -> Vec<Problem> {
        let mut problems = Vec::new();
        for (Topic(says, hint), things) in self.0 {
            let (place, mut message) = (&things[0].first, format!("{says}:"));
            for (thing, Mention { first, repeats }) in things.iter().take(MAX_LISTED) {
                let more = if *repeats > 0 { format!(" and {repeats} more") } else { String::new() };
                message += &format!(" {thing} ({}{more}),", first.seen_from(place));
            }
            message.pop();
            if things.len() > MAX_LISTED {
                message += &format!(", and {} others", things.len() - MAX_LISTED);
            }
            problems.push(place.problem(message, hint));
        }
        problems
    }
}
