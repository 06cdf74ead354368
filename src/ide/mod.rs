//! What an editor can say about half-typed code: completion, hover, signature help and the words' documentation.
//!
//! Each question starts from a [`Cursor`], which is an offset into the reader's best guess at the forms. Names are
//! looked up in [`KnownNames`]: the language server gets those by compiling the open file, and the REPL from its
//! live scene. The answers are plain data, which each of them presents in its own way.

mod analysis;
mod completion;
mod cursor;
pub mod docs;
mod locals;
mod names;
mod signature;
pub mod usage;

pub use analysis::ScriptAnalysis;
pub use completion::{Completion, CompletionKind};
pub use cursor::{Cursor, ParsedSource};
pub use names::Referent;

use crate::lang::form::{Form, FormKind};
use crate::lang::limits::Limits;
use crate::lang::loaded_code::{LoadedCode, USER};
use crate::lang::read::read;
use crate::lang::source::{Source, SourceId, Span};
use crate::lang::word::{Kind, Word};
use crate::runtime::MotionRuntime;

/// The names that a text can refer to.
pub struct KnownNames {
    pub loaded: LoadedCode,
    /// Those of a live scene.
    pub bodies: Vec<String>,
}

/// A call that creates a body, a zone or the like, and whose name is a literal.
pub struct Creation<'a> {
    pub name: &'a str,
    pub span: Span,
    /// The word that is called.
    pub maker: &'a str,
}

impl KnownNames {
    /// The built-in words alone.
    pub fn standard() -> Self {
        Self { loaded: crate::words::standard().0, bodies: Vec::new() }
    }

    #[cfg(feature = "cli")]
    pub fn of(runtime: &MotionRuntime) -> Self {
        Self { loaded: runtime.loaded_code().clone(), bodies: runtime.given_body_names() }
    }

    pub fn global_names(&self) -> Vec<String> {
        self.loaded.visible_names(USER)
    }

    pub fn declaration(&self, name: &str) -> Option<&Word> {
        self.loaded.declaration(self.loaded.find(USER, name)?)
    }

    pub fn creation<'a>(&self, form: &'a Form) -> Option<Creation<'a>> {
        let (maker, items) = (form.head()?, form.list()?);
        // The ground is named after its word.
        if maker == "ground" {
            return Some(Creation { name: maker, span: items[0].span, maker });
        }
        let named = items.get(1)?;
        let (name, word) = (named.string()?, self.declaration(maker)?);
        let defines_new_name = || Some(usage::usages(word).first()?.slots.first()?.form.symbol()? == "name?");
        (word.kind == Kind::Instant && defines_new_name()?).then_some(Creation {
            name,
            span: named.span,
            maker,
        })
    }

    /// Asks about an offset in a text that has not been compiled, such as the entry at a prompt.
    pub fn at<T>(&self, text: &str, offset: usize, ask: impl FnOnce(&Cursor) -> T) -> T {
        // `Source::new` would normalise the text, and so move the offset.
        let (source, limits) =
            (Source { id: SourceId::DATA, name: "".into(), text: text.into() }, Limits::default());
        limits.with_stack_for_source(|| {
            let (forms, _) = read(&source, limits.nesting);
            ask(&Cursor::new(self, vec![ParsedSource { source: &source, forms: &forms }], offset))
        })
    }
}

/// The items of a list, a vector, a map or a set.
pub fn items(form: &Form) -> Option<&[Form]> {
    match &form.kind {
        FormKind::List(items) | FormKind::Vector(items) | FormKind::Map(items) | FormKind::Set(items) => {
            Some(items)
        }
        _ => None,
    }
}
