//! The column at which a line starts. It follows from the text alone, so nothing need compile.

use rustc_hash::FxHashSet;

use super::gaps::SpacedToken;
use crate::lang::read::{Bracket, TokenKind};

/// How far a body or an option is set in from its bracket.
const STEP: usize = 2;

/// Without a bound, the lines after one very long line would make the text grow quadratically.
const MAX_INDENT: usize = 200;

/// Words that take a heading and then a body. Those with no heading, such as `do`, are laid out as calls.
const BLOCKS: &str = "after bind body case catch cond-> cond->> condp def defmacro defn defn- doseq dotimes \
    during every expect-error fn for if if-let if-not let letfn loop on over-angle par-each program repeat \
    spawn-on test unless until var when when-let when-not whenever while within";

/// Words among whose arguments a keyword is a value like any other, and no option.
const WITHOUT_OPTIONS: [&str; 8] = ["->", "->>", "and", "cond", "do", "or", "some->", "some->>"];

pub struct Indenter<'s> {
    blocks: FxHashSet<String>,
    open: Vec<Opening<'s>>,
}

/// A bracket that is not yet closed.
struct Opening<'s> {
    shape: Bracket,
    column: usize,
    /// The first token inside, not counting quote marks.
    head: Option<(TokenKind, &'s str)>,
    first_argument: Option<usize>,
    /// Settled by the first line that needs it, so that all its lines agree.
    indent: Option<usize>,
}

impl<'s> Indenter<'s> {
    /// The file's own `macros` are taken to have bodies.
    pub fn new(macros: Vec<String>) -> Self {
        Self { blocks: BLOCKS.split(' ').map(String::from).chain(macros).collect(), open: Vec::new() }
    }

    /// Takes note of a piece that is written at `column`.
    pub fn pass(&mut self, piece: &SpacedToken<'s>, column: usize) {
        match (piece.kind, self.open.last_mut()) {
            (TokenKind::Comment, _) | (_, None) => {}
            (TokenKind::Close(_), _) => _ = self.open.pop(),
            (_, Some(opening)) if opening.head.is_some() => _ = opening.first_argument.get_or_insert(column),
            (TokenKind::Quote(_) | TokenKind::Discard, _) => {}
            (kind, Some(opening)) => opening.head = Some((kind, piece.text)),
        }
        if let TokenKind::Open(shape) = piece.kind {
            // The bracket of a set comes after its `#`.
            let column = column + piece.text.len() - 1;
            self.open.push(Opening { shape, column, head: None, first_argument: None, indent: None });
        }
    }

    /// The column for a line that starts with the first of `ahead`.
    pub fn indent(&mut self, ahead: &[SpacedToken]) -> usize {
        let is_local_function = matches!(
            self.open[..],
            [.., Opening { head: Some((_, "letfn")), .. }, Opening { shape: Bracket::Square, .. }, _]
        );
        let Some(opening) = self.open.last_mut() else { return 0 };
        let column = match (opening.shape, opening.head) {
            (Bracket::Round, Some((TokenKind::Symbol | TokenKind::Keyword, head))) => {
                *opening.indent.get_or_insert_with(|| {
                    let aligned = opening
                        .first_argument
                        .filter(|_| !is_local_function && aligns(head, ahead, &self.blocks));
                    aligned.unwrap_or(opening.column + STEP)
                })
            }
            _ => opening.column + 1,
        };
        column.min(MAX_INDENT)
    }
}

/// Whether the later lines of a call, which start with `ahead`, go under its first argument.
fn aligns(head: &str, ahead: &[SpacedToken], blocks: &FxHashSet<String>) -> bool {
    let mut code = ahead.iter().map(|piece| piece.kind).filter(|kind| *kind != TokenKind::Comment);
    let is_option =
        code.next() == Some(TokenKind::Keyword) && !matches!(code.next(), Some(TokenKind::Close(_)));
    // A file that is used `:as gait` gives names such as `gait/with-stride`.
    let has_body = blocks.contains(head) || head.split('/').any(|part| part.starts_with("with-"));
    WITHOUT_OPTIONS.contains(&head) || !(has_body || is_option)
}
