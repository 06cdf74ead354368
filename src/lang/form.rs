//! Forms: the S-expressions that the reader produces, each with its span.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::loaded_code::STANDARD;
use super::source::Span;
use super::units::Unit;

#[derive(Clone, Debug, PartialEq)]
pub struct Form {
    pub kind: FormKind,
    pub span: Span,
}

/// `'x`, `` `x ``, `~x` and `~@x` read as lists headed by `quote`, `quasiquote`, `unquote` and
/// `unquote-splicing`, and `#(…)` as a `fn`. Children are shared, so a form is cheap to clone.
#[derive(Clone, Debug, PartialEq)]
pub enum FormKind {
    Nil,
    Bool(bool),
    /// Already scaled to SI.
    Number(f64, Option<Unit>),
    Str(Arc<str>),
    /// Without its colon.
    Keyword(Arc<str>),
    Symbol(Arc<str>, SyntaxContext),
    List(Arc<[Form]>),
    Vector(Arc<[Form]>),
    /// Keys and values in turn.
    Map(Arc<[Form]>),
    Set(Arc<[Form]>),
}

/// Names a set of top-level definitions: the standard library's, the user's, or a used file's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ModuleId(pub u16);

/// A symbol's hygiene information, which decides how it resolves. The default is for the user's own text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SyntaxContext {
    /// The module of the quasi-quote that wrote the symbol.
    pub home: Option<ModuleId>,
    /// The macro expansion that wrote it. Locals of different marks cannot capture each other.
    pub mark: u32,
}

impl SyntaxContext {
    /// For a symbol that means the built-in word, whatever the user has given that name.
    pub const BUILT_IN: Self = Self { home: Some(STANDARD), mark: u32::MAX };
}

impl Form {
    pub fn symbol(&self) -> Option<&str> {
        match &self.kind {
            FormKind::Symbol(name, _) => Some(name),
            _ => None,
        }
    }

    pub fn keyword(&self) -> Option<&str> {
        match &self.kind {
            FormKind::Keyword(name) => Some(name),
            _ => None,
        }
    }

    pub fn string(&self) -> Option<&str> {
        match &self.kind {
            FormKind::Str(text) => Some(text),
            _ => None,
        }
    }

    pub fn list(&self) -> Option<&[Form]> {
        match &self.kind {
            FormKind::List(items) => Some(items),
            _ => None,
        }
    }

    pub fn vector(&self) -> Option<&[Form]> {
        match &self.kind {
            FormKind::Vector(items) => Some(items),
            _ => None,
        }
    }

    /// The symbol that a list starts with.
    pub fn head(&self) -> Option<&str> {
        self.list()?.first()?.symbol()
    }
}
