//! A sparse Cholesky factorisation, in blocks of 6 × 6: one node for each body, and one edge for each pair of bodies
//! that a constraint links. Nodes are eliminated by minimum degree, so a tree costs no more than its size.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::{Vec6, add_scaled, dot};

/// By rows.
pub type Mat6 = [Vec6; 6];

const IDENTITY: Mat6 = [
    [1.0, 0.0, 0.0, 0.0, 0.0, 0.0],
    [0.0, 1.0, 0.0, 0.0, 0.0, 0.0],
    [0.0, 0.0, 1.0, 0.0, 0.0, 0.0],
    [0.0, 0.0, 0.0, 1.0, 0.0, 0.0],
    [0.0, 0.0, 0.0, 0.0, 1.0, 0.0],
    [0.0, 0.0, 0.0, 0.0, 0.0, 1.0],
];

pub struct Blocks<'a> {
    /// Only their lower triangles are read.
    pub diagonals: [Option<&'a mut Mat6>; 2],
    pub between: Option<&'a mut Mat6>,
    /// Which of the two nodes gives `between` its rows.
    pub first: usize,
}

#[derive(Default)]
pub struct Cholesky {
    /// The nodes in the order of elimination, and each node's place in that.
    order: Vec<usize>,
    places: Vec<usize>,
    /// By node, its entries below the diagonal. Each has a node as its row; those of a column are sorted.
    columns: Vec<Range<usize>>,
    rows: Vec<usize>,
    /// Each entry is stored transposed, so that its columns are contiguous.
    lower: Vec<Mat6>,
    /// By node. Once factored, the diagonal of each block holds the reciprocals of the pivots.
    diagonal: Vec<Mat6>,
    /// A copy of `lower` and `diagonal`, before factoring.
    saved: [Vec<Mat6>; 2],

    neighbours: Vec<Vec<usize>>,
    queue: BinaryHeap<Reverse<(usize, usize)>>,
}

impl Cholesky {
    /// Orders some of `count` nodes, and finds the fill. Gives up if factoring would take over `budget` products of
    /// blocks.
    pub fn analyze(&mut self, count: usize, nodes: &[usize], edges: &[[usize; 2]], budget: usize) -> bool {
        self.neighbours.resize_with(count.max(self.neighbours.len()), Vec::new);
        nodes.iter().for_each(|&node| self.neighbours[node].clear());
        for &[a, b] in edges {
            insert_sorted(&mut self.neighbours[a], b);
            insert_sorted(&mut self.neighbours[b], a);
        }
        self.queue.clear();
        self.queue.extend(nodes.iter().map(|&node| Reverse((self.neighbours[node].len(), node))));
        self.order.clear();
        self.rows.clear();
        self.places.clear();
        self.places.resize(count, usize::MAX);
        self.columns.resize(count, 0..0);

        let mut cost = 0;
        while let Some(Reverse((degree, node))) = self.queue.pop() {
            if self.places[node] != usize::MAX || degree != self.neighbours[node].len() {
                continue;
            }
            cost += degree * (degree + 1) / 2;
            if cost > budget {
                return false;
            }
            self.places[node] = self.order.len();
            self.order.push(node);
            let first = self.rows.len();
            self.rows.extend_from_slice(&self.neighbours[node]);
            self.columns[node] = first..self.rows.len();
            for &other in &self.rows[first..] {
                let list = &mut self.neighbours[other];
                if let Ok(place) = list.binary_search(&node) {
                    list.remove(place);
                }
                self.rows[first..].iter().filter(|&&it| it != other).for_each(|&it| insert_sorted(list, it));
                self.queue.push(Reverse((list.len(), other)));
            }
        }
        self.diagonal.resize(count, IDENTITY);
        self.lower.resize(self.rows.len(), IDENTITY);
        true
    }

    pub fn nodes(&self) -> &[usize] {
        &self.order
    }

    pub fn set_identity(&mut self) {
        self.order.iter().for_each(|&node| self.diagonal[node] = IDENTITY);
        self.lower.fill(Mat6::default());
    }

    /// Keeps the matrix as it has been summed so far, for [`Self::restore`].
    pub fn save(&mut self) {
        self.saved[0].clone_from(&self.lower);
        self.saved[1].clear();
        self.saved[1].extend(self.order.iter().map(|&node| self.diagonal[node]));
    }

    pub fn restore(&mut self) {
        self.lower.copy_from_slice(&self.saved[0]);
        self.order.iter().zip(&self.saved[1]).for_each(|(&node, block)| self.diagonal[node] = *block);
    }

    /// The blocks that a constraint between two nodes adds to. Node 0 has none.
    pub fn blocks_mut(&mut self, [a, b]: [usize; 2]) -> Blocks<'_> {
        let first = usize::from(self.places[b] < self.places[a]);
        let entry = (a != 0 && b != 0).then(|| self.entry([a, b][first], [b, a][first]));
        let diagonals = match self.diagonal.get_disjoint_mut([a, b]) {
            Ok([own, other]) => [Some(own).filter(|_| a != 0), Some(other).filter(|_| b != 0)],
            Err(_) => [None, None],
        };
        Blocks { diagonals, between: entry.map(|entry| &mut self.lower[entry]), first }
    }

    fn entry(&self, column: usize, row: usize) -> usize {
        let entries = self.columns[column].clone();
        entries.start + self.rows[entries].partition_point(|&other| other < row)
    }

    pub fn factor(&mut self) {
        for place in 0..self.order.len() {
            let node = self.order[place];
            factor_block(&mut self.diagonal[node]);
            let (pivot, entries) = (&self.diagonal[node], self.columns[node].clone());
            for entry in &mut self.lower[entries.clone()] {
                for i in 0..6 {
                    let mut row = entry[i];
                    (0..i).for_each(|k| add_scaled(&mut row, -pivot[i][k], &entry[k]));
                    entry[i] = row.map(|part| part * pivot[i][i]);
                }
            }
            for one in entries.clone() {
                let (first, own) = (self.rows[one], self.lower[one]);
                own.iter()
                    .for_each(|row| add_outer_lower(&mut self.diagonal[first], &row.map(|part| -part), row));
                for two in entries.clone() {
                    if self.places[first] < self.places[self.rows[two]] {
                        let (other, target) = (self.lower[two], self.entry(first, self.rows[two]));
                        subtract_product(&mut self.lower[target], &own, &other);
                    }
                }
            }
        }
    }

    /// Solves in place. `x` is indexed by node.
    pub fn solve(&self, x: &mut [Vec6]) {
        for &node in &self.order {
            let (pivot, mut own) = (&self.diagonal[node], x[node]);
            for i in 0..6 {
                own[i] = (0..i).fold(own[i], |sum, k| sum - pivot[i][k] * own[k]) * pivot[i][i];
            }
            x[node] = own;
            for entry in self.columns[node].clone() {
                let (block, other) = (&self.lower[entry], &mut x[self.rows[entry]]);
                (0..6).for_each(|k| add_scaled(other, -own[k], &block[k]));
            }
        }
        for &node in self.order.iter().rev() {
            let (pivot, mut own) = (&self.diagonal[node], x[node]);
            for entry in self.columns[node].clone() {
                let (block, other) = (&self.lower[entry], &x[self.rows[entry]]);
                (0..6).for_each(|k| own[k] -= dot(&block[k], other));
            }
            for i in (0..6).rev() {
                own[i] = (i + 1..6).fold(own[i], |sum, k| sum - pivot[k][i] * own[k]) * pivot[i][i];
            }
            x[node] = own;
        }
    }
}

fn insert_sorted(list: &mut Vec<usize>, item: usize) {
    if let Err(place) = list.binary_search(&item) {
        list.insert(place, item);
    }
}

/// The matrix is the identity plus a positive part, so only rounding can take a pivot below 1.
#[inline]
fn factor_block(block: &mut Mat6) {
    for j in 0..6 {
        let pivot = (0..j).fold(block[j][j], |sum, k| sum - block[j][k] * block[j][k]);
        block[j][j] = pivot.max(1.0).sqrt().recip();
        for i in j + 1..6 {
            block[i][j] = (0..j).fold(block[i][j], |sum, k| sum - block[i][k] * block[j][k]) * block[j][j];
        }
    }
}

/// Takes aᵀ·b from `target`.
#[inline]
fn subtract_product(target: &mut Mat6, a: &Mat6, b: &Mat6) {
    for (i, row) in target.iter_mut().enumerate() {
        (0..6).for_each(|k| add_scaled(row, -a[k][i], &b[k]));
    }
}

/// Adds a·bᵀ to `target`.
#[inline(always)]
pub fn add_outer(target: &mut Mat6, a: &Vec6, b: &Vec6) {
    target.iter_mut().zip(a).for_each(|(row, factor)| add_scaled(row, *factor, b));
}

/// Adds the lower triangle of a·bᵀ to `target`. It goes by pairs of columns, which suits SIMD.
#[inline(always)]
pub fn add_outer_lower(target: &mut Mat6, a: &Vec6, b: &Vec6) {
    for (i, row) in target.iter_mut().enumerate() {
        for j in 0..(i | 1) + 1 {
            row[j] += a[i] * b[j];
        }
    }
}
