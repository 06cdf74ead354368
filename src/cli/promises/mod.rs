//! Tests that every promise in `tests/promises/` is kept, and that none is made without being listed there.
//! The Rust API has its test in that folder. The promises here are read from tables that are private to the crate.

mod commands;
#[path = "../../../tests/promises/listing.rs"]
mod listing;
mod words;

use listing::check;

#[test]
fn the_words() {
    check("words.txt", words::promises());
}

#[test]
fn the_units() {
    check("units.txt", words::of_units());
}

#[test]
fn the_command_line() {
    check("command-line.txt", commands::of_command_line());
}

#[test]
fn the_repl() {
    check("repl.txt", commands::of_repl());
}

#[test]
fn the_viewer() {
    check("viewer.txt", crate::viewer::PATHS.map(|path| format!("GET {path}")).into());
}
