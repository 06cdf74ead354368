//! The fields that every actuator has.

use super::fields::{FieldMap, quantity};
use super::kinds::is_kind;
use super::rig::RigNames;
use super::tree::RawValue;
use super::validator::{Bounds, FieldRef, Validator, all};
use super::{Catalog, Domain, NameKind};
use crate::actuators::run::Addition;
use crate::actuators::{ActuatorType, At, Definition, FramedVector, Over, VectorFrame};
use crate::lang::units::Dimension;
use crate::motion::Profile;

#[rustfmt::skip]
const FIELDS: &[&str] = &[
    "name", "node", "kind", "profile", "over", "offset", "instances", "command", "on",
    "at", "point", "dir", "axis", "magnitude", "speed", "max-torque", "gain",
    "mode", "ramp-up", "ramp-down", "initial-angle", "stall-time", "area", "normal",
];

impl Validator {
    pub fn actuator<'n>(
        &mut self,
        item: &FieldRef<'n>,
        scene: &dyn Catalog,
        links: &mut RigNames<'n>,
    ) -> Option<Definition> {
        let record = self.open_record(item, FIELDS)?;
        let kind = self.kind(&record, scene);
        let written_kind = record.get("kind").and_then(|item| item.content.word()).unwrap_or_default();
        let node = self.required(&record, "node", "the body that it acts on").and_then(|item| {
            let takers =
                [NameKind::Body, NameKind::Added(Addition::Target), NameKind::Added(Addition::SpinSink)];
            let node = self.existing(&item, &takers, "body", scene)?;
            match written_kind == "spin" || takers[..2].iter().any(|what| scene.has(*what, &node)) {
                true => Some(node),
                false => self.refuse(&item, "is a spin sink, which takes only a spin", "name a body"),
            }
        });
        let mut follows = None;
        let over = self.optional(&record, "over", Over::Time, |validator, item| {
            validator.over(item, scene, &mut follows)
        });
        links.uses.extend(follows.clone());
        let name = self.required(&record, "name", "what commands and bindings call it").and_then(|item| {
            let name = self.name(&item)?;
            match links.actuators.insert(name.clone(), follows) {
                None => Some(name),
                Some(_) => self.duplicate_name(&item, &name),
            }
        });

        let scale = over.as_ref().map_or(Domain::Any, Domain::of);
        let profile = self.optional(&record, "profile", Profile::default(), |validator, item| {
            let profile = validator.profile(item, scale)?;
            if profile.is_pulsed() && written_kind != "impulse" && is_kind(written_kind, scene) {
                let does =
                    format!("is a pulse, which only an impulse can fire, but this is a {written_kind}");
                let hint = "make it an impulse, or use a periodic profile with a short duty";
                return validator.refuse(item, &does, hint);
            }
            Some(profile)
        });
        let offsets = self.offsets(&record, scale);
        let command = self.optional(&record, "command", 1.0, Self::ratio);
        let on =
            self.optional(&record, "on", true, |validator, item| match (validator.boolean(item)?, &kind) {
                (false, Some(ActuatorType::Spin(spin))) if !spin.is_switchable => validator.refuse(
                    item,
                    "is false, but this spin could never be switched on",
                    validator.switchable_hint(),
                ),
                (on, _) => Some(on),
            });

        let definition = Definition {
            name: name?,
            node: node?,
            kind: kind?,
            profile: profile?,
            has_profile: record.get("profile").is_some(),
            over: over?,
            offsets: offsets?,
            command: command?,
            on: on?,
        };
        for (field, error) in scene.host_errors(&definition) {
            let place = record.get(&field).map_or(item.place, |field| field.place);
            let message = format!("`{}`: {error}", item.path_to(&self.style.spell(&field)));
            self.note(place, message, format!("this is a rule of the host's kind {written_kind:?}"));
        }
        Some(definition)
    }

    /// The name of something that is one of `kinds`.
    fn existing(
        &mut self,
        item: &FieldRef,
        kinds: &[NameKind],
        noun: &str,
        scene: &dyn Catalog,
    ) -> Option<String> {
        let name = self.name(item)?;
        if kinds.iter().any(|what| scene.has(*what, &name)) {
            return Some(name);
        }
        self.unknown_name(item, noun, || kinds.iter().flat_map(|what| scene.names(*what)).collect())
    }

    fn over<'n>(
        &mut self,
        item: &FieldRef<'n>,
        scene: &dyn Catalog,
        follows: &mut Option<FieldRef<'n>>,
    ) -> Option<Over> {
        if item.content.word() == Some("time") {
            return Some(Over::Time);
        }
        let record = self.record(item, &["angle", "turns", "phase", "sensor"])?;
        let (field, item) = self.exactly_one(&record, &["angle", "phase", "sensor"])?;
        self.only_with(&record, "turns", &["angle"]);
        match field {
            "angle" => {
                let kinds = [NameKind::Body, NameKind::Hinge, NameKind::Added(Addition::Target)];
                let shaft = self.existing(&item, &kinds, "body or hinge", scene);
                let turns =
                    self.optional(&record, "turns", 1.0, quantity(Dimension::RATIO, Bounds::Positive));
                Some(Over::Angle { shaft: shaft?, turns: turns? })
            }
            "phase" => self.name(&item).inspect(|_| *follows = Some(item.clone())).map(Over::Phase),
            // A sensor may be added later, and until then the actuator has an error.
            _ => self.name(&item).map(Over::Sensor),
        }
    }

    fn offsets(&mut self, record: &FieldMap, scale: Domain) -> Option<Vec<f64>> {
        let offset = |validator: &mut Self, record: &FieldMap| {
            validator
                .optional(record, "offset", 0.0, |validator, item| validator.extent(item, scale, Bounds::Any))
        };
        let shared = offset(self, record);
        let own = self.optional(record, "instances", vec![0.0], |validator, item| {
            let Some(instances) = item.items().filter(|instances| !instances.is_empty()) else {
                let hint =
                    validator.such_as("[{:offset 0} {:offset 0.5}]", r#"[{"offset": 0}, {"offset": 0.5}]"#);
                return validator.mismatch(item, "a list of one or more", hint);
            };
            all(instances.iter().map(|item| {
                let instance = validator.record(item, &["offset"])?;
                offset(validator, &instance)
            }))
        });
        let shared = shared?;
        Some(own?.into_iter().map(|own| shared + own).collect())
    }

    pub fn at(&mut self, record: &FieldMap, scene: &dyn Catalog) -> Option<At> {
        match self.at_most_one(record, &["at", "point"]) {
            None => Some(At::CenterOfMass),
            Some(("at", item)) if item.content.word().is_none() => {
                self.marked(&item, Dimension::LENGTH, scene).map(At::Vector)
            }
            Some((_, item)) => self.existing(&item, &[NameKind::Point], "point", scene).map(At::Point),
        }
    }

    pub fn direction(&mut self, item: &FieldRef, scene: &dyn Catalog) -> Option<FramedVector> {
        let FramedVector { frame, vector } = self.marked(item, Dimension::RATIO, scene)?;
        let Some(vector) = vector.try_normalize() else {
            let hint = self.such_as("[0 0 1]", "[0, 0, 1]");
            return self.refuse(item, "must be a direction, but this is zero", hint);
        };
        Some(FramedVector { frame, vector })
    }

    fn marked(&mut self, item: &FieldRef, dimension: Dimension, scene: &dyn Catalog) -> Option<FramedVector> {
        if !matches!(item.content, RawValue::Map(entries) if !entries.iter().any(|entry| entry.key == "x")) {
            return Some(FramedVector { frame: VectorFrame::Body, vector: self.vector(item, dimension)? });
        }
        let record = self.record(item, &["frame", "v"])?;
        let frame = self.optional(&record, "frame", VectorFrame::Body, |validator, item| {
            match &*validator.name(item)? {
                "body" => Some(VectorFrame::Body),
                "world" => Some(VectorFrame::World),
                name if scene.has(NameKind::Body, name) => Some(VectorFrame::Of(name.into())),
                _ => validator.unknown_name(item, "body", || {
                    [scene.names(NameKind::Body), vec!["world".into(), "body".into()]].concat()
                }),
            }
        });
        let vector = self.required(&record, "v", "the vector").and_then(|item| self.vector(&item, dimension));
        Some(FramedVector { frame: frame?, vector: vector? })
    }
}
