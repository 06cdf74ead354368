//! `:view`: the session's scene in a browser, where the prompt and the page both act on it.

use std::time::Duration;

use super::Outcome;
use super::clock::Playback;
use super::session::Session;
use crate::runtime::{Error, MotionRuntime};
use crate::viewer::{Director, Viewer, serve};

/// A session that has a viewer.
struct Viewed<'s, 'a>(&'s mut Session<'a>);

impl Session<'_> {
    /// Piped input opens no browser.
    pub fn view(&mut self) -> Outcome {
        let viewer = self.viewer.take().map_or_else(|| Viewer::start(0), Ok)?;
        let viewer = self.viewer.insert(viewer);
        self.console.line(viewer.url());
        if self.console.is_terminal()
            && let Err(error) = viewer.open_browser()
        {
            self.console.note(format!("cannot open a browser ({error}); open the URL yourself"));
        }
        Ok(())
    }

    /// Call after each step, seek or edit.
    pub fn film(&mut self) {
        if let Some(viewer) = &mut self.viewer {
            viewer.film(&self.runtime);
        }
    }

    pub fn serve_pages(&mut self) {
        if self.viewer.is_some() {
            serve(&mut Viewed(self), Duration::ZERO);
        }
    }
}

impl Director for Viewed<'_, '_> {
    fn parts(&mut self) -> (&mut Viewer, &mut MotionRuntime) {
        (self.0.viewer.as_mut().expect("a viewer is never taken away"), &mut self.0.runtime)
    }

    fn is_playing(&self) -> bool {
        self.0.is_playing()
    }

    fn set_playing(&mut self, is_playing: bool) {
        self.0.playback = is_playing.then(|| Playback::new(&self.0.runtime));
    }

    fn step_once(&mut self) {
        self.0.playback = None;
        self.0.run_steps(1);
    }

    fn restart(&mut self) -> Outcome {
        self.0.reset().map(|()| self.0.film())
    }

    fn evaluate_for_page(&mut self, text: &str) -> Result<String, Error> {
        self.0.console.transcript = Some(Default::default());
        let outcome = self.0.evaluate(text);
        let (lines, errors) = self.0.console.transcript.take().unwrap_or_default();
        outcome?;
        if errors.is_empty() { Ok(lines.join("\n")) } else { Err(Error::from_problems(errors)) }
    }

    fn notice_edit(&mut self) {
        let session = &mut *self.0;
        session.notice_dropped_future();
        session.show_pending();
        // A drag is no program of the user's, and is not to be announced with the next one.
        session.roster.number_new(&session.runtime);
        if let Some(playback) = &mut session.playback {
            playback.follow(&session.runtime);
        }
    }
}
