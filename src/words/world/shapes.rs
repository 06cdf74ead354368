//! Shapes, as values from which bodies are made.

use std::any::Any;

use super::body_options::color;
use crate::physics::{Geometry, Material, Mesh};
use crate::words::data_files::height_map;
use crate::words::prelude::*;

/// The instructions that one point or triangle of a shape counts for, and the bytes that it takes.
const WORK_PER_PART: usize = 200;
const BYTES_PER_PART: usize = 160;

words! { ball, cuboid, capsule, cylinder, cone, hull, mesh, heightfield }

/// Where a shape lies within its body, and how its surface differs from the rest.
#[derive(Options)]
struct ShapeOptions {
    /// Where its centre is, in its body's frame. By default at the origin.
    #[arg(LENGTH, finite_vec3, or = DVec3::ZERO)]
    at: DVec3,
    /// How it is turned within its body. By default it is not.
    #[arg(or = DQuat::IDENTITY)]
    rotation: DQuat,
    /// In place of its body's.
    friction: Option<Ratio>,
    /// In place of its body's.
    restitution: Option<Ratio>,
    /// In place of its body's.
    rolling_friction: Option<Length>,
    /// For display, in place of its body's.
    color: Option<Color>,
}

/// A shape, unless the physics finds its sizes invalid.
type Checked = Result<Shape, InvalidField>;

impl ShapeOptions {
    fn make(self, heap: &Heap, geometry: Geometry) -> Result<Checked> {
        heap.meter.charge(WORK_PER_PART * parts(&geometry))?;
        heap.reserve(BYTES_PER_PART * parts(&geometry))?;
        let Self { at, rotation, friction, restitution, rolling_friction, color } = self;
        let material = Material { friction, restitution, rolling_friction, color };
        Ok(Shape::new(geometry, at, rotation).and_then(|shape| shape.with_material(material)))
    }
}

/// A sphere.
/// > (body "Dumbbell" (ball 10cm :at [-0.3 0 0]) (ball 10cm :at [0.3 0 0]))
#[word(check = Alias("sphere"))]
fn ball(heap: &Heap, radius: Length, offset: ShapeOptions) -> Result<Checked> {
    offset.make(heap, Geometry::Ball { radius })
}

/// A box of the full width, height and depth `[w h d]`.
/// > (mass (body (box [1 2 0.5]) :density 700kg/m3)) ;=> 700
#[word("box", check = Alias("cube"))]
fn cuboid(heap: &Heap, #[arg(LENGTH, finite_vec3)] size: DVec3, offset: ShapeOptions) -> Result<Checked> {
    offset.make(heap, Geometry::Box { size })
}

/// A cylinder along y with round ends, which its full height includes.
/// > (body (capsule 30cm 1.8m))
#[word]
fn capsule(heap: &Heap, radius: Length, height: Length, offset: ShapeOptions) -> Result<Checked> {
    offset.make(heap, Geometry::Capsule { radius, height })
}

/// A cylinder along y.
/// > (body "Wheel" (cylinder 30cm 10cm :rotation (rot [1 0 0] 90deg)))
#[word]
fn cylinder(heap: &Heap, radius: Length, height: Length, offset: ShapeOptions) -> Result<Checked> {
    offset.make(heap, Geometry::Cylinder { radius, height })
}

/// A cone that points up y. Its origin is halfway up.
/// > (body (cone 20cm 70cm))
#[word]
fn cone(heap: &Heap, radius: Length, height: Length, offset: ShapeOptions) -> Result<Checked> {
    offset.make(heap, Geometry::Cone { radius, height })
}

/// The smallest convex solid that holds all the points.
/// > (body "Wedge" (hull [[0 0 0] [1 0 0] [0 1 0] [0 0 1]]))
#[word]
fn hull(heap: &Heap, #[arg(LENGTH)] points: Arg, offset: ShapeOptions) -> Result<Checked> {
    let points = each(heap, points, "a vector of points", |point| point.finite_vec3())?;
    offset.make(heap, Geometry::Hull(points.into()))
}

/// The triangles of an OBJ or STL file, whose path is relative to the script. It keeps its holes and hollows, so it
/// can hold things. If it is not closed, its mass is spread over its hull.
/// > (body "Bracket" (mesh "bracket.stl" :scale 0.001) :density 2700kg/m3)
/// > (expect-near (mass "Bracket") 28.8g 0.1g)
#[word(has_effects)]
fn mesh(
    cx: &mut Cx,
    call: &Args,
    file: Arg,
    /// A factor, or one for each axis: 0.001 for a file in millimetres. By default 1.
    #[option(RATIO, factors(arg), or = DVec3::ONE)]
    scale: DVec3,
    offset: ShapeOptions,
) -> Result<Checked> {
    let mesh = cx.read_file(call, file, |cx, _, bytes| {
        cx.heap.meter.charge(bytes.len())?;
        Mesh::read(file.text(cx.heap)?, bytes).map_err(|invalid| invalid_field(call, invalid))
    })?;
    offset.make(cx.heap, Geometry::Mesh { mesh: Arc::new(mesh), scale })
}

/// Terrain of the width and depth `[w d]`, centred on its origin. Each row of heights runs along x, and the rows
/// follow each other along z. `rows` may be the path of a PNG image instead, with a height for each pixel. It has no
/// volume, so its body is fixed or kinematic.
/// > (body "Hill" (heightfield [[0 0 0] [0 1 0] [0 0 0]] [10 10]) :type :fixed)
#[word(has_effects)]
fn heightfield(
    cx: &mut Cx,
    call: &Args,
    #[arg(LENGTH)] rows: Arg,
    #[arg(LENGTH)] size: Arg,
    /// How high white is in an image, where black is 0. By default 1 m.
    #[option(LENGTH, finite)]
    height: Option<Located<f64>>,
    offset: ShapeOptions,
) -> Result<Checked> {
    let rows = match (rows.value, height) {
        (Value::Str(_), _) => cx.read_file(call, rows, |cx, name, bytes| {
            height_map::read(cx.heap, rows, name, bytes, height.map_or(1.0, |height| height.value))
        })?,
        (_, Some(height)) => {
            return Err(height.arg.error("`:height` is for an image").hint("rows hold their own heights"));
        }
        (_, None) => {
            let row = |row: Arg| each(cx.heap, row, "rows of heights", |height| height.finite());
            each(cx.heap, rows, "rows of heights", row)?
        }
    };
    let [width, depth] = pair(cx.heap, size, "a size `[w d]`")?;
    offset.make(cx.heap, Geometry::Heightfield { rows: rows.into(), width, depth })
}

impl Opaque for Shape {
    fn noun(&self) -> &'static str {
        "a shape"
    }

    fn show(&self) -> String {
        let round = |name, radius: &f64, height: &f64| {
            format!("{name} {} {}", format_number(*radius), format_number(*height))
        };
        let mut text = match self.geometry() {
            Geometry::Ball { radius } => format!("ball {}", format_number(*radius)),
            Geometry::Box { size } => format!("box {}", show_vector(*size)),
            Geometry::Capsule { radius, height } => round("capsule", radius, height),
            Geometry::Cylinder { radius, height } => round("cylinder", radius, height),
            Geometry::Cone { radius, height } => round("cone", radius, height),
            Geometry::Hull(points) => format!("hull of {} points", points.len()),
            Geometry::Mesh { mesh, .. } => format!("mesh of {} triangles", mesh.triangles.len()),
            Geometry::Heightfield { rows, .. } => format!("heightfield of {} rows", rows.len()),
            Geometry::Plane => "plane".into(),
        };
        if self.at() != DVec3::ZERO {
            text += &format!(" :at {}", show_vector(self.at()));
        }
        if self.rotation() != DQuat::IDENTITY {
            text += " :rotation …";
        }
        let Material { friction, restitution, rolling_friction, color } = *self.material();
        text.extend(friction.map(|friction| format!(" :friction {}", format_number(friction))));
        text.extend(restitution.map(|restitution| format!(" :restitution {}", format_number(restitution))));
        text.extend(rolling_friction.map(|length| format!(" :rolling-friction {}", format_number(length))));
        text.extend(color.map(|color| format!(" :color {}", show_vector(color))));
        format!("({text})")
    }

    fn equals(&self, other: &dyn Opaque) -> bool {
        (other as &dyn Any).downcast_ref() == Some(self)
    }

    fn size(&self) -> usize {
        256 + BYTES_PER_PART * parts(self.geometry())
    }
}

pub fn show_vector(vector: DVec3) -> String {
    format!("[{}]", vector.to_array().map(format_number).join(" "))
}

fn parts(geometry: &Geometry) -> usize {
    match geometry {
        Geometry::Hull(points) => points.len(),
        Geometry::Mesh { mesh, .. } => mesh.triangles.len(),
        Geometry::Heightfield { rows, .. } => rows.iter().map(Vec::len).sum::<usize>() / 8,
        _ => 0,
    }
}
