//! Every combination of some variations, numbered so that the last changes fastest.

use std::ops::Range;

use super::Override;
use super::variation::{FORMS, Variation};
use crate::cli::failure::{CommandError, Outcome};
use crate::cli::params::Setting;
use crate::cli::quantities;
use crate::cli::setup::Setup;
use crate::lang::loaded_code::{Global, GlobalKind};

pub struct ParamGrid<'a> {
    pub variations: &'a [Variation],
    /// Which of them is of the random seed, and not of a `param`.
    pub seed: Option<usize>,
    pub runs: usize,
}

/// `--shard I/N`.
#[derive(Clone, Copy)]
pub struct Shard {
    /// From 1.
    number: usize,
    of: usize,
}

impl Shard {
    pub fn parse(text: &str) -> Result<Self, String> {
        let parts =
            text.split_once('/').and_then(|(number, of)| Some((number.parse().ok()?, of.parse().ok()?)));
        let shard = parts
            .map(|(number, of)| Self { number, of })
            .filter(|shard| (1..=shard.of).contains(&shard.number));
        shard.ok_or_else(|| "this takes I/N, where I counts from 1 to N, such as `2/8`".into())
    }

    /// Shards are stretches, so that their rows one after another are the whole.
    pub fn among(self, runs: usize) -> Range<usize> {
        let border = |shards: usize| (runs as u128 * shards as u128 / self.of as u128) as usize;
        border(self.number - 1)..border(self.number)
    }
}

impl<'a> ParamGrid<'a> {
    pub fn new(variations: &'a [Variation], globals: &[Global], setup: &Setup) -> Outcome<Self> {
        let is_param = |name: &str| {
            globals.iter().any(|global| global.kind == GlobalKind::Parameter && *global.name == *name)
        };
        let seed = variations.iter().position(|variation| variation.name == "seed" && !is_param("seed"));
        let runs = variations.iter().try_fold(1usize, |runs, variation| runs.checked_mul(variation.count()));
        let runs =
            runs.ok_or_else(|| CommandError::usage("these are too many runs to count", "take fewer values"))?;
        let grid = Self { variations, seed, runs };
        for (which, variation) in variations.iter().enumerate() {
            let name = &variation.name;
            let is_set = if seed == Some(which) { setup.seed().is_some() } else { setup.sets(name) };
            if is_set || variations[..which].iter().any(|earlier| earlier.name == *name) {
                return Err(CommandError::usage(
                    format!("`{name}` is given twice"),
                    "set it or vary it, once",
                ));
            }
            for text in variation.samples() {
                if let Override::Param(setting) = grid.change(which, &text)? {
                    setting.check(globals)?;
                }
            }
        }
        Ok(grid)
    }

    /// Which value each variation has in a run.
    pub fn places(&self, run: usize) -> Vec<usize> {
        let mut rest = run;
        let place = |variation: &Variation| {
            let place = rest % variation.count();
            rest /= variation.count();
            place
        };
        let mut places: Vec<usize> = self.variations.iter().rev().map(place).collect();
        places.reverse();
        places
    }

    pub fn changes(&self, run: usize) -> Outcome<Vec<Override>> {
        let texts =
            self.variations.iter().zip(self.places(run)).map(|(variation, place)| variation.text(place));
        texts.enumerate().map(|(which, text)| self.change(which, &text)).collect()
    }

    fn change(&self, which: usize, text: &str) -> Outcome<Override> {
        let name = &self.variations[which].name;
        let change = match self.seed == Some(which) {
            true => quantities::seed(text).map(Override::Seed),
            false => Setting::parse(&format!("{name}={text}")).map(Override::Param),
        };
        change.map_err(|reason| CommandError::usage(format!("`{name}` cannot be `{text}`: {reason}"), FORMS))
    }
}
