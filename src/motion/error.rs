//! Why a spring, an easing or a profile could not be made.

/// A value that no spring, easing or profile can have.
///
/// ```
/// let error = jounce::Profile::ramp(-1.0).unwrap_err();
/// assert_eq!(error.field(), "time");
/// assert_eq!(error.to_string(), "`time` must be positive, but is -1");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{field}` {reason}")]
pub struct ParameterError {
    field: &'static str,
    reason: String,
}

impl ParameterError {
    pub(super) fn new(field: &'static str, reason: impl Into<String>) -> Self {
        Self { field, reason: reason.into() }
    }

    /// The parameter at fault, as scripts and JSON name it.
    pub fn field(&self) -> &'static str {
        self.field
    }

    /// What is wrong with it: the message without the field's name.
    pub fn reason(&self) -> &str {
        &self.reason
    }
}

pub(super) type Result<T, E = ParameterError> = std::result::Result<T, E>;

/// `value`, if it is finite and `holds`.
pub(super) fn require(field: &'static str, value: f64, holds: bool, wanted: &str) -> Result<f64> {
    if value.is_finite() && holds {
        return Ok(value);
    }
    let wanted = if value.is_finite() { wanted } else { "finite" };
    let found = if value.is_nan() {
        "nan".to_owned()
    } else if value == 0.0 || (1e-6..1e15).contains(&value.abs()) {
        value.to_string()
    } else {
        format!("{value:e}")
    };
    Err(ParameterError::new(field, format!("must be {wanted}, but is {found}")))
}

pub(super) fn finite(field: &'static str, value: f64) -> Result<f64> {
    require(field, value, true, "finite")
}

pub(super) fn positive(field: &'static str, value: f64) -> Result<f64> {
    require(field, value, value > 0.0, "positive")
}

pub(super) fn not_negative(field: &'static str, value: f64) -> Result<f64> {
    require(field, value, value >= 0.0, "zero or more")
}

pub(super) fn fraction(field: &'static str, value: f64) -> Result<f64> {
    require(field, value, (0.0..=1.0).contains(&value), "from 0 to 1")
}
