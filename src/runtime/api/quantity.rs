//! The units of a host's words.

use crate::lang::arg_type::ArgType;
use crate::lang::units::Dimension;

/// What a number, or each part of a vector, measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Quantity {
    /// Any value at all, which is not checked.
    Any,
    /// A number with no unit.
    Ratio,
    /// In seconds.
    Time,
    /// In hertz.
    Frequency,
    /// In radians.
    Angle,
    /// In radians a second.
    AngularSpeed,
    /// In metres.
    Length,
    /// In square metres.
    Area,
    /// In metres a second.
    Speed,
    /// In metres a second squared.
    Acceleration,
    /// In kilograms.
    Mass,
    /// In kilograms a cubic metre.
    Density,
    /// In newtons.
    Force,
    /// In newton seconds.
    Impulse,
    /// In newton metres.
    Torque,
    /// In joules.
    Energy,
    /// In watts.
    Power,
}

impl Quantity {
    pub(super) fn sort(self) -> ArgType {
        match self {
            Self::Any => ArgType::ANY,
            Self::Ratio => ArgType::RATIO,
            Self::Time => ArgType::TIME,
            Self::Frequency => ArgType::FREQUENCY,
            Self::Angle => ArgType::ANGLE,
            Self::AngularSpeed => ArgType::ANGULAR_SPEED,
            Self::Length => ArgType::LENGTH,
            Self::Area => ArgType::of(&[Dimension::AREA]),
            Self::Speed => ArgType::SPEED,
            Self::Acceleration => ArgType::ACCELERATION,
            Self::Mass => ArgType::MASS,
            Self::Density => ArgType::of(&[Dimension::DENSITY]),
            Self::Force => ArgType::FORCE,
            Self::Impulse => ArgType::IMPULSE,
            Self::Torque | Self::Energy => ArgType::TORQUE,
            Self::Power => ArgType::of(&[Dimension::POWER]),
        }
    }
}
