//! The viewer: one page that plays a film, with the run inside it or from a live scene.

mod live;
pub mod page;
pub mod problems;
mod server;

pub use live::{Director, Replay, UserInput, Viewer, serve, step_repeating};
#[cfg(test)]
pub use server::PATHS;
