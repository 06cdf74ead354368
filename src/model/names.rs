//! The names of one kind of part, by which other parts refer to them.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::problem::{Place, Problem, Result, quoted};
use super::xml::Attribute;

/// How many names are searched for one that a misspelt name may mean.
const MAX_COMPARED: usize = 5000;

pub struct Names {
    kind: &'static str,
    known: IndexMap<String, (usize, Place), FxBuildHasher>,
}

impl Names {
    pub fn new(kind: &'static str) -> Self {
        Self { kind, known: IndexMap::default() }
    }

    /// An empty name is no name.
    pub fn add(&mut self, name: &str, index: usize, place: &Place) -> Result<()> {
        if !name.is_empty()
            && let Some((_, first)) = self.known.insert(name.into(), (index, place.clone()))
        {
            let message =
                format!("there is already {} {}, on {}", self.a_kind(), quoted(name), first.seen_from(place));
            return Err(place.problem(message, "give each a name of its own"));
        }
        Ok(())
    }

    fn a_kind(&self) -> String {
        format!("{} {}", if self.kind.starts_with(['a', 'e']) { "an" } else { "a" }, self.kind)
    }

    pub fn get(&self, name: &str) -> Option<usize> {
        self.known.get(name).map(|(index, _)| *index)
    }

    pub fn find(&self, reference: &Attribute) -> Result<usize> {
        self.get(reference.name()?).ok_or_else(|| self.missing(reference))
    }

    pub fn missing(&self, reference: &Attribute) -> Problem {
        let name = &reference.value;
        let is_near =
            |known: &&String| name.len().max(known.len()) <= 64 && strsim::osa_distance(name, known) <= 1;
        let hint = match self.known.keys().take(MAX_COMPARED).find(is_near) {
            Some(near) => format!("did you mean {}?", quoted(near)),
            None => format!("name {} that the file has", self.a_kind()),
        };
        reference.place.problem(format!("there is no {} {}", self.kind, quoted(name)), &hint)
    }

    /// Names a part that has no name, once all the file's own names are known. It gets `wish` if that is free, and
    /// otherwise its kind and index, such as "joint3".
    pub fn supply(&mut self, name: &mut String, wish: &str, index: usize, place: &Place) {
        if name.is_empty() {
            let is_free = !wish.is_empty() && !self.known.contains_key(wish);
            *name = if is_free { wish.into() } else { format!("{}{index}", self.kind) };
            while self.known.contains_key(name) {
                name.push('_');
            }
            self.known.insert(name.clone(), (index, place.clone()));
        }
    }
}
