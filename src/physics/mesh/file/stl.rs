//! The triangles of an STL file, as text or binary.

use std::io::Cursor;

use glam::{DAffine3, Vec3};

use super::builder::{Builder, Piece, Vertex};
use super::{MeshError, as_text, bad_vertex, no_such_node};
use crate::physics::mesh::Corners;
use crate::physics::mesh::primitive::BaseColor;

pub(super) fn read(bytes: &[u8], builder: &mut Builder) -> Result<(), MeshError> {
    if let Some(name) = &builder.options.node {
        return Err(no_such_node(name, std::iter::empty()));
    }
    let mut piece = Piece::default();
    let triangles = triangles(bytes)?;
    builder.check_room(triangles.len())?;
    for corners in triangles {
        let keys = corners.map(|[x, y, z]| [x, y, z, 0.0].map(f32::to_bits));
        piece.add_triangle(keys, |key| Ok(Vertex::at(Vec3::from_slice(&key.map(f32::from_bits)))))?;
    }
    builder.add(&piece.finish(), &BaseColor::default(), &[DAffine3::IDENTITY])
}

fn triangles(bytes: &[u8]) -> Result<Vec<Corners>, String> {
    const HEADER: usize = 84;
    const TRIANGLE: u64 = 50;
    // Many binary files begin with "solid" as text files do, so the length decides.
    let count = bytes.get(HEADER - 4..).and_then(<[u8]>::first_chunk).map(|count| u32::from_le_bytes(*count));
    let fits_count =
        count.is_some_and(|count| HEADER as u64 + TRIANGLE * u64::from(count) == bytes.len() as u64);
    match if fits_count { None } else { as_text(bytes) } {
        Some(text) => text_triangles(&text),
        None => binary_triangles(bytes),
    }
}

fn binary_triangles(bytes: &[u8]) -> Result<Vec<Corners>, String> {
    // The reader would take a header that begins with "solid" for text.
    let mut bytes = Cursor::new([&[0], &bytes[1..]].concat());
    let triangles = stl_io::create_stl_reader(&mut bytes)
        .and_then(|reader| reader.map(|triangle| Ok(triangle?.vertices.map(Into::into))).collect());
    triangles.map_err(|_| "it ends too soon, or is not in the STL format".into())
}

/// `stl_io` would stop after the first of several solids, and refuses one with no name.
fn text_triangles(text: &str) -> Result<Vec<Corners>, String> {
    let (mut triangles, mut corners, mut is_open) = (Vec::new(), Vec::new(), false);
    for (number, line) in (1..).zip(text.to_ascii_lowercase().lines()) {
        let mut words = line.split_whitespace();
        match words.next() {
            Some("solid") => is_open = true,
            Some("endsolid") if corners.is_empty() => is_open = false,
            Some("vertex") if is_open => {
                let parts: Option<Vec<f32>> = words.map(|word| word.parse().ok()).collect();
                let corner = parts.and_then(|parts| <[f32; 3]>::try_from(parts).ok());
                corners.push(corner.ok_or_else(|| bad_vertex(number))?);
            }
            Some("endloop") => {
                let triangle = Corners::try_from(std::mem::take(&mut corners));
                triangles
                    .push(triangle.map_err(|_| format!("line {number} ends a facet that is no triangle"))?);
            }
            Some("facet" | "outer" | "endfacet") | None => {}
            Some(_) => return Err(format!("line {number} is not in the STL format")),
        }
    }
    if is_open { Err("it ends too soon".into()) } else { Ok(triangles) }
}
