//! The closest points of two convex sets, by the Gilbert–Johnson–Keerthi algorithm (GJK) in `f64`. Their distance is
//! that from the origin to their Minkowski difference. A simplex of support points is moved towards the origin until
//! it can get no nearer.

use glam::DVec3;

/// Polytopes need a few, and a curved side halves its error with about each.
const MAX_ITERATIONS: usize = 64;

/// A point of the Minkowski difference of the two sets, with the point of the second set that gave it.
#[derive(Clone, Copy, Default)]
pub struct SupportPoint {
    pub difference: DVec3,
    pub on_second: DVec3,
}

/// The point nearest to the origin, to within `tolerance`. `support` gives the one farthest along a direction, and
/// `guess` is a direction from the second set towards the first.
pub fn closest(support: impl Fn(DVec3) -> SupportPoint, guess: DVec3, tolerance: f64) -> SupportPoint {
    let mut nearest = support(-guess);
    let (mut simplex, mut count) = ([nearest; 4], 1);
    for _ in 0..MAX_ITERATIONS {
        let (direction, distance) = nearest.difference.normalize_and_length();
        if distance <= tolerance {
            break;
        }
        let newest = support(-direction);
        if distance - direction.dot(newest.difference) <= tolerance {
            break;
        }
        // The nearest point is now on a face of the simplex that has the newest vertex. Trying each such face
        // is slower than walking Voronoi regions, but a degenerate simplex cannot mislead it.
        let mut best = (nearest, simplex, 0);
        for subset in 0..1 << count {
            let (mut face, mut size) = ([newest; 4], 1);
            for index in (0..count).filter(|index| subset & (1 << index) != 0) {
                face[size] = simplex[index];
                size += 1;
            }
            if let Some(point) = project_origin(&face[..size])
                && point.difference.length_squared() < best.0.difference.length_squared()
            {
                best = (point, face, size);
            }
        }
        (nearest, simplex, count) = best;
        // Either rounding has stopped all progress, or the origin is within a tetrahedron.
        if count == 0 || count == 4 {
            break;
        }
    }
    nearest
}

/// The point nearest to the origin in the span of a simplex, if that is within the simplex.
fn project_origin(simplex: &[SupportPoint]) -> Option<SupportPoint> {
    let point = |index: usize| simplex[index].difference;
    let (a, edge) = (point(0), |index: usize| point(index) - point(0));
    let weights = match simplex.len() {
        1 => DVec3::ZERO,
        2 => DVec3::X * (-a.dot(edge(1)) / edge(1).length_squared()),
        3 => {
            let normal = edge(1).cross(edge(2));
            DVec3::new(edge(2).cross(a).dot(normal), a.cross(edge(1)).dot(normal), 0.0)
                / normal.length_squared()
        }
        _ => {
            let normals = [edge(2).cross(edge(3)), edge(3).cross(edge(1)), edge(1).cross(edge(2))];
            DVec3::from_array(normals.map(|normal| -a.dot(normal))) / edge(1).dot(normals[0])
        }
    };
    let first = simplex[0];
    (weights.cmpge(DVec3::ZERO).all() && weights.element_sum() <= 1.0).then(|| {
        simplex[1..].iter().zip(weights.to_array()).fold(first, |sum, (vertex, weight)| SupportPoint {
            difference: sum.difference + (vertex.difference - first.difference) * weight,
            on_second: sum.on_second + (vertex.on_second - first.on_second) * weight,
        })
    })
}
