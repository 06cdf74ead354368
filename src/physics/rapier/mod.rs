//! Jounce's own world.
//!
//! Rapier and Parry find contacts, answer queries, slide characters and simulate soft bodies. Rigid bodies are moved
//! by [`step`], in double precision, since each island needs inner steps of its own and joints that converge.

mod bodies;
mod character;
mod contacts;
mod fluids;
mod interface;
mod joints;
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
pub use self::bodies::pose_targets::PoseSpring;
pub use self::bodies::remaking::JointFrames;
pub use self::bodies::rigid::{rotation_by, turn_of};
pub use self::character::ClimbLimits;
pub use self::joints::shaft_overrides::ShaftOverride;
pub use self::queries::zones::Crossing;
pub use self::queries::{Hit, QueryFilter};

use self::bodies::Body;
use self::bodies::force_attribution::Traces;
use self::bodies::placing::Moves;
use self::bodies::points::Point;
use self::bodies::pose_targets::PoseTargets;
use self::bodies::state::BodyState;
use self::character::Characters;
use self::contacts::Pairs;
use self::contacts::broad_phase::BroadPhase;
use self::contacts::layers::Layers;
use self::contacts::touches::Touches;
use self::fluids::FluidForces;
use self::joints::Joint;
use self::joints::drives::Drives;
use self::queries::zones::Zones;
use self::soft::Softs;
use self::step::Scratch;
use super::flows::Flows;
use super::invalid::{self, InvalidField};
use super::media::Media;
use super::table::SlotTable;
use super::{BodyId, JointId};

/// Bodies and joints, and all that acts on them. A clone goes on bit for bit as the original does.
#[derive(Clone, Serialize, Deserialize)]
pub struct RapierWorld {
    bodies: SlotTable<Body>,
    /// What each step reads and writes of a body, by its index.
    states: Vec<BodyState>,
    joints: SlotTable<Joint>,
    drives: Drives,
    broad_phase: BroadPhase,
    pairs: Pairs,
    touches: Touches,
    softs: Softs,
    points: SlotTable<Point>,
    zones: Zones,
    media: Media,
    fluid_forces: FluidForces,
    pub flows: Flows,
    pose_targets: PoseTargets,
    moves: Moves,
    characters: Characters,
    traces: Traces,
    layers: Layers,

    gravity: DVec3,
    /// The least number of inner steps in a step.
    substeps: u32,
    /// The length of the last step.
    dt: f64,
    steps: u64,
    /// Counts the searches for islands, each of which marks what it has come by with its number.
    searches: u64,

    /// The bodies that may move in the coming step. Like the lists below, it may hold removed ones.
    awake: Vec<BodyId>,
    /// The bodies that bear a load in the coming step.
    loaded: Vec<BodyId>,
    /// The bodies that bore a load in the last step.
    were_loaded: Vec<BodyId>,
    /// The bodies made or moved since the last step, whose contacts have yet to be found.
    placed: Vec<BodyId>,
    /// The bodies frozen since the last step, which the next reports.
    runaways: Vec<BodyId>,
    /// The particles that still pass through something.
    newborn: Vec<BodyId>,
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
            drives: Drives::default(),
            broad_phase: BroadPhase::default(),
            pairs: Pairs::default(),
            touches: Touches::default(),
            softs: Softs::default(),
            points: SlotTable::default(),
            zones: Zones::default(),
            media: Media::default(),
            fluid_forces: FluidForces::default(),
            flows: Flows::default(),
            pose_targets: PoseTargets::new(),
            moves: Moves::default(),
            characters: Characters::new(),
            traces: Traces::default(),
            layers: Layers::default(),
            gravity: Self::GRAVITY,
            substeps: Self::SUBSTEPS,
            dt: 1.0 / 120.0,
            steps: 0,
            searches: 0,
            awake: Vec::new(),
            loaded: Vec::new(),
            were_loaded: Vec::new(),
            placed: Vec::new(),
            runaways: Vec::new(),
            newborn: Vec::new(),
            conflict_reported: false,
            scratch: Scratch::default(),
        }
    }
}

impl RapierWorld {
    /// Unless a scene says otherwise.
    pub const GRAVITY: DVec3 = DVec3::new(0.0, -9.81, 0.0);
    pub const SUBSTEPS: u32 = 1;
    /// The most substeps that can be asked for.
    pub const MAX_SUBSTEPS: u32 = 1024;

    pub fn set_gravity(&mut self, gravity: DVec3) -> Result<(), InvalidField> {
        invalid::vector("gravity", gravity)?;
        if gravity != self.gravity {
            self.gravity = gravity;
            self.wake_all();
        }
        Ok(())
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

    fn body(&self, body: BodyId) -> &Body {
        &self.bodies.get(body.key()).expect("callers check that a body exists").item
    }

    fn body_mut(&mut self, body: BodyId) -> &mut Body {
        &mut self.bodies.get_mut(body.key()).expect("callers check that a body exists").item
    }

    fn joint(&self, joint: JointId) -> &Joint {
        &self.joints.get(joint.key()).expect("callers check that a joint exists").item
    }

    fn joint_mut(&mut self, joint: JointId) -> &mut Joint {
        &mut self.joints.get_mut(joint.key()).expect("callers check that a joint exists").item
    }
}
