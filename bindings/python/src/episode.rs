//! One episode of an environment: a scene that takes actions, and gives observations and rewards.

use jounce::{CompiledScene, Error, MotionRuntime, Problem, Report, Value};
use pyo3::prelude::*;

use crate::call::Call;

/// A millionth of a step, so that a time which is a whole number of steps is not missed by rounding.
const TIME_TOLERANCE: f64 = 1e-6;
const MAX_STEPS: f64 = 1e18;

/// A `jounce._episodes.Rules`.
#[derive(FromPyObject)]
pub struct Rules {
    /// The input that each number of an action sets.
    pub inputs: Vec<String>,
    /// The script's function that gives the observation.
    observe: String,
    /// The one that gives the observation, the reward and whether the episode has ended.
    judge: String,
    frame_skip: u32,
    duration: Option<f64>,
    default_duration: f64,
}

#[derive(Default)]
pub struct Episode {
    pub runtime: Option<MotionRuntime>,
    pub observation: Vec<f64>,
    pub has_halted: bool,
    pub reward: f64,
    pub is_terminated: bool,
    pub is_truncated: bool,
    pub warnings: Vec<Problem>,
    pub failure: Option<Failure>,
}

pub enum Failure {
    Script(Vec<Problem>),
    Unusable { message: String, hint: &'static str },
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Script(error.problems().to_vec())
    }
}

impl Episode {
    pub fn reset(&mut self, rules: &Rules, mut scene: CompiledScene, seed: u64) -> Result<(), Failure> {
        scene.set_seed(seed)?;
        let runtime = self.runtime.insert(scene.start()?);
        // Forms read the inputs for the first step as they start, so an action for that step would be lost.
        self.has_halted = heed(&runtime.take_report(), &mut self.warnings)?;
        self.has_halted |= heed(&runtime.step(), &mut self.warnings)?;
        let observation = runtime.call(&rules.observe, &[])?;
        self.has_halted |= heed(&runtime.take_report(), &mut self.warnings)?;
        (self.reward, self.is_terminated, self.is_truncated) = (0.0, false, false);
        self.observe(&observation)
    }

    pub fn step(&mut self, rules: &Rules, action: &[f64], call: &Call) -> Result<(), Failure> {
        let Some(runtime) = &mut self.runtime else {
            return Err(unusable("this episode has not begun".into(), "reset every environment first"));
        };
        for (input, value) in rules.inputs.iter().zip(action) {
            runtime.set_input(input, *value)?;
        }
        let duration = rules.duration.or(runtime.length()).unwrap_or(rules.default_duration);
        let last_step =
            1 + (duration * f64::from(runtime.rate()) - TIME_TOLERANCE).ceil().min(MAX_STEPS) as u64;
        let mut has_halted = self.has_halted;
        for _ in 0..rules.frame_skip {
            has_halted |= heed(&runtime.step(), &mut self.warnings)?;
            if has_halted || runtime.step_count() == last_step || call.should_stop() {
                break;
            }
        }
        let judged: Vec<Value> = runtime.call(&rules.judge, &[])?.try_into()?;
        has_halted |= heed(&runtime.take_report(), &mut self.warnings)?;
        self.has_halted = has_halted;
        self.is_truncated = runtime.step_count() >= last_step;
        let [observation, reward, has_ended] = &judged[..] else {
            return Err(unusable("the expressions do not give three values".into(), "check their brackets"));
        };
        self.reward = number(reward).ok_or_else(|| {
            unusable(format!("the reward is `{reward}`"), "it must be a finite number or a boolean")
        })?;
        self.is_terminated = match has_ended {
            Value::Bool(has_ended) => has_halted || *has_ended,
            _ => has_halted || *has_ended != Value::Nil,
        };
        self.observe(observation)
    }

    fn observe(&mut self, observation: &Value) -> Result<(), Failure> {
        self.observation.clear();
        flatten(observation, &mut self.observation)
    }
}

/// Gives whether a script has halted.
fn heed(report: &Report, warnings: &mut Vec<Problem>) -> Result<bool, Failure> {
    warnings.extend_from_slice(report.warnings());
    if report.errors().is_empty() {
        Ok(report.has_halted())
    } else {
        Err(Failure::Script(report.errors().into()))
    }
}

fn number(value: &Value) -> Option<f64> {
    match *value {
        Value::Number(number) => number.is_finite().then_some(number),
        Value::Bool(truth) => Some(truth.into()),
        _ => None,
    }
}

fn flatten(value: &Value, numbers: &mut Vec<f64>) -> Result<(), Failure> {
    match value {
        Value::Vector(items) | Value::List(items) => {
            items.iter().try_for_each(|item| flatten(item, numbers))?
        }
        Value::Rotation(parts) => numbers.extend(parts),
        other => numbers.push(number(other).ok_or_else(|| {
            let hint = "it must be made of finite numbers, booleans, vectors and rotations";
            unusable(format!("the observation holds `{other}`"), hint)
        })?),
    }
    Ok(())
}

fn unusable(message: String, hint: &'static str) -> Failure {
    Failure::Unusable { message, hint }
}
