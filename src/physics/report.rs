//! The events of a step: contacts, impacts, zone crossings, broken joints, and whatever went wrong.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{BodyId, JointId, SoftId, ZoneCrossing, ZoneId};

/// Two bodies that began to touch, or an impact between two that already did.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Contact {
    pub body: BodyId,
    pub other: BodyId,
    pub point: DVec3,
    /// Points from `other` towards `body`: the way that `body` is pushed.
    pub normal: DVec3,
    pub impulse: f64,
}

/// A joint whose load passed its breaking force, and which has been removed.
#[derive(Clone, Debug)]
pub struct Break {
    pub joint: JointId,
    pub name: String,
    pub body: BodyId,
    /// `None` for a joint to the world.
    pub other: Option<BodyId>,
    pub force: f64,
}

/// A joint that cannot hold, because of another.
#[derive(Clone, Copy, Debug)]
pub struct Conflict {
    pub joint: JointId,
    /// `None` if it is alone, and a kinematic body or a lock pulls it apart.
    pub other: Option<JointId>,
    /// Whether it is its motor or servo that the other joint stalls.
    pub is_driven: bool,
}

/// Bodies that overlapped in more pairs than the limit, and are held fixed until they are changed.
#[derive(Clone, Copy, Debug)]
pub struct PairOverflow {
    /// One of them, and how many there are.
    pub body: BodyId,
    pub count: usize,
    pub limit: usize,
    /// How far a shape of that body was from a near neighbour, centre to centre, and how wide it is.
    pub spacing: f64,
    pub width: f64,
}

#[derive(Clone, Debug, Default)]
pub struct StepReport {
    pub contacts: Vec<Contact>,
    /// Impacts on fragile bodies: new contacts, and sudden rises of the impulse in those that had already begun.
    pub impacts: Vec<Contact>,
    /// Bodies that ceased to touch. Removing a body ends its contacts without a separation.
    pub separations: Vec<(BodyId, BodyId)>,
    /// Who entered and left zones since the last report, in order.
    pub crossings: Vec<ZoneCrossing>,
    pub breaks: Vec<Break>,
    /// Bodies that went away without the script's asking, as when a host removes one.
    pub removed: Vec<BodyId>,
    /// Bodies whose loads added up to more than the physics can take, and were left out.
    pub overloaded: Vec<BodyId>,
    /// Bodies whose force law is too stiff to be sampled once in a step.
    pub undersampled: Vec<BodyId>,
    /// Runaways: bodies that are too fast, or no longer finite. Each is held fixed until it is changed.
    pub quarantined: Vec<BodyId>,
    /// Soft bodies that ran away, for the caller to remove.
    pub soft_runaways: Vec<SoftId>,
    /// Zones that were closed for passing the limit on pairs, for the caller to remove.
    pub overfull_zones: Vec<ZoneId>,
    pub pair_overflow: Option<PairOverflow>,
    /// Given at most once in the life of a world.
    pub conflict: Option<Conflict>,
    /// A coupling that cannot hold. It counts as that one conflict.
    pub failed_coupling: Option<super::CouplingId>,
}

impl StepReport {
    /// Empties the report, and keeps its buffers.
    pub fn clear(&mut self) {
        self.contacts.clear();
        self.impacts.clear();
        self.separations.clear();
        self.crossings.clear();
        self.breaks.clear();
        self.removed.clear();
        self.overloaded.clear();
        self.undersampled.clear();
        self.quarantined.clear();
        self.soft_runaways.clear();
        self.overfull_zones.clear();
        (self.pair_overflow, self.conflict, self.failed_coupling) = (None, None, None);
    }
}
