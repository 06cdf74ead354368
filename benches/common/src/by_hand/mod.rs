//! Rust by hand: state machines in arrays.

mod computations;
mod steering;

use std::array::from_fn;
use std::collections::{BTreeMap, VecDeque};

use crate::varied::Interpreter;
use crate::workload::{Compute, Workload};
use crate::world::{DT, Point, RATE, Vector, World, clamp_length};
use crate::{Function, Language, Result, Scripts};

pub struct ByHand;

impl Language for ByHand {
    fn scripts(&self, workload: Workload) -> Result<Box<dyn Scripts>> {
        Ok(match workload {
            Workload::Hover => Box::new(Hover::default()),
            Workload::Patrol => Box::new(Patrols::default()),
            Workload::Sleepers => Box::new(Sleepers::default()),
            Workload::Controller => Box::new(Controllers::default()),
            Workload::Relay => Box::new(Relay::default()),
            Workload::Steering(style) => Box::new(steering::Steering::new(style)),
            Workload::Flock => Box::new(steering::Flock::default()),
            Workload::Varied => Box::new(Interpreter::default()),
        })
    }

    fn function(&self, compute: Compute) -> Result<Function> {
        Ok(match compute {
            Compute::Fib => Box::new(|n| Ok(computations::fib(n).into())),
            Compute::Loop => Box::new(|n| Ok((0..n).fold(0.0, |sum, i| sum * 0.999 + f64::from(i) * 0.5))),
            Compute::Tak => Box::new(|n| {
                let n = f64::from(n);
                Ok(computations::tak(3.0 * n, 2.0 * n, n))
            }),
            Compute::NBody => Box::new(|steps| Ok(computations::n_body(steps))),
            Compute::PathFinding => Box::new(|n| Ok((0..n).map(|_| f64::from(computations::search())).sum())),
        })
    }
}

#[derive(Default)]
struct Hover {
    goals: Vec<Vector>,
}

impl Scripts for Hover {
    fn start(&mut self, _: usize, goal: Vector) -> Result<()> {
        self.goals.push(goal);
        Ok(())
    }

    fn step(&mut self, world: &mut World) -> Result<()> {
        for (point, goal) in world.points.iter_mut().zip(&self.goals) {
            let pull = |axis: usize| (goal[axis] - point.position[axis]) * 40.0 - point.velocity[axis] * 8.0;
            point.add_force([pull(0), pull(1) + 9.81, pull(2)]);
        }
        Ok(())
    }
}

#[derive(Default)]
struct Patrols(Vec<Patrol>);

struct Patrol {
    heading: Vector,
    phase: Phase,
    steps_left: u32,
}

enum Phase {
    Pushing,
    Coasting,
    Sleeping,
}

impl Patrol {
    fn step(&mut self, point: &mut Point) {
        loop {
            (self.phase, self.steps_left) = match (&self.phase, self.steps_left) {
                (Phase::Pushing, 0) => (Phase::Coasting, RATE),
                (Phase::Pushing, _) => break point.add_force(self.heading.map(|part| part * 2.0)),
                (Phase::Coasting, left) if left == 0 || point.speed() < 0.5 => {
                    point.add_impulse(self.heading);
                    (Phase::Sleeping, RATE / 4)
                }
                (Phase::Sleeping, 0) => (Phase::Pushing, RATE / 2),
                (Phase::Coasting | Phase::Sleeping, _) => break,
            };
        }
        self.steps_left -= 1;
    }
}

impl Scripts for Patrols {
    fn start(&mut self, _: usize, heading: Vector) -> Result<()> {
        self.0.push(Patrol { heading, phase: Phase::Pushing, steps_left: RATE / 2 });
        Ok(())
    }

    fn step(&mut self, world: &mut World) -> Result<()> {
        self.0.iter_mut().zip(&mut world.points).for_each(|(patrol, point)| patrol.step(point));
        Ok(())
    }
}

#[derive(Default)]
struct Sleepers {
    step: u32,
    /// The step in which to wake, the body and its impulse, soonest first.
    alarms: VecDeque<(u32, usize, Vector)>,
}

impl Scripts for Sleepers {
    fn start(&mut self, body: usize, impulse: Vector) -> Result<()> {
        self.alarms.push_back((self.step + 3600 * RATE, body, impulse));
        Ok(())
    }

    fn step(&mut self, world: &mut World) -> Result<()> {
        while let Some((_, body, impulse)) = self.alarms.pop_front_if(|(step, ..)| *step <= self.step) {
            world.points[body].add_impulse(impulse);
        }
        self.step += 1;
        Ok(())
    }
}

#[derive(Default)]
struct Controllers(Vec<Controller>);

struct Controller {
    goal: Vector,
    integral: Vector,
}

impl Scripts for Controllers {
    fn start(&mut self, _: usize, goal: Vector) -> Result<()> {
        self.0.push(Controller { goal, integral: [0.0; 3] });
        Ok(())
    }

    fn step(&mut self, world: &mut World) -> Result<()> {
        for (Controller { goal, integral }, point) in self.0.iter_mut().zip(&mut world.points) {
            let miss: Vector = from_fn(|axis| goal[axis] - point.position[axis]);
            *integral = clamp_length(from_fn(|axis| integral[axis] + miss[axis] * DT), 1.0);
            let wanted = from_fn(|axis| miss[axis] * 4.0 + integral[axis] - point.velocity[axis] * 4.0);
            let [x, y, z] = clamp_length(wanted, 5.0);
            point.add_force([x, (y + 9.81).clamp(0.0, 12.0), z]);
        }
        Ok(())
    }
}

#[derive(Default)]
struct Relay {
    step: u32,
    headings: Vec<Vector>,
    /// The bodies that wake in each step.
    alarms: BTreeMap<u32, Vec<usize>>,
    events: VecDeque<Event>,
}

enum Event {
    Ping { body: usize, from: usize, push: Vector },
    Pong { body: usize },
}

impl Scripts for Relay {
    fn start(&mut self, body: usize, heading: Vector) -> Result<()> {
        self.headings.push(heading);
        self.alarms.entry(self.step + 1 + body as u32 % 14).or_default().push(body);
        Ok(())
    }

    fn step(&mut self, world: &mut World) -> Result<()> {
        for _ in 0..self.events.len() {
            match self.events.pop_front() {
                Some(Event::Ping { body, from, push }) => {
                    world.points[body].add_impulse(push);
                    self.events.push_back(Event::Pong { body: from });
                }
                Some(Event::Pong { body }) => {
                    world.points[body].add_impulse(self.headings[body].map(|part| -part));
                    self.alarms.entry(self.step + RATE / 10).or_default().push(body);
                }
                None => break,
            }
        }
        for from in self.alarms.remove(&self.step).unwrap_or_default() {
            let body = (from + 1) % self.headings.len();
            self.events.push_back(Event::Ping { body, from, push: self.headings[from] });
        }
        self.step += 1;
        Ok(())
    }
}
