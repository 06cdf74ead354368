//! The cubic Bézier timing curve of CSS, from (0, 0) to (1, 1).

const PRECISION: f64 = 1e-15;
/// Enough for bisection alone to reach that precision.
const MAX_ITERATIONS: u32 = 64;

/// The curve's height where it is `x` across, for `x`, `x1` and `x2` from 0 to 1.
pub(super) fn height([x1, y1, x2, y2]: [f64; 4], x: f64) -> f64 {
    // Newton's method on x(t), which never falls. It can be flat, so a step that leaves the bracket gives way to
    // bisection.
    let (mut low, mut high, mut t) = (0.0, 1.0, x);
    for _ in 0..MAX_ITERATIONS {
        let miss = coordinate(x1, x2, t) - x;
        if miss.abs() <= PRECISION * x {
            break;
        }
        *(if miss < 0.0 { &mut low } else { &mut high }) = t;
        let next = t - miss / slope(x1, x2, t);
        t = if low < next && next < high { next } else { f64::midpoint(low, high) };
    }
    coordinate(y1, y2, t)
}

fn coordinate(first: f64, second: f64, t: f64) -> f64 {
    let s = 1.0 - t;
    3.0 * s * t * (s * first + t * second) + t * t * t
}

fn slope(first: f64, second: f64, t: f64) -> f64 {
    let s = 1.0 - t;
    3.0 * (s * s * first + 2.0 * s * t * (second - first) + t * t * (1.0 - second))
}
