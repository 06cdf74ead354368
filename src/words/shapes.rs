//! Shapes, as values from which bodies are made.

use std::any::Any;
use std::sync::Arc;

use glam::DQuat;

use super::prelude::*;
use super::refusals::refusal;
use crate::lang::heap::{Opaque, format_number};
use crate::physics::{Geometry, Mesh, Shape};

/// The instructions that one point or triangle of a shape counts for, and the bytes that it takes.
const WORK_PER_PART: usize = 200;
const BYTES_PER_PART: usize = 160;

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
        format!("({text})")
    }

    fn equals(&self, other: &dyn Opaque) -> bool {
        (other as &dyn Any).downcast_ref() == Some(self)
    }

    fn size(&self) -> usize {
        256 + BYTES_PER_PART * parts(self.geometry())
    }
}

pub(super) fn show_vector(vector: DVec3) -> String {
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

pub(super) fn rotation(heap: &Heap, arg: Arg) -> Result<DQuat> {
    heap.as_rotation(arg.value)
        .ok_or_else(|| arg.mismatch("a rotation").hint("make one with (rot axis angle) or (euler x y z)"))
}

/// One factor, or one for each axis.
pub(super) fn scale(arg: Arg) -> Result<DVec3> {
    match arg.value.number() {
        Some(_) => arg.finite().map(DVec3::splat),
        None => arg.finite_vec3(),
    }
}

/// Each item of a list or vector, converted.
pub(super) fn each<T>(
    heap: &Heap,
    arg: Arg,
    expected: &str,
    convert: impl Fn(Arg) -> Result<T>,
) -> Result<Vec<T>> {
    let items = heap.items(arg.value).ok_or_else(|| arg.mismatch(expected))?;
    heap.meter.charge(items.len())?;
    items.map(|item| convert(arg.part(item))).collect()
}

/// Two numbers, as in `[lo hi]`.
pub(super) fn pair(heap: &Heap, arg: Arg, expected: &str) -> Result<[f64; 2]> {
    each(heap, arg, expected, |item| item.number())?.try_into().map_err(|_| arg.mismatch(expected))
}

fn make(heap: &mut Heap, args: &Args, geometry: Geometry) -> Result<Value> {
    let at = args.read("at", Arg::finite_vec3)?.unwrap_or_default();
    let rotation = args.read("rotation", |arg| rotation(heap, arg))?.unwrap_or_default();
    heap.meter.charge(WORK_PER_PART * parts(&geometry))?;
    heap.reserve(BYTES_PER_PART * parts(&geometry))?;
    let shape = Shape::new(geometry, at, rotation).map_err(|invalid| refusal(args, invalid))?;
    Ok(heap.object(shape))
}

fn placed(word: Word) -> Word {
    word.option("at", ArgType::LENGTH, "Where its centre is, in its body's frame. By default at the origin.")
        .option("rotation", ArgType::ANY, "How it is turned within its body. By default it is not.")
}

fn round(name: &'static str, doc: &'static str, example: &'static str) -> Word {
    placed(function(name).param("radius", ArgType::LENGTH).param("height", ArgType::LENGTH))
        .doc(doc)
        .example(example)
}

fn radius_and_height(args: &Args) -> Result<(f64, f64)> {
    Ok((args.at(0).finite()?, args.at(1).finite()?))
}

pub(super) fn declare(words: &mut Chapter) {
    words.pure(
        placed(function("ball").param("radius", ArgType::LENGTH))
            .doc("A sphere.")
            .example("(body \"Dumbbell\" (ball 10cm :at [-0.3 0 0]) (ball 10cm :at [0.3 0 0]))"),
        |heap, args| make(heap, args, Geometry::Ball { radius: args.at(0).finite()? }),
    );
    words.pure(
        placed(function("box").param("size", ArgType::LENGTH))
            .doc("A box of the full width, height and depth `[w h d]`.")
            .example("(mass (body (box [1 2 0.5]) :density 700kg/m3))\n;=> 700"),
        |heap, args| make(heap, args, Geometry::Box { size: args.at(0).finite_vec3()? }),
    );
    words.pure(
        round(
            "capsule",
            "A cylinder along y with round ends, which its full height includes.",
            "(body (capsule 30cm 1.8m))",
        ),
        |heap, args| {
            let (radius, height) = radius_and_height(args)?;
            make(heap, args, Geometry::Capsule { radius, height })
        },
    );
    words.pure(
        round(
            "cylinder",
            "A cylinder along y.",
            "(body \"Wheel\" (cylinder 30cm 10cm :rotation (rot [1 0 0] 90deg)))",
        ),
        |heap, args| {
            let (radius, height) = radius_and_height(args)?;
            make(heap, args, Geometry::Cylinder { radius, height })
        },
    );
    words.pure(
        round("cone", "A cone that points up y. Its origin is halfway up.", "(body (cone 20cm 70cm))"),
        |heap, args| {
            let (radius, height) = radius_and_height(args)?;
            make(heap, args, Geometry::Cone { radius, height })
        },
    );
    words.pure(
        placed(function("hull").param("points", ArgType::LENGTH))
            .doc("The smallest convex solid that holds all the points.")
            .example("(body \"Wedge\" (hull [[0 0 0] [1 0 0] [0 1 0] [0 0 1]]))"),
        |heap, args| {
            let points = each(heap, args.at(0), "a vector of points", |point| point.finite_vec3())?;
            make(heap, args, Geometry::Hull(points.into()))
        },
    );
    words.world(
        placed(function("mesh").param("file", ArgType::ANY).option(
            "scale",
            ArgType::RATIO,
            "A factor, or one for each axis: 0.001 for a file in millimetres. By default 1.",
        ))
        .doc(
            "The triangles of an OBJ or STL file, whose path is relative to the script. It keeps its holes \
             and hollows, so it can hold things. If it is not closed, its mass is spread over its hull.",
        )
        .example("(body \"Bracket\" (mesh \"bracket.stl\" :scale 0.001) :density 2700kg/m3)\n(expect-near (mass \"Bracket\") 28.8g 0.1g)"),
        mesh,
    );
    words.pure(
        placed(function("heightfield").param("rows", ArgType::LENGTH).param("size", ArgType::LENGTH))
            .doc(
                "Terrain of the width and depth `[w d]`, centred on its origin. Each row of heights runs along x, \
                 and the rows follow each other along z. It has no volume, so its body is fixed or kinematic.",
            )
            .example("(body \"Hill\" (heightfield [[0 0 0] [0 1 0] [0 0 0]] [10 10]) :type :fixed)"),
        |heap, args| {
            let row = |row: Arg| each(heap, row, "rows of heights", |height| height.finite());
            let rows = each(heap, args.at(0), "rows of heights", row)?;
            let [width, depth] = pair(heap, args.at(1), "a size `[w d]`")?;
            make(heap, args, Geometry::Heightfield { rows: rows.into(), width, depth })
        },
    );
}

fn mesh(cx: &mut Cx, args: &Args) -> Result<Value> {
    let scale = args.read("scale", scale)?.unwrap_or(DVec3::ONE);
    let mesh = cx.read_file(args, args.at(0), |cx, _, bytes| {
        cx.heap.meter.charge(bytes.len())?;
        Mesh::read(args.at(0).text(cx.heap)?, bytes).map_err(|invalid| refusal(args, invalid))
    })?;
    make(cx.heap, args, Geometry::Mesh { mesh: Arc::new(mesh), scale })
}
