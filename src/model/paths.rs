//! Finds the files that a model names. A name is only ever a path for the host's loader.

use super::Files;
use super::description::FilePath;
use super::problem::{Result, Topic, quoted};
use super::xml::Attribute;

/// How many folders above a model are searched for a package.
const MAX_LEVELS: usize = 10;

pub const NO_TEXTURE: Topic = Topic(
    "these textures cannot be found, so their shapes are plain",
    "correct each path, or remove the texture",
);

pub struct Finder<'a> {
    /// The path of the model's main file.
    model: &'a str,
    pub files: &'a mut dyn Files,
}

impl<'a> Finder<'a> {
    pub fn new(model: &'a str, files: &'a mut dyn Files) -> Self {
        Self { model, files }
    }

    /// The same finder, for a shorter time.
    pub fn reborrow(&mut self) -> Finder<'_> {
        Finder::new(self.model, self.files)
    }

    /// Finds the file that an attribute names, in `folder` beside the main file or beside the file that names it.
    pub fn find(&mut self, attribute: &Attribute, folder: &str) -> Result<FilePath> {
        self.find_as(attribute, attribute.name()?.trim(), folder)
    }

    pub fn find_as(&mut self, attribute: &Attribute, written: &str, folder: &str) -> Result<FilePath> {
        let place = &attribute.place;
        if written.contains("$(") || written.contains("${") {
            return Err(attribute.must_be("a path"));
        }
        let path = written.strip_prefix("file://").map_or(written, without_slash_before_drive);
        let is_absolute = path.starts_with(['/', '\\']) || path.get(1..2) == Some(":");
        let joined = if is_absolute || folder.is_empty() { path.into() } else { format!("{folder}/{path}") };
        let (found, hint) = if let Some(rest) = written.strip_prefix("package://") {
            let (package, inside) = rest.trim_start_matches('/').split_once('/').unwrap_or((rest, ""));
            let hint = format!("say where its package is, with `:packages {{{package:?} \"folder\"}}`");
            (self.in_package(package, inside), hint)
        } else if joined.contains("://") || matches!(joined.as_bytes(), [b'/' | b'\\', b'/' | b'\\', ..]) {
            // On Windows, a path that starts with two separators names another machine.
            let message =
                format!("{} is not a local file, and a model never reaches the network", quoted(&joined));
            return Err(place.problem(message, "write a path, `file://` or `package://`"));
        } else {
            let (model, own) = (self.model, &place.source.path);
            let found = self.existing(model, &joined).or_else(|| self.existing(own, path));
            (found, format!("it was looked for at {}", quoted(&self.files.resolve(model, &joined))))
        };
        match found {
            Some(path) => Ok(FilePath { path, place: place.clone() }),
            None => Err(place.problem(format!("cannot find {}", quoted(written)), &hint)),
        }
    }

    fn existing(&mut self, from: &str, written: &str) -> Option<String> {
        let path = self.files.resolve(from, written);
        self.files.exists(&path).then_some(path)
    }

    /// A package is a folder of that name in one of the folders above the model. Failing that, it is one of those
    /// folders itself, since a download is often unpacked under another name.
    fn in_package(&mut self, package: &str, inside: &str) -> Option<String> {
        if let Some(path) = self.files.in_package(package, inside) {
            return self.files.exists(&path).then_some(path);
        }
        let model = self.model;
        [&format!("{package}/{inside}"), inside].into_iter().find_map(|tail| {
            (0..=MAX_LEVELS)
                .find_map(|level| self.existing(model, &format!("./{}{tail}", "../".repeat(level))))
        })
    }
}

/// `file:///C:/robot` names `C:/robot`.
fn without_slash_before_drive(path: &str) -> &str {
    path.strip_prefix('/').filter(|rest| rest.get(1..2) == Some(":")).unwrap_or(path)
}
