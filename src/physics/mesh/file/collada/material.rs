//! The diffuse colours, opacities and textures of Collada's common profile.

use std::sync::Arc;

use glam::{DVec3, Vec3, Vec4};
use roxmltree::NodeId;
use rustc_hash::FxHashMap;

use super::xml::{Element, Ids, children, descend, floats, tag, text};
use crate::physics::mesh::file::builder::Builder;
use crate::physics::mesh::file::{clamped, partial_opacity, quoted};
use crate::physics::mesh::primitive::{AlphaMode, BaseColor, Image, Texture, TextureWrap};

pub(super) struct Materials<'a, 'b> {
    ids: &'b Ids<'a>,
    /// By the element of a material or of an effect.
    known: FxHashMap<NodeId, BaseColor>,
    images: FxHashMap<NodeId, Result<Arc<Image>, String>>,
}

impl<'a, 'b> Materials<'a, 'b> {
    pub fn new(ids: &'b Ids<'a>) -> Self {
        Self { ids, known: FxHashMap::default(), images: FxHashMap::default() }
    }

    pub fn get(&mut self, reference: &str, builder: &mut Builder) -> BaseColor {
        let material = self.ids.find("material", reference).filter(|_| !builder.options.skip_materials);
        let Some(material) = material else { return BaseColor::default() };
        if let Some(known) = self.known.get(&material.id()) {
            return known.clone();
        }
        let effect = descend(material, &["instance_effect"])
            .and_then(|effect| self.ids.find("effect", effect.attribute("url")?));
        let base = effect.map_or_else(BaseColor::default, |effect| {
            let base = self.known.get(&effect.id()).cloned().or_else(|| self.effect(effect, builder));
            self.known.entry(effect.id()).or_insert(base.unwrap_or_default()).clone()
        });
        self.known.entry(material.id()).or_insert(base).clone()
    }

    fn effect(&mut self, effect: Element<'a>, builder: &mut Builder) -> Option<BaseColor> {
        let technique = descend(effect, &["profile_COMMON", "technique"])?;
        let shader = technique
            .children()
            .find(|child| matches!(tag(*child), "phong" | "blinn" | "lambert" | "constant"))?;
        let diffuse = descend(shader, &["diffuse"]).or_else(|| descend(shader, &["emission"]))?;
        let texture = descend(diffuse, &["texture"]).and_then(|map| {
            let has_holes = descend(shader, &["transparent", "texture"])
                .is_some_and(|clear| clear.attribute("texture") == map.attribute("texture"));
            let texture = self.texture(effect, map.attribute("texture")?, has_holes, builder);
            texture.map_err(|cause| builder.warn(format!("a texture is left out: {cause}"))).ok()
        });
        let color = color(effect, diffuse).map(|color| clamped(color.truncate()).as_dvec3());
        let color = color.or(texture.as_ref().map(|_| DVec3::ONE));
        Some(BaseColor { color, opacity: opacity(effect, shader), texture })
    }

    /// `name` leads to an image through a sampler and a surface, through a sampler alone, or directly.
    fn texture(
        &mut self,
        effect: Element<'a>,
        name: &str,
        has_holes: bool,
        builder: &mut Builder,
    ) -> Result<Texture, String> {
        let sampler = parameter(effect, name).and_then(|parameter| descend(parameter, &["sampler2D"]));
        let through_surface = |sampler| {
            let surface = parameter(effect, text(descend(sampler, &["source"])?))?;
            descend(surface, &["surface", "init_from"]).map(text)
        };
        let reference = sampler.and_then(|sampler| {
            through_surface(sampler).or_else(|| descend(sampler, &["instance_image"])?.attribute("url"))
        });
        let image = self
            .ids
            .find("image", reference.unwrap_or(name))
            .ok_or_else(|| format!("it has no image {}", quoted(name)))?;
        let image = self.images.entry(image.id()).or_insert_with(|| load(image, builder)).clone()?;
        let wrap = ["wrap_s", "wrap_t"].map(|axis| {
            match sampler.and_then(|sampler| descend(sampler, &[axis])).map(text) {
                Some("CLAMP" | "BORDER") => TextureWrap::Clamp,
                Some("MIRROR") => TextureWrap::Mirror,
                _ => TextureWrap::Repeat,
            }
        });
        let alpha = if has_holes { AlphaMode::Mask(0.5) } else { AlphaMode::Opaque };
        Ok(Texture { image, wrap, is_pixelated: false, alpha })
    }
}

fn load(image: Element, builder: &mut Builder) -> Result<Arc<Image>, String> {
    if let Some(hex) = descend(image, &["init_from", "hex"]).or_else(|| descend(image, &["data"])) {
        let digits: Vec<u8> = text(hex).chars().filter_map(|digit| Some(digit.to_digit(16)? as u8)).collect();
        let bytes: Vec<u8> = digits.as_chunks().0.iter().map(|[high, low]| (high << 4) | low).collect();
        return builder.files.embedded_image(&bytes);
    }
    let uri =
        descend(image, &["init_from", "ref"]).or_else(|| descend(image, &["init_from"])).map_or("", text);
    // Exporters put this scheme before relative paths too.
    builder.files.image_at_uri(builder.name, uri.strip_prefix("file://").unwrap_or(uri))
}

fn parameter<'a>(effect: Element<'a>, name: &str) -> Option<Element<'a>> {
    effect.descendants().find(|element| tag(*element) == "newparam" && element.attribute("sid") == Some(name))
}

fn color(effect: Element, holder: Element) -> Option<Vec4> {
    let referred =
        || parameter(effect, children(holder, "param").next()?.attribute("ref")?)?.last_element_child();
    let parts: Vec<f32> =
        floats(descend(holder, &["color"]).or_else(referred)?).take(4).map(|it| it as f32).collect();
    Some(Vec3::from(*parts.first_chunk()?).extend(parts.get(3).copied().unwrap_or(1.0)))
}

fn opacity(effect: Element, shader: Element) -> Option<f64> {
    let factor = descend(shader, &["transparency", "float"]).and_then(|float| floats(float).next());
    let (factor, transparent) = (factor.unwrap_or(1.0) as f32, descend(shader, &["transparent"])?);
    let color = color(effect, transparent)?;
    let luminance = color.truncate().dot(Vec3::new(0.2126, 0.7152, 0.0722));
    partial_opacity(match transparent.attribute("opaque") {
        Some("RGB_ZERO") => 1.0 - luminance * factor,
        Some("RGB_ONE") => luminance * factor,
        Some("A_ZERO") => 1.0 - color.w * factor,
        _ => color.w * factor,
    })
}
