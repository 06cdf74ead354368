//! A run's table, and the page that plays it.

use std::io;
use std::sync::Mutex;

use jounce::{Cell, HtmlPage, MotionRuntime, Report, Table};
use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::lock::locked;
use crate::values;

#[pyclass(frozen, module = "jounce._native")]
pub struct Recorder(Mutex<Recording>);

struct Recording {
    /// Its storage is in memory, and so fails only if that runs out.
    table: io::Result<Table>,
    page: Option<HtmlPage>,
}

impl Recorder {
    pub fn new(with_page: bool) -> Self {
        Self(Mutex::new(Recording { table: Ok(Table::new()), page: with_page.then(HtmlPage::new) }))
    }

    pub fn add(&self, runtime: &MotionRuntime, report: &Report) {
        let Recording { table, page } = &mut *locked(&self.0);
        // Halting ends the records before they are read for the step.
        let wanted = table.as_mut().ok().filter(|table| !(report.has_halted() && table.has_records()));
        if let Some(Err(error)) = wanted.map(|table| table.add_row(runtime)) {
            *table = Err(error);
        }
        page.iter_mut().for_each(|page| page.add_frame(runtime, report));
    }

    fn cells(&self) -> io::Result<Vec<(jounce::Column, Vec<Cell>)>> {
        let mut recording = locked(&self.0);
        let table = recording.table.as_mut().map_err(|error| error.kind())?;
        let mut columns: Vec<_> = table.columns().into_iter().map(|column| (column, Vec::new())).collect();
        table.each_row(|row| {
            columns.iter_mut().zip(row).for_each(|((_, cells), cell)| cells.push(cell.clone()));
            Ok(())
        })?;
        Ok(columns)
    }
}

#[pymethods]
impl Recorder {
    /// Each column's name, unit and cells.
    fn columns<'py>(&self, py: Python<'py>) -> PyResult<Vec<(String, String, Bound<'py, PyList>)>> {
        let convert = |(column, cells): (jounce::Column, Vec<Cell>)| {
            let cells: PyResult<Vec<_>> = cells.iter().map(|cell| values::cell_to_python(py, cell)).collect();
            Ok((column.name.clone(), column.unit(), PyList::new(py, cells?)?))
        };
        py.detach(|| self.cells())?.into_iter().map(convert).collect()
    }

    fn html(&self, py: Python) -> PyResult<Option<String>> {
        let write = |page: &mut HtmlPage| {
            let mut html = Vec::new();
            page.write(&mut html).map(|()| String::from_utf8_lossy(&html).into_owned())
        };
        Ok(py.detach(|| locked(&self.0).page.as_mut().map(write).transpose())?)
    }
}
