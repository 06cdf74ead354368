//! What acted on a body, as a table for people.

use glam::DVec3;

use super::console::abridged;
use super::programs::whereabouts;
use crate::cli::report::harmless;
use crate::cli::text_table::{aligned, rounded};
use crate::runtime::{Body, Influence};

const HEADINGS: [&str; 8] = ["source", "force x (N)", "y", "z", "torque x (Nm)", "y", "z", "from"];

/// A heading, a row for each source and their sum, or `None` if nothing acted.
pub fn table(body: Body) -> Option<String> {
    let (influences, mut rows) = (body.influences(), vec![HEADINGS.map(str::to_owned)]);
    rows.extend(influences.iter().map(|each| row(each.source, each.force, each.torque, giver(each))));
    let sum =
        |part: fn(&Influence) -> [f64; 3]| influences.iter().map(part).map(DVec3::from).sum::<DVec3>().into();
    rows.push(row("total", sum(|each| each.force), sum(|each| each.torque), String::new()));
    (!influences.is_empty()).then(|| aligned(&rows, 1..=6))
}

fn row(source: &str, force: [f64; 3], torque: [f64; 3], giver: String) -> [String; 8] {
    let ([fx, fy, fz], [tx, ty, tz]) = (force.map(rounded), torque.map(rounded));
    [source.to_owned(), fx, fy, fz, tx, ty, tz, harmless(&giver)]
}

/// A name, or an action's text with its file and line. What was typed is known by its text alone.
fn giver(influence: &Influence) -> String {
    match (&influence.label, &influence.place) {
        (None, Some(place)) => abridged(place.text(), 40) + &whereabouts(place),
        (label, _) => label.clone().unwrap_or_default(),
    }
}
