//! Lists, vectors, maps and sets, and the errors that show only among their items.

use rustc_hash::FxHashMap;

use super::report::{Errors, excerpt};
use super::token::Bracket;
use crate::lang::diagnostic::Diagnostic;
use crate::lang::form::{Form, FormKind};
use crate::lang::source::Span;

pub fn build(shape: Bracket, mut items: Vec<Form>, span: Span, report: &mut Errors) -> Form {
    remove_decimal_commas(&mut items, report);
    let kind = match shape {
        Bracket::Round => FormKind::List(items.into()),
        Bracket::Square => FormKind::Vector(items.into()),
        Bracket::Curly if report.text[span.range()].starts_with('#') => {
            check_repeats(items.iter(), "item", "set", report);
            FormKind::Set(items.into())
        }
        Bracket::Curly => {
            check_pairs(&mut items, report);
            FormKind::Map(items.into())
        }
    };
    Form { kind, span }
}

/// Commas are white space, so `[1,5 2 0]` would quietly have four items. Digit-comma-digit is
/// taken for a decimal comma wherever other items are separated by space alone.
fn remove_decimal_commas(items: &mut Vec<Form>, report: &mut Errors) {
    let text = report.text;
    let gap = |left: Span, right: Span| &text[left.end as usize..right.start as usize];
    let is_space_alone = |gap: &str| !gap.is_empty() && !gap.trim_start().starts_with(',');
    if !items.windows(2).any(|pair| is_space_alone(gap(pair[0].span, pair[1].span))) {
        return;
    }
    let mut joined = Vec::new();
    items.dedup_by(|right, left| {
        let joins = matches!(left.kind, FormKind::Number(..))
            && gap(left.span, right.span) == ","
            && text[left.span.range()].ends_with(|c: char| c.is_ascii_digit())
            && text[right.span.range()].starts_with(|c: char| c.is_ascii_digit());
        if joins {
            left.span.end = right.span.end;
            joined.pop_if(|last: &mut Span| last.start == left.span.start);
            joined.push(left.span);
        }
        joins
    });
    for span in joined {
        let written = excerpt(&text[span.range()]);
        let (point, grouped, apart) =
            (written.replace(',', "."), written.replace(',', "_"), written.replace(',', " "));
        let is_thousands = |group: &str| group.bytes().take_while(u8::is_ascii_digit).count() == 3;
        let hint = match (written.matches(',').count(), written.split(',').skip(1).all(is_thousands)) {
            (1, true) => format!(
                "write `{point}` for a fraction, `{grouped}` for thousands, or `{apart}` for two numbers"
            ),
            (1, false) => format!("write `{point}`, or `{apart}` for two numbers"),
            (_, true) => format!("write `{grouped}`, or `{apart}` for separate numbers"),
            (_, false) => format!("write a fraction with a point, or `{apart}` for separate numbers"),
        };
        report.error(span.range(), format!("`{written}` looks like a number with a decimal comma"), hint);
    }
}

/// A key whose value is known from the text alone.
#[derive(PartialEq, Eq, Hash)]
enum LiteralKey<'f> {
    Nil,
    Bool(bool),
    Number(u64),
    Str(&'f str),
    Keyword(&'f str),
}

impl<'f> LiteralKey<'f> {
    fn of(form: &'f Form) -> Option<Self> {
        Some(match &form.kind {
            FormKind::Nil => Self::Nil,
            FormKind::Bool(value) => Self::Bool(*value),
            // Adding zero makes -0 the same key as 0.
            FormKind::Number(value, _) => Self::Number((value + 0.0).to_bits()),
            FormKind::Str(text) => Self::Str(text),
            FormKind::Keyword(name) => Self::Keyword(name),
            _ => return None,
        })
    }
}

fn check_pairs(items: &mut Vec<Form>, report: &mut Errors) {
    let text = report.text;
    let written = |form: &Form| excerpt(&text[form.span.range()]);
    if items.len() % 2 == 1 {
        // In `{:a :b 2}` the count runs out at `2`, but it is `:a` that lacks a value.
        let is_keyword = |index: usize| items[index].keyword().is_some();
        let last = items.len() - 1;
        let gap =
            (0..last).step_by(2).find(|&key| !is_keyword(last) && is_keyword(key) && is_keyword(key + 1));
        let key = items.remove(gap.unwrap_or(last));
        let message = format!("`{}` has no value in this map", written(&key));
        report.error(key.span.range(), message, "a map holds keys and values in turn: `{:a 1 :b 2}`");
        return;
    }
    check_repeats(items.iter().step_by(2), "key", "map", report);
}

fn check_repeats<'f>(keys: impl Iterator<Item = &'f Form>, noun: &str, holder: &str, report: &mut Errors) {
    let mut seen = FxHashMap::default();
    for key in keys {
        let Some(literal) = LiteralKey::of(key) else { continue };
        let first = *seen.entry(literal).or_insert(key.span);
        if first != key.span {
            let written = excerpt(&report.text[key.span.range()]);
            let error =
                Diagnostic::error(key.span, format!("the {noun} `{written}` is in this {holder} twice"));
            report.add(error.related(first, "first here").hint("remove one of them"));
        }
    }
}
