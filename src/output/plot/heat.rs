//! Heat maps: numbers over a grid, as colours in a picture or as shades in a terminal.

use super::drawing::{Align, PlotDrawing, PlotMark, text_width};
use super::layout::{FAINT_INK, GRID, INK, LINE, MARGIN, NAME_SIZE, PageLayout, TICK_SIZE, WIDTH};
use super::{Plot, PlotAxis, legible};
use crate::lang::heap::format_number;

/// From dark to light, so that it reads in grey too, and without telling red from green.
const RAMP: [u32; 5] = [0x2b2a6b, 0x2f6a9e, 0x35a390, 0x9ccb5a, 0xf9e869];
const SHADES: [char; 5] = ['·', '░', '▒', '▓', '█'];
const HEIGHT: f64 = 400.0;
/// The room on the right for the scale of colours.
const SCALE_ROOM: f64 = 120.0;
const SCALE_BANDS: usize = 100;

pub struct HeatMap {
    pub x: HeatMapAxis,
    pub y: HeatMapAxis,
    pub fields: Vec<Field>,
}

/// The cells along one side are equally wide, whatever their values.
pub struct HeatMapAxis {
    name: String,
    labels: Vec<String>,
}

pub struct Field {
    pub title: String,
    /// Column by column, each from the bottom.
    pub values: Vec<Option<f64>>,
}

impl HeatMapAxis {
    pub fn new(name: &str, labels: impl Iterator<Item = String>) -> Self {
        Self { name: legible(name), labels: labels.map(|label| legible(&label)).collect() }
    }

    /// Evenly spaced labels, at most `room` of them, each with the middle of its cell, from 0 to 1.
    fn ticks(&self, room: usize) -> impl Iterator<Item = (f64, &str)> {
        let (count, all) = (self.labels.len(), self.labels.iter().enumerate());
        all.step_by(count.div_ceil(room.max(1)))
            .map(move |(cell, label)| ((cell as f64 + 0.5) / count as f64, &**label))
    }

    fn widest(&self) -> f64 {
        self.labels.iter().map(|label| text_width(label, TICK_SIZE)).fold(0.0, f64::max)
    }
}

impl Field {
    fn scale(&self, ticks: usize) -> PlotAxis {
        PlotAxis::new(self.values.iter().flatten().copied(), 0.0, ticks)
    }
}

impl HeatMap {
    fn cells(&self, page: &mut PageLayout, field: &Field, scale: &PlotAxis) {
        let (columns, rows) = (self.x.labels.len(), self.y.labels.len());
        let corner = |column: usize, row: usize| {
            [page.x(column as f64 / columns as f64), page.top + HEIGHT * (1.0 - row as f64 / rows as f64)]
                .map(f64::round)
        };
        let block = |(cell, value): (usize, &Option<f64>)| PlotMark::Block {
            corners: [corner(cell / rows, cell % rows + 1), corner(cell / rows + 1, cell % rows)],
            color: value.map_or(GRID, |value| colour(scale.place(value))),
        };
        let blocks: Vec<PlotMark> = field.values.iter().enumerate().map(block).collect();
        page.marks.extend(blocks);
    }
}

impl Plot for HeatMap {
    fn drawing(&self) -> PlotDrawing {
        let left = (MARGIN + LINE + self.y.widest() + 8.0).round();
        let mut page = PageLayout { marks: Vec::new(), left, right: WIDTH - SCALE_ROOM, top: MARGIN };
        for field in &self.fields {
            page.text(&field.title, [left, page.top + 6.0], Align::Start, NAME_SIZE, INK);
            page.top += LINE;
            let (scale, bottom, bar) = (field.scale(7), page.top + HEIGHT, page.right + 20.0);
            let y = |place: f64| bottom - place * HEIGHT;
            self.cells(&mut page, field, &scale);
            for band in 0..SCALE_BANDS {
                let [low, high] = [band, band + 1].map(|edge| edge as f64 / SCALE_BANDS as f64);
                let corners = [[bar, y(high)], [bar + 16.0, y(low)]];
                page.marks.push(PlotMark::Block { corners, color: colour(low.midpoint(high)) });
            }
            for (place, label) in &scale.ticks {
                page.text(label, [bar + 24.0, y(*place)], Align::Start, TICK_SIZE, FAINT_INK);
            }
            for (place, label) in self.y.ticks(14) {
                page.text(label, [left - 8.0, y(place)], Align::End, TICK_SIZE, FAINT_INK);
            }
            for (place, label) in self.x.ticks(((page.right - left) / (self.x.widest() + 20.0)) as usize) {
                page.text(label, [page.x(place), bottom + 16.0], Align::Middle, TICK_SIZE, FAINT_INK);
            }
            page.text(&self.y.name, [MARGIN + 4.0, y(0.5)], Align::Upright, NAME_SIZE, INK);
            page.text(&self.x.name, [page.x(0.5), bottom + 16.0 + LINE], Align::Middle, NAME_SIZE, INK);
            page.top = bottom + 16.0 + LINE + MARGIN;
        }
        page.into_drawing()
    }

    fn text(&self, width: usize, _has_colour: bool) -> String {
        let (columns, rows) = (self.x.labels.len(), self.y.labels.len());
        let gutter =
            self.y.labels.iter().chain([&self.y.name]).map(|label| label.chars().count()).max().unwrap_or(0);
        let room = width.saturating_sub(gutter + 2).max(20);
        let across = if columns > room { room } else { columns * (room / columns).min(8) };
        // Where there is no room for all, the first and the last are among those shown.
        let column_at = |place| {
            if columns > across { place * (columns - 1) / (across - 1) } else { place * columns / across }
        };
        let mut lines = Vec::new();
        for field in &self.fields {
            let (scale, numbers) = (field.scale(3), || field.values.iter().flatten().copied());
            let ends =
                [numbers().reduce(f64::min), numbers().reduce(f64::max)].map(Option::unwrap_or_default);
            let key = shortened(&ends).join(&format!(" {} ", String::from_iter(SHADES)));
            lines.push(format!("{:>gutter$}  {}: {key}", self.y.name, field.title));
            for row in (0..rows).rev() {
                let shade = |place: usize| match field.values[column_at(place) * rows + row] {
                    Some(value) => {
                        SHADES[((scale.place(value) * SHADES.len() as f64) as usize).min(SHADES.len() - 1)]
                    }
                    None => ' ',
                };
                lines.push(format!(
                    "{:>gutter$} ┤{}",
                    self.y.labels[row],
                    (0..across).map(shade).collect::<String>()
                ));
            }
            let (first, last) = (&self.x.labels[0], &self.x.labels[columns - 1]);
            let rest = across.saturating_sub(first.chars().count() + 1);
            lines.push(format!("{:gutter$}  {first} {last:>rest$}", ""));
            lines.push(format!("{:gutter$}  {:^across$}", "", self.x.name));
        }
        lines.iter().flat_map(|line| [line.trim_end(), "\n"]).collect()
    }
}

/// Each with four digits, or with as many more as it takes to tell neighbours apart.
pub fn shortened(numbers: &[f64]) -> Vec<String> {
    let with =
        |digits: usize| numbers.iter().map(move |n| format!("{n:.*e}", digits - 1).parse().unwrap_or(*n));
    let tells_apart = |digits: &usize| {
        let short: Vec<f64> = with(*digits).collect();
        short
            .windows(2)
            .zip(numbers.windows(2))
            .all(|(short, whole)| short[0] != short[1] || whole[0] == whole[1])
    };
    with((4..17).find(tells_apart).unwrap_or(17)).map(format_number).collect()
}

/// The ramp's colour at a place from 0 to 1.
fn colour(place: f64) -> u32 {
    let along = place * (RAMP.len() - 1) as f64;
    let stop = (along as usize).min(RAMP.len() - 2);
    let [from, to] = [RAMP[stop], RAMP[stop + 1]].map(u32::to_be_bytes);
    let share = along - stop as f64;
    u32::from_be_bytes(std::array::from_fn(|part| {
        (f64::from(from[part]) * (1.0 - share) + f64::from(to[part]) * share).round() as u8
    }))
}
