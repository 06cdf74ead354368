//! What scripts read from outside as they run: the contents of files, and a host's sensors. Each read passes
//! through here. It is noted if it differs from the last, and in a replay it is answered from the journal.

use std::cell::RefCell;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::reads::Reads;
use super::{Number, Resolution, Text};
use crate::actuators::Definition;
use crate::actuators::run::{Addition, Host, KindCall, Kinematics, TargetLoad};
use crate::lang::compile::{Files, relative_path};
use crate::runtime::prelude::*;

/// What reading a file gave.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "StoredContent", try_from = "StoredContent")]
pub(crate) struct FileContent(Result<Arc<[u8]>, ReadError>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ReadError {
    message: String,
    hint: Option<String>,
    /// Whether it passed a limit, which `try` cannot catch.
    #[serde(default)]
    limit: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum StoredContent {
    Text(Text),
    Base64(String),
    Error(ReadError),
}

impl From<FileContent> for StoredContent {
    fn from(content: FileContent) -> Self {
        match content.0 {
            Ok(bytes) => match str::from_utf8(&bytes) {
                Ok(text) if !text.contains('\0') => Self::Text(Text(text.into())),
                _ => Self::Base64(STANDARD.encode(bytes)),
            },
            Err(refusal) => Self::Error(refusal),
        }
    }
}

impl TryFrom<StoredContent> for FileContent {
    type Error = String;

    fn try_from(written: StoredContent) -> Result<Self, String> {
        Ok(Self(match written {
            StoredContent::Text(text) => Ok(text.0.into()),
            StoredContent::Base64(code) => {
                Ok(STANDARD.decode(code).map_err(|error| format!("this is not base64: {error}"))?.into())
            }
            StoredContent::Error(refusal) => Err(refusal),
        }))
    }
}

impl FileContent {
    pub(super) fn new(read: Result<Arc<[u8]>, Fault>) -> Self {
        Self(read.map_err(|fault| ReadError {
            message: fault.message.clone(),
            hint: fault.hint.clone(),
            limit: matches!(fault.kind, FaultKind::Limit),
        }))
    }

    pub(super) fn bytes(&self) -> Option<&[u8]> {
        self.0.as_deref().ok()
    }

    fn exists(&self) -> bool {
        self.0.as_ref().map_or_else(|refusal| refusal.limit, |_| true)
    }

    /// A refusal names its file.
    pub(super) fn rename(&mut self, old: &str, new: &str) {
        if let Err(refusal) = &mut self.0 {
            refusal.message = refusal.message.replace(old, new);
        }
    }

    fn read(&self) -> Result<Arc<[u8]>, Fault> {
        self.0.clone().map_err(|ReadError { message, hint, limit }| {
            let mut fault = Fault::of_kind(if limit { FaultKind::Limit } else { FaultKind::Error }, message);
            fault.hint = hint;
            fault
        })
    }
}

/// Where each path leads, by the name of the source that wrote it and its text.
type Paths = BTreeMap<(String, String), String>;

/// What each file, path and sensor last gave, according to the journal.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LastRead {
    files: Arc<BTreeMap<String, FileContent>>,
    paths: Arc<Paths>,
    sensors: BTreeMap<String, Option<Number>>,
}

impl LastRead {
    pub fn learn(known: &mut Arc<Self>, edit: &Edit) {
        match edit {
            Edit::File { path, content } => {
                Arc::make_mut(&mut Arc::make_mut(known).files).insert(path.clone(), content.clone());
            }
            Edit::Path(Resolution { from, written, path }) => {
                let paths = Arc::make_mut(&mut Arc::make_mut(known).paths);
                paths.insert((from.clone(), written.clone()), path.clone());
            }
            Edit::Sensor { name, value } => drop(Arc::make_mut(known).sensors.insert(name.clone(), *value)),
            _ => {}
        }
    }

    fn resolve(&self, key: &(String, String)) -> String {
        self.paths.get(key).cloned().unwrap_or_else(|| self.joined(&key.0, &key.1))
    }

    /// Where a path leads unless an edit says otherwise.
    pub(super) fn joined(&self, from: &str, written: &str) -> String {
        let path = relative_path(from, written);
        // Release 0.1.0 kept only one of the two slashes that may start a path.
        let is_old =
            path.starts_with("//") && !self.files.contains_key(&path) && self.files.contains_key(&path[1..]);
        if is_old { path[1..].to_owned() } else { path }
    }

    fn reading(&self, sensor: &str) -> Option<f64> {
        self.sensors.get(sensor).copied().flatten().map(|number| number.0)
    }
}

/// Stands between scripts and the host for one compilation or one run of the executor. Within that, each file and
/// sensor is read once, so that one noted value is enough to replay it.
pub struct ExternalReader<'a> {
    journal: &'a Journal,
    host: &'a dyn Host,
    files: RefCell<BTreeMap<String, FileContent>>,
    paths: RefCell<Paths>,
    reads: RefCell<Reads>,
    readings: RefCell<BTreeMap<String, Option<f64>>>,
}

/// What an [`ExternalReader`] has learnt.
pub(in crate::runtime) struct ExternalChanges {
    /// What was not as the journal has it.
    pub(super) edits: Vec<Edit>,
    pub(super) reads: Reads,
}

impl<'a> ExternalReader<'a> {
    pub(in crate::runtime) fn new(journal: &'a Journal, host: &'a dyn Host) -> Self {
        let (files, paths, reads, readings) = Default::default();
        Self { journal, host, files, paths, reads, readings }
    }

    pub fn files(&self, loader: impl Files) -> impl Files {
        Journalled { outside: self, loader }
    }

    /// Call when a compilation has succeeded, since all that it read was script.
    pub(in crate::runtime) fn accept_all(&self) {
        for (path, content) in self.files.borrow().iter() {
            content.bytes().inspect(|bytes| self.accept(path, bytes));
        }
    }

    fn accept(&self, path: &str, bytes: &[u8]) {
        self.reads.borrow_mut().accepted.insert((path.into(), crc32fast::hash(bytes)));
    }

    pub(in crate::runtime) fn changes(&self) -> ExternalChanges {
        let (known, mut changes) = (&self.journal.known, Vec::new());
        for (key, path) in self.paths.take() {
            if known.resolve(&key) != path {
                changes.push(Edit::Path(Resolution { from: key.0, written: key.1, path }));
            }
        }
        for (path, content) in self.files.take() {
            if known.files.get(&path) != Some(&content) {
                changes.push(Edit::File { path, content });
            }
        }
        for (name, value) in self.readings.take() {
            if known.reading(&name).map(f64::to_bits) != value.map(f64::to_bits) {
                changes.push(Edit::Sensor { name, value: value.map(Number) });
            }
        }
        ExternalChanges { edits: changes, reads: self.reads.take() }
    }
}

struct Journalled<'a, 'j, F> {
    outside: &'a ExternalReader<'j>,
    loader: F,
}

impl<F: Files> Files for Journalled<'_, '_, F> {
    fn read(&mut self, path: &str) -> Result<Arc<[u8]>, Fault> {
        let (journal, mut files) = (self.outside.journal, self.outside.files.borrow_mut());
        if !journal.is_replaying {
            let load = || FileContent::new(self.loader.read(path));
            return files.entry(path.into()).or_insert_with(load).read();
        }
        let missing = || {
            Fault::new(format!("cannot read `{path}`: the recorded run did not read it"))
                .hint("a replay reads nothing from disk: add it to the take's `files`")
        };
        let content = journal.known.files.get(path);
        files.entry(path.into()).or_insert(content.ok_or_else(missing)?.clone()).read()
    }

    /// A miss is not noted unless the file was there before, since a replay misses whatever its journal lacks.
    fn exists(&mut self, path: &str) -> bool {
        let (journal, mut files) = (self.outside.journal, self.outside.files.borrow_mut());
        let known = journal.known.files.get(path);
        if journal.is_replaying || files.contains_key(path) {
            return files.get(path).or(known).is_some_and(FileContent::exists);
        }
        let content = FileContent::new(self.loader.read(path));
        let exists = content.exists();
        if exists || known.is_some() {
            files.insert(path.into(), content);
        }
        exists
    }

    fn resolve(&mut self, from: &str, written: &str) -> String {
        let (ExternalReader { journal, paths, reads, .. }, key) =
            (self.outside, (from.to_owned(), written.to_owned()));
        reads.borrow_mut().written.insert(key.clone());
        if journal.is_replaying {
            return journal.known.resolve(&key);
        }
        paths.borrow_mut().entry(key).or_insert_with(|| self.loader.resolve(from, written)).clone()
    }

    fn accept(&mut self, path: &str, bytes: &[u8]) {
        self.outside.accept(path, bytes);
    }

    fn is_replay(&self) -> bool {
        self.outside.journal.is_replaying
    }
}

impl Host for ExternalReader<'_> {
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
