//! A film: how a run looks, with no physics in it. A [`Recorder`] takes a [`FilmFrame`] of the scene after each
//! step. An [`Encoder`] compresses those for the viewer's page, by storing each thing as a track and each of its
//! numbers as the residual of a prediction. glTF is made from the same frames.

mod attachments;
mod cameras;
mod capture;
mod encoder;
mod params;
mod series;
mod tracks;

use std::sync::Arc;

use glam::{DQuat, DVec3, Vec3};
use serde::Serialize;

pub use attachments::ScaledPrimitive;
pub use cameras::CameraFrame;
pub use capture::Recorder;
pub use encoder::Encoder;

use crate::lang::source::{Source, Span};
use crate::physics::{Role, ScenePlane};

/// All that can be seen between two steps. Y is up, units are SI, and colours are sRGB from 0 to 1.
pub struct FilmFrame {
    /// How many steps have been taken.
    pub step: u64,
    /// In the order made.
    pub bodies: Vec<BodyFrame>,
    pub softs: Vec<SoftFrame>,
    pub joints: Vec<JointDesc>,
    /// Each zone's name, and its shape in the world.
    pub zones: Vec<(String, PlacedGeometry)>,
    pub media: Vec<MediumDesc>,
    pub cameras: Vec<CameraFrame>,
    pub plane: Option<ScenePlane>,
    /// The scripts, as they now read.
    pub sources: Vec<Arc<Source>>,
    /// The forms of `sources` that are under way, each once.
    pub running: Vec<Span>,
}

/// Round shapes are centred and stand along y, and `height` is the full height.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Geometry {
    Ball {
        radius: f64,
    },
    Box {
        size: DVec3,
    },
    Capsule {
        radius: f64,
        height: f64,
    },
    Cylinder {
        radius: f64,
        height: f64,
    },
    Cone {
        radius: f64,
        height: f64,
    },
    /// A hull, a mesh or a heightfield.
    Mesh {
        positions: Vec<Vec3>,
        triangles: Vec<[u32; 3]>,
    },
    /// The triangles of one material of a mesh file.
    Primitive(ScaledPrimitive),
    /// Everything below y = 0.
    Plane,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct PlacedGeometry {
    /// An index into [`Recorder::geometries`].
    pub geometry: usize,
    pub at: DVec3,
    pub rotation: DQuat,
    /// In place of its body's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub color: Option<DVec3>,
    /// It multiplies its body's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opacity: Option<f64>,
    #[serde(skip_serializing_if = "is_drawn_and_collides")]
    pub role: Role,
}

fn is_drawn_and_collides(role: &Role) -> bool {
    *role == Role::Both
}

/// What seldom changes about a body.
#[derive(Debug, PartialEq, Serialize)]
pub struct BodyDesc {
    /// Counts the bodies in the order made, so no other body of the run has it.
    pub id: u64,
    pub name: String,
    /// Whether the name was given, and not made up for it.
    pub named: bool,
    /// `dynamic`, `fixed` or `kinematic`.
    #[serde(rename = "type")]
    pub kind: &'static str,
    /// In the body's frame.
    pub shapes: Vec<PlacedGeometry>,
}

#[derive(Clone, Debug)]
pub struct BodyFrame {
    /// Frames share it for as long as it stays the same.
    pub desc: Arc<BodyDesc>,
    pub position: DVec3,
    pub rotation: DQuat,
    /// Whether it was put here since the last frame, and so did not pass through what lies between.
    pub has_jumped: bool,
    /// Its own, or one from the palette. `None` is a neutral, for a fixed body that has no colour.
    pub color: Option<DVec3>,
    pub opacity: f64,
    pub scale: DVec3,
}

/// A cloth, a soft solid, or one unbroken length of a rope.
#[derive(Clone, Debug)]
pub struct SoftFrame {
    pub desc: SoftDesc,
    /// In the world. A rope's run from one end to the other.
    pub positions: Vec<Vec3>,
}

/// What changes about a soft body only when it tears.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SoftDesc {
    /// No other soft body of the run has it, but the lengths of a torn rope share it.
    pub id: u64,
    /// Tells those lengths apart.
    pub piece: usize,
    pub name: String,
    /// `rope`, `cloth` or `solid`.
    pub kind: &'static str,
    /// A rope's, and otherwise 0.
    pub radius: f64,
    pub color: DVec3,
    pub vertex_count: usize,
    /// A rope has none.
    pub triangles: Vec<[u32; 3]>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct JointDesc {
    #[serde(skip)]
    pub id: JointKey,
    /// `hinge`, `slider`, `weld`, `ball`, `tether`, `spring`, or `pulley` for a leg of its rope.
    pub kind: &'static str,
    /// On the body that it names first, and on the other.
    pub anchors: [Anchor; 2],
    /// A hinge's or a slider's, in the frame of the second anchor's body.
    pub axis: Option<DVec3>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum JointKey {
    Joint(crate::physics::JointId),
    Leg(crate::physics::CouplingId, usize),
}

/// A point in a body's frame, or with no body in the world's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Anchor {
    pub body: Option<u64>,
    pub at: DVec3,
}

/// It fills either everything below a level, or a shape in the world.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MediumDesc {
    pub name: String,
    pub level: Option<f64>,
    pub shape: Option<PlacedGeometry>,
}

fn is_same_source(a: &Source, b: &Source) -> bool {
    a.name == b.name && (Arc::ptr_eq(&a.text, &b.text) || a.text == b.text)
}

/// Tells one version of a text from another, even across a seek, after which ids are given out again.
pub fn digest(source: &Source) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    [&source.name, &source.text].iter().for_each(|text| hasher.update(text.as_bytes()));
    hasher.finalize()
}

/// A form, in the UTF-16 units by which JavaScript counts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct FormRange {
    digest: u32,
    start: usize,
    end: usize,
}

impl FormRange {
    pub fn new(source: &Source, span: Span) -> Self {
        let units =
            |end: u32| source.text[..source.text.floor_char_boundary(end as usize)].encode_utf16().count();
        Self { digest: digest(source), start: units(span.start), end: units(span.end) }
    }
}
