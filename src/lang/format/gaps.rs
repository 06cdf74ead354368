//! Normalises the white space before each token.

use crate::lang::read::{Bracket, Token, TokenKind, tokens};

/// A token, and what comes between it and the last.
pub struct SpacedToken<'s> {
    pub kind: TokenKind,
    pub text: &'s str,
    pub follows_comma: bool,
    pub gap: Gap,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gap {
    Spaces(usize),
    Line,
    BlankLine,
    /// Before a comment that ends a line of code.
    Margin,
    /// Before a comment that carries on from one in the margin.
    MarginBelow,
}

/// The text must be free of syntax errors.
pub fn pieces(text: &str) -> Vec<SpacedToken<'_>> {
    let mut pieces: Vec<SpacedToken> = Vec::new();
    let mut previous: Option<Token> = None;
    for token in tokens(text) {
        let written = text[token.range()].trim_end();
        let mut piece =
            SpacedToken { kind: token.kind, text: written, follows_comma: false, gap: Gap::Spaces(0) };
        if let Some((before, last)) = previous.zip(pieces.last()) {
            let space = &text[before.range().end..token.range().start];
            let goes_on = matches!(last.gap, Gap::Margin | Gap::MarginBelow)
                && token.kind == TokenKind::Comment
                && column(text, before) == column(text, token);
            piece.gap = match gap(last.kind, space, &piece) {
                Gap::Line if goes_on => Gap::MarginBelow,
                gap => gap,
            };
            piece.follows_comma =
                space.contains(',') && ends_form(last.kind) && !matches!(token.kind, TokenKind::Close(_));
        }
        pieces.push(piece);
        previous = Some(token);
    }
    close_up_outside_tables(&mut pieces);
    pieces
}

fn gap(before: TokenKind, space: &str, piece: &SpacedToken) -> Gap {
    use TokenKind::{Close, Comment, Discard, Open, Quote};
    match (before, space.matches('\n').count(), piece.kind) {
        (Comment, _, Close(_)) | (Open(_), 1.., Comment) => Gap::Line,
        (Open(_), 0, Comment) if piece.text.starts_with(";;") => Gap::Spaces(0),
        (_, 0, Comment) => Gap::Margin,
        (_, 1, Comment) => Gap::Line,
        (_, _, Comment) => Gap::BlankLine,
        (Open(_) | Quote(_), _, _) | (_, _, Close(_)) | (Discard, 0, _) => Gap::Spaces(0),
        // Never none, which would make a decimal comma of `1, 5`.
        (_, 0, _) => Gap::Spaces((space.len() - space.trim_end_matches(' ').len()).max(1)),
        (_, 1, _) => Gap::Line,
        _ => Gap::BlankLine,
    }
}

fn ends_form(kind: TokenKind) -> bool {
    !matches!(kind, TokenKind::Open(_) | TokenKind::Quote(_) | TokenKind::Discard | TokenKind::Comment)
}

fn column(text: &str, token: Token) -> usize {
    text[..token.range().start].chars().rev().take_while(|c| *c != '\n').count()
}

/// Leaves runs of spaces only where they may line up columns: in a vector or a map whose items take
/// several lines, and in the vectors and maps that are its rows.
fn close_up_outside_tables(pieces: &mut [SpacedToken]) {
    // For each piece, the opening bracket of the vector or map that it is an item of.
    let mut holders: Vec<Option<usize>> = Vec::with_capacity(pieces.len());
    let mut is_table = vec![false; pieces.len()];
    let mut open = Vec::new();
    for (index, piece) in pieces.iter().enumerate() {
        let holder: Option<usize> = open.last().copied().flatten();
        holders.push(holder);
        if let (Some(holder), Gap::Line | Gap::BlankLine) = (holder, piece.gap) {
            is_table[holder] |= piece.kind != TokenKind::Comment;
        }
        match piece.kind {
            TokenKind::Open(shape) => open.push((shape != Bracket::Round).then_some(index)),
            TokenKind::Close(_) => _ = open.pop(),
            _ => {}
        }
    }
    let is_table_or_row = |at: usize| is_table[at] || holders[at].is_some_and(|outer| is_table[outer]);
    for (piece, holder) in pieces.iter_mut().zip(&holders) {
        if matches!(piece.gap, Gap::Spaces(2..)) && !holder.is_some_and(is_table_or_row) {
            piece.gap = Gap::Spaces(1);
        }
    }
}
