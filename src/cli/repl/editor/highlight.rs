//! Colours, and the mark on the partner of the bracket at the cursor.

use std::borrow::Cow;

use rustyline::highlight::{CmdKind, Highlighter};

use super::{Assistant, MAX_DECORATED_LENGTH};
use crate::cli::streams::{BLUE, BOLD, CYAN, DIM, GREEN, MAGENTA, RED, YELLOW, paint};
use crate::lang::read::{Token, TokenKind, tokens};
use crate::lang::word::Kind;

/// Bold and underlined.
const MARKED: &str = "1;4";

impl Highlighter for Assistant {
    fn highlight<'l>(&self, line: &'l str, position: usize) -> Cow<'l, str> {
        if line.len() > MAX_DECORATED_LENGTH {
            return line.into();
        }
        let tokens: Vec<Token> = tokens(line).collect();
        let partners = partners(&tokens);
        let is_at_cursor = |index: usize| match tokens[index].kind {
            TokenKind::Open(_) => tokens[index].range().start == position,
            _ => tokens[index].range().end == position,
        };
        let (mut painted, mut done) = (String::new(), 0);
        for (index, token) in tokens.iter().enumerate() {
            let text = &line[token.range()];
            let style = match (token.kind, partners[index]) {
                (_, Some(partner)) if self.marks_bracket.get() && is_at_cursor(partner) => Some(MARKED),
                (TokenKind::Close(_), None) => Some(RED),
                (kind, _) => self.style(kind, text),
            };
            painted.push_str(&line[done..token.range().start]);
            painted.push_str(&paint(text, style.unwrap_or_default(), style.is_some()));
            done = token.range().end;
        }
        (painted + &line[done..]).into()
    }

    fn highlight_prompt<'b, 's: 'b, 'p: 'b>(&'s self, prompt: &'p str, _: bool) -> Cow<'b, str> {
        paint(prompt, BOLD, true).into()
    }

    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        paint(hint, DIM, true).into()
    }

    fn highlight_char(&self, line: &str, _: usize, kind: CmdKind) -> bool {
        self.marks_bracket.set(kind != CmdKind::ForcedRefresh);
        line.len() <= MAX_DECORATED_LENGTH
    }
}

impl Assistant {
    fn style(&self, kind: TokenKind, text: &str) -> Option<&'static str> {
        match kind {
            TokenKind::Number => Some(YELLOW),
            TokenKind::Keyword => Some(CYAN),
            TokenKind::Str | TokenKind::UnclosedString => Some(GREEN),
            TokenKind::Comment | TokenKind::Discard => Some(DIM),
            TokenKind::CurlyQuoted | TokenKind::Hash => Some(RED),
            TokenKind::Symbol if matches!(text, "nil" | "true" | "false") => Some(YELLOW),
            TokenKind::Quote(_) if text == "#" => Some(MAGENTA),
            TokenKind::Symbol => match self.scene.known.declaration(text)?.kind {
                Kind::Syntax | Kind::Waits | Kind::StandingForm => Some(MAGENTA),
                _ => Some(BLUE),
            },
            _ => None,
        }
    }
}

/// For each bracket, the index of the one that it pairs with.
fn partners(tokens: &[Token]) -> Vec<Option<usize>> {
    let (mut partners, mut open) = (vec![None; tokens.len()], Vec::new());
    for (index, token) in tokens.iter().enumerate() {
        match token.kind {
            TokenKind::Open(bracket) => open.push((bracket, index)),
            TokenKind::Close(bracket) => {
                if let Some((_, opener)) = open.pop_if(|(opened, _)| *opened == bracket) {
                    (partners[opener], partners[index]) = (Some(index), Some(opener));
                }
            }
            _ => {}
        }
    }
    partners
}
