//! What the scripts are asked to do. Each body has one task, which is given one vector.

use crate::grid::Grid;
use crate::world::{Point, Vector, World};

#[derive(Clone, Copy, PartialEq)]
pub enum Workload {
    /// Force = (goal − position)·40 − velocity·8 + [0 9.81 0], in every step.
    Hover,
    /// Push with 2 N along a heading for 0.5 s; wait until the speed is under 0.5 m/s or 1 s has passed; an
    /// impulse of 1 N·s along it; sleep 0.25 s; again.
    Patrol,
    /// Sleep for an hour, and then take an impulse.
    Sleepers,
    /// A PID controller that flies to a goal, with limits on its integral, its acceleration and its lift.
    Controller,
    /// Send the next body a `ping`, which gives it an impulse and which it answers with a `pong`; wait for that;
    /// take the opposite impulse; sleep 0.1 s; again. Bodies begin in different steps.
    Relay,
    /// One of the styles of `scripts/steering.jnc`.
    Steering(Style),
    /// Keep away from the bodies within 0.45 m and match their velocities, on a damped spring to a home.
    Flock,
    /// One of many [generated scripts](crate::varied), so that few bodies share their code.
    Varied,
}

/// Ways to steer about a home.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// A force that never changes.
    Constant,
    /// A force across the velocity, and a weak spring.
    Orbit,
    /// Follow a point that circles, through a helper function.
    Helper,
    /// Rise by 1 m under a PID controller.
    Pid,
    /// Keep a measure of recent speed, and by that either brake or fly to a goal.
    State,
}

/// A function of one number, which needs no world.
#[derive(Clone, Copy, PartialEq)]
pub enum Compute {
    /// The Fibonacci number, by double recursion.
    Fib,
    /// That many passes of sum = sum·0.999 + i·0.5.
    Loop,
    /// Takeuchi's function, of 3n, 2n and n.
    Tak,
    /// That many steps of eight bodies under each other's gravity.
    NBody,
    /// That many breadth-first searches of a grid with walls.
    PathFinding,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Job {
    Bodies(Workload),
    Compute(Compute),
}

impl Job {
    pub const ALL: [Self; 17] = [
        Self::Bodies(Workload::Hover),
        Self::Bodies(Workload::Patrol),
        Self::Bodies(Workload::Sleepers),
        Self::Bodies(Workload::Controller),
        Self::Bodies(Workload::Relay),
        Self::Bodies(Workload::Steering(Style::Constant)),
        Self::Bodies(Workload::Steering(Style::Orbit)),
        Self::Bodies(Workload::Steering(Style::Helper)),
        Self::Bodies(Workload::Steering(Style::Pid)),
        Self::Bodies(Workload::Steering(Style::State)),
        Self::Bodies(Workload::Flock),
        Self::Bodies(Workload::Varied),
        Self::Compute(Compute::Fib),
        Self::Compute(Compute::Loop),
        Self::Compute(Compute::Tak),
        Self::Compute(Compute::NBody),
        Self::Compute(Compute::PathFinding),
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Bodies(workload) => workload.name(),
            Self::Compute(compute) => compute.name(),
        }
    }
}

impl Compute {
    pub fn name(self) -> &'static str {
        match self {
            Self::Fib => "fib",
            Self::Loop => "loop",
            Self::Tak => "tak",
            Self::NBody => "n-body",
            Self::PathFinding => "path-finding",
        }
    }

    /// The function's argument, unless another is asked for.
    pub fn size(self) -> u32 {
        match self {
            Self::Fib => 30,
            Self::Loop => 5_000_000,
            Self::Tak => 10,
            Self::NBody => 30_000,
            Self::PathFinding => 20,
        }
    }
}

impl Workload {
    pub fn name(self) -> &'static str {
        match self {
            Self::Hover => "hover",
            Self::Patrol => "patrol",
            Self::Sleepers => "sleepers",
            Self::Controller => "controller",
            Self::Relay => "relay",
            Self::Steering(Style::Constant) => "constant",
            Self::Steering(Style::Orbit) => "orbit",
            Self::Steering(Style::Helper) => "helper",
            Self::Steering(Style::Pid) => "pid",
            Self::Steering(Style::State) => "state",
            Self::Flock => "flock",
            Self::Varied => "varied",
        }
    }

    pub fn bodies(self) -> usize {
        if self == Self::Sleepers { 10_000 } else { 1000 }
    }

    /// A body's goal, its heading or its home.
    pub fn vector(self, body: usize) -> Vector {
        match self {
            Self::Hover | Self::Controller | Self::Varied => {
                let [cosine, _, sine] = heading(body);
                [5.0 * cosine, 2.0 + sine, 5.0 * sine]
            }
            Self::Patrol | Self::Sleepers | Self::Relay => heading(body),
            Self::Steering(_) | Self::Flock => start(body),
        }
    }

    pub fn world(self) -> World {
        let point = |body: usize| {
            let way = match self {
                Self::Steering(_) | Self::Flock => heading(body),
                _ => self.vector(body),
            };
            // Starting speeds differ, so that the bodies do not march in step.
            let velocity = way.map(|part| part * (body % 17) as f64 * 0.25);
            Point { position: start(body), velocity, force: [0.0; 3] }
        };
        let world = World { points: (0..self.bodies()).map(point).collect(), ..World::default() };
        match self {
            Self::Hover | Self::Controller => World { gravity: [0.0, -9.81, 0.0], ..world },
            Self::Patrol | Self::Sleepers | Self::Relay => World { damping: 2.0, ..world },
            Self::Steering(_) | Self::Varied => world,
            Self::Flock => World { grid: Some(Grid::new(&world.points)), ..world },
        }
    }
}

fn start(body: usize) -> Vector {
    [(body % 32) as f64 * 0.25, 0.0, (body / 32) as f64 * 0.25]
}

fn heading(body: usize) -> Vector {
    let (sine, cosine) = libm::sincos(body as f64);
    [cosine, 0.0, sine]
}
