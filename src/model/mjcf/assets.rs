//! Meshes, height fields, textures and materials. A file is looked for only when a geom uses it.

use std::sync::Arc;

use glam::{DQuat, DVec3, DVec4};

use super::defaults::MAIN;
use super::settings::quaternion;
use super::{Reader, entries, mesh_data};
use crate::model::description::*;
use crate::model::mass::{self, Filling};
use crate::model::names::Names;
use crate::model::paths::NO_TEXTURE;
use crate::model::problem::{Result, Topic, quoted};
use crate::model::xml::{Attribute, Element};
use crate::physics::{MassProperties, Mesh};

/// How many triangles and heights count as one part of a model.
const POINTS_PER_PART: usize = 100;

const UNDEFINED: Topic = Topic(
    "these materials and textures are not defined, so their shapes are plain",
    "define each in `<asset>`",
);

#[derive(Clone, Copy)]
pub struct MeshSpec {
    scale: DVec3,
    filling: Filling,
}

impl Default for MeshSpec {
    fn default() -> Self {
        Self { scale: DVec3::ONE, filling: Filling::Legacy }
    }
}

impl MeshSpec {
    pub fn update(&mut self, element: &Element) -> Result<()> {
        element.update("scale", &mut self.scale, Attribute::vector)?;
        element.update("inertia", &mut self.filling, |inertia| {
            Ok(match inertia.keyword("legacy exact convex shell")? {
                "exact" => Filling::Exact,
                "convex" => Filling::Convex,
                "shell" => Filling::Shell,
                _ => Filling::Legacy,
            })
        })
    }
}

#[derive(Clone, Copy, Default)]
pub struct MaterialSpec<'a> {
    color: Option<DVec4>,
    texture: Option<&'a Attribute>,
}

impl<'a> MaterialSpec<'a> {
    pub fn update(&mut self, element: &'a Element) -> Result<()> {
        self.texture = element.get("texture").or(self.texture);
        element.update("rgba", &mut self.color, color)
    }
}

pub fn color(rgba: &Attribute) -> Result<Option<DVec4>> {
    Ok(Some(DVec4::from(rgba.numbers::<4>()?).clamp(DVec4::ZERO, DVec4::ONE)))
}

/// The assets of one kind, each with what has been made of it.
struct Shelf<'a, T> {
    names: Names,
    assets: Vec<(&'a Element, Option<T>)>,
}

impl<'a, T> Shelf<'a, T> {
    fn new(kind: &'static str) -> Self {
        Self { names: Names::new(kind), assets: Vec::new() }
    }

    /// An asset with no name has that of its file.
    fn add(&mut self, element: &'a Element) -> Result<()> {
        let file = element.value("file", Attribute::name)?.unwrap_or_default();
        let file = file.rsplit(['/', '\\']).next().unwrap_or(file);
        let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
        self.names.add(
            element.value("name", Attribute::name)?.unwrap_or(stem),
            self.assets.len(),
            &element.place,
        )?;
        self.assets.push((element.accept(), None));
        Ok(())
    }
}

#[derive(Clone)]
pub struct MeshAsset {
    pub source: MeshSource,
    pub scale: DVec3,
    /// In the frame of a geom that uses it.
    pub origin: Transform,
    filling: Filling,
    solid: Option<MassProperties>,
}

pub struct Assets<'a> {
    meshes: Shelf<'a, MeshAsset>,
    height_fields: Shelf<'a, Form>,
    textures: Shelf<'a, ()>,
    materials: Shelf<'a, Paint>,
}

impl Default for Assets<'_> {
    fn default() -> Self {
        Self {
            meshes: Shelf::new("mesh"),
            height_fields: Shelf::new("height field"),
            textures: Shelf::new("texture"),
            materials: Shelf::new("material"),
        }
    }
}

impl<'a> Reader<'a> {
    pub(super) fn gather_assets(&mut self, root: &'a Element) -> Result<()> {
        for element in entries(root, "asset") {
            match element.tag() {
                "mesh" => self.assets.meshes.add(element)?,
                "hfield" => self.assets.height_fields.add(element)?,
                "texture" => self.assets.textures.add(element)?,
                "material" => self.assets.materials.add(element)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// An asset that nothing uses loses nothing by being unread.
    pub(super) fn accept_unused_assets(&self) {
        fn accept<T>(shelf: &Shelf<T>) {
            shelf
                .assets
                .iter()
                .filter(|(_, made)| made.is_none())
                .for_each(|(element, _)| element.accept_all());
        }
        accept(&self.assets.meshes);
        accept(&self.assets.height_fields);
        accept(&self.assets.materials);
    }

    fn file(&mut self, file: &Attribute, folder: &str) -> Result<FilePath> {
        let written = file.name()?.trim();
        let bare = written.rsplit(['/', '\\']).next().filter(|_| self.settings.strips_paths);
        self.finder.find_as(file, bare.unwrap_or(written), folder)
    }

    /// With `is_weighed`, it also gives the mesh's mass at unit density, in the frame of a geom that uses it.
    pub(super) fn mesh(&mut self, name: &Attribute, is_weighed: bool) -> Result<(MeshAsset, MassProperties)> {
        let index = self.assets.meshes.names.find(name)?;
        let (element, known) = self.assets.meshes.assets[index].clone();
        let mut asset = known.map_or_else(|| self.make_mesh(element), Ok)?;
        if is_weighed && asset.solid.is_none() {
            let mesh = mass::triangles(&asset.source, self.finder.files)?;
            self.count_parts(mesh.triangles.len() / POINTS_PER_PART, &element.place)
                .map_err(|_| mass::too_many_triangles(&element.place))?;
            asset.solid = Some(mass::placed(mass::of_mesh(&mesh, asset.scale, asset.filling), asset.origin));
        }
        self.assets.meshes.assets[index].1 = Some(asset.clone());
        let solid = asset.solid.unwrap_or(MassProperties::ZERO);
        Ok((asset, solid))
    }

    fn make_mesh(&mut self, element: &Element) -> Result<MeshAsset> {
        let mut spec = self.defaults.of(element, MAIN)?.mesh;
        spec.update(element)?;
        let MeshSpec { mut scale, filling } = spec;
        let mut source = match (element.get("file"), element.get("vertex")) {
            (Some(file), _) if file.value.to_ascii_lowercase().ends_with(".msh") => {
                let path = self.file(file, self.settings.mesh_folder)?.path;
                let refuse = |message| file.place.problem(message, "export the mesh again, as STL or OBJ");
                let mesh = mesh_data::binary(&self.finder.files.read(&path).map_err(refuse)?);
                let mesh = mesh.ok_or_else(|| {
                    refuse(format!("{} is not a mesh in MuJoCo's format", quoted(&file.value)))
                })?;
                self.count_parts(mesh.triangles.len() / POINTS_PER_PART, &element.place)?;
                MeshSource::Inline(Arc::new(mesh))
            }
            (Some(file), _) => MeshSource::File(self.file(file, self.settings.mesh_folder)?),
            (None, Some(vertices)) => {
                MeshSource::Inline(Arc::new(mesh_data::inline(vertices, element.get("face"))?))
            }
            (None, None) => return Err(element.lacks("`file` or `vertex`")),
        };
        // The mesh is moved out of its reference frame first, and scaled after that.
        let at = element.value("refpos", Attribute::vector)?.unwrap_or_default();
        let rotation = element.value("refquat", |parts| {
            quaternion(&parts.numbers::<4>()?).ok_or_else(|| parts.must_be("a rotation"))
        })?;
        let mut origin = Transform { at, rotation: rotation.unwrap_or(DQuat::IDENTITY) }.inverse();
        if rotation.is_some() && scale != DVec3::splat(scale.x) {
            let mut mesh = Mesh::clone(&*mass::triangles(&source, self.finder.files)?);
            self.count_parts(mesh.triangles.len() / POINTS_PER_PART, &element.place)?;
            mesh.vertices
                .iter_mut()
                .for_each(|vertex| *vertex = (origin.point(vertex.as_dvec3()) * scale).as_vec3());
            if scale.element_product() < 0.0 {
                mesh.triangles.iter_mut().for_each(|triangle| triangle.reverse());
            }
            (source, scale, origin) = (MeshSource::Inline(Arc::new(mesh)), DVec3::ONE, Transform::IDENTITY);
        }
        origin.at *= scale;
        Ok(MeshAsset { source, scale, origin, filling, solid: None })
    }

    pub(super) fn height_field(&mut self, name: &Attribute) -> Result<Form> {
        let index = self.assets.height_fields.names.find(name)?;
        let (element, known) = self.assets.height_fields.assets[index].clone();
        if let Some(form) = known {
            return Ok(form);
        }
        let [half_width, half_depth, height, _] = element.needed("size")?.numbers()?;
        let count = |key| element.value(key, Attribute::count).map(|count| count.unwrap_or(0) as usize);
        let (row_count, columns) = (count("nrow")?, count("ncol")?);
        let mut rows = if let Some(file) = element.get("file") {
            let path = self.file(file, self.settings.mesh_folder)?.path;
            self.finder
                .files
                .height_map(&path)
                .map_err(|message| file.place.problem(message, "save the heights as a grey PNG"))?
        } else if let Some(elevation) = element.get("elevation") {
            let heights = elevation.list()?;
            if row_count.min(columns) < 2 || row_count.checked_mul(columns) != Some(heights.len()) {
                return Err(elevation.must_be("`nrow` times `ncol` numbers, and each of those 2 or more"));
            }
            heights.chunks(columns).map(<[f64]>::to_vec).collect()
        } else {
            // MuJoCo leaves such a field flat, for a program to fill in.
            vec![vec![0.0; 2]; 2]
        };
        self.count_parts(rows.iter().map(Vec::len).sum::<usize>() / POINTS_PER_PART, &element.place)?;
        let (low, high) =
            rows.iter().flatten().fold((f64::MAX, f64::MIN), |(low, high), &z| (low.min(z), high.max(z)));
        rows.iter_mut()
            .flatten()
            .for_each(|z| *z = if high > low { (*z - low) / (high - low) * height } else { 0.0 });
        let form = Form::Heightfield { rows: rows.into(), width: 2.0 * half_width, depth: 2.0 * half_depth };
        self.assets.height_fields.assets[index].1 = Some(form.clone());
        Ok(form)
    }

    pub(super) fn material(&mut self, name: &Attribute) -> Result<Paint> {
        let Some(index) = self.assets.materials.names.get(name.name()?) else {
            self.note_undefined(name);
            return Ok(Paint::default());
        };
        let (element, known) = self.assets.materials.assets[index].clone();
        if let Some(paint) = known {
            return Ok(paint);
        }
        let mut spec = self.defaults.of(element, MAIN)?.material;
        spec.update(element)?;
        let mut paint = Paint { color: Some(spec.color.unwrap_or(DVec4::ONE)), texture: None };
        if let Some(name) = spec.texture {
            match self.assets.textures.names.get(name.name()?) {
                Some(texture) => self.add_texture(self.assets.textures.assets[texture].0, &mut paint)?,
                None => self.note_undefined(name),
            }
        }
        self.assets.materials.assets[index].1 = Some(paint.clone());
        Ok(paint)
    }

    fn note_undefined(&mut self, name: &Attribute) {
        if !name.value.is_empty() {
            self.warnings.add(UNDEFINED, quoted(&name.value), &name.place);
        }
    }

    /// A built-in pattern is drawn as its mean colour.
    fn add_texture(&mut self, texture: &Element, paint: &mut Paint) -> Result<()> {
        self.count(texture)?;
        if let Some(file) = texture.get("file") {
            let found = self.file(file, self.settings.texture_folder);
            paint.texture =
                found.inspect_err(|_| self.warnings.add(NO_TEXTURE, quoted(&file.value), &file.place)).ok();
        } else if let Some(pattern) = texture.peek("builtin") {
            let rgb = |key, grey| {
                texture.value(key, Attribute::vector).map(|rgb| rgb.unwrap_or(DVec3::splat(grey)))
            };
            let (first, second) = (rgb("rgb1", 0.8)?, rgb("rgb2", 0.5)?);
            let mean = if pattern.value == "flat" { first } else { first.midpoint(second) };
            paint.color = paint.color.map(|color| color * mean.clamp(DVec3::ZERO, DVec3::ONE).extend(1.0));
        }
        Ok(())
    }
}
