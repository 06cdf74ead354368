//! The triangles of a Collada `<geometry>`.

use std::rc::Rc;

use glam::{Vec2, Vec3};
use roxmltree::NodeId;
use rustc_hash::FxHashMap;

use super::xml::{Element, Ids, at, bounded, children, descend, floats, tag, text};
use crate::physics::mesh::Vertices;
use crate::physics::mesh::file::builder::{Builder, Piece, Vertex, VertexKey};
use crate::physics::mesh::file::polygon::{Topology, triangulate};
use crate::physics::mesh::file::{MeshError, srgb_to_linear};

/// In the order of a [`VertexKey`]'s indices.
const SEMANTICS: [&str; 4] = ["POSITION", "NORMAL", "TEXCOORD", "COLOR"];

/// Reads each array, `<source>` and `<vertices>` once, however many elements use it.
pub(super) struct Sources<'a, 'b> {
    ids: &'b Ids<'a>,
    arrays: FxHashMap<NodeId, Rc<[f32]>>,
    sources: FxHashMap<NodeId, Option<Source>>,
    vertices: FxHashMap<NodeId, [Option<Source>; 4]>,
}

#[derive(Clone)]
struct Source {
    numbers: Rc<[f32]>,
    offset: usize,
    stride: usize,
}

/// How a `<p>` gives each corner's attributes.
#[derive(Default)]
struct Inputs {
    /// For each of the [`SEMANTICS`], its source and the place of its index among a corner's.
    attributes: [Option<(Source, usize)>; 4],
    /// How many indices a corner has.
    width: usize,
}

/// Each piece, and the symbol of its material.
pub(super) fn read<'a>(
    geometry: Element<'a>,
    sources: &mut Sources<'a, '_>,
    builder: &mut Builder,
) -> Result<Vec<(&'a str, Vertices)>, MeshError> {
    let Some(mesh) = descend(geometry, &["mesh"]) else {
        builder.warn("its splines and other geometry with no <mesh> are left out");
        return Ok(Vec::new());
    };
    let (mut pieces, mut count) = (Vec::new(), 0);
    for element in mesh.children() {
        match tag(element) {
            "lines" | "linestrips" => builder.warn("its lines are left out"),
            "triangles" | "tristrips" | "trifans" | "polylist" | "polygons"
                if element.attribute("count") != Some("0") =>
            {
                let inputs = sources.inputs(element, builder.options.skip_materials)?;
                let piece = inputs.piece(element, &mut |more| {
                    count += more;
                    builder.check_room(count)
                })?;
                pieces.push((element.attribute("material").map_or("", bounded), piece));
            }
            _ => {}
        }
    }
    Ok(pieces)
}

impl<'a, 'b> Sources<'a, 'b> {
    pub fn new(ids: &'b Ids<'a>) -> Self {
        Self {
            ids,
            arrays: FxHashMap::default(),
            sources: FxHashMap::default(),
            vertices: FxHashMap::default(),
        }
    }

    /// Of several sets of texture coordinates or colours, the first is used.
    fn inputs(&mut self, element: Element<'a>, skip_materials: bool) -> Result<Inputs, MeshError> {
        let mut inputs = Inputs::default();
        for input in children(element, "input") {
            let offset = input.attribute("offset").unwrap_or("0").trim().parse::<u8>();
            let offset = usize::from(offset.map_err(|_| at(input, "has an offset that is not valid"))?);
            inputs.width = inputs.width.max(offset + 1);
            let mut sources = <[Option<Source>; 4]>::default();
            if input.attribute("semantic") == Some("VERTEX") {
                sources = self.vertices(self.ids.follow(input, "source", "vertices")?);
            } else {
                self.add_input(input, &mut sources);
            }
            for (attribute, source) in
                inputs.attributes.iter_mut().zip(sources).take(if skip_materials { 1 } else { 4 })
            {
                *attribute = attribute.take().or(source.map(|source| (source, offset)));
            }
        }
        if inputs.attributes[0].is_some() {
            Ok(inputs)
        } else {
            Err(at(element, "has faces with no positions"))
        }
    }

    fn vertices(&mut self, vertices: Element<'a>) -> [Option<Source>; 4] {
        if let Some(known) = self.vertices.get(&vertices.id()) {
            return known.clone();
        }
        let mut sources = Default::default();
        children(vertices, "input").for_each(|input| self.add_input(input, &mut sources));
        self.vertices.entry(vertices.id()).or_insert(sources).clone()
    }

    fn add_input(&mut self, input: Element<'a>, sources: &mut [Option<Source>; 4]) {
        let slot = SEMANTICS.iter().position(|semantic| input.attribute("semantic") == Some(semantic));
        let source = input.attribute("source").and_then(|source| self.ids.find("source", source));
        if let Some((slot, source)) = slot.filter(|&slot| sources[slot].is_none()).zip(source) {
            let read = self.sources.get(&source.id()).cloned().unwrap_or_else(|| self.source(source));
            self.sources.insert(source.id(), read.clone());
            sources[slot] = read;
        }
    }

    fn source(&mut self, source: Element<'a>) -> Option<Source> {
        let accessor = descend(source, &["technique_common", "accessor"]);
        let attribute = |name: &str| accessor?.attribute(name);
        let array = descend(source, &["float_array"])
            .or_else(|| self.ids.find("float_array", attribute("source")?))?;
        let numbers =
            self.arrays.entry(array.id()).or_insert_with(|| floats(array).map(|it| it as f32).collect());
        let whole = |name: &str| attribute(name)?.trim().parse::<u32>().ok().map(|number| number as usize);
        Some(Source {
            numbers: numbers.clone(),
            offset: whole("offset").unwrap_or(0),
            stride: whole("stride").unwrap_or(3),
        })
    }
}

impl Source {
    /// Padded with zeros.
    fn get(&self, index: u32) -> Option<Vec3> {
        let start = (index as usize).checked_mul(self.stride)?.checked_add(self.offset)?;
        let parts = self.numbers.get(start..)?.get(..self.stride.min(3))?;
        Some(Vec3::from_array(std::array::from_fn(|axis| parts.get(axis).copied().unwrap_or(0.0))))
    }
}

impl Inputs {
    /// `make_room` is told of triangles before they are read.
    fn piece(
        &self,
        element: Element,
        make_room: &mut dyn FnMut(usize) -> Result<(), MeshError>,
    ) -> Result<Vertices, MeshError> {
        let (mut piece, mut triangles) = (Piece::default(), Vec::new());
        let topology = match tag(element) {
            "triangles" => Some(Topology::List),
            "tristrips" => Some(Topology::Strip),
            "trifans" => Some(Topology::Fan),
            _ => None,
        };
        let vertex =
            |key: VertexKey| self.vertex(key).ok_or_else(|| at(element, "names a vertex that is not there"));
        let mut add = |corners: &[VertexKey], holes: &[usize]| -> Result<(), MeshError> {
            make_room(topology.unwrap_or(Topology::Fan).count(corners.len() + 2 * holes.len()))?;
            if let Some(topology) = topology {
                triangles.clear();
                triangles.extend(topology.triangles(corners.len()));
            } else {
                let positions = corners.iter().map(|&key| vertex(key).map(|vertex| vertex.position));
                triangulate(&positions.collect::<Result<Vec<_>, _>>()?, holes, &mut triangles);
                // Ear clipping can lose half of a twisted quadrilateral, which would open the mesh.
                if corners.len() == 4 && triangles.len() < 2 {
                    triangles = Topology::Fan.triangles(4).collect();
                }
            }
            triangles
                .iter()
                .try_for_each(|triangle| piece.add_triangle(triangle.map(|index| corners[index]), vertex))
        };
        if tag(element) == "polylist" {
            let corners =
                descend(element, &["p"]).map(|list| self.corners(list)).transpose()?.unwrap_or_default();
            let mut rest = &corners[..];
            for count in descend(element, &["vcount"]).map(indices).transpose()?.unwrap_or_default() {
                let polygon =
                    rest.split_off(..count as usize).ok_or_else(|| at(element, "has too few indices"))?;
                add(polygon, &[])?;
            }
            return Ok(piece.finish());
        }
        for list in children(element, "p") {
            add(&self.corners(list)?, &[])?;
        }
        for outlines in children(element, "ph") {
            let (mut corners, mut starts) = (Vec::new(), Vec::new());
            for outline in children(outlines, "p").take(1).chain(children(outlines, "h")) {
                let outline = self.corners(outline)?;
                if outline.len() >= 3 {
                    starts.push(corners.len());
                    corners.extend(outline);
                }
            }
            add(&corners, starts.get(1..).unwrap_or_default())?;
        }
        Ok(piece.finish())
    }

    fn corners(&self, list: Element) -> Result<Vec<VertexKey>, MeshError> {
        let key = |corner: &[u32]| {
            self.attributes
                .each_ref()
                .map(|attribute| attribute.as_ref().map_or(0, |(_, place)| corner[*place]))
        };
        Ok(indices(list)?.chunks_exact(self.width).map(key).collect())
    }

    /// Only its position must be there.
    fn vertex(&self, key: VertexKey) -> Option<Vertex> {
        let get = |slot: usize| self.attributes[slot].as_ref().map(|(source, _)| source.get(key[slot]));
        Some(Vertex {
            position: get(0)??,
            normal: get(1).map(Option::unwrap_or_default),
            uv: get(2).map(|uv| uv.map_or(Vec2::ZERO, |uv| Vec2::new(uv.x, 1.0 - uv.y))),
            color: get(3).map(|color| color.map_or(Vec3::ONE, srgb_to_linear)),
        })
    }
}

/// Some exporters write -1 for an attribute that a corner lacks.
fn indices(list: Element) -> Result<Vec<u32>, MeshError> {
    let index = |word: &str| if word == "-1" { Some(u32::MAX) } else { word.parse().ok() };
    let indices: Option<Vec<u32>> = text(list).split_ascii_whitespace().map(index).collect();
    indices.ok_or_else(|| at(list, "has an index that is not a whole number"))
}
