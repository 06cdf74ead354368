//! The `jounce` command: a file or a folder for each of its commands, and what they share. It is a client of the
//! runtime like any host, and adds what a library must not do: files, terminals, signals and threads.

mod check;
mod completions;
mod doc;
mod eval;
mod examples;
mod failure;
mod fmt;
#[cfg(any(fuzzing, test))]
pub mod fuzzing;
mod input_file;
mod interrupt;
mod lsp;
#[cfg(test)]
mod promises;
mod quantities;
mod repl;
mod report;
mod run;
mod setup;
mod streams;
mod study;
mod test;
mod text_table;
mod threads;
mod view;
mod watch;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::{CommandFactory, Parser, Subcommand};

use crate::lang::diagnostic::nearest;
use failure::{CommandError, Outcome};
pub use study::plan::{SweepPlan, SweepRow};

const USAGE: &str = "jounce <COMMAND>\n       jounce <FILE>...   the same as `jounce run`\n       jounce             the same as `jounce repl`";

/// A Lisp for saying how things move.
#[derive(Parser)]
#[command(name = "jounce", bin_name = "jounce", version, max_term_width = 110, override_usage = USAGE)]
#[command(after_help = "To begin: `jounce examples`, then `jounce run rocket`.")]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run scripts
    Run(run::Options),
    /// Show scripts in a browser, live, and replay them whenever they are saved
    View(view::Options),
    /// Type forms at a prompt
    Repl {
        /// A script or a built-in example to load first
        file: Option<PathBuf>,
        #[command(flatten)]
        setup: setup::Setup,
    },
    /// Run forms one after another, and print the last one's value
    Eval(eval::Options),
    /// Find errors and warnings, without running
    Check(check::Options),
    /// Run the tests of files and folders
    Test(test::Options),
    /// Run a scene for each combination of values, and write a row of measures for each run
    Sweep(study::sweep::Options),
    /// Search for the values of parameters that make a measure least
    Tune(study::tune::Options),
    /// Lay scripts out in the standard style
    Fmt(fmt::Options),
    /// Serve an editor, by the Language Server Protocol
    Lsp(lsp::Options),
    /// Explain a word, or list them all
    Doc {
        /// The word to explain
        #[arg(allow_hyphen_values = true)]
        word: Option<String>,
    },
    /// List the built-in examples, or print one
    Examples {
        /// The example to print, or a data file that one reads
        name: Option<String>,
    },
    /// Print the script with which a shell completes these commands
    Completions {
        /// The shell that is to load the script
        shell: clap_complete::Shell,
    },
}

/// Runs the `jounce` command, and gives its exit code. The first argument is the program's name.
///
/// It is meant to be the whole of a process: it uses the standard streams, handles Ctrl-C and other signals from
/// then on, and may exit instead of returning.
pub fn run_command(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    failure::exit_code(parse(arguments.into_iter().collect()).and_then(|command| {
        let Some(command) = command else { return Ok(()) };
        let threads = if let Command::Run(options) = &command { options.threads } else { NonZeroUsize::MIN };
        threads::within(threads, || command.run())?
    }))
}

impl Command {
    fn run(self) -> Outcome {
        match self {
            Self::Run(options) => run::run(options),
            Self::View(options) => view::run(&options),
            Self::Repl { file, setup } => repl::run(&setup, file.as_deref()),
            Self::Eval(options) => eval::run(&options),
            Self::Check(options) => check::run(&options),
            Self::Test(options) => test::run(&options),
            Self::Sweep(options) => study::sweep::run(&options),
            Self::Tune(options) => study::tune::run(&options),
            Self::Fmt(options) => fmt::run(&options),
            Self::Lsp(options) => lsp::run(&options),
            Self::Doc { word } => doc::run(word.as_deref()),
            Self::Examples { name } => examples::run(name.as_deref()),
            Self::Completions { shell } => completions::run(shell),
        }
    }
}

/// Without a command, arguments that name a script are for `run`, and others are for the REPL.
fn parse(arguments: Vec<OsString>) -> Outcome<Option<Command>> {
    let definition = CommandLine::command();
    let commands = || definition.get_subcommands().map(clap::Command::get_name).chain(["help"]);
    let first = arguments.get(1).map(|first| first.to_string_lossy()).unwrap_or_default();
    if commands().chain(["-h", "--help", "-V", "--version"]).any(|command| command == first) {
        return Ok(command_or_help(arguments));
    }
    let path = Path::new(&*first);
    if let Some(command) = nearest(&first, commands())
        && !(first.starts_with('-') || path.exists() || examples::standing_in_for(path).is_some())
    {
        return Err(CommandError::usage(
            format!("there is no command or file `{first}`"),
            format!("did you mean `{command}`?"),
        ));
    }
    let with = |command: &str| {
        ["jounce".into(), command.into()].into_iter().chain(arguments.iter().skip(1).cloned())
    };
    Ok(match CommandLine::try_parse_from(with("repl")).map(|line| line.command) {
        Ok(repl @ Command::Repl { file: None, .. }) => Some(repl),
        _ => command_or_help(with("run")),
    })
}

/// Gives no command if the arguments ask for help or for the version, and shows that instead.
fn command_or_help(arguments: impl IntoIterator<Item = OsString>) -> Option<Command> {
    match CommandLine::try_parse_from(arguments) {
        Ok(line) => Some(line.command),
        Err(mistake) if mistake.use_stderr() => mistake.exit(),
        // Clap's own `exit` would hide a write that fails.
        Err(help) => {
            streams::write_with(|| help.print());
            None
        }
    }
}
