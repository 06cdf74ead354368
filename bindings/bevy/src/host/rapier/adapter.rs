//! [`HostWorld`] for Rapier's bodies. An entity that is not one of them is left to the world of bare transforms.

use std::any::Any;

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use bevy_rapier3d::rapier::dynamics as raw;
use jounce::{
    Appearance, BodyKind, Hinge, Hit, HostWorld, Motor, NewBody, Ray, Region, Setting, Touch, Unsupported,
};

use super::Physics;
use super::characters::Walker;
use super::queries::placed;
use super::step::{Override, Overrides};
use crate::Script;
use crate::convert::{array, entity, quat_array, vector};

/// What stands for an infinite gain and an infinite torque, which Rapier's solver would turn into NaN.
const MAX_GAIN: f64 = 1e9;
const MAX_TORQUE: f64 = 1e18;

impl Physics<'_> {
    fn velocities(&self, key: u64) -> [[f64; 3]; 2] {
        let own = |body: &raw::RigidBody| [body.linvel(), body.angvel()];
        match self.body(key) {
            Some(body) if !body.is_kinematic() => own(body).map(array),
            body => self.entities.velocities(key, body.map(own)),
        }
    }

    /// The first revolute joint that has this body as its second.
    fn own_joint(&self, key: u64) -> Option<(raw::ImpulseJointHandle, &raw::ImpulseJoint)> {
        let body = self.get::<RapierRigidBodyHandle>(key)?.0;
        let mut joints = self.of_context::<RapierContextJoints>(key)?.impulse_joints.attached_joints(body);
        joints.find_map(|(_, _, handle, joint)| {
            (joint.body2() == body && joint.data.as_revolute().is_some()).then_some((handle, joint))
        })
    }

    fn note(&mut self, key: u64, change: Override) -> Option<Entity> {
        let context = self.get::<RapierContextEntityLink>(key)?.0;
        self.entities.world_mut().resource_mut::<Overrides>().0.push((context, change));
        Some(context)
    }

    fn drive_hinge(&mut self, key: u64, motor: &Motor) -> Option<()> {
        let (joint, data) = self.own_joint(key).map(|(handle, joint)| (handle, Box::new(joint.data)))?;
        let context = self.note(key, Override::Motor { joint, data })?;
        let mut joints = self.entities.world_mut().get_mut::<RapierContextJoints>(context)?;
        (joints.impulse_joints.get_mut(joint, true)?.data)
            .set_motor_model(JointAxis::AngX, MotorModel::ForceBased)
            .set_motor_velocity(JointAxis::AngX, motor.speed as f32, motor.gain.min(MAX_GAIN) as f32)
            .set_motor_max_force(JointAxis::AngX, motor.max_torque.min(MAX_TORQUE) as f32);
        Some(())
    }

    fn walker(&mut self, key: u64) -> Option<&mut Walker> {
        self.get::<KinematicCharacterController>(key)?;
        let mut character = self.entities.world_mut().get_entity_mut(entity(key)).ok()?;
        character.insert_if_new(Walker::default());
        Some(character.into_mut::<Walker>()?.into_inner())
    }
}

impl HostWorld for Physics<'_> {
    fn contains(&self, key: u64) -> bool {
        self.entities.contains(key)
    }

    fn position(&self, key: u64) -> [f64; 3] {
        self.body(key).map_or_else(|| self.entities.position(key), |body| array(body.translation()))
    }

    fn rotation(&self, key: u64) -> [f64; 4] {
        self.body(key).map_or_else(|| self.entities.rotation(key), |body| quat_array(*body.rotation()))
    }

    fn velocity(&self, key: u64) -> [f64; 3] {
        self.velocities(key)[0]
    }

    fn angular_velocity(&self, key: u64) -> [f64; 3] {
        self.velocities(key)[1]
    }

    fn center_of_mass(&self, key: u64) -> [f64; 3] {
        self.body(key)
            .map_or_else(|| self.position(key), |body| array(*body.position() * body.local_center_of_mass()))
    }

    fn kind(&self, key: u64) -> Result<BodyKind, Unsupported> {
        Ok(match self.body(key) {
            Some(body) if body.is_dynamic() => BodyKind::Dynamic,
            Some(body) if body.is_fixed() => BodyKind::Fixed,
            _ => BodyKind::Kinematic,
        })
    }

    /// A collider with no rigid body is scenery, unless a script or a controller moves it.
    fn is_fixed(&self, key: u64) -> bool {
        let is_scenery = || {
            self.get::<Collider>(key).is_some()
                && self.get::<Script>(key).is_none()
                && self.get::<KinematicCharacterController>(key).is_none()
        };
        self.body(key).map_or_else(is_scenery, raw::RigidBody::is_fixed)
    }

    fn mass(&self, key: u64) -> Result<f64, Unsupported> {
        Ok(self.body(key).ok_or(Unsupported)?.mass().into())
    }

    fn inertia(&self, key: u64) -> Result<[[f64; 3]; 3], Unsupported> {
        let Some(body) = self.body(key) else { return self.entities.inertia(key) };
        let tensor = body.mass_properties().local_mprops.reconstruct_inertia_matrix();
        Ok([tensor.x_axis, tensor.y_axis, tensor.z_axis].map(array))
    }

    fn gravity(&self, key: u64) -> Result<[f64; 3], Unsupported> {
        let (body, context) =
            self.body(key).zip(self.of_context::<RapierConfiguration>(key)).ok_or(Unsupported)?;
        Ok(array(context.gravity * body.gravity_scale()))
    }

    fn damping(&self, key: u64) -> [f64; 2] {
        self.body(key).map_or([0.0; 2], |body| [body.linear_damping().into(), body.angular_damping().into()])
    }

    fn add_load(&mut self, key: u64, force: [f64; 3], torque: [f64; 3]) {
        let handle = self.get::<RapierRigidBodyHandle>(key).map(|handle| handle.0);
        let Some((handle, body)) = handle.zip(self.body_mut(key)) else {
            return self.entities.add_load(key, force, torque);
        };
        let own = Override::Load { body: handle, force: body.user_force(), torque: body.user_torque() };
        body.add_force(vector(force), true);
        body.add_torque(vector(torque), true);
        self.note(key, own);
    }

    fn apply_impulse(&mut self, key: u64, linear: [f64; 3], angular: [f64; 3]) -> Result<(), Unsupported> {
        let body = self.body_mut(key).ok_or(Unsupported)?;
        body.apply_impulse(vector(linear), true);
        body.apply_torque_impulse(vector(angular), true);
        Ok(())
    }

    fn hinge(&self, key: u64) -> Option<Hinge> {
        let (_, joint) = self.own_joint(key)?;
        let carrier = self.of_context::<RapierRigidBodySet>(key)?.rigid_body_entity(joint.body1());
        // Rapier's `local_axis2` wrongly adds the anchor.
        let hinge =
            Hinge::new(array(joint.data.local_frame2.rotation * Vec3::X), carrier.map(Entity::to_bits));
        Some(hinge.through(array(joint.data.local_anchor2())))
    }

    /// Rapier's solver drives a hinge. A free body is left to Jounce, which turns it with a torque.
    fn drive(&mut self, key: u64, motor: &Motor) -> Result<(), Unsupported> {
        match self.kind(key)? {
            BodyKind::Kinematic => {
                self.set(key, &Setting::AngularVelocity(motor.axis.map(|part| part * motor.speed)))
            }
            _ if motor.on_hinge => self.drive_hinge(key, motor).ok_or(Unsupported),
            _ => Err(Unsupported),
        }
    }

    fn move_kinematic(
        &mut self,
        key: u64,
        position: [f64; 3],
        velocity: [f64; 3],
    ) -> Result<(), Unsupported> {
        if let Some(walker) = self.walker(key) {
            (walker.rise, walker.is_steered) = (0.0, true);
        }
        self.entities.move_kinematic(key, position, velocity)
    }

    fn turn_kinematic(
        &mut self,
        key: u64,
        rotation: [f64; 4],
        velocity: [f64; 3],
    ) -> Result<(), Unsupported> {
        self.entities.turn_kinematic(key, rotation, velocity)
    }

    fn walk(&mut self, key: u64, velocity: [f64; 3]) -> Result<(), Unsupported> {
        let is_solid = self.get::<Collider>(key).is_some() || self.body(key).is_some();
        match self.walker(key) {
            Some(walker) => walker.walk += vector(velocity),
            // Without a controller, a collider would walk through walls.
            None if is_solid => return Err(Unsupported),
            None => self.entities.walk(key, velocity)?,
        }
        Ok(())
    }

    fn jump(&mut self, key: u64, speed: f64) -> Result<(), Unsupported> {
        let walker = self.walker(key).ok_or(Unsupported)?;
        (walker.rise, walker.is_grounded) = (speed as f32, false);
        Ok(())
    }

    fn is_grounded(&self, key: u64) -> Result<bool, Unsupported> {
        self.get::<KinematicCharacterController>(key).ok_or(Unsupported)?;
        let by_game =
            || self.get::<KinematicCharacterControllerOutput>(key).is_some_and(|output| output.grounded);
        Ok(self.get::<Walker>(key).map_or_else(by_game, |walker| walker.is_grounded))
    }

    fn set(&mut self, key: u64, setting: &Setting) -> Result<(), Unsupported> {
        match self.body(key) {
            Some(_) => self.set_option(key, setting).ok_or(Unsupported),
            None => self.entities.set(key, setting),
        }
    }

    fn create(&mut self, body: &NewBody) -> Result<u64, Unsupported> {
        self.make(body).map(Entity::to_bits).ok_or(Unsupported)
    }

    fn contacts(&self, each: &mut dyn FnMut(Touch)) -> Result<(), Unsupported> {
        self.space().ok_or(Unsupported)?.touches().for_each(each);
        Ok(())
    }

    fn overlaps(&self, region: &Region, each: &mut dyn FnMut(u64)) -> Result<(), Unsupported> {
        let (space, solid) = self.space().zip(placed(region)).ok_or(Unsupported)?;
        space.overlaps(&solid, each);
        for (point, body) in self.entities.points_near(region) {
            if solid.1.raw.contains_local_point(point) && self.get::<Collider>(body.to_bits()).is_none() {
                each(body.to_bits());
            }
        }
        Ok(())
    }

    fn ray(&self, ray: &Ray, sees: &dyn Fn(u64) -> bool) -> Result<Option<Hit>, Unsupported> {
        Ok(self.space().ok_or(Unsupported)?.ray(ray, sees))
    }

    fn cast(
        &self,
        region: &Region,
        ray: &Ray,
        sees: &dyn Fn(u64) -> bool,
    ) -> Result<Option<Hit>, Unsupported> {
        let (space, solid) = self.space().zip(placed(region)).ok_or(Unsupported)?;
        Ok(space.cast(&solid, ray, sees))
    }

    fn tags(&self, key: u64, each: &mut dyn FnMut(&str)) -> Result<(), Unsupported> {
        self.entities.tags(key, each)
    }

    fn appearance(&self, key: u64) -> Result<Appearance, Unsupported> {
        self.entities.appearance(key)
    }

    fn remove(&mut self, key: u64) -> Result<(), Unsupported> {
        // Rapier would otherwise keep it for this step, in which it could strike something.
        if let Some(body) = self.body_mut(key) {
            body.set_enabled(false);
        }
        self.entities.remove(key)
    }

    fn take_removed(&mut self, each: &mut dyn FnMut(u64)) -> Result<(), Unsupported> {
        self.entities.take_removed(each)
    }

    fn state(&mut self) -> Option<&mut dyn Any> {
        self.entities.state()
    }
}
