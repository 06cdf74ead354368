//! The numbers in a table's cells, with units, either decimal mark, and separators between thousands.

use crate::lang::csv::cells::{DecimalMarks, ambiguous_mark, is_number, quantity};
use crate::lang::units::Unit;

const GROUP_SEPARATORS: [char; 8] = [',', '.', ' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

pub enum Reading {
    /// In SI.
    Number(f64, Option<Unit>),
    Text,
    /// Its mark may be for decimals or for thousands, or is not the mark of the file's other numbers.
    Ambiguous,
}

/// Whether a cell is a number with one decimal mark or the other.
pub fn is_numeric(cell: &str) -> bool {
    is_number(cell)
        || ['.', ','].into_iter().any(|mark| ungrouped(cell, mark).is_some_and(|plain| is_number(&plain)))
}

/// How a file writes its numbers.
pub struct Notation {
    /// `None` if nothing shows it.
    decimal: Option<char>,
    /// Whether the script has said so, in which case a cell with the other mark is text.
    is_given: bool,
    delimiter: u8,
}

impl Notation {
    pub fn new(given: Option<char>, marks: &DecimalMarks, delimiter: u8) -> Self {
        Self { decimal: given.or_else(|| marks.seen().next()), is_given: given.is_some(), delimiter }
    }

    /// Learns from a cell such as `1,250.5`, as well as from a plain one.
    pub fn notice(marks: &mut DecimalMarks, cell: &str) {
        match ['.', ','].map(|mark| ungrouped(cell, mark).filter(|plain| plain.contains(mark))) {
            [Some(_), _] => marks.notice("0.5"),
            [_, Some(_)] => marks.notice("0,5"),
            _ => marks.notice(cell),
        }
    }

    /// A bare number is in `unit`.
    pub fn read(&self, cell: &str, unit: Option<Unit>) -> Reading {
        // A code such as `007` would lose its zeros.
        if matches!(cell.as_bytes(), [b'0', b'0'..=b'9', ..]) && !cell.contains(['.', ',']) {
            return Reading::Text;
        }
        // Spreadsheets put semicolons between cells where they write decimal commas.
        let usual = if self.delimiter == b';' { ',' } else { '.' };
        let decimal = match (self.decimal, ambiguous_mark(cell)) {
            (Some(mark), _) => mark,
            (None, Some(mark)) if mark != usual => return Reading::Ambiguous,
            (None, _) => usual,
        };
        let (plain, other) = (ungrouped(cell, decimal), if decimal == '.' { ',' } else { '.' });
        let plain = plain.as_deref().unwrap_or(cell);
        match quantity(plain, unit) {
            Some((number, unit)) if !plain.contains(other) => Reading::Number(number, unit),
            _ if !self.is_given && is_numeric(cell) => Reading::Ambiguous,
            _ => Reading::Text,
        }
    }
}

/// A cell without the separators between its groups of three digits, if it has such groups.
fn ungrouped(cell: &str, decimal: char) -> Option<String> {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let unsigned = cell.strip_prefix(['+', '-', '−']).unwrap_or(cell);
    let leading =
        Some(digits(unsigned)).filter(|count| (1..=3).contains(count) && !unsigned.starts_with('0'))?;
    let (first, mut rest) = cell.split_at(cell.len() - unsigned.len() + leading);
    let separator = rest.chars().next().filter(|mark| GROUP_SEPARATORS.contains(mark) && *mark != decimal)?;
    let mut plain = first.to_owned();
    while let Some(group) = rest.strip_prefix(separator).filter(|group| digits(group) == 3) {
        plain += &group[..3];
        rest = &group[3..];
    }
    (plain.len() > first.len() && !rest.starts_with(['e', 'E'])).then(|| plain + rest)
}
