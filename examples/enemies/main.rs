//! A game that owns a Rapier world, in which 500 scripted enemies roll at a gate.
//!
//! The game drops them in, blows a wind of its own on them, and shoots every third one. The rest reach the gate
//! and remove themselves. `world.rs` and its folder are all that joins Rapier to Jounce.
//!
//!     cargo run --example enemies

pub mod world;

use std::collections::VecDeque;
use std::error::Error;

use jounce::{MotionRuntime, ProgramHandle, RunOptions};
use rapier3d::prelude::{ColliderBuilder, RigidBodyBuilder, RigidBodyHandle, Vector};
use world::{World, key};

const LEVEL: &str = r#"(zone "Gate" (box [2 4 100]) :at [4 0 0])"#;

const ENEMY: &str = r#"
(wait-for :contact {:other "Floor"})
(zone (ball 1m) :on self)
(until (in-zone "Gate")
  (motor -20rad/s :max-torque 2Nm)
  (force [0 0 (* 8 (- lane (z (position))))]))
(emit :breach {:altitude (:distance (ray (position) [0 -1 0]))})
(remove self)
"#;

/// The game's own force on each enemy, in newtons.
const WIND: Vector = Vector::new(1.0, 0.0, 0.0);
/// How long the enemies that are shot live, in seconds.
const SHOT_AFTER: f64 = 0.5;
const LANES: usize = 40;

pub(crate) struct Game {
    pub(crate) runtime: MotionRuntime,
    pub(crate) world: World,
    pub(crate) spawned: usize,
    pub(crate) shot: usize,
    pub(crate) breaches: usize,
    /// The programs of the enemies that are alive.
    pub(crate) programs: Vec<ProgramHandle>,
    /// Those in the game's sights, each with its time.
    doomed: VecDeque<(f64, RigidBodyHandle)>,
}

impl Game {
    pub(crate) fn new() -> Result<Self, Box<dyn Error>> {
        let (mut runtime, mut world) = (MotionRuntime::for_host_world(), World::default());
        let slab = RigidBodyBuilder::fixed().translation(Vector::NEG_Y);
        let (floor, _) = world.physics.insert(slab, ColliderBuilder::cuboid(50.0, 1.0, 50.0).friction(1.0));
        runtime.add_body("Floor", key(floor))?;
        runtime.set_source("level", LEVEL)?;
        Ok(Self {
            runtime,
            world,
            spawned: 0,
            shot: 0,
            breaches: 0,
            programs: Vec::new(),
            doomed: VecDeque::new(),
        })
    }

    /// Sends enemies in, one every other step, and plays until the last has gone.
    pub(crate) fn wave(&mut self, enemies: usize) -> Result<(), Box<dyn Error>> {
        for _ in 0..enemies {
            self.spawn()?;
            self.step()?;
            self.step()?;
        }
        let end = self.runtime.time() + 10.0;
        while !self.programs.is_empty() && self.runtime.time() < end {
            self.step()?;
        }
        Ok(())
    }

    fn spawn(&mut self) -> Result<(), jounce::Error> {
        let (name, lane) = (format!("Enemy {}", self.spawned), (self.spawned % LANES) as f32 - 20.0);
        let body = RigidBodyBuilder::dynamic().translation(Vector::new(0.0, 0.5, lane));
        let (enemy, _) = self.world.physics.insert(body, ColliderBuilder::ball(0.25).mass(1.0));
        self.world.physics.bodies[enemy].add_force(WIND, true);
        if self.spawned.is_multiple_of(3) {
            self.doomed.push_back((self.runtime.time() + SHOT_AFTER, enemy));
        }
        self.spawned += 1;

        self.runtime.add_body(&name, key(enemy))?;
        let options = RunOptions::new().target(&name).param("self", name).param("lane", lane);
        self.programs.push(self.runtime.run(ENEMY, options)?);
        Ok(())
    }

    fn step(&mut self) -> Result<(), Box<dyn Error>> {
        // A body's programs end with it, so there is nothing else to tidy.
        while let Some((_, enemy)) = self.doomed.pop_front_if(|(time, _)| *time <= self.runtime.time()) {
            self.world.despawn(enemy);
            self.shot += 1;
        }
        let report = self.runtime.step_with(&mut self.world);
        self.world.step(self.runtime.dt());

        self.breaches += report.events().iter().filter(|event| event.kind == "breach").count();
        self.programs.retain(|program| self.runtime.is_running(*program));
        report.errors().first().map_or(Ok(()), |error| Err(error.clone().into()))
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut game = Game::new()?;
    game.wave(500)?;
    let Game { spawned, shot, breaches, .. } = game;
    println!(
        "{spawned} enemies in {:.1} s: {shot} were shot, and {breaches} reached the gate",
        game.runtime.time()
    );
    Ok(())
}
