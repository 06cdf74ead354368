//! Scripts that have been compiled with their settings, from which scenes, episodes and sweeps start.

use std::sync::Mutex;

use jounce::{CompiledScene, Limits};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::call::{self, Call};
use crate::lock::locked;
use crate::runtime::Runtime;
use crate::values;

/// A `jounce._recipe.Recipe`.
#[derive(FromPyObject)]
struct Recipe<'py> {
    name: String,
    text: String,
    further_sources: Vec<(String, String)>,
    params: Bound<'py, PyDict>,
    seed: Option<u64>,
    rate: Option<u32>,
    limits: Bound<'py, PyDict>,
    is_standalone: bool,
}

#[pyclass(frozen, module = "jounce._native")]
pub struct Compiled(Mutex<CompiledScene>);

impl Compiled {
    pub fn scene(&self) -> CompiledScene {
        locked(&self.0).clone()
    }
}

#[pymethods]
impl Compiled {
    #[new]
    fn new(host: &Bound<PyAny>, words: Vec<String>, recipe: Recipe) -> PyResult<Self> {
        let Recipe { name, text, further_sources, params, seed, rate, limits, is_standalone } = recipe;
        let settings = params.iter().map(|(name, value)| values::setting(&name.extract::<String>()?, &value));
        let (settings, limits) = (settings.collect::<PyResult<Vec<_>>>()?, limits_from(&limits)?);
        Call::make(host, || {
            let mut runtime = call::new_runtime(&words)?;
            runtime.set_limits(limits);
            rate.map_or(Ok(()), |rate| runtime.set_rate(rate))?;
            if is_standalone {
                runtime.set_standalone();
            }
            let mut scene = CompiledScene::new(runtime, &name, &text)?;
            for (name, text) in &further_sources {
                scene = scene.with_source(name, text)?;
            }
            seed.map_or(Ok(()), |seed| scene.set_seed(seed))?;
            settings.iter().try_for_each(|setting| scene.apply_setting(setting))?;
            Ok(Self(Mutex::new(scene)))
        })
    }

    fn start(&self, host: &Bound<PyAny>) -> PyResult<Runtime> {
        let mut runtime = Call::make(host, || self.scene().start())?;
        Call::new(host).deliver(host.py(), &runtime.take_report())?;
        Ok(runtime.into())
    }
}

fn limits_from(given: &Bound<PyDict>) -> PyResult<Limits> {
    let mut limits = Limits::default();
    for (name, value) in given {
        match name.extract::<String>()?.as_str() {
            "instructions" => limits.instructions = value.extract()?,
            "memory" => limits.memory = value.extract()?,
            "call_depth" => limits.call_depth = value.extract()?,
            "nesting" => limits.nesting = value.extract()?,
            "file_size" => limits.file_size = value.extract()?,
            "tasks" => limits.tasks = value.extract()?,
            "bodies" => limits.bodies = value.extract()?,
            other => {
                return Err(PyValueError::new_err(format!(
                    "there is no limit `{other}`: they are instructions, memory, call_depth, nesting, file_size, \
                     tasks and bodies"
                )));
            }
        }
    }
    Ok(limits)
}
