//! `From` and `TryFrom` between values and Rust's types.

use std::collections::BTreeSet;
use std::convert::Infallible;

use mint::{Point3, Quaternion, Vector3};

use super::Value;
use crate::runtime::{Error, Problem};

fn mismatch(needed: &str, found: &Value) -> Error {
    let message = format!("{needed} is needed, but this is {}", found.noun());
    Error::from_problems(vec![Problem::plain(message, None)])
}

impl From<Infallible> for Error {
    fn from(never: Infallible) -> Self {
        match never {}
    }
}

impl From<()> for Value {
    fn from((): ()) -> Self {
        Self::Nil
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl TryFrom<Value> for bool {
    type Error = Error;

    fn try_from(value: Value) -> Result<Self, Error> {
        match value {
            Value::Bool(value) => Ok(value),
            _ => Err(mismatch("true or false", &value)),
        }
    }
}

macro_rules! from_numbers {
    ($($type:ty)*) => {$(
        /// To the nearest `f64`.
        impl From<$type> for Value {
            fn from(number: $type) -> Self {
                Self::Number(number as f64)
            }
        }
    )*};
}

from_numbers!(f32 f64 i8 i16 i32 i64 isize u8 u16 u32 u64 usize);

impl TryFrom<Value> for f64 {
    type Error = Error;

    fn try_from(value: Value) -> Result<Self, Error> {
        match value {
            Value::Number(number) => Ok(number),
            _ => Err(mismatch("a number", &value)),
        }
    }
}

impl TryFrom<Value> for f32 {
    type Error = Error;

    fn try_from(value: Value) -> Result<Self, Error> {
        match f64::try_from(value)? {
            number if (number as f32).is_finite() == number.is_finite() => Ok(number as f32),
            number => Err(mismatch("a number that fits an `f32`", &number.into())),
        }
    }
}

macro_rules! to_whole_numbers {
    ($($type:ty)*) => {$(
        /// Fails on a fraction, and on a number out of range.
        impl TryFrom<Value> for $type {
            type Error = Error;

            fn try_from(value: Value) -> Result<Self, Error> {
                let whole = match value {
                    Value::Number(number) if number.fract() == 0.0 => Self::try_from(number as i128).ok(),
                    _ => None,
                };
                whole.ok_or_else(|| mismatch(&format!("a whole number from {} to {}", Self::MIN, Self::MAX), &value))
            }
        }
    )*};
}

to_whole_numbers!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize);

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::String(text.to_owned())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::String(text)
    }
}

/// A string, or a keyword's name.
impl TryFrom<Value> for String {
    type Error = Error;

    fn try_from(value: Value) -> Result<Self, Error> {
        match value {
            Value::String(text) | Value::Keyword(text) => Ok(text),
            _ => Err(mismatch("a string", &value)),
        }
    }
}

/// `None` is `nil`.
impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(option: Option<T>) -> Self {
        option.map_or(Self::Nil, T::into)
    }
}

/// `nil` is `None`.
impl<T: TryFrom<Value, Error = Error>> TryFrom<Value> for Option<T> {
    type Error = Error;

    fn try_from(value: Value) -> Result<Self, Error> {
        match value {
            Value::Nil => Ok(None),
            _ => T::try_from(value).map(Some),
        }
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        Self::Vector(items.into_iter().map(T::into).collect())
    }
}

/// A vector, a list or a set.
impl<T: TryFrom<Value, Error: Into<Error>>> TryFrom<Value> for Vec<T> {
    type Error = Error;

    fn try_from(value: Value) -> Result<Self, Error> {
        match value {
            Value::Vector(items) | Value::List(items) | Value::Set(items) => {
                items.into_iter().map(|item| T::try_from(item).map_err(Into::into)).collect()
            }
            _ => Err(mismatch("a vector", &value)),
        }
    }
}

impl<T: Into<Value>> From<BTreeSet<T>> for Value {
    fn from(items: BTreeSet<T>) -> Self {
        Self::Set(items.into_iter().map(T::into).collect())
    }
}

/// A set, a vector or a list.
impl<T: Ord + TryFrom<Value, Error: Into<Error>>> TryFrom<Value> for BTreeSet<T> {
    type Error = Error;

    fn try_from(value: Value) -> Result<Self, Error> {
        match value {
            Value::Set(_) | Value::Vector(_) | Value::List(_) => {
                Vec::<T>::try_from(value).map(Self::from_iter)
            }
            _ => Err(mismatch("a set", &value)),
        }
    }
}

impl<T: Into<Value>, const N: usize> From<[T; N]> for Value {
    fn from(items: [T; N]) -> Self {
        Self::Vector(items.into_iter().map(T::into).collect())
    }
}

/// A vector or a list of this length.
impl<T: TryFrom<Value, Error: Into<Error>>, const N: usize> TryFrom<Value> for [T; N] {
    type Error = Error;

    fn try_from(value: Value) -> Result<Self, Error> {
        match &value {
            Value::Vector(items) | Value::List(items) if items.len() == N => {
                let mut items = Vec::<T>::try_from(value)?.into_iter();
                Ok(std::array::from_fn(|_| items.next().expect("the length has been checked")))
            }
            _ => Err(mismatch(&format!("a vector of {N} items"), &value)),
        }
    }
}

macro_rules! triples {
    ($($type:ident)*) => {$(
        impl<T: Into<Value>> From<$type<T>> for Value {
            fn from($type { x, y, z }: $type<T>) -> Self {
                [x, y, z].into()
            }
        }

        impl<T: TryFrom<Value, Error = Error>> TryFrom<Value> for $type<T> {
            type Error = Error;

            fn try_from(value: Value) -> Result<Self, Error> {
                <[T; 3]>::try_from(value).map(|[x, y, z]| Self { x, y, z })
            }
        }
    )*};
}

triples!(Vector3 Point3);

impl<T: Into<f64>> From<Quaternion<T>> for Value {
    fn from(Quaternion { v, s }: Quaternion<T>) -> Self {
        Self::Rotation([v.x, v.y, v.z, s].map(T::into))
    }
}

impl<T: TryFrom<Value, Error = Error>> TryFrom<Value> for Quaternion<T> {
    type Error = Error;

    fn try_from(value: Value) -> Result<Self, Error> {
        let Value::Rotation(parts) = value else { return Err(mismatch("a rotation", &value)) };
        <[T; 4]>::try_from(Value::from(parts)).map(|[x, y, z, s]| Self { v: Vector3 { x, y, z }, s })
    }
}
