//! The actuators, as a table for people.

use crate::cli::report::harmless;
use crate::cli::text_table::{aligned, rounded};
use crate::runtime::{ActuatorState, MotionRuntime, Value};

const HEADINGS: [&str; 8] =
    ["actuator", "kind", "node", "command", "phase", "power (W)", "work (J)", "state"];

/// A heading and a row for each, or `None` if there are none.
pub fn table(runtime: &MotionRuntime) -> Option<String> {
    let mut rows = vec![HEADINGS.map(str::to_owned)];
    for name in runtime.actuators() {
        let (state, definition) = (runtime.actuator_state(name)?, runtime.actuator_definition(name)?);
        let [name, kind, node] = ["name", "kind", "node"].map(|field| match definition.get(field) {
            Some(Value::String(text) | Value::Keyword(text)) => harmless(text),
            _ => String::new(),
        });
        let [command, phase, power, work] =
            [state.command, state.phase, state.power, state.work].map(rounded);
        rows.push([name, kind, node, command, phase, power, work, harmless(condition(&state))]);
    }
    (rows.len() > 1).then(|| aligned(&rows, 3..=6))
}

fn condition(state: &ActuatorState) -> &str {
    match state {
        ActuatorState { error: Some(error), .. } => error,
        ActuatorState { on: false, .. } => "off",
        ActuatorState { stalled: true, .. } => "stalled",
        ActuatorState { done: true, .. } => "done",
        _ => "on",
    }
}
