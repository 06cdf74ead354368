//! The REPL, with piped input and in a pseudo-terminal.
#![cfg(feature = "cli")]

mod commands;
mod debugging;
mod entries;
mod manual;
mod programs;
#[cfg(unix)]
mod terminal;

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use tempfile::{TempDir, tempdir};

/// Only a hang should reach this, however busy the machine is.
const PATIENCE: Duration = Duration::from_secs(120);

const PAUSED: &str = "; the clock is paused: `:run 1s` advances it, and `:play` lets it run";
const PUCK: &str = "(scene :gravity [0 0 0]) (body \"Puck\" (ball 10cm) :mass 1kg)\n";

fn jounce(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_jounce"));
    command.current_dir(folder).env("JOUNCE_HISTORY", folder.join("history"));
    command
}

fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    folder
}

#[derive(Debug)]
struct Transcript {
    out: String,
    err: String,
    code: Option<i32>,
}

impl Transcript {
    fn of(input: impl Into<Vec<u8>>) -> Self {
        Self::with(&[], &[], input)
    }

    fn with(files: &[(&str, &str)], args: &[&str], input: impl Into<Vec<u8>>) -> Self {
        let folder = folder_with(files);
        let mut command = assert_cmd::Command::from_std(jounce(folder.path()));
        let output = command.args(args).write_stdin(input).timeout(PATIENCE).output().unwrap();
        assert!(!folder.path().join("history").exists(), "piped input is kept out of the history");
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { out, err, code: output.status.code() }
    }

    /// Nothing failed, and the output ends with these lines.
    #[track_caller]
    fn ends_well(&self, lines: &[&str]) {
        assert_eq!((self.code, &*self.err), (Some(0), ""), "{}", self.out);
        self.ends(lines);
    }

    #[track_caller]
    fn ends(&self, lines: &[&str]) {
        let all: Vec<&str> = self.out.lines().collect();
        assert_eq!(&all[all.len().saturating_sub(lines.len())..], lines, "{}{}", self.out, self.err);
    }

    #[track_caller]
    fn fails(&self, texts: &[&str]) -> &Self {
        assert_eq!(self.code, Some(1), "{self:?}");
        texts.iter().for_each(|text| assert!(self.err.contains(text), "no `{text}` in {}", self.err));
        self
    }
}
