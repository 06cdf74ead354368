//! Triangle meshes, read from the bytes of OBJ and STL files.

use std::io::Cursor;

use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::invalid::{Invalid, Problem};

/// Triangles that share their vertices.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mesh {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

type Corners = [[f32; 3]; 3];

impl Mesh {
    /// Reads a file, whose format the end of `file_name` tells.
    pub fn read(file_name: &str, bytes: &[u8]) -> Result<Self, Invalid> {
        let extension = file_name.rsplit_once('.').map(|(_, end)| end.to_ascii_lowercase());
        let corners = match extension.as_deref() {
            Some("obj") => read_obj(bytes),
            Some("stl") => read_stl(bytes),
            _ => return Err(Problem::UnknownMeshFormat.of("file")),
        };
        corners.and_then(Self::weld).map_err(|reason| Problem::BadMesh(reason).of("file"))
    }

    /// Merges equal vertices, and drops the triangles that have no area.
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
        if mesh.triangles.is_empty() { Err("it has no triangles".into()) } else { Ok(mesh) }
    }

    /// Whether it encloses a volume: every edge is run along as often one way as the other.
    pub(super) fn is_closed(&self) -> bool {
        let mut balance: FxHashMap<(u32, u32), i32> = FxHashMap::default();
        for &[a, b, c] in &self.triangles {
            for (from, to) in [(a, b), (b, c), (c, a)] {
                *balance.entry((from.min(to), from.max(to))).or_default() += if from < to { 1 } else { -1 };
            }
        }
        balance.values().all(|&count| count == 0)
    }
}

fn read_obj(bytes: &[u8]) -> Result<Vec<Corners>, String> {
    // Only comments and names can be other than ASCII, and neither is kept.
    let text = String::from_utf8_lossy(bytes).replace('\r', "\n");
    let options = tobj::LoadOptions {
        triangulate: true,
        ignore_points: true,
        ignore_lines: true,
        ..Default::default()
    };
    let mut reader = text.trim_start_matches('\u{feff}').as_bytes();
    let (models, _) = tobj::load_obj_buf(&mut reader, &options, |_| Ok(Default::default()))
        .map_err(|error| error.to_string())?;
    let mut triangles = Vec::new();
    for model in models {
        let (positions, _) = model.mesh.positions.as_chunks::<3>();
        for face in model.mesh.indices.as_chunks::<3>().0 {
            let [Some(a), Some(b), Some(c)] = face.map(|index| positions.get(index as usize).copied()) else {
                return Err("a face names a vertex that is not there".into());
            };
            triangles.push([a, b, c]);
        }
    }
    Ok(triangles)
}

fn read_stl(bytes: &[u8]) -> Result<Vec<Corners>, String> {
    const HEADER: usize = 84;
    const TRIANGLE: u64 = 50;
    // Many binary files begin with "solid" as text files do, so the length decides.
    let count = bytes.get(HEADER - 4..).and_then(<[u8]>::first_chunk).map(|count| u32::from_le_bytes(*count));
    let mut bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).to_vec();
    if count.is_some_and(|count| HEADER as u64 + TRIANGLE * u64::from(count) == bytes.len() as u64) {
        bytes[0] = 0;
    } else if bytes.starts_with(b"solid ") && !bytes.contains(&b'\n') {
        // The reader does not take a carriage return alone for the end of a line.
        bytes.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }
    let describe = |error: std::io::Error| match error.kind() {
        std::io::ErrorKind::UnexpectedEof => "it ends too soon".to_string(),
        _ => "it is not in the STL format".to_string(),
    };
    stl_io::create_stl_reader(&mut Cursor::new(bytes))
        .map_err(describe)?
        .map(|triangle| triangle.map(|triangle| triangle.vertices.map(Into::into)).map_err(describe))
        .collect()
}
