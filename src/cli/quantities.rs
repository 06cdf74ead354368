//! The values of flags: times, rates, counts and sizes. Each error is a phrase for clap to show.

use crate::lang::limits::MAX_NESTING;
use crate::lang::read::parse_quantity;
use crate::lang::units::Dimension;
use crate::runtime::front_end::{MAX_RATE, MAX_SEED};

fn quantity(text: &str, wanted: Dimension, examples: &str) -> Result<f64, String> {
    match parse_quantity(text) {
        Some((_, Some(unit))) if unit.dimension() != wanted => {
            Err(format!("this takes {}, but that is {}", wanted.noun(), unit.dimension().noun()))
        }
        Some((value, _)) => Ok(value),
        None => Err(format!("this takes {}, such as {examples}", wanted.noun())),
    }
}

fn whole(number: Option<f64>, least: u64, most: u64) -> Result<u64, String> {
    let fits = |number: &f64| number.fract() == 0.0 && (least as f64..=most as f64).contains(number);
    number.filter(fits).map(|number| number as u64).ok_or_else(|| match most {
        u64::MAX => format!("this takes a whole number, {least} or more"),
        _ => format!("this takes a whole number from {least} to {most}"),
    })
}

fn bare(text: &str) -> Option<f64> {
    parse_quantity(text).filter(|(_, unit)| unit.is_none()).map(|(number, _)| number)
}

/// In seconds.
pub fn length(text: &str) -> Result<f64, String> {
    match quantity(text, Dimension::TIME, "`10s`, `250ms` or `2min`")? {
        ..0.0 => Err("a time cannot be negative".into()),
        seconds => Ok(seconds),
    }
}

/// In seconds.
pub fn period(text: &str) -> Result<f64, String> {
    Some(length(text)?).filter(|seconds| *seconds > 0.0).ok_or_else(|| "this must be more than zero".into())
}

pub fn rate(text: &str) -> Result<u32, String> {
    let rate = quantity(text, Dimension::FREQUENCY, "`240` or `240hz`")?;
    Ok(whole(Some(rate), 1, MAX_RATE.into())? as u32)
}

pub fn seed(text: &str) -> Result<u64, String> {
    let seed = text.parse().ok().filter(|seed| *seed <= MAX_SEED);
    seed.ok_or_else(|| format!("this takes a whole number from 0 to {MAX_SEED}"))
}

pub fn large_count(text: &str) -> Result<u64, String> {
    whole(bare(text), 1, u64::MAX)
}

pub fn count(text: &str) -> Result<usize, String> {
    Ok(large_count(text)?.try_into().unwrap_or(usize::MAX))
}

pub fn nesting(text: &str) -> Result<usize, String> {
    Ok(whole(bare(text), 1, MAX_NESTING as u64)? as usize)
}

/// In bytes.
pub fn size(text: &str) -> Result<usize, String> {
    let number = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let unit: Option<u64> = match text[number.len()..].to_ascii_lowercase().as_str() {
        "" | "b" => Some(1),
        "kb" => Some(1_000),
        "mb" => Some(1_000_000),
        "gb" => Some(1_000_000_000),
        "tb" => Some(1_000_000_000_000),
        "k" | "kib" => Some(1 << 10),
        "m" | "mib" => Some(1 << 20),
        "g" | "gib" => Some(1 << 30),
        "t" | "tib" => Some(1 << 40),
        _ => None,
    };
    match bare(number).zip(unit).map(|(number, unit)| (number * unit as f64).round()) {
        Some(bytes @ 1.0..) => Ok(bytes as usize),
        _ => Err("this takes a size, such as `2GiB`, `500MB` or `4096`".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_binary_or_decimal_as_written() {
        let sizes =
            [("4096", 4096), ("2GiB", 1 << 31), ("1.5 kib", 1536), ("500MB", 500_000_000), ("1e3", 1000)];
        for (text, bytes) in sizes {
            assert_eq!(size(text), Ok(bytes), "{text}");
        }
        for text in ["", "GiB", "0", "-1MiB", "2 parsecs", "5%"] {
            assert!(size(text).is_err(), "{text}");
        }
    }
}
