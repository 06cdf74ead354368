//! What compiling one open file has shown.

use std::collections::BTreeSet;

use lsp_types::{Location, Position, Uri};

use super::text::EditorText;
use crate::cli::setup::resolve;
use crate::ide::{Cursor, KnownNames, ParsedSource};
use crate::lang::form::Form;
use crate::lang::source::{SourceId, Span};
use crate::runtime::Problem;

pub struct Analysis {
    pub known: KnownNames,
    /// The open file, and then those that it uses.
    pub files: Vec<EditorFile>,
    /// The names of the files that it uses, including those that could not be read.
    pub asked_for: BTreeSet<String>,
    pub problems: Vec<Problem>,
}

pub struct EditorFile {
    pub uri: Uri,
    pub text: EditorText,
    /// The reader's best guess, where the text has errors.
    pub forms: Vec<Form>,
}

impl Analysis {
    pub fn open_file(&self) -> &EditorFile {
        &self.files[0]
    }

    /// Nothing for the standard library.
    pub fn file(&self, id: SourceId) -> Option<&EditorFile> {
        self.files.iter().find(|file| file.text.source.id == id)
    }

    pub fn location(&self, span: Span) -> Option<Location> {
        Some(self.file(span.source)?.location(span.range()))
    }

    /// The file that a form in `user` loads, if it is a `use`.
    pub fn used_by(&self, user: &EditorFile, form: &Form) -> Option<&EditorFile> {
        let path = form.list().filter(|_| form.head() == Some("use"))?.get(1)?.string()?;
        let name = resolve(&user.text.source.name, path);
        self.files.iter().find(|file| *file.text.source.name == name)
    }

    pub fn cursor<'a>(&'a self, position: Position) -> Cursor<'a> {
        let parsed = |file: &'a EditorFile| ParsedSource { source: &file.text.source, forms: &file.forms };
        Cursor::new(
            &self.known,
            self.files.iter().map(parsed).collect(),
            self.open_file().text.offset(position),
        )
    }
}

impl EditorFile {
    pub fn location(&self, bytes: std::ops::Range<usize>) -> Location {
        Location::new(self.uri.clone(), self.text.range(bytes))
    }
}
