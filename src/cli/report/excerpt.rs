//! The lines of a source that a report shows, cut to fit a screen.

use std::collections::BTreeMap;
use std::ops::Range;

use miette::{LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};

use super::{harmless, sanitized};
use crate::runtime::Place;

/// A longer form is marked by its first line.
const MAX_LINES: usize = 4;
/// In bytes. A longer line is cut to a window around the place.
const MAX_LINE_BYTES: usize = 200;
const WINDOW_BEFORE: usize = 30;
const WINDOW_AFTER: usize = 50;

#[derive(Debug)]
pub struct Excerpt {
    file: String,
    /// The lines to show, one after another, wherever they are in the source.
    text: String,
    lines: Vec<Line>,
    pub marks: Vec<LabelMark>,
}

#[derive(Debug)]
struct Line {
    /// In the source, from 1.
    number: usize,
    /// In the excerpt's text, with the line's end.
    bytes: Range<usize>,
}

#[derive(Debug)]
pub struct LabelMark {
    pub label: LabeledSpan,
    /// In the source, from 1.
    column: usize,
}

impl Excerpt {
    /// Also gives the related places that it cannot show.
    pub fn new<'a>(main: &'a Place, related: &'a [Place]) -> (Self, Vec<&'a Place>) {
        let source = &*main.source().text;
        // The part of each line that is shown, by the line's number.
        let mut windows: BTreeMap<usize, Range<usize>> = BTreeMap::new();
        let (mut shown, mut elsewhere) = (Vec::new(), Vec::new());
        for place in std::iter::once(main).chain(related) {
            if place.source().id != main.source().id {
                elsewhere.push(place);
                continue;
            }
            let (number, (range, parts)) = (place.line(), parts_of(source, place.range()));
            if windows
                .get(&number)
                .is_some_and(|window| window.start > range.start || window.end < range.start)
            {
                elsewhere.push(place);
                continue;
            }
            let last = number + parts.len() - 1;
            for (number, part) in (number..).zip(parts) {
                windows.entry(number).or_insert(part);
            }
            shown.push((place, range, number, last));
        }

        let (mut text, mut lines, mut starts) = (String::new(), Vec::new(), BTreeMap::new());
        for (number, window) in &windows {
            let start = text.len();
            text += if window.start == 0 || source[..window.start].ends_with('\n') { "" } else { "…" };
            starts.insert(*number, text.len());
            text += &harmless(&source[window.clone()]);
            text += if window.end == source.len() || source[window.end..].starts_with('\n') {
                "\n"
            } else {
                "…\n"
            };
            lines.push(Line { number: *number, bytes: start..text.len() });
        }
        let moved = |offset: usize, number: usize| {
            let window = &windows[&number];
            starts[&number] + harmless(&source[window.start..offset.clamp(window.start, window.end)]).len()
        };
        let mark = |(index, (place, range, first, last)): (usize, (&Place, Range<usize>, usize, usize))| {
            let (span, words) =
                (moved(range.start, first)..moved(range.end, last), place.label().map(sanitized));
            let labelled =
                if index == 0 { LabeledSpan::new_primary_with_span } else { LabeledSpan::new_with_span };
            LabelMark { label: labelled(words, span), column: place.column() }
        };
        let marks = shown.into_iter().enumerate().map(mark).collect();
        (Self { file: harmless(main.file()), text, lines, marks }, elsewhere)
    }

    fn line_at(&self, offset: usize) -> Result<&Line, MietteError> {
        self.lines.iter().find(|line| line.bytes.contains(&offset)).ok_or(MietteError::OutOfBounds)
    }
}

/// As much of a range as is marked, and the part to show of each of its lines.
fn parts_of(source: &str, range: Range<usize>) -> (Range<usize>, Vec<Range<usize>>) {
    let start = source.floor_char_boundary(range.start);
    let end =
        start + source[start..source.floor_char_boundary(range.end).max(start)].trim_end_matches('\n').len();
    let first_start = source[..start].rfind('\n').map_or(0, |at| at + 1);
    let mut next = first_start;
    let count = source[start..end].split('\n').take(MAX_LINES + 1).count();
    let line_range = |line: &str| {
        let range = next..next + line.len();
        next = range.end + 1;
        range
    };
    let lines: Vec<Range<usize>> = source[first_start..].split('\n').take(count).map(line_range).collect();
    if count <= MAX_LINES && lines.iter().all(|line| line.len() <= MAX_LINE_BYTES) {
        return (start..end, lines);
    }
    let mut line = lines[0].clone();
    if line.len() > MAX_LINE_BYTES {
        line.start = line.start.max(source.floor_char_boundary(start.saturating_sub(WINDOW_BEFORE)));
        line.end = line.end.min(source.floor_char_boundary(start + WINDOW_AFTER));
    }
    (start..end.min(line.end), vec![line])
}

impl SourceCode for Excerpt {
    /// Gives the whole lines that a span touches, under their numbers in the source.
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let first = self.line_at(span.offset())?;
        let last = self.line_at(span.offset() + span.len().saturating_sub(1))?;
        let count = last.number - first.number + 1;
        let bytes = first.bytes.start..last.bytes.end;
        let mark = self.marks.iter().find(|mark| first.bytes.contains(&mark.label.offset()));
        let column = mark.map_or(0, |mark| mark.column - 1);
        let (file, data) = (self.file.clone(), self.text[bytes.clone()].as_bytes());
        Ok(Box::new(MietteSpanContents::new_named(file, data, bytes.into(), first.number - 1, column, count)))
    }
}
