//! Where the session writes: straight out, or above the prompt while one is showing.

use std::fmt::Display;
use std::sync::mpsc::SyncSender;

use crate::cli::streams::{DIM, paint};
use crate::cli::{report, streams};
use crate::runtime::{Error, Problem, Report};

/// When many programs fail at once, the first few say all there is to say.
const MAX_PROBLEMS: usize = 10;

/// Takes text to show above the prompt, when it has shown the last.
pub type PromptPrinter = SyncSender<String>;

#[derive(Default)]
pub struct ReplConsole {
    pub is_terminal: bool,
    printer: Option<PromptPrinter>,
    /// `Some` while a prompt is showing: the text that the printer has yet to take.
    held: Option<String>,
    is_mid_line: bool,
    /// `Some` while a page's entry is evaluated: the lines that answer it, and its errors.
    pub transcript: Option<(Vec<String>, Vec<Problem>)>,
    /// Whether an error has been shown.
    pub has_failed: bool,
}

impl ReplConsole {
    pub fn on_terminal(printer: Option<PromptPrinter>) -> Self {
        Self { is_terminal: true, printer, ..Self::default() }
    }

    pub fn print(&mut self, text: &str) {
        if text.is_empty() {
            return;
        }
        self.is_mid_line = !text.ends_with('\n');
        match &mut self.held {
            Some(held) => held.push_str(text),
            None => streams::print(text),
        }
    }

    /// Ends a line that a script's `print` left open.
    pub fn end_line(&mut self) {
        if self.is_mid_line {
            self.print("\n");
        }
    }

    /// Whatever of a script's text is in it cannot control the terminal.
    pub fn line(&mut self, text: &str) {
        self.styled_line(&report::harmless_lines(text));
    }

    /// For a text that has colours of its own, and is otherwise harmless already.
    pub fn styled_line(&mut self, text: &str) {
        if let Some((lines, _)) = &mut self.transcript {
            return lines.push(text.to_owned());
        }
        self.end_line();
        self.print(&format!("{}\n", text.trim_end_matches('\n')));
    }

    /// The session's own remarks are comments, to tell them from values and from what scripts print.
    pub fn note(&mut self, text: impl Display) {
        let colour = self.is_terminal && self.transcript.is_none() && report::use_colour();
        self.styled_line(&paint(&format!("; {}", report::harmless(&text.to_string())), DIM, colour));
    }

    pub fn error(&mut self, error: &Error) {
        self.problems(error.problems());
    }

    pub fn report(&mut self, report: &Report) {
        self.problems(report.warnings());
        self.print(report.output());
        self.problems(report.errors());
    }

    pub fn problems(&mut self, problems: &[Problem]) {
        if let Some((_, errors)) = &mut self.transcript {
            return errors.extend(problems.iter().filter(|problem| !problem.is_warning).cloned());
        }
        self.has_failed |= problems.iter().any(|problem| !problem.is_warning);
        problems.iter().take(MAX_PROBLEMS).for_each(|problem| self.problem(problem));
        if problems.len() > MAX_PROBLEMS {
            self.note(format!("and {} more", problems.len() - MAX_PROBLEMS));
        }
    }

    fn problem(&mut self, problem: &Problem) {
        let text = report::render(problem, report::use_colour());
        if self.held.is_some() {
            return self.styled_line(&text);
        }
        self.end_line();
        streams::tell(&text);
    }

    pub fn begin_prompt(&mut self) {
        if self.is_terminal {
            self.end_line();
        }
        self.held = self.printer.is_some().then(String::new);
    }

    /// Passes whole lines to the printer if it is free. Waiting for it could be for ever, as the editor
    /// prints nothing during a search, or once it has given its line.
    pub fn offer_held(&mut self) {
        let (Some(printer), Some(held)) = (&self.printer, &mut self.held) else { return };
        let Some(end) = held.rfind('\n') else { return };
        if printer.try_send(held[..=end].to_owned()).is_ok() {
            held.drain(..=end);
        }
    }

    pub fn end_prompt(&mut self) {
        if let Some(held) = self.held.take() {
            streams::print(&held);
        }
    }
}

/// A time to the microsecond.
pub fn seconds(time: f64) -> String {
    format!("{} s", crate::runtime::front_end::format_number((time * 1e6).round() / 1e6))
}

/// A text on one line, cut to at most `width` characters.
pub fn abridged(text: &str, width: usize) -> String {
    let spaced = text.split_whitespace().flat_map(|word| std::iter::once(' ').chain(word.chars()));
    let mut line: Vec<char> = spaced.skip(1).take(width + 1).collect();
    if line.len() > width {
        line.truncate(width - 1);
        line.push('…');
    }
    line.into_iter().collect()
}
