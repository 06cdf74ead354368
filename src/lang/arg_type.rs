//! What a word's declaration tells the load-time check about its arguments and its result.

use serde::{Deserialize, Serialize};

use super::units::Dimension;

/// What an argument must be, as far as that can be known at load.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ArgType {
    /// Any one of these. Empty accepts all.
    #[serde(skip)]
    pub dimensions: &'static [Dimension],
    /// The frame that an unmarked vector is taken to be in.
    pub frame: Option<Frame>,
    /// Whether the argument is read as true or false.
    pub is_test: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Frame {
    World,
    Body,
}

impl ArgType {
    pub const ANY: Self = Self::of(&[]);
    pub const TEST: Self = Self { is_test: true, ..Self::ANY };
    pub const RATIO: Self = Self::of(&[Dimension::RATIO]);
    pub const TIME: Self = Self::of(&[Dimension::TIME]);
    pub const FREQUENCY: Self = Self::of(&[Dimension::FREQUENCY]);
    pub const ANGLE: Self = Self::of(&[Dimension::ANGLE]);
    pub const ANGULAR_SPEED: Self = Self::of(&[Dimension::ANGULAR_SPEED]);
    pub const LENGTH: Self = Self::of(&[Dimension::LENGTH]);
    pub const SPEED: Self = Self::of(&[Dimension::SPEED]);
    pub const ACCELERATION: Self = Self::of(&[Dimension::ACCELERATION]);
    pub const MASS: Self = Self::of(&[Dimension::MASS]);
    pub const FORCE: Self = Self::of(&[Dimension::FORCE]);
    pub const IMPULSE: Self = Self::of(&[Dimension::IMPULSE]);
    pub const TORQUE: Self = Self::of(&[Dimension::TORQUE]);

    pub const fn of(dimensions: &'static [Dimension]) -> Self {
        Self { dimensions, frame: None, is_test: false }
    }

    pub const fn in_world(self) -> Self {
        Self { frame: Some(Frame::World), ..self }
    }

    pub const fn in_body(self) -> Self {
        Self { frame: Some(Frame::Body), ..self }
    }
}

/// How a word's result follows from its arguments.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum ReturnRule {
    #[default]
    Unknown,
    /// True or false.
    Truth,
    /// Always a number, which is accepted for any dimension: `count`, `sin`, `random`.
    Number,
    /// A number, or with a frame a vector, of this type.
    Quantity(ArgType),
    /// The arguments agree, and the result is like them: `+`, `min`, `clamp`.
    Same,
    /// The arguments agree, and the result is true or false: `<`, `=`.
    Comparison,
    /// Like the argument of this index: `abs`, `smooth`.
    Like(usize),
    /// The first argument, marked with a frame of its own: `world`, `local`.
    Marked,
    /// Between the first two arguments, which agree: `lerp`.
    Between,
    /// A number with the dimension of the first argument: `length`, `x`.
    Size,
    /// A vector in the frame of the first argument: `normalize`.
    Direction,
    /// The first argument, turned into this frame: `to-world`, `to-local`.
    Turned(Frame),
    /// Also `cross`.
    Product,
    Quotient,
    /// A number with the dimension of the product: `dot`.
    ScalarProduct,
    SquareRoot,
    /// The first argument to the power of the second.
    Power,
    /// The first argument over a time.
    Derivative,
    /// The first argument times a time.
    Integral,
}
