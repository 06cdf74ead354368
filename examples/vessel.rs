//! A host with a vessel of its own, which a script drives through a kind of actuator that the host defines.
//!
//! The script opens the throttle, and then puts the rudder over. A propeller's thrust falls as the water
//! comes at it faster, so the vessel settles where that thrust meets its drag.
//!
//!     cargo run --example vessel

use jounce::{ActuatorKind, ForceTarget, KindForce, KindStep, MotionRuntime, Pose, Value};

const RIG: &str = r#"
(actuator "Screw" {:pitch-speed 8} :node "Tug" :kind :propeller :point "stern" :dir [1 0 0] :magnitude 4000)
(actuator "Rudder" :node "Tug" :kind :force :point "stern" :dir [0 0 1] :magnitude 100N :on false)
(after 30s (actuator-on "Rudder"))
"#;

const MASS: f64 = 2000.0;
const INERTIA: f64 = 3000.0;
/// In newtons for each m/s, and newton metres for each rad/s.
const DRAG: f64 = 500.0;
const TURNING_DRAG: f64 = 2000.0;

/// It moves in x and z, and turns about y.
#[derive(Clone, Copy, Default)]
pub struct Vessel {
    position: [f64; 3],
    /// In m/s.
    pub velocity: [f64; 3],
    heading: f64,
    /// In rad/s about y.
    pub turning: f64,
    force: [f64; 3],
    torque: f64,
}

impl Vessel {
    fn step(&mut self, dt: f64) {
        for axis in [0, 2] {
            self.velocity[axis] += (self.force[axis] - DRAG * self.velocity[axis]) / MASS * dt;
            self.position[axis] += self.velocity[axis] * dt;
        }
        self.turning += (self.torque - TURNING_DRAG * self.turning) / INERTIA * dt;
        self.heading += self.turning * dt;
        (self.force, self.torque) = Default::default();
    }

    fn moment(&self, push: [f64; 3], at: [f64; 3]) -> f64 {
        (at[2] - self.position[2]) * push[0] - (at[0] - self.position[0]) * push[2]
    }
}

impl ForceTarget for Vessel {
    fn pose(&self) -> Pose {
        let (sine, cosine) = libm::sincos(self.heading / 2.0);
        Pose { position: self.position, rotation: [0.0, sine, 0.0, cosine] }
    }

    fn velocity(&self) -> [f64; 3] {
        self.velocity
    }

    fn angular_velocity(&self) -> [f64; 3] {
        [0.0, self.turning, 0.0]
    }

    fn apply_force(&mut self, force: [f64; 3], at: [f64; 3]) {
        self.force = [0, 1, 2].map(|axis| self.force[axis] + force[axis]);
        self.torque += self.moment(force, at);
    }

    fn apply_torque(&mut self, torque: [f64; 3]) {
        self.torque += torque[1];
    }

    fn apply_impulse(&mut self, impulse: [f64; 3], at: [f64; 3]) {
        self.velocity = [0, 1, 2].map(|axis| self.velocity[axis] + impulse[axis] / MASS);
        self.turning += self.moment(impulse, at) / INERTIA;
    }
}

/// Gives `:magnitude` at rest, and nothing when the water comes at `:pitch-speed`.
struct Propeller;

impl ActuatorKind for Propeller {
    fn validate(&self, definition: &Value) -> Vec<(String, String)> {
        match definition.get("pitch-speed") {
            Some(Value::Number(speed)) if *speed > 0.0 => Vec::new(),
            _ => vec![("pitch-speed".into(), "must be a speed above zero".into())],
        }
    }

    fn force(&self, step: &KindStep) -> Option<KindForce> {
        let (dir, pitch_speed) = (step.dir()?, f64::try_from(step.field("pitch-speed")?).ok()?);
        let inflow: f64 = dir.iter().zip(step.point_velocity()).map(|(along, part)| along * part).sum();
        let thrust = step.magnitude() * step.value() * (1.0 - inflow / pitch_speed);
        Some(KindForce::new(dir.map(|along| along * thrust)))
    }
}

/// The vessel after each ten seconds of a minute.
pub fn sail() -> Result<Vec<Vessel>, Box<dyn std::error::Error>> {
    let mut rt = MotionRuntime::new();
    rt.register_actuator_kind("propeller", Propeller)?;
    rt.add_target("Tug", Vessel::default());
    rt.add_point("stern", "Tug", [-4.0, 0.0, 0.0])?;
    rt.set_source("rig", RIG)?;

    let (dt, mut log) = (rt.dt(), Vec::new());
    for step in 1..=60 * 120 {
        if let Some(error) = rt.step().errors().first() {
            return Err(error.to_string().into());
        }
        let mut tug = rt.target::<Vessel>("Tug").ok_or("the tug has gone")?;
        tug.step(dt);
        if step % (10 * 120) == 0 {
            log.push(*tug);
        }
    }
    Ok(log)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for (tug, time) in sail()?.iter().zip((10..).step_by(10)) {
        let ([x, _, z], speed) = (tug.position, libm::hypot(tug.velocity[0], tug.velocity[2]));
        println!("{time} s: at [{x:.0} {z:.0}], {speed:.2} m/s, heading {:.0}°", tug.heading.to_degrees());
    }
    Ok(())
}
