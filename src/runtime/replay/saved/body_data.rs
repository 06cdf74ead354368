//! Bodies' data in the portable part of a saved scene.

use crate::lang::value::Value as Inner;
use crate::runtime::Value;
use crate::runtime::prelude::*;

/// The entries of a body's map that are plain data. One that holds a function is left out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedData {
    body: String,
    value: Data,
}

/// An entry as it is in the heap, and as it is saved if it can be.
type HeldEntry = ((Inner, Inner), Option<(Value, Value)>);

impl MotionRuntime {
    pub(super) fn saved_data(&self) -> Vec<SavedData> {
        let saved = |(name, _): (&str, _)| {
            let entries = self.held_entries(self.find_body(name)?).into_iter().filter_map(|(_, saved)| saved);
            Some(SavedData { body: name.into(), value: Data(Value::Map(entries.collect())) })
        };
        self.heap.attachments().filter_map(saved).collect()
    }

    fn held_entries(&self, body: BodyId) -> Vec<HeldEntry> {
        let entries = self.heap.entries(self.data_of(body).unwrap_or_default()).into_iter().flatten();
        entries.map(|(key, value)| ((key, value), self.as_data(key).zip(self.as_data(value)))).collect()
    }

    /// Puts every body's data at its saved value, and gives the names of the bodies for which it could not.
    pub(super) fn correct_data(&mut self, saved: &[SavedData]) -> Vec<String> {
        let mut wanted: BTreeMap<String, &[(Value, Value)]> =
            self.heap.attachments().map(|(name, _)| (name.into(), &[][..])).collect();
        for SavedData { body, value } in saved {
            wanted.insert(body.clone(), if let Value::Map(entries) = &value.0 { entries } else { &[] });
        }
        wanted.retain(|name, entries| self.correct_data_of(name, entries).is_none());
        wanted.into_keys().collect()
    }

    fn correct_data_of(&mut self, name: &str, saved: &[(Value, Value)]) -> Option<()> {
        let body = self.find_body(name)?;
        let (held, mut items) = (self.data_of(body).unwrap_or_default(), Vec::new());
        for (key, value) in saved {
            // An entry that already matches is left alone, since saved data has only names in place of handles.
            let key = self.import(key).ok()?;
            let same =
                self.heap.get(held, key).ok()?.filter(|now| self.as_data(*now).as_ref() == Some(value));
            items.extend([key, same.map_or_else(|| self.import(value), Ok).ok()?]);
        }
        let unsaved = self.held_entries(body).into_iter().filter(|(_, saved)| saved.is_none());
        let (map, unsaved): (_, Vec<_>) = (self.heap.map(&items).ok()?, unsaved.collect());
        let data =
            unsaved.into_iter().try_fold(map, |map, ((key, value), _)| match self.heap.get(map, key)? {
                Some(_) => Ok(map),
                None => self.heap.assoc(map, key, value),
            });
        let data = data.ok()?;
        // In a host's world the programs have yet to start again, and may set the data as they do.
        if !self.scene.schedule().launches.is_empty() {
            self.scene.variables_mut().unclaimed_data.insert(body, data);
        }
        self.replace_data(body, name, data);
        Some(())
    }
}
