//! The episodes of `jounce.Env` and `jounce.VectorEnv`, which are stepped together.

use std::collections::BTreeMap;
use std::sync::Mutex;

use jounce::CompiledScene;
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::call::Call;
use crate::compiled::Compiled;
use crate::episode::{Episode, Failure, Rules};
use crate::lock::locked;
use crate::problems::plain_exception;
use crate::runtime::{self, Runtime};
use crate::values;
use crate::workers::Workers;

#[pyclass(frozen, module = "jounce._native")]
pub struct Batch {
    scene: Mutex<CompiledScene>,
    rules: Rules,
    /// How many numbers each observation must have, once that is known.
    width: Option<usize>,
    state: Mutex<State>,
}

struct State {
    episodes: Vec<Episode>,
    workers: Workers,
}

/// An episode's scene, its latest observation, and whether it has halted.
type Saved = (Vec<u8>, Vec<f64>, bool);

impl Batch {
    /// A word that used its own environment from a helper thread would wait for ever, so nobody waits.
    fn with_state<T>(&self, work: impl FnOnce(&mut State) -> PyResult<T>) -> PyResult<T> {
        let busy =
            |_| PyRuntimeError::new_err("this environment is in use, by another thread or by its own word");
        work(&mut *self.state.try_lock().map_err(busy)?)
    }
}

#[pymethods]
impl Batch {
    #[new]
    fn new(compiled: &Compiled, rules: Rules, size: usize, threads: usize, width: Option<usize>) -> Self {
        let episodes = std::iter::repeat_with(Episode::default).take(size).collect();
        let state = State { episodes, workers: Workers::new(threads.min(size)) };
        Self { scene: Mutex::new(compiled.scene()), rules, width, state: Mutex::new(state) }
    }

    /// Resets the episodes that have a seed, and steps the others if there are actions, which are `float64`s. It
    /// gives a row for each episode: the observation, the reward, and whether it is terminated and truncated.
    fn advance<'py>(
        &self,
        host: &Bound<'py, PyAny>,
        seeds: BTreeMap<usize, u64>,
        actions: Option<&[u8]>,
    ) -> PyResult<Bound<'py, PyByteArray>> {
        let (py, call, rules) = (host.py(), Call::new(host), &self.rules);
        let actions: Option<Vec<f64>> =
            actions.map(|bytes| bytes.as_chunks().0.iter().copied().map(f64::from_ne_bytes).collect());
        self.with_state(|State { episodes, workers }| {
            let inputs = rules.inputs.len();
            if actions.as_ref().is_some_and(|actions| actions.len() != episodes.len() * inputs) {
                return Err(PyValueError::new_err("there must be one action for each environment"));
            }
            workers.for_each(py, &call, episodes.iter_mut().enumerate(), |(index, episode)| {
                let outcome = match (seeds.get(&index), &actions) {
                    (Some(seed), _) => {
                        let scene = locked(&self.scene).clone();
                        episode.reset(rules, scene, *seed)
                    }
                    (None, Some(actions)) => episode.step(rules, &actions[index * inputs..][..inputs], &call),
                    (None, None) => Ok(()),
                };
                episode.failure = outcome.err();
            })?;
            let warnings: Vec<_> =
                episodes.iter_mut().flat_map(|episode| episode.warnings.drain(..)).collect();
            call.warn(py, &warnings)?;
            call.check(py, &[])?;
            match episodes.iter_mut().find_map(|episode| episode.failure.take()) {
                Some(Failure::Script(problems)) => call.check(py, &problems)?,
                Some(Failure::Unusable { message, hint }) => return Err(plain_exception(py, &message, hint)),
                None => {}
            }
            rows(py, episodes, self.width)
        })
    }

    /// A copy of one episode's scene.
    fn runtime(&self, index: usize) -> PyResult<Option<Runtime>> {
        self.with_state(|state| {
            Ok(state.episodes.get(index).and_then(|it| it.runtime.clone()).map(Into::into))
        })
    }

    fn save(&self) -> PyResult<Vec<Option<Saved>>> {
        let save = |episode: &Episode| {
            Some((episode.runtime.as_ref()?.save(), episode.observation.clone(), episode.has_halted))
        };
        self.with_state(|state| Ok(state.episodes.iter().map(save).collect()))
    }

    fn restore(&self, host: &Bound<PyAny>, words: Vec<String>, saved: Vec<Option<Saved>>) -> PyResult<()> {
        self.with_state(|state| {
            for (episode, saved) in state.episodes.iter_mut().zip(saved) {
                let Some((scene, observation, has_halted)) = saved else { continue };
                episode.runtime = Some(Call::make(host, || runtime::restored(&words, &scene, &[]))?);
                (episode.observation, episode.has_halted) = (observation, has_halted);
            }
            Ok(())
        })
    }
}

fn rows<'py>(
    py: Python<'py>,
    episodes: &[Episode],
    width: Option<usize>,
) -> PyResult<Bound<'py, PyByteArray>> {
    let mut numbers = Vec::new();
    for Episode { observation, reward, is_terminated, is_truncated, .. } in episodes {
        if let Some(width) = width.filter(|width| *width != observation.len()) {
            let message = format!("the observation's length was {width}, and is now {}", observation.len());
            return Err(plain_exception(py, &message, "pad it to one length"));
        }
        numbers.extend(observation);
        numbers.extend([*reward, (*is_terminated).into(), (*is_truncated).into()]);
    }
    values::numbers_to_python(py, &numbers)
}
