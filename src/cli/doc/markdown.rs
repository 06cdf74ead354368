//! A declaration in Markdown, for the reference and for editors.

use super::facts;
use crate::lang::word::Word;

pub fn describe(word: &Word, kind: &str) -> String {
    let mut text = format!("`{}` · {kind}\n\n", word.signature());
    text.extend(word.doc.lines().map(|line| format!("{}\n", line.trim())));
    let mut rows: Vec<_> =
        facts::arguments(word).into_iter().map(|(name, takes)| (format!("`{name}`"), takes)).collect();
    rows.extend(facts::result(word).map(|result| ("gives".to_owned(), result)));
    text += if rows.is_empty() { "" } else { "\n" };
    text.extend(rows.iter().map(|(name, meaning)| match meaning.as_str() {
        "" => format!("- {name}\n"),
        _ => format!("- {name}: {meaning}\n"),
    }));
    if !word.example.is_empty() {
        text += &format!("\n```clojure\n{}\n```\n", word.example);
    }
    text
}
