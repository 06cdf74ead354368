//! What the load-time check knows of the world: its events, its hits, and the names that scripts give to things.

pub mod events;
pub mod habits;
pub mod labels;
pub mod results;
