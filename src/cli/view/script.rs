//! The files and flags from which a viewed scene is built, as often as need be.

use std::collections::BTreeMap;

use super::Options;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::input_file::InputFile;
use crate::cli::run::{ReadFiles, column_of, is_take};
use crate::cli::setup::{HISTORY, is_standard_stream};
use crate::cli::watch::FileWatcher;
use crate::runtime::{Error, MotionRuntime, Value};

/// Each a name and a text.
pub type SourceTexts = Vec<(String, String)>;
/// Values of parameters, by name.
pub type ParamValues = BTreeMap<String, Value>;

pub struct SceneFiles<'a> {
    options: &'a Options,
    read: ReadFiles,
    watcher: FileWatcher,
}

impl<'a> SceneFiles<'a> {
    /// Refuses what no edit of a file could fix.
    pub fn new(options: &'a Options) -> Outcome<Self> {
        let (mut watcher, read, mut scratch) =
            (FileWatcher::new(), ReadFiles::default(), options.setup.runtime()?);
        for path in options.files.iter().chain(&options.inputs) {
            if is_standard_stream(path) {
                return Err(Failure::usage("the viewer cannot watch standard input", "name a file"));
            } else if read.contains(path) {
                return Err(Failure::given_twice(path));
            }
            read.add(path);
            watcher.add(path);
        }
        for path in &options.files {
            match options.setup.read_source(&mut scratch, path) {
                Ok((name, text)) if is_take(&name, &text) => {
                    let hint = format!("to see it, use `jounce run {name} --html take.html`");
                    return Err(Failure::usage(format!("`{name}` is a take, not a script"), hint));
                }
                Err(error) if !path.is_file() => return Err(error.into()),
                _ => {}
            }
        }
        Ok(Self { options, read, watcher })
    }

    /// Whether any file that the scene has asked for has been saved since this last said so.
    pub fn is_saved(&mut self) -> bool {
        for path in self.read.take_asked_for() {
            self.watcher.add(&path);
        }
        !self.watcher.saved().is_empty()
    }

    pub fn read(&self) -> Result<SourceTexts, Error> {
        let mut scratch = self.blank()?;
        self.options.files.iter().map(|path| self.options.setup.read_source(&mut scratch, path)).collect()
    }

    pub fn blank(&self) -> Result<MotionRuntime, Error> {
        let mut runtime = self.options.setup.runtime()?;
        runtime.override_length(self.options.length);
        self.read.watch(&mut runtime);
        Ok(runtime)
    }

    /// The scene at time 0, with its first report pending.
    pub fn build(&self, sources: &SourceTexts, params: &ParamValues) -> Result<MotionRuntime, Error> {
        let (Options { setup, inputs, records, .. }, mut runtime) = (self.options, self.blank()?);
        if let Some(path) = inputs {
            InputFile::play(path, setup, &mut runtime)?;
        }
        params.iter().try_for_each(|(name, value)| runtime.set_param(name, value.clone()))?;
        reload(&mut runtime, sources)?;
        setup.check_params(&runtime)?;
        for (name, expr) in records.iter().map(|text| column_of(text)) {
            runtime.observe("--record", name, expr)?;
        }
        runtime.keep_history(HISTORY);
        Ok(runtime)
    }
}

pub fn reload(runtime: &mut MotionRuntime, sources: &SourceTexts) -> Result<(), Error> {
    runtime.reload(&sources.iter().map(|(name, text)| (&**name, &**text)).collect::<Vec<_>>()).map(drop)
}

pub fn values(runtime: &MotionRuntime) -> ParamValues {
    runtime.parameters().filter_map(|param| Some((param.name().to_owned(), param.simple_value()?))).collect()
}
