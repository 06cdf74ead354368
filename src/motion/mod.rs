//! Springs, easings and profiles: pure maths, which any time can be asked of in any order.

mod bezier;
mod curve;
mod easing;
mod error;
mod profile;
mod settling;
mod spring;
mod wave;

pub use curve::Interpolation;
pub use easing::Easing;
pub use error::ParameterError;
pub use profile::Profile;
pub use spring::{Spring, SpringState};
pub use wave::Wave;
