//! Matching the arguments of a call to a word's declaration.

use crate::lang::check::CheckRule;
use std::ops::RangeInclusive;

use super::diagnostic::nearest;
use super::word::{Passing, Word};
use super::wording::counted;

/// Which argument is which, by their indices in the call.
#[derive(Debug, Default)]
pub struct Layout {
    /// Forms included.
    pub positional: Vec<usize>,
    /// Each option's index in the declaration, with that of its value.
    pub options: Vec<(usize, usize)>,
}

#[derive(Debug)]
pub struct Mismatch {
    pub message: String,
    pub hint: String,
    /// The argument at fault, if it is not the whole call.
    pub argument: Option<usize>,
}

impl Layout {
    /// `keyword` gives the name of each argument that is a keyword.
    pub fn new<'a>(
        word: &Word,
        count: usize,
        keyword: impl Fn(usize) -> Option<&'a str>,
    ) -> Result<Self, Mismatch> {
        let usage = || format!("it is written `{}`", word.signature());
        let takes_forms =
            word.params.last().is_some_and(|p| matches!(p.passing, Passing::Forms | Passing::Inline));
        let mut layout = Self::default();
        let mut index = 0;
        while index < count {
            let is_needed = layout.positional.len() < *word.arity().start();
            let name = keyword(index).filter(|name| match word.option_index(name) {
                Some(_) => !is_needed || index + 1 < count,
                // A keyword that ends the forms is their value.
                None if takes_forms && index + 1 == count => false,
                None => !is_needed && !word.options.is_empty(),
            });
            let Some(name) = name else {
                layout.positional.push(index);
                index += 1;
                continue;
            };
            let fail = |message, hint| Err(Mismatch { message, hint, argument: Some(index) });
            let Some(option) = word.option_index(name) else {
                let message = format!("`{}` has no option `:{name}`", word.shown_name());
                return fail(message, option_hint(word, name));
            };
            if index + 1 == count {
                return fail(format!("`:{name}` has no value"), format!("write the value after `:{name}`"));
            }
            if layout.options.iter().any(|(given, _)| *given == option) {
                return fail(format!("`:{name}` is given twice"), "keep one of them".to_owned());
            }
            layout.options.push((option, index + 1));
            index += 2;
        }
        if !word.arity().contains(&layout.positional.len()) {
            let message =
                wrong_count(&format!("`{}`", word.shown_name()), word.arity(), layout.positional.len());
            let hint = word.checks.iter().find_map(|rule| match *rule {
                CheckRule::CountHint(given, hint) if given == count => Some(hint.to_owned()),
                _ => None,
            });
            return Err(Mismatch { message, hint: hint.unwrap_or_else(usage), argument: None });
        }
        if word.gaps.contains(&layout.positional.len()) {
            let message = no_form(word.shown_name(), layout.positional.len());
            return Err(Mismatch { message, hint: usage(), argument: None });
        }
        Ok(layout)
    }
}

fn option_hint(word: &Word, written: &str) -> String {
    let names = || word.options.iter().map(|option| &*option.name);
    let ours = names().find(|name| word.option_aliases.contains(&(written, name)));
    match ours.or_else(|| nearest(written, names())) {
        Some(near) => format!("did you mean `:{near}`?"),
        None => {
            format!("it takes {}", names().map(|name| format!("`:{name}`")).collect::<Vec<_>>().join(", "))
        }
    }
}

/// "`f` has no form that takes 1 argument"
pub fn no_form(name: &str, given: usize) -> String {
    format!("`{name}` has no form that takes {}", counted(given, "argument"))
}

/// "`f` takes 1 or 2 arguments, but is given 3"
pub fn wrong_count(name: &str, arity: RangeInclusive<usize>, given: usize) -> String {
    let noun = |count| if count == 1 { "argument" } else { "arguments" };
    let takes = match arity.into_inner() {
        (0, 0) => "no arguments".to_owned(),
        (least, usize::MAX) => format!("at least {least} {}", noun(least)),
        (least, most) if least == most => format!("{least} {}", noun(least)),
        (0, most) => format!("at most {most} {}", noun(most)),
        (least, most) if least + 1 == most => format!("{least} or {most} arguments"),
        (least, most) => format!("{least} to {most} arguments"),
    };
    match given {
        0 => format!("{name} takes {takes}, but is given none"),
        _ => format!("{name} takes {takes}, but is given {given}"),
    }
}
