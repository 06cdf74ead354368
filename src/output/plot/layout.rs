//! Where each part of a chart goes in a picture.

use super::drawing::{Align, PixelPoint, PlotDrawing, PlotMark, text_width};
use super::{Chart, Plot, PlotAxis, PlotCurve};

pub const WIDTH: f64 = 880.0;
pub const MARGIN: f64 = 24.0;
/// The height of a line of text, with the space around it.
pub const LINE: f64 = 22.0;
pub const TICK_SIZE: f64 = 11.5;
pub const NAME_SIZE: f64 = 12.5;

const PAPER: u32 = 0xffffff;
pub const GRID: u32 = 0xe9ecf0;
const RULE: u32 = 0xb6bdc8;
pub const FAINT_INK: u32 = 0x687180;
pub const INK: u32 = 0x2a303b;
const PALETTE: [u32; 12] = [
    0x3f76c4, 0xdd6b4f, 0x35997f, 0xd69c2f, 0x8a6cc4, 0xcc6699, 0x45a9c6, 0x82a644, 0x96694f, 0x2b4470,
    0x9c3644, 0x8b94a1,
];

impl Plot for Chart {
    fn drawing(&self) -> PlotDrawing {
        let (height, ticks) = match self.panels.len() {
            1 => (380.0, 7),
            2 => (220.0, 5),
            _ => (150.0, 4),
        };
        let y_axes: Vec<_> = self.panels.iter().map(|panel| panel.y_axis(0.05, ticks)).collect();
        let labels =
            y_axes.iter().flat_map(|axis| &axis.ticks).map(|(_, label)| text_width(label, TICK_SIZE));
        let left = (MARGIN + LINE + labels.fold(0.0, f64::max) + 8.0).round();
        let x_axis = self.x_axis(if self.x_axis(9).longest_label() > 7 { 4 } else { 9 });
        let mut page = PageLayout { marks: Vec::new(), left, right: WIDTH - 1.5 * MARGIN, top: MARGIN };
        for ((panel, curves), y_axis) in self.numbered().zip(&y_axes) {
            page.legend(&curves);
            page.text(&panel.unit, [MARGIN + 4.0, page.top + height / 2.0], Align::Upright, NAME_SIZE, INK);
            page.panel(&curves, &x_axis, y_axis, height);
        }
        for (place, label) in &x_axis.ticks {
            page.text(label, [page.x(*place), page.top], Align::Middle, TICK_SIZE, FAINT_INK);
        }
        page.text(&self.x_label, [page.x(0.5), page.top + LINE], Align::Middle, NAME_SIZE, INK);
        page.top += LINE + MARGIN;
        page.into_drawing()
    }

    fn text(&self, width: usize, has_colour: bool) -> String {
        self.in_braille(width, has_colour)
    }
}

/// A drawing that is being laid out, from the top down.
pub struct PageLayout {
    pub marks: Vec<PlotMark>,
    /// The sides of the panels.
    pub left: f64,
    pub right: f64,
    /// Where the next part goes.
    pub top: f64,
}

impl PageLayout {
    /// The drawing ends where the next part would go.
    pub fn into_drawing(mut self) -> PlotDrawing {
        let size = [WIDTH, self.top];
        self.marks.insert(0, PlotMark::Block { corners: [[0.0; 2], size], color: PAPER });
        PlotDrawing { size: size.map(|side| side as u32), marks: self.marks }
    }

    pub fn x(&self, place: f64) -> f64 {
        self.left + place * (self.right - self.left)
    }

    pub fn text(&mut self, text: &str, at: PixelPoint, align: Align, size: f64, color: u32) {
        self.marks.push(PlotMark::Text { text: text.into(), at, align, size, color });
    }

    fn line(&mut self, points: impl Into<Vec<PixelPoint>>, width: f64, color: u32) {
        self.marks.push(PlotMark::Line { points: points.into(), width, color });
    }

    fn legend(&mut self, curves: &[(usize, &PlotCurve)]) {
        let mut x = self.left;
        for (number, curve) in curves {
            let width = 22.0 + text_width(&curve.name, NAME_SIZE);
            if x > self.left && x + width > self.right {
                (x, self.top) = (self.left, self.top + LINE);
            }
            let y = self.top + 6.0;
            self.line([[x + 1.0, y], [x + 15.0, y]], 3.0, PALETTE[number % PALETTE.len()]);
            self.text(&curve.name, [x + 22.0, y], Align::Start, NAME_SIZE, INK);
            x += width + 20.0;
        }
        self.top += LINE;
    }

    fn panel(&mut self, curves: &[(usize, &PlotCurve)], x_axis: &PlotAxis, y_axis: &PlotAxis, height: f64) {
        let (left, right, top, bottom) = (self.left, self.right, self.top, self.top + height);
        for (place, _) in &x_axis.ticks {
            self.line([[self.x(*place), top], [self.x(*place), bottom]], 1.0, GRID);
        }
        for (place, label) in &y_axis.ticks {
            let y = bottom - place * height;
            self.line([[left, y], [right, y]], 1.0, if label == "0" { RULE } else { GRID });
            self.text(label, [left - 8.0, y], Align::End, TICK_SIZE, FAINT_INK);
        }
        self.line([[left, bottom], [right, bottom]], 1.0, RULE);
        for (number, curve) in curves {
            let color = PALETTE[number % PALETTE.len()];
            for stroke in curve.strokes() {
                let place = |[x, y]: [f64; 2]| [self.x(x_axis.place(x)), bottom - y_axis.place(y) * height];
                let points: Vec<_> = stroke.map(place).collect();
                let at = points[0];
                match points.iter().all(|[x, y]| (x - at[0]).abs() + (y - at[1]).abs() < 1.0) {
                    true => self.marks.push(PlotMark::Dot { at, radius: 2.0, color }),
                    false => self.line(points, 1.75, color),
                }
            }
        }
        self.top = bottom + 16.0;
    }
}
