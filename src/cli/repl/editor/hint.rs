//! The signature of the call that is being typed, shown after it.

use rustyline::Context;
use rustyline::hint::{Hint, Hinter};

use super::cursor::Cursor;
use super::{Assistant, LONGEST_ENTRY};
use crate::cli::repl::commands::Command;
use crate::cli::repl::entries::is_command;
use crate::cli::report::harmless;

pub struct Signature(String);

impl Hint for Signature {
    fn display(&self) -> &str {
        &self.0
    }

    /// It is only to be read, so the right arrow does not insert it.
    fn completion(&self) -> Option<&str> {
        None
    }
}

impl Hinter for Assistant {
    type Hint = Signature;

    fn hint(&self, line: &str, position: usize, _: &Context) -> Option<Signature> {
        if line.len() > LONGEST_ENTRY {
            return None;
        }
        let text = if is_command(line) {
            let command = Command::find(line.trim())?;
            format!("{}: {}", command.usage(), command.summary)
        } else {
            Cursor::new(line, position).enclosing_word(&self.scene.library)?.signature()
        };
        Some(Signature(format!("  ; {}", harmless(&text))))
    }
}
