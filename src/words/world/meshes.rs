//! Meshes from files, with the files that they name and the points that they mark.

use std::collections::BTreeSet;

use super::shapes::{Checked, ShapeOptions, pay_for_parts};
use crate::physics::{
    BodySettings, Companions, MAX_DISTANCE, MeshError, MeshFile, MeshOptions, Role, UpAxis,
};
use crate::words::prelude::*;

/// The instructions that a triangle counts for if it is only drawn, and that a point counts for.
const WORK_PER_TRIANGLE: usize = 20;
const WORK_PER_POINT: usize = 500;

const UP_AXES: &[(&str, UpAxis)] = &[("x", UpAxis::X), ("y", UpAxis::Y), ("z", UpAxis::Z)];

words! { mesh }

/// The triangles of an OBJ, STL, glTF, GLB or Collada file, whose path is relative to the script, with their colours
/// and textures. It keeps its holes and hollows, so it can hold things. If it is not closed, its mass is spread over
/// its hull. Each named empty node becomes a named point of the body, such as "Mug/handle".
/// > (body "Bracket" (mesh "bracket.stl" :scale 0.001) :density 2700kg/m3)
/// > (expect-near (mass "Bracket") 28.8g 0.1g)
#[word(has_effects)]
fn mesh(cx: &mut Cx, call: &Args, file: Arg, reading: FileOptions, offset: ShapeOptions) -> Result<Checked> {
    let (FileOptions { scale, node, up, convex }, role) = (reading, offset.role()?);
    let name = cx.resolve_path(call, file)?;
    let options = MeshOptions { node, up, skip_materials: role == Role::Collision };
    let (mesh, warnings) = read_mesh(cx, &name, &options).map_err(|fault| file.blame(fault))?;
    if !warnings.is_empty() {
        let warning = file.error(format!("in this mesh, {}", warnings.join("; ")));
        cx.warn(call, warning.hint("the rest is read; correct the file, or export it without that"));
    }
    if role != Role::Visual {
        // A hull takes a few passes over the vertices, and no repair.
        pay_for_parts(cx.heap, mesh.triangle_count() / if convex { 4 } else { 1 })?;
    }
    offset.finish(Shape::of_file(&mesh, scale, role, convex, offset.at, offset.rotation))
}

/// What is read of a mesh file, and how it collides.
#[derive(Options)]
struct FileOptions {
    /// A factor, or one for each axis: 0.001 for a file in millimetres. A negative one mirrors it. By default 1.
    #[arg(RATIO, factors(arg), or = DVec3::ONE)]
    scale: DVec3,
    /// The name of the one node, mesh or group to read. It stays where the file has it. By default all are read.
    node: Option<String>,
    /// The file's axis that points up: `:x`, `:y` or `:z`. By default a Collada file's own, and otherwise `:y`.
    #[arg(arg.choice(heap, UP_AXES))]
    up: Option<UpAxis>,
    /// Whether it collides as its convex hull, which is much quicker. By default `false`.
    #[arg(or = false)]
    convex: bool,
}

/// Reads the mesh file of this resolved name, and gives a warning for each thing that is left out. A fault has no place.
pub fn read_mesh(cx: &mut Cx, name: &str, options: &MeshOptions) -> Result<(MeshFile, Vec<String>)> {
    let (bytes, memory) = (cx.file_bytes(name)?, cx.heap.meter.limits.memory);
    cx.heap.meter.charge(bytes.len())?;
    let (mesh, warnings) = MeshFile::read(name, &bytes, options, memory, cx).map_err(unreadable)?;
    cx.files.accept(name, &bytes);
    cx.heap.meter.charge(WORK_PER_TRIANGLE * mesh.triangle_count())?;
    Ok((mesh, warnings))
}

/// The same mesh, with the image of this resolved name on all of it.
pub fn with_texture(cx: &mut Cx, mesh: &MeshFile, name: &str) -> Result<MeshFile> {
    let bytes = cx.file_bytes(name)?;
    cx.heap.meter.charge(bytes.len() / 8 + WORK_PER_TRIANGLE * mesh.triangle_count())?;
    let textured = mesh.with_texture(bytes.clone());
    let textured = textured.map_err(|cause| Fault::new(format!("the texture `{name}` {cause}")))?;
    cx.files.accept(name, &bytes);
    Ok(textured)
}

fn unreadable(MeshError { reason, hint }: MeshError) -> Fault {
    Fault::new(format!("this mesh cannot be read: {reason}")).hint(hint)
}

impl Companions for Cx<'_> {
    fn read(&mut self, from: &str, path: &str) -> Result<(String, Arc<[u8]>), String> {
        let name = self.files.resolve(from, path);
        let bytes =
            self.file_bytes(&name).and_then(|bytes| self.heap.meter.charge(bytes.len() / 8).map(|()| bytes));
        bytes.map(|bytes| (name, bytes)).map_err(|fault| fault.message.clone())
    }

    fn accept(&mut self, name: &str, bytes: &[u8]) {
        self.files.accept(name, bytes);
    }
}

/// Warns if a body that has no colour is drawn without a mesh's own. A replay does not, since it reads no file that
/// could be put right.
pub fn check_materials(cx: &mut Cx, call: &Args, shapes: &[Shape], settings: &BodySettings) {
    if settings.appearance.color.is_none()
        && let Some(cause) = shapes.iter().find_map(Shape::lost_materials)
        && !cx.files.is_replay()
    {
        let warning = Fault::new(format!("a mesh is drawn without its materials: {cause}"));
        cx.warn(call, warning.hint("put its `.mtl` file beside it, or give a `:color`"));
    }
}

/// Makes a point for each named empty node of a new body's meshes. Of two with one name, the first counts.
pub fn add_points(cx: &mut Cx, call: &Args, handle: Value, shapes: &[Shape]) -> Result<()> {
    let Some(body) = cx.find_body(handle).filter(|_| cx.world.is_own()) else { return Ok(()) };
    let mut seen = BTreeSet::new();
    // A stray node, such as the target of a distant light, is no reason to refuse the body.
    let points =
        shapes.iter().flat_map(Shape::points).filter(|(_, at)| at.abs().max_element() <= MAX_DISTANCE);
    for (node, at) in points.filter(|(node, _)| seen.insert(*node)) {
        cx.heap.meter.charge(WORK_PER_POINT)?;
        let name = format!("{}/{node}", cx.world.name(body));
        cx.make(call, HandleKind::Point, &NewName { text: Some(name.clone()), arg: None }, |world| {
            world.own.add_point(&name, body, at).map(Thing::Point)
        })?;
    }
    Ok(())
}
