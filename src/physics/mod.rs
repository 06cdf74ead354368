//! Rigid and soft bodies, joints, loads, fluids and spatial queries. The files here are descriptions in plain
//! numbers, geometry in `f64`, and the [`World`] trait through which scripts load and sense bodies. [`rapier`] is
//! Jounce's own implementation of that trait; start at its `step` to follow a simulation step. This is the only user
//! of Rapier, and it knows nothing of scripts.

mod active_world;
mod body;
mod camera;
mod control;
mod coupling;
mod decomposition;
mod drive_law;
mod flows;
mod fracture;
mod gjk;
mod hull;
mod id;
mod invalid;
mod joint;
mod ledger;
mod link_filter;
mod load;
mod mass;
mod media;
mod mesh;
mod plane;
mod pose_spring;
mod rapier;
mod regions;
mod report;
mod scene_plane;
mod screw;
mod set_point;
mod shape;
mod soft;
mod space;
mod table;
#[cfg(test)]
mod testing;
mod world;

pub use active_world::ActiveWorld;
pub use body::{Appearance, BodyKind, BodySettings, MassSpec, Placement};
pub use camera::{CameraSettings, TrackedPoint, view_rotation};
pub use control::{BodyControl, BodyRequest, Look, PosePart};
pub use coupling::{CoupledSum, CouplingLaw, CouplingSettings, RopePoint};
pub use drive_law::{DriveLaw, EffortLog};
pub use flows::{FieldSample, Flow};
pub use fracture::{MAX_PIECES, fracture_work};
pub use hull::Hull;
pub use id::{BodyId, CouplingId, JointId, PointId, SoftId, ZoneId};
pub use invalid::{InvalidField, MAX_DISTANCE, MAX_SPEED, Violation, place as check_place};
pub use joint::{BallLimits, FreeAxes, JointDof, JointKind, JointLoad, JointSettings, JointSpring};
pub use ledger::{Applied, Ledger, LoadKind};
pub use link_filter::{ContactMask, FrictionRule, LinkFilter};
pub use load::{Approach, Axis, Effort, Load, MAX_LOAD, Shaft, ShaftRef, Timing, Wrench, fits};
pub use mass::{MassProperties, outer};
pub use media::{AIR_DENSITY, Extent, Fluid, Medium};
pub use mesh::{AlphaMode, Mesh, Primitive, TextureWrap, Vertices};
pub use mesh::{Companions, MeshError, MeshFile, MeshOptions, UpAxis};
#[cfg(feature = "export")]
pub use mesh::{Image, Texture};
pub use pose_spring::{AngularState, LinearState, PoseSpring, StillPin};
pub use rapier::{ClimbLimits, JointFrames, RapierWorld, ShaftOverride, rotation_by, turn_of};
pub use rapier::{DeclaredCamera, ParticleTemplate, RopeFrames, WorldCause};
pub use rapier::{JointValue, PoseError, Reach, ReachError};
pub use rapier::{Occupant, QueryFilter, QueryHit, ZoneCrossing};
pub use rapier3d::VERSION as ENGINE_VERSION;
pub use report::{Break, Conflict, Contact, PairOverflow, StepReport};
pub use scene_plane::ScenePlane;
pub use screw::Screw;
pub use set_point::SetPoint;
pub use shape::{Geometry, Material, Role, Shape};
pub use soft::{SoftForm, SoftPart, SoftSettings};
pub use space::{MAX_QUERY_LENGTH, Space, orient_normal};
pub use table::{Key, SlotTable, growth, push_sparingly};
pub use world::{BodyState, Unsupported, World, hash_numbers};
