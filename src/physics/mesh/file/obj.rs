//! The polygons of a Wavefront OBJ file.
//!
//! Only `v` and `f` statements bear on a shape, so a mistake in any other refuses nothing. Readers that model the whole
//! format refuse files over such things as a nameless material, and triangulate concave faces as fans.

use std::ops::Range;

use glam::{DAffine3, Vec2, Vec3};

use super::builder::{Builder, Piece, Vertex, VertexKey};
use super::mtl::Materials;
use super::polygon::triangulate;
use super::{MeshError, as_text, bad_vertex, no_such_node, srgb_to_linear};

/// An index that names nothing.
const NONE: u32 = u32::MAX;

#[derive(Default)]
struct Statements<'a> {
    positions: Vec<Vec3>,
    colors: Vec<Vec3>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    /// The indices of a position, a texture coordinate and a normal.
    corners: Vec<VertexKey>,
    faces: Vec<Face>,
    /// What follows each `mtllib`, each `usemtl`, and each `o` or `g`.
    libraries: Vec<&'a str>,
    materials: Vec<&'a str>,
    names: Vec<&'a str>,
}

struct Face {
    line: usize,
    corners: Range<usize>,
    /// How many `usemtl` statements precede it.
    material: usize,
    has_normals: bool,
}

pub(super) fn read(bytes: &[u8], builder: &mut Builder) -> Result<(), MeshError> {
    let text = as_text(bytes).ok_or("it holds binary data, and OBJ is text")?;
    let wanted = builder.options.node.as_deref();
    let file = Statements::parse(&text, wanted)?;
    if let Some(wanted) = wanted.filter(|wanted| !file.names.iter().any(|name| is_named(name, wanted))) {
        return Err(no_such_node(wanted, file.names.iter().copied()));
    }
    builder.check_room(file.faces.iter().map(|face| face.corners.len().saturating_sub(2)).sum())?;

    let has_materials = !builder.options.skip_materials && !file.materials.is_empty();
    let mut materials = Materials::read(if has_materials { &file.libraries } else { &[] }, builder);
    let has_colors = !builder.options.skip_materials && file.colors.len() == file.positions.len();
    let has_uvs = !builder.options.skip_materials && !file.uvs.is_empty();
    let (mut polygon, mut triangles) = (Vec::new(), Vec::new());
    for run in file.faces.chunk_by(|a, b| (a.material, a.has_normals) == (b.material, b.has_normals)) {
        let name = run[0].material.checked_sub(1).map(|index| file.materials[index]);
        let (material, uv_transform) = materials.get(name, builder);
        let uv_at = |index: u32| file.uvs.get(index as usize).copied().unwrap_or_default();
        let vertex = |[position, uv, normal, _]: VertexKey| {
            Ok(Vertex {
                position: file.positions[position as usize],
                normal: file.normals.get(normal as usize).copied(),
                uv: has_uvs.then(|| uv_transform.transform_point2(uv_at(uv))),
                color: has_colors.then(|| srgb_to_linear(file.colors[position as usize])),
            })
        };
        let mut piece = Piece::default();
        for face in run {
            let corners = &file.corners[face.corners.clone()];
            polygon.clear();
            polygon
                .extend(corners.iter().map_while(|corner| file.positions.get(corner[0] as usize).copied()));
            if polygon.len() < corners.len() {
                return Err(format!("line {} names a vertex that is not there", face.line).into());
            }
            triangulate(&polygon, &[], &mut triangles);
            for triangle in &triangles {
                piece.add_triangle(triangle.map(|index| corners[index]), vertex)?;
            }
        }
        builder.add(&piece.finish(), &material, &[DAffine3::IDENTITY])?;
    }
    Ok(())
}

impl<'a> Statements<'a> {
    /// Keeps only the faces of the object or group that is `wanted`, if one is.
    fn parse(text: &'a str, wanted: Option<&str>) -> Result<Self, String> {
        let (mut file, mut words) = (Self::default(), Vec::new());
        let (mut is_in_object, mut is_in_group) = (wanted.is_none(), false);
        let is_wanted = |names: &str| wanted.is_none_or(|wanted| is_named(names, wanted));
        let mut lines = (1..).zip(text.lines());
        while let Some((number, whole)) = lines.next() {
            let mut line = without_comment(whole);
            words.clear();
            // A backslash continues a statement, but may also end the Windows path of a material.
            while let Some(start) = line.strip_suffix('\\') {
                words.extend(start.split_whitespace());
                let goes_on = matches!(words.first(), Some(&("v" | "f")));
                line = if goes_on { lines.next().map_or("", |(_, next)| without_comment(next)) } else { "" };
            }
            words.extend(line.split_whitespace());
            // Names may have spaces in them, and 3ds Max writes such as `Material #25`.
            let rest = || after_keyword(whole);
            match words[..] {
                ["v", ref parts @ ..] => {
                    file.positions.push(vector(parts).ok_or_else(|| bad_vertex(number))?);
                    // A weight or a colour may follow the position.
                    file.colors.extend(vector(&parts[3..]));
                }
                ["vt", ref parts @ ..] => {
                    let part =
                        |index: usize| parts.get(index).and_then(|part| part.parse().ok()).unwrap_or(0.0);
                    file.uvs.push(Vec2::new(part(0), part(1)));
                }
                ["vn", ref parts @ ..] => file.normals.push(vector(parts).unwrap_or_default()),
                ["f" | "fo", ref corners @ ..] if is_in_object || is_in_group => {
                    let start = file.corners.len();
                    for word in corners {
                        let corner = file
                            .corner(word)
                            .ok_or_else(|| format!("line {number} is not in the OBJ format"))?;
                        file.corners.push(corner);
                    }
                    let has_normals = file.corners[start..].iter().all(|corner| corner[2] != NONE);
                    let (corners, material) = (start..file.corners.len(), file.materials.len());
                    file.faces.push(Face { line: number, corners, material, has_normals });
                }
                ["mtllib", _, ..] => file.libraries.push(rest()),
                ["usemtl", ..] => file.materials.push(rest()),
                [keyword @ ("o" | "g"), ..] => {
                    file.names.push(rest());
                    is_in_group = is_wanted(rest());
                    is_in_object = if keyword == "o" { is_in_group } else { is_in_object };
                }
                _ => {}
            }
        }
        Ok(file)
    }

    /// The indices from 0 of a corner such as `7/2/5`. A negative one counts back from those so far.
    fn corner(&self, word: &str) -> Option<VertexKey> {
        let mut parts = word.split('/');
        let [position, uv, normal] =
            [self.positions.len(), self.uvs.len(), self.normals.len()].map(|count| {
                let index: i64 = parts.next()?.parse().ok()?;
                Some(u32::try_from(if index < 0 { index + count as i64 } else { index - 1 }).unwrap_or(NONE))
            });
        Some([position?, uv.unwrap_or(NONE), normal.unwrap_or(NONE), 0])
    }
}

/// A face can be in several groups at once.
fn is_named(names: &str, wanted: &str) -> bool {
    names == wanted || names.split_whitespace().any(|name| name == wanted)
}

fn without_comment(line: &str) -> &str {
    line.split('#').next().unwrap_or_default().trim()
}

pub(super) fn after_keyword(line: &str) -> &str {
    line.trim().split_once(char::is_whitespace).map_or("", |(_, rest)| rest.trim_start())
}

pub(super) fn vector(parts: &[&str]) -> Option<Vec3> {
    let [x, y, z] = parts.first_chunk()?.map(|part| part.parse().ok());
    Some(Vec3::new(x?, y?, z?)).filter(|vector| vector.is_finite())
}
