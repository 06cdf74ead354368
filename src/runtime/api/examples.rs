//! The example scenes, which are built into the library.

use crate::lang::diagnostic::nearest;
use crate::runtime::Error;

macro_rules! example {
    ($name:literal) => {
        Example {
            name: $name,
            text: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/", $name, ".jnc")),
        }
    };
}

/// As `build.rs` lists them.
const EXAMPLES: &[Example] = &include!(concat!(env!("OUT_DIR"), "/examples.rs"));

macro_rules! data {
    ($file:literal) => {
        ($file, include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/", $file)))
    };
}

/// The files that examples read, each with its contents.
const DATA: &[(&str, &[u8])] = &include!(concat!(env!("OUT_DIR"), "/example_data.rs"));

/// One of the scenes that `jounce examples` lists.
#[derive(Clone, Copy, Debug)]
pub struct Example {
    name: &'static str,
    text: &'static str,
}

impl Example {
    /// In the order of their names.
    pub fn all() -> impl ExactSizeIterator<Item = Self> {
        EXAMPLES.iter().copied()
    }

    /// The example with this name, which may end in `.jnc`.
    ///
    /// # Errors
    /// If there is none. The hint has the nearest name.
    pub fn named(name: &str) -> Result<Self, Error> {
        Self::find(name.strip_suffix(".jnc").unwrap_or(name))
            .ok_or_else(|| Error::new(format!("there is no example `{name}`"), Self::hint(name)))
    }

    /// The contents of a file that an example reads, for a [loader](crate::MotionRuntime::set_loader) to give.
    pub fn file(name: &str) -> Option<&'static [u8]> {
        DATA.iter().find(|(own, _)| *own == name).map(|(_, bytes)| *bytes)
    }

    /// The same [file](Self::file) as text, unless it is binary.
    pub fn data(file: &str) -> Option<&'static str> {
        str::from_utf8(Self::file(file)?).ok()
    }

    /// Such as `rocket`.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// The name under which the command loads it, such as `rocket.jnc`.
    pub fn file_name(self) -> String {
        format!("{}.jnc", self.name)
    }

    /// The script.
    pub fn text(self) -> &'static str {
        self.text
    }

    /// What it shows, in one line.
    pub fn summary(self) -> &'static str {
        let first_comment = self.text.lines().find(|line| line.starts_with(';')).unwrap_or_default();
        first_comment.trim_start_matches(';').trim()
    }

    pub(crate) fn find(name: &str) -> Option<Self> {
        Self::all().find(|example| example.name == name)
    }

    /// For a name that is neither a file's nor an example's.
    pub(crate) fn hint(name: &str) -> String {
        let stem = name.strip_suffix(".jnc").unwrap_or(name);
        match Self::find(stem).map(Self::name).or_else(|| nearest(stem, Self::all().map(Self::name))) {
            Some(near) => format!("did you mean the built-in example `{near}`?"),
            None => "`jounce examples` lists the built-in examples".into(),
        }
    }
}
