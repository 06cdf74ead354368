//! The units of a host's words.

use crate::lang::sort::Sort;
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
    pub(super) fn sort(self) -> Sort {
        match self {
            Self::Any => Sort::ANY,
            Self::Ratio => Sort::RATIO,
            Self::Time => Sort::TIME,
            Self::Frequency => Sort::FREQUENCY,
            Self::Angle => Sort::ANGLE,
            Self::AngularSpeed => Sort::ANGULAR_SPEED,
            Self::Length => Sort::LENGTH,
            Self::Area => Sort::of(&[Dimension::AREA]),
            Self::Speed => Sort::SPEED,
            Self::Acceleration => Sort::ACCELERATION,
            Self::Mass => Sort::MASS,
            Self::Density => Sort::of(&[Dimension::DENSITY]),
            Self::Force => Sort::FORCE,
            Self::Impulse => Sort::IMPULSE,
            Self::Torque | Self::Energy => Sort::TORQUE,
            Self::Power => Sort::of(&[Dimension::POWER]),
        }
    }
}
