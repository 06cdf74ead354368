//! Jounce's own world: Rapier, with its traps kept from the user.

mod attitudes;
mod balance;
mod blades;
mod bodies;
mod carriers;
mod casts;
mod characters;
mod contact_points;
mod contacts;
mod drives;
mod engine;
mod feet;
mod filter;
mod footing;
mod footprint;
mod fragments;
mod groups;
mod guides;
mod interface;
mod joint_load;
mod joint_step;
mod joints;
mod linkage;
mod locks;
mod mechanism;
mod media;
mod motion;
mod overlap;
mod particles;
mod points;
mod queries;
mod rebounds;
mod remaking;
mod rolling;
mod scenery;
mod seams;
mod shoves;
mod sight;
mod soft;
mod space;
mod spins;
mod step;
mod substeps;
mod supports;
mod surplus;
mod surroundings;
mod swept_box;
mod swimming;
mod swings;
#[cfg(test)]
mod tests;
mod workarounds;
mod zones;

use glam::DVec3;
use serde::{Deserialize, Serialize};

pub use self::balance::Agent;
pub use self::characters::Gait;
pub use self::guides::Pull;
pub use self::motion::{rotation_by, turn_of};
pub use self::particles::Mold;
pub use self::queries::{Hit, Sieve};
pub use self::remaking::Seat;
pub use self::zones::Crossing;

use self::bodies::Body;
use self::characters::Characters;
use self::contacts::Touches;
use self::drives::Drives;
use self::engine::Engine;
use self::guides::Guides;
use self::joints::Joint;
use self::motion::Motion;
use self::points::Point;
use self::soft::Softs;
pub use self::spins::Grip;
use self::swimming::Swimming;
use super::flows::Flows;
use super::invalid::{self, Invalid};
use super::media::Media;
use super::table::Table;
use super::{BodyId, JointId};

/// Bodies and joints, simulated by Rapier. A clone goes on bit for bit as the original does.
#[derive(Clone, Serialize, Deserialize)]
pub struct RapierWorld {
    engine: Engine,
    bodies: Table<Body>,
    /// What each step reads and writes of a body, by its index.
    motions: Vec<Motion>,
    joints: Table<Joint>,
    softs: Softs,
    points: Table<Point>,
    zones: zones::Zones,
    media: Media,
    swimming: Swimming,
    /// The names of layers, by their bit in a collision group.
    layers: Vec<String>,
    touches: Touches,
    drives: Drives,
    guides: Guides,
    characters: Characters,
    traces: balance::Traces,
    pub flows: Flows,
    gravity: DVec3,
    substeps: u32,
    /// The length of the last step.
    dt: f64,
    steps: u64,
    /// The bodies that may move in the coming step. Like the lists below, it may hold removed ones.
    awake: Vec<BodyId>,
    /// The bodies that bear a load in the coming step.
    loaded: Vec<BodyId>,
    /// The bodies that bore a load in the last step.
    were_loaded: Vec<BodyId>,
    /// The bodies made or moved since the last step, whose contacts Rapier has yet to find.
    placed: Vec<BodyId>,
    /// The bodies frozen since the last step, which the next reports.
    runaways: Vec<BodyId>,
    /// The particles that still pass through something.
    newborn: Vec<BodyId>,
    /// Whether joints or masses have changed since the mechanisms were last weighed.
    mechanisms_changed: bool,
    /// Whether a body has been removed since the last step.
    has_lost_bodies: bool,
    strain_reported: bool,
    /// Kept between steps only for its capacity.
    stack: Vec<BodyId>,
}

impl Default for RapierWorld {
    fn default() -> Self {
        Self {
            engine: Engine::default(),
            bodies: Table::default(),
            motions: Vec::new(),
            joints: Table::default(),
            softs: Softs::default(),
            points: Table::default(),
            zones: Default::default(),
            media: Media::default(),
            swimming: Swimming::default(),
            layers: vec!["default".into()],
            touches: Touches::default(),
            drives: Drives::default(),
            guides: Guides::new(),
            characters: Characters::new(),
            traces: Default::default(),
            flows: Flows::default(),
            gravity: Self::GRAVITY,
            substeps: Self::SUBSTEPS,
            dt: 1.0 / 120.0,
            steps: 0,
            awake: Vec::new(),
            loaded: Vec::new(),
            were_loaded: Vec::new(),
            placed: Vec::new(),
            runaways: Vec::new(),
            newborn: Vec::new(),
            mechanisms_changed: false,
            has_lost_bodies: false,
            strain_reported: false,
            stack: Vec::new(),
        }
    }
}

impl RapierWorld {
    /// Unless a scene says otherwise.
    pub const GRAVITY: DVec3 = DVec3::new(0.0, -9.81, 0.0);
    pub const SUBSTEPS: u32 = 4;

    /// The most substeps that can be asked for.
    pub const MOST_SUBSTEPS: u32 = 1024;

    pub fn set_gravity(&mut self, gravity: DVec3) -> Result<(), Invalid> {
        invalid::vector("gravity", gravity)?;
        if gravity != self.gravity {
            self.gravity = gravity;
            self.wake_all();
        }
        Ok(())
    }

    pub fn set_substeps(&mut self, substeps: u32) -> Result<(), Invalid> {
        invalid::positive("substeps", substeps.into(), 1.0, Self::MOST_SUBSTEPS.into())?;
        if substeps != self.substeps {
            self.substeps = substeps;
            self.wake_all();
        }
        Ok(())
    }

    fn wake_all(&mut self) {
        self.wake_softs();
        for key in self.bodies.keys() {
            self.wake(BodyId::from_key(key));
        }
    }

    fn motion(&self, body: BodyId) -> &Motion {
        &self.motions[body.index as usize]
    }

    fn motion_mut(&mut self, body: BodyId) -> &mut Motion {
        &mut self.motions[body.index as usize]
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
