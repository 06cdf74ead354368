//! Actuators and bindings as data again: the inverse of the reader in `actuators::read`.
//!
//! Only the validated definition is kept, so what comes out is in SI, with its defaults written out.

use serde_json::Value as Json;

use super::actuators::data_value;
use crate::actuators::{
    ActuatorType, Animate, At, BindingSource, FramedVector, MotorSpec, Over, VectorFrame,
};
use crate::motion::Profile;
use crate::runtime::{MotionRuntime, Value};

/// A field that is `nil` is left out.
type Fields<'a> = Vec<(&'a str, Value)>;

impl MotionRuntime {
    /// An actuator's definition, as [`set_actuator`](Self::set_actuator) takes it. Its `:command` and `:on` are
    /// those with which it was made. One of the kind `:general` is a model's, and only that can make it.
    pub fn actuator_definition(&self, name: &str) -> Option<Value> {
        let actuator = self.scene.actuators().definition(name)?;
        let over = match &actuator.over {
            Over::Time => Value::keyword("time"),
            Over::Angle { shaft, turns } => map(vec![("angle", text(shaft)), ("turns", (*turns).into())]),
            Over::Phase(leader) => map(vec![("phase", text(leader))]),
            Over::Sensor(sensor) => map(vec![("sensor", text(sensor))]),
        };
        let profile = Profile::serialize(&actuator.profile, serde_json::value::Serializer).ok();
        let instances = actuator.offsets.iter().map(|&offset| map(vec![("offset", offset.into())]));
        let (kind, own) = kind_fields(&actuator.kind);
        let mut fields = vec![
            ("name", text(name)),
            ("node", text(&actuator.node)),
            ("kind", Value::keyword(kind)),
            ("profile", profile.filter(|_| actuator.has_profile).as_ref().map(from_json).into()),
            ("over", over),
            ("instances", Value::Vector(instances.collect())),
            ("command", actuator.command.into()),
            ("on", actuator.on.into()),
        ];
        // A host's kind keeps every field as it was given. The instances include the shared offset.
        let is_shared = |name| name == "offset" || fields.iter().any(|(shared, _)| *shared == name);
        let own: Fields = own.into_iter().filter(|(name, _)| !is_shared(*name)).collect();
        fields.extend(own);
        Some(map(fields))
    }

    /// A binding's definition, as [`set_binding`](Self::set_binding) takes it.
    pub fn binding_definition(&self, name: &str) -> Option<Value> {
        let bindings = self.scene.bindings();
        let binding = &bindings.get(bindings.find(name)?)?.definition;
        let mut fields = vec![("name", text(name)), ("actuator", text(&binding.actuator))];
        if let Some(source) = &binding.source {
            fields.extend(source_fields(source));
            fields.extend([("value", binding.value.into()), ("rest", binding.rest.into())]);
        }
        let animations = binding.animate.iter().map(|animation| match animation {
            Animate::Channel { entity, param, from, scale } => map(vec![
                ("entity", text(entity)),
                ("param", text(param)),
                ("from", choice(from)),
                ("scale", (*scale).into()),
            ]),
            Animate::Trigger { entity, trigger, on } => {
                map(vec![("entity", text(entity)), ("trigger", text(trigger)), ("on", choice(on))])
            }
        });
        fields.extend((animations.len() > 0).then(|| ("animate", Value::Vector(animations.collect()))));
        Some(map(fields))
    }
}

fn kind_fields(kind: &ActuatorType) -> (&str, Fields<'_>) {
    match kind {
        ActuatorType::Force(push) | ActuatorType::Impulse(push) => (
            if matches!(kind, ActuatorType::Force(_)) { "force" } else { "impulse" },
            vec![position(&push.at), ("dir", vector(&push.dir)), ("magnitude", push.magnitude.into())],
        ),
        ActuatorType::Torque(torque) => (
            "torque",
            vec![("axis", torque.axis.as_ref().map(vector).into()), ("magnitude", torque.magnitude.into())],
        ),
        ActuatorType::Motor(motor) => ("motor", motor_fields(motor)),
        ActuatorType::Spin(spin) => {
            let modes = [if spin.is_jammable { "jammable" } else { "unstoppable" }].into_iter();
            let modes = modes.chain(spin.is_switchable.then_some("switchable"));
            let own = vec![
                ("mode", Value::Vector(modes.map(Value::keyword).collect())),
                ("ramp-up", spin.ramp_up.into()),
                ("ramp-down", spin.ramp_down.into()),
                ("initial-angle", spin.initial_angle.into()),
                ("stall-time", spin.stall_time.into()),
            ];
            ("spin", [motor_fields(&spin.motor), own].concat())
        }
        ActuatorType::Blade(blade) => (
            "blade",
            vec![position(&blade.at), ("normal", vector(&blade.normal)), ("area", blade.area.into())],
        ),
        ActuatorType::General(general) => {
            let numbers = |numbers: &[f64]| Value::Vector(numbers.iter().map(|&each| each.into()).collect());
            let range =
                |ends: &[f64; 2]| ends.iter().all(|end| end.is_finite()).then(|| numbers(ends)).into();
            let own = vec![
                ("gain", general.gain.into()),
                ("bias", numbers(&general.bias)),
                ("control-range", range(&general.control_range)),
                ("force-range", range(&general.force_range)),
            ];
            ("general", own)
        }
        ActuatorType::Host(host) => {
            (&host.name, host.fields.iter().map(|(name, data)| (name.as_str(), data_value(data))).collect())
        }
    }
}

fn motor_fields(motor: &MotorSpec) -> Fields<'static> {
    let limit = |limit: f64| limit.is_finite().then_some(limit).into();
    vec![
        ("axis", motor.axis.as_ref().map(vector).into()),
        ("speed", motor.speed.into()),
        ("max-torque", limit(motor.max_torque)),
        ("gain", limit(motor.gain)),
    ]
}

fn source_fields(source: &BindingSource) -> Fields<'static> {
    let response = ("as", choice(&source.response()));
    match source {
        BindingSource::Action { name, component, .. } => {
            vec![("action", text(name)), ("component", Value::keyword(["x", "y"][*component])), response]
        }
        BindingSource::Interactable { name, actor, .. } => {
            vec![("interactable", text(name)), ("actor", actor.clone().into()), response]
        }
        BindingSource::Zone { name, actor } => vec![("zone", text(name)), ("actor", actor.clone().into())],
        BindingSource::Event { kind, filter, .. } => {
            let filter = Value::record(filter.iter().map(|(key, data)| (key.as_str(), data_value(data))));
            vec![("event", text(kind)), ("match", filter), response]
        }
    }
}

fn position(at: &At) -> (&'static str, Value) {
    match at {
        At::CenterOfMass => ("at", Value::Nil),
        At::Vector(marked) => ("at", vector(marked)),
        At::Point(name) => ("point", text(name)),
    }
}

fn vector(FramedVector { frame, vector }: &FramedVector) -> Value {
    let frame = match frame {
        VectorFrame::Body => return vector.to_array().into(),
        VectorFrame::World => Value::keyword("world"),
        VectorFrame::Of(body) => text(body),
    };
    map(vec![("frame", frame), ("v", vector.to_array().into())])
}

/// A profile is stored in the very form that the reader takes.
fn from_json(json: &Json) -> Value {
    match json {
        Json::Null => Value::Nil,
        Json::Bool(truth) => (*truth).into(),
        Json::Number(number) => number.as_f64().into(),
        Json::String(name) => Value::keyword(name),
        Json::Array(items) => Value::Vector(items.iter().map(from_json).collect()),
        Json::Object(fields) => map(fields.iter().map(|(name, json)| (&**name, from_json(json))).collect()),
    }
}

/// For an enum whose variants are named as scripts name them.
fn choice(variant: &impl std::fmt::Debug) -> Value {
    Value::keyword(format!("{variant:?}").to_lowercase())
}

fn text(text: &str) -> Value {
    text.into()
}

fn map(fields: Fields) -> Value {
    Value::record(fields.into_iter().filter(|(_, value)| *value != Value::Nil))
}
