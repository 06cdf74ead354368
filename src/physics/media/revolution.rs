//! The volume of a capsule, a cylinder or a cone between two parallel planes.
//!
//! A plane cuts each disc across the axis to a circular segment, whose area and moment have closed forms.
//! Those are integrated along the axis, in stretches within which they are smooth.

use std::f64::consts::PI;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::physics::plane::Plane;
use crate::physics::{Geometry, Shape};

/// The positive nodes of ten-point Gauss–Legendre quadrature, with their weights.
const GAUSS: [(f64, f64); 5] = [
    (0.148_874_338_981_631_2, 0.295_524_224_714_752_9),
    (0.433_395_394_129_247_2, 0.269_266_719_309_996_3),
    (0.679_409_568_299_024_4, 0.219_086_362_515_982),
    (0.865_063_366_688_984_5, 0.149_451_349_150_580_6),
    (0.973_906_528_517_171_7, 0.066_671_344_308_688_1),
];

/// A stretch of the axis, along which the square of the radius is a + b y + c y².
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Band {
    ends: [f64; 2],
    square: [f64; 3],
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Revolution {
    origin: DVec3,
    axis: DVec3,
    bands: [Option<Band>; 3],
    /// It is cut down to what lies between two heights above its origin, along this normal.
    normal: DVec3,
    low: Option<f64>,
    high: Option<f64>,
}

impl Revolution {
    /// In its body's frame. `None` for any other shape.
    pub fn of(shape: &Shape) -> Option<Self> {
        let band = |ends, square| Some(Band { ends, square });
        let tube = |radius: f64, half: f64| band([-half, half], [radius * radius, 0.0, 0.0]);
        let bands = match *shape.geometry() {
            Geometry::Cylinder { radius, height } => [tube(radius, height / 2.0), None, None],
            Geometry::Cone { radius, height } => {
                let square =
                    [0.25, -1.0 / height, 1.0 / (height * height)].map(|term| term * radius * radius);
                [band([-height / 2.0, height / 2.0], square), None, None]
            }
            Geometry::Capsule { radius, height } => {
                let (tip, half) = (height / 2.0, height / 2.0 - radius);
                let cap = |center: f64| [radius * radius - center * center, 2.0 * center, -1.0];
                [band([-tip, -half], cap(-half)), tube(radius, half), band([half, tip], cap(half))]
            }
            _ => return None,
        };
        let axis = shape.rotation() * DVec3::Y;
        Some(Self { origin: shape.at(), axis, bands, normal: axis, low: None, high: None })
    }

    /// The part behind a plane. `None` if that is not parallel to the cuts so far.
    pub fn cut(self, plane: Plane) -> Option<Self> {
        let normal = if self.low.or(self.high).is_none() { plane.normal } else { self.normal };
        let (along, depth) = (normal.dot(plane.normal), -plane.height(self.origin));
        if along > 1.0 - 1e-12 {
            Some(Self { normal, high: Some(self.high.map_or(depth, |high| high.min(depth))), ..self })
        } else if along < 1e-12 - 1.0 {
            Some(Self { normal, low: Some(self.low.map_or(-depth, |low| low.max(-depth))), ..self })
        } else {
            None
        }
    }

    /// Its volume and first moment.
    pub fn moments(&self) -> (f64, DVec3) {
        let upper = self.moments_below(self.high);
        let lower = self.low.map(|low| self.moments_below(Some(low))).unwrap_or_default();
        let volume = upper.0 - lower.0;
        (volume, self.origin * volume + upper.1 - lower.1)
    }

    /// The moment is about the origin of the shape.
    fn moments_below(&self, level: Option<f64>) -> (f64, DVec3) {
        let rise = self.normal.dot(self.axis);
        let (across, slope) = (self.normal - self.axis * rise).normalize_and_length();
        let (mut volume, mut axial, mut sideways) = (0.0, 0.0, 0.0);
        for band in self.bands.iter().flatten() {
            let ([start, end], [a, b, c]) = (band.ends, band.square);
            // The plane just touches the discs where (level − rise y)² = slope² r². A level disc goes from dry
            // to wet at once, at a double root that rounding could lose.
            let roots = level.map_or([f64::NAN; 2], |level| match slope * slope {
                tilt if tilt < 1e-14 => [level / rise; 2],
                tilt => {
                    roots(rise * rise - tilt * c, -2.0 * level * rise - tilt * b, level * level - tilt * a)
                }
            });
            let [first, second] = roots.map(|root| if root.is_nan() { end } else { root.clamp(start, end) });
            let stops = [start, first.min(second), first.max(second), end];
            for stretch in stops.windows(2).filter(|stretch| stretch[0] < stretch[1]) {
                integrate(stretch[0], stretch[1], |y, weight| {
                    let chord = level.map_or(f64::INFINITY, |level| (level - rise * y) / slope);
                    let (area, moment) = segment((a + y * (b + y * c)).max(0.0), chord);
                    volume += area * weight;
                    axial += area * y * weight;
                    sideways += moment * weight;
                });
            }
        }
        (volume, self.axis * axial + across * sideways)
    }
}

/// The roots of a x² + b x + c, which are not numbers if there are none.
fn roots(a: f64, b: f64, c: f64) -> [f64; 2] {
    let q = -(b + (b * b - 4.0 * a * c).sqrt().copysign(b)) / 2.0;
    [q / a, c / q]
}

/// The area of the part x < `chord` of a disc with this square of its radius, and the integral of x over it.
fn segment(square: f64, chord: f64) -> (f64, f64) {
    if chord * chord < square {
        let half = (square - chord * chord).sqrt();
        (square * libm::atan2(half, -chord) + chord * half, -2.0 / 3.0 * half * half * half)
    } else {
        (if chord > 0.0 { PI * square } else { 0.0 }, 0.0)
    }
}

/// Visits the nodes and weights of a rule for the interval. A segment grows as the power 3/2 of its depth,
/// which the substitution y = (3t − t³)/2 smooths out at both ends.
fn integrate(start: f64, end: f64, mut visit: impl FnMut(f64, f64)) {
    let (middle, half) = (start.midpoint(end), (end - start) / 2.0);
    for (t, weight) in GAUSS {
        let (offset, weight) = (half * t * (3.0 - t * t) / 2.0, half * weight * 1.5 * (1.0 - t * t));
        visit(middle - offset, weight);
        visit(middle + offset, weight);
    }
}

#[cfg(test)]
mod tests {
    use glam::DQuat;

    use super::*;
    use crate::physics::testing::Random;

    fn whole(geometry: Geometry, rotation: DQuat) -> Revolution {
        Revolution::of(&Shape::new(geometry, DVec3::ZERO, rotation).unwrap()).unwrap()
    }

    /// Archimedes' hoof has the volume 2r²h/3, and its centroid 3πr/16 from the axis and 3πh/32 above its base.
    #[test]
    fn a_cylinder_cut_through_the_middle_of_its_base_leaves_a_hoof() {
        let normal = DVec3::new(-3.0, 1.0, 0.0).normalize();
        let cylinder = whole(Geometry::Cylinder { radius: 1.0, height: 4.0 }, DQuat::IDENTITY);
        let (volume, moment) = cylinder.cut(Plane { normal, offset: -2.0 * normal.y }).unwrap().moments();
        assert!((volume - 2.0).abs() < 1e-6, "{volume}");
        assert!((moment / volume).distance(DVec3::new(3.0 * PI / 16.0, 9.0 * PI / 32.0 - 2.0, 0.0)) < 1e-6);
    }

    #[test]
    fn a_capsule_that_dips_one_end_displaces_a_spherical_cap_at_any_tilt() {
        let mut random = Random::new(9);
        for _ in 0..200 {
            let (radius, rotation) = (random.scale(0.01, 100.0), random.rotation());
            let rise = (rotation * DVec3::Y).y.abs();
            // The cap must not reach the straight part.
            let depth = radius * (1.0 - (1.0 - rise * rise).sqrt()) * random.scale(0.1, 1.0);
            let capsule = whole(Geometry::Capsule { radius, height: 6.0 * radius }, rotation);
            let (volume, _) =
                capsule.cut(Plane::below(depth - radius * (1.0 + 2.0 * rise))).unwrap().moments();
            let cap = PI * depth * depth * (radius - depth / 3.0);
            assert!((volume - cap).abs() < 1e-6 * radius * radius * radius, "{volume} is not {cap}");
        }
    }
}
