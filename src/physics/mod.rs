//! Bodies, joints, loads and queries. This is the only user of Rapier, and it knows nothing of scripts.

mod body;
mod flows;
mod fracture;
mod growth;
mod hull;
mod id;
mod invalid;
mod joint;
mod ledger;
mod load;
mod mass;
mod media;
mod mesh;
mod rapier;
mod report;
mod set_point;
mod shape;
mod soft;
mod space;
mod table;
#[cfg(test)]
mod testing;
mod world;

pub use body::{BodyKind, BodySettings, Heft, Look, Placement};
pub use flows::{Flow, Spot};
pub use fracture::{MOST_PIECES, fracture_work};
pub use growth::{growth, push_sparingly};
pub use id::{BodyId, JointId, PointId, SoftId, ZoneId};
pub use invalid::{FARTHEST, FASTEST, Invalid, Problem, place as check_place};
pub use joint::{Freedom, JointKind, JointLoad, JointSettings, JointSpring, Socket};
pub use ledger::{Applied, Ledger, Manner};
pub use load::{Approach, Axis, Effort, LARGEST, Load, Shaft, ShaftRef, Wrench, fits};
pub use media::{AIR_DENSITY, Extent, Fluid, Medium};
pub use mesh::Mesh;
pub use rapier::{Agent, Mold};
pub use rapier::{Crossing, Hit, Sieve};
pub use rapier::{Gait, Grip, Pull, RapierWorld, Seat, rotation_by, turn_of};
pub use rapier3d::VERSION as ENGINE_VERSION;
pub use report::{Break, Contact, StepReport, Strain};
pub use set_point::SetPoint;
pub use shape::{Geometry, Shape};
pub use soft::{Part, SoftForm, SoftSettings};
pub use space::{LONGEST, Space, facing};
pub use table::{Key, Table};
pub use world::{Unsupported, World};
