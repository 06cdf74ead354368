//! What can be moved smoothly: numbers, vectors and rotations.

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use crate::lang::heap::Heap;
use crate::lang::value::Value;
use crate::physics::{rotation_by, turn_of};

/// Whatever takes two of these needs them to have one shape. The difference of two rotations is a vector.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Animatable {
    Number(f64),
    Three(DVec3),
    Many(Vec<f64>),
    Rotation(DQuat),
}

impl Animatable {
    pub fn read(heap: &Heap, value: Value) -> Option<Self> {
        match value {
            Value::Vec3(vector) => Some(Self::Three(vector)),
            Value::Rotation(_) => heap.as_rotation(value).map(Self::Rotation),
            Value::Vector(_) | Value::List(_) => {
                let parts: Vec<f64> = heap.items(value)?.map(|item| item.number()).collect::<Option<_>>()?;
                Some(if parts.len() == 3 {
                    Self::Three(DVec3::from_slice(&parts))
                } else {
                    Self::Many(parts)
                })
            }
            _ => value.number().map(Self::Number),
        }
    }

    pub fn to_value(&self, heap: &mut Heap) -> Value {
        match self {
            Self::Number(number) => Value::Num(*number),
            Self::Three(vector) => Value::Vec3(*vector),
            Self::Many(parts) => heap.vector(&parts.iter().copied().map(Value::Num).collect::<Vec<_>>()),
            Self::Rotation(rotation) => heap.rotation(*rotation),
        }
    }

    pub fn parts(&self) -> &[f64] {
        match self {
            Self::Number(number) => std::slice::from_ref(number),
            Self::Three(vector) => AsRef::<[f64; 3]>::as_ref(vector),
            Self::Many(parts) => parts,
            Self::Rotation(rotation) => AsRef::<[f64; 4]>::as_ref(rotation),
        }
    }

    /// Zero unless it is a vector of three.
    pub fn vector(&self) -> DVec3 {
        if let Self::Three(vector) = self { *vector } else { DVec3::ZERO }
    }

    pub fn noun(&self) -> String {
        match self {
            Self::Number(_) => "a number".into(),
            Self::Rotation(_) => "a rotation".into(),
            _ if self.parts().len() == 1 => "a vector of 1 number".into(),
            _ => format!("a vector of {} numbers", self.parts().len()),
        }
    }

    pub fn has_shape_of(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
            && self.parts().len() == other.parts().len()
    }

    /// a·self + b·other, for differences and velocities.
    pub fn mix(&self, a: f64, other: &Self, b: f64) -> Self {
        match self {
            Self::Number(number) => Self::Number(a * number + b * other.parts()[0]),
            Self::Many(parts) => {
                Self::Many(parts.iter().zip(other.parts()).map(|(x, y)| a * x + b * y).collect())
            }
            Self::Three(_) | Self::Rotation(_) => Self::Three(a * self.vector() + b * other.vector()),
        }
    }

    /// From `origin` to this; for rotations, the shorter way.
    pub fn minus(&self, origin: &Self) -> Self {
        match (self, origin) {
            (Self::Rotation(to), Self::Rotation(from)) => {
                Self::Three(turn_of(*to * from.conjugate(), DVec3::ZERO))
            }
            _ => self.mix(1.0, origin, -1.0),
        }
    }

    /// This, moved by `times` a difference.
    pub fn plus(&self, difference: &Self, times: f64) -> Self {
        match self {
            Self::Rotation(from) => {
                Self::Rotation((rotation_by(difference.vector() * times) * *from).normalize())
            }
            _ => self.mix(1.0, difference, times),
        }
    }

    /// Exactly `to` when `part` is 1.
    pub fn towards(&self, to: &Self, part: f64) -> Self {
        if part == 1.0 {
            return to.clone();
        }
        let way = to.minus(self);
        // The way between huge numbers of opposite signs overflows, though no point on it does.
        let overflows = way.parts().iter().any(|length| length.is_infinite());
        if overflows { self.mix(1.0 - part, to, part) } else { self.plus(&way, part) }
    }

    /// The velocity of this when it stands still.
    pub fn at_rest(&self) -> Self {
        match self {
            Self::Number(_) => Self::Number(0.0),
            Self::Many(parts) => Self::Many(vec![0.0; parts.len()]),
            Self::Three(_) | Self::Rotation(_) => Self::Three(DVec3::ZERO),
        }
    }

    pub fn distance(&self, other: &Self) -> f64 {
        self.minus(other).parts().iter().map(|part| part * part).sum::<f64>().sqrt()
    }
}
