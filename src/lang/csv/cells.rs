//! Numbers as tables spell them: with units, and with either decimal mark.

use crate::lang::read::parse_quantity;
use crate::lang::units::Unit;

const MAX_SHOWN: usize = 40;

/// The start of a cell, to quote in a message.
pub fn shown(cell: &str) -> String {
    let start: String = cell.chars().take_while(|c| *c != '\n').take(MAX_SHOWN).collect();
    if start.len() < cell.len() { start + "…" } else { start }
}

/// A cell's value in SI, and its unit. A bare number is in `unit`.
pub fn quantity(cell: &str, unit: Option<Unit>) -> Option<(f64, Option<Unit>)> {
    let text = cell.replacen(',', ".", 1);
    match (parse_quantity(&text)?, unit) {
        ((_, None), Some(unit)) => parse_quantity(&format!("{text} {}", unit.suffix())),
        (quantity, _) => Some(quantity),
    }
}

pub fn is_number(cell: &str) -> bool {
    quantity(cell, None).is_some()
}

/// The mark in a number such as `1,250`, which could as well be a thousands separator.
pub fn ambiguous_mark(cell: &str) -> Option<char> {
    let cell = cell.trim_start_matches(['+', '-', '−']);
    let (whole, rest) = cell.split_at(cell.find(|c: char| !c.is_ascii_digit())?);
    let mark = rest.chars().next().filter(|mark| matches!(mark, '.' | ','))?;
    let digits = rest[1..].bytes().take_while(u8::is_ascii_digit).count();
    let is_doubtful = (1..=3).contains(&whole.len()) && !whole.starts_with('0') && digits == 3;
    (is_doubtful && !rest[4..].starts_with(['e', 'E'])).then_some(mark)
}

/// The decimal marks that a file uses in numbers that have only one reading.
#[derive(Default)]
pub struct DecimalMarks {
    has_point: bool,
    has_comma: bool,
}

impl DecimalMarks {
    pub fn notice(&mut self, cell: &str) {
        let (point, comma) = (cell.contains('.'), cell.contains(','));
        if ((point && !self.has_point) || (comma && !self.has_comma))
            && ambiguous_mark(cell).is_none()
            && is_number(cell)
        {
            (self.has_point, self.has_comma) = (self.has_point || point, self.has_comma || comma);
        }
    }

    /// The marks that have been noticed.
    pub fn seen(&self) -> impl Iterator<Item = char> {
        [self.has_point.then_some('.'), self.has_comma.then_some(',')].into_iter().flatten()
    }

    /// Whether this cell's mark could still be a thousands separator. Semicolons go with decimal commas.
    #[cfg(feature = "cli")]
    pub fn is_ambiguous(&self, cell: &str, delimiter: u8) -> bool {
        match ambiguous_mark(cell) {
            Some(',') => self.has_point || !(self.has_comma || delimiter == b';'),
            Some(_) => self.has_comma,
            None => false,
        }
    }
}
