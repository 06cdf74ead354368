//! The ways in which a runtime is changed from outside.
//!
//! Takes hold these as serde writes them, so their names are a promise: add, but never rename or remove.
//! They hold meanings (names, text, seconds), and never an index into the running state.

use super::{FileContent, Number, Text, WordResult};
use crate::lang::limits::StoredLimits;
use crate::runtime::Value;
use crate::runtime::api::LinkChange;
use crate::runtime::prelude::*;
use crate::runtime::replay::saved::{SavedBody, SavedData, SavedVariable};
use crate::scene::inputs::{InputChange, InputTrack};

/// Most are named for the method that makes them.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", rename_all_fields = "kebab-case", deny_unknown_fields)]
pub(crate) enum Edit {
    Limits(KeptLimits),
    Rate(u32),
    Seed(u64),
    Param {
        name: String,
        value: Data,
    },
    Inputs(InputTable),

    /// From now on, reading this path gives this.
    File {
        path: String,
        content: FileContent,
    },
    Path(Resolution),
    /// From now on, the host's sensor gives this, or is missing.
    Sensor {
        name: String,
        value: Option<Number>,
    },
    /// What the host's impure words give, in order, in the edit or the step that comes next.
    Results(Box<[WordResult]>),

    /// Sources, each with its name, that are all compiled before any starts. Errors undo nothing.
    Load {
        sources: Vec<(String, Text)>,
        keep_going: bool,
    },
    SetSource {
        name: String,
        text: Text,
    },
    /// Several, each with its name, that are set as one.
    SetSources(Vec<(String, Text)>),
    RemoveSource(String),
    Run {
        text: Text,
        target: Option<String>,
        #[serde(default)]
        params: Vec<(String, Data)>,
        file: Option<String>,
        group: Option<String>,
    },
    RemoveGroup(String),
    /// The program that `form` started. Of several, the one whose number is nearest.
    Stop {
        form: Text,
        number: u32,
    },
    Eval(Text),
    Call {
        function: Text,
        arguments: Vec<Data>,
    },
    /// Forms that may take time, as typed at the REPL or given to `jounce eval`.
    Enter {
        source: Text,
        text: Text,
        target: Option<String>,
        in_sequence: bool,
        at_prompt: bool,
        given: Option<Given>,
    },

    Input {
        name: Text,
        value: Data,
    },
    Interact {
        name: String,
        actor: Option<String>,
    },
    Emit {
        kind: Text,
        data: Data,
    },
    SetData {
        body: String,
        key: Text,
        value: Data,
    },

    SetActuator(Data),
    RemoveActuator(String),
    On(String),
    Off(String),
    Fire(String),
    Command {
        actuator: Text,
        value: f64,
    },
    SetBinding(Data),
    Unbind(String),
    AddPoint {
        name: String,
        node: String,
        at: [f64; 3],
    },

    Link(LinkChange),
    /// The saved values that bodies and variables were given, after a replay of saved bytes diverged.
    Correct {
        bodies: Vec<SavedBody>,
        variables: Vec<SavedVariable>,
        #[serde(default)]
        data: Vec<SavedData>,
    },

    /// A step that `halt` ended at its start, so that the clock does not tell of it.
    HaltedStep {},
    Finish {},
    /// These three belong to a run's outputs, and a take leaves them out.
    Observe {
        source: String,
        name: String,
        expr: String,
    },
    StopObserving {},
    ObservedResults(Box<[WordResult]>),
}

impl Edit {
    /// The sources or the file whose contents it gives.
    pub fn file_names(&self) -> Vec<&str> {
        match self {
            Self::File { path: name, .. } | Self::SetSource { name, .. } => vec![name],
            Self::Run { file: Some(name), .. } => vec![name],
            Self::Load { sources, .. } | Self::SetSources(sources) => {
                sources.iter().map(|(name, _)| &**name).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// The names that an entry at a prompt can use besides the globals.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub(crate) struct Given {
    pub locals: Option<LocalsOf>,
    /// Whether `*1` is the value that the scene has kept from an earlier entry.
    pub last_value: bool,
    pub values: Vec<(String, Data)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(crate) enum LocalsOf {
    /// The one that has just been reached.
    Breakpoint,
    /// As [`Edit::Stop`] names it.
    Program { form: Text, number: u32 },
}

/// From now on, what the source named `from` has `written` leads to `path`, whatever joining the two would give.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Resolution {
    pub from: String,
    pub written: String,
    pub path: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct KeptLimits(#[serde(with = "StoredLimits")] pub Limits);

/// An [`InputTrack`], in seconds and names.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct InputTable {
    names: Vec<Arc<str>>,
    end: f64,
    changes: Vec<(f64, Arc<str>, Data)>,
}

impl InputTable {
    pub fn new(track: &InputTrack) -> Self {
        let part = |part: Option<f64>| part.map_or(Value::Nil, Value::Number);
        let changes = track.changes.iter().map(|&(time, input, change)| {
            let value = match change {
                InputChange::Number(number) => Value::Number(number),
                InputChange::Pair(parts) => Value::Vector(parts.map(part).into()),
            };
            (seconds(time), track.names[input].clone(), Data(value))
        });
        Self { names: track.names.clone(), end: seconds(track.end), changes: changes.collect() }
    }

    /// The error says which change is wrong.
    pub fn track(&self) -> Result<InputTrack, String> {
        let part = |value: &Value| match value {
            Value::Nil => Some(None),
            Value::Number(number) if number.is_finite() => Some(Some(*number)),
            _ => None,
        };
        let mut changes = Vec::new();
        for (time, name, Data(value)) in &self.changes {
            let change = match value {
                Value::Vector(parts) if let [x, y] = &parts[..] => {
                    part(x).zip(part(y)).map(|(x, y)| InputChange::Pair([x, y]))
                }
                _ => part(value).flatten().map(InputChange::Number),
            };
            let change = change.ok_or_else(|| format!("the input {name:?} cannot be {value} at {time} s"))?;
            let input = self.names.iter().position(|known| known == name);
            let input = input.ok_or_else(|| format!("the input {name:?} is not among the `names`"))?;
            changes.push((ticks(*time), input, change));
        }
        changes.sort_by_key(|(time, ..)| *time);
        Ok(InputTrack { names: self.names.clone(), changes, end: ticks(self.end) })
    }
}
