//! The scene, as the validation of actuators and bindings sees it.

use super::Cx;
use crate::actuators::Definition;
use crate::actuators::read::{Known, Named};
use crate::actuators::run::{Actuators, Host};
use crate::physics::{JointId, JointKind, RapierWorld, World};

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
    pub rapier: Option<&'a RapierWorld>,
    pub actuators: &'a Actuators,
    pub host: &'a dyn Host,
}

impl<'a> Cx<'a> {
    pub(super) fn stage(&self) -> Stage<'_, dyn World + 'a> {
        Stage {
            bodies: &*self.world,
            rapier: self.world.rapier(),
            actuators: &self.scene.actuators,
            host: self.host,
        }
    }
}

fn is_hinge(world: &RapierWorld, joint: JointId) -> bool {
    matches!(world.joint_settings(joint).kind, JointKind::Hinge(_))
}

impl<B: BodyNames + ?Sized> Known for Stage<'_, B> {
    fn has(&self, what: Named, name: &str) -> bool {
        match what {
            Named::Body => self.bodies.has(name),
            Named::Hinge => self
                .rapier
                .is_some_and(|world| world.find_joint(name).is_some_and(|joint| is_hinge(world, joint))),
            Named::Point => {
                self.rapier.is_some_and(|world| world.find_point(name).is_some())
                    || self.actuators.point_names().any(|point| point == name)
            }
            Named::Added(addition) => self.host.has(addition, name),
        }
    }

    fn names(&self, what: Named) -> Vec<String> {
        let names = match (what, self.rapier) {
            (Named::Body, _) => return self.bodies.all(),
            (Named::Hinge, None) => Vec::new(),
            (Named::Hinge, Some(world)) => {
                let hinges = world.joints().into_iter().filter(|joint| is_hinge(world, *joint));
                hinges.map(|joint| world.joint_name(joint)).collect()
            }
            (Named::Point, world) => {
                let own = world
                    .into_iter()
                    .flat_map(|world| world.points().into_iter().filter_map(|at| world.point_name(at)));
                own.chain(self.actuators.point_names()).collect()
            }
            (Named::Added(addition), _) => self.host.names(addition),
        };
        names.into_iter().map(str::to_owned).collect()
    }

    fn slides(&self, body: &str) -> bool {
        self.rapier.is_some_and(|world| {
            let joint = world.find(body).and_then(|body| world.own_joint(body));
            joint.is_some_and(|joint| matches!(world.joint_settings(joint).kind, JointKind::Slider(_)))
        })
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
