//! The `jounce` command: a file for each of its commands, and what they share.

mod doc;
mod examples;
mod failure;
mod interrupt;
mod params;
mod quantities;
mod report;
mod run;
mod scripts;
mod setup;
mod streams;
mod test;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use failure::Outcome;

/// A Lisp for saying how things move.
#[derive(Parser)]
#[command(name = "jounce", version, max_term_width = 110)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the tests of files and folders
    Test(test::Options),
    /// Explain a word, or list them all
    Doc(doc::Options),
    /// List the built-in examples, or print one
    Examples(examples::Options),
}

/// The whole of the binary's `main`.
pub fn command_line() -> ExitCode {
    let outcome: Outcome = match CommandLine::parse().command {
        Command::Test(options) => test::run(&options),
        Command::Doc(options) => doc::run(&options),
        Command::Examples(options) => examples::run(&options),
    };
    failure::exit_code(outcome)
}
