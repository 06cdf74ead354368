use std::f64::consts::PI;
use std::sync::Arc;

use super::*;

/// The corners of a 2 × 1 × 1 box, and its faces.
const BOX_OBJ: &str = "v 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1 0\nv 0 0 1\nv 2 0 1\nv 2 1 1\nv 0 1 1\n\
    f 1 4 3 2\nf 5 6 7 8\nf 1 2 6 5\nf 2 3 7 6\nf 4 1 5 8\nf 3 4 8 7\n";

fn mesh(name: &str, bytes: &[u8]) -> Geometry {
    Geometry::Mesh { mesh: Arc::new(Mesh::read(name, bytes).unwrap()), scale: DVec3::ONE }
}

fn problem(geometry: Geometry) -> Violation {
    Shape::new(geometry, DVec3::ZERO, DQuat::IDENTITY).unwrap_err().problem
}

#[test]
fn volumes_follow_full_extents() {
    let mut lab = Lab::new();
    let settings = BodySettings { mass: MassSpec::Density(1.0), ..Default::default() };
    let tetrahedron = [DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z, DVec3::splat(0.1)];
    for (geometry, volume) in [
        (Geometry::Ball { radius: 2.0 }, 32.0 * PI / 3.0),
        (Geometry::Box { size: dvec3(1.0, 2.0, 3.0) }, 6.0),
        (Geometry::Capsule { radius: 1.0, height: 5.0 }, 3.0 * PI + 4.0 * PI / 3.0),
        (Geometry::Cylinder { radius: 1.0, height: 5.0 }, 5.0 * PI),
        (Geometry::Cone { radius: 1.0, height: 6.0 }, 2.0 * PI),
        (Geometry::Hull(tetrahedron.into()), 1.0 / 6.0),
        (mesh("box.obj", BOX_OBJ.as_bytes()), 2.0),
    ] {
        let body = lab.add(geometry, DVec3::ZERO, settings.clone());
        near(lab.world.mass(body).unwrap(), volume, 1e-4);
    }
}

#[test]
fn a_dumbbell_obeys_the_parallel_axis_theorem_at_any_size() {
    for size in [1e-3, 1.0, 100.0] {
        let mut lab = Lab::new();
        let end = |side: f64| {
            Shape::new(Geometry::Ball { radius: size }, dvec3(3.0, 4.0, 0.0) * size * side, DQuat::IDENTITY)
                .unwrap()
        };
        let body =
            lab.world.add_body(None, vec![end(1.0), end(-1.0)], weighing(2.0), Default::default()).unwrap();
        lab.run(0.1);
        let expected = dvec3(16.4, 9.4, 25.4) * 2.0;
        close(lab.world.inertia(body).unwrap() / (size * size), expected, 0.01);
        lab.world.impulse(body, DVec3::ZERO, DVec3::Z * size * size * expected.z).unwrap();
        close(lab.world.angular_velocity(body), DVec3::Z, 1e-3);
    }
}

#[test]
fn stl_reads_as_text_and_as_binary_whatever_its_header() {
    let source = Mesh::read("box.obj", BOX_OBJ.replace('\n', "\r\n").as_bytes()).unwrap();
    let mut text = "solid box\n".to_string();
    let mut binary = format!("{:80}", "solid box\n").into_bytes();
    binary.extend(12u32.to_le_bytes());
    for triangle in &source.triangles {
        text += "facet normal 0 0 0\nouter loop\n";
        binary.extend([0; 12]);
        for corner in triangle.map(|index| source.vertices[index as usize]) {
            text += &format!("vertex {} {} {}\n", corner.x, corner.y, corner.z);
            binary.extend(corner.to_array().into_iter().flat_map(f32::to_le_bytes));
        }
        text += "endloop\nendfacet\n";
        binary.extend([0; 2]);
    }
    text += "endsolid box\n";
    for line_end in ["\n", "\r\n", "\r"] {
        assert_eq!(Mesh::read("box.stl", text.replace('\n', line_end).as_bytes()).unwrap(), source);
    }
    assert_eq!(Mesh::read("BOX.STL", &binary).unwrap(), source);
    for length in 0..binary.len() {
        assert!(Mesh::read("box.stl", &binary[..length]).is_err(), "cut at {length}");
    }
}

#[test]
fn an_open_mesh_holds_what_falls_in() {
    let mut lab = Lab::with_ground();
    let tray =
        lab.add(mesh("tray.obj", BOX_OBJ.replace("f 3 4 8 7\n", "").as_bytes()), DVec3::ZERO, weighing(1.0));
    let ball = lab.ball(0.1, dvec3(1.0, 2.0, 0.5), 1.0);
    lab.run(2.0);
    near(lab.world.position(ball).y, 0.1, 0.01);
    close(lab.world.position(tray), DVec3::ZERO, 0.01);
}

#[test]
fn heightfield_rows_follow_each_other_along_z() {
    let mut lab = Lab::new();
    let rows = [vec![1.0, 1.0, 2.0, 2.0], vec![1.0, 1.0, 2.0, 2.0], vec![3.0; 4], vec![3.0; 4]];
    let field = Geometry::Heightfield { rows: rows.into(), width: 6.0, depth: 12.0 };
    lab.add(field, DVec3::ZERO, of_kind(BodyKind::Fixed));
    let balls = [(-2.0, -4.0), (2.0, -4.0), (0.0, 4.0)].map(|(x, z)| lab.ball(0.1, dvec3(x, 4.0, z), 1.0));
    lab.run(2.0);
    close(balls.map(|ball| lab.world.position(ball).y).into(), dvec3(1.1, 2.1, 3.1), 0.01);
}

#[test]
fn shapes_that_would_panic_or_mislead_are_refused() {
    let square = [DVec3::ZERO, DVec3::X, DVec3::Y, dvec3(1.0, 1.0, 0.0)];
    for points in [&square[..], &square[..2], &[DVec3::X; 5], &[]] {
        assert_eq!(problem(Geometry::Hull(points.into())), Violation::FlatHull);
    }
    let field =
        |rows: &[Vec<f64>]| problem(Geometry::Heightfield { rows: rows.into(), width: 1.0, depth: 1.0 });
    assert_eq!(field(&[vec![0.0]]), Violation::TooFewHeights);
    assert_eq!(field(&[vec![0.0; 2], vec![0.0]]), Violation::RaggedRow(1));
    assert_eq!(problem(Geometry::Ball { radius: 0.0 }), Violation::NotPositive(0.0));
    assert_eq!(problem(Geometry::Ball { radius: f64::NAN }), Violation::NotANumber);
    for text in
        ["v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n", "v 0 0 0\nf 1 1 1\n", "v nan 0 0\nf 1 1 1\n", "f 0 -5 x", ""]
    {
        assert!(matches!(
            Mesh::read("bad.obj", text.as_bytes()),
            Err(InvalidField { problem: Violation::BadMesh(_), .. })
        ));
    }
}
