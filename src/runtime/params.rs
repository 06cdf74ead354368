//! A scene's `param`s: the globals that a host or a command line may set. A setting is kept by name, so it can be
//! given before the source that declares it is loaded, and it outlasts a reload.

use super::api::{Exporter, check_name};
use super::replay::journal::{Data, Edit};
use super::{Error, MotionRuntime, Place, Value};
use crate::lang::loaded_code::{Global, GlobalKind};
use crate::lang::units::Dimension;
use crate::lang::value::{GlobalId, Value as Inner};
use crate::words::{check_param_range, check_param_type};

/// A `param` of a scene, between steps.
#[derive(Clone, Copy)]
pub struct Parameter<'a> {
    runtime: &'a MotionRuntime,
    global: &'a Global,
    value: Inner,
}

impl<'a> Parameter<'a> {
    /// The name that [`MotionRuntime::set_param`] takes.
    pub fn name(self) -> &'a str {
        &self.global.name
    }

    /// Its value now, or `None` if that passes a limit on values for a host.
    pub fn value(self) -> Option<Value> {
        Exporter::new(&self.runtime.heap).export(self.value).ok()
    }

    /// The least and the greatest value of its `:range`.
    pub fn range(self) -> Option<[f64; 2]> {
        self.runtime.scene.variables().param_ranges.get(self.name()).copied()
    }

    /// The SI unit of its value, such as `m/s`. It is empty if there is none, or it is not known.
    pub fn unit(self) -> String {
        self.dimension().map(Dimension::si_suffix).unwrap_or_default()
    }

    /// What its declaration says of it.
    pub fn doc(self) -> &'a str {
        self.global.declaration.as_ref().map_or("", |word| &word.doc)
    }

    /// Where its name is declared.
    pub fn place(self) -> Option<Place> {
        Place::new(&self.runtime.loaded, self.global.span, None)
    }

    pub(crate) fn dimension(self) -> Option<Dimension> {
        self.global.fact.dimension()
    }
}

#[cfg(feature = "export")]
impl Parameter<'_> {
    /// Differs between any two declarations.
    pub(crate) fn span(self) -> crate::lang::source::Span {
        self.global.span
    }

    /// Its value, if a control can set it: a number, a boolean, a string, a keyword or a short vector of numbers.
    pub(crate) fn simple_value(self) -> Option<Value> {
        /// A longer vector is data, and not a setting.
        const MAX_PARTS: usize = 6;

        let length = self.runtime.heap.length(self.value);
        let is_small =
            matches!(self.value, Inner::Num(_) | Inner::Bool(_) | Inner::Str(_) | Inner::Keyword(_))
                || length.is_some_and(|length| (1..=MAX_PARTS).contains(&length));
        let is_finite = |value: &Value| matches!(value, Value::Number(number) if number.is_finite());
        is_small.then(|| self.value())?.filter(|value| match value {
            Value::Bool(_) | Value::String(_) | Value::Keyword(_) => true,
            Value::Vector(parts) => parts.iter().all(is_finite),
            other => is_finite(other),
        })
    }
}

impl std::fmt::Debug for Parameter<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Parameter").field("name", &self.name()).finish_non_exhaustive()
    }
}

impl MotionRuntime {
    /// The `param`s whose forms have run, in the order declared. Sources that declare one name share its setting.
    pub fn parameters(&self) -> impl Iterator<Item = Parameter<'_>> {
        let params = self.loaded.user_globals().filter(|(_, global)| global.kind == GlobalKind::Parameter);
        params.filter_map(|(id, global)| {
            Some(Parameter { runtime: self, global, value: self.scene.variables().global(id)? })
        })
    }

    /// Gives a `param` a value in place of its default: at once if a source declares it, and whenever one is
    /// loaded. What has already been worked out from the old value stays as it is.
    ///
    /// # Errors
    /// If a source declares the name as something else, or the value is of another type or out of its `:range`.
    /// For a source that is loaded later, those are errors of the load.
    pub fn set_param(&mut self, name: &str, value: impl Into<Value>) -> Result<(), Error> {
        check_name(name)?;
        let given = value.into();
        let value = self.import(&given)?;
        let named = || self.loaded.user_globals().filter(|(_, global)| &*global.name == name);
        let declared: Vec<GlobalId> =
            named().filter(|(_, global)| global.kind == GlobalKind::Parameter).map(|(id, _)| id).collect();
        if declared.is_empty() && named().next().is_some() {
            return Err(Error::new(
                format!("`{name}` is not a parameter"),
                format!("declare it with `(param {name} …)`"),
            ));
        }
        for old in declared.iter().filter_map(|id| self.scene.variables().globals[id.0 as usize]) {
            check_param_type(&self.heap, name, old, value).map_err(Error::from_fault)?;
            if let Some(&range) = self.scene.variables().param_ranges.get(name) {
                check_param_range(&self.heap, name, range, value).map_err(Error::from_fault)?;
            }
        }
        if !declared.is_empty() {
            self.scene.reread_new_actions();
        }
        for id in declared {
            self.scene.variables_mut().globals[id.0 as usize].iter_mut().for_each(|old| *old = value);
        }
        self.scene.variables_mut().params.insert(name.to_owned(), value);
        self.note(|_| Edit::Param { name: name.into(), value: Data(given) });
        Ok(())
    }

    /// Whether a form may have worked something out from a `param` once and for all, itself or through the
    /// functions that it calls. Setting the `param` would then leave that as it is.
    #[cfg(feature = "viewer")]
    pub(crate) fn holds_on_to_param(&self, name: &str) -> bool {
        use std::collections::{BTreeMap, BTreeSet};

        let (mut functions, mut unseen, mut seen) = (BTreeMap::new(), Vec::new(), BTreeSet::new());
        for form in self.sources.forms() {
            match form.defines[..] {
                [id] if self.loaded.global(id).kind == GlobalKind::Function => {
                    functions.insert(id, &form.outline);
                }
                _ => unseen.push(&form.outline),
            }
        }
        while let Some(form) = unseen.pop() {
            let used = form.uses.iter().filter(|id| seen.insert(**id));
            unseen.extend(used.filter_map(|id| functions.get(id).copied()));
        }
        seen.into_iter().any(|id| &*self.loaded.global(id).name == name)
    }
}
