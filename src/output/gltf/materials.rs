//! Materials, with their textures and images. Equal ones are shared.

use std::collections::BTreeMap;

use gltf_json::image::MimeType;
use gltf_json::material::{self, AlphaCutoff, PbrBaseColorFactor, PbrMetallicRoughness, StrengthFactor};
use gltf_json::texture::{Info, MagFilter, MinFilter, Sampler, WrappingMode};
use gltf_json::validation::Checked::Valid;
use gltf_json::{Image, Index, Material};

use super::document::{GltfBuilder, Paint};
use crate::physics::{self, AlphaMode, Texture, TextureWrap};

/// The bits of a colour, whether both sides show, and a texture's index with its cutoff and whether it blends.
type MaterialKey = ([u32; 4], bool, Option<(usize, Option<u32>, bool)>);

#[derive(Default)]
pub struct Materials {
    materials: BTreeMap<MaterialKey, Index<Material>>,
    /// By the image's digest, the wrapping, and whether it is pixelated.
    textures: BTreeMap<(u64, [u8; 2], bool), Index<gltf_json::Texture>>,
    images: BTreeMap<u64, Index<Image>>,
}

impl GltfBuilder {
    pub fn material(&mut self, paint: Paint, double_sided: bool) -> Index<Material> {
        self.textured_material(paint, double_sided, None)
    }

    pub fn textured_material(
        &mut self,
        Paint { color, opacity }: Paint,
        double_sided: bool,
        texture: Option<&Texture>,
    ) -> Index<Material> {
        let factor = color.map(linear).extend(opacity).to_array().map(|part| part.clamp(0.0, 1.0) as f32);
        let (alpha_mode, cutoff) = match texture.map(|texture| texture.alpha) {
            _ if opacity < 1.0 => (material::AlphaMode::Blend, None),
            Some(AlphaMode::Blend) => (material::AlphaMode::Blend, None),
            Some(AlphaMode::Mask(cutoff)) => (material::AlphaMode::Mask, Some(cutoff)),
            Some(AlphaMode::Opaque) | None => (material::AlphaMode::Opaque, None),
        };
        let index = texture.map(|texture| self.texture(texture));
        let map = index
            .map(|index| (index.value(), cutoff.map(f32::to_bits), alpha_mode == material::AlphaMode::Blend));
        *self.materials.materials.entry((factor.map(f32::to_bits), double_sided, map)).or_insert_with(|| {
            let [red, green, blue] = color.to_array().map(|part| (part * 255.0).round() as u8);
            let info = |index| Info { index, tex_coord: 0, extensions: None, extras: Default::default() };
            self.root.push(Material {
                name: Some(format!("#{red:02x}{green:02x}{blue:02x}")),
                pbr_metallic_roughness: PbrMetallicRoughness {
                    base_color_factor: PbrBaseColorFactor(factor),
                    base_color_texture: index.map(info),
                    metallic_factor: StrengthFactor(0.0),
                    roughness_factor: StrengthFactor(0.6),
                    ..Default::default()
                },
                alpha_mode: Valid(alpha_mode),
                alpha_cutoff: cutoff.map(AlphaCutoff),
                double_sided,
                ..Material::default()
            })
        })
    }

    fn image(&mut self, image: &physics::Image) -> Index<Image> {
        if let Some(&known) = self.materials.images.get(&image.digest) {
            return known;
        }
        let (view, _) = self.view(image.bytes.iter().copied(), None);
        let index = self.root.push(Image {
            buffer_view: Some(view),
            mime_type: Some(MimeType(image.media_type().into())),
            name: None,
            uri: None,
            extensions: None,
            extras: Default::default(),
        });
        *self.materials.images.entry(image.digest).or_insert(index)
    }

    fn texture(&mut self, Texture { image, wrap, is_pixelated, .. }: &Texture) -> Index<gltf_json::Texture> {
        let source = self.image(image);
        *self
            .materials
            .textures
            .entry((image.digest, wrap.map(|wrap| wrap as u8), *is_pixelated))
            .or_insert_with(|| {
                let [wrap_s, wrap_t] = wrap.map(|wrap| match wrap {
                    TextureWrap::Repeat => Valid(WrappingMode::Repeat),
                    TextureWrap::Mirror => Valid(WrappingMode::MirroredRepeat),
                    TextureWrap::Clamp => Valid(WrappingMode::ClampToEdge),
                });
                let mag_filter =
                    Some(Valid(if *is_pixelated { MagFilter::Nearest } else { MagFilter::Linear }));
                let min_filter = Some(Valid(MinFilter::LinearMipmapLinear));
                let sampler = Some(self.root.push(Sampler {
                    mag_filter,
                    min_filter,
                    wrap_s,
                    wrap_t,
                    ..Sampler::default()
                }));
                self.root.push(gltf_json::Texture {
                    sampler,
                    source,
                    name: None,
                    extensions: None,
                    extras: Default::default(),
                })
            })
    }
}

/// Converts one channel from sRGB to the linear light that glTF wants.
fn linear(part: f64) -> f64 {
    if part <= 0.04045 { part / 12.92 } else { libm::pow((part + 0.055) / 1.055, 2.4) }
}
