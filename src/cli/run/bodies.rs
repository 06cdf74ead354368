//! Where the bodies are, as a table for people.

use glam::DVec3;

use crate::cli::report::{harmless, scene_time};
use crate::cli::text_table::{aligned, rounded};
use crate::lang::wording::counted;
use crate::runtime::{Body, BodyKind, MotionRuntime};

const MAX_ROWS: usize = 40;
const HEADINGS: [&str; 6] = ["body", "x (m)", "y (m)", "z (m)", "speed (m/s)", "spin (rad/s)"];

/// What a run shows when it has printed and written nothing else.
pub fn summary(runtime: &MotionRuntime) -> String {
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
    let shown = bodies.iter().take(MAX_ROWS).copied().map(row);
    let rows: Vec<[String; 6]> = std::iter::once(HEADINGS.map(str::to_owned)).chain(shown).collect();
    let mut table = aligned(&rows, 1..=5) + "\n";
    if bodies.len() > MAX_ROWS {
        table += &format!("… and {}\n", counted(bodies.len() - MAX_ROWS, "other"));
    }
    table
}

fn row(body: Body) -> [String; 6] {
    let [x, y, z] = body.pose().position.map(rounded);
    let [speed, spin] = match body.kind() {
        BodyKind::Fixed => ["fixed".to_owned(), String::new()],
        _ => {
            [body.velocity(), body.angular_velocity()].map(|velocity| rounded(DVec3::from(velocity).length()))
        }
    };
    [harmless(body.name()), x, y, z, speed, spin]
}
