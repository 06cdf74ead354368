//! Gathers what a reader finds into one primitive for each material, within a budget.

use std::collections::hash_map::Entry;
use std::sync::{Arc, OnceLock};

use glam::{DAffine3, DVec3, Vec2, Vec3};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::companions::{CompanionReader, Companions};
use super::{Contents, MAX_LISTED, MeshError, MeshOptions, clamped};
use crate::physics::mesh::primitive::{BaseColor, Primitive, Vertices};

/// With three vertices of its own, and the copies that reading takes.
const BYTES_PER_TRIANGLE: usize = 256;
/// Each vertex must have an index of 32 bits.
const MAX_TRIANGLES: usize = 1 << 30;
/// Of nodes, meshes and their parts, which cost time even where they have no triangles.
const MAX_INSTANCES: usize = 1_000_000;

/// What tells one corner's vertex from another's, such as the indices of its attributes.
pub(super) type VertexKey = [u32; 4];

pub(super) struct Vertex {
    pub position: Vec3,
    pub normal: Option<Vec3>,
    pub uv: Option<Vec2>,
    /// In linear light.
    pub color: Option<Vec3>,
}

impl Vertex {
    pub fn at(position: Vec3) -> Self {
        Self { position, normal: None, uv: None, color: None }
    }
}

/// Triangles of one material. Only the vertices that they use are read, and each once.
#[derive(Default)]
pub(super) struct Piece {
    vertices: Vertices,
    indices: FxHashMap<VertexKey, u32>,
}

impl Piece {
    pub fn add_triangle(
        &mut self,
        keys: [VertexKey; 3],
        read: impl Fn(VertexKey) -> Result<Vertex, MeshError>,
    ) -> Result<(), MeshError> {
        let (Vertices { positions, normals, uvs, colors, triangles }, mut corners) =
            (&mut self.vertices, [0; 3]);
        for (corner, key) in corners.iter_mut().zip(keys) {
            *corner = match self.indices.entry(key) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => {
                    let Vertex { position, normal, uv, color } = read(key)?;
                    positions.push(position);
                    normals.extend(normal);
                    uvs.extend(uv.map(|uv| if uv.is_finite() { uv } else { Vec2::ZERO }));
                    colors.extend(color.map(clamped));
                    *new.insert(positions.len() as u32 - 1)
                }
            };
        }
        triangles.push(corners);
        Ok(())
    }

    /// Drops any attribute that only some vertices have.
    pub fn finish(self) -> Vertices {
        fn whole<T>(items: Vec<T>, count: usize) -> Vec<T> {
            if items.len() == count { items } else { Vec::new() }
        }
        let Vertices { positions, normals, uvs, colors, triangles } = self.vertices;
        let count = positions.len();
        let (normals, uvs, colors) = (whole(normals, count), whole(uvs, count), whole(colors, count));
        Vertices { positions, normals, uvs, colors, triangles }
    }
}

pub(super) struct Builder<'a> {
    pub name: &'a str,
    pub options: &'a MeshOptions,
    pub files: CompanionReader<'a>,
    /// The first of each name.
    pub points: IndexMap<String, DVec3, FxBuildHasher>,
    pub lost_materials: Option<Arc<str>>,
    /// By the material's digest, and which attributes there are.
    groups: IndexMap<(u64, [bool; 3]), (Vertices, BaseColor), FxBuildHasher>,
    runs: Vec<(usize, usize)>,
    triangles: usize,
    max_triangles: usize,
    instances: usize,
    warnings: IndexSet<String, FxBuildHasher>,
}

impl<'a> Builder<'a> {
    pub fn new(
        name: &'a str,
        options: &'a MeshOptions,
        memory: usize,
        companions: &'a mut dyn Companions,
    ) -> Self {
        Self {
            name,
            options,
            files: CompanionReader::new(companions, memory / 2),
            points: IndexMap::default(),
            lost_materials: None,
            groups: IndexMap::default(),
            runs: Vec::new(),
            triangles: 0,
            instances: 0,
            max_triangles: (memory / BYTES_PER_TRIANGLE).min(MAX_TRIANGLES),
            warnings: IndexSet::default(),
        }
    }

    pub fn warn(&mut self, warning: impl Into<String>) {
        if self.warnings.len() < MAX_LISTED {
            self.warnings.insert(warning.into());
        } else if !self.warnings.contains(&warning.into()) {
            self.warnings.insert("more is left out".into());
        }
    }

    pub fn spend_instances(&mut self, count: usize) -> Result<(), MeshError> {
        self.instances = self.instances.saturating_add(count);
        if self.instances <= MAX_INSTANCES {
            return Ok(());
        }
        let reason = format!(
            "it has more than {MAX_INSTANCES} instances of nodes and meshes, or a node is inside itself"
        );
        Err(MeshError::new(reason, "join its objects before you export it"))
    }

    /// Call before reading so many triangles.
    pub fn check_room(&self, triangles: usize) -> Result<(), MeshError> {
        if triangles <= self.max_triangles - self.triangles {
            return Ok(());
        }
        Err(MeshError::new(
            format!("it has more than {} triangles, with all its instances", self.max_triangles),
            "simplify it, or raise the limit with `--max-memory` or `Limits::memory`",
        ))
    }

    /// Adds an instance of some triangles for each transform.
    pub fn add(
        &mut self,
        piece: &Vertices,
        material: &BaseColor,
        transforms: &[DAffine3],
    ) -> Result<(), MeshError> {
        let count = piece.triangles.len().saturating_mul(transforms.len());
        self.check_room(count)?;
        if count == 0 {
            return Ok(());
        }
        let mut material = material.clone();
        if piece.uvs.is_empty() && material.texture.take().is_some() {
            self.warn("a texture is left out, since its triangles have no texture coordinates");
        }
        if !piece.colors.is_empty() {
            material.color.get_or_insert(DVec3::ONE);
        }
        let attributes = [piece.normals.len(), piece.uvs.len(), piece.colors.len()].map(|count| count > 0);
        let entry = self.groups.entry((material.digest(), attributes));
        self.runs.push((entry.index(), count));
        let (vertices, _) = entry.or_insert((Vertices::default(), material));
        for transform in transforms {
            vertices.append(piece, *transform);
        }
        self.triangles += count;
        Ok(())
    }

    /// `turn` makes y the axis that is up.
    pub fn finish(self, turn: DAffine3) -> Result<(Contents, Vec<String>), MeshError> {
        if self.groups.is_empty() {
            return Err(match &self.options.node {
                Some(_) => MeshError::new("that node has no triangles", "name a node that has a mesh in it"),
                None => "it has no triangles".into(),
            });
        }
        let mut primitives = Vec::new();
        for (mut vertices, material) in self.groups.into_values() {
            if turn != DAffine3::IDENTITY {
                let unturned = std::mem::take(&mut vertices);
                vertices.append(&unturned, turn);
            }
            if !vertices.positions.iter().all(|position| position.is_finite()) {
                return Err("a vertex is not a finite number".into());
            }
            primitives.push(Arc::new(Primitive::new(vertices, material)));
        }
        let points = self.points.into_iter().map(|(name, at)| (name, turn.transform_point3(at))).collect();
        self.files.accept_used();
        let contents = Contents {
            primitives,
            runs: self.runs,
            points,
            lost_materials: self.lost_materials,
            welded: OnceLock::new(),
            hull: OnceLock::new(),
        };
        Ok((contents, self.warnings.into_iter().collect()))
    }
}
