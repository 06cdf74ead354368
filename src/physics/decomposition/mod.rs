//! Approximate convex decomposition, so that a concave mesh collides as a compound of solids.
//!
//! Two triangle meshes have no penetration depth to resolve. So the mesh is cut by planes through its notches (reflex
//! edges), the worst piece first, until each piece's hull lies close to the mesh. A mesh of few faces comes out
//! exact, where voxels would round off its flat faces. A mesh that is not closed is cut likewise into patches that
//! are nearly flat, and each is given a little thickness.

mod facet;
mod piece;
#[cfg(test)]
mod tests;

use rapier3d::prelude::{Pose, SharedShape};

use self::piece::{MeshPiece, Shell};
use super::hull::{Hull, bounds};
use super::mesh::Mesh;

/// This bounds the time that cutting takes, and the cost of a contact.
const MAX_PARTS: usize = 256;
/// How many facets may be cut in all, for each triangle of a large mesh. Even cuts take each about eight times,
/// and a tangle of triangles would take far more.
const WORK_PER_TRIANGLE: usize = 24;
const MIN_WORK: usize = 200_000;
/// The concavity tolerance: the lesser of a fraction of the mesh's diagonal and a fraction of its least extent, but
/// no less than a smaller fraction of the diagonal.
const TOLERANCE: f64 = 2e-3;
const TOLERANCE_OF_THICKNESS: f64 = 1e-2;
const MIN_TOLERANCE: f64 = 5e-4;

/// `None` if no part has any volume.
pub fn compound(mesh: &Mesh, is_solid: bool) -> Option<SharedShape> {
    let parts = convex_parts(mesh, is_solid);
    let parts: Vec<_> = parts.iter().filter_map(Hull::collider).map(|part| (Pose::IDENTITY, part)).collect();
    (!parts.is_empty()).then(|| SharedShape::compound(parts))
}

fn convex_parts(mesh: &Mesh, is_solid: bool) -> Vec<Hull> {
    let (low, high) = bounds(mesh.vertices.iter().map(|vertex| vertex.as_dvec3()));
    let diagonal = low.distance(high);
    let tolerance = (TOLERANCE_OF_THICKNESS * (high - low).min_element())
        .clamp(MIN_TOLERANCE * diagonal, TOLERANCE * diagonal);
    let shells: Vec<Shell> = separate(mesh, is_solid)
        .into_iter()
        .filter_map(|mesh| Shell::new(mesh, is_solid, tolerance))
        .collect();
    let mut pieces: Vec<MeshPiece> = shells.iter().filter_map(MeshPiece::whole).collect();
    let mut work = MIN_WORK.max(WORK_PER_TRIANGLE * mesh.triangles.len());
    // A cut can leave nothing on one side, so it is the cuts that are counted.
    for _ in pieces.len()..MAX_PARTS {
        let errors = pieces.iter().map(|piece| piece.error).enumerate();
        let worst = errors.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|(_, error)| *error > tolerance);
        let Some((index, _)) = worst else { break };
        let Some(left) = work.checked_sub(pieces[index].facet_count()) else { break };
        work = left;
        match pieces[index].split() {
            Some(halves) => drop(pieces.splice(index..=index, halves)),
            None => pieces[index].error = 0.0,
        }
    }
    merge(pieces.into_iter().map(|piece| piece.hull).collect(), tolerance)
}

/// The mesh's separate solids, which may overlap. One with a cavity, or with very many, is kept whole.
fn separate(mesh: &Mesh, is_solid: bool) -> Vec<Mesh> {
    let shells = mesh.shells();
    if is_solid && shells.len() <= MAX_PARTS / 2 {
        let parts: Vec<Mesh> = shells.into_iter().map(|shell| mesh.part(shell.into_iter())).collect();
        if parts.iter().all(|part| part.is_closed() && part.signed_volume() > 0.0) {
            return parts;
        }
    }
    vec![mesh.clone()]
}

/// Joins neighbours whose union is convex, since each seam is an edge that a sliding body can catch on.
fn merge(mut pending: Vec<Hull>, tolerance: f64) -> Vec<Hull> {
    let mut merged: Vec<(Hull, f64, _)> = Vec::new();
    while let Some(hull) = pending.pop() {
        let (volume, (low, high)) = (hull.mass_properties().mass, bounds(hull.vertices.iter().copied()));
        let (low, high) = (low - tolerance, high + tolerance);
        let union =
            merged.iter().enumerate().find_map(|(index, (other, other_volume, (other_low, other_high)))| {
                if low.cmpgt(*other_high).any() || high.cmplt(*other_low).any() {
                    return None;
                }
                let shares =
                    |at: &&glam::DVec3| other.vertices.iter().any(|own| own.distance(**at) < tolerance);
                hull.vertices.iter().filter(shares).nth(2)?;
                let union = Hull::of(&[&hull.vertices[..], &other.vertices].concat())?;
                // Overlapping parts have less volume together than apart, which could hide a concavity.
                ((union.mass_properties().mass / (volume + other_volume) - 1.0).abs() < 1e-4)
                    .then_some((index, union))
            });
        match union {
            Some((index, union)) => {
                merged.remove(index);
                pending.push(union);
            }
            None => merged.push((hull, volume, (low, high))),
        }
    }
    merged.into_iter().map(|(hull, ..)| hull).collect()
}
