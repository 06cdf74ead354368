//! A picture as a list of lines, dots, blocks and texts, which Plotters' backends render as SVG or PNG.
//!
//! Plotters' own charts are not used. Their legends cover the data, and in a bitmap their wide lines overshoot at
//! sharp turns, so that a plot of impacts shows peaks that are not there.

use std::io;
use std::sync::Once;

use plotters::prelude::{BitMapBackend, DrawingBackend, SVGBackend};
use plotters::style::text_anchor::{HPos, Pos, VPos};
use plotters::style::{Color, FontStyle, FontTransform, IntoFont, RGBColor, register_font};

const FONT: &str = "DejaVu Sans, Verdana, sans-serif";
/// Plotters sizes a font by the height of its line, which is this many ems.
const LINE_HEIGHT: f64 = 1.24;
/// Plotters takes whole coordinates, so each format is drawn this many times too large.
const SVG_SCALE: u32 = 10;
const PNG_SCALE: u32 = 4;
/// A PNG has this many pixels to each of the drawing's, to be sharp on a dense screen.
const PNG_DENSITY: u32 = 2;

/// In pixels, from the top left.
pub type PixelPoint = [f64; 2];

/// Colours are `0xRRGGBB`.
pub enum PlotMark {
    Line { points: Vec<PixelPoint>, width: f64, color: u32 },
    Dot { at: PixelPoint, radius: f64, color: u32 },
    Block { corners: [PixelPoint; 2], color: u32 },
    Text { text: String, at: PixelPoint, align: Align, size: f64, color: u32 },
}

/// Which part of a text is anchored at its point. It is always centred vertically.
#[derive(Clone, Copy)]
pub enum Align {
    Start,
    Middle,
    End,
    /// The middle, with the text running upwards.
    Upright,
}

pub struct PlotDrawing {
    pub size: [u32; 2],
    /// From back to front.
    pub marks: Vec<PlotMark>,
}

impl PlotDrawing {
    pub fn svg(&self) -> io::Result<Vec<u8>> {
        let (mut svg, [width, height]) = (String::new(), self.size);
        let large = (width * SVG_SCALE, height * SVG_SCALE);
        self.draw(SVGBackend::with_string(&mut svg, large), SVG_SCALE)?;
        let size = |(width, height)| format!(r#"width="{width}" height="{height}""#);
        let shown = size((width, height)) + r#" stroke-linejoin="round" stroke-linecap="round""#;
        Ok(svg.replacen(&size(large), &shown, 1).into_bytes())
    }

    pub fn png(&self) -> io::Result<Vec<u8>> {
        let [width, height] = self.size.map(|side| side * PNG_SCALE);
        let mut large = vec![0; width as usize * height as usize * 3];
        self.draw(BitMapBackend::with_buffer(&mut large, (width, height)), PNG_SCALE)?;
        let (mut file, [width, height]) = (Vec::new(), self.size.map(|side| side * PNG_DENSITY));
        let mut encoder = png::Encoder::new(&mut file, width, height);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&halved(&large, width as usize))?;
        writer.finish()?;
        Ok(file)
    }

    fn draw<B: DrawingBackend>(&self, mut backend: B, scale: u32) -> io::Result<()> {
        let is_bitmap = scale == PNG_SCALE;
        let scaled = |length: f64| (length * f64::from(scale)).round();
        let pixel = |&[x, y]: &PixelPoint| (scaled(x) as i32, scaled(y) as i32);
        let mut draw = |mark: &PlotMark| match mark {
            PlotMark::Line { points, width, color } => {
                let mut path: Vec<_> = points.iter().map(pixel).collect();
                path.dedup();
                if !is_bitmap {
                    return backend.draw_path(path, &rgb(*color).stroke_width(scaled(*width) as u32));
                }
                // A disc is stamped along the line, which gives round joins.
                let (pen, color) = (round_pen(scaled(*width)), rgb(*color).to_backend_color());
                let centers = path.windows(2).flat_map(|pair| super::pixels_between(pair[0], pair[1]));
                let mut pixels = centers.flat_map(|(x, y)| pen.iter().map(move |(dx, dy)| (x + dx, y + dy)));
                pixels.try_for_each(|pixel| backend.draw_pixel(pixel, color))
            }
            PlotMark::Dot { at, radius, color } => {
                backend.draw_circle(pixel(at), scaled(*radius) as u32, &rgb(*color).filled(), true)
            }
            PlotMark::Block { corners: [from, to], color } => {
                backend.draw_rect(pixel(from), pixel(to), &rgb(*color).filled(), true)
            }
            PlotMark::Text { text, at, align, size, color } => {
                let (along, turn) = match align {
                    Align::Start => (HPos::Left, FontTransform::None),
                    Align::Middle => (HPos::Center, FontTransform::None),
                    Align::End => (HPos::Right, FontTransform::None),
                    Align::Upright => (HPos::Center, FontTransform::Rotate270),
                };
                let style = font(scaled(*size)).transform(turn).color(&rgb(*color));
                // Plotters centres a bitmap's text higher than an SVG's.
                let drop = if is_bitmap { (scaled(*size) * 0.23) as i32 } else { 0 };
                let (x, y) = pixel(at);
                let at = if matches!(align, Align::Upright) { (x + drop, y) } else { (x, y + drop) };
                backend.draw_text(text, &style.pos(Pos::new(along, VPos::Center)), at)
            }
        };
        let drawn = self.marks.iter().try_for_each(&mut draw);
        drawn.and_then(|()| backend.present()).map_err(|error| io::Error::other(error.to_string()))
    }
}

pub fn text_width(text: &str, size: f64) -> f64 {
    // Measured large, since the answer is a whole number.
    font(size * 10.0).box_size(text).map_or(0.0, |(width, _)| f64::from(width) / 10.0)
}

fn font(size: f64) -> plotters::style::FontDesc<'static> {
    static REGISTERED: Once = Once::new();
    REGISTERED.call_once(|| {
        let registered = register_font(FONT, FontStyle::Normal, dejavu::sans::regular());
        assert!(registered.is_ok(), "the built-in font is sound");
    });
    (FONT, size * LINE_HEIGHT).into_font()
}

fn rgb(color: u32) -> RGBColor {
    let [_, red, green, blue] = color.to_be_bytes();
    RGBColor(red, green, blue)
}

/// The pixels of a disc, as offsets from its centre.
fn round_pen(width: f64) -> Vec<(i32, i32)> {
    let side = width as i32;
    let off = |index: i32| f64::from(index) + 0.5 - width / 2.0;
    let square = (0..side).flat_map(|x| (0..side).map(move |y| (x, y)));
    let disc = square.filter(|&(x, y)| libm::hypot(off(x), off(y)) <= width / 2.0);
    disc.map(|(x, y)| (x - side / 2, y - side / 2)).collect()
}

/// Anti-aliases by averaging each 2×2 block of pixels. `width` is that of the result.
fn halved(large: &[u8], width: usize) -> Vec<u8> {
    const _: () = assert!(PNG_SCALE == 2 * PNG_DENSITY);
    let (line, mut small) = (width * 6, Vec::with_capacity(large.len() / 4));
    for lines in large.chunks_exact(2 * line) {
        for (a, b) in lines[..line].chunks_exact(6).zip(lines[line..].chunks_exact(6)) {
            let mean =
                |i: usize| ((a[i] as u16 + a[i + 3] as u16 + b[i] as u16 + b[i + 3] as u16 + 2) / 4) as u8;
            small.extend_from_slice(&[mean(0), mean(1), mean(2)]);
        }
    }
    small
}
