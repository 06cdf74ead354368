//! Error recovery for unbalanced brackets: repairs the tokens as their author likely meant them.
//!
//! Counting says how many closers of each shape are missing, but would always blame the outermost
//! bracket. Indentation says which: a line that starts at or left of an open bracket is not meant
//! to be inside it. It is asked only where counting has shown a fault, so odd layout is no error.

use super::report::Errors;
use super::token::{Bracket, Token, TokenKind};
use crate::lang::diagnostic::Diagnostic;

/// Returns tokens in which every bracket has its partner.
pub fn repair(tokens: &[Token], report: &mut Errors) -> Vec<Token> {
    let matched = match_closers(&place(tokens, report.text), report);
    let mut fixed = Vec::with_capacity(matched.len());
    let mut start = 0;
    for end in top_level_ends(&matched) {
        close_by_indent(&matched[start..end], matched.get(end), &mut fixed, report);
        start = end;
    }
    fixed
}

/// A token with its position in the layout.
#[derive(Clone, Copy)]
struct Lexeme {
    token: Token,
    /// For a bracket that ends its line, the line's indent: its items hang from that.
    column: u32,
    starts_line: bool,
}

impl Lexeme {
    /// Whether the layout puts this token outside `opener`.
    fn is_outside(self, opener: Lexeme) -> bool {
        self.starts_line && self.column <= opener.column && !matches!(self.token.kind, TokenKind::Close(_))
    }
}

fn place(tokens: &[Token], text: &str) -> Vec<Lexeme> {
    let advance = |column: u32, c| match c {
        '\n' => 0,
        '\t' => (column + 1).next_multiple_of(8),
        _ => column + 1,
    };
    let mut placed: Vec<Lexeme> = Vec::with_capacity(tokens.len());
    let (mut column, mut indent, mut previous) = (0, 0, 0..0);
    for &token in tokens {
        let start = token.range().start;
        column = text[previous.start..start].chars().fold(column, advance);
        let starts_line = placed.is_empty() || text[previous.end..start].contains('\n');
        if starts_line {
            if let Some(last) = placed.last_mut() {
                last.column = indent;
            }
            indent = column;
        }
        placed.push(Lexeme { token, column, starts_line });
        previous = token.range();
    }
    placed
}

/// For each shape of bracket, how many more open than close.
fn surplus(placed: &[Lexeme]) -> [isize; 3] {
    let mut surplus = [0; 3];
    for each in placed {
        match each.token.kind {
            TokenKind::Open(shape) => surplus[shape as usize] += 1,
            TokenKind::Close(shape) => surplus[shape as usize] -= 1,
            _ => {}
        }
    }
    surplus
}

/// Repairs closers that are stray, of the wrong shape, or that skip an open bracket.
fn match_closers(placed: &[Lexeme], report: &mut Errors) -> Vec<Lexeme> {
    let mut surplus = surplus(placed);
    let mut matched: Vec<Lexeme> = Vec::with_capacity(placed.len());
    let mut open: Vec<(Bracket, usize)> = Vec::new();
    // The closer of a top-level form whose next line is indented as if the form went on.
    let mut early_closer = None;
    for (index, &each) in placed.iter().enumerate() {
        let TokenKind::Close(shape) = each.token.kind else {
            if let TokenKind::Open(shape) = each.token.kind {
                open.push((shape, matched.len()));
            }
            early_closer = early_closer.filter(|_| !(each.starts_line && each.column == 0));
            matched.push(each);
            continue;
        };
        loop {
            let is_spare = surplus[shape as usize] < 0;
            let closes =
                |(due, _): &mut (Bracket, _)| *due == shape || !is_spare || surplus[*due as usize] > 0;
            let Some((due, at)) = open.pop_if(closes) else {
                surplus[shape as usize] += 1;
                report.add(stray(each.token, shape, early_closer.take(), report));
                break;
            };
            let opener = matched[at];
            let closer = Token { kind: TokenKind::Close(due), ..each.token };
            if due != shape && !is_spare && surplus[due as usize] > 0 && !open.is_empty() {
                surplus[due as usize] -= 1;
                let label = format!("still open at this `{}`", shape.closer());
                report.add(unclosed(opener.token, due, report).related(report.span(closer.range()), label));
                matched.push(Lexeme { token: Token { end: closer.start, ..closer }, ..each });
                continue;
            }
            if due != shape {
                surplus[due as usize] -= 1;
                surplus[shape as usize] += 1;
                report.add(wrong_shape(opener.token, due, each.token, shape, report));
            }
            let goes_on =
                placed.get(index + 1).is_some_and(|next| next.starts_line && next.column > opener.column);
            if open.is_empty() && goes_on {
                early_closer.get_or_insert(closer);
            }
            matched.push(Lexeme { token: closer, ..each });
            break;
        }
    }
    matched
}

/// Where each top-level form ends. One that is never closed ends before the first line that is
/// outside it both by its indent and by count, in that no later closer belongs to an earlier bracket.
fn top_level_ends(placed: &[Lexeme]) -> Vec<usize> {
    let mut closers_ahead = vec![0_usize; placed.len() + 1];
    for (index, each) in placed.iter().enumerate().rev() {
        closers_ahead[index] = match each.token.kind {
            TokenKind::Close(_) => closers_ahead[index + 1] + 1,
            TokenKind::Open(_) => closers_ahead[index + 1].saturating_sub(1),
            _ => closers_ahead[index + 1],
        };
    }
    let mut ends = Vec::new();
    let (mut first, mut depth) = (0, 0);
    for (index, each) in placed.iter().enumerate() {
        if depth == 0 || (closers_ahead[index] == 0 && each.is_outside(placed[first])) {
            ends.push(index);
            (first, depth) = (index, 0);
        }
        match each.token.kind {
            TokenKind::Open(_) => depth += 1,
            TokenKind::Close(_) => depth -= 1,
            _ => {}
        }
    }
    ends.push(placed.len());
    ends
}

/// Copies one top-level form, adding each missing closer at the first line that asks for it.
fn close_by_indent(form: &[Lexeme], next: Option<&Lexeme>, fixed: &mut Vec<Token>, report: &mut Errors) {
    let mut missing = surplus(form);
    let mut open: Vec<(Bracket, Lexeme)> = Vec::new();
    let mut close = |(shape, opener): (Bracket, Lexeme), before: Option<&Lexeme>, fixed: &mut Vec<Token>| {
        let error = unclosed(opener.token, shape, report);
        report.add(match before {
            Some(line) => error.related(report.span(line.token.range()), "by its indent, this is outside it"),
            None => error,
        });
        let end = fixed.last().map_or(0, |last| last.end);
        fixed.push(Token { kind: TokenKind::Close(shape), start: end, end });
    };
    for each in form {
        // Where the outermost bracket ends is already settled.
        while open.len() > 1
            && let Some(culprit) =
                open.pop_if(|(shape, at)| missing[*shape as usize] > 0 && each.is_outside(*at))
        {
            missing[culprit.0 as usize] -= 1;
            close(culprit, Some(each), fixed);
        }
        let mut token = each.token;
        match token.kind {
            TokenKind::Open(shape) => open.push((shape, *each)),
            TokenKind::Close(_) => match open.pop() {
                Some((shape, _)) => token.kind = TokenKind::Close(shape),
                None => continue,
            },
            _ => {}
        }
        fixed.push(token);
    }
    while let Some(culprit) = open.pop() {
        close(culprit, next, fixed);
    }
}

fn unclosed(opener: Token, shape: Bracket, report: &Errors) -> Diagnostic {
    Diagnostic::error(report.span(opener.range()), format!("this `{}` is never closed", shape.opener()))
        .hint(format!("add `{}` where the form ends", shape.closer()))
}

fn stray(closer: Token, shape: Bracket, early: Option<Token>, report: &Errors) -> Diagnostic {
    let error =
        Diagnostic::error(report.span(closer.range()), format!("this `{}` closes nothing", shape.closer()))
            .hint(format!("remove it, or add the missing `{}`", shape.opener()));
    match early {
        Some(early) => {
            error.related(report.span(early.range()), "the form ends here, though the next line is indented")
        }
        None => error,
    }
}

fn wrong_shape(opener: Token, due: Bracket, closer: Token, found: Bracket, report: &Errors) -> Diagnostic {
    let message = format!("`{}` cannot close `{}`", found.closer(), due.opener());
    Diagnostic::error(report.span(closer.range()), message)
        .related(report.span(opener.range()), "opened here")
        .hint(format!("write `{}`", due.closer()))
}
