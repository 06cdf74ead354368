//! The interned names of keywords and symbols. They are never freed, so the memory limit counts them all.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::hash::hash_text;
use crate::lang::value::Name;

/// Each name with the hash of its text. Clones share the table until one of them adds a name.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Interner(Arc<IndexMap<Arc<str>, u64, FxBuildHasher>>);

impl Interner {
    /// The bytes that a name takes besides its text.
    pub const OVERHEAD: usize = 80;

    pub fn find(&self, text: &str) -> Option<Name> {
        self.0.get_index_of(text).map(|index| Name(index as u32))
    }

    pub fn add(&mut self, text: &str) -> Name {
        let (index, _) = Arc::make_mut(&mut self.0).insert_full(text.into(), hash_text(text));
        Name(index as u32)
    }

    #[inline]
    pub fn text(&self, name: Name) -> &str {
        self.0.get_index(name.0 as usize).map_or("", |(text, _)| text)
    }

    #[inline]
    pub fn hash(&self, name: Name) -> u64 {
        self.0[name.0 as usize]
    }
}
