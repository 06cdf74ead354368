//! The files and flags from which a viewed scene is built, as often as need be.

use std::collections::BTreeMap;

use super::Options;
use crate::cli::failure::{CommandError, Outcome};
use crate::cli::input_file::InputFile;
use crate::cli::run::{ReadFiles, WatchedScripts, column_of};
use crate::cli::setup::{HISTORY, is_standard_stream};
use crate::runtime::{Error, MotionRuntime, Value};

/// Each a name and a text.
pub type SourceTexts = Vec<(String, String)>;
/// Values of parameters, by name.
pub type ParamValues = BTreeMap<String, Value>;

pub struct SceneFiles<'a> {
    options: &'a Options,
    pub scripts: WatchedScripts<'a>,
}

impl<'a> SceneFiles<'a> {
    /// Refuses what no edit of a file could fix.
    pub fn new(options: &'a Options) -> Outcome<Self> {
        let seen = ReadFiles::default();
        for path in options.files.iter().chain(&options.inputs) {
            if is_standard_stream(path) {
                return Err(CommandError::usage("the viewer cannot watch standard input", "name a file"));
            } else if seen.contains(path) {
                return Err(CommandError::given_twice(path));
            }
            seen.add(path);
        }
        let mut scripts = WatchedScripts::new(&options.files, &options.setup, seen);
        options.inputs.iter().for_each(|path| scripts.add(path));
        if let Some(name) = scripts.find_take(&mut options.setup.runtime()?)? {
            let hint = format!("to see it, use `jounce run {name} --html take.html`");
            return Err(CommandError::usage(format!("`{name}` is a take, not a script"), hint));
        }
        Ok(Self { options, scripts })
    }

    pub fn blank(&self) -> Result<MotionRuntime, Error> {
        let mut runtime = self.options.setup.runtime()?;
        runtime.override_length(self.options.length);
        self.scripts.files.watch(&mut runtime);
        Ok(runtime)
    }

    /// The scene at time 0, with its first report pending.
    pub fn build(&self, sources: &SourceTexts, params: &ParamValues) -> Result<MotionRuntime, Error> {
        let (Options { setup, inputs, records, .. }, mut runtime) = (self.options, self.blank()?);
        if let Some(path) = inputs {
            InputFile::play(path, setup, &mut runtime)?;
        }
        params.iter().try_for_each(|(name, value)| runtime.set_param(name, value.clone()))?;
        runtime.reload(sources)?;
        setup.check_params(&runtime)?;
        for (name, expr) in records.iter().map(|text| column_of(text)) {
            runtime.observe("--record", name, expr)?;
        }
        runtime.keep_history(HISTORY);
        Ok(runtime)
    }
}

pub fn values(runtime: &MotionRuntime) -> ParamValues {
    runtime.parameters().filter_map(|param| Some((param.name().to_owned(), param.simple_value()?))).collect()
}
