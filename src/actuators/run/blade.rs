//! Blades: a plate's force, taken implicitly so that a large one is stable on a light body.

use std::hash::Hasher;

use glam::{DMat3, DVec3};

use super::actuator::Actuator;
use super::loads::HOSTS_BODIES;
use super::node::{Node, Trouble};
use super::plate::resistance;
use super::step::Stage;
use crate::actuators::Blade;

/// Below this speed through the fluid, in m/s, a blade gives nothing, so that its body can fall asleep.
const STILL: f64 = 1e-4;

/// What a blade keeps between steps.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Wash {
    /// How many blades its node has, itself included.
    pub blades: u32,
    /// Whether the fluid about it moved in the last step.
    pub is_in_flow: bool,
    last: Option<Forecast>,
}

/// Velocities through the fluid, in the body's frame.
#[derive(Clone, Copy, Debug)]
struct Forecast {
    /// What the blade's force alone would have left at the end of the step.
    velocity: DVec3,
    /// What all else had added in the step before.
    drift: DVec3,
}

impl Wash {
    pub fn hash_state(&self, hasher: &mut dyn Hasher) {
        for vector in self.last.iter().flat_map(|last| [last.velocity, last.drift]) {
            // Adding zero makes -0.0 into 0.0.
            vector.to_array().iter().for_each(|number| hasher.write(&(number + 0.0).to_le_bytes()));
        }
    }
}

impl Actuator {
    pub(super) fn feel_fluid(&mut self, stage: &mut Stage, blade: &Blade, level: f64) -> Result<(), Trouble> {
        let last = self.wash.last.take();
        let surroundings = stage.surroundings();
        let node = surroundings.node(&self.definition.node)?;
        let (at, normal) =
            (surroundings.place(&node, &blade.at)?, surroundings.direction(&node, &blade.normal)?);
        let world = stage
            .world
            .rapier()
            .ok_or_else(|| Trouble::new("this world has no water or air for a blade", HOSTS_BODIES))?;
        let fluid = node.body.map_or_else(|| world.fluid_at(at), |body| world.fluid_on(body, at));
        self.wash.is_in_flow = fluid.as_ref().is_some_and(|fluid| fluid.velocity != DVec3::ZERO);
        self.output.at = at;
        let Some(fluid) = fluid.filter(|_| level > 0.0) else { return Ok(()) };
        let velocity = node.motion.velocity_at(at) - fluid.velocity;
        if velocity.length() < STILL {
            return Ok(());
        }
        // Each of a body's blades allows for the others pushing as it does, so together they never overshoot.
        let mobility = node.body.map_or(DMat3::ZERO, |body| world.mobility_at(body, at));
        let response = mobility * (stage.clock.dt() * f64::from(self.wash.blades.max(1)));
        let resistance = resistance(fluid.density, blade.area * level, normal, velocity);
        let (force, forecast) = implicit_force(&node, resistance, response, velocity, last);
        self.push(stage, &node, force, at)?;
        self.wash.last = Some(forecast);
        Ok(())
    }
}

/// The force F = −C·u′ at the velocity u′ with which the step will end.
///
/// F changes the velocity by K·F, and all else by a drift d, so u′ = u + d + K·F and F = −(1 + CK)⁻¹C(u + d).
/// Without d, a blade that a joint or a steady load holds to its speed would give too little. It is taken from
/// the last two steps, as far as they agree, so that a blow is not expected to come again.
fn implicit_force(
    node: &Node,
    resistance: DMat3,
    response: DMat3,
    velocity: DVec3,
    last: Option<Forecast>,
) -> (DVec3, Forecast) {
    let (to_world, to_body) = (node.motion.rotation, node.motion.rotation.conjugate());
    let drift = last.map_or(DVec3::ZERO, |last| to_body * velocity - last.velocity);
    let earlier = last.map_or(DVec3::ZERO, |last| last.drift);
    let steady = to_world * drift.clamp(earlier.min(DVec3::ZERO), earlier.max(DVec3::ZERO));
    let damping = (DMat3::IDENTITY + resistance * response).inverse() * resistance;
    let force = -(damping * (velocity + steady));
    // A forecast is no reason to push the blade along.
    let force = if force.dot(velocity) > 0.0 { -(damping * velocity) } else { force };
    (force, Forecast { velocity: to_body * (velocity + response * force), drift })
}
