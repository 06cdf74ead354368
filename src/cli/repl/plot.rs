//! `:plot`: running for a while, and drawing what a form gave on the way.

use super::Outcome;
use super::session::Repl;
use crate::cli::run::chart_text;
use crate::lang::form::{Form, FormKind};
use crate::output::plot::Chart;
use crate::output::{Table, TableError};
use crate::runtime::Error;

impl Repl<'_> {
    pub fn plot(&mut self, expr: &str, time: f64) -> Outcome {
        let bound = self.target.as_deref().map(|target| {
            let target = Form { kind: FormKind::Str(target.into()), span: Default::default() };
            format!("(bind {target}\n{expr}\n)")
        });
        self.runtime.observe(":plot", expr, bound.as_deref().unwrap_or(expr))?;
        self.forget_dropped_future();
        let report = self.runtime.take_report();
        self.show(&report);
        let record = self.runtime.records().last().filter(|_| report.errors().is_empty());
        let table = record.map(|record| Table::in_folder(&std::env::temp_dir()).only(record.id));
        let drawn = table.map_or(Ok(()), |table| self.run_and_draw(table, time));
        self.runtime.stop_observing();
        self.runtime.take_finished();
        drawn.map_err(|unfit| match unfit {
            TableError::Columns { message, .. } => {
                Error::new(message, "plot a number or a vector, such as `(height \"Ball\")`")
            }
            TableError::Io(error) => {
                Error::new(format!("cannot keep the plot's rows on disk: {error}"), "make room")
            }
        })
    }

    fn run_and_draw(&mut self, mut table: Table, time: f64) -> Result<(), TableError> {
        let mut failure = None;
        self.run_watched(time, |runtime| failure = failure.take().or_else(|| table.add_row(runtime).err()));
        failure.map_or(Ok(()), Err)?;
        let (chart, notes) = Chart::of_table(&mut table, None)?;
        self.console.styled_line(&chart_text(&chart));
        notes.iter().for_each(|note| self.console.note(note));
        Ok(())
    }
}
