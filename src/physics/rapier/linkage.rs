//! How bodies that joints link answer an impulse together.

use glam::{DVec3, Vec3};
use indexmap::IndexMap;
use rapier3d::prelude::ImpulseJoint;
use rustc_hash::FxBuildHasher;

use super::RapierWorld;
use crate::physics::BodyId;

/// The work grows as the cube of the bodies. Beyond this many, the rest are left to the coming step.
const MOST_BODIES: usize = 16;
/// A joint's row adds nothing if the rows before it leave less than this part of its mobility.
const REDUNDANT: f64 = 1e-6;

/// A linear part and an angular one: of a velocity, or of an impulse about the centre of mass.
pub(super) type Screw = (DVec3, DVec3);

/// A direction in which two bodies can push each other.
pub(super) struct Row {
    /// Each body's place in the linkage, and its share of a unit impulse.
    pushes: Vec<(usize, Screw)>,
    /// What that impulse does to every body.
    response: Vec<Screw>,
    mobility: f64,
}

impl Row {
    fn speed_of(&self, motions: impl Fn(usize) -> Screw) -> f64 {
        let part =
            |&(place, push): &(usize, Screw)| push.0.dot(motions(place).0) + push.1.dot(motions(place).1);
        self.pushes.iter().map(part).sum()
    }

    /// The impulse that would bring its speed to `goal`.
    fn impulse_for(&self, goal: f64, motions: impl Fn(usize) -> Screw) -> f64 {
        if self.mobility > 0.0 { (goal - self.speed_of(motions)) / self.mobility } else { 0.0 }
    }

    fn apply<'a>(&self, impulse: f64, motions: impl Iterator<Item = &'a mut Screw>) {
        for (motion, response) in motions.zip(&self.response) {
            *motion = (motion.0 + response.0 * impulse, motion.1 + response.1 * impulse);
        }
    }
}

pub(super) struct Linkage<'a> {
    world: &'a RapierWorld,
    /// Each body's velocities, as the impulses so far have left them.
    pub motions: IndexMap<BodyId, Screw, FxBuildHasher>,
    /// What joints lock, each row made independent of those before it.
    holds: Vec<Row>,
    /// The sum of the impulses that have been applied to each body, by its place.
    pub struck: Vec<DVec3>,
}

impl<'a> Linkage<'a> {
    /// Two bodies and what holds them, with the velocities that those joints allow.
    pub fn of(world: &'a RapierWorld, bodies: [BodyId; 2]) -> Self {
        let mut linkage = Self { world, motions: IndexMap::default(), holds: Vec::new(), struck: Vec::new() };
        linkage.admit(bodies);
        for joint in linkage.gather() {
            linkage.hold(joint);
        }
        for hold in &linkage.holds {
            let impulse = hold.impulse_for(0.0, |place| linkage.motions[place]);
            hold.apply(impulse, linkage.motions.values_mut());
        }
        linkage
    }

    pub fn admit(&mut self, bodies: impl IntoIterator<Item = BodyId>) {
        for body in bodies {
            self.motions.entry(body).or_insert_with(|| self.world.stride_of(body)[1]);
        }
        self.struck.resize(self.motions.len(), DVec3::ZERO);
    }

    /// Takes in the bodies that are linked to those so far, and gives the joints between them.
    fn gather(&mut self) -> Vec<&'a ImpulseJoint> {
        let (world, mut joints, mut next) = (self.world, IndexMap::<_, _, FxBuildHasher>::default(), 0);
        while let Some((&body, _)) = self.motions.get_index(next) {
            let motion = world.motion(body);
            let attached = world.engine.world.impulse_joints.attached_joints(motion.handle);
            for (one, two, handle, joint) in attached.take_while(|_| motion.is_dynamic()) {
                let other = self.world.body_of(if one == motion.handle { two } else { one });
                let has_room = |other| self.motions.len() < MOST_BODIES || self.motions.contains_key(&other);
                if !joint.data.locked_axes.is_empty() && other.is_none_or(has_room) {
                    self.admit(other);
                    joints.insert(handle, joint);
                }
            }
            next += 1;
        }
        joints.into_values().collect()
    }

    fn hold(&mut self, joint: &ImpulseJoint) {
        let rigids = [joint.body1(), joint.body2()].map(|handle| &self.world.engine.world.bodies[handle]);
        let turn = rigids[0].rotation() * joint.data.local_frame1.rotation;
        let anchor = rigids[1].position() * joint.data.local_frame2.translation;
        let ends = [joint.body1(), joint.body2()].map(|handle| self.world.body_of(handle));
        for freedom in (0..6).filter(|freedom| joint.data.locked_axes.bits() >> freedom & 1 == 1) {
            let axis = turn * Vec3::AXES[freedom % 3];
            let pushes = rigids.map(|rigid| match freedom {
                ..3 => (axis.as_dvec3(), (anchor - rigid.center_of_mass()).cross(axis).as_dvec3()),
                _ => (DVec3::ZERO, axis.as_dvec3()),
            });
            let row = self.row(ends, pushes);
            if row.mobility > 0.0 {
                self.holds.push(row);
            }
        }
    }

    /// The row that gives the second end the second of `pushes`, and the first end the opposite of the first. An
    /// end outside the linkage stands still.
    pub fn row(&self, ends: [Option<BodyId>; 2], pushes: [Screw; 2]) -> Row {
        let signed = [(-pushes[0].0, -pushes[0].1), pushes[1]];
        let placed = ends.into_iter().zip(signed);
        let pushes =
            placed.filter_map(|(end, push)| Some((self.motions.get_index_of(&end?)?, push))).collect();
        let mut row = Row { pushes, response: vec![Screw::default(); self.motions.len()], mobility: 0.0 };
        for &(place, (linear, angular)) in &row.pushes {
            let body = self.motions.get_index(place).map(|(&body, _)| body);
            row.response[place] = self.world.response(body, linear, angular);
        }
        let free = row.speed_of(|place| row.response[place]);
        for hold in &self.holds {
            hold.apply(hold.impulse_for(0.0, |place| row.response[place]), row.response.iter_mut());
        }
        row.mobility = Some(row.speed_of(|place| row.response[place]))
            .filter(|&left| left > REDUNDANT * free)
            .unwrap_or(0.0);
        row
    }

    pub fn impulse_for(&self, row: &Row, goal: f64) -> f64 {
        row.impulse_for(goal, |place| self.motions[place])
    }

    pub fn apply(&mut self, row: &Row, impulse: f64) {
        row.apply(impulse, self.motions.values_mut());
        for &(place, (linear, _)) in &row.pushes {
            self.struck[place] += linear * impulse;
        }
    }

    /// The impulse that joints and locks have given a body since the step ended.
    pub fn held(&self, body: BodyId) -> DVec3 {
        let Some((place, _, motion)) = self.motions.get_full(&body) else { return DVec3::ZERO };
        (motion.0 - self.world.stride_of(body)[1].0) * self.world.mass_of(body) - self.struck[place]
    }
}
