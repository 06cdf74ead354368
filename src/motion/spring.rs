//! The damped harmonic oscillator, in closed form. Its motion is linear in its state, so a step of any length is one
//! 2 × 2 state-transition matrix. The formulas stay accurate from no damping, through critical damping, to heavy
//! overdamping.

use std::f64::consts::{PI, TAU};

use libm::{exp, expm1, log, sincos};
use serde::{Deserialize, Serialize};

use super::error::{ParameterError, Result, not_negative, positive, require};

/// Beyond this, products of a spring's rates would overflow.
const MAX_RATE: f64 = 1e50;

/// A damped spring, solved exactly: one step of any length gives what many short ones would.
///
/// The default has a response of 0.35 s and a damping ratio of 0.85. Every constructor refuses a number
/// that is not finite, and a spring whose rates would pass 10⁵⁰.
///
/// Serde writes it as the fields `omega`, `ratio` and `mass`, and checks them as it reads.
///
/// ```
/// use jounce::{Spring, SpringState};
///
/// let spring = Spring::from_response(0.5, 1.0)?;
/// let (start, target) = (SpringState::at_rest([0.0, 0.0]), [3.0, 4.0]);
/// let time = spring.settle_time(start, target, 1e-3);
/// assert!(spring.is_settled(spring.step(start, target, time), target, 1e-3));
/// # Ok::<(), jounce::ParameterError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Spring {
    omega: f64,
    ratio: f64,
    mass: f64,
}

#[derive(Deserialize)]
#[serde(rename = "Spring", deny_unknown_fields)]
struct Unchecked {
    omega: f64,
    ratio: f64,
    mass: f64,
}

impl TryFrom<Unchecked> for Spring {
    type Error = ParameterError;

    fn try_from(Unchecked { omega, ratio, mass }: Unchecked) -> Result<Self> {
        Ok(Self { mass: positive("mass", mass)?, ..Self::from_omega(omega, ratio)? })
    }
}

/// Where a spring's end is and how fast it moves. `T` is `f64`, or `[f64; N]` for a vector.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SpringState<T = f64> {
    /// Where it is.
    pub position: T,
    /// How fast the position changes, in a second.
    pub velocity: T,
}

impl<T: Coordinates> SpringState<T> {
    /// Still, at `position`.
    pub fn at_rest(position: T) -> Self {
        Self { position, velocity: T::from_fn(|_| 0.0) }
    }
}

/// What a spring can move. It is not exported, so that it can change.
pub trait Coordinates: Copy {
    const LEN: usize;
    fn from_fn(coordinate: impl Fn(usize) -> f64) -> Self;
    fn at(&self, index: usize) -> f64;
}

impl Coordinates for f64 {
    const LEN: usize = 1;

    fn from_fn(coordinate: impl Fn(usize) -> f64) -> Self {
        coordinate(0)
    }

    fn at(&self, _: usize) -> f64 {
        *self
    }
}

impl<const N: usize> Coordinates for [f64; N] {
    const LEN: usize = N;

    fn from_fn(coordinate: impl Fn(usize) -> f64) -> Self {
        std::array::from_fn(coordinate)
    }

    fn at(&self, index: usize) -> f64 {
        self[index]
    }
}

impl Default for Spring {
    fn default() -> Self {
        Self { omega: TAU / 0.35, ratio: 0.85, mass: 1.0 }
    }
}

impl Spring {
    /// From the period in seconds that it would have undamped, and the damping ratio.
    ///
    /// # Errors
    /// If the response is not positive, or the ratio is negative.
    pub fn from_response(response: f64, ratio: f64) -> Result<Self, ParameterError> {
        Self::new(("response", TAU / positive("response", response)?), ("ratio", ratio), 1.0)
    }

    /// From the physical constants, in N/m, N·s/m and kg.
    ///
    /// # Errors
    /// If the stiffness or the mass is not positive, or the damping is negative.
    pub fn from_stiffness(stiffness: f64, damping: f64, mass: f64) -> Result<Self, ParameterError> {
        let omega = (positive("stiffness", stiffness)? / positive("mass", mass)?).sqrt();
        let ratio = not_negative("damping", damping)? / (2.0 * mass * omega);
        Self::new(("stiffness", omega), ("damping", ratio), mass)
    }

    /// From the undamped angular frequency in rad/s, and the damping ratio.
    ///
    /// # Errors
    /// If the frequency is not positive, or the ratio is negative.
    pub fn from_omega(omega: f64, ratio: f64) -> Result<Self, ParameterError> {
        Self::new(("omega", positive("omega", omega)?), ("ratio", ratio), 1.0)
    }

    /// From the undamped frequency in hertz, and the damping ratio.
    ///
    /// # Errors
    /// If the frequency is not positive, or the ratio is negative.
    pub fn from_frequency(frequency: f64, ratio: f64) -> Result<Self, ParameterError> {
        Self::new(("frequency", TAU * positive("frequency", frequency)?), ("ratio", ratio), 1.0)
    }

    /// From a response in seconds and a bounce in (−1, 1]: 0 is critically damped, and 1 undamped.
    ///
    /// # Errors
    /// If the duration is not positive, or the bounce is out of its range.
    pub fn from_duration(duration: f64, bounce: f64) -> Result<Self, ParameterError> {
        let omega = TAU / positive("duration", duration)?;
        require("bounce", bounce, bounce > -1.0 && bounce <= 1.0, "above -1 and at most 1")?;
        let ratio = if bounce < 0.0 { 1.0 / (1.0 + bounce) } else { 1.0 - bounce };
        Self::new(("duration", omega), ("bounce", ratio), 1.0)
    }

    /// Each number comes with the field that is to blame for it.
    fn new(omega: (&'static str, f64), ratio: (&'static str, f64), mass: f64) -> Result<Self> {
        if !(1.0 / MAX_RATE..=MAX_RATE).contains(&omega.1) {
            return Err(ParameterError::new(omega.0, "makes the spring too fast or too slow to compute"));
        }
        if not_negative(ratio.0, ratio.1)? > MAX_RATE {
            return Err(ParameterError::new(ratio.0, "damps the spring too heavily to compute"));
        }
        Ok(Self { omega: omega.1, ratio: ratio.1, mass })
    }

    /// The stiffness k, in N/m.
    pub fn stiffness(&self) -> f64 {
        self.mass * self.omega * self.omega
    }

    /// The damping c, in N·s/m.
    pub fn damping(&self) -> f64 {
        2.0 * self.mass * self.omega * self.ratio
    }

    /// The mass in kg: 1, unless it was given.
    pub fn mass(&self) -> f64 {
        self.mass
    }

    /// The undamped period 2π/ω₀, in seconds.
    pub fn response(&self) -> f64 {
        TAU / self.omega
    }

    /// The damping ratio ζ. Below 1 the spring overshoots.
    pub fn ratio(&self) -> f64 {
        self.ratio
    }

    /// The undamped angular frequency ω₀, in rad/s.
    pub fn omega0(&self) -> f64 {
        self.omega
    }

    /// ω₀√|1 − ζ²|: below ζ = 1, the angular frequency at which it rings.
    pub fn omega_d(&self) -> f64 {
        self.omega * self.spread()
    }

    /// How far a move from rest passes its target, as a fraction of the move.
    pub fn overshoot(&self) -> f64 {
        if self.ratio < 1.0 { exp(-PI * self.ratio / self.spread()) } else { 0.0 }
    }

    /// The customary estimate of the time to settle: ln 1000 over the slowest rate of decay.
    /// It is not a bound; [`settle_time`](Self::settle_time) is.
    pub fn settling_duration(&self) -> f64 {
        log(1000.0) / (self.omega * self.decay_rates().0.abs())
    }

    /// The position at time `t` of a move from rest at 0 to 1. It is 0 until the move starts.
    pub fn value(&self, t: f64) -> f64 {
        self.transition(self.omega * t).covered
    }

    /// The velocity of that move.
    pub fn velocity(&self, t: f64) -> f64 {
        self.omega * self.transition(self.omega * t).kick
    }

    /// The matrix, by rows, that advances `[position − target, velocity]` by `dt`.
    pub fn propagator(&self, dt: f64) -> [[f64; 2]; 2] {
        let Transition { left, kick, kept, .. } = self.transition(self.omega * dt);
        [[left, kick / self.omega], [0.0 - kick * self.omega, kept]]
    }

    /// The state after `dt` seconds. Time does not run back: a negative `dt` changes nothing.
    pub fn step<T: Coordinates>(&self, state: SpringState<T>, target: T, dt: f64) -> SpringState<T> {
        self.step_moving(state, target, T::from_fn(|_| 0.0), dt)
    }

    /// As [`step`](Self::step), after a target that starts at `target` and moves steadily.
    /// Damping acts on the absolute velocity, so the spring comes to trail by 2ζ/ω₀ seconds.
    pub fn step_moving<T: Coordinates>(
        &self,
        state: SpringState<T>,
        target: T,
        target_velocity: T,
        dt: f64,
    ) -> SpringState<T> {
        if dt <= 0.0 {
            return state;
        }
        // One solution trails the target at its velocity u, by the lag 2ζu/ω₀, and any other differs
        // from it by a free motion. The lag is huge where ζ is, so it is never added and taken away
        // again: it enters the position only through `covered`, which is then tiny.
        let Transition { left, covered, kick, kept } = self.transition(self.omega * dt);
        let parts = |i| {
            let u = target_velocity.at(i);
            let lag = 2.0 * self.ratio * u / self.omega;
            (state.position.at(i) - target.at(i), state.velocity.at(i) - u, u, lag)
        };
        SpringState {
            position: T::from_fn(|i| {
                let (offset, slip, u, lag) = parts(i);
                let drift = if u == 0.0 { 0.0 } else { u * dt - covered * lag };
                target.at(i) + (left * offset + kick / self.omega * slip + drift)
            }),
            velocity: T::from_fn(|i| {
                let (offset, slip, u, lag) = parts(i);
                u + kept * slip - kick * self.omega * (offset + lag)
            }),
        }
    }

    /// As a script would make it.
    pub(crate) fn written(&self, number: fn(f64) -> String) -> String {
        if self.mass != 1.0 {
            let [stiffness, damping, mass] = [self.stiffness(), self.damping(), self.mass].map(number);
            return format!("(spring :stiffness {stiffness} :damping {damping} :mass {mass})");
        }
        // Whichever is shorter is likely the one that was given.
        let (response, omega) = (number(self.response()), number(self.omega));
        let is_exact = TAU / self.response() == self.omega;
        let (name, rate) =
            if is_exact && response.len() < omega.len() { ("response", response) } else { ("omega", omega) };
        format!("(spring :{name} {rate} :ratio {})", number(self.ratio))
    }

    /// √|1 − ζ²|, factored so that it loses no digits near ζ = 1.
    pub(super) fn spread(&self) -> f64 {
        ((1.0 - self.ratio) * (1.0 + self.ratio)).abs().sqrt()
    }

    /// The slow and the fast rate of decay, in units of ω₀. Above ζ = 1 they are ζ ∓ √(ζ² − 1), whose
    /// product is 1; the slow one is found from that, as the difference would cancel.
    pub(super) fn decay_rates(&self) -> (f64, f64) {
        if self.ratio <= 1.0 {
            return (self.ratio, self.ratio);
        }
        let fast = self.ratio + self.spread();
        (1.0 / fast, fast)
    }

    /// The free motion over τ = ω₀t, in which time the offset obeys y″ + 2ζy′ + y = 0.
    ///
    /// Let S be the solution with S(0) = 0 and S′(0) = 1. Then S′ + 2ζS is the one that starts at rest
    /// at 1, and its derivative is −S, so S and S′ give the whole flow. With r = √|1 − ζ²|:
    ///
    /// - ζ < 1: S = e^(−ζτ) sin(rτ)/r, and S′ = e^(−ζτ) cos(rτ) − ζS.
    /// - ζ ≥ 1, with the rates a ≤ b: S = (e^(−aτ) − e^(−bτ))/2r = −e^(−aτ) expm1(−2rτ)/2r.
    ///   So S′ = e^(−bτ) − aS and, as a + b = 2ζ, S′ + 2ζS = e^(−aτ) + aS.
    ///
    /// Both forms of S tend to τe^(−τ) as r → 0 with no difference of near equals, and no exponent is
    /// positive. So no band round ζ = 1 needs its own formula, and no ζ overflows.
    pub(super) fn transition(&self, tau: f64) -> Transition {
        if tau <= 0.0 {
            return Transition { left: 1.0, covered: 0.0, kick: 0.0, kept: 1.0 };
        }
        let (r, (slow, fast)) = (self.spread(), self.decay_rates());
        let decay = exp(-slow * tau);
        if decay == 0.0 {
            return Transition { left: 0.0, covered: 1.0, kick: 0.0, kept: 0.0 };
        }
        if self.ratio < 1.0 {
            let (sin, cos) = sincos(r * tau);
            let kick = decay * sin / r;
            let left = decay * cos + slow * kick;
            return Transition { left, covered: 1.0 - left, kick, kept: decay * cos - slow * kick };
        }
        let kick = decay * if r == 0.0 { tau } else { -expm1(-2.0 * r * tau) / (2.0 * r) };
        Transition {
            left: decay + slow * kick,
            covered: -expm1(-slow * tau) - slow * kick,
            kick,
            kept: exp(-fast * tau) - slow * kick,
        }
    }
}

/// The state-transition matrix of the offset and the velocity, with time in units of 1/ω₀.
pub(super) struct Transition {
    /// The part of an offset that is left.
    pub left: f64,
    /// 1 − `left`, computed without cancellation.
    pub covered: f64,
    /// The offset that a unit of velocity makes, and the velocity lost to a unit of offset.
    pub kick: f64,
    /// The part of a velocity that is kept.
    pub kept: f64,
}
