//! The volume of a shape, or of the part of it that is behind some planes. Balls and solids of revolution are exact
//! while all their cuts are parallel, and anything else is a polyhedron. Its surface is sampled at a few points for
//! drag, and its waterplane for the stiffness of buoyancy.

use std::f64::consts::{FRAC_PI_2, PI};
use std::sync::Arc;

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::polyhedron::{Face, Polyhedron};
use super::revolution::Revolution;
use crate::physics::plane::Plane;
use crate::physics::{Geometry, MAX_DISTANCE, Shape};

/// The tessellation of a round shape: the faces around it, and from its equator to a pole.
const SIDES: u32 = 32;
const RINGS: u32 = 8;

/// How far towards a face's corners it is sampled. At ∛¼, a rectangle that turns about a middle line meets
/// exactly the torque of a drag that grows as the square of speed.
const SPREAD: f64 = 0.63;

#[derive(Clone, Debug, Serialize, Deserialize)]
enum VolumeForm {
    /// The slice of the bounding ball between two heights along an axis.
    Ball { axis: DVec3, low: f64, high: f64 },
    /// Its faces, and for a round shape its exact form too, as long as all cuts are parallel.
    Faceted(Arc<Polyhedron>, Option<Arc<Revolution>>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ShapeVolume {
    /// Its bounding sphere.
    pub center: DVec3,
    pub radius: f64,
    form: VolumeForm,
    /// For an uncut capsule, a coarser sampling of its surface: points, each with an area vector.
    samples: Option<Arc<[(DVec3, DVec3)]>>,
}

/// The area that a patch of surface presents to a stream, by direction.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum ProjectedArea {
    /// An area, along its normal.
    Flat(DVec3),
    /// The areas that a slice of a ball shows along its axis and across it.
    Round { axis: DVec3, end: f64, side: f64 },
}

impl ProjectedArea {
    pub fn turned(self, rotation: DQuat) -> Self {
        match self {
            Self::Flat(area) => Self::Flat(rotation * area),
            Self::Round { axis, end, side } => Self::Round { axis: rotation * axis, end, side },
        }
    }

    /// The projected area times the stream's speed. A closed surface covers its silhouette twice, once from each
    /// side, so a face counts for half.
    pub fn flux(self, stream: DVec3) -> f64 {
        match self {
            Self::Flat(area) => area.dot(stream).abs() / 2.0,
            Self::Round { axis, end, side } => {
                (stream * side + axis * (axis.dot(stream) * (end - side))).length()
            }
        }
    }
}

/// A ball that is stretched along y by `straight` each way.
fn rounded(radius: f64, straight: f64, rings: u32) -> Polyhedron {
    let step = FRAC_PI_2 / f64::from(rings);
    let ring = |index: u32| {
        // Chords fall inside their arc, so the rings are set out to make up for it.
        let reach = if index == 0 { radius } else { radius * (1.0 + step * step / 12.0) };
        let (sine, cosine) = libm::sincos(step * f64::from(index));
        (if index == rings { 0.0 } else { reach * cosine }, straight + reach * sine)
    };
    let lower = (0..=rings).rev().map(ring).map(|(radius, y)| (radius, -y));
    Polyhedron::lathe(&lower.chain((0..=rings).map(ring)).collect::<Vec<_>>(), SIDES * rings / RINGS)
}

/// The volume over which a shape's mass is spread, in its body's frame. `None` if it has none.
pub fn faceted(shape: &Shape) -> Option<Polyhedron> {
    let own = match *shape.geometry() {
        Geometry::Ball { radius } => rounded(radius, 0.0, RINGS),
        Geometry::Box { size } => Polyhedron::cuboid(size),
        Geometry::Capsule { radius, height } => rounded(radius, height / 2.0 - radius, RINGS),
        Geometry::Cylinder { radius, height } => {
            Polyhedron::lathe(&[(radius, -height / 2.0), (radius, height / 2.0)], SIDES)
        }
        Geometry::Cone { radius, height } => {
            Polyhedron::lathe(&[(radius, -height / 2.0), (0.0, height / 2.0)], SIDES)
        }
        Geometry::Hull(_) | Geometry::Mesh { .. } => of_triangles(shape)?,
        Geometry::Plane => Polyhedron::cuboid(DVec3::splat(4.0 * MAX_DISTANCE))
            .placed(DVec3::Y * -2.0 * MAX_DISTANCE, DQuat::IDENTITY),
        Geometry::Heightfield { .. } | Geometry::Empty => return None,
    };
    Some(own.placed(shape.at(), shape.rotation()))
}

fn of_triangles(shape: &Shape) -> Option<Polyhedron> {
    let volume = Some(shape.solid().mass).filter(|&volume| volume > 0.0)?;
    if let Geometry::Mesh { mesh, scale } = shape.geometry()
        && !shape.is_convex()
        && mesh.is_closed()
    {
        let enclosed = Polyhedron::of_triangles(&mesh.scaled_vertices(*scale), &mesh.triangles);
        if enclosed.moments().0 > volume / 2.0 {
            return Some(enclosed);
        }
    }
    shape.hull().map(|hull| Polyhedron::of_triangles(&hull.vertices, &hull.triangles))
}

impl ShapeVolume {
    /// In its body's frame. `None` if the shape has no volume.
    pub fn of(shape: &Shape) -> Option<Self> {
        if let Geometry::Ball { radius } = *shape.geometry() {
            let form = VolumeForm::Ball { axis: DVec3::Y, low: -radius, high: radius };
            return Some(Self { center: shape.at(), radius, form, samples: None });
        }
        let whole = faceted(shape)?;
        let (volume, moment) = whole.moments();
        let center = moment / volume;
        let corners = whole.faces().flat_map(|face| face.corners);
        let radius = corners.map(|corner| corner.distance(center)).fold(0.0, f64::max);
        let form = VolumeForm::Faceted(Arc::new(whole), Revolution::of(shape).map(Arc::new));
        let mut solid = Self { center, radius, form, samples: None };
        if let Geometry::Capsule { radius, height } = *shape.geometry() {
            let coarse =
                rounded(radius, height / 2.0 - radius, RINGS / 2).placed(shape.at(), shape.rotation());
            let mut samples = Vec::new();
            coarse.faces().for_each(|face| solid.sample_face(face, |at, area| samples.push((at, area))));
            solid.samples = Some(samples.into());
        }
        (volume > 0.0).then_some(solid)
    }

    /// The part that is behind all the planes, if there is one.
    pub fn behind(&self, planes: impl Iterator<Item = Plane> + Clone) -> Option<Self> {
        if planes.clone().any(|plane| plane.height(self.center) >= self.radius) {
            return None;
        }
        planes.filter(|plane| plane.height(self.center) > -self.radius).try_fold(self.clone(), Self::cut)
    }

    fn cut(self, plane: Plane) -> Option<Self> {
        let Self { center, radius, .. } = self;
        let depth = -plane.height(center);
        let form = match &self.form {
            &VolumeForm::Ball { axis, low, high } => {
                let axis = if high - low == 2.0 * radius { plane.normal } else { axis };
                let (low, high) = match axis.dot(plane.normal) {
                    along if along > 1.0 - 1e-12 => (low, high.min(depth)),
                    along if along < 1e-12 - 1.0 => (low.max(-depth), high),
                    // A ball cut two ways has no simple formula.
                    _ => {
                        let ball = rounded(radius, 0.0, RINGS).placed(center, DQuat::IDENTITY);
                        let form = VolumeForm::Faceted(Arc::new(ball), None);
                        let ends = [(axis, high), (-axis, -low)].into_iter().filter(|&(_, end)| end < radius);
                        let ends =
                            ends.map(|(normal, end)| Plane { normal, offset: normal.dot(center) + end });
                        return ends
                            .chain([plane])
                            .try_fold(Self { center, radius, form, samples: None }, Self::cut);
                    }
                };
                (low < high).then_some(VolumeForm::Ball { axis, low, high })?
            }
            // The margin keeps a face that lies in the plane from being cut by rounding errors.
            VolumeForm::Faceted(whole, exact) => match whole.span(plane) {
                (low, _) if low >= -1e-12 * radius => return None,
                (_, high) if high <= 1e-12 * radius => return Some(self),
                _ => VolumeForm::Faceted(
                    Arc::new(whole.cut(plane)),
                    exact.as_ref().and_then(|exact| exact.cut(plane)).map(Arc::new),
                ),
            },
        };
        Some(Self { center, radius, form, samples: None })
    }

    /// Its volume and first moment.
    pub fn moments(&self) -> (f64, DVec3) {
        match &self.form {
            // A ball's section at the height z has the area π(r² − z²).
            &VolumeForm::Ball { axis, low, high } => {
                let square = self.radius * self.radius;
                let volume = PI * (high - low) * (square - (high * high + high * low + low * low) / 3.0);
                let moment =
                    PI * (high * high - low * low) * (square / 2.0 - (high * high + low * low) / 4.0);
                (volume, self.center * volume + axis * moment)
            }
            VolumeForm::Faceted(_, Some(exact)) => exact.moments(),
            VolumeForm::Faceted(whole, None) => whole.moments(),
        }
    }

    /// Visits quadrature points over its whole surface, cuts included.
    pub fn sample_surface(&self, mut visit: impl FnMut(DVec3, ProjectedArea)) {
        if let Some(samples) = &self.samples {
            return samples.iter().for_each(|&(at, area)| visit(at, ProjectedArea::Flat(area)));
        }
        match &self.form {
            &VolumeForm::Ball { axis, low, high } => {
                let square = self.radius * self.radius;
                let outline = |z: f64| z * (square - z * z).sqrt() + square * libm::asin(z / self.radius);
                let widest = 0f64.clamp(low, high);
                let (end, side) = (PI * (square - widest * widest), outline(high) - outline(low));
                visit(self.center + axis * (low + high) / 2.0, ProjectedArea::Round { axis, end, side });
            }
            VolumeForm::Faceted(whole, _) => {
                for face in whole.faces() {
                    self.sample_face(face, |at, area| visit(at, ProjectedArea::Flat(area)));
                }
            }
        }
    }

    /// Visits quadrature points over its cuts, each with an area along the outward normal.
    pub fn sample_cuts(&self, mut visit: impl FnMut(DVec3, DVec3)) {
        match &self.form {
            // Four points at 1/√2 of a disc's radius have its second moment.
            &VolumeForm::Ball { axis, low, high } => {
                for (normal, end) in
                    [(axis, high), (-axis, -low)].into_iter().filter(|cut| cut.1 < self.radius)
                {
                    let (square, (u, v)) =
                        (self.radius * self.radius - end * end, axis.any_orthonormal_pair());
                    for spoke in [u, v, -u, -v] {
                        visit(
                            self.center + normal * end + spoke * (square / 2.0).sqrt(),
                            normal * (PI * square / 4.0),
                        );
                    }
                }
            }
            VolumeForm::Faceted(whole, _) => {
                whole.faces().filter(|face| face.is_cut).for_each(|face| self.sample_face(face, &mut visit));
            }
        }
    }

    /// A small face is sampled at its centroid, and a large one towards each corner, so that it feels turning.
    /// A corner stands for half of the two triangles that it makes with its neighbours and the centroid.
    fn sample_face(&self, face: Face, mut visit: impl FnMut(DVec3, DVec3)) {
        let Some((area, centroid)) = face.measure() else { return };
        if face.corners.iter().all(|corner| corner.distance(centroid) < self.radius / 4.0) {
            return visit(centroid, area);
        }
        let arm = |index: usize| face.corners[index % face.corners.len()] - centroid;
        for index in 1..=face.corners.len() {
            visit(centroid + arm(index) * SPREAD, arm(index).cross(arm(index + 1) - arm(index - 1)) / 4.0);
        }
    }
}
