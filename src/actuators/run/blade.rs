//! Blades, such as oars, sails and rudders. Each samples the fluid, and then all those on a body are solved together.

use std::f64::consts::PI;
use std::hash::Hasher;
use std::sync::Arc;

use glam::{DMat3, DVec3};
use serde::{Deserialize, Serialize};

use super::Actuators;
use super::actuator::Actuator;
use super::host::Host;
use super::implicit::{Plate, Prediction, forces};
use super::loads::checked;
use super::node::{Blocker, Node, NodeResolver, kinematics};
use super::step::StepContext;
use crate::actuators::{ActuatorType, Blade, Definition};
use crate::physics::{ActiveWorld, BodyId, Key, Screw, SlotTable, Wrench, hash_numbers};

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
        if let Some((body, plate)) = actuator.blade.plate.take() {
            self.gathered.push(Gathered { body, order, key, name: actuator.name.clone(), plate });
        }
    }

    pub fn hash_state(&self, hasher: &mut dyn Hasher) {
        hash_numbers(hasher, self.predictions.iter().flat_map(|(_, prediction)| prediction.numbers()));
    }
}

impl Actuators {
    /// Where the blades will feel the fluid in the coming step.
    pub fn blade_points(&self, world: &ActiveWorld, host: &dyn Host) -> Vec<DVec3> {
        let resolver = NodeResolver { world: &**world, own: world.own, host, points: &self.points };
        let point = |definition: &Definition| {
            let ActuatorType::Blade(blade) = &definition.kind else { return None };
            resolver.place(&resolver.node(&definition.node).ok()?, &blade.at).ok()
        };
        self.definitions().filter_map(point).collect()
    }
}

impl Actuator {
    pub(super) fn feel_fluid(
        &mut self,
        context: &mut StepContext,
        blade: &Blade,
        level: f64,
    ) -> Result<(), Blocker> {
        let resolver = context.resolver();
        let node = resolver.node(&self.definition.node)?;
        let at = resolver.place(&node, &blade.at)?;
        let normal = resolver.direction(&node, &blade.normal)?;
        if !context.world.is_own() {
            let hint = "the bodies here belong to the host program";
            return Err(Blocker::new("this world has no water or air for a blade", hint));
        }
        let world = &context.world.own;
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
            None => self.push(context, &node, force, at)?,
        }
        Ok(())
    }
}

impl Blades {
    /// Hands each body the forces of the plates that were gathered. What blocks a blade is added to `unreported`.
    pub fn push(
        &mut self,
        table: &mut SlotTable<Actuator>,
        context: &mut StepContext,
        unreported: &mut Vec<(Key, Blocker)>,
    ) {
        let Self { gathered, predictions } = self;
        let stale = predictions.len();
        gathered.sort_unstable_by_key(|blade| (blade.body, blade.order));
        for blades in gathered.chunk_by(|a, b| a.body == b.body) {
            let body = blades[0].body;
            let inverses = context.world.own.inverse_masses(body);
            let node = Node { body: Some(body), motion: kinematics(&*context.world, body) };
            let last = predictions[..stale].binary_search_by_key(&body, |(body, _)| *body).ok();
            let (force_on, prediction) = forces(
                blades.iter().map(|blade| &blade.plate),
                inverses.map(|part| part * context.clock.dt()),
                Screw { linear: node.motion.velocity, angular: node.motion.spin },
                last.map(|index| predictions[index].1),
            );
            predictions.push((body, prediction));
            for Gathered { key, name, plate, .. } in blades {
                let force = force_on(plate);
                let Some((key, entry)) = key.and_then(|key| Some((key, table.get_mut(key)?))) else {
                    context.apply(name, body, Wrench::at(force, plate.arm).into());
                    continue;
                };
                let at = entry.item.output.at;
                if let Err(blocker) = entry.item.push(context, &node, force, at) {
                    unreported.push((key, blocker.clone()));
                    entry.item.blocker = Some(blocker);
                }
            }
        }
        predictions.drain(..stale);
        gathered.clear();
    }
}

/// The slope of a flat plate's lift in attached flow: 2π for a thin foil, times Λ/(Λ + 2) for a span of Λ = 4 chords.
const LIFT_SLOPE: f64 = 2.0 * PI * 4.0 / 6.0;
/// The drag coefficient of such a plate, broadside.
const BROADSIDE: f64 = 1.2;
/// The sine of the angle of attack, about 20°, around which the flow leaves the plate's back.
const STALL: f64 = 0.35;
/// The friction coefficient of the two faces together.
const FRICTION: f64 = 0.015;

/// Cₙ / sin α, where Cₙ is the coefficient of the force along the normal, at an angle of attack α.
///
/// While the flow is attached, Cₙ is the lift slope times sin α. Once it has separated, free-streamline
/// theory gives Cₙ ∝ sin α / (4 + π sin α); that theory leaves out the suction of the wake, so it is scaled
/// to the broadside drag. The attached part of the flow falls smoothly from 1 to 0 about the stall.
fn normal_slope(sine: f64) -> f64 {
    let separated = BROADSIDE * (4.0 + PI) / (4.0 + PI * sine);
    let square = (sine / STALL) * (sine / STALL);
    separated + (LIFT_SLOPE - separated) * libm::exp(-square * square)
}

/// The matrix C for which the force is −C·u, on a plate that moves at u through the fluid.
///
/// Pressure acts along the normal n, with a force of ½ρA|u|²·Cₙ, and |u|·sin α is u·n. Friction acts on what
/// is left of u. So C = ½ρA|u|·(Cₙ/sin α · nnᵀ + friction · (1 − nnᵀ)). It is positive, so the plate only
/// ever takes energy from the relative motion. Lift and drag are the force's parts across and along u.
fn resistance(density: f64, area: f64, normal: DVec3, velocity: DVec3) -> DMat3 {
    let sine = velocity.normalize_or_zero().dot(normal).abs();
    let across = DMat3::from_cols(normal * normal.x, normal * normal.y, normal * normal.z);
    (across * normal_slope(sine) + (DMat3::IDENTITY - across) * FRICTION)
        * (0.5 * density * area * velocity.length())
}
