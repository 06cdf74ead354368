//! The plain array of point masses that every peer drives.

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
}

pub fn length(vector: Vector) -> f64 {
    vector.iter().map(|part| part * part).sum::<f64>().sqrt()
}

pub fn clamp_length(vector: Vector, most: f64) -> Vector {
    let length = length(vector);
    if length > most { vector.map(|part| part * (most / length)) } else { vector }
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
    }

    /// Every part of every position and velocity.
    pub fn state(&self) -> impl Iterator<Item = f64> {
        self.points.iter().flat_map(|point| point.position.into_iter().chain(point.velocity))
    }
}
