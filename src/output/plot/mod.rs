//! Plots. A [`Chart`] is curves in panels, and a [`HeatMap`] is numbers over a grid. Each becomes text for a
//! terminal, or a drawing, which becomes SVG or PNG.

mod axis;
mod braille;
mod curve;
mod drawing;
mod heat;
mod layout;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use axis::PlotAxis;
pub use curve::PlotCurve;
use drawing::PlotDrawing;
pub use heat::{Field, HeatMap, HeatMapAxis, shortened};

use crate::lang::diagnostic::nearest;
use crate::lang::units::Dimension;
use crate::output::column_kinds::{Summary, TableError, each_row, listed, survey};
use crate::output::{Column, Table};

/// More colours than this cannot be told apart.
const MAX_CURVES: usize = 12;
const MAX_PANELS: usize = 8;

pub trait Plot {
    fn drawing(&self) -> PlotDrawing;

    /// Lines of at most `width` characters, if that is not too few for the labels.
    fn text(&self, width: usize, has_colour: bool) -> String;
}

/// Panels, one above the other, which share the x axis.
pub struct Chart {
    pub x_label: String,
    pub panels: Vec<Panel>,
}

/// Curves that share a y axis.
pub struct Panel {
    /// Empty if the curves have no unit, or it is not known.
    pub unit: String,
    pub curves: Vec<PlotCurve>,
}

impl Chart {
    fn x_axis(&self, ticks: usize) -> PlotAxis {
        let curves = self.panels.iter().flat_map(|panel| &panel.curves);
        PlotAxis::new(curves.flat_map(PlotCurve::points).map(|[x, _]| x), 0.0, ticks)
    }

    /// Each panel's curves, with their places in a palette. Colours repeat as seldom as they can.
    fn numbered(&self) -> impl Iterator<Item = (&Panel, Vec<(usize, &PlotCurve)>)> {
        let mut numbers = 0..;
        self.panels.iter().map(move |panel| {
            (panel, panel.curves.iter().zip(&mut numbers).map(|(curve, number)| (number, curve)).collect())
        })
    }

    /// A panel for each unit, against the column named `x` or else the time, and notes on what is left out.
    pub fn of_table(table: &mut Table, x: Option<&str>) -> Result<(Self, Vec<String>), TableError> {
        let columns = survey(table)?;
        let x = x.map_or(Ok(0), |name| find_column(&columns, name))?;
        let (mut groups, mut numberless) = (IndexMap::<_, Vec<usize>, FxBuildHasher>::default(), Vec::new());
        for (index, (column, summary)) in
            columns.iter().enumerate().filter(|(index, _)| ![0, x].contains(index))
        {
            match summary {
                Some(_) => groups.entry(unit_label(column.dimension)).or_default().push(index),
                None => numberless.push(column.name.as_str()),
            }
        }
        if groups.is_empty() {
            let message = match numberless.is_empty() {
                true => "there is nothing to plot".to_owned(),
                false => format!("there are no numbers to plot in {}", listed(&numberless)),
            };
            return Err(TableError::columns(message, "record a number, such as `(height \"Ball\")`"));
        }

        let name = |index: &usize| columns[*index].0.name.as_str();
        let mut surplus: Vec<usize> =
            groups.drain(groups.len().min(MAX_PANELS)..).flat_map(|group| group.1).collect();
        for group in groups.values_mut().filter(|group| group.len() > MAX_CURVES) {
            group.sort_by_key(|&index| columns[index].1.is_some_and(|summary| summary.least == summary.most));
            surplus.extend(group.drain(MAX_CURVES..));
            group.sort_unstable();
        }
        let reasons = [(numberless, "no numbers"), (surplus.iter().map(name).collect(), "no room")];
        let reasons = reasons.iter().filter(|(names, _)| !names.is_empty());
        let notes =
            reasons.map(|(names, why)| format!("the plot leaves out {}: {why}", listed(names))).collect();

        let panel = |(unit, group): (&String, &Vec<usize>)| Panel {
            unit: unit.clone(),
            curves: group.iter().map(name).map(PlotCurve::new).collect(),
        };
        let mut panels: Vec<_> = groups.iter().map(panel).collect();
        each_row(table, |row| {
            let curves = panels.iter_mut().flat_map(|panel| &mut panel.curves);
            curves.zip(groups.values().flatten()).for_each(|(curve, &y)| curve.push(row[x].zip(row[y])));
        })?;
        let x_label = labelled(name(&x), &unit_label(columns[x].0.dimension));
        Ok((Self { x_label, panels }, notes))
    }
}

impl Panel {
    fn y_axis(&self, margin: f64, ticks: usize) -> PlotAxis {
        PlotAxis::new(self.curves.iter().flat_map(PlotCurve::points).map(|[_, y]| y), margin, ticks)
    }
}

/// An SI unit as it is typeset, such as `m/s²`.
pub fn unit_label(dimension: Option<Dimension>) -> String {
    let suffix = dimension.map(Dimension::si_suffix).unwrap_or_default();
    suffix.replace('2', "²").replace('3', "³").replace("hz", "Hz")
}

/// As in "height (m)".
pub fn labelled(name: &str, unit: &str) -> String {
    if unit.is_empty() { legible(name) } else { format!("{} ({unit})", legible(name)) }
}

/// A name on one short line, with nothing that XML forbids or that a terminal would obey.
fn legible(name: &str) -> String {
    const MAX_LENGTH: usize = 48;
    let shown = |character: char| match character {
        _ if character.is_whitespace() => ' ',
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => '�',
        _ if character.is_control() => '�',
        _ => character,
    };
    let characters: Vec<char> = name.chars().map(shown).collect();
    if characters.len() <= MAX_LENGTH {
        return characters.into_iter().collect();
    }
    // The end tells a vector's parts apart.
    characters[..MAX_LENGTH - 9].iter().chain(&['…']).chain(&characters[characters.len() - 8..]).collect()
}

/// The pixels of a straight line, with both of its ends.
fn pixels_between(from: (i32, i32), to: (i32, i32)) -> impl Iterator<Item = (i32, i32)> {
    let count = (to.0 - from.0).abs().max((to.1 - from.1).abs()).max(1);
    let along =
        move |from: i32, to: i32, step: i32| from + (2 * (to - from) * step + count).div_euclid(2 * count);
    (0..=count).map(move |step| (along(from.0, to.0, step), along(from.1, to.1, step)))
}

fn find_column(columns: &[(Column, Option<Summary>)], name: &str) -> Result<usize, TableError> {
    let names: Vec<_> = columns.iter().map(|(column, _)| column.name.as_str()).collect();
    let Some(index) = names.iter().position(|known| *known == name) else {
        let hint = match nearest(name, names.iter().copied()) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("the columns are {}", listed(&names)),
        };
        return Err(TableError::columns(format!("there is no column `{name}` for `--x`"), hint));
    };
    let numberless = || TableError::columns(format!("`{name}` has no numbers"), "give `--x` another column");
    columns[index].1.map(|_| index).ok_or_else(numberless)
}
