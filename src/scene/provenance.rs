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

/// A thing's kind and id, as its handle holds them.
type ThingKey = (HandleKind, u64);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Provenance {
    origins: BTreeMap<ThingKey, Origin>,
    digest: u64,
}

fn hash((kind, id): ThingKey) -> u64 {
    FxBuildHasher.hash_one((u64::from(kind.0) + 1, id))
}

impl Provenance {
    pub fn record(&mut self, thing: ThingKey, origin: Origin) {
        if self.origins.insert(thing, origin).is_none() {
            self.digest = self.digest.wrapping_add(hash(thing));
        }
    }

    /// Tells whether two moments had the same things, without listing them.
    #[cfg(feature = "cli")]
    pub fn digest(&self) -> (usize, u64) {
        (self.origins.len(), self.digest)
    }

    pub fn origin(&self, thing: ThingKey) -> Option<&Origin> {
        self.origins.get(&thing)
    }

    pub fn forget(&mut self, thing: ThingKey) {
        if self.origins.remove(&thing).is_some() {
            self.digest = self.digest.wrapping_sub(hash(thing));
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (ThingKey, &Origin)> {
        self.origins.iter().map(|(thing, origin)| (*thing, origin))
    }
}
