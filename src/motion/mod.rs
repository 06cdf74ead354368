//! Springs, easings and profiles: pure maths, which any time can be asked of in any order.

mod bezier;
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
