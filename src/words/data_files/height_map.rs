//! Terrain from the brightness of a PNG image.

use std::io::Cursor;

use png::{BitDepth, Decoder, DecodingError, Transformations};

use crate::lang::wording::grouped;
use crate::words::prelude::*;

/// The side of the largest square image. A file of a few kilobytes can unpack to gigabytes, so the header decides.
const MAX_SIDE: u64 = 4097;

/// The most memory that a pixel takes on its way to a shape: unpacked, as a height, and in the shape.
const BYTES_PER_PIXEL: usize = 36;

/// The weights of red, green and blue in luma (Rec. 709), in ten-thousandths.
const LUMA: [u32; 3] = [2126, 7152, 722];

/// The rows of the image from its top, with 0 for black and `height` for white.
pub fn read(heap: &Heap, file: Arg, name: &str, bytes: &[u8], height: f64) -> Result<Vec<Vec<f64>>> {
    if !bytes.starts_with(b"\x89PNG") {
        let hint =
            "save it as a grey PNG; for a table of heights, write `(heightfield (read-data file) [w d])`";
        return Err(file.error(format!("`{name}` is not a PNG image")).hint(hint));
    }
    let damaged = |error: DecodingError| {
        let cause =
            if let DecodingError::IoError(_) = error { "it ends too soon".into() } else { error.to_string() };
        file.error(format!("`{name}` is damaged: {cause}")).hint("export the image again")
    };
    heap.meter.charge(bytes.len())?;
    let mut decoder = Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let (columns, rows) = decoder.read_header_info().map_err(damaged)?.size();
    let pixels = u64::from(columns) * u64::from(rows);
    let size = format!("{} by {} pixels", grouped(columns.into()), grouped(rows.into()));
    if pixels > MAX_SIDE * MAX_SIDE {
        let hint = format!("scale it down to as many pixels as {0} by {0} at most", grouped(MAX_SIDE));
        return Err(file.error(format!("`{name}` is too large for terrain, at {size}")).hint(hint));
    }
    if columns.min(rows) < 2 {
        let fault = file.error(format!("`{name}` is too small for terrain, at {size}"));
        return Err(fault.hint("each pixel is a corner of the grid, so it needs at least 2 by 2"));
    }
    heap.reserve(BYTES_PER_PIXEL * pixels as usize)?;
    heap.meter.charge(pixels as usize)?;

    let mut reader = decoder.read_info().map_err(damaged)?;
    let mut samples = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let frame = reader.next_frame(&mut samples).map_err(damaged)?;
    let (depth, channels) =
        (if frame.bit_depth == BitDepth::Sixteen { 2 } else { 1 }, frame.color_type.samples());
    let white = f64::from((1_u32 << (8 * depth)) - 1) * 10_000.0;
    let level = |sample: &[u8]| sample.iter().fold(0, |level, byte| (level << 8) | u32::from(*byte));
    let height_of = |pixel: &[u8]| {
        let luma: u32 = match channels {
            1 | 2 => 10_000 * level(&pixel[..depth]),
            _ => pixel.chunks(depth).zip(LUMA).map(|(sample, weight)| weight * level(sample)).sum(),
        };
        f64::from(luma) / white * height
    };
    let lines = samples[..frame.buffer_size()].chunks(frame.line_size);
    Ok(lines.map(|line| line.chunks(depth * channels).map(height_of).collect()).collect())
}
