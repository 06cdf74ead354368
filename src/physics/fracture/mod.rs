//! Voronoi fracture of a convex shape. Sites are scattered through its volume, and each fragment is the cell of
//! points that are nearer to its site than to any other. A cell is made by clipping the whole shape with the planes
//! that bisect its site and the others.

mod polytope;

use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec3};

pub(super) use self::polytope::Polytope;
use super::hull::bounds;
use super::invalid::{InvalidField, Violation};
use super::plane::Plane;
use super::shape::{Geometry, Material, Shape};

pub const MAX_PIECES: usize = 1000;

/// The bands of latitude in a tessellated hemisphere.
const BANDS: usize = 8;
/// Best-candidate sampling: each site is the most isolated of this many, so cells are uneven but seldom slivers.
const CANDIDATES: usize = 3;
/// Distances for welding corners, as fractions of a cell's size. Each is tried in turn until a hull results.
const WELDS: [f64; 3] = [1e-4, 1e-3, 1e-2];
/// About the least width of a crack, in metres. Parry finds false overlaps between hulls that just touch, and
/// those would throw the pieces apart.
const CRACK: f64 = 2e-4;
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
    let mut colliding = shapes.iter().filter(|shape| shape.collides());
    let what = match (colliding.next(), colliding.next()) {
        (None, _) => "has no shape",
        (Some(shape), None) => match shape.geometry() {
            Geometry::Plane => "is the ground",
            Geometry::Heightfield { .. } => "is a heightfield",
            Geometry::Mesh { .. } if !shape.collider.is_convex() => "is a mesh that is open or has hollows",
            _ => return Ok(shape),
        },
        _ => "has several shapes",
    };
    Err(Violation::Unbreakable(what).of(field))
}

/// The cost of fracturing a body of these shapes, in the VM's instructions.
pub fn fracture_work(shapes: &[Shape], pieces: usize) -> usize {
    let hull = shapes.first().and_then(|shape| shape.collider.as_convex_polyhedron());
    let corners = hull.map_or(0, |hull| hull.points().len());
    pieces * (20_000 + 20 * pieces) + corners.saturating_mul(10 * corners + 100 * pieces)
}

/// `random` gives numbers in [0, 1). `None` if the shape is too small or thin for so many pieces.
/// Every cut is parallel to `through`, if that is given: a unit vector in the body's frame.
pub(super) fn divide(
    shape: &Shape,
    pieces: usize,
    through: Option<DVec3>,
    random: &mut dyn FnMut() -> f64,
) -> Option<Vec<Fragment>> {
    let whole = polytope(shape)?.map(|corner| shape.at() + shape.rotation() * corner);
    (0..ATTEMPTS).find_map(|_| {
        let sites = scatter(&whole, pieces, through, random);
        (0..pieces).map(|index| fragment(&cell(&whole, &sites, index), shape.material())).collect()
    })
}

fn polytope(shape: &Shape) -> Option<Polytope> {
    let revolved = |outline: &[(f64, f64)]| Polytope::revolved(outline, shape.solid().mass);
    Some(match *shape.geometry() {
        Geometry::Box { size } => Polytope::cuboid(-size / 2.0, size / 2.0),
        Geometry::Ball { radius } => revolved(&rounded(radius, 0.0)),
        Geometry::Capsule { radius, height } => revolved(&rounded(radius, height / 2.0 - radius)),
        Geometry::Cylinder { radius, height } => revolved(&[(radius, -height / 2.0), (radius, height / 2.0)]),
        Geometry::Cone { radius, height } => revolved(&[(radius, -height / 2.0), (0.0, height / 2.0)]),
        _ => carve_hull(shape)?,
    })
}

/// The profile of two hemispheres, whose centres are `straight` below and above the origin.
fn rounded(radius: f64, straight: f64) -> Vec<(f64, f64)> {
    let upper = (0..=BANDS).map(|band| {
        let (sin, cos) = libm::sincos(FRAC_PI_2 * band as f64 / BANDS as f64);
        (radius * sin, straight + radius * cos)
    });
    let lower = upper.clone().rev().skip(usize::from(straight == 0.0)).map(|(radius, y)| (radius, -y));
    upper.chain(lower).collect()
}

/// Clips the bounding box down to the hull, which merges coplanar triangles into one face.
fn carve_hull(shape: &Shape) -> Option<Polytope> {
    let hull = shape.hull()?;
    let (low, high) = bounds(hull.vertices.iter().copied());
    let mut solid = Polytope::cuboid(low, high);
    for Plane { normal, .. } in hull.planes() {
        // The plane of a thin triangle is ill-conditioned, so it is moved out until it cuts off no point.
        let offset = hull.vertices.iter().map(|point| normal.dot(*point)).fold(f64::MIN, f64::max);
        solid.cut(Plane { normal, offset }, 1e-6 * low.distance(high));
    }
    Some(solid)
}

fn scatter(
    solid: &Polytope,
    count: usize,
    through: Option<DVec3>,
    random: &mut dyn FnMut() -> f64,
) -> Vec<DVec3> {
    let (mut parts, mut total) = (Vec::new(), 0.0);
    for (volume, corners) in solid.tetrahedra() {
        total += volume;
        parts.push((total, corners));
    }
    // The gaps between three sorted uniform numbers are the barycentric coordinates of a uniform point of a
    // tetrahedron.
    let mut draw = || {
        let pick = random() * total;
        let [a, b, c, d] = parts[parts.partition_point(|(sum, _)| *sum < pick).min(parts.len() - 1)].1;
        let mut marks = [random(), random(), random()];
        marks.sort_by(f64::total_cmp);
        let point =
            a * marks[0] + b * (marks[1] - marks[0]) + c * (marks[2] - marks[1]) + d * (1.0 - marks[2]);
        through.map_or(point, |axis| point.reject_from_normalized(axis))
    };
    let mut sites: Vec<DVec3> = Vec::with_capacity(count);
    for _ in 0..count {
        let room =
            |point: DVec3| sites.iter().map(|site| site.distance_squared(point)).fold(f64::MAX, f64::min);
        let candidates = (0..CANDIDATES).map(|_| draw()).map(|point| (room(point), point));
        let farthest = candidates.max_by(|a, b| a.0.total_cmp(&b.0));
        sites.extend(farthest.map(|(_, point)| point));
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
        cell.cut(Plane::through(site.midpoint(other), (other - site) / distance), 0.0);
    }
    cell
}

fn fragment(cell: &Polytope, material: &Material) -> Option<Fragment> {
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
    let shape = shape.with_material(*material).ok()?.into_fragment(volume, 1.0 - shrinkage)?;
    Some(Fragment { shape, center, volume })
}
