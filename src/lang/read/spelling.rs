//! Which unit a misspelt suffix stands for.
//!
//! The nearest spelling will not do: `cm/s` is one letter from `m/s`, and `rps` from `rpm`, so whoever took
//! that advice would get another quantity.

use crate::lang::units::Unit;

/// Other names for units, in lower case.
const OTHER_SPELLINGS: &[(&str, &[&str])] = &[
    ("s", &["sec", "secs", "second", "seconds"]),
    ("ms", &["msec", "millis"]),
    ("min", &["minute", "minutes"]),
    ("hz", &["fps"]),
    ("deg", &["º", "˚", "d", "degree", "degrees"]),
    ("rad", &["radian", "radians"]),
    ("turn", &["rev", "revs"]),
    ("m", &["meter", "meters", "metre", "metres"]),
    ("m2", &["m²", "m^2"]),
    ("kg/m3", &["kg/m³", "kg/m^3"]),
    ("m/s", &["mps"]),
    ("m/s2", &["m/s²", "m/s^2", "m/s/s"]),
    ("km/h", &["kph", "kmh", "kmph", "km/hr"]),
    ("kn", &["kt", "kts", "knot", "knots"]),
    ("Nm", &["n·m", "n*m", "n.m"]),
    ("Ns", &["n·s", "n*s", "n.s"]),
];

/// The unit of the same size as what was written, if there is one.
pub fn unit_meant(written: &str) -> Option<Unit> {
    match quotient_meant(written) {
        Some(parts) => Unit::from_suffix(&parts.map(Unit::suffix).join("/").replace('°', "deg")),
        None => respelt(written),
    }
}

/// The two units of a suffix such as `cm/s`.
pub fn quotient_meant(written: &str) -> Option<[Unit; 2]> {
    let (above, below) = written.split_once('/')?;
    Some([respelt(above)?, respelt(below)?])
}

/// Undoes another case, another name, a plural, or letters out of order.
fn respelt(written: &str) -> Option<Unit> {
    let lower = written.to_lowercase();
    let recased = || Unit::all().find(|unit| unit.suffix().eq_ignore_ascii_case(written));
    let renamed = || {
        let (suffix, _) = OTHER_SPELLINGS.iter().find(|(_, others)| others.contains(&lower.as_str()))?;
        Unit::from_suffix(suffix)
    };
    // After a capital, as in `Nms`, the `s` is a second.
    let singular = || Unit::from_suffix(lower.strip_suffix('s')?);
    // Two letters the other way round are another unit, as `mN` is.
    let reordered =
        || Unit::all().find(|unit| written.len() > 2 && letters(unit.suffix()) == letters(written));
    Unit::from_suffix(written).or_else(recased).or_else(renamed).or_else(singular).or_else(reordered)
}

fn letters(text: &str) -> Vec<char> {
    let mut letters: Vec<char> = text.chars().collect();
    letters.sort_unstable();
    letters
}
