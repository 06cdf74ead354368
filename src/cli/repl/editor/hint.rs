//! The signature of the call that is being typed, shown after it.

use rustyline::Context;
use rustyline::hint::{Hint, Hinter};

use super::{Assistant, MAX_DECORATED_LENGTH};
use crate::cli::repl::commands::Command;
use crate::cli::repl::entries::is_command;
use crate::cli::report::harmless;

pub struct SignatureHint(String);

impl Hint for SignatureHint {
    fn display(&self) -> &str {
        &self.0
    }

    /// It is only to be read, so the right arrow does not insert it.
    fn completion(&self) -> Option<&str> {
        None
    }
}

impl Hinter for Assistant {
    type Hint = SignatureHint;

    fn hint(&self, line: &str, position: usize, _: &Context) -> Option<SignatureHint> {
        if line.len() > MAX_DECORATED_LENGTH {
            return None;
        }
        let text = if is_command(line) {
            let command = Command::find(line.trim())?;
            format!("{}: {}", command.usage(), command.summary)
        } else {
            self.scene.known.at(line, position, |cursor| Some(cursor.signature_help()?.word().signature()))?
        };
        Some(SignatureHint(format!("  ; {}", harmless(&text))))
    }
}
