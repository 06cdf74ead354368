//! What outlives a body: its name while the world's events about it are on their way, and its tags for as long as
//! anything holds a handle to it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::lang::heap::Heap;
use crate::lang::value::{Ref, Value};
use crate::physics::BodyId;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RemovedBodies {
    /// Those of this step and the last, each with its step, and with its name if it has had a handle.
    recent: BTreeMap<BodyId, (u64, Option<Ref>)>,
    /// Those of them that had tags.
    recent_by_name: BTreeMap<String, BodyId>,
    /// A weak table: an entry goes with the string that all the body's handles hold as their name.
    tags: BTreeMap<BodyId, (Ref, Vec<String>)>,
    tag_bytes: usize,
}

fn size_of_entry(tags: &[String]) -> usize {
    size_of::<(BodyId, Ref, Vec<String>)>() + size_of_val(tags) + tags.iter().map(String::len).sum::<usize>()
}

impl RemovedBodies {
    pub fn add(&mut self, body: BodyId, step: u64, name: Option<Ref>) {
        self.recent.insert(body, (step, name));
    }

    pub fn keep_tags(&mut self, heap: &mut Heap, body: BodyId, name: Ref, tags: Vec<String>) {
        if !tags.is_empty() {
            heap.add_pressure(size_of_entry(&tags));
            self.tag_bytes += size_of_entry(&tags);
            self.recent_by_name.insert(heap.str(name).into(), body);
            self.tags.insert(body, (name, tags));
        }
    }

    /// Whether one has been removed in this step or the last, and so perhaps since some test was read.
    pub fn are_any_recent(&self) -> bool {
        !self.recent.is_empty()
    }

    pub fn recent_name(&self, body: BodyId) -> Option<Ref> {
        self.recent.get(&body)?.1
    }

    /// The tags of the body that a handle with this name stands for.
    pub fn tags(&self, body: BodyId, name: Ref) -> &[String] {
        self.tags.get(&body).filter(|(held, _)| *held == name).map_or(&[], |(_, tags)| tags)
    }

    /// The tags of a recent one.
    pub fn tags_by_name(&self, name: &str) -> Option<&[String]> {
        self.tags.get(self.recent_by_name.get(name)?).map(|(_, tags)| &tags[..])
    }

    /// Call as a step begins. A zone reports a removal at the end of a step, and that is heard in the next.
    pub fn begin_step(&mut self, step: u64) {
        if self.are_any_recent() {
            self.recent.retain(|_, (removed_in, _)| *removed_in + 1 >= step);
            self.recent_by_name.retain(|_, body| self.recent.contains_key(body));
        }
    }

    /// Call when the collector has finished marking.
    pub(super) fn forget_unreachable(&mut self, heap: &Heap) {
        for (_, (_, tags)) in self.tags.extract_if(.., |_, (name, _)| !heap.is_marked(*name)) {
            self.tag_bytes -= size_of_entry(&tags);
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.tag_bytes + self.recent.len() * size_of::<(BodyId, u64, Option<Ref>)>()
    }

    pub(super) fn trace(&self, keep: &mut impl FnMut(Value)) {
        self.recent.values().filter_map(|(_, name)| name.map(Value::Str)).for_each(keep);
    }
}
