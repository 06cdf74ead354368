//! `--vary NAME=FROM:TO:COUNT` and `--vary NAME=a,b,c`: the values that one name takes, and the grid of their
//! combinations.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use super::Override;
use crate::cli::quantities;
use crate::lang::loaded_code::GlobalKind;
use crate::lang::read::parse_quantity;
use crate::lang::units::Unit;
use crate::runtime::front_end::format_number;
use crate::runtime::{Error, MotionRuntime, ParamSetting};

const FORMS: &str = "write NAME=FROM:TO:COUNT or NAME=a,b,c, such as `thrust=10N:40N:7`";

#[derive(Clone, Debug)]
pub struct Variation {
    pub name: String,
    values: Values,
}

#[derive(Clone, Debug)]
enum Values {
    Even(Interval, usize),
    /// As written.
    Listed(Vec<String>),
}

/// `FROM:TO`.
#[derive(Clone, Copy, Debug)]
pub struct Interval {
    /// In SI.
    pub ends: [f64; 2],
    pub unit: Option<Unit>,
}

impl Interval {
    pub fn parse(from: &str, to: &str) -> Result<Self, String> {
        let end = |text| parse_quantity(text).ok_or_else(|| format!("`{text}` is not a number"));
        let ((first, first_unit), (last, last_unit)) = (end(from)?, end(to)?);
        match first_unit.zip(last_unit).map(|units| <[Unit; 2]>::from(units).map(Unit::dimension)) {
            Some([a, b]) if a != b => Err(format!("`{from}` is {}, but `{to}` is {}", a.noun(), b.noun())),
            // A bare number is in SI, which `10:80deg` is unlikely to mean.
            None if first_unit.or(last_unit).is_some()
                && (first_unit.is_none() && first != 0.0 || last_unit.is_none() && last != 0.0) =>
            {
                Err(format!("give a unit to both `{from}` and `{to}`, or to neither"))
            }
            _ => Ok(Self { ends: [first, last], unit: first_unit.or(last_unit) }),
        }
    }

    /// The value at one of `count` even places, as a user would write it.
    fn at(&self, index: usize, count: usize) -> String {
        let [first, last] = self.ends.map(|end| self.unit.map_or(end, |unit| unit.convert_from_si(end)));
        let gaps = (count - 1).max(1) as f64;
        let (share, stride) = (index as f64 / gaps, (last - first) / gaps);
        let value = match index {
            0 => first,
            _ if index + 1 == count => last,
            // Whole numbers, such as seeds, keep all their digits.
            _ if first.fract() == 0.0 && stride.fract() == 0.0 => first + stride * index as f64,
            _ => rounded(first * (1.0 - share) + last * share, first.abs().max(last.abs()), 14),
        };
        format_number(value) + self.unit.map_or("", Unit::suffix)
    }
}

/// To the decimal place of `scale`'s last digit, were that written with so many.
pub fn rounded(value: f64, scale: f64, digits: i32) -> f64 {
    let magnitude = |number: f64| libm::log10(number.abs()).floor() as i32;
    match magnitude(value).saturating_sub(magnitude(scale)).saturating_add(digits) {
        kept @ 1.. => format!("{value:.*e}", kept.min(17) as usize - 1).parse().unwrap_or(value),
        _ => 0.0,
    }
}

/// As a script's names are.
pub fn normal_name(name: &str) -> String {
    name.trim().nfc().collect()
}

impl Variation {
    pub fn parse(text: &str) -> Result<Self, String> {
        let (name, values) = text.split_once('=').filter(|(name, _)| !name.trim().is_empty()).ok_or(FORMS)?;
        let values = match values.split(':').collect::<Vec<_>>()[..] {
            [from, to, count] if parse_quantity(from).is_some() => {
                let count =
                    quantities::count(count).map_err(|_| format!("`{count}` is not a count of values"))?;
                Values::Even(Interval::parse(from, to)?, count)
            }
            [from, _, ..] if parse_quantity(from).is_some() => return Err(FORMS.into()),
            [from, _, ..] if from.ends_with(']') => {
                return Err("a range is of numbers: list vectors with commas".into());
            }
            _ => Values::Listed(listed(values)?),
        };
        Ok(Self { name: normal_name(name), values })
    }

    /// Each value is as `--set` would take it.
    pub fn listing(name: &str, values: Vec<String>) -> Result<Self, String> {
        if values.is_empty() {
            return Err("give at least one value".into());
        }
        Ok(Self { name: normal_name(name), values: Values::Listed(values) })
    }

    pub fn count(&self) -> usize {
        match &self.values {
            Values::Even(_, count) => *count,
            Values::Listed(values) => values.len(),
        }
    }

    /// As `--set` would take it.
    pub fn text(&self, index: usize) -> String {
        match &self.values {
            Values::Even(interval, count) => interval.at(index, *count),
            Values::Listed(values) => values[index].clone(),
        }
    }

    /// Values that are all sound if these are.
    pub fn samples(&self) -> impl Iterator<Item = String> {
        let is_listed = matches!(self.values, Values::Listed(_));
        let first = 0..if is_listed { self.count() } else { self.count().min(2) };
        first.chain([self.count() - 1]).map(|index| self.text(index))
    }
}

/// Splits at the commas that are outside brackets and strings.
fn listed(text: &str) -> Result<Vec<String>, String> {
    let (mut depth, mut is_quoted, mut is_escaped) = (0, false, false);
    let parts = text.split(|character| {
        match character {
            _ if std::mem::take(&mut is_escaped) => {}
            '\\' if is_quoted => is_escaped = true,
            '"' => is_quoted = !is_quoted,
            '[' | '{' if !is_quoted => depth += 1,
            ']' | '}' if !is_quoted => depth -= 1,
            _ => {}
        }
        character == ',' && depth == 0 && !is_quoted
    });
    let parts: Vec<String> = parts.map(|part| part.trim().to_owned()).collect();
    if parts.iter().any(String::is_empty) { Err(format!("a value is missing: {FORMS}")) } else { Ok(parts) }
}

/// Every combination of some variations, numbered so that the last changes fastest.
pub struct ParamGrid<'a> {
    pub variations: &'a [Variation],
    /// Which of them is of the random seed, and not of a `param`.
    pub seed: Option<usize>,
    pub runs: usize,
}

/// `--shard I/N`.
#[derive(Clone, Copy)]
pub struct Shard {
    /// From 1.
    number: usize,
    of: usize,
}

impl Shard {
    pub fn parse(text: &str) -> Result<Self, String> {
        let parts =
            text.split_once('/').and_then(|(number, of)| Some((number.parse().ok()?, of.parse().ok()?)));
        let shard = parts
            .map(|(number, of)| Self { number, of })
            .filter(|shard| (1..=shard.of).contains(&shard.number));
        shard.ok_or_else(|| "this takes I/N, where I counts from 1 to N, such as `2/8`".into())
    }

    /// Shards are contiguous, so joining their rows in order gives the whole sweep.
    pub fn among(self, runs: usize) -> Range<usize> {
        let border = |shards: usize| (runs as u128 * shards as u128 / self.of as u128) as usize;
        border(self.number - 1)..border(self.number)
    }
}

impl<'a> ParamGrid<'a> {
    pub fn new(variations: &'a [Variation], scene: &MotionRuntime) -> Result<Self, Error> {
        let globals = &scene.globals();
        let is_param = |name: &str| {
            globals.iter().any(|global| global.kind == GlobalKind::Parameter && *global.name == *name)
        };
        let seed = variations.iter().position(|variation| variation.name == "seed" && !is_param("seed"));
        let runs = variations.iter().try_fold(1usize, |runs, variation| runs.checked_mul(variation.count()));
        let runs = runs.ok_or_else(|| Error::new("these are too many runs to count", "take fewer values"))?;
        let grid = Self { variations, seed, runs };
        for (which, variation) in variations.iter().enumerate() {
            let name = &variation.name;
            let is_set = if seed == Some(which) { scene.is_seed_set() } else { scene.is_param_set(name) };
            if is_set || variations[..which].iter().any(|earlier| earlier.name == *name) {
                return Err(Error::new(format!("`{name}` is given twice"), "set it or vary it, once"));
            }
            for text in variation.samples() {
                if let Override::Param(setting) = grid.change(which, &text)? {
                    setting.check(globals)?;
                }
            }
        }
        Ok(grid)
    }

    /// Which value each variation has in a run.
    pub fn places(&self, run: usize) -> Vec<usize> {
        let mut rest = run;
        let place = |variation: &Variation| {
            let place = rest % variation.count();
            rest /= variation.count();
            place
        };
        let mut places: Vec<usize> = self.variations.iter().rev().map(place).collect();
        places.reverse();
        places
    }

    pub fn changes(&self, run: usize) -> Result<Vec<Override>, Error> {
        let texts =
            self.variations.iter().zip(self.places(run)).map(|(variation, place)| variation.text(place));
        texts.enumerate().map(|(which, text)| self.change(which, &text)).collect()
    }

    fn change(&self, which: usize, text: &str) -> Result<Override, Error> {
        let name = &self.variations[which].name;
        let change = match self.seed == Some(which) {
            true => quantities::seed(text).map(Override::Seed),
            false => ParamSetting::read(name, text).map(Override::Param),
        };
        change.map_err(|reason| Error::new(format!("`{name}` cannot be `{text}`: {reason}"), FORMS))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(text: &str) -> String {
        let variation = Variation::parse(text).unwrap();
        (0..variation.count()).map(|index| variation.text(index)).collect::<Vec<_>>().join(" | ")
    }

    #[test]
    fn a_range_gives_the_numbers_that_one_would_type() {
        assert_eq!(values("a=0.1:0.5:5"), "0.1 | 0.2 | 0.3 | 0.4 | 0.5");
        assert_eq!(values("a=-0.3:0.6:4"), "-0.3 | 0 | 0.3 | 0.6");
        assert_eq!(values("a=0:90deg:4"), "0deg | 30deg | 60deg | 90deg");
        assert_eq!(values("a=150cm:0.5m:3"), "150cm | 100cm | 50cm");
        assert_eq!(values("a=7:9:1"), "7");
        assert_eq!(
            values("a=1e15:1000000000000002:3"),
            "1000000000000000 | 1000000000000001 | 1000000000000002"
        );
    }

    #[test]
    fn a_list_keeps_its_vectors_and_strings_whole() {
        assert_eq!(values(r#"a=[1,0,0], :trot,"b,\",c",2N"#), r#"[1,0,0] | :trot | "b,\",c" | 2N"#);
    }

    #[test]
    fn what_is_neither_is_refused() {
        for text in [
            "a",
            "=1",
            "a=",
            "a=1,,2",
            "a=1:2",
            "a=1:2:0",
            "a=1:x:3",
            "a=1m:2s:3",
            "a=10:80deg:3",
            "a=1:2:3:4",
        ] {
            assert!(Variation::parse(text).is_err(), "{text}");
        }
    }
}
