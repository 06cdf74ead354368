//! A profile's data form, and lengths along its x.

use std::f64::consts::TAU;

use super::fields::{FieldMap, one_of};
use super::tree::RawValue;
use super::validator::{Bounds, FieldRef, Validator, all};
use crate::actuators::Over;
use crate::lang::units::Dimension;
use crate::motion::{Interpolation, ParameterError, Profile, Wave};

const FORMS: &[&str] = &["const", "for", "delay", "periodic", "pulse", "curve", "ramp"];

/// The units of a profile's independent variable, x.
#[derive(Clone, Copy)]
pub enum Domain {
    Time,
    /// x gains 1 in this many turns.
    Turns(f64),
    Cycles,
    /// A sensor's reading, in SI.
    Any,
    /// Not known yet. Any quantity is in SI, but an angle has no length until the turns in a cycle are known.
    Open,
}

impl Domain {
    pub fn of(over: &Over) -> Self {
        match over {
            Over::Time => Self::Time,
            Over::Angle { turns, .. } => Self::Turns(*turns),
            Over::Phase(_) => Self::Cycles,
            Over::Sensor(_) => Self::Any,
        }
    }
}

impl Validator {
    /// An offset, a period or the like, in the units of x.
    pub fn extent(&mut self, item: &FieldRef, scale: Domain, bounds: Bounds) -> Option<f64> {
        let (number, dimension) = self.measure(item)?;
        let x = match (scale, dimension) {
            (Domain::Open, Some(Dimension::ANGLE)) => {
                let hint = "give this data straight to the `:profile` of an actuator that runs over an angle";
                return self.refuse(item, "is an angle, which only an actuator can turn into cycles", hint);
            }
            (Domain::Any | Domain::Open, _) | (_, None) | (Domain::Time, Some(Dimension::TIME)) => number,
            (Domain::Turns(_) | Domain::Cycles, Some(Dimension::RATIO)) => number,
            (Domain::Turns(turns), Some(Dimension::ANGLE)) => number / TAU / turns,
            (_, Some(found)) => {
                let (wanted, over) = match scale {
                    Domain::Time => ("a time", "time"),
                    Domain::Turns(_) => ("an angle or a number of cycles", "an angle"),
                    _ => ("a number of cycles", "another's phase"),
                };
                let hint =
                    format!("this actuator runs over {over}; {} changes that", self.show_field("over"));
                return self.wrong_dimension(item, wanted, found, hint);
            }
        };
        self.bounded(item, x, bounds)
    }

    pub fn profile(&mut self, item: &FieldRef, scale: Domain) -> Option<Profile> {
        let (form, item) = match item.content {
            RawValue::Profile(profile) => return Some(profile.clone()),
            RawValue::Map(_) => {
                let record = self.record(item, FORMS)?;
                self.exactly_one(&record, FORMS)?
            }
            other if other.word() == Some("const") => return Some(Profile::default()),
            _ => {
                let hint = self.such_as(
                    ":const or {:periodic {:period 1}}",
                    r#""const" or {"periodic": {"period": 1}}"#,
                );
                return self.mismatch(item, "a profile", hint);
            }
        };
        let made = match form {
            "const" => Profile::constant(self.ratio(&item)?),
            "for" => self.wrapper(&item, &["duration", "inner"], scale, Profile::lasting)?,
            "delay" => self.wrapper(&item, &["after", "inner"], scale, Profile::delayed)?,
            "periodic" => self.periodic(&item, scale)?,
            "pulse" => self.pulse(&item, scale)?,
            "curve" => self.curve(&item, scale)?,
            _ => {
                let record = self.record(&item, &["time"])?;
                Profile::ramp(self.length(&record, "time", scale, Bounds::Positive)?)
            }
        };
        // What only the whole can show, such as how deeply it nests.
        made.map_or_else(
            |error| self.refuse(&item, &format!("is not valid: {error}"), "correct that field"),
            Some,
        )
    }

    fn length(&mut self, record: &FieldMap, name: &str, scale: Domain, bounds: Bounds) -> Option<f64> {
        let item = self.required(record, name, "it has no default")?;
        self.extent(&item, scale, bounds)
    }

    /// `fields` are those of its length and of what it wraps.
    fn wrapper(
        &mut self,
        item: &FieldRef,
        fields: &'static [&'static str; 2],
        scale: Domain,
        wrap: fn(f64, Profile) -> BuiltProfile,
    ) -> Option<BuiltProfile> {
        let record = self.record(item, fields)?;
        let length = self.length(&record, fields[0], scale, Bounds::NotNegative);
        let inner = self.optional(&record, fields[1], Profile::default(), |validator, item| {
            validator.profile(item, scale)
        });
        Some(wrap(length?, inner?))
    }

    fn periodic(&mut self, item: &FieldRef, scale: Domain) -> Option<BuiltProfile> {
        let record = self.record(item, &["period", "shape", "duty", "phase"])?;
        let period = self.length(&record, "period", scale, Bounds::Positive);
        let shape = self.optional(&record, "shape", Wave::default(), one_of(&Wave::NAMES));
        let duty = self.optional(&record, "duty", None, |validator, item| {
            validator.quantity(item, Dimension::RATIO, Bounds::Fraction).map(Some)
        });
        // A wave's own cycle is one turn, whatever it runs over.
        let phase =
            self.optional(&record, "phase", 0.0, |validator, item| match validator.measure(item)? {
                (angle, Some(Dimension::ANGLE)) => Some(angle / TAU),
                _ => validator.ratio(item),
            });
        Some(Profile::periodic(period?, shape?, duty?, phase?))
    }

    fn pulse(&mut self, item: &FieldRef, scale: Domain) -> Option<BuiltProfile> {
        let record = self.record(item, &["period", "count"])?;
        let period = self.length(&record, "period", scale, Bounds::Positive);
        let count = self.optional(&record, "count", None, |validator, item| {
            validator.quantity(item, Dimension::RATIO, Bounds::Count).map(|count| Some(count as u64))
        });
        Some(Profile::pulse(period?, count?))
    }

    fn curve(&mut self, item: &FieldRef, scale: Domain) -> Option<BuiltProfile> {
        let record = self.record(item, &["keys", "interp", "loop"])?;
        let keys =
            self.required(&record, "keys", "pairs of x and a value").and_then(|item| self.keys(&item, scale));
        let interp =
            self.optional(&record, "interp", Interpolation::default(), one_of(&Interpolation::NAMES));
        let looping = self.optional(&record, "loop", false, Self::boolean);
        Some(Profile::curve(keys?, interp?, looping?))
    }

    fn keys(&mut self, item: &FieldRef, scale: Domain) -> Option<Vec<[f64; 2]>> {
        let Some(keys) = item.items().filter(|keys| !keys.is_empty()) else {
            return self.mismatch(item, "a list of keys", self.such_as("[[0 0] [1 1]]", "[[0, 0], [1, 1]]"));
        };
        let mut last = f64::NEG_INFINITY;
        all(keys.iter().map(|key| {
            let Some([x, value]) = key.items().and_then(|pair| <[FieldRef; 2]>::try_from(pair).ok()) else {
                return self.mismatch(key, "a pair of x and a value", self.such_as("[0.5 1]", "[0.5, 1]"));
            };
            let (x, value) = (self.extent(&x, scale, Bounds::Any), self.ratio(&value));
            if x? <= std::mem::replace(&mut last, x?) {
                let hint = "put the keys in rising order of x";
                return self.refuse(key, "is no further along than the key before it", hint);
            }
            Some([x?, value?])
        }))
    }
}

type BuiltProfile = Result<Profile, ParameterError>;
