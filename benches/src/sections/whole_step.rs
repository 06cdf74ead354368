//! Hover with its physics: Jounce's own world, against Rust by hand on plain Rapier.

use common::meter::timed;
use common::trial::{Outcome, WARM_UP, agree};
use common::workload::Workload;
use common::world::{DT, RATE, Vector};
use jounce::{MotionRuntime, RunOptions};
use rapier3d::prelude::{self as rapier, ColliderBuilder, PhysicsWorld, RigidBodyBuilder, RigidBodyHandle};

use crate::hosted::HOVER;
use crate::measure::{Plan, succeeded};
use crate::peers::Result;

const RADIUS: f32 = 0.1;
const SETTLING_STEPS: usize = 600;

type Make = fn() -> Result<Box<dyn Scene>>;

trait Scene {
    fn advance(&mut self) -> Result<()>;
    fn positions(&self) -> Vec<f64>;
}

pub fn run(plan: &Plan) -> Result<()> {
    let scenes: [Make; 2] = [scripted, by_hand];
    let all = plan.medians(&scenes, |make| measure(&mut *make()?, plan.steps))?;
    if !agree(&all[0].state, &all[1].state) {
        return Err("jounce and rust disagree on whole-step".into());
    }
    let (jounce, rust) = (all[0].seconds, all[1].seconds);
    println!("whole-step  µs/step jounce      rust   ratio");
    println!("hover {:>20.1} {:>9.1} {:>7.2}", jounce * 1e6, rust * 1e6, jounce / rust);
    Ok(())
}

fn measure(scene: &mut dyn Scene, steps: usize) -> Result<Outcome> {
    (0..WARM_UP).try_for_each(|_| scene.advance())?;
    let (seconds, ()) = timed(|| (0..steps).try_for_each(|_| scene.advance()))?;
    // Plain Rapier holds each force through its step, so the two agree only once the balls have settled.
    (steps..SETTLING_STEPS).try_for_each(|_| scene.advance())?;
    let state = scene.positions();
    Ok(Outcome { seconds: seconds / steps as f64, state, ..Outcome::default() })
}

/// Where each ball starts, and its goal. They are far enough apart never to touch.
fn flights() -> impl Iterator<Item = (Vector, Vector)> {
    (0..Workload::Hover.bodies()).map(|body| {
        let start = [body % 10, body / 10 % 10, body / 100].map(|place| place as f64 * 3.0);
        let way = Workload::Hover.vector(body);
        (start, std::array::from_fn(|axis| start[axis] + way[axis] * 0.2))
    })
}

fn scripted() -> Result<Box<dyn Scene>> {
    let mut runtime = MotionRuntime::new();
    runtime.set_rate(RATE)?;
    let ball = |(body, ([x, y, z], _)): (usize, (Vector, Vector))| {
        format!("(body \"{body}\" (ball {RADIUS}) :at [{x} {y} {z}] :mass 1kg)\n")
    };
    runtime.set_source("balls", &flights().enumerate().map(ball).collect::<String>())?;
    for (body, (_, goal)) in flights().enumerate() {
        runtime.run(HOVER, RunOptions::new().target(body.to_string()).param("aim", goal))?;
    }
    Ok(Box::new(runtime))
}

impl Scene for MotionRuntime {
    fn advance(&mut self) -> Result<()> {
        succeeded(&self.step())
    }

    fn positions(&self) -> Vec<f64> {
        self.bodies().flat_map(|body| body.pose().position).collect()
    }
}

struct ByHand {
    world: PhysicsWorld,
    goals: Vec<(RigidBodyHandle, rapier::Vector)>,
}

fn by_hand() -> Result<Box<dyn Scene>> {
    let narrow = |vector: Vector| rapier::Vector::from_array(vector.map(|part| part as f32));
    let mut world = PhysicsWorld::new();
    world.integration_parameters.dt = DT as f32;

    let add = |(start, goal)| {
        let body = RigidBodyBuilder::dynamic().translation(narrow(start));
        (world.insert(body, ColliderBuilder::ball(RADIUS).mass(1.0)).0, narrow(goal))
    };
    let goals = flights().map(add).collect();
    Ok(Box::new(ByHand { world, goals }))
}

impl Scene for ByHand {
    fn advance(&mut self) -> Result<()> {
        for &(handle, goal) in &self.goals {
            let body = &mut self.world.bodies[handle];
            let force = (goal - body.translation()) * 40.0 - body.linvel() * 8.0 + rapier::Vector::Y * 9.81;
            body.reset_forces(false);
            body.add_force(force, true);
        }
        self.world.step();
        Ok(())
    }

    fn positions(&self) -> Vec<f64> {
        let position =
            |&(handle, _): &(RigidBodyHandle, _)| self.world.bodies[handle].translation().to_array();
        self.goals.iter().flat_map(position).map(f64::from).collect()
    }
}
