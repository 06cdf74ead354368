//! Validating single values. Whatever returns `None` has recorded an error, and validation finds the rest.

use glam::DVec3;

use super::tree::{RawNode, RawSpan, RawValue, shortened};
use super::{FieldError, Notation, Validated};
use crate::lang::diagnostic::{either, nearest};
use crate::lang::read::{parse_quantity, unit_meant};
use crate::lang::units::{Dimension, Unit};
use crate::physics::MAX_LOAD;

/// Beyond this, a file is not a rig with errors, but something else.
const MAX_ERRORS: usize = 100;

pub struct Validator {
    pub style: Notation,
    pub errors: Vec<FieldError>,
    unreported: usize,
}

/// A node, and the path to it.
#[derive(Clone)]
pub struct FieldRef<'n> {
    pub content: &'n RawValue,
    pub place: RawSpan,
    pub path: String,
}

/// Which numbers a field takes.
#[derive(Clone, Copy)]
pub enum Bounds {
    Any,
    Positive,
    NotNegative,
    /// Zero or more, where infinity means none.
    Limit,
    Fraction,
    Count,
}

impl<'n> FieldRef<'n> {
    pub fn root(node: &'n RawNode, path: &str) -> Self {
        Self { content: &node.content, place: node.place, path: path.into() }
    }

    /// One actuator or binding. In a script its fields are options, so their paths start with a colon.
    pub fn definition(node: &'n RawNode, style: Notation) -> Self {
        Self::root(node, if style == Notation::Script { ":" } else { "" })
    }

    fn is_whole(&self) -> bool {
        matches!(&*self.path, "" | ":")
    }

    pub fn path_to(&self, key: &str) -> String {
        let dot = if self.is_whole() { "" } else { "." };
        format!("{}{dot}{}", self.path, shortened(key))
    }

    pub fn items(&self) -> Option<Vec<Self>> {
        let RawValue::List(items) = self.content else { return None };
        let item = |(at, node)| Self::root(node, &format!("{}[{at}]", self.path));
        Some(items.iter().enumerate().map(item).collect())
    }

    /// For a field that takes one thing or a list of them.
    pub fn one_or_more(&self) -> Vec<Self> {
        self.items().unwrap_or_else(|| vec![self.clone()])
    }

    pub fn subject(&self) -> String {
        if self.is_whole() { "the definition".into() } else { format!("`{}`", self.path) }
    }
}

impl Bounds {
    /// What is wanted, if `number` is not it.
    fn refuses(self, number: f64) -> Option<&'static str> {
        let (holds, wanted) = match self {
            Self::Limit if number == f64::INFINITY => return None,
            _ if !number.is_finite() => (false, "a finite number"),
            _ if number.abs() > MAX_LOAD => (false, "a number small enough for the physics"),
            Self::Any => return None,
            Self::Positive => (number > 0.0, "a number above zero"),
            Self::NotNegative | Self::Limit => (number >= 0.0, "zero or more"),
            Self::Fraction => ((0.0..=1.0).contains(&number), "a number from 0 to 1"),
            Self::Count => (number >= 0.0 && number.fract() == 0.0, "a whole number"),
        };
        (!holds).then_some(wanted)
    }
}

/// Reads them all, even after an error.
pub fn all<T>(results: impl Iterator<Item = Option<T>>) -> Option<Vec<T>> {
    results.collect::<Vec<_>>().into_iter().collect()
}

pub fn camel(kebab: &str) -> String {
    let mut words = kebab.split('-');
    let mut joined = words.next().unwrap_or_default().to_owned();
    for word in words {
        joined.extend(word.chars().take(1).map(|c| c.to_ascii_uppercase()).chain(word.chars().skip(1)));
    }
    joined
}

impl Validator {
    pub fn run<T>(style: Notation, read: impl FnOnce(&mut Self) -> Option<T>) -> Validated<T> {
        let mut validator = Self { style, errors: Vec::new(), unreported: 0 };
        let read = read(&mut validator);
        let Self { mut errors, unreported, .. } = validator;
        errors.sort_by_key(|error| if let RawSpan::File(span) = error.place { span.start } else { 0 });
        if unreported > 0 {
            let message = format!("{unreported} more mistakes are not shown");
            errors.push(FieldError::new(RawSpan::Nowhere, message, "correct these first"));
        }
        read.filter(|_| errors.is_empty()).ok_or(errors)
    }

    /// Whether further errors are only counted, so that a hint is not worth a search.
    pub fn is_full(&self) -> bool {
        self.errors.len() >= MAX_ERRORS
    }

    pub fn note(&mut self, place: RawSpan, message: impl Into<String>, hint: impl Into<String>) {
        match self.is_full() {
            true => self.unreported += 1,
            false => self.errors.push(FieldError::new(place, message, hint)),
        }
    }

    /// Records an error whose message is the item's path, and then `does`.
    pub fn refuse<T>(&mut self, item: &FieldRef, does: &str, hint: impl Into<String>) -> Option<T> {
        self.note(item.place, format!("{} {does}", item.subject()), hint);
        None
    }

    pub fn mismatch<T>(&mut self, item: &FieldRef, wanted: &str, hint: impl Into<String>) -> Option<T> {
        let found = item.content.describe(self.style == Notation::Json);
        self.refuse(item, &format!("must be {wanted}, but this is {found}"), hint)
    }

    pub fn duplicate_name<T>(&mut self, item: &FieldRef, name: &str) -> Option<T> {
        self.refuse(item, &format!("is {name:?}, as is an earlier one"), "give each its own name")
    }

    pub fn switchable_hint(&self) -> String {
        format!("add {} to its {}", self.show_choice("switchable"), self.show_field("mode"))
    }

    /// A hint with an example, in the writer's notation.
    pub fn such_as(&self, script: &str, json: &str) -> String {
        format!("write one such as {}", if self.style == Notation::Json { json } else { script })
    }

    /// One of a few words, as the writer would spell it.
    pub fn show_choice(&self, word: &str) -> String {
        if self.style == Notation::Json { format!("{word:?}") } else { format!("`:{word}`") }
    }

    pub fn boolean(&mut self, item: &FieldRef) -> Option<bool> {
        match item.content {
            RawValue::Bool(value) => Some(*value),
            _ => self.mismatch(item, "true or false", "write it without quotes"),
        }
    }

    pub fn name(&mut self, item: &FieldRef) -> Option<String> {
        match item.content.word() {
            Some(name) if !name.is_empty() => Some(name.into()),
            _ => self.mismatch(item, "a name", "write it as a string, in double quotes"),
        }
    }

    pub fn choice<T: Copy>(&mut self, item: &FieldRef, choices: &[(&str, T)]) -> Option<T> {
        let written = item.content.word();
        let is_meant = |word: &str| written.is_some_and(|written| written == word || written == camel(word));
        let found = choices.iter().find(|(word, _)| is_meant(word)).map(|(_, meaning)| *meaning);
        found.or_else(|| self.bad_choice(item, &choices.iter().map(|(word, _)| *word).collect::<Vec<_>>()))
    }

    pub fn bad_choice<T>(&mut self, item: &FieldRef, words: &[&str]) -> Option<T> {
        let hint = match item.content.word().and_then(|written| nearest(written, words.iter().copied())) {
            Some(near) => format!("did you mean {}?", self.show_choice(near)),
            None => format!("use {}", either(words.iter().map(|word| self.show_choice(word)))),
        };
        self.refuse(item, &format!("cannot be {}", item.content.describe(self.style == Notation::Json)), hint)
    }

    /// `1.5`, `"90deg"` or `{"rpm": 30}`, in SI, with the dimension of its unit if it has one.
    pub fn measure(&mut self, item: &FieldRef) -> Option<(f64, Option<Dimension>)> {
        let parsed = match item.content {
            RawValue::Number(number) => Some((*number, None)),
            RawValue::Text(text) => parse_quantity(text),
            RawValue::Map(entries) => match &entries[..] {
                [entry] if let RawValue::Number(number) = entry.value.content => {
                    Unit::from_suffix(&entry.key)
                        .and_then(|unit| Some((unit.scale_literal(&number.to_string(), 0)?, Some(unit))))
                }
                _ => None,
            },
            _ => None,
        };
        match parsed {
            Some((number, unit)) => Some((number, unit.map(Unit::dimension))),
            None => self.mismatch(item, "a number or a quantity", self.quantity_hint(item.content)),
        }
    }

    fn quantity_hint(&self, content: &RawValue) -> String {
        let unit = match content {
            RawValue::Text(text) if text.contains(',') => {
                return "write it with a point, and no commas".into();
            }
            RawValue::Text(text) if text.contains(|c: char| c.is_ascii_digit()) => {
                text.trim_start_matches(|c: char| c.is_ascii_digit() || "+-. ".contains(c))
            }
            RawValue::Map(entries) if entries.len() == 1 => &entries[0].key,
            _ => "",
        };
        match unit_meant(unit).map(Unit::suffix).filter(|meant| *meant != unit) {
            Some(near) => format!("did you mean the unit `{near}`?"),
            None => self.such_as(r#"1.5, "90deg" or {:rpm 30}"#, r#"1.5, "90deg" or {"rpm": 30}"#),
        }
    }

    pub fn bounded(&mut self, item: &FieldRef, number: f64, bounds: Bounds) -> Option<f64> {
        let example = if matches!(bounds, Bounds::Fraction) { "0.5" } else { "2" };
        match bounds.refuses(number) {
            Some(wanted) => self.mismatch(item, wanted, format!("write one such as {example}")),
            None => Some(number),
        }
    }

    pub fn wrong_dimension<T>(
        &mut self,
        item: &FieldRef,
        wanted: &str,
        found: Dimension,
        hint: String,
    ) -> Option<T> {
        self.refuse(item, &format!("must be {wanted}, but this is {}", found.noun()), hint)
    }

    /// A plain number is taken to be in SI.
    pub fn quantity(&mut self, item: &FieldRef, wanted: Dimension, bounds: Bounds) -> Option<f64> {
        match self.measure(item)? {
            (_, Some(found)) if found != wanted => {
                let units = Unit::all().filter(|unit| unit.dimension() == wanted);
                let hint = match wanted {
                    Dimension::RATIO => "leave out the unit".into(),
                    _ => format!("give it in {}", either(units.map(|unit| format!("`{}`", unit.suffix())))),
                };
                self.wrong_dimension(item, &wanted.noun(), found, hint)
            }
            (number, _) => self.bounded(item, number, bounds),
        }
    }

    /// For a field whose dimension is not known here.
    pub fn number(&mut self, item: &FieldRef, bounds: Bounds) -> Option<f64> {
        let (number, _) = self.measure(item)?;
        self.bounded(item, number, bounds)
    }

    pub fn ratio(&mut self, item: &FieldRef) -> Option<f64> {
        self.quantity(item, Dimension::RATIO, Bounds::Any)
    }

    pub fn vector(&mut self, item: &FieldRef, dimension: Dimension) -> Option<DVec3> {
        let Some(parts) = item.items().filter(|parts| parts.len() == 3) else {
            return self.mismatch(item, "a vector of three numbers", self.such_as("[0 1 0]", "[0, 1, 0]"));
        };
        let parts = all(parts.iter().map(|part| self.quantity(part, dimension, Bounds::Any)))?;
        Some(DVec3::from_slice(&parts))
    }
}
