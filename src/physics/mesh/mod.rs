//! Triangle meshes. A file is read as [`Primitive`]s, which are enough to draw it. For collisions their equal vertices
//! are then welded, so that the mesh has a topology to repair and to measure a volume by.

mod file;
mod primitive;
mod repair;
#[cfg(test)]
mod tests;
mod topology;

use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub use self::file::{Companions, MeshError, MeshFile, MeshOptions, UpAxis};
pub use self::primitive::{AlphaMode, Image, Primitive, Texture, TextureWrap, Vertices};
pub(super) use self::topology::MeshBvh;
use self::topology::{edges, undirected};

/// Triangles that share their vertices.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mesh {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

type Corners = [[f32; 3]; 3];

impl Mesh {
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

    /// Reflected along each axis whose `signs` is -1, with its triangles still facing out.
    pub(super) fn mirrored(&self, signs: Vec3) -> Self {
        let is_inverted = signs.element_product() < 0.0;
        Self {
            vertices: self.vertices.iter().map(|vertex| *vertex * signs).collect(),
            triangles: self
                .triangles
                .iter()
                .map(|&[a, b, c]| if is_inverted { [a, c, b] } else { [a, b, c] })
                .collect(),
        }
    }

    pub(super) fn scaled_vertices(&self, scale: DVec3) -> Vec<DVec3> {
        self.vertices.iter().map(|vertex| vertex.as_dvec3() * scale).collect()
    }
}
