//! The garbage collector: incremental tri-colour mark and sweep, with snapshot-at-the-beginning marking.
//!
//! A cycle keeps whatever was reachable when it began, and allocates black while it runs. So the roots are
//! scanned only once, and the only write barrier is on a value that is overwritten, as in [`Heap::set_cell`].

use serde::{Deserialize, Serialize};

use super::Heap;
use super::object::{Object, referent};
use crate::lang::value::{Ref, Value};

/// While less than this is live, the heap grows by only a half between two cycles, and so stays in the processor's cache.
const MAX_CACHED: usize = 448 << 10;
/// How much the heap may always grow, unless the memory limit is near: while it is that small, and after.
const SMALL_GROWTH: usize = 128 << 10;
const LARGE_GROWTH: usize = 2 << 20;
/// The least that the heap grows between two cycles.
const MIN_GROWTH: usize = 4 << 10;
/// Work is counted in bytes traced. This much takes a few microseconds.
const MIN_WORK: usize = 16 << 10;
/// A heap of up to this many bytes is collected in one go, which takes about a tenth of a millisecond.
const MAX_SMALL: usize = 1 << 20;
/// In bytes. With a smaller one, rounding the pace up would lengthen each pause.
const PACE_UNIT: usize = 16;
/// The work of looking at one slot in the sweep.
const VISIT_WORK: usize = 8;
/// The further work of freeing its object.
const FREE_WORK: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GcProgress {
    Marking,
    /// Given once, before any sweeping.
    Marked,
    Sweeping,
    Done,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
enum GcPhase {
    #[default]
    Idle,
    Marking,
    Sweeping {
        /// Slots from here up have been swept. Going down leaves the lowest slots to be reused first.
        swept: usize,
    },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Collector {
    phase: GcPhase,
    /// For each slot. An object is marked if this equals `black`.
    colours: Vec<bool>,
    /// Flipping this unmarks every object at once.
    black: bool,
    /// The mark stack: marked objects whose children have not been traced.
    grey: Vec<Ref>,
    /// The bytes that were reachable when the last finished cycle began.
    live: usize,
    /// The bytes there were when this cycle began, less those freed since.
    surviving: usize,
    /// Garbage held outside the heap.
    pub pressure: usize,
    /// The bytes allocated since the collector last worked.
    debt: usize,
    /// The work to do for each [`PACE_UNIT`] of them.
    pace: usize,
}

impl Collector {
    #[inline]
    pub fn note_allocation(&mut self, at: Ref, size: usize) {
        self.colours[at.index()] = self.black;
        self.debt = self.debt.saturating_add(size);
    }

    /// For an object that grows in place, and so may be freed at more than the size that it was counted with.
    pub fn note_growth(&mut self, bytes: usize) {
        (self.surviving, self.debt) = (self.surviving + bytes, self.debt.saturating_add(bytes));
    }

    pub fn note_slot(&mut self) {
        self.colours.push(self.black);
    }

    #[inline(always)]
    pub fn mark(&mut self, value: &Value) {
        if self.phase == GcPhase::Marking
            && let Some(at) = referent(value)
        {
            self.shade(at);
        }
    }

    #[inline(always)]
    pub fn mark_object(&mut self, object: Option<Ref>) {
        if let (GcPhase::Marking, Some(at)) = (self.phase, object) {
            self.shade(at);
        }
    }

    /// Turns a white object grey. Any ref will do, however stale: objects are traced by what their slot holds now.
    #[inline]
    fn shade(&mut self, at: Ref) {
        if let Some(colour) = self.colours.get_mut(at.index())
            && *colour != self.black
        {
            *colour = self.black;
            self.grey.push(at);
        }
    }
}

impl Heap {
    /// Counts garbage that is held outside the heap but freed by a cycle, such as dead code.
    pub fn add_pressure(&mut self, bytes: usize) {
        self.collector.pressure = self.collector.pressure.saturating_add(bytes);
        self.collector.debt = self.collector.debt.saturating_add(bytes);
    }

    /// Whether it is time to begin a cycle: when the heap has grown enough, or is halfway to the limit.
    #[inline]
    pub fn wants_collection(&self) -> bool {
        let live = self.collector.live;
        let growth = if live < MAX_CACHED { SMALL_GROWTH.max(live / 2) } else { LARGE_GROWTH.max(live) };
        let threshold = live.saturating_add(growth).min(live.midpoint(self.meter.limits.memory));
        !self.is_collecting() && self.bytes() > threshold.max(live + MIN_GROWTH)
    }

    #[inline]
    pub fn is_collecting(&self) -> bool {
        self.collector.phase != GcPhase::Idle
    }

    /// Begins a cycle, after finishing any that is under way. The caller then marks every root.
    pub fn begin_collection(&mut self) {
        while self.is_collecting() {
            self.collect(usize::MAX);
        }
        // The cycle must end before the heap grows by a half, or by half of the room that is left.
        let room = self.meter.limits.memory.saturating_sub(self.bytes);
        let growth = (self.bytes.min(room) / 2).max(MIN_GROWTH);
        let max_work = self.bytes + self.objects.len() * VISIT_WORK;

        let collector = &mut self.collector;
        collector.phase = GcPhase::Marking;
        collector.black = !collector.black;
        collector.surviving = self.bytes;
        collector.pace = max_work.div_ceil(growth / PACE_UNIT);
        collector.pressure = 0;
        collector.debt = 0;
        self.attachments.roots().for_each(|map| collector.shade(map));
    }

    /// Keeps a value alive through this cycle. It may be stale, as in a dead register.
    #[inline(always)]
    pub fn mark(&mut self, root: Value) {
        self.collector.mark(&root);
    }

    /// Valid when `collect_some` has just given [`GcProgress::Marked`].
    pub fn is_marked(&self, at: Ref) -> bool {
        self.collector.colours.get(at.index()) == Some(&self.collector.black)
    }

    /// Whether a whole cycle is too short to be worth spreading.
    pub fn is_small(&self) -> bool {
        self.bytes.max(size_of_val(&*self.objects)) <= MAX_SMALL
    }

    /// Works in proportion to what has been allocated since the last call.
    pub fn collect_some(&mut self) -> GcProgress {
        let debt = std::mem::take(&mut self.collector.debt);
        self.collect((debt / PACE_UNIT).saturating_mul(self.collector.pace).max(MIN_WORK))
    }

    /// Finishes the marking, or the sweep.
    pub fn finish_phase(&mut self) -> GcProgress {
        self.collector.debt = 0;
        self.collect(usize::MAX)
    }

    fn collect(&mut self, work: usize) -> GcProgress {
        match self.collector.phase {
            GcPhase::Idle => GcProgress::Done,
            GcPhase::Marking => self.trace(work),
            GcPhase::Sweeping { swept } => self.sweep(swept, work),
        }
    }

    fn trace(&mut self, mut work: usize) -> GcProgress {
        while work > 0 {
            let Some(at) = self.collector.grey.pop() else {
                self.collector.phase = GcPhase::Sweeping { swept: self.objects.len() };
                self.recycler.prepare();
                let Collector { colours, black, .. } = &self.collector;
                self.attachments.retain_former(|name| colours[name.index()] == *black);
                return GcProgress::Marked;
            };
            let object = &self.objects[at.index()];
            object.trace(|child| self.collector.shade(child));
            if let Object::Str { .. } = object {
                self.collector.mark_object(self.attachments.former(at));
            }
            work = work.saturating_sub(object.size());
        }
        GcProgress::Marking
    }

    fn sweep(&mut self, mut swept: usize, work: usize) -> GcProgress {
        let (objects, colours) = (&mut self.objects[..swept], &self.collector.colours[..swept]);
        let (mut done, mut freed, mut free, black) = (0, 0, self.free, self.collector.black);
        for (object, colour) in objects.iter_mut().zip(colours).rev() {
            if done >= work {
                break;
            }
            (swept, done) = (swept - 1, done + VISIT_WORK);
            if *colour != black && !matches!(object, Object::Free { .. }) {
                let next = free.replace(Ref(swept as u32));
                let size = self.recycler.take_in(std::mem::replace(object, Object::Free { next }));
                (freed, done) = (freed + size, done + size.max(FREE_WORK));
            }
        }
        (self.free, self.bytes) = (free, self.bytes - freed);
        self.collector.surviving -= freed;
        if swept > 0 {
            self.collector.phase = GcPhase::Sweeping { swept };
            return GcProgress::Sweeping;
        }
        self.collector.phase = GcPhase::Idle;
        self.collector.live = self.collector.surviving;
        GcProgress::Done
    }
}
