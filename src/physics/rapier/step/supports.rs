//! Which contacts of a heap Newton's method still solves, while Gauss–Seidel takes the rest.
//!
//! Those between a jointed body and one that is not dynamic cost nothing more. A mechanism with light links or
//! armature needs more: Gauss–Seidel feels only the foot, and not the weight behind it, so it would answer late and
//! throw the mechanism off. Its contacts are all kept, with those of the loose bodies that carry its load.

use std::cmp::Ordering;

use super::island::Island;

/// The maximum number of loose bodies that are solved with such a mechanism.
const MAX_SUPPORTS: usize = 16;
/// The gap, in metres, within which the mechanism may soon bear on a body.
const NEAR: f64 = 0.02;

impl Island {
    /// Whether it has too many loose bodies for the budget that a mechanism's light links have raised.
    pub(super) fn is_mechanism_in_heap(&self) -> bool {
        self.problem.needs_newton
            && self.dynamic_bodies().filter(|body| !body.is_jointed).count() > MAX_SUPPORTS
    }

    pub(super) fn choose_direct_contacts(&mut self) {
        if self.is_mechanism_in_heap() {
            let kept = self.mechanisms_and_supports();
            for block in self.problem.blocks.iter_mut().filter(|block| block.is_contact) {
                block.is_direct = block.bodies.iter().all(|&body| body == 0 || kept[body]);
            }
            if self.solver.is_affordable(&self.problem, self.dt) {
                return;
            }
        }
        for block in self.problem.blocks.iter_mut().filter(|block| block.is_contact) {
            block.is_direct =
                block.bodies.contains(&0) && self.bodies[block.bodies[0] + block.bodies[1]].is_jointed;
        }
    }

    /// By body, whether it is jointed or among the supports. These are found one at a time: first what the mechanism
    /// is near, then by the contact that bore the most in the last inner step, and then by the nearest.
    fn mechanisms_and_supports(&self) -> Vec<bool> {
        let mut kept: Vec<bool> = self.bodies.iter().map(|body| body.is_jointed).collect();
        let contacts = self.problem.blocks.iter().filter(|block| block.is_contact && !block.is_rolling);
        let contacts: Vec<_> = contacts
            .filter(|block| !block.bodies.contains(&0))
            .map(|block| {
                let normals = || self.problem.rows[block.rows.clone()].iter().step_by(block.stride());
                let load: f64 = normals().map(|row| row.impulse).sum();
                let gap = normals().map(|row| row.gap).fold(f64::INFINITY, f64::min);
                let is_touched = block.bodies.iter().any(|&body| kept[body]);
                (block.bodies, (is_touched && gap < NEAR, load, -gap))
            })
            .collect();
        for _ in 0..MAX_SUPPORTS {
            let frontier = contacts.iter().filter(|([a, b], _)| kept[*a] != kept[*b]);
            let Some(&([a, b], _)) =
                frontier.max_by(|one, other| one.1.partial_cmp(&other.1).unwrap_or(Ordering::Equal))
            else {
                break;
            };
            (kept[a], kept[b]) = (true, true);
        }
        kept
    }
}
