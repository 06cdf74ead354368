//! Jounce's own world, and the only user of Rapier's pipeline.
//!
//! Parry and Rapier generate contacts, answer queries, slide characters and simulate soft bodies. Rigid bodies are
//! integrated by [`step`], in double precision, since each island needs inner steps of its own and joints that
//! converge. [`contacts`] has the broad phase and the narrow phase, and [`joints`] the constraints' equations.

mod bodies;
mod cameras;
mod character;
mod contacts;
mod control;
mod fluids;
mod interface;
mod joints;
mod kinematics;
mod memory_estimate;
mod queries;
mod render_data;
mod soft;
mod step;
#[cfg(test)]
mod tests;
mod workarounds;

use glam::DVec3;
use serde::{Deserialize, Serialize};

pub use self::bodies::force_attribution::WorldCause;
pub use self::bodies::particles::ParticleTemplate;
pub use self::bodies::remaking::JointFrames;
pub use self::bodies::rigid::{rotation_by, turn_of};
pub use self::cameras::DeclaredCamera;
pub use self::character::ClimbLimits;
pub use self::joints::ropes::RopeFrames;
pub use self::joints::shaft_overrides::ShaftOverride;
pub use self::kinematics::posing::{JointValue, PoseError};
pub use self::kinematics::reach::{Reach, ReachError};
pub use self::queries::zones::{Occupant, ZoneCrossing};
pub use self::queries::{QueryFilter, QueryHit};

use self::bodies::BodyRecord;
use self::bodies::force_attribution::StepTrace;
use self::bodies::placing::Teleports;
use self::bodies::points::NamedPoint;
use self::bodies::pose_targets::PoseTargets;
use self::bodies::state::BodyState;
use self::cameras::Cameras;
use self::character::Characters;
use self::contacts::Pairs;
use self::contacts::broad_phase::BroadPhase;
use self::contacts::layers::Layers;
use self::contacts::touches::TouchingPairs;
use self::fluids::FluidForces;
use self::joints::JointRecord;
use self::joints::couplings::Couplings;
use self::joints::drives::Drives;
use self::kinematics::reach::Reaches;
use self::queries::zones::ZoneSet;
use self::soft::SoftBodies;
use self::step::Scratch;
use super::flows::Flows;
use super::invalid::{self, InvalidField};
use super::media::Media;
use super::table::SlotTable;
use super::{BodyId, JointId, Placement, ScenePlane};

/// Bodies and joints, and all that acts on them. A clone goes on bit for bit as the original does.
#[derive(Clone, Serialize, Deserialize)]
pub struct RapierWorld {
    bodies: SlotTable<BodyRecord>,
    /// What each step reads and writes of a body, by its index.
    states: Vec<BodyState>,
    joints: SlotTable<JointRecord>,
    couplings: Couplings,
    drives: Drives,
    reaches: Reaches,
    broad_phase: BroadPhase,
    pairs: Pairs,
    touches: TouchingPairs,
    softs: SoftBodies,
    points: SlotTable<NamedPoint>,
    zones: ZoneSet,
    media: Media,
    fluid_forces: FluidForces,
    pub flows: Flows,
    pose_targets: PoseTargets,
    moves: Teleports,
    characters: Characters,
    cameras: Cameras,
    traces: StepTrace,
    layers: Layers,

    gravity: DVec3,
    plane: Option<ScenePlane>,
    /// The minimum number of inner steps in a step.
    substeps: u32,
    /// The length of the last step.
    dt: f64,
    steps: u64,
    /// Counts the island searches. Each marks what it has visited with its number.
    searches: u64,

    /// The bodies that are not sleeping. Like the lists below, it may hold removed ones.
    awake: Vec<BodyId>,
    /// The bodies that are loaded in the coming step.
    loaded: Vec<BodyId>,
    /// The bodies that were loaded in the last step.
    were_loaded: Vec<BodyId>,
    /// The bodies made or moved since the last step, whose contacts have yet to be found.
    placed: Vec<BodyId>,
    /// The bodies frozen since the last step, which the next reports.
    runaways: Vec<BodyId>,
    /// The particles that still pass through what they were emitted into.
    passing: Vec<BodyId>,
    conflict_reported: bool,
    #[serde(skip)]
    scratch: Scratch,
}

impl Default for RapierWorld {
    fn default() -> Self {
        Self {
            bodies: SlotTable::default(),
            states: Vec::new(),
            joints: SlotTable::default(),
            couplings: Couplings::default(),
            drives: Drives::default(),
            reaches: Reaches::default(),
            broad_phase: BroadPhase::default(),
            pairs: Pairs::default(),
            touches: TouchingPairs::default(),
            softs: SoftBodies::default(),
            points: SlotTable::default(),
            zones: ZoneSet::default(),
            media: Media::default(),
            fluid_forces: FluidForces::default(),
            flows: Flows::default(),
            pose_targets: PoseTargets::new(),
            moves: Teleports::default(),
            characters: Characters::new(),
            cameras: Cameras::default(),
            traces: StepTrace::default(),
            layers: Layers::default(),
            gravity: Self::GRAVITY,
            plane: None,
            substeps: Self::SUBSTEPS,
            dt: 1.0 / 120.0,
            steps: 0,
            searches: 0,
            awake: Vec::new(),
            loaded: Vec::new(),
            were_loaded: Vec::new(),
            placed: Vec::new(),
            runaways: Vec::new(),
            passing: Vec::new(),
            conflict_reported: false,
            scratch: Scratch::default(),
        }
    }
}

impl RapierWorld {
    pub const GRAVITY: DVec3 = DVec3::new(0.0, -9.81, 0.0);
    pub const SUBSTEPS: u32 = 1;
    pub const MAX_SUBSTEPS: u32 = 1024;

    pub fn set_gravity(&mut self, gravity: DVec3) -> Result<(), InvalidField> {
        invalid::vector("gravity", gravity)?;
        if gravity != self.gravity {
            self.gravity = gravity;
            self.wake_all();
        }
        Ok(())
    }

    pub fn gravity(&self) -> DVec3 {
        self.gravity
    }

    pub fn plane(&self) -> Option<ScenePlane> {
        self.plane
    }

    /// The plane that holds a body. None holds a camera.
    #[inline]
    fn plane_of(&self, body: BodyId) -> Option<ScenePlane> {
        self.plane.filter(|_| !self.is_camera(body))
    }

    /// Keeps everything in two dimensions from now on, each thing at the depth that it has.
    pub fn set_plane(&mut self, plane: Option<ScenePlane>) {
        if plane != self.plane {
            let bodies: Vec<BodyId> = self.bodies.keys().into_iter().map(BodyId::from_key).collect();
            bodies.iter().for_each(|&body| self.keep_load_settings(body));
            self.plane = plane;
            self.softs.wake_all();
            for body in bodies {
                self.apply_settings(body);
                self.apply_placement(body, Placement::default());
            }
        }
    }

    pub fn set_substeps(&mut self, substeps: u32) -> Result<(), InvalidField> {
        invalid::positive("substeps", substeps.into(), 1.0, Self::MAX_SUBSTEPS.into())?;
        if substeps != self.substeps {
            self.substeps = substeps;
            self.wake_all();
        }
        Ok(())
    }

    fn wake_all(&mut self) {
        self.softs.wake_all();
        for key in self.bodies.keys() {
            self.wake(BodyId::from_key(key));
        }
    }

    fn state(&self, body: BodyId) -> &BodyState {
        &self.states[body.index as usize]
    }

    fn state_mut(&mut self, body: BodyId) -> &mut BodyState {
        &mut self.states[body.index as usize]
    }

    fn body(&self, body: BodyId) -> &BodyRecord {
        &self.bodies.get(body.key()).expect("callers check that a body exists").item
    }

    fn body_mut(&mut self, body: BodyId) -> &mut BodyRecord {
        &mut self.bodies.get_mut(body.key()).expect("callers check that a body exists").item
    }

    fn joint(&self, joint: JointId) -> &JointRecord {
        &self.joints.get(joint.key()).expect("callers check that a joint exists").item
    }

    fn joint_mut(&mut self, joint: JointId) -> &mut JointRecord {
        &mut self.joints.get_mut(joint.key()).expect("callers check that a joint exists").item
    }
}
