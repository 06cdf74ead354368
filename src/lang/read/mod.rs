//! The reader: the lexer and parser, from bytes to forms.
//!
//! Error recovery comes before parsing: unclosed strings and brackets are reported and repaired in the token
//! stream. So the grammar never fails or backtracks, and one pass finds every error.

mod atom;
mod brackets;
mod collection;
mod grammar;
mod nesting;
mod number;
mod print;
mod report;
mod spelling;
mod string;
#[cfg(test)]
mod tests;
mod token;

pub use number::parse_quantity;
pub use spelling::unit_meant;
pub use token::TokenKind;
#[cfg(any(feature = "export", test))]
pub use token::tokens;
#[cfg(any(feature = "cli", test))]
pub use token::{Bracket, Token};

pub use crate::encoding::{DecodeError, decode};

use super::diagnostic::Diagnostic;
use super::form::Form;
use super::source::Source;
use report::Errors;

/// The forms of a source, and its syntax errors in the order of the text. Where there are errors,
/// the forms are a best guess, which must not be run.
pub fn read(source: &Source, max_nesting: usize) -> (Vec<Form>, Vec<Diagnostic>) {
    let mut report = Errors::new(source);
    let mut tokens = string::tokens_with_strings_repaired(&source.text);
    tokens.retain(|&token| match token.kind {
        TokenKind::Comment => false,
        TokenKind::Hash => {
            atom::report_hash(token, &mut report);
            false
        }
        _ => true,
    });
    let repaired = brackets::repair(&tokens, &mut report);
    // Repair can hide runaway brackets, and can also deepen the rest by dropping a stray one.
    let too_deep = [&tokens, &repaired].into_iter().find_map(|tokens| nesting::too_deep(tokens, max_nesting));
    if let Some(token) = too_deep {
        return (Vec::new(), vec![nesting::error(report.span(token.range()), max_nesting)]);
    }
    grammar::parse(&repaired, report)
}
