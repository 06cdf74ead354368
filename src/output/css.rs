//! A table's columns as CSS easing functions.

use std::fmt::Write;

use super::column_kinds::{Summary, TableError, each_row, listed, survey};
use super::polyline::Polyline;
use super::table::Table;

/// As shares of the whole move. With rounding, both stay within the 0.002 that is promised.
const TOLERANCE: f64 = 0.0015;
const SETTLED: f64 = 0.001;
/// Ends that are nearer than this share of a column's range count as the same.
const MIN_MOVE: f64 = 0.001;
/// Below this share, most of an easing lies outside 0 to 1. Even a spring with no damping has a half.
const MIN_USEFUL_MOVE: f64 = 0.25;

/// A style sheet with two custom properties for each column that goes somewhere, and notes on the columns
/// that are left out or unlikely to be of use.
pub fn css(table: &mut Table) -> Result<(String, Vec<String>), TableError> {
    let columns = survey(table)?;
    let mut easings = Vec::new();
    let [mut wild, mut round_trips, mut numberless] = [const { Vec::new() }; 3];
    for (index, (column, summary)) in columns.iter().enumerate().skip(1) {
        let name = column.name.as_str();
        match *summary {
            Some(summary) if moves_by(MIN_MOVE, summary) => {
                easings.push(CssEasing::new(index, summary));
                if !moves_by(MIN_USEFUL_MOVE, summary) {
                    wild.push(name);
                }
            }
            Some(_) => round_trips.push(name),
            None => numberless.push(name),
        }
    }
    let remarks = [
        ("no easing", round_trips, "it ends where it began, so it cannot go from 0 to 1"),
        ("no easing", numberless, "it has no numbers"),
        (
            "an easing far outside 0 to 1",
            wild,
            "it ends near where it began. For the way out alone, end the run there with `--for`",
        ),
    ];
    let remarks = remarks.iter().filter(|(_, names, _)| !names.is_empty());
    let notes: Vec<_> =
        remarks.map(|(what, names, why)| format!("{what} for {}: {why}", listed(names))).collect();
    if easings.is_empty() {
        let message = if notes.is_empty() { "nothing was recorded".into() } else { notes.join("; ") };
        return Err(TableError::columns(
            message,
            "`--record` a number that moves, and end the run with `--for` once it has arrived",
        ));
    }
    each_row(table, |row| easings.iter_mut().for_each(|easing| easing.find_end(row)))?;
    each_row(table, |row| easings.iter_mut().for_each(|easing| easing.trace(row)))?;

    let mut sheet = String::from(":root {\n");
    for easing in &easings {
        let (name, (function, duration)) = (identifier(&columns[easing.column].0.name), easing.written());
        let _ = writeln!(sheet, "  --{name}-easing: {function};\n  --{name}-duration: {duration};");
    }
    Ok((sheet + "}\n", notes))
}

/// Whether a column's ends differ by more than this share of its range.
fn moves_by(share: f64, Summary { first, last, least, most }: Summary) -> bool {
    // Halves cannot overflow when subtracted.
    (last / 2.0 - first / 2.0).abs() > share * (most / 2.0 - least / 2.0)
}

struct CssEasing {
    column: usize,
    summary: Summary,
    /// The time from which it has stayed settled.
    end: Option<f64>,
    line: Polyline<1>,
}

impl CssEasing {
    fn new(column: usize, summary: Summary) -> Self {
        Self { column, summary, end: None, line: Polyline::new(TOLERANCE) }
    }

    /// The row's time, and how far the column has come.
    fn progress(&self, row: &[Option<f64>]) -> Option<(f64, f64)> {
        let (first, last) = (self.summary.first / 2.0, self.summary.last / 2.0);
        Some((row[0]?, (row[self.column]? / 2.0 - first) / (last - first)))
    }

    fn find_end(&mut self, row: &[Option<f64>]) {
        if let Some((time, progress)) = self.progress(row) {
            self.end = self.end.or(Some(time)).filter(|_| (progress - 1.0).abs() <= SETTLED);
        }
    }

    fn trace(&mut self, row: &[Option<f64>]) {
        match self.progress(row).zip(self.end) {
            Some(((time, progress), end)) if time < end => self.line.push(time, [progress]),
            Some(((time, _), end)) if time == end => self.line.push(time, [1.0]),
            _ => {}
        }
    }

    /// The function and its duration.
    fn written(&self) -> (String, String) {
        let keys = self.line.keys();
        let (start, duration) = (keys[0].0, keys[keys.len() - 1].0 - keys[0].0);
        // A steep curve needs finer times, for their rounding not to show in its values.
        let slopes =
            keys.windows(2).map(|pair| ((pair[1].1[0] - pair[0].1[0]) / (pair[1].0 - pair[0].0)).abs());
        let steepest = slopes.fold(0.0, f64::max);
        let places = |unit: f64| libm::log10(steepest * unit / 2e-4).ceil().max(0.0) as usize;
        let mut function = String::from("linear(0");
        for (time, [progress]) in &keys[1..keys.len() - 1] {
            let percent = decimal((time - start) / duration * 100.0, places(duration / 100.0));
            let _ = write!(function, ", {} {percent}%", decimal(*progress, 4));
        }
        (function + ", 1)", decimal(duration * 1000.0, places(0.001)) + "ms")
    }
}

fn decimal(number: f64, places: usize) -> String {
    let text = format!("{number:.places$}");
    if places == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').to_owned() }
}

/// CSS reads it back as `name`. No `<` or `>` is left bare, so the sheet can stand inside a `<style>`.
fn identifier(name: &str) -> String {
    let escaped = |character: char| match character {
        '-' | '_' | '0'..='9' | 'a'..='z' | 'A'..='Z' => character.to_string(),
        ' ' | '.' | '#' | '(' | ')' => format!("\\{character}"),
        _ => format!("\\{:x} ", u32::from(character)),
    };
    name.chars().map(escaped).collect()
}
