//! What a front end needs to know of a scene's `param`s.

use std::collections::{BTreeMap, BTreeSet};

use super::api::Exporter;
use super::{MotionRuntime, Value};
use crate::lang::loaded_code::{Global, GlobalKind};
use crate::lang::value::Value as Inner;

/// A longer vector is data, and not a setting.
const MAX_PARTS: usize = 6;

impl MotionRuntime {
    /// Those that a control can set, in the order declared: numbers, booleans, strings, keywords and short vectors
    /// of numbers.
    pub(crate) fn simple_params(&self) -> impl Iterator<Item = (&Global, Value)> {
        let is_finite = |value: &Value| matches!(value, Value::Number(number) if number.is_finite());
        let params = self.library.user_globals().filter(|(_, global)| global.kind == GlobalKind::Parameter);
        params.filter_map(move |(id, global)| {
            let value = (*self.scene.globals.get(id.0 as usize)?)?;
            let is_small =
                matches!(value, Inner::Num(_) | Inner::Bool(_) | Inner::Str(_) | Inner::Keyword(_))
                    || self.heap.length(value).is_some_and(|length| (1..=MAX_PARTS).contains(&length));
            let value = is_small.then(|| Exporter::new(&self.heap).export(value))?.ok()?;
            let is_simple = match &value {
                Value::Bool(_) | Value::String(_) | Value::Keyword(_) => true,
                Value::Vector(parts) => parts.iter().all(is_finite),
                other => is_finite(other),
            };
            is_simple.then_some((global, value))
        })
    }

    /// Those whose values are numbers, in the order declared.
    pub(crate) fn numeric_params(&self) -> impl Iterator<Item = (&Global, f64)> {
        let params = self.library.user_globals().filter(|(_, global)| global.kind == GlobalKind::Parameter);
        params.filter_map(|(id, global)| Some((global, (*self.scene.globals.get(id.0 as usize)?)?.number()?)))
    }

    /// Whether a form may have worked something out from a `param` once and for all, itself or through the
    /// functions that it calls. Setting the `param` would then leave that as it is.
    pub(crate) fn holds_on_to_param(&self, name: &str) -> bool {
        let (mut functions, mut unseen, mut seen) = (BTreeMap::new(), Vec::new(), BTreeSet::new());
        for form in self.sources.forms() {
            match form.defines[..] {
                [id] if self.library.global(id).kind == GlobalKind::Function => {
                    functions.insert(id, &form.outline);
                }
                _ => unseen.push(&form.outline),
            }
        }
        while let Some(form) = unseen.pop() {
            let used = form.uses.iter().filter(|id| seen.insert(**id));
            unseen.extend(used.filter_map(|id| functions.get(id).copied()));
        }
        seen.into_iter().any(|id| &*self.library.global(id).name == name)
    }
}
