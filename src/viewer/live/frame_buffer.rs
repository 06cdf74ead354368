//! A live film as the server keeps it, so that a tab can join at any time. Its past is bounded.

use std::collections::VecDeque;

use super::Message;
use super::protocol::Notice;
use crate::output::film::Encoder;
use crate::runtime::MotionRuntime;

/// The bytes of a stretch, packed here and unpacked in a page, at which the next begins.
const STRETCH_BYTES: usize = 8 << 20;
/// The same for the whole film, at which its oldest stretch is forgotten.
const FILM_BYTES: usize = 96 << 20;

#[derive(Default)]
pub struct FrameBuffer {
    encoder: Encoder,
    /// In the order of their first steps. Each replaces what the one before has from there on.
    stretches: VecDeque<Stretch>,
    /// The latest frame's step and rate.
    end: Option<(u64, u32)>,
    /// The encoder's count of unpacked bytes when it last gave a chunk.
    counted: usize,
    /// What tabs have yet to be sent; `None` until the film is on show.
    news: Option<Vec<Message>>,
}

/// Chunks that need no earlier one.
struct Stretch {
    first: u64,
    chunks: Vec<Message>,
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

    /// Packs the frames that are waiting, and has news kept from now on.
    pub(super) fn flush(&mut self) {
        self.pack();
        self.news.get_or_insert_default();
    }

    pub(super) fn take_news(&mut self) -> Vec<Message> {
        self.news.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// All that has been flushed, for a tab that has none of it.
    pub(super) fn whole(&self) -> impl Iterator<Item = Message> {
        let chunks = self.stretches.iter().flat_map(|stretch| stretch.chunks.iter().cloned());
        std::iter::once(Notice::Begin.message()).chain(chunks)
    }

    fn add(&mut self, runtime: &MotionRuntime) {
        let (step, unpacked) =
            (runtime.step_count(), self.encoder.bytes_unpacked().saturating_sub(self.counted));
        let has_room =
            |stretch: &Stretch| stretch.bytes + unpacked + self.encoder.bytes_waiting() < STRETCH_BYTES;
        if self.last().map(|last| last + 1) != Some(step) || !self.stretches.back().is_some_and(has_room) {
            self.begin_stretch(step);
        }
        self.encoder.add(runtime);
        self.end = Some((step, runtime.rate()));
    }

    fn begin_stretch(&mut self, first: u64) {
        self.pack();
        self.encoder.cut();
        if self.last().is_some_and(|last| first < last) {
            self.announce(Notice::Cut { step: first }.message());
        }
        self.stretches.retain(|stretch| stretch.first < first);
        self.stretches.push_back(Stretch { first, chunks: Vec::new(), bytes: 0 });
        while self.stretches.iter().map(|stretch| stretch.bytes).sum::<usize>() > FILM_BYTES {
            self.stretches.pop_front();
            self.announce(Notice::Forget { step: self.stretches[0].first }.message());
        }
    }

    fn pack(&mut self) {
        let chunk = self.encoder.chunk();
        if let Some(stretch) = self.stretches.back_mut().filter(|_| !chunk.is_empty()) {
            let before = std::mem::replace(&mut self.counted, self.encoder.bytes_unpacked());
            stretch.bytes += chunk.len() + self.counted.saturating_sub(before);
            let chunk = Message::Binary(chunk.into());
            stretch.chunks.push(chunk.clone());
            self.announce(chunk);
        }
    }

    fn announce(&mut self, message: Message) {
        if let Some(news) = &mut self.news {
            news.push(message);
        }
    }
}
