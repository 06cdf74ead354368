//! Turns polygons, strips and fans into triangles, each of which is three indices of corners.

use glam::{DVec3, Vec3};

/// A convex polygon becomes a fan, and any other is triangulated by ear clipping. Each triangle keeps the polygon's
/// winding. `holes` are the indices at which the outlines of holes start, after the polygon's own.
pub(super) fn triangulate(polygon: &[Vec3], holes: &[usize], triangles: &mut Vec<[usize; 3]>) {
    let arm = |index: usize| polygon[index].as_dvec3() - polygon[0].as_dvec3();
    let area = |[a, b, c]: [usize; 3]| (arm(b) - arm(a)).cross(arm(c) - arm(a));
    let fan = fan(holes.first().copied().unwrap_or(polygon.len()));
    let normal: DVec3 = fan.clone().map(area).sum();
    triangles.clear();
    // Corners that are not finite are refused later.
    if !normal.is_finite() || holes.is_empty() && fan.clone().all(|corners| area(corners).dot(normal) >= 0.0)
    {
        return triangles.extend(fan);
    }
    // Dropping a coordinate rounds nothing, so collinear points stay collinear.
    let axis = normal.abs().max_position();
    let flat = polygon.iter().map(|corner| [1, 2].map(|turn| f64::from(corner[(axis + turn) % 3])));
    let mut indices: Vec<usize> = Vec::new();
    earcut::Earcut::new().earcut(flat, holes, &mut indices);
    for &[a, b, c] in indices.as_chunks().0 {
        triangles.push(if area([a, b, c])[axis] * normal[axis] < 0.0 { [a, c, b] } else { [a, b, c] });
    }
}

/// How a sequence of corners makes triangles.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Topology {
    List,
    Strip,
    Fan,
}

impl Topology {
    pub fn count(self, corners: usize) -> usize {
        if self == Self::List { corners / 3 } else { corners.saturating_sub(2) }
    }

    pub fn triangles(self, corners: usize) -> impl Iterator<Item = [usize; 3]> + Clone {
        (0..self.count(corners)).map(move |index| match self {
            Self::List => [3 * index, 3 * index + 1, 3 * index + 2],
            Self::Strip => [index, index + 1 + index % 2, index + 2 - index % 2],
            Self::Fan => [0, index + 1, index + 2],
        })
    }
}

fn fan(corners: usize) -> impl Iterator<Item = [usize; 3]> + Clone {
    Topology::Fan.triangles(corners)
}
