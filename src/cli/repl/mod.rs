//! The REPL. Each entry is a command, or forms that start as programs while the clock is paused or playing. The
//! scene lives on the main thread. Input is read on another, so that the clock can run while the user types.

mod clock;
mod commands;
mod console;
mod editor;
mod entries;
mod input;
mod locals;
mod programs;
mod seek;
mod session;
mod view;

use std::io::{self, IsTerminal};
use std::path::Path;
use std::time::Duration;

use super::failure::{self, CommandError};
use super::interrupt;
use super::setup::Setup;
use crate::runtime::Error;
use crate::viewer::SceneOwner;
#[cfg(test)]
pub use commands::COMMANDS;
use console::ReplConsole;
pub use console::abridged;
use entries::Splitter;
use input::{EditorRequest, Input, Typed};
pub use programs::whereabouts;
use session::Repl;

/// How often the clock catches up with real time while it plays.
const FRAME: Duration = Duration::from_millis(8);
/// How often a paused session looks for Ctrl-C.
const IDLE_POLL: Duration = Duration::from_millis(100);

const GREETING: &str =
    concat!("Jounce ", env!("CARGO_PKG_VERSION"), ". Type a form, or :help. Ctrl-D leaves.\n");

/// Runs a session to its end. With piped input it fails if anything in it did.
pub fn run(setup: &Setup, file: Option<&Path>) -> failure::Outcome {
    let is_terminal = io::stdin().is_terminal() && io::stdout().is_terminal();
    let mut session = Repl::new(setup)?;
    let input = match is_terminal.then(editor::open) {
        Some(Ok((input, printer))) => {
            session.console = ReplConsole::on_terminal(printer);
            session.console.print(GREETING);
            input
        }
        _ => Input::piped(session.runtime.limits().file_size),
    };
    match file.map(|file| session.load(file)) {
        Some(Ok(())) => setup.check_params(&session.runtime)?,
        // The file can be corrected, and loaded again.
        Some(Err(error)) => session.console.error(&error),
        None => {}
    }
    read_eval_loop(&mut session, &input);
    let was_interrupted = session.is_interrupted();
    session.finish();
    if is_terminal {
        interrupt::raise_again();
    }
    match (is_terminal, was_interrupted, session.console.has_failed) {
        (false, true, _) => Err(CommandError::Interrupted),
        (false, _, true) => Err(CommandError::Reported),
        _ => Ok(()),
    }
}

fn read_eval_loop(session: &mut Repl, input: &Input) {
    let mut splitter = Splitter::new(session.runtime.limits().nesting);
    while !session.is_over() {
        let entries = match next_input(session, input) {
            Typed::Line(line) => splitter.push(&line).into_iter().collect(),
            Typed::Block(text) => splitter.split(&text),
            Typed::Unreadable(error) => {
                splitter.finish();
                session.console.error(&error);
                continue;
            }
            Typed::Interrupt => {
                session.pause();
                continue;
            }
            Typed::End if session.is_interrupted() => return,
            Typed::End => return splitter.finish().iter().for_each(|rest| session.enter(rest)),
        };
        for entry in entries {
            if !session.is_over() && !session.is_interrupted() {
                session.enter(&entry);
            }
        }
    }
}

/// Plays the scene, if it is playing, until there is input.
fn next_input(session: &mut Repl, input: &Input) -> Typed {
    let is_terminal = session.console.is_terminal;
    if is_terminal {
        interrupt::clear();
    }
    input.ask(is_terminal.then(|| EditorRequest::new(session)));
    session.console.begin_prompt();
    let typed = loop {
        if !is_terminal && session.is_interrupted() || interrupt::is_terminated() {
            break Typed::End;
        }
        if let Some(typed) =
            input.wait(if session.is_playing() || session.viewer.is_some() { FRAME } else { IDLE_POLL })
        {
            break typed;
        }
        session.keep_playing();
        session.serve_pages();
        session.console.offer_held();
    };
    session.console.end_prompt();
    typed
}

type Outcome = Result<(), Error>;
