use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::*;
use crate::physics::mesh::MeshBvh;
use crate::physics::plane::Plane;
use crate::physics::testing::{Random, boxes};
use crate::physics::{Geometry, Shape};

/// Turns an outline of radii and heights about y, and reads it back as an exporter would write it.
fn lathe(outline: &[(f64, f64)], sides: usize, rotation: DQuat) -> Mesh {
    let mut text = String::new();
    for pair in outline.windows(2) {
        for side in 0..sides {
            for ((radius, y), side) in
                [(pair[0], side), (pair[0], side + 1), (pair[1], side + 1), (pair[1], side)]
            {
                let (sine, cosine) = libm::sincos(TAU * side as f64 / sides as f64);
                let at = rotation * DVec3::new(radius * sine, y, radius * cosine);
                text += &format!("v {:.6} {:.6} {:.6}\n", at.x, at.y, at.z);
            }
            text += "f -4 -3 -2 -1\n";
        }
    }
    Mesh::read("turned.obj", text.as_bytes()).unwrap()
}

fn arc(center: f64, radius: f64, [from, to]: [f64; 2], steps: u32) -> Vec<(f64, f64)> {
    let angles = (0..=steps).map(|step| from + (to - from) * f64::from(step) / f64::from(steps));
    angles.map(|angle| (center + radius * libm::cos(angle), radius * libm::sin(angle))).collect()
}

const CUP: [(f64, f64); 6] = [(0.0, 0.0), (0.5, 0.0), (0.5, 1.0), (0.45, 1.0), (0.45, 0.1), (0.0, 0.1)];

/// Checks that the parts stand out of the mesh, and fall short of it, by no more than a share of its diagonal.
#[track_caller]
fn fitted(mesh: &Mesh, is_solid: bool, share: f64) -> usize {
    assert_eq!(mesh.is_closed(), is_solid);
    let (parts, surface) = (convex_parts(mesh, is_solid), MeshBvh::new(mesh).unwrap());
    let (low, high) = bounds(mesh.vertices.iter().map(|vertex| vertex.as_dvec3()));
    let (mut random, mut excess, mut shortfall) = (Random::new(5), 0.0f64, 0.0f64);
    let mut within = |[a, b, c]: [DVec3; 3]| a.lerp(b, random.unit()).lerp(c, random.unit());
    for part in &parts {
        assert!(part.collider().is_some());
        for triangle in part.triangles.iter().cycle().take(4 * part.triangles.len()) {
            let at = within(triangle.map(|corner| part.vertices[corner as usize]));
            if !(is_solid && surface.encloses(at)) {
                excess = excess.max(surface.distance(at));
            }
        }
    }
    let planes: Vec<Vec<_>> = parts.iter().map(|part| part.planes().collect()).collect();
    for triangle in mesh.triangles.iter().step_by(mesh.triangles.len().div_ceil(500)) {
        let at = within(triangle.map(|corner| mesh.vertices[corner as usize].as_dvec3()));
        let outside = |planes: &Vec<Plane>| planes.iter().map(|plane| plane.height(at)).fold(0.0, f64::max);
        shortfall = shortfall.max(planes.iter().map(outside).fold(f64::MAX, f64::min));
    }
    let (excess, shortfall) = (excess / low.distance(high), shortfall / low.distance(high));
    assert!(
        excess < share && shortfall < share,
        "{excess} out and {shortfall} in, with {} parts",
        parts.len()
    );
    parts.len()
}

#[test]
fn pipes_and_cups_of_few_faces_come_out_exact_however_they_are_turned() {
    let mut random = Random::new(6);
    for rotation in [DQuat::IDENTITY, random.rotation(), random.rotation()] {
        let pipe = [(0.4, 0.0), (0.5, 0.0), (0.5, 3.0), (0.4, 3.0), (0.4, 0.0)];
        assert!(fitted(&lathe(&pipe, 12, rotation), true, 1e-4) <= 12);
        assert!(fitted(&lathe(&CUP, 12, rotation), true, 1e-4) <= 24);
    }
}

#[test]
fn smooth_solids_keep_their_holes_and_hollows() {
    let rotation = Random::new(7).rotation();
    fitted(&lathe(&arc(1.0, 0.25, [0.0, TAU], 16), 24, rotation), true, 3e-3);
    fitted(&lathe(&arc(1.0, 0.25, [0.0, TAU], 64), 128, rotation), true, 3e-3);
    fitted(&lathe(&CUP, 64, rotation), true, 3e-3);
    let bowl = [arc(0.0, 1.0, [-PI / 2.0, 0.0], 16), arc(0.0, 0.9, [0.0, -PI / 2.0], 16)].concat();
    fitted(&lathe(&bowl, 48, rotation), true, 5e-3);
}

#[test]
fn any_heap_of_cubes_comes_out_exact() {
    let mut random = Random::new(14);
    for _ in 0..10 {
        let cells = (0..64).map(|index| glam::uvec3(index % 4, index / 4 % 4, index / 16).as_dvec3());
        let ends: Vec<_> = cells.filter(|_| random.unit() < 0.6).map(|low| (low, low + 1.0)).collect();
        let (cubes, mut text) = (boxes(&ends), String::new());
        for triangle in &cubes.triangles {
            let [a, b, c] = triangle.map(|corner| cubes.vertices[corner as usize].as_dvec3());
            let beyond = ((a + b + c) / 3.0 + (b - a).cross(c - a) / 2.0).floor();
            if ends.iter().all(|(low, _)| *low != beyond) {
                text += &[a, b, c].map(|at| format!("v {} {} {}\n", at.x, at.y, at.z)).concat();
                text += "f -3 -2 -1\n";
            }
        }
        fitted(&Mesh::read("heap.obj", text.as_bytes()).unwrap(), true, 1e-4);
    }
}

#[test]
fn overlapping_solids_stay_whole_and_a_cavity_stays_empty() {
    let [outer, inner] = [2.0, 1.0].map(|half| (DVec3::splat(-half), DVec3::splat(half)));
    assert_eq!(fitted(&boxes(&[outer, (DVec3::ONE, DVec3::splat(5.0))]), true, 1e-6), 2);
    let mut hollow = boxes(&[outer, inner]);
    hollow.triangles[12..].iter_mut().for_each(|triangle| triangle.reverse());
    fitted(&hollow, true, 1e-6);
}

#[test]
fn an_open_mesh_becomes_thin_plates() {
    let mut tray = boxes(&[(DVec3::ZERO, DVec3::new(2.0, 1.0, 1.0))]);
    tray.triangles.truncate(10);
    assert!(fitted(&tray, false, 2e-3) <= 5);
    let rotation = Random::new(8).rotation();
    fitted(&lathe(&[(0.5, 0.0), (1.0, 0.0)], 12, rotation), false, 3e-3);
    fitted(&lathe(&CUP[..3], 24, rotation), false, 3e-3);
    fitted(&lathe(&arc(0.0, 1.0, [-PI / 2.0, 0.0], 16), 48, rotation), false, 5e-3);
}

#[test]
fn the_parts_are_shared_by_clones_and_the_same_after_a_save() {
    let geometry =
        Geometry::Mesh { mesh: Arc::new(lathe(&CUP, 8, DQuat::IDENTITY)), scale: DVec3::splat(0.01) };
    let shape = Shape::new(geometry, DVec3::ZERO, DQuat::IDENTITY).unwrap();
    let clone = shape.clone();
    assert!(shape.contact_shape(false).as_trimesh().is_some());
    assert!(shape.contact_shape(true).as_compound().is_some());
    assert!(Arc::ptr_eq(&shape.contact_shape(true).0, &clone.contact_shape(true).0));
    let restored: Shape = postcard::from_bytes(&postcard::to_stdvec(&shape).unwrap()).unwrap();
    let [before, after] =
        [&shape, &restored].map(|shape| postcard::to_stdvec(shape.contact_shape(true)).unwrap());
    assert_eq!(before, after);
}
