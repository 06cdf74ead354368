//! Rows of numbers that change from step to step, and their bytes. `page/film/series.js` reads them.

use serde::Serialize;

/// A fixed-point number counts 65,536ths, so a position is within 0.008 mm wherever it is.
const PARTS: f64 = 65_536.0;
/// Keeps every prediction and residual exact in JavaScript's numbers.
const MAX_FIXED: f64 = (1u64 << 47) as f64;
/// The bits of an `f32` that a rough number drops, which leaves it within 1 part in 2,000.
const ROUGHNESS: u32 = 13;

/// The weights of the last three rows in each prediction: a constant, a line and a parabola.
const PREDICTORS: [[i64; 3]; 3] = [[1, 0, 0], [2, -1, 0], [3, -3, 1]];

/// How numbers become integers.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Coding {
    Fixed,
    /// The bits of an `f32`, which keep the order of the numbers.
    Float,
    Rough,
}

impl Coding {
    fn integer(self, number: f64) -> i64 {
        let bits = i64::from((number as f32).abs().to_bits());
        let sign = if number < 0.0 { -1 } else { 1 };
        match self {
            Self::Fixed => (number * PARTS).round().clamp(-MAX_FIXED, MAX_FIXED) as i64,
            Self::Float => sign * bits,
            Self::Rough => sign * ((bits + (1 << (ROUGHNESS - 1))) >> ROUGHNESS),
        }
    }
}

/// Only a row that differs from the one before is kept.
pub struct Series {
    coding: Coding,
    width: usize,
    /// Up to three rows that have been written, and then those that have not.
    rows: Vec<i64>,
    /// The step of each row that has not been written.
    steps: Vec<u64>,
}

impl Series {
    pub fn new(coding: Coding, width: usize) -> Self {
        Self { coding, width, rows: Vec::new(), steps: Vec::new() }
    }

    /// Gives how many numbers it has kept.
    pub fn push(&mut self, step: u64, row: &[f64]) -> usize {
        let start = self.rows.len();
        self.rows.extend(row.iter().map(|&number| self.coding.integer(number)));
        if start > 0 && self.rows[start - self.width..start] == self.rows[start..] {
            self.rows.truncate(start);
            return 0;
        }
        self.steps.push(step);
        self.width + 1
    }

    pub fn has_unwritten_rows(&self) -> bool {
        !self.steps.is_empty()
    }

    /// Writes the count of new rows, and the steps skipped before each, from `first`. Then for each column
    /// come 0 if it has not changed, or else a predictor's number from 1, and what it misses by in each row.
    pub fn write(&mut self, first: u64, out: &mut Vec<u8>) {
        varint(self.steps.len() as u64, out);
        let mut next = first;
        for &step in &self.steps {
            varint(step - next, out);
            next = step + 1;
        }
        let count = self.rows.len() / self.width;
        for column in 0..self.width {
            let value = |row: usize| self.rows[row * self.width + column];
            let residuals = |predictor: usize| {
                (count - self.steps.len()..count).map(move |row| {
                    // Before the first row there are zeros, and after it, its own values.
                    let past = |age: usize| if row == 0 { 0 } else { value(row.saturating_sub(age + 1)) };
                    let predicted: i64 = (0..3).map(|age| PREDICTORS[predictor][age] * past(age)).sum();
                    zigzag(value(row) - predicted)
                })
            };
            if residuals(0).all(|residual| residual == 0) {
                out.push(0);
                continue;
            }
            let bits = |&predictor: &usize| -> u32 {
                residuals(predictor).map(|residual| u64::BITS - residual.leading_zeros()).sum()
            };
            let best = (0..PREDICTORS.len()).min_by_key(bits).unwrap_or_default();
            out.push(best as u8 + 1);
            residuals(best).for_each(|residual| varint(residual, out));
        }
        self.rows.drain(..count.saturating_sub(3) * self.width);
        self.steps.clear();
    }
}

fn zigzag(number: i64) -> u64 {
    ((number << 1) ^ (number >> 63)) as u64
}

/// Seven bits to a byte, the lowest first.
pub fn varint(mut number: u64, out: &mut Vec<u8>) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}
