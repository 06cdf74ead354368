//! The diffuse colours, opacities and textures of an OBJ file's material libraries.

use std::sync::Arc;

use glam::{Affine2, DVec3, Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::builder::Builder;
use super::obj::{after_keyword, vector};
use super::{as_text, clamped, partial_opacity};
use crate::physics::mesh::primitive::{AlphaMode, BaseColor, Texture, TextureWrap};

/// An OBJ's texture coordinates start at the bottom of the image.
const FLIP: Affine2 = Affine2::from_cols(Vec2::X, Vec2::NEG_Y, Vec2::Y);

#[derive(Default)]
pub(super) struct Materials(FxHashMap<String, Definition>);

#[derive(Default)]
struct Definition {
    material: BaseColor,
    uv_transform: Affine2,
    /// Until it is first used: the name of its library, and what follows `map_Kd`.
    unread_map: Option<(Arc<str>, String)>,
}

impl Materials {
    pub fn read(statements: &[&str], builder: &mut Builder) -> Self {
        let mut materials = Self::default();
        for (index, &statement) in statements.iter().enumerate() {
            if index > 0 && statements[index - 1] == statement {
                continue;
            }
            // It is one name with spaces in it, or several.
            let is_several =
                statement.split_whitespace().all(|path| path.to_ascii_lowercase().ends_with(".mtl"));
            for path in statement
                .split(|letter: char| is_several && letter.is_whitespace())
                .filter(|path| !path.is_empty())
            {
                let library = builder.files.find(builder.name, path, |name, bytes| {
                    parse(name.into(), bytes).ok_or_else(|| format!("`{name}` defines none"))
                });
                match library {
                    Ok(library) => materials.0.extend(library),
                    Err(cause) => _ = builder.lost_materials.get_or_insert(cause.into()),
                }
            }
        }
        materials
    }

    /// A material, and the transform of its texture coordinates.
    pub fn get(&mut self, name: Option<&str>, builder: &mut Builder) -> (BaseColor, Affine2) {
        let Some(definition) = name.and_then(|name| self.0.get_mut(name)) else {
            return (BaseColor::default(), FLIP);
        };
        if let Some((library, statement)) = definition.unread_map.take() {
            let (path, wrap, uv_transform) = texture_map(&statement);
            match builder.files.image(&library, path) {
                Ok(image) => {
                    let texture =
                        Texture { image, wrap: [wrap; 2], is_pixelated: false, alpha: AlphaMode::Opaque };
                    // Beside a texture, exporters write any `Kd`, even black, and mean nothing by it.
                    (definition.material.color, definition.material.texture) =
                        (Some(DVec3::ONE), Some(texture));
                    definition.uv_transform = uv_transform;
                }
                Err(cause) => builder.warn(format!("a texture is left out: {cause}")),
            }
        }
        (definition.material.clone(), FLIP * definition.uv_transform)
    }
}

/// `None` if it is no library.
fn parse(library: Arc<str>, bytes: &[u8]) -> Option<Vec<(String, Definition)>> {
    let (mut definitions, mut has_dissolve) = (Vec::<(String, Definition)>::new(), false);
    for line in as_text(bytes)?.lines() {
        let words: Vec<&str> = line.split_whitespace().take(4).collect();
        let Some((keyword, parts)) = words.split_first() else { continue };
        let number = parts.first().and_then(|part| part.parse::<f32>().ok());
        match (&*keyword.to_ascii_lowercase(), definitions.last_mut()) {
            ("newmtl", _) => {
                definitions.push((after_keyword(line).into(), Definition::default()));
                has_dissolve = false;
            }
            ("kd", Some((_, last))) => {
                last.material.color =
                    vector(parts).or(number.map(Vec3::splat)).map(|color| clamped(color).as_dvec3());
            }
            ("d", Some((_, last))) => {
                (last.material.opacity, has_dissolve) = (number.and_then(partial_opacity), true)
            }
            ("tr", Some((_, last))) if !has_dissolve => {
                last.material.opacity = number.and_then(|clearness| partial_opacity(1.0 - clearness));
            }
            ("map_kd", Some((_, last))) if !parts.is_empty() => {
                last.unread_map = Some((library.clone(), after_keyword(line).into()));
            }
            _ => {}
        }
    }
    (!definitions.is_empty()).then_some(definitions)
}

/// Reads such as `-s 2 2 1 -clamp on old brick.png`.
fn texture_map(statement: &str) -> (&str, TextureWrap, Affine2) {
    let first = |text: &str| text.split_whitespace().next().unwrap_or_default().to_owned();
    let (mut rest, mut wrap, mut scale, mut offset) = (statement, TextureWrap::Repeat, Vec2::ONE, Vec2::ZERO);
    while rest.starts_with('-') && !after_keyword(rest).is_empty() {
        let option = first(rest);
        rest = after_keyword(rest);
        // Each option has one argument, and some have more, which are numbers.
        for index in 0..3 {
            let argument = first(rest);
            match (&*option, argument.parse::<f32>()) {
                ("-s", Ok(number)) if index < 2 => scale[index] = number,
                ("-o", Ok(number)) if index < 2 => offset[index] = number,
                ("-clamp", _) if argument == "on" => wrap = TextureWrap::Clamp,
                (_, Err(_)) if index > 0 => break,
                _ => {}
            }
            rest = after_keyword(rest);
        }
    }
    (rest.trim_matches('"'), wrap, Affine2::from_translation(offset) * Affine2::from_scale(scale))
}
