//! `jounce tune`: the values of parameters for which a measure is least.

use std::sync::{Mutex, PoisonError};

use clap::Args;
use indicatif::ProgressBar;

use super::search::{MIN_BUDGET, search};
use super::stats::{RunStats, progress_bar};
use super::variation::{Interval, normal_name, rounded};
use super::{Experiment, Flags, Override};
use crate::cli::failure::{CommandError, Outcome};
use crate::cli::streams;
use crate::cli::{quantities, threads};
use crate::lang::wording::counted;
use crate::runtime::front_end::format_number;
use crate::runtime::{Cell, Error, MotionRuntime, OnError, ParamSetting, Problem};

/// A value is tried with this many digits of its range's width, so that it is short to print and exact to repeat.
const DIGITS: i32 = 6;

#[derive(Args)]
#[group(skip)]
#[command(group = clap::ArgGroup::new("goal").required(true))]
pub struct Options {
    /// A `param` to tune, within its `:range` or as NAME=FROM:TO (repeatable)
    #[arg(long = "vary", value_name = "NAME", required = true, value_parser = VaryOption::parse)]
    varied: Vec<VaryOption>,
    /// The number to make least, read when each run ends
    #[arg(long, value_name = "EXPR", group = "goal")]
    minimize: Option<String>,
    /// The number to make greatest
    #[arg(long, value_name = "EXPR", group = "goal")]
    maximize: Option<String>,
    /// The most runs to make
    #[arg(long, value_name = "N", default_value = "300", value_parser = budget)]
    budget: usize,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Clone)]
struct VaryOption {
    name: String,
    interval: Option<Interval>,
}

/// A parameter that is being tuned.
struct TunedParam<'a> {
    name: &'a str,
    low: f64,
    high: f64,
    start: f64,
}

struct Tuning<'a> {
    study: &'a Experiment<'a>,
    params: Vec<TunedParam<'a>>,
    /// −1 to maximise.
    sign: f64,
    bar: ProgressBar,
    state: Mutex<SearchState>,
}

#[derive(Default)]
struct SearchState {
    stats: RunStats,
    best: Option<Candidate>,
}

/// Ordered by its fields in turn, so that the best does not depend on which run ended first.
#[derive(PartialEq, PartialOrd)]
struct Candidate {
    score: f64,
    distance_from_start: f64,
    values: Vec<f64>,
}

fn budget(text: &str) -> Result<usize, String> {
    let budget = quantities::count(text).ok().filter(|budget| *budget >= MIN_BUDGET);
    budget.ok_or_else(|| format!("this takes a whole number, {MIN_BUDGET} or more"))
}

pub fn run(options: &Options) -> Outcome {
    let (flag, sign, expr) = match (&options.minimize, &options.maximize) {
        (_, Some(expr)) => ("--maximize", -1.0, expr.as_str()),
        (expr, None) => ("--minimize", 1.0, expr.as_deref().unwrap_or_default()),
    };
    let study = Experiment::new(&options.flags, flag, vec![("score", expr)])?;
    let (params, pool) = (params(&options.varied, &study)?, threads::pool(study.jobs)?);
    let tuning = Tuning {
        study: &study,
        params,
        sign,
        bar: progress_bar(options.budget, false),
        state: Mutex::default(),
    };

    let start: Vec<f64> = tuning.params.iter().map(|param| param.start).collect();
    let place: Vec<f64> = tuning.params.iter().map(|param| param.place_of(param.start)).collect();
    let seed = options.flags.setup.seed.unwrap_or(0);
    let first = tuning.score(start);
    let score_at = |places: &[f64]| {
        tuning.score(tuning.params.iter().zip(places).map(|(param, place)| param.value_at(*place)).collect())
    };
    let is_whole =
        first.is_some() && pool.install(|| search(&place, seed, options.budget - 1, &score_at)).is_some();
    tuning.bar.finish_and_clear();

    let SearchState { stats, best } = &*tuning.state.lock().unwrap_or_else(PoisonError::into_inner);
    stats.show();
    if let Some(best) = best {
        let (runs, score) = (counted(stats.runs, "run"), tuning.shown(best.score));
        let first = first.filter(|score| score.is_finite());
        let first = first.map_or("failed".into(), |score| format!("gave {}", tuning.shown(score)));
        let early = if is_whole { "" } else { "interrupted; " };
        streams::note(&format!("{early}the best of {runs} gave {score}, where the start {first}"));
        streams::print(&(Override::as_flags(&tuning.changes(&best.values)) + "\n"));
    }
    match (is_whole, best) {
        (false, Some(_)) => Err(CommandError::Interrupted),
        (false, None) => {
            streams::note("interrupted before any run gave a number");
            Err(CommandError::Interrupted)
        }
        (true, None) => Err(CommandError::Reported),
        (true, Some(_)) => Ok(()),
    }
}

impl Tuning<'_> {
    fn changes(&self, values: &[f64]) -> Vec<Override> {
        self.params
            .iter()
            .zip(values)
            .map(|(param, value)| Override::Param(ParamSetting::new(param.name, *value)))
            .collect()
    }

    /// A failed run scores worst, and an interrupted one has no score.
    fn score(&self, values: Vec<f64>) -> Option<f64> {
        let changes = self.changes(&values);
        let mut run_result = self.study.run_result(&changes)?;
        let mut score = f64::INFINITY;
        match run_result.measurements.iter().flatten().next().map(|measurement| &measurement.cell) {
            Some(Cell::Number(number)) if number.is_finite() => score = self.sign * number,
            Some(other) => {
                let (given, hint) = match other {
                    Cell::Empty => ("nil".into(), "give the measure a first value that counts as bad"),
                    Cell::Number(number) => (format_number(*number), "look for a division by zero"),
                    Cell::Bool(truth) => (truth.to_string(), "measure how near the run came"),
                    Cell::Text(text) => (text.clone(), "of a vector, take its `length` or one of its parts"),
                };
                let message = format!("`{}` takes a finite number, but this is `{given}`", self.study.flag);
                run_result.measurements = Err(Box::new(Problem::plain(message, Some(hint.into()))));
            }
            None => {}
        }
        let away = |(param, value): (&TunedParam, &f64)| {
            (param.place_of(*value) - param.place_of(param.start)).abs()
        };
        let distance_from_start = self.params.iter().zip(&values).map(away).sum();
        let candidate = Candidate { score, distance_from_start, values };
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        state.stats.add(&run_result, distance_from_start, || Override::as_flags(&changes));
        if score.is_finite() && state.best.as_ref().is_none_or(|best| candidate < *best) {
            self.bar.set_message(format!("(best {})", self.shown(score)));
            state.best = Some(candidate);
        }
        self.bar.inc(1);
        Some(score)
    }

    fn shown(&self, score: f64) -> String {
        format_number(rounded(self.sign * score, score, DIGITS))
    }
}

impl TunedParam<'_> {
    /// From 0 to 1. Halves cannot overflow when subtracted.
    fn place_of(&self, value: f64) -> f64 {
        (value / 2.0 - self.low / 2.0) / (self.high / 2.0 - self.low / 2.0)
    }

    fn value_at(&self, place: f64) -> f64 {
        let value = self.low * (1.0 - place) + self.high * place;
        let is_end = place == 0.0 || place == 1.0;
        if is_end {
            value
        } else {
            rounded(value, self.high / 2.0 - self.low / 2.0, DIGITS).clamp(self.low, self.high)
        }
    }
}

fn params<'a>(varied: &'a [VaryOption], study: &Experiment) -> Outcome<Vec<TunedParam<'a>>> {
    // A parameter has its value and its range once its form has run.
    let mut scene = study.started(&[], OnError::KeepGoing)?;
    let (errors, mut params) = (scene.take_report().errors, Vec::<TunedParam>::new());
    for option in varied {
        if params.iter().any(|param| param.name == option.name) {
            return Err(CommandError::usage(format!("`{}` is given twice", option.name), "vary it once"));
        }
        let (end, unit) = option.interval.map_or((0.0, None), |interval| (interval.ends[1], interval.unit));
        let end =
            unit.map_or(format_number(end), |unit| format_number(unit.convert_from_si(end)) + unit.suffix());
        ParamSetting::parse(&option.name, &end)?.check(&scene.globals())?;
        params.push(option.param(&scene).map_err(|failure| match errors.is_empty() {
            true => failure,
            false => CommandError::Failed(Error::from_problems(errors[..1].to_vec())),
        })?);
    }
    Ok(params)
}

impl VaryOption {
    fn parse(text: &str) -> Result<Self, String> {
        let (name, ends) = text.split_once('=').map_or((text, None), |(name, ends)| (name, Some(ends)));
        let interval = ends.map(|ends| match ends.split(':').collect::<Vec<_>>()[..] {
            [from, to] => Interval::parse(from, to),
            _ => Err("this takes NAME or NAME=FROM:TO, such as `thrust=10N:40N`".into()),
        });
        Ok(Self { name: normal_name(name), interval: interval.transpose()? })
    }

    fn param(&self, scene: &MotionRuntime) -> Outcome<TunedParam<'_>> {
        let name = self.name.as_str();
        let named = || scene.parameters().filter(|param| param.name() == name);
        let Some(start) = named().find_map(|param| f64::try_from(param.value()?).ok()) else {
            return Err(CommandError::usage(
                format!("`{name}` is not a number"),
                "try its values with `jounce sweep`",
            ));
        };
        let declared = named().find_map(|param| param.range());
        let asked = self.interval.map(|Interval { ends: [a, b], .. }| [a.min(b), a.max(b)]);
        let hint = format!("declare `(param {name} … :range [low high])`, or write `--vary {name}=FROM:TO`");
        match (asked.or(declared), declared) {
            (Some([low, high]), Some([least, most])) if low < least || high > most => {
                let [least, most] = [least, most].map(format_number);
                let message = format!("`{name}` can only be from {least} to {most}");
                Err(CommandError::usage(
                    message,
                    "a bare number is in SI: give a unit, or widen its `:range`",
                ))
            }
            (Some([low, high]), _) if low / 2.0 < high / 2.0 && low.is_finite() && high.is_finite() => {
                Ok(TunedParam { name, low, high, start: start.max(low).min(high) })
            }
            _ => Err(CommandError::usage(format!("`{name}` has no range to search"), hint)),
        }
    }
}
