//! Bounces on several points at once. Rapier gives each point its bounce in turn, once, so a box that lands flat
//! would leave spinning, and with more energy than it came with.

use glam::DVec3;

use super::RapierWorld;
use super::balance::Pace;
use crate::physics::{BodyId, Contact, World};

/// A point that bore nothing takes part if it ended this near, in metres.
const NEAR: f32 = 1e-3;
const PASSES: usize = 24;

/// A point of a blow. Pairs are for the contact's body and its other, in that order.
struct Strike {
    /// The way that each is pushed, and the moment of that about its centre of mass.
    pushes: [(DVec3, DVec3); 2],
    /// The speed at which the two should part here.
    rebound: f64,
    impulse: f64,
}

impl Strike {
    /// Takes a velocity and an angular velocity for each body.
    fn parting(&self, motions: [(DVec3, DVec3); 2]) -> f64 {
        self.pushes
            .iter()
            .zip(motions)
            .map(|(push, motion)| push.0.dot(motion.0) + push.1.dot(motion.1))
            .sum()
    }
}

impl RapierWorld {
    /// Finishes the bounce of a contact that began in the step just taken.
    pub(super) fn finish_rebound(&mut self, contact: &mut Contact) {
        let bodies = [contact.body, contact.other];
        let restitution =
            self.settings(contact.body).restitution.max(self.settings(contact.other).restitution);
        if restitution == 0.0 {
            return;
        }
        let mut strikes = self.strikes(bodies, restitution);
        if strikes.len() < 2 || strikes.iter().all(|strike| strike.impulse == 0.0) {
            return;
        }
        let mut motions = bodies.map(|body| self.stride_of(body)[1]);
        for _ in 0..PASSES {
            for strike in &mut strikes {
                let responses = [0, 1].map(|side| {
                    self.response(Some(bodies[side]), strike.pushes[side].0, strike.pushes[side].1)
                });
                let mobility = strike.parting(responses);
                if mobility > 0.0 {
                    let more = ((strike.rebound - strike.parting(motions)) / mobility).max(-strike.impulse);
                    strike.impulse += more;
                    contact.impulse += more;
                    for (motion, response) in motions.iter_mut().zip(responses) {
                        *motion = (motion.0 + response.0 * more, motion.1 + response.1 * more);
                    }
                }
            }
        }
        for (body, (velocity, spin)) in bodies.into_iter().zip(motions) {
            if self.motion(body).is_dynamic() {
                self.amend_step(body, velocity, spin);
            }
        }
    }

    /// A body's velocity and angular velocity as the step began, and as it ended.
    fn stride_of(&self, body: BodyId) -> [(DVec3, DVec3); 2] {
        let motion = self.motion(body);
        let moved = motion.moved_at == self.steps && !self.is_fixed(body);
        let stride = if moved { motion.stride } else { [Pace::default(); 2] };
        stride.map(|pace| (pace.velocity.as_dvec3(), pace.spin.as_dvec3()))
    }

    /// The points at which two bodies closed and met.
    fn strikes(&self, bodies: [BodyId; 2], restitution: f64) -> Vec<Strike> {
        let before = bodies.map(|body| self.stride_of(body)[0]);
        let mut strikes = Vec::new();
        for pair in self.pairs_of(bodies[0]) {
            let is_swapped = match self.bodies_of(pair) {
                Some(ends) if ends == bodies.into() => false,
                Some((first, second)) if [second, first] == bodies => true,
                _ => continue,
            };
            for manifold in pair.solver_manifolds() {
                let normal = manifold.data.normal;
                for point in &manifold.data.solver_contacts {
                    let data = &manifold.points[point.contact_indices()[0] as usize].data;
                    let mut pushes = [(-normal, data.solver_dp1), (normal, data.solver_dp2)]
                        .map(|(push, arm)| (push.as_dvec3(), arm.cross(push).as_dvec3()));
                    pushes.rotate_left(is_swapped.into());
                    let mut strike = Strike { pushes, rebound: 0.0, impulse: data.impulse.into() };
                    strike.rebound = -restitution * strike.parting(before);
                    let (one, two) =
                        manifold.data.solver_contact_world_points(point, &self.engine.world.bodies);
                    if strike.rebound > 0.0 && (data.impulse > 0.0 || (two - one).dot(normal) < NEAR) {
                        strikes.push(strike);
                    }
                }
            }
        }
        strikes
    }

    /// Has the step just taken end with other velocities.
    fn amend_step(&mut self, body: BodyId, velocity: DVec3, spin: DVec3) {
        self.rigid_mut(body).set_linvel(velocity.as_vec3(), true);
        self.rigid_mut(body).set_angvel(spin.as_vec3(), true);
        self.catch_up_with_impulse(body);
        let dt = self.dt as f32;
        let motion = self.motion_mut(body);
        motion.acceleration = (motion.velocity - motion.stride[0].velocity) / dt;
        motion.stride[1] = motion.pace();
    }
}
