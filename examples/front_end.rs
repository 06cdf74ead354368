//! A whole front end, on the public API alone. It runs a scene, draws it from the side as SVG, writes its table as
//! CSV, and exports a page that plays the run.
//!
//! `cargo run --example front_end -- FOLDER` leaves the three files in that folder.

use std::collections::BTreeMap;
use std::error::Error;
use std::f64::consts::TAU;
use std::path::Path;

use jounce::{Geometry, HtmlPage, MotionRuntime, Pose, Shape, Table};

const SCENE: &str = r#"
(scene :for 1s)
(param drop 2m :range [1m 3m])
(ground)
(body "Ball" (ball 20cm) :at [-2 drop 0] :color :red)
(body "Arm" (box [1 0.1 0.1]) :at [0.5 2 0])
(hinge "Arm" :at [0 2 0])
(rope "Line" :from [2 2.5 0] :to [3 2.5 0] :segments 8)
(zone "Goal" (box [1 1 1]) :at [-2 0.5 0])
(record "height" (height "Ball"))
"#;

const GREY: [f64; 3] = [0.6; 3];

fn main() -> Result<(), Box<dyn Error>> {
    export(std::env::args().nth(1).unwrap_or(".".into()).as_ref())
}

/// Writes `scene.svg`, `table.csv` and `page.html`.
pub fn export(folder: &Path) -> Result<(), Box<dyn Error>> {
    let mut runtime = MotionRuntime::new();
    runtime.set_param("drop", 2.5)?;
    runtime.set_source("scene.jnc", SCENE)?;
    runtime.add_record("speed", r#"(speed "Ball")"#)?;

    let (mut table, mut page, mut report) = (Table::new(), HtmlPage::new(), runtime.take_report());
    loop {
        if let Some(error) = report.errors().first() {
            return Err(error.clone().into());
        }
        table.add_row(&runtime)?;
        page.add_frame(&runtime, &report);
        if runtime.time() >= runtime.length().unwrap_or(10.0) {
            break;
        }
        report = runtime.step();
    }

    std::fs::write(folder.join("scene.svg"), draw(&runtime))?;
    table.write_csv(std::fs::File::create(folder.join("table.csv"))?)?;
    page.write(std::fs::File::create(folder.join("page.html"))?)?;
    Ok(())
}

/// The scene as it is now, seen along z, with a metre as the unit.
fn draw(runtime: &MotionRuntime) -> String {
    let mut poses = Vec::new();
    runtime.read_poses(&mut poses);
    let poses = BTreeMap::from_iter(poses);

    let mut lines = String::new();
    for (name, shape) in runtime.zones().chain(runtime.media()) {
        lines += &polyline(name, outline(&shape), [0.3, 0.6, 0.9], 0.3);
    }
    for body in runtime.bodies() {
        let look = body.appearance();
        let in_world =
            |point: [f64; 3]| place(poses[&body.id()], [0, 1, 2].map(|i| point[i] * look.scale[i]));
        for shape in body.drawn_shapes() {
            lines += &polyline(
                body.name(),
                outline(&shape).map(in_world),
                look.color.unwrap_or(GREY),
                look.opacity,
            );
        }
    }
    for soft in runtime.soft_bodies() {
        for mesh in &soft.meshes {
            let points = mesh.vertices.iter().map(|vertex| vertex.map(f64::from));
            lines += &polyline(&soft.name, points, soft.color.unwrap_or(GREY), 1.0);
        }
    }
    for joint in runtime.joints() {
        let ends = joint.bodies.into_iter().zip(joint.anchors);
        let ends = ends.map(|(body, anchor)| body.map_or(anchor, |id| place(poses[&id], anchor)));
        lines += &polyline(joint.kind, ends, [0.0; 3], 1.0);
    }
    let style = r#"fill="none" stroke-width="0.04" stroke-linecap="round" transform="scale(1 -1)""#;
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"-4 -4 8 5\"><g {style}>\n{lines}</g></svg>\n"
    )
}

/// A line around a shape's middle, in the frame that its pose is in.
fn outline(shape: &Shape) -> impl Iterator<Item = [f64; 3]> {
    let flat = |points: &[[f64; 2]]| points.iter().map(|&[x, y]| [x, y, 0.0]).collect();
    let rectangle = |x: f64, y: f64| flat(&[[-x, -y], [x, -y], [x, y], [-x, y], [-x, -y]]);
    let points: Vec<[f64; 3]> = match shape.geometry {
        Geometry::Ball { radius } => {
            let angles = (0..=24).map(|side| f64::from(side) / 24.0 * TAU);
            angles.map(|angle| [radius * libm::cos(angle), radius * libm::sin(angle), 0.0]).collect()
        }
        Geometry::Box { size } => rectangle(size[0] / 2.0, size[1] / 2.0),
        Geometry::Capsule { radius, height } | Geometry::Cylinder { radius, height } => {
            rectangle(radius, height / 2.0)
        }
        Geometry::Cone { radius: x, height } => {
            let y = height / 2.0;
            flat(&[[-x, -y], [x, -y], [0.0, y], [-x, -y]])
        }
        Geometry::Mesh(ref mesh) => {
            let corners = mesh.triangles.as_flattened().iter();
            corners.map(|&corner| mesh.vertices[corner as usize].map(f64::from)).collect()
        }
        Geometry::Plane => flat(&[[-4.0, 0.0], [4.0, 0.0]]),
        // A later release may have more kinds.
        _ => Vec::new(),
    };
    points.into_iter().map(|point| place(shape.pose, point))
}

/// Takes a point out of a pose's own frame.
fn place(pose: Pose, point: [f64; 3]) -> [f64; 3] {
    (glam::DQuat::from_array(pose.rotation) * glam::DVec3::from(point) + glam::DVec3::from(pose.position))
        .into()
}

fn polyline(title: &str, points: impl Iterator<Item = [f64; 3]>, color: [f64; 3], opacity: f64) -> String {
    let points: Vec<String> = points.map(|[x, y, _]| format!("{x:.3},{y:.3}")).collect();
    let [red, green, blue] = color.map(|part| (part * 255.0) as u8);
    let title = title.replace('&', "&amp;").replace('<', "&lt;");
    format!(
        "<polyline points=\"{}\" stroke=\"#{red:02x}{green:02x}{blue:02x}\" opacity=\"{opacity}\"><title>{title}</title></polyline>\n",
        points.join(" ")
    )
}
