//! The names in a scene, as the validation of actuators and bindings asks for them.

use crate::actuators::Definition;
use crate::actuators::read::{Catalog, NameKind};
use crate::actuators::run::{Actuators, Host};
use crate::physics::RapierWorld;
use crate::words::prelude::*;
use crate::words::world::shafts::is_slider;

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
pub struct SceneNames<'a, B: ?Sized> {
    pub bodies: &'a B,
    /// Empty beside a host's world.
    pub own: &'a RapierWorld,
    pub actuators: &'a Actuators,
    pub host: &'a dyn Host,
}

impl<'a> Cx<'a> {
    pub fn names(&self) -> SceneNames<'_, dyn World + 'a> {
        SceneNames {
            bodies: &*self.world,
            own: self.world.own,
            actuators: self.scene.actuators(),
            host: self.host,
        }
    }
}

fn is_hinge(world: &RapierWorld, joint: JointId) -> bool {
    world.joint_settings(joint).kind.is_hinge()
}

impl<B: BodyNames + ?Sized> Catalog for SceneNames<'_, B> {
    fn has(&self, what: NameKind, name: &str) -> bool {
        match what {
            NameKind::Body => self.bodies.has(name),
            NameKind::Hinge => self.own.find_joint(name).is_some_and(|joint| is_hinge(self.own, joint)),
            NameKind::Point => {
                self.own.find_point(name).is_some() || self.actuators.point_names().any(|point| point == name)
            }
            NameKind::Added(addition) => self.host.has(addition, name),
        }
    }

    fn names(&self, what: NameKind) -> Vec<String> {
        let names = match what {
            NameKind::Body => return self.bodies.all(),
            NameKind::Hinge => {
                let hinges = self.own.joints().into_iter().filter(|joint| is_hinge(self.own, *joint));
                hinges.map(|joint| self.own.joint_name(joint)).collect()
            }
            NameKind::Point => {
                let own = self.own.points().into_iter().filter_map(|point| self.own.point_name(point));
                own.chain(self.actuators.point_names()).collect()
            }
            NameKind::Added(addition) => self.host.names(addition),
        };
        names.into_iter().map(str::to_owned).collect()
    }

    fn slides(&self, body: &str) -> bool {
        let joint = self.own.find(body).and_then(|body| self.own.own_joint(body));
        joint.is_some_and(|joint| is_slider(&self.own.joint_settings(joint).kind))
    }

    fn actuator(&self, name: &str) -> Option<&Definition> {
        self.actuators.definition(name)
    }

    fn actuator_names(&self) -> Vec<String> {
        self.actuators.definitions().map(|definition| definition.name.clone()).collect()
    }

    fn host_errors(&self, definition: &Definition) -> Vec<(String, String)> {
        self.host.validate(definition)
    }
}
