//! How a command ends.

use super::{interrupt, report, streams};
use crate::runtime::Error;

pub type Outcome<T = ()> = Result<T, CommandError>;

#[derive(Debug)]
pub enum CommandError {
    /// The command line asks for what cannot be done.
    Usage(Error),
    /// A script, a check or a test failed.
    Failed(Error),
    /// The same, and the user has been told.
    Reported,
    /// Ctrl-C, SIGTERM or SIGHUP.
    Interrupted,
}

impl CommandError {
    pub fn usage(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::Usage(Error::new(message, hint))
    }

    pub fn given_twice(path: &std::path::Path) -> Self {
        Self::usage(format!("`{}` is given twice", path.display()), "name each file once")
    }
}

/// An error that has no place in a script lies in the command line.
impl From<Error> for CommandError {
    fn from(error: Error) -> Self {
        let is_located = error.problems().iter().any(|problem| problem.place.is_some());
        if is_located { Self::Failed(error) } else { Self::Usage(error) }
    }
}

/// Shows the failure, if the user has yet to see it.
pub fn exit_code(outcome: Outcome) -> u8 {
    let outcome = outcome.and_then(|()| streams::check_output().map_err(CommandError::Failed));
    if let Err(CommandError::Usage(error) | CommandError::Failed(error)) = &outcome {
        report::show(error.problems());
    }
    match outcome {
        Ok(()) => 0,
        Err(CommandError::Failed(_) | CommandError::Reported) => 1,
        Err(CommandError::Usage(_)) => 2,
        Err(CommandError::Interrupted) => interrupt::exit_code(),
    }
}
