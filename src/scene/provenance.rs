//! Which form made each thing, for errors that point at it and for reloads that remove it.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use crate::lang::source::Span;
use crate::lang::value::HandleKind;
use crate::schedule::Owner;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Origin {
    pub span: Span,
    pub owner: Owner,
    /// Whether it takes the place of a thing of its name, instead of being refused.
    pub replaces: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Provenance {
    origins: BTreeMap<(HandleKind, u64), Origin>,
    digest: u64,
}

fn hash(kind: HandleKind, id: u64) -> u64 {
    FxBuildHasher.hash_one((u64::from(kind.0) + 1, id))
}

impl Provenance {
    pub fn record(&mut self, kind: HandleKind, id: u64, birth: Origin) {
        if self.origins.insert((kind, id), birth).is_none() {
            self.digest = self.digest.wrapping_add(hash(kind, id));
        }
    }

    /// Tells whether two moments had the same things, without listing them.
    #[cfg(feature = "cli")]
    pub fn digest(&self) -> (usize, u64) {
        (self.origins.len(), self.digest)
    }

    pub fn birth(&self, kind: HandleKind, id: u64) -> Option<&Origin> {
        self.origins.get(&(kind, id))
    }

    pub fn forget(&mut self, kind: HandleKind, id: u64) {
        if self.origins.remove(&(kind, id)).is_some() {
            self.digest = self.digest.wrapping_sub(hash(kind, id));
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = ((HandleKind, u64), &Origin)> {
        self.origins.iter().map(|(thing, birth)| (*thing, birth))
    }

    pub fn owned_by(&self, is_chosen: impl Fn(Owner) -> bool) -> Vec<(HandleKind, u64)> {
        self.origins.iter().filter(|(_, birth)| is_chosen(birth.owner)).map(|(thing, _)| *thing).collect()
    }
}
