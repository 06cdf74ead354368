//! Events between a host and its scripts, and what its players do: inputs, and using things.

use std::sync::OnceLock;

use super::value::{FlatValues, Value};
use crate::lang::value::Value as ScriptValue;
use crate::runtime::prelude::*;
use crate::scene::inputs::{HostInput, InputChange, Keys, use_event};
use crate::scene::{Emitted, FaultReport};

/// An event that a script sent with `emit`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// The name of its type, without the colon.
    pub kind: String,
    /// The map that scripts receive, with its `:type`.
    pub data: Value,
    /// The scene time in seconds at which it was sent.
    pub time: f64,
}

/// The events of a report. They become [`Event`]s only if the host asks for them.
#[derive(Clone, Default)]
pub struct SentEvents {
    maps: FlatValues,
    /// Each event's time, and where its map starts.
    times: Vec<(Tick, [usize; 2])>,
    made: OnceLock<Vec<Event>>,
}

impl SentEvents {
    pub fn count(&self) -> usize {
        self.times.len()
    }

    pub fn truncate(&mut self, count: usize) {
        if let Some((_, end)) = self.times.drain(count.min(self.times.len())..).next() {
            self.maps.truncate(end);
        }
        self.made.take();
    }

    pub fn all(&self) -> &[Event] {
        let event = |(data, (time, _)): (Value, &(Tick, _))| {
            let kind =
                if let Some(Value::Keyword(kind)) = data.get("type") { kind.clone() } else { String::new() };
            Event { kind, data, time: seconds(*time) }
        };
        self.made.get_or_init(|| self.maps.trees().zip(&self.times).map(event).collect())
    }
}

impl std::fmt::Debug for SentEvents {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.all().fmt(formatter)
    }
}

impl MotionRuntime {
    /// Sends scripts an event, as their own `emit` does. It is delivered at the next step's start, and does
    /// not come back in a report.
    ///
    /// ```
    /// use jounce::{MotionRuntime, Value};
    ///
    /// let mut rt = MotionRuntime::new();
    /// rt.set_source("door", "(on :knock [e] (emit :open {:for (:who e)}))")?;
    /// rt.emit("knock", Value::record([("who", "Ada".into())]))?;
    /// let report = rt.step();
    /// assert_eq!(report.events()[0].kind, "open");
    /// assert_eq!(report.events()[0].data.get("for"), Some(&"Ada".into()));
    /// # Ok::<(), jounce::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `kind` is not a keyword's name, or `data` is neither a map nor `()`, or passes a limit.
    pub fn emit(&mut self, kind: &str, data: impl Into<Value>) -> Result<(), Error> {
        super::script::check_keyword(kind)?;
        let mut entries = vec![(Value::keyword("type"), Value::keyword(kind))];
        match data.into() {
            Value::Nil => {}
            Value::Map(given) => {
                entries.extend(given.into_iter().filter(|(key, _)| *key != Value::keyword("type")))
            }
            _ => {
                return Err(Error::new(
                    "an event's data must be a map",
                    "use `Value::record`, or `()` for none",
                ));
            }
        }
        let event = Value::Map(entries);
        let map = self.import(&event)?;
        self.scene.feed(HostInput::Event(self.heap.intern(kind), map));
        self.note(|journal| Edit::Emit { kind: journal.share(kind), data: Data(event) });
        Ok(())
    }

    /// Copies what scripts have emitted into the next report.
    pub(in crate::runtime) fn report_events(&mut self) {
        let (mut exporter, mut has_warned) = (Exporter::new(&self.heap), false);
        let emitted = &mut self.scene.outbox_mut().emitted;
        self.pending.events.made.take();
        self.pending.events.maps.reserve(emitted.len());
        self.pending.events.times.reserve(emitted.len());
        for Emitted { map, time, span } in emitted.drain(..) {
            let start = self.pending.events.maps.end();
            match exporter.flatten(map, &mut self.pending.events.maps) {
                Ok(()) => self.pending.events.times.push((time, start)),
                Err(mut fault) if !std::mem::replace(&mut has_warned, true) => {
                    fault.message = format!("the host does not get this event: {}", fault.message);
                    fault.span = Some(span);
                    let report =
                        FaultReport { severity: Severity::Warning, fault, time, target: None, program: None };
                    self.pending.add(Problem::from_fault_report(report, &self.loaded));
                }
                Err(_) => {}
            }
        }
    }
}

impl MotionRuntime {
    /// Sets an input action to a number, a `bool` or `[x, y]`, which holds until it is set again. A press that
    /// is released before the next step still counts in that step.
    ///
    /// ```
    /// let mut rt = jounce::MotionRuntime::new();
    /// rt.set_source("player", r#"(spawn (until (pressed "jump")) (print "up"))"#)?;
    /// rt.step();
    /// rt.set_input("jump", true)?;
    /// rt.set_input("jump", false)?;
    /// assert_eq!(rt.step().output(), "up");
    /// # Ok::<(), jounce::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the name is empty, or the value is of another type or not finite. The input is then as it was.
    pub fn set_input(&mut self, name: &str, value: impl Into<Value>) -> Result<(), Error> {
        check_name(name)?;
        let value = value.into();
        let change = change(&value).ok_or_else(|| {
            Error::new(
                format!("the input {name:?} cannot be {value}"),
                "give a finite number, a `bool` or `[x, y]`",
            )
        })?;
        if !self.scene.inputs().holds(name, change) {
            self.scene.feed(HostInput::Input(name, change));
            self.scene.reread_new_actions();
            self.note(|journal| Edit::Input { name: journal.share(name), value: Data(value) });
        }
        Ok(())
    }

    /// The value of an input action, whether the host or a script has set it: a number, or `[x, y]`. It is 0 if it
    /// was never set.
    pub fn input(&self, name: &str) -> Value {
        let input = self.scene.inputs().peek(name);
        if input.is_pair { input.parts.into() } else { input.parts[0].into() }
    }

    /// The inputs that scripts have put on the keyboard with `controls`. Each has one key for a button, or for an
    /// axis the keys of its two directions.
    pub fn controls(&self) -> impl Iterator<Item = (&str, Vec<&str>)> {
        self.scene.inputs().controls.iter().map(|(input, (keys, _))| match keys {
            Keys::Button(key) => (&**input, vec![&**key]),
            Keys::Axis(keys) => (&**input, keys.iter().map(|key| &**key).collect()),
        })
    }

    /// Uses something, such as a lever: scripts and bindings get `:use`, with `:name` and `:actor`, at the next
    /// step's start. `actor` is usually a body's name.
    ///
    /// # Errors
    /// If the name is empty.
    pub fn interact(&mut self, name: &str, actor: Option<&str>) -> Result<(), Error> {
        check_name(name)?;
        let (used, user) =
            (self.heap.string(name), actor.map_or(ScriptValue::Nil, |actor| self.heap.string(actor)));
        let (kind, map) = use_event(&mut self.heap, used, user);
        self.scene.feed(HostInput::Event(kind, map));
        self.note(|_| Edit::Interact { name: name.into(), actor: actor.map(str::to_owned) });
        Ok(())
    }
}

fn check_name(name: &str) -> Result<(), Error> {
    match name {
        "" => Err(Error::new("a name cannot be empty", "give the name that scripts and bindings use")),
        _ => Ok(()),
    }
}

fn change(value: &Value) -> Option<InputChange> {
    let finite = |value: &Value| match value {
        Value::Number(number) if number.is_finite() => Some(*number),
        _ => None,
    };
    match value {
        Value::Bool(is_on) => Some(InputChange::Number(f64::from(*is_on))),
        Value::Vector(parts) if let [x, y] = &parts[..] => {
            Some(InputChange::Pair([Some(finite(x)?), Some(finite(y)?)]))
        }
        _ => finite(value).map(InputChange::Number),
    }
}
