//! `jounce run`.

mod bodies;

pub use bodies::body_table;
