//! The fields of each kind of actuator.

use super::fields::{FieldMap, kebab, quantity};
use super::tree::RawValue;
use super::validator::{Bounds, Validator, all};
use super::{Catalog, NameKind};
use crate::actuators::run::Addition;
use crate::actuators::{ActuatorType, Blade, FramedVector, HostKind, LinearLoad, MotorSpec, Spin, Torque};
use crate::lang::diagnostic::either;
use crate::lang::units::Dimension;

const PUSH: &[&str] = &["at", "point", "dir", "magnitude"];
const SPIN: &[&str] =
    &["axis", "speed", "max-torque", "gain", "mode", "ramp-up", "ramp-down", "initial-angle", "stall-time"];

/// Each kind, with the fields that not every kind has.
const KINDS: &[(&str, &[&str])] = &[
    ("force", PUSH),
    ("impulse", PUSH),
    ("torque", &["axis", "magnitude"]),
    ("motor", &["axis", "speed", "max-torque", "gain"]),
    ("spin", SPIN),
    ("blade", &["at", "point", "area", "normal"]),
];

const STALL_TIME: f64 = 0.5;

#[derive(Clone, Copy, PartialEq)]
enum SpinMode {
    Unstoppable,
    Jammable,
    Switchable,
}

const MODES: &[(&str, SpinMode)] = &[
    ("unstoppable", SpinMode::Unstoppable),
    ("jammable", SpinMode::Jammable),
    ("switchable", SpinMode::Switchable),
];

pub fn is_kind(name: &str, scene: &dyn Catalog) -> bool {
    KINDS.iter().any(|(kind, _)| *kind == name) || scene.has(NameKind::Added(Addition::Kind), name)
}

impl Validator {
    /// Also refuses the fields that the kind does not have.
    pub fn kind(&mut self, record: &FieldMap, scene: &dyn Catalog) -> Option<ActuatorType> {
        let name = record.get("kind").and_then(|item| item.content.word()).unwrap_or_default();
        let built_in = KINDS.iter().find(|(kind, _)| *kind == name);
        if built_in.is_none() && scene.has(NameKind::Added(Addition::Kind), name) {
            return self.host_kind(name, record, scene).map(ActuatorType::Host);
        }
        self.refuse_unknown(record);
        let Some((_, own)) = built_in else {
            let hosts = scene.names(NameKind::Added(Addition::Kind));
            let kinds: Vec<&str> =
                KINDS.iter().map(|(kind, _)| *kind).chain(hosts.iter().map(String::as_str)).collect();
            let item =
                self.required(record, "kind", &either(kinds.iter().map(|kind| self.show_choice(kind))))?;
            return self.bad_choice(&item, &kinds);
        };
        self.refuse_foreign(record, name, own);
        match name {
            "force" => self.push(record, Dimension::FORCE, scene).map(ActuatorType::Force),
            "impulse" => self.push(record, Dimension::IMPULSE, scene).map(ActuatorType::Impulse),
            "torque" => {
                let (axis, magnitude) =
                    (self.aim(record, "axis", scene), self.magnitude(record, Dimension::TORQUE));
                Some(ActuatorType::Torque(Torque { axis: axis?, magnitude: magnitude? }))
            }
            "motor" => {
                let node = record.get("node").and_then(|item| item.content.word());
                let slides = record.get("axis").is_none() && node.is_some_and(|node| scene.slides(node));
                self.motor(record, slides, scene).map(ActuatorType::Motor)
            }
            "blade" => self.blade(record, scene).map(ActuatorType::Blade),
            _ => self.spin(record, scene).map(ActuatorType::Spin),
        }
    }

    fn refuse_foreign(&mut self, record: &FieldMap, kind: &str, own: &[&str]) {
        let mut foreign: Vec<&str> = KINDS.iter().flat_map(|(_, fields)| *fields).copied().collect();
        foreign.retain(|field| !own.contains(field));
        foreign.sort_unstable();
        foreign.dedup();
        let article = if kind == "impulse" { "an" } else { "a" };
        for item in foreign.iter().filter_map(|field| record.key(field)) {
            let hint = format!("{article} {kind} may have {}", self.show_fields(own));
            self.refuse::<()>(&item, &format!("does not apply to {article} {kind}"), hint);
        }
    }

    fn aim(&mut self, record: &FieldMap, field: &str, scene: &dyn Catalog) -> Option<Option<FramedVector>> {
        self.optional(record, field, None, |validator, item| validator.direction(item, scene).map(Some))
    }

    fn magnitude(&mut self, record: &FieldMap, dimension: Dimension) -> Option<f64> {
        self.optional(record, "magnitude", 1.0, quantity(dimension, Bounds::Any))
    }

    fn push(&mut self, record: &FieldMap, dimension: Dimension, scene: &dyn Catalog) -> Option<LinearLoad> {
        let at = self.at(record, scene);
        let dir = self
            .required(record, "dir", "the way that it pushes")
            .and_then(|item| self.direction(&item, scene));
        let magnitude = self.magnitude(record, dimension);
        Some(LinearLoad { at: at?, dir: dir?, magnitude: magnitude? })
    }

    fn blade(&mut self, record: &FieldMap, scene: &dyn Catalog) -> Option<Blade> {
        let at = self.at(record, scene);
        let normal = self
            .required(record, "normal", "the direction that is perpendicular to its face")
            .and_then(|item| self.direction(&item, scene));
        let area = self
            .required(record, "area", "that of one face, in square metres")
            .and_then(|item| self.quantity(&item, Dimension::AREA, Bounds::Positive));
        Some(Blade { at: at?, normal: normal?, area: area? })
    }

    fn motor(&mut self, record: &FieldMap, slides: bool, scene: &dyn Catalog) -> Option<MotorSpec> {
        let (rate, effort) = match slides {
            true => (Dimension::SPEED, Dimension::FORCE),
            false => (Dimension::ANGULAR_SPEED, Dimension::TORQUE),
        };
        let axis = self.aim(record, "axis", scene);
        let speed = self.required(record, "speed", "how fast it goes");
        let speed = speed.and_then(|item| self.quantity(&item, rate, Bounds::Any));
        let max_torque = self.optional(record, "max-torque", f64::INFINITY, quantity(effort, Bounds::Limit));
        let gain = self
            .optional(record, "gain", f64::INFINITY, |validator, item| validator.number(item, Bounds::Limit));
        Some(MotorSpec { axis: axis?, speed: speed?, max_torque: max_torque?, gain: gain? })
    }

    fn spin(&mut self, record: &FieldMap, scene: &dyn Catalog) -> Option<Spin> {
        let motor = self.motor(record, false, scene);
        let modes = self.optional(record, "mode", Vec::new(), |validator, item| {
            let modes = all(item.one_or_more().iter().map(|item| validator.choice(item, MODES)))?;
            if modes.contains(&SpinMode::Jammable) {
                if modes.contains(&SpinMode::Unstoppable) {
                    let does = "cannot be both unstoppable and jammable";
                    return validator.refuse(item, does, "keep one of them");
                }
                validator.required(record, "max-torque", "the torque at which it jams")?;
            }
            Some(modes)
        });
        let mut time = |name, default| {
            self.optional(record, name, default, quantity(Dimension::TIME, Bounds::NotNegative))
        };
        let (ramp_up, ramp_down, stall_time) =
            (time("ramp-up", 0.0), time("ramp-down", 0.0), time("stall-time", STALL_TIME));
        let initial_angle = self.optional(record, "initial-angle", None, |validator, item| {
            validator.quantity(item, Dimension::ANGLE, Bounds::Any).map(Some)
        });
        let modes = modes?;
        Some(Spin {
            motor: motor?,
            is_jammable: modes.contains(&SpinMode::Jammable),
            is_switchable: modes.contains(&SpinMode::Switchable),
            ramp_up: ramp_up?,
            ramp_down: ramp_down?,
            initial_angle: initial_angle?,
            stall_time: stall_time?,
        })
    }

    /// Only the host knows which other fields it has.
    fn host_kind(&mut self, name: &str, record: &FieldMap, scene: &dyn Catalog) -> Option<HostKind> {
        let (at, dir, axis) =
            (self.at(record, scene), self.aim(record, "dir", scene), self.aim(record, "axis", scene));
        let magnitude =
            self.optional(record, "magnitude", 1.0, |validator, item| validator.number(item, Bounds::Any));
        let plain =
            record.entries.iter().filter(|entry| !matches!(entry.value.content, RawValue::Profile(_)));
        let fields = all(plain.map(|entry| Some((kebab(&entry.key), self.data(&record.item(entry))?))));
        let name = name.into();
        Some(HostKind { name, at: at?, dir: dir?, axis: axis?, magnitude: magnitude?, fields: fields? })
    }
}
