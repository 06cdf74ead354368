//! Atoms: forms of one token.

use std::sync::Arc;

use unicode_normalization::UnicodeNormalization;

use super::report::{Errors, excerpt};
use super::token::{Token, TokenKind};
use super::{number, string};
use crate::lang::form::{Form, FormKind, SyntaxContext};

/// What is wrong with a token, and the hint.
pub type TokenError = (String, String);

/// An invalid token is reported and read as a symbol, so that its neighbours keep their positions.
pub fn read(token: Token, report: &mut Errors) -> Form {
    let text = &report.text[token.range()];
    let kind = match token.kind {
        TokenKind::Str => Ok(FormKind::Str(string::unescape(token, report).into())),
        TokenKind::UnclosedString => Err(string::unclosed(text)),
        TokenKind::CurlyQuoted => Err(string::curly(text)),
        _ => word(token.kind, text),
    };
    let kind = kind.unwrap_or_else(|(message, hint)| {
        report.error(token.range(), message, hint);
        FormKind::Symbol(text.into(), SyntaxContext::default())
    });
    Form { kind, span: report.span(token.range()) }
}

fn word(kind: TokenKind, text: &str) -> Result<FormKind, TokenError> {
    if let Some(invisible) = text.chars().find(|c| is_invisible(*c)) {
        let message = format!("there is an invisible character here (U+{:04X})", u32::from(invisible));
        return Err((message, "delete it, or type this part of the line again".into()));
    }
    let error = |message: &str, hint: &str| Err((message.into(), hint.into()));
    match (kind, text) {
        (TokenKind::Number, _) => number::read(text).map(|(value, unit)| FormKind::Number(value, unit)),
        (_, ":") => {
            error("a keyword needs a name after its colon", "leave no space after the colon: `:mass`")
        }
        _ if text.starts_with("::") => error("a keyword has one colon", "remove the other"),
        (TokenKind::Keyword, _) => Ok(FormKind::Keyword(name(&text[1..]))),
        (_, "nil") => Ok(FormKind::Nil),
        (_, "true") => Ok(FormKind::Bool(true)),
        (_, "false") => Ok(FormKind::Bool(false)),
        _ if text.starts_with('@') => {
            error("`@` means something only in `~@`", "a `var` is read by its name alone")
        }
        _ if text.starts_with(DASHES) => {
            let hint = format!("write `{}`", excerpt(text).replace(DASHES, "-"));
            error("this is a typographic dash, not a minus sign", &hint)
        }
        _ => Ok(FormKind::Symbol(name(text), SyntaxContext::default())),
    }
}

/// What word processors turn a hyphen into.
const DASHES: [char; 5] = ['\u{2010}', '\u{2011}', '\u{2012}', '–', '—'];

/// Controls, the soft hyphen, zero-width spaces and marks of direction. The zero-width joiner and
/// non-joiner are not among them, since Persian and the Indic scripts spell words with those.
fn is_invisible(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
}

fn name(text: &str) -> Arc<str> {
    if text.is_ascii() { text.into() } else { text.replace('−', "-").nfc().collect::<String>().into() }
}

pub fn report_hash(token: Token, report: &mut Errors) {
    let (message, hint) = match report.text.as_bytes().get(token.range().start + 1) {
        Some(b'"') => ("there are no regular expressions", "`split` and `replace` take a plain string"),
        Some(b'!') => ("`#!` is skipped only at the very start of a file", "a comment starts with `;`"),
        _ => ("a form cannot start with `#`", "a comment starts with `;`, and `#_` drops the next form"),
    };
    let start = token.range().start;
    report.error(start..start + 1, message, hint);
}
