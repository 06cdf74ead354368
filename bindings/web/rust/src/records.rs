//! Jounce's types as the plain objects that `../src/types.js` describes.

use jounce::{Body, BodyKind, Camera, Event, Example, Geometry, Place, Problem, Shape, Value};

pub fn example(example: Example) -> Value {
    Value::record([
        ("name", example.name().into()),
        ("summary", example.summary().into()),
        ("source", example.text().into()),
    ])
}

pub fn problems(problems: &[Problem]) -> Value {
    let problem = |problem: &Problem| {
        Value::record([
            ("severity", if problem.is_warning { "warning" } else { "error" }.into()),
            ("message", problem.message.as_str().into()),
            ("hint", problem.hint.as_deref().into()),
            ("place", problem.place.as_ref().map(place).into()),
            ("time", problem.time.into()),
            ("text", problem.to_string().into()),
        ])
    };
    Value::Vector(problems.iter().map(problem).collect())
}

fn place(place: &Place) -> Value {
    let (text, bytes) = (place.source_text(), place.range());
    Value::record([
        ("file", place.file().into()),
        ("line", (place.line() as f64).into()),
        ("column", (place.column() as f64).into()),
        ("from", utf16_offset(text, bytes.start)),
        ("to", utf16_offset(text, bytes.end)),
        ("label", place.label().into()),
    ])
}

/// An offset in bytes, as JavaScript counts.
pub fn utf16_offset(text: &str, offset: usize) -> Value {
    (text[..text.floor_char_boundary(offset)].encode_utf16().count() as f64).into()
}

pub fn event(event: &Event) -> Value {
    Value::record([
        ("type", event.kind.as_str().into()),
        ("time", event.time.into()),
        ("data", event.data.clone()),
    ])
}

pub fn body(body: Body) -> Value {
    let kind = match body.kind() {
        BodyKind::Fixed => "fixed",
        BodyKind::Kinematic => "kinematic",
        _ => "dynamic",
    };
    let appearance = body.appearance();
    let paint = |own: &Shape| {
        let file_color = own.material.as_ref().and_then(|material| material.color);
        shape(own, own.color.or(file_color.filter(|_| appearance.color.is_none())))
    };
    Value::record([
        ("id", (body.id() as f64).into()),
        ("name", body.name().into()),
        ("kind", kind.into()),
        ("color", appearance.color.into()),
        ("opacity", appearance.opacity.into()),
        ("scale", appearance.scale.into()),
        ("shapes", Value::Vector(body.drawn_shapes().iter().filter_map(paint).collect())),
    ])
}

pub fn camera(camera: Camera) -> Value {
    Value::record([
        ("name", camera.name.as_str().into()),
        ("position", camera.pose.position.into()),
        ("rotation", camera.pose.rotation.into()),
        ("fov", camera.fov.into()),
    ])
}

fn shape(shape: &Shape, color: Option<[f64; 3]>) -> Option<Value> {
    let round = |radius: f64, height: f64| vec![("radius", radius.into()), ("height", height.into())];
    let (kind, measures) = match &shape.geometry {
        Geometry::Ball { radius } => ("ball", vec![("radius", (*radius).into())]),
        Geometry::Box { size } => ("box", vec![("size", (*size).into())]),
        Geometry::Capsule { radius, height } => ("capsule", round(*radius, *height)),
        Geometry::Cone { radius, height } => ("cone", round(*radius, *height)),
        Geometry::Cylinder { radius, height } => ("cylinder", round(*radius, *height)),
        Geometry::Plane => ("plane", Vec::new()),
        Geometry::Mesh(mesh) => (
            "mesh",
            vec![("vertices", mesh.vertices.concat().into()), ("triangles", mesh.triangles.concat().into())],
        ),
        _ => return None,
    };
    let common = [
        ("type", kind.into()),
        ("position", shape.pose.position.into()),
        ("rotation", shape.pose.rotation.into()),
        ("color", color.into()),
    ];
    Some(Value::record(common.into_iter().chain(measures)))
}
