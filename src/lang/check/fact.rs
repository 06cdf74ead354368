//! What is known about a value before anything runs.

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::flow::TimeUse;
use super::reading::{PendingWarning, SensorReading};
use crate::lang::arg_type::{ArgType, Frame};
use crate::lang::source::Span;
use crate::lang::units::{Dimension, Unit};
use crate::lang::value::{Name, WordId};

/// The default is to know nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Fact {
    pub(super) shape: ValueKind,
    pub measure: Measure,
    /// `None` also for a vector that is marked, and so fits anywhere.
    pub(super) frame: Option<Frame>,
    /// The sensor reading that the value was worked out from.
    pub(super) reading: Option<SensorReading>,
    /// Whether it is the world's on one path and a body's on another. This and the rest are of the second pass.
    #[serde(skip)]
    pub(super) has_two_frames: bool,
    /// Whether the branches of one `if` gave it those two frames. A variable may well hold first one and then the other.
    #[serde(skip)]
    pub(super) frame_depends_on_branch: bool,
    /// An index into the walk's table of contents.
    #[serde(skip)]
    pub(super) contents: Option<u32>,
    #[serde(skip)]
    pub(super) identity: Identity,
    #[serde(skip)]
    pub(super) source: Option<Source>,
}

// Only stored facts are used as keys, and those hold no float.
impl Eq for Fact {}

impl Hash for Fact {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let keyword = if let ValueKind::Keyword(name) = self.shape { Some(name) } else { None };
        (std::mem::discriminant(&self.shape), keyword, self.dimension(), self.frame.is_some()).hash(state);
        (self.contents, self.identity).hash(state);
    }
}

/// Which body a value stands for, as far as the text shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Identity {
    #[default]
    Unknown,
    /// The hash of the text that gives it.
    Written(u64),
    /// In a function: its target, or after that one of its arguments.
    Passed(u8),
}

impl Identity {
    pub const TARGET: Self = Self::Passed(0);

    /// As a function sees it, whose call has these for its target and arguments.
    pub fn among(self, bodies: &[Self]) -> Self {
        match (bodies.iter().position(|body| *body == self), self) {
            (_, Self::Unknown) => self,
            (Some(index), _) => Self::Passed(index as u8),
            (None, Self::Passed(_)) => Self::Passed(u8::MAX),
            (None, _) => self,
        }
    }

    /// The inverse of [`among`](Self::among).
    pub fn outside(self, bodies: &[Self]) -> Self {
        match self {
            Self::Passed(index) => bodies.get(usize::from(index)).copied().unwrap_or(self),
            _ => self,
        }
    }
}

/// What a value is an unchanged copy of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Source {
    /// By the environment of the call, and its index there.
    Argument(u32, u8),
    /// Of a vector in this frame.
    Coordinate(Frame, usize),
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
    /// No value at all, as of a `recur`. This and the rest are of the second pass.
    Nothing,
    Nil,
    Truth(bool),
    Keyword(Name),
    /// A word that is used as a value.
    Word(WordId),
    /// A rotation that turns a body's vectors into the world's.
    Orientation,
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

    /// A string or a handle.
    pub fn name() -> Self {
        Self::of_shape(ValueKind::Name)
    }

    /// The result of a call that never returns.
    pub fn nothing() -> Self {
        Self::of_shape(ValueKind::Nothing)
    }

    /// How a body is turned.
    pub fn orientation() -> Self {
        Self::of_shape(ValueKind::Orientation)
    }

    /// A vector turned by `rotation`, if that tells its frame.
    pub fn turned_by(self, rotation: Self) -> Option<Self> {
        let (shape, frame) = (ValueKind::Vector, Some(Frame::World));
        let turned = Self { shape, frame, measure: self.measure.computed(), ..Self::default() };
        (rotation.shape == ValueKind::Orientation).then_some(turned)
    }

    /// For a function: the place of an action that adds to others, and that a call may leave running.
    pub fn lasting_load(&self) -> Option<Span> {
        if let ValueKind::Function(flow, _) = self.shape { flow.load } else { None }
    }

    pub(super) fn is_function(&self) -> bool {
        matches!(self.shape, ValueKind::Function(..))
    }

    /// Whether it counts as true, if it is a constant.
    pub(super) fn truth(&self) -> Option<bool> {
        match self.shape {
            ValueKind::Nil => Some(false),
            ValueKind::Truth(truth) => Some(truth),
            ValueKind::Keyword(_) => Some(true),
            _ => None,
        }
    }

    /// Without what ties it to one place in the text, as it is kept in a collection or passed to a function.
    pub(super) fn stored(self) -> Self {
        let (measure, identity) = (self.measure.computed(), Identity::Unknown);
        Self { measure, identity, reading: None, source: None, ..self }
    }

    pub(super) fn without_constant(self) -> Self {
        if self.truth().is_some() { Self { shape: ValueKind::Unknown, ..self } } else { self }
    }

    /// As it is kept in a variable, which code that is not seen here may set to any other constant or function.
    pub(super) fn changeable(self) -> Self {
        match self.shape {
            ValueKind::Nil => Self::of_shape(ValueKind::Nothing),
            ValueKind::Function(..) | ValueKind::Word(_) => Self::default(),
            _ => Self { frame_depends_on_branch: false, ..self.stored().without_constant() },
        }
    }

    pub(super) fn as_coordinate(self, vector: Self, index: usize) -> Self {
        Self { source: vector.frame.map(|frame| Source::Coordinate(frame, index)), ..self }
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

    pub fn of_type(sort: ArgType) -> Self {
        let measure = match sort.dimensions {
            [only] => Measure::Exact(*only),
            _ => Measure::Unknown,
        };
        let shape = if sort.frame.is_some() { ValueKind::Vector } else { ValueKind::Number };
        Self { shape, measure, frame: sort.frame, ..Self::default() }
    }

    pub(super) fn vector(items: &[Self]) -> Self {
        let measure = items.iter().map(|item| item.measure).reduce(Measure::either).unwrap_or_default();
        let measure = measure.computed();
        // `[(x v) 0 (z v)]` is in the frame of `v`.
        let frame = items.iter().enumerate().find_map(|(index, item)| match item.source {
            Some(Source::Coordinate(frame, own)) if own == index && items.len() == 3 => Some(frame),
            _ => None,
        });
        Self { shape: ValueKind::Vector, measure, frame, reading: first_reading(items), ..Self::default() }
    }

    /// What holds whichever of two branches is taken.
    pub(super) fn either(self, other: Self) -> Self {
        Self {
            shape: if self.shape == other.shape { self.shape } else { ValueKind::Unknown },
            measure: self.measure.either(other.measure),
            frame: self.frame.filter(|_| self.frame == other.frame),
            reading: self.reading.or(other.reading),
            ..Self::default()
        }
    }
}

/// The coordinate that some of these numbers are, if they agree.
pub(super) fn common_coordinate(facts: &[Fact]) -> Option<Source> {
    let mut sources =
        facts.iter().filter_map(|fact| fact.source).filter(|source| matches!(source, Source::Coordinate(..)));
    sources.next().filter(|first| sources.all(|source| source == *first))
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
