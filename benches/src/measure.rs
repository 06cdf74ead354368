//! Repeats, in which the things compared take turns so that a change in the machine's speed falls on all.

pub use common::meter::ALLOCATOR;
use common::trial::Outcome;

use crate::peers::Result;

pub struct Plan {
    pub steps: usize,
    pub repeats: usize,
}

impl Plan {
    /// The repeat of median time, for each contender.
    pub fn medians<T>(
        &self,
        contenders: &[T],
        mut run: impl FnMut(&T) -> Result<Outcome>,
    ) -> Result<Vec<Outcome>> {
        let mut samples: Vec<Vec<Outcome>> = contenders.iter().map(|_| Vec::new()).collect();
        for _ in 0..self.repeats {
            for (contender, samples) in contenders.iter().zip(&mut samples) {
                samples.push(run(contender)?);
            }
        }
        Ok(samples.into_iter().map(median).collect())
    }
}

fn median(mut samples: Vec<Outcome>) -> Outcome {
    samples.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    samples.swap_remove(samples.len() / 2)
}

pub fn succeeded(report: &jounce::Report) -> Result<()> {
    report.errors().first().map_or(Ok(()), |error| Err(error.clone().into()))
}
