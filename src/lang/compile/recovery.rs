//! Error-tolerant compilation, for analysing a file while it is still being typed.

use std::sync::Arc;

use super::{CompileReport, Compiler, Files, Mode};
use crate::lang::form::Form;
use crate::lang::heap::Heap;
use crate::lang::loaded_code::{LoadedCode, USER};
use crate::lang::read::read;
use crate::lang::source::Source;

/// Leaves in `loaded` every name that the file defines or uses, whatever errors it has, so none of its code
/// may be run. Also returns the forms of each source in the report.
pub fn compile_tolerantly(
    loaded: &mut LoadedCode,
    heap: &mut Heap,
    files: &mut dyn Files,
    source: &Arc<Source>,
) -> (CompileReport, Vec<Vec<Form>>) {
    let (nesting, mut forms) = (heap.meter.limits.nesting, Vec::new());
    let mut compiler = Compiler { recovers: true, ..Compiler::new(loaded, heap, files) };
    compiler.with_deep_stack(|compiler| {
        compiler.source(source, USER, &Mode::File);
        forms.extend(compiler.reported.sources.iter().map(|source| read(source, nesting).0));
    });
    compiler.reported.put_in_order();
    (compiler.reported, forms)
}
