//! The search for the least score in a unit cube: CMA-ES, which starts again with twice the population
//! whenever it has closed in on a point.

use basin::{CmaEs, CostFunction, DenseMatrix, Executor, PopulationProgress, StepOutcome};

type Solver = CmaEs<Vec<f64>, DenseMatrix>;

/// How widely the first points are spread, and how narrowly the last.
const FIRST_SPREAD: f64 = 0.3;
const LAST_SPREAD: f64 = 1e-4;
const SMALLEST_POPULATION: usize = 4;
/// Points this far beyond a face count as on it, so that a best value on a face is found exactly.
const RIM: f64 = 0.02;

/// The start, and one generation with its mean.
pub const LEAST_BUDGET: usize = SMALLEST_POPULATION + 2;

/// No more scores can be had.
#[derive(Debug)]
pub struct Stopped;

struct Cube<'a, F>(&'a F);

impl<F: Fn(&[f64]) -> Result<f64, Stopped>> CostFunction for Cube<'_, F> {
    type Param = Vec<f64>;
    type Output = f64;
    type Error = Stopped;

    fn cost(&self, point: &Vec<f64>) -> Result<f64, Stopped> {
        self.0(&point.iter().copied().map(reflected).collect::<Vec<_>>())
    }
}

/// Brings any number between 0 and 1, as by mirrors at both.
fn reflected(number: f64) -> f64 {
    let width = 1.0 + 2.0 * RIM;
    let along = (number + RIM).rem_euclid(2.0 * width);
    (along.min(2.0 * width - along) - RIM).clamp(0.0, 1.0)
}

/// Asks for at most `budget` scores, a generation at a time on the present pool. Which points it asks for
/// depends only on its arguments and on the scores.
pub fn search(
    start: &[f64],
    seed: u64,
    mut budget: usize,
    score: &(impl Fn(&[f64]) -> Result<f64, Stopped> + Sync),
) -> Result<(), Stopped> {
    let (mut middle, mut wanted) = (start.to_vec(), Solver::default_lambda(start.len()));
    for round in 0.. {
        // Each generation also scores its mean.
        let population = wanted.min(budget.saturating_sub(1));
        if population < SMALLEST_POPULATION {
            break;
        }
        let solver = Solver::new(seed ^ (round << 53), FIRST_SPREAD)
            .with_lambda(population)
            .with_absolute_distribution_size_tolerance(LAST_SPREAD)
            .with_parallel_evaluation();
        let mut stepper =
            Executor::new(Cube(score), solver, PopulationProgress::from_point(middle)).into_stepper()?;
        while stepper.counts().cost_evals as usize + population < budget
            && matches!(stepper.step()?, StepOutcome::Continue)
        {}
        budget = budget.saturating_sub(stepper.counts().cost_evals as usize);
        (middle, wanted) = (vec![0.5; start.len()], 2 * wanted);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use super::*;

    fn tried(budget: usize, score: fn(&[f64]) -> f64) -> Vec<Vec<f64>> {
        let tried = Mutex::new(Vec::new());
        let note = |point: &[f64]| {
            tried.lock().unwrap().push(point.to_vec());
            Ok(score(point))
        };
        search(&[0.9, 0.1], 3, budget, &note).unwrap();
        let mut tried = tried.into_inner().unwrap();
        tried.sort_by(|a, b| score(a).total_cmp(&score(b)));
        tried
    }

    #[test]
    fn it_keeps_to_its_budget_and_to_the_cube_whatever_the_scores() {
        for budget in (LEAST_BUDGET - 1..40).chain([2000]) {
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
