//! Repeats, in which the things compared take turns so that a change in the machine's speed falls on all.

pub use common::meter::ALLOCATOR;
use common::trial::Outcome;

use crate::peers::Result;

pub struct Plan {
    pub steps: usize,
    pub repeats: usize,
    /// The argument of each computation, in place of its own.
    pub size: Option<u32>,
}

impl Plan {
    /// The repeat of median time, for each contender.
    pub fn medians<T>(
        &self,
        contenders: &[T],
        run: impl FnMut(&T) -> Result<Outcome>,
    ) -> Result<Vec<Outcome>> {
        self.medians_or_once(contenders, |_| false, run)
    }

    /// The same, but a slow contender has only its first turn.
    pub fn medians_or_once<T>(
        &self,
        contenders: &[T],
        is_slow: impl Fn(&T) -> bool,
        mut run: impl FnMut(&T) -> Result<Outcome>,
    ) -> Result<Vec<Outcome>> {
        let mut samples: Vec<Vec<Outcome>> = contenders.iter().map(|_| Vec::new()).collect();
        for _ in 0..self.repeats {
            for (contender, samples) in contenders.iter().zip(&mut samples) {
                if samples.is_empty() || !is_slow(contender) {
                    samples.push(run(contender)?);
                }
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
