use std::sync::Arc;

use super::*;
use crate::physics::testing::{Random, boxes};
use crate::physics::{InvalidField, Violation};

struct NoFiles;

impl Companions for NoFiles {
    fn read(&mut self, _: &str, _: &str) -> Result<(String, Arc<[u8]>), String> {
        Err("there is no such file".into())
    }

    fn accept(&mut self, _: &str, _: &[u8]) {}
}

impl Mesh {
    /// The welded mesh of a file that has no companions.
    pub(in crate::physics) fn read(name: &str, bytes: &[u8]) -> Result<Self, InvalidField> {
        let (file, _) = MeshFile::read(name, bytes, &MeshOptions::default(), usize::MAX, &mut NoFiles)
            .map_err(|error| Violation::BadMesh(error.reason).of("file"))?;
        file.welded().map(Arc::unwrap_or_clone)
    }
}

const OBJ: &str = "v 0 0 0\nv 1.5 0 0\nv 0 1 0\nf 1 2 3\n";
const STL: &str = "solid part\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1.5 0 0\nvertex 0 1 0\n\
        endloop\nendfacet\nendsolid part\n";

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn text_reads_alike_however_it_was_saved() {
    let triangle = Mesh { vertices: vec![Vec3::ZERO, Vec3::X * 1.5, Vec3::Y], triangles: vec![[0, 1, 2]] };
    for (name, bytes) in [
        ("a.obj", utf16(OBJ)),
        ("a.obj", format!("\u{feff}{OBJ}").into()),
        ("a.stl", utf16(STL)),
        ("a.stl", STL.to_uppercase().into()),
        ("a.stl", STL.replace(" part", "").into()),
        ("a.stl", format!("\n  {STL}").into()),
        ("a.stl", STL.replace("normal 0 0 1", "normal nan nan nan").into()),
        ("a.stl", [b"solid caf\xe9", &STL.as_bytes()[5..]].concat()),
    ] {
        assert_eq!(Mesh::read(name, &bytes).unwrap(), triangle, "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn every_solid_of_a_file_counts() {
    let two = STL.to_owned() + &STL.replace("1.5", "-2");
    assert_eq!(Mesh::read("a.stl", two.as_bytes()).unwrap().triangles.len(), 2);
}

#[test]
fn a_refusal_names_its_cause() {
    for (name, text, cause) in [
        ("a.obj", OBJ.replace('.', ",").replace('\n', "\r\n"), "line 2 needs three numbers"),
        ("a.obj", OBJ.replace("f 1", "f x"), "line 4 is not in the OBJ format"),
        ("a.obj", OBJ.replace("f 1", "f -4"), "line 4 names a vertex that is not there"),
        ("a.obj", OBJ.replace("f 1", "f 0"), "line 4 names a vertex that is not there"),
        ("a.obj", "glTF\0".into(), "it holds binary data"),
        ("a.stl", STL.replace('.', ","), "line 5 needs three numbers"),
        ("a.stl", STL.replace("vertex 0 1 0\n", ""), "line 6 ends a facet that is no triangle"),
        ("a.stl", STL.replace("endsolid part", ""), "it ends too soon"),
        ("a.stl", OBJ.into(), "line 1 is not in the STL format"),
    ] {
        let problem = Mesh::read(name, text.as_bytes()).unwrap_err().problem;
        assert!(matches!(&problem, Violation::BadMesh(reason) if reason.starts_with(cause)), "{problem:?}");
    }
}

#[test]
fn obj_reads_alike_in_all_its_ordinary_syntax() {
    for text in [
        "v 0 0 0 0.5\nv 1.5 0 0 1 0 0\nv 0 1 0 1 0 0 1\nf 1 2 3\n",
        "mtllib\nusemtl\ng\no\ns off\nvt 0\nvn nan nan nan\nv 0 0 0\nv 1.5 0 0\nv 0 1 0\nl 1 2\nf 1/1 2//1 3/1/1",
        "v 0 0 0 # origin\n\tv +15E-1 0. .0\nv 0 1 0\nf -3 -2 -1\nv 9 9 9\n",
        "mtllib C:\\parts\\\nv 0 0 0\nv 1.5 \\\n 0 0\nv 0 1 0\nf 1\\\r\n2 \\\n3\n",
        "f 1 2 3\nf 2 3 1\nf 1 2\nf\nv 0 0 0\nv 1.5 0 0\nv 0 1 0\n",
    ] {
        assert_eq!(Mesh::read("a.obj", text.as_bytes()), Mesh::read("a.obj", OBJ.as_bytes()), "{text}");
    }
}

#[test]
fn a_concave_face_keeps_its_area_and_winding_from_any_first_corner() {
    let mut comb = [[0, 0], [2, 0], [3, 0], [3, 3], [2, 3], [2, 1], [1, 1], [1, 3], [0, 3]];
    for sign in [1.0, -1.0] {
        for _ in 0..comb.len() {
            comb.rotate_left(1);
            let text = comb.map(|[x, y]| format!("v {x} {y} 0\n")).concat() + "f 1 2 3 4 5 6 7 8 9";
            let mesh = Mesh::read("a.obj", text.as_bytes()).unwrap();
            let areas = corners(&mesh).into_iter().map(|[a, b, c]| sign * (b - a).cross(c - a).z / 2.0);
            assert!(areas.clone().all(|area| area > 0.0));
            assert_eq!(areas.sum::<f64>(), 7.0);
        }
        comb.reverse();
    }
}

fn corners(mesh: &Mesh) -> Vec<[DVec3; 3]> {
    let point = |corner: u32| mesh.vertices[corner as usize].as_dvec3();
    mesh.triangles.iter().map(|triangle| triangle.map(point)).collect()
}

fn welded(triangles: &[[DVec3; 3]]) -> Mesh {
    Mesh::weld(triangles.iter().map(|triangle| triangle.map(|at| at.as_vec3().to_array())).collect()).unwrap()
}

#[test]
fn a_box_is_closed_despite_t_junctions_rounding_slivers_and_mixed_winding() {
    let mut random = Random::new(13);
    for _ in 0..300 {
        let (size, rotation, noise) =
            (random.scale(0.01, 100.0), random.rotation(), random.scale(1e-9, 3e-6));
        let mut triangles = Vec::new();
        for [a, b, c] in corners(&boxes(&[(DVec3::ZERO, DVec3::ONE)])) {
            let between = a.lerp(b, 0.1 * (1.0 + 9.0 * random.unit()).floor());
            match (3.0 * random.unit()) as u32 {
                0 => triangles.push([a, b, c]),
                1 => triangles.extend([[a, between, c], [between, b, c]]),
                _ => triangles.extend([[a, between, c], [between, b, c], [a, b, between]]),
            }
        }
        for triangle in &mut triangles {
            *triangle = triangle.map(|at| rotation * (at + random.vector() * noise) * size);
            if random.unit() < 0.4 {
                triangle.reverse();
            }
        }
        let mesh = welded(&triangles);
        assert!(mesh.is_closed());
        assert!((mesh.signed_volume() / (size * size * size) - 1.0).abs() < 1e-4);
    }
}

#[test]
fn a_shell_that_faces_inwards_is_a_cavity_only_within_another() {
    for (low, volume) in [(1.0, 26.0), (5.0, 28.0)] {
        let ends = [(DVec3::ZERO, DVec3::splat(3.0)), (DVec3::splat(low), DVec3::splat(low + 1.0))];
        for reversed in [0..12, 12..24] {
            let mut triangles = corners(&boxes(&ends));
            triangles[reversed].iter_mut().for_each(|triangle| triangle.reverse());
            assert!((welded(&triangles).signed_volume() - volume).abs() < 1e-9);
        }
    }
}
