//! The reader: the lexer and parser, from bytes to forms.
//!
//! Error recovery comes before parsing: unclosed strings and brackets are reported and repaired in the token
//! stream. So the grammar never fails or backtracks, and one pass finds every error.

mod atom;
mod brackets;
mod collection;
mod grammar;
mod number;
mod print;
mod report;
mod short_fn;
mod spelling;
mod string;
#[cfg(test)]
mod tests;
mod token;

pub use number::parse_quantity;
pub use spelling::unit_meant;
#[cfg(any(feature = "cli", test))]
pub use token::Bracket;
#[cfg(any(feature = "ide", test))]
pub use token::Token;
pub use token::TokenKind;
#[cfg(any(feature = "ide", feature = "export", test))]
pub use token::tokens;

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
    let too_deep = [&tokens, &repaired].into_iter().find_map(|tokens| first_too_deep(tokens, max_nesting));
    if let Some(token) = too_deep {
        let message = format!("forms nest deeper than the nesting limit of {max_nesting}");
        let hint =
            "look for brackets left open, or raise the limit with `--max-nesting` or `Limits::nesting`";
        return (Vec::new(), vec![Diagnostic::error(report.span(token.range()), message).hint(hint)]);
    }
    grammar::parse(&repaired, report)
}

/// The first bracket, quote or `#_` that goes past the limit. It looks at tokens, before anything has recursed.
fn first_too_deep(tokens: &[token::Token], limit: usize) -> Option<token::Token> {
    let mut unfinished = Vec::new();
    for &token in tokens {
        match token.kind {
            TokenKind::Open(_) | TokenKind::Quote(_) | TokenKind::Discard => {
                if unfinished.len() == limit {
                    return Some(token);
                }
                unfinished.push(token.kind);
                continue;
            }
            TokenKind::Close(_) => while !matches!(unfinished.pop(), None | Some(TokenKind::Open(_))) {},
            _ => {}
        }
        // A form has ended. It ends each quote before it in turn, until a `#_` swallows it.
        while unfinished.pop_if(|kind| matches!(kind, TokenKind::Quote(_))).is_some() {}
        unfinished.pop_if(|kind| *kind == TokenKind::Discard);
    }
    None
}
