//! Islands on several threads. They are gathered and their outcomes kept in the order that one thread would take,
//! so the results are the same.

use rayon::prelude::*;

use super::island::Island;
use super::islands::IslandSearch;
use crate::physics::StepReport;
use crate::physics::rapier::RapierWorld;

/// How many islands are gathered before any is solved. Each has scratch buffers of its own.
const BATCH: usize = 64;

impl RapierWorld {
    pub(super) fn solve_in_parallel(&mut self, search: &mut IslandSearch, report: &mut StepReport) {
        let mut batch = std::mem::take(&mut search.batch);
        batch.resize_with(BATCH, Island::default);
        let mut next = 0;
        while next < self.awake.len() {
            let mut count = 0;
            while let Some(&body) = self.awake.get(next).filter(|_| count < BATCH) {
                if self.gather_from(search, body) {
                    std::mem::swap(&mut search.island, &mut batch[count]);
                    count += 1;
                }
                next += 1;
            }
            let (islands, dt, shapes) = (&mut batch[..count], self.dt, &self.broad_phase);
            // A free body takes less time than handing it to a thread.
            if islands.iter().all(Island::is_unconstrained) {
                islands.iter_mut().for_each(|island| island.advance(dt, shapes));
            } else {
                islands.par_iter_mut().for_each(|island| island.advance(dt, shapes));
            }
            for island in islands {
                std::mem::swap(&mut search.island, island);
                self.keep_outcome(search, report);
            }
        }
        search.batch = batch;
    }
}
