//! Errors and warnings as a page shows them.

use std::path::Path;

use serde::Serialize;

use crate::output::film::digest;
use crate::runtime::{Place, Problem};

/// When many programs fail, the first few say all there is to say.
pub const MAX_PROBLEMS: usize = 20;

#[derive(Clone, Serialize, PartialEq)]
pub struct ProblemView {
    severity: &'static str,
    message: String,
    hint: Option<String>,
    place: Option<Location>,
}

#[derive(Clone, Serialize, PartialEq)]
pub struct Location {
    file: String,
    /// Tells the page which version of the file this is in.
    digest: u32,
    line: usize,
    column: usize,
    /// In UTF-16 units, as JavaScript counts.
    start: usize,
    end: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
}

impl ProblemView {
    /// For a problem in one of the film's sources.
    pub fn new(problem: &Problem) -> Self {
        Self {
            severity: if problem.is_warning { "warning" } else { "error" },
            message: problem.message.clone(),
            hint: problem.hint.clone(),
            place: problem.place.as_ref().map(Location::new),
        }
    }

    /// For a problem in a text that the page does not have.
    #[cfg(feature = "viewer")]
    pub fn with_text(problem: &Problem) -> Self {
        let whole =
            |place: &Place| Location { text: Some(place.source_text().to_owned()), ..Location::new(place) };
        Self { place: problem.place.as_ref().map(whole), ..Self::new(problem) }
    }

    /// For a page that is passed on, and so names none of these folders, nor that of the problem's file.
    pub fn without_folders(problem: &Problem, folders: &[&Path]) -> Self {
        let strip = |text: &String| {
            let prefixes = folders.iter().map(|folder| folder.join("").to_string_lossy().into_owned());
            prefixes.fold(text.clone(), |text, prefix| text.replace(&prefix, ""))
        };
        let place = problem.place.as_ref().map(|place| {
            let file = Path::new(place.file()).file_name().unwrap_or_default().to_string_lossy().into_owned();
            Location { file, ..Location::new(place) }
        });
        let (message, hint) = (strip(&problem.message), problem.hint.as_ref().map(strip));
        Self { message, hint, place, ..Self::new(problem) }
    }
}

impl Location {
    pub fn new(place: &Place) -> Self {
        let before = place.source_text().get(..place.range().start).unwrap_or_default();
        let start = before.encode_utf16().count();
        let end = start + place.text().encode_utf16().count();
        Self {
            file: place.file().to_owned(),
            digest: digest(place.source()),
            line: place.line(),
            column: place.column(),
            start,
            end,
            text: None,
        }
    }
}
