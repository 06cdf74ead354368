//! The reader's tests: what it reads, what it refuses, and what holds for any text.

mod encodings;
mod errors;
mod forms;
mod properties;

use super::read;
use crate::lang::diagnostic::Diagnostic;
use crate::lang::form::Form;
use crate::lang::source::{Source, SourceId};

const NESTING: usize = 500;

fn read_text(text: &str) -> (Source, Vec<Form>, Vec<Diagnostic>) {
    let source = Source::new(SourceId(0), "test", text);
    let (forms, errors) = read(&source, NESTING);
    (source, forms, errors)
}

#[track_caller]
fn forms(text: &str) -> Vec<Form> {
    let (_, forms, errors) = read_text(text);
    assert_eq!(errors, [], "{text}");
    forms
}

#[track_caller]
fn printed(text: &str) -> String {
    forms(text).iter().map(Form::to_string).collect::<Vec<_>>().join(" ")
}
