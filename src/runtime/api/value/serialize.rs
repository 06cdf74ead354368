//! Serde: from a host's type to a value, and from a value to any format.

use serde::de::value::Error as ConversionError;
use serde::ser::{self, Error as _, Serialize, Serializer};

use super::deserialize::whole;
use super::{MAX_VALUE_DEPTH, Value};
use crate::runtime::Error;

impl Value {
    /// Makes a value of anything that serde can serialize. A struct is a map with keywords, a sequence or a
    /// tuple is a vector, and `None` is `nil`. A variant is a keyword, or a map from that to what it holds.
    ///
    /// ```
    /// #[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
    /// struct Route { speed: f64, stops: Vec<[f32; 3]> }
    ///
    /// let route = Route { speed: 2.5, stops: vec![[0.0, 1.0, 0.0]] };
    /// let value = jounce::Value::from_serde(&route)?;
    /// assert_eq!(value.to_string(), "{:speed 2.5 :stops [[0 1 0]]}");
    /// assert_eq!(value.to_serde::<Route>()?, route);
    /// # Ok::<(), jounce::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the data fails to serialize, nests too deeply, or holds a whole number that an `f64` would change.
    pub fn from_serde<T: Serialize + ?Sized>(data: &T) -> Result<Self, Error> {
        data.serialize(Writer { depth: 0 }).map_err(|failure| {
            let hint = "a value holds numbers as `f64`, strings, sequences and maps";
            Error::new(format!("this cannot be made a value: {failure}"), hint)
        })
    }
}

/// Keywords and symbols are written as strings, a set as a sequence, and a rotation as its four numbers.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Nil => out.serialize_unit(),
            Self::Bool(value) => out.serialize_bool(*value),
            Self::Number(number) => match whole(*number) {
                Some(whole) => out.serialize_i64(whole),
                None => out.serialize_f64(*number),
            },
            Self::String(text) | Self::Keyword(text) | Self::Symbol(text) | Self::Opaque(text) => {
                out.serialize_str(text)
            }
            Self::List(items) | Self::Vector(items) | Self::Set(items) => out.collect_seq(items),
            Self::Map(entries) => out.collect_map(entries.iter().map(|(key, value)| (key, value))),
            Self::Rotation(parts) => out.collect_seq(parts),
        }
    }
}

type Written<T = Value> = Result<T, ConversionError>;

#[derive(Clone, Copy)]
struct Writer {
    depth: usize,
}

/// A collection that is being written. A map's items are keys and values in turn.
struct Open {
    writer: Writer,
    items: Vec<Value>,
    is_map: bool,
    variant: Option<&'static str>,
}

impl Writer {
    fn part(self, part: &(impl Serialize + ?Sized)) -> Written {
        if self.depth >= MAX_VALUE_DEPTH {
            return Err(ConversionError::custom(format_args!("it nests more than {MAX_VALUE_DEPTH} deep")));
        }
        part.serialize(Self { depth: self.depth + 1 })
    }

    fn open(self, is_map: bool, variant: Option<&'static str>) -> Written<Open> {
        Ok(Open { writer: self, items: Vec::new(), is_map, variant })
    }
}

impl Open {
    fn add(&mut self, item: &(impl Serialize + ?Sized)) -> Written<()> {
        self.items.push(self.writer.part(item)?);
        Ok(())
    }

    fn close(self) -> Written {
        let mut items = self.items.into_iter();
        let value = match self.is_map {
            true => Value::Map(std::iter::from_fn(|| items.next().zip(items.next())).collect()),
            false => Value::Vector(items.collect()),
        };
        Ok(match self.variant {
            Some(variant) => Value::record([(variant, value)]),
            None => value,
        })
    }
}

fn exact(whole: i128) -> Written {
    match whole as f64 {
        number if number as i128 == whole => Ok(number.into()),
        _ => Err(ConversionError::custom(format_args!("{whole} is too large to be kept exactly"))),
    }
}

macro_rules! scalars {
    ($($method:ident($type:ty))*) => {$(
        fn $method(self, value: $type) -> Written {
            Ok(value.into())
        }
    )*};
}

impl Serializer for Writer {
    type Ok = Value;
    type Error = ConversionError;
    type SerializeSeq = Open;
    type SerializeTuple = Open;
    type SerializeTupleStruct = Open;
    type SerializeTupleVariant = Open;
    type SerializeMap = Open;
    type SerializeStruct = Open;
    type SerializeStructVariant = Open;

    scalars! {
        serialize_bool(bool) serialize_str(&str) serialize_f32(f32) serialize_f64(f64)
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_u8(u8) serialize_u16(u16) serialize_u32(u32)
    }

    fn serialize_i64(self, whole: i64) -> Written {
        exact(whole.into())
    }

    fn serialize_u64(self, whole: u64) -> Written {
        exact(whole.into())
    }

    fn serialize_char(self, character: char) -> Written {
        Ok(character.to_string().into())
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Written {
        Ok(bytes.to_vec().into())
    }

    fn serialize_none(self) -> Written {
        Ok(Value::Nil)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Written {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Written {
        Ok(Value::Nil)
    }

    fn serialize_unit_struct(self, _: &str) -> Written {
        Ok(Value::Nil)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Written {
        Ok(Value::keyword(variant))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Written {
        self.part(value)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &str,
        value: &T,
    ) -> Written {
        Ok(Value::record([(variant, self.part(value)?)]))
    }

    fn serialize_seq(self, _: Option<usize>) -> Written<Open> {
        self.open(false, None)
    }

    fn serialize_tuple(self, _: usize) -> Written<Open> {
        self.open(false, None)
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Written<Open> {
        self.open(false, None)
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, variant: &'static str, _: usize) -> Written<Open> {
        self.open(false, Some(variant))
    }

    fn serialize_map(self, _: Option<usize>) -> Written<Open> {
        self.open(true, None)
    }

    fn serialize_struct(self, _: &str, _: usize) -> Written<Open> {
        self.open(true, None)
    }

    fn serialize_struct_variant(self, _: &str, _: u32, variant: &'static str, _: usize) -> Written<Open> {
        self.open(true, Some(variant))
    }
}

/// Serde has a trait for each kind of collection. A method takes an item, and in a struct its name first.
macro_rules! collections {
    ($($trait:ident { $($method:ident($($name:ident)?))* })*) => {$(
        impl ser::$trait for Open {
            type Ok = Value;
            type Error = ConversionError;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? item: &T) -> Written<()> {
                $(self.items.push(Value::keyword($name));)?
                self.add(item)
            })*

            fn end(self) -> Written {
                self.close()
            }
        }
    )*};
}

collections! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key() serialize_value() }
    SerializeStruct { serialize_field(name) }
    SerializeStructVariant { serialize_field(name) }
}
