//! Serde: from a value to a host's type, and from any format to a value.

use std::fmt;

use serde::de::value::{Error as ConversionError, MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, Error as _, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, forward_to_deserialize_any};

use super::{MAX_VALUE_DEPTH, Value};
use crate::runtime::Error;

impl Value {
    /// Reads the value as any type that serde can deserialize, in the shapes that
    /// [`from_serde`](Self::from_serde) gives. A string will do for a keyword, and a keyword for a string.
    ///
    /// # Errors
    /// If the value has another shape.
    pub fn to_serde<T: DeserializeOwned>(&self) -> Result<T, Error> {
        T::deserialize(Reader { value: self, depth: 0 }).map_err(|failure| {
            Error::new(
                format!("this value does not fit: {failure}"),
                "a struct is read from a map with keywords",
            )
        })
    }
}

#[derive(Clone, Copy)]
struct Reader<'v> {
    value: &'v Value,
    depth: usize,
}

impl<'v> Reader<'v> {
    fn part(self, value: &'v Value) -> Self {
        Self { value, depth: self.depth + 1 }
    }

    fn entries(
        self,
        entries: &'v [(Value, Value)],
    ) -> MapDeserializer<'v, impl Iterator<Item = (Self, Self)>, ConversionError> {
        MapDeserializer::new(entries.iter().map(move |(key, value)| (self.part(key), self.part(value))))
    }
}

impl<'v> IntoDeserializer<'v, ConversionError> for Reader<'v> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'v> Deserializer<'v> for Reader<'v> {
    type Error = ConversionError;

    fn deserialize_any<V: Visitor<'v>>(self, visitor: V) -> Result<V::Value, ConversionError> {
        if self.depth > MAX_VALUE_DEPTH {
            return Err(ConversionError::custom(format_args!("it nests more than {MAX_VALUE_DEPTH} deep")));
        }
        match self.value {
            Value::Nil => visitor.visit_unit(),
            Value::Bool(value) => visitor.visit_bool(*value),
            Value::Number(number) => match (whole(*number), self.value.clone().try_into()) {
                (Some(whole), _) => visitor.visit_i64(whole),
                (None, Ok(large @ 1..)) => visitor.visit_u64(large),
                (None, _) => visitor.visit_f64(*number),
            },
            Value::String(text) | Value::Keyword(text) | Value::Symbol(text) | Value::Opaque(text) => {
                visitor.visit_borrowed_str(text)
            }
            Value::List(items) | Value::Vector(items) | Value::Set(items) => {
                SeqDeserializer::new(items.iter().map(|item| self.part(item))).deserialize_any(visitor)
            }
            Value::Map(entries) => self.entries(entries).deserialize_any(visitor),
            Value::Rotation(parts) => SeqDeserializer::new(parts.iter().copied()).deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'v>>(self, visitor: V) -> Result<V::Value, ConversionError> {
        if matches!(self.value, Value::Nil) { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'v>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, ConversionError> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'v>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, ConversionError> {
        match self.value {
            Value::Keyword(name) | Value::String(name) => {
                visitor.visit_enum(name.as_str().into_deserializer())
            }
            Value::Map(entries) if entries.len() == 1 && self.depth < MAX_VALUE_DEPTH => {
                visitor.visit_enum(MapAccessDeserializer::new(self.entries(entries)))
            }
            _ => self.deserialize_any(visitor),
        }
    }

    forward_to_deserialize_any! {
        <V: Visitor<'v>>
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit unit_struct
        seq tuple tuple_struct map struct identifier ignored_any
    }
}

/// The number as an `i64`, if that has the same bits when it is turned back.
pub(super) fn whole(number: f64) -> Option<i64> {
    Some(number as i64).filter(|whole| *whole < i64::MAX && (*whole as f64).to_bits() == number.to_bits())
}

/// Keys that are strings become keywords, so a script reads a JSON object with `(:name object)`.
impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        de::DeserializeSeed::deserialize(Builder { depth: 0 }, deserializer)
    }
}

#[derive(Clone, Copy)]
struct Builder {
    depth: usize,
}

impl<'de> de::DeserializeSeed<'de> for Builder {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        if self.depth > MAX_VALUE_DEPTH {
            return Err(D::Error::custom(format_args!("it nests more than {MAX_VALUE_DEPTH} deep")));
        }
        deserializer.deserialize_any(Self { depth: self.depth + 1 })
    }
}

macro_rules! visit_scalars {
    ($($method:ident($type:ty))*) => {$(
        fn $method<E>(self, value: $type) -> Result<Value, E> {
            Ok(value.into())
        }
    )*};
}

impl<'de> Visitor<'de> for Builder {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("data")
    }

    visit_scalars!(visit_bool(bool) visit_i64(i64) visit_u64(u64) visit_f64(f64) visit_str(&str));

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Nil)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Nil)
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        de::DeserializeSeed::deserialize(self, deserializer)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element_seed(self).transpose())
            .collect::<Result<_, _>>()
            .map(Value::Vector)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let mut entries = Vec::new();
        while let Some((key, value)) = map.next_entry_seed(self, self)? {
            entries.push((if let Value::String(name) = key { Value::Keyword(name) } else { key }, value));
        }
        Ok(Value::Map(entries))
    }
}
