//! A host's own definitions of actuators and bindings, and its view of bindings and the channels that they write.

use super::value::Value;
use crate::actuators::bindings::BindingBlocker;
use crate::actuators::read::{
    self, Catalog, Domain, FieldError, MAX_RIG_DEPTH, Notation, RawEntry, RawNode, RawSpan, RawValue,
    Validated,
};
use crate::runtime::host_world::BodyRegistry;
use crate::runtime::prelude::*;
use crate::scene::Origin;
use crate::words::{BodyNames, SceneNames};

fn from_host() -> Origin {
    Origin { span: Span::default(), owner: Owner::HOST, replaces: true }
}

impl MotionRuntime {
    /// Adds an actuator, in place of any of its name. `definition` is a map of its fields, as in a script or in
    /// JSON: keys and choices are keywords or strings, in kebab case or in camel case.
    ///
    /// ```
    /// use jounce::{MotionRuntime, Value};
    ///
    /// let mut rt = MotionRuntime::new();
    /// rt.set_source("scene", r#"(body "Wheel" (ball 0.5)) (hinge "Wheel")"#)?;
    /// rt.set_actuator(&Value::record([
    ///     ("name", "Mill".into()),
    ///     ("node", "Wheel".into()),
    ///     ("kind", "spin".into()),
    ///     ("speed", "30rpm".into()),
    /// ]))?;
    /// # Ok::<(), jounce::Error>(())
    /// ```
    ///
    /// # Errors
    /// One problem for each mistake, with its path. Nothing is then added or replaced.
    pub fn set_actuator(&mut self, definition: &Value) -> Result<(), Error> {
        let actuator = self.read(definition, read::actuator)?;
        self.execute_edit(|executor| executor.cx.add_actuator(actuator, from_host()));
        self.note(|_| Edit::SetActuator(Data(definition.clone())));
        Ok(())
    }

    /// Adds a binding, in place of any of its name, and gives that name. `definition` is a map as for
    /// [`set_actuator`](Self::set_actuator), with the actuator's name under `actuator`.
    ///
    /// # Errors
    /// As for `set_actuator`.
    pub fn set_binding(&mut self, definition: &Value) -> Result<String, Error> {
        let binding = self.read(definition, read::binding)?;
        let binding = self.execute_edit(|executor| executor.cx.add_binding(binding, from_host()));
        let name = self.heap.text(binding).unwrap_or_default().to_owned();
        // Noted with the name that it got, by which it is later replaced or removed.
        let mut named = definition.clone();
        if let (None, Value::Map(fields)) = (definition.get("name"), &mut named) {
            fields.push((Value::keyword("name"), name.as_str().into()));
        }
        self.note(|_| Edit::SetBinding(Data(named)));
        Ok(name)
    }

    /// Checks an actuator against this scene, and adds nothing.
    ///
    /// # Errors
    /// Those that [`set_actuator`](Self::set_actuator) would give.
    pub fn validate_actuator(&self, definition: &Value) -> Result<(), Error> {
        self.read(definition, read::actuator).map(drop)
    }

    /// Checks a binding against this scene, and adds nothing.
    ///
    /// # Errors
    /// Those that [`set_binding`](Self::set_binding) would give.
    pub fn validate_binding(&self, definition: &Value) -> Result<(), Error> {
        self.read(definition, read::binding).map(drop)
    }

    fn read<T>(
        &self,
        value: &Value,
        read: fn(&RawNode, Notation, &dyn Catalog) -> Validated<T>,
    ) -> Result<T, Error> {
        let bodies: &dyn BodyNames = if self.is_hosted { &self.hosted.registry } else { &self.physics };
        let stage = SceneNames {
            bodies,
            own: &self.physics,
            actuators: self.scene.actuators(),
            host: &self.additions,
        };
        tree(value, 0).and_then(|tree| read(&tree, Notation::Host, &stage)).map_err(error)
    }
}

/// Checks a profile's data form, such as `{"periodic": {"period": "0.5s"}}`. Its lengths may be in any unit,
/// since what suits depends on the actuator.
///
/// # Errors
/// One problem for each mistake, with its path.
pub fn validate_profile(data: &Value) -> Result<(), Error> {
    tree(data, 0).and_then(|tree| read::profile(&tree, Notation::Host, Domain::Any)).map(drop).map_err(error)
}

/// A number with any unit that scripts know, in SI.
///
/// ```
/// assert_eq!(jounce::parse_quantity("30rpm")?, std::f64::consts::PI);
/// assert_eq!(jounce::parse_quantity("2.5 km")?, 2500.0);
/// # Ok::<(), jounce::Error>(())
/// ```
///
/// # Errors
/// If the text is not a finite number, or its unit is unknown.
pub fn parse_quantity(text: &str) -> Result<f64, Error> {
    read::quantity(text).map_err(error)
}

fn error(errors: Vec<FieldError>) -> Error {
    Error::from_problems(
        errors.into_iter().map(|found| Problem::plain(found.message, Some(found.hint))).collect(),
    )
}

fn tree(value: &Value, depth: usize) -> Validated<RawNode> {
    if depth > MAX_RIG_DEPTH {
        return Err(vec![FieldError::too_deep(RawSpan::Nowhere)]);
    }
    let content = match value {
        Value::Nil => RawValue::Nil,
        Value::Bool(value) => RawValue::Bool(*value),
        Value::Number(number) => RawValue::Number(*number),
        Value::String(text) => RawValue::Text(text.clone()),
        Value::Keyword(name) => RawValue::Keyword(name.clone()),
        Value::List(items) | Value::Vector(items) => {
            RawValue::List(items.iter().map(|item| tree(item, depth + 1)).collect::<Validated<_>>()?)
        }
        Value::Map(entries) => {
            let entries = entries.iter().map(|(key, value)| {
                let key = match key {
                    Value::String(name) | Value::Keyword(name) => name.clone(),
                    other => other.to_string(),
                };
                Ok(RawEntry { key, key_place: RawSpan::Nowhere, value: tree(value, depth + 1)? })
            });
            RawValue::Map(entries.collect::<Validated<_>>()?)
        }
        other => RawValue::Other(format!("`{other}`")),
    };
    Ok(RawNode { content, place: RawSpan::Nowhere })
}

impl BodyNames for BodyRegistry {
    fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    fn all(&self) -> Vec<String> {
        self.bodies().into_iter().filter_map(|body| self.name(body)).map(str::to_owned).collect()
    }
}

impl MotionRuntime {
    /// The names of the bindings, in the order made. One that was given no name has one such as `binding#1`.
    pub fn bindings(&self) -> impl Iterator<Item = &str> {
        self.scene.bindings().iter().map(|(_, binding)| &*binding.name)
    }

    /// Takes a binding away, and gives whether there was one. Its actuator keeps the command that it has.
    pub fn unbind(&mut self, name: &str) -> bool {
        let Some(id) = self.scene.bindings().find(name) else { return false };
        self.scene.bindings_mut().remove(id);
        self.scene.provenance_mut().forget((HandleKind::Binding, id));
        self.note(|_| Edit::Unbind(name.into()));
        true
    }

    /// Takes every binding away, as [`unbind`](Self::unbind) does.
    pub fn clear_bindings(&mut self) {
        for name in self.bindings().map(str::to_owned).collect::<Vec<_>>() {
            self.unbind(&name);
        }
    }

    /// The bindings that have no effect, each by its name: its actuator was missing when the last step began, or
    /// has refused its last order. Such a binding harms nothing, and its error goes once it works again.
    pub fn binding_errors(&self) -> impl Iterator<Item = (&str, Problem)> {
        self.scene.bindings().iter().filter_map(|(_, binding)| {
            let BindingBlocker { message, hint } = binding.blocker.clone()?;
            let place = Place::new(&self.loaded, binding.span, None);
            Some((&*binding.name, Problem { place, ..Problem::plain(message, hint) }))
        })
    }

    /// The number that a binding's `:animate` writes for this entity and parameter, if one does.
    pub fn channel(&self, entity: &str, param: &str) -> Option<f64> {
        self.scene.bindings().channels.get(entity, param)
    }

    /// Every channel's entity, parameter and number, in the order of those names.
    pub fn channels(&self) -> impl Iterator<Item = (&str, &str, f64)> {
        self.scene.bindings().channels.iter()
    }
}
