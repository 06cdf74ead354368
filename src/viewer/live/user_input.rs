//! What the user does in a page: holding keys, dragging a body and setting parameters. All of it reaches the scene as
//! journalled edits.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::lang::units::Unit;
use crate::runtime::{Error, MotionRuntime, RunOptions, Value, check_keyword};

/// A drag is the only program that the viewer starts as a host. That is how it is found again, even after a seek.
const DRAG: &str = "(drag-to goal grip)";
/// The share by which the end of a range may be off after its trip through another unit.
const ROUNDING: f64 = 1e-12;

/// What the user is holding: keys, and a body.
#[derive(Default)]
pub struct UserInput {
    /// The latest value of each input that the page has set.
    inputs: BTreeMap<String, f64>,
    is_dragging: bool,
}

impl UserInput {
    pub fn set_input(&mut self, runtime: &mut MotionRuntime, name: String, value: f64) -> Result<(), Error> {
        runtime.set_input(&name, value)?;
        self.inputs.insert(name, value);
        Ok(())
    }

    /// A body that has gone is let go.
    pub fn drag(
        &mut self,
        runtime: &mut MotionRuntime,
        body: &str,
        grip: [f64; 3],
        goal: [f64; 3],
    ) -> Result<(), Error> {
        runtime.stop_host_programs();
        self.is_dragging = true;
        if runtime.body(body).is_some() {
            runtime.run(DRAG, RunOptions::new().target(body).param("goal", goal).param("grip", grip))?;
        }
        Ok(())
    }

    pub fn release(&mut self, runtime: &mut MotionRuntime) {
        if std::mem::take(&mut self.is_dragging) {
            runtime.stop_host_programs();
        }
    }

    /// Call when the future has been dropped, and with it the releases of what was held at this moment.
    pub fn take_over(&self, runtime: &mut MotionRuntime) {
        runtime.stop_host_programs();
        for (name, value) in &self.inputs {
            // Each has been accepted before.
            let _ = runtime.set_input(name, *value);
        }
    }

    /// With nothing held this is no edit, so closing a tab drops nothing that is yet to be repeated.
    pub fn let_go(&mut self, runtime: &mut MotionRuntime) {
        if std::mem::take(&mut self.is_dragging) || self.inputs.values().any(|value| *value != 0.0) {
            self.inputs.values_mut().for_each(|value| *value = 0.0);
            self.take_over(runtime);
        }
    }
}

/// The value that a page's control gives a `param`.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum ControlValue {
    Bool(bool),
    Number(f64),
    Vector(Vec<f64>),
    /// A string, or a keyword without its colon.
    Text(String),
}

impl ControlValue {
    /// Numbers are scaled as literals are, so that the run is that of `--set` to the last bit.
    pub fn value(self, runtime: &MotionRuntime, name: &str, unit: &str) -> Result<Value, Error> {
        let unit = Unit::from_suffix(unit);
        let in_si =
            |number: f64| unit.and_then(|unit| unit.scale_literal(&number.to_string(), 0)).unwrap_or(number);
        let named = || runtime.parameters().filter(|param| param.name() == name);
        let is_keyword = || named().any(|param| matches!(param.simple_value(), Some(Value::Keyword(_))));
        Ok(match self {
            Self::Bool(truth) => Value::Bool(truth),
            Self::Number(number) => {
                let (number, ends) = (in_si(number), named().find_map(|param| param.range()));
                let is_at = |end: &f64| end.is_finite() && (number - end).abs() <= ROUNDING * end.abs();
                let number = ends.into_iter().flatten().find(is_at).unwrap_or(number);
                if let Some((unit, [low, high])) = unit.zip(ends)
                    && !(low..=high).contains(&number)
                {
                    let [value, low, high] = [number, low, high]
                        .map(|si| format!("{}{}", unit.convert_from_si(si) as f32, unit.suffix()));
                    let message = format!("`{name}` is {value}, which is outside its range");
                    return Err(Error::new(
                        message,
                        format!("give it a value from {low} to {high}, or widen the range"),
                    ));
                }
                Value::Number(number)
            }
            Self::Vector(parts) => Value::Vector(parts.into_iter().map(in_si).map(Value::Number).collect()),
            Self::Text(text) if is_keyword() => {
                let keyword = text.strip_prefix(':').unwrap_or(&text);
                check_keyword(keyword)?;
                Value::keyword(keyword)
            }
            Self::Text(text) => Value::String(text),
        })
    }
}
