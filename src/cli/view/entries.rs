//! Which of the forms that were entered in the page come again after a save.

use super::script::Sources;
use crate::lang::read::tokens;
use crate::runtime::MotionRuntime;
use crate::runtime::replay::journal::Edit;
use crate::schedule::Owner;

/// Whether a save has copied an entry into the files, where it would otherwise act twice.
pub fn has_moved_into(text: &str, old: &Sources, new: &Sources) -> bool {
    fn words(text: &str) -> Vec<&str> {
        tokens(text).map(|token| text[token.range()].trim()).filter(|word| !word.is_empty()).collect()
    }
    let entry = words(text);
    let count = |sources: &Sources| -> usize {
        let count_in = |text| words(text).windows(entry.len()).filter(|run| *run == entry).count();
        sources.iter().map(|(_, text)| count_in(text)).sum()
    };
    !entry.is_empty() && count(new) > count(old)
}

/// Whether an entry would replace a definition or a thing of a scene that has just loaded, and so hide the save.
pub fn replaces_part_of(entry: &Edit, scene: &MotionRuntime) -> bool {
    let mut trial = scene.without_history();
    if trial.apply(entry).is_err() {
        return false;
    }
    let mut globals = scene.library.user_globals();
    let (before, after) = (&scene.scene.provenance, &trial.scene.provenance);
    let is_gone = |(kind, id)| after.birth(kind, id).is_none_or(|birth| birth.owner == Owner::PROMPT);
    globals.any(|(id, global)| trial.library.global(id).span != global.span)
        || (before.iter().any(|(thing, _)| is_gone(thing))
            && after.iter().any(|(_, birth)| birth.owner == Owner::PROMPT))
}
