//! What is known about a value before anything runs.

use serde::{Deserialize, Serialize};

use super::flow::TimeUse;
use super::reading::{PendingWarning, SensorReading};
use crate::lang::arg_type::{ArgType, Frame};
use crate::lang::units::{Dimension, Unit};

/// The default is to know nothing.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Fact {
    pub(super) shape: ValueKind,
    pub measure: Measure,
    /// `None` also for a vector that is marked, and so fits anywhere.
    pub(super) frame: Option<Frame>,
    /// The sensor reading that the value was worked out from.
    pub(super) reading: Option<SensorReading>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) enum ValueKind {
    #[default]
    Unknown,
    Number,
    Vector,
    /// A string or a handle.
    Name,
    /// With what a call to it does.
    Function(TimeUse, Option<PendingWarning>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Measure {
    #[default]
    Unknown,
    /// Written without a unit. A single number keeps its value.
    Bare(Option<f64>),
    Exact(Dimension),
    /// From a product or a quotient, where an angle is a ratio: it may or may not hold one.
    UpToAngle(Dimension),
}

impl Fact {
    pub fn dimension(&self) -> Option<Dimension> {
        self.measure.dimension()
    }

    /// Whether a quantity of this dimension could stand in for the value.
    pub fn fits(&self, dimension: Dimension) -> bool {
        self.measure.fits(dimension)
    }

    pub(super) fn of_shape(shape: ValueKind) -> Self {
        Self { shape, ..Self::default() }
    }

    pub(super) fn number(measure: Measure) -> Self {
        Self { measure, ..Self::of_shape(ValueKind::Number) }
    }

    pub(super) fn literal(value: f64, unit: Option<Unit>) -> Self {
        Self::number(unit.map_or(Measure::Bare(Some(value)), |unit| Measure::Exact(unit.dimension())))
    }

    pub(super) fn of_type(sort: ArgType) -> Self {
        let measure = match sort.dimensions {
            [only] => Measure::Exact(*only),
            _ => Measure::Unknown,
        };
        let shape = if sort.frame.is_some() { ValueKind::Vector } else { ValueKind::Number };
        Self { shape, measure, frame: sort.frame, reading: None }
    }

    pub(super) fn vector(items: &[Self]) -> Self {
        let measure = items.iter().map(|item| item.measure).reduce(Measure::either).unwrap_or_default();
        let measure = measure.computed();
        Self { shape: ValueKind::Vector, measure, frame: None, reading: first_reading(items) }
    }

    /// What holds whichever of two branches is taken.
    pub(super) fn either(self, other: Self) -> Self {
        Self {
            shape: if self.shape == other.shape { self.shape } else { ValueKind::Unknown },
            measure: self.measure.either(other.measure),
            frame: self.frame.filter(|_| self.frame == other.frame),
            reading: self.reading.or(other.reading),
        }
    }
}

pub(super) fn first_reading(facts: &[Fact]) -> Option<SensorReading> {
    facts.iter().find_map(|fact| fact.reading)
}

impl Measure {
    pub fn dimension(self) -> Option<Dimension> {
        match self {
            Self::Exact(dimension) | Self::UpToAngle(dimension) => Some(dimension),
            Self::Unknown | Self::Bare(_) => None,
        }
    }

    /// The same dimension, but no longer the number that was written.
    pub(super) fn computed(self) -> Self {
        if matches!(self, Self::Bare(_)) { Self::Bare(None) } else { self }
    }

    pub fn fits(self, wanted: Dimension) -> bool {
        self.agree(Self::Exact(wanted)).is_some()
    }

    /// The measure that both have, or `None` if they cannot have the same.
    pub fn agree(self, other: Self) -> Option<Self> {
        match (self, other) {
            (Self::Exact(a), Self::Exact(b)) | (Self::UpToAngle(a), Self::UpToAngle(b)) => {
                (a == b).then_some(self)
            }
            (Self::Exact(exact), Self::UpToAngle(open)) | (Self::UpToAngle(open), Self::Exact(exact)) => {
                (exact.without_angle() == open).then_some(Self::Exact(exact))
            }
            (known @ (Self::Exact(_) | Self::UpToAngle(_)), _)
            | (_, known @ (Self::Exact(_) | Self::UpToAngle(_))) => Some(known),
            (Self::Bare(_), Self::Bare(_)) => Some(Self::Bare(None)),
            _ => Some(Self::Unknown),
        }
    }

    /// For values that need not agree, such as branches: mixed dimensions are unknown.
    fn either(self, other: Self) -> Self {
        if self == Self::Unknown || other == Self::Unknown {
            Self::Unknown
        } else {
            self.agree(other).unwrap_or_default()
        }
    }

    /// For messages: "an angle".
    pub fn noun(self) -> String {
        match self {
            Self::UpToAngle(Dimension::RATIO) => "a ratio or an angle".into(),
            Self::UpToAngle(Dimension::FREQUENCY) => "a frequency or an angular speed".into(),
            Self::Exact(dimension) | Self::UpToAngle(dimension) => dimension.noun(),
            Self::Unknown | Self::Bare(_) => "a number".into(),
        }
    }
}
