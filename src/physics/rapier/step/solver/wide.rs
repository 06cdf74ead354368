//! Rows that span any number of bodies, as a gear's or a pulley's do.
//!
//! Their Jacobians are kept here, apart from the rows, so that a row between two bodies stays small. In the Hessian
//! such a row links each of its bodies to every other. For a few bodies those links go into the sparse factorisation.
//! For many they would fill it, so the row is then a rank-one update of it (Sherman–Morrison, in product form).

use std::ops::Range;

use super::cholesky::{Cholesky, add_outer, add_outer_lower};
use super::{Block, ConstraintProblem, Row, Vec6, add_scaled, dot};

/// The most bodies for which a row is factored with the rest.
const MAX_SPARSE_BODIES: usize = 6;

/// A block whose rows all have one Jacobian.
#[derive(Clone)]
pub struct WideBlock {
    pub rows: Range<usize>,
    terms: Range<usize>,
}

#[derive(Default)]
pub struct WideRows {
    pub blocks: Vec<WideBlock>,
    /// Each a body, and its part of a scaled Jacobian.
    terms: Vec<(usize, Vec6)>,
}

impl WideRows {
    pub fn clear(&mut self) {
        self.blocks.clear();
        self.terms.clear();
    }

    pub fn terms(&self, block: usize) -> &[(usize, Vec6)] {
        &self.terms[self.blocks[block].terms.clone()]
    }

    /// J·u.
    pub fn rate(&self, block: usize, vectors: &[Vec6]) -> f64 {
        self.terms(block).iter().map(|(body, jacobian)| dot(jacobian, &vectors[*body])).sum()
    }

    /// Adds Jᵀ·`impulse`.
    pub fn push(&self, block: usize, impulse: f64, vectors: &mut [Vec6]) {
        self.terms(block)
            .iter()
            .for_each(|(body, jacobian)| add_scaled(&mut vectors[*body], impulse, jacobian));
    }

    /// Adds Jᵀ times each row's impulse, which `impulse` gives by its index.
    pub fn push_all(&self, impulse: impl Fn(usize) -> f64, vectors: &mut [Vec6]) {
        for (index, block) in self.blocks.iter().enumerate() {
            self.push(index, block.rows.clone().map(&impulse).sum(), vectors);
        }
    }

    pub fn bodies(&self) -> impl Iterator<Item = usize> {
        (0..self.blocks.len()).flat_map(|block| self.terms(block)).map(|(body, _)| *body)
    }

    /// Lists the links that go into the factorisation, and returns about how many products of blocks they cost.
    pub fn link(&self, edges: &mut Vec<[usize; 2]>) -> usize {
        let sparse = (0..self.blocks.len()).map(|block| self.terms(block));
        let mut cost = 0;
        for terms in sparse.filter(|terms| terms.len() <= MAX_SPARSE_BODIES) {
            for (place, (body, _)) in terms.iter().enumerate() {
                edges.extend(terms[..place].iter().map(|(other, _)| [*other, *body]));
                cost += place * (place + 1) / 2;
            }
        }
        cost
    }
}

impl ConstraintProblem {
    /// Adds to the Jacobian of the next wide block.
    pub fn add_wide_term(&mut self, body: usize, jacobian: Vec6) {
        self.wide.terms.push((body, jacobian));
    }

    /// Sums the terms that have been added body by body, and gives a row for that Jacobian.
    pub fn wide_row(&mut self, speed: f64, penalty: f64) -> Row {
        let (terms, first) = (&mut self.wide.terms, self.wide.blocks.last().map_or(0, |last| last.terms.end));
        terms[first..].sort_by_key(|(body, _)| *body);
        let mut kept = first;
        for index in first..terms.len() {
            let (body, jacobian) = terms[index];
            if kept > first && terms[kept - 1].0 == body {
                add_scaled(&mut terms[kept - 1].1, 1.0, &jacobian);
            } else {
                terms[kept] = (body, jacobian);
                kept += 1;
            }
        }
        terms.truncate(kept);
        let inverse_mass = terms[first..].iter().map(|(_, jacobian)| dot(jacobian, jacobian)).sum();
        Row::with_inverse_mass(Default::default(), inverse_mass, speed, penalty)
    }

    /// Makes a wide block of the rows that have been pushed since the last block, if there are any.
    pub fn end_wide_block(&mut self) {
        let (count, first) = (self.blocks.len(), self.wide.blocks.last().map_or(0, |last| last.terms.end));
        self.end_block([0, 0], None, self.wide.blocks.len());
        match self.blocks.get_mut(count) {
            Some(Block { rows, is_wide, .. }) => {
                *is_wide = true;
                self.wide.blocks.push(WideBlock { rows: rows.clone(), terms: first..self.wide.terms.len() });
            }
            None => self.wide.terms.truncate(first),
        }
    }
}

/// The wide rows' part of the Hessian.
#[derive(Default)]
pub struct WideHessian {
    /// Each a block, the Hessian's inverse so far times its Jacobian, and the denominator of its update.
    updates: Vec<(usize, Vec<Vec6>, f64)>,
}

impl WideHessian {
    /// Adds the blocks to a matrix that has all the other rows, and factors it. `stiffness` is by row.
    pub fn factor(
        &mut self,
        cholesky: &mut Cholesky,
        problem: &ConstraintProblem,
        stiffness: impl Fn(usize) -> f64,
    ) {
        let wide = &problem.wide;
        let active = |is_sparse: bool| {
            let all = wide.blocks.iter().map(|block| block.rows.clone().map(&stiffness).sum::<f64>());
            all.enumerate().filter(move |&(block, stiffness)| {
                stiffness > 0.0 && (wide.terms(block).len() <= MAX_SPARSE_BODIES) == is_sparse
            })
        };
        for (block, stiffness) in active(true) {
            let terms = wide.terms(block);
            for (place, (body, jacobian)) in terms.iter().enumerate() {
                let weighted = jacobian.map(|part| part * stiffness);
                if let [Some(diagonal), _] = cholesky.blocks_mut([*body, 0]).diagonals {
                    add_outer_lower(diagonal, jacobian, &weighted);
                }
                for (other, across) in &terms[..place] {
                    let (blocks, sides) = (cholesky.blocks_mut([*body, *other]), [&weighted, across]);
                    if let Some(between) = blocks.between {
                        add_outer(between, sides[blocks.first], sides[1 - blocks.first]);
                    }
                }
            }
        }
        cholesky.factor();
        self.updates.clear();
        for (block, stiffness) in active(false) {
            let mut response = vec![Vec6::default(); problem.change.len()];
            wide.push(block, 1.0, &mut response);
            self.solve(cholesky, wide, &mut response);
            let denominator = stiffness.recip() + wide.rate(block, &response).max(0.0);
            self.updates.push((block, response, denominator));
        }
    }

    /// Solves in place with the whole Hessian.
    pub fn solve(&self, cholesky: &Cholesky, wide: &WideRows, x: &mut [Vec6]) {
        cholesky.solve(x);
        for (block, response, denominator) in &self.updates {
            let factor = -wide.rate(*block, x) / denominator;
            x.iter_mut().zip(response).for_each(|(x, response)| add_scaled(x, factor, response));
        }
    }
}
