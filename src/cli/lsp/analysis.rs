//! What compiling one open file has shown, and the conversion between a source's byte offsets and the editor's
//! positions, which count UTF-16 units in a line.

use std::sync::Arc;

use lsp_types::{Location, Position, Range, Uri};

use crate::cli::setup::resolve;
use crate::ide::{Cursor, ScriptAnalysis};
use crate::lang::form::Form;
use crate::lang::source::{Source, SourceId, Span};

pub struct Analysis {
    pub script: ScriptAnalysis,
    /// The open file, and then those that it uses.
    pub files: Vec<EditorFile>,
}

pub struct EditorFile {
    pub uri: Uri,
    pub text: EditorText,
    /// The reader's best guess, where the text has errors.
    pub forms: Arc<[Form]>,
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

    pub fn cursor(&self, position: Position) -> Cursor<'_> {
        self.script.cursor(self.open_file().text.offset(position))
    }
}

impl EditorFile {
    pub fn location(&self, bytes: std::ops::Range<usize>) -> Location {
        Location::new(self.uri.clone(), self.text.range(bytes))
    }
}

/// A source has lost its carriage returns, but those never move a position.
pub struct EditorText {
    pub source: Arc<Source>,
    line_starts: Vec<usize>,
    /// Whether the editor counts a byte-order mark, which the source has also lost.
    pub has_bom: bool,
}

impl EditorText {
    pub fn new(source: Arc<Source>, has_bom: bool) -> Self {
        let after_breaks = source.text.match_indices('\n').map(|(at, _)| at + 1);
        Self { line_starts: [0].into_iter().chain(after_breaks).collect(), source, has_bom }
    }

    /// A position beyond the end of its line, or of the text, stands for that end.
    pub fn offset(&self, position: Position) -> usize {
        let (text, line) = (&self.source.text, position.line as usize);
        let Some(&start) = self.line_starts.get(line) else { return text.len() };
        let mut units = self.margin(line);
        let is_beyond = |c: char| {
            units += c.len_utf16();
            c == '\n' || units > position.character as usize
        };
        text[start..].find(is_beyond).map_or(text.len(), |length| start + length)
    }

    pub fn range(&self, bytes: std::ops::Range<usize>) -> Range {
        Range::new(self.position(bytes.start), self.position(bytes.end))
    }

    fn position(&self, offset: usize) -> Position {
        let offset = self.source.text.floor_char_boundary(offset);
        let line = self.line_starts.partition_point(|start| *start <= offset) - 1;
        let before = &self.source.text[self.line_starts[line]..offset];
        Position::new(line as u32, self.margin(line) as u32 + utf16_length(before))
    }

    fn margin(&self, line: usize) -> usize {
        usize::from(self.has_bom && line == 0)
    }
}

/// The length of a text, as the editor counts it.
pub fn utf16_length(text: &str) -> u32 {
    text.encode_utf16().count() as u32
}
