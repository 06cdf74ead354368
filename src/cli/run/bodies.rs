//! Where the bodies are, as a table for people.

use crate::cli::report::{harmless, scene_time};
use crate::lang::wording::counted;
use crate::physics::{BodyId, World};
use crate::runtime::MotionRuntime;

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
    let world = &runtime.physics;
    let mut bodies = World::bodies(world);
    if bodies.is_empty() {
        return String::new();
    }
    bodies.sort_by_key(|body| (world.is_fixed(*body), !world.is_named(*body)));
    let shown = bodies.iter().take(MAX_ROWS).map(|body| row(world, *body));
    let rows: Vec<[String; 6]> = std::iter::once(HEADINGS.map(str::to_owned)).chain(shown).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: [usize; 6] = std::array::from_fn(width);
    let mut table = String::new();
    for row in &rows {
        let padding = |column: usize| " ".repeat(widths[column] - row[column].chars().count());
        let numbers: String =
            (1..row.len()).map(|column| format!("  {}{}", padding(column), row[column])).collect();
        table += format!("{}{}{numbers}", row[0], padding(0)).trim_end();
        table.push('\n');
    }
    if bodies.len() > MAX_ROWS {
        table += &format!("… and {}\n", counted(bodies.len() - MAX_ROWS, "other"));
    }
    table
}

fn row(world: &dyn World, body: BodyId) -> [String; 6] {
    // Adding zero keeps a tiny negative number from showing as -0.000.
    let number = |value: f64| format!("{:.3}", (value * 1e3).round() / 1e3 + 0.0);
    let [x, y, z] = world.position(body).to_array().map(number);
    let [speed, spin] = match world.is_fixed(body) {
        true => ["fixed".to_owned(), String::new()],
        false => {
            [world.velocity(body), world.angular_velocity(body)].map(|velocity| number(velocity.length()))
        }
    };
    [harmless(world.name(body)), x, y, z, speed, spin]
}
