//! Changing a joint while it is in use.
//!
//! A limit that is changed a little in every step, as a winch changes a rope's length, is a moving (rheonomic)
//! constraint: it travels through the next step, and gives its speed to what it holds. A lone change has no speed.
//! It is a jump, which position correction closes without adding energy.

use serde::{Deserialize, Serialize};

use crate::physics::invalid::InvalidField;
use crate::physics::rapier::RapierWorld;
use crate::physics::{JointId, JointSettings};

/// A change is a motion if it is at most this many times the last, plus what this many m/s² or rad/s² would add.
const SMOOTH: (f64, f64) = (2.0, 10.0);

/// The recent changes of a lower and an upper limit.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Reel {
    /// The step that they were last changed for.
    step: u64,
    changes: [f64; 2],
    earlier: [f64; 2],
}

impl Reel {
    /// `steps` is the number of those that have been taken.
    pub fn note(&mut self, old: [f64; 2], new: [f64; 2], steps: u64) {
        if self.step != steps + 1 {
            let earlier = if self.step == steps { self.changes } else { [0.0; 2] };
            *self = Self { step: steps + 1, changes: [0.0; 2], earlier };
        }
        for (change, by) in self.changes.iter_mut().zip([new[0] - old[0], new[1] - old[1]]) {
            *change += if by.is_finite() { by } else { 0.0 };
        }
    }

    /// How fast the limits move in a step. It takes `limits` from where that ends to where it begins.
    #[inline]
    pub fn rewind(&self, limits: &mut [f64; 2], step: u64, dt: f64) -> [f64; 2] {
        if self.step != step {
            return [0.0; 2];
        }
        [0, 1].map(|end| {
            let (change, earlier) = (self.changes[end], self.earlier[end]);
            let moved = if change.abs() <= SMOOTH.0 * earlier.abs() + SMOOTH.1 * dt * dt {
                change
            } else if change * earlier > 0.0 {
                earlier
            } else {
                0.0
            };
            limits[end] -= moved;
            moved / dt
        })
    }
}

impl RapierWorld {
    /// Changes all of a joint but its kind, bodies, anchors and axes. If anything is refused, nothing changes.
    pub fn set_joint(&mut self, id: JointId, settings: JointSettings) -> Result<(), InvalidField> {
        settings.check()?;
        let (steps, joint) = (self.steps, self.joint_mut(id));
        let old = std::mem::replace(&mut joint.settings, settings);
        if old == settings {
            return Ok(());
        }
        joint.memory.reel.note(old.kind.limits()[0], settings.kind.limits()[0], steps);
        if old.collide != settings.collide {
            self.refilter(settings.body);
        }
        self.couplings.is_stale |= !self.couplings_of(id).is_empty();
        self.wake_joint(id);
        Ok(())
    }
}
