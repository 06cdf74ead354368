//! Kinematic bodies that scripts move, and characters, which Rapier's controller moves.

use std::collections::BTreeMap;

use rapier3d::control::{CharacterAutostep, CharacterLength, KinematicCharacterController};
use rapier3d::prelude::{PhysicsWorld, Pose, QueryFilter, RigidBodyType, Rotation, Vector};

use super::handle;

/// Where a body is to be after the coming step, each with its velocity then.
#[derive(Default)]
pub(super) struct Target {
    pub(super) position: Option<(Vector, Vector)>,
    pub(super) rotation: Option<(Rotation, Vector)>,
}

pub(super) struct Character {
    controller: KinematicCharacterController,
    /// The sum of its walks for the coming step.
    pub(super) walk: Vector,
    pub(super) is_grounded: bool,
}

#[derive(Default)]
pub(super) struct Kinematics {
    targets: BTreeMap<u64, Target>,
    pub(super) characters: BTreeMap<u64, Character>,
}

impl Kinematics {
    pub(super) fn target(&mut self, key: u64) -> &mut Target {
        self.targets.entry(key).or_default()
    }

    pub(super) fn add_character(&mut self, key: u64, step: f32, slope: f32) {
        let step = CharacterLength::Absolute(step);
        let controller = KinematicCharacterController {
            offset: CharacterLength::Absolute(0.005),
            autostep: Some(CharacterAutostep { max_height: step, ..CharacterAutostep::default() }),
            snap_to_ground: Some(step),
            max_slope_climb_angle: slope,
            min_slope_slide_angle: slope,
            ..KinematicCharacterController::default()
        };
        self.characters.insert(key, Character { controller, walk: Vector::ZERO, is_grounded: false });
    }

    pub(super) fn forget(&mut self, key: u64) {
        self.targets.remove(&key);
        self.characters.remove(&key);
    }

    /// Gives each body the velocities that take it to its target in one step, so that what it touches is carried.
    pub(super) fn launch(&mut self, physics: &mut PhysicsWorld) {
        for (&key, character) in &mut self.characters {
            let (walk, target) = (std::mem::take(&mut character.walk), self.targets.entry(key).or_default());
            target.position = target.position.or_else(|| character.plan(physics, key, walk));
        }
        let dt = physics.integration_parameters.dt;
        self.targets.retain(|&key, _| physics.bodies[handle(key)].is_kinematic());
        for (&key, target) in &mut self.targets {
            let body = &mut physics.bodies[handle(key)];
            let (from, velocity, spin) = (*body.position(), body.linvel(), body.angvel());
            // The part of the pose that no script moves goes on as it was going.
            let (position, _) = *target.position.get_or_insert((from.translation + velocity * dt, velocity));
            let (rotation, _) =
                *target.rotation.get_or_insert((Rotation::from_scaled_axis(spin * dt) * from.rotation, spin));
            let to = Pose::from_parts(position, rotation);
            if body.body_type() == RigidBodyType::KinematicPositionBased {
                body.set_next_kinematic_position(to);
            } else {
                let (center, turn) = (body.local_center_of_mass(), rotation * from.rotation.conjugate());
                let shorter = if turn.w < 0.0 { -turn } else { turn };
                body.set_linvel((to * center - from * center) / dt, true);
                body.set_angvel(shorter.to_scaled_axis() / dt, true);
            }
        }
    }

    /// Leaves each body exactly at its target, with the velocities that it has there.
    pub(super) fn land(&mut self, physics: &mut PhysicsWorld) {
        while let Some((key, target)) = self.targets.pop_first() {
            if let Some(((position, velocity), (rotation, spin))) = target.position.zip(target.rotation) {
                let body = &mut physics.bodies[handle(key)];
                body.set_position(Pose::from_parts(position, rotation.normalize()), true);
                body.set_linvel(velocity, true);
                body.set_angvel(spin, true);
            }
        }
    }
}

impl Character {
    /// Where walking and falling take it in the coming step, and its velocity then.
    fn plan(&mut self, physics: &PhysicsWorld, key: u64, walk: Vector) -> Option<(Vector, Vector)> {
        let (body, dt) = (&physics.bodies[handle(key)], physics.integration_parameters.dt);
        let collider = &physics.colliders[*body.colliders().first()?];
        let (before, gain) = (body.linvel().y, physics.gravity.y * body.gravity_scale() * dt);
        let others = physics
            .query_pipeline_with_filter(QueryFilter::new().exclude_rigid_body(handle(key)).exclude_sensors());
        let from = *body.position() * *collider.position_wrt_parent()?;
        // The controller keeps it on its ground, and may stick if it is pressed into that as well.
        let wanted =
            walk.with_y(if self.is_grounded && before <= 0.0 { 0.0 } else { before + gain / 2.0 }) * dt;
        let found = self.controller.move_shape(dt, &others, collider.shape(), &from, wanted, |_| {});
        self.is_grounded = found.grounded && wanted.y <= 0.0;
        let rise = if self.is_grounded { 0.0 } else { before + gain };
        Some((body.translation() + found.translation, (found.translation / dt).with_y(rise)))
    }
}
