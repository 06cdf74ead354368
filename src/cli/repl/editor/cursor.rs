//! What surrounds the cursor in an entry that is still being typed.

use crate::lang::loaded_code::{LoadedCode, USER};
use crate::lang::read::{Bracket, Token, TokenKind, tokens};
use crate::lang::word::Word;

pub struct Cursor<'a> {
    /// The text before the cursor.
    pub before: &'a str,
    /// Outermost first.
    open: Vec<Opening<'a>>,
    /// The token that ends at the cursor.
    pub token: Option<Token>,
}

struct Opening<'a> {
    bracket: Bracket,
    at: usize,
    /// The word that a list starts with.
    head: Option<&'a str>,
}

impl<'a> Cursor<'a> {
    pub fn new(line: &'a str, position: usize) -> Self {
        let before = &line[..position];
        let (mut open, mut last) = (Vec::new(), None::<Token>);
        for token in tokens(before) {
            match (token.kind, last.map(|last| last.kind), open.last_mut()) {
                (TokenKind::Open(bracket), ..) => {
                    open.push(Opening { bracket, at: token.range().start, head: None })
                }
                (TokenKind::Close(_), ..) => drop(open.pop()),
                (TokenKind::Symbol, Some(TokenKind::Open(Bracket::Round)), Some(list)) => {
                    list.head = Some(&before[token.range()]);
                }
                _ => {}
            }
            last = Some(token);
        }
        Self { before, open, token: last.filter(|token| token.range().end == position) }
    }

    /// The word to which the cursor's place is an argument.
    pub fn callee<'l>(&self, library: &'l LoadedCode) -> Option<&'l Word> {
        declared(library, self.open.last()?.head?)
    }

    /// The word of the innermost call, which may be outside a vector or a map.
    pub fn enclosing_word<'l>(&self, library: &'l LoadedCode) -> Option<&'l Word> {
        declared(library, self.open.iter().rfind(|opening| opening.bracket == Bracket::Round)?.head?)
    }

    /// The column for a new line: inside the innermost bracket, and at the margin within a string.
    pub fn indent(&self, prompt_width: usize) -> usize {
        let is_in_string = self.token.is_some_and(|token| token.kind == TokenKind::UnclosedString);
        let Some(opening) = self.open.last().filter(|_| !is_in_string) else { return 0 };
        let column = match self.before[..opening.at].rsplit_once('\n') {
            Some((_, line)) => line.chars().count(),
            None => prompt_width + self.before[..opening.at].chars().count(),
        };
        column + if opening.bracket == Bracket::Round { 2 } else { 1 }
    }
}

pub fn declared<'l>(library: &'l LoadedCode, name: &str) -> Option<&'l Word> {
    library.declaration(library.find(USER, name)?)
}
