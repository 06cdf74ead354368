//! What is measured of Jounce alone.

pub mod pauses;
pub mod scaling;
pub mod start;
pub mod threads;
pub mod whole_step;
pub mod with_sleepers;
