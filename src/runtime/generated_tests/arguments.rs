//! Whatever a word is given, it gives a value or an error with a place. Each call is the word's own example
//! with one argument, one part of an argument or one option made odd, so a new word is tried unasked.

use std::ops::Range;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use super::odd_values::{self, OddValue};
use super::{effort, frugal_runtime};
use crate::lang::form::{Form, FormKind};
use crate::lang::read::read;
use crate::lang::source::SourceId;
use crate::lang::word::Word;
use crate::runtime::prelude::*;

/// The files that examples name are beside it.
const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/scripts/files/example");

const STEPS_AFTER_THE_CALL: usize = 3;
const LONGEST_EXAMPLE: usize = 2400;

/// Far more than any call takes, so that a hang fails with its script.
const PATIENCE: Duration = Duration::from_secs(60);

/// A place in an example where a value can go.
struct Slot {
    /// The text that it replaces, which is empty if it is added.
    range: Range<usize>,
    /// An option's name, if one is added.
    prefix: String,
}

impl Slot {
    fn filled(&self, example: &str, value: &OddValue) -> String {
        let Range { start, end } = self.range;
        let argument = value.in_place_of(if start == end { "1" } else { &example[start..end] });
        format!("{}{} {} {argument} {}", value.setup, &example[..start], self.prefix, &example[end..])
    }
}

fn children(form: &Form) -> &[Form] {
    match &form.kind {
        FormKind::List(items) | FormKind::Vector(items) | FormKind::Map(items) | FormKind::Set(items) => {
            items
        }
        _ => &[],
    }
}

fn first_call<'a>(name: &str, forms: &'a [Form]) -> Option<&'a Form> {
    forms.iter().find_map(|form| {
        (form.head() == Some(name)).then_some(form).or_else(|| first_call(name, children(form)))
    })
}

/// A form, and all the parts of it that are written as data.
fn parts(form: &Form) -> Vec<&Form> {
    let inner = if form.list().is_some() { &[] } else { children(form) };
    std::iter::once(form).chain(inner.iter().flat_map(parts)).collect()
}

/// Words of the standard library name their options only in their text.
fn option_names(word: &Word) -> BTreeSet<String> {
    if !word.options.is_empty() || word.usage.is_none() {
        return word.options.iter().map(|option| option.name.to_string()).collect();
    }
    let text = format!("{} {}", word.signature(), word.doc);
    let pieces = text.split(|c: char| !(c.is_alphanumeric() || c == ':' || c == '-'));
    pieces
        .filter_map(|piece| piece.strip_prefix(':'))
        .filter(|name| !name.is_empty())
        .map(str::to_owned)
        .collect()
}

fn slots(word: &Word, call: &Form) -> Vec<Slot> {
    let (head, arguments) = children(call).split_first().expect("a call has a head");
    let added = |at: u32, prefix| Slot { range: at as usize..at as usize, prefix };
    let given =
        arguments.iter().flat_map(parts).map(|part| Slot { range: part.span.range(), prefix: String::new() });
    let options = option_names(word)
        .into_iter()
        .filter(|name| arguments.iter().all(|argument| argument.keyword() != Some(name)))
        .map(|name| added(call.span.end - 1, format!(":{name}")));
    // A subject, and an optional argument.
    let extras = [head.span.end, call.span.end - 1].map(|at| added(at, String::new()));
    given.chain(options).chain(extras).collect()
}

/// The errors of each step in turn, after those of loading.
fn errors_of(runtime: &mut MotionRuntime, script: &str) -> impl Iterator<Item = Vec<Problem>> {
    runtime.set_loader(|path| std::fs::read(path));
    let refusal = runtime.start_forms(SCRIPT, script, &Mode::Sequence, Owner::PROMPT, None).err();
    let loading =
        refusal.map_or_else(|| runtime.take_report().errors().to_vec(), |error| error.problems().to_vec());
    std::iter::once(loading).chain(std::iter::repeat_with(|| runtime.step().errors().to_vec()))
}

/// How long an example waits before it makes the call.
fn steps_before(example: &str, call: &Form) -> usize {
    let mut script = example.to_owned();
    script.replace_range(call.span.range(), "(throw :reached)");
    errors_of(&mut frugal_runtime(), &script)
        .take(LONGEST_EXAMPLE)
        .position(|errors| !errors.is_empty())
        .unwrap_or(0)
}

/// Each script, with the steps to take. Every slot gets a value of every kind.
fn cases(word: &Word, kinds: &[Vec<OddValue>]) -> Vec<(String, usize)> {
    let (forms, _) = read(&Source::new(SourceId::default(), SCRIPT, &word.example), 100);
    // A constant is never called, and a few forms, such as `quote`, are shown by their shorthand.
    let Some(call) =
        first_call(&word.name, &forms).filter(|call| word.example[call.span.range()].starts_with('('))
    else {
        return Vec::new();
    };
    let steps = steps_before(&word.example, call) + STEPS_AFTER_THE_CALL;
    let mut stream = RngStream::new(crc32fast::hash(word.name.as_bytes()).into());
    let mut cases = Vec::new();
    for slot in slots(word, call) {
        for kind in kinds {
            let mut untried: Vec<&OddValue> = kind.iter().collect();
            for _ in 0..kind.len().min(effort() as usize) {
                let value = untried.swap_remove((stream.draw(0) * untried.len() as f64) as usize);
                cases.push((slot.filled(&word.example, value), steps));
            }
        }
    }
    cases
}

fn check(script: &str, steps: usize) -> Result<(), String> {
    let mut runtime = frugal_runtime();
    let mut errors: Vec<Problem> = errors_of(&mut runtime, script).take(1 + steps).flatten().collect();
    runtime.finish();
    errors.extend_from_slice(runtime.take_report().errors());
    if let Some(error) =
        errors.iter().find(|error| error.place.as_ref().is_none_or(|place| place.file() != SCRIPT))
    {
        return Err(format!("this error has no place in the script: {}", error.message));
    }
    let is_lost =
        |pose: crate::Pose| pose.position.iter().chain(&pose.rotation).any(|part| !part.is_finite());
    match runtime.bodies().find(|body| is_lost(body.pose())) {
        Some(body) => Err(format!("the pose of {} is not finite", body.name())),
        None => Ok(()),
    }
}

/// Runs on a thread of its own, and tells `starting` of each script before it tries it.
fn failures(starting: impl Fn(&str)) -> Vec<String> {
    let (runtime, kinds) = (MotionRuntime::new(), odd_values::by_kind());
    let only = std::env::var("JOUNCE_WORD").ok();
    let words = runtime.loaded.words().filter(|word| only.as_ref().is_none_or(|only| *only == word.name));
    let (mut failures, mut count) = (Vec::new(), 0);
    for (script, steps) in words.flat_map(|word| cases(word, &kinds)) {
        starting(&script);
        let outcome = std::panic::catch_unwind(|| check(&script, steps)).unwrap_or(Err("it panics".into()));
        failures.extend(outcome.err().map(|reason| format!("{reason}\n{script}")));
        count += 1;
    }
    println!("{count} calls were tried");
    assert!(count > 0, "no word was tried");
    failures
}

/// `JOUNCE_WORD` names the only word to try.
#[test]
fn every_word_answers_odd_arguments_with_a_value_or_a_located_error() {
    let (sender, started) = channel();
    let worker = std::thread::spawn(|| failures(move |script| drop(sender.send(script.to_owned()))));
    let mut latest = String::new();
    loop {
        match started.recv_timeout(PATIENCE) {
            Ok(script) => latest = script,
            Err(RecvTimeoutError::Timeout) => panic!("this hangs:\n{latest}"),
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    let failures = worker.join().expect("the examples themselves run");
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}
