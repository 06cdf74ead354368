//! Values for a script's `param`s as a user gives them, whose names and units are checked.

use unicode_normalization::UnicodeNormalization;

use super::Value;
use crate::lang::diagnostic::nearest;
use crate::lang::form::{Form, FormKind};
use crate::lang::loaded_code::Global;
use crate::lang::read::{parse_quantity, read};
use crate::lang::source::SourceId;
use crate::lang::units::Dimension;
use crate::runtime::prelude::*;

const LITERALS: &str =
    "a value is a number, a vector, a map, a set, a string, a keyword, `true`, `false` or `nil`";

/// A value for a `param`, as `--set` gives one on the command line.
///
/// [`CompiledScene::apply_setting`](crate::CompiledScene::apply_setting) gives it to a scene that has yet to start, and
/// [`MotionRuntime::apply_setting`] to one that is running.
#[derive(Clone, Debug)]
pub struct ParamSetting {
    pub(crate) name: String,
    /// As written.
    pub(crate) text: String,
    pub(crate) value: Value,
    /// Of each unit in the text.
    dimensions: Vec<Dimension>,
}

impl ParamSetting {
    /// A value in SI units.
    pub fn new(name: &str, value: impl Into<Value>) -> Self {
        let value = value.into();
        Self { name: name.trim().nfc().collect(), text: value.to_string(), value, dimensions: Vec::new() }
    }

    /// A value as a script would write it, such as `40N`, `[1m 0 0]` or `:trot`. Text that does not start like
    /// one is a string.
    ///
    /// # Errors
    /// If the text starts like a value but is not exactly one.
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        Self::read(name, text).map_err(|reason| Error::new(format!("`{name}` cannot be `{text}`"), reason))
    }

    /// As `parse`, with only the reason for an error.
    pub(crate) fn read(name: &str, text: &str) -> Result<Self, String> {
        let form = literal(text)?;
        let mut setting = Self { text: text.into(), ..Self::new(name, build(&form).ok_or(LITERALS)?) };
        dimensions(&form, &mut setting.dimensions);
        Ok(setting)
    }

    /// Checks the name and the units against the globals of the scripts that have been compiled.
    pub(crate) fn check(&self, globals: &[Global]) -> Result<(), Error> {
        let Self { name, text, dimensions, .. } = self;
        let params = globals.iter().filter(|global| global.kind == GlobalKind::Parameter);
        let mut named = params.clone().filter(|param| *param.name == **name).peekable();
        if named.peek().is_none() {
            let mut names: Vec<&str> = params.map(|param| &*param.name).collect();
            names.sort_unstable();
            names.dedup();
            let hint = match nearest(name, names.iter().copied()) {
                _ if globals.iter().any(|global| *global.name == **name) => {
                    format!("to set it from outside, define it with `(param {name} …)`")
                }
                Some(near) => format!("did you mean `{near}`?"),
                None if names.is_empty() => format!("declare it with `(param {name} default)`"),
                None => format!("the parameters are `{}`", names.join("`, `")),
            };
            return Err(Error::new(format!("there is no parameter `{name}` to set"), hint));
        }
        for param in named {
            let misfit = dimensions.iter().find(|given| !param.fact.fits(**given));
            if let Some((wanted, given)) = param.fact.dimension().zip(misfit) {
                let hint = match wanted.si_suffix().as_str() {
                    "" => "give it a bare number".to_owned(),
                    unit => format!("give it in `{unit}`, which is what a bare number means"),
                };
                let message = format!("`{name}` is {}, but `{text}` is {}", wanted.noun(), given.noun());
                return Err(Error::new(message, hint));
            }
        }
        Ok(())
    }
}

impl MotionRuntime {
    /// [`set_param`](Self::set_param) for a value from a user, whose name and units are checked first.
    ///
    /// # Errors
    /// As for `set_param`, and if no loaded source declares the name, or a unit is of the wrong dimension.
    pub fn apply_setting(&mut self, setting: &ParamSetting) -> Result<(), Error> {
        setting.check(&self.globals())?;
        self.set_param(&setting.name, setting.value.clone())
    }

    /// As `set_param`, before any source has started, for a name that is checked once they have been compiled.
    pub(crate) fn preset(&mut self, ParamSetting { name, value, .. }: &ParamSetting) -> Result<(), Error> {
        let value = self.import(value)?;
        let given = Exporter::new(&self.heap).export(value).map_err(Error::from_fault)?;
        self.scene.variables_mut().params.insert(name.clone(), value);
        self.note(|_| Edit::Param { name: name.as_str().into(), value: Data(given) });
        Ok(())
    }

    /// What the scripts that have been compiled define.
    pub(crate) fn globals(&self) -> Vec<Global> {
        self.loaded.user_globals().map(|(_, global)| global.clone()).collect()
    }
}

fn literal(text: &str) -> Result<Form, String> {
    let form = |kind| Form { kind, span: Span::default() };
    if let Some((number, unit)) = parse_quantity(text) {
        return Ok(form(FormKind::Number(number, unit)));
    }
    // A shell takes the quotes off a string, so whatever does not start like a literal is one.
    let unsigned = text.trim().trim_start_matches(['-', '+', '−', '.']);
    let starts_literal = |c: char| c.is_ascii_digit() || "[{(\":".contains(c);
    if !unsigned.starts_with(starts_literal) && !matches!(unsigned, "true" | "false" | "nil" | "inf") {
        return Ok(form(FormKind::Str(text.into())));
    }
    let (forms, diagnostics) = read(&Source::new(SourceId::default(), "", text), Limits::default().nesting);
    match (diagnostics.into_iter().find(Diagnostic::is_error), forms.as_slice()) {
        (Some(error), _) => Err(error.message),
        (None, [form]) => Ok(form.clone()),
        (None, _) => Err("this takes one value: write a vector as `[1 2 3]`, and a fraction as `1.5`".into()),
    }
}

/// The reader has bounded the depth.
fn build(form: &Form) -> Option<Value> {
    Some(match &form.kind {
        FormKind::Nil => Value::Nil,
        FormKind::Bool(truth) => Value::Bool(*truth),
        FormKind::Number(number, _) => Value::Number(*number),
        FormKind::Str(text) => Value::String(text.to_string()),
        FormKind::Keyword(name) => Value::keyword(&**name),
        FormKind::Symbol(name, _) if &**name == "inf" => Value::Number(f64::INFINITY),
        FormKind::Vector(items) => Value::Vector(items.iter().map(build).collect::<Option<_>>()?),
        FormKind::Set(items) => Value::Set(items.iter().map(build).collect::<Option<_>>()?),
        FormKind::Map(items) => {
            let entries = items.chunks(2).map(|entry| build(&entry[0]).zip(build(entry.get(1)?)));
            Value::Map(entries.collect::<Option<_>>()?)
        }
        FormKind::Symbol(..) | FormKind::List(_) => return None,
    })
}

fn dimensions(form: &Form, found: &mut Vec<Dimension>) {
    match &form.kind {
        FormKind::Number(_, Some(unit)) => found.push(unit.dimension()),
        FormKind::Vector(items) => items.iter().for_each(|item| dimensions(item, found)),
        _ => {}
    }
}
