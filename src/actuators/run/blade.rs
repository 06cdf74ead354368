//! Blades, such as oars, sails and rudders. Each samples the fluid, and then all those on a body are solved together.

use std::hash::Hasher;

use std::sync::Arc;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::Actuators;
use super::actuator::Actuator;
use super::host::Host;
use super::implicit::{Plate, Prediction, forces};
use super::loads::{HOSTS_BODIES, checked};
use super::node::{Blocker, Node, NodeResolver, kinematics};
use super::plate::resistance;
use super::step::StepContext;
use crate::actuators::{ActuatorType, Blade};
use crate::physics::{ActiveWorld, BodyId, Key, Ledger, Wrench};
use crate::schedule::Clock;

/// Below this speed through the fluid, in m/s, a blade gives nothing, so that its body can fall asleep.
const STILL: f64 = 1e-4;

/// The fluid at a blade.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct BladeState {
    /// Whether the fluid about it moved in the last step.
    pub is_in_flow: bool,
    /// Its plate in the coming step, until that is gathered.
    plate: Option<(BodyId, Plate)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Gathered {
    body: BodyId,
    order: usize,
    /// `None` for a blade that was removed inside the step.
    key: Option<Key>,
    name: Arc<str>,
    plate: Plate,
}

/// The blades of all bodies.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Blades {
    gathered: Vec<Gathered>,
    /// Those of the last step, sorted by body.
    predictions: Vec<(BodyId, Prediction)>,
}

impl Blades {
    pub fn gather(&mut self, key: Option<Key>, actuator: &mut Actuator) {
        let order = self.gathered.len();
        let plate = actuator.blade.plate.take();
        self.gathered.extend(plate.map(|(body, plate)| Gathered {
            body,
            order,
            key,
            name: actuator.name.clone(),
            plate,
        }));
    }

    pub fn hash_state(&self, hasher: &mut dyn Hasher) {
        for number in self.predictions.iter().flat_map(|(_, prediction)| prediction.numbers()) {
            // Adding zero makes -0.0 into 0.0.
            hasher.write(&(number + 0.0).to_le_bytes());
        }
    }
}

impl Actuators {
    /// Where the blades will feel the fluid in the coming step.
    pub fn blade_points(&self, world: &ActiveWorld, host: &dyn Host) -> Vec<DVec3> {
        let resolver = NodeResolver { world: &**world, own: world.own, host, points: &self.points };
        self.table
            .keys()
            .into_iter()
            .filter_map(move |key| {
                let definition = &self.table.get(key)?.item.definition;
                let ActuatorType::Blade(blade) = &definition.kind else { return None };
                resolver.place(&resolver.node(&definition.node).ok()?, &blade.at).ok()
            })
            .collect()
    }
}

impl Actuator {
    pub(super) fn feel_fluid(
        &mut self,
        stage: &mut StepContext,
        blade: &Blade,
        level: f64,
    ) -> Result<(), Blocker> {
        let resolver = stage.resolver();
        let node = resolver.node(&self.definition.node)?;
        let at = resolver.place(&node, &blade.at)?;
        let normal = resolver.direction(&node, &blade.normal)?;
        if !stage.world.is_own() {
            return Err(Blocker::new("this world has no water or air for a blade", HOSTS_BODIES));
        }
        let world = &stage.world.own;
        let fluid = node.body.map_or_else(|| world.fluid_at(at), |body| world.fluid_on(body, at));
        self.blade.is_in_flow = fluid.as_ref().is_some_and(|fluid| fluid.velocity != DVec3::ZERO);
        self.output.at = at;
        let Some(fluid) = fluid.filter(|_| level > 0.0) else { return Ok(()) };
        let velocity = node.motion.velocity_at(at) - fluid.velocity;
        if velocity.length() < STILL {
            return Ok(());
        }
        let resistance = resistance(fluid.density, blade.area * level, normal, velocity);
        let (force, arm) = (checked(-(resistance * velocity))?, checked(at - node.motion.center)?);
        match node.body {
            Some(body) => self.blade.plate = Some((body, Plate { arm, velocity, resistance })),
            // The mass of a host's target is unknown, so its force is explicit.
            None => self.push(stage, &node, force, at)?,
        }
        Ok(())
    }
}

impl Actuators {
    /// Hands each body the forces of the plates that were gathered.
    pub(super) fn push_blades(
        &mut self,
        world: &mut ActiveWorld,
        host: &dyn Host,
        clock: &Clock,
        ledger: &mut Ledger<Arc<str>>,
    ) {
        let Blades { gathered, predictions } = &mut self.blades;
        let stage = &mut StepContext {
            world: world.reborrow(),
            host,
            points: &self.points,
            ownership: &self.ownership,
            clock,
            ledger,
        };
        let stale = predictions.len();
        gathered.sort_unstable_by_key(|blade| (blade.body, blade.order));
        for blades in gathered.chunk_by(|a, b| a.body == b.body) {
            let body = blades[0].body;
            let inverses = stage.world.own.inverse_masses(body);
            let node = Node { body: Some(body), motion: kinematics(&*stage.world, body) };
            let last = predictions[..stale].binary_search_by_key(&body, |(body, _)| *body).ok();
            let (force_on, prediction) = forces(
                blades.iter().map(|blade| &blade.plate),
                inverses.map(|part| part * clock.dt()),
                [node.motion.velocity, node.motion.spin],
                last.map(|index| predictions[index].1),
            );
            predictions.push((body, prediction));
            for Gathered { key, name, plate, .. } in blades {
                let force = force_on(plate);
                let Some((key, entry)) = key.and_then(|key| Some((key, self.table.get_mut(key)?))) else {
                    stage.ledger.apply(
                        &mut stage.world,
                        name,
                        body,
                        &Wrench::at(force, plate.arm).into(),
                        1.0,
                    );
                    continue;
                };
                let at = entry.item.output.at;
                if let Err(trouble) = entry.item.push(stage, &node, force, at) {
                    self.unreported.push((key, trouble.clone()));
                    entry.item.trouble = Some(trouble);
                }
            }
        }
        predictions.drain(..stale);
        gathered.clear();
    }
}
