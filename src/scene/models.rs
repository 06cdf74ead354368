//! The parts that each `model` has made, so that they can be listed and removed together.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::lang::value::HandleKind;
use crate::physics::{BodyId, JointId, SlotTable};

pub type Models = SlotTable<Model>;

/// Any of its parts may have been removed since it was made.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Model {
    /// The file's links, each after its parent, and then the massless bodies between the joints of one link.
    pub bodies: Vec<BodyId>,
    /// The file's hinges, sliders and ball joints, in its order.
    pub joints: Vec<JointId>,
    /// Everything but its bodies, each as a handle holds it.
    pub parts: Vec<(HandleKind, u64)>,
    /// A digest of the pose that it was made in, by which a reload tells whether that has been edited.
    pub pose: u64,
    /// In the world's frame, if the file states it.
    pub gravity: Option<DVec3>,
}
