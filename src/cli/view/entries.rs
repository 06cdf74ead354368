//! Which of the forms that were entered in the page come again after a save.

use super::script::SourceTexts;
use crate::lang::read::tokens;

/// Whether a save has copied an entry into the files, where it would otherwise act twice.
pub fn has_moved_into(text: &str, old: &SourceTexts, new: &SourceTexts) -> bool {
    fn words(text: &str) -> Vec<&str> {
        tokens(text).map(|token| text[token.range()].trim()).filter(|word| !word.is_empty()).collect()
    }
    let entry = words(text);
    let count = |sources: &SourceTexts| -> usize {
        let count_in = |text| words(text).windows(entry.len()).filter(|run| *run == entry).count();
        sources.iter().map(|(_, text)| count_in(text)).sum()
    };
    !entry.is_empty() && count(new) > count(old)
}
