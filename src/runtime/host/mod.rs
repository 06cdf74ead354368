//! What a program that embeds Jounce sees: values, its own words, its own world, and frames.

mod adapter;
mod lending;
mod roster;
mod world;

pub use lending::Hosted;
pub use world::HostWorld;
