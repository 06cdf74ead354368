//! The value that a page's control gives a `param`.

use serde::Deserialize;

use crate::lang::units::Unit;
use crate::runtime::{Error, MotionRuntime, Value, check_keyword};

/// The share by which the end of a range may be off after its trip through another unit.
const ROUNDING: f64 = 1e-12;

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
