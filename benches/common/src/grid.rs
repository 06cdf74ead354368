//! The uniform grid in which every peer finds a body's neighbours.

use std::ops::Range;

use crate::world::{Point, Vector, squared_length, sub};

/// In metres.
const CELL_SIZE: f64 = 0.5;
/// Along each axis. The grid wraps around, so it covers all of space.
const CELLS: [i64; 3] = [32, 4, 32];

/// Each cell is a linked list of bodies, so that rebuilding allocates nothing.
#[derive(Clone, Default)]
pub struct Grid {
    /// For each cell.
    first: Vec<Option<u32>>,
    /// For each body.
    next: Vec<Option<u32>>,
}

impl Grid {
    pub fn new(points: &[Point]) -> Self {
        let mut grid = Self::default();
        grid.rebuild(points);
        grid
    }

    pub fn rebuild(&mut self, points: &[Point]) {
        self.first.clear();
        self.first.resize(CELLS.iter().product::<i64>() as usize, None);
        self.next.clear();
        for (body, point) in (0..).zip(points) {
            self.next.push(self.first[cell(point.position.map(coordinate))].replace(body));
        }
    }

    /// Gives each body within `radius` of `center`, once.
    pub fn within(&self, points: &[Point], center: Vector, radius: f64, mut each: impl FnMut(usize)) {
        let span = |axis: usize| -> Range<i64> {
            let low = coordinate(center[axis] - radius);
            low..(coordinate(center[axis] + radius) + 1).min(low + CELLS[axis])
        };
        let [xs, ys, zs] = [0, 1, 2].map(span);
        for x in xs {
            for y in ys.clone() {
                for z in zs.clone() {
                    let mut link = self.first[cell([x, y, z])];
                    while let Some(body) = link.map(|body| body as usize) {
                        if squared_length(sub(points[body].position, center)) <= radius * radius {
                            each(body);
                        }
                        link = self.next[body];
                    }
                }
            }
        }
    }
}

fn coordinate(place: f64) -> i64 {
    (place / CELL_SIZE).floor() as i64
}

fn cell(coordinates: [i64; 3]) -> usize {
    (0..3).fold(0, |index, axis| index * CELLS[axis] + coordinates[axis].rem_euclid(CELLS[axis])) as usize
}
