//! The parts that each `model` has made, so that they can be posed and removed together.

use serde::{Deserialize, Serialize};

use crate::lang::value::HandleKind;
use crate::physics::{BodyId, JointId, SlotTable};

pub type Models = SlotTable<Model>;

/// Any of its parts may have been removed since it was made.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Model {
    /// A parent comes before its children.
    pub bodies: Vec<BodyId>,
    /// The file's joints that move, in its order.
    pub joints: Vec<JointId>,
    /// Everything but its bodies, each as a handle holds it.
    pub parts: Vec<(HandleKind, u64)>,
}
