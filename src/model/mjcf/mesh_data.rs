//! The two forms of mesh that only MJCF has: numbers in the XML itself, and MuJoCo's binary `.msh` files.

use glam::{DVec3, Vec3};

use crate::model::problem::Result;
use crate::model::xml::Attribute;
use crate::physics::{Hull, Mesh};

/// With no faces, a mesh is the convex hull of its vertices.
pub fn inline(vertices: &Attribute, faces: Option<&Attribute>) -> Result<Mesh> {
    let numbers = vertices.list()?;
    let (points @ [_, _, _, ..], []) = numbers.as_chunks::<3>() else {
        return Err(vertices.must_be("three numbers for each of three or more points"));
    };
    let mut points: Vec<DVec3> = points.iter().copied().map(DVec3::from).collect();
    let triangles = if let Some(faces) = faces {
        let indices = faces.list()?;
        let is_index = |index: &f64| index.fract() == 0.0 && (0.0..points.len() as f64).contains(index);
        match indices.as_chunks::<3>() {
            (corners @ [_, ..], []) if indices.iter().all(is_index) => {
                corners.iter().map(|face| face.map(|index| index as u32)).collect()
            }
            _ => {
                return Err(faces.must_be(&format!("three indices below {} for each triangle", points.len())));
            }
        }
    } else {
        let hull =
            Hull::of(&points).ok_or_else(|| vertices.must_be("points that are not all in one plane"))?;
        points = hull.vertices;
        hull.triangles
    };
    Ok(Mesh { vertices: points.iter().map(|point| point.as_vec3()).collect(), triangles })
}

/// The file has the counts of its vertices, normals, texture coordinates and faces, and then each of those in turn.
/// Every number has four bytes.
pub fn binary(bytes: &[u8]) -> Option<Mesh> {
    let (words, []) = bytes.as_chunks::<4>() else { return None };
    let (counts, words) = words.split_first_chunk::<4>()?;
    let [vertices, normals, coordinates, faces] = counts.map(|count| u64::from(u32::from_le_bytes(count)));
    if faces == 0 || 3 * (vertices + normals + faces) + 2 * coordinates != words.len() as u64 {
        return None;
    }
    let (points, corners) = (&words[..3 * vertices as usize], &words[words.len() - 3 * faces as usize..]);
    let mesh = Mesh {
        vertices: points
            .as_chunks()
            .0
            .iter()
            .map(|point| Vec3::from(point.map(f32::from_le_bytes)))
            .collect(),
        triangles: corners.as_chunks().0.iter().map(|face| face.map(u32::from_le_bytes)).collect(),
    };
    let has_corners = mesh.triangles.as_flattened().iter().all(|&corner| u64::from(corner) < vertices);
    (has_corners && mesh.vertices.iter().all(|vertex| vertex.is_finite())).then_some(mesh)
}
