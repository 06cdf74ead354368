//! What is measured of Jounce alone.

pub mod cores;
pub mod orbit_step;
pub mod pauses;
pub mod scaling;
pub mod start;
pub mod whole_step;
pub mod with_sleepers;

/// Says so, if the binary that a section would time has not been built.
fn lacks_binary(section: &str, jounce: &std::path::Path) -> bool {
    if !jounce.exists() {
        println!("{section}: not measured, for lack of {}: run `cargo build --release`", jounce.display());
    }
    !jounce.exists()
}
