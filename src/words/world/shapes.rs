//! Shapes, as values from which bodies are made.

use std::any::Any;

use super::body_options::color;
use crate::physics::{Geometry, Material, Role};
use crate::words::data_files::height_map;
use crate::words::prelude::*;

/// The instructions that one point or triangle of a shape counts for, and the bytes that it takes.
const WORK_PER_PART: usize = 200;
const BYTES_PER_PART: usize = 160;
/// About as many as the points of its hull.
const ELLIPSOID_PARTS: usize = 600;

words! { ball, cuboid, capsule, cylinder, cone, ellipsoid, hull, heightfield }

/// Where a shape lies within its body, and how its surface differs from the rest.
#[derive(Options)]
pub struct ShapeOptions<'a> {
    /// Where its centre is, in its body's frame. By default at the origin.
    #[arg(LENGTH, finite_vec3, or = DVec3::ZERO)]
    pub at: DVec3,
    /// How it is turned within its body. By default it is not.
    #[arg(or = DQuat::IDENTITY)]
    pub rotation: DQuat,
    /// In place of its body's.
    friction: Option<Ratio>,
    /// In place of its body's.
    restitution: Option<Ratio>,
    /// In place of its body's.
    rolling_friction: Option<Length>,
    /// For display, in place of its body's.
    color: Option<Color>,
    /// For display: from 0 to 1, the default. It multiplies its body's.
    opacity: Option<Ratio>,
    /// With `false` it is only drawn: nothing touches it, and it has no mass if another shape collides.
    #[arg(or = true)]
    collide: bool,
    /// With `false` it only collides, and is not drawn.
    visible: Option<Located<'a, bool>>,
}

/// A shape, unless the physics finds its sizes invalid.
pub type Checked = Result<Shape, InvalidField>;

impl ShapeOptions<'_> {
    fn make(self, heap: &Heap, geometry: Geometry) -> Result<Checked> {
        pay_for_parts(heap, parts(&geometry))?;
        self.finish(Shape::new(geometry, self.at, self.rotation))
    }

    pub fn finish(&self, shape: Checked) -> Result<Checked> {
        let (role, &Self { friction, restitution, rolling_friction, color, opacity, .. }) =
            (self.role()?, self);
        Ok(shape.and_then(|shape| {
            shape.with_role(role).with_material(Material {
                friction,
                restitution,
                rolling_friction,
                color,
                opacity,
            })
        }))
    }

    pub fn role(&self) -> Result<Role> {
        match (self.collide, self.visible.filter(|visible| !visible.value)) {
            (true, None) => Ok(Role::Both),
            (true, Some(_)) => Ok(Role::Collision),
            (false, None) => Ok(Role::Visual),
            (false, Some(visible)) => Err(visible
                .arg
                .error("this shape would neither collide nor be drawn")
                .hint("leave the shape out")),
        }
    }
}

/// Charges for the points or triangles of a shape that collides.
pub fn pay_for_parts(heap: &Heap, parts: usize) -> Result<()> {
    heap.meter.charge(WORK_PER_PART * parts)?;
    heap.reserve(BYTES_PER_PART * parts)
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

/// A ball stretched to the full width, height and depth `[w h d]`. It collides as a hull of 578 points.
/// > (expect-near (mass (body (ellipsoid [2 4 6]) :density 1)) (* 8 pi) 1e-9)
#[word]
fn ellipsoid(heap: &Heap, #[arg(LENGTH, finite_vec3)] size: DVec3, offset: ShapeOptions) -> Result<Checked> {
    pay_for_parts(heap, ELLIPSOID_PARTS)?;
    offset.finish(Shape::ellipsoid(size / 2.0, offset.at, offset.rotation))
}

/// The smallest convex solid that holds all the points.
/// > (body "Wedge" (hull [[0 0 0] [1 0 0] [0 1 0] [0 0 1]]))
#[word]
fn hull(heap: &Heap, #[arg(LENGTH)] points: Arg, offset: ShapeOptions) -> Result<Checked> {
    let points = each(heap, points, "a vector of points", |point| point.finite_vec3())?;
    offset.make(heap, Geometry::Hull(points.into()))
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
            Geometry::Empty => {
                format!("mesh of {} triangles", self.imported().map_or(0, |file| file.triangle_count()))
            }
        };
        if self.at() != DVec3::ZERO {
            text += &format!(" :at {}", show_vector(self.at()));
        }
        if self.rotation() != DQuat::IDENTITY {
            text += " :rotation …";
        }
        let Material { friction, restitution, rolling_friction, color, opacity } = *self.material();
        text.extend(friction.map(|friction| format!(" :friction {}", format_number(friction))));
        text.extend(restitution.map(|restitution| format!(" :restitution {}", format_number(restitution))));
        text.extend(rolling_friction.map(|length| format!(" :rolling-friction {}", format_number(length))));
        text.extend(color.map(|color| format!(" :color {}", show_vector(color))));
        text.extend(opacity.map(|opacity| format!(" :opacity {}", format_number(opacity))));
        text += match self.role() {
            Role::Both => "",
            Role::Visual => " :collide false",
            Role::Collision => " :visible false",
        };
        format!("({text})")
    }

    fn equals(&self, other: &dyn Opaque) -> bool {
        (other as &dyn Any).downcast_ref() == Some(self)
    }

    fn size(&self) -> usize {
        256 + BYTES_PER_PART * parts(self.geometry()) + self.imported().map_or(0, |file| file.bytes())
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
