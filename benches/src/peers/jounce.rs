//! Jounce, through `HostWorld`.

use jounce::{HostWorld, MotionRuntime, RunOptions, Unsupported};

use super::{Result, Scripts};
use crate::workload::Workload;
use crate::world::{RATE, Vector, World};

struct Jounce {
    runtime: MotionRuntime,
    script: &'static str,
}

pub fn load(workload: Workload) -> Result<Box<dyn Scripts>> {
    let script = match workload {
        Workload::Hover => include_str!("../../scripts/hover.jnc"),
        Workload::Patrol => include_str!("../../scripts/patrol.jnc"),
        Workload::Sleepers => include_str!("../../scripts/sleepers.jnc"),
    };
    let mut runtime = MotionRuntime::for_host_world();
    runtime.set_rate(RATE)?;
    (0..workload.bodies()).try_for_each(|body| runtime.add_body(&name(body), body as u64))?;
    Ok(Box::new(Jounce { runtime, script }))
}

fn name(body: usize) -> String {
    format!("point-{body}")
}

impl Scripts for Jounce {
    fn start(&mut self, body: usize, vector: Vector) -> Result<()> {
        self.runtime.run(self.script, RunOptions::new().target(name(body)).param("aim", vector))?;
        Ok(())
    }

    fn step(&mut self, world: &mut World) -> Result<()> {
        self.runtime.step_with(world).errors().first().map_or(Ok(()), |error| Err(error.clone().into()))
    }
}

impl HostWorld for World {
    fn contains(&self, key: u64) -> bool {
        key < self.points.len() as u64
    }

    fn position(&self, key: u64) -> Vector {
        self.points[key as usize].position
    }

    fn rotation(&self, _: u64) -> [f64; 4] {
        [0.0, 0.0, 0.0, 1.0]
    }

    fn velocity(&self, key: u64) -> Vector {
        self.points[key as usize].velocity
    }

    fn angular_velocity(&self, _: u64) -> Vector {
        [0.0; 3]
    }

    fn add_load(&mut self, key: u64, force: Vector, _: Vector) {
        self.points[key as usize].add_force(force);
    }

    fn apply_impulse(&mut self, key: u64, linear: Vector, _: Vector) -> std::result::Result<(), Unsupported> {
        self.points[key as usize].add_impulse(linear);
        Ok(())
    }
}
