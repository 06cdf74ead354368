//! The latest edit of each thing that a host has set, and the programs that it has started. This is kept even when
//! the journal is off, so that a saved scene which cannot be replayed can at least be restarted.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Resolution, Text};
use crate::physics::growth;
use crate::runtime::Value;
use crate::runtime::prelude::*;
use crate::schedule::Schedule;

/// What an edit sets, in the order in which they are first tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
enum Topic {
    Limits,
    Seed,
    Param,
    File,
    Path,
    Source,
    Point,
    Actuator,
    Binding,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct StandingEdits {
    edits: Arc<IndexMap<(Topic, String), Edit, FxBuildHasher>>,
    /// The host's programs. Those that have ended are dropped whenever the vector would have to grow.
    runs: Arc<Vec<StartedProgram>>,
}

/// A host may have a program for each of many thousand bodies, so this is kept small.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct StartedProgram {
    program: ProgramRef,
    /// The text, its file, and the names of the parameters.
    script: Arc<(Text, Option<String>, Vec<String>)>,
    /// Their values, as a `Vec<Packed>`.
    values: Box<[u8]>,
    group: Option<Box<str>>,
}

#[derive(Serialize, Deserialize)]
enum Packed {
    Number(f64),
    Vector([f64; 3]),
    Other(Data),
}

impl Packed {
    fn new(data: &Data) -> Self {
        match &data.0 {
            Value::Number(number) => Self::Number(*number),
            Value::Vector(items)
                if let [Value::Number(x), Value::Number(y), Value::Number(z)] = items[..] =>
            {
                Self::Vector([x, y, z])
            }
            _ => Self::Other(data.clone()),
        }
    }

    fn unpack(self) -> Data {
        match self {
            Self::Number(number) => Data(number.into()),
            Self::Vector(parts) => Data(parts.into()),
            Self::Other(data) => data,
        }
    }
}

fn name_in(Data(definition): &Data) -> &str {
    match definition.get("name") {
        Some(Value::String(name) | Value::Keyword(name) | Value::Symbol(name)) => name,
        _ => "",
    }
}

impl StandingEdits {
    pub fn learn(&mut self, edit: &Edit) {
        let kept = || Some(edit.clone());
        match edit {
            Edit::Limits(_) => self.set(Topic::Limits, "", kept()),
            Edit::Seed(_) => self.set(Topic::Seed, "", kept()),
            Edit::Param { name, .. } => self.set(Topic::Param, name, kept()),
            Edit::File { path, .. } => self.set(Topic::File, path, kept()),
            Edit::Path(Resolution { from, written, .. }) => {
                self.set(Topic::Path, &format!("{from}\0{written}"), kept());
            }
            Edit::SetSource { name, .. } => self.set(Topic::Source, name, kept()),
            Edit::SetSources(sources) => {
                for (name, text) in sources {
                    self.learn(&Edit::SetSource { name: name.clone(), text: text.clone() });
                }
            }
            Edit::RemoveSource(name) => self.set(Topic::Source, name, None),
            Edit::AddPoint { name, .. } => self.set(Topic::Point, name, kept()),
            Edit::SetActuator(definition) => self.set(Topic::Actuator, name_in(definition), kept()),
            Edit::SetBinding(definition) => self.set(Topic::Binding, name_in(definition), kept()),
            Edit::RemoveActuator(name) => self.set(Topic::Actuator, name, None),
            Edit::Unbind(name) => self.set(Topic::Binding, name, None),
            _ => {}
        }
    }

    fn set(&mut self, topic: Topic, name: &str, edit: Option<Edit>) {
        let (edits, key) = (Arc::make_mut(&mut self.edits), (topic, name.to_owned()));
        match edit {
            Some(edit) => edits.insert(key, edit),
            None => edits.shift_remove(&key),
        };
    }

    pub fn learn_run(&mut self, program: ProgramRef, edit: &Edit, schedule: &Schedule) {
        let Edit::Run { text, params, file, group, .. } = edit else { return };
        let runs = Arc::make_mut(&mut self.runs);
        if runs.len() == runs.capacity() {
            runs.retain(|run| schedule.program(run.program).is_some());
            runs.shrink_to_fit();
            runs.reserve_exact(growth(runs.len()));
        }
        let names: Vec<String> = params.iter().map(|(name, _)| name.clone()).collect();
        let last = runs.last().map(|run| &run.script);
        let known = last.filter(|script| *script.0 == **text && script.1 == *file && script.2 == names);
        let script = known.cloned().unwrap_or_else(|| Arc::new((text.clone(), file.clone(), names)));
        let values =
            postcard::to_stdvec(&params.iter().map(|(_, value)| Packed::new(value)).collect::<Vec<_>>());
        let group = group.as_deref().map(Into::into);
        runs.extend(values.map(|values| StartedProgram { program, script, values: values.into(), group }));
    }
}

impl MotionRuntime {
    /// A take of no length, which sets a scene up as this one was and starts the programs that still run.
    pub(in crate::runtime) fn setup_take(&self) -> Take {
        let StandingEdits { edits, runs } = &self.journal.setup;
        let mut standing: Vec<_> = edits.iter().collect();
        standing.sort_by_key(|((topic, _), _)| *topic);
        // A script may have removed what the host made.
        standing.retain(|((topic, name), _)| match topic {
            Topic::Actuator => self.has_actuator(name),
            Topic::Binding => self.bindings().any(|binding| binding == name),
            _ => true,
        });
        // `target_of` would search the launches for each.
        let launches = self.scene.schedule().launches.iter();
        let waiting: BTreeMap<_, _> =
            launches.map(|launch| (launch.program, launch.target.as_deref())).collect();
        let running = runs.iter().filter(|run| self.is_running(self.handle(run.program))).filter_map(|run| {
            let values =
                postcard::from_bytes::<Vec<Packed>>(&run.values).ok()?.into_iter().map(Packed::unpack);
            let (text, file, names) = &*run.script;
            let queued_target = waiting.get(&run.program).copied();
            let target = queued_target.unwrap_or_else(|| self.target_of(self.handle(run.program)));
            let params = names.iter().cloned().zip(values).collect();
            let (file, group) = (file.clone(), run.group.as_deref().map(Into::into));
            Some(Edit::Run { text: text.clone(), target: target.map(Into::into), params, file, group })
        });
        let mut journal = Journal { reads: self.journal.reads.clone(), ..Journal::default() };
        for edit in standing.into_iter().map(|(_, edit)| edit.clone()).chain(running) {
            journal.push(Entry { time: 0, edit: Arc::new(edit) });
        }
        Take { journal: journal.without_unused_files(), length: 0, hash: None, other_release: None }
    }
}
