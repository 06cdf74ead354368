//! Gathering lines into entries: a command, or forms whose brackets have all closed.

use crate::lang::read::{Bracket, TokenKind, tokens};

/// Reads each line once, however long the entry grows.
pub struct Splitter {
    max_nesting: usize,
    text: String,
    open: Vec<Bracket>,
    is_in_string: bool,
}

impl Splitter {
    pub fn new(max_nesting: usize) -> Self {
        Self { max_nesting, text: String::new(), open: Vec::new(), is_in_string: false }
    }

    /// Adds a line, and gives the entry if that completes it.
    pub fn push(&mut self, line: &str) -> Option<String> {
        let is_command = self.text.is_empty() && is_command(line);
        self.text.push_str(line);
        if is_command || !self.needs_more_after(line) {
            return self.finish();
        }
        self.text.push('\n');
        None
    }

    /// Gives what has been gathered, complete or not.
    pub fn finish(&mut self) -> Option<String> {
        let text = std::mem::replace(self, Self::new(self.max_nesting)).text;
        (!text.trim().is_empty()).then_some(text)
    }

    /// The entries of a whole text, such as a paste.
    pub fn split(&mut self, text: &str) -> Vec<String> {
        let mut entries: Vec<String> = text.lines().filter_map(|line| self.push(line)).collect();
        entries.extend(self.finish());
        entries
    }

    /// Whether a text ends in the middle of an entry.
    pub fn is_unfinished(text: &str, max_nesting: usize) -> bool {
        let mut splitter = Self::new(max_nesting);
        text.lines().for_each(|line| drop(splitter.push(line)));
        !splitter.text.is_empty()
    }

    /// No further line can fix a wrong closing bracket or too deep a nesting, so these end the entry.
    fn needs_more_after(&mut self, line: &str) -> bool {
        let reopened = if std::mem::take(&mut self.is_in_string) { "\"" } else { "" };
        for token in tokens(&format!("{reopened}{line}")) {
            match token.kind {
                TokenKind::UnclosedString => self.is_in_string = true,
                TokenKind::Open(_) if self.open.len() >= self.max_nesting => return false,
                TokenKind::Open(bracket) => self.open.push(bracket),
                TokenKind::Close(bracket) if self.open.pop() != Some(bracket) => return false,
                _ => {}
            }
        }
        self.is_in_string || !self.open.is_empty()
    }
}

pub fn is_command(entry: &str) -> bool {
    entry.trim_start().starts_with(':')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brackets_in_strings_comments_and_commands_do_not_count() {
        let text = "(str \"(\n:a )\" ; )\n:b)\n\n:load a(.jnc\n(]\n1";
        assert_eq!(Splitter::new(9).split(text), ["(str \"(\n:a )\" ; )\n:b)", ":load a(.jnc", "(]", "1"]);
    }

    #[test]
    fn an_entry_is_unfinished_only_while_more_lines_could_mend_it() {
        assert!(Splitter::is_unfinished("1\n(([", 3));
        assert!(!Splitter::is_unfinished("((((", 3));
        assert!(!Splitter::is_unfinished("(\n)", 3));
    }
}
