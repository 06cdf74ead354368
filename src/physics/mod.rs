//! Bodies, joints, loads and queries. This is the only user of Rapier, and it knows nothing of scripts.

mod id;
mod load;
mod report;
mod world;

pub use id::{BodyId, JointId};
pub use load::{Approach, Axis, LARGEST, Load, Shaft, ShaftRef, fits};
pub use report::{Break, Contact, StepReport, Strain};
pub use world::{Unsupported, World};

/// Jounce's own world: `Clone`, `Default`, a [`World`], with `set_gravity(DVec3)` and `set_substeps(u32)`.
pub struct RapierWorld;
