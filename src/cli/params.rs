//! `--set NAME=VALUE`: values for a script's `param`s.

use unicode_normalization::UnicodeNormalization;

use crate::lang::diagnostic::{Diagnostic, nearest};
use crate::lang::form::{Form, FormKind};
use crate::lang::limits::Limits;
use crate::lang::loaded_code::{Global, GlobalKind};
use crate::lang::read::{parse_quantity, read};
use crate::lang::source::{Source, SourceId, Span};
use crate::lang::units::{Dimension, Unit};
use crate::runtime::front_end::format_number;
use crate::runtime::{Error, MotionRuntime, Value};

const LITERALS: &str =
    "a value is a number, a vector, a map, a set, a string, a keyword, `true`, `false` or `nil`";

#[derive(Clone, Debug)]
pub struct Setting {
    pub name: String,
    /// As written.
    pub text: String,
    /// Holds only literals.
    pub value: Form,
}

impl Setting {
    pub fn parse(setting: &str) -> Result<Self, String> {
        let (name, text) = setting
            .split_once('=')
            .filter(|(name, _)| !name.trim().is_empty())
            .ok_or("this takes NAME=VALUE, such as `thrust=40N`")?;
        Ok(Self { name: name.trim().nfc().collect(), text: text.to_owned(), value: literal(text)? })
    }

    /// `number` is in SI.
    pub fn quantity(name: &str, number: f64, unit: Option<Unit>) -> Self {
        let written = unit.map_or(number, |unit| unit.convert_from_si(number));
        let text = format_number(written) + unit.map_or("", Unit::suffix);
        Self {
            name: name.into(),
            text,
            value: Form { kind: FormKind::Number(number, unit), span: Span::default() },
        }
    }

    pub fn apply(&self, runtime: &mut MotionRuntime) -> Result<(), Error> {
        let value = build(&self.value);
        let value = value.ok_or_else(|| Error::new(format!("cannot set `{}`", self.name), LITERALS))?;
        runtime.preset_param(&self.name, &value)
    }

    /// Checks the name and the units against the globals of the scripts that have been compiled.
    pub fn check(&self, globals: &[Global]) -> Result<(), Error> {
        let (Self { name, text, value }, mut given) = (self, Vec::new());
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
        dimensions(value, &mut given);
        for param in named {
            let misfit = given.iter().find(|given| !param.fact.fits(**given));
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

pub fn globals(runtime: &MotionRuntime) -> impl Iterator<Item = Global> {
    runtime.loaded_code().user_globals().map(|(_, global)| global.clone())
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
        (None, [form]) if build(form).is_some() => Ok(form.clone()),
        (None, [_]) => Err(LITERALS.into()),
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
