//! The plain array of point masses that every peer drives.

use std::array::from_fn;

use crate::grid::Grid;

pub type Vector = [f64; 3];

/// Steps in a second.
pub const RATE: u32 = 120;
pub const DT: f64 = 1.0 / RATE as f64;

/// One kilogram. LuaJIT's FFI relies on the layout.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Point {
    pub position: Vector,
    pub velocity: Vector,
    pub force: Vector,
}

#[derive(Clone, Default)]
pub struct World {
    pub points: Vec<Point>,
    pub gravity: Vector,
    /// Per second.
    pub damping: f64,
    /// Only where scripts look for neighbours.
    pub grid: Option<Grid>,
}

pub fn add(a: Vector, b: Vector) -> Vector {
    from_fn(|axis| a[axis] + b[axis])
}

pub fn sub(a: Vector, b: Vector) -> Vector {
    from_fn(|axis| a[axis] - b[axis])
}

pub fn scale(vector: Vector, factor: f64) -> Vector {
    vector.map(|part| part * factor)
}

pub fn cross([ax, ay, az]: Vector, [bx, by, bz]: Vector) -> Vector {
    [ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx]
}

pub fn squared_length([x, y, z]: Vector) -> f64 {
    x * x + y * y + z * z
}

pub fn length(vector: Vector) -> f64 {
    squared_length(vector).sqrt()
}

pub fn clamp_length(vector: Vector, most: f64) -> Vector {
    let length = length(vector);
    if length > most { scale(vector, most / length) } else { vector }
}

impl Point {
    pub fn add_force(&mut self, force: Vector) {
        (0..3).for_each(|axis| self.force[axis] += force[axis]);
    }

    pub fn add_impulse(&mut self, impulse: Vector) {
        (0..3).for_each(|axis| self.velocity[axis] += impulse[axis]);
    }

    pub fn speed(&self) -> f64 {
        length(self.velocity)
    }
}

impl World {
    /// A step of semi-implicit Euler, which uses up the forces.
    pub fn integrate(&mut self) {
        let kept = 1.0 / (1.0 + self.damping * DT);
        for Point { position, velocity, force } in &mut self.points {
            for axis in 0..3 {
                velocity[axis] = (velocity[axis] + (force[axis] + self.gravity[axis]) * DT) * kept;
                position[axis] += velocity[axis] * DT;
            }
            *force = [0.0; 3];
        }
        if let Some(grid) = &mut self.grid {
            grid.rebuild(&self.points);
        }
    }

    /// Gives each body within `radius` of `center`. A world without a grid has none to give.
    pub fn within(&self, center: Vector, radius: f64, each: impl FnMut(usize)) {
        if let Some(grid) = &self.grid {
            grid.within(&self.points, center, radius, each);
        }
    }

    /// Gives each other body within `radius` of a body.
    pub fn nearby(&self, body: usize, radius: f64, mut each: impl FnMut(usize)) {
        self.within(self.points[body].position, radius, |other| {
            if other != body {
                each(other);
            }
        });
    }

    /// Every part of every position and velocity.
    pub fn state(&self) -> impl Iterator<Item = f64> {
        self.points.iter().flat_map(|point| point.position.into_iter().chain(point.velocity))
    }
}
