//! The REPL's line editor, on Rustyline. It runs on a thread of its own, so that a scene can play while an entry is
//! typed. Its completions and hints come from `ide`, for the scene as it was when the prompt appeared.

mod complete;
mod highlight;

use std::cell::Cell;
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::mpsc;
use std::{env, fs, thread};

use rustyline::config::BellStyle;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{Cmd, ColorMode, CompletionType, ConditionalEventHandler, Config, Editor};
use rustyline::{
    Event, EventContext, EventHandler, ExternalPrinter, KeyCode, KeyEvent, Modifiers, RepeatCount,
};

use super::console::PromptPrinter;
use super::entries::Splitter;
use super::input::{EditorRequest, Input, Typed};
use crate::cli::{interrupt, report};
use crate::lang::read::{Bracket, TokenKind, tokens};

const HISTORY_LENGTH: usize = 2000;
/// Colours and hints redraw the whole entry at each key, so a longer one than this has none.
const MAX_DECORATED_LENGTH: usize = 2000;
const MAX_HISTORY_ENTRY: usize = 20_000;

/// Completes, hints, highlights, and tells when an entry is whole.
struct Assistant {
    scene: EditorRequest,
    /// Whether to mark the partner of the bracket at the cursor. An entry that is done shows no mark.
    marks_bracket: Cell<bool>,
}

impl rustyline::Helper for Assistant {}

impl Validator for Assistant {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        // A Ctrl-C from before this moment was not meant for this entry.
        interrupt::flag().store(false, Ordering::Relaxed);
        Ok(match Splitter::is_unfinished(context.input(), self.scene.max_nesting) {
            true => ValidationResult::Incomplete,
            false => ValidationResult::Valid(None),
        })
    }
}

/// Makes Enter indent the next line of an unfinished entry.
struct EnterHandler {
    prompt_width: usize,
    max_nesting: usize,
}

impl EnterHandler {
    /// Inside the innermost open bracket, or at the margin within a string.
    fn column_after(&self, before: &str) -> usize {
        let mut open = Vec::new();
        for token in tokens(before) {
            match token.kind {
                TokenKind::Open(bracket) => open.push((bracket, &before[..token.range().end - 1])),
                TokenKind::Close(_) => drop(open.pop()),
                TokenKind::UnclosedString => return 0,
                _ => {}
            }
        }
        let Some((bracket, lead)) = open.pop() else { return 0 };
        let (margin, line) = lead.rsplit_once('\n').map_or((self.prompt_width, lead), |(_, line)| (0, line));
        margin + line.chars().count() + if bracket == Bracket::Round { 2 } else { 1 }
    }
}

impl ConditionalEventHandler for EnterHandler {
    fn handle(&self, _: &Event, _: RepeatCount, _: bool, context: &EventContext) -> Option<Cmd> {
        let line = context.line();
        if line.len() > MAX_DECORATED_LENGTH || !Splitter::is_unfinished(line, self.max_nesting) {
            return None;
        }
        let indent = self.column_after(&line[..context.pos()]);
        Some(Cmd::Insert(1, format!("\n{:indent$}", "")))
    }
}

/// Gives the input, and the printer if the terminal can print above a prompt.
pub fn open() -> rustyline::Result<(Input, Option<PromptPrinter>)> {
    let config = Config::builder()
        .max_history_size(HISTORY_LENGTH)?
        .completion_type(CompletionType::List)
        .completion_show_all_if_ambiguous(true)
        .bell_style(BellStyle::None)
        .color_mode(if report::use_colour() { ColorMode::Enabled } else { ColorMode::Disabled })
        .build();
    let mut editor = Editor::<Assistant, FileHistory>::with_config(config)?;
    // A session is worth having without its history, so failures to read or write that are ignored.
    let history = history_file();
    if let Some(file) = &history {
        let _ = file.parent().map(fs::create_dir_all);
        let _ = editor.load_history(file);
    }
    let printer = editor.create_external_printer().ok().map(|mut printer| {
        let (sender, texts) = mpsc::sync_channel(0);
        thread::spawn(move || texts.iter().try_for_each(|text| printer.print(text)));
        sender
    });
    let input = Input::spawn(move |request| {
        let typed = request.map_or(Typed::End, |request| read(&mut editor, request));
        if let Typed::Block(entry) = &typed
            && entry.len() <= MAX_HISTORY_ENTRY
            && editor.add_history_entry(entry.trim()).is_ok_and(|is_new| is_new)
            && let Some(file) = &history
        {
            let _ = editor.append_history(file);
        }
        typed
    });
    Ok((input, printer))
}

fn read(editor: &mut Editor<Assistant, FileHistory>, scene: EditorRequest) -> Typed {
    let prompt = scene.prompt.clone();
    let indenter = EnterHandler { prompt_width: prompt.chars().count(), max_nesting: scene.max_nesting };
    editor.bind_sequence(
        KeyEvent(KeyCode::Enter, Modifiers::NONE),
        EventHandler::Conditional(Box::new(indenter)),
    );
    editor.bind_sequence(KeyEvent(KeyCode::Enter, Modifiers::ALT), Cmd::Newline);
    editor.set_helper(Some(Assistant { scene, marks_bracket: Cell::new(false) }));
    match editor.readline(&prompt) {
        Ok(entry) => Typed::Block(entry),
        Err(ReadlineError::Interrupted) => {
            // The terminal sends no signal while a line is edited, and a playing scene may be in a loop.
            interrupt::flag().store(true, Ordering::Relaxed);
            Typed::Interrupt
        }
        // Bytes that are not text spoil the line, not the session.
        Err(ReadlineError::Io(error)) if error.kind() == std::io::ErrorKind::InvalidData => {
            Typed::Unreadable(crate::runtime::Error::new(
                "what was typed is not UTF-8",
                "set the terminal to UTF-8",
            ))
        }
        Err(_) => Typed::End,
    }
}

/// `JOUNCE_HISTORY` names the file, and if it is empty there is none.
fn history_file() -> Option<PathBuf> {
    let path = |value: std::ffi::OsString| (!value.is_empty()).then(|| PathBuf::from(value));
    if let Some(file) = env::var_os("JOUNCE_HISTORY") {
        return path(file);
    }
    let folder = env::var_os(if cfg!(windows) { "LOCALAPPDATA" } else { "XDG_STATE_HOME" }).and_then(path);
    Some(folder.or_else(|| Some(env::home_dir()?.join(".local/state")))?.join("jounce").join("history"))
}
