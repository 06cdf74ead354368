//! The actuators, as a table for people.

use super::table::{aligned, rounded};
use crate::actuators::Kind;
use crate::cli::report::harmless;
use crate::runtime::{ActuatorState, MotionRuntime};

const HEADINGS: [&str; 8] =
    ["actuator", "kind", "node", "command", "phase", "power (W)", "work (J)", "state"];

/// A heading and a row for each, or `None` if there are none.
pub fn table(runtime: &MotionRuntime) -> Option<String> {
    let mut rows = vec![HEADINGS.map(str::to_owned)];
    for definition in runtime.scene.actuators.definitions() {
        let state = runtime.actuator_state(&definition.name)?;
        let [name, kind, node] =
            [&definition.name, kind_name(&definition.kind), &definition.node].map(harmless);
        let [command, phase, power, work] =
            [state.command, state.phase, state.power, state.work].map(rounded);
        rows.push([name, kind, node, command, phase, power, work, harmless(condition(&state))]);
    }
    (rows.len() > 1).then(|| aligned(&rows, 3..=6))
}

fn kind_name(kind: &Kind) -> &str {
    match kind {
        Kind::Force(_) => "force",
        Kind::Impulse(_) => "impulse",
        Kind::Torque(_) => "torque",
        Kind::Motor(_) => "motor",
        Kind::Spin(_) => "spin",
        Kind::Blade(_) => "blade",
        Kind::Host(kind) => &kind.name,
    }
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
