//! Finding and running another program, so that neither it nor anything that it starts or writes is left behind.

use std::env;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::cli::failure::{CommandError, Outcome};
use crate::cli::interrupt;
use crate::runtime::Error;

/// How often to look for Ctrl-C, and at the programs.
pub const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// The seconds for which a program may make no progress, and the variable that changes that.
const STALL_TIMEOUT: f64 = 120.0;
const STALL_VARIABLE: &str = "JOUNCE_STALL_TIMEOUT";
/// How much of a program's log an error quotes.
const MAX_LOG_LINES: usize = 3;
const MAX_LINE_LENGTH: usize = 300;

/// A program that the user installs.
pub struct Installed {
    /// As messages call it.
    pub title: &'static str,
    /// The environment variable that names it.
    pub variable: &'static str,
    /// On `PATH`, the best first.
    pub names: &'static [&'static str],
    pub how_to_install: &'static str,
}

impl Installed {
    /// Its absolute path. `places` are tried after `PATH`.
    pub fn find(&self, places: impl IntoIterator<Item = PathBuf>) -> Result<PathBuf, Error> {
        let Self { title, variable, names, how_to_install } = self;
        let found = match env::var_os(variable).filter(|given| !given.is_empty()) {
            Some(given) => executable(given.clone().into()).or_else(|| on_path(&given)).ok_or_else(|| {
                let message = format!("`{variable}` is `{}`, which is not a program", given.display());
                Error::new(message, format!("set it to the path of {title}, or unset it"))
            }),
            None => (names.iter().find_map(|name| on_path(name.as_ref())))
                .or_else(|| places.into_iter().find_map(executable))
                .ok_or_else(|| {
                    let message = format!("`--video` needs {title}, which was not found");
                    Error::new(message, format!("{how_to_install}, or set `{variable}` to its path"))
                }),
        }?;
        Ok(std::path::absolute(&found).unwrap_or(found))
    }
}

/// A relative folder is passed over, or a program that came with a downloaded scene could be run.
fn on_path(name: &OsStr) -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    let mut folders = env::split_paths(&path).filter(|folder| folder.is_absolute());
    let mut with_suffix = name.to_owned();
    with_suffix.push(env::consts::EXE_SUFFIX);
    folders.find_map(|folder| executable(folder.join(&with_suffix)).or_else(|| executable(folder.join(name))))
}

fn executable(path: PathBuf) -> Option<PathBuf> {
    let found = fs::metadata(&path).ok()?;
    #[cfg(unix)]
    if std::os::unix::fs::PermissionsExt::mode(&found.permissions()) & 0o111 == 0 {
        return None;
    }
    found.is_file().then_some(path)
}

/// A temporary folder that only this user can enter.
pub struct WorkFolder(TempDir);

impl WorkFolder {
    pub fn new(parent: PathBuf) -> Outcome<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        builder.prefix("jounce-").tempdir_in(parent).map(Self).map_err(no_room)
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }
}

impl Drop for WorkFolder {
    /// A process that has just been killed may yet finish a write, or on Windows hold a file open.
    fn drop(&mut self) {
        for _ in 0..100 {
            if fs::remove_dir_all(self.path()).is_ok() || !self.path().exists() {
                return;
            }
            thread::sleep(POLL_INTERVAL);
        }
    }
}

pub fn no_room(error: io::Error) -> CommandError {
    let message = format!("cannot write the video's temporary files: {error}");
    CommandError::Failed(Error::new(
        message,
        "check the temporary folder, which `TMPDIR` names, and its space",
    ))
}

/// A running program. Dropping it kills it, with all that it has started.
pub struct Process {
    title: &'static str,
    child: Child,
    log: PathBuf,
}

impl Process {
    /// Runs it in `folder`, where what it prints goes to a file, which unlike a pipe never fills.
    pub fn start(title: &'static str, mut command: Command, folder: &Path) -> Outcome<Self> {
        let log = folder.join(format!("{title}.log"));
        let output = File::create(&log).map_err(no_room)?;
        command.current_dir(folder).stdin(Stdio::piped());
        command.stdout(output.try_clone().map_err(no_room)?).stderr(output);
        // In a group of its own it can be killed whole, and Ctrl-C reaches only us.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let child = command.spawn().map_err(|error| {
            let message = format!("cannot start {title}, `{}`: {error}", command.get_program().display());
            CommandError::Failed(Error::new(message, "check that it runs by itself"))
        })?;
        Ok(Self { title, child, log })
    }

    pub fn take_input(&mut self) -> Option<ChildStdin> {
        self.child.stdin.take()
    }

    /// What it has printed.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap_or_default()).into_owned()
    }

    fn status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().ok().flatten()
    }

    /// Fails if it has ended, however well.
    pub fn check_running(&mut self) -> Outcome {
        self.status().map_or(Ok(()), |status| Err(self.failure(&format!("stopped early ({status})"))))
    }

    /// Waits for it to succeed. `progress` gives a number that changes for as long as it works.
    pub fn finish(&mut self, mut progress: impl FnMut() -> u64) -> Outcome {
        let mut watchdog = Watchdog::new();
        loop {
            match self.status() {
                Some(status) if status.success() => return Ok(()),
                Some(status) => return Err(self.failure(&format!("failed ({status})"))),
                None => watchdog.check(progress(), self)?,
            }
            thread::sleep(POLL_INTERVAL);
        }
    }

    /// An error that says what it has done, with the last lines that it printed.
    pub fn failure(&self, what: &str) -> CommandError {
        let log = self.log();
        let lines: Vec<&str> = log.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        let last = lines[lines.len().saturating_sub(MAX_LOG_LINES)..].iter();
        let last: Vec<&str> = last.map(|line| &line[..line.floor_char_boundary(MAX_LINE_LENGTH)]).collect();
        let hint = match last.is_empty() {
            true => {
                "it gave no reason; check that it runs by itself, and that there is memory to spare".into()
            }
            false => format!("it last said: {}", last.join(" / ")),
        };
        CommandError::Failed(Error::new(format!("no video was written: {} {what}", self.title), hint))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        #[cfg(unix)]
        let _ = nix::sys::signal::killpg(
            nix::unistd::Pid::from_raw(self.child.id() as i32),
            nix::sys::signal::Signal::SIGKILL,
        );
        #[cfg(windows)]
        if self.status().is_none() {
            let _ =
                Command::new("taskkill").args(["/F", "/T", "/PID", &self.child.id().to_string()]).output();
        }
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Ends a wait on Ctrl-C, or when nothing has happened for too long.
pub struct Watchdog {
    timeout: f64,
    progress: u64,
    /// The seconds since that changed.
    idle: f64,
    checked: Instant,
}

impl Watchdog {
    pub fn new() -> Self {
        let given = env::var(STALL_VARIABLE).ok().and_then(|text| text.parse().ok());
        let timeout = given.filter(|seconds| *seconds > 0.0).unwrap_or(STALL_TIMEOUT);
        Self { timeout, progress: 0, idle: 0.0, checked: Instant::now() }
    }

    /// `awaited` is the program that is to blame for a stall.
    pub fn check(&mut self, progress: u64, awaited: &Process) -> Outcome {
        // A long gap between checks is a suspension of this process or of the machine, which is no stall.
        let elapsed = std::mem::replace(&mut self.checked, Instant::now()).elapsed().as_secs_f64().min(1.0);
        let has_moved = std::mem::replace(&mut self.progress, progress) != progress;
        self.idle = if has_moved { 0.0 } else { self.idle + elapsed };
        if interrupt::is_set() || interrupt::is_terminated() {
            return Err(CommandError::Interrupted);
        } else if self.idle > self.timeout {
            return Err(CommandError::Failed(Error::new(
                format!("no video was written: {} did nothing for {} s", awaited.title, self.timeout),
                format!("try a smaller `--size`, or set `{STALL_VARIABLE}` to more seconds"),
            )));
        }
        Ok(())
    }
}
