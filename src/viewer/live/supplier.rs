//! What a viewed scene needs of its surroundings, which are the command line or a [`LiveScene`](super::LiveScene).

use std::collections::BTreeMap;

use crate::runtime::{Error, MotionRuntime, Problem, Value};

/// Each a name and a text.
pub type SourceTexts = Vec<(String, String)>;
/// Values of parameters, by name.
pub type ParamValues = BTreeMap<String, Value>;

/// The bytes of snapshots that the REPL and the viewer keep.
pub const HISTORY: usize = 256 << 20;

pub trait SceneSupplier {
    /// The scene at time 0, with its first report pending.
    fn build(&self, sources: &SourceTexts, params: &ParamValues) -> Result<MotionRuntime, Error>;
    /// The seconds of wall time after which a replay stops short.
    fn longest_replay(&self) -> f64;

    /// Whether the user has asked for everything to stop.
    fn is_interrupted(&self) -> bool {
        false
    }

    /// Is told of problems that the page is shown too.
    fn log(&self, _problems: &[Problem]) {}
}
