//! Input, read on a thread of its own and only when the session asks.

use std::io::{self, BufRead, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use super::session::Repl;
use crate::cli::report::harmless;
use crate::ide::KnownNames;
use crate::runtime::Error;

pub enum Typed {
    /// One line of piped input.
    Line(String),
    /// All that was in the editor when it was entered.
    Block(String),
    Unreadable(Error),
    /// Ctrl-C at the prompt.
    Interrupt,
    End,
}

/// What the editor needs to know of the scene, as it was when the prompt appeared.
pub struct EditorRequest {
    pub prompt: String,
    pub known: KnownNames,
    /// Those that a breakpoint has put in reach.
    pub locals: Vec<String>,
    pub max_nesting: usize,
}

impl EditorRequest {
    pub fn new(session: &Repl) -> Self {
        let runtime = &session.runtime;
        Self {
            prompt: session
                .target
                .as_ref()
                .map_or("jounce> ".into(), |target| format!("jounce {}> ", harmless(target))),
            known: KnownNames::of(runtime),
            locals: session
                .prompt
                .locals(runtime)
                .iter()
                .flatten()
                .map(|(name, _)| name.to_string())
                .collect(),
            max_nesting: runtime.limits().nesting,
        }
    }
}

pub struct Input {
    requests: Sender<Option<EditorRequest>>,
    answers: Receiver<Typed>,
}

impl Input {
    pub fn spawn(mut read: impl FnMut(Option<EditorRequest>) -> Typed + Send + 'static) -> Self {
        let ((requests, asked), (answer, answers)) = (mpsc::channel(), mpsc::channel());
        thread::spawn(move || asked.iter().try_for_each(|request| answer.send(read(request)).ok()));
        Self { requests, answers }
    }

    /// Standard input, line by line. A line of more than `max_length` bytes ends it.
    pub fn piped(max_length: usize) -> Self {
        let mut is_broken = false;
        Self::spawn(move |_| {
            if is_broken {
                return Typed::End;
            }
            let mut line = Vec::new();
            let mut input = io::stdin().lock().take((max_length as u64).saturating_add(1));
            let cause = match input.read_until(b'\n', &mut line) {
                Ok(0) => return Typed::End,
                Ok(length) if length <= max_length => return text_of(line),
                Ok(_) => "a line passes the limit on the size of a file".to_owned(),
                Err(error) => error.to_string(),
            };
            is_broken = true;
            let hint = "the input should be lines of forms and commands";
            Typed::Unreadable(Error::new(format!("cannot read the input: {cause}"), hint))
        })
    }

    pub fn ask(&self, request: Option<EditorRequest>) {
        // If the reader has gone, `wait` says so.
        let _ = self.requests.send(request);
    }

    pub fn wait(&self, time: Duration) -> Option<Typed> {
        match self.answers.recv_timeout(time) {
            Ok(typed) => Some(typed),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => Some(Typed::End),
        }
    }
}

fn text_of(line: Vec<u8>) -> Typed {
    match String::from_utf8(line) {
        Ok(line) => Typed::Line(line.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']).into()),
        Err(_) => Typed::Unreadable(Error::new(
            "a line of the input is not UTF-8",
            "send UTF-8; `:load FILE` reads UTF-16 as well",
        )),
    }
}
