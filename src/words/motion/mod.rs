//! Springs, easings and profiles, as values that a script can call like functions of one number.
//!
//! The mathematics is in the crate's `motion` module. These words only convert arguments, and wrap the results as
//! opaque objects on the heap.

pub mod easings;
pub mod profiles;
pub mod springs;
