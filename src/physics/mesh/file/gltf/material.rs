//! The base colours and textures of glTF's materials.

use std::sync::Arc;

use glam::{DAffine2, DVec2, DVec3};
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::accessor::Buffers;
use super::{index, numbers};
use crate::physics::mesh::file::builder::Builder;
use crate::physics::mesh::primitive::{AlphaMode, BaseColor, Image, Texture, TextureWrap};

/// OpenGL's numbers, which samplers use.
const NEAREST: usize = 9728;
const CLAMP_TO_EDGE: usize = 33071;
const MIRRORED_REPEAT: usize = 33648;

#[derive(Clone, Default)]
pub(super) struct Material {
    pub base: BaseColor,
    /// Which `TEXCOORD_n` its texture uses.
    pub uv_set: usize,
    pub uv_transform: DAffine2,
}

pub(super) struct Materials<'a> {
    root: &'a Json,
    images: FxHashMap<usize, Result<Arc<Image>, String>>,
}

impl<'a> Materials<'a> {
    pub fn new(root: &'a Json) -> Self {
        Self { root, images: FxHashMap::default() }
    }

    pub fn get(&mut self, number: &Json, buffers: &mut Buffers, builder: &mut Builder) -> Material {
        let Some(number) = index(number).filter(|_| !builder.options.skip_materials) else {
            return Material::default();
        };
        let material = &self.root["materials"][number];
        let (factor, map) = match (
            &material["pbrMetallicRoughness"],
            &material["extensions"]["KHR_materials_pbrSpecularGlossiness"],
        ) {
            (metallic, Json::Null) => (&metallic["baseColorFactor"], &metallic["baseColorTexture"]),
            (_, specular) => (&specular["diffuseFactor"], &specular["diffuseTexture"]),
        };
        let factor =
            factor.as_array().filter(|parts| parts.len() == 4).and_then(|_| numbers(factor, [1.0; 4]));
        let [red, green, blue, opacity] = factor.unwrap_or([1.0; 4]).map(|part| part.clamp(0.0, 1.0));
        let alpha = match material["alphaMode"].as_str() {
            Some("BLEND") => AlphaMode::Blend,
            Some("MASK") => {
                AlphaMode::Mask(material["alphaCutoff"].as_f64().unwrap_or(0.5).clamp(0.0, 1.0) as f32)
            }
            _ => AlphaMode::Opaque,
        };
        let texture = index(&map["index"]).and_then(|number| {
            let texture = self.texture(number, alpha, buffers, builder);
            texture.map_err(|cause| builder.warn(format!("a texture is left out: {cause}"))).ok()
        });
        let color = Some(DVec3::new(red, green, blue).map(linear_to_srgb));
        let opacity = (alpha == AlphaMode::Blend && opacity < 1.0).then_some(opacity);
        let placement = &map["extensions"]["KHR_texture_transform"];
        Material {
            base: BaseColor { color, opacity, texture },
            uv_set: index(&placement["texCoord"]).or(index(&map["texCoord"])).unwrap_or(0),
            uv_transform: uv_transform(placement).unwrap_or_default(),
        }
    }

    fn texture(
        &mut self,
        number: usize,
        alpha: AlphaMode,
        buffers: &mut Buffers,
        builder: &mut Builder,
    ) -> Result<Texture, String> {
        let (texture, root) = (&self.root["textures"][number], self.root);
        let source = index(&texture["source"]).ok_or("it has no image that is a PNG or a JPEG")?;
        let load = || match root["images"][source]["uri"].as_str() {
            Some(uri) => builder.files.image_at_uri(builder.name, uri),
            None => {
                let view = buffers.view(&root["images"][source]["bufferView"], builder);
                let (buffer, range) = view.map_err(|error| error.reason)?;
                builder.files.embedded_image(&buffer[range])
            }
        };
        let image = self.images.entry(source).or_insert_with(load).clone()?;
        let sampler = index(&texture["sampler"]).map_or(&Json::Null, |sampler| &root["samplers"][sampler]);
        let wrap = ["wrapS", "wrapT"].map(|axis| match index(&sampler[axis]) {
            Some(CLAMP_TO_EDGE) => TextureWrap::Clamp,
            Some(MIRRORED_REPEAT) => TextureWrap::Mirror,
            _ => TextureWrap::Repeat,
        });
        Ok(Texture { image, wrap, is_pixelated: index(&sampler["magFilter"]) == Some(NEAREST), alpha })
    }
}

/// Its rotation is anticlockwise as the image is seen, in which v points down.
fn uv_transform(placement: &Json) -> Option<DAffine2> {
    let pair = |name: &str, default: f64| {
        let part = |axis: usize| placement[name][axis].as_f64().unwrap_or(default);
        DVec2::new(part(0), part(1))
    };
    let (scale, (sine, cosine)) =
        (pair("scale", 1.0), libm::sincos(placement["rotation"].as_f64().unwrap_or(0.0)));
    let (across, down) = (DVec2::new(cosine, -sine) * scale.x, DVec2::new(sine, cosine) * scale.y);
    Some(DAffine2::from_cols(across, down, pair("offset", 0.0))).filter(DAffine2::is_finite)
}

fn linear_to_srgb(part: f64) -> f64 {
    match part {
        ..=0.003_130_8 => part * 12.92,
        1.0 => 1.0,
        _ => 1.055 * libm::pow(part, 1.0 / 2.4) - 0.055,
    }
}
