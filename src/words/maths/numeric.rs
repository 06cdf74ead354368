//! Numbers and vectors of numbers, as the words that take either see them.

use std::ops::{Deref, DerefMut};

use crate::words::prelude::*;

/// The parts of a number or of a vector. The usual cases need no allocation.
#[derive(Debug)]
pub enum Numeric {
    Number(f64),
    Three([f64; 3]),
    Many(Vec<f64>),
}

// A derived one would not be inlined, and would hide the variant from the optimiser.
impl Clone for Numeric {
    #[inline(always)]
    fn clone(&self) -> Self {
        match self {
            Self::Number(number) => Self::Number(*number),
            Self::Three(parts) => Self::Three(*parts),
            Self::Many(parts) => Self::Many(parts.clone()),
        }
    }
}

impl FromArg<'_> for Numeric {
    #[inline(always)]
    fn from_arg(heap: &Heap, arg: Arg) -> Result<Self> {
        match arg.value.number() {
            Some(number) => Ok(Self::Number(number)),
            None => Self::read_items(heap, arg, "a number or a vector"),
        }
    }
}

impl Numeric {
    #[inline(always)]
    pub fn read_vector(heap: &Heap, arg: Arg) -> Result<Self> {
        Self::read_items(heap, arg, "a vector")
    }

    #[inline(always)]
    fn read_items(heap: &Heap, arg: Arg, expected: &str) -> Result<Self> {
        match arg.value {
            Value::Vec3(vector) => Ok(Self::Three(vector.to_array())),
            _ => Self::read_many(heap, arg, expected).map(Self::Many),
        }
    }

    fn read_many(heap: &Heap, arg: Arg, expected: &str) -> Result<Vec<f64>> {
        let items = heap.items(arg.value).ok_or_else(|| arg.mismatch(expected))?;
        heap.afford(items.len())?;
        let not_a_number = |item| {
            let message =
                format!("{} takes a vector of numbers, but this holds {}", arg.taker(), heap.noun(item));
            arg.error(message).hint(format!("its value is `{}`", heap.brief(arg.value)))
        };
        let numbers = items.map(|item| item.number().ok_or_else(|| not_a_number(item)));
        numbers.collect()
    }

    #[inline(always)]
    pub fn is_number(&self) -> bool {
        matches!(self, Self::Number(_))
    }

    #[inline(always)]
    pub fn has_shape_of(&self, other: &Self) -> bool {
        self.is_number() == other.is_number() && self.len() == other.len()
    }

    pub fn noun(&self) -> String {
        match self {
            Self::Number(_) => "a number".to_owned(),
            _ if self.len() == 1 => "a vector of 1 number".to_owned(),
            _ => format!("a vector of {} numbers", self.len()),
        }
    }

    /// Checks that `other`, which was read from `arg`, can be paired with this part by part.
    #[inline(always)]
    pub fn check_shape(&self, other: &Self, arg: Arg) -> Result<()> {
        if self.has_shape_of(other) { Ok(()) } else { Err(self.clone().misfit(other.clone(), arg)) }
    }

    /// It takes copies, so that the usual case can keep its operands in the processor's registers.
    #[cold]
    fn misfit(self, other: Self, arg: Arg) -> Fault {
        let hint = match self.is_number() || other.is_number() {
            true => "a number can only scale a vector; to change one part, add a vector such as `[0 1 0]`",
            false => "vectors are paired part by part, so they must be equally long",
        };
        arg.error(format!("{} cannot combine {} with {}", arg.taker(), self.noun(), other.noun())).hint(hint)
    }

    #[inline(always)]
    pub fn map(self, change: impl Fn(f64) -> f64) -> Self {
        match self {
            Self::Number(x) => Self::Number(change(x)),
            Self::Three([x, y, z]) => Self::Three([change(x), change(y), change(z)]),
            Self::Many(parts) => Self::Many(parts.into_iter().map(change).collect()),
        }
    }

    /// The shapes must agree.
    #[inline(always)]
    pub fn zip(self, other: &Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        match (self, other) {
            (Self::Number(a), &Self::Number(b)) => Self::Number(combine(a, b)),
            (Self::Three([a, b, c]), &Self::Three([x, y, z])) => {
                Self::Three([combine(a, x), combine(b, y), combine(c, z)])
            }
            (mut own, other) => {
                own.iter_mut().zip(other.iter()).for_each(|(part, other)| *part = combine(*part, *other));
                own
            }
        }
    }

    #[inline(always)]
    pub fn dot(&self, other: &Self) -> f64 {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => a * b,
            (Self::Three([a, b, c]), Self::Three([x, y, z])) => a * x + b * y + c * z,
            _ => self
                .iter()
                .zip(other.iter())
                .map(|(a, b)| a * b)
                .reduce(|sum, term| sum + term)
                .unwrap_or(0.0),
        }
    }

    #[inline(always)]
    pub fn length(&self) -> f64 {
        let squared = self.dot(self);
        if (1e-300..1e300).contains(&squared) { squared.sqrt() } else { self.clone().extreme_length(squared) }
    }

    #[cold]
    #[inline(never)]
    fn extreme_length(self, squared: f64) -> f64 {
        if squared.is_normal() || squared.is_nan() {
            return squared.sqrt();
        }
        // The squares overflowed or vanished, which `hypot` avoids.
        self.iter().copied().fold(0.0, libm::hypot)
    }

    /// Shortened to `most` if it is longer.
    #[inline(always)]
    pub fn clamp_length(self, most: f64) -> Self {
        // Most are well within their limits, which the squares can show without a root or a division.
        if self.dot(&self) + 1e-300 < 0.999 * (most * most) {
            return self;
        }
        let length = self.length();
        if length > most { self.map(|part| part / length * most) } else { self }
    }

    #[inline(always)]
    pub fn into_value(self, heap: &mut Heap) -> Value {
        match self {
            Self::Number(number) => Value::Num(number),
            Self::Three(parts) => Value::Vec3(parts.into()),
            Self::Many(parts) => heap.vector(&parts.into_iter().map(Value::Num).collect::<Vec<_>>()),
        }
    }
}

impl Deref for Numeric {
    type Target = [f64];

    #[inline(always)]
    fn deref(&self) -> &[f64] {
        match self {
            Self::Number(number) => std::slice::from_ref(number),
            Self::Three(parts) => parts,
            Self::Many(parts) => parts,
        }
    }
}

impl DerefMut for Numeric {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f64] {
        match self {
            Self::Number(number) => std::slice::from_mut(number),
            Self::Three(parts) => parts,
            Self::Many(parts) => parts,
        }
    }
}
