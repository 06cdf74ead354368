//! Writing and reading a take's file. How a run began has fields of its own, and all else is a timed edit.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde_json::{Map, Value as Json};

use super::RELEASE;
use crate::runtime::prelude::*;
use crate::runtime::replay::journal::{FileContent, InputTable, KeptLimits, Resolution, Text};

const FORMAT: u64 = 1;

type Named<T> = IndexMap<String, T, FxBuildHasher>;

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
struct Document {
    format: u64,
    release: Option<String>,
    length: f64,
    hash: Option<String>,
    rate: Option<u32>,
    seed: Option<u64>,
    #[serde(default)]
    params: Named<Data>,
    #[serde(skip_serializing_if = "Option::is_none")]
    limits: Option<KeptLimits>,
    #[serde(default)]
    keep_going: bool,
    #[serde(default)]
    sources: Named<Text>,
    #[serde(default)]
    files: Named<FileContent>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    paths: Vec<Resolution>,
    #[serde(skip_serializing_if = "Option::is_none")]
    inputs: Option<InputTable>,
    /// Each has `t`, and one other key that names the edit.
    #[serde(default)]
    edits: Vec<Map<String, Json>>,
}

impl Take {
    /// The text of its file, laid out for a person to read and edit.
    pub fn to_json(&self) -> String {
        let mut document = Document {
            format: FORMAT,
            release: Some(RELEASE.into()),
            length: seconds(self.length),
            hash: self.hash.map(|hash| format!("{hash:016x}")),
            ..Document::default()
        };
        self.journal.entries().for_each(|entry| document.add(entry));
        let mut text = String::new();
        lay_out(&json(&document), 0, &mut text);
        text + "\n"
    }
}

fn json(data: &impl Serialize) -> Json {
    serde_json::to_value(data).expect("every key of a take is a string")
}

impl Document {
    fn add(&mut self, Entry { time, edit }: &Entry) {
        let is_opening = *time == 0 && self.sources.is_empty() && self.edits.is_empty();
        match &**edit {
            Edit::Observe { .. } | Edit::StopObserving {} | Edit::ObservedResults(_) => {}
            // Nothing has read it before, so it may as well be there from the start.
            Edit::File { path, content } if !self.files.contains_key(path) => {
                self.files.insert(path.clone(), content.clone());
            }
            Edit::Path(resolution) if is_opening => self.paths.push(resolution.clone()),
            Edit::Limits(limits) if is_opening => {
                self.limits = (*limits != KeptLimits::default()).then(|| limits.clone());
            }
            Edit::Rate(rate) if is_opening => self.rate = Some(*rate),
            Edit::Seed(seed) if is_opening => self.seed = Some(*seed),
            Edit::Param { name, value } if is_opening => {
                drop(self.params.insert(name.clone(), value.clone()))
            }
            Edit::Inputs(table) if is_opening && self.inputs.is_none() => self.inputs = Some(table.clone()),
            Edit::Load { sources, keep_going } if is_opening => {
                (self.sources, self.keep_going) = (sources.iter().cloned().collect(), *keep_going);
            }
            edit => {
                let mut fields = Map::from_iter([("t".to_owned(), seconds(*time).into())]);
                let Json::Object(edit) = json(edit) else { unreachable!("every edit has content") };
                fields.extend(edit);
                self.edits.push(fields);
            }
        }
    }

    /// The error says what is wrong, and in which field.
    fn into_take(self) -> Result<Take, String> {
        if self.length < 0.0 {
            return Err(format!("its `length` cannot be {} s", self.length));
        }
        let hash = self.hash.map(|hash| {
            u64::from_str_radix(&hash, 16).map_err(|_| format!("its `hash`, {hash:?}, is not 16 hex digits"))
        });
        self.inputs.as_ref().map(InputTable::track).transpose()?;

        let mut opening = Vec::from_iter(self.limits.map(Edit::Limits));
        opening.extend(self.rate.map(Edit::Rate));
        opening.extend(self.seed.map(Edit::Seed));
        opening.extend(self.params.into_iter().map(|(name, value)| Edit::Param { name, value }));
        opening.extend(self.inputs.map(Edit::Inputs));
        opening.extend(self.files.into_iter().map(|(path, content)| Edit::File { path, content }));
        opening.extend(self.paths.into_iter().map(Edit::Path));
        if !self.sources.is_empty() {
            let sources = self.sources.into_iter().collect();
            opening.push(Edit::Load { sources, keep_going: self.keep_going });
        }
        let mut entries: Vec<Entry> =
            opening.into_iter().map(|edit| Entry { time: 0, edit: Arc::new(edit) }).collect();
        for (fields, number) in self.edits.into_iter().zip(1..) {
            entries.push(entry(fields).map_err(|cause| format!("in edit {number}, {cause}"))?);
        }
        entries.sort_by_key(|entry| entry.time);

        let mut journal = Journal::default();
        entries.into_iter().for_each(|entry| journal.push(entry));
        let other_release = self.release.filter(|release| release != RELEASE);
        Ok(Take { journal, length: ticks(self.length), hash: hash.transpose()?, other_release })
    }
}

fn entry(mut fields: Map<String, Json>) -> Result<Entry, String> {
    let time = fields.remove("t").and_then(|time| time.as_f64()).filter(|time| *time >= 0.0);
    let time = time.ok_or("`t` must be a number of seconds, from 0")?;
    if fields.len() != 1 {
        return Err("there must be one key beside `t`, which names the edit".into());
    }
    let edit = serde_json::from_value(Json::Object(fields)).map_err(|error| error.to_string())?;
    Ok(Entry { time: ticks(time), edit: Arc::new(edit) })
}

impl Take {
    /// Reads the text of a take's file. Errors call it by `name`.
    ///
    /// # Errors
    /// If it is not a valid take, or is of a newer format.
    pub fn from_json(name: &str, text: &str) -> Result<Self, Error> {
        let refusal = |cause: String, hint: &str| Error::new(format!("`{name}` {cause}"), hint);
        // The format is looked at first, since a newer one may have any fields.
        let json: Json = serde_json::from_str(text).map_err(|error| match error.is_eof() {
            true => refusal(
                format!("is cut short: it ends at line {}, before its JSON does", error.line()),
                "copy or save it again",
            ),
            false => refusal(format!("is not valid JSON: {error}"), "correct it there, or save it again"),
        })?;
        match json.get("format").and_then(Json::as_u64) {
            Some(FORMAT) => {}
            Some(format) if format > FORMAT => {
                let cause =
                    format!("is a take of format {format}, and this release reads up to format {FORMAT}");
                return Err(refusal(cause, "replay it with a newer release of Jounce"));
            }
            _ => {
                let hint = "`--save` writes takes; a script reads a rig with `load-actuators`";
                return Err(refusal(
                    format!("is JSON, but not a take: it has no `\"format\": {FORMAT}`"),
                    hint,
                ));
            }
        }
        // Read from the text again, for errors that have a line.
        let document = serde_json::from_str::<Document>(text).map_err(|error| error.to_string());
        document.and_then(Document::into_take).map_err(|cause| {
            refusal(format!("is not a valid take: {cause}"), "the manual's page on takes lists the fields")
        })
    }
}

const WIDTH: usize = 110;

/// Writes JSON for a person to read: what is short has one line, and a text has a line for each of its own.
fn lay_out(json: &Json, depth: usize, out: &mut String) {
    let (brackets, items): (_, Vec<_>) = match json {
        Json::Array(items) => (['[', ']'], items.iter().map(|item| (None, item)).collect()),
        Json::Object(fields) => (['{', '}'], fields.iter().map(|(key, item)| (Some(key), item)).collect()),
        _ => return out.push_str(&json.to_string()),
    };
    let is_broken = !items.is_empty() && (depth == 0 || width(json) + 2 * depth > WIDTH);
    let new_line = |depth| format!("\n{}", "  ".repeat(depth));
    out.push(brackets[0]);
    for (index, (key, item)) in items.into_iter().enumerate() {
        match (index > 0, is_broken) {
            (false, false) => {}
            (true, false) => out.push_str(", "),
            (false, true) => out.push_str(&new_line(depth + 1)),
            (true, true) => out.extend([",", &new_line(depth + 1)]),
        }
        out.extend(key.map(|key| format!("{}: ", Json::from(key.as_str()))));
        lay_out(item, depth + 1, out);
    }
    out.extend(is_broken.then(|| new_line(depth)));
    out.push(brackets[1]);
}

/// About how long it is on one line.
fn width(json: &Json) -> usize {
    match json {
        Json::Array(items) => items.iter().map(|item| width(item) + 2).sum(),
        Json::Object(fields) => fields.iter().map(|(key, item)| key.len() + width(item) + 6).sum(),
        Json::String(text) => text.len() + 2,
        _ => json.to_string().len(),
    }
}
