//! A hasher for values that are stored or that seed random numbers. `FxHasher` is no use for those, since its results
//! depend on the size of a word.

use std::hash::{Hash, Hasher};

/// A multiplicative hash of 64 bits, with the constants of `FxHasher`.
#[derive(Default)]
pub struct PortableHasher(u64);

impl PortableHasher {
    pub fn hash_one(value: impl Hash) -> u64 {
        let mut hasher = Self::default();
        value.hash(&mut hasher);
        hasher.finish()
    }
}

impl Hasher for PortableHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    fn write_u32(&mut self, number: u32) {
        self.write_u64(number.into());
    }

    fn write_u64(&mut self, number: u64) {
        self.0 = self.0.wrapping_add(number).wrapping_mul(0xf135_7aea_2e62_a9c5);
    }

    fn write_usize(&mut self, number: usize) {
        self.write_u64(number as u64);
    }

    fn finish(&self) -> u64 {
        self.0.rotate_left(26)
    }
}
