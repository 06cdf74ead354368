//! The viewer: one page that plays a film, with the run inside it or from a live scene.

mod live;
pub mod page;
mod server;

pub use live::{Director, Hands, Reel, Viewer, serve};
#[cfg(test)]
pub use server::PATHS;
