//! A running scene, which `jounce.Scene` wraps.

use jounce::{Body, Error, MotionRuntime, ProgramHandle, Report, Restored, RunOptions};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyDict};

use crate::call::{self, Call};
use crate::lock::Exclusive;
use crate::problems::OrRaise;
use crate::recorder::Recorder;
use crate::values;

#[pyclass(frozen, module = "jounce._native")]
pub struct Runtime(Exclusive<MotionRuntime>);

impl From<MotionRuntime> for Runtime {
    fn from(runtime: MotionRuntime) -> Self {
        Self(Exclusive::new(runtime))
    }
}

impl Runtime {
    /// Does something that may run scripts, and passes on what they report.
    fn execute<T: Send>(
        &self,
        host: &Bound<PyAny>,
        work: impl FnOnce(&mut MotionRuntime) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        let (py, call) = (host.py(), Call::new(host));
        let (result, report) =
            self.0.with(py, |runtime| call.detached(py, || (work(runtime), runtime.take_report())))?;
        call.deliver(py, &report)?;
        let own = result.as_ref().err().map_or(&[][..], Error::problems);
        call.check(py, &[own, report.errors()].concat())?;
        result.or_raise(py)
    }

    fn per_body<'py, const N: usize>(
        &self,
        py: Python<'py>,
        read: impl Fn(Body) -> [f64; N],
    ) -> PyResult<Bound<'py, PyByteArray>> {
        let rows: Vec<_> = self.0.with(py, |runtime| runtime.bodies().map(read).collect())?;
        values::numbers_to_python(py, rows.as_flattened())
    }
}

/// The scene that `MotionRuntime::save` gave these bytes for. `records` are the names and forms from `add_record`.
pub fn restored(
    words: &[String],
    saved: &[u8],
    records: &[(String, String)],
) -> Result<MotionRuntime, Error> {
    let mut runtime = call::new_runtime(words)?;
    let how = runtime.restore_saved(saved)?;
    if how == Restored::Replayed {
        // That is exact too, so its warning would tell the user nothing.
        runtime.take_report();
    }
    if how != Restored::Directly {
        // The host's records are not in the journal.
        records.iter().try_for_each(|(name, form)| runtime.add_record(name, form))?;
    }
    Ok(runtime)
}

#[pymethods]
impl Runtime {
    /// Takes `count` steps, or fewer if a script halts or fails, or with `until_end` if the scene's length changes,
    /// or it has none and all comes to rest.
    #[pyo3(signature = (host, count, recorder = None, until_end = false))]
    fn step(
        &self,
        host: &Bound<PyAny>,
        mut count: u64,
        recorder: Option<&Bound<Recorder>>,
        until_end: bool,
    ) -> PyResult<()> {
        let (py, call, recorder) = (host.py(), Call::new(host), recorder.map(Bound::get));
        let length = if until_end { self.length(py)? } else { None };
        let has_ended =
            |runtime: &MotionRuntime| runtime.length() != length || length.is_none() && runtime.is_idle();
        // The GIL is taken again only for a step that has something to report.
        let mut next_report = |runtime: &mut MotionRuntime| {
            while count > 0 && !(until_end && has_ended(runtime)) {
                count -= 1;
                let report = runtime.step();
                recorder.inspect(|recorder| recorder.add(runtime, &report));
                if !call::is_empty(&report) || count > 0 && call.should_stop() {
                    return Some(report);
                }
            }
            None
        };
        while let Some(report) = self.0.with(py, |runtime| call.detached(py, || next_report(runtime)))? {
            call.deliver(py, &report)?;
            call.check(py, report.errors())?;
            if report.has_halted() {
                break;
            }
            // Delivering may never reach the interpreter's own check.
            py.check_signals()?;
        }
        call.check(py, &[])
    }

    /// A recorder whose first row and frame are of the scene as it is now.
    fn record(&self, py: Python, with_page: bool) -> PyResult<Recorder> {
        let recorder = Recorder::new(with_page);
        self.0.with(py, |runtime| recorder.add(runtime, &Report::default()))?;
        Ok(recorder)
    }

    fn add_record(&self, host: &Bound<PyAny>, name: &str, form: &str) -> PyResult<()> {
        self.execute(host, |runtime| runtime.add_record(name, form))
    }

    fn eval<'py>(&self, host: &Bound<'py, PyAny>, source: &str) -> PyResult<Bound<'py, PyAny>> {
        values::to_python(host.py(), &self.execute(host, |runtime| runtime.eval(source))?)
    }

    fn call<'py>(
        &self,
        host: &Bound<'py, PyAny>,
        function: &str,
        arguments: Vec<Bound<PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let arguments = arguments.iter().map(values::from_python).collect::<PyResult<Vec<_>>>()?;
        values::to_python(host.py(), &self.execute(host, |runtime| runtime.call(function, &arguments))?)
    }

    fn run(
        &self,
        host: &Bound<PyAny>,
        source: &str,
        target: Option<&str>,
        params: &Bound<PyDict>,
    ) -> PyResult<u128> {
        let mut options = target.map_or_else(RunOptions::new, |target| RunOptions::new().target(target));
        for (name, value) in params {
            options = options.param(name.extract::<String>()?, values::from_python(&value)?);
        }
        self.execute(host, |runtime| runtime.run(source, options)).map(ProgramHandle::to_bits)
    }

    fn is_running(&self, py: Python, program: u128) -> PyResult<bool> {
        self.0.with(py, |runtime| runtime.is_running(ProgramHandle::from_bits(program)))
    }

    fn stop(&self, host: &Bound<PyAny>, program: u128) -> PyResult<()> {
        self.execute(host, |runtime| {
            runtime.stop(ProgramHandle::from_bits(program));
            Ok(())
        })
    }

    fn register(&self, py: Python, name: &str) -> PyResult<()> {
        self.0.with(py, |runtime| call::register(runtime, name))?.or_raise(py)
    }

    fn set_input(&self, name: &str, value: &Bound<PyAny>) -> PyResult<()> {
        let (py, value) = (value.py(), values::from_python(value)?);
        self.0.with(py, |runtime| runtime.set_input(name, value))?.or_raise(py)
    }

    fn emit(&self, kind: &str, data: &Bound<PyAny>) -> PyResult<()> {
        let (py, data) = (data.py(), values::from_python(data)?);
        self.0.with(py, |runtime| runtime.emit(kind, data))?.or_raise(py)
    }

    fn set_param(&self, name: &str, value: &Bound<PyAny>) -> PyResult<()> {
        let (py, setting) = (value.py(), values::setting(name, value)?);
        self.0.with(py, |runtime| runtime.apply_setting(&setting))?.or_raise(py)
    }

    fn params<'py>(&self, py: Python<'py>) -> PyResult<Vec<(String, Bound<'py, PyAny>)>> {
        let params: Vec<_> = self.0.with(py, |runtime| {
            runtime.parameters().map(|param| (param.name().to_owned(), param.value())).collect()
        })?;
        let params = params.into_iter();
        params.map(|(name, value)| Ok((name, values::to_python(py, &value.unwrap_or_default())?))).collect()
    }

    fn time(&self, py: Python) -> PyResult<f64> {
        self.0.with(py, |runtime| runtime.time())
    }

    fn rate(&self, py: Python) -> PyResult<u32> {
        self.0.with(py, |runtime| runtime.rate())
    }

    fn length(&self, py: Python) -> PyResult<Option<f64>> {
        self.0.with(py, |runtime| runtime.length())
    }

    fn is_idle(&self, py: Python) -> PyResult<bool> {
        self.0.with(py, |runtime| runtime.is_idle())
    }

    fn state_hash(&self, py: Python) -> PyResult<u64> {
        self.0.with(py, |runtime| runtime.state_hash())
    }

    fn names(&self, py: Python) -> PyResult<Vec<String>> {
        self.0.with(py, |runtime| runtime.bodies().map(|body| body.name().to_owned()).collect())
    }

    fn positions<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyByteArray>> {
        self.per_body(py, |body| body.pose().position)
    }

    fn rotations<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyByteArray>> {
        self.per_body(py, |body| body.pose().rotation)
    }

    fn velocities<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyByteArray>> {
        self.per_body(py, |body| body.velocity())
    }

    fn angular_velocities<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyByteArray>> {
        self.per_body(py, |body| body.angular_velocity())
    }

    fn stop_journal(&self, py: Python) -> PyResult<()> {
        self.0.with(py, MotionRuntime::stop_journal)
    }

    fn copy(&self, py: Python) -> PyResult<Self> {
        self.0.with(py, |runtime| runtime.clone().into())
    }

    fn save(&self, py: Python) -> PyResult<Vec<u8>> {
        self.0.with(py, |runtime| py.detach(move || MotionRuntime::save(runtime)))
    }

    #[staticmethod]
    fn restore(
        host: &Bound<PyAny>,
        words: Vec<String>,
        saved: &[u8],
        records: Vec<(String, String)>,
    ) -> PyResult<Self> {
        let mut runtime = Call::make(host, || restored(&words, saved, &records))?;
        Call::new(host).warn(host.py(), runtime.take_report().warnings())?;
        Ok(runtime.into())
    }
}
