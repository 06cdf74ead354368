//! The description of a rigid body: its kind, mass, material, collision layers and initial placement.

use std::sync::Arc;

use glam::{DMat3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::invalid::{self, InvalidField, Violation};
use super::link_filter::LinkFilter;
use super::mass::MassProperties;
use super::shape::{Geometry, Shape};

/// The range of masses, in kilograms, whose products and inverses stay well inside `f32`.
const MIN_MASS: f64 = 1e-9;
const MAX_MASS: f64 = 1e12;
const MIN_MOMENT: f64 = 1e-18;

/// What moves a body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum BodyKind {
    /// Loads, gravity and contacts.
    #[default]
    Dynamic,
    /// Nothing.
    Fixed,
    /// Its velocities, whatever is in the way.
    Kinematic,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum MassSpec {
    Mass(f64),
    Density(f64),
    /// A link that only passes motion on from one joint to the next.
    Massless,
}

/// How a body is drawn. It has no effect on its motion.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Appearance {
    /// Red, green and blue in sRGB, from 0 to 1.
    pub color: Option<DVec3>,
    pub opacity: f64,
    pub scale: DVec3,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BodySettings {
    pub kind: BodyKind,
    pub mass: MassSpec,
    /// The inertia tensor about the centre of mass, in the body's frame, overriding that of its shapes.
    pub inertia: Option<DMat3>,
    /// In the body's frame, overriding that of its shapes.
    pub center_of_mass: Option<DVec3>,
    pub friction: f64,
    pub restitution: f64,
    /// The torque that resists rolling for each newton of normal force, which is a length.
    pub rolling_friction: f64,
    /// How fast its surface slides over it, as a conveyor's belt does, in the body's frame.
    pub surface_velocity: DVec3,
    /// A unit vector in the body's frame. Others pass through it in this direction only.
    pub one_way: Option<DVec3>,
    pub damping: f64,
    pub angular_damping: f64,
    pub gravity_scale: f64,
    /// Its drag coefficient; `None` for each shape's usual one.
    pub drag: Option<f64>,
    /// Locked degrees of freedom: translation along the world's x, y and z, then rotation about them.
    pub locks: [bool; 6],
    /// Whether it has continuous collision detection (CCD). Only `Some(false)` turns that off.
    pub ccd: Option<bool>,
    /// The contact impulse above which it shatters; `None` for never.
    pub fragile: Option<f64>,
    pub pieces: usize,
    pub layer: String,
    /// The layers that it collides with; `None` for all.
    pub hits: Option<Vec<String>>,
    /// Bodies of the same group pass through each other.
    pub group: Option<String>,
    /// Its place in a model, if it is a link of one.
    pub link: Option<Arc<LinkFilter>>,
    pub tags: Vec<String>,
    pub appearance: Appearance,
}

/// A change of pose and velocities. What is `None` is left as it is, or is zero for a new body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    pub at: Option<DVec3>,
    pub rotation: Option<DQuat>,
    pub velocity: Option<DVec3>,
    pub angular_velocity: Option<DVec3>,
}

impl Default for BodySettings {
    fn default() -> Self {
        Self {
            kind: BodyKind::Dynamic,
            mass: MassSpec::Mass(1.0),
            inertia: None,
            center_of_mass: None,
            friction: 0.5,
            restitution: 0.0,
            rolling_friction: 0.0,
            surface_velocity: DVec3::ZERO,
            one_way: None,
            damping: 0.0,
            angular_damping: 0.0,
            gravity_scale: 1.0,
            drag: None,
            locks: [false; 6],
            ccd: None,
            fragile: None,
            pieces: 12,
            layer: "default".into(),
            hits: None,
            group: None,
            link: None,
            tags: Vec::new(),
            appearance: Appearance { color: None, opacity: 1.0, scale: DVec3::ONE },
        }
    }
}

impl BodySettings {
    /// Whether a group, or the rules of a model, keep two bodies from colliding.
    pub fn passes_through(&self, other: &Self) -> bool {
        self.group.is_some() && self.group == other.group
            || self.fellow_links(other).is_some_and(|[own, others]| own.passes(others))
    }

    /// The places of two bodies in their model, if they are in the same one.
    pub fn fellow_links<'a>(&'a self, other: &'a Self) -> Option<[&'a LinkFilter; 2]> {
        let (own, others) = (self.link.as_deref()?, other.link.as_deref()?);
        (own.model == others.model).then_some([own, others])
    }

    /// Validates every setting, and computes the mass properties of a body with these shapes.
    pub fn checked_mass(&self, shapes: &[Shape]) -> Result<MassProperties, InvalidField> {
        self.check()?;
        if self.kind != BodyKind::Fixed && shapes.iter().any(|shape| *shape.geometry() == Geometry::Plane) {
            return Err(Violation::PlaneMoves.of("type"));
        }
        if self.fragile.is_some() {
            super::fracture::convex("fragile", shapes)?;
        }
        let solid = MassProperties::sum(self.massive(shapes).map(Shape::solid));
        let volume = solid.mass;
        let (field, mass) = match self.mass {
            MassSpec::Mass(mass) => ("mass", mass),
            MassSpec::Density(density) => ("density", density * volume),
            MassSpec::Massless => {
                let center = self.center_of_mass.unwrap_or_default();
                return Ok(MassProperties { center, ..MassProperties::NEGLIGIBLE });
            }
        };
        let spreads = volume > 0.0 || (self.inertia.is_some() && mass > 0.0);
        if self.kind == BodyKind::Dynamic && !spreads {
            return Err(Violation::NoVolume.of("type"));
        }
        if self.kind == BodyKind::Dynamic {
            invalid::positive(field, mass, MIN_MASS, MAX_MASS)?;
        }
        let inertia = self.inertia.unwrap_or(solid.with_mass(mass).inertia);
        Ok(MassProperties { mass, center: self.center_of_mass.unwrap_or(solid.center), inertia })
    }

    /// The shapes over which mass is spread: those that collide, or if there are none, those that are drawn. A drawn
    /// mesh is slow to measure, so it counts only where the result is needed.
    fn massive<'a>(&self, shapes: &'a [Shape]) -> impl Iterator<Item = &'a Shape> + Clone + use<'a> {
        let is_needed = match self.mass {
            MassSpec::Mass(_) => self.inertia.is_none() || self.center_of_mass.is_none(),
            mass => matches!(mass, MassSpec::Density(_)),
        };
        let counts_drawn = is_needed && self.kind == BodyKind::Dynamic && !shapes.iter().any(Shape::collides);
        shapes.iter().filter(move |shape| counts_drawn || shape.collides())
    }

    pub fn check(&self) -> Result<(), InvalidField> {
        match self.mass {
            MassSpec::Mass(mass) => invalid::positive("mass", mass, MIN_MASS, MAX_MASS)?,
            MassSpec::Density(density) => invalid::positive("density", density, MIN_MASS, MAX_MASS)?,
            MassSpec::Massless => {}
        }
        self.inertia.map_or(Ok(()), check_inertia)?;
        self.center_of_mass.map_or(Ok(()), |center| invalid::place("center-of-mass", center))?;
        invalid::not_negative("friction", self.friction)?;
        invalid::not_negative("rolling-friction", self.rolling_friction)?;
        invalid::speed("surface-velocity", self.surface_velocity)?;
        invalid::not_negative("damping", self.damping)?;
        invalid::not_negative("angular-damping", self.angular_damping)?;
        invalid::not_negative("drag", self.drag.unwrap_or_default())?;
        invalid::at_most("drag", self.drag.unwrap_or_default(), 1e6)?;
        invalid::at_most("gravity-scale", self.gravity_scale, 1e9)?;
        invalid::color(self.appearance.color)?;
        invalid::fraction("restitution", self.restitution)?;
        invalid::fraction("opacity", self.appearance.opacity)?;
        self.appearance.scale.to_array().into_iter().try_for_each(|part| invalid::not_negative("scale", part))
    }
}

fn check_inertia(inertia: DMat3) -> Result<(), InvalidField> {
    for moment in inertia.diagonal().to_array() {
        invalid::positive("inertia", moment, MIN_MOMENT, 1e18)?;
    }
    inertia.to_cols_array().into_iter().try_for_each(|part| invalid::number("inertia", part))?;
    // A tensor that has been rotated, or copied in single precision, is symmetric only to rounding.
    if !inertia.abs_diff_eq(inertia.transpose(), 1e-6 * inertia.diagonal().max_element()) {
        return Err(Violation::Asymmetric.of("inertia"));
    }
    let least = MassProperties { inertia, ..MassProperties::ZERO }.principal_axes().0.min_element();
    if least >= MIN_MOMENT { Ok(()) } else { Err(Violation::NotPositiveDefinite(least).of("inertia")) }
}

impl Placement {
    pub fn check(&self) -> Result<(), InvalidField> {
        invalid::place("at", self.at.unwrap_or_default())?;
        invalid::rotation("rotation", self.rotation.unwrap_or_default())?;
        invalid::speed("velocity", self.velocity.unwrap_or_default())?;
        invalid::speed("angular-velocity", self.angular_velocity.unwrap_or_default())
    }
}
