//! Validation. A description is refused with an [`InvalidField`] before Rapier can panic on it or move wrongly.

use glam::{DQuat, DVec3};

use super::MAX_LOAD;

/// How far from the origin a thing may be placed. There, the resolution of `f32` is 8 mm.
pub const MAX_DISTANCE: f64 = 1e5;

/// The maximum speed, in m/s or rad/s. A body that passes it is a runaway: its simulation has diverged.
pub const MAX_SPEED: f64 = 1e7;

/// What is wrong, and with which field of a description.
#[derive(Clone, Debug, PartialEq)]
pub struct InvalidField {
    /// Such as `"mass"` or `"angular-velocity"`.
    pub field: &'static str,
    pub problem: Violation,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Violation {
    NotANumber,
    NotPositive(f64),
    Negative(f64),
    TooLarge {
        value: f64,
        max: f64,
    },
    TooSmall {
        value: f64,
        min: f64,
    },
    TooFar(f64),
    ZeroAxis,
    Asymmetric,
    /// A tensor has this principal moment.
    NotPositiveDefinite(f64),
    InvertedLimits,
    JoinedToItself,
    JoinedToCamera,
    NameTaken,
    /// A host's world cannot do it.
    Unsupported,
    /// A host's world has declined this method of `HostWorld`.
    NeedsMethod(&'static str),
    /// A host's world has declined this variant of `Setting`.
    NeedsSetting(&'static str),
    /// A host cannot be told of a shape's own friction or restitution.
    ShapeMaterial,
    /// A host would have no shape to spread a dynamic body's mass over.
    OnlyDrawn,
    /// A dynamic body has nothing to spread its mass over.
    NoVolume,
    PlaneMoves,
    FlatHull,
    /// A soft solid cannot fill this shape.
    NotConvex,
    CellsTooSmall,
    /// Too many soft bodies have just been made where this one would be.
    Overlapping {
        max: u8,
    },
    /// A soft body has torn, so its named parts are no longer known.
    Torn,
    /// A body cannot be shattered. The text is the reason, such as "has no shape".
    Unbreakable(&'static str),
    /// A body is too small, thin or light for so many pieces.
    TooFine {
        pieces: usize,
    },
    /// A medium was given a shape that is not a convex solid.
    HollowMedium,
    /// A heightfield with fewer than two rows or columns.
    TooFewHeights,
    /// This row of a heightfield, counted from 0, is not as long as the first.
    RaggedRow(usize),
    BadMesh(String),
    TooManyLayers {
        max: usize,
    },
}

impl Violation {
    pub fn of(self, field: &'static str) -> InvalidField {
        InvalidField { field, problem: self }
    }
}

pub(super) fn at_most(field: &'static str, value: f64, max: f64) -> Result<(), InvalidField> {
    if value.is_nan() {
        Err(Violation::NotANumber.of(field))
    } else if value.abs() > max {
        Err(Violation::TooLarge { value, max }.of(field))
    } else {
        Ok(())
    }
}

pub(super) fn number(field: &'static str, value: f64) -> Result<(), InvalidField> {
    at_most(field, value, MAX_LOAD)
}

pub(super) fn not_negative(field: &'static str, value: f64) -> Result<(), InvalidField> {
    if value < 0.0 { Err(Violation::Negative(value).of(field)) } else { number(field, value) }
}

/// From 0 to 1.
pub(super) fn fraction(field: &'static str, value: f64) -> Result<(), InvalidField> {
    not_negative(field, value)?;
    at_most(field, value, 1.0)
}

pub(super) fn color(color: Option<DVec3>) -> Result<(), InvalidField> {
    color.iter().flat_map(DVec3::to_array).try_for_each(|part| fraction("color", part))
}

pub(super) fn positive(field: &'static str, value: f64, min: f64, max: f64) -> Result<(), InvalidField> {
    if value <= 0.0 {
        Err(Violation::NotPositive(value).of(field))
    } else if value < min {
        Err(Violation::TooSmall { value, min }.of(field))
    } else {
        at_most(field, value, max)
    }
}

pub(super) fn vector(field: &'static str, v: DVec3) -> Result<(), InvalidField> {
    v.to_array().into_iter().try_for_each(|part| number(field, part))
}

pub(super) fn speed(field: &'static str, v: DVec3) -> Result<(), InvalidField> {
    at_most(field, v.length(), MAX_SPEED)
}

pub fn place(field: &'static str, p: DVec3) -> Result<(), InvalidField> {
    let distance = p.abs().max_element();
    if p.is_nan() {
        Err(Violation::NotANumber.of(field))
    } else if distance > MAX_DISTANCE {
        Err(Violation::TooFar(distance).of(field))
    } else {
        Ok(())
    }
}

pub(super) fn rotation(field: &'static str, q: DQuat) -> Result<(), InvalidField> {
    if q.normalize().is_finite() { Ok(()) } else { Err(Violation::NotANumber.of(field)) }
}

pub(super) fn direction(field: &'static str, v: DVec3) -> Result<DVec3, InvalidField> {
    vector(field, v)?;
    v.try_normalize().ok_or(Violation::ZeroAxis.of(field))
}
