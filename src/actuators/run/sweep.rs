//! Averaging a profile over one step.
//!
//! Sampling a profile once in a step would alias: a piston on a fast crank would miss its stroke. So the profile is
//! integrated over the interval that its x covers. For a shaft's angle that interval is a prediction, and the error is
//! made up in the next step.

use serde::{Deserialize, Serialize};

use super::control::Segment;
use crate::actuators::{ActuatorType, Definition, Over};
use crate::motion::Profile;
use crate::physics::BodyId;

/// How an x that is not the running time moves in a step.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct ProfileSweep {
    pub from: f64,
    pub to: f64,
    /// The parts of the step between which it moves.
    pub parts: [f64; 2],
    /// Whether `from` is where the last step's sweep truly ended, and not somewhere new.
    pub is_continuous: bool,
    /// The body whose angle it is.
    pub body: Option<BodyId>,
}

impl ProfileSweep {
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

/// A profile's output over one step.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct StepOutput {
    /// The mean over the step of the profile times the command.
    pub level: f64,
    pub firings: f64,
    /// The sum of the commands at the firings.
    pub strength: f64,
}

/// Carries the error of a predicted interval over to the next step.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct CarryOver {
    segments: Vec<Segment>,
    sweep: ProfileSweep,
    predicted: StepOutput,
    pub owed: StepOutput,
    /// The last level that was not zero.
    last_level: f64,
}

impl CarryOver {
    /// What to deliver in a step that is predicted to give `predicted`.
    pub fn balance(
        &mut self,
        definition: &Definition,
        segments: &[Segment],
        sweep: ProfileSweep,
        predicted: StepOutput,
    ) -> StepOutput {
        if sweep.is_continuous && sweep.from != self.sweep.to {
            let truly = read(definition, &mut self.segments, ProfileSweep { to: sweep.from, ..self.sweep });
            self.owed.level += truly.level - self.predicted.level;
            self.owed.firings += truly.firings - self.predicted.firings;
            self.owed.strength += truly.strength - self.predicted.strength;
        }
        segments.clone_into(&mut self.segments);
        (self.sweep, self.predicted) = (sweep, predicted);
        let owed = std::mem::take(&mut self.owed);
        if !segments.iter().any(|segment| segment.setting.on && segment.setting.command != 0.0) {
            return StepOutput::default();
        }
        let mut due = StepOutput {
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
pub(super) fn read(definition: &Definition, segments: &mut [Segment], sweep: ProfileSweep) -> StepOutput {
    let (profile, mut total) = (&definition.profile, StepOutput::default());
    for segment in segments.iter_mut().filter(|segment| segment.setting.on) {
        let ([from, to], command) = (ends(definition, segment, sweep), segment.setting.command);
        let instances = definition.offsets.iter().map(|offset| (from - offset, to - offset));
        if let ActuatorType::Impulse(_) = definition.kind {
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
        segment.level = command * instances.map(mean).sum::<f64>();
        segment.live = live_part(definition, if is_sampled { to } else { from }, to);
        total.level += segment.level * segment.share();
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
fn ends(definition: &Definition, segment: &Segment, sweep: ProfileSweep) -> [f64; 2] {
    if definition.over == Over::Time { segment.times() } else { segment.parts.map(|part| sweep.at(part)) }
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
