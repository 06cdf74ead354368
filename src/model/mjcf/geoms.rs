//! Geoms: their forms, mass, paint, and what they collide with.

use glam::{DMat3, DQuat, DVec3, DVec4};
use rustc_hash::FxHashMap;

use super::assets::color;
use super::bodies::Scope;
use super::settings::{Settings, z_onto};
use super::{Kind, Reader, entries};
use crate::model::description::*;
use crate::model::mass::{self, DENSITY};
use crate::model::problem::{Result, Topic};
use crate::model::xml::{Attribute, Element};
use crate::physics::MassProperties;

/// MuJoCo draws the groups below this one. Files put their collision shapes in the others.
const FIRST_HIDDEN_GROUP: f64 = 3.0;

const TOO_MANY_PAIRS: Topic = Topic(
    "there are too many explicit pairs of geoms, so these are left out",
    "let them collide by `contype` and `conaffinity`",
);

/// Where a geom or a site is.
#[derive(Clone, Copy)]
pub struct Stance {
    pose: Transform,
    /// The ends of its z axis, which override the pose.
    ends: Option<[DVec3; 2]>,
}

impl Default for Stance {
    fn default() -> Self {
        Self { pose: Transform::IDENTITY, ends: None }
    }
}

impl Stance {
    pub fn update(&mut self, element: &Element, settings: &Settings) -> Result<()> {
        settings.update_pose(element, &mut self.pose)?;
        element.update("fromto", &mut self.ends, |fromto| {
            let numbers = fromto.numbers::<6>()?;
            let [from, to] = [0, 3].map(|start| DVec3::from_slice(&numbers[start..]));
            if from == to { Err(fromto.must_be("two different points")) } else { Ok(Some([from, to])) }
        })
    }

    pub fn pose(&self) -> Transform {
        self.ends
            .map_or(self.pose, |[from, to]| Transform { at: from.midpoint(to), rotation: z_onto(from - to) })
    }
}

#[derive(Clone, Copy)]
pub struct GeomSpec<'a> {
    kind: &'static str,
    size: [f64; 3],
    stance: Stance,
    mass: Option<f64>,
    density: f64,
    group: f64,
    /// Sliding, torsional and rolling.
    friction: [f64; 3],
    /// 1 has no friction, 3 slides, 4 adds torsion, and 6 adds rolling.
    condim: u32,
    priority: i32,
    contype: u32,
    conaffinity: u32,
    color: Option<DVec4>,
    material: Option<&'a Attribute>,
    mesh: Option<&'a Attribute>,
    height_field: Option<&'a Attribute>,
    fit_scale: f64,
}

impl Default for GeomSpec<'_> {
    fn default() -> Self {
        Self {
            kind: "sphere",
            size: [0.0; 3],
            stance: Stance::default(),
            mass: None,
            density: DENSITY,
            group: 0.0,
            friction: [1.0, 0.005, 0.0001],
            condim: 3,
            priority: 0,
            contype: 1,
            conaffinity: 1,
            color: None,
            material: None,
            mesh: None,
            height_field: None,
            fit_scale: 1.0,
        }
    }
}

impl<'a> GeomSpec<'a> {
    pub fn update(&mut self, element: &'a Element, settings: &Settings) -> Result<()> {
        element.update_keyword(
            "type",
            &mut self.kind,
            "sphere capsule cylinder box ellipsoid plane mesh hfield",
        )?;
        element.update_some("size", &mut self.size)?;
        self.stance.update(element, settings)?;
        element.update("mass", &mut self.mass, |mass| mass.amount().map(Some))?;
        element.update("density", &mut self.density, Attribute::amount)?;
        element.update("group", &mut self.group, Attribute::number)?;
        element.update_some("friction", &mut self.friction)?;
        element.update("condim", &mut self.condim, Attribute::count)?;
        // There is no torsional friction.
        if self.condim > 3 {
            element.decline("condim");
        }
        element.update("priority", &mut self.priority, |rank| rank.number().map(|rank| rank as i32))?;
        element.update("contype", &mut self.contype, Attribute::count)?;
        element.update("conaffinity", &mut self.conaffinity, Attribute::count)?;
        element.update("rgba", &mut self.color, color)?;
        element.update("fitscale", &mut self.fit_scale, Attribute::amount)?;
        for (key, name) in
            [("material", &mut self.material), ("mesh", &mut self.mesh), ("hfield", &mut self.height_field)]
        {
            *name = element.get(key).or(*name);
        }
        Ok(())
    }

    /// `size` has radii and half lengths.
    fn primitive(&self, element: &Element) -> Result<Form> {
        let [x, mut y, mut z] = self.size;
        let is_round = matches!(self.kind, "capsule" | "cylinder");
        if let Some([from, to]) = self.stance.ends {
            z = from.distance(to) / 2.0;
            y = if is_round { z } else { x };
        }
        let (form, least, needs) = match self.kind {
            "plane" => return Ok(Form::Plane),
            "sphere" => (Form::Sphere { radius: x }, x, "a radius"),
            "capsule" => {
                (Form::Capsule { radius: x, length: 2.0 * y }, x.min(y), "a radius and a half length")
            }
            "cylinder" => {
                (Form::Cylinder { radius: x, length: 2.0 * y }, x.min(y), "a radius and a half length")
            }
            "box" => (Form::Box { size: DVec3::new(x, y, z) * 2.0 }, x.min(y).min(z), "three half lengths"),
            _ => (Form::Ellipsoid { radii: DVec3::new(x, y, z) }, x.min(y).min(z), "three radii"),
        };
        if least > 0.0 {
            return Ok(form);
        }
        let place = element.peek("size").map_or(&element.place, |size| &size.place);
        Err(place.problem(
            format!("this {} has no size", self.kind),
            &format!("`size` needs {needs}, greater than 0"),
        ))
    }

    /// Sizes a primitive by the box that has a mesh's inertia, as MuJoCo does, and gives that box's frame.
    fn fit(&mut self, solid: MassProperties) -> Transform {
        let (moments, axes) = solid.principal_axes();
        let mut order = [0, 1, 2];
        order.sort_by(|&a, &b| moments[b].total_cmp(&moments[a]));
        let half = |axis: usize| {
            (1.5 * (moments.element_sum() - 2.0 * moments[axis]) / solid.mass).max(0.0).sqrt()
                * self.fit_scale
        };
        let [x, y, z] = order.map(half);
        self.size = match self.kind {
            "sphere" => [(x + y + z) / 3.0; 3],
            "capsule" => [x.midpoint(y), z - x.midpoint(y) / 2.0, 0.0],
            "cylinder" => [x.midpoint(y), z, 0.0],
            _ => [x, y, z],
        };
        let [first, second, _] = order.map(|axis| axes * DVec3::AXES[axis]);
        Transform {
            at: solid.center,
            rotation: DQuat::from_mat3(&DMat3::from_cols(first, second, first.cross(second))),
        }
    }
}

/// A geom of the model, with the surface that it has if anything collides with it.
pub struct Placed {
    link: usize,
    index: usize,
    surface: Surface,
}

impl<'a> Reader<'a> {
    /// Adds a geom to its link, and its mass to `solids`.
    pub(super) fn geom(
        &mut self,
        element: &'a Element,
        scope: &Scope,
        solids: Option<&mut Vec<MassProperties>>,
    ) -> Result<()> {
        let mut spec = self.defaults.of(element, scope.class)?.geom;
        spec.update(element, &self.settings)?;
        self.declare(Kind::Geom, element, self.geoms.len(), &scope.suffix)?;
        let [first, last] = self.settings.inertia_groups;
        let solids = solids
            .filter(|_| (first..=last).contains(&spec.group) && spec.mass.unwrap_or(spec.density) > 0.0);
        let mut origin = scope.frame * spec.stance.pose();
        let (form, solid) = match (spec.kind, spec.mesh, spec.height_field) {
            ("hfield", _, Some(name)) => (self.height_field(name)?, MassProperties::ZERO),
            ("mesh", Some(name), _) => {
                let (mesh, solid) = self.mesh(name, solids.is_some())?;
                let solid = mass::placed(solid, origin);
                origin = origin * mesh.origin;
                (Form::Mesh { source: mesh.source, scale: mesh.scale, is_convex: true }, solid)
            }
            ("hfield" | "mesh", ..) => return Err(element.lacks(&format!("`{}`", spec.kind))),
            (_, fitted, _) => {
                if let Some(name) = fitted {
                    origin = origin * spec.fit(self.mesh(name, true)?.1);
                }
                let form = spec.primitive(element)?;
                let solid = mass::placed(mass::of_primitive(&form), origin);
                (form, solid)
            }
        };
        if let Some(solids) = solids.filter(|_| solid.mass > 0.0) {
            solids.push(solid.with_mass(spec.mass.unwrap_or(solid.mass * spec.density)));
        }

        let mut paint = spec.material.map(|name| self.material(name)).transpose()?.unwrap_or_default();
        paint.color = spec.color.or(paint.color);
        let is_drawn = spec.group < FIRST_HIDDEN_GROUP && paint.color.is_none_or(|color| color.w > 0.0);
        let surface = Surface {
            friction: Some(spec.friction[0].max(0.0)),
            priority: spec.priority,
            is_frictionless: spec.condim == 1,
            rolling_friction: (spec.condim == 6).then_some(spec.friction[2].max(0.0)),
            restitution: None,
            contype: spec.contype,
            conaffinity: spec.conaffinity,
        };
        let geoms = &mut self.model.links[scope.link].geoms;
        self.geoms.push(Placed { link: scope.link, index: geoms.len(), surface });
        geoms.push(Geom {
            place: element.place.clone(),
            origin,
            form,
            surface: None,
            paint: is_drawn.then_some(paint),
        });
        Ok(())
    }

    /// Reads `<contact>`, and gives a surface to each geom that can collide.
    pub(super) fn contacts(&mut self, root: &'a Element) -> Result<()> {
        let bits = |geom: &Placed| geom.surface.contype | geom.surface.conaffinity;
        let mut spare_bits = !self.geoms.iter().fold(0, |used, geom| used | bits(geom));
        let mut own_bits = FxHashMap::default();
        for element in entries(root, "contact") {
            let (kind, keys) = match element.tag() {
                "exclude" => (Kind::Body, ["body1", "body2"]),
                "pair" => (Kind::Geom, ["geom1", "geom2"]),
                _ => continue,
            };
            element.accept().get("name");
            let ends = [element.needed(keys[0])?, element.needed(keys[1])?];
            for suffix in self.suffixes(ends.map(|end| (kind, Some(end)))) {
                self.count(element)?;
                let (a, b) = (self.find(kind, ends[0], &suffix)?, self.find(kind, ends[1], &suffix)?);
                if kind == Kind::Body {
                    self.model.exclusions.push([a, b]);
                    continue;
                }
                // The earlier geom, which is often the floor, gets a bit of its own, and its partners answer to it.
                let bit = *own_bits.entry(a.min(b)).or_insert(spare_bits & spare_bits.wrapping_neg());
                spare_bits &= !bit;
                self.geoms[a.min(b)].surface.contype |= bit;
                self.geoms[a.max(b)].surface.conaffinity |= bit;
                if bit == 0 {
                    self.warnings.add(TOO_MANY_PAIRS, element.label(), &element.place);
                }
            }
        }
        for Placed { link, index, surface } in self.geoms.iter().filter(|geom| bits(geom) != 0) {
            self.model.links[*link].geoms[*index].surface = Some(*surface);
        }
        Ok(())
    }
}
