//! The pages of `docs/reference`, and the test that keeps them true.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use super::{chapter, facts, markdown};
use crate::lang::loaded_code::LoadedCode;
use crate::lang::word::Word;
use crate::words::{self, CHAPTERS};

const REWRITE: &str = "JOUNCE_BLESS=1 cargo test --lib reference";

/// By file name.
fn pages(loaded: &LoadedCode) -> BTreeMap<String, String> {
    let notice = format!("<!-- Made from the words' declarations by `{REWRITE}`. -->\n");
    let mut index = format!(
        "{notice}# Reference\n\nEvery built-in word. `jounce doc WORD` shows the same in a terminal. In a signature, \
         `b?` may be left out, `forms…` is any\nnumber of arguments, and `:name` is an option, followed by its \
         value. Numbers without a unit are in SI.\n"
    );
    let mut pages = BTreeMap::new();
    for (title, _) in CHAPTERS {
        let file = format!("{}.md", title.to_lowercase().replace(' ', "-"));
        let links = |page: &str| {
            let link = |word: &Word| format!("[`{}`]({page}#{})", word.name, anchor(&word.name));
            chapter(loaded, title).map(link).collect::<Vec<_>>().join("\n")
        };
        index += &format!("\n## [{title}]({file})\n\n{}\n", links(&file));
        let entries: String = chapter(loaded, title).map(entry).collect();
        pages.insert(file, format!("{notice}# {title}\n\n{}\n{entries}", links("")));
    }
    pages.insert("README.md".into(), index);
    pages
}

/// A heading's own anchor would drop the signs, and confuse `+` with `*` and `not=` with `not`.
fn anchor(name: &str) -> String {
    let spelled =
        |c: char| if c.is_ascii_alphanumeric() || c == '-' { c.into() } else { format!("_{:x}", c as u32) };
    name.chars().map(spelled).collect()
}

fn entry(word: &Word) -> String {
    let (name, text) = (&word.name, markdown(word, facts::kind(word.kind)));
    format!("\n<a id=\"{}\"></a>\n## `{name}`\n\n{text}", anchor(name))
}

#[test]
fn the_reference_says_what_the_declarations_do() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/reference");
    let pages = pages(&words::standard().0);
    let files = || fs::read_dir(&folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    if std::env::var_os("JOUNCE_BLESS").is_some_and(|value| value == "1") {
        fs::create_dir_all(&folder).unwrap();
        files().for_each(|file| fs::remove_file(file).unwrap());
        pages.iter().for_each(|(file, page)| fs::write(folder.join(file), page).unwrap());
    }
    for (file, page) in &pages {
        let written = fs::read_to_string(folder.join(file)).unwrap_or_default().replace("\r\n", "\n");
        assert!(written == *page, "docs/reference/{file} is stale: run `{REWRITE}`");
    }
    assert_eq!(files().count(), pages.len(), "docs/reference has a page too many: run `{REWRITE}`");
}

#[test]
fn every_word_is_in_a_chapter_of_the_reference() {
    for word in words::standard().0.words() {
        assert!(CHAPTERS.iter().any(|(title, _)| word.chapter == *title), "`{}` is in no chapter", word.name);
    }
}
