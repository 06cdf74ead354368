//! From a link's geoms to its shapes.

use std::f64::consts::FRAC_1_SQRT_2;

use super::Blueprint;
use super::files::{ModelFiles, Remarks};
use crate::lang::compile::is_absolute;
use crate::model::{FilePath, Form, Format, Geom, MeshSource, Transform};
use crate::physics::{Geometry, Material, MeshFile, Role};
use crate::words::prelude::*;
use crate::words::world::meshes::with_texture;
use crate::words::world::shapes::pay_for_parts;

/// Takes y, along which shapes stand, to z, along which geoms do.
const Y_TO_Z: DQuat = DQuat::from_xyzw(FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2);
/// The thinnest that the physics takes, in metres. Files use zero for a sheet.
const MIN_SIZE: f64 = 2e-5;
const REST_IS_READ: &str = "the rest of the mesh is read";

/// Makes the shapes of one link.
pub struct ShapeMaker<'m, 'c, 'a> {
    pub blueprint: &'m Blueprint<'m>,
    pub files: &'m mut ModelFiles<'c, 'a>,
    pub remarks: &'m mut Remarks,
    /// From the link's frame to its body's.
    pub within: Transform,
    pub is_static: bool,
    /// Whether the file says nothing of how it looks, so that what collides is drawn.
    pub draws_colliders: bool,
}

impl ShapeMaker<'_, '_, '_> {
    /// Those that collide are the geoms that have a surface, in their order.
    pub fn make(&mut self, geoms: &[Geom]) -> Result<Vec<Shape>> {
        let mut shapes = Vec::new();
        for geom in geoms {
            let role = match (&geom.surface, geom.paint.is_some() || self.draws_colliders) {
                (Some(_), true) => Role::Both,
                (Some(_), false) => Role::Collision,
                (None, true) => Role::Visual,
                (None, false) => continue,
            };
            let shape = self.shape(geom, role).map_err(|fault| self.remarks.locate(fault, &geom.place))?;
            shapes.push(shape);
        }
        Ok(shapes)
    }

    fn shape(&mut self, geom: &Geom, role: Role) -> Result<Shape> {
        let Transform { at, rotation } = self.within * geom.origin;
        let size = |size: f64| if size < 0.0 { size } else { size.max(MIN_SIZE) };
        let upright = |geometry| Shape::new(geometry, at, rotation * Y_TO_Z);
        let mut keeps_own_colors = false;
        let shape = match geom.form {
            Form::Sphere { radius } => Shape::new(Geometry::Ball { radius: size(radius) }, at, rotation),
            Form::Box { size: sides } => Shape::new(Geometry::Box { size: sides.map(size) }, at, rotation),
            Form::Capsule { radius, length } => {
                upright(Geometry::Capsule { radius: size(radius), height: length + 2.0 * size(radius) })
            }
            Form::Cylinder { radius, length } => {
                upright(Geometry::Cylinder { radius: size(radius), height: size(length) })
            }
            Form::Ellipsoid { radii } => Shape::ellipsoid(radii.map(size), at, rotation),
            Form::Plane => upright(Geometry::Plane),
            Form::Heightfield { ref rows, width, depth } => {
                upright(Geometry::Heightfield { rows: rows.clone(), width, depth })
            }
            Form::Mesh { ref source, scale, is_convex } => {
                let file = self.mesh(geom, source, role)?;
                let is_urdf = self.blueprint.model.format == Format::Urdf;
                // As in RViz, a URDF's colour is only for a mesh that has none.
                keeps_own_colors = is_urdf && file.has_materials();
                // What never moves costs no more as triangles, and keeps its hollows.
                let is_convex = is_convex && !(is_urdf && self.is_static);
                if role != Role::Visual {
                    // A hull takes a few passes over the vertices, and no repair.
                    pay_for_parts(self.files.cx.heap, file.triangle_count() / if is_convex { 4 } else { 1 })?;
                }
                Shape::of_file(&file, scale, role, is_convex, at, rotation)
            }
        };
        let texture = geom.paint.as_ref().and_then(|paint| paint.texture.as_ref());
        if let Some(texture) = texture.filter(|_| !matches!(geom.form, Form::Mesh { .. })) {
            let hint = "the shape has its material's colour";
            self.remarks.warn(&texture.place, "a texture is drawn only on a mesh", hint);
        }
        let material = self.material(geom, keeps_own_colors);
        let shape = shape.and_then(|shape| shape.with_role(role).with_material(material));
        shape.map_err(|invalid| self.remarks.refusal("shape", invalid, &geom.place))
    }

    fn mesh(&mut self, geom: &Geom, source: &MeshSource, role: Role) -> Result<MeshFile> {
        let texture = geom.paint.as_ref().and_then(|paint| paint.texture.as_ref());
        // MJCF takes nothing of how a mesh looks from its file, but for where a texture lies.
        let has_look = self.blueprint.model.format == Format::Urdf || texture.is_some();
        let mut file = match source {
            MeshSource::Inline(mesh) => MeshFile::from(&**mesh),
            MeshSource::File(FilePath { path, place }) => {
                let read = self.files.mesh_file(path, has_look && role != Role::Collision);
                let (file, warnings) = read.map_err(|fault| self.remarks.locate(fault, place))?;
                for warning in warnings {
                    self.remarks.warn(
                        place,
                        format!("in this mesh, {}", without_folders(&warning)),
                        REST_IS_READ,
                    );
                }
                file
            }
        };
        if let Some(FilePath { path, place }) = texture {
            match with_texture(self.files.cx, &file, path) {
                Ok(textured) => file = textured,
                Err(fault) if fault.can_be_caught() => {
                    self.remarks.warn(place, without_folders(&fault.message), REST_IS_READ)
                }
                Err(limit) => return Err(limit),
            }
        }
        Ok(file)
    }

    /// What the call gives is the body's, and so must not be hidden by a shape's own.
    fn material(&self, geom: &Geom, keeps_own_colors: bool) -> Material {
        let (given, surface) = (&self.blueprint.options.parts, geom.surface.as_ref());
        let color = geom.paint.as_ref().and_then(|paint| paint.color).filter(|_| !keeps_own_colors);
        let color = color.map(|color| color.clamp(glam::DVec4::ZERO, glam::DVec4::ONE));
        Material {
            friction: surface.and_then(|own| own.friction).filter(|_| given.friction.is_none()),
            restitution: surface
                .and_then(|own| own.restitution.map(|restitution| restitution.min(1.0)))
                .filter(|_| given.restitution.is_none()),
            rolling_friction: surface
                .and_then(|own| own.rolling_friction)
                .filter(|_| given.rolling_friction.is_none()),
            color: color.map(glam::DVec4::truncate).filter(|_| given.color.is_none()),
            opacity: color.map(|color| color.w).filter(|opacity| *opacity < 1.0),
        }
    }
}

/// A warning's place shows the path as it was written, so a message needs only the names of files.
fn without_folders(message: &str) -> String {
    let name =
        |part| if is_absolute(part) { str::rsplit(part, ['/', '\\']).next().unwrap_or(part) } else { part };
    message.split('`').map(name).collect::<Vec<_>>().join("`")
}
