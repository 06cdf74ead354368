//! The styles of steering, and the flock.

use crate::workload::Style;
use crate::world::{DT, Point, Vector, World, add, clamp_length, cross, length, scale, sub};
use crate::{Result, Scripts};

pub struct Steering {
    style: Style,
    step: u32,
    pilots: Vec<Pilot>,
}

#[derive(Default)]
struct Pilot {
    home: Vector,
    last_error: Option<f64>,
    integral: f64,
    heat: f64,
}

impl Steering {
    pub fn new(style: Style) -> Self {
        Self { style, step: 0, pilots: Vec::new() }
    }
}

fn arrive(point: &Point, goal: Vector, most: f64) -> Vector {
    clamp_length(sub(scale(sub(goal, point.position), 3.0), scale(point.velocity, 2.0)), most)
}

impl Pilot {
    fn force(&mut self, style: Style, point: &Point, time: f64) -> Vector {
        match style {
            Style::Constant => [0.1, 0.0, 0.0],
            Style::Orbit => {
                add(cross(point.velocity, [0.0, 2.0, 0.0]), scale(sub(self.home, point.position), 0.1))
            }
            Style::Helper => arrive(point, add(self.home, [libm::cos(time), libm::sin(time), 0.0]), 5.0),
            Style::Pid => {
                let (error, mut slope) = (self.home[1] + 1.0 - point.position[1], 0.0);
                if let Some(last) = self.last_error.replace(error) {
                    self.integral += error * DT;
                    slope = (error - last) / DT;
                }
                [0.0, 6.0 * error + self.integral + 3.0 * slope, 0.0]
            }
            Style::State => {
                self.heat = 0.99 * self.heat + point.speed();
                if self.heat > 50.0 {
                    scale(point.velocity, -1.0)
                } else {
                    arrive(point, add(self.home, [2.0, 0.0, 0.0]), 5.0)
                }
            }
        }
    }
}

impl Scripts for Steering {
    fn start(&mut self, _: usize, home: Vector) -> Result<()> {
        self.pilots.push(Pilot { home, ..Pilot::default() });
        Ok(())
    }

    fn step(&mut self, world: &mut World) -> Result<()> {
        let time = f64::from(self.step) * DT;
        for (pilot, point) in self.pilots.iter_mut().zip(&mut world.points) {
            point.add_force(pilot.force(self.style, point, time));
        }
        self.step += 1;
        Ok(())
    }
}

#[derive(Default)]
pub struct Flock {
    homes: Vec<Vector>,
}

impl Scripts for Flock {
    fn start(&mut self, _: usize, home: Vector) -> Result<()> {
        self.homes.push(home);
        Ok(())
    }

    fn step(&mut self, world: &mut World) -> Result<()> {
        const REACH: f64 = 0.45;
        for (body, &home) in self.homes.iter().enumerate() {
            let Point { position, velocity, .. } = world.points[body];
            let mut sum = sub(scale(sub(home, position), 4.0), velocity);
            world.nearby(body, REACH, |other| {
                let other = &world.points[other];
                let away = sub(position, other.position);
                let push = add(scale(away, 2.0), sub(other.velocity, velocity));
                sum = add(sum, scale(push, 1.0 - length(away) / REACH));
            });
            world.points[body].add_force(sum);
        }
        Ok(())
    }
}
