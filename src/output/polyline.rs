//! Keyframe reduction: a polyline through few of a signal's samples, which stays within a tolerance of them all. A
//! segment grows for as long as some slope from its start passes close to every sample on the way.

/// A time, and a value.
pub type Key<const N: usize> = (f64, [f64; N]);

/// Takes samples in the order of time, at a constant cost for each.
pub struct Polyline<const N: usize> {
    /// In each part of a value.
    pub tolerance: f64,
    /// The last is the latest sample, which the next one may replace.
    keys: Vec<Key<N>>,
    /// The least and greatest slopes from the last key but one that pass close to every sample since.
    slopes: Option<[(f64, f64); N]>,
}

impl<const N: usize> Polyline<N> {
    pub fn new(tolerance: f64) -> Self {
        Self { tolerance, keys: Vec::new(), slopes: None }
    }

    pub fn keys(&self) -> &[Key<N>] {
        &self.keys
    }

    pub fn push(&mut self, time: f64, value: [f64; N]) {
        let mut slopes = [(f64::NEG_INFINITY, f64::INFINITY); N];
        if let (Some(open), [.., (start, from), _]) = (self.slopes, &self.keys[..])
            && (0..N).all(|i| (open[i].0..=open[i].1).contains(&((value[i] - from[i]) / (time - start))))
        {
            slopes = open;
            self.keys.pop();
        }
        self.slopes = self.keys.last().map(|(start, from)| {
            let slope = |i: usize, miss: f64| (value[i] + miss - from[i]) / (time - start);
            std::array::from_fn(|i| {
                (slopes[i].0.max(slope(i, -self.tolerance)), slopes[i].1.min(slope(i, self.tolerance)))
            })
        });
        self.keys.push((time, value));
    }

    /// Keeps the latest sample, whatever follows.
    pub fn pin(&mut self) {
        self.slopes = None;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ramp_and_a_rest_need_three_keys() {
        let mut line = Polyline::new(1e-6);
        (0..=100).map(f64::from).for_each(|time| line.push(time, [time.min(40.0)]));
        assert_eq!(line.keys(), [(0.0, [0.0]), (40.0, [40.0]), (100.0, [40.0])]);
    }

    #[test]
    fn every_sample_stays_within_the_tolerance() {
        let samples = (0..5000).map(|i| f64::from(i) / 500.0).map(|t| (t, [libm::sin(t * t), t.floor()]));
        let mut line = Polyline::new(0.01);
        samples.clone().for_each(|(time, value)| line.push(time, value));
        assert!(line.keys().len() < 500);
        for (time, value) in samples {
            let pair = line.keys().windows(2).find(|pair| time <= pair[1].0).unwrap();
            let share = (time - pair[0].0) / (pair[1].0 - pair[0].0);
            for (i, part) in value.into_iter().enumerate() {
                assert!((pair[0].1[i] + share * (pair[1].1[i] - pair[0].1[i]) - part).abs() <= 0.01 + 1e-12);
            }
        }
    }
}
