//! Which form made each thing.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::lang::source::Span;
use crate::lang::value::HandleKind;
use crate::schedule::Owner;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Birth {
    pub span: Span,
    pub owner: Owner,
    /// Whether it takes the place of a thing of its name, instead of being refused.
    pub replaces: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Made(BTreeMap<(HandleKind, u64), Birth>);

impl Made {
    pub fn record(&mut self, kind: HandleKind, id: u64, birth: Birth) {
        self.0.insert((kind, id), birth);
    }

    pub fn birth(&self, kind: HandleKind, id: u64) -> Option<&Birth> {
        self.0.get(&(kind, id))
    }

    pub fn forget(&mut self, kind: HandleKind, id: u64) {
        self.0.remove(&(kind, id));
    }

    pub fn iter(&self) -> impl Iterator<Item = ((HandleKind, u64), &Birth)> {
        self.0.iter().map(|(thing, birth)| (*thing, birth))
    }

    pub fn owned_by(&self, is_chosen: impl Fn(Owner) -> bool) -> Vec<(HandleKind, u64)> {
        self.0.iter().filter(|(_, birth)| is_chosen(birth.owner)).map(|(thing, _)| *thing).collect()
    }
}
