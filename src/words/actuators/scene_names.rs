//! The names in a scene, as the validation of actuators and bindings asks for them.

use crate::actuators::Definition;
use crate::actuators::read::{Known, Named};
use crate::actuators::run::{Actuators, Host};
use crate::physics::{JointId, JointKind, RapierWorld, World};
use crate::words::Cx;

/// The names of a world's bodies, which a host's runtime knows even while it does not have the world.
pub trait BodyNames {
    fn has(&self, name: &str) -> bool;
    fn all(&self) -> Vec<String>;
}

impl<W: World + ?Sized> BodyNames for W {
    fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    fn all(&self) -> Vec<String> {
        self.bodies().into_iter().map(|body| self.name(body).into()).collect()
    }
}

/// What definitions may name.
pub struct Stage<'a, B: ?Sized> {
    pub bodies: &'a B,
    /// Empty beside a host's world.
    pub own: &'a RapierWorld,
    pub actuators: &'a Actuators,
    pub host: &'a dyn Host,
}

impl<'a> Cx<'a> {
    pub fn names(&self) -> Stage<'_, dyn World + 'a> {
        Stage { bodies: &*self.world, own: self.world.own, actuators: &self.scene.actuators, host: self.host }
    }
}

fn is_hinge(world: &RapierWorld, joint: JointId) -> bool {
    matches!(world.joint_settings(joint).kind, JointKind::Hinge(_))
}

impl<B: BodyNames + ?Sized> Known for Stage<'_, B> {
    fn has(&self, what: Named, name: &str) -> bool {
        match what {
            Named::Body => self.bodies.has(name),
            Named::Hinge => self.own.find_joint(name).is_some_and(|joint| is_hinge(self.own, joint)),
            Named::Point => {
                self.own.find_point(name).is_some() || self.actuators.point_names().any(|point| point == name)
            }
            Named::Added(addition) => self.host.has(addition, name),
        }
    }

    fn names(&self, what: Named) -> Vec<String> {
        let names = match what {
            Named::Body => return self.bodies.all(),
            Named::Hinge => {
                let hinges = self.own.joints().into_iter().filter(|joint| is_hinge(self.own, *joint));
                hinges.map(|joint| self.own.joint_name(joint)).collect()
            }
            Named::Point => {
                let own = self.own.points().into_iter().filter_map(|point| self.own.point_name(point));
                own.chain(self.actuators.point_names()).collect()
            }
            Named::Added(addition) => self.host.names(addition),
        };
        names.into_iter().map(str::to_owned).collect()
    }

    fn slides(&self, body: &str) -> bool {
        let joint = self.own.find(body).and_then(|body| self.own.own_joint(body));
        joint.is_some_and(|joint| matches!(self.own.joint_settings(joint).kind, JointKind::Slider(_)))
    }

    fn actuator(&self, name: &str) -> Option<&Definition> {
        self.actuators.definition(name)
    }

    fn actuator_names(&self) -> Vec<String> {
        self.actuators.definitions().map(|definition| definition.name.clone()).collect()
    }

    fn objections(&self, definition: &Definition) -> Vec<(String, String)> {
        self.host.validate(definition)
    }
}
