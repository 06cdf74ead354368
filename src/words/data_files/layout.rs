//! Finds a table in a text: its delimiter, where it starts below any titles, and whether it has a header.

use std::collections::BTreeMap;

use super::numbers::is_numeric;
use super::{TableOptions, mistake};
use crate::lang::csv::DELIMITERS;
use crate::lang::csv::rows::{CsvRow, rows};
use crate::lang::source::Source;
use crate::words::prelude::*;

/// The layout is judged by so many of the first rows.
const SAMPLE_ROWS: usize = 200;

pub enum Layout<'a> {
    /// Named columns, below this row.
    Header(CsvRow<'a>),
    /// Plain rows, from this byte on.
    Grid { start: usize, delimiter: u8 },
}

pub fn find<'a>(source: &'a Source, options: &TableOptions) -> Result<Layout<'a>> {
    let skipped = source.text.split_inclusive('\n').take(options.skip.unwrap_or(0));
    let mut start: usize = skipped.map(str::len).sum();
    // Excel reads its delimiter from such a line.
    let first_line = source.text[start..].split_inclusive('\n').next().unwrap_or_default();
    let declared = match *first_line.trim_end_matches('\n').trim_matches('"').as_bytes() {
        [b's', b'e', b'p', b'=', delimiter] => Some(delimiter),
        _ => None,
    };
    start += declared.map_or(0, |_| first_line.len());
    let sample = |delimiter| {
        let all = rows(source, start..source.text.len(), delimiter);
        all.take(SAMPLE_ROWS).collect::<Vec<_>>()
    };
    let delimiter = options.delimiter.or(declared).unwrap_or_else(|| {
        // Of equals, `max_by_key` takes the last.
        let fit = |delimiter: u8| commonest(sample(delimiter).iter().map(CsvRow::width)).1;
        DELIMITERS.into_iter().rev().filter(|at| fit(*at) > 0).max_by_key(|at| fit(*at)).unwrap_or(b',')
    });
    let (mut sample, grid) = (sample(delimiter), Layout::Grid { start, delimiter });
    if options.header == Some(false) || sample.is_empty() {
        return Ok(grid);
    }
    let titles = if options.skip.is_some() { 0 } else { count_titles(source, &sample) };
    let has_only_comments_above = sample[..titles].iter().all(is_comment);
    let is_set_apart = sample[..titles].last().is_some_and(|above| has_gap(source, above, &sample[titles]));
    let first = sample.swap_remove(titles);
    let numbers = first.filled().filter(|(_, cell)| is_numeric(cell)).count();
    let (message, hint) = match options.header {
        Some(_) => return Ok(Layout::Header(first)),
        None if numbers == 0 => return Ok(Layout::Header(first)),
        None if numbers < first.filled().count() => (
            "this row has both words and numbers, so it may be a header or data",
            "give `:header true` if it names the columns, and `:header false` if it does not",
        ),
        None if has_only_comments_above => return Ok(grid),
        None if is_set_apart => return Ok(Layout::Grid { start: first.start(), delimiter }),
        None => (
            "this row of numbers has more cells than the line above it",
            "give `:skip` the number of lines of titles; for one column with decimal commas, give `:delimiter \";\"`",
        ),
    };
    Err(mistake(first.span(0), message, hint))
}

/// A Markdown fence counts as one. `#` alone may be a cell, such as a wall in a map of tiles.
pub fn is_comment(row: &CsvRow) -> bool {
    row.cell(0).starts_with("# ")
        || row.cell(0).starts_with("```")
        || (row.cell(0) == "#" && row.width() == 1)
}

/// Whether there is an empty row between two.
fn has_gap(source: &Source, above: &CsvRow, below: &CsvRow) -> bool {
    source.text[above.end()..below.start()].matches('\n').count() > 1
}

/// The most frequent of the counts above one, and how often it comes.
fn commonest(counts: impl Iterator<Item = usize>) -> (usize, usize) {
    let mut frequencies = BTreeMap::new();
    counts.filter(|count| *count > 1).for_each(|count| *frequencies.entry(count).or_insert(0) += 1);
    frequencies.into_iter().max_by_key(|(_, frequency)| *frequency).unwrap_or((1, 0))
}

/// Titles are the rows of words before the first that is as wide as the table.
fn count_titles(source: &Source, sample: &[CsvRow]) -> usize {
    let width = commonest(sample.iter().map(CsvRow::extent)).0;
    let is_data = |row: &CsvRow| row.filled().all(|(_, cell)| is_numeric(cell));
    // NumPy writes its header as a comment.
    let is_remark = |at: usize| is_comment(&sample[at]) && !sample.get(at + 1).is_some_and(is_data);
    let is_title = |at: usize| (sample[at].extent() < width || is_remark(at)) && !is_data(&sample[at]);
    let titles = (0..sample.len() - 1).take_while(|at| is_title(*at)).count();
    // In a single column, a stray delimiter does not make titles of the rows above it.
    if 2 * sample[titles..].iter().filter(|row| row.width() > 1).count() <= sample.len() - titles {
        return sample[..sample.len() - 1].iter().take_while(|row| is_comment(row)).count();
    }
    // Several cells straight above the table are more likely a header that lacks a name.
    let is_short_header = |above: &CsvRow| {
        above.filled().count() > 1 && !is_comment(above) && !has_gap(source, above, &sample[titles])
    };
    titles - usize::from(sample[..titles].last().is_some_and(is_short_header))
}
