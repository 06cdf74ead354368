//! A live film as the server keeps it, so that a tab can join at any time. Its past is bounded. A [`Replay`] films a
//! run again from time 0, with other sources or parameters and the same edits.

use std::collections::VecDeque;

use super::PageMessage;
use super::protocol::Notice;
use crate::output::film::Encoder;
use crate::runtime::{EditQueue, Error, MotionRuntime, Report};

/// The bytes of a segment, packed here and unpacked in a page, at which the next begins.
const MAX_SEGMENT_BYTES: usize = 8 << 20;
/// The same for the whole film, at which its oldest segment is forgotten.
const MAX_FILM_BYTES: usize = 96 << 20;
/// The latest so many reports of a replay are shown.
const MAX_REPORTS: usize = 1000;

#[derive(Default)]
pub struct FrameBuffer {
    encoder: Encoder,
    /// In the order of their first steps. Each replaces what the one before has from there on.
    segments: VecDeque<Segment>,
    /// The latest frame's step and rate.
    end: Option<(u64, u32)>,
    /// The encoder's count of unpacked bytes when it last gave a chunk.
    counted: usize,
    /// What tabs have yet to be sent; `None` until the film is on show.
    unsent_messages: Option<Vec<PageMessage>>,
}

/// Chunks that need no earlier one.
struct Segment {
    first: u64,
    chunks: Vec<PageMessage>,
    bytes: usize,
}

impl FrameBuffer {
    /// Ends the film at the scene's present. Steps that it has missed are run again in a copy.
    pub fn reach(&mut self, runtime: &MotionRuntime) {
        let missed = self.last().map_or(0, |last| last + 1)..runtime.step_count();
        if !missed.is_empty() {
            let mut copy = runtime.clone();
            if copy.seek(missed.start as f64 * runtime.dt()).is_ok() {
                self.add(&copy);
                // A seek would pass over the readings that a `halt` then stops.
                while copy.step_count() < missed.end {
                    copy.step();
                    self.add(&copy);
                }
            }
        }
        self.add(runtime);
    }

    /// A film has one rate.
    pub(super) fn can_reach(&self, runtime: &MotionRuntime) -> bool {
        self.end.is_none_or(|(_, rate)| rate == runtime.rate())
    }

    pub(super) fn last(&self) -> Option<u64> {
        self.end.map(|(step, _)| step)
    }

    /// Packs the frames that are waiting, and from now on queues what tabs must be sent.
    pub(super) fn flush(&mut self) {
        self.pack();
        self.unsent_messages.get_or_insert_default();
    }

    pub(super) fn take_unsent(&mut self) -> Vec<PageMessage> {
        self.unsent_messages.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// All that has been flushed, for a tab that has none of it.
    pub(super) fn whole(&self) -> impl Iterator<Item = PageMessage> {
        let chunks = self.segments.iter().flat_map(|segment| segment.chunks.iter().cloned());
        std::iter::once(Notice::Begin.message()).chain(chunks)
    }

    fn add(&mut self, runtime: &MotionRuntime) {
        let (step, unpacked) =
            (runtime.step_count(), self.encoder.bytes_unpacked().saturating_sub(self.counted));
        let room = MAX_SEGMENT_BYTES + self.encoder.bytes_attached();
        let has_room = |segment: &Segment| segment.bytes + unpacked + self.encoder.bytes_waiting() < room;
        if self.last().map(|last| last + 1) != Some(step) || !self.segments.back().is_some_and(has_room) {
            self.begin_segment(step);
        }
        self.encoder.add(runtime);
        self.end = Some((step, runtime.rate()));
    }

    fn begin_segment(&mut self, first: u64) {
        self.pack();
        self.encoder.cut();
        if self.last().is_some_and(|last| first < last) {
            self.announce(Notice::Cut { step: first }.message());
        }
        self.segments.retain(|segment| segment.first < first);
        self.segments.push_back(Segment { first, chunks: Vec::new(), bytes: 0 });
        while self.segments.iter().map(|segment| segment.bytes).sum::<usize>() > MAX_FILM_BYTES {
            self.segments.pop_front();
            self.announce(Notice::Forget { step: self.segments[0].first }.message());
        }
    }

    fn pack(&mut self) {
        let chunk = self.encoder.chunk();
        if let Some(segment) = self.segments.back_mut().filter(|_| !chunk.is_empty()) {
            let before = std::mem::replace(&mut self.counted, self.encoder.bytes_unpacked());
            segment.bytes += chunk.len() + self.counted.saturating_sub(before);
            let chunk = PageMessage::Binary(chunk.into());
            segment.chunks.push(chunk.clone());
            self.announce(chunk);
        }
    }

    fn announce(&mut self, message: PageMessage) {
        if let Some(unsent_messages) = &mut self.unsent_messages {
            unsent_messages.push(message);
        }
    }
}

/// A run that is not yet on show.
pub struct Replay {
    pub runtime: MotionRuntime,
    /// Those that are not yet due.
    pub edits: EditQueue,
    /// Each with its step.
    pub reports: VecDeque<(u64, Report)>,
    /// Whether the last step has halted.
    pub has_halted: bool,
    pub(super) buffer: FrameBuffer,
}

impl Replay {
    /// Makes the edits of time 0, and fails if a source among them does not load.
    pub fn new(mut runtime: MotionRuntime, mut edits: EditQueue) -> Result<Self, Error> {
        edits.redo_due(&mut runtime)?;
        let (report, reports) = (runtime.take_report(), VecDeque::new());
        runtime.take_finished();
        let mut replay = Self { runtime, edits, reports, has_halted: false, buffer: FrameBuffer::default() };
        replay.film(report);
        Ok(replay)
    }

    /// Steps up to a time, for as long as it `may_go_on`.
    pub fn run_to(&mut self, time: f64, may_go_on: impl Fn(&Self) -> bool) {
        while self.runtime.step_count() < self.runtime.nearest_step(time) && may_go_on(self) {
            let report = self.edits.step(&mut self.runtime);
            self.film(report);
        }
    }

    fn film(&mut self, report: Report) {
        self.buffer.reach(&self.runtime);
        self.has_halted = report.has_halted();
        if !(report.output().is_empty() && report.errors().is_empty() && report.warnings().is_empty()) {
            let is_full = self.reports.len() >= MAX_REPORTS;
            self.reports.pop_front_if(|(_, report)| is_full && report.errors().is_empty());
            if self.reports.len() < MAX_REPORTS {
                self.reports.push_back((self.runtime.step_count(), report));
            }
        }
    }
}
