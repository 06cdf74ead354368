//! Dimensional analysis, and the unit suffixes that scale a literal to SI. Units exist only at load: a number
//! at run time is a plain `f64`.

use std::f64::consts::{PI, TAU};

use serde::{Deserialize, Serialize};

/// Exponents of the base dimensions. An angle counts as one of them, so that `(wait 90deg)` is caught.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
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

    /// For messages: "an angle", or "a quantity in kg·m/s³" where there is no name.
    pub fn noun(self) -> String {
        match self.named() {
            Some((_, noun, _)) => noun.into(),
            None => format!("a quantity in {}", self.in_base_units()),
        }
    }

    /// The SI unit: a suffix that the reader knows if there is one, and empty for a ratio.
    pub fn si_suffix(self) -> String {
        self.named().map_or_else(|| self.in_base_units(), |(_, _, suffix)| suffix.into())
    }

    /// The same, with any angle taken as a ratio.
    pub fn without_angle(self) -> Self {
        Self { angle: 0, ..self }
    }

    /// The dimension of a product, in which an angle is a ratio. `None` if a power overflows.
    pub fn times(self, other: Self) -> Option<Self> {
        self.combine(other, i8::checked_add)
    }

    /// The dimension of a quotient, in which an angle is a ratio. `None` if a power overflows.
    pub fn over(self, other: Self) -> Option<Self> {
        self.combine(other, i8::checked_sub)
    }

    /// The dimension of a power or a root, in which an angle is a ratio. `None` unless it is whole.
    pub fn raised_to(self, exponent: f64) -> Option<Self> {
        self.combine(self, |power, _| {
            let raised = f64::from(power) * exponent;
            (f64::from(raised as i8) == raised).then_some(raised as i8)
        })
    }

    fn combine(self, other: Self, each: impl Fn(i8, i8) -> Option<i8>) -> Option<Self> {
        let length = each(self.length, other.length)?;
        Some(Self::new(length, each(self.mass, other.mass)?, each(self.time, other.time)?, 0))
    }

    fn named(self) -> Option<(Self, &'static str, &'static str)> {
        NAMED.iter().copied().find(|(dimension, ..)| *dimension == self)
    }

    fn in_base_units(self) -> String {
        let powers = [("kg", self.mass), ("m", self.length), ("rad", self.angle), ("s", self.time)];
        let side = |sign: i8| -> Vec<String> {
            let on_side = powers.iter().filter(|(_, power)| power.signum() == sign);
            on_side.map(|(base, power)| format!("{base}{}", superscript(power.unsigned_abs()))).collect()
        };
        let (above, below) = (side(1), side(-1));
        let above = if above.is_empty() { "1".into() } else { above.join("·") };
        match below.as_slice() {
            [] => above,
            [only] => format!("{above}/{only}"),
            _ => format!("{above}/({})", below.join("·")),
        }
    }
}

fn superscript(power: u8) -> String {
    const DIGITS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    match power {
        1 => String::new(),
        _ => power.to_string().bytes().map(|digit| DIGITS[usize::from(digit - b'0')]).collect(),
    }
}

const NAMED: &[(Dimension, &str, &str)] = &[
    (Dimension::RATIO, "a ratio", ""),
    (Dimension::TIME, "a time", "s"),
    (Dimension::FREQUENCY, "a frequency", "hz"),
    (Dimension::ANGLE, "an angle", "rad"),
    (Dimension::ANGULAR_SPEED, "an angular speed", "rad/s"),
    (Dimension::LENGTH, "a length", "m"),
    (Dimension::SPEED, "a speed", "m/s"),
    (Dimension::ACCELERATION, "an acceleration", "m/s2"),
    (Dimension::MASS, "a mass", "kg"),
    (Dimension::DENSITY, "a density", "kg/m3"),
    (Dimension::AREA, "an area", "m2"),
    (Dimension::INERTIA, "a moment of inertia", "kg·m²"),
    (Dimension::FORCE, "a force", "N"),
    (Dimension::IMPULSE, "an impulse", "Ns"),
    (Dimension::ANGULAR_IMPULSE, "an angular impulse", "N·m·s"),
    (Dimension::TORQUE, "a torque or energy", "Nm"),
    (Dimension::STIFFNESS, "a stiffness", "N/m"),
    (Dimension::DAMPING, "a damping", "Ns/m"),
    (Dimension::POWER, "a power", "W"),
];

/// A suffix, as its row in the table of units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Unit(u8);

/// One of this unit is 10^`tens` · `times` / `over` in SI. The power of ten is applied to a
/// literal's digits before they are rounded to binary, which is why `9ms` is exactly `0.009`.
struct UnitRow {
    suffix: &'static str,
    dimension: Dimension,
    tens: i64,
    times: f64,
    over: f64,
}

const fn decimal(suffix: &'static str, dimension: Dimension, tens: i64) -> UnitRow {
    scaled(suffix, dimension, tens, 1.0, 1.0)
}

const fn scaled(suffix: &'static str, dimension: Dimension, tens: i64, times: f64, over: f64) -> UnitRow {
    UnitRow { suffix, dimension, tens, times, over }
}

const UNITS: &[UnitRow] = &[
    decimal("s", Dimension::TIME, 0),
    decimal("ms", Dimension::TIME, -3),
    scaled("min", Dimension::TIME, 1, 6.0, 1.0),
    decimal("hz", Dimension::FREQUENCY, 0),
    decimal("Hz", Dimension::FREQUENCY, 0),
    decimal("rad", Dimension::ANGLE, 0),
    scaled("deg", Dimension::ANGLE, 0, PI, 180.0),
    scaled("°", Dimension::ANGLE, 0, PI, 180.0),
    scaled("turn", Dimension::ANGLE, 0, TAU, 1.0),
    decimal("rad/s", Dimension::ANGULAR_SPEED, 0),
    scaled("deg/s", Dimension::ANGULAR_SPEED, 0, PI, 180.0),
    scaled("rpm", Dimension::ANGULAR_SPEED, 0, TAU, 60.0),
    decimal("m", Dimension::LENGTH, 0),
    decimal("cm", Dimension::LENGTH, -2),
    decimal("mm", Dimension::LENGTH, -3),
    decimal("km", Dimension::LENGTH, 3),
    decimal("m/s", Dimension::SPEED, 0),
    scaled("km/h", Dimension::SPEED, 3, 1.0, 3600.0),
    scaled("kn", Dimension::SPEED, 0, 1852.0, 3600.0),
    decimal("m/s2", Dimension::ACCELERATION, 0),
    decimal("kg", Dimension::MASS, 0),
    decimal("g", Dimension::MASS, -3),
    decimal("kg/m3", Dimension::DENSITY, 0),
    decimal("m2", Dimension::AREA, 0),
    decimal("N", Dimension::FORCE, 0),
    decimal("kN", Dimension::FORCE, 3),
    decimal("Ns", Dimension::IMPULSE, 0),
    decimal("Nm", Dimension::TORQUE, 0),
    decimal("N/m", Dimension::STIFFNESS, 0),
    decimal("Ns/m", Dimension::DAMPING, 0),
    decimal("J", Dimension::TORQUE, 0),
    decimal("W", Dimension::POWER, 0),
    decimal("kW", Dimension::POWER, 3),
    decimal("%", Dimension::RATIO, -2),
];

impl Unit {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..UNITS.len() as u8).map(Self)
    }

    pub fn from_suffix(suffix: &str) -> Option<Self> {
        Self::all().find(|unit| unit.suffix() == suffix)
    }

    pub fn suffix(self) -> &'static str {
        self.row().suffix
    }

    pub fn dimension(self) -> Dimension {
        self.row().dimension
    }

    /// The SI value of `digits` · 10^`exponent` of this unit, where `digits` is a plain decimal.
    pub fn scale_literal(self, digits: &str, exponent: i64) -> Option<f64> {
        let UnitRow { tens, times, over, .. } = *self.row();
        let shifted = format!("{digits}e{}", exponent.saturating_add(tens)).parse().ok()?;
        Some(multiply_and_divide(shifted, times, over))
    }

    /// How many of this unit `si` is. A literal comes back as written: `30deg` gives exactly 30.
    pub fn convert_from_si(self, si: f64) -> f64 {
        let UnitRow { tens, times, over, .. } = *self.row();
        let converted = multiply_and_divide(si, over, times) * libm::exp10(-tens as f64);
        // Any decimal of 15 digits survives a trip through binary, so try the nearest one.
        match format!("{converted:.14e}").parse::<f64>() {
            Ok(short) if self.scale_literal(&short.to_string(), 0) == Some(si) => short,
            _ => converted,
        }
    }

    fn row(self) -> &'static UnitRow {
        &UNITS[usize::from(self.0)]
    }
}

/// `x · times / over` with the rounding errors of both steps, which `fma` gives exactly, added
/// back. So `60deg` is `(/ pi 3)` and `30rpm` is `pi`, to the last bit.
fn multiply_and_divide(x: f64, times: f64, over: f64) -> f64 {
    let product = x * times;
    let quotient = product / over;
    let lost = libm::fma(x, times, -product) + libm::fma(-quotient, over, product);
    if lost == 0.0 || !lost.is_finite() { quotient } else { quotient + lost / over }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unit(suffix: &str) -> Unit {
        Unit::from_suffix(suffix).unwrap()
    }

    #[test]
    fn every_suffix_scales_exactly_and_converts_back() {
        #[rustfmt::skip]
        let literals = [
            ("2", "s", 2.0), ("9", "ms", 0.009), ("0.1", "min", 6.0), ("50", "hz", 50.0), ("50", "Hz", 50.0),
            ("2", "rad", 2.0), ("60", "deg", PI / 3.0), ("30", "°", PI / 6.0), ("0.5", "turn", PI),
            ("2", "rad/s", 2.0), ("180", "deg/s", PI), ("30", "rpm", PI), ("2", "m", 2.0), ("57", "cm", 0.57),
            ("4.1", "mm", 0.0041), ("1.001", "km", 1001.0), ("2", "m/s", 2.0), ("36", "km/h", 10.0),
            ("900", "kn", 463.0), ("2", "m/s2", 2.0), ("2", "kg", 2.0), ("13", "g", 0.013), ("2", "kg/m3", 2.0),
            ("2", "m2", 2.0), ("2", "N", 2.0), ("1.005", "kN", 1005.0), ("2", "Ns", 2.0), ("2", "Nm", 2.0),
            ("2", "N/m", 2.0), ("2", "Ns/m", 2.0), ("2", "J", 2.0), ("2", "W", 2.0), ("0.7", "kW", 700.0),
            ("7", "%", 0.07),
        ];
        assert_eq!(literals.len(), Unit::all().count());
        for (digits, suffix, si) in literals {
            assert_eq!(unit(suffix).scale_literal(digits, 0), Some(si), "{digits}{suffix}");
            assert_eq!(unit(suffix).convert_from_si(si).to_string(), digits, "{digits}{suffix}");
        }
    }

    #[test]
    fn infinities_and_nan_pass_through_a_conversion() {
        assert_eq!(unit("deg").convert_from_si(f64::INFINITY), f64::INFINITY);
        assert!(unit("ms").convert_from_si(f64::NAN).is_nan());
    }

    #[test]
    fn an_angle_is_a_ratio_in_products_and_quotients() {
        assert_eq!(Dimension::ANGULAR_SPEED.times(Dimension::LENGTH), Some(Dimension::SPEED));
        assert_eq!(Dimension::SPEED.over(Dimension::LENGTH), Some(Dimension::ANGULAR_SPEED.without_angle()));
    }

    #[test]
    fn powers_must_be_whole_and_small() {
        assert_eq!(Dimension::AREA.raised_to(0.5), Some(Dimension::LENGTH));
        assert_eq!(Dimension::LENGTH.raised_to(0.5), None);
        assert_eq!(Dimension::LENGTH.raised_to(200.0), None);
        assert_eq!(Dimension::new(127, 0, 0, 0).times(Dimension::LENGTH), None);
    }

    #[test]
    fn a_dimension_without_a_name_is_spelled_in_base_units() {
        assert_eq!(Dimension::ANGLE.noun(), "an angle");
        assert_eq!(Dimension::new(1, 1, -3, 0).noun(), "a quantity in kg·m/s³");
        assert_eq!(Dimension::new(-1, 1, -2, 0).si_suffix(), "kg/(m·s²)");
        assert_eq!(Dimension::new(0, 0, -12, 0).si_suffix(), "1/s¹²");
    }
}
