//! Reading maps: the spelling of their keys, and which are missing, unknown or given twice.

use std::collections::BTreeSet;

use super::Notation;
use super::tree::{RawEntry, RawValue};
use super::validator::{Bounds, FieldRef, Validator, camel};
use crate::lang::diagnostic::{either, nearest};
use crate::lang::units::Dimension;

/// A map's fields, which are asked for in kebab case. One that is `nil` counts as left out.
pub struct FieldMap<'n> {
    pub whole: FieldRef<'n>,
    pub entries: &'n [RawEntry],
    style: Notation,
    /// The names that its fields may have.
    known: &'static [&'static str],
}

impl Notation {
    pub(super) fn spell(self, name: &str) -> String {
        if self == Self::Json { camel(name) } else { name.into() }
    }

    fn reads(self, key: &str, name: &str) -> bool {
        match (self, name.contains('-')) {
            (Self::Json, true) => key == camel(name),
            (Self::Host, true) => key == name || key == camel(name),
            _ => key == name,
        }
    }
}

pub fn kebab(key: &str) -> String {
    let mut spelt = String::new();
    for (at, c) in key.char_indices() {
        if c.is_ascii_uppercase() && key[..at].ends_with(|before: char| before.is_ascii_lowercase()) {
            spelt.extend(['-', c.to_ascii_lowercase()]);
        } else {
            spelt.push(c);
        }
    }
    spelt
}

impl<'n> FieldMap<'n> {
    pub fn item(&self, entry: &'n RawEntry) -> FieldRef<'n> {
        FieldRef::root(&entry.value, &self.whole.path_to(&entry.key))
    }

    fn entry(&self, name: &str) -> Option<&'n RawEntry> {
        let found = self.entries.iter().find(|entry| self.style.reads(&entry.key, name));
        found.filter(|entry| !matches!(entry.value.content, RawValue::Nil))
    }

    pub fn get(&self, name: &str) -> Option<FieldRef<'n>> {
        self.entry(name).map(|entry| self.item(entry))
    }

    /// A field with the location of its key, for one that should not be there at all.
    pub fn key(&self, name: &str) -> Option<FieldRef<'n>> {
        self.entry(name).map(|entry| FieldRef { place: entry.key_place, ..self.item(entry) })
    }

    fn unknown(&self) -> impl Iterator<Item = &'n RawEntry> {
        self.entries
            .iter()
            .filter(move |entry| !self.known.iter().any(|name| self.style.reads(&entry.key, name)))
    }

    fn meant(&self, key: &str) -> Option<&'static str> {
        let (spelt, known) = (kebab(key), self.known);
        known.iter().copied().find(|name| *name == spelt).or_else(|| nearest(&spelt, known.iter().copied()))
    }
}

/// For [`Validator::optional`]: reads one of a few words.
pub fn one_of<T: Copy>(choices: &[(&str, T)]) -> impl Fn(&mut Validator, &FieldRef) -> Option<T> {
    move |validator, item| validator.choice(item, choices)
}

/// For [`Validator::optional`]: reads a quantity.
pub fn quantity(wanted: Dimension, bounds: Bounds) -> impl Fn(&mut Validator, &FieldRef) -> Option<f64> {
    move |validator, item| validator.quantity(item, wanted, bounds)
}

impl Validator {
    /// A field's name, as the writer would spell it.
    pub fn show_field(&self, name: &str) -> String {
        if self.style == Notation::Json { format!("`{}`", camel(name)) } else { format!("`:{name}`") }
    }

    pub fn show_fields(&self, names: &[&str]) -> String {
        either(names.iter().map(|name| self.show_field(name)))
    }

    /// A map that may have other keys than the `known`.
    pub fn open_record<'n>(
        &mut self,
        item: &FieldRef<'n>,
        known: &'static [&'static str],
    ) -> Option<FieldMap<'n>> {
        let RawValue::Map(entries) = item.content else {
            let hint = match known {
                [] => self.such_as(r#"{:name "Lever"}"#, r#"{"name": "Lever"}"#),
                _ => format!("it may have {}", self.show_fields(&known[..known.len().min(6)])),
            };
            let wanted = if self.style == Notation::Json { "an object" } else { "a map" };
            return self.mismatch(item, wanted, hint);
        };
        let mut seen = BTreeSet::new();
        for entry in entries {
            if !seen.insert(if self.style == Notation::Host { kebab(&entry.key) } else { entry.key.clone() })
            {
                let message = format!("`{}` is given twice", item.path_to(&entry.key));
                self.note(entry.key_place, message, "keep one of them");
            }
        }
        Some(FieldMap { whole: item.clone(), entries, style: self.style, known })
    }

    pub fn record<'n>(
        &mut self,
        item: &FieldRef<'n>,
        known: &'static [&'static str],
    ) -> Option<FieldMap<'n>> {
        let record = self.open_record(item, known)?;
        self.refuse_unknown(&record);
        Some(record)
    }

    pub fn refuse_unknown(&mut self, record: &FieldMap) {
        for entry in record.unknown() {
            let hint = match record.meant(&entry.key) {
                Some(near) => format!("did you mean {}?", self.show_field(near)),
                None => format!("use {}", self.show_fields(record.known)),
            };
            let message = format!("there is no field `{}`", record.whole.path_to(&entry.key));
            self.note(entry.key_place, message, hint);
        }
    }

    /// `what` is for the hint: "add `node`: the body that it acts on".
    pub fn required<'n>(&mut self, record: &FieldMap<'n>, name: &str, what: &str) -> Option<FieldRef<'n>> {
        let found = record.get(name);
        if found.is_none() && !self.is_excused(record, name) {
            let path = record.whole.path_to(&self.style.spell(name));
            let hint = format!("add {}: {what}", self.show_field(name));
            self.note(record.whole.place, format!("`{path}` is missing"), hint);
        }
        found
    }

    /// Whether an unknown key was probably meant to be this one. That error is not reported twice.
    fn is_excused(&self, record: &FieldMap, name: &str) -> bool {
        !self.errors.is_empty() && record.unknown().any(|entry| record.meant(&entry.key) == Some(name))
    }

    pub fn optional<'n, T>(
        &mut self,
        record: &FieldMap<'n>,
        name: &str,
        default: T,
        read: impl FnOnce(&mut Self, &FieldRef<'n>) -> Option<T>,
    ) -> Option<T> {
        record.get(name).map_or(Some(default), |item| read(self, &item))
    }

    /// Which one of `names` is given, if any is. Two are an error.
    pub fn at_most_one<'n>(
        &mut self,
        record: &FieldMap<'n>,
        names: &[&'static str],
    ) -> Option<(&'static str, FieldRef<'n>)> {
        let mut given = names.iter().filter_map(|name| Some((*name, record.key(name)?)));
        let (first, _) = given.next()?;
        for (_, other) in given {
            let does = format!("cannot go with {}", self.show_field(first));
            self.refuse::<()>(&other, &does, "keep one of them");
        }
        Some((first, record.get(first)?))
    }

    pub fn exactly_one<'n>(
        &mut self,
        record: &FieldMap<'n>,
        names: &[&'static str],
    ) -> Option<(&'static str, FieldRef<'n>)> {
        let found = self.at_most_one(record, names);
        if found.is_none() && !names.iter().any(|name| self.is_excused(record, name)) {
            let does = format!("needs {}", self.show_fields(names));
            self.refuse::<()>(&record.whole, &does, "add one of them");
        }
        found
    }

    /// Refuses a field that has no meaning without another.
    pub fn only_with(&mut self, record: &FieldMap, name: &str, others: &[&str]) {
        let is_there = |other: &&str| record.get(other).is_some() || self.is_excused(record, other);
        if let Some(item) = record.key(name).filter(|_| !others.iter().any(is_there)) {
            self.refuse::<()>(&item, &format!("goes only with {}", self.show_fields(others)), "remove it");
        }
    }
}
