//! The numbers that bindings publish for a host's animation.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::BindingId;

/// By entity and then by parameter, each with the binding that wrote it last.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Channels(BTreeMap<String, BTreeMap<String, (f64, BindingId)>>);

impl Channels {
    pub fn get(&self, entity: &str, param: &str) -> Option<f64> {
        Some(self.0.get(entity)?.get(param)?.0)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str, f64)> {
        self.0.iter().flat_map(|(entity, params)| {
            params.iter().map(|(param, (value, _))| (&**entity, &**param, *value))
        })
    }

    pub fn write(&mut self, entity: &str, param: &str, value: f64, writer: BindingId) {
        match self.0.get_mut(entity).and_then(|params| params.get_mut(param)) {
            Some(channel) => *channel = (value, writer),
            None => _ = self.0.entry(entity.into()).or_default().insert(param.into(), (value, writer)),
        }
    }

    /// Takes a channel away, unless another binding writes it.
    pub(super) fn withdraw(&mut self, entity: &str, param: &str, writer: BindingId) {
        let Some(params) = self.0.get_mut(entity) else { return };
        if params.get(param).is_some_and(|(_, last)| *last == writer) {
            params.remove(param);
        }
        if params.is_empty() {
            self.0.remove(entity);
        }
    }
}
