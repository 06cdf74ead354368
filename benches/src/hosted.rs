//! Jounce over the point masses, through `HostWorld`.

use common::varied;
use common::workload::{Compute, Workload};
use common::world::{DT, RATE, Vector, World};
use common::{Function, Language, Result, Scripts};
use jounce::{HostWorld, MotionRuntime, Region, RunOptions, Solid, Unsupported};

use crate::measure::succeeded;

pub const HOVER: &str = include_str!("../scripts/hover.jnc");
pub const STEERING: &str = include_str!("../scripts/steering.jnc");

/// A computation is one call, and takes more instructions than the default allows.
const INSTRUCTIONS: u64 = 1_000_000_000_000;

pub struct Jounce;

pub struct Tasks {
    runtime: MotionRuntime,
    /// What the tasks that start next will do.
    pub workload: Workload,
    bodies: usize,
}

struct Lent<'a>(&'a mut World);

impl Language for Jounce {
    fn scripts(&self, workload: Workload) -> Result<Box<dyn Scripts>> {
        Ok(Box::new(Tasks::new(workload, workload.bodies())?))
    }

    fn function(&self, compute: Compute) -> Result<Function> {
        let mut runtime = MotionRuntime::new();
        let mut limits = runtime.limits();
        limits.instructions = INSTRUCTIONS;
        runtime.set_limits(limits);
        let source = match compute {
            Compute::Fib | Compute::Loop => include_str!("../scripts/compute.jnc"),
            Compute::Tak => include_str!("../scripts/tak.jnc"),
            Compute::NBody => include_str!("../scripts/n-body.jnc"),
            Compute::PathFinding => include_str!("../scripts/path-finding.jnc"),
        };
        runtime.set_source("compute", source)?;
        let name = format!("compute-{}", compute.name());
        Ok(Box::new(move |argument| Ok(f64::try_from(runtime.call(&name, &[argument.into()])?)?)))
    }
}

impl Tasks {
    pub fn new(workload: Workload, bodies: usize) -> Result<Self> {
        let mut runtime = MotionRuntime::for_host_world();
        runtime.set_rate(RATE)?;
        (0..bodies).try_for_each(|body| runtime.add_body(&name(body), body as u64))?;
        match workload {
            Workload::Steering(_) => runtime.set_source("steering", STEERING)?,
            Workload::Flock => runtime.set_source("flock", include_str!("../scripts/flock.jnc"))?,
            Workload::Varied => runtime.set_source("varied", &varied::jounce::source())?,
            _ => {}
        }
        Ok(Self { runtime, workload, bodies })
    }
}

fn name(body: usize) -> String {
    format!("point-{body}")
}

fn script(workload: Workload, body: usize) -> String {
    match workload {
        Workload::Hover => HOVER.into(),
        Workload::Patrol => include_str!("../scripts/patrol.jnc").into(),
        Workload::Sleepers => include_str!("../scripts/sleepers.jnc").into(),
        Workload::Controller => include_str!("../scripts/controller.jnc").into(),
        Workload::Relay => include_str!("../scripts/relay.jnc").into(),
        Workload::Steering(_) => format!("(steer :{} aim)", workload.name()),
        Workload::Flock => "(force (flocking aim 0.45))".into(),
        Workload::Varied => format!("(varied-{} aim)", body % varied::SCRIPTS),
    }
}

impl Scripts for Tasks {
    fn start(&mut self, body: usize, vector: Vector) -> Result<()> {
        let mut options = RunOptions::new().target(name(body)).param("aim", vector);
        if self.workload == Workload::Relay {
            options = options
                .param("me", name(body))
                .param("neighbour", name((body + 1) % self.bodies))
                .param("delay", (1 + body % 14) as f64 * DT);
        }
        self.runtime.run(&script(self.workload, body), options)?;
        Ok(())
    }

    fn step(&mut self, world: &mut World) -> Result<()> {
        succeeded(&self.runtime.step_with(&mut Lent(world)))
    }
}

/// No body is ever removed.
impl HostWorld for Lent<'_> {
    fn contains(&self, key: u64) -> bool {
        key < self.0.points.len() as u64
    }

    fn position(&self, key: u64) -> Vector {
        self.0.points[key as usize].position
    }

    fn rotation(&self, _: u64) -> [f64; 4] {
        [0.0, 0.0, 0.0, 1.0]
    }

    fn velocity(&self, key: u64) -> Vector {
        self.0.points[key as usize].velocity
    }

    fn angular_velocity(&self, _: u64) -> Vector {
        [0.0; 3]
    }

    fn add_load(&mut self, key: u64, force: Vector, _: Vector) {
        self.0.points[key as usize].add_force(force);
    }

    fn apply_impulse(&mut self, key: u64, linear: Vector, _: Vector) -> std::result::Result<(), Unsupported> {
        self.0.points[key as usize].add_impulse(linear);
        Ok(())
    }

    fn overlaps(&self, region: &Region, each: &mut dyn FnMut(u64)) -> std::result::Result<(), Unsupported> {
        let Solid::Ball { radius } = region.solid else { return Err(Unsupported) };
        self.0.within(region.position, radius, |body| each(body as u64));
        Ok(())
    }

    fn take_removed(&mut self, _: &mut dyn FnMut(u64)) -> std::result::Result<(), Unsupported> {
        Ok(())
    }
}
