//! The end of a bounce. Rapier gives each point its bounce in turn, once, with no friction, and as though nothing
//! held the two bodies. A box that lands flat would leave spinning, and a ball would die on a paddle.

use glam::{DVec2, DVec3};
use rapier3d::prelude::ContactPair;

use super::RapierWorld;
use super::balance::Pace;
use super::linkage::{Linkage, Row, Screw};
use crate::physics::{BodyId, Contact, World};

/// A point that bore nothing takes part if it ended this near, in metres.
const NEAR: f32 = 1e-3;
const PASSES: usize = 24;

/// A point at which two bodies are together.
struct Point {
    bodies: [BodyId; 2],
    /// From each one's centre of mass.
    arms: [DVec3; 2],
    /// From the first to the second.
    normal: DVec3,
    friction: f64,
    /// What it bore in the step just taken.
    impulse: f64,
}

impl Point {
    fn row(&self, linkage: &Linkage, along: DVec3) -> Row {
        linkage.row(self.bodies.map(Some), self.arms.map(|arm| (along, arm.cross(along))))
    }
}

/// A point of a blow, or one that backs a body against it.
struct Strike {
    push: Row,
    /// The speed at which the two should part here.
    rebound: f64,
    impulse: f64,
    slides: [Row; 2],
    /// The friction that is left to give, for each unit of `impulse`, and what has been given.
    grip: f64,
    drag: DVec2,
}

impl Strike {
    fn new(point: &Point, linkage: &Linkage) -> Self {
        let slides =
            <[DVec3; 2]>::from(point.normal.any_orthonormal_pair()).map(|along| point.row(linkage, along));
        Self {
            push: point.row(linkage, point.normal),
            rebound: 0.0,
            impulse: 0.0,
            slides,
            grip: 0.0,
            drag: DVec2::ZERO,
        }
    }

    fn solve(&mut self, linkage: &mut Linkage) {
        let more = linkage.impulse_for(&self.push, self.rebound).max(-self.impulse);
        self.impulse += more;
        linkage.apply(&self.push, more);
        for (index, slide) in self.slides.iter().enumerate() {
            let wanted = self.drag + DVec2::AXES[index] * linkage.impulse_for(slide, 0.0);
            let drag = wanted.clamp_length_max(self.grip * self.impulse.max(0.0));
            let more = drag - std::mem::replace(&mut self.drag, drag);
            linkage.apply(&self.slides[0], more.x);
            linkage.apply(&self.slides[1], more.y);
        }
    }
}

impl RapierWorld {
    /// Finishes the bounce of a contact that began in the step just taken.
    pub(super) fn finish_rebound(&mut self, contact: &mut Contact) {
        let bodies = [contact.body, contact.other];
        let restitution = self.settings(bodies[0]).restitution.max(self.settings(bodies[1]).restitution);
        if restitution == 0.0 {
            return;
        }
        let is_blow = |point: &Point| bodies.iter().all(|body| point.bodies.contains(body));
        let mover = if self.motion(bodies[0]).is_dynamic() { bodies[0] } else { bodies[1] };
        let points: Vec<_> =
            self.contact_points(mover).filter(|point| is_blow(point) && self.closing(point) > 0.0).collect();
        let given: f64 = points.iter().map(|point| point.impulse).sum();
        if given == 0.0 {
            return;
        }
        let mut linkage = Linkage::of(self, bodies);
        let movers = linkage.motions.keys().filter(|&&body| self.motion(body).is_dynamic());
        let is_backing = |point: &Point| {
            !is_blow(point) && point.bodies.iter().any(|&body| !self.motion(body).is_dynamic())
        };
        let backings: Vec<_> =
            movers.flat_map(|&body| self.contact_points(body)).filter(is_backing).collect();
        linkage.admit(backings.iter().flat_map(|point| point.bodies));
        let blows = points.iter().map(|point| Strike {
            rebound: restitution * self.closing(point),
            impulse: point.impulse,
            // Rapier has given the friction of stopping, which is one part of the impulse in 1 + e.
            grip: point.friction * restitution / (1.0 + restitution),
            ..Strike::new(point, &linkage)
        });
        let mut strikes: Vec<_> =
            blows.chain(backings.iter().map(|point| Strike::new(point, &linkage))).collect();
        for _ in 0..PASSES {
            strikes.iter_mut().for_each(|strike| strike.solve(&mut linkage));
        }
        contact.impulse += strikes[..points.len()].iter().map(|strike| strike.impulse).sum::<f64>() - given;
        for (body, motion) in linkage.motions {
            if self.motion(body).is_dynamic() {
                self.amend_step(body, motion);
            }
        }
    }

    /// A body's velocities as the step began, and as it ended.
    pub(super) fn stride_of(&self, body: BodyId) -> [Screw; 2] {
        let motion = self.motion(body);
        let moved = motion.moved_at == self.steps && !self.is_fixed(body);
        let stride = if moved { motion.stride } else { [Pace::default(); 2] };
        stride.map(|pace| (pace.velocity.as_dvec3(), pace.spin.as_dvec3()))
    }

    /// The speed at which a point's bodies closed as the step began.
    fn closing(&self, point: &Point) -> f64 {
        let [first, second] = [0, 1].map(|side| {
            let (velocity, spin) = self.stride_of(point.bodies[side])[0];
            velocity + spin.cross(point.arms[side])
        });
        (first - second).dot(point.normal)
    }

    fn contact_points(&self, body: BodyId) -> impl Iterator<Item = Point> {
        self.pairs_of(body).flat_map(|pair| self.points_of_pair(pair))
    }

    fn points_of_pair(&self, pair: &ContactPair) -> impl Iterator<Item = Point> {
        let bodies = self.bodies_of(pair);
        pair.solver_manifolds().iter().flat_map(move |manifold| {
            manifold.data.solver_contacts.iter().filter_map(move |point| {
                let (normal, data) =
                    (manifold.data.normal, &manifold.points[point.contact_indices()[0] as usize].data);
                let (one, two) = manifold.data.solver_contact_world_points(point, &self.engine.world.bodies);
                (data.impulse > 0.0 || (two - one).dot(normal) < NEAR).then_some(Point {
                    bodies: bodies?.into(),
                    arms: [data.solver_dp1, data.solver_dp2].map(|arm| arm.as_dvec3()),
                    normal: normal.as_dvec3(),
                    friction: manifold.data.friction.into(),
                    impulse: data.impulse.into(),
                })
            })
        })
    }

    /// Has the step just taken end with other velocities.
    fn amend_step(&mut self, body: BodyId, (velocity, spin): Screw) {
        self.rigid_mut(body).set_linvel(velocity.as_vec3(), true);
        self.rigid_mut(body).set_angvel(spin.as_vec3(), true);
        self.catch_up_with_impulse(body);
        let dt = self.dt as f32;
        let motion = self.motion_mut(body);
        motion.acceleration = (motion.velocity - motion.stride[0].velocity) / dt;
        motion.stride[1] = motion.pace();
    }
}
