//! The part of a mesh within a convex cell: how concave it is, and where to cut it. Concavity is measured by casting
//! rays from the surface out to the piece's convex hull. Cutting planes are tried through the notches, and the one
//! that leaves the least concave halves wins.

use glam::DVec3;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::facet::{Facet, Notch, height};
use crate::physics::fracture::Polytope;
use crate::physics::hull::{Hull, bounds};
use crate::physics::mesh::{Mesh, MeshBvh};
use crate::physics::plane::Plane;

/// About how many facets are sampled to measure a piece's concavity, and to rate a trial cut.
const ERROR_SAMPLES: usize = 512;
const TRIAL_SAMPLES: usize = 96;
/// Once a piece is known to need cutting, its longest rays are enough to rank it.
const RANKING_RAYS: usize = 8;
/// As fractions of the tolerance: the thickness of a cutting plane, and how much a hull may be simplified.
const SNAP: f64 = 0.05;
const HULL_SLACK: f64 = 0.2;
/// A notch is sharp if the cosine between its two normals is below this.
const SHARP: f64 = 0.75;

pub struct Shell {
    mesh: Mesh,
    surface: MeshBvh,
    is_solid: bool,
    tolerance: f64,
}

pub struct MeshPiece<'a> {
    shell: &'a Shell,
    cell: Polytope,
    facets: Vec<Facet>,
    notches: Vec<Notch>,
    pub hull: Hull,
    /// Its concavity: the greatest distance from the hull to the mesh.
    pub error: f64,
    /// The plane of the facet where the concavity is greatest.
    worst: Option<Plane>,
}

impl Shell {
    pub fn new(mesh: Mesh, is_solid: bool, tolerance: f64) -> Option<Self> {
        Some(Self { surface: MeshBvh::new(&mesh)?, mesh, is_solid, tolerance })
    }

    /// The hull of some facets and of points within the solid.
    fn hull(&self, facets: &[Facet], within: &[DVec3], slack: f64) -> Option<Hull> {
        let with_offsets = |offsets: &[f64]| {
            let mut points = within.to_vec();
            for facet in facets.iter().filter(|facet| !facet.is_rim()) {
                for offset in offsets {
                    points.extend(
                        facet.corners.iter().map(|&at| at + facet.normal * (offset * self.tolerance)),
                    );
                }
            }
            // Rounded first, the hull is still convex as a collider.
            points.iter_mut().for_each(|point| *point = point.as_vec3().as_dvec3());
            Hull::simplified(&points, slack * self.tolerance)
        };
        match self.is_solid {
            true => with_offsets(&[0.0]).or_else(|| with_offsets(&[0.0, -1.0])),
            false => with_offsets(&[-0.5, 0.5]),
        }
    }

    /// Rays from each facet along its normal to the hull, with their lengths. For a convex piece all are zero.
    fn gaps<'a>(&self, facets: &'a [Facet], hull: &Hull) -> Vec<(f64, DVec3, &'a Facet)> {
        let planes: Vec<Plane> = hull.planes().collect();
        let mut gaps = Vec::new();
        for facet in facets {
            let (start, sides) = (facet.center(), if self.is_solid || facet.is_rim() { 1 } else { 2 });
            for direction in [facet.normal, -facet.normal].into_iter().take(sides) {
                let ahead = planes.iter().filter(|plane| plane.normal.dot(direction) > 1e-3);
                let exits = ahead
                    .map(|Plane { normal, offset }| (offset - normal.dot(start)) / normal.dot(direction));
                gaps.extend(exits.reduce(f64::min).map(|length| (length.max(0.0), direction, facet)));
            }
        }
        gaps
    }

    /// About `count` facets, evenly spread: half by area and half by number.
    fn sample(&self, facets: &[Facet], count: usize) -> Vec<Facet> {
        if facets.len() <= 2 * count {
            return facets.to_vec();
        }
        let total: f64 = facets.iter().map(|facet| facet.area(self.tolerance)).sum();
        // A golden-ratio sequence of thresholds does not alias with the rows of a regular mesh.
        let mut threshold = 0.0f64;
        let is_chosen = |facet: &&Facet| {
            threshold = (threshold + 0.618_033_988_749_895).fract();
            (facet.area(self.tolerance) / total + 1.0 / facets.len() as f64) * count as f64 / 2.0 > threshold
        };
        facets.iter().filter(is_chosen).cloned().collect()
    }
}

impl<'a> MeshPiece<'a> {
    pub fn whole(shell: &'a Shell) -> Option<Self> {
        let mesh = &shell.mesh;
        let point = |corner: u32| mesh.vertices[corner as usize].as_dvec3();
        // The normal of a sliver is noise, and its neighbours have its corners.
        let normal = |&triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(point);
            let (twice, longest) =
                ((b - a).cross(c - a), a.distance(b).max(b.distance(c)).max(c.distance(a)));
            (twice.length() > 1e-3 * shell.tolerance * longest).then(|| twice.normalize())
        };
        let normals: Vec<Option<DVec3>> = mesh.triangles.iter().map(normal).collect();
        let facet = |(triangle, normal): (&[u32; 3], &Option<DVec3>)| {
            normal.map(|normal| Facet { corners: triangle.map(point).into(), normal })
        };
        let mut facets: Vec<Facet> = mesh.triangles.iter().zip(&normals).filter_map(facet).collect();
        let (mut notches, mut rims) = (Vec::new(), IndexMap::<_, _, FxBuildHasher>::default());
        mesh.each_edge(|halves| {
            let ends = [halves[0].ends.0, halves[0].ends.1].map(point);
            let (Some(normal), along) = (normals[halves[0].triangle], ends[1] - ends[0]) else { return };
            match halves.get(1).map(|other| normals[other.triangle]) {
                None => {
                    let outward = along.cross(normal).normalize();
                    facets.push(Facet { corners: ends.into(), normal: outward });
                    rims.insert(halves[0].ends.0, (halves[0].ends.1, outward, normal));
                }
                Some(Some(other)) if normal.distance(other) > 1e-3 => {
                    if !shell.is_solid || normal.cross(other).dot(along) < 0.0 {
                        notches.push(Notch { ends, normals: [normal, other] });
                    }
                }
                Some(_) => {}
            }
        });
        // Where a rim turns towards its outside, there is a notch across the thickness of the sheet.
        for &(corner, outward, normal) in rims.values() {
            if let Some(&(_, next, _)) = rims.get(&corner)
                && outward.cross(next).dot(normal) < -1e-3
            {
                let ends = [-0.5, 0.5].map(|side| point(corner) + normal * (side * shell.tolerance));
                notches.push(Notch { ends, normals: [outward, next] });
            }
        }
        let (low, high) = bounds(mesh.vertices.iter().map(|vertex| vertex.as_dvec3()));
        let margin = 10.0 * shell.tolerance;
        Self::new(shell, Polytope::cuboid(low - margin, high + margin), facets, notches)
    }

    fn new(shell: &'a Shell, cell: Polytope, facets: Vec<Facet>, notches: Vec<Notch>) -> Option<Self> {
        // Where three cuts meet within the solid, there is a corner that no facet has. One on the surface is
        // tested a little way into the cell too, since the solid may be on the far side of a cut.
        let middle = cell.measure().1;
        let is_within = |&corner: &DVec3| {
            let nudged = corner.move_towards(middle, 2.0 * shell.tolerance);
            shell.is_solid && shell.surface.encloses(corner) && shell.surface.encloses(nudged)
        };
        let hull = shell.hull(&facets, &cell.corners().filter(is_within).collect::<Vec<_>>(), HULL_SLACK)?;

        // A ray can be long and yet close to the surface all the way, as from the wall of a shallow recess.
        let samples = shell.sample(&facets, ERROR_SAMPLES);
        let mut gaps = shell.gaps(&samples, &hull);
        gaps.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut error, mut worst) = (0.0, None);
        for (rank, (length, direction, facet)) in gaps.into_iter().enumerate() {
            if rank >= RANKING_RAYS && error > shell.tolerance {
                break;
            }
            for reach in [length, length * 0.6, length * 0.3] {
                if reach > shell.tolerance.max(error) {
                    let distance = shell.surface.distance(facet.center() + direction * reach);
                    if distance > error {
                        (error, worst) = (distance, Some(Plane::through(facet.center(), facet.normal)));
                    }
                }
            }
        }
        Some(Self { shell, cell, facets, notches, hull, error, worst })
    }

    pub fn facet_count(&self) -> usize {
        self.facets.len()
    }

    /// `None` if no plane divides it.
    pub fn split(&self) -> Option<Vec<Self>> {
        let (samples, snap) = (self.shell.sample(&self.facets, TRIAL_SAMPLES), SNAP * self.shell.tolerance);
        let divides = |&(plane, _): &(Plane, f64)| {
            let heights =
                || self.hull.vertices.iter().map(|&vertex| height(plane, vertex, self.shell.tolerance));
            heights().any(|height| height < 0.0) && heights().any(|height| height > 0.0)
        };
        let trials = self.candidates().into_iter().filter(divides);
        let costs = trials.map(|(plane, penalty)| (plane, penalty * self.cost(&samples, plane)));
        let (plane, _) = costs.min_by(|a, b| a.1.total_cmp(&b.1))?;
        let half = |plane: Plane| {
            let mut cell = self.cell.clone();
            cell.cut(plane, 0.0);
            let facets = self.facets.iter().filter_map(|facet| facet.behind(plane, snap)).collect();
            let notches = self.notches.iter().filter_map(|notch| notch.behind(plane, snap)).collect();
            Self::new(self.shell, cell, facets, notches)
        };
        Some(both_sides(plane).into_iter().filter_map(half).collect())
    }

    /// Planes to try, each with a factor on its cost. A cut through a notch is preferred, since it adds no vertices
    /// to a regular mesh, and above all one that continues a face, since it keeps that face whole.
    fn candidates(&self) -> Vec<(Plane, f64)> {
        let mut chosen: Vec<&Notch> =
            self.notches.iter().step_by(self.notches.len().div_ceil(4).max(1)).collect();
        let total: f64 = self.notches.iter().map(Notch::weight).sum();
        let middle: DVec3 = self.notches.iter().map(|notch| notch.center() * (notch.weight() / total)).sum();
        let least =
            |key: &dyn Fn(&Notch) -> f64| self.notches.iter().min_by(|a, b| key(a).total_cmp(&key(b)));
        chosen.extend(least(&|notch| -notch.weight()));
        chosen.extend(least(&|notch| notch.normals[0].dot(notch.normals[1])));
        chosen.extend(least(&|notch| notch.center().distance(middle) / notch.weight()));

        let mut planes: Vec<(Plane, f64)> = Vec::new();
        let mut add = |normal: DVec3, through: DVec3, penalty: f64| {
            let is_same = |(other, _): &(Plane, f64)| {
                other.normal.cross(normal).length() < 1e-3
                    && other.height(through).abs() < self.shell.tolerance
            };
            if !planes.iter().any(is_same) {
                planes.push((Plane::through(through, normal), penalty));
            }
        };
        for notch in chosen {
            let [one, other] = notch.normals;
            if self.shell.is_solid && one.dot(other) < SHARP {
                add(one, notch.center(), 0.8);
                add(other, notch.center(), 0.8);
            }
            add((one - other).normalize(), notch.center(), 1.0);
        }
        if let Some(Plane { normal, offset }) = self.worst {
            add(normal, normal * offset, 1.2);
        }
        let (low, high) = bounds(self.hull.vertices.iter().copied());
        DVec3::AXES.into_iter().for_each(|axis| add(axis, low.midpoint(high), 1.2));
        planes
    }

    /// How concave a cut leaves the two halves. Each is rated by the volume that its facets sweep on their way
    /// to its hull. The norm of the two prefers an even cut, which is all that the first cut of a ring can be.
    fn cost(&self, samples: &[Facet], plane: Plane) -> f64 {
        let shell = self.shell;
        let [one, other] = both_sides(plane).map(|plane| {
            let facets: Vec<Facet> =
                samples.iter().filter_map(|facet| facet.behind(plane, SNAP * shell.tolerance)).collect();
            let Some(hull) = shell.hull(&facets, &[], 5.0) else { return 0.0 };
            shell
                .gaps(&facets, &hull)
                .iter()
                .map(|(length, _, facet)| length * facet.area(shell.tolerance))
                .sum()
        });
        (one * one + other * other).sqrt()
    }
}

fn both_sides(plane: Plane) -> [Plane; 2] {
    [plane, Plane { normal: -plane.normal, offset: -plane.offset }]
}
