//! The end of a bounce. Rapier gives each point its bounce in turn, once, with no friction, and as though nothing
//! held the two bodies. A box that lands flat would leave spinning, and a ball would die on a paddle.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3};

use super::RapierWorld;
use super::balance::Pace;
use super::contact_points::Point;
use super::linkage::{Linkage, Row, Screw};
use crate::physics::{BodyId, Break, Contact, StepReport, World};

const PASSES: usize = 24;

/// The impulses that a step's earlier bounces have added, of which Rapier's contacts know nothing.
type Struck = BTreeMap<BodyId, DVec3>;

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
    pub(super) fn restitution_between(&self, bodies: [BodyId; 2]) -> f64 {
        self.settings(bodies[0]).restitution.max(self.settings(bodies[1]).restitution)
    }

    /// Finishes the bounces of the contacts that began in the step just taken.
    pub(super) fn finish_rebounds(&mut self, report: &mut StepReport) {
        let mut struck = Struck::new();
        for contact in &mut report.contacts {
            self.finish_rebound(contact, &mut struck, &mut report.breaks);
        }
    }

    /// A bounce that breaks a joint is worked out again without it.
    fn finish_rebound(&mut self, contact: &mut Contact, struck: &mut Struck, breaks: &mut Vec<Break>) {
        while let Some((linkage, more)) = self.rebound([contact.body, contact.other]) {
            if let Some(broken) = self.most_overloaded(&linkage, struck) {
                self.remove_joint(broken.joint);
                breaks.push(broken);
                continue;
            }
            contact.impulse += more;
            for ((body, motion), impulse) in linkage.motions.into_iter().zip(linkage.struck) {
                if self.motion(body).is_dynamic() {
                    *struck.entry(body).or_default() += impulse;
                    self.amend_step(body, motion);
                }
            }
            return;
        }
    }

    /// Of the joints that a bounce would break, the one that it takes farthest past its strength.
    fn most_overloaded(&self, linkage: &Linkage, struck: &Struck) -> Option<Break> {
        let movers = linkage.motions.keys().filter(|&&body| self.motion(body).is_dynamic());
        let overloads = movers.flat_map(|&body| self.joints_of(body)).filter_map(|&joint| {
            let strength = self.joint(joint).settings.strength?;
            let since = |body| linkage.held(body) - struck.get(&body).unwrap_or(&DVec3::ZERO);
            let force = self.mean_force_above(joint, strength, since)?;
            Some((joint, force, force / strength))
        });
        overloads.max_by(|a, b| a.2.total_cmp(&b.2)).map(|(joint, force, _)| self.break_of(joint, force))
    }

    /// How a bounce leaves the bodies, and how much more impulse it takes than Rapier gave.
    fn rebound(&self, bodies: [BodyId; 2]) -> Option<(Linkage<'_>, f64)> {
        let restitution = self.restitution_between(bodies);
        if restitution == 0.0 {
            return None;
        }
        let is_blow = |point: &Point| bodies.iter().all(|body| point.bodies.contains(body));
        let closing = |point: &Point| self.closing(point.bodies, point.arms, point.normal);
        let mover = if self.motion(bodies[0]).is_dynamic() { bodies[0] } else { bodies[1] };
        let points: Vec<_> =
            self.contact_points(mover).filter(|point| is_blow(point) && closing(point) > 0.0).collect();
        let given: f64 = points.iter().map(|point| point.impulse).sum();
        if given == 0.0 {
            return None;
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
            rebound: restitution * closing(point),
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
        let taken: f64 = strikes[..points.len()].iter().map(|strike| strike.impulse).sum();
        Some((linkage, taken - given))
    }

    /// A body's velocities as the step began, and as it ended.
    pub(super) fn stride_of(&self, body: BodyId) -> [Screw; 2] {
        let motion = self.motion(body);
        let moved = motion.moved_at == self.steps && !self.is_fixed(body);
        let stride = if moved { motion.stride } else { [Pace::default(); 2] };
        stride.map(|pace| (pace.velocity.as_dvec3(), pace.spin.as_dvec3()))
    }

    /// The speed at which two bodies closed as the step began, at the ends of these arms. `normal` points from
    /// the first to the second.
    pub(super) fn closing(&self, bodies: [BodyId; 2], arms: [DVec3; 2], normal: DVec3) -> f64 {
        let [first, second] = [0, 1].map(|side| {
            let (velocity, spin) = self.stride_of(bodies[side])[0];
            velocity + spin.cross(arms[side])
        });
        (first - second).dot(normal)
    }

    /// Has the step just taken end with other velocities.
    pub(super) fn amend_step(&mut self, body: BodyId, (velocity, spin): Screw) {
        self.rigid_mut(body).set_linvel(velocity.as_vec3(), true);
        self.rigid_mut(body).set_angvel(spin.as_vec3(), true);
        self.catch_up_with_impulse(body);
        let dt = self.dt as f32;
        let motion = self.motion_mut(body);
        motion.acceleration = (motion.velocity - motion.stride[0].velocity) / dt;
        motion.stride[1] = motion.pace();
    }
}
