//! glTF's buffers, views and accessors. An accessor's range is checked once, and its items are then read in place, so
//! that a count in the file allocates nothing.

use std::ops::Range;
use std::sync::Arc;

use glam::{DAffine3, DMat4, DVec4};
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::index;
use crate::physics::mesh::file::builder::Builder;
use crate::physics::mesh::file::companions::{data_of, percent_decoded};
use crate::physics::mesh::file::{MeshError, quoted};

/// Any bytes make a valid buffer, so only a name can show that a file is one.
const BUFFER_ENDINGS: [&str; 3] = [".bin", ".glbin", ".glbuf"];

pub(super) struct Buffers<'a> {
    root: &'a Json,
    /// A GLB's own.
    binary: Option<&'a [u8]>,
    loaded: FxHashMap<usize, Result<Arc<[u8]>, MeshError>>,
}

pub(super) struct Accessor {
    pub count: usize,
    /// Without them, every item is zero.
    items: Option<Items>,
    /// Increasing indices, and the items that replace those.
    sparse: Option<(Items, Items)>,
}

#[derive(Clone, Copy)]
struct Layout {
    /// OpenGL's number for the type of a component, and its size in bytes.
    component: (usize, usize),
    width: usize,
    is_normalized: bool,
}

/// They all lie within the buffer.
struct Items {
    buffer: Arc<[u8]>,
    start: usize,
    stride: usize,
    count: usize,
    layout: Layout,
}

impl<'a> Buffers<'a> {
    pub fn new(root: &'a Json, binary: Option<&'a [u8]>) -> Self {
        Self { root, binary, loaded: FxHashMap::default() }
    }

    /// `None` if no number is given.
    pub fn accessor(&mut self, number: &Json, builder: &mut Builder) -> Result<Option<Accessor>, MeshError> {
        if number.is_null() {
            return Ok(None);
        }
        let number = index(number).ok_or("it names an accessor that is not there")?;
        let (accessor, root) = (&self.root["accessors"][number], self.root);
        let invalid = || MeshError::from(format!("accessor {number} is missing or is not valid"));
        let width = ["SCALAR", "VEC2", "VEC3", "VEC4"].iter().position(|name| accessor["type"] == *name);
        let is_normalized = accessor["normalized"] == true;
        let layout = Layout {
            component: component(accessor).ok_or_else(invalid)?,
            width: 1 + width.ok_or_else(invalid)?,
            is_normalized,
        };
        let count = index(&accessor["count"]).ok_or_else(invalid)?;

        let mut items = |place: &Json, count: usize, layout: Layout| -> Result<Items, MeshError> {
            let (buffer, range) = self.view(&place["bufferView"], builder)?;
            let size = layout.component.1 * layout.width;
            let view = &root["bufferViews"][index(&place["bufferView"]).unwrap_or_default()];
            let stride = index(&view["byteStride"]).filter(|&stride| stride > 0).unwrap_or(size);
            let offset = index(&place["byteOffset"]).unwrap_or(0);
            let end = offset as u128
                + count.checked_sub(1).map_or(0, |last| last as u128 * stride as u128 + size as u128);
            if end > range.len() as u128 {
                return Err(past_end(number));
            }
            Ok(Items { buffer, start: range.start + offset, stride, count, layout })
        };
        let dense =
            (!accessor["bufferView"].is_null()).then(|| items(accessor, count, layout)).transpose()?;
        let sparse = match &accessor["sparse"] {
            Json::Null => None,
            sparse => {
                let count = index(&sparse["count"]).ok_or_else(invalid)?;
                let component = component(&sparse["indices"]).ok_or_else(invalid)?;
                let indices =
                    items(&sparse["indices"], count, Layout { component, width: 1, is_normalized: false })?;
                Some((indices, items(&sparse["values"], count, layout)?))
            }
        };
        Ok(Some(Accessor { count, items: dense, sparse }))
    }

    /// The first item of an accessor of 4×4 matrices, which are always floats.
    pub fn first_matrix(&mut self, number: usize, builder: &mut Builder) -> Result<DAffine3, MeshError> {
        let accessor = &self.root["accessors"][number];
        let (buffer, range) = self.view(&accessor["bufferView"], builder)?;
        let bytes = buffer[range].get(index(&accessor["byteOffset"]).unwrap_or(0)..).unwrap_or_default();
        let cells: &[[u8; 4]; 16] = bytes.as_chunks().0.first_chunk().ok_or_else(|| past_end(number))?;
        let cells = cells.map(|cell| f64::from(f32::from_le_bytes(cell)));
        Ok(DAffine3::from_mat4(DMat4::from_cols_array(&cells)))
    }

    /// A buffer, and a view's range within it.
    pub fn view(
        &mut self,
        number: &Json,
        builder: &mut Builder,
    ) -> Result<(Arc<[u8]>, Range<usize>), MeshError> {
        let number = index(number).ok_or("it names a buffer view that is not there")?;
        let (view, root, binary) = (&self.root["bufferViews"][number], self.root, self.binary);
        let (buffer, length) = index(&view["buffer"])
            .zip(index(&view["byteLength"]))
            .ok_or_else(|| format!("buffer view {number} is missing or is not valid"))?;
        let load = || match (root["buffers"][buffer]["uri"].as_str(), binary) {
            (Some(uri), _) => load(uri, builder),
            (None, Some(binary)) if buffer == 0 => Ok(binary.into()),
            (None, _) => Err(format!("buffer {buffer} has no data").into()),
        };
        let bytes = self.loaded.entry(buffer).or_insert_with(load).clone()?;
        let start = index(&view["byteOffset"]).unwrap_or(0);
        let end = start.checked_add(length).filter(|&end| end <= bytes.len());
        Ok((
            bytes,
            start..end.ok_or_else(|| format!("buffer view {number} reaches past the end of its buffer"))?,
        ))
    }
}

fn past_end(accessor: usize) -> MeshError {
    format!("accessor {accessor} reaches past the end of its data").into()
}

fn load(uri: &str, builder: &mut Builder) -> Result<Arc<[u8]>, MeshError> {
    if let Some(bytes) = data_of(uri) {
        return Ok(bytes?.into());
    }
    let (path, hint) =
        (percent_decoded(uri), "keep its `.bin` file beside it, or export it as one `.glb` file");
    if !BUFFER_ENDINGS.iter().any(|ending| path.to_ascii_lowercase().ends_with(ending)) {
        return Err(MeshError::new(format!("its buffer {} is not a `.bin` file", quoted(&path)), hint));
    }
    builder
        .files
        .read(builder.name, &path, |_, bytes| Ok(bytes.clone()))
        .map_err(|cause| MeshError::new(cause, hint))
}

fn component(owner: &Json) -> Option<(usize, usize)> {
    match index(&owner["componentType"])? {
        code @ (5120 | 5121) => Some((code, 1)),
        code @ (5122 | 5123) => Some((code, 2)),
        code @ (5125 | 5126) => Some((code, 4)),
        _ => None,
    }
}

impl Accessor {
    /// The item at an index below `count`, padded with zeros.
    pub fn get(&self, index: usize) -> DVec4 {
        if let Some((indices, values)) = &self.sparse {
            let (mut low, mut high) = (0, indices.count);
            while low < high {
                let middle = low.midpoint(high);
                match (indices.get(middle).x as usize).cmp(&index) {
                    std::cmp::Ordering::Less => low = middle + 1,
                    std::cmp::Ordering::Equal => return values.get(middle),
                    std::cmp::Ordering::Greater => high = middle,
                }
            }
        }
        self.items.as_ref().map_or(DVec4::ZERO, |items| items.get(index))
    }
}

impl Items {
    fn get(&self, index: usize) -> DVec4 {
        let Layout { component: (code, size), width, is_normalized } = self.layout;
        let bytes = &self.buffer[self.start + index * self.stride..][..size * width];
        let mut item = DVec4::ZERO;
        for (axis, bytes) in bytes.chunks_exact(size).enumerate() {
            let bits = bytes.iter().rfold(0, |bits, &byte| (bits << 8) | u32::from(byte));
            let (number, greatest) = match code {
                5120 => (f64::from(bits as i8), 127.0),
                5121 => (f64::from(bits), 255.0),
                5122 => (f64::from(bits as i16), 32_767.0),
                5123 => (f64::from(bits), 65_535.0),
                5125 => (f64::from(bits), 0.0),
                _ => (f64::from(f32::from_bits(bits)), 0.0),
            };
            item[axis] = if is_normalized && greatest > 0.0 { (number / greatest).max(-1.0) } else { number };
        }
        item
    }
}
