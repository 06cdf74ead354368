//! Attributes as names, numbers and keywords.

use glam::DVec3;

use super::{Attribute, Element};
use crate::model::problem::{Problem, Result, quoted};

/// The longest name or path, in bytes.
const MAX_NAME: usize = 1000;

/// Files write huge numbers for "no limit". Products of a few numbers of this size are still finite.
const HUGE: f64 = 1e30;

impl Attribute {
    /// An error that says what the value must be.
    pub fn must_be(&self, wanted: &str) -> Problem {
        let is_template = self.value.contains("${") || self.value.contains("$(");
        let hint = if is_template {
            "this is xacro: expand it first, with `xacro robot.urdf.xacro > robot.urdf`"
        } else if self.value.contains(',') {
            "write a decimal point, and separate numbers by spaces"
        } else {
            "correct the value"
        };
        self.place.problem(format!("`{}` must be {wanted}, but is {}", self.key, quoted(&self.value)), hint)
    }

    /// A name or a path.
    pub fn name(&self) -> Result<&str> {
        if self.value.len() > MAX_NAME {
            return Err(self.must_be(&format!("at most {MAX_NAME} bytes long")));
        }
        Ok(&self.value)
    }

    /// Files that PyBullet loads have such slips as `0.1, 0, 0` and `-1.57.`, and even `$(optenv NAME 0 0 1)`, whose
    /// default is taken.
    pub fn list(&self) -> Result<Vec<f64>> {
        let default =
            self.value.strip_prefix("$(optenv ").and_then(|rest| rest.strip_suffix(')')?.split_once(' '));
        self.is_sloppy.set(default.is_some());
        let number = |word: &str| {
            let number: f64 = word.parse().ok().or_else(|| {
                self.is_sloppy.set(true);
                word.strip_suffix([',', '.'])?.parse().ok()
            })?;
            (!number.is_nan()).then(|| number.clamp(-HUGE, HUGE))
        };
        let words = default.map_or(&self.value[..], |(_, default)| default).split_whitespace();
        let numbers: Option<_> = words.map(number).collect();
        numbers.ok_or_else(|| self.must_be("made of numbers"))
    }

    pub fn numbers<const N: usize>(&self) -> Result<[f64; N]> {
        let mut numbers = [0.0; N];
        self.fill(&mut numbers, N)?;
        Ok(numbers)
    }

    /// Overwrites the first of `numbers`, and at least `least` of them.
    fn fill(&self, numbers: &mut [f64], least: usize) -> Result<()> {
        match self.list() {
            Ok(list) if (least..=numbers.len()).contains(&list.len()) => {
                numbers[..list.len()].copy_from_slice(&list)
            }
            Ok(list) if least == 3 && list.len() == 4 => {
                self.is_sloppy.set(true);
                numbers.copy_from_slice(&list[..3]);
            }
            _ if numbers.len() == 1 => return Err(self.must_be("a number")),
            _ if numbers.len() == least => return Err(self.must_be(&format!("{least} numbers"))),
            _ => return Err(self.must_be(&format!("at most {} numbers", numbers.len()))),
        }
        Ok(())
    }

    pub fn number(&self) -> Result<f64> {
        Ok(self.numbers::<1>()?[0])
    }

    /// A number that is not negative.
    pub fn amount(&self) -> Result<f64> {
        let number = self.number()?;
        if number < 0.0 { Err(self.must_be("0 or more")) } else { Ok(number) }
    }

    /// A whole number that is not negative.
    pub fn count(&self) -> Result<u32> {
        self.value.trim().parse().map_err(|_| self.must_be("a whole number, 0 or more"))
    }

    pub fn vector(&self) -> Result<DVec3> {
        self.numbers().map(DVec3::from_array)
    }

    pub fn direction(&self) -> Result<DVec3> {
        self.vector()?.try_normalize().ok_or_else(|| self.must_be("a direction"))
    }

    /// One of the words in `choices`.
    pub fn keyword(&self, choices: &'static str) -> Result<&'static str> {
        let found = choices.split(' ').find(|choice| *choice == self.value.trim());
        found.ok_or_else(|| self.must_be(&format!("one of `{}`", choices.replace(' ', "`, `"))))
    }

    pub fn flag(&self) -> Result<bool> {
        Ok(self.keyword("true false")? == "true")
    }
}

impl Element {
    /// An attribute as `read` gives it, if it is there.
    pub fn value<'a, T>(&'a self, key: &str, read: fn(&'a Attribute) -> Result<T>) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }

    /// Overwrites `value` if the attribute is there.
    pub fn update<'a, T>(
        &'a self,
        key: &str,
        value: &mut T,
        read: fn(&'a Attribute) -> Result<T>,
    ) -> Result<()> {
        if let Some(attribute) = self.get(key) {
            *value = read(attribute)?;
        }
        Ok(())
    }

    /// Overwrites as many of `numbers` as the attribute has.
    pub fn update_some(&self, key: &str, numbers: &mut [f64]) -> Result<()> {
        self.get(key).map_or(Ok(()), |attribute| attribute.fill(numbers, 0))
    }

    pub fn update_keyword(&self, key: &str, value: &mut &'static str, choices: &'static str) -> Result<()> {
        if let Some(attribute) = self.get(key) {
            *value = attribute.keyword(choices)?;
        }
        Ok(())
    }
}
