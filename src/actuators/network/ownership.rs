//! Network authority: which bodies this peer may apply loads to.

use std::collections::BTreeSet;
use std::hash::Hasher;

use serde::{Deserialize, Serialize};

use crate::physics::{ActiveWorld, BodyId};

/// By name, so that it covers a host's targets, and bodies that have yet to be made. At first all are owned.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ownership {
    are_others_foreign: bool,
    exceptions: BTreeSet<String>,
}

impl Ownership {
    pub fn set_all(&mut self, is_owned: bool) {
        *self = Self { are_others_foreign: !is_owned, exceptions: BTreeSet::new() };
    }

    pub fn set(&mut self, name: &str, is_owned: bool) {
        match is_owned == self.are_others_foreign {
            true => self.exceptions.insert(name.into()),
            false => self.exceptions.remove(name),
        };
    }

    pub fn owns(&self, name: &str) -> bool {
        self.exceptions.contains(name) == self.are_others_foreign
    }

    #[inline]
    pub fn owns_body(&self, world: &ActiveWorld, body: BodyId) -> bool {
        if self.exceptions.is_empty() { !self.are_others_foreign } else { self.owns(world.name(body)) }
    }

    pub fn hash_state(&self, hasher: &mut dyn Hasher) {
        hasher.write(&[self.are_others_foreign.into()]);
        for name in &self.exceptions {
            hasher.write(name.as_bytes());
            hasher.write(&[0xff]);
        }
    }
}
