//! Prints a form as text that reads back as the same form.

use std::fmt::{Display, Formatter, Result, Write};

use super::number::parse_quantity;
use super::token::{Bracket, Quote};
use crate::lang::form::{Form, FormKind, SyntaxContext};
use crate::lang::units::Unit;

impl Display for Form {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match &self.kind {
            FormKind::Nil => out.write_str("nil"),
            FormKind::Bool(value) => write!(out, "{value}"),
            FormKind::Number(value, unit) => out.write_str(&quantity(*value, *unit)),
            FormKind::Str(text) => string(text, out),
            FormKind::Keyword(name) => write!(out, ":{name}"),
            FormKind::Symbol(name, _) => out.write_str(name),
            FormKind::List(items) => match (items.first().and_then(quote_mark), &items[..]) {
                (Some(quote @ Quote::Function), [_, _, operand]) | (Some(quote), [_, operand]) => {
                    write!(out, "{}{operand}", quote.mark())
                }
                _ => collection(Bracket::Round, items, out),
            },
            FormKind::Vector(items) => collection(Bracket::Square, items, out),
            FormKind::Map(items) => collection(Bracket::Curly, items, out),
            FormKind::Set(items) => out.write_char('#').and_then(|()| collection(Bracket::Curly, items, out)),
        }
    }
}

/// A `quote` that was written out may be the user's own word, which the mark never is.
fn quote_mark(head: &Form) -> Option<Quote> {
    let FormKind::Symbol(name, SyntaxContext::BUILT_IN) = &head.kind else { return None };
    Quote::ALL.into_iter().find(|quote| quote.name() == &**name)
}

fn collection(shape: Bracket, items: &[Form], out: &mut Formatter) -> Result {
    out.write_char(shape.opener())?;
    for (index, item) in items.iter().enumerate() {
        if index > 0 {
            out.write_char(' ')?;
        }
        item.fmt(out)?;
    }
    out.write_char(shape.closer())
}

/// In the unit that it was written in, or in SI where that would lose a bit.
fn quantity(si: f64, unit: Option<Unit>) -> String {
    let Some(unit) = unit.filter(|_| si.is_finite()) else { return number(si) };
    let written = number(unit.convert_from_si(si)) + unit.suffix();
    if parse_quantity(&written).is_some_and(|(value, _)| value == si) {
        written
    } else {
        number(si) + &unit.dimension().si_suffix()
    }
}

fn number(value: f64) -> String {
    if value == 0.0 || (1e-5..1e16).contains(&value.abs()) { value.to_string() } else { format!("{value:e}") }
}

fn string(text: &str, out: &mut Formatter) -> Result {
    out.write_char('"')?;
    for c in text.chars() {
        match c {
            '"' | '\\' | '\n' | '\t' | '\r' => write!(out, "{}", c.escape_default())?,
            _ if c.is_control() => write!(out, "\\u{:04x}", u32::from(c))?,
            _ => out.write_char(c)?,
        }
    }
    out.write_char('"')
}
