//! Minimises a score over the unit cube by IPOP-CMA-ES: whenever CMA-ES has converged, it restarts with twice the
//! population. The solver is driven by ask and tell, so that each generation's runs can be made in parallel.

use std::convert::Infallible;

use basin::{CmaEs, CostFunction, DenseMatrix, PopulationProgress, Problem, Solver};
use rayon::prelude::*;

type Strategy = CmaEs<Vec<f64>, DenseMatrix>;

/// The standard deviation of the first generation, and the one at which the search has converged.
const INITIAL_SIGMA: f64 = 0.3;
const MIN_SIGMA: f64 = 1e-4;
const MIN_POPULATION: usize = 4;
/// Points this far beyond a face count as on it, so that a best value on a face is found exactly.
const RIM: f64 = 0.02;

/// The start, and one generation with its mean.
pub const MIN_BUDGET: usize = MIN_POPULATION + 2;

/// The solver would score its samples one by one. It is given this placeholder, and told the real scores afterwards.
struct Unscored;

impl CostFunction for Unscored {
    type Param = Vec<f64>;
    type Output = f64;
    type Error = Infallible;

    fn cost(&self, _: &Vec<f64>) -> Result<f64, Infallible> {
        Ok(0.0)
    }
}

/// Folds any number into 0..=1, by reflecting it at both ends.
fn reflected(number: f64) -> f64 {
    let width = 1.0 + 2.0 * RIM;
    let along = (number + RIM).rem_euclid(2.0 * width);
    (along.min(2.0 * width - along) - RIM).clamp(0.0, 1.0)
}

/// Asks for at most `budget` scores, a generation at a time on the current Rayon pool. Which points it asks for
/// depends only on its arguments and on the scores. It stops, and gives `None`, as soon as `score` does.
pub fn search(
    start: &[f64],
    seed: u64,
    mut budget: usize,
    score: &(impl Fn(&[f64]) -> Option<f64> + Sync),
) -> Option<()> {
    let score = |point: &Vec<f64>| score(&point.iter().copied().map(reflected).collect::<Vec<_>>());
    let (mut mean, mut wanted) = (start.to_vec(), Strategy::default_lambda(start.len()));
    for round in 0.. {
        // Each generation also scores its mean.
        let population = wanted.min(budget.saturating_sub(1));
        if population < MIN_POPULATION {
            break;
        }
        let mut solver = Strategy::new(seed ^ (round << 53), INITIAL_SIGMA)
            .with_lambda(population)
            .with_absolute_distribution_size_tolerance(MIN_SIGMA);
        let (mut problem, mut state) = (Problem::new(Unscored), PopulationProgress::from_point(mean));
        let Ok(_) = solver.init(&mut problem, &mut state);
        loop {
            let (samples, _) = state.take_members();
            let scores: Vec<f64> =
                samples.par_iter().chain(solver.mean()).map(score).collect::<Option<_>>()?;
            budget -= scores.len();
            if budget <= population || solver.check_convergence(&problem, &state).is_some() {
                break;
            }
            let mut ranked: Vec<_> = samples.into_iter().zip(scores).collect();
            ranked.sort_by(|(_, a), (_, b)| a.partial_cmp(b).expect("a score is never NaN"));
            let (samples, scores) = ranked.into_iter().unzip();
            state.replace(samples, scores).expect("each sample has a score");
            let Ok(step) = solver.next_iter(&mut problem, &mut state);
            if step.termination.is_some() {
                break;
            }
        }
        (mean, wanted) = (vec![0.5; start.len()], 2 * wanted);
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use super::*;

    fn tried(budget: usize, score: fn(&[f64]) -> f64) -> Vec<Vec<f64>> {
        let tried = Mutex::new(Vec::new());
        let note = |point: &[f64]| {
            tried.lock().unwrap().push(point.to_vec());
            Some(score(point))
        };
        search(&[0.9, 0.1], 3, budget, &note).unwrap();
        let mut tried = tried.into_inner().unwrap();
        tried.sort_by(|a, b| score(a).total_cmp(&score(b)));
        tried
    }

    #[test]
    fn it_keeps_to_its_budget_and_to_the_cube_whatever_the_scores() {
        for budget in (MIN_BUDGET - 1..40).chain([2000]) {
            for score in [|point: &[f64]| point[0], |_: &[f64]| f64::INFINITY] {
                let tried = tried(budget, score);
                assert!((budget / 2..=budget).contains(&tried.len()), "{} of {budget}", tried.len());
                assert!(tried.iter().flatten().all(|part| (0.0..=1.0).contains(part)));
            }
        }
    }

    #[test]
    fn it_finds_a_least_value_on_a_face_beside_a_region_that_fails() {
        let score =
            |point: &[f64]| if point[0] > 0.8 { f64::INFINITY } else { (point[0] - 0.25).abs() - point[1] };
        let best = &tried(400, score)[0];
        assert!((best[0] - 0.25).abs() < 1e-3 && best[1] == 1.0, "{best:?}");
    }
}
