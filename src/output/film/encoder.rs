//! Packing frames into chunks, which `page/film/` reads.
//!
//! A chunk is any number of blocks, so chunks can be joined. A block is its length in four bytes, lowest
//! first, and then a zlib stream of a line of JSON, the [`BlockHeader`], its attachments, and the new rows of its tracks.

use std::io::Write;
use std::ops::Range;
use std::sync::Arc;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use glam::{DQuat, DVec3};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::attachments::Attachments;
use super::params::ParamTracker;
use super::series::Coding::{Fixed, Float, Rough};
use super::tracks::{TrackChanges, TrackDesc, TrackKey, Tracks};
use super::{BodyFrame, FilmFrame, FormRange, Geometry, Recorder, SoftFrame, digest, is_same_source};
use crate::lang::compile::short_names;
use crate::lang::source::{Source, Span};
use crate::output::sampler::Sampler;
use crate::output::spool::SlotCell;
use crate::physics::World;
use crate::runtime::{Cell, MotionRuntime};

/// A block ends at this many steps, so that predictors suit the motion, or numbers, so that memory is bounded.
const BLOCK_STEPS: u64 = 240;
const BLOCK_NUMBERS: usize = 1 << 21;

#[derive(Serialize)]
struct BlockHeader<'a> {
    /// Whether it needs no earlier block. It then replaces the frames from `first` on.
    fresh: bool,
    rate: u32,
    first: u64,
    last: u64,
    /// Those that earlier blocks lack.
    geometries: &'a [Geometry],
    images: Vec<serde_json::Value>,
    /// If they have changed.
    sources: Option<Vec<SourceText<'a>>>,
    #[serde(flatten)]
    changes: TrackChanges,
}

#[derive(Serialize)]
struct SourceText<'a> {
    name: &'a str,
    text: &'a str,
    digest: u32,
}

/// Makes a film of a run.
#[derive(Default)]
pub struct Encoder {
    segment: FilmSegment,
    blocks: Vec<u8>,
    numbers: usize,
    /// An export is passed on, so it has no absolute path, nor any string from the command line.
    is_for_export: bool,
}

/// Consecutive steps, whose blocks are each predicted from those before, as a video's are from a keyframe.
#[derive(Default)]
struct FilmSegment {
    capture: Recorder,
    sampler: Sampler,
    /// Those of the latest frame, each with its column.
    readings: Vec<(TrackDesc, f64)>,
    params: ParamTracker,
    tracks: Tracks,
    rate: u32,
    /// The steps of the block that is being filled.
    steps: Range<u64>,
    has_written: bool,
    geometries_written: usize,
    attachments: Attachments,
    sources: Vec<Arc<Source>>,
    has_new_sources: bool,
}

impl Encoder {
    pub fn for_export() -> Self {
        Self { is_for_export: true, ..Self::default() }
    }

    /// Adds the scene as it is now. If that is not one step after the last frame, there is a [cut](Self::cut).
    pub fn add(&mut self, runtime: &MotionRuntime) {
        let (step, rate) = (runtime.step_count(), runtime.rate());
        let mut earlier = std::mem::take(&mut self.segment.readings);
        if (step + 1, rate) != (self.segment.steps.end, self.segment.rate) {
            earlier.clear();
        }
        if (step, rate) != (self.segment.steps.end, self.segment.rate) {
            self.cut();
            (self.segment.rate, self.segment.steps) = (rate, step..step);
        }
        let frame = self.segment.capture.take(runtime);
        // A block has one version of the sources.
        if !self.segment.has_sources(&frame.sources) {
            self.end_block();
            self.segment.has_new_sources = true;
        }
        for param in self.segment.params.take(runtime, !self.is_for_export) {
            let (key, about) = (TrackKey::Param(param.name.clone()), TrackDesc::Param(param.clone()));
            self.segment.tracks.put(step, key, about, &[]);
        }
        self.segment.add_records(step, runtime, earlier);
        self.segment.add(frame, runtime);
        let FilmSegment { steps, tracks, .. } = &self.segment;
        if steps.end - steps.start >= BLOCK_STEPS || tracks.numbers >= BLOCK_NUMBERS {
            self.end_block();
        }
    }

    /// Makes the frames that follow need none that came before, so that a reader can start with them. One
    /// that has frames for those steps already drops them.
    pub fn cut(&mut self) {
        self.end_block();
        let FilmSegment { readings, rate, steps, .. } = std::mem::take(&mut self.segment);
        self.segment = FilmSegment { readings, rate, steps, ..FilmSegment::default() };
    }

    /// The frames added since the last chunk. It is empty if there are none.
    pub fn chunk(&mut self) -> Vec<u8> {
        self.end_block();
        std::mem::take(&mut self.blocks)
    }

    /// About how many bytes the next chunk has so far.
    pub fn bytes_waiting(&self) -> usize {
        self.blocks.len()
    }

    /// How many bytes of meshes and images have been written since the last cut, which must write them again.
    #[cfg_attr(not(feature = "viewer"), expect(dead_code, reason = "only the live viewer asks"))]
    pub fn bytes_attached(&self) -> usize {
        self.segment.attachments.bytes
    }

    /// About how many bytes of a page's memory all the frames take.
    pub fn bytes_unpacked(&self) -> usize {
        (self.numbers + self.segment.tracks.numbers).saturating_mul(size_of::<f32>())
    }

    fn end_block(&mut self) {
        if self.segment.steps.is_empty() {
            return;
        }
        self.numbers = self.numbers.saturating_add(self.segment.tracks.numbers);
        let block = self.segment.block(self.is_for_export).expect("writing to memory cannot fail");
        self.blocks.extend((block.len() as u32).to_le_bytes());
        self.blocks.extend(block);
    }
}

impl FilmSegment {
    fn has_sources(&self, sources: &[Arc<Source>]) -> bool {
        sources.len() == self.sources.len()
            && sources.iter().zip(&self.sources).all(|(new, old)| is_same_source(new, old))
    }

    fn add(&mut self, frame: FilmFrame, runtime: &MotionRuntime) {
        let FilmFrame { step, bodies, softs, joints, zones, media, cameras, plane, sources, running } = frame;
        bodies.into_iter().for_each(|body| self.add_body(step, body));
        for SoftFrame { desc, positions } in softs {
            let row: Vec<f64> = positions.iter().flat_map(|vertex| vertex.as_dvec3().to_array()).collect();
            let (key, about) = (TrackKey::Soft(desc.id, desc.piece), TrackDesc::Soft(desc));
            self.tracks.put(step, key, about, &[(Fixed, &row)]);
        }
        for joint in joints {
            self.tracks.put(step, TrackKey::Joint(joint.id), TrackDesc::Joint(joint), &[]);
        }
        for (name, shape) in zones {
            let about = TrackDesc::Zone { name: name.clone(), geometry: shape.geometry };
            let pose = pose(shape.at, shape.rotation, false);
            self.tracks.put(step, TrackKey::Zone(name), about, &[(Fixed, &pose)]);
        }
        for medium in media {
            self.tracks.put(step, TrackKey::Medium(medium.name.clone()), TrackDesc::Medium(medium), &[]);
        }
        for camera in cameras {
            // Fixed point is too coarse for the rotation of a long lens.
            let pose = pose(camera.position, camera.rotation, camera.has_jumped);
            let lens = [camera.fov, camera.focus.unwrap_or(0.0), camera.is_active.into()];
            let (key, about) = (TrackKey::Camera(camera.id), TrackDesc::Camera { name: camera.name });
            self.tracks.put(step, key, about, &[(Float, &pose), (Float, &lens)]);
        }
        if let Some(plane) = plane {
            self.tracks.put(step, TrackKey::Plane, TrackDesc::Plane(plane), &[]);
        }
        self.add_loads(step, runtime);
        self.add_forms(step, sources, &running);
        self.tracks.end_others(step);
        self.steps.end = step + 1;
    }

    fn add_body(&mut self, step: u64, body: BodyFrame) {
        let (color, scale) = (body.color.unwrap_or(DVec3::NEG_ONE), body.scale);
        let look = [color.x, color.y, color.z, body.opacity, scale.x, scale.y, scale.z];
        let pose = pose(body.position, body.rotation, body.has_jumped);
        let (key, about) = (TrackKey::Body(body.desc.id), TrackDesc::Body(body.desc));
        self.tracks.put(step, key, about, &[(Fixed, &pose), (Fixed, &look)]);
    }

    /// The loads of actions and actuators in the last step.
    fn add_loads(&mut self, step: u64, runtime: &MotionRuntime) {
        let (world, mut counts) = (runtime.own_world(), FxHashMap::<u64, usize>::default());
        runtime.each_applied_load(|load| {
            let body = world.serial(load.body);
            // From the body's origin to where the force acts, in the world's frame. A pure torque has none.
            let arm = load.point.map(|point| point - world.position(load.body));
            let count = counts.entry(body).or_default();
            *count += 1;
            let about = TrackDesc::Load { body, pointed: arm.is_some() };
            let [force, torque, arm] =
                [load.force, load.torque, arm.unwrap_or_default()].map(|vector| vector.to_array());
            let rows = [(Rough, &force[..]), (Rough, &torque), (Fixed, &arm)];
            self.tracks.put(step, TrackKey::Load(body, *count), about, &rows);
        });
    }

    fn add_forms(&mut self, step: u64, sources: Vec<Arc<Source>>, running: &[Span]) {
        self.sources = sources;
        for &span in running {
            let key = TrackKey::Form(span);
            let about = self.tracks.about(&key).cloned().or_else(|| {
                let source = self.sources.iter().find(|source| source.id == span.source)?;
                Some(TrackDesc::Form(FormRange::new(source, span)))
            });
            about.into_iter().for_each(|about| self.tracks.put(step, key.clone(), about, &[]));
        }
    }

    /// `earlier` are the readings of the frame that this one replaces.
    fn add_records(&mut self, step: u64, runtime: &MotionRuntime, earlier: Vec<(TrackDesc, f64)>) {
        // With none, the sampler would give the bodies' positions.
        if runtime.records().next().is_none() {
            // A `halt` at the start of a step stops the records after they have been read for this frame.
            for (index, (about, number)) in earlier.iter().enumerate() {
                self.tracks.put(step, TrackKey::LastReading(index), about.clone(), &[(Float, &[*number])]);
            }
            self.readings = earlier;
            return;
        }
        let (mut cells, mut columns) = (Vec::new(), None);
        self.sampler.sample(runtime, &mut cells);
        // The first is the time.
        for SlotCell(slot, cell) in cells.into_iter().skip(1) {
            let number = match cell {
                Cell::Number(number) => number,
                Cell::Bool(truth) => truth.into(),
                Cell::Empty | Cell::Text(_) => continue,
            };
            let about = self.tracks.about(&TrackKey::Column(slot)).cloned().or_else(|| {
                let columns = columns.get_or_insert_with(|| self.sampler.columns());
                let column = columns.iter().find(|column| column.slot == slot)?;
                Some(TrackDesc::Column { name: column.name.clone(), unit: column.unit() })
            });
            if let Some(about) = about {
                self.tracks.put(step, TrackKey::Column(slot), about.clone(), &[(Float, &[number])]);
                self.readings.push((about, number));
            }
            // A page keeps a column's value for every step, changed or not.
            self.tracks.numbers += 1;
        }
    }

    fn block(&mut self, is_for_export: bool) -> std::io::Result<Vec<u8>> {
        let (mut rows, geometries) = (Vec::new(), &self.capture.geometries);
        let short = short_names(self.sources.iter().map(|source| &*source.name).filter(|_| is_for_export));
        let texts = self.sources.iter();
        let texts = texts.map(|source| SourceText {
            name: short.get(&*source.name).map_or(&source.name, String::as_str),
            text: &source.text,
            digest: digest(source),
        });
        let images = self.attachments.write(&geometries[self.geometries_written..], &mut rows);
        // Vertices and images hardly compress, however long it takes.
        let compression = if rows.is_empty() { Compression::default() } else { Compression::fast() };
        let header = BlockHeader {
            images,
            fresh: !self.has_written,
            rate: self.rate,
            first: self.steps.start,
            last: self.steps.end - 1,
            geometries: &geometries[self.geometries_written..],
            sources: (self.has_new_sources || !self.has_written).then(|| texts.collect()),
            changes: self.tracks.write(self.steps.start, &mut rows),
        };
        let mut stream = ZlibEncoder::new(Vec::new(), compression);
        stream.write_all(&serde_json::to_vec(&header)?)?;
        stream.write_all(b"\n")?;
        stream.write_all(&rows)?;
        (self.has_written, self.has_new_sources) = (true, false);
        (self.geometries_written, self.steps.start) = (geometries.len(), self.steps.end);
        stream.finish()
    }
}

fn pose(at: DVec3, rotation: DQuat, has_jumped: bool) -> [f64; 8] {
    [at.x, at.y, at.z, rotation.x, rotation.y, rotation.z, rotation.w, has_jumped.into()]
}
