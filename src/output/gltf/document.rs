//! The parts of a glTF file, and its bytes.

use std::collections::BTreeMap;
use std::io::{self, Write};

use glam::{DVec3, Mat4};
use gltf_json::accessor::{ComponentType, GenericComponentType, Type};
use gltf_json::animation::{self, Channel, Interpolation, Property, Sampler};
use gltf_json::buffer::{Target, View};
use gltf_json::mesh::{Mode, Primitive, Semantic};
use gltf_json::validation::Checked::Valid;
use gltf_json::{Accessor, Animation, Buffer, Index, Material, Mesh, Node, Root, Scene, Skin};

use super::materials::Materials;
use super::surface::Surface;

/// The extension that animates what is no part of a node, such as a field of view.
const ANIMATION_POINTER: &str = "KHR_animation_pointer";

/// Times, each with a value.
pub type Keys<const N: usize> = Vec<(f32, [f32; N])>;

/// The colour is sRGB.
#[derive(Clone, Copy, PartialEq)]
pub struct Paint {
    pub color: DVec3,
    pub opacity: f64,
}

#[derive(Default)]
pub struct GltfBuilder {
    /// In seconds.
    length: f32,
    pub(super) root: Root,
    bytes: Vec<u8>,
    channels: Vec<Channel>,
    /// The channels of [`ANIMATION_POINTER`], which `gltf_json` cannot hold.
    pointers: Vec<serde_json::Value>,
    samplers: Vec<Sampler>,
    pub(super) materials: Materials,
}

impl GltfBuilder {
    /// For an animation of this length, in seconds.
    pub fn new(length: f64) -> Self {
        Self { length: length as f32, ..Self::default() }
    }

    pub fn node(&mut self, node: Node) -> Index<Node> {
        self.root.push(node)
    }

    pub fn camera(&mut self, camera: gltf_json::Camera) -> Index<gltf_json::Camera> {
        self.root.push(camera)
    }

    /// It has no material yet. A surface with no triangles gives none.
    pub fn primitive(&mut self, surface: &Surface) -> Option<Primitive> {
        if surface.triangles.is_empty() {
            return None;
        }
        let vertices = Some(Target::ArrayBuffer);
        let [positions, normals, colors] = [&surface.positions, &surface.normals, &surface.colors]
            .map(|vectors| vectors.iter().map(|vector| vector.to_array()).collect::<Vec<_>>());
        let mut attributes =
            BTreeMap::from([(Valid(Semantic::Positions), self.bounded(&positions, vertices))]);
        for (semantic, vectors) in [(Semantic::Normals, normals), (Semantic::Colors(0), colors)] {
            attributes
                .extend((!vectors.is_empty()).then(|| (Valid(semantic), self.floats(&vectors, vertices))));
        }
        if !surface.uvs.is_empty() {
            let uvs: Vec<_> = surface.uvs.iter().map(|uv| uv.to_array()).collect();
            attributes.insert(Valid(Semantic::TexCoords(0)), self.floats(&uvs, vertices));
        }
        if !surface.joints.is_empty() {
            let bytes = surface.joints.iter().flat_map(|&joint| [joint, 0, 0, 0]).flat_map(u16::to_le_bytes);
            let joints = self.accessor(bytes, ComponentType::U16, Type::Vec4, vertices);
            let weights = self.floats(&vec![[1.0, 0.0, 0.0, 0.0]; surface.joints.len()], vertices);
            attributes.extend([(Valid(Semantic::Joints(0)), joints), (Valid(Semantic::Weights(0)), weights)]);
        }
        let bytes = surface.triangles.as_flattened().iter().flat_map(|corner| corner.to_le_bytes());
        let indices =
            self.accessor(bytes, ComponentType::U32, Type::Scalar, Some(Target::ElementArrayBuffer));
        Some(Primitive {
            attributes,
            indices: Some(indices),
            material: None,
            mode: Valid(Mode::Triangles),
            targets: None,
            extensions: None,
            extras: Default::default(),
        })
    }

    pub fn mesh(&mut self, name: &str, primitive: Primitive, material: Index<Material>) -> Index<Mesh> {
        let (name, primitives) =
            (Some(name.into()), vec![Primitive { material: Some(material), ..primitive }]);
        self.root.push(Mesh { name, primitives, weights: None, extensions: None, extras: Default::default() })
    }

    /// Each matrix leads from the world to a joint at rest.
    pub fn skin(
        &mut self,
        parent: Index<Node>,
        joints: Vec<Index<Node>>,
        matrices: impl Iterator<Item = Mat4>,
    ) -> Index<Skin> {
        let matrices = self.floats(&matrices.map(|matrix| matrix.to_cols_array()).collect::<Vec<_>>(), None);
        self.root.push(Skin {
            joints,
            skeleton: Some(parent),
            inverse_bind_matrices: Some(matrices),
            name: None,
            extensions: None,
            extras: Default::default(),
        })
    }

    pub fn animate<const N: usize>(
        &mut self,
        node: Index<Node>,
        property: Property,
        interpolation: Interpolation,
        keys: Keys<N>,
    ) {
        let sampler = self.sampler(interpolation, keys);
        let target =
            animation::Target { node, path: Valid(property), extensions: None, extras: Default::default() };
        self.channels.push(Channel { sampler, target, extensions: None, extras: Default::default() });
    }

    /// Animates the number at a JSON pointer.
    pub fn animate_pointer(&mut self, pointer: String, interpolation: Interpolation, keys: Keys<1>) {
        let sampler = self.sampler(interpolation, keys);
        let extensions = serde_json::json!({ ANIMATION_POINTER: { "pointer": pointer } });
        let target = serde_json::json!({ "path": "pointer", "extensions": extensions });
        self.pointers.push(serde_json::json!({ "sampler": sampler, "target": target }));
    }

    fn sampler<const N: usize>(&mut self, interpolation: Interpolation, mut keys: Keys<N>) -> Index<Sampler> {
        // An animation has no length of its own: it ends at its latest key.
        if let Some(&(time, value)) = keys.last()
            && time < self.length
            && self.channels.is_empty()
        {
            keys.push((self.length, value));
        }
        let (times, values): (Vec<_>, Vec<_>) = keys.iter().map(|&(time, value)| ([time], value)).unzip();
        let (input, output, interpolation) =
            (self.bounded(&times, None), self.floats(&values, None), Valid(interpolation));
        let sampler = Sampler { input, output, interpolation, extensions: None, extras: Default::default() };
        Index::push(&mut self.samplers, sampler)
    }

    /// With their least and greatest values, which positions and times must give.
    fn bounded<const N: usize>(&mut self, items: &[[f32; N]], target: Option<Target>) -> Index<Accessor> {
        let bound = |pick: fn(f32, f32) -> f32| {
            let bound = items.iter().copied().reduce(|a, b| std::array::from_fn(|i| pick(a[i], b[i])));
            bound.map(|parts| parts.into_iter().collect())
        };
        let index = self.floats(items, target);
        let accessor = &mut self.root.accessors[index.value()];
        (accessor.min, accessor.max) = (bound(f32::min), bound(f32::max));
        index
    }

    fn floats<const N: usize>(&mut self, items: &[[f32; N]], target: Option<Target>) -> Index<Accessor> {
        let kind = match N {
            1 => Type::Scalar,
            2 => Type::Vec2,
            3 => Type::Vec3,
            4 => Type::Vec4,
            _ => Type::Mat4,
        };
        let bytes = items.as_flattened().iter().flat_map(|part| part.to_le_bytes());
        self.accessor(bytes, ComponentType::F32, kind, target)
    }

    /// Gives its length too. It is padded, so that the next is aligned.
    pub(super) fn view(
        &mut self,
        bytes: impl Iterator<Item = u8>,
        target: Option<Target>,
    ) -> (Index<View>, usize) {
        let start = self.bytes.len();
        self.bytes.extend(bytes);
        let length = self.bytes.len() - start;
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        let view = self.root.push(View {
            buffer: Index::new(0),
            byte_offset: Some(start.into()),
            byte_length: length.into(),
            byte_stride: None,
            target: target.map(Valid),
            name: None,
            extensions: None,
            extras: Default::default(),
        });
        (view, length)
    }

    fn accessor(
        &mut self,
        bytes: impl Iterator<Item = u8>,
        component: ComponentType,
        kind: Type,
        target: Option<Target>,
    ) -> Index<Accessor> {
        let (view, length) = self.view(bytes, target);
        self.root.push(Accessor {
            buffer_view: Some(view),
            byte_offset: None,
            count: (length / component.size() / kind.multiplicity()).into(),
            component_type: Valid(GenericComponentType(component)),
            type_: Valid(kind),
            normalized: false,
            min: None,
            max: None,
            sparse: None,
            name: None,
            extensions: None,
            extras: Default::default(),
        })
    }

    /// glTF allows no empty list, so what would be empty is left out.
    pub fn write(self, mut nodes: Vec<Index<Node>>, out: &mut dyn Write) -> io::Result<()> {
        let Self { mut root, bytes, channels, pointers, samplers, .. } = self;
        root.asset.generator = Some(concat!("Jounce ", env!("CARGO_PKG_VERSION")).into());
        if nodes.is_empty() {
            nodes.push(root.push(Node { name: Some("Empty".into()), ..Node::default() }));
        }
        root.scene =
            Some(root.push(Scene { nodes, name: None, extensions: None, extras: Default::default() }));
        if !samplers.is_empty() {
            let name = Some("Run".into());
            root.push(Animation { name, channels, samplers, extensions: None, extras: Default::default() });
        }
        if !bytes.is_empty() {
            let byte_length = bytes.len().into();
            root.push(Buffer {
                byte_length,
                uri: None,
                name: None,
                extensions: None,
                extras: Default::default(),
            });
        }
        let mut json = if pointers.is_empty() {
            root.to_vec()?
        } else {
            root.extensions_used.push(ANIMATION_POINTER.into());
            let mut root: serde_json::Value = serde_json::from_slice(&root.to_vec()?)?;
            let channels = &mut root["animations"][0]["channels"];
            *channels = channels.as_array().into_iter().flatten().cloned().chain(pointers).collect();
            serde_json::to_vec(&root)?
        };
        json.resize(json.len().next_multiple_of(4), b' ');

        let chunks = [(b"JSON", json), (b"BIN\0", bytes)];
        let chunks = chunks.iter().filter(|(_, chunk)| !chunk.is_empty());
        let word = |number: usize| {
            u32::try_from(number).map(u32::to_le_bytes).map_err(|_| io::ErrorKind::FileTooLarge)
        };
        let length = 12 + chunks.clone().map(|(_, chunk)| 8 + chunk.len()).sum::<usize>();
        out.write_all([*b"glTF", word(2)?, word(length)?].as_flattened())?;
        for (kind, chunk) in chunks {
            out.write_all([word(chunk.len())?, **kind].as_flattened())?;
            out.write_all(chunk)?;
        }
        Ok(())
    }
}
