//! Triangle meshes, read from the bytes of OBJ and STL files. Each reader gives a triangle soup, whose equal vertices
//! are then welded, so that the mesh has a topology to repair and to measure a volume by.

mod obj;
mod repair;
#[cfg(test)]
mod tests;
mod topology;

use std::io::Cursor;

use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub(super) use self::topology::MeshBvh;
use self::topology::{edges, undirected};
use super::invalid::{InvalidField, Violation};
use crate::encoding::decode_lossy;

/// Triangles that share their vertices.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mesh {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

type Corners = [[f32; 3]; 3];

impl Mesh {
    /// The extension of `file_name` gives the format.
    pub fn read(file_name: &str, bytes: &[u8]) -> Result<Self, InvalidField> {
        let extension = file_name.rsplit_once('.').map(|(_, end)| end.to_ascii_lowercase());
        let corners = match extension.as_deref() {
            Some("obj") => obj::read(bytes),
            Some("stl") => read_stl(bytes),
            _ => return Err(Violation::UnknownMeshFormat.of("file")),
        };
        corners.and_then(Self::weld).map_err(|reason| Violation::BadMesh(reason).of("file"))
    }

    /// Merges equal vertices, drops the triangles that have no area, and repairs what is left.
    fn weld(triangles: Vec<Corners>) -> Result<Self, String> {
        let mut mesh = Self::default();
        let mut known = FxHashMap::default();
        for corners in triangles {
            let [a, b, c] = corners.map(|corner| Vec3::from(corner).as_dvec3());
            if !(a + b + c).is_finite() {
                return Err("a vertex is not a finite number".into());
            }
            if (b - a).cross(c - a) == DVec3::ZERO {
                continue;
            }
            let triangle = corners.map(|corner| {
                *known.entry(corner.map(|part| (part + 0.0).to_bits())).or_insert_with(|| {
                    mesh.vertices.push(corner.into());
                    mesh.vertices.len() as u32 - 1
                })
            });
            mesh.triangles.push(triangle);
        }
        mesh.repair();
        if mesh.triangles.is_empty() { Err("it has no triangles".into()) } else { Ok(mesh) }
    }

    pub(super) fn scaled_vertices(&self, scale: DVec3) -> Vec<DVec3> {
        self.vertices.iter().map(|vertex| vertex.as_dvec3() * scale).collect()
    }
}

/// `None` for binary data. Only comments and names can be other than ASCII, and neither is kept, so bytes that
/// are not UTF-8 do no harm.
fn as_text(bytes: &[u8]) -> Option<String> {
    let (text, _) = decode_lossy(bytes);
    (!text.contains('\0')).then(|| text.replace("\r\n", "\n").replace('\r', "\n"))
}

fn bad_vertex(line: usize) -> String {
    format!("line {line} needs three numbers, written as in `-1.5`")
}

fn read_stl(bytes: &[u8]) -> Result<Vec<Corners>, String> {
    const HEADER: usize = 84;
    const TRIANGLE: u64 = 50;
    // Many binary files begin with "solid" as text files do, so the length decides.
    let count = bytes.get(HEADER - 4..).and_then(<[u8]>::first_chunk).map(|count| u32::from_le_bytes(*count));
    let fits_count =
        count.is_some_and(|count| HEADER as u64 + TRIANGLE * u64::from(count) == bytes.len() as u64);
    match if fits_count { None } else { as_text(bytes) } {
        Some(text) => read_text_stl(&text),
        None => read_binary_stl(bytes),
    }
}

fn read_binary_stl(bytes: &[u8]) -> Result<Vec<Corners>, String> {
    // The reader would take a header that begins with "solid" for text.
    let mut bytes = Cursor::new([&[0], &bytes[1..]].concat());
    let triangles = stl_io::create_stl_reader(&mut bytes)
        .and_then(|reader| reader.map(|triangle| Ok(triangle?.vertices.map(Into::into))).collect());
    triangles.map_err(|_| "it ends too soon, or is not in the STL format".into())
}

/// `stl_io` would stop after the first of several solids, and refuses one with no name.
fn read_text_stl(text: &str) -> Result<Vec<Corners>, String> {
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
