//! Bodies, joints, loads and queries. This is the only user of Rapier, and it knows nothing of scripts.

mod world;

pub use world::{BodyId, Contact, Load, Shaft, StepReport, World};
