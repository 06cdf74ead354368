//! The meshes and nodes of a glTF 2.0 file, as JSON or as GLB.
//!
//! The JSON is indexed as it stands, and whatever is missing reads as `null`. So a mistake in a part that is not drawn
//! refuses nothing, and every index and offset that is used is checked where it is used.

mod accessor;
mod material;
mod skin;

use glam::{DAffine3, DMat4, DQuat, DVec3, Vec4Swizzles};
use rustc_hash::FxHashSet;
use serde_json::Value as Json;

use self::accessor::Buffers;
use self::material::Materials;
use self::skin::Skeleton;
use super::builder::{Builder, Piece, Vertex, VertexKey};
use super::graph::{Graph, Node};
use super::polygon::Topology;
use super::{MeshError, quoted};
use crate::encoding::decode_lossy;

/// A value takes some 100 bytes once parsed, for as few as 2 of text.
const MAX_VALUES: usize = 4_000_000;
/// The starts of the names of extensions that a file may require: those that are read, and those that bear only on
/// shading.
const HARMLESS: [&str; 7] = [
    "KHR_mesh_quantization",
    "EXT_mesh_gpu_instancing",
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "KHR_lights_",
    "KHR_technique",
];

pub(super) fn read(bytes: &[u8], builder: &mut Builder) -> Result<(), MeshError> {
    let (text, binary) = chunks(bytes)?;
    let (text, _) = decode_lossy(text);
    if text.bytes().filter(|byte| b",[{".contains(byte)).count() > MAX_VALUES {
        return Err(format!("its JSON has more than {MAX_VALUES} values").into());
    }
    let root: Json = serde_json::from_str(text.trim_end_matches('\0'))
        .map_err(|error| format!("its JSON is broken: {error}"))?;
    check_support(&root)?;
    if !items(&root["animations"]).is_empty() {
        builder.warn("its animations are not played");
    }

    let (mut buffers, mut materials) = (Buffers::new(&root, binary), Materials::new(&root));
    let (graph, meshes) = graph(&root)?;
    let skeleton = Skeleton::of(&graph.nodes);
    for (transforms, Placed { mesh, node }) in
        graph.flatten(DAffine3::IDENTITY, builder)?.into_iter().zip(meshes)
    {
        if transforms.is_empty() {
            continue;
        }
        let skin = index(&node["skin"]).map_or(&Json::Null, |skin| &root["skins"][skin]);
        let transforms = skeleton.place(skin, &mut buffers, builder)?.map_or(transforms, |place| vec![place]);
        let transforms = with_instances(transforms, node, &mut buffers, builder)?;
        for primitive in items(&root["meshes"][mesh]["primitives"]) {
            add_primitive(primitive, &transforms, &mut buffers, &mut materials, builder)?;
        }
    }
    Ok(())
}

/// The JSON, and a GLB's binary chunk.
fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), MeshError> {
    fn chunk(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
        bytes.get(8..)?.split_at_checked(u32::from_le_bytes(*bytes.first_chunk()?) as usize)
    }
    match bytes {
        [b'g', b'l', b'T', b'F', 1, ..] => Err(old_version()),
        [b'g', b'l', b'T', b'F', ..] => {
            let (json, rest) = bytes.get(12..).and_then(chunk).ok_or("it ends too soon")?;
            match rest.get(4..8) {
                Some(b"BIN\0") => Ok((json, Some(chunk(rest).ok_or("it ends too soon")?.0))),
                _ => Ok((json, None)),
            }
        }
        _ => Ok((bytes, None)),
    }
}

fn old_version() -> MeshError {
    MeshError::new("it is not in version 2 of glTF", "export it as glTF 2.0")
}

fn check_support(root: &Json) -> Result<(), MeshError> {
    if !root["asset"]["version"].as_str().is_some_and(|version| version.starts_with('2')) {
        return Err(old_version());
    }
    let mut required = items(&root["extensionsRequired"]).iter().filter_map(Json::as_str);
    match required.find(|name| !HARMLESS.iter().any(|start| name.starts_with(start))) {
        None => Ok(()),
        Some("KHR_draco_mesh_compression") => {
            Err(MeshError::new("it is compressed with Draco", "export it without compression"))
        }
        Some("EXT_meshopt_compression" | "KHR_meshopt_compression") => {
            Err(MeshError::new("it is compressed with meshopt", "export it without compression"))
        }
        Some(name) => {
            Err(MeshError::new(format!("it needs the extension {}", quoted(name)), "export it without that"))
        }
    }
}

/// What the graph counts as a mesh: one of the file's, alone or with a node that has a skin or instances.
struct Placed<'a> {
    mesh: usize,
    node: &'a Json,
}

fn graph(root: &Json) -> Result<(Graph<'_>, Vec<Placed<'_>>), MeshError> {
    let (all, mesh_count) = (items(&root["nodes"]), items(&root["meshes"]).len());
    let node_indices = |list: &Json| -> Result<Vec<usize>, MeshError> {
        let valid = |item| index(item).filter(|&node| node < all.len());
        Ok(items(list).iter().map(valid).collect::<Option<_>>().ok_or("it names a node that is not there")?)
    };
    let bones: FxHashSet<usize> =
        items(&root["skins"]).iter().flat_map(|skin| items(&skin["joints"])).filter_map(index).collect();
    let mut meshes: Vec<_> = (0..mesh_count).map(|mesh| Placed { mesh, node: &Json::Null }).collect();
    let mut nodes = Vec::new();
    for (number, node) in all.iter().enumerate() {
        let mut mesh = index(&node["mesh"]).filter(|&mesh| mesh < mesh_count);
        if mesh.is_none() && !node["mesh"].is_null() {
            return Err(format!("node {number} names a mesh that is not there").into());
        }
        let is_empty = mesh.is_none()
            && node["camera"].is_null()
            && node["extensions"]["KHR_lights_punctual"].is_null()
            && !bones.contains(&number);
        if let Some(own) = mesh.filter(|_| !instancing(node).is_null() || !node["skin"].is_null()) {
            mesh = Some(meshes.len());
            meshes.push(Placed { mesh: own, node });
        }
        let transform =
            transform(node).ok_or_else(|| format!("node {number} has a transform that is not valid"))?;
        let (name, children) = (node["name"].as_str(), node_indices(&node["children"])?);
        nodes.push(Node { name, transform, meshes: mesh.into_iter().collect(), children, is_empty });
    }
    let roots = match &root["scenes"][index(&root["scene"]).unwrap_or(0)] {
        Json::Null => {
            let children: FxHashSet<usize> = nodes.iter().flat_map(|node| &node.children).copied().collect();
            (0..nodes.len()).filter(|node| !children.contains(node)).collect()
        }
        scene => node_indices(&scene["nodes"])?,
    };
    let mesh_names = meshes.iter().map(|placed| root["meshes"][placed.mesh]["name"].as_str()).collect();
    Ok((Graph { nodes, roots, mesh_names }, meshes))
}

fn transform(node: &Json) -> Option<DAffine3> {
    if !node["matrix"].is_null() {
        return numbers(&node["matrix"], [0.0; 16])
            .map(|cells| DAffine3::from_mat4(DMat4::from_cols_array(&cells)));
    }
    let (scale, translation) = (numbers(&node["scale"], [1.0; 3])?, numbers(&node["translation"], [0.0; 3])?);
    let rotation = DQuat::from_array(numbers(&node["rotation"], [0.0, 0.0, 0.0, 1.0])?).normalize();
    Some(DAffine3::from_scale_rotation_translation(scale.into(), rotation, translation.into()))
        .filter(DAffine3::is_finite)
}

fn instancing(node: &Json) -> &Json {
    &node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]
}

/// A node's transforms, each followed by those of its instances, if it has any.
fn with_instances(
    transforms: Vec<DAffine3>,
    node: &Json,
    buffers: &mut Buffers,
    builder: &mut Builder,
) -> Result<Vec<DAffine3>, MeshError> {
    let mut attribute = |name: &str| buffers.accessor(&instancing(node)[name], builder);
    let [scale, rotation, translation] =
        [attribute("SCALE")?, attribute("ROTATION")?, attribute("TRANSLATION")?];
    let Some(count) = [&scale, &rotation, &translation].into_iter().flatten().map(|part| part.count).min()
    else {
        return Ok(transforms);
    };
    builder.spend_instances(count.saturating_mul(transforms.len()))?;
    let mut all = Vec::new();
    for instance in 0..count {
        let own = DAffine3::from_scale_rotation_translation(
            scale.as_ref().map_or(DVec3::ONE, |scale| scale.get(instance).xyz()),
            rotation
                .as_ref()
                .map_or(DQuat::IDENTITY, |turn| DQuat::from_vec4(turn.get(instance)).normalize()),
            translation.as_ref().map_or(DVec3::ZERO, |translation| translation.get(instance).xyz()),
        );
        all.extend(transforms.iter().map(|parent| *parent * own));
    }
    Ok(all)
}

fn add_primitive(
    primitive: &Json,
    transforms: &[DAffine3],
    buffers: &mut Buffers,
    materials: &mut Materials,
    builder: &mut Builder,
) -> Result<(), MeshError> {
    builder.spend_instances(1)?;
    let topology = match index(&primitive["mode"]).unwrap_or(4) {
        4 => Topology::List,
        5 => Topology::Strip,
        6 => Topology::Fan,
        _ => {
            builder.warn("its points and lines are left out");
            return Ok(());
        }
    };
    let attributes = &primitive["attributes"];
    if !attributes["JOINTS_0"].is_null() {
        builder.warn("its skin is rigid, in the pose in which it was bound");
    }
    if !items(&primitive["targets"]).is_empty() {
        builder.warn("its morph targets are left out");
    }
    let material = materials.get(&primitive["material"], buffers, builder);
    let is_drawn = !builder.options.skip_materials;
    let mut accessor = |number: &Json| buffers.accessor(number, builder);
    let Some(positions) = accessor(&attributes["POSITION"])? else { return Ok(()) };
    let (indices, normals) = (accessor(&primitive["indices"])?, accessor(&attributes["NORMAL"])?);
    let (mut colors, mut uvs) = (None, None);
    if is_drawn {
        colors = accessor(&attributes["COLOR_0"])?;
        uvs = accessor(&attributes[format!("TEXCOORD_{}", material.uv_set)])?;
    }

    let corners = indices.as_ref().unwrap_or(&positions).count;
    builder.check_room(topology.count(corners).saturating_mul(transforms.len().max(1)))?;
    let count = [&normals, &uvs, &colors]
        .into_iter()
        .flatten()
        .fold(positions.count, |least, it| least.min(it.count));
    let key = |corner: usize| {
        [indices.as_ref().map_or(corner as u32, |indices| indices.get(corner).x as u32), 0, 0, 0]
    };
    let vertex = |[index, ..]: VertexKey| {
        let index = Some(index as usize)
            .filter(|&index| index < count)
            .ok_or("it names a vertex that is not there")?;
        Ok(Vertex {
            position: positions.get(index).xyz().as_vec3(),
            normal: normals.as_ref().map(|normals| normals.get(index).xyz().as_vec3()),
            uv: uvs.as_ref().map(|uvs| material.uv_transform.transform_point2(uvs.get(index).xy()).as_vec2()),
            color: colors.as_ref().map(|colors| colors.get(index).xyz().as_vec3()),
        })
    };
    let mut piece = Piece::default();
    for triangle in topology.triangles(if transforms.is_empty() { 0 } else { corners }) {
        piece.add_triangle(triangle.map(key), vertex)?;
    }
    builder.add(&piece.finish(), &material.base, transforms)
}

fn items(list: &Json) -> &[Json] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// Some exporters write whole numbers as `1.0`.
fn index(number: &Json) -> Option<usize> {
    number
        .as_f64()
        .filter(|number| (0.0..=f64::from(u32::MAX)).contains(number) && number.fract() == 0.0)
        .map(|number| number as usize)
}

/// `None` if the list is there, but is not so many numbers.
fn numbers<const N: usize>(list: &Json, default: [f64; N]) -> Option<[f64; N]> {
    if list.is_null() {
        return Some(default);
    }
    items(list).iter().map(Json::as_f64).collect::<Option<Vec<_>>>()?.try_into().ok()
}
