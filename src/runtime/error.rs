//! Errors and warnings as a host sees them.

use std::fmt;
use std::ops::Range;

use super::prelude::*;
use crate::lang::compile::CompileReport;
use crate::scene::FaultReport;

/// Why something could not be done: one or more errors, and any warnings that were found with them.
#[derive(Clone)]
pub struct Error {
    problems: Vec<Problem>,
}

/// One error or warning: what is wrong, where, and what to do.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Problem {
    /// A warning stops nothing.
    pub is_warning: bool,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub hint: Option<String>,
    /// Where it is, if it is in a script.
    pub place: Option<Place>,
    /// Other places that matter.
    pub related: Vec<Place>,
    /// The calls that led there, innermost first.
    pub calls: Vec<Place>,
    /// The scene time in seconds, if it arose while a script ran.
    pub time: Option<f64>,
    /// The name of the body that was the target.
    pub target: Option<String>,
}

/// A stretch of a source's text.
#[derive(Clone)]
pub struct Place {
    source: Arc<Source>,
    span: Span,
    label: Option<String>,
}

impl Error {
    pub(crate) fn new(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::from_problems(vec![Problem::plain(message.into(), Some(hint.into()))])
    }

    /// For a fault that has no place in a script.
    pub(crate) fn from_fault(fault: Fault) -> Self {
        Self::from_problems(vec![Problem::plain(fault.message.clone(), fault.hint.clone())])
    }

    pub(crate) fn from_problems(problems: Vec<Problem>) -> Self {
        Self { problems }
    }

    /// In the order of their places.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }
}

impl Problem {
    pub(crate) fn plain(message: String, hint: Option<String>) -> Self {
        let (related, calls) = (Vec::new(), Vec::new());
        Self { is_warning: false, message, hint, place: None, related, calls, time: None, target: None }
    }

    fn located(diagnostic: Diagnostic, find: impl Fn(Span, Option<String>) -> Option<Place>) -> Self {
        let related = diagnostic.related.into_iter().filter_map(|(span, label)| find(span, Some(label)));
        Self {
            is_warning: diagnostic.severity == Severity::Warning,
            place: find(diagnostic.span, diagnostic.label),
            related: related.collect(),
            ..Self::plain(diagnostic.message, diagnostic.hint)
        }
    }

    pub(crate) fn from_findings(findings: CompileReport, loaded: &LoadedCode) -> Vec<Self> {
        let find = |span: Span, label| {
            let source = findings.sources.iter().find(|source| source.id == span.source);
            Some(Place { source: source.or(loaded.code.source(span.source))?.clone(), span, label })
        };
        findings.diagnostics.into_iter().map(|diagnostic| Self::located(diagnostic, find)).collect()
    }

    /// One for each part of its fault.
    pub(crate) fn all_from_fault_report(mut report: FaultReport, loaded: &LoadedCode) -> Vec<Self> {
        let mut parts = std::mem::take(&mut report.fault.parts);
        let Some(first) = parts.first_mut() else { return vec![Self::from_fault_report(report, loaded)] };
        first.related.append(&mut report.fault.related);
        let reports = parts.into_iter().map(|fault| FaultReport { fault, ..report.clone() });
        reports.map(|report| Self::from_fault_report(report, loaded)).collect()
    }

    pub(crate) fn from_fault_report(
        FaultReport { severity, mut fault, time, target, .. }: FaultReport,
        loaded: &LoadedCode,
    ) -> Self {
        let file = fault.file.take();
        let find = |span: Span, label| match file.clone().filter(|file| file.id == span.source) {
            Some(source) => Some(Place { source, span, label }),
            None => Place::new(loaded, span, label),
        };
        let calls = std::mem::take(&mut fault.calls).into_iter().filter_map(|call| {
            let times = if call.times > 1 { format!(", {} times", call.times) } else { String::new() };
            find(call.span, Some(format!("`{}`{times}", call.name)))
        });
        let diagnostic = Diagnostic { severity, ..fault.into_diagnostic(Span::default()) };
        Self { calls: calls.collect(), time: Some(seconds(time)), target, ..Self::located(diagnostic, find) }
    }
}

impl Place {
    pub(crate) fn new(loaded: &LoadedCode, span: Span, label: Option<String>) -> Option<Self> {
        let (source, span) =
            loaded.span_remap.follow(span).or_else(|| Some((loaded.code.source(span.source)?, span)))?;
        Some(Self { source: source.clone(), span, label })
    }

    #[cfg(feature = "cli")]
    pub(super) fn in_source(source: Arc<Source>, span: Span) -> Self {
        Self { source, span, label: None }
    }

    /// The name of the source.
    pub fn file(&self) -> &str {
        &self.source.name
    }

    /// Counted from 1.
    pub fn line(&self) -> usize {
        self.source.line_and_column(self.span.start as usize).0
    }

    /// Counted from 1, in characters.
    pub fn column(&self) -> usize {
        self.source.line_and_column(self.span.start as usize).1
    }

    /// The text at this place.
    pub fn text(&self) -> &str {
        self.source.text.get(self.range()).unwrap_or_default()
    }

    /// A few words on what is here.
    pub fn label(&self) -> Option<&str> {
        self.label.as_deref()
    }

    /// The bytes of the source's text that it covers.
    pub fn range(&self) -> Range<usize> {
        self.span.range()
    }

    /// The whole text of the source, as it was when this place was found.
    pub fn source_text(&self) -> &str {
        &self.source.text
    }

    #[cfg(feature = "export")]
    pub(crate) fn source(&self) -> &Arc<Source> {
        &self.source
    }
}

/// To the microsecond.
pub(crate) fn scene_time(seconds: f64) -> String {
    format!("{} s", (seconds * 1e6).round() / 1e6)
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}:{}", self.file(), self.line(), self.column())
    }
}

impl fmt::Debug for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if let Some(place) = &self.place {
            write!(formatter, "{place}: ")?;
        }
        write!(formatter, "{}: {}", if self.is_warning { "warning" } else { "error" }, self.message)?;
        for place in &self.related {
            write!(formatter, "\n  {place}: {}", place.label().unwrap_or_default())?;
        }
        for call in &self.calls {
            write!(formatter, "\n  in {}, called at {call}", call.label().unwrap_or_default())?;
        }
        if let Some(time) = self.time {
            write!(formatter, "\n  at {}", scene_time(time))?;
        }
        if let Some(target) = &self.target {
            write!(formatter, ", with the target \"{target}\"")?;
        }
        self.hint.iter().try_for_each(|hint| write!(formatter, "\n  help: {hint}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let shown: Vec<String> = self.problems.iter().map(Problem::to_string).collect();
        formatter.write_str(&shown.join("\n"))
    }
}

/// As `Display`, since this is what a `main` that returns the error prints.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for Error {}

impl std::error::Error for Problem {}
