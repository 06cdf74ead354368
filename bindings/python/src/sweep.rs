//! The runs of a sweep, which `jounce.sweep` shares out.

use jounce::SweepPlan;
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::call::Call;
use crate::compiled::Compiled;
use crate::problems::{self, OrRaise};
use crate::values;

type Objects<'py> = Vec<Bound<'py, PyAny>>;

#[pyclass(frozen, module = "jounce._native")]
pub struct Sweep(SweepPlan);

#[pymethods]
impl Sweep {
    #[new]
    fn new(
        host: &Bound<PyAny>,
        compiled: &Compiled,
        vary: Vec<(String, Bound<PyAny>)>,
        measures: Vec<(String, String)>,
        duration: Option<f64>,
    ) -> PyResult<Self> {
        let (py, mut plan) = (host.py(), SweepPlan::new(compiled.scene()));
        for (name, given) in vary {
            let varied = if given.is_instance_of::<PyString>() {
                plan.vary(&name, &given.extract::<String>()?)
            } else {
                let texts = given.try_iter()?.map(|value| values::written(&value?));
                plan.vary_over(&name, texts.collect::<PyResult<_>>()?)
            };
            plan = varied.or_raise(py)?;
        }
        Call::make(host, move || {
            let plan = measures.iter().try_fold(plan, |plan, (name, form)| plan.measure(name, form))?;
            duration.into_iter().try_fold(plan, SweepPlan::lasting).map(Self)
        })
    }

    fn columns(&self) -> Vec<String> {
        self.0.columns().to_vec()
    }

    fn run_count(&self) -> usize {
        self.0.run_count()
    }

    /// The cells of one row, and its run's warnings.
    fn run<'py>(&self, host: &Bound<'py, PyAny>, index: usize) -> PyResult<(Objects<'py>, Objects<'py>)> {
        let (py, row) = (host.py(), Call::make(host, || self.0.run(index))?);
        let cells = row.cells.iter().map(|cell| values::cell_to_python(py, cell)).collect::<PyResult<_>>()?;
        Ok((cells, problems::to_python(py, &row.warnings)?))
    }
}
