//! The plain array of point masses that every peer drives.

pub type Vector = [f64; 3];

/// Steps in a second.
pub const RATE: u32 = 120;
pub const DT: f64 = 1.0 / RATE as f64;

/// One kilogram.
#[derive(Clone, Copy, Default)]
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

impl Point {
    pub fn add_force(&mut self, force: Vector) {
        (0..3).for_each(|axis| self.force[axis] += force[axis]);
    }

    pub fn add_impulse(&mut self, impulse: Vector) {
        (0..3).for_each(|axis| self.velocity[axis] += impulse[axis]);
    }

    pub fn speed(&self) -> f64 {
        self.velocity.iter().map(|part| part * part).sum::<f64>().sqrt()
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

    /// Whether every part of every position and velocity is within `tolerance` of the other world's.
    pub fn agrees_with(&self, other: &Self, tolerance: f64) -> bool {
        let numbers = |point: &Point| point.position.into_iter().chain(point.velocity);
        let mut pairs = self.points.iter().flat_map(numbers).zip(other.points.iter().flat_map(numbers));
        self.points.len() == other.points.len() && pairs.all(|(own, other)| (own - other).abs() <= tolerance)
    }
}
