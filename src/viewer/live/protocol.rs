//! What the page and the server say to each other, in JSON. `page/live/` has the other end, and the two are
//! built together, so none of this is a promise.

use serde::{Deserialize, Serialize};
use tungstenite::Message;

use crate::runtime::{MotionRuntime, Place, Problem};
use crate::scene::inputs::Keys;

/// A `step` is the one on show. Without one, a request is for the film's end.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Request {
    /// With the count of stops that the page knew of.
    Play {
        stops: Option<u64>,
    },
    Pause,
    Step,
    Restart,
    At {
        step: u64,
    },
    CarryOn {
        carry_on: bool,
    },
    Param {
        name: String,
        value: f64,
        step: Option<u64>,
    },
    Input {
        name: String,
        value: f64,
        step: Option<u64>,
    },
    Drag {
        body: String,
        grip: [f64; 3],
        goal: [f64; 3],
        step: Option<u64>,
    },
    Release,
    Enter {
        id: u64,
        text: String,
        step: Option<u64>,
    },
    Why {
        id: u64,
        body: String,
        step: u64,
    },
}

impl Request {
    /// Whether an earlier request has no effect that this one leaves standing.
    pub fn replaces(&self, earlier: &Self) -> bool {
        match (self, earlier) {
            (Self::Param { name, .. }, Self::Param { name: other, .. }) => name == other,
            (Self::Drag { step: None, .. }, Self::Drag { step: None, .. }) => true,
            _ => false,
        }
    }
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Notice<'a> {
    /// The chunks that follow are of a new film, up to `Ghost` or `Show`.
    Begin,
    Ghost,
    Show {
        step: u64,
        leaves_ghost: bool,
    },
    /// Drops the frames after this step.
    Cut {
        step: u64,
    },
    Forget {
        step: u64,
    },
    State {
        playing: bool,
        stops: u64,
        carry_on: Option<bool>,
    },
    Params {
        params: Vec<Param<'a>>,
        controls: Vec<Control<'a>>,
    },
    Problems {
        problems: Vec<&'a Trouble>,
    },
    Output {
        text: &'a str,
    },
    Reply {
        id: u64,
        #[serde(flatten)]
        reply: Reply,
    },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Reply {
    Value(String),
    Problems(Vec<Trouble>),
    Influences(Vec<Influence>),
}

#[derive(Serialize)]
pub struct Param<'a> {
    name: &'a str,
    value: f64,
    range: Option<[f64; 2]>,
    unit: String,
    doc: &'a str,
}

#[derive(Serialize)]
pub struct Control<'a> {
    input: &'a str,
    keys: Vec<String>,
}

#[derive(Serialize, PartialEq)]
pub struct Trouble {
    severity: &'static str,
    message: String,
    hint: Option<String>,
    place: Option<Location>,
}

#[derive(Serialize)]
pub struct Influence {
    source: &'static str,
    label: String,
    force: [f64; 3],
    torque: [f64; 3],
    place: Option<Location>,
}

#[derive(Serialize, PartialEq)]
struct Location {
    file: String,
    line: usize,
    column: usize,
    /// In UTF-16 units, as JavaScript counts.
    start: usize,
    end: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
}

impl<'a> Notice<'a> {
    pub fn params(runtime: &'a MotionRuntime) -> Self {
        let params = runtime.numeric_params().map(|(global, value)| Param {
            name: &global.name,
            value,
            // A slider needs two ends.
            range: (runtime.scene.param_ranges.get(&*global.name).copied())
                .filter(|range| range.iter().all(|end| end.is_finite())),
            unit: global.fact.dimension().map(|dimension| dimension.si_suffix()).unwrap_or_default(),
            doc: global.declaration.as_ref().map_or("", |word| &word.doc),
        });
        let controls = runtime.scene.inputs.controls.iter().map(|(input, (keys, _))| {
            let keys = match keys {
                Keys::Button(key) => std::slice::from_ref(key),
                Keys::Axis(keys) => keys,
            };
            Control { input, keys: keys.iter().map(|key| key.to_lowercase()).collect() }
        });
        let params = params.filter(|param| param.value.is_finite()).collect();
        Self::Params { params, controls: controls.collect() }
    }

    pub fn message(&self) -> Message {
        Message::text(serde_json::to_string(self).expect("a notice has no map with odd keys"))
    }
}

impl Trouble {
    /// For a problem in one of the film's sources.
    pub fn new(problem: &Problem) -> Self {
        Self {
            severity: if problem.is_warning { "warning" } else { "error" },
            message: problem.message.clone(),
            hint: problem.hint.clone(),
            place: problem.place.as_ref().map(Location::new),
        }
    }

    /// For a problem in a text that the page does not have.
    pub fn with_text(problem: &Problem) -> Self {
        let whole =
            |place: &Place| Location { text: Some(place.source().text.to_string()), ..Location::new(place) };
        Self { place: problem.place.as_ref().map(whole), ..Self::new(problem) }
    }
}

impl Influence {
    pub fn new(runtime: &MotionRuntime, influence: &crate::scene::Influence) -> Self {
        let place = influence.span.and_then(|span| Place::new(&runtime.library, span, None));
        let label = influence.label.as_deref().or(place.as_ref().map(Place::text));
        Self {
            source: influence.source.keyword(),
            label: label.unwrap_or_default().to_owned(),
            force: influence.force.to_array(),
            torque: influence.torque.to_array(),
            place: place.as_ref().map(Location::new),
        }
    }
}

impl Location {
    fn new(place: &Place) -> Self {
        let before = place.source().text.get(..place.range().start).unwrap_or_default();
        let start = before.encode_utf16().count();
        let end = start + place.text().encode_utf16().count();
        Self {
            file: place.file().to_owned(),
            line: place.line(),
            column: place.column(),
            start,
            end,
            text: None,
        }
    }
}
