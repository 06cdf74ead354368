//! `jounce view`: a scene in a browser, following its files. When a file is saved or a slider moves, the scene is
//! built afresh, and the user's inputs are made again up to the time on show.

mod entries;
mod script;
mod session;

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::failure::{CommandError, Outcome};
use super::setup::Setup;
use super::streams::note;
use super::{interrupt, quantities, streams};
use crate::viewer::{SceneOwner, Viewer, serve};
use script::SceneFiles;
use session::ViewedScene;

/// How often the clock catches up with real time while it plays.
const FRAME: Duration = Duration::from_millis(12);
/// How often a paused scene looks for a save, and for Ctrl-C.
const IDLE_POLL: Duration = Duration::from_millis(40);

#[derive(Args)]
pub struct Options {
    /// Scripts that make one scene: files, or built-in examples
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
    let mut session = ViewedScene::new(script, viewer)?;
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
        session.follow_files();
        session.keep_playing();
    }
    Err(CommandError::Interrupted)
}
