//! Compiling a file for what that tells of it, while it is still being typed.

use std::sync::Arc;

use super::{Compiler, Files, Findings, Mode};
use crate::lang::form::Form;
use crate::lang::heap::Heap;
use crate::lang::loaded_code::{LoadedCode, USER};
use crate::lang::read::read;
use crate::lang::source::Source;

/// Leaves in `library` every name that the file defines or uses, whatever errors it has, and so no code of that
/// library may be run. Also gives the forms of each of the findings' sources.
pub fn survey(
    library: &mut LoadedCode,
    heap: &mut Heap,
    files: &mut dyn Files,
    source: &Arc<Source>,
) -> (Findings, Vec<Vec<Form>>) {
    let (nesting, mut forms) = (heap.meter.limits.nesting, Vec::new());
    let mut compiler = Compiler { guesses: true, ..Compiler::new(library, heap, files) };
    compiler.with_deep_stack(|compiler| {
        compiler.source(source, USER, &Mode::File);
        forms.extend(compiler.findings.sources.iter().map(|source| read(source, nesting).0));
    });
    compiler.findings.put_in_order();
    (compiler.findings, forms)
}
