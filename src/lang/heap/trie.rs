//! The middle of a long persistent vector: a 32-way radix trie of leaves, updated by path copying.
//!
//! The digits of a leaf's position spell the path to it. The first leaf is at `origin`, not at
//! zero, so a leaf is added or dropped at the front without moving the others.

use super::Heap;
use super::object::Object;
use crate::lang::value::Ref;

const BITS: u32 = 5;
const WIDTH: usize = 1 << BITS;

pub type Children = [Ref; WIDTH];

#[derive(Clone, Copy, Debug)]
pub struct Trie {
    /// A leaf if `height` is zero.
    pub root: Ref,
    pub height: u8,
    pub origin: u32,
    pub count: u32,
}

/// The number of positions under a node of this height.
fn capacity(height: u8) -> u32 {
    1 << (BITS * u32::from(height))
}

/// Which child of a node of this height leads to `position`.
#[inline]
fn digit(position: u32, height: u8) -> usize {
    (position >> (BITS * u32::from(height - 1))) as usize % WIDTH
}

impl Trie {
    pub const EMPTY: Self = Self { root: Ref::NONE, height: 0, origin: 0, count: 0 };

    pub fn build(heap: &mut Heap, leaves: Vec<Ref>) -> Self {
        let count = leaves.len() as u32;
        let (mut level, mut height) = (leaves, 0);
        while level.len() > 1 {
            let padded = |some: &[Ref]| std::array::from_fn(|index| *some.get(index).unwrap_or(&Ref::NONE));
            level = level.chunks(WIDTH).map(|some| heap.new_branch(padded(some))).collect();
            height += 1;
        }
        level.first().map_or(Self::EMPTY, |&root| Self { root, height, origin: 0, count })
    }

    #[inline]
    pub fn get(self, heap: &Heap, index: usize) -> Ref {
        let position = self.origin + index as u32;
        (0..self.height).rev().fold(self.root, |node, below| heap.children(node)[digit(position, below + 1)])
    }

    pub fn set(self, heap: &mut Heap, index: usize, leaf: Ref) -> Self {
        Self { root: heap.with_leaf(self.root, self.height, self.origin + index as u32, leaf), ..self }
    }

    pub fn push_back(mut self, heap: &mut Heap, leaf: Ref) -> Self {
        if self.origin + self.count == capacity(self.height) {
            self = self.raised(heap);
        }
        Self { count: self.count + 1, ..self }.set(heap, self.count as usize, leaf)
    }

    pub fn push_front(mut self, heap: &mut Heap, leaf: Ref) -> Self {
        if self.origin == 0 {
            self = self.raised(heap);
        }
        Self { origin: self.origin - 1, count: self.count + 1, ..self }.set(heap, 0, leaf)
    }

    /// Puts the root in the middle of a new one, with room on both sides.
    fn raised(self, heap: &mut Heap) -> Self {
        let mut children = [Ref::NONE; WIDTH];
        children[WIDTH / 2] = self.root;
        let origin = self.origin + capacity(self.height) * (WIDTH / 2) as u32;
        Self { root: heap.new_branch(children), height: self.height + 1, origin, ..self }
    }

    /// Lets go of the first `count` leaves, so that a queue does not keep all that it ever held.
    pub fn skip(self, heap: &mut Heap, count: usize) -> Self {
        if count >= self.count as usize {
            return Self::EMPTY;
        }
        let mut trie = Self { origin: self.origin + count as u32, count: self.count - count as u32, ..self };
        while trie.height > 0
            && digit(trie.origin, trie.height) == digit(trie.origin + trie.count - 1, trie.height)
        {
            trie.root = heap.children(trie.root)[digit(trie.origin, trie.height)];
            trie.height -= 1;
            trie.origin %= capacity(trie.height);
        }
        Self { root: heap.cleared_before(trie.root, trie.height, trie.origin), ..trie }
    }
}

impl Heap {
    fn new_branch(&mut self, children: Children) -> Ref {
        let block = self.recycler.branches.holding(children);
        self.allocate(Object::Branch(block))
    }

    #[inline]
    fn children(&self, branch: Ref) -> &Children {
        match self.at(branch) {
            Object::Branch(children) => children,
            other => other.is_not("a branch"),
        }
    }

    fn with_leaf(&mut self, node: Ref, height: u8, position: u32, leaf: Ref) -> Ref {
        if height == 0 {
            return leaf;
        }
        let mut children = if node == Ref::NONE { [Ref::NONE; WIDTH] } else { *self.children(node) };
        let child = &mut children[digit(position, height)];
        *child = self.with_leaf(*child, height - 1, position, leaf);
        self.new_branch(children)
    }

    fn cleared_before(&mut self, node: Ref, height: u8, position: u32) -> Ref {
        if position.is_multiple_of(capacity(height)) {
            return node;
        }
        let mut children = *self.children(node);
        let first = digit(position, height);
        children[..first].fill(Ref::NONE);
        children[first] = self.cleared_before(children[first], height - 1, position);
        self.new_branch(children)
    }
}
