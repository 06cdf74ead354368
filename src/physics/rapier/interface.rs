//! Loads and sensors: [`RapierWorld`] as a [`World`].

use glam::{DMat3, DQuat, DVec3};

use super::RapierWorld;
use super::bodies::loads::Pulse;
use crate::physics::{
    Axis, BodyId, BodyKind, Contact, Effort, JointId, Load, MassSpec, Screw, Shaft, ShaftRef, StepReport,
    Timing, Unsupported, World, Wrench,
};

/// A body rests when no point of it moves faster than this, in m/s, or gains speed faster than this, in m/s².
const RESTING: (f64, f64) = (0.01, 0.5);

impl RapierWorld {
    #[inline]
    fn add_load(&mut self, body: BodyId, load: Screw, timing: Timing) {
        let loads = &mut self.mark_loaded(body).loads;
        match timing {
            Timing::Law { is_new } => loads.add_law(load, is_new),
            Timing::Held { share: 1.0, .. } => loads.sum = loads.sum + load,
            Timing::Held { from, share } => loads.pulses.push(Pulse { load, during: [from, from + share] }),
        }
    }
}

impl World for RapierWorld {
    fn find(&self, name: &str) -> Option<BodyId> {
        self.bodies.find(name).map(BodyId::from_key)
    }

    fn contains(&self, body: BodyId) -> bool {
        self.states.get(body.index as usize).is_some_and(|state| state.id == Some(body))
    }

    fn name(&self, body: BodyId) -> &str {
        self.bodies.get(body.key()).map_or("", |entry| &entry.name)
    }

    fn has_tag(&self, body: BodyId, tag: &str) -> bool {
        self.settings(body).tags.iter().any(|own| own == tag)
    }

    fn tags(&self, body: BodyId) -> Result<Vec<String>, Unsupported> {
        Ok(self.settings(body).tags.clone())
    }

    fn bodies(&self) -> Vec<BodyId> {
        self.bodies.keys().into_iter().map(BodyId::from_key).filter(|&body| !self.is_camera(body)).collect()
    }

    fn position(&self, body: BodyId) -> DVec3 {
        self.state(body).position
    }

    fn rotation(&self, body: BodyId) -> DQuat {
        self.state(body).motion.rotation
    }

    fn velocity(&self, body: BodyId) -> DVec3 {
        self.state(body).motion.velocity
    }

    fn angular_velocity(&self, body: BodyId) -> DVec3 {
        self.state(body).motion.spin
    }

    /// Not knowing when it acts, this spreads a force over the step.
    fn apply(&mut self, body: BodyId, load: &Load, share: f64) {
        let (load, share) = match *load {
            Load::Wrench { arm, force, torque } => (Wrench { force, torque, arm }.times(share).into(), 1.0),
            Load::JointEffort { joint, effort } => (Load::JointEffort { joint, effort: effort * share }, 1.0),
            drive => (drive, share),
        };
        self.apply_timed(body, &load, Timing::Held { from: 0.0, share });
    }

    fn apply_timed(&mut self, body: BodyId, load: &Load, timing: Timing) {
        match *load {
            Load::Wrench { force, torque, .. } => {
                self.add_load(body, Screw { linear: force, angular: torque }, timing)
            }
            Load::JointEffort { joint, effort } => {
                self.drives.note_push(joint, effort * timing.share());
                for (body, load) in self.effort_on_ends(joint, effort).into_iter().flatten() {
                    self.add_load(body, Screw { linear: load.force, angular: load.torque }, timing);
                }
            }
            Load::Motor { axis, .. } | Load::Servo { axis, .. } | Load::Pd { axis, .. } => {
                self.mark_loaded(body);
                self.request_drive(body, axis, load, timing.share());
            }
            Load::Law { joint, .. } => {
                self.mark_loaded(body);
                self.request_drive(body, Axis::Joint(joint), load, timing.share());
            }
        }
    }

    fn step(&mut self, dt: f64, report: &mut StepReport) {
        self.advance(dt, report);
    }

    fn is_still(&self) -> bool {
        self.zones.is_quiet()
            && self.awake.iter().all(|&body| !self.contains(body) || self.is_fixed(body))
            && self.softs.are_still()
    }

    fn body_count(&self) -> usize {
        self.bodies.len()
    }

    fn is_named(&self, body: BodyId) -> bool {
        self.bodies.get(body.key()).is_some_and(|entry| entry.named)
    }

    fn is_fixed(&self, body: BodyId) -> bool {
        self.state(body).kind == BodyKind::Fixed
    }

    fn center_of_mass(&self, body: BodyId) -> DVec3 {
        self.state(body).motion.center
    }

    fn mass(&self, body: BodyId) -> Result<f64, Unsupported> {
        Ok(match self.settings(body).mass {
            MassSpec::Mass(mass) => mass,
            MassSpec::Density(_) => self.mass_of(body),
            MassSpec::Massless => 0.0,
        })
    }

    fn inertia(&self, body: BodyId) -> Result<DVec3, Unsupported> {
        if self.settings(body).mass == MassSpec::Massless {
            return Ok(DVec3::ZERO);
        }
        Ok(self.inertia_tensor(body)?.diagonal())
    }

    fn inertia_tensor(&self, body: BodyId) -> Result<DMat3, Unsupported> {
        Ok(self.settings(body).inertia.unwrap_or(self.local_inertia(body)))
    }

    fn kinetic_energy(&self, body: BodyId) -> Result<f64, Unsupported> {
        let turning = self.moment_about(body, self.angular_velocity(body));
        Ok((self.mass(body)? * self.velocity(body).length_squared() + turning) / 2.0
            + self.rotor_energy(body))
    }

    fn acceleration(&self, body: BodyId) -> Result<DVec3, Unsupported> {
        Ok(self.state(body).acceleration)
    }

    fn work(&self, body: BodyId) -> Result<f64, Unsupported> {
        Ok(self.state(body).work)
    }

    fn power(&self, body: BodyId) -> Result<f64, Unsupported> {
        Ok(self.state(body).power)
    }

    fn shaft(&self, shaft: ShaftRef) -> Result<Shaft, Unsupported> {
        Ok(self.read_shaft(shaft))
    }

    fn touching(&self, body: BodyId, other: Option<BodyId>) -> Result<bool, Unsupported> {
        Ok(other.map_or_else(|| self.touches_anything(body), |other| self.touch(body, other)))
    }

    fn contacts(&self, body: BodyId) -> Result<Vec<Contact>, Unsupported> {
        Ok(self.contacts_of(body))
    }

    /// A body at the top of its flight does not rest, nor one just let go under gravity.
    fn is_resting(&self, body: BodyId) -> bool {
        let state = self.state(body);
        let weight = self.gravity * self.settings(body).gravity_scale;
        let untried = state.placed && state.is_dynamic() && weight != DVec3::ZERO;
        state.kind == BodyKind::Fixed
            || (!untried && state.surface_speed() < RESTING.0 && state.acceleration.length() < RESTING.1)
    }

    fn has_motors(&self, _body: BodyId) -> bool {
        true
    }

    fn own_hinge(&self, body: BodyId) -> Option<(JointId, DVec3)> {
        let hinge = self.own_joint(body).filter(|&joint| self.joint_settings(joint).kind.is_hinge())?;
        Some((hinge, self.joint_axis(hinge)))
    }

    fn motor_effort(&self, body: BodyId, axis: Axis) -> Option<Effort> {
        self.last_drive(body, axis).map(|drive| drive.effort)
    }

    fn drive_effort(&self, body: BodyId, axis: Axis) -> f64 {
        match self.driven_axis(body, axis) {
            Axis::Joint(joint) => self.joint_effort(joint),
            axis => self.motor_effort(body, axis).unwrap_or_default().size,
        }
    }

    fn add_work(&mut self, body: BodyId, work: f64) {
        let (dt, state) = (self.dt, &mut self.states[body.index as usize]);
        state.work += work;
        state.power += work / dt;
        // That is what takes the power back to zero in the next step.
        self.were_loaded.push(body);
    }

    fn impulse(&mut self, body: BodyId, linear: DVec3, angular: DVec3) -> Result<(), Unsupported> {
        if self.shares_impulses(body) {
            self.strike_mechanism(body, Screw { linear, angular });
            return Ok(());
        }
        let state = self.state(body);
        let mut motion = state.motion;
        if state.is_dynamic() {
            motion.add(state.inertia.response(motion.rotation, Screw { linear, angular }));
        } else if state.kind == BodyKind::Kinematic {
            motion.velocity = self.throw_character(body, linear);
        }
        self.set_velocities(body, motion.velocity, motion.spin);
        Ok(())
    }

    fn remove(&mut self, body: BodyId) -> Result<(), Unsupported> {
        self.remove_body(body);
        Ok(())
    }
}
