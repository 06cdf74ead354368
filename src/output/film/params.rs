//! A scene's `param`s, in the units in which they were written.

use std::sync::Arc;

use serde::Serialize;
use serde_json::Value as Json;

use crate::lang::read::{parse_quantity, tokens};
use crate::lang::source::Span;
use crate::lang::units::Unit;
use crate::runtime::{MotionRuntime, Parameter, Value};

#[derive(PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ParamDesc {
    pub name: String,
    /// Its place in the order of declaration.
    order: usize,
    value: Json,
    range: Option<[f64; 2]>,
    unit: String,
    is_whole: bool,
    doc: String,
}

/// Describes the parameters in each step, and reads their declarations again only after a change.
#[derive(Default)]
pub struct ParamTracker {
    known: Vec<(Span, Value)>,
    described: Vec<Arc<ParamDesc>>,
}

impl ParamTracker {
    pub fn take(&mut self, runtime: &MotionRuntime, with_strings: bool) -> &[Arc<ParamDesc>] {
        let is_wanted = |value: &Value| with_strings || !matches!(value, Value::String(_));
        let params = || {
            runtime.parameters().filter_map(|param| Some((param, param.simple_value().filter(is_wanted)?)))
        };
        let known: Vec<_> = params().map(|(declared, value)| (declared.span(), value)).collect();
        if known != self.known {
            (self.known, self.described) = (known, Vec::new());
            for (order, (declared, value)) in params().enumerate() {
                // Files that declare one name share its setting.
                if self.described.iter().all(|param| param.name != declared.name()) {
                    self.described.push(Arc::new(ParamDesc::new(order, declared, &value)));
                }
            }
        }
        &self.described
    }
}

impl ParamDesc {
    fn new(order: usize, declared: Parameter, value: &Value) -> Self {
        let name = declared.place();
        let after_name = name.as_ref().and_then(|name| name.source_text().get(name.range().end..));
        let words = rest_of_form(after_name.unwrap_or_default());
        let literals: Vec<_> =
            words.iter().filter_map(|word| Some((*word, parse_quantity(word)?.1))).collect();
        let (dimension, is_computed) = (declared.dimension(), words.contains(&"("));
        let is_own = |unit: &Unit| dimension.map_or(!is_computed, |own| unit.dimension() == own);
        let unit = literals.iter().filter_map(|(_, unit)| *unit).find(is_own);
        // A slider needs two ends.
        let range = declared.range().filter(|range| range.iter().all(|end| end.is_finite()));
        // A range within -1 to 1 is that of a share, however it is written.
        let is_whole = !is_computed
            && literals.len() == 3
            && literals.iter().all(|(word, _)| word.parse::<i64>().is_ok())
            && range.is_some_and(|[low, high]| low < -1.0 || high > 1.0);
        Self {
            name: declared.name().to_owned(),
            order,
            value: json(value, unit),
            range: range.map(|range| range.map(|end| in_unit(end, unit))),
            unit: unit.map_or_else(|| declared.unit(), |unit| unit.suffix().into()),
            is_whole,
            doc: declared.doc().to_owned(),
        }
    }
}

/// The tokens up to the bracket that closes the form in which a text begins.
fn rest_of_form(text: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_inside = |word: &&str| {
        depth +=
            i32::from(matches!(*word, "(" | "[" | "{" | "#{")) - i32::from(matches!(*word, ")" | "]" | "}"));
        depth >= 0
    };
    tokens(text).map(|token| &text[token.range()]).take_while(is_inside).collect()
}

fn in_unit(si: f64, unit: Option<Unit>) -> f64 {
    unit.map_or(si, |unit| unit.convert_from_si(si))
}

fn json(value: &Value, unit: Option<Unit>) -> Json {
    match value {
        Value::Number(number) => in_unit(*number, unit).into(),
        Value::Bool(truth) => (*truth).into(),
        Value::String(text) | Value::Keyword(text) => text.as_str().into(),
        Value::Vector(parts) => parts.iter().map(|part| json(part, unit)).collect(),
        _ => Json::Null,
    }
}
