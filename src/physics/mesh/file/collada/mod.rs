//! The scene of a Collada 1.4 or 1.5 file.

mod geometry;
mod material;
mod xml;

use std::collections::hash_map::Entry;

use glam::{DAffine3, DMat4, DQuat, DVec3};
use roxmltree::NodeId;
use rustc_hash::FxHashMap;

use self::geometry::Sources;
use self::material::Materials;
use self::xml::{Element, Ids, at, bounded, children, descend, floats, tag, text};
use super::builder::Builder;
use super::graph::{Graph, Node};
use super::{MeshError, UpAxis};

/// A geometry as a node uses it, which the graph counts as a mesh.
struct Instance<'a> {
    geometry: Element<'a>,
    /// The element that binds its materials.
    binding: Option<Element<'a>>,
    /// A skin's bind shape matrix.
    transform: DAffine3,
}

/// Gives the axis that the file says is up.
pub(super) fn read(bytes: &[u8], builder: &mut Builder) -> Result<UpAxis, MeshError> {
    let screened = xml::screened(bytes)?;
    let document = xml::parse(&screened)?;
    let (root, ids) = (document.root_element(), Ids::of(&document));
    if tag(root) != "COLLADA" {
        return Err("it is XML, but not Collada".into());
    }
    if descend(root, &["library_animations", "animation"]).is_some() {
        builder.warn("its animations are not played");
    }

    let (graph, instances) = graph(root, &ids, builder)?;
    let transforms = graph.flatten(DAffine3::from_scale(DVec3::splat(unit(root)?)), builder)?;
    let (mut sources, mut materials, mut known) =
        (Sources::new(&ids), Materials::new(&ids), FxHashMap::default());
    for (mut transforms, instance) in transforms.into_iter().zip(instances).filter(|(all, _)| !all.is_empty())
    {
        transforms.iter_mut().for_each(|transform| *transform *= instance.transform);
        let pieces = match known.entry(instance.geometry.id()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(geometry::read(instance.geometry, &mut sources, builder)?),
        };
        builder.spend_instances(pieces.len())?;
        let bindings =
            instance.binding.and_then(|binding| descend(binding, &["bind_material", "technique_common"]));
        let bindings = bindings.into_iter().flat_map(|bindings| children(bindings, "instance_material"));
        let targets: FxHashMap<&str, &str> = bindings
            .filter_map(|binding| binding.attribute("symbol").zip(binding.attribute("target").map(bounded)))
            .collect();
        for (symbol, piece) in pieces.iter() {
            let material = materials.get(targets.get(symbol).unwrap_or(symbol), builder);
            builder.add(piece, &material, &transforms)?;
        }
    }
    Ok(match descend(root, &["asset", "up_axis"]).map(text) {
        Some("X_UP") => UpAxis::X,
        Some("Z_UP") => UpAxis::Z,
        _ => UpAxis::Y,
    })
}

/// In metres.
fn unit(root: Element) -> Result<f64, MeshError> {
    let Some(unit) = descend(root, &["asset", "unit"]) else { return Ok(1.0) };
    let metres = unit.attribute("meter").unwrap_or("1").trim().replace(',', ".").parse().ok();
    metres
        .filter(|&metres: &f64| metres > 0.0 && metres.is_finite())
        .ok_or_else(|| at(unit, "has a unit that is no length"))
}

fn graph<'a>(
    root: Element<'a>,
    ids: &Ids<'a>,
    builder: &mut Builder,
) -> Result<(Graph<'a>, Vec<Instance<'a>>), MeshError> {
    let elements: Vec<Element> = root.descendants().filter(|element| tag(*element) == "node").collect();
    builder.spend_instances(elements.len())?;
    let indices: FxHashMap<NodeId, usize> = elements.iter().map(Element::id).zip(0..).collect();
    let (mut nodes, mut instances, mut skins) = (Vec::new(), Vec::new(), FxHashMap::default());
    for &element in &elements {
        let is_empty = element.attribute("type") != Some("JOINT");
        let mut node = Node {
            name: name(element),
            transform: DAffine3::IDENTITY,
            meshes: Vec::new(),
            children: Vec::new(),
            is_empty,
        };
        for child in element.children() {
            node.is_empty &= !tag(child).starts_with("instance_");
            let (geometry, transform) = match tag(child) {
                "instance_geometry" => (ids.follow(child, "url", "geometry")?, DAffine3::IDENTITY),
                "instance_controller" => {
                    builder.warn("its skins and morphs are rigid, in the pose in which they were bound");
                    match skins.entry(child.attribute("url")) {
                        Entry::Occupied(known) => *known.get(),
                        Entry::Vacant(new) => {
                            *new.insert(controlled(ids.follow(child, "url", "controller")?, ids)?)
                        }
                    }
                }
                other => {
                    match other {
                        "node" => node.children.push(indices[&child.id()]),
                        "instance_node" => {
                            node.children.extend(indices.get(&ids.follow(child, "url", "node")?.id()))
                        }
                        _ => node.transform *= transform(child)?,
                    }
                    continue;
                }
            };
            node.meshes.push(instances.len());
            instances.push(Instance { geometry, binding: Some(child), transform });
        }
        nodes.push(node);
    }
    if instances.is_empty() {
        let geometries =
            children(root, "library_geometries").flat_map(|library| children(library, "geometry"));
        instances.extend(geometries.map(|geometry| Instance {
            geometry,
            binding: None,
            transform: DAffine3::IDENTITY,
        }));
    }
    let named = descend(root, &["scene", "instance_visual_scene"])
        .and_then(|scene| ids.find("visual_scene", scene.attribute("url")?));
    let scene = named.or_else(|| descend(root, &["library_visual_scenes", "visual_scene"]));
    let roots =
        scene.into_iter().flat_map(|scene| children(scene, "node")).map(|node| indices[&node.id()]).collect();
    let mesh_names = instances.iter().map(|instance| name(instance.geometry)).collect();
    Ok((Graph { nodes, roots, mesh_names }, instances))
}

fn name(element: Element<'_>) -> Option<&str> {
    element.attribute("name").or(element.attribute("id"))
}

/// The geometry under a skin, a morph, or a skin of a morph, and how it was placed when it was bound.
fn controlled<'a>(mut controller: Element<'a>, ids: &Ids<'a>) -> Result<(Element<'a>, DAffine3), MeshError> {
    let mut placement = DAffine3::IDENTITY;
    for _ in 0..2 {
        let Some(deformer) = descend(controller, &["skin"]).or_else(|| descend(controller, &["morph"]))
        else {
            break;
        };
        if let Some(matrix) = descend(deformer, &["bind_shape_matrix"]) {
            placement *= transform(matrix)?;
        }
        match deformer.attribute("source").and_then(|source| ids.find("geometry", source)) {
            Some(geometry) => return Ok((geometry, placement)),
            None => controller = ids.follow(deformer, "source", "controller")?,
        }
    }
    Err(at(controller, "has a controller of no geometry"))
}

/// The identity for an element that is no transform.
fn transform(element: Element) -> Result<DAffine3, MeshError> {
    fn numbers<const N: usize>(element: Element) -> Result<[f64; N], MeshError> {
        let finite: Vec<f64> = floats(element).take(N).filter(|number| number.is_finite()).collect();
        finite.try_into().map_err(|_| at(element, &format!("needs {N} numbers")))
    }
    Ok(match tag(element) {
        "matrix" | "bind_shape_matrix" => {
            DAffine3::from_mat4(DMat4::from_cols_array(&numbers(element)?).transpose())
        }
        "translate" => DAffine3::from_translation(numbers(element)?.into()),
        "scale" => DAffine3::from_scale(numbers(element)?.into()),
        "rotate" => {
            let [x, y, z, degrees] = numbers(element)?;
            let (sine, cosine) = libm::sincos(degrees.to_radians() / 2.0);
            let rotation = DVec3::new(x, y, z)
                .try_normalize()
                .map(|axis| DQuat::from_vec4((axis * sine).extend(cosine)));
            DAffine3::from_quat(rotation.unwrap_or_default())
        }
        "lookat" => {
            let numbers: [f64; 9] = numbers(element)?;
            let [eye, target, up] = [0, 3, 6].map(|start| DVec3::from_slice(&numbers[start..]));
            let back = (eye - target).normalize_or(DVec3::Z);
            let right = up.cross(back).normalize_or(back.any_orthonormal_vector());
            DAffine3::from_cols(right, back.cross(right), back, eye)
        }
        "skew" => return Err(at(element, "has a <skew>, which is not supported")),
        _ => DAffine3::IDENTITY,
    })
}
