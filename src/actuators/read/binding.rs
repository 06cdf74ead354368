//! The fields of a binding.

use super::Notation;
use super::fields::{FieldMap, kebab, one_of};
use super::rig::RigNames;
use super::validator::{Bounds, FieldRef, Validator, all};
use crate::actuators::{
    ActuatorEvent, Animate, BindingDefinition, BindingSource, PlainData, Response, StateField,
};

const FIELDS: &[&str] = &[
    "actuator",
    "name",
    "action",
    "interactable",
    "zone",
    "event",
    "as",
    "component",
    "match",
    "actor",
    "value",
    "rest",
    "animate",
];
const SOURCES: &[&str] = &["action", "interactable", "zone", "event"];

const PRESS: (&str, Response) = ("press", Response::Press);
const TOGGLE: (&str, Response) = ("toggle", Response::Toggle);
const ON: (&str, Response) = ("on", Response::On);
const OFF: (&str, Response) = ("off", Response::Off);

const EVENT_ALIASES: &[(&str, &str)] =
    &[("interact:use", "use"), ("zone:enter", "enter"), ("zone:exit", "exit"), ("machine:stall", "stall")];

const READINGS: &[(&str, StateField)] = &[
    ("phase", StateField::Phase),
    ("value", StateField::Value),
    ("power", StateField::Power),
    ("speed", StateField::Speed),
    ("command", StateField::Command),
    ("work", StateField::Work),
];

const EVENTS: &[(&str, ActuatorEvent)] = &[
    ("start", ActuatorEvent::Start),
    ("stop", ActuatorEvent::Stop),
    ("done", ActuatorEvent::Done),
    ("stroke", ActuatorEvent::Stroke),
    ("stall", ActuatorEvent::Stall),
];

impl Validator {
    pub fn binding<'n>(
        &mut self,
        item: &FieldRef<'n>,
        links: &mut RigNames<'n>,
    ) -> Option<BindingDefinition> {
        let record = self.record(item, FIELDS)?;
        let actuator = self
            .required(&record, "actuator", "the name of the one that it drives")
            .and_then(|item| self.name(&item).inspect(|_| links.uses.push(item.clone())));
        let name = self.optional(&record, "name", None, |validator, item| {
            let name = validator.name(item)?;
            match links.bindings.insert(name.clone()) {
                true => Some(Some(name)),
                false => validator.duplicate_name(item, &name),
            }
        });
        let source = match record.get("animate") {
            Some(_) => {
                ["as", "value", "rest"].iter().for_each(|name| self.only_with(&record, name, SOURCES));
                self.at_most_one(&record, SOURCES)
            }
            None => self.exactly_one(&record, &["action", "interactable", "zone", "event", "animate"]),
        };
        let source = source.map_or(Some(None), |(field, item)| self.source(&record, field, &item).map(Some));
        self.only_with(&record, "component", &["action"]);
        self.only_with(&record, "match", &["event"]);
        self.only_with(&record, "actor", &["interactable", "zone", "event"]);
        let value = self.optional(&record, "value", 1.0, Self::ratio);
        let rest = self.optional(&record, "rest", 0.0, Self::ratio);
        let animate = self.optional(&record, "animate", Vec::new(), |validator, item| {
            all(item.one_or_more().iter().map(|item| validator.animate(item))).map(|lists| lists.concat())
        });
        Some(BindingDefinition {
            name: name?,
            actuator: actuator?,
            source: source?,
            value: value?,
            rest: rest?,
            animate: animate?,
        })
    }

    fn source(&mut self, record: &FieldMap, field: &str, item: &FieldRef) -> Option<BindingSource> {
        let name = self.name(item);
        let actor = self.optional(record, "actor", None, |validator, item| validator.name(item).map(Some));
        // The first is the default.
        let mut response =
            |choices: &[(&str, Response)]| self.optional(record, "as", choices[0].1, one_of(choices));
        match field {
            "action" => {
                let response = response(&[("hold", Response::Hold), PRESS, TOGGLE, ("axis", Response::Axis)]);
                let component = self.optional(record, "component", 0, one_of(&[("x", 0), ("y", 1)]));
                Some(BindingSource::Action { name: name?, component: component?, response: response? })
            }
            "interactable" => Some(BindingSource::Interactable {
                response: response(&[TOGGLE, PRESS, ON, OFF])?,
                name: name?,
                actor: actor?,
            }),
            "zone" => {
                response(&[("inside", Response::Hold)])?;
                Some(BindingSource::Zone { name: name?, actor: actor? })
            }
            _ => {
                let response = response(&[PRESS, ON, OFF, TOGGLE, ("set", Response::Set)]);
                let filter = self.optional(record, "match", Vec::new(), Self::filter);
                let (name, mut filter) = (name?, filter?);
                let kind =
                    EVENT_ALIASES.iter().find(|(alias, _)| *alias == name).map_or(&*name, |(_, kind)| kind);
                // The actor of a crossing is its body.
                let who = if matches!(kind, "enter" | "exit") { "body" } else { "actor" };
                filter.extend(actor?.map(|actor| (who.into(), PlainData::Text(actor))));
                Some(BindingSource::Event { kind: kind.into(), filter, response: response? })
            }
        }
    }

    fn filter(&mut self, item: &FieldRef) -> Option<Vec<(String, PlainData)>> {
        let record = self.open_record(item, &[])?;
        all(record.entries.iter().map(|entry| {
            let key = if self.style == Notation::Json { kebab(&entry.key) } else { entry.key.clone() };
            Some((key, self.data(&record.item(entry))?))
        }))
    }

    pub fn data(&mut self, item: &FieldRef) -> Option<PlainData> {
        let hint = "use numbers, strings, keywords, true and false, and lists and maps of them";
        item.content.to_data().or_else(|| self.mismatch(item, "plain data", hint))
    }

    fn animate(&mut self, item: &FieldRef) -> Option<Vec<Animate>> {
        let record = self.record(item, &["entity", "param", "from", "scale", "trigger", "on"])?;
        let entity = self
            .required(&record, "entity", "the name of what is animated")
            .and_then(|item| self.name(&item));
        let [param, trigger] = ["param", "trigger"].map(|field| record.get(field));
        if param.is_none() && trigger.is_none() {
            self.exactly_one(&record, &["param", "trigger"])?;
        }
        let [param, trigger] = [param, trigger].map(|item| item.map(|item| self.name(&item)));
        for (name, other) in [("from", "param"), ("scale", "param"), ("on", "trigger")] {
            self.only_with(&record, name, &[other]);
        }
        let channel = param.map(|param| {
            let from = self.optional(&record, "from", StateField::Phase, one_of(READINGS));
            let scale =
                self.optional(&record, "scale", 1.0, |validator, item| validator.number(item, Bounds::Any));
            Some(Animate::Channel { entity: entity.clone()?, param: param?, from: from?, scale: scale? })
        });
        let trigger = trigger.map(|trigger| {
            let on = self.optional(&record, "on", ActuatorEvent::Stroke, one_of(EVENTS));
            Some(Animate::Trigger { entity: entity?, trigger: trigger?, on: on? })
        });
        channel.into_iter().chain(trigger).collect()
    }
}
