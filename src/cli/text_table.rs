//! Tables for people to read: the bodies, the actuators, what acted on a body, and where the time went.

use std::ops::RangeInclusive;
use std::time::Duration;

use glam::DVec3;

use super::repl::{abridged, whereabouts};
use super::report::{harmless, scene_time};
use crate::lang::wording::counted;
use crate::runtime::front_end::Spender;
use crate::runtime::{ActuatorState, Body, BodyKind, Influence, MotionRuntime, Value};

const MAX_ROWS: usize = 40;
const BODY_HEADINGS: [&str; 6] = ["body", "x (m)", "y (m)", "z (m)", "speed (m/s)", "spin (rad/s)"];
const ACTUATOR_HEADINGS: [&str; 8] =
    ["actuator", "kind", "node", "command", "phase", "power (W)", "work (J)", "state"];
const INFLUENCE_HEADINGS: [&str; 8] = ["source", "force x (N)", "y", "z", "torque x (Nm)", "y", "z", "from"];
const PROFILE_HEADINGS: [&str; 5] = ["share", "total (ms)", "a step (µs)", "where", "what"];
/// Anything that took less of a profile's time than this is only counted.
const MIN_SHARE: f64 = 0.005;

/// A line for each row. The columns of `numbers` are set to the right.
fn aligned<const N: usize>(rows: &[[String; N]], numbers: RangeInclusive<usize>) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: [usize; N] = std::array::from_fn(width);
    let line = |row: &[String; N]| {
        let cells = row.iter().zip(widths).enumerate().map(|(column, (cell, width))| {
            match numbers.contains(&column) {
                true => format!("{cell:>width$}"),
                false => format!("{cell:width$}"),
            }
        });
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// To three places. Adding zero keeps a tiny negative number from showing as -0.000.
fn rounded(value: f64) -> String {
    format!("{:.3}", (value * 1e3).round() / 1e3 + 0.0)
}

/// What a run shows when it has printed and written nothing else.
pub fn scene_summary(runtime: &MotionRuntime) -> String {
    let time = scene_time(runtime.time());
    match body_table(runtime).as_str() {
        "" => String::new(),
        table => format!("after {time}:\n{table}"),
    }
}

/// Whole lines: a heading and a row for each body, those that can move first. Empty if there are none.
pub fn body_table(runtime: &MotionRuntime) -> String {
    let mut bodies: Vec<Body> = runtime.bodies().collect();
    if bodies.is_empty() {
        return String::new();
    }
    bodies.sort_by_key(|body| (body.kind() == BodyKind::Fixed, !body.is_named()));
    let shown = bodies.iter().take(MAX_ROWS).copied().map(body_row);
    let rows: Vec<[String; 6]> = std::iter::once(BODY_HEADINGS.map(str::to_owned)).chain(shown).collect();
    let mut table = aligned(&rows, 1..=5) + "\n";
    if bodies.len() > MAX_ROWS {
        table += &format!("… and {}\n", counted(bodies.len() - MAX_ROWS, "other"));
    }
    table
}

fn body_row(body: Body) -> [String; 6] {
    let [x, y, z] = body.pose().position.map(rounded);
    let [speed, spin] = match body.kind() {
        BodyKind::Fixed => ["fixed".to_owned(), String::new()],
        _ => {
            [body.velocity(), body.angular_velocity()].map(|velocity| rounded(DVec3::from(velocity).length()))
        }
    };
    [harmless(body.name()), x, y, z, speed, spin]
}

/// A heading and a row for each, or `None` if there are none.
pub fn actuator_table(runtime: &MotionRuntime) -> Option<String> {
    let mut rows = vec![ACTUATOR_HEADINGS.map(str::to_owned)];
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

/// A heading, a row for each source and their sum, or `None` if nothing acted.
pub fn influence_table(body: Body) -> Option<String> {
    let (influences, mut rows) = (body.influences(), vec![INFLUENCE_HEADINGS.map(str::to_owned)]);
    rows.extend(
        influences.iter().map(|each| influence_row(each.source, each.force, each.torque, origin(each))),
    );
    let sum =
        |part: fn(&Influence) -> [f64; 3]| influences.iter().map(part).map(DVec3::from).sum::<DVec3>().into();
    rows.push(influence_row("total", sum(|each| each.force), sum(|each| each.torque), String::new()));
    (!influences.is_empty()).then(|| aligned(&rows, 1..=6))
}

fn influence_row(source: &str, force: [f64; 3], torque: [f64; 3], origin: String) -> [String; 8] {
    let ([fx, fy, fz], [tx, ty, tz]) = (force.map(rounded), torque.map(rounded));
    [source.to_owned(), fx, fy, fz, tx, ty, tz, harmless(&origin)]
}

/// A name, or an action's text with its file and line. What was typed is known by its text alone.
fn origin(influence: &Influence) -> String {
    match (&influence.label, &influence.place) {
        (None, Some(place)) => abridged(place.text(), 40) + &whereabouts(place),
        (label, _) => label.clone().unwrap_or_default(),
    }
}

/// Ends the profile. Gives whole lines: a heading, a row for each costly form and stage, and their sum.
pub fn profile_table(runtime: &mut MotionRuntime) -> String {
    let (times, steps) = (runtime.finish_profile(), runtime.step_count());
    let total: Duration = times.iter().map(|(_, time)| *time).sum();
    let share = |time: Duration| if total.is_zero() { 0.0 } else { time.div_duration_f64(total) };
    let row = |time: Duration, place: String, what: String| {
        let each =
            if steps == 0 { "-".into() } else { format!("{:.1}", time.as_secs_f64() * 1e6 / steps as f64) };
        [
            format!("{:.1} %", 100.0 * share(time)),
            format!("{:.1}", time.as_secs_f64() * 1e3),
            each,
            place,
            what,
        ]
    };
    let is_shown = |(spender, time): &(Spender, Duration)| {
        share(*time) >= MIN_SHARE || matches!(spender, Spender::Stage("physics"))
    };
    let (shown, others): (Vec<_>, Vec<_>) = times.into_iter().partition(is_shown);
    let mut rows = vec![PROFILE_HEADINGS.map(str::to_owned)];
    rows.extend(shown.iter().map(|(spender, time)| match spender {
        Spender::Stage(name) => row(*time, String::new(), (*name).to_owned()),
        Spender::Form(place) => {
            let file = harmless(place.file().rsplit(['/', '\\']).next().unwrap_or_default());
            row(
                *time,
                format!("{file}:{}:{}", place.line(), place.column()),
                harmless(&abridged(place.text(), 48)),
            )
        }
    }));
    if !others.is_empty() {
        rows.push(row(
            others.iter().map(|(_, time)| *time).sum(),
            String::new(),
            counted(others.len(), "other"),
        ));
    }
    rows.push(row(total, String::new(), format!("in all, over {}", counted(steps as usize, "step"))));
    aligned(&rows, 0..=2) + "\n"
}
