//! An index from each unnamed body to the actuators or sensors on it, which are removed with it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::physics::{BodyId, Key, SlotTable};

/// Pairs of a body and a slot of a table. A pair stays until its body goes, so the slot may hold another by then.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Carried(BTreeSet<(BodyId, u32)>);

impl Carried {
    pub fn note(&mut self, carrier: Option<BodyId>, (slot, _): Key) {
        self.0.extend(carrier.map(|body| (body, slot)));
    }

    /// Forgets a body, and gives what it carried.
    pub fn take<T>(
        &mut self,
        body: BodyId,
        table: &SlotTable<T>,
        carrier: impl Fn(&T) -> Option<BodyId>,
    ) -> Vec<Key> {
        let pairs = self.0.extract_if((body, 0)..=(body, u32::MAX), |_| true);
        let is_carried = |key: &Key| table.get(*key).is_some_and(|entry| carrier(&entry.item) == Some(body));
        pairs.filter_map(|(_, slot)| table.key_at(slot)).filter(is_carried).collect()
    }
}
