//! A game with its own physics, a few lines of point masses, whose guards are scripted in Jounce.
//!
//! Each guard flies to its post and reports in. The game then sounds an alarm, and shoots one down.
//!
//!     cargo run --example host

use std::collections::BTreeMap;

use jounce::{HostWord, HostWorld, MotionRuntime, Quantity, RunOptions, Value};

const RULES: &str = r#"
(defn fly-to [place]
  (until (and (< (distance (position) place) 5cm) (< (speed) 0.1m/s))
    (force (thrust (- place (position)) (velocity)))))
"#;

const GUARD: &str = r#"
(fly-to post)
(emit :at-post {:guard callsign})
(fly-to (:at (wait-for :alarm)))
(emit :at-alarm {:guard callsign})
"#;

#[derive(Default)]
struct Drone {
    position: [f64; 3],
    velocity: [f64; 3],
    force: [f64; 3],
}

/// Drones of one kilogram, by key.
#[derive(Default)]
struct Game(BTreeMap<u64, Drone>);

impl Game {
    fn step(&mut self, dt: f64) {
        for Drone { position, velocity, force } in self.0.values_mut() {
            for axis in 0..3 {
                velocity[axis] += std::mem::take(&mut force[axis]) * dt;
                position[axis] += velocity[axis] * dt;
            }
        }
    }
}

impl HostWorld for Game {
    fn contains(&self, key: u64) -> bool {
        self.0.contains_key(&key)
    }

    fn position(&self, key: u64) -> [f64; 3] {
        self.0[&key].position
    }

    fn rotation(&self, _: u64) -> [f64; 4] {
        [0.0, 0.0, 0.0, 1.0]
    }

    fn velocity(&self, key: u64) -> [f64; 3] {
        self.0[&key].velocity
    }

    fn angular_velocity(&self, _: u64) -> [f64; 3] {
        [0.0; 3]
    }

    fn add_load(&mut self, key: u64, force: [f64; 3], _torque: [f64; 3]) {
        if let Some(drone) = self.0.get_mut(&key) {
            drone.force = std::array::from_fn(|axis| drone.force[axis] + force[axis]);
        }
    }
}

/// What the engines give: a critically damped pull, of at most 20 N along each axis.
fn thrust(offset: [f64; 3], velocity: [f64; 3]) -> [f64; 3] {
    std::array::from_fn(|axis| (9.0 * offset[axis] - 6.0 * velocity[axis]).clamp(-20.0, 20.0))
}

/// Plays for ten seconds, and gives what the guards said.
pub fn play() -> Result<Vec<String>, Box<dyn std::error::Error>> {
    let (mut runtime, mut game) = (MotionRuntime::for_host_world(), Game::default());
    let word = HostWord::new("thrust").param("offset", Quantity::Length).param("velocity", Quantity::Speed);
    runtime.register_word(word.gives_vector(Quantity::Force), thrust)?;
    runtime.set_source("rules", RULES)?;

    for (key, name, post) in [(1, "Ash", [1, 1, 0]), (2, "Birch", [0, 2, 4]), (3, "Cedar", [-9, 3, 0])] {
        game.0.insert(key, Drone::default());
        runtime.add_body(name, key)?;
        runtime.run(GUARD, RunOptions::new().target(name).param("callsign", name).param("post", post))?;
    }

    let (mut log, mut has_sounded) = (Vec::new(), false);
    while runtime.time() < 10.0 {
        if runtime.time() >= 5.0 && !std::mem::replace(&mut has_sounded, true) {
            runtime.emit("alarm", Value::record([("at", [2, 1, 0].into())]))?;
            // The program that is bound to a body ends with it.
            game.0.remove(&2);
        }
        let report = runtime.step_with(&mut game);
        game.step(runtime.dt());

        if let Some(error) = report.errors().first() {
            return Err(error.clone().into());
        }
        for event in report.events() {
            let guard: String = event.data.get("guard").cloned().unwrap_or_default().try_into()?;
            log.push(format!("{:.2} s: {guard} {}", event.time, event.kind));
        }
    }
    Ok(log)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("{}", play()?.join("\n"));
    Ok(())
}
