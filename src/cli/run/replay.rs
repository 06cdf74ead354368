//! `jounce run take.json`: a saved run, made again.

use std::path::Path;

use super::drive::RunEnd;
use super::output_file::has_extension;
use super::{Options, RunSession};
use crate::cli::failure::{CommandError, Outcome};
use crate::cli::text_table;
use crate::lang::limits::Limits;
use crate::runtime::front_end::ticks;
use crate::runtime::{Error, Take, least_limits};

pub fn is_take(name: &str, text: &str) -> bool {
    has_extension(Path::new(name), "json")
        || text.trim_start().starts_with('{') && text.contains("\"format\"")
}

pub fn run(
    mut session: RunSession,
    Options { files, flags, .. }: &Options,
    name: &str,
    text: &str,
) -> Outcome {
    let take = Take::from_json(name, text).map_err(CommandError::Failed)?;
    if files.len() > 1 {
        return Err(CommandError::usage(
            format!("`{name}` is a take, which holds a whole run"),
            "give it alone",
        ));
    }
    if flags.inputs.is_some() || flags.setup.changes_scene() {
        return Err(CommandError::usage(
            "a take has its own rate, seed, parameters and inputs",
            format!("to change them, edit `{name}`"),
        ));
    }
    let allowed = |asked| flags.setup.limits_over(least_limits(asked, Limits::default()));
    if take.limits().any(|asked| least_limits(asked, allowed(asked)) != asked) {
        session
            .note(&format!("`{name}` asks for higher limits, which only your own `--max-…` flags can give"));
    }
    let (length, saved, other_release) = (take.end(), take.hash(), take.other_release());
    session.replay(take.with_limits(allowed));
    let ending = session.drive(&mut |_| false)?;
    session.runtime.stop_observing();
    let (runtime, hash) = (&session.runtime, session.runtime.state_hash());
    let is_whole = ending == RunEnd::Length && flags.length.is_none_or(|given| ticks(given) == length);
    let saved = saved.filter(|_| is_whole);
    let bodies = text_table::scene_summary(runtime);
    if let Some(release) = other_release.filter(|_| saved != Some(hash)) {
        let moves = if saved.is_some() { "moves" } else { "may move" };
        session.note(&format!(
            "`{name}` is from Jounce {release}, and this release {moves} things differently; \
             `--save` writes a take of this one"
        ));
    }
    let outcome = session.finish(ending, |is_silent| is_silent.then_some(bodies));
    match saved.filter(|saved| *saved != hash && other_release.is_none()) {
        Some(saved) if matches!(outcome, Ok(()) | Err(CommandError::Reported)) => {
            Err(CommandError::Failed(Error::new(
                format!("the replay's hash differs: it is {hash:016x}, and `{name}` has {saved:016x}"),
                "the take has been edited, or its run had other limits; `--save` writes one with the new hash",
            )))
        }
        _ => outcome,
    }
}
