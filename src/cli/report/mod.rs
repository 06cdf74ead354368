//! Errors and warnings as the terminal shows them, with an excerpt of the source. A script's text may hold control
//! characters, so all of it is sanitised before it is printed.

mod excerpt;

use std::fmt::Write;
use std::io;

use miette::{
    Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, Severity, SourceCode, ThemeStyles,
};

use super::streams::{self, CYAN, paint};
use crate::lang::wording::counted;
pub(crate) use crate::runtime::scene_time;
use crate::runtime::{Place, Problem};
use excerpt::Excerpt;

/// A file that is no script at all can have an error in every line.
const MAX_PROBLEMS: usize = 50;
const MAX_CALLS: usize = 12;
/// In characters. A script can throw a message of any length.
const MAX_MESSAGE_CHARS: usize = 2000;

/// Whether to colour what goes to standard error.
pub fn use_colour() -> bool {
    streams::takes_colour(&io::stderr())
}

/// Writes problems to standard error.
pub fn show(problems: &[Problem]) {
    // Programs that run the same code tend to fail together.
    let place = |problem: &Problem| problem.place.as_ref().map(|place| (place.source().id, place.range()));
    let mut kinds = problems.chunk_by(|a, b| a.message == b.message && place(a) == place(b));
    for alike in kinds.by_ref().take(MAX_PROBLEMS) {
        streams::tell(&render(&alike[0], use_colour()));
        if alike.len() > 1 {
            streams::tell(&format!("  … and {} like it\n", alike.len() - 1));
        }
    }
    if let unshown @ 1.. = kinds.map(<[Problem]>::len).sum() {
        streams::tell(&format!("  … and {}\n", counted(unshown, "more problem")));
    }
}

/// Whole lines: the message, the source, how the script came there, and the hint.
pub fn render(problem: &Problem, colour: bool) -> String {
    let (excerpt, elsewhere) = match &problem.place {
        Some(place) => {
            let (excerpt, elsewhere) = Excerpt::new(place, &problem.related);
            (Some(excerpt), elsewhere)
        }
        None => (None, problem.related.iter().collect()),
    };
    let styles = if colour { ThemeStyles::ansi() } else { ThemeStyles::none() };
    let handler = GraphicalReportHandler::new_themed(GraphicalTheme { styles, ..GraphicalTheme::unicode() });
    let heading = Heading { message: sanitized(&problem.message), is_warning: problem.is_warning, excerpt };
    let mut text = String::new();
    if handler.with_context_lines(0).with_wrap_lines(false).render_report(&mut text, &heading).is_err() {
        return format!("{}\n", sanitized(&problem.to_string()));
    }
    for note in notes(problem, &elsewhere) {
        let _ = writeln!(text, "  {}", sanitized(&note));
    }
    if let Some(hint) = &problem.hint {
        let hint = sanitized(hint).replace('\n', "\n        ");
        let _ = writeln!(text, "  {} {hint}", paint("help:", CYAN, colour));
    }
    text
}

fn notes(problem: &Problem, elsewhere: &[&Place]) -> Vec<String> {
    let label = |place: &Place| place.label().unwrap_or_default().to_owned();
    let mut notes: Vec<String> = elsewhere.iter().map(|place| format!("{place}: {}", label(place))).collect();
    let calls = problem.calls.iter().take(MAX_CALLS);
    notes.extend(calls.map(|call| format!("in {}, called at {call}", label(call))));
    if problem.calls.len() > MAX_CALLS {
        notes.push(format!("… and {}", counted(problem.calls.len() - MAX_CALLS, "more call")));
    }
    let target = problem.target.as_ref().map(|target| format!(", with the target \"{target}\""));
    notes.extend(problem.time.map(|time| format!("at {}{}", scene_time(time), target.unwrap_or_default())));
    notes
}

fn sanitized(text: &str) -> String {
    let mut characters = text.chars().map(|c| if c == '\n' { c } else { harmless_character(c) });
    let kept: String = characters.by_ref().take(MAX_MESSAGE_CHARS).collect();
    if characters.next().is_some() { kept + "…" } else { kept }
}

/// One line of text that cannot move the cursor, change the terminal's state or reorder what follows.
pub fn harmless(text: &str) -> String {
    text.chars().map(harmless_character).collect()
}

/// The same for any number of lines.
pub fn harmless_lines(text: &str) -> String {
    text.split('\n').map(harmless).collect::<Vec<_>>().join("\n")
}

fn harmless_character(character: char) -> char {
    const CONTROL_PICTURES: u32 = 0x2400;
    match character {
        '\t' => '\t',
        '\0'..' ' => char::from_u32(CONTROL_PICTURES + u32::from(character)).unwrap_or('�'),
        '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => '�',
        _ => character,
    }
}

/// The part of a report that miette draws.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
struct Heading {
    message: String,
    is_warning: bool,
    excerpt: Option<Excerpt>,
}

impl Diagnostic for Heading {
    fn severity(&self) -> Option<Severity> {
        Some(if self.is_warning { Severity::Warning } else { Severity::Error })
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self.excerpt.as_ref()?)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.excerpt.as_ref()?.marks.iter().map(|mark| mark.label.clone())))
    }
}
