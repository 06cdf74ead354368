//! The limit on nesting, checked on the tokens so that nothing has recursed yet.

use super::token::{Token, TokenKind};
use crate::lang::diagnostic::Diagnostic;
use crate::lang::source::Span;

/// The first bracket, quote or `#_` that goes past the limit.
pub fn too_deep(tokens: &[Token], limit: usize) -> Option<Token> {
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

pub fn error(span: Span, limit: usize) -> Diagnostic {
    Diagnostic::error(span, format!("forms nest deeper than the nesting limit of {limit}"))
        .hint("look for brackets left open, or raise the limit with `--max-nesting` or `Limits::nesting`")
}
