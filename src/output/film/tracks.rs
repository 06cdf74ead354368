//! Whatever is in a film is a track: a description, the steps for which it holds, and series of numbers.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::params::ParamDesc;
use super::series::{Coding, Series, varint};
use super::{BodyDesc, FormRange, JointDesc, JointKey, MediumDesc, SoftDesc};
use crate::lang::source::Span;
use crate::physics::ScenePlane;

/// A track's description takes about as much of a page's memory as this many numbers.
const WEIGHT: usize = 200;

/// Tells a thing from the others of its frame.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum TrackKey {
    Body(u64),
    Soft(u64, usize),
    Joint(JointKey),
    Zone(String),
    Medium(String),
    Camera(u64),
    Plane,
    /// A body, and which of its loads.
    Load(u64, usize),
    Form(Span),
    Column(usize),
    /// The reading of a record that has been stopped since it was taken.
    LastReading(usize),
    Param(String),
}

#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum TrackDesc {
    Body(Arc<BodyDesc>),
    Soft(SoftDesc),
    Joint(JointDesc),
    Zone { name: String, geometry: usize },
    Medium(MediumDesc),
    Camera { name: String },
    Plane(ScenePlane),
    Load { body: u64, pointed: bool },
    Form(FormRange),
    Column { name: String, unit: String },
    Param(Arc<ParamDesc>),
}

struct FilmTrack {
    about: TrackDesc,
    series: Vec<Series>,
    /// The last step in which it was there.
    seen: u64,
}

#[derive(Serialize)]
struct TrackStart {
    id: u64,
    step: u64,
    about: TrackDesc,
    series: Vec<(Coding, usize)>,
}

/// The tracks that have begun and ended since the last block.
#[derive(Default, Serialize)]
pub struct TrackChanges {
    begun: Vec<TrackStart>,
    /// Each with the first step that lacks it.
    ended: Vec<(u64, u64)>,
}

#[derive(Default)]
pub struct Tracks {
    /// The tracks that go on.
    ids: FxHashMap<TrackKey, u64>,
    /// Those, and the ended ones whose last rows have yet to be written.
    all: BTreeMap<u64, FilmTrack>,
    next_id: u64,
    changes: TrackChanges,
    /// How many numbers have been kept since the last block.
    pub numbers: usize,
}

impl Tracks {
    /// The description of a track that goes on.
    pub fn about(&self, key: &TrackKey) -> Option<&TrackDesc> {
        Some(&self.all[self.ids.get(key)?].about)
    }

    /// Notes that a thing is there in this step. If its description has changed, a new track begins.
    pub fn put(&mut self, step: u64, key: TrackKey, about: TrackDesc, rows: &[(Coding, &[f64])]) {
        let id = match self.ids.get(&key) {
            Some(id) if self.all[id].about == about => *id,
            _ => self.begin(step, key, about, rows),
        };
        let track = self.all.get_mut(&id).expect("a track stays until it has ended");
        track.seen = step;
        for (series, (_, row)) in track.series.iter_mut().zip(rows) {
            self.numbers += series.push(step, row);
        }
    }

    fn begin(&mut self, step: u64, key: TrackKey, about: TrackDesc, rows: &[(Coding, &[f64])]) -> u64 {
        let id = self.next_id;
        self.next_id += 1;
        self.numbers += WEIGHT;
        self.changes.ended.extend(self.ids.insert(key, id).map(|replaced| (replaced, step)));
        let layout: Vec<_> = rows.iter().map(|(coding, row)| (*coding, row.len())).collect();
        let series = layout.iter().map(|&(coding, width)| Series::new(coding, width)).collect();
        self.changes.begun.push(TrackStart { id, step, about: about.clone(), series: layout });
        self.all.insert(id, FilmTrack { about, series, seen: step });
        id
    }

    /// Ends the tracks of whatever has not been put in this step.
    pub fn end_others(&mut self, step: u64) {
        self.ids.retain(|_, id| {
            let goes_on = self.all[id].seen == step;
            self.changes.ended.extend((!goes_on).then_some((*id, step)));
            goes_on
        });
    }

    /// Writes each series that has new rows, after its track's id, as a difference from the last, and its index.
    pub fn write(&mut self, first: u64, out: &mut Vec<u8>) -> TrackChanges {
        let mut last_id = 0;
        for (&id, track) in &mut self.all {
            for (index, series) in
                (0..).zip(&mut track.series).filter(|(_, series)| series.has_unwritten_rows())
            {
                varint(id - std::mem::replace(&mut last_id, id), out);
                varint(index, out);
                series.write(first, out);
            }
        }
        self.changes.ended.sort_unstable();
        for (id, _) in &self.changes.ended {
            self.all.remove(id);
        }
        self.numbers = 0;
        std::mem::take(&mut self.changes)
    }
}
