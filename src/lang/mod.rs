//! The language: a Lisp compiled to bytecode for a register VM. It knows nothing of bodies or of time.
//!
//! `read` parses text into forms. `compile` expands macros, resolves names, runs `check` and emits bytecode, which
//! `vm` runs over a garbage-collected `heap`. A *word* is a built-in function or special form.

pub mod arg_type;
pub mod args;
pub mod check;
pub mod code;
pub mod compile;
pub mod csv;
pub mod diagnostic;
pub mod fast_paths;
pub mod fault;
pub mod form;
#[cfg(feature = "cli")]
pub mod format;
pub mod heap;
pub mod limits;
pub mod loaded_code;
pub mod op;
pub mod portable_hash;
pub mod profiler;
pub mod read;
pub mod signature;
pub mod source;
pub mod span_remap;
pub mod syntax;
pub mod tree;
pub mod units;
pub mod value;
pub mod vm;
pub mod word;
pub mod wording;

/// For a property test that tries the same cases in every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
