//! The description of a soft body: a rope, a cloth or a soft solid.

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::invalid::{self, InvalidField, MAX_DISTANCE};
use super::{BodySettings, MassSpec, Shape};

/// The minimum length of a rope's segment or a cloth's cell, in metres.
const MIN_CELL_SIZE: f64 = 1e-3;

/// A soft body's rest shape.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum SoftForm {
    Rope {
        from: DVec3,
        to: DVec3,
        length: f64,
        segments: usize,
        radius: f64,
    },
    /// Centred on `at`, with its width along x and its height along y until it is turned.
    Cloth {
        at: DVec3,
        rotation: DQuat,
        size: [f64; 2],
        cells: [usize; 2],
    },
    Solid {
        shape: Box<Shape>,
        at: DVec3,
        rotation: DQuat,
        /// Along its longest side.
        cells: usize,
        /// In N/m, between opposite faces of a cube of the same volume.
        stiffness: Option<f64>,
    },
}

/// An end, edge, corner or side: the vertices that are lowest (−1) or highest (1) along each axis that is
/// not 0. A rope runs along x.
pub type SoftPart = [i8; 3];

pub type SoftParts = &'static [(&'static str, SoftPart)];

const ROPE_PARTS: SoftParts = &[("from", [-1, 0, 0]), ("to", [1, 0, 0])];
const CLOTH_PARTS: SoftParts = &[
    ("top-edge", [0, 1, 0]),
    ("bottom-edge", [0, -1, 0]),
    ("left-edge", [-1, 0, 0]),
    ("right-edge", [1, 0, 0]),
    ("top-left", [-1, 1, 0]),
    ("top-right", [1, 1, 0]),
    ("bottom-left", [-1, -1, 0]),
    ("bottom-right", [1, -1, 0]),
];
const SOLID_PARTS: SoftParts = &[
    ("top", [0, 1, 0]),
    ("bottom", [0, -1, 0]),
    ("left", [-1, 0, 0]),
    ("right", [1, 0, 0]),
    ("front", [0, 0, 1]),
    ("back", [0, 0, -1]),
];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SoftSettings {
    pub form: SoftForm,
    pub mass: f64,
    pub damping: f64,
    pub friction: f64,
    pub pins: Vec<SoftPart>,
    /// The tension at which it tears, in newtons.
    pub tear: Option<f64>,
    pub color: Option<DVec3>,
}

impl SoftForm {
    pub fn parts(&self) -> SoftParts {
        match self {
            Self::Rope { .. } => ROPE_PARTS,
            Self::Cloth { .. } => CLOTH_PARTS,
            Self::Solid { .. } => SOLID_PARTS,
        }
    }

    pub(super) fn noun(&self) -> &'static str {
        match self {
            Self::Rope { .. } => "rope",
            Self::Cloth { .. } => "cloth",
            Self::Solid { .. } => "soft",
        }
    }

    /// The cells along each axis of the grid that it is made from.
    pub(super) fn grid(&self) -> [usize; 3] {
        match *self {
            Self::Rope { segments, .. } => [segments, 0, 0],
            Self::Cloth { cells: [across, down], .. } => [across, down, 0],
            Self::Solid { ref shape, cells, .. } => {
                let sides = shape.collider.compute_local_aabb().extents().as_dvec3();
                // A round shape needs vertices inside it.
                let least = if shape.collider.as_cuboid().is_some() { 1 } else { 2 };
                let counts = (sides / sides.max_element() * cells as f64).round();
                counts.to_array().map(|count| (count as usize).max(least))
            }
        }
    }

    /// The maximum vertices that it starts with, known before any is made.
    pub fn vertex_count(&self) -> usize {
        self.grid().into_iter().fold(1, |count, cells| count.saturating_mul(cells.saturating_add(1)))
    }

    fn check(&self) -> Result<(), InvalidField> {
        let count = |field, count: usize, least| invalid::positive(field, count as f64, least, f64::MAX);
        match *self {
            Self::Rope { from, to, length, segments, radius } => {
                invalid::place("from", from)?;
                invalid::place("to", to)?;
                count("segments", segments, 2.0)?;
                invalid::positive("length", length, MIN_CELL_SIZE * segments as f64, MAX_DISTANCE)?;
                invalid::positive("radius", radius, 1e-5, length)
            }
            Self::Cloth { at, rotation, size, cells } => {
                invalid::place("at", at)?;
                invalid::rotation("rotation", rotation)?;
                size.into_iter().zip(cells).try_for_each(|(side, cells)| {
                    count("cells", cells, 1.0)?;
                    invalid::positive("size", side, MIN_CELL_SIZE * cells as f64, MAX_DISTANCE)
                })
            }
            Self::Solid { at, rotation, cells, stiffness, .. } => {
                invalid::place("at", at)?;
                invalid::rotation("rotation", rotation)?;
                count("cells", cells, 1.0)?;
                stiffness.map_or(Ok(()), |stiffness| invalid::positive("stiffness", stiffness, 1e-6, 1e12))
            }
        }
    }
}

impl SoftSettings {
    pub(super) fn check(&self) -> Result<(), InvalidField> {
        self.form.check()?;
        self.tear.map_or(Ok(()), |tear| invalid::positive("tear", tear, 1e-6, 1e12))?;
        let (mass, damping, friction) = (MassSpec::Mass(self.mass), self.damping, self.friction);
        let mut as_body = BodySettings { mass, damping, friction, ..BodySettings::default() };
        as_body.appearance.color = self.color;
        as_body.check()
    }
}
