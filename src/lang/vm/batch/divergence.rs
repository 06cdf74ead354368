//! Which lanes run next, when they have taken different branches.

use super::column::Mask;
use crate::lang::code::Function;
use crate::lang::op::Address;

/// The most addresses at which lanes can be waiting in one call.
const MAX_WAITING: usize = 8;

/// The lanes of one call.
#[derive(Default)]
pub struct Divergence {
    pub active: Mask,
    pub returned: Mask,
    /// The other lanes, by the address at which they go on, the lowest last.
    waiting: [(Address, Mask); MAX_WAITING],
    waiting_count: usize,
    /// Waiting lanes need their values in the registers below this.
    pub protected: usize,
}

impl Divergence {
    pub fn new(active: Mask) -> Self {
        Self { active, ..Self::default() }
    }

    /// Lanes for which there is no room are dropped.
    pub fn set_aside(&mut self, function: &Function, at: Address, lanes: Mask) {
        let waiting = &mut self.waiting[..self.waiting_count];
        let place = waiting.iter().position(|(address, _)| *address <= at).unwrap_or(waiting.len());
        match waiting.get_mut(place) {
            Some((address, others)) if *address == at => *others |= lanes,
            _ if self.waiting_count == MAX_WAITING => {}
            _ => {
                self.waiting.copy_within(place..self.waiting_count, place + 1);
                (self.waiting[place], self.waiting_count) = ((at, lanes), self.waiting_count + 1);
                self.protected = self.protected.max(function.heights[at as usize].into());
            }
        }
    }

    /// Chooses the lanes to run next, now that the active ones are at `pc`. Gives their address, if any are left.
    #[inline(always)]
    pub fn schedule(&mut self, function: &Function, pc: Address) -> Option<Address> {
        match self.waiting[..self.waiting_count].last() {
            Some(&(at, _)) if at <= pc || self.active == 0 => {
                if self.active != 0 {
                    self.set_aside(function, pc, self.active);
                }
                self.waiting_count -= 1;
                self.active = self.waiting[self.waiting_count].1;
                let heights =
                    self.waiting[..self.waiting_count].iter().map(|(at, _)| function.heights[*at as usize]);
                self.protected = heights.max().unwrap_or(0).into();
                Some(at)
            }
            _ => (self.active != 0).then_some(pc),
        }
    }
}
