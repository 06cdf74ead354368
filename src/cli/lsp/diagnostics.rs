//! Publishes errors and warnings, for the open files and those that they use. An editor shows what it was last told of
//! a file, so only changes are sent, and a file with no more problems is sent an empty list.

use std::collections::{BTreeMap, BTreeSet};

use lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Location, PublishDiagnosticsParams, Uri,
};

use super::analysis::{Analysis, EditorFile};
use super::client::Capabilities;
use super::workspace::Workspace;
use crate::runtime::{Place, Problem};

/// What the editor was last told of each file, by its URI.
#[derive(Default)]
pub struct Published(BTreeMap<String, PublishDiagnosticsParams>);

impl Published {
    /// An editor may drop a file's diagnostics when it closes it, and open it again under the same version.
    pub fn repeat(&mut self, uri: &Uri) {
        if let Some(told) = self.0.get_mut(uri.as_str()) {
            told.version = None;
        }
    }

    /// Gives what the editor has to be told now.
    pub fn update(&mut self, workspace: &Workspace, client: &Capabilities) -> Vec<PublishDiagnosticsParams> {
        let before = std::mem::replace(&mut self.0, gather(workspace, client));
        let gone = before.iter().filter(|(uri, _)| !self.0.contains_key(*uri));
        let cleared = gone.map(|(_, told)| PublishDiagnosticsParams::new(told.uri.clone(), Vec::new(), None));
        let changed = self.0.iter().filter(|(uri, now)| before.get(*uri) != Some(*now));
        cleared.chain(changed.map(|(_, now)| now.clone())).collect()
    }
}

fn gather(workspace: &Workspace, client: &Capabilities) -> BTreeMap<String, PublishDiagnosticsParams> {
    let (mut files, mut seen) = (BTreeMap::new(), BTreeSet::new());
    for document in workspace.documents.values() {
        let none = PublishDiagnosticsParams::new(document.uri.clone(), Vec::new(), Some(document.version));
        files.insert(document.uri.as_str().to_owned(), none);
    }
    for analysis in workspace.documents.values().filter_map(|document| document.analysis.as_ref()) {
        let problems =
            analysis.script.problems().iter().map(|problem| from_problem(problem, analysis, client));
        for (Location { uri, range }, diagnostic) in problems.chain(broken_uses(analysis, client)) {
            // A file that others use has its problems found once for each of them.
            let key = uri.as_str().to_owned();
            if seen.insert((key.clone(), range.start, range.end, diagnostic.message.clone())) {
                let file =
                    files.entry(key).or_insert_with(|| PublishDiagnosticsParams::new(uri, Vec::new(), None));
                file.diagnostics.push(Diagnostic { range, source: Some("jounce".into()), ..diagnostic });
            }
        }
    }
    files
}

fn locate(place: &Place, analysis: &Analysis) -> Option<Location> {
    Some(analysis.file(place.source().id)?.location(place.range()))
}

fn from_problem(problem: &Problem, analysis: &Analysis, client: &Capabilities) -> (Location, Diagnostic) {
    let (place, mut message) = (problem.place.as_ref(), problem.message.clone());
    message.extend(place.and_then(Place::label).map(|label| format!("\n{label}")));
    message.extend(problem.hint.iter().map(|hint| format!("\nhelp: {hint}")));
    let severity = if problem.is_warning { DiagnosticSeverity::WARNING } else { DiagnosticSeverity::ERROR };
    let related = problem.related.iter().map(|place| (place, place.label().unwrap_or_default()));
    let location = place.and_then(|place| locate(place, analysis));
    let location = location.unwrap_or_else(|| analysis.open_file().location(0..0));
    (location, diagnostic(severity, message, related, analysis, client))
}

/// An editor may show nothing of a file that is not open, so the `use` that leads to an error is marked too.
fn broken_uses(analysis: &Analysis, client: &Capabilities) -> Vec<(Location, Diagnostic)> {
    let open = analysis.open_file();
    let broken = open.forms.iter().filter_map(|form| {
        let error = first_error(analysis.used_by(open, form)?, analysis)?;
        let (message, severity) = ("this loads a file with an error".to_owned(), DiagnosticSeverity::ERROR);
        let diagnostic = diagnostic(severity, message, [error].into_iter(), analysis, client);
        Some((open.location(form.span.range()), diagnostic))
    });
    broken.collect()
}

/// In a used file, or in those that it uses in turn.
fn first_error<'a>(used: &'a EditorFile, analysis: &'a Analysis) -> Option<(&'a Place, &'a str)> {
    let (mut ahead, mut reached) = (vec![used], BTreeSet::new());
    while let Some(file) = ahead.pop() {
        if !std::ptr::eq(file, analysis.open_file()) && reached.insert(file.text.source.id) {
            ahead.extend(file.forms.iter().filter_map(|form| analysis.used_by(file, form)));
        }
    }
    let errors = analysis.script.problems().iter().filter(|problem| !problem.is_warning);
    let mut placed = errors.filter_map(|error| Some((error.place.as_ref()?, error.message.as_str())));
    placed.find(|(place, _)| reached.contains(&place.source().id))
}

/// A related place goes in the message if the editor cannot link to it.
fn diagnostic<'a>(
    severity: DiagnosticSeverity,
    mut message: String,
    related: impl Iterator<Item = (&'a Place, &'a str)>,
    analysis: &Analysis,
    client: &Capabilities,
) -> Diagnostic {
    let mut links = Vec::new();
    for (place, label) in related {
        match locate(place, analysis).filter(|_| client.takes_related_places) {
            Some(location) => {
                links.push(DiagnosticRelatedInformation { location, message: label.to_owned() })
            }
            None => message += &format!("\n{place}: {label}"),
        }
    }
    let related_information = Some(links).filter(|links| !links.is_empty());
    Diagnostic { severity: Some(severity), message, related_information, ..Diagnostic::default() }
}
