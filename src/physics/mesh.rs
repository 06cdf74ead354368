//! Triangle meshes, read from the bytes of OBJ and STL files.

use std::io::Cursor;

use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tobj::LoadError;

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

    pub(super) fn scaled_vertices(&self, scale: DVec3) -> Vec<DVec3> {
        self.vertices.iter().map(|vertex| vertex.as_dvec3() * scale).collect()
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

/// `None` for binary data. Only comments and names can be other than ASCII, and neither is kept, so bytes that
/// are not UTF-8 do no harm.
fn as_text(bytes: &[u8]) -> Option<String> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    (!text.contains('\0')).then(|| text.replace("\r\n", "\n").replace('\r', "\n"))
}

fn bad_vertex(line: usize) -> String {
    format!("line {line} needs three numbers, written as in `-1.5`")
}

fn read_obj(bytes: &[u8]) -> Result<Vec<Corners>, String> {
    let text = as_text(bytes).ok_or("it holds binary data, and OBJ is text")?;
    let options = tobj::LoadOptions {
        triangulate: true,
        ignore_points: true,
        ignore_lines: true,
        ..Default::default()
    };
    let mut unread = text.as_bytes();
    let loaded = tobj::load_obj_buf(&mut unread, &options, |_| Ok(Default::default()));
    let (models, _) = loaded.map_err(|error| {
        let line = text[..text.len() - unread.len()].lines().count();
        match error {
            LoadError::PositionParseError | LoadError::NormalParseError => bad_vertex(line),
            LoadError::TexcoordParseError | LoadError::FaceParseError => {
                format!("line {line} is not in the OBJ format")
            }
            error => error.to_string(),
        }
    })?;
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

#[cfg(test)]
mod tests {
    use super::*;

    const OBJ: &str = "v 0 0 0\nv 1.5 0 0\nv 0 1 0\nf 1 2 3\n";
    const STL: &str = "solid part\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1.5 0 0\nvertex 0 1 0\n\
        endloop\nendfacet\nendsolid part\n";

    fn utf16(text: &str) -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
    }

    #[test]
    fn text_reads_alike_however_it_was_saved() {
        let triangle =
            Mesh { vertices: vec![Vec3::ZERO, Vec3::X * 1.5, Vec3::Y], triangles: vec![[0, 1, 2]] };
        for (name, bytes) in [
            ("a.obj", utf16(OBJ)),
            ("a.obj", format!("\u{feff}{OBJ}").into()),
            ("a.stl", utf16(STL)),
            ("a.stl", STL.to_uppercase().into()),
            ("a.stl", STL.replace(" part", "").into()),
            ("a.stl", format!("\n  {STL}").into()),
            ("a.stl", STL.replace("normal 0 0 1", "normal nan nan nan").into()),
            ("a.stl", [b"solid caf\xe9", &STL.as_bytes()[5..]].concat()),
        ] {
            assert_eq!(Mesh::read(name, &bytes).unwrap(), triangle, "{}", String::from_utf8_lossy(&bytes));
        }
    }

    #[test]
    fn every_solid_of_a_file_counts() {
        let two = STL.to_owned() + &STL.replace("1.5", "-2");
        assert_eq!(Mesh::read("a.stl", two.as_bytes()).unwrap().triangles, [[0, 1, 2], [0, 3, 2]]);
    }

    #[test]
    fn a_refusal_names_its_cause() {
        for (name, text, cause) in [
            ("a.obj", OBJ.replace('.', ",").replace('\n', "\r\n"), "line 2 needs three numbers"),
            ("a.obj", OBJ.replace("f 1", "f x"), "line 4 is not in the OBJ format"),
            ("a.obj", "glTF\0".into(), "it holds binary data"),
            ("a.stl", STL.replace('.', ","), "line 5 needs three numbers"),
            ("a.stl", STL.replace("vertex 0 1 0\n", ""), "line 6 ends a facet that is no triangle"),
            ("a.stl", STL.replace("endsolid part", ""), "it ends too soon"),
            ("a.stl", OBJ.into(), "line 1 is not in the STL format"),
        ] {
            let problem = Mesh::read(name, text.as_bytes()).unwrap_err().problem;
            assert!(matches!(&problem, Problem::BadMesh(reason) if reason.starts_with(cause)), "{problem:?}");
        }
    }
}
