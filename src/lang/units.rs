//! Dimensions, and the suffixes that scale a literal to SI.

/// Powers of the base dimensions. An angle counts as one of them, so that `(wait 90deg)` is caught.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Dimension {
    pub length: i8,
    pub mass: i8,
    pub time: i8,
    pub angle: i8,
}

impl Dimension {
    pub const RATIO: Self = Self::new(0, 0, 0, 0);
    pub const TIME: Self = Self::new(0, 0, 1, 0);
    pub const FREQUENCY: Self = Self::new(0, 0, -1, 0);
    pub const ANGLE: Self = Self::new(0, 0, 0, 1);
    pub const ANGULAR_SPEED: Self = Self::new(0, 0, -1, 1);
    pub const LENGTH: Self = Self::new(1, 0, 0, 0);
    pub const SPEED: Self = Self::new(1, 0, -1, 0);
    pub const ACCELERATION: Self = Self::new(1, 0, -2, 0);
    pub const MASS: Self = Self::new(0, 1, 0, 0);
    pub const DENSITY: Self = Self::new(-3, 1, 0, 0);
    pub const AREA: Self = Self::new(2, 0, 0, 0);
    pub const INERTIA: Self = Self::new(2, 1, 0, 0);
    pub const FORCE: Self = Self::new(1, 1, -2, 0);
    pub const IMPULSE: Self = Self::new(1, 1, -1, 0);
    pub const ANGULAR_IMPULSE: Self = Self::new(2, 1, -1, 0);
    /// Also energy.
    pub const TORQUE: Self = Self::new(2, 1, -2, 0);
    pub const STIFFNESS: Self = Self::new(0, 1, -2, 0);
    pub const DAMPING: Self = Self::new(0, 1, -1, 0);
    pub const POWER: Self = Self::new(2, 1, -3, 0);

    const fn new(length: i8, mass: i8, time: i8, angle: i8) -> Self {
        Self { length, mass, time, angle }
    }
}

/// A suffix, as its row in the table of units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Unit(u8);
