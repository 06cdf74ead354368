//! The table that a sweep makes, and the sweep for a host that decides where each run is made.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::variation::{ParamGrid, Variation};
use super::{Experiment, Override, RunResult};
use crate::cli::report::harmless;
use crate::runtime::{Cell, CompiledScene, DEFAULT_LENGTH, Error, Problem};

/// The name of a measure's source, which shows in the place of an error.
pub(super) const MEASURE: &str = "--measure";

/// What `jounce sweep` does, one run at a time: a row of measures for each combination of values.
///
/// A row depends only on its index, so runs can be shared among threads, or among machines that make the same plan.
///
/// ```
/// use jounce::{CompiledScene, MotionRuntime, SweepPlan};
///
/// let script = r#"(param start 1m) (body "Ball" (ball 10cm) :at [0 start 0])"#;
/// let plan = SweepPlan::new(CompiledScene::new(MotionRuntime::new(), "fall", script)?)
///     .vary("start", "10m:30m:3")?
///     .measure("height", r#"(height "Ball")"#)?
///     .lasting(1.0)?;
/// assert_eq!(plan.columns(), ["start", "height", "error"]);
/// let height = plan.run(1)?.cells[1].as_number().unwrap();
/// assert!((height - (20.0 - 9.81 / 2.0)).abs() < 1e-3);
/// # Ok::<(), jounce::Error>(())
/// ```
#[derive(Debug)]
pub struct SweepPlan {
    /// A runtime can be sent to another thread, but not shared, so they take turns to copy it.
    scene: Mutex<CompiledScene>,
    variations: Vec<Variation>,
    /// Which variation is of the random seed.
    seed: Option<usize>,
    runs: usize,
    /// Each is a name and an expression.
    measures: Vec<(String, String)>,
    columns: Vec<String>,
}

/// What came of one run of a [`SweepPlan`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SweepRow {
    /// One for each column. If the run failed, its measures are empty and the last cell says why.
    pub cells: Vec<Cell>,
    /// The run's warnings, and one if it had no length and was stopped before it came to rest.
    pub warnings: Vec<Problem>,
}

impl SweepPlan {
    /// One run of a scene, with nothing varied and nothing measured.
    pub fn new(mut scene: CompiledScene) -> Self {
        scene.runtime.stop_journal();
        let (variations, measures, columns) = (Vec::new(), Vec::new(), vec!["error".into()]);
        Self { scene: Mutex::new(scene), variations, seed: None, runs: 1, measures, columns }
    }

    /// Varies a `param`, or `seed`, as `--vary` does: over `FROM:TO:COUNT` or `a,b,c`. What is varied last changes
    /// fastest.
    ///
    /// # Errors
    /// If the values are not written so, if `--set` would refuse one, or if the name is already set or varied.
    pub fn vary(self, name: &str, values: &str) -> Result<Self, Error> {
        self.with_variation(name, Variation::parse(&format!("{name}={values}")))
    }

    /// As [`vary`](Self::vary), over values that are each written as `--set` takes them.
    ///
    /// # Errors
    /// As for `vary`.
    pub fn vary_over(self, name: &str, values: Vec<String>) -> Result<Self, Error> {
        self.with_variation(name, Variation::listing(name, values))
    }

    /// Adds a column for one form, which is read when each run ends.
    ///
    /// # Errors
    /// If `form` is not one form that loads, or another column has the name.
    pub fn measure(mut self, name: &str, form: &str) -> Result<Self, Error> {
        self.scene().runtime.clone().compile_record(MEASURE, name, form)?;
        self.measures.push((name.into(), form.into()));
        self.with_columns()
    }

    /// Makes each run last so many seconds, whatever the script says.
    ///
    /// # Errors
    /// If the time is negative or not finite.
    pub fn lasting(self, seconds: f64) -> Result<Self, Error> {
        if !(0.0..f64::INFINITY).contains(&seconds) {
            return Err(Error::new(
                format!("a run cannot last {seconds} s"),
                "give a finite time, 0 or more",
            ));
        }
        self.scene().runtime.override_length(Some(seconds));
        Ok(self)
    }

    /// What is varied, what is measured, and `error`.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// The number of combinations.
    pub fn run_count(&self) -> usize {
        self.runs
    }

    /// Makes the run with this index, counted from 0.
    ///
    /// # Errors
    /// If there is no such run, or the host has interrupted it. A script's error is in the row.
    pub fn run(&self, index: usize) -> Result<SweepRow, Error> {
        if index >= self.runs {
            return Err(Error::new(format!("there is no run {index}"), "count from 0, up to `run_count`"));
        }
        let grid = ParamGrid { variations: &self.variations, seed: self.seed, runs: self.runs };
        let changes = grid.changes(index)?;
        let measures = self.measures.iter().map(|(name, form)| (&**name, &**form)).collect();
        let study = Experiment::of(self.scene().clone(), MEASURE, measures);
        let result = study.run_result(&changes).filter(|_| !study.compiled().runtime.is_interrupted());
        let mut result = result.ok_or_else(|| Error::new("interrupted", "make the run again for its row"))?;
        let mut warnings = std::mem::take(&mut result.warnings);
        if result.is_out_of_time {
            let message = format!("a run was stopped after {DEFAULT_LENGTH} s");
            let hint = "give the runs a length".to_owned();
            warnings.push(Problem { is_warning: true, ..Problem::plain(message, Some(hint)) });
        }
        Ok(SweepRow { cells: row(&changes, result, self.columns.len()), warnings })
    }

    fn scene(&self) -> MutexGuard<'_, CompiledScene> {
        self.scene.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn with_variation(mut self, name: &str, variation: Result<Variation, String>) -> Result<Self, Error> {
        let refusal = |reason| Error::new(format!("`{name}` cannot be varied over these values"), reason);
        self.variations.push(variation.map_err(refusal)?);
        let grid = ParamGrid::new(&self.variations, &self.scene().runtime)?;
        (self.seed, self.runs) = (grid.seed, grid.runs);
        self.with_columns()
    }

    fn with_columns(mut self) -> Result<Self, Error> {
        self.columns = header(&self.variations, self.measures.iter().map(|(name, _)| &**name))?;
        Ok(self)
    }
}

pub(super) fn header<'a>(
    variations: &'a [Variation],
    measures: impl Iterator<Item = &'a str>,
) -> Result<Vec<String>, Error> {
    let mut header = Vec::new();
    for name in variations.iter().map(|variation| variation.name.as_str()).chain(measures).chain(["error"]) {
        let column = harmless(name);
        if header.contains(&column) {
            let hint = "give a measure another name, as in `--measure 'miss=…'`";
            return Err(Error::new(format!("two columns would be named `{name}`"), hint));
        }
        header.push(column);
    }
    Ok(header)
}

pub(super) fn row(changes: &[Override], run_result: RunResult, width: usize) -> Vec<Cell> {
    let mut row: Vec<Cell> = changes.iter().map(Override::as_cell).collect();
    match run_result.measurements {
        Ok(measurements) => {
            row.extend(measurements.into_iter().map(|measurement| measurement.cell).chain([Cell::Empty]))
        }
        Err(problem) => {
            let place = problem.place.as_ref().map(|place| format!(" ({place})")).unwrap_or_default();
            row.resize(width - 1, Cell::Empty);
            row.push(Cell::Text(harmless(&(problem.message + &place))));
        }
    }
    row
}
