//! Rust by hand: state machines in arrays.

use super::{Result, Scripts};
use crate::workload::Workload;
use crate::world::{Point, RATE, Vector, World};

pub fn load(workload: Workload) -> Result<Box<dyn Scripts>> {
    Ok(match workload {
        Workload::Hover => Box::new(Hover::default()),
        Workload::Patrol => Box::new(Patrols::default()),
        Workload::Sleepers => Box::new(Sleepers::default()),
    })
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
    alarms: std::collections::VecDeque<(u32, usize, Vector)>,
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
