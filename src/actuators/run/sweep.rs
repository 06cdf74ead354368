//! What a profile gives while its x sweeps through one step.

use serde::{Deserialize, Serialize};

use super::control::Stretch;
use crate::actuators::{Definition, Kind, Over};
use crate::motion::Profile;
use crate::physics::BodyId;

/// How an x that is not the running time moves in a step.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Sweep {
    pub from: f64,
    pub to: f64,
    /// The parts of the step between which it moves.
    pub parts: [f64; 2],
    /// Whether `from` is where the last step's sweep truly ended, and not somewhere new.
    pub is_continuous: bool,
    /// The body whose angle it is.
    pub body: Option<BodyId>,
}

impl Sweep {
    pub fn whole(from: f64, to: f64) -> Self {
        Self { from, to, parts: [0.0, 1.0], is_continuous: true, body: None }
    }

    fn at(&self, part: f64) -> f64 {
        let [begins, ends] = self.parts;
        if part >= ends {
            return self.to;
        }
        self.from + (self.to - self.from) * ((part - begins) / (ends - begins)).max(0.0)
    }
}

/// What a step comes to.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Yield {
    /// The mean over the step of the profile times the command.
    pub level: f64,
    pub firings: f64,
    /// The sum of the commands at the firings.
    pub strength: f64,
}

/// Makes up for what a predicted sweep got wrong, once the true one is known.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Ledger {
    stretches: Vec<Stretch>,
    sweep: Sweep,
    predicted: Yield,
    pub owed: Yield,
    /// The last level that was not zero.
    last_level: f64,
}

impl Ledger {
    /// What to deliver in a step that is predicted to give `predicted`.
    pub fn balance(
        &mut self,
        definition: &Definition,
        stretches: &[Stretch],
        sweep: Sweep,
        predicted: Yield,
    ) -> Yield {
        if sweep.is_continuous && sweep.from != self.sweep.to {
            let truly = read(definition, &mut self.stretches, Sweep { to: sweep.from, ..self.sweep });
            self.owed.level += truly.level - self.predicted.level;
            self.owed.firings += truly.firings - self.predicted.firings;
            self.owed.strength += truly.strength - self.predicted.strength;
        }
        stretches.clone_into(&mut self.stretches);
        (self.sweep, self.predicted) = (sweep, predicted);
        let owed = std::mem::take(&mut self.owed);
        if !stretches.iter().any(|stretch| stretch.setting.on && stretch.setting.command != 0.0) {
            return Yield::default();
        }
        let mut due = Yield {
            level: predicted.level + owed.level,
            firings: predicted.firings + owed.firings,
            strength: predicted.strength + owed.strength,
        };
        // What was given too early is held back from what comes next, since a piston cannot pull.
        if predicted.level != 0.0 {
            self.last_level = predicted.level;
        }
        if due.level * self.last_level < 0.0 {
            self.owed.level = std::mem::take(&mut due.level);
        }
        if due.firings <= 0.0 {
            self.owed.firings = std::mem::take(&mut due.firings);
            self.owed.strength = std::mem::take(&mut due.strength);
        }
        due
    }
}

/// Reads the profile over each stretch, and notes its level there.
pub(super) fn read(definition: &Definition, stretches: &mut [Stretch], sweep: Sweep) -> Yield {
    let (profile, mut total) = (&definition.profile, Yield::default());
    for stretch in stretches.iter_mut().filter(|stretch| stretch.setting.on) {
        let ([from, to], command) = (ends(definition, stretch, sweep), stretch.setting.command);
        let instances = definition.offsets.iter().map(|offset| (from - offset, to - offset));
        if let Kind::Impulse(_) = definition.kind {
            let count = |(from, to): (f64, f64)| match profile.is_pulsed() {
                true => profile.pulses(from.min(to), from.max(to)) as f64,
                false if matches!(definition.over, Over::Sensor(_)) => {
                    rises_between_readings(profile, from, to, sweep.is_continuous)
                }
                false => rises(profile, from, to),
            };
            if definition.has_profile && command != 0.0 {
                let firings: f64 = instances.map(count).sum();
                total.firings += firings;
                total.strength += firings * command;
            }
            continue;
        }
        // A sensor has no path between its readings.
        let is_sampled = matches!(definition.over, Over::Sensor(_)) || from == to;
        let mean = |(from, to): (f64, f64)| {
            if is_sampled { profile.value(to) } else { profile.mean(from, to) }
        };
        stretch.level = command * instances.map(mean).sum::<f64>();
        stretch.live = live_part(definition, if is_sampled { to } else { from }, to);
        total.level += stretch.level * stretch.share();
    }
    total
}

/// Going backwards, a profile rises where it would fall going forwards.
fn rises(profile: &Profile, from: f64, to: f64) -> f64 {
    if from <= to {
        return profile.rises(from, to) as f64;
    }
    // A rise that lies just on an end is counted after it.
    let was_up = |x: f64| f64::from(profile.value(x - 1e-9 * (1.0 + x.abs())) > 0.0);
    (profile.rises(to, from) as f64 + was_up(to) - was_up(from)).max(0.0)
}

/// A sensor may stay for ever just where a profile turns positive, so a rise there counts on arrival.
fn rises_between_readings(profile: &Profile, from: f64, to: f64, is_continuous: bool) -> f64 {
    let is_up = |x: f64| f64::from(profile.value(x) > 0.0);
    let jumps_up = |x: f64| is_up(x) * f64::from(profile.rises(x, x + 1e-9 * (1.0 + x.abs())) > 0);
    let (low, high) = (from.min(to), from.max(to));
    let forwards = profile.rises(low, high) as f64 + jumps_up(high) - jumps_up(low);
    let count = if from <= to { forwards } else { forwards + is_up(low) - is_up(high) };
    count.max(0.0) + if is_continuous { 0.0 } else { jumps_up(from) }
}

/// The x at each end of a stretch.
fn ends(definition: &Definition, stretch: &Stretch, sweep: Sweep) -> [f64; 2] {
    if definition.over == Over::Time { stretch.times() } else { stretch.parts.map(|part| sweep.at(part)) }
}

pub(super) fn is_done(definition: &Definition, x: f64) -> bool {
    definition.offsets.iter().all(|offset| definition.profile.is_done(x - offset))
}

/// Whether the profile is done and gives nothing. A curve that is done keeps its last value.
pub(super) fn has_run_out(definition: &Definition, x: f64) -> bool {
    is_done(definition, x)
        && definition.offsets.iter().all(|offset| definition.profile.value(x - offset) == 0.0)
}

fn live_part(definition: &Definition, from: f64, to: f64) -> f64 {
    let (mut low, mut high) = (from.min(to), from.max(to));
    if !has_run_out(definition, high) {
        return 1.0;
    } else if has_run_out(definition, low) {
        return 0.0;
    }
    for _ in 0..f64::MANTISSA_DIGITS {
        let middle = low.midpoint(high);
        *(if has_run_out(definition, middle) { &mut high } else { &mut low }) = middle;
    }
    (high - from.min(to)) / (to - from).abs()
}

/// Cycles so far, or for a profile that has none, x.
pub(super) fn phase(definition: &Definition, x: f64) -> f64 {
    let x = x - definition.offsets[0];
    definition.profile.cycles(x).unwrap_or(x)
}

/// How many cycles begin from one x up to, but not at, another.
pub(super) fn strokes(definition: &Definition, from: f64, to: f64) -> f64 {
    let profile = &definition.profile;
    let [from, to] = [from.min(to), from.max(to)].map(|x| x - definition.offsets[0]);
    if profile.is_pulsed() {
        return profile.pulses(from, to) as f64;
    }
    // A cycle that begins on a step's edge belongs to the later step, whichever way it was rounded.
    let begun = |x| profile.cycles(x).map_or(0.0, |cycles| (cycles - 1e-9).ceil());
    if profile.is_done(from) { 0.0 } else { begun(to) - begun(from) }
}
