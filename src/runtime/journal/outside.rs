//! What scripts learn from outside as they run: the contents of files, and the readings of a host's sensors.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{Edit, Journal, Number, Text};
use crate::actuators::Definition;
use crate::actuators::run::{Addition, Host, KindCall, Kinematics, TargetLoad};
use crate::lang::compile::Files;
use crate::lang::fault::{Fault, FaultKind};

/// What reading a file gave.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "Written", try_from = "Written")]
pub(crate) struct Content(Result<Arc<[u8]>, Refusal>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Refusal {
    message: String,
    hint: Option<String>,
    /// `try` cannot catch such a one.
    #[serde(default)]
    limit: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Written {
    Text(Text),
    Base64(String),
    Error(Refusal),
}

impl From<Content> for Written {
    fn from(content: Content) -> Self {
        match content.0 {
            Ok(bytes) => match str::from_utf8(&bytes) {
                Ok(text) if !text.contains('\0') => Self::Text(Text(text.into())),
                _ => Self::Base64(STANDARD.encode(bytes)),
            },
            Err(refusal) => Self::Error(refusal),
        }
    }
}

impl TryFrom<Written> for Content {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        Ok(Self(match written {
            Written::Text(text) => Ok(text.0.into()),
            Written::Base64(code) => {
                Ok(STANDARD.decode(code).map_err(|error| format!("this is not base64: {error}"))?.into())
            }
            Written::Error(refusal) => Err(refusal),
        }))
    }
}

impl Content {
    fn new(read: Result<Arc<[u8]>, Fault>) -> Self {
        Self(read.map_err(|fault| Refusal {
            message: fault.message.clone(),
            hint: fault.hint.clone(),
            limit: matches!(fault.kind, FaultKind::Limit),
        }))
    }

    fn read(&self) -> Result<Arc<[u8]>, Fault> {
        self.0.clone().map_err(|Refusal { message, hint, limit }| {
            let mut fault = Fault::of_kind(if limit { FaultKind::Limit } else { FaultKind::Error }, message);
            fault.hint = hint;
            fault
        })
    }
}

/// The outside as the journal last found it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Known {
    files: Arc<BTreeMap<String, Content>>,
    sensors: BTreeMap<String, Option<Number>>,
}

impl Known {
    pub fn learn(known: &mut Arc<Self>, edit: &Edit) {
        match edit {
            Edit::File { path, content } => {
                Arc::make_mut(&mut Arc::make_mut(known).files).insert(path.clone(), content.clone());
            }
            Edit::Sensor { name, value } => drop(Arc::make_mut(known).sensors.insert(name.clone(), *value)),
            _ => {}
        }
    }

    fn reading(&self, sensor: &str) -> Option<f64> {
        self.sensors.get(sensor).copied().flatten().map(|number| number.0)
    }
}

/// Stands between scripts and the host for one compilation or one run of the executor, in which the outside
/// holds still: each file and sensor is read once.
pub struct Outside<'a> {
    journal: &'a Journal,
    host: &'a dyn Host,
    files: RefCell<BTreeMap<String, Content>>,
    readings: RefCell<BTreeMap<String, Option<f64>>>,
}

impl<'a> Outside<'a> {
    pub(in crate::runtime) fn new(journal: &'a Journal, host: &'a dyn Host) -> Self {
        Self { journal, host, files: RefCell::default(), readings: RefCell::default() }
    }

    pub fn files(&self, mut loader: impl Files) -> impl Files {
        move |path: &str| {
            if !self.journal.is_replaying {
                let mut files = self.files.borrow_mut();
                return files.entry(path.into()).or_insert_with(|| Content::new(loader.read(path))).read();
            }
            let missing = || {
                Fault::new(format!("cannot read `{path}`: the recorded run did not read it"))
                    .hint("a replay reads nothing from disk: add it to the take's `files`")
            };
            self.journal.known.files.get(path).ok_or_else(missing)?.read()
        }
    }

    /// What was not as the journal has it.
    pub(in crate::runtime) fn findings(&self) -> Vec<Edit> {
        let (known, mut findings) = (&self.journal.known, Vec::new());
        for (path, content) in self.files.take() {
            if known.files.get(&path) != Some(&content) {
                findings.push(Edit::File { path, content });
            }
        }
        for (name, value) in self.readings.take() {
            if known.reading(&name).map(f64::to_bits) != value.map(f64::to_bits) {
                findings.push(Edit::Sensor { name, value: value.map(Number) });
            }
        }
        findings
    }
}

impl Host for Outside<'_> {
    fn sense(&self, name: &str) -> Option<f64> {
        if self.journal.is_replaying {
            return self.journal.known.reading(name);
        }
        *self.readings.borrow_mut().entry(name.into()).or_insert_with(|| self.host.sense(name))
    }

    fn set_sink_speed(&self, name: &str, speed: f64, ramp: f64) {
        if !self.journal.is_replaying || self.journal.is_watched {
            self.host.set_sink_speed(name, speed, ramp);
        }
    }

    fn has(&self, addition: Addition, name: &str) -> bool {
        self.host.has(addition, name)
    }

    fn names(&self, addition: Addition) -> Vec<&str> {
        self.host.names(addition)
    }

    fn validate(&self, definition: &Definition) -> Vec<(String, String)> {
        self.host.validate(definition)
    }

    fn run_kind(&self, call: &KindCall) -> Option<(DVec3, DVec3)> {
        self.host.run_kind(call)
    }

    fn target(&self, name: &str) -> Option<Kinematics> {
        self.host.target(name)
    }

    fn load_target(&self, name: &str, load: TargetLoad) {
        self.host.load_target(name, load);
    }
}
