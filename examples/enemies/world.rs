//! A Rapier world that Jounce's scripts can drive. Copy this file and its folder, and change them to suit your game.
//!
//! The game uses `physics` as it likes, but removes bodies with `despawn` and steps with `step`.

mod building;
mod kinematics;

use std::any::Any;

use jounce::{
    BodyKind, Hinge, Hit, HostWorld, Motor, NewBody, Ray, Region, Setting, Solid, Touch, Unsupported,
};
use rapier3d::parry::query::ShapeCastOptions;
use rapier3d::prelude::{
    Collider, ColliderHandle, GenericJoint, ImpulseJoint, ImpulseJointHandle, JointAxesMask, JointAxis,
    MotorModel, PhysicsWorld, Pose, QueryFilter, RigidBody, RigidBodyHandle, Rotation, SharedShape, Vector,
};

/// Bodies touch when one pushes the other, or they are this near, in metres.
const TOUCHING: f32 = 1e-3;

#[derive(Default)]
pub(crate) struct World {
    pub(crate) physics: PhysicsWorld,
    /// The forces and torques that bodies bore before each of Jounce's loads. Rapier keeps both from step to
    /// step, so putting these back leaves the game's own exactly as they were.
    own_loads: Vec<(RigidBodyHandle, Vector, Vector)>,
    /// Jounce's loads for the coming step.
    loads: Vec<(RigidBodyHandle, Vector, Vector)>,
    /// The joints that Jounce drives in the coming step, as they were before.
    driven: Vec<(ImpulseJointHandle, GenericJoint)>,
    kinematics: kinematics::Kinematics,
    removed: Vec<u64>,
}

/// What Jounce knows a body by. The generation is part of it, so no key is ever used twice.
pub(crate) fn key(body: RigidBodyHandle) -> u64 {
    let (index, generation) = body.into_raw_parts();
    u64::from(generation) << 32 | u64::from(index)
}

fn handle(key: u64) -> RigidBodyHandle {
    RigidBodyHandle::from_raw_parts(key as u32, (key >> 32) as u32)
}

fn array(vector: Vector) -> [f64; 3] {
    vector.to_array().map(f64::from)
}

fn vector(array: [f64; 3]) -> Vector {
    array.map(|part| part as f32).into()
}

fn quaternion(array: [f64; 4]) -> Rotation {
    Rotation::from_array(array.map(|part| part as f32))
}

fn placed(region: &Region) -> Result<(Pose, SharedShape), Unsupported> {
    let half = |length: f64| length as f32 / 2.0;
    let shape = match region.solid {
        Solid::Ball { radius } => SharedShape::ball(radius as f32),
        Solid::Box { size: [x, y, z] } => SharedShape::cuboid(half(x), half(y), half(z)),
        Solid::Capsule { radius, height } => {
            SharedShape::capsule_y(half(height) - radius as f32, radius as f32)
        }
        Solid::Cylinder { radius, height } => SharedShape::cylinder(half(height), radius as f32),
        Solid::Cone { radius, height } => SharedShape::cone(half(height), radius as f32),
        Solid::Hull { ref points } => {
            SharedShape::convex_hull(&points.iter().copied().map(vector).collect::<Vec<_>>())
                .ok_or(Unsupported)?
        }
        _ => return Err(Unsupported),
    };
    Ok((Pose::from_parts(vector(region.position), quaternion(region.rotation)), shape))
}

impl World {
    pub(crate) fn despawn(&mut self, body: RigidBodyHandle) {
        if self.physics.remove_body(body).is_some() {
            self.kinematics.forget(key(body));
            self.removed.push(key(body));
        }
    }

    /// Takes one step with Jounce's loads, motors and moves, and then takes them back.
    pub(crate) fn step(&mut self, dt: f64) {
        for (handle, force, torque) in self.loads.drain(..) {
            let Some(body) = self.physics.bodies.get_mut(handle) else { continue };
            self.own_loads.push((handle, body.user_force(), body.user_torque()));
            body.add_force(force, true);
            body.add_torque(torque, true);
        }
        self.physics.integration_parameters.dt = dt as f32;
        self.kinematics.launch(&mut self.physics);
        self.physics.step();
        self.kinematics.land(&mut self.physics);
        for (handle, force, torque) in self.own_loads.drain(..).rev() {
            let body = &mut self.physics.bodies[handle];
            body.reset_forces(false);
            body.reset_torques(false);
            body.add_force(force, false);
            body.add_torque(torque, false);
        }
        for (handle, before) in self.driven.drain(..).rev() {
            if let Some(joint) = self.physics.impulse_joints.get_mut(handle, false) {
                (joint.data.motor_axes, joint.data.motors) = (before.motor_axes, before.motors);
            }
        }
    }

    fn body(&self, key: u64) -> &RigidBody {
        &self.physics.bodies[handle(key)]
    }

    /// The key of a collider's body. A collider with no body gets one that is no body's.
    fn owner(&self, collider: ColliderHandle) -> u64 {
        key(self
            .physics
            .colliders
            .get(collider)
            .and_then(Collider::parent)
            .unwrap_or(RigidBodyHandle::invalid()))
    }

    /// The first revolute joint that has this body as its second.
    fn own_joint(&self, key: u64) -> Option<(ImpulseJointHandle, &ImpulseJoint)> {
        self.physics.impulse_joints_with(handle(key)).find_map(|(_, _, id, joint)| {
            let turns = joint.data.locked_axes == JointAxesMask::LOCKED_REVOLUTE_AXES;
            (turns && joint.body2() == handle(key)).then_some((id, joint))
        })
    }
}

impl HostWorld for World {
    fn contains(&self, key: u64) -> bool {
        self.physics.bodies.contains(handle(key))
    }

    fn position(&self, key: u64) -> [f64; 3] {
        array(self.body(key).translation())
    }

    fn rotation(&self, key: u64) -> [f64; 4] {
        self.body(key).rotation().to_array().map(f64::from)
    }

    fn velocity(&self, key: u64) -> [f64; 3] {
        array(self.body(key).linvel())
    }

    fn angular_velocity(&self, key: u64) -> [f64; 3] {
        array(self.body(key).angvel())
    }

    fn center_of_mass(&self, key: u64) -> [f64; 3] {
        array(self.body(key).center_of_mass())
    }

    fn kind(&self, key: u64) -> Result<BodyKind, Unsupported> {
        Ok(match self.body(key) {
            body if body.is_fixed() => BodyKind::Fixed,
            body if body.is_kinematic() => BodyKind::Kinematic,
            _ => BodyKind::Dynamic,
        })
    }

    fn mass(&self, key: u64) -> Result<f64, Unsupported> {
        Ok(self.body(key).mass().into())
    }

    fn inertia(&self, key: u64) -> Result<[[f64; 3]; 3], Unsupported> {
        let tensor = self.body(key).mass_properties().local_mprops.reconstruct_inertia_matrix();
        Ok([tensor.x_axis, tensor.y_axis, tensor.z_axis].map(array))
    }

    fn add_load(&mut self, key: u64, force: [f64; 3], torque: [f64; 3]) {
        self.loads.push((handle(key), vector(force), vector(torque)));
    }

    fn apply_impulse(&mut self, key: u64, linear: [f64; 3], angular: [f64; 3]) -> Result<(), Unsupported> {
        let body = &mut self.physics.bodies[handle(key)];
        body.apply_impulse(vector(linear), true);
        body.apply_torque_impulse(vector(angular), true);
        Ok(())
    }

    fn hinge(&self, body: u64) -> Option<Hinge> {
        let (_, joint) = self.own_joint(body)?;
        // Rapier's `local_axis2` would add the anchor to the axis.
        let axis = joint.data.local_frame2.rotation * Vector::X;
        let hinge = Hinge::new(array(axis), Some(key(joint.body1())));
        Some(hinge.through(array(joint.data.local_anchor2())))
    }

    /// Rapier's solver drives hinges. A free body is left to Jounce, which turns it with a torque.
    fn drive(&mut self, key: u64, motor: &Motor) -> Result<(), Unsupported> {
        if self.body(key).is_kinematic() {
            self.physics.bodies[handle(key)].set_angvel(vector(motor.axis) * motor.speed as f32, true);
            return Ok(());
        }
        let (id, _) = self.own_joint(key).filter(|_| motor.on_hinge).ok_or(Unsupported)?;
        let joint = &mut self.physics.impulse_joints.get_mut(id, true).ok_or(Unsupported)?.data;
        self.driven.push((id, *joint));
        joint
            .set_motor_model(JointAxis::AngX, MotorModel::ForceBased)
            .set_motor_velocity(JointAxis::AngX, motor.speed as f32, motor.gain.min(1e9) as f32)
            .set_motor_max_force(JointAxis::AngX, motor.max_torque.min(1e18) as f32);
        Ok(())
    }

    fn contacts(&self, each: &mut dyn FnMut(Touch)) -> Result<(), Unsupported> {
        for pair in self.physics.contact_pairs().filter(|pair| pair.has_any_active_contact()) {
            let Some((manifold, contact)) = pair.find_deepest_contact() else { continue };
            let Some(first) = self.physics.colliders.get(pair.collider1) else { continue };
            // Rapier also lists contacts that it only foresees.
            let impulse = pair.total_impulse_magnitude();
            if impulse > 0.0 || contact.dist <= TOUCHING {
                let bodies = [pair.collider1, pair.collider2].map(|collider| self.owner(collider));
                let point = *first.position() * contact.local_p1;
                each(Touch::new(bodies, array(point), array(manifold.data.normal), impulse.into()));
            }
        }
        Ok(())
    }

    fn overlaps(&self, region: &Region, each: &mut dyn FnMut(u64)) -> Result<(), Unsupported> {
        let (pose, shape) = placed(region)?;
        let found = self.physics.intersect_shape(pose, &*shape, QueryFilter::new().exclude_sensors());
        found.for_each(|(collider, _)| each(self.owner(collider)));
        Ok(())
    }

    fn ray(&self, ray: &Ray, sees: &dyn Fn(u64) -> bool) -> Result<Option<Hit>, Unsupported> {
        let is_seen = |collider, _: &Collider| sees(self.owner(collider));
        let filter = QueryFilter::new().exclude_sensors().predicate(&is_seen);
        let line = rapier3d::prelude::Ray::new(vector(ray.origin), vector(ray.direction));
        Ok(self.physics.cast_ray_and_get_normal(&line, ray.length as f32, true, filter).map(
            |(collider, hit)| {
                let point = line.point_at(hit.time_of_impact);
                Hit::new(self.owner(collider), hit.time_of_impact.into(), array(point), array(hit.normal))
            },
        ))
    }

    fn cast(
        &self,
        region: &Region,
        ray: &Ray,
        sees: &dyn Fn(u64) -> bool,
    ) -> Result<Option<Hit>, Unsupported> {
        let is_seen = |collider, _: &Collider| sees(self.owner(collider));
        let filter = QueryFilter::new().exclude_sensors().predicate(&is_seen);
        let ((pose, shape), options) =
            (placed(region)?, ShapeCastOptions::with_max_time_of_impact(ray.length as f32));
        Ok(self.physics.cast_shape(&pose, vector(ray.direction), &*shape, options, filter).map(
            |(collider, hit)| {
                Hit::new(
                    self.owner(collider),
                    hit.time_of_impact.into(),
                    array(hit.witness1),
                    array(hit.normal1),
                )
            },
        ))
    }

    fn remove(&mut self, key: u64) -> Result<(), Unsupported> {
        self.despawn(handle(key));
        Ok(())
    }

    fn take_removed(&mut self, each: &mut dyn FnMut(u64)) -> Result<(), Unsupported> {
        self.removed.drain(..).for_each(each);
        Ok(())
    }

    fn state(&mut self) -> Option<&mut dyn Any> {
        Some(self)
    }

    fn gravity(&self, key: u64) -> Result<[f64; 3], Unsupported> {
        Ok(array(self.physics.gravity * self.body(key).gravity_scale()))
    }

    fn damping(&self, key: u64) -> [f64; 2] {
        [self.body(key).linear_damping(), self.body(key).angular_damping()].map(f64::from)
    }

    fn move_kinematic(
        &mut self,
        key: u64,
        position: [f64; 3],
        velocity: [f64; 3],
    ) -> Result<(), Unsupported> {
        self.kinematics.target(key).position = Some((vector(position), vector(velocity)));
        Ok(())
    }

    fn turn_kinematic(&mut self, key: u64, rotation: [f64; 4], spin: [f64; 3]) -> Result<(), Unsupported> {
        self.kinematics.target(key).rotation = Some((quaternion(rotation), vector(spin)));
        Ok(())
    }

    fn create(&mut self, body: &NewBody) -> Result<u64, Unsupported> {
        building::create(&mut self.physics, body).map(key)
    }

    fn set(&mut self, key: u64, setting: &Setting) -> Result<(), Unsupported> {
        match *setting {
            Setting::Character { step, slope } => {
                self.kinematics.add_character(key, step as f32, slope as f32)
            }
            _ => building::set(&mut self.physics, handle(key), setting)?,
        }
        Ok(())
    }

    fn walk(&mut self, key: u64, velocity: [f64; 3]) -> Result<(), Unsupported> {
        self.kinematics.characters.get_mut(&key).ok_or(Unsupported)?.walk += vector(velocity);
        Ok(())
    }

    fn jump(&mut self, key: u64, speed: f64) -> Result<(), Unsupported> {
        self.kinematics.characters.get_mut(&key).ok_or(Unsupported)?.is_grounded = false;
        let body = &mut self.physics.bodies[handle(key)];
        body.set_linvel(body.linvel().with_y(speed as f32), true);
        Ok(())
    }

    fn is_grounded(&self, key: u64) -> Result<bool, Unsupported> {
        Ok(self.kinematics.characters.get(&key).ok_or(Unsupported)?.is_grounded)
    }
}
