//! Many runs of one scene: what `sweep` and `tune` share. The scene is compiled once. Each run starts from a clone
//! of it with some parameters overridden, on a thread of a pool, and its measures are read when it ends.

mod picture;
pub mod plan;
mod search;
mod stats;
pub mod sweep;
pub mod tune;
mod variation;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use clap::Args;

use super::failure::{CommandError, Outcome};
use super::input_file::InputFile;
use super::run::{self, Compiled, ReadFiles, RunEnd, RunPolicy};
use super::setup::Setup;
use super::{interrupt, quantities, report, threads};
use crate::lang::units::Dimension;
use crate::runtime::{
    Cell, CompiledScene, Error, MotionRuntime, OnError, ParamSetting, Problem, Report, Value,
};

#[derive(Args)]
#[group(skip)]
pub struct Flags {
    /// Scripts that make one scene: files, `-` for standard input, or built-in examples
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// How many runs to make at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = threads::count)]
    jobs: Option<NonZeroUsize>,
    /// How long each run lasts, in scene time, whatever the script says [default: until all is still, or 60s]
    #[arg(long = "for", value_name = "TIME", value_parser = quantities::length, allow_hyphen_values = true)]
    length: Option<f64>,
    /// Set input actions from a table, from its start in each run
    #[arg(long, value_name = "FILE.csv")]
    inputs: Option<PathBuf>,
    #[command(flatten)]
    setup: Setup,
}

/// A scene that has been compiled but not started, and what to ask of it when a run ends.
struct Experiment<'a> {
    /// A runtime can be sent to another thread, but not shared, so they take turns to copy it.
    scene: Mutex<CompiledScene>,
    /// The flag that gave the measures.
    flag: &'a str,
    /// Each is a name and an expression.
    measures: Vec<(&'a str, &'a str)>,
    inputs: ReadFiles,
    jobs: NonZeroUsize,
    /// Set once no more results are wanted.
    is_over: AtomicBool,
}

/// How one run differs from the others.
enum Override {
    Param(ParamSetting),
    Seed(u64),
}

struct Measurement {
    cell: Cell,
    dimension: Option<Dimension>,
}

/// What came of one run.
struct RunResult {
    /// One for each measure, or the first error.
    measurements: Result<Vec<Measurement>, Box<Problem>>,
    warnings: Vec<Problem>,
    is_out_of_time: bool,
}

impl<'a> Experiment<'a> {
    fn new(flags: &Flags, flag: &'a str, measures: Vec<(&'a str, &'a str)>) -> Outcome<Self> {
        let (setup, inputs) = (&flags.setup, ReadFiles::default());
        let mut runtime = setup.runtime()?;
        runtime.stop_journal();
        runtime.override_length(flags.length);
        inputs.watch(&mut runtime);
        flags.inputs.iter().for_each(|path| inputs.add(path));
        InputFile::play(flags.inputs.as_deref(), setup, &mut runtime)?;
        let compiled = match run::compile_all(&flags.files, setup, &inputs, &mut runtime)? {
            Compiled::Scripts(load) => load,
            Compiled::Take { name, .. } => {
                let message = format!("`{name}` is a take, which is one run");
                return Err(CommandError::usage(message, "name its scripts"));
            }
        };
        inputs.add_named_by(&runtime);
        report::show(&runtime.take_report().warnings);
        for (name, expr) in &measures {
            runtime.clone().compile_record(flag, name, expr)?;
        }
        let jobs = flags.jobs.or(std::thread::available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN);
        Ok(Self { inputs, jobs, ..Self::of(CompiledScene { runtime, load: compiled }, flag, measures) })
    }

    fn of(scene: CompiledScene, flag: &'a str, measures: Vec<(&'a str, &'a str)>) -> Self {
        Self {
            scene: Mutex::new(scene),
            flag,
            measures,
            inputs: ReadFiles::default(),
            jobs: NonZeroUsize::MIN,
            is_over: AtomicBool::new(false),
        }
    }

    fn compiled(&self) -> MutexGuard<'_, CompiledScene> {
        self.scene.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The scene at time 0.
    fn started(&self, changes: &[Override], on_error: OnError) -> Result<MotionRuntime, Error> {
        let CompiledScene { mut runtime, load } = self.compiled().clone();
        for change in changes {
            match change {
                Override::Param(setting) => runtime.preset(setting)?,
                Override::Seed(seed) => runtime.set_seed(*seed),
            }
        }
        runtime.start_load(load, on_error);
        Ok(runtime)
    }

    /// Gives nothing if Ctrl-C or the end of the study has cut the run short.
    fn run_result(&self, changes: &[Override]) -> Option<RunResult> {
        let is_unwanted = || interrupt::is_set() || self.is_over.load(Ordering::Relaxed);
        if is_unwanted() {
            return None;
        }
        let mut problems = Report::default();
        let ran = threads::within(NonZeroUsize::MIN, || self.run(changes, &mut problems));
        if is_unwanted() {
            return None;
        }
        let Report { mut errors, warnings, .. } = problems;
        let (measurements, ending) = ran.and_then(|ran| ran).unwrap_or_else(|error| {
            errors.extend_from_slice(error.problems());
            (Vec::new(), RunEnd::Failed)
        });
        let measurements = errors.into_iter().next().map_or(Ok(measurements), |first| Err(Box::new(first)));
        Some(RunResult { measurements, warnings, is_out_of_time: ending == RunEnd::OutOfTime })
    }

    /// Keeps the run's errors and warnings in `problems`, and drops what it prints.
    fn run(&self, changes: &[Override], problems: &mut Report) -> Result<(Vec<Measurement>, RunEnd), Error> {
        let mut see = |runtime: &MotionRuntime, report: &Report| {
            report.errors.iter().chain(&report.warnings).for_each(|problem| problems.add(problem.clone()));
            !self.is_over.load(Ordering::Relaxed) && !runtime.is_interrupted()
        };
        let mut runtime = self.started(changes, OnError::Stop)?;
        let policy =
            RunPolicy { is_realtime: false, on_error: OnError::Stop, replayed: None, is_unbounded: false };
        let ending = run::drive(&mut runtime, &policy, &mut see, &mut run::is_idle);
        let mut measurements = Vec::new();
        if matches!(ending, RunEnd::Failed | RunEnd::Interrupted | RunEnd::Abandoned) {
            return Ok((measurements, ending));
        }
        for (name, expr) in &self.measures {
            runtime.observe(self.flag, name, expr)?;
            let record = runtime.records().last();
            measurements
                .extend(record.map(|last| Measurement { cell: last.cell(), dimension: last.dimension }));
        }
        runtime.finish();
        let report = runtime.take_report();
        see(&runtime, &report);
        Ok((measurements, ending))
    }
}

impl Override {
    fn as_cell(&self) -> Cell {
        match self {
            Self::Param(ParamSetting { value: Value::Number(si), .. }) if si.is_finite() => Cell::Number(*si),
            Self::Param(setting) => Cell::Text(setting.text.clone()),
            Self::Seed(seed) => Cell::Number(*seed as f64),
        }
    }

    /// What `jounce run` takes to make the same run.
    fn as_flags(changes: &[Self]) -> String {
        let flag = |change: &Self| match change {
            Self::Param(ParamSetting { name, text, .. }) => {
                format!("--set {}", for_shell(format!("{name}={text}")))
            }
            Self::Seed(seed) => format!("--seed {seed}"),
        };
        changes.iter().map(flag).collect::<Vec<_>>().join(" ")
    }
}

fn for_shell(word: String) -> String {
    let is_plain =
        word.chars().all(|character| character.is_alphanumeric() || "-+_=.,:/%".contains(character));
    if is_plain { word } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
