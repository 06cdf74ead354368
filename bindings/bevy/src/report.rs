//! What comes out of scripts: messages for the game, and lines for its log.

use bevy::prelude::*;
use jounce::{Error, Place, Problem, Report, Value};

/// An event that a script has sent with `emit`.
#[derive(Message, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ScriptEvent {
    /// The name of its type, without the colon.
    pub kind: String,
    /// The map that was sent. A body in it is a name, which [`BodyNames`](crate::BodyNames) looks up.
    pub data: Value,
    /// The [`JounceScene`](crate::JounceScene) that sent it, or `None` if a [`Script`](crate::Script) did.
    pub scene: Option<Entity>,
}

/// An error or a warning in a script, for a game that shows them itself. It has been logged already.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct ScriptProblem {
    /// What is wrong, where, and what to do.
    pub problem: Problem,
    /// As in [`ScriptEvent`].
    pub scene: Option<Entity>,
}

pub(crate) fn publish(world: &mut World, report: &Report, scene: Option<Entity>) {
    for line in report.output().lines() {
        info!(target: "jounce", "{line}");
    }
    for problem in report.warnings().iter().chain(report.errors()) {
        publish_problem(world, problem, scene);
    }
    for event in report.events() {
        world.write_message(ScriptEvent { kind: event.kind.clone(), data: event.data.clone(), scene });
    }
}

pub(crate) fn publish_error(world: &mut World, error: &Error, scene: Option<Entity>) {
    for problem in error.problems() {
        publish_problem(world, problem, scene);
    }
}

fn publish_problem(world: &mut World, problem: &Problem, scene: Option<Entity>) {
    let excerpt = problem.place.as_ref().map(excerpt).unwrap_or_default();
    // Such a hint is for the author of a host, which here is this plugin.
    let is_declined = problem.hint.as_ref().is_some_and(|hint| hint.contains("`HostWorld::"));
    let note = if is_declined {
        "\n  note: bevy_jounce's README lists the components that each word needs"
    } else {
        ""
    };
    if problem.is_warning {
        warn!(target: "jounce", "{problem}{excerpt}{note}");
    } else {
        error!(target: "jounce", "{problem}{excerpt}{note}");
    }
    world.write_message(ScriptProblem { problem: problem.clone(), scene });
}

/// The line of source, with the place underlined.
fn excerpt(place: &Place) -> String {
    const CONTEXT: usize = 60;
    let (before, after) = place.source_text().split_at_checked(place.range().start).unwrap_or_default();
    let printable = |c: char| if c.is_control() { ' ' } else { c };
    let before: Vec<char> = before.chars().rev().take_while(|c| *c != '\n').take(CONTEXT).collect();
    let after: Vec<char> = after.chars().take_while(|c| *c != '\n').take(2 * CONTEXT).collect();
    let line: String = before.iter().rev().chain(&after).copied().map(printable).collect();
    let marks = "^".repeat(place.text().chars().count().min(after.len()).max(1));
    format!("\n{:>5} | {line}\n      | {}{marks}", place.line(), " ".repeat(before.len()))
}
