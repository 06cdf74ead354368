//! Easing functions: the progress of a move against the fraction of its time. They are Penner's families, CSS's
//! Bézier and step functions, and springs.

use std::f64::consts::{FRAC_PI_2, TAU};

use libm::{cos, exp2, sin};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::error::{ParameterError, Result, finite, fraction, positive};
use super::name_in;
use super::spring::{Spring, SpringState};

/// How near its end a spring must stay before an easing may end it.
const SETTLED: f64 = 1e-3;

/// A curve from exactly 0 at 0 to exactly 1 at 1. The default is linear.
///
/// ```
/// use jounce::Easing;
///
/// let easing = Easing::named("out-quad").unwrap();
/// assert_eq!(easing.at(0.5), 0.75);
/// assert_eq!(Easing::named("easeOutQuad"), Some(easing));
/// assert_eq!(Easing::steps(4)?.at(0.6), 0.5);
/// # Ok::<(), jounce::ParameterError>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Easing(EasingKind);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum EasingKind {
    #[default]
    Linear,
    In(Family),
    Out(Family),
    InOut(Family),
    CubicBezier([f64; 4]),
    Steps(u32),
    Spring {
        spring: Spring,
        duration: f64,
    },
    /// Steps whose jumps are not at the ends of their intervals.
    Jumps(u32, Jump),
}

/// CSS's jump terms: at which ends of a move `steps` jumps.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Jump {
    Start,
    End,
    None,
    Both,
}

impl Jump {
    pub(crate) const NAMES: [(&str, Self); 6] = [
        ("jump-start", Self::Start),
        ("jump-end", Self::End),
        ("jump-none", Self::None),
        ("jump-both", Self::Both),
        ("start", Self::Start),
        ("end", Self::End),
    ];

    /// The value at `x`, from 0 up to 1, of `count` intervals.
    fn at(self, count: u32, x: f64) -> f64 {
        let count = f64::from(count);
        // 0.29 × 100 rounds to just under 29, and must not lose its step by that.
        let passed = (x * count * (1.0 + f64::EPSILON)).floor();
        let value = match self {
            Self::Start => (passed + 1.0) / count,
            Self::End => passed / count,
            Self::None => passed / (count - 1.0),
            Self::Both => (passed + 1.0) / (count + 1.0),
        };
        value.min(1.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Family {
    Quad,
    Cubic,
    Quart,
    Quint,
    Sine,
    Expo,
    Circ,
    Back,
    Elastic,
    Bounce,
}

const CSS: [(&str, EasingKind); 5] = [
    ("linear", EasingKind::Linear),
    ("ease", EasingKind::CubicBezier([0.25, 0.1, 0.25, 1.0])),
    ("ease-in", EasingKind::CubicBezier([0.42, 0.0, 1.0, 1.0])),
    ("ease-out", EasingKind::CubicBezier([0.0, 0.0, 0.58, 1.0])),
    ("ease-in-out", EasingKind::CubicBezier([0.42, 0.0, 0.58, 1.0])),
];

const FAMILIES: [(&str, Family); 10] = [
    ("quad", Family::Quad),
    ("cubic", Family::Cubic),
    ("quart", Family::Quart),
    ("quint", Family::Quint),
    ("sine", Family::Sine),
    ("expo", Family::Expo),
    ("circ", Family::Circ),
    ("back", Family::Back),
    ("elastic", Family::Elastic),
    ("bounce", Family::Bounce),
];

impl Easing {
    /// The easing with one of the [`names`](Self::names), or its camel-case name, such as `easeOutBounce`.
    pub fn named(name: &str) -> Option<Self> {
        let mut dashed = String::with_capacity(name.len());
        for letter in name.chars() {
            if letter.is_ascii_uppercase() {
                dashed.push('-');
            }
            dashed.push(letter.to_ascii_lowercase());
        }
        if let Some(&(_, kind)) = CSS.iter().find(|(name, _)| *name == dashed) {
            return Some(Self(kind));
        }
        let (ends, family) = dashed.strip_prefix("ease-").unwrap_or(&dashed).rsplit_once('-')?;
        let &(_, family) = FAMILIES.iter().find(|(name, _)| *name == family)?;
        match ends {
            "in" => Some(Self(EasingKind::In(family))),
            "out" => Some(Self(EasingKind::Out(family))),
            "in-out" => Some(Self(EasingKind::InOut(family))),
            _ => None,
        }
    }

    /// `linear`; CSS's `ease`, `ease-in`, `ease-out` and `ease-in-out`; and `in-`, `out-` and `in-out-`
    /// with `quad`, `cubic`, `quart`, `quint`, `sine`, `expo`, `circ`, `back`, `elastic` and `bounce`.
    pub fn names() -> impl Iterator<Item = String> {
        let of_family = |(family, _)| ["in", "out", "in-out"].map(|ends| format!("{ends}-{family}"));
        CSS.into_iter().map(|(name, _)| name.to_owned()).chain(FAMILIES.into_iter().flat_map(of_family))
    }

    /// CSS's `cubic-bezier`.
    ///
    /// # Errors
    /// If `x1` or `x2` is not from 0 to 1, or a number is not finite.
    pub fn cubic_bezier(x1: f64, y1: f64, x2: f64, y2: f64) -> Result<Self, ParameterError> {
        let points = [fraction("x1", x1)?, finite("y1", y1)?, fraction("x2", x2)?, finite("y2", y2)?];
        Ok(Self(EasingKind::CubicBezier(points)))
    }

    /// CSS's `steps`: `count` equal jumps, each at the end of its interval.
    ///
    /// # Errors
    /// If `count` is 0.
    pub fn steps(count: u32) -> Result<Self, ParameterError> {
        positive("count", count.into())?;
        Ok(Self(EasingKind::Steps(count)))
    }

    pub(crate) fn steps_with(count: u32, jump: Jump) -> Result<Self, ParameterError> {
        match (jump, Self::steps(count)?) {
            (Jump::End, easing) => Ok(easing),
            (Jump::None, _) if count < 2 => {
                Err(ParameterError::new("count", "must be at least 2 with `:jump-none`"))
            }
            _ => Ok(Self(EasingKind::Jumps(count, jump))),
        }
    }

    /// A spring's move, stretched so that it settles within 0.001 at the end. What is then left is made
    /// up evenly along the way.
    ///
    /// # Errors
    /// If the spring is undamped.
    pub fn spring(spring: Spring) -> Result<Self, ParameterError> {
        let duration = spring.settle_time(SpringState::at_rest(0.0), 1.0, SETTLED);
        if duration.is_infinite() {
            return Err(ParameterError::new("spring", "is undamped, so it never settles"));
        }
        Ok(Self(EasingKind::Spring { spring, duration }))
    }

    /// As a script would make it.
    pub(crate) fn written(&self, number: fn(f64) -> String) -> String {
        match self.0 {
            EasingKind::CubicBezier(points) => format!("(cubic-bezier {})", points.map(number).join(" ")),
            EasingKind::Steps(count) => format!("(steps {count})"),
            EasingKind::Jumps(count, jump) => format!("(steps {count} :{})", name_in(&Jump::NAMES, jump)),
            EasingKind::Spring { spring, .. } => format!("(ease {})", spring.written(number)),
            EasingKind::Linear => "(ease :linear)".to_owned(),
            EasingKind::In(family) => format!("(ease :in-{})", name_in(&FAMILIES, family)),
            EasingKind::Out(family) => format!("(ease :out-{})", name_in(&FAMILIES, family)),
            EasingKind::InOut(family) => format!("(ease :in-out-{})", name_in(&FAMILIES, family)),
        }
    }

    /// The part of the move made at `x`: 0 up to 0, and 1 from 1 on. Between, it may leave that range.
    ///
    /// So it holds at its ends as a CSS animation does. It does not go on along a tangent, as CSS has one
    /// easing do when it is fed by another.
    pub fn at(&self, x: f64) -> f64 {
        // As in CSS, a jump at the start has been made at 0.
        if x < 0.0 || (x == 0.0 && !matches!(self.0, EasingKind::Jumps(..))) {
            return 0.0;
        }
        if x >= 1.0 {
            return 1.0;
        }
        match self.0 {
            EasingKind::Linear => x,
            EasingKind::In(family) => family.ease_in(x),
            EasingKind::Out(family) => 1.0 - family.ease_in(1.0 - x),
            EasingKind::InOut(family) if x < 0.5 => family.half(2.0 * x) / 2.0,
            EasingKind::InOut(family) => 1.0 - family.half(2.0 - 2.0 * x) / 2.0,
            EasingKind::CubicBezier(points) => bezier_height(points, x),
            EasingKind::Steps(count) => Jump::End.at(count, x),
            EasingKind::Jumps(count, jump) => jump.at(count, x),
            EasingKind::Spring { spring, duration } => {
                spring.value(x * duration) + x * (1.0 - spring.value(duration))
            }
        }
    }
}

/// For `#[serde(with = "Easing")]`. Serde's traits would make the stored form a promise to hosts.
impl Easing {
    pub(crate) fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>, T: From<Self>>(stored: D) -> Result<T, D::Error> {
        Self::checked(EasingKind::deserialize(stored)?).map(T::from).map_err(de::Error::custom)
    }

    fn checked(kind: EasingKind) -> Result<Self> {
        match kind {
            EasingKind::CubicBezier([x1, y1, x2, y2]) => Self::cubic_bezier(x1, y1, x2, y2),
            EasingKind::Steps(count) => Self::steps(count),
            EasingKind::Jumps(count, jump) => Self::steps_with(count, jump),
            EasingKind::Spring { duration, .. } => positive("duration", duration).map(|_| Self(kind)),
            EasingKind::Linear | EasingKind::In(_) | EasingKind::Out(_) | EasingKind::InOut(_) => {
                Ok(Self(kind))
            }
        }
    }
}

/// The customary constant, with which `back` draws back by a tenth of the move.
const BACK_OVERSHOOT: f64 = 1.70158;

impl Family {
    fn ease_in(self, x: f64) -> f64 {
        match self {
            Self::Quad => x * x,
            Self::Cubic => x * x * x,
            Self::Quart => (x * x) * (x * x),
            Self::Quint => (x * x) * (x * x) * x,
            Self::Sine => 1.0 - cos(FRAC_PI_2 * x),
            Self::Expo => exp2(10.0 * (x - 1.0)),
            Self::Circ => 1.0 - ((1.0 - x) * (1.0 + x)).sqrt(),
            Self::Back => back(x, BACK_OVERSHOOT),
            Self::Elastic => elastic(x, 0.3),
            Self::Bounce => bounce(x),
        }
    }

    /// The first half of `in-out`. By custom two families swing wider there, as the half is half as high.
    fn half(self, x: f64) -> f64 {
        match self {
            Self::Back => back(x, 1.525 * BACK_OVERSHOOT),
            Self::Elastic => elastic(x, 0.45),
            _ => self.ease_in(x),
        }
    }
}

fn back(x: f64, overshoot: f64) -> f64 {
    x * x * (x + overshoot * (x - 1.0))
}

fn elastic(x: f64, period: f64) -> f64 {
    exp2(10.0 * (x - 1.0)) * sin(TAU * ((x - 1.0) / period + 0.25))
}

/// A ball's flight run backwards. It falls for one unit of time and keeps half its speed at each bounce,
/// so the hops last 1, ½ and ¼. Each arc is the parabola through its two ends.
fn bounce(x: f64) -> f64 {
    let t = 2.75 * (1.0 - x);
    let (start, end) = match t {
        ..1.0 => (-1.0, 1.0),
        1.0..2.0 => (1.0, 2.0),
        2.0..2.5 => (2.0, 2.5),
        _ => (2.5, 2.75),
    };
    (t - start) * (end - t)
}

/// To which a Bézier curve is solved for its x.
const PRECISION: f64 = 1e-15;
/// Enough for bisection alone to reach that precision.
const MAX_ITERATIONS: u32 = 64;

/// The y at `x` of CSS's cubic Bézier timing curve from (0, 0) to (1, 1), for `x`, `x1` and `x2` from 0 to 1.
fn bezier_height([x1, y1, x2, y2]: [f64; 4], x: f64) -> f64 {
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
