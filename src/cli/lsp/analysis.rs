//! What compiling one open file has shown.

use std::collections::BTreeSet;

use lsp_types::{Location, Uri};

use super::text::Text;
use crate::cli::doc::usage::usages;
use crate::cli::setup::resolve;
use crate::lang::form::{Form, FormKind};
use crate::lang::loaded_code::{LoadedCode, USER};
use crate::lang::source::{SourceId, Span};
use crate::lang::word::Kind;
use crate::runtime::Problem;

pub struct Analysis {
    pub library: LoadedCode,
    /// The open file, and then those that it uses.
    pub files: Vec<File>,
    /// The names of the files that it uses or would use.
    pub asked_for: BTreeSet<String>,
    pub problems: Vec<Problem>,
}

pub struct File {
    pub uri: Uri,
    pub text: Text,
    /// The reader's best guess, where the text has errors.
    pub forms: Vec<Form>,
}

/// A call that makes a body, a zone or the like, and whose name is written out.
pub struct Made<'a> {
    pub name: &'a str,
    pub span: Span,
    pub maker: &'a str,
}

impl Analysis {
    pub fn open_file(&self) -> &File {
        &self.files[0]
    }

    /// Nothing for the standard library.
    pub fn file(&self, id: SourceId) -> Option<&File> {
        self.files.iter().find(|file| file.text.source.id == id)
    }

    pub fn location(&self, span: Span) -> Option<Location> {
        Some(self.file(span.source)?.location(span.range()))
    }

    /// The file that a form in `user` loads, if it is a `use`.
    pub fn used_by(&self, user: &File, form: &Form) -> Option<&File> {
        let path = form.list().filter(|_| form.head() == Some("use"))?.get(1)?.string()?;
        let name = resolve(&user.text.source.name, path);
        self.files.iter().find(|file| *file.text.source.name == name)
    }

    pub fn made_by<'a>(&self, form: &'a Form) -> Option<Made<'a>> {
        let (maker, items) = (form.head()?, form.list()?);
        // The ground is named after its word.
        if maker == "ground" {
            return Some(Made { name: maker, span: items[0].span, maker });
        }
        let named = items.get(1)?;
        let (name, word) = (named.string()?, self.library.declaration(self.library.find(USER, maker)?)?);
        let takes_a_name = || Some(usages(word).first()?.slots.first()?.form.symbol()? == "name?");
        (word.kind == Kind::Instant && takes_a_name()?).then_some(Made { name, span: named.span, maker })
    }

    /// In the order of the files' text.
    pub fn all_made(&self) -> Vec<Made<'_>> {
        let mut ahead: Vec<&Form> = self.files.iter().flat_map(|file| &file.forms).rev().collect();
        let mut made = Vec::new();
        while let Some(form) = ahead.pop() {
            made.extend(self.made_by(form));
            ahead.extend(items(form).unwrap_or_default().iter().rev());
        }
        made
    }
}

impl File {
    pub fn location(&self, bytes: std::ops::Range<usize>) -> Location {
        Location::new(self.uri.clone(), self.text.range(bytes))
    }
}

/// Those of a list, a vector or a map.
pub fn items(form: &Form) -> Option<&[Form]> {
    match &form.kind {
        FormKind::List(items) | FormKind::Vector(items) | FormKind::Map(items) => Some(items),
        _ => None,
    }
}
