//! What acted on a body, as a table for people.

use glam::DVec3;

use super::console::abridged;
use super::session::PROMPT;
use super::table::{aligned, rounded};
use crate::cli::report::harmless;
use crate::physics::BodyId;
use crate::runtime::MotionRuntime;
use crate::scene::Influence;

const HEADINGS: [&str; 8] = ["source", "force x (N)", "y", "z", "torque x (Nm)", "y", "z", "from"];

/// A heading, a row for each source and their sum, or `None` if nothing acted.
pub fn table(runtime: &MotionRuntime, body: BodyId) -> Option<String> {
    let influences =
        runtime.scene.ledgers.on(&runtime.scene.actions, &runtime.physics, Some(&runtime.physics), body);
    let mut rows = vec![HEADINGS.map(str::to_owned)];
    rows.extend(
        influences
            .iter()
            .map(|each| row(each.source.keyword(), each.force, each.torque, giver(runtime, each))),
    );
    let sum = |part: fn(&Influence) -> DVec3| influences.iter().map(part).sum();
    rows.push(row("total", sum(|each| each.force), sum(|each| each.torque), String::new()));
    (!influences.is_empty()).then(|| aligned(&rows, 1..=6))
}

fn row(source: &str, force: DVec3, torque: DVec3, giver: String) -> [String; 8] {
    let ([fx, fy, fz], [tx, ty, tz]) = (force.to_array().map(rounded), torque.to_array().map(rounded));
    [source.to_owned(), fx, fy, fz, tx, ty, tz, harmless(&giver)]
}

/// A name, or an action's text with its file and line. What was typed is known by its text alone.
fn giver(runtime: &MotionRuntime, influence: &Influence) -> String {
    let library = &runtime.library;
    let Some((span, source)) =
        influence.span.and_then(|span| Some((span, library.code.source(span.source)?)))
    else {
        return influence.label.as_deref().unwrap_or_default().to_owned();
    };
    let text = abridged(library.text(span), 40);
    match &*source.name {
        PROMPT => text,
        file => format!("{text} at {file}:{}", source.line_and_column(span.range().start).0),
    }
}
