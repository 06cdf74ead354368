//! `jounce sweep`: a run for each combination of values, and a row of measures for each run.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::sync::mpsc;

use clap::Args;
use rayon::ThreadPool;

use super::picture::SweepPlot;
use super::plan::{MEASURE, header, row};
use super::stats::{RunStats, progress_bar};
use super::variation::{ParamGrid, Shard, Variation};
use super::{Experiment, Flags, Override, RunResult};
use crate::cli::failure::{CommandError, Outcome};
use crate::cli::run::{OutputFile, Picture, column_of};
use crate::cli::streams;
use crate::cli::{interrupt, threads};
use crate::lang::wording::counted;
use crate::output::{Csv, Destination, RowSink};
use crate::runtime::Cell;

/// How far each thread may get ahead of one slow piece. It bounds the results that wait.
const MAX_LEAD: usize = 256;

#[derive(Args)]
#[group(skip)]
pub struct Options {
    /// A `param`, or `seed`, with its values: NAME=FROM:TO:COUNT or NAME=a,b,c (repeatable)
    #[arg(long = "vary", value_name = "NAME=VALUES", required = true, value_parser = Variation::parse)]
    variations: Vec<Variation>,
    /// A column, read when each run ends: EXPR or NAME=EXPR (repeatable)
    #[arg(long = "measure", value_name = "EXPR", required = true)]
    measures: Vec<String>,
    /// Make only the Ith of N shares of the runs, counting from 1
    #[arg(long, value_name = "I/N", value_parser = Shard::parse)]
    shard: Option<Shard>,
    /// Write the rows to a file [default: standard output]
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Draw a curve for one parameter, or a heat map for two, as SVG or PNG (`-` to draw in the terminal)
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    flags: Flags,
}

struct Sweep<'a> {
    study: &'a Experiment<'a>,
    grid: &'a ParamGrid<'a>,
    runs: Range<usize>,
    pool: ThreadPool,
    prints_rows: bool,
    stats: RunStats,
    plot_data: Option<SweepPlot<'a>>,
}

pub fn run(options: &Options) -> Outcome {
    let measures = options.measures.iter().map(|text| column_of(text)).collect();
    let study = Experiment::new(&options.flags, MEASURE, measures)?;
    let grid = ParamGrid::new(&options.variations, &study.compiled().runtime)?;
    let names = study.measures.iter().map(|(name, _)| *name);
    let header: Vec<Cell> = header(grid.variations, names)?.into_iter().map(Cell::Text).collect();
    let mut files = Vec::new();
    let plot = match &options.plot {
        Some(path) => Some((Picture::named(path)?, OutputFile::new(path, &mut files)?)),
        None => None,
    };
    // A plot in the terminal takes the place of the rows.
    let stdout = (!files.iter().any(OutputFile::is_stdout)).then_some(Path::new("-"));
    let rows = options.csv.as_deref().or(stdout).map(|path| OutputFile::new(path, &mut files)).transpose()?;
    let check_no_input_replaced =
        || files.iter().rev().try_for_each(|file| file.check_not_read(&study.inputs));
    check_no_input_replaced()?;

    let mut sweep = Sweep {
        study: &study,
        grid: &grid,
        runs: options.shard.map_or(0..grid.runs, |shard| shard.among(grid.runs)),
        pool: threads::pool(study.jobs)?,
        prints_rows: rows.as_ref().is_some_and(OutputFile::is_stdout),
        stats: RunStats::default(),
        plot_data: plot.as_ref().map(|_| SweepPlot::new(&study, &grid)).transpose()?,
    };
    let old_table = rows.iter().find(|file| file.destination.iter().any(Destination::is_existing_file));
    // A shard with no runs to make has its whole result in the header.
    let spares_old_table =
        |sweep: &Sweep| old_table.is_some() && !sweep.stats.has_results() && !sweep.runs.is_empty();
    let mut verdict = Ok(());
    let mut fill = |out: &mut dyn Write| {
        // The runs may read more files.
        verdict = sweep.write_rows(&header, out)?.and_then(|()| Ok(check_no_input_replaced()?));
        Ok(verdict.is_ok() && !spares_old_table(&sweep))
    };
    // Rows that cannot be written are no reason to lose the plot.
    let written = match &rows {
        Some(file) => file.write_slowly(fill),
        None => fill(&mut io::sink()).map(drop).or(Ok(())),
    };
    verdict?;
    sweep.stats.show();
    if let Some(file) = old_table.filter(|_| spares_old_table(&sweep)) {
        streams::note(&format!("no run gave a result, so `{}` is left as it was", file.path.display()));
    }
    if let (Some((picture, file)), Some(plot_data)) = (&plot, &sweep.plot_data) {
        match sweep.stats.has_results() {
            true => plot_data.draw(*picture, file).map_err(CommandError::Failed)?,
            false => streams::note("there are no results to plot"),
        }
    }
    written.map_err(CommandError::Failed)?;
    if interrupt::is_set() {
        streams::note(&format!("interrupted after {}", counted(sweep.stats.runs, "run")));
        return Err(CommandError::Interrupted);
    }
    if sweep.stats.have_all_failed() { Err(CommandError::Reported) } else { Ok(()) }
}

impl Sweep<'_> {
    /// Ends early at Ctrl-C, or when nobody wants more.
    fn write_rows(&mut self, header: &[Cell], out: &mut dyn Write) -> io::Result<Outcome> {
        let (study, grid, mut csv) = (self.study, self.grid, Csv::new(out));
        csv.row(header).and_then(|()| csv.flush())?;
        let bar = progress_bar(self.runs.len(), self.prints_rows);
        let work = |run| {
            let changes = grid.changes(run)?;
            let run_result = study.run_result(&changes).inspect(|_| bar.inc(1));
            Ok(run_result.map(|run_result| (changes, run_result)))
        };
        let mut take = |run, result: Outcome<Option<(Vec<Override>, RunResult)>>| {
            let Ok(Some((changes, run_result))) = result else {
                return ControlFlow::Break(Ok(result.map(drop)));
            };
            self.stats.add(&run_result, run as f64, || Override::as_flags(&changes));
            self.plot_data.iter_mut().for_each(|plot_data| plot_data.add(run, &run_result));
            let row = row(&changes, run_result, header.len());
            match bar.suspend(|| csv.row(&row).and_then(|()| csv.flush())) {
                Ok(()) if self.plot_data.is_some() || !streams::is_output_closed() => {
                    ControlFlow::Continue(())
                }
                written => ControlFlow::Break(written.map(Ok)),
            }
        };
        let ending = in_order(&self.pool, self.runs.clone(), work, |run, result| {
            take(run, result).map_break(|ending| {
                study.is_over.store(true, Ordering::Relaxed);
                ending
            })
        });
        bar.finish_and_clear();
        ending.break_value().unwrap_or(Ok(Ok(())))
    }
}

/// Does `work` on many threads, and gives `take` the result for each index in order, until it breaks. Work that has
/// been handed out by then is waited for.
fn in_order<T: Send, B>(
    pool: &ThreadPool,
    indices: Range<usize>,
    work: impl Fn(usize) -> T + Sync,
    mut take: impl FnMut(usize, T) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let (work, mut unstarted, mut waiting) = (&work, indices, VecDeque::new());
    pool.in_place_scope_fifo(|scope| {
        loop {
            for index in unstarted.by_ref().take(MAX_LEAD * pool.current_num_threads() - waiting.len()) {
                let (sender, receiver) = mpsc::sync_channel(1);
                scope.spawn_fifo(move |_| drop(sender.send(work(index))));
                waiting.push_back((index, receiver));
            }
            // Only a panic, which the scope passes on, leaves a result missing.
            let next = waiting.pop_front().and_then(|(index, receiver)| Some((index, receiver.recv().ok()?)));
            let Some((index, result)) = next else { return ControlFlow::Continue(()) };
            take(index, result)?;
        }
    })
}
