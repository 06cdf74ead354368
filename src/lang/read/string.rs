//! String literals: their escapes, and quotes that are missing or curly.

use unicode_normalization::UnicodeNormalization;

use super::atom::TokenError;
use super::report::{Errors, excerpt};
use super::token::{CURLY_DOUBLE, Token, TokenKind, is_in_word, tokens, tokens_from};

/// One missing quote turns every later string inside out, so that only the last seems unclosed.
/// The culprit is the first whose "closing" quote runs straight into a word. It is cut short, and
/// the rest is lexed again the right way round.
pub fn tokens_with_strings_repaired(text: &str) -> Vec<Token> {
    let mut all: Vec<Token> = tokens(text).collect();
    if all.last().is_some_and(|last| last.kind == TokenKind::UnclosedString) {
        let runs_on =
            |token: &Token| token.kind == TokenKind::Str && text[token.range().end..].starts_with(is_in_word);
        let culprit = all.iter().position(runs_on).unwrap_or(all.len() - 1);
        let range = all[culprit].range();
        let end = range.start + likely_length(&text[range.clone()]);
        all.truncate(culprit);
        all.push(Token::new(TokenKind::UnclosedString, range.start..end));
        all.extend(tokens_from(text, end));
    }
    all
}

/// An unclosed string is taken to end with a curly quote, or else before the first bracket, the
/// next quote or the end of its line.
fn likely_length(literal: &str) -> usize {
    let line = literal[1..].split(['\n', '"']).next().unwrap_or_default();
    let curly = line.char_indices().rfind(|(_, c)| CURLY_DOUBLE.contains(c)).map(|(at, c)| at + c.len_utf8());
    1 + curly.or(line.find(['(', ')', '[', ']', '{', '}'])).unwrap_or(line.len())
}

pub fn unclosed(literal: &str) -> TokenError {
    if literal.ends_with(CURLY_DOUBLE) {
        return curly(literal);
    }
    ("this string is never closed".into(), "add `\"` where it ends".into())
}

pub fn curly(literal: &str) -> TokenError {
    let mut inside = literal.chars();
    inside.next();
    let hint = match inside.next_back() {
        Some(_) => format!("write `\"{}\"`", excerpt(inside.as_str())),
        None => "write `\"` around a string, or `'` to quote a form".into(),
    };
    ("curly quotes cannot stand for straight ones".into(), hint)
}

/// The text that a string token stands for, in NFC.
pub fn unescape(token: Token, report: &mut Errors) -> String {
    let end = token.range().end - 1;
    let mut rest = &report.text[token.range().start + 1..end];
    let mut text = String::with_capacity(rest.len());
    while let Some(at) = rest.find('\\') {
        text.push_str(&rest[..at]);
        rest = &rest[at..];
        let (length, meaning) = escape(rest);
        match meaning {
            Ok(c) => text.push(c),
            Err((message, hint)) => report.error(end - rest.len()..end - rest.len() + length, message, hint),
        }
        rest = &rest[length..];
    }
    text.push_str(rest);
    if text.is_ascii() { text } else { text.nfc().collect() }
}

/// The length and the meaning of the escape that `text` starts with.
fn escape(text: &str) -> (usize, Result<char, TokenError>) {
    let letter = text[1..].chars().next();
    let length = 1 + letter.map_or(0, char::len_utf8);
    let meaning = match letter {
        Some('n') => '\n',
        Some('t') => '\t',
        Some('r') => '\r',
        Some(same @ ('"' | '\\')) => same,
        Some('u') if let Some((length, c)) = unicode_escape(text) => return (length, Ok(c)),
        Some('u') => {
            let hint = "write four hex digits, as in `\\u00e9`, or `\\\\` for a backslash";
            return (length, Err(("`\\u` is not followed by a character's code".into(), hint.into())));
        }
        _ => {
            let message = format!("unknown escape `{}` in a string", excerpt(&text[..length]));
            let hint =
                r#"write `\\` for a backslash; the other escapes are `\"`, `\n`, `\t`, `\r` and `\u00e9`"#;
            return (length, Err((message, hint.into())));
        }
    };
    (length, Ok(meaning))
}

/// `\u00e9`, or a surrogate pair of two such escapes, as in Clojure and JSON.
fn unicode_escape(text: &str) -> Option<(usize, char)> {
    let unit = |at: usize| {
        let digits = text.get(at..at + 6)?.strip_prefix("\\u").filter(|digits| !digits.starts_with('+'))?;
        u16::from_str_radix(digits, 16).ok()
    };
    let c = char::decode_utf16([0, 6].into_iter().map_while(unit)).next()?.ok()?;
    Some((6 * c.len_utf16(), c))
}
