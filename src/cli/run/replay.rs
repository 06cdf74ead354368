//! `jounce run take.json`: a saved run, made again.

use std::path::Path;
use std::sync::Arc;

use super::drive::Ending;
use super::{Options, Session, bodies};
use crate::cli::failure::{Failure, Outcome};
use crate::cli::report::harmless;
use crate::lang::limits::Limits;
use crate::runtime::Error;
use crate::runtime::journal::{Edit, Entry, Journal, KeptLimits};
use crate::runtime::take::Take;

pub fn is_take(name: &str, text: &str) -> bool {
    Path::new(name).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
        || text.trim_start().starts_with('{') && text.contains("\"format\"")
}

pub fn run(mut session: Session, Options { files, flags, .. }: &Options, name: &str, text: &str) -> Outcome {
    let mut take = Take::from_json(name, text).map_err(Failure::Failed)?;
    if files.len() > 1 {
        return Err(Failure::usage(format!("`{name}` is a take, which holds a whole run"), "give it alone"));
    }
    if flags.changes_scene() {
        return Err(Failure::usage(
            "a take has its own rate, seed, parameters and inputs",
            format!("to change them, edit `{name}`"),
        ));
    }
    if flags.setup.limits() != Limits::default() {
        take.journal = with_limits(&take.journal, flags.setup.limits());
    }
    let (length, saved, other_release) = (take.length, take.hash, take.other_release.clone());
    session.replay(take);
    let ending = session.drive(&mut |_| false)?;
    session.runtime.stop_observing();
    let (runtime, hash) = (&session.runtime, session.runtime.state_hash());
    let is_whole = ending == Ending::Length && !flags.ends_elsewhere_than(length);
    let saved = saved.filter(|_| is_whole);
    let bodies = bodies::summary(runtime);
    if let Some(release) = other_release.as_ref().filter(|_| saved != Some(hash)) {
        let moves = if saved.is_some() { "moves" } else { "may move" };
        session.note(&harmless(&format!(
            "`{name}` is from Jounce {release}, and this release {moves} things differently; \
             `--save` writes a take of this one"
        )));
    }
    let outcome = session.finish(ending, |is_silent| is_silent.then_some(bodies));
    match saved.filter(|saved| *saved != hash && other_release.is_none()) {
        Some(saved) if matches!(outcome, Ok(()) | Err(Failure::Reported)) => {
            Err(Failure::Failed(Error::new(
                format!("the replay's hash differs: it is {hash:016x}, and `{name}` has {saved:016x}"),
                "the take has been edited, or its run was cut short; `--save` writes one with the new hash",
            )))
        }
        _ => outcome,
    }
}

pub fn with_limits(journal: &Journal, limits: Limits) -> Journal {
    let mut changed = Journal::default();
    changed.push(Entry { time: 0, edit: Arc::new(Edit::Limits(KeptLimits(limits))) });
    let others = journal.entries().filter(|entry| !matches!(*entry.edit, Edit::Limits(_)));
    others.for_each(|entry| changed.push(entry.clone()));
    changed
}
