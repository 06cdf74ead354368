//! `jounce view`: a scene in a browser, following its files. When a file is saved or a slider moves, the scene is
//! built afresh, and the user's inputs are made again up to the time on show.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::failure::{CommandError, Outcome};
use super::input_file::InputFile;
use super::report::{self, scene_time};
use super::run::{ReadFiles, WatchedScripts, column_of};
use super::setup::{Setup, is_model, is_standard_stream};
use super::streams::note;
use super::{interrupt, quantities, streams};
use crate::runtime::{Error, MotionRuntime, Problem};
use crate::viewer::{
    HISTORY, ParamValues, SceneOwner, SceneSupplier, SourceTexts, ViewedScene, Viewer, serve, wall_time,
};

/// How often the clock catches up with real time while it plays.
const FRAME: Duration = Duration::from_millis(12);
/// How often a paused scene looks for a save, and for Ctrl-C.
const IDLE_POLL: Duration = Duration::from_millis(40);

#[derive(Args)]
pub struct Options {
    /// Scripts that make one scene: files, built-in examples, or a URDF or MJCF model
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Only print the URL, and open no browser
    #[arg(long)]
    no_open: bool,
    /// The port to listen on, at 127.0.0.1 [default: a free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// When to pause, in scene time, whatever the script says [default: never]
    #[arg(long = "for", value_name = "TIME", value_parser = quantities::length, allow_hyphen_values = true)]
    length: Option<f64>,
    /// Set input actions from a table: a column of times, and one for each input
    #[arg(long, value_name = "FILE.csv")]
    inputs: Option<PathBuf>,
    /// Add a plot: EXPR or NAME=EXPR, such as 'v=(speed "Ball")' (repeatable)
    #[arg(long = "record", value_name = "EXPR")]
    records: Vec<String>,
    #[command(flatten)]
    setup: Setup,
}

pub fn run(options: &Options) -> Outcome {
    let script = SceneFiles::new(options)?;
    let mut viewer = Viewer::listen(options.port.unwrap_or(0))?;
    viewer.watches_files = true;
    // A model's sliders move its joints from where they are.
    viewer.carries_on |= options.files.iter().all(|path| is_model(path));
    let blank = script.blank()?;
    let mut session = ViewedScene::new(script, blank, viewer, wall_time);
    match load(&mut session).map_err(CommandError::from) {
        Err(CommandError::Failed(error)) => show_load_error(&mut session, &error),
        outcome => outcome?,
    }
    let viewer = session.parts().0;
    streams::print(&format!("{}\n", viewer.url()));
    if !options.no_open
        && let Err(error) = open::that_detached(viewer.url())
    {
        note(&format!("cannot open a browser ({error}); open the URL yourself"));
    }
    note("watching for changes; Ctrl-C ends the viewer");
    while !interrupt::is_set() {
        let wait = if session.is_playing() { FRAME } else { IDLE_POLL };
        serve(&mut session, wait);
        follow_files(&mut session);
        session.keep_playing();
    }
    Err(CommandError::Interrupted)
}

fn follow_files(session: &mut ViewedScene<SceneFiles>) {
    if !session.supplier.scripts.saved().is_empty() {
        match load(session) {
            Ok(()) => note(&format!("reloaded at {}", scene_time(session.parts().1.time()))),
            Err(error) => show_load_error(session, &error),
        }
    }
}

/// Takes up the files as they are now.
fn load(session: &mut ViewedScene<SceneFiles>) -> Result<(), Error> {
    let files = &session.supplier;
    session.load(files.scripts.read(&mut files.blank()?)?)
}

fn show_load_error(session: &mut ViewedScene<SceneFiles>, error: &Error) {
    session.show_load_error(error);
    note(match session.has_loaded() {
        true => "the scene carries on as it was",
        false => "the scene will start once this is corrected",
    });
}

/// The files and flags from which the scene is built, as often as need be.
struct SceneFiles<'a> {
    options: &'a Options,
    scripts: WatchedScripts<'a>,
}

impl<'a> SceneFiles<'a> {
    /// Refuses what no edit of a file could fix.
    fn new(options: &'a Options) -> Outcome<Self> {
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

    fn blank(&self) -> Result<MotionRuntime, Error> {
        let mut runtime = self.options.setup.runtime()?;
        runtime.override_length(self.options.length);
        self.scripts.files.watch(&mut runtime);
        Ok(runtime)
    }
}

impl SceneSupplier for SceneFiles<'_> {
    fn build(&self, sources: &SourceTexts, params: &ParamValues) -> Result<MotionRuntime, Error> {
        let (Options { setup, inputs, records, .. }, mut runtime) = (self.options, self.blank()?);
        InputFile::play(inputs.as_deref(), setup, &mut runtime)?;
        params.iter().try_for_each(|(name, value)| runtime.set_param(name, value.clone()))?;
        runtime.reload(sources)?;
        setup.check_params(&runtime)?;
        for (name, expr) in records.iter().map(|text| column_of(text)) {
            runtime.observe("--record", name, expr)?;
        }
        runtime.keep_history(HISTORY);
        Ok(runtime)
    }

    fn longest_replay(&self) -> f64 {
        f64::INFINITY
    }

    fn is_interrupted(&self) -> bool {
        interrupt::is_set()
    }

    fn log(&self, problems: &[Problem]) {
        report::show(problems);
    }
}
