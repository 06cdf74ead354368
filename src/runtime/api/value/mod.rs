//! Values as a host holds them. A script's values live in its heap, and may be collected at any step. So a host
//! gets an owned tree, which `crossing` copies in and out.

mod convert;
mod crossing;
mod deserialize;
mod serialize;

use std::fmt::{self, Write};

pub use crossing::{Exporter, FlatValues, import};

use crate::lang::form::{Form, FormKind};
use crate::lang::heap::format_number;
use crate::lang::wording::collection;

/// Dropping, cloning and comparing a value recurse, on whatever stack the host has.
pub const MAX_VALUE_DEPTH: usize = 500;

/// A script's value, as a tree that the host owns. Numbers are in SI units.
///
/// It converts from and to Rust's types with `From` and `TryFrom`, and with [`from_serde`](Self::from_serde)
/// and [`to_serde`](Self::to_serde). It displays as it would be written in a script. A value that passes to or
/// from a script nests at most 500 deep, and must fit in [`Limits::memory`](crate::Limits::memory).
///
/// ```
/// use jounce::Value;
///
/// let hit = Value::record([("at", [1, 2, 3].into()), ("by", "Red".into())]);
/// assert_eq!(hit.to_string(), r#"{:at [1 2 3] :by "Red"}"#);
/// let at: [f32; 3] = hit.get("at").unwrap().clone().try_into()?;
/// assert_eq!(at, [1.0, 2.0, 3.0]);
/// # Ok::<(), jounce::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// `nil`.
    #[default]
    Nil,
    /// `true` or `false`.
    Bool(bool),
    /// Any number.
    Number(f64),
    /// A string. A handle, such as a body's, comes out as its name.
    String(String),
    /// A keyword, without its colon.
    Keyword(String),
    /// A symbol, as in forms.
    Symbol(String),
    /// `(a b c)`.
    List(Vec<Value>),
    /// `[a b c]`.
    Vector(Vec<Value>),
    /// Keys and values, in order.
    Map(Vec<(Value, Value)>),
    /// A unit quaternion `[x, y, z, w]`.
    Rotation([f64; 4]),
    /// How something that is not data prints, such as a function or a shape. It cannot go back to a script.
    Opaque(String),
    /// `#{a b c}`, in the order of insertion. Of equal items, a script gets one.
    Set(Vec<Value>),
}

impl Value {
    /// The keyword of this name, which has no colon.
    pub fn keyword(name: impl Into<String>) -> Self {
        Self::Keyword(name.into())
    }

    /// The symbol of this name.
    pub fn symbol(name: impl Into<String>) -> Self {
        Self::Symbol(name.into())
    }

    /// The form `(head arguments…)`.
    pub fn form(head: impl Into<String>, arguments: impl IntoIterator<Item = Self>) -> Self {
        Self::List([Self::symbol(head)].into_iter().chain(arguments).collect())
    }

    /// A map whose keys are the keywords of these names.
    pub fn record<'a>(fields: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        Self::Map(fields.into_iter().map(|(name, value)| (Self::keyword(name), value)).collect())
    }

    /// What a map has under the keyword, or the string, of this name.
    pub fn get(&self, name: &str) -> Option<&Self> {
        let Self::Map(entries) = self else { return None };
        let is_named = |key: &Self| matches!(key, Self::Keyword(key) | Self::String(key) if key == name);
        entries.iter().find(|(key, _)| is_named(key)).map(|(_, value)| value)
    }

    /// Its type, as an error names it after "but this is".
    fn noun(&self) -> String {
        match self {
            Self::Nil | Self::Bool(_) | Self::Number(_) | Self::Opaque(_) => self.to_string(),
            Self::String(_) => "a string".into(),
            Self::Keyword(_) => "a keyword".into(),
            Self::Symbol(_) => "a symbol".into(),
            Self::List(items) => collection("list", items.len()),
            Self::Vector(items) => collection("vector", items.len()),
            Self::Map(_) => "a map".into(),
            Self::Set(_) => "a set".into(),
            Self::Rotation(_) => "a rotation".into(),
        }
    }

    fn write(&self, out: &mut fmt::Formatter, depth: usize) -> fmt::Result {
        let mut collection = |[open, close]: [&str; 2], items: &mut dyn Iterator<Item = &Self>| {
            if depth >= MAX_VALUE_DEPTH {
                return out.write_char('…');
            }
            out.write_str(open)?;
            for (index, item) in items.enumerate() {
                out.write_str(if index > 0 { " " } else { "" })?;
                item.write(out, depth + 1)?;
            }
            out.write_str(close)
        };
        match self {
            Self::List(items) => collection(["(", ")"], &mut items.iter()),
            Self::Vector(items) => collection(["[", "]"], &mut items.iter()),
            Self::Set(items) => collection(["#{", "}"], &mut items.iter()),
            Self::Map(entries) => {
                collection(["{", "}"], &mut entries.iter().flat_map(|(key, value)| [key, value]))
            }
            Self::Nil => out.write_str("nil"),
            Self::Bool(value) => write!(out, "{value}"),
            Self::Number(number) => out.write_str(&format_number(*number)),
            Self::String(text) => {
                let literal = Form { kind: FormKind::Str(text.as_str().into()), span: Default::default() };
                write!(out, "{literal}")
            }
            Self::Keyword(name) => write!(out, ":{name}"),
            Self::Symbol(text) | Self::Opaque(text) => out.write_str(text),
            Self::Rotation([x, y, z, w]) => {
                // A turn of θ about a unit axis u is the quaternion (u sin θ/2, cos θ/2).
                let sine = libm::hypot(libm::hypot(*x, *y), *z);
                let axis = if sine > 0.0 { [x / sine, y / sine, z / sine] } else { [0.0, 0.0, 1.0] };
                write!(out, "(rot {} {})", Self::from(axis), format_number(2.0 * libm::atan2(sine, *w)))
            }
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.write(out, 0)
    }
}
