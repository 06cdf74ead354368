//! What the page and the server say to each other, in JSON. `page/live/` has the other end, and the two are
//! built together, so none of this is a promise.

use serde::{Deserialize, Serialize};

use super::PageMessage;
use super::user_input::ControlValue;
use crate::runtime::MotionRuntime;
use crate::viewer::problems::{Location, ProblemView};

/// A `step` is the one on show. Without one, a request is for the film's end.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum PageRequest {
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
        id: u64,
        name: String,
        value: ControlValue,
        #[serde(default)]
        unit: String,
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

impl PageRequest {
    /// Whether an earlier request has no effect that this one leaves standing.
    pub fn replaces(&self, earlier: &Self) -> bool {
        matches!((self, earlier), (Self::Drag { step: None, .. }, Self::Drag { step: None, .. }))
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
        carry_on: bool,
        watches_files: bool,
    },
    Controls {
        controls: Vec<ControlView<'a>>,
    },
    Problems {
        problems: Vec<&'a ProblemView>,
    },
    Output {
        text: String,
        /// The step at which each part of the text was printed, and its length in UTF-16 units.
        parts: Vec<(u64, usize)>,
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
    Problems(Vec<ProblemView>),
    #[serde(untagged)]
    Body(BodyView),
}

/// What a body's card shows.
#[derive(Default, Serialize)]
pub struct BodyView {
    pub influences: Vec<InfluenceView>,
    pub tags: Vec<String>,
    /// Each key with its value.
    pub data: Vec<[String; 2]>,
}

#[derive(Serialize)]
pub struct ControlView<'a> {
    input: &'a str,
    keys: Vec<String>,
}

#[derive(Serialize)]
pub struct InfluenceView {
    pub source: &'static str,
    pub label: String,
    pub force: [f64; 3],
    pub torque: [f64; 3],
    pub place: Option<Location>,
}

impl<'a> Notice<'a> {
    pub fn controls(runtime: &'a MotionRuntime) -> Self {
        let controls = runtime.controls().map(|(input, keys)| ControlView {
            input,
            keys: keys.into_iter().map(str::to_lowercase).collect(),
        });
        Self::Controls { controls: controls.collect() }
    }

    pub fn message(&self) -> PageMessage {
        PageMessage::Text(serde_json::to_string(self).expect("a notice has no map with odd keys").into())
    }
}
