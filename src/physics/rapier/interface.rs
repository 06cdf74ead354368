//! Loads and sensors: [`RapierWorld`] as a [`World`].

use glam::{DQuat, DVec3};

use super::RapierWorld;
use crate::physics::{
    Axis, BodyId, BodyKind, Effort, JointId, Load, Shaft, ShaftRef, StepReport, Unsupported, World,
};

/// A body rests when no point of it moves faster than this, in m/s, or gains speed faster than this, in m/s².
const RESTING: (f32, f32) = (0.01, 0.5);

impl RapierWorld {
    pub(super) fn read_shaft(&self, ShaftRef { body, axis }: ShaftRef) -> Shaft {
        let motion = self.motion(body);
        let about = |turned: DVec3, spin: glam::Vec3, axis: glam::Vec3| Shaft {
            angle: turned.dot(axis.as_dvec3().normalize_or_zero()),
            speed: spin.dot(axis).into(),
        };
        match axis {
            Axis::Own => {
                let axis = self.own_joint(body).map_or(Axis::Local(glam::Vec3::Z), Axis::Joint);
                self.read_shaft(ShaftRef { body, axis })
            }
            Axis::Joint(joint) if self.contains_joint(joint) => self.joint_shaft(self.joint(joint)),
            Axis::Joint(_) => Shaft::default(),
            Axis::Local(axis) => about(motion.turned_local, motion.rotation.conjugate() * motion.spin, axis),
            Axis::World(axis) => about(motion.turned_world, motion.spin, axis),
        }
    }
}

impl World for RapierWorld {
    fn find(&self, name: &str) -> Option<BodyId> {
        self.bodies.find(name).map(BodyId::from_key)
    }

    fn contains(&self, body: BodyId) -> bool {
        self.motions.get(body.index as usize).is_some_and(|motion| motion.id == Some(body))
    }

    fn name(&self, body: BodyId) -> &str {
        self.bodies.get(body.key()).map_or("", |entry| &entry.name)
    }

    fn has_tag(&self, body: BodyId, tag: &str) -> bool {
        self.settings(body).tags.iter().any(|own| own == tag)
    }

    fn bodies(&self) -> Vec<BodyId> {
        self.bodies.keys().into_iter().map(BodyId::from_key).collect()
    }

    fn position(&self, body: BodyId) -> DVec3 {
        self.motion(body).position.as_dvec3()
    }

    fn rotation(&self, body: BodyId) -> DQuat {
        self.motion(body).rotation.as_dquat().normalize()
    }

    fn velocity(&self, body: BodyId) -> DVec3 {
        self.motion(body).velocity.as_dvec3()
    }

    fn angular_velocity(&self, body: BodyId) -> DVec3 {
        self.motion(body).spin.as_dvec3()
    }

    fn apply(&mut self, body: BodyId, load: &Load, share: f64) {
        let motion = self.mark_loaded(body);
        match *load {
            Load::Wrench { force, torque, .. } => {
                motion.force += force * share;
                motion.torque += torque * share;
            }
            Load::JointEffort { joint, effort } => self.request_effort(joint, effort * share),
            Load::Motor { axis, .. } | Load::Servo { axis, .. } => {
                self.request_drive(body, axis, load, share)
            }
        }
    }

    fn step(&mut self, dt: f64, report: &mut StepReport) {
        self.advance(dt, report);
    }

    fn is_still(&self) -> bool {
        self.zones.is_quiet()
            && self.awake.iter().all(|&body| !self.contains(body) || self.is_fixed(body))
            && self.softs_are_still()
    }

    fn body_count(&self) -> usize {
        self.bodies.len()
    }

    fn is_named(&self, body: BodyId) -> bool {
        self.bodies.get(body.key()).is_some_and(|entry| entry.named)
    }

    fn is_fixed(&self, body: BodyId) -> bool {
        self.motion(body).kind == BodyKind::Fixed
    }

    fn center_of_mass(&self, body: BodyId) -> DVec3 {
        self.motion(body).center.as_dvec3()
    }

    fn mass(&self, body: BodyId) -> Result<f64, Unsupported> {
        Ok(match self.settings(body).heft {
            crate::physics::Heft::Mass(mass) => mass,
            crate::physics::Heft::Density(_) => self.mass_of(body),
        })
    }

    fn inertia(&self, body: BodyId) -> Result<DVec3, Unsupported> {
        let tensor = self.local_inertia(body);
        Ok(self.settings(body).inertia.unwrap_or(DVec3::new(
            tensor.x_axis.x,
            tensor.y_axis.y,
            tensor.z_axis.z,
        )))
    }

    fn kinetic_energy(&self, body: BodyId) -> Result<f64, Unsupported> {
        let turning = self.moment_about(body, self.angular_velocity(body));
        Ok((self.mass(body)? * self.velocity(body).length_squared() + turning) / 2.0)
    }

    fn acceleration(&self, body: BodyId) -> Result<DVec3, Unsupported> {
        Ok(self.motion(body).acceleration.as_dvec3())
    }

    fn work(&self, body: BodyId) -> Result<f64, Unsupported> {
        Ok(self.motion(body).work)
    }

    fn power(&self, body: BodyId) -> Result<f64, Unsupported> {
        Ok(self.motion(body).power)
    }

    fn shaft(&self, shaft: ShaftRef) -> Result<Shaft, Unsupported> {
        Ok(self.read_shaft(shaft))
    }

    fn touching(&self, body: BodyId, other: Option<BodyId>) -> Result<bool, Unsupported> {
        Ok(other.map_or_else(|| self.touches_anything(body), |other| self.touch(body, other)))
    }

    /// A body at the top of its flight does not rest, nor one just let go under gravity.
    fn is_resting(&self, body: BodyId) -> bool {
        let motion = self.motion(body);
        let weight = self.gravity * self.settings(body).gravity_scale;
        let untried = motion.placed && motion.is_dynamic() && weight != DVec3::ZERO;
        motion.kind == BodyKind::Fixed
            || (!untried && motion.surface_speed() < RESTING.0 && motion.acceleration.length() < RESTING.1)
    }

    fn has_motors(&self, _body: BodyId) -> bool {
        true
    }

    fn own_hinge(&self, body: BodyId) -> Option<(JointId, DVec3)> {
        let hinge = self.own_joint(body).filter(|&joint| self.joint_settings(joint).kind.is_hinge())?;
        Some((hinge, self.joint_axis(hinge)))
    }

    fn motor_effort(&self, body: BodyId, axis: Axis) -> Option<Effort> {
        self.drive_effort(body, axis)
    }

    fn add_work(&mut self, body: BodyId, work: f64) {
        self.credit(body, work);
    }

    fn impulse(&mut self, body: BodyId, linear: DVec3, angular: DVec3) -> Result<(), Unsupported> {
        let rigid = self.rigid_mut(body);
        rigid.apply_impulse(linear.as_vec3(), true);
        rigid.apply_torque_impulse(angular.as_vec3(), true);
        self.catch_up_with_impulse(body);
        Ok(())
    }

    fn remove(&mut self, body: BodyId) -> Result<(), Unsupported> {
        self.remove_body(body);
        Ok(())
    }

    fn rapier(&self) -> Option<&RapierWorld> {
        Some(self)
    }

    fn rapier_mut(&mut self) -> Option<&mut RapierWorld> {
        Some(self)
    }
}
