//! The reference for the generated scripts, which walks their trees.

use super::{Expr, SCRIPTS, Script, scripts};
use crate::world::{DT, Point, Vector, World, add, clamp_length, cross, scale, sub};
use crate::{Result, Scripts};

pub struct Interpreter {
    scripts: Vec<Script>,
    tasks: Vec<Task>,
    step: u32,
}

struct Task {
    goal: Vector,
    memory: Vector,
}

impl Default for Interpreter {
    fn default() -> Self {
        Self { scripts: scripts(), tasks: Vec::new(), step: 0 }
    }
}

impl Scripts for Interpreter {
    fn start(&mut self, _: usize, goal: Vector) -> Result<()> {
        self.tasks.push(Task { goal, memory: [0.0; 3] });
        Ok(())
    }

    fn step(&mut self, world: &mut World) -> Result<()> {
        let time = f64::from(self.step) * DT;
        for (body, (task, point)) in self.tasks.iter_mut().zip(&mut world.points).enumerate() {
            let force = match &self.scripts[body % SCRIPTS] {
                Script::Force(force) => force,
                Script::Filter { kept, input, force } => {
                    task.memory = add(scale(task.memory, *kept), task.evaluate(input, point, time));
                    force
                }
                Script::Phases(phases) => current(phases, self.step),
            };
            point.add_force(task.evaluate(force, point, time));
        }
        self.step += 1;
        Ok(())
    }
}

fn current(phases: &[(u32, Expr)], step: u32) -> &Expr {
    let (mut left, mut index) = (step % phases.iter().map(|(steps, _)| steps).sum::<u32>(), 0);
    while left >= phases[index].0 {
        left -= phases[index].0;
        index += 1;
    }
    &phases[index].1
}

impl Task {
    fn evaluate(&self, expr: &Expr, point: &Point, time: f64) -> Vector {
        let value = |expr| self.evaluate(expr, point, time);
        match expr {
            Expr::Miss => sub(self.goal, point.position),
            Expr::Velocity => point.velocity,
            Expr::Memory => self.memory,
            Expr::Constant(vector) => *vector,
            Expr::Add(a, b) => add(value(a), value(b)),
            Expr::Sub(a, b) => sub(value(a), value(b)),
            Expr::Scale(a, factor) => scale(value(a), *factor),
            Expr::Cross(a, axis) => cross(value(a), *axis),
            Expr::ClampLength(a, most) => clamp_length(value(a), *most),
            Expr::Wave(a, frequency) => scale(value(a), libm::sin(time * frequency)),
            Expr::Fade(a) => scale(value(a), 1.0 / (1.0 + point.speed())),
            Expr::Branch(frequency, a, b) => value(if libm::cos(time * frequency) > 0.0 { a } else { b }),
        }
    }
}
