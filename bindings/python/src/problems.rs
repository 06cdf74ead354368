//! Jounce's errors and warnings as the classes of `jounce._errors`.

use jounce::{Error, Place, Problem};
use pyo3::prelude::*;

fn class<'py>(py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
    py.import("jounce._errors")?.getattr(name)
}

fn place<'py>(py: Python<'py>, place: &Place) -> PyResult<Bound<'py, PyAny>> {
    class(py, "Place")?.call1((place.file(), place.line(), place.column(), place.text()))
}

pub fn to_python<'py>(py: Python<'py>, problems: &[Problem]) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let convert = |problem: &Problem| {
        let at = problem.place.as_ref().map(|at| place(py, at)).transpose()?;
        let Problem { message, hint, time, target, is_warning, .. } = problem;
        class(py, "Problem")?.call1((message, hint, at, time, target, is_warning, problem.to_string()))
    };
    problems.iter().map(convert).collect()
}

/// A `jounce.Error`.
pub fn exception(py: Python, problems: &[Problem]) -> PyErr {
    let made = to_python(py, problems).and_then(|problems| class(py, "Error")?.call1((problems,)));
    made.map_or_else(|failure| failure, PyErr::from_value)
}

/// A `jounce.Error` that has no place in a script.
pub fn plain_exception(py: Python, message: &str, hint: &str) -> PyErr {
    let made = class(py, "plain_error").and_then(|make| make.call1((message, hint)));
    made.map_or_else(|failure| failure, PyErr::from_value)
}

pub trait OrRaise<T> {
    fn or_raise(self, py: Python) -> PyResult<T>;
}

impl<T> OrRaise<T> for Result<T, Error> {
    fn or_raise(self, py: Python) -> PyResult<T> {
        self.map_err(|error| exception(py, error.problems()))
    }
}
