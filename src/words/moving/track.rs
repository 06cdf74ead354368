//! The keys that a `tween`, a `move-to` or `keyframes` passes through.

use serde::{Deserialize, Serialize};

use crate::lang::heap::Opaque;
use crate::scene::movers::{Animatable, Property};
use crate::schedule::Tick;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TrackKey {
    pub at: Tick,
    pub value: Animatable,
    /// The index of the easing that leads to it.
    pub ease: usize,
}

/// The keys of one channel, in order of time. The first is at the track's start.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lane {
    /// `None` for a variable.
    pub property: Option<Property>,
    pub keys: Vec<TrackKey>,
}

impl Lane {
    /// The keys before and after a time, and how far it is between them. Past the end, both are the last.
    pub fn around(&self, time: Tick) -> (&TrackKey, &TrackKey, f64) {
        let next = self.keys.partition_point(|key| key.at <= time);
        let from = &self.keys[next.saturating_sub(1)];
        match self.keys.get(next) {
            Some(to) => (from, to, time.saturating_sub(from.at) as f64 / (to.at - from.at) as f64),
            None => (from, from, 0.0),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Track {
    pub lanes: Vec<Lane>,
    pub end: Tick,
}

impl Opaque for Track {
    fn noun(&self) -> &'static str {
        "a track"
    }

    fn show(&self) -> String {
        "(track)".into()
    }

    fn size(&self) -> usize {
        let keys = self.lanes.iter().flat_map(|lane| &lane.keys);
        keys.map(|key| size_of::<TrackKey>() + size_of_val(key.value.parts())).sum()
    }
}
