//! Reads OBJ, STL, glTF and Collada files. Each reader gives its triangles to a [`Builder`], which keeps to a budget, so
//! that a small file cannot ask for unbounded work by instancing.
//!
//! The `gltf` and `mesh-loader` crates are not used. The first trusts a file's accessors, and refuses a whole file over
//! a part that is not drawn. The second turns nodes with the platform's libm.

mod builder;
mod collada;
mod companions;
mod gltf;
mod graph;
mod mtl;
mod obj;
mod polygon;
mod stl;

use std::sync::{Arc, OnceLock};

use glam::{DAffine3, DMat3, DVec3, Vec3};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use self::builder::Builder;
pub use self::companions::Companions;
use super::primitive::{BaseColor, Vertices};
use super::{AlphaMode, Mesh, Primitive, Texture, TextureWrap};
use crate::encoding::decode_lossy;
use crate::physics::hull::{Hull, bounds};
use crate::physics::{InvalidField, Violation};

/// How far a vertex may lie outside a mesh's simplified hull, as a fraction of its diagonal.
const HULL_SLACK: f64 = 1e-3;
/// A message lists this many names, and quotes this many characters of each.
const MAX_LISTED: usize = 8;
const MAX_QUOTED: usize = 120;

#[derive(Clone, Debug, Default)]
pub struct MeshOptions {
    /// Only the node or the mesh of this name is read.
    pub node: Option<String>,
    /// In place of what the file says. With `Y` nothing is turned, which is how ROS reads Collada.
    pub up: Option<UpAxis>,
    /// For a mesh that only collides. No material is read, nor any image.
    pub skip_materials: bool,
}

/// The axis of a file that becomes y.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UpAxis {
    X,
    Y,
    Z,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MeshError {
    /// What follows "this mesh cannot be read: ".
    pub reason: String,
    pub hint: String,
}

/// What a file holds, in metres and with y up. Clones share it, and all that is worked out from it.
#[derive(Clone)]
pub struct MeshFile(Arc<Contents>);

#[derive(Clone)]
struct Contents {
    primitives: Vec<Arc<Primitive>>,
    /// The triangles in the file's order: a primitive's index, and how many more of its triangles follow.
    runs: Vec<(usize, usize)>,
    /// Its named empty nodes.
    points: Vec<(String, DVec3)>,
    lost_materials: Option<Arc<str>>,
    welded: OnceLock<Result<Arc<Mesh>, String>>,
    hull: OnceLock<Option<Hull>>,
}

impl MeshFile {
    /// The extension of `name` gives the format. `memory` is about how many bytes the result may take. With it comes
    /// a warning for each thing that is left out.
    pub fn read(
        name: &str,
        bytes: &[u8],
        options: &MeshOptions,
        memory: usize,
        companions: &mut dyn Companions,
    ) -> Result<(Self, Vec<String>), MeshError> {
        let mut builder = Builder::new(name, options, memory, companions);
        let up = match name.rsplit_once('.').map(|(_, end)| end.to_ascii_lowercase()).as_deref() {
            Some("obj") => obj::read(bytes, &mut builder).map(|()| UpAxis::Y),
            Some("stl") => stl::read(bytes, &mut builder).map(|()| UpAxis::Y),
            Some("gltf" | "glb") => gltf::read(bytes, &mut builder).map(|()| UpAxis::Y),
            Some("dae") => collada::read(bytes, &mut builder),
            _ => Err(MeshError::new(
                "it is not named as an OBJ, STL, glTF or Collada file is",
                "export it as one of those, with a name that ends in .obj, .stl, .gltf, .glb or .dae",
            )),
        }?;
        let (contents, warnings) = builder.finish(options.up.unwrap_or(up).turn())?;
        Ok((Self(Arc::new(contents)), warnings))
    }

    pub fn primitives(&self) -> &[Arc<Primitive>] {
        &self.0.primitives
    }

    pub fn points(&self) -> &[(String, DVec3)] {
        &self.0.points
    }

    /// Why an OBJ's library of materials could not be read. It is not among the warnings, since OBJ files often come
    /// without theirs, and it matters only where nothing else gives a colour.
    pub fn lost_materials(&self) -> Option<&Arc<str>> {
        self.0.lost_materials.as_ref()
    }

    pub fn triangle_count(&self) -> usize {
        self.primitives().iter().map(|primitive| primitive.vertices.triangles.len()).sum()
    }

    /// Whether any of it has a colour or a texture.
    pub fn has_materials(&self) -> bool {
        self.primitives().iter().any(|primitive| primitive.material.color.is_some())
    }

    /// With this image in place of the materials of all that has texture coordinates. An error says what the image does.
    pub fn with_texture(&self, bytes: Arc<[u8]>) -> Result<Self, String> {
        if self.primitives().iter().all(|primitive| primitive.vertices.uvs.is_empty()) {
            return Err("is for a mesh that has no texture coordinates".into());
        }
        let (image, wrap) = (companions::checked_image(bytes)?, [TextureWrap::Repeat; 2]);
        let texture = Some(Texture { image, wrap, is_pixelated: false, alpha: AlphaMode::Opaque });
        let material = BaseColor { color: Some(DVec3::ONE), opacity: None, texture };
        let textured = |primitive: &Arc<Primitive>| match primitive.vertices.uvs.is_empty() {
            true => primitive.clone(),
            false => Arc::new(Primitive::new(primitive.vertices.clone(), material.clone())),
        };
        Ok(Self(Arc::new(Contents {
            primitives: self.primitives().iter().map(textured).collect(),
            ..Contents::clone(&self.0)
        })))
    }

    pub(in crate::physics) fn positions(&self) -> impl Iterator<Item = DVec3> {
        self.primitives().iter().flat_map(|primitive| &primitive.vertices.positions).map(|at| at.as_dvec3())
    }

    /// Its triangles as one repaired surface.
    pub fn welded(&self) -> Result<Arc<Mesh>, InvalidField> {
        let welded = self.0.welded.get_or_init(|| weld(self.primitives(), &self.0.runs).map(Arc::new));
        welded.clone().map_err(|reason| Violation::BadMesh(reason).of("file"))
    }

    /// `None` if it is flat.
    pub(in crate::physics) fn hull(&self) -> Option<&Hull> {
        let simplified = || {
            let (low, high) = bounds(self.positions());
            Hull::simplified(&self.positions().collect::<Vec<_>>(), HULL_SLACK * low.distance(high))
        };
        self.0.hull.get_or_init(simplified).as_ref()
    }
}

impl From<&Mesh> for MeshFile {
    fn from(Mesh { vertices, triangles }: &Mesh) -> Self {
        let vertices =
            Vertices { positions: vertices.clone(), triangles: triangles.clone(), ..Default::default() };
        Self(Arc::new(Contents {
            primitives: vec![Arc::new(Primitive::new(vertices, BaseColor::default()))],
            runs: vec![(0, triangles.len())],
            points: Vec::new(),
            lost_materials: None,
            welded: OnceLock::new(),
            hull: OnceLock::new(),
        }))
    }
}

impl Mesh {
    /// As [`MeshFile::welded`], for when only the primitives have been kept.
    pub(in crate::physics) fn of_primitives(primitives: &[Arc<Primitive>]) -> Option<Self> {
        let lengths = primitives.iter().map(|primitive| primitive.vertices.triangles.len());
        weld(primitives, &lengths.enumerate().collect::<Vec<_>>()).ok()
    }
}

fn weld(primitives: &[Arc<Primitive>], runs: &[(usize, usize)]) -> Result<Mesh, String> {
    let mut rest: Vec<_> = primitives.iter().map(|primitive| primitive.vertices.triangles.iter()).collect();
    let mut soup = Vec::new();
    for &(index, length) in runs {
        let position = |corner: u32| primitives[index].vertices.positions[corner as usize].to_array();
        soup.extend(rest[index].by_ref().take(length).map(|corners| corners.map(position)));
    }
    Mesh::weld(soup)
}

impl UpAxis {
    fn turn(self) -> DAffine3 {
        DAffine3::from_mat3(match self {
            Self::X => DMat3::from_cols(DVec3::Y, DVec3::NEG_X, DVec3::Z),
            Self::Y => DMat3::IDENTITY,
            Self::Z => DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y),
        })
    }
}

impl MeshError {
    fn new(reason: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { reason: reason.into(), hint: hint.into() }
    }
}

impl<T: Into<String>> From<T> for MeshError {
    fn from(reason: T) -> Self {
        Self::new(reason, "export it again as triangles")
    }
}

/// `None` for binary data. Only comments and names can be other than ASCII, so bytes that are not UTF-8 do no harm
/// to the shape.
fn as_text(bytes: &[u8]) -> Option<String> {
    let (text, _) = decode_lossy(bytes);
    (!text.contains('\0')).then(|| text.replace("\r\n", "\n").replace('\r', "\n"))
}

fn bad_vertex(line: usize) -> String {
    format!("line {line} needs three numbers, written as in `-1.5`")
}

/// A file's own text, for a message.
fn quoted(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(MAX_QUOTED)];
    format!("{start:?}{}", if start.len() < text.len() { "…" } else { "" })
}

fn no_such_node<'a>(wanted: &str, names: impl Iterator<Item = &'a str>) -> MeshError {
    let names: IndexSet<&str, FxBuildHasher> = names.filter(|name| !name.is_empty()).collect();
    let listed: Vec<String> = names.iter().take(MAX_LISTED).map(|name| quoted(name)).collect();
    let hint = match names.len() - listed.len() {
        _ if names.is_empty() => "nothing in it has a name, so leave out `:node`".into(),
        0 => format!("it has {}", listed.join(", ")),
        more => format!("it has {} and {more} more", listed.join(", ")),
    };
    MeshError::new(format!("it has no node or mesh named {}", quoted(wanted)), hint)
}

/// Each part from 0 to 1.
fn clamped(color: Vec3) -> Vec3 {
    color.map(|part| if part > 0.0 { part.min(1.0) } else { 0.0 })
}

fn srgb_to_linear(color: Vec3) -> Vec3 {
    clamped(color).map(|part| {
        if part <= 0.04045 { part / 12.92 } else { libm::powf((part + 0.055) / 1.055, 2.4).min(1.0) }
    })
}

/// The opacity of an OBJ's or a Collada file's material. Exporters disagree on whether 0 means clear or opaque, and
/// nobody exports what cannot be seen.
fn partial_opacity(opacity: f32) -> Option<f64> {
    (opacity > 0.0 && opacity < 1.0).then_some(opacity.into())
}
