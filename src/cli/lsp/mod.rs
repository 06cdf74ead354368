//! `jounce lsp`: the language server, on standard input and output.
//!
//! `ide` answers the questions, and this module speaks the protocol and keeps track of the open files. Each is
//! compiled in a runtime of its own, which never takes a step. One thread does all the work: the limits keep a
//! compilation short, and it waits until a request needs it or the typing pauses.

mod analysis;
mod answers;
mod client;
mod diagnostics;
mod server;
mod symbols;
mod uri;
mod wire;
mod workspace;

use clap::Args;

use super::failure::{CommandError, Outcome};
use super::quantities;
use crate::lang::limits::Limits;
use crate::runtime::Error;
use server::{LanguageServer, Lifecycle};

#[derive(Args)]
pub struct Options {
    /// Editors pass this, and there is no other way to connect
    #[arg(long, hide = true)]
    stdio: bool,
    /// Instructions for the macros of one file and those it uses
    #[arg(long, value_name = "N", value_parser = quantities::large_count, default_value = "10e6")]
    max_instructions: u64,
    /// Memory for the same
    #[arg(long, value_name = "SIZE", value_parser = quantities::size, default_value = "64MiB")]
    max_memory: usize,
    /// Nesting of source, and of what macros make
    #[arg(long, value_name = "N", value_parser = quantities::nesting, default_value_t = Limits::default().nesting)]
    max_nesting: usize,
}

pub fn run(options: &Options) -> Outcome {
    let limits = Limits {
        instructions: options.max_instructions,
        memory: options.max_memory,
        nesting: options.max_nesting,
        ..Limits::default()
    };
    let mut server = LanguageServer::new(limits);
    match server.serve() {
        _ if server.lifecycle == Lifecycle::ShutDown => Ok(()),
        // The protocol asks for this exit code where no `shutdown` came first.
        Ok(()) => Err(CommandError::Reported),
        Err(error) => Err(CommandError::Failed(Error::new(
            format!("cannot talk to the editor: {error}"),
            "`jounce lsp` is for an editor to start, and speaks the Language Server Protocol",
        ))),
    }
}
