//! Scripts as a host gives them: text, or forms as data.

use std::borrow::Cow;

use super::value::{MAX_VALUE_DEPTH, Value};
use crate::lang::form::FormKind;
use crate::lang::read::read;
use crate::lang::source::{Source, SourceId};
use crate::runtime::Error;

/// A script: text, or forms as data in one [`Value`] or in several. Only Jounce implements this.
///
/// Forms are written out one to a line, and the places of errors are in that text. A string in them is always
/// a string, whatever it holds.
///
/// ```
/// use jounce::{MotionRuntime, Value};
///
/// let sum = Value::form("+", [1.into(), 2.into()]);
/// assert_eq!(MotionRuntime::new().eval(&sum)?, 3.into());
/// # Ok::<(), jounce::Error>(())
/// ```
pub trait Script: ToText {}

/// It cannot be named outside the crate, which seals [`Script`].
pub trait ToText {
    fn text(&self) -> Result<Cow<'_, str>, Error>;
}

impl<T: ToText + ?Sized> Script for T {}

impl<T: ToText + ?Sized> ToText for &T {
    fn text(&self) -> Result<Cow<'_, str>, Error> {
        T::text(self)
    }
}

impl ToText for str {
    fn text(&self) -> Result<Cow<'_, str>, Error> {
        Ok(self.into())
    }
}

impl ToText for String {
    fn text(&self) -> Result<Cow<'_, str>, Error> {
        Ok(self.into())
    }
}

impl ToText for Value {
    fn text(&self) -> Result<Cow<'_, str>, Error> {
        std::slice::from_ref(self).text()
    }
}

impl ToText for Vec<Value> {
    fn text(&self) -> Result<Cow<'_, str>, Error> {
        self.as_slice().text()
    }
}

impl<const N: usize> ToText for [Value; N] {
    fn text(&self) -> Result<Cow<'_, str>, Error> {
        self.as_slice().text()
    }
}

impl ToText for [Value] {
    fn text(&self) -> Result<Cow<'_, str>, Error> {
        self.iter().try_for_each(|form| check(form, 0))?;
        Ok(self.iter().map(Value::to_string).collect::<Vec<_>>().join("\n").into())
    }
}

/// Refuses a form whose text would not read back as the same form.
fn check(form: &Value, depth: usize) -> Result<(), Error> {
    let check_part = |part| check(part, depth + 1);
    match form {
        Value::List(_) | Value::Vector(_) | Value::Map(_) | Value::Set(_) if depth >= MAX_VALUE_DEPTH => {
            Err(Error::new(
                format!("forms can nest at most {MAX_VALUE_DEPTH} deep"),
                "give some of the parts names",
            ))
        }
        Value::List(items) | Value::Vector(items) | Value::Set(items) => {
            items.iter().try_for_each(check_part)
        }
        Value::Map(entries) => entries.iter().flat_map(|(key, value)| [key, value]).try_for_each(check_part),
        Value::Symbol(name) => check_name(name),
        Value::Keyword(name) => check_keyword(name),
        Value::Number(number) if !number.is_finite() => Err(unwritable(form)),
        Value::Opaque(_) | Value::Rotation(_) => Err(unwritable(form)),
        _ => Ok(()),
    }
}

fn unwritable(value: &Value) -> Error {
    Error::new(
        format!("`{value}` cannot be part of a form"),
        "write the form that makes it, or pass it as a parameter",
    )
}

fn sole_form(text: &str) -> Option<FormKind> {
    let (mut forms, problems) = read(&Source::new(SourceId(0), "", text), 1);
    forms.pop().filter(|_| forms.is_empty() && problems.is_empty()).map(|form| form.kind)
}

/// Refuses a name that a script could not write.
pub fn check_name(name: &str) -> Result<(), Error> {
    match sole_form(name) {
        Some(FormKind::Symbol(read, _)) if *read == *name => Ok(()),
        _ => Err(Error::new(
            format!("{name:?} cannot be a name in a script"),
            "a name is one word, such as `air-speed`, that starts with no digit or colon",
        )),
    }
}

pub fn check_keyword(name: &str) -> Result<(), Error> {
    match sole_form(&format!(":{name}")) {
        Some(FormKind::Keyword(read)) if *read == *name => Ok(()),
        _ => Err(Error::new(
            format!("{name:?} cannot be a keyword's name"),
            "leave out the colon, spaces and brackets",
        )),
    }
}
