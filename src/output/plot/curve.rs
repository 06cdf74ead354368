//! A line through any number of points, in bounded memory. When it has too many it is decimated: each run of points
//! keeps only its ends and its extremes, so that no peak is lost.

/// Leaves several points to each pixel of a picture's width, even just after thinning.
const MAX_POINTS: usize = 16_000;

pub struct PlotCurve {
    pub(super) name: String,
    points: Vec<CurvePoint>,
    pushed: u64,
    gaps: u64,
    /// Each run of this many points is thinned to its ends and its extremes.
    span: u64,
}

#[derive(Clone, Copy)]
struct CurvePoint {
    at: [f64; 2],
    /// How many points, and how many gaps, came before it.
    index: u64,
    gaps: u64,
}

impl PlotCurve {
    pub fn new(name: &str) -> Self {
        Self { name: super::legible(name), points: Vec::new(), pushed: 0, gaps: 0, span: 1 }
    }

    /// A point that is missing, or is not finite, leaves a gap.
    pub fn push(&mut self, point: Option<(f64, f64)>) {
        match point.filter(|(x, y)| x.is_finite() && y.is_finite()) {
            Some(at) => self.points.push(CurvePoint { at: at.into(), index: self.pushed, gaps: self.gaps }),
            None => self.gaps += 1,
        }
        self.pushed += 1;
        if self.points.len() > MAX_POINTS {
            self.thin();
            while self.points.len() > MAX_POINTS * 3 / 4 {
                self.span *= 2;
                self.thin();
            }
        }
    }

    fn thin(&mut self) {
        let mut kept = Vec::new();
        for run in self.points.chunk_by(|a, b| a.index / self.span == b.index / self.span) {
            let mut chosen = vec![run[0], run[run.len() - 1]];
            for axis in 0..2 {
                let order = |a: &&CurvePoint, b: &&CurvePoint| a.at[axis].total_cmp(&b.at[axis]);
                chosen.extend(run.iter().min_by(order).into_iter().chain(run.iter().max_by(order)));
            }
            chosen.sort_by_key(|point| point.index);
            chosen.dedup_by_key(|point| point.index);
            kept.append(&mut chosen);
        }
        self.points = kept;
    }

    pub(super) fn points(&self) -> impl Iterator<Item = [f64; 2]> {
        self.points.iter().map(|point| point.at)
    }

    /// The stretches between its gaps.
    pub(super) fn strokes(&self) -> impl Iterator<Item = impl Iterator<Item = [f64; 2]>> {
        self.points.chunk_by(|a, b| a.gaps == b.gaps).map(|stroke| stroke.iter().map(|point| point.at))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_curve_keeps_its_ends_its_peaks_and_its_gaps() {
        let mut curve = PlotCurve::new("a");
        for i in 0..200_000 {
            let y = match i {
                12_345 => 9.0,
                150_001 => -7.0,
                _ => f64::from(i % 17) / 17.0,
            };
            curve.push((i != 70_000).then_some((f64::from(i), y)));
            assert!(curve.points.len() <= MAX_POINTS);
        }
        for kept in [[0.0, 0.0], [12_345.0, 9.0], [150_001.0, -7.0], [199_999.0, 11.0 / 17.0]] {
            assert!(curve.points().any(|point| point == kept), "{kept:?}");
        }
        assert_eq!(curve.strokes().count(), 2);
    }
}
