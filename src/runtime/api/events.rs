//! Events between a host and its scripts.

use super::value::{Exporter, Value};
use crate::lang::diagnostic::Severity;
use crate::runtime::replay::journal::{Data, Edit};
use crate::runtime::{Error, MotionRuntime, Problem};
use crate::scene::inputs::HostInput;
use crate::scene::{Emitted, FaultReport};
use crate::schedule::seconds;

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
        for Emitted { kind, map, time, span } in self.scene.outbox_mut().emitted.drain(..) {
            match exporter.export(map) {
                Ok(data) => {
                    let kind = self.heap.name(kind).to_owned();
                    self.pending.events.push(Event { kind, data, time: seconds(time) });
                }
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
