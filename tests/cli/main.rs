//! The `jounce` command, used as a person or a shell script would use it.

mod arena;
mod checking;
mod completing;
mod data_files;
mod formatting;
mod help;
mod html;
mod inputs;
mod limits;
mod models;
#[cfg(target_os = "linux")]
mod overlap;
mod params;
mod plots;
#[cfg(unix)]
mod process;
mod reports;
mod running;
mod sharing;
mod sweeping;
mod tables;
mod takes;
mod testing;
mod tuning;
#[cfg(target_os = "linux")]
mod video;
mod viewing;
mod watching;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

/// A body that coasts along x at 2 m/s, so that where it is tells the time.
const PUCK: &str = r#"(scene :gravity [0 0 0]) (body "Puck" (ball 10cm) :velocity [2 0 0])"#;

/// An empty folder to work in.
struct Folder(TempDir);

#[derive(Debug)]
struct Run {
    code: i32,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        for (name, text) in files {
            fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
            fs::write(folder.path(name), text).unwrap();
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_jounce"));
        command.args(args).current_dir(self.0.path()).env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        command
    }

    fn run(&self, args: &[&str]) -> Run {
        self.feed(args, "")
    }

    fn feed(&self, args: &[&str], input: impl Into<Vec<u8>>) -> Run {
        Run::of(self.command(args), input)
    }
}

fn jounce(args: &[&str]) -> Run {
    Folder::with(&[]).run(args)
}

/// `jounce run a.jnc` with these flags.
fn script(text: &str, flags: &[&str]) -> Run {
    Folder::with(&[("a.jnc", text)]).run(&[&["run", "a.jnc"], flags].concat())
}

impl Run {
    fn of(command: Command, input: impl Into<Vec<u8>>) -> Self {
        let mut command = assert_cmd::Command::from_std(command);
        let output =
            command.write_stdin(input).timeout(std::time::Duration::from_secs(120)).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code().expect(&stderr), stdout, stderr }
    }

    /// Its standard output, if it has succeeded without a word on standard error.
    #[track_caller]
    fn output(self) -> String {
        assert_eq!((self.code, self.stderr.as_str()), (0, ""), "{self:?}");
        self.stdout
    }

    /// Checks the exit code, and that standard error holds each phrase.
    #[track_caller]
    fn ends(self, code: i32, phrases: &[&str]) -> Self {
        assert_eq!(self.code, code, "{self:?}");
        for phrase in phrases {
            assert!(self.stderr.contains(phrase), "`{phrase}` is not in:\n{}", self.stderr);
        }
        self
    }
}
