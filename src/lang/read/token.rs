//! The lexer. Any text has tokens: what is wrong with one is said later, by the reader.

use std::ops::Range;

use logos::{Lexer, Logos};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bracket {
    Round,
    Square,
    Curly,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quote {
    Plain,
    Quasi,
    Unquote,
    Splice,
    /// The `#` of `#(…)`.
    Function,
}

/// The patterns match how a token starts, and callbacks take the rest. An unoptimised build of the
/// generated lexer uses stack for each change of state, which a long token would overflow.
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    #[token("(", |_| Bracket::Round)]
    #[token("[", |_| Bracket::Square)]
    #[token("{", |_| Bracket::Curly)]
    #[token("#{", |_| Bracket::Curly)]
    Open(Bracket),
    #[token(")", |_| Bracket::Round)]
    #[token("]", |_| Bracket::Square)]
    #[token("}", |_| Bracket::Curly)]
    Close(Bracket),
    #[token("'", |_| Quote::Plain)]
    #[token("`", |_| Quote::Quasi)]
    #[token("~", |_| Quote::Unquote)]
    #[token("~@", |_| Quote::Splice)]
    Quote(Quote),
    /// `#_`, which drops the next form.
    #[token("#_")]
    Discard,
    /// Anything that starts like a number, with its suffix.
    #[regex(r"[+\-−]?\.?[0-9]", rest_of_word)]
    Number,
    #[token(":", rest_of_word)]
    Keyword,
    /// Also `nil`, `true` and `false`.
    #[regex(r"(?s:.)", rest_of_word, priority = 0)]
    Symbol,
    #[token("\"", string)]
    Str,
    /// A string that the text ends in.
    UnclosedString,
    /// From `;` to the end of the line, or a first line that starts with `#!`.
    #[token(";", rest_of_line)]
    #[token("#!", shebang)]
    Comment,
    /// Text in typographic quotes, or one such quote alone.
    #[regex("[“”„«»‘’‚]", curly_quoted)]
    CurlyQuoted,
    /// A `#` that means something only in other languages.
    #[token("#", hash)]
    #[token("# ", rest_of_line)]
    Hash,
    /// White space and commas, which [`tokens`] leaves out.
    #[regex(r"[\s,\u{feff}]", |lexer| take_while(lexer, is_space))]
    Space,
}

/// The tokens of a text, comments included.
pub fn tokens(text: &str) -> impl Iterator<Item = Token> + '_ {
    tokens_from(text, 0)
}

pub(super) fn tokens_from(text: &str, offset: usize) -> impl Iterator<Item = Token> + '_ {
    let mut lexer = TokenKind::lexer(text);
    lexer.bump(offset);
    // Every character starts some token, so the lexer has no errors to give.
    let all = lexer.spanned().map(|(kind, range)| Token::new(kind.unwrap_or(TokenKind::Symbol), range));
    all.filter(|token| token.kind != TokenKind::Space)
}

impl Token {
    pub(super) fn new(kind: TokenKind, range: Range<usize>) -> Self {
        Self { kind, start: range.start as u32, end: range.end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl Bracket {
    pub fn opener(self) -> char {
        ['(', '[', '{'][self as usize]
    }

    pub fn closer(self) -> char {
        [')', ']', '}'][self as usize]
    }
}

impl Quote {
    pub const ALL: [Self; 5] = [Self::Plain, Self::Quasi, Self::Unquote, Self::Splice, Self::Function];

    pub fn mark(self) -> &'static str {
        ["'", "`", "~", "~@", "#"][self as usize]
    }

    /// The head of the list that the mark is short for.
    pub fn name(self) -> &'static str {
        ["quote", "quasiquote", "unquote", "unquote-splicing", "fn"][self as usize]
    }
}

pub(super) const CURLY_DOUBLE: [char; 5] = ['“', '”', '„', '«', '»'];
const CURLY_SINGLE: [char; 3] = ['‘', '’', '‚'];

fn is_space(c: char) -> bool {
    c.is_whitespace() || c == ',' || c == '\u{feff}'
}

pub(super) fn is_in_word(c: char) -> bool {
    let is_punctuation = matches!(c, '(' | ')' | '[' | ']' | '{' | '}' | '"' | ';' | '`' | '~');
    !(is_punctuation || is_space(c) || CURLY_DOUBLE.contains(&c) || CURLY_SINGLE.contains(&c))
}

fn take_while(lexer: &mut Lexer<TokenKind>, belongs: impl Fn(char) -> bool) {
    let rest = lexer.remainder();
    lexer.bump(rest.find(|c| !belongs(c)).unwrap_or(rest.len()));
}

fn rest_of_word(lexer: &mut Lexer<TokenKind>) {
    take_while(lexer, is_in_word);
}

fn rest_of_line(lexer: &mut Lexer<TokenKind>) {
    take_while(lexer, |c| c != '\n' && c != '\r');
}

fn hash(lexer: &mut Lexer<TokenKind>) -> TokenKind {
    if lexer.remainder().starts_with('(') { TokenKind::Quote(Quote::Function) } else { TokenKind::Hash }
}

fn shebang(lexer: &mut Lexer<TokenKind>) -> TokenKind {
    rest_of_line(lexer);
    if lexer.span().start == 0 { TokenKind::Comment } else { TokenKind::Hash }
}

fn string(lexer: &mut Lexer<TokenKind>) -> TokenKind {
    let mut escaped = false;
    let end = lexer.remainder().bytes().position(|byte| {
        let closes = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        closes
    });
    lexer.bump(end.map_or(lexer.remainder().len(), |at| at + 1));
    if end.is_some() { TokenKind::Str } else { TokenKind::UnclosedString }
}

fn curly_quoted(lexer: &mut Lexer<TokenKind>) {
    let is_double = lexer.slice().starts_with(CURLY_DOUBLE);
    let closes =
        |c| if is_double { c == '"' || CURLY_DOUBLE.contains(&c) } else { CURLY_SINGLE.contains(&c) };
    let mut line = lexer.remainder().char_indices().take_while(|(_, c)| *c != '\n');
    if let Some((at, closer)) = line.find(|(_, c)| closes(*c)) {
        lexer.bump(at + closer.len_utf8());
    }
}
