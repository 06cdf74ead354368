//! The native half of the Python package `jounce`. The public classes are written in Python, in `jounce/`, and
//! `jounce/_native.pyi` has the types of what is here.
//!
//! Nothing here keeps a Python object. Each call is given the `Host` that has the words and the files, so Python's
//! collector sees every reference, and a runtime is copied without any.

mod batch;
mod call;
mod compiled;
mod episode;
mod lock;
mod problems;
mod recorder;
mod runtime;
mod sweep;
mod values;
mod workers;

use pyo3::prelude::*;

#[pymodule(name = "_native")]
mod native {
    use std::ffi::OsString;

    use jounce::{Example, Limits, MotionRuntime};
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::batch::Batch;
    #[pymodule_export]
    use crate::compiled::Compiled;
    use crate::problems::OrRaise;
    #[pymodule_export]
    use crate::recorder::Recorder;
    #[pymodule_export]
    use crate::runtime::Runtime;
    #[pymodule_export]
    use crate::sweep::Sweep;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Unlike Python's count, this heeds a container's quota.
    #[pyfunction]
    fn cores() -> usize {
        std::thread::available_parallelism().map_or(1, usize::from)
    }

    #[pyfunction]
    fn default_file_size() -> usize {
        Limits::default().file_size
    }

    #[pyfunction]
    fn examples() -> Vec<(&'static str, &'static str)> {
        Example::all().map(|example| (example.name(), example.summary())).collect()
    }

    #[pyfunction]
    fn example(py: Python, name: &str) -> PyResult<(String, &'static str)> {
        Example::named(name).map(|example| (example.file_name(), example.text())).or_raise(py)
    }

    #[pyfunction]
    fn example_data(file: &str) -> Option<&'static [u8]> {
        Example::file(file)
    }

    /// `files` is a `Disk`.
    #[pyfunction]
    fn script_for_model(files: Py<PyAny>, name: &str, path: &str) -> Option<String> {
        let mut runtime = MotionRuntime::new();
        runtime.set_loader(move |path| {
            Python::attach(|py| Ok(files.call_method1(py, "read", (path,))?.extract::<Vec<u8>>(py)?))
        });
        runtime.script_for_model(name, path)
    }

    #[pyfunction]
    fn decode(py: Python, name: &str, data: &[u8]) -> PyResult<String> {
        MotionRuntime::new().decode(name, data).or_raise(py)
    }

    #[pyfunction]
    fn run_command(py: Python, arguments: Vec<OsString>) -> u8 {
        py.detach(|| jounce::run_command(arguments))
    }
}
