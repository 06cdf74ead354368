//! What the scripts are asked to do. Each body has one task, which is given one vector.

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
}

/// A function of one number, which needs no world.
#[derive(Clone, Copy, PartialEq)]
pub enum Compute {
    /// The Fibonacci number, by double recursion.
    Fib,
    /// That many passes of sum = sum·0.999 + i·0.5.
    Loop,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Job {
    Bodies(Workload),
    Compute(Compute),
}

impl Job {
    pub const ALL: [Self; 7] = [
        Self::Bodies(Workload::Hover),
        Self::Bodies(Workload::Patrol),
        Self::Bodies(Workload::Sleepers),
        Self::Bodies(Workload::Controller),
        Self::Bodies(Workload::Relay),
        Self::Compute(Compute::Fib),
        Self::Compute(Compute::Loop),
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
        }
    }

    pub fn argument(self) -> u32 {
        match self {
            Self::Fib => 30,
            Self::Loop => 5_000_000,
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
        }
    }

    pub fn bodies(self) -> usize {
        if self == Self::Sleepers { 10_000 } else { 1000 }
    }

    /// A body's goal, or its heading.
    pub fn vector(self, body: usize) -> Vector {
        let (sine, cosine) = libm::sincos(body as f64);
        match self {
            Self::Hover | Self::Controller => [5.0 * cosine, 2.0 + sine, 5.0 * sine],
            Self::Patrol | Self::Sleepers | Self::Relay => [cosine, 0.0, sine],
        }
    }

    pub fn world(self) -> World {
        // Starting speeds differ, so that the patrols do not march in step.
        let point = |body: usize| Point {
            position: [(body % 32) as f64 * 0.25, 0.0, (body / 32) as f64 * 0.25],
            velocity: self.vector(body).map(|part| part * (body % 17) as f64 * 0.25),
            force: [0.0; 3],
        };
        let points = (0..self.bodies()).map(point).collect();
        match self {
            Self::Hover | Self::Controller => World { points, gravity: [0.0, -9.81, 0.0], damping: 0.0 },
            Self::Patrol | Self::Sleepers | Self::Relay => World { points, gravity: [0.0; 3], damping: 2.0 },
        }
    }
}
