//! A row's impulse under its penalty, and the derivative of that, for [Newton's method](super::newton).

use glam::DVec2;

use super::Row;

/// A row's impulse, linearised about the present velocities.
#[derive(Clone, Copy, Default)]
pub struct Linearized {
    /// speed + bias + J·u, and how much the Newton step changes that.
    pub residual: f64,
    pub slope: f64,
    pub impulse: f64,
    /// The derivative of the impulse, by its own residual and by that of the other row of friction.
    pub stiffness: f64,
    pub coupling: f64,
    state: BoundState,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum BoundState {
    #[default]
    AtLowerBound,
    WithinBounds,
    AtUpperBound,
}

impl Row {
    /// How fast its impulse falls with its residual, within its bounds.
    #[inline(always)]
    pub fn stiffness(&self) -> f64 {
        self.penalty / (1.0 + self.penalty * self.compliance)
    }

    #[inline(always)]
    pub fn state(&self, trial: f64) -> BoundState {
        if trial <= self.bounds[0] || self.bounds[0] == self.bounds[1] {
            BoundState::AtLowerBound
        } else if trial < self.bounds[1] {
            BoundState::WithinBounds
        } else {
            BoundState::AtUpperBound
        }
    }

    /// Its impulse if it had no bounds.
    #[inline(always)]
    pub fn trial(&self, residual: f64) -> f64 {
        let trial = self.impulse - self.penalty * residual;
        if self.compliance == 0.0 { trial } else { trial / (1.0 + self.penalty * self.compliance) }
    }
}

/// The impulse of two rows of friction if it had no bound. Both take the first one's penalty, so that friction is the
/// same in every direction.
#[inline(always)]
pub fn friction_trial(rows: &[Row], penalty: f64, residuals: DVec2) -> DVec2 {
    DVec2::new(rows[0].impulse, rows[1].impulse) - penalty * residuals
}

/// The penalty of two rows of friction. Locks may leave only one of them anything to move.
#[inline(always)]
pub fn friction_penalty(rows: &[Row]) -> f64 {
    rows[0].penalty.max(rows[1].penalty)
}

impl Linearized {
    /// Returns whether it has reached or left a bound.
    #[inline(always)]
    pub fn set(&mut self, impulse: f64, stiffness: f64, state: BoundState) -> bool {
        (self.impulse, self.stiffness) =
            (impulse, if state == BoundState::WithinBounds { stiffness } else { 0.0 });
        std::mem::replace(&mut self.state, state) != state
    }
}

/// Linearises two rows of friction. Returns whether they have begun or ceased to stick.
///
/// While they slide, their impulse does not depend on how fast, so a plain Newton step would overshoot the point at
/// which they stop. They are given a stiffness along the slide as far as its direction has just changed.
#[inline(always)]
pub fn set_friction(rows: &mut [Linearized], trial: DVec2, bound: f64, penalty: f64, sticks: bool) -> bool {
    let (mut impulse, mut stiffness, mut coupling) = (trial, DVec2::splat(penalty), 0.0);
    if bound == 0.0 {
        (impulse, stiffness) = Default::default();
    } else if !sticks {
        let size = trial.length().max(bound);
        let (direction, last) = (trial / size, DVec2::new(rows[0].impulse, rows[1].impulse));
        let agreement = if rows[0].state == BoundState::WithinBounds {
            0.0
        } else {
            (last.dot(direction) / bound).clamp(0.0, 1.0)
        };
        let across = penalty * bound / size;
        impulse = direction * bound;
        stiffness = across * (1.0 - agreement * direction * direction);
        coupling = -across * agreement * direction.x * direction.y;
    }
    let had_friction = rows[0].stiffness != 0.0 || rows[1].stiffness != 0.0;
    for axis in 0..2 {
        (rows[axis].impulse, rows[axis].stiffness, rows[axis].coupling) =
            (impulse[axis], stiffness[axis], coupling);
    }
    let state = if sticks { BoundState::WithinBounds } else { BoundState::AtUpperBound };
    std::mem::replace(&mut rows[0].state, state) != state || had_friction != (bound > 0.0)
}
