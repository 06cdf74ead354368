//! Number literals and their suffixes.

use super::atom::TokenError;
use super::report::excerpt;
use super::spelling::{quotient_meant, unit_meant};
use crate::lang::units::Unit;

/// A number with an optional unit, as a flag or a host gives it: `90deg`, ` 0.5 turn`, `1e3`.
/// The value is in SI, and always finite.
pub fn parse_quantity(text: &str) -> Option<(f64, Option<Unit>)> {
    let literal = Literal::split(text.trim())?;
    let unit = match literal.suffix.trim_start() {
        "" => None,
        suffix => Some(Unit::from_suffix(suffix)?),
    };
    Some((literal.value(unit)?, unit))
}

/// Reads a token that starts like a number.
pub fn read(text: &str) -> Result<(f64, Option<Unit>), TokenError> {
    let shown = || excerpt(text);
    let malformed = |hint: String| (format!("`{}` is not a number", shown()), hint);
    let examples = || {
        "numbers look like `1`, `-2.5`, `.5`, `1e-3` or `1_000`, and a name cannot start with a digit".into()
    };
    let literal = Literal::split(text).ok_or_else(|| malformed(examples()))?;
    let number = excerpt(&text[..text.len() - literal.suffix.len()]);
    let unit = match literal.suffix {
        "" => None,
        suffix if let Some(unit) = Unit::from_suffix(suffix) => Some(unit),
        suffix if suffix.strip_prefix('/').is_some_and(|below| parse_quantity(below).is_some()) => {
            return Err(malformed(format!("to divide, write `(/ {number} {})`", excerpt(&suffix[1..]))));
        }
        suffix if suffix.starts_with(|c: char| c.is_ascii_punctuation()) => {
            return Err(malformed(examples()));
        }
        suffix => return Err((format!("unknown unit `{}`", excerpt(suffix)), unit_hint(&number, suffix))),
    };
    let largest = "the largest is about 1.8e308; `inf` is infinity";
    let too_large = || (format!("`{}` is too large for a number", shown()), largest.into());
    Ok((literal.value(unit).ok_or_else(too_large)?, unit))
}

fn unit_hint(number: &str, suffix: &str) -> String {
    match (unit_meant(suffix), quotient_meant(suffix)) {
        (Some(unit), _) => format!("did you mean `{number}{}`?", unit.suffix()),
        (_, Some([above, below])) => format!("write `(/ {number}{} 1{})`", above.suffix(), below.suffix()),
        _ => format!("the units are {}", Unit::all().map(Unit::suffix).collect::<Vec<_>>().join(" ")),
    }
}

/// A literal in parts. Its digits are still text, so that a unit can scale them exactly.
struct Literal<'t> {
    digits: String,
    exponent: i64,
    suffix: &'t str,
}

impl<'t> Literal<'t> {
    fn split(text: &'t str) -> Option<Self> {
        let mut digits = String::new();
        let rest = take_sign(text, &mut digits);
        let mut rest = take_digits(rest, &mut digits);
        if let Some(fraction) = rest.strip_prefix('.') {
            digits.push('.');
            rest = take_digits(fraction, &mut digits);
        }
        let mut exponent = 0;
        if let Some(after_e) = rest.strip_prefix(['e', 'E']) {
            let mut written = String::new();
            let after = take_digits(take_sign(after_e, &mut written), &mut written);
            // Through a float, so that an exponent of any length saturates.
            if let Ok(value) = written.parse::<f64>() {
                (exponent, rest) = (value as i64, after);
            }
        }
        digits.contains(|c: char| c.is_ascii_digit()).then_some(Self { digits, exponent, suffix: rest })
    }

    fn value(&self, unit: Option<Unit>) -> Option<f64> {
        let value = match unit {
            Some(unit) => unit.scale_literal(&self.digits, self.exponent),
            None => format!("{}e{}", self.digits, self.exponent).parse().ok(),
        };
        value.filter(|value| value.is_finite())
    }
}

fn take_sign<'t>(text: &'t str, into: &mut String) -> &'t str {
    match text.strip_prefix(['-', '−']) {
        Some(rest) => {
            into.push('-');
            rest
        }
        None => text.strip_prefix('+').unwrap_or(text),
    }
}

/// Takes a run of digits, in which single underscores may stand between digits.
fn take_digits<'t>(text: &'t str, into: &mut String) -> &'t str {
    let bytes = text.as_bytes();
    let is_digit = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    let is_separator = |at: usize| bytes[at] == b'_' && at > 0 && is_digit(at + 1);
    let end = (0..bytes.len()).find(|&at| !is_digit(at) && !is_separator(at)).unwrap_or(bytes.len());
    into.extend(text[..end].chars().filter(|c| *c != '_'));
    &text[end..]
}
