//! The names that a source gives to things, such as bodies, tags and events, for checks of the names that it asks for.
//!
//! A name may also come from another source, from a host, or from a computation. So that a name is not declared is
//! no mistake in itself: a check needs a likelier name to suggest.

use std::collections::{BTreeMap, BTreeSet};

use super::Walk;
use crate::lang::source::Span;

/// Each search reads every name or every other source, so there is a limit to them.
const MAX_SEARCHES: usize = 200;
/// Shorter names are often one letter apart by design.
const MIN_MISSPELT_LENGTH: usize = 5;

/// What the program that runs the scripts may bring in, unseen by the check.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Host {
    /// Nothing, as on the command line.
    #[default]
    Absent,
    /// Events of any type.
    SendsEvents,
    /// Also bodies, with their tags and layers.
    OwnsWorld,
}

/// The kinds of name are the words' own business.
#[derive(Default)]
pub struct Declared {
    pub host: Host,
    is_file: bool,
    names: BTreeMap<&'static str, BTreeSet<String>>,
    /// The kinds of which some name is computed.
    computed: BTreeSet<&'static str>,
    searches: usize,
}

impl Declared {
    pub(super) fn new(is_file: bool, host: Host) -> Self {
        Self { host, is_file, ..Self::default() }
    }

    /// `None` is a name that is computed.
    pub fn add(&mut self, kind: &'static str, name: Option<&str>) {
        match name {
            Some(name) => self.names.entry(kind).or_default().insert(name.to_owned()),
            None => self.computed.insert(kind),
        };
    }

    pub fn has(&self, kind: &str, name: &str) -> bool {
        self.names.get(kind).is_some_and(|names| names.contains(name))
    }

    pub fn is_computed(&self, kind: &str) -> bool {
        self.computed.contains(kind)
    }

    /// The declared name that differs from `written` only in case, or by what looks like a slip.
    pub fn meant(&mut self, kind: &str, written: &str) -> Option<String> {
        let may_be_slip = !self.is_computed(kind) && written.len() >= MIN_MISSPELT_LENGTH;
        // Names in a series differ in a digit, or in their last letter.
        let series = |name: &str| (name.matches(char::is_numeric).collect::<String>(), name.chars().last());
        let is_meant = |name: &&String| {
            name.len().abs_diff(written.len()) <= 1
                && (name.eq_ignore_ascii_case(written)
                    || may_be_slip && series(name) == series(written) && is_one_slip(name, written))
        };
        self.may_search().then(|| self.names.get(kind)?.iter().find(is_meant).cloned()).flatten()
    }

    fn may_search(&mut self) -> bool {
        self.searches += 1;
        self.searches <= MAX_SEARCHES
    }
}

/// Whether one edit, or one swap of neighbours, turns one name into the other.
pub fn is_one_slip(a: &str, b: &str) -> bool {
    a.len().max(b.len()) <= 64 && strsim::osa_distance(a, b) == 1
}

impl Walk<'_> {
    /// Whether another of the user's sources than that of `span` may have this text in it.
    pub fn may_be_written_elsewhere(&mut self, text: &str, span: Span) -> bool {
        let (loaded, is_file) = (self.loaded, self.declared.is_file);
        let own = loaded.code.source(span.source).map(|source| &source.name);
        let mut others = loaded.code.sources().filter(|other| {
            let is_older_version = is_file && Some(&other.name) == own;
            other.id != span.source && !is_older_version && loaded.is_users(Span { source: other.id, ..span })
        });
        !self.declared.may_search() || others.any(|other| other.text.contains(text))
    }
}
