//! Dividing a convex shape into Voronoi cells: each is all that is nearer to its site than to any other.

mod polytope;

use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec3};

pub(super) use self::polytope::Polytope;
use super::hull::bounds;
use super::invalid::{InvalidField, Violation};
use super::shape::{Geometry, Shape};

pub const MAX_PIECES: usize = 1000;

/// How many bands stand for a half of a ball.
const BANDS: usize = 8;
/// A site is the loneliest of this many, which keeps the cells uneven but seldom slivers.
const CANDIDATES: usize = 3;
/// Corners nearer than a share of a cell's size are one: first the least share, then more if no hull results.
const WELDS: [f64; 3] = [1e-4, 1e-3, 1e-2];
/// About the least width of a crack, in metres. Parry finds false overlaps between hulls that just touch, and
/// those would throw the pieces apart.
const CRACK: f64 = 2e-4;
/// How many sets of sites are tried.
const ATTEMPTS: usize = 4;

pub(super) struct Fragment {
    /// About its own centre, along the axes of the body.
    pub shape: Shape,
    /// In the body's frame.
    pub center: DVec3,
    pub volume: f64,
}

/// The shape of a body that can be shattered.
pub(super) fn convex<'a>(field: &'static str, shapes: &'a [Shape]) -> Result<&'a Shape, InvalidField> {
    let what = match shapes {
        [] => "has no shape",
        [shape] => match shape.geometry() {
            Geometry::Plane => "is the ground",
            Geometry::Heightfield { .. } => "is a heightfield",
            Geometry::Mesh { .. } if !shape.collider.is_convex() => "is a mesh that is open or has hollows",
            _ => return Ok(shape),
        },
        _ => "has several shapes",
    };
    Err(Violation::Unbreakable(what).of(field))
}

/// About how many instructions it is worth to divide a body of these shapes.
pub fn fracture_work(shapes: &[Shape], pieces: usize) -> usize {
    let hull = shapes.first().and_then(|shape| shape.collider.as_convex_polyhedron());
    let corners = hull.map_or(0, |hull| hull.points().len());
    pieces * (20_000 + 20 * pieces) + corners.saturating_mul(10 * corners + 100 * pieces)
}

/// `random` gives numbers in [0, 1). `None` if the shape is too small or thin for so many pieces.
pub(super) fn divide(shape: &Shape, pieces: usize, random: &mut dyn FnMut() -> f64) -> Option<Vec<Fragment>> {
    let whole = polytope(shape)?.map(|corner| shape.at() + shape.rotation() * corner);
    (0..ATTEMPTS).find_map(|_| {
        let sites = scatter(&whole, pieces, random);
        (0..pieces).map(|index| fragment(&cell(&whole, &sites, index))).collect()
    })
}

fn polytope(shape: &Shape) -> Option<Polytope> {
    let turned = |outline: &[(f64, f64)]| Polytope::turned(outline, shape.solid().mass);
    Some(match *shape.geometry() {
        Geometry::Box { size } => Polytope::cuboid(-size / 2.0, size / 2.0),
        Geometry::Ball { radius } => turned(&rounded(radius, 0.0)),
        Geometry::Capsule { radius, height } => turned(&rounded(radius, height / 2.0 - radius)),
        Geometry::Cylinder { radius, height } => turned(&[(radius, -height / 2.0), (radius, height / 2.0)]),
        Geometry::Cone { radius, height } => turned(&[(radius, -height / 2.0), (0.0, height / 2.0)]),
        _ => carve_hull(shape)?,
    })
}

/// The outline of two half balls, whose centres are `straight` below and above the origin.
fn rounded(radius: f64, straight: f64) -> Vec<(f64, f64)> {
    let upper = (0..=BANDS).map(|band| {
        let (sin, cos) = libm::sincos(FRAC_PI_2 * band as f64 / BANDS as f64);
        (radius * sin, straight + radius * cos)
    });
    let lower = upper.clone().rev().skip(usize::from(straight == 0.0)).map(|(radius, y)| (radius, -y));
    upper.chain(lower).collect()
}

/// Cuts a hull out of its bounds, which makes one face of the triangles that lie in a plane.
fn carve_hull(shape: &Shape) -> Option<Polytope> {
    let hull = shape.hull()?;
    let (low, high) = bounds(hull.vertices.iter().copied());
    let mut solid = Polytope::cuboid(low, high);
    for (normal, _) in hull.planes() {
        // The plane of a thin triangle is unsure, so it is moved out until it cuts off no point.
        let offset = hull.vertices.iter().map(|point| normal.dot(*point)).fold(f64::MIN, f64::max);
        solid.cut(normal, offset, 1e-6 * low.distance(high));
    }
    Some(solid)
}

fn scatter(solid: &Polytope, count: usize, random: &mut dyn FnMut() -> f64) -> Vec<DVec3> {
    let (mut parts, mut total) = (Vec::new(), 0.0);
    for (volume, corners) in solid.tetrahedra() {
        total += volume;
        parts.push((total, corners));
    }
    // The gaps between three sorted uniform numbers are the weights of a uniform point of a tetrahedron.
    let mut draw = || {
        let pick = random() * total;
        let [a, b, c, d] = parts[parts.partition_point(|(sum, _)| *sum < pick).min(parts.len() - 1)].1;
        let mut marks = [random(), random(), random()];
        marks.sort_by(f64::total_cmp);
        a * marks[0] + b * (marks[1] - marks[0]) + c * (marks[2] - marks[1]) + d * (1.0 - marks[2])
    };
    let mut sites: Vec<DVec3> = Vec::with_capacity(count);
    for _ in 0..count {
        let room =
            |point: DVec3| sites.iter().map(|site| site.distance_squared(point)).fold(f64::MAX, f64::min);
        let candidates = (0..CANDIDATES).map(|_| draw()).map(|point| (room(point), point));
        let loneliest = candidates.max_by(|a, b| a.0.total_cmp(&b.0));
        sites.extend(loneliest.map(|(_, point)| point));
    }
    sites
}

fn cell(whole: &Polytope, sites: &[DVec3], index: usize) -> Polytope {
    let site = sites[index];
    let mut others: Vec<(f64, DVec3)> = sites.iter().map(|other| (other.distance(site), *other)).collect();
    others.retain(|(distance, _)| *distance > 0.0);
    others.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut cell = whole.clone();
    for (distance, other) in others {
        if cell.corners().all(|corner| corner.distance(site) < distance / 2.0) {
            break;
        }
        let normal = (other - site) / distance;
        cell.cut(normal, normal.dot(site.midpoint(other)), 0.0);
    }
    cell
}

fn fragment(cell: &Polytope) -> Option<Fragment> {
    let (volume, center) = cell.measure();
    let shape = WELDS.into_iter().find_map(|weld| {
        let (near, mut points) = (weld * libm::cbrt(volume), Vec::<DVec3>::new());
        for corner in cell.corners().map(|corner| corner - center) {
            if points.iter().all(|point| point.distance_squared(corner) > near * near) {
                points.push(corner);
            }
        }
        let shape = Shape::new(Geometry::Hull(points.into()), DVec3::ZERO, DQuat::IDENTITY).ok()?;
        ((shape.solid().mass / volume - 1.0).abs() < 0.02).then_some(shape)
    })?;
    let shrinkage = (CRACK / libm::cbrt(volume)).clamp(1e-3, 1e-2);
    Some(Fragment { shape: shape.into_fragment(volume, 1.0 - shrinkage)?, center, volume })
}
