//! The text as it is written, and the margin in which comments line up.

use std::iter::repeat_n;

/// The column of comments that follow code, unless the code reaches it.
const MARGIN: usize = 40;

/// A line that would push the margin beyond this does not move the comments of other lines.
const MAX_MARGIN: usize = 72;

/// The least space between code and a comment.
const MIN_GAP: usize = 2;

#[derive(Default)]
pub struct PageWriter {
    finished: String,
    /// The lines since the last blank one, with no space yet before the comments in their margin.
    paragraph: String,
    notes: Vec<MarginComment>,
    column: usize,
}

/// A comment in the margin.
struct MarginComment {
    offset: usize,
    /// The width of the code before it, or `None` if it carries on the note above.
    code: Option<usize>,
}

impl PageWriter {
    /// In characters, from 0.
    pub fn column(&self) -> usize {
        self.column
    }

    pub fn write(&mut self, text: &str) {
        self.paragraph.push_str(text);
        self.column = match text.rsplit_once('\n') {
            Some((_, last_line)) => last_line.chars().count(),
            None => self.column + text.chars().count(),
        };
    }

    pub fn pad(&mut self, count: usize) {
        self.paragraph.extend(repeat_n(' ', count));
        self.column += count;
    }

    pub fn start_line(&mut self, indent: usize) {
        self.write("\n");
        self.pad(indent);
    }

    pub fn start_paragraph(&mut self, indent: usize) {
        self.end_paragraph();
        self.start_line(indent);
    }

    pub fn go_to_margin(&mut self) {
        self.notes.push(MarginComment { offset: self.paragraph.len(), code: Some(self.column) });
    }

    pub fn go_on_in_margin(&mut self) {
        self.write("\n");
        self.notes.push(MarginComment { offset: self.paragraph.len(), code: None });
    }

    pub fn finish(mut self) -> String {
        if !self.paragraph.is_empty() {
            self.end_paragraph();
        }
        self.finished
    }

    fn end_paragraph(&mut self) {
        let needed = self.notes.iter().filter_map(|note| note.code).map(|code| code + MIN_GAP);
        let margin = needed.filter(|column| *column <= MAX_MARGIN).fold(MARGIN, usize::max);
        let (mut copied, mut column) = (0, margin);
        for MarginComment { offset, code } in self.notes.drain(..) {
            column = code.map_or(column, |code| margin.max(code + MIN_GAP));
            self.finished.push_str(&self.paragraph[copied..offset]);
            self.finished.extend(repeat_n(' ', column - code.unwrap_or(0)));
            copied = offset;
        }
        self.finished.push_str(&self.paragraph[copied..]);
        self.finished.push('\n');
        self.paragraph.clear();
    }
}
