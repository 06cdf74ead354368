//! A large map's index: a hash array mapped trie (HAMT) from the hashes of keys to the positions of entries.
//!
//! Each level takes five bits of the hash, highest first. A node has a link for each bit set in its bitmap, and a
//! node below the last level is a collision list. An update copies the path to it, and shares the rest.
//!
//! But adding to the newest version of a map changes its index in place. Other versions that share those nodes then
//! see postings that are not theirs. Those are harmless, since a lookup compares the key at each position.

use serde::{Deserialize, Serialize};
use triomphe::Arc;

use super::Heap;
use super::object::Object;
use super::recycle::contents;
use crate::lang::value::Ref;

const BITS: u32 = 5;
const LEVELS: u32 = u32::BITS / BITS;

/// A key's hash, and the position of its entry. Ordered by hash, and then by position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Posting {
    pub hash: u32,
    pub position: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum HamtLink {
    Entry(Posting),
    Node(Ref),
}

impl Default for HamtLink {
    fn default() -> Self {
        Self::Node(Ref::NONE)
    }
}

/// The bit of a node's `bitmap` that stands for this hash.
fn bit(hash: u32, level: u32) -> u32 {
    1 << ((hash << (level * BITS)) >> (u32::BITS - BITS))
}

/// Where the link for `bit` is, or would go.
#[inline(always)]
fn rank(bitmap: u32, bit: u32) -> usize {
    // The upper nodes are mostly full, and not every processor has an instruction to count bits.
    (if bitmap == u32::MAX { bit.trailing_zeros() } else { (bitmap & (bit - 1)).count_ones() }) as usize
}

impl Heap {
    #[inline(always)]
    fn node(&self, at: Ref) -> (u32, &[HamtLink]) {
        match self.at(at) {
            Object::Index { bitmap, links, .. } => (*bitmap, links),
            other => other.is_not("an index"),
        }
    }

    #[inline(always)]
    fn new_node(&mut self, bitmap: u32, links: Arc<[HamtLink]>) -> Ref {
        self.allocate(Object::Index { bitmap, covered: 0, links })
    }

    /// The postings must be sorted, and their positions must count from 0.
    pub(super) fn new_root(&mut self, postings: &[Posting]) -> Ref {
        let root = self.new_index(postings, 0);
        if let Object::Index { covered, .. } = &mut self.objects[root.index()] {
            *covered = postings.len() as u32;
        }
        root
    }

    fn new_index(&mut self, postings: &[Posting], level: u32) -> Ref {
        if level == LEVELS {
            return self.new_node(0, postings.iter().copied().map(HamtLink::Entry).collect());
        }
        let (mut bitmap, mut links) = (0, Vec::new());
        for group in postings.chunk_by(|a, b| bit(a.hash, level) == bit(b.hash, level)) {
            bitmap |= bit(group[0].hash, level);
            links.push(match group {
                [only] => HamtLink::Entry(*only),
                _ => HamtLink::Node(self.new_index(group, level + 1)),
            });
        }
        self.new_node(bitmap, links.into())
    }

    /// The postings of the keys that have this hash.
    #[inline(always)]
    pub(super) fn postings(&self, root: Ref, hash: u32) -> impl Iterator<Item = Posting> {
        self.links_for(root, hash).iter().filter_map(move |link| match link {
            HamtLink::Entry(posting) if posting.hash == hash => Some(*posting),
            _ => None,
        })
    }

    #[inline(always)]
    fn links_for(&self, mut at: Ref, hash: u32) -> &[HamtLink] {
        for level in 0..LEVELS {
            let ((bitmap, links), bit) = (self.node(at), bit(hash, level));
            if bitmap & bit == 0 {
                return &[];
            }
            match &links[rank(bitmap, bit)] {
                HamtLink::Node(child) => at = *child,
                entry => return std::slice::from_ref(entry),
            }
        }
        self.node(at).1
    }

    /// Adds the posting of a map's next position, and gives the root.
    pub(super) fn add_posting(&mut self, root: Ref, new: Posting) -> Ref {
        match &mut self.objects[root.index()] {
            Object::Index { covered, .. } if *covered == new.position && *covered > 0 => *covered += 1,
            _ => return self.with_posting(root, 0, new),
        }
        let (mut at, mut level) = (root, 0);
        let (rank, old) = loop {
            let Object::Index { bitmap, links, .. } = &mut self.objects[at.index()] else {
                unreachable!("a link leads to a node")
            };
            let bit = if level == LEVELS { 0 } else { bit(new.hash, level) };
            let rank = if level == LEVELS { 0 } else { rank(*bitmap, bit) };
            if *bitmap & bit == 0 {
                *bitmap |= bit;
                self.recycler.links.insert(links, rank, &[HamtLink::Entry(new)]);
                self.note_growth(size_of::<HamtLink>());
                return root;
            }
            match links[rank] {
                HamtLink::Node(child) => (at, level) = (child, level + 1),
                HamtLink::Entry(old) => break (rank, old),
            }
        };
        let pair = self.new_pair(old.min(new), old.max(new), level + 1);
        if let Object::Index { links, .. } = &mut self.objects[at.index()] {
            if !links.is_unique() {
                *links = self.recycler.links.copy(links);
            }
            contents(links)[rank] = HamtLink::Node(pair);
        }
        root
    }

    fn with_posting(&mut self, at: Ref, level: u32, new: Posting) -> Ref {
        let (bitmap, links) = self.node(at);
        if level == LEVELS {
            return self.spliced_node(at, 0, 0..0, &[HamtLink::Entry(new)]);
        }
        let bit = bit(new.hash, level);
        let rank = rank(bitmap, bit);
        if bitmap & bit == 0 {
            return self.spliced_node(at, bitmap | bit, rank..rank, &[HamtLink::Entry(new)]);
        }
        let child = match links[rank] {
            HamtLink::Node(child) => self.with_posting(child, level + 1, new),
            HamtLink::Entry(old) if old == new => return self.spliced_node(at, bitmap, 0..0, &[]),
            HamtLink::Entry(old) => self.new_pair(old.min(new), old.max(new), level + 1),
        };
        self.with_child(at, rank, child)
    }

    /// The posting must be there. Nodes that this empties stay until the map is next rebuilt.
    pub(super) fn without_posting(&mut self, at: Ref, level: u32, old: Posting) -> Ref {
        let (bitmap, links) = self.node(at);
        if level == LEVELS {
            return self
                .new_node(0, links.iter().copied().filter(|link| *link != HamtLink::Entry(old)).collect());
        }
        let bit = bit(old.hash, level);
        let rank = rank(bitmap, bit);
        match links[rank] {
            HamtLink::Entry(_) => self.spliced_node(at, bitmap & !bit, rank..rank + 1, &[]),
            HamtLink::Node(child) => {
                let child = self.without_posting(child, level + 1, old);
                self.with_child(at, rank, child)
            }
        }
    }

    fn with_child(&mut self, at: Ref, rank: usize, child: Ref) -> Ref {
        self.spliced_node(at, self.node(at).0, rank..rank + 1, &[HamtLink::Node(child)])
    }

    /// A copy of a node in which `new` takes the place of `range`.
    #[inline]
    fn spliced_node(&mut self, at: Ref, bitmap: u32, range: std::ops::Range<usize>, new: &[HamtLink]) -> Ref {
        let object = &self.objects[at.index()];
        let Object::Index { links, .. } = object else { object.is_not("an index") };
        let links = self.recycler.links.spliced(links, range, new);
        self.new_node(bitmap, links)
    }

    /// As `new_index`, for two postings.
    fn new_pair(&mut self, low: Posting, high: Posting, level: u32) -> Ref {
        if level == LEVELS {
            return self.new_index(&[low, high], level);
        }
        let links = if bit(low.hash, level) == bit(high.hash, level) {
            let child = self.new_pair(low, high, level + 1);
            self.recycler.links.copy(&[HamtLink::Node(child)])
        } else {
            self.recycler.links.copy(&[HamtLink::Entry(low), HamtLink::Entry(high)])
        };
        self.new_node(bit(low.hash, level) | bit(high.hash, level), links)
    }
}
