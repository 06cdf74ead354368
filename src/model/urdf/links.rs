//! URDF's links: their mass, shapes and materials.

use glam::{DMat3, DQuat, DVec3, DVec4};

use super::{Reader, name_of, origin};
use crate::model::description::*;
use crate::model::mass::placed;
use crate::model::paths::NO_TEXTURE;
use crate::model::problem::{Result, Topic, quoted};
use crate::model::xml::{Attribute, Element};
use crate::physics::MassProperties;

const EMPTY: Topic = Topic("these shapes have no size, and are left out", "give each a size, or remove it");
const NO_MATERIAL: Topic = Topic(
    "these materials are not defined, so their shapes are plain",
    "add a `<material>` of each name, with a `<color>`",
);

impl Reader<'_> {
    /// A material may be defined at the top, or in any visual that uses it.
    pub(super) fn gather_materials(&mut self, robot: &Element) -> Result<()> {
        let visuals = robot.all("link").flat_map(|link| link.all("visual"));
        for material in robot.all("material").chain(visuals.filter_map(|visual| visual.child("material"))) {
            let name = material.value("name", Attribute::name)?.unwrap_or_default();
            if self.material_names.get(name).is_some() {
                material.accept_all();
            } else if let Some(paint) = self.own_paint(material)? {
                self.material_names.add(name, self.materials.len(), &material.place)?;
                self.materials.push(paint);
            }
        }
        Ok(())
    }

    fn own_paint(&mut self, material: &Element) -> Result<Option<Paint>> {
        let mut paint = None::<Paint>;
        if let Some(color) = material.child("color") {
            let mut rgba = [1.0; 4];
            color.update_some("rgba", &mut rgba)?;
            paint.get_or_insert_default().color = Some(DVec4::from(rgba).clamp(DVec4::ZERO, DVec4::ONE));
        }
        if let Some(file) = material.child("texture").and_then(|texture| texture.get("filename"))
            && !file.value.is_empty()
        {
            let found = self.finder.find(file, "");
            let found =
                found.inspect_err(|_| self.warnings.add(NO_TEXTURE, quoted(&file.value), &file.place));
            paint.get_or_insert_default().texture = found.ok();
        }
        Ok(paint)
    }

    fn paint(&mut self, visual: &Element) -> Result<Paint> {
        let Some(material) = visual.child("material") else { return Ok(Paint::default()) };
        if let Some(paint) = self.own_paint(material)? {
            return Ok(paint);
        }
        let name = material.value("name", Attribute::name)?.unwrap_or_default();
        let known = self.material_names.get(name).map(|index| self.materials[index].clone());
        if known.is_none() && !name.is_empty() {
            self.warnings.add(NO_MATERIAL, quoted(name), &material.place);
        }
        Ok(known.unwrap_or_default())
    }

    pub(super) fn link(&mut self, element: &Element) -> Result<Link> {
        let mut link = Link::new(name_of(element)?.into(), &element.place);
        if let Some(inertial) = element.child("inertial") {
            link.mass = mass(inertial)?;
        }
        let contact = element.child("contact");
        let coefficient = |tag| {
            contact
                .and_then(|contact| contact.child(tag))
                .map(|child| child.needed("value")?.amount())
                .transpose()
        };
        let surface = Surface {
            friction: coefficient("lateral_friction")?,
            priority: 0,
            is_frictionless: false,
            rolling_friction: coefficient("rolling_friction")?,
            restitution: coefficient("restitution")?.map(|restitution| restitution.min(1.0)),
            contype: 1,
            conaffinity: 1,
        };
        let says_concave = |element: &Element| element.get("concave").is_some_and(|flag| flag.value != "no");
        let is_concave = says_concave(element);
        for collision in element.all("collision") {
            let is_convex = !(says_concave(collision) || is_concave);
            link.geoms
                .extend(self.geom(collision, is_convex)?.map(|geom| Geom { surface: Some(surface), ..geom }));
        }
        for visual in element.all("visual") {
            let paint = Some(self.paint(visual)?);
            link.geoms.extend(self.geom(visual, false)?.map(|geom| Geom { paint, ..geom }));
        }
        Ok(link)
    }

    fn geom(&mut self, element: &Element, is_convex: bool) -> Result<Option<Geom>> {
        element.get("name");
        let (mut origin, geometry) = (origin(element)?, element.needed_child("geometry")?);
        geometry.get("name");
        let tags = ["box", "sphere", "cylinder", "capsule", "mesh", "plane"];
        let Some(shape) = tags.into_iter().find_map(|tag| geometry.child(tag)) else {
            return Err(geometry.lacks("`<box>`, `<sphere>`, `<cylinder>`, `<capsule>` or `<mesh>`"));
        };
        let amount = |key| shape.needed(key)?.amount();
        let (form, least) = match shape.tag() {
            "box" => {
                let written = shape.needed("size")?;
                let size = written.vector()?;
                if size.min_element() < 0.0 {
                    return Err(written.must_be("three lengths"));
                }
                (Form::Box { size }, size.min_element())
            }
            "sphere" => (Form::Sphere { radius: amount("radius")? }, amount("radius")?),
            "cylinder" => {
                let (radius, length) = (amount("radius")?, amount("length")?);
                (Form::Cylinder { radius, length }, radius.min(length))
            }
            "capsule" => {
                (Form::Capsule { radius: amount("radius")?, length: amount("length")? }, amount("radius")?)
            }
            "plane" => {
                let normal = shape.value("normal", Attribute::direction)?.unwrap_or(DVec3::Z);
                origin.rotation *= DQuat::from_rotation_arc(DVec3::Z, normal);
                (Form::Plane, 1.0)
            }
            _ => {
                // PyBullet also takes a path that starts in the folder above.
                let file = shape.needed("filename")?;
                let found =
                    self.finder.find(file, "").or_else(|error| self.finder.find(file, "..").or(Err(error)));
                let source = MeshSource::File(found?);
                let uniform_or_each =
                    |scale: &Attribute| scale.number().map(DVec3::splat).or_else(|_| scale.vector());
                let scale = shape.value("scale", uniform_or_each)?.unwrap_or(DVec3::ONE);
                (Form::Mesh { source, scale, is_convex }, scale.abs().min_element())
            }
        };
        if least == 0.0 {
            self.warnings.add(EMPTY, shape.label(), &shape.place);
            return Ok(None);
        }
        Ok(Some(Geom { place: shape.place.clone(), origin, form, surface: None, paint: None }))
    }
}

fn mass(inertial: &Element) -> Result<MassProperties> {
    let mass = inertial.needed_child("mass")?.needed("value")?.amount()?;
    let mut parts = [0.0; 6];
    if let Some(inertia) = inertial.child("inertia") {
        for (key, part) in ["ixx", "iyy", "izz", "ixy", "ixz", "iyz"].into_iter().zip(&mut parts) {
            inertia.update(key, part, Attribute::number)?;
        }
    }
    let [xx, yy, zz, xy, xz, yz] = parts;
    let inertia = DMat3::from_cols_array(&[xx, xy, xz, xy, yy, yz, xz, yz, zz]);
    Ok(placed(MassProperties { mass, center: DVec3::ZERO, inertia }, origin(inertial)?))
}
