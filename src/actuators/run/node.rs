//! From the names in a definition to bodies, targets, places and directions.

use std::borrow::Cow;
use std::collections::BTreeMap;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::host::{Host, Kinematics};
use crate::actuators::{At, FramedVector, VectorFrame};
use crate::physics::{BodyId, RapierWorld, World};

/// Why an actuator cannot act.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Blocker {
    pub message: String,
    /// What to do about it. Something that is only missing for now has none, and is not reported.
    pub hint: Option<Cow<'static, str>>,
}

impl Blocker {
    pub(super) fn missing(noun: &str, name: &str) -> Self {
        Self { message: format!("there is no {noun} named {name:?}"), hint: None }
    }

    pub(super) fn new(message: impl Into<String>, hint: &'static str) -> Self {
        Self { message: message.into(), hint: Some(hint.into()) }
    }
}

/// What an actuator pushes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    /// `None` for a host's target.
    pub body: Option<BodyId>,
    pub motion: Kinematics,
}

/// Points on what is not a body of Jounce's own world: for each, its node and its place in that.
pub(super) type Points = BTreeMap<String, (String, DVec3)>;

/// All that an actuator can read.
#[derive(Clone, Copy)]
pub struct NodeResolver<'a> {
    pub(super) world: &'a dyn World,
    pub(super) own: &'a RapierWorld,
    pub(super) host: &'a dyn Host,
    pub(super) points: &'a Points,
}

impl NodeResolver<'_> {
    /// The body of this name, or else the target.
    pub fn kinematics(&self, name: &str) -> Option<Kinematics> {
        self.node(name).ok().map(|node| node.motion)
    }

    pub(super) fn node(&self, name: &str) -> Result<Node, Blocker> {
        let body = self.world.find(name);
        let motion = body.map(|body| kinematics(self.world, body)).or_else(|| self.host.target(name));
        Ok(Node { body, motion: motion.ok_or_else(|| Blocker::missing("body", name))? })
    }

    pub(super) fn direction(&self, node: &Node, framed: &FramedVector) -> Result<DVec3, Blocker> {
        Ok(match &framed.frame {
            VectorFrame::World => framed.vector,
            VectorFrame::Body => node.motion.rotation * framed.vector,
            VectorFrame::Of(name) => self.node(name)?.motion.rotation * framed.vector,
        })
    }

    pub(super) fn place(&self, node: &Node, at: &At) -> Result<DVec3, Blocker> {
        let within = |node: &Node, point: DVec3| node.motion.position + node.motion.rotation * point;
        Ok(match at {
            At::CenterOfMass => node.motion.center,
            At::Vector(FramedVector { frame: VectorFrame::World, vector }) => *vector,
            At::Vector(FramedVector { frame: VectorFrame::Body, vector }) => within(node, *vector),
            At::Vector(FramedVector { frame: VectorFrame::Of(name), vector }) => {
                within(&self.node(name)?, *vector)
            }
            At::Point(name) => {
                let own = self.own.find_point(name).map(|point| self.own.point(point));
                match (own, self.points.get(name)) {
                    (Some(point), _) => point,
                    (None, Some((on, point))) => within(&self.node(on)?, *point),
                    (None, None) => return Err(Blocker::missing("point", name)),
                }
            }
        })
    }
}

pub(super) fn kinematics(world: &dyn World, body: BodyId) -> Kinematics {
    Kinematics {
        position: world.position(body),
        rotation: world.rotation(body),
        center: world.center_of_mass(body),
        velocity: world.velocity(body),
        spin: world.angular_velocity(body),
    }
}
