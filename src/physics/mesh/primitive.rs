//! What is drawn of a mesh file. As in glTF, a primitive is triangles of one material. Primitives and images are
//! immutable and shared, and each has a digest, so that comparing two takes no longer for large ones.

use std::fmt;
use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3, Vec2, Vec3};
use serde::{Deserialize, Serialize};

/// Indexed triangles. Each attribute but the positions is either empty, or has an item for every vertex.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Vertices {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    /// Texture coordinates, from the image's top left corner.
    pub uvs: Vec<Vec2>,
    /// In linear light.
    pub colors: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

/// The bytes of a PNG or JPEG file, which only what draws them decodes.
#[derive(Serialize, Deserialize)]
pub struct Image {
    pub bytes: Arc<[u8]>,
    pub digest: u64,
}

/// What a texture shows outside the coordinates 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TextureWrap {
    Repeat,
    Mirror,
    Clamp,
}

/// What a texture's alpha channel means.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AlphaMode {
    Opaque,
    /// With its cutoff.
    Mask(f32),
    Blend,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Texture {
    pub image: Arc<Image>,
    /// Across the image, and down it.
    pub wrap: [TextureWrap; 2],
    /// Whether it is magnified without smoothing, as pixel art is.
    pub is_pixelated: bool,
    pub alpha: AlphaMode,
}

/// As much of a file's material as is drawn. The colour, the texture and the vertices' colours multiply.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BaseColor {
    /// In sRGB.
    pub color: Option<DVec3>,
    pub opacity: Option<f64>,
    pub texture: Option<Texture>,
}

#[derive(Serialize, Deserialize)]
pub struct Primitive {
    pub vertices: Vertices,
    pub material: BaseColor,
    pub digest: u64,
}

impl Vertices {
    /// Adds others, which have the same attributes. If `transform` mirrors them, they still face out.
    pub(super) fn append(&mut self, other: &Self, transform: DAffine3) {
        let (first, is_inverted) = (self.positions.len() as u32, transform.matrix3.determinant() < 0.0);
        if transform == DAffine3::IDENTITY {
            self.positions.extend(&other.positions);
        } else {
            self.positions
                .extend(other.positions.iter().map(|at| transform.transform_point3(at.as_dvec3()).as_vec3()));
        }
        // The cofactors are the inverse transpose times the determinant, and exist even where that is 0.
        let [x, y, z] = [0, 1, 2].map(|axis| transform.matrix3.col(axis));
        let cofactors =
            DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * if is_inverted { -1.0 } else { 1.0 };
        self.normals.extend(
            other.normals.iter().map(|normal| (cofactors * normal.as_dvec3()).normalize_or_zero().as_vec3()),
        );
        self.uvs.extend(&other.uvs);
        self.colors.extend(&other.colors);
        let triangles = other.triangles.iter().map(|corners| corners.map(|corner| first + corner));
        self.triangles.extend(triangles.map(|[a, b, c]| if is_inverted { [a, c, b] } else { [a, b, c] }));
    }

    /// Every normal then has a length of 1, and every triangle is wound as its normals say.
    fn scaled(&self, scale: DVec3) -> Self {
        let mut scaled = Self::default();
        scaled.append(self, DAffine3::from_scale(scale));
        let Self { positions, normals, triangles, .. } = &mut scaled;
        if normals.is_empty() {
            return scaled;
        }
        for triangle in triangles {
            let corners = triangle.map(|corner| corner as usize);
            let [a, b, c] = corners.map(|corner| positions[corner].as_dvec3());
            let facing = (b - a).cross(c - a).normalize_or(DVec3::Y).as_vec3();
            for corner in corners {
                if normals[corner] == Vec3::ZERO {
                    normals[corner] = facing;
                }
            }
            if corners.iter().map(|&corner| normals[corner]).sum::<Vec3>().dot(facing) < 0.0 {
                triangle.swap(1, 2);
            }
        }
        scaled
    }
}

impl Image {
    pub(super) fn new(bytes: Arc<[u8]>) -> Self {
        let (words, rest) = bytes.as_chunks();
        let words = words.iter().map(|word| u64::from_le_bytes(*word));
        Self { digest: digest(words.chain(rest.iter().map(|&byte| byte.into()))), bytes }
    }

    pub fn media_type(&self) -> &'static str {
        if self.bytes.starts_with(b"\x89PNG") { "image/png" } else { "image/jpeg" }
    }
}

impl BaseColor {
    pub(super) fn digest(&self) -> u64 {
        let [red, green, blue] = self.color.unwrap_or(DVec3::NEG_ONE).to_array();
        let texture = self.texture.iter().flat_map(|Texture { image, wrap, is_pixelated, alpha }| {
            let alpha = match *alpha {
                AlphaMode::Opaque => -1.0,
                AlphaMode::Mask(cutoff) => cutoff,
                AlphaMode::Blend => -2.0,
            };
            [image.digest, wrap[0] as u64, wrap[1] as u64, u64::from(*is_pixelated), alpha.to_bits().into()]
        });
        digest([red, green, blue, self.opacity.unwrap_or(1.0)].map(f64::to_bits).into_iter().chain(texture))
    }
}

impl Primitive {
    pub(super) fn new(vertices: Vertices, material: BaseColor) -> Self {
        let Vertices { positions, normals, uvs, colors, triangles } = &vertices;
        let vectors = [positions, normals, colors].into_iter().flatten().flat_map(Vec3::to_array);
        let floats = vectors.chain(uvs.iter().flat_map(Vec2::to_array)).map(f32::to_bits);
        let numbers = floats.chain(triangles.as_flattened().iter().copied()).map(u64::from);
        let digest = digest(numbers.chain([normals.len() as u64, colors.len() as u64, material.digest()]));
        Self { vertices, material, digest }
    }

    /// Its vertices, ready to draw. They have texture coordinates only if it has a texture.
    pub fn scaled(&self, scale: DVec3) -> Vertices {
        let scaled = self.vertices.scaled(scale);
        if self.material.texture.is_some() { scaled } else { Vertices { uvs: Vec::new(), ..scaled } }
    }

    pub(in crate::physics) fn bytes(&self) -> usize {
        let Vertices { positions, normals, uvs, colors, triangles } = &self.vertices;
        12 * (positions.len() + normals.len() + colors.len() + triangles.len()) + 8 * uvs.len()
    }
}

/// A hash that is the same on every platform.
fn digest(words: impl Iterator<Item = u64>) -> u64 {
    words.fold(1, |hash: u64, word| {
        let mixed = (hash ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed ^ (mixed >> 32)).wrapping_add(1)
    })
}

impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

impl PartialEq for Primitive {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Image").field(&self.digest).finish()
    }
}

impl fmt::Debug for Primitive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Primitive").field(&self.digest).finish()
    }
}
