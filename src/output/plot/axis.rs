//! An axis: its range, and ticks at multiples of 1, 2 or 5 times a power of ten. It works for any finite values.

/// A range that is smaller than this, relative to its values, is rounding error and counts as zero.
const MIN_RELATIVE_RANGE: f64 = 1e-10;

pub struct PlotAxis {
    /// Its ends are kept as halves, which cannot overflow when subtracted.
    low: f64,
    high: f64,
    /// Each with its place, from 0 to 1, and its label.
    pub ticks: Vec<(f64, String)>,
}

impl PlotAxis {
    /// Covers `values`, plus a fraction `margin` of their range at each end. The number of ticks is approximate.
    pub fn new(values: impl Iterator<Item = f64>, margin: f64, ticks: usize) -> Self {
        let ends = values.map(|value| (value / 2.0, value / 2.0)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (low, high) = ends.unwrap_or_default();
        let size = low.abs().max(high.abs());
        let margin = match high - low {
            _ if size < 1e-290 => 0.5,
            range if range <= size * MIN_RELATIVE_RANGE => size / 10.0,
            range => range * margin,
        };
        let (low, high) = ((low - margin).max(f64::MIN / 2.0), (high + margin).min(f64::MAX / 2.0));
        let mut axis = Self { low, high, ticks: Vec::new() };
        axis.ticks = axis.round_numbers(ticks);
        axis
    }

    /// From 0 at its low end to 1 at its high end.
    pub fn place(&self, value: f64) -> f64 {
        ((value / 2.0 - self.low) / (self.high - self.low)).clamp(0.0, 1.0)
    }

    /// In characters.
    pub fn longest_label(&self) -> usize {
        self.ticks.iter().map(|(_, label)| label.len()).max().unwrap_or(0)
    }

    fn round_numbers(&self, count: usize) -> Vec<(f64, String)> {
        let rough = (self.high - self.low) / count.max(3) as f64 * 2.0;
        let power = libm::log10(rough).floor();
        let (digit, power) = match rough / libm::exp10(power) {
            ..1.5 => (1.0, power),
            ..3.5 => (2.0, power),
            ..7.5 => (5.0, power),
            _ => (1.0, power + 1.0),
        };
        let step = digit * libm::exp10(power);
        let magnitude = libm::log10(self.low.abs().max(self.high.abs()) * 2.0).floor();
        let label = |value: f64| match value {
            0.0 => "0".to_owned(),
            _ if (-4.0..7.0).contains(&magnitude) => format!("{value:.*}", -power as usize),
            _ => format!("{value:.*e}", (magnitude - power) as usize),
        };
        let (first, last) = ((self.low / step * 2.0 - 1e-6).ceil(), (self.high / step * 2.0 + 1e-6).floor());
        let values = (first as i64..=last as i64).map(|multiple| multiple as f64 * step);
        values.map(|value| (self.place(value), label(value))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_range_gets_round_labels_that_differ() {
        let cases: [([f64; 2], &str); 6] = [
            ([0.0, 0.3], "0 0.1 0.2 0.3"),
            ([0.0, 0.0], "-1.0 -0.5 0 0.5 1.0"),
            ([50.0, 50.0], "46 48 50 52 54"),
            ([f64::MIN, f64::MAX], "-1e308 0 1e308"),
            ([1e-9, 4e-9], "1e-9 2e-9 3e-9 4e-9"),
            ([1e9, 1e9 + 3e5], "1.0000e9 1.0001e9 1.0002e9 1.0003e9"),
        ];
        for (values, expected) in cases {
            let labels: Vec<_> =
                PlotAxis::new(values.into_iter(), 0.0, 4).ticks.into_iter().map(|tick| tick.1).collect();
            assert_eq!(labels.join(" "), expected);
        }
    }
}
