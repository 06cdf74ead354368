//! Plots. A [`Chart`] is curves in panels, and a [`HeatMap`] is numbers over a grid. Each becomes text for a
//! terminal, or a drawing, which becomes SVG or PNG.

mod axis;
mod braille;
mod columns;
mod curve;
mod drawing;
mod heat;
mod layout;

use axis::PlotAxis;
pub use curve::PlotCurve;
use drawing::PlotDrawing;
pub use heat::{Field, HeatMap, HeatMapAxis, shortened};

use crate::lang::units::Dimension;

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

impl Plot for Chart {
    fn drawing(&self) -> PlotDrawing {
        self.laid_out()
    }

    fn text(&self, width: usize, has_colour: bool) -> String {
        self.in_dots(width, has_colour)
    }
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
