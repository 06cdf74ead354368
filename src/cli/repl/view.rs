//! `:view`: the session's scene in a browser, where the prompt and the page both act on it.

use std::time::Duration;

use super::Outcome;
use super::clock::Playback;
use super::session::Repl;
use crate::runtime::{EditQueue, Error, MotionRuntime, Value};
use crate::viewer::{HISTORY, Replay, SceneOwner, Viewer, serve};

impl Repl<'_> {
    /// Piped input opens no browser.
    pub fn view(&mut self) -> Outcome {
        let viewer = self.viewer.take().map_or_else(|| Viewer::listen(0), Ok)?;
        let viewer = self.viewer.insert(viewer);
        self.console.line(viewer.url());
        if self.console.is_terminal
            && let Err(error) = open::that_detached(viewer.url())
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
            serve(self, Duration::ZERO);
        }
    }

    /// Makes the whole session's run again, with parameters set from its start. If that fails, nothing has changed.
    fn replay(&mut self, settings: &[(String, Value)], leaves_ghost: bool) -> Outcome {
        let mut runtime = self.setup.runtime()?;
        let edits = EditQueue::of_session(&self.runtime, &runtime)
            .without_params(|name| settings.iter().any(|(own, _)| own == name));
        settings.iter().try_for_each(|(name, value)| runtime.set_param(name, value.clone()))?;
        runtime.keep_history(HISTORY);
        let mut replay = Replay::new(runtime, edits)?;
        replay.run_to(self.runtime.time(), |_| !self.is_interrupted());
        if self.is_interrupted() {
            crate::cli::interrupt::clear();
            return Err(Error::new("the replay was interrupted", "the scene is as it was before"));
        }
        self.parts().0.show_replay(&mut replay, leaves_ghost);

        let former = std::mem::replace(&mut self.runtime, replay.runtime);
        self.build_log.follow(&former, &self.runtime);
        self.follow_future();
        self.numbering.number_new(&self.runtime);
        self.set_playing(self.is_playing());
        Ok(())
    }
}

impl SceneOwner for Repl<'_> {
    fn parts(&mut self) -> (&mut Viewer, &mut MotionRuntime) {
        (self.viewer.as_mut().expect("pages are served only when there is a viewer"), &mut self.runtime)
    }

    fn is_playing(&self) -> bool {
        self.playback.is_some()
    }

    fn set_playing(&mut self, is_playing: bool) {
        self.playback = is_playing.then(|| Playback::new(&self.runtime));
        if is_playing {
            self.prompt.resume();
        }
    }

    fn step_once(&mut self) {
        self.playback = None;
        self.run_steps(1);
    }

    fn restart(&mut self) -> Outcome {
        let (viewer, runtime) = self.parts();
        let settings = viewer.settings_on_show(runtime);
        self.reset()?;
        self.replay(&settings, false).inspect_err(|_| self.film())
    }

    fn replay_with(&mut self, name: &str, value: Value, leaves_ghost: bool) -> Outcome {
        self.runtime.clone().set_param(name, value.clone())?;
        self.notice_dropped_future();
        self.replay(&[(name.to_owned(), value)], leaves_ghost)
    }

    fn evaluate_for_page(&mut self, text: &str) -> Result<String, Error> {
        self.console.transcript = Some(Default::default());
        let outcome = self.evaluate(text);
        let (lines, errors) = self.console.transcript.take().unwrap_or_default();
        outcome?;
        if errors.is_empty() { Ok(lines.join("\n")) } else { Err(Error::from_problems(errors)) }
    }

    fn notice_edit(&mut self) {
        self.notice_dropped_future();
        self.show_pending();
        // A drag is no program of the user's, and is not to be announced with the next one.
        self.numbering.number_new(&self.runtime);
        if let Some(playback) = &mut self.playback {
            playback.follow(&self.runtime);
        }
    }
}
