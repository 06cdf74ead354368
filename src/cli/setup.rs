//! The flags that every command which loads a script takes, and the finding and reading of its files.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use clap::Args;

use super::{examples, interrupt, quantities};
use crate::lang::compile::path_through_links;
use crate::lang::limits::{Limit, Limits};
use crate::lang::loaded_code::Global;
use crate::lang::source::Span;
use crate::runtime::{Error, Example, MotionRuntime, ParamSetting, is_model_path};

#[derive(Args, Clone, Debug, Default)]
pub struct Setup {
    /// Steps in a second, whatever the script says [default: 120]
    #[arg(long, value_name = "HZ", value_parser = quantities::rate, allow_negative_numbers = true)]
    rate: Option<u32>,
    /// The seed of `random` and `noise`, whatever the script says [default: 0]
    #[arg(long, value_name = "N", value_parser = quantities::seed, allow_negative_numbers = true)]
    pub seed: Option<u64>,
    /// Give a `param` a value, such as thrust=40N (repeatable)
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = setting)]
    settings: Vec<ParamSetting>,

    /// Instructions in one step [default: 500e6]
    #[arg(long, value_name = "N", value_parser = quantities::large_count, help_heading = "Limits")]
    max_instructions: Option<u64>,
    /// Script memory [default: 1GiB]
    #[arg(long, value_name = "SIZE", value_parser = quantities::size, help_heading = "Limits")]
    max_memory: Option<usize>,
    /// Calls in progress in one task [default: 100000]
    #[arg(long, value_name = "N", value_parser = quantities::count, help_heading = "Limits")]
    max_call_depth: Option<usize>,
    #[command(flatten)]
    reading: ReadingLimits,
    /// Tasks at one time [default: 1000000]
    #[arg(long, value_name = "N", value_parser = quantities::count, help_heading = "Limits")]
    max_tasks: Option<usize>,
    /// Bodies and soft-body vertices at one time [default: 200000]
    #[arg(long, value_name = "N", value_parser = quantities::count, help_heading = "Limits")]
    max_bodies: Option<usize>,
}

/// The limits that hold even for a command that only reads.
#[derive(Args, Clone, Copy, Debug, Default)]
pub struct ReadingLimits {
    /// Nesting of source, and of data when printed or compared [default: 500]
    #[arg(long, value_name = "N", value_parser = quantities::nesting, help_heading = "Limits")]
    max_nesting: Option<usize>,
    /// Size of a source or data file [default: 64MiB]
    #[arg(long, value_name = "SIZE", value_parser = quantities::size, help_heading = "Limits")]
    max_file_size: Option<usize>,
}

impl From<ReadingLimits> for Setup {
    fn from(reading: ReadingLimits) -> Self {
        Self { reading, ..Self::default() }
    }
}

impl Setup {
    /// An empty scene that reads files and heeds Ctrl-C.
    pub fn runtime(&self) -> Result<MotionRuntime, Error> {
        let (mut runtime, limits) = (MotionRuntime::new(), self.limits());
        runtime.set_limits(limits);
        runtime.set_loader(move |path| read_for_script(path, limits));
        runtime.follow_links(read_link);
        runtime.set_standalone();
        runtime.set_interrupt(Some(interrupt::flag()));
        self.rate.map_or(Ok(()), |rate| runtime.set_rate(rate))?;
        self.seed.into_iter().for_each(|seed| runtime.set_seed(seed));
        self.settings.iter().try_for_each(|setting| runtime.preset(setting))?;
        Ok(runtime)
    }

    pub fn changes_scene(&self) -> bool {
        self.rate.is_some() || self.seed.is_some() || !self.settings.is_empty()
    }

    pub fn limits(&self) -> Limits {
        self.limits_over(Limits::default())
    }

    /// The limits that have been given as flags, and for the others those of `default`.
    pub fn limits_over(&self, default: Limits) -> Limits {
        Limits {
            instructions: self.max_instructions.unwrap_or(default.instructions),
            memory: self.max_memory.unwrap_or(default.memory),
            call_depth: self.max_call_depth.unwrap_or(default.call_depth),
            nesting: self.reading.max_nesting.unwrap_or(default.nesting),
            file_size: self.reading.max_file_size.unwrap_or(default.file_size),
            tasks: self.max_tasks.unwrap_or(default.tasks),
            bodies: self.max_bodies.unwrap_or(default.bodies),
        }
    }

    /// Checks the names and units of `--set`, once the scripts have been compiled.
    pub fn check_params(&self, runtime: &MotionRuntime) -> Result<(), Error> {
        self.check_params_among(&runtime.globals())
    }

    pub fn check_params_among(&self, globals: &[Global]) -> Result<(), Error> {
        self.settings.iter().try_for_each(|setting| setting.check(globals))
    }

    /// The name and text of a file, of standard input for `-`, or else of a built-in example. For a model's
    /// file, they are those of a script that shows it.
    pub fn read_source(&self, runtime: &mut MotionRuntime, path: &Path) -> Result<(String, String), Error> {
        if let Some(example) = examples::standing_in_for(path) {
            EXAMPLE_IS_KNOWN.store(true, Ordering::Relaxed);
            return Ok((example.file_name(), example.text().to_owned()));
        }
        if let Some(name) = path.to_str().filter(|_| is_model(path)) {
            // A mistyped name is no script's error.
            read_for_script(name, self.limits()).map_err(|error| unreadable(name, &error))?;
            // The script lies beside the model, so that its text, which a take holds, has no folder in it.
            let (source, file) = (format!("{name} (generated)"), path.file_name().unwrap_or_default());
            let text = runtime.script_for_model(&source, &file.to_string_lossy());
            return Ok((source, text.unwrap_or_default()));
        }
        let (name, bytes) = self.read_bytes(runtime, path, unreadable)?;
        let text = runtime.decode(&name, &bytes)?;
        Ok((name, text))
    }

    /// The name and bytes of a file, or of standard input for `-`.
    pub fn read_bytes(
        &self,
        runtime: &mut MotionRuntime,
        path: &Path,
        unreadable: fn(&str, &io::Error) -> Error,
    ) -> Result<(String, Vec<u8>), Error> {
        let limits = self.limits();
        let (name, bytes) = if is_standard_stream(path) {
            ("<stdin>".to_owned(), interrupt::while_blocked(|| read_bounded(io::stdin().lock(), limits)))
        } else {
            // A named pipe can keep its reader waiting for good.
            let read = || read_file(path, limits);
            (
                path.to_string_lossy().into_owned(),
                if path.is_file() { read() } else { interrupt::while_blocked(read) },
            )
        };
        let bytes = bytes.map_err(|error| unreadable(&name, &error))?;
        if bytes.len() > limits.file_size {
            return Err(too_large(runtime, &name, &bytes));
        }
        Ok((name, bytes))
    }
}

fn setting(text: &str) -> Result<ParamSetting, String> {
    let parts = text.split_once('=').filter(|(name, _)| !name.trim().is_empty());
    let (name, value) = parts.ok_or("this takes NAME=VALUE, such as `thrust=40N`")?;
    ParamSetting::read(name, value)
}

/// Whether a path is named as a URDF or MJCF file is.
pub fn is_model(path: &Path) -> bool {
    path.to_str().is_some_and(is_model_path)
}

pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Whether the user has asked for a built-in example, or been told that one's data is read.
static EXAMPLE_IS_KNOWN: AtomicBool = AtomicBool::new(false);

/// A file that a script asks for, or failing that a built-in example's data of that name.
pub fn read_for_script(path: &str, limits: Limits) -> io::Result<Vec<u8>> {
    match (read_file(Path::new(path), limits), Example::file(path)) {
        (Err(error), Some(bytes)) if error.kind() == io::ErrorKind::NotFound => {
            if !EXAMPLE_IS_KNOWN.swap(true, Ordering::Relaxed) {
                let note = format!("there is no `{path}` here, so the built-in one is read");
                let _ = writeln!(io::stderr(), "note: {note}; `jounce examples {path}` prints it");
            }
            Ok(bytes.into())
        }
        (read, _) => read,
    }
}

/// Windows takes `..` as text, before it follows any link.
pub fn read_link(path: &str) -> Option<String> {
    if cfg!(windows) { None } else { fs::read_link(path).ok()?.into_os_string().into_string().ok() }
}

/// The file that the source named `from` means by `written`.
pub fn resolve(from: &str, written: &str) -> String {
    path_through_links(from, written, read_link)
}

fn read_file(path: &Path, limits: Limits) -> io::Result<Vec<u8>> {
    read_bounded(File::open(path)?, limits)
}

/// Reads one byte more than the limit at most: enough to tell that a file passes it, even an infinite one.
fn read_bounded(reader: impl Read, limits: Limits) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take((limits.file_size as u64).saturating_add(1)).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Points at the start of the file.
fn too_large(runtime: &mut MotionRuntime, name: &str, bytes: &[u8]) -> Error {
    let source = runtime.new_source(name, &String::from_utf8_lossy(&bytes[..bytes.len().min(1024)]));
    let start = Span { source: source.id, start: 0, end: 0 };
    let diagnostics = vec![runtime.limits().passed(Limit::FileSize).into_diagnostic(start)];
    Error::from_problems(runtime.problems_in(&source, diagnostics))
}

pub fn unreadable(name: &str, error: &io::Error) -> Error {
    let hint = match error.kind() {
        io::ErrorKind::NotFound if Path::new(&format!("{name}.jnc")).is_file() => {
            format!("did you mean `{name}.jnc`?")
        }
        io::ErrorKind::NotFound => Example::hint(name),
        io::ErrorKind::IsADirectory => "name a `.jnc` file in it".into(),
        _ => "check the path and its permissions".into(),
    };
    Error::new(cannot_read(name, error), hint)
}

pub fn cannot_read(name: &str, error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => format!("cannot read `{name}`: there is no such file"),
        io::ErrorKind::IsADirectory => format!("cannot read `{name}`: it is a folder"),
        _ => format!("cannot read `{name}`: {error}"),
    }
}

/// The paths in order, with each folder replaced by the `.jnc` files under it, by name.
///
/// Hidden files and folders are left out, and so are links to folders, which could form a loop.
pub fn find_scripts(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    let mut scripts = Vec::new();
    for path in paths {
        if is_standard_stream(path)
            || (is_model(path) || examples::standing_in_for(path).is_some()) && !path.is_dir()
        {
            scripts.push(path.clone());
            continue;
        }
        match fs::metadata(path).map_err(|error| unreadable(&path.to_string_lossy(), &error))?.is_dir() {
            true => scripts.extend(scripts_under(path)?),
            false => scripts.push(path.clone()),
        }
    }
    Ok(scripts)
}

fn scripts_under(root: &Path) -> Result<Vec<PathBuf>, Error> {
    let (mut folders, mut scripts) = (vec![root.to_owned()], Vec::new());
    while let Some(folder) = folders.pop() {
        let failed = |error| unreadable(&folder.to_string_lossy(), &error);
        for entry in fs::read_dir(&folder).map_err(failed)? {
            let entry = entry.map_err(failed)?;
            let path = entry.path();
            if entry.file_name().as_encoded_bytes().starts_with(b".") {
                continue;
            }
            if entry.file_type().map_err(failed)?.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|extension| extension == "jnc") {
                scripts.push(path.strip_prefix(".").map_or_else(|_| path.clone(), Path::to_owned));
            }
        }
    }
    scripts.sort();
    Ok(scripts)
}
