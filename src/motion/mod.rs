//! Springs, easings and profiles: the mathematics of motion. A [`Spring`] is a damped oscillator, an [`Easing`]
//! shapes a move of fixed duration, and a [`Profile`] is a strength over time or angle. All are in closed form and
//! keep no state, so they can be evaluated at any time, in any order.

mod curve;
mod easing;
mod error;
mod profile;
mod settling;
mod spring;
#[cfg(test)]
mod tests;
mod wave;

pub use curve::Interpolation;
pub use easing::Easing;
pub(crate) use easing::Jump;
pub use error::ParameterError;
pub use profile::Profile;
pub use spring::{Spring, SpringState};
pub use wave::Wave;

fn name_in<T: PartialEq>(names: &[(&'static str, T)], meaning: T) -> &'static str {
    names.iter().find(|(_, named)| *named == meaning).map_or("", |(name, _)| name)
}
