//! The fixed-point iteration on the bound of sliding friction, b = μ·N(b).
//!
//! On a leg, friction has the leverage to lift the foot or to press it down. The normal impulse N can then change by
//! more than the bound did, and the plain iteration swings between no friction and too much. The secant method finds
//! the point between them.

/// The least and the most of the plain iteration's step that is taken.
const RELAXATION: (f64, f64) = (0.2, 1.0);

#[derive(Clone, Copy, Default)]
struct History {
    /// The last two bounds, the later first, and μ·N as the earlier one left it.
    bounds: [f64; 2],
    target: f64,
    count: usize,
}

/// By normal row.
#[derive(Default)]
pub struct FrictionBounds(Vec<History>);

impl FrictionBounds {
    /// Begins a solve. Rows beyond `rows` get the plain iteration.
    pub fn reset(&mut self, rows: usize) {
        self.0.clear();
        self.0.resize(rows, History::default());
    }

    /// The next bound, where `target` is μ·N as the last one left it.
    #[inline]
    pub fn next(&mut self, row: usize, target: f64) -> f64 {
        let Some(history) = self.0.get_mut(row) else { return target };
        let [last, earlier] = history.bounds;
        let mut bound = target;
        if history.count >= 2 && last != earlier {
            let slope = (target - history.target) / (last - earlier);
            let share = (1.0 - slope).recip();
            if slope < 1.0 {
                bound = (last + (target - last) * share.clamp(RELAXATION.0, RELAXATION.1)).max(0.0);
            }
        }
        *history = History { bounds: [bound, last], target, count: history.count + 1 };
        bound
    }
}
