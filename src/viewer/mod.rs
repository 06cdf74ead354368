//! The viewer: one page that plays a film, with the run inside it or from a live scene.

pub mod page;
