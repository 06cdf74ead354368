//! The forms that surround an offset, in a text whose brackets and strings may still be open.

use super::{Creation, KnownNames, items};
use crate::lang::form::Form;
use crate::lang::read::{Token, TokenKind, tokens};
use crate::lang::source::Source;

pub struct ParsedSource<'a> {
    pub source: &'a Source,
    pub forms: &'a [Form],
}

pub struct Cursor<'a> {
    pub known: &'a KnownNames,
    /// The one that holds the cursor, and then those that it uses.
    pub files: Vec<ParsedSource<'a>>,
    pub text: &'a str,
    pub offset: usize,
    /// Outermost first.
    pub around: Vec<Enclosing<'a>>,
    /// The symbol, number, keyword or string that the cursor is in or beside.
    pub atom: Option<&'a Form>,
    /// The atom's token, or one that is part of no form, such as a comment.
    pub token: Option<Token>,
}

/// A collection that holds the cursor.
#[derive(Clone, Copy)]
pub struct Enclosing<'a> {
    pub form: &'a Form,
    pub items: &'a [Form],
    /// The index of the item at the cursor, or of the one that would be typed there.
    pub index: usize,
    pub is_at_item: bool,
}

impl<'a> Cursor<'a> {
    pub fn new(known: &'a KnownNames, files: Vec<ParsedSource<'a>>, offset: usize) -> Self {
        let (text, mut forms, mut outer) = (&*files[0].source.text, files[0].forms, None::<&Form>);
        let mut cursor = Self { known, files, text, offset, around: Vec::new(), atom: None, token: None };
        loop {
            let (index, is_at_item) = cursor.place_among(forms);
            cursor.around.extend(outer.map(|form| Enclosing { form, items: forms, index, is_at_item }));
            if !is_at_item {
                let opening = outer.map_or(0, |form| form.span.range().start);
                let start = forms[..index].last().map_or(opening, |before| before.span.range().end);
                let end = forms.get(index).map_or(text.len(), |after| after.span.range().start);
                return Self { token: cursor.token_within(start..end), ..cursor };
            }
            let form = &forms[index];
            match items(form) {
                Some(inner) => (outer, forms) = (Some(form), inner),
                None => {
                    return Self {
                        atom: Some(form),
                        token: cursor.token_within(form.span.range()),
                        ..cursor
                    };
                }
            }
        }
    }

    /// The index of the item at the cursor, if `form` is around it.
    pub fn index_in(&self, form: &Form) -> Option<usize> {
        self.around.iter().find(|around| std::ptr::eq(around.form, form)).map(|around| around.index)
    }

    /// Those in all the files, in the order of their text.
    pub fn creations(&self) -> Vec<Creation<'a>> {
        let mut ahead: Vec<&Form> = self.files.iter().flat_map(|file| file.forms).rev().collect();
        let mut found = Vec::new();
        while let Some(form) = ahead.pop() {
            found.extend(self.known.creation(form));
            ahead.extend(items(form).unwrap_or_default().iter().rev());
        }
        found
    }

    /// The cursor's index among the forms, and whether it is at one. Where two forms touch, it is at the later.
    fn place_among(&self, forms: &[Form]) -> (usize, bool) {
        let begun = forms.partition_point(|form| form.span.range().start <= self.offset);
        match (begun.saturating_sub(2)..begun).rfind(|index| self.is_in(&forms[*index], index + 1 == begun)) {
            Some(index) => (index, true),
            None => (forms.partition_point(|form| form.span.range().start < self.offset), false),
        }
    }

    /// The reader ends a bracket that is never closed at its last item, but typing goes on beyond that, as far
    /// as the next form.
    fn is_in(&self, form: &Form, is_latest: bool) -> bool {
        let (range, text) = (form.span.range(), &self.text[form.span.range()]);
        let Some(items) = items(form) else { return self.offset <= range.end };
        match items.last() {
            Some(quoted) if !text.starts_with(['(', '[', '{']) && !text.starts_with("#{") => {
                self.is_in(quoted, is_latest)
            }
            last => {
                let is_closed =
                    text.ends_with([')', ']', '}']) && last.is_none_or(|last| last.span.end < form.span.end);
                range.start < self.offset && (self.offset < range.end || is_latest && !is_closed)
            }
        }
    }

    fn token_within(&self, bytes: std::ops::Range<usize>) -> Option<Token> {
        let (shift, offset) = (bytes.start as u32, self.offset as u32);
        tokens(&self.text[bytes])
            .map(|token| Token { start: token.start + shift, end: token.end + shift, ..token })
            .take_while(|token| token.start <= offset)
            .filter(|token| {
                !matches!(token.kind, TokenKind::Open(_) | TokenKind::Close(_) | TokenKind::Quote(_))
            })
            .find(|token| offset <= token.end)
    }
}
