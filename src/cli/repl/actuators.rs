//! The actuators, as a table for people.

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
        // Adding zero keeps a tiny negative number from showing as -0.000.
        let [command, phase, power, work] = [state.command, state.phase, state.power, state.work]
            .map(|value| format!("{:.3}", (value * 1e3).round() / 1e3 + 0.0));
        rows.push([name, kind, node, command, phase, power, work, harmless(condition(&state))]);
    }
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: [usize; 8] = std::array::from_fn(width);
    let line = |row: &[String; 8]| {
        let cells = row.iter().zip(widths).enumerate().map(|(column, (cell, width))| match column {
            3..=6 => format!("{cell:>width$}"),
            _ => format!("{cell:width$}"),
        });
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    (rows.len() > 1).then(|| rows.iter().map(line).collect::<Vec<_>>().join("\n"))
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
