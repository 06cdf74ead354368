//! The computations, which need no world.

use std::array::from_fn;

use crate::world::{Vector, add, scale, squared_length, sub};

pub fn fib(n: u32) -> u32 {
    if n < 2 { n } else { fib(n - 1) + fib(n - 2) }
}

pub fn tak(a: f64, b: f64, c: f64) -> f64 {
    if b < a { tak(tak(a - 1.0, b, c), tak(b - 1.0, c, a), tak(c - 1.0, a, b)) } else { c }
}

struct Planet {
    position: Vector,
    velocity: Vector,
    mass: f64,
}

/// Gives the x at which the first body ends.
pub fn n_body(steps: u32) -> f64 {
    const STEP: f64 = 0.001;
    let mut planets: [Planet; 8] = from_fn(|index| {
        let i = index as f64;
        Planet {
            position: [1.0 + i, 0.1 * i, libm::sin(i)],
            velocity: [0.0, (1.0 / (1.0 + i)).sqrt(), 0.0],
            mass: 1.0 / (10.0 + i),
        }
    });
    for _ in 0..steps {
        for i in 0..planets.len() {
            let acceleration = (0..planets.len()).filter(|&j| j != i).fold([0.0; 3], |sum, j| {
                let offset = sub(planets[j].position, planets[i].position);
                let squared = squared_length(offset);
                add(sum, scale(offset, planets[j].mass / (squared * squared.sqrt())))
            });
            planets[i].velocity = add(planets[i].velocity, scale(acceleration, STEP));
        }
        for planet in &mut planets {
            planet.position = add(planet.position, scale(planet.velocity, STEP));
        }
    }
    planets[0].position[0]
}

const SIDE: i32 = 120;

/// Every fourth row is a wall with one gap.
fn is_open(i: i32, j: i32) -> bool {
    (0..SIDE).contains(&i) && (0..SIDE).contains(&j) && !(i % 4 == 0 && i * 7 % SIDE != j && i > 0)
}

/// Gives the distance from the corner to the farthest cell.
pub fn search() -> u32 {
    let mut seen = vec![None; (SIDE * SIDE) as usize];
    seen[0] = Some(0);
    let (mut frontier, mut distance) = (vec![0], 1);
    while !frontier.is_empty() {
        for cell in std::mem::take(&mut frontier) {
            for (di, dj) in [(1, 0), (-1, 0), (0, 1), (0, -1)] {
                let (i, j) = (cell / SIDE + di, cell % SIDE + dj);
                let next = i * SIDE + j;
                if is_open(i, j) && seen[next as usize].is_none() {
                    seen[next as usize] = Some(distance);
                    frontier.push(next);
                }
            }
        }
        distance += 1;
    }
    seen.into_iter().flatten().fold(0, u32::max)
}
