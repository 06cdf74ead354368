//! The `jounce` command: a file for each of its commands, and what they share.

mod doc;
mod examples;
mod failure;
mod interrupt;
mod params;
mod quantities;
mod repl;
mod report;
mod run;
mod scripts;
mod setup;
mod streams;
mod test;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use failure::Outcome;

/// A Lisp for saying how things move.
#[derive(Parser)]
#[command(name = "jounce", version, max_term_width = 110)]
struct CommandLine {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Type forms at a prompt, as `jounce` alone does
    Repl {
        /// A script or a built-in example to load first
        file: Option<PathBuf>,
        #[command(flatten)]
        setup: setup::Setup,
    },
    /// Run the tests of files and folders
    Test(test::Options),
    /// Explain a word, or list them all
    Doc(doc::Options),
    /// List the built-in examples, or print one
    Examples(examples::Options),
}

/// The whole of the binary's `main`.
pub fn command_line() -> ExitCode {
    let Some(command) = CommandLine::parse().command else { return repl::run(&Default::default(), None) };
    let outcome: Outcome = match command {
        Command::Repl { file, setup } => return repl::run(&setup, file.as_deref()),
        Command::Test(options) => test::run(&options),
        Command::Doc(options) => doc::run(&options),
        Command::Examples(options) => examples::run(&options),
    };
    failure::exit_code(outcome)
}
