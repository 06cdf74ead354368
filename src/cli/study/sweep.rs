//! `jounce sweep`: a run for each combination of values, and a row of measures for each run.

use std::io::{self, Write};
use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use clap::Args;
use rayon::ThreadPool;

use super::grid::{Grid, Shard};
use super::in_order::in_order;
use super::picture::Sketch;
use super::tally::{Tally, progress_bar};
use super::variation::Variation;
use super::{Change, Flags, Study, Trial};
use crate::cli::failure::{Failure, Outcome};
use crate::cli::report::harmless;
use crate::cli::run::{Outlet, Picture, column_of};
use crate::cli::streams;
use crate::cli::{interrupt, threads};
use crate::lang::wording::counted;
use crate::output::{Csv, Destination, RowSink};
use crate::runtime::Cell;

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
    study: &'a Study<'a>,
    grid: &'a Grid<'a>,
    runs: Range<usize>,
    pool: ThreadPool,
    prints_rows: bool,
    tally: Tally,
    sketch: Option<Sketch<'a>>,
}

pub fn run(options: &Options) -> Outcome {
    let measures = options.measures.iter().map(|text| column_of(text)).collect();
    let study = Study::new(&options.flags, "--measure", measures)?;
    let grid = Grid::new(&options.variations, &study.globals, &options.flags.setup)?;
    let header = header(&study, &grid)?;
    let plot = options
        .plot
        .as_deref()
        .map(|path| Outcome::Ok((Picture::named(path)?, Outlet::new(path, |_| false)?)));
    let plot = plot.transpose()?;
    let is_plotted_to =
        |destination: Option<&_>| plot.as_ref().is_some_and(|(_, outlet)| outlet.is(destination));
    // A plot in the terminal takes the place of the rows.
    let rows = options.csv.as_deref().or((!is_plotted_to(None)).then_some(Path::new("-")));
    let rows = rows.map(|path| Outlet::new(path, is_plotted_to)).transpose()?;
    let outlets = || rows.iter().chain(plot.iter().map(|(_, outlet)| outlet));
    let spare_inputs = || outlets().try_for_each(|outlet| outlet.spare(&study.inputs));
    spare_inputs()?;

    let mut sweep = Sweep {
        study: &study,
        grid: &grid,
        runs: options.shard.map_or(0..grid.runs, |shard| shard.among(grid.runs)),
        pool: threads::pool(study.jobs)?,
        prints_rows: rows.as_ref().is_some_and(|outlet| outlet.is(None)),
        tally: Tally::default(),
        sketch: plot.as_ref().map(|_| Sketch::new(&study, &grid)).transpose()?,
    };
    let old_table = rows.iter().find(|outlet| outlet.destination.iter().any(Destination::is_existing_file));
    // A shard with no runs to make has its whole result in the header.
    let spares_old_table =
        |sweep: &Sweep| old_table.is_some() && !sweep.tally.has_results() && !sweep.runs.is_empty();
    let mut verdict = Ok(());
    let mut fill = |out: &mut dyn Write| {
        // The runs may read more files.
        verdict = sweep.write_rows(&header, out)?.and_then(|()| Ok(spare_inputs()?));
        Ok(verdict.is_ok() && !spares_old_table(&sweep))
    };
    // Rows that cannot be written are no reason to lose the plot.
    let written = match &rows {
        Some(outlet) => outlet.write_slowly(fill),
        None => fill(&mut io::sink()).map(drop).or(Ok(())),
    };
    verdict?;
    sweep.tally.show();
    if let Some(outlet) = old_table.filter(|_| spares_old_table(&sweep)) {
        let path = harmless(&outlet.path.to_string_lossy());
        streams::tell(&format!("note: no run gave a result, so `{path}` is left as it was\n"));
    }
    if let (Some((picture, outlet)), Some(sketch)) = (&plot, &sweep.sketch) {
        match sweep.tally.has_results() {
            true => sketch.draw(*picture, outlet).map_err(Failure::Failed)?,
            false => streams::tell("note: there are no results to plot\n"),
        }
    }
    written.map_err(Failure::Failed)?;
    if interrupt::is_set() {
        streams::tell(&format!("note: interrupted after {}\n", counted(sweep.tally.runs, "run")));
        return Err(Failure::Interrupted);
    }
    if sweep.tally.have_all_failed() { Err(Failure::Reported) } else { Ok(()) }
}

fn header(study: &Study, grid: &Grid) -> Outcome<Vec<Cell>> {
    let varied = grid.variations.iter().map(|variation| variation.name.as_str());
    let mut header = Vec::new();
    for name in varied.chain(study.questions.iter().map(|(name, _)| *name)).chain(["error"]) {
        let cell = Cell::Text(harmless(name));
        if header.contains(&cell) {
            let hint = "give a measure another name, as in `--measure 'miss=…'`";
            return Err(Failure::usage(format!("two columns would be named `{name}`"), hint));
        }
        header.push(cell);
    }
    Ok(header)
}

impl Sweep<'_> {
    /// Ends early at Ctrl-C, or when nobody wants more.
    fn write_rows(&mut self, header: &[Cell], out: &mut dyn Write) -> io::Result<Outcome> {
        let (study, grid, mut csv) = (self.study, self.grid, Csv::new(out));
        csv.row(header).and_then(|()| csv.flush())?;
        let bar = progress_bar(self.runs.len(), self.prints_rows);
        let work = |run| {
            let changes = grid.changes(run)?;
            let trial = study.trial(&changes).inspect(|_| bar.inc(1));
            Ok(trial.map(|trial| (changes, trial)))
        };
        let mut take = |run, result: Outcome<Option<(Vec<Change>, Trial)>>| {
            let Ok(Some((changes, trial))) = result else { return ControlFlow::Break(Ok(result.map(drop))) };
            self.tally.add(&trial, run as f64, || Change::as_flags(&changes));
            self.sketch.iter_mut().for_each(|sketch| sketch.add(run, &trial));
            let row = row(&changes, trial, header.len());
            match bar.suspend(|| csv.row(&row).and_then(|()| csv.flush())) {
                Ok(()) if self.sketch.is_some() || !streams::is_output_closed() => ControlFlow::Continue(()),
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

fn row(changes: &[Change], trial: Trial, width: usize) -> Vec<Cell> {
    let mut row: Vec<Cell> = changes.iter().map(Change::as_cell).collect();
    match trial.answers {
        Ok(answers) => row.extend(answers.into_iter().map(|answer| answer.cell).chain([Cell::Empty])),
        Err(problem) => {
            let place = problem.place.as_ref().map(|place| format!(" ({place})")).unwrap_or_default();
            row.resize(width - 1, Cell::Empty);
            row.push(Cell::Text(harmless(&(problem.message + &place))));
        }
    }
    row
}
