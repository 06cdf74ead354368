//! Errors at run time. A word says what is wrong; the VM adds where.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::diagnostic::Diagnostic;
use super::source::{Source, Span};
use super::value::Value;

pub type Result<T, E = Fault> = std::result::Result<T, E>;

/// Boxed, so that a `Result` of a value is no larger than the value.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fault(Box<FaultDetails>);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FaultDetails {
    pub kind: FaultKind,
    /// In the user's words, in lower case, with no full stop.
    pub message: String,
    pub hint: Option<String>,
    /// A value of the wrong type. The VM ends the message with ", but this is a string", or the like.
    pub found: Option<Value>,
    /// The argument to point at, instead of the whole call.
    pub blame: Option<ArgSlot>,
    pub span: Option<Span>,
    pub related: Vec<(Span, String)>,
    /// The stack trace, innermost call first.
    pub calls: Vec<TraceEntry>,
    /// The text that `span` is in, if that is data and not code.
    pub file: Option<Arc<Source>>,
    /// The separate errors that this sums up. `try` sees the whole, and a host sees these.
    pub parts: Vec<Fault>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub enum FaultKind {
    #[default]
    Error,
    /// An error that does not count if a test around it has lapsed since it was read, as when a body has gone.
    Guardable,
    Thrown(Value),
    /// A limit was passed, or the user interrupted. `try` cannot catch it.
    Limit,
    /// The target has been removed, which quietly ends whatever was using it.
    TargetGone,
}

/// An argument of a call to a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ArgSlot {
    /// Indexed in the order written.
    Positional(usize),
    /// Indexed in the order declared.
    Option(usize),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TraceEntry {
    /// The function called.
    pub name: String,
    pub span: Span,
    /// More than one for a function that called itself from this place.
    pub times: usize,
}

impl Fault {
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(FaultDetails { message: message.into(), ..FaultDetails::default() }))
    }

    #[cold]
    pub fn of_kind(kind: FaultKind, message: impl Into<String>) -> Self {
        Self(Box::new(FaultDetails { kind, message: message.into(), ..FaultDetails::default() }))
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    #[inline(always)]
    pub fn found(mut self, value: Value) -> Self {
        self.found = Some(value);
        self
    }

    pub fn blame(mut self, slot: ArgSlot) -> Self {
        self.blame = Some(slot);
        self
    }

    #[cold]
    pub fn guardable(mut self) -> Self {
        if let FaultKind::Error = self.kind {
            self.kind = FaultKind::Guardable;
        }
        self
    }

    pub fn related(mut self, span: Span, label: impl Into<String>) -> Self {
        self.related.push((span, label.into()));
        self
    }

    /// The value thrown, or `nil`.
    pub fn thrown(&self) -> Value {
        match self.kind {
            FaultKind::Thrown(value) => value,
            _ => Value::Nil,
        }
    }

    /// The fault that propagates when cleanup fails too: the later one, but never in place of a limit.
    pub fn followed_by(self, later: Self) -> Self {
        match (self.kind, later.kind, self.span) {
            (FaultKind::Limit, ..) | (_, FaultKind::TargetGone, _) => self,
            (FaultKind::TargetGone, ..) | (.., None) => later,
            (.., Some(span)) => later.related(span, format!("while cleaning up after: {}", self.message)),
        }
    }

    /// For a fault at load. `otherwise` is its span if it has none.
    pub fn into_diagnostic(self, otherwise: Span) -> Diagnostic {
        let FaultDetails { message, hint, span, related, .. } = *self.0;
        Diagnostic { hint, related, ..Diagnostic::error(span.unwrap_or(otherwise), message) }
    }

    pub fn can_be_caught(&self) -> bool {
        matches!(self.kind, FaultKind::Error | FaultKind::Guardable | FaultKind::Thrown(_))
    }
}

impl std::ops::Deref for Fault {
    type Target = FaultDetails;

    fn deref(&self) -> &FaultDetails {
        &self.0
    }
}

impl std::ops::DerefMut for Fault {
    fn deref_mut(&mut self) -> &mut FaultDetails {
        &mut self.0
    }
}
