//! The settling time of a spring. Whether it stays within a tolerance from some time on is decided exactly, from the
//! extrema of its free response. That test is monotonic in time, so bisection finds the first time at which it holds.

use std::f64::consts::PI;

use libm::{atan, hypot, log1p};

use super::spring::{Coordinates, Spring, SpringState};

/// A settle time is this much late, so that rounding in a step cannot leave the spring just outside.
const MARGIN: f64 = 1.001;
const BISECTIONS: u32 = 16;

impl Spring {
    /// Whether it is within `tolerance` of the target, and no faster than `tolerance` × ω₀.
    pub fn is_settled<T: Coordinates>(&self, state: SpringState<T>, target: T, tolerance: f64) -> bool {
        length(offset(state, target)) <= tolerance && length(state.velocity) <= tolerance * self.omega0()
    }

    /// A time after which it [is settled](Self::is_settled) for good: the first such time, and about
    /// 0.1 % more. It is infinite for an undamped spring.
    pub fn settle_time<T: Coordinates>(&self, state: SpringState<T>, target: T, tolerance: f64) -> f64 {
        if self.ratio() == 0.0 {
            return f64::INFINITY;
        }
        let start = Solution {
            value: offset(state, target),
            rate: T::from_fn(|i| state.velocity.at(i) / self.omega0()),
        };
        let stays_from = |tau| {
            let motion = start.after(self, tau);
            motion.stays_within(self, tolerance) && motion.derivative(self).stays_within(self, tolerance)
        };
        if stays_from(0.0) {
            return 0.0;
        }
        // Once true, `stays_from` stays true. Bracket the change within a factor of two, and bisect.
        let mut late = 1.0_f64;
        while !stays_from(late) {
            late *= 2.0;
            if late.is_infinite() {
                return late;
            }
        }
        while stays_from(late / 2.0) {
            late /= 2.0;
        }
        let mut early = late / 2.0;
        for _ in 0..BISECTIONS {
            let middle = early.midpoint(late);
            if stays_from(middle) { late = middle } else { early = middle }
        }
        MARGIN * late / self.omega0()
    }
}

/// A solution of y″ + 2ζy′ + y = 0, by its value and rate now. The offset is one, and so is its derivative.
#[derive(Clone, Copy)]
struct Solution<T> {
    value: T,
    rate: T,
}

impl<T: Coordinates> Solution<T> {
    fn after(self, spring: &Spring, tau: f64) -> Self {
        let transition = spring.transition(tau);
        Self {
            value: self.mix(transition.left, transition.kick),
            rate: self.mix(-transition.kick, transition.kept),
        }
    }

    fn derivative(self, spring: &Spring) -> Self {
        Self { value: self.rate, rate: self.mix(-1.0, -2.0 * spring.ratio()) }
    }

    fn mix(self, of_value: f64, of_rate: f64) -> T {
        T::from_fn(|i| of_value * self.value.at(i) + of_rate * self.rate.at(i))
    }

    /// Whether |y| ≤ `bound` from now on.
    ///
    /// |y| is greatest now or where y·y′ = 0. With p = y(0), q = y′(0) and the rates of decay a ≤ b,
    /// y and y′ are one common factor times p + w(bp + q) and q − w(p + aq). Here w is tan(rτ)/r below
    /// ζ = 1, τ at it, and expm1(2rτ)/2r above. So y·y′ = 0 is a quadratic in w. A spring that rings
    /// repeats itself, smaller, after π/r, so only the first τ of each root matters.
    fn stays_within(self, spring: &Spring, bound: f64) -> bool {
        let size = length(self.value).max(length(self.rate));
        let within = |value| length::<T>(value) <= bound;
        if size == 0.0 || !within(self.value) {
            return within(self.value);
        }
        // Scaled, so that the products below neither overflow nor vanish.
        let scaled = |vector: T| T::from_fn(|i| vector.at(i) / size);
        let unit = Self { value: scaled(self.value), rate: scaled(self.rate) };
        let (r, (slow, fast)) = (spring.spread(), spring.decay_rates());
        let (value_slope, rate_slope) = (unit.mix(fast, 1.0), unit.mix(-1.0, -slow));
        let square = dot(value_slope, rate_slope);
        let linear = dot(unit.value, rate_slope) + dot(value_slope, unit.rate);
        let constant = dot(unit.value, unit.rate);
        let root = (linear * linear - 4.0 * square * constant).max(0.0).sqrt();
        let half = -0.5 * (linear + root.copysign(linear));
        [half / square, constant / half]
            .into_iter()
            .map(|w| match spring.ratio() {
                ..1.0 => atan(r * w).rem_euclid(PI) / r,
                1.0 => w,
                _ => log1p(2.0 * r * w) / (2.0 * r),
            })
            .filter(|&tau| tau > 0.0)
            .all(|tau| within(self.after(spring, tau).value))
    }
}

fn offset<T: Coordinates>(state: SpringState<T>, target: T) -> T {
    T::from_fn(|i| state.position.at(i) - target.at(i))
}

fn dot<T: Coordinates>(a: T, b: T) -> f64 {
    (0..T::LEN).map(|i| a.at(i) * b.at(i)).sum()
}

fn length<T: Coordinates>(vector: T) -> f64 {
    (0..T::LEN).fold(0.0, |length, i| hypot(length, vector.at(i)))
}
