//! The vertices and images of mesh files, which are too bulky for a block's JSON. That gives their lengths, and their
//! bytes follow it: first the new images, then each new primitive's arrays.

use std::sync::Arc;

use glam::{DVec3, Vec2, Vec3};
use serde::{Serialize, Serializer};
use serde_json::{Value as Json, json};

use super::Geometry;
use crate::physics::{Image, Primitive, Vertices};

/// It shares the scene's vertices.
#[derive(Clone, Debug, PartialEq)]
pub struct ScaledPrimitive {
    pub primitive: Arc<Primitive>,
    pub scale: DVec3,
}

impl ScaledPrimitive {
    pub fn vertices(&self) -> Vertices {
        self.primitive.scaled(self.scale)
    }
}

impl Serialize for ScaledPrimitive {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Primitive { vertices, material, digest } = &*self.primitive;
        let texture = material.texture.as_ref().map(|texture| {
            let image = id(texture.image.digest);
            json!({ "image": image, "wrap": texture.wrap, "pixelated": texture.is_pixelated, "alpha": texture.alpha })
        });
        // The digest and the scale let a page tell one that it has already.
        json!({
            "digest": id(*digest),
            "scale": self.scale,
            "vertices": vertices.positions.len(),
            "triangles": vertices.triangles.len(),
            "normals": !vertices.normals.is_empty(),
            "colors": !vertices.colors.is_empty(),
            "texture": texture,
        })
        .serialize(serializer)
    }
}

/// JavaScript's numbers have too few bits for a digest.
fn id(digest: u64) -> String {
    format!("{digest:016x}")
}

/// What a film has sent since its last cut.
#[derive(Default)]
pub struct Attachments {
    images: Vec<u64>,
    pub bytes: usize,
}

impl Attachments {
    /// Writes what new geometries need, and gives the descriptions of the images among that.
    pub fn write(&mut self, geometries: &[Geometry], out: &mut Vec<u8>) -> Vec<Json> {
        let primitives = geometries.iter().filter_map(|geometry| match geometry {
            Geometry::Primitive(scaled) => Some(scaled),
            _ => None,
        });
        let (start, mut images) = (out.len(), Vec::new());
        for texture in primitives.clone().filter_map(|scaled| scaled.primitive.material.texture.as_ref()) {
            let Image { bytes, digest } = &*texture.image;
            if !self.images.contains(digest) {
                self.images.push(*digest);
                images.push(json!({ "id": id(*digest), "length": bytes.len() }));
                out.extend_from_slice(bytes);
            }
        }
        for Vertices { positions, normals, uvs, colors, triangles } in
            primitives.map(ScaledPrimitive::vertices)
        {
            let vectors = [&positions, &normals, &colors].into_iter().flatten().flat_map(Vec3::to_array);
            let floats = vectors.chain(uvs.iter().flat_map(Vec2::to_array)).map(f32::to_bits);
            floats
                .chain(triangles.into_flattened())
                .for_each(|word| out.extend_from_slice(&word.to_le_bytes()));
        }
        self.bytes += out.len() - start;
        images
    }
}
