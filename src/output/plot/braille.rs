//! A chart for a terminal, in Braille characters, each of which is 2×4 pixels.

use super::{Chart, PlotAxis, PlotCurve, pixels_between};

/// ANSI colours, which a terminal's theme fits to its background.
const PALETTE: [u8; 12] = [34, 31, 32, 33, 35, 36, 94, 91, 92, 93, 95, 96];
const BLANK: u32 = 0x2800;
/// The bit of each dot, by column and then by row from the top.
const DOTS: [[u8; 4]; 2] = [[0x01, 0x02, 0x04, 0x40], [0x08, 0x10, 0x20, 0x80]];

impl Chart {
    pub(super) fn in_braille(&self, width: usize, has_colour: bool) -> String {
        let rows = if self.panels.len() == 1 { 14 } else { 8 };
        let y_axes: Vec<_> = self.panels.iter().map(|panel| panel.y_axis(0.0, rows / 3 + 1)).collect();
        let units = self.panels.iter().map(|panel| panel.unit.chars().count());
        let gutter = y_axes.iter().map(PlotAxis::longest_label).chain(units).max().unwrap_or(0);
        let columns = width.saturating_sub(gutter + 3).max(20);
        let x_axis = self.x_axis(columns / 11);
        let mut lines = Vec::new();
        for ((panel, curves), y_axis) in self.numbered().zip(&y_axes) {
            let mut grid = DotGrid { cells: vec![vec![(0, 0); columns]; rows], has_colour };
            let mut label = panel.unit.as_str();
            for legend in grid.legend(&curves) {
                lines.push(format!("{:>gutter$}  {legend}", std::mem::take(&mut label)));
            }
            curves.iter().for_each(|(number, curve)| grid.draw(*number, curve, &x_axis, y_axis));
            for row in 0..rows {
                let tick = y_axis.ticks.iter().find(|(place, _)| grid.dot(0.0, *place).1 as usize / 4 == row);
                let (label, edge) = tick.map_or(("", '│'), |(_, label)| (label, '┤'));
                lines.push(format!("{label:>gutter$} {edge}{}", grid.row(row)));
            }
        }
        let (mut rule, mut labels) = (vec!['─'; columns], String::new());
        for (place, label) in &x_axis.ticks {
            let column = (place * (2 * columns - 1) as f64).round() as usize / 2;
            rule[column] = '┬';
            let start = (gutter + 2 + column).saturating_sub(label.len() / 2);
            let start = start.min((gutter + 3 + columns).saturating_sub(label.len()));
            if labels.is_empty() || start > labels.len() {
                labels = format!("{labels:start$}{label}");
            }
        }
        lines.push(format!("{:gutter$} └{}", "", String::from_iter(rule)));
        lines.extend([labels, format!("{:gutter$}  {:^columns$}", "", self.x_label)]);
        lines.iter().flat_map(|line| [line.trim_end(), "\n"]).collect()
    }
}

struct DotGrid {
    /// By row from the top: each character's dots, and the number of the last curve to pass there.
    cells: Vec<Vec<(u8, usize)>>,
    has_colour: bool,
}

impl DotGrid {
    /// The dot at these places along the axes.
    fn dot(&self, x: f64, y: f64) -> (i32, i32) {
        let along = |place: f64, dots: usize| (place * (dots - 1) as f64).round() as i32;
        (along(x, 2 * self.cells[0].len()), along(1.0 - y, 4 * self.cells.len()))
    }

    fn draw(&mut self, number: usize, curve: &PlotCurve, x_axis: &PlotAxis, y_axis: &PlotAxis) {
        for stroke in curve.strokes() {
            let mut last = None;
            for [x, y] in stroke {
                let dot = self.dot(x_axis.place(x), y_axis.place(y));
                for (x, y) in pixels_between(last.replace(dot).unwrap_or(dot), dot) {
                    let (x, y) = (x as usize, y as usize);
                    let cell = &mut self.cells[y / 4][x / 2];
                    *cell = (cell.0 | DOTS[x % 2][y % 4], number);
                }
            }
        }
    }

    fn row(&self, row: usize) -> String {
        let character = |&(dots, _): &(u8, usize)| match dots {
            0 => ' ',
            _ => char::from_u32(BLANK + u32::from(dots)).unwrap_or(' '),
        };
        let runs = self.cells[row].chunk_by(|a, b| a.1 == b.1);
        runs.map(|run| self.painted(run.iter().map(character).collect(), run[0].1)).collect()
    }

    fn legend(&self, curves: &[(usize, &PlotCurve)]) -> Vec<String> {
        let (mut lines, mut room) = (Vec::<String>::new(), 0);
        for (number, curve) in curves {
            let (entry, width) =
                (self.painted("━".into(), *number) + " " + &curve.name, curve.name.chars().count() + 2);
            match lines.last_mut() {
                Some(line) if width + 3 <= room => {
                    (*line, room) = (format!("{line}   {entry}"), room - width - 3)
                }
                _ => {
                    lines.push(entry);
                    room = self.cells[0].len().saturating_sub(width);
                }
            }
        }
        lines
    }

    fn painted(&self, text: String, number: usize) -> String {
        if self.has_colour { format!("\x1b[{}m{text}\x1b[0m", PALETTE[number % PALETTE.len()]) } else { text }
    }
}
