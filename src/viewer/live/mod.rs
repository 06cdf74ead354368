//! A live scene's open pages: what they are shown, and what they ask for.
//!
//! A [`Viewer`] keeps a film of the run so far, and sends each tab what it lacks. It owns neither the scene nor its
//! clock. Those belong to its [`SceneOwner`], which is a `ViewedScene` or the REPL.

mod clients;
mod frame_buffer;
mod live_scene;
mod output;
mod protocol;
mod real_time;
mod requests;
mod session;
mod supplier;
mod user_input;

use std::sync::mpsc::Receiver;

pub use clients::{Arrival, PageMessage, Tab, TabQueue};
pub use frame_buffer::Replay;
pub use live_scene::LiveScene;
pub use requests::{SceneOwner, serve};
#[cfg(feature = "cli")]
pub use {
    real_time::{RealTimeClock, wall_time},
    session::ViewedScene,
    supplier::{HISTORY, ParamValues, SceneSupplier, SourceTexts},
};

use super::problems::{MAX_PROBLEMS, ProblemView};
use crate::runtime::{MotionRuntime, Problem, Report, Value};
use clients::Clients;
use frame_buffer::FrameBuffer;
use output::PrintLog;
use protocol::Notice;
use user_input::UserInput;

/// The session between a scene and its pages.
pub struct Viewer {
    /// Whether a save or a slider changes the scene in place, instead of replaying it.
    pub carries_on: bool,
    /// Whether saving a script reloads it.
    pub watches_files: bool,
    /// The slider whose move has made this run. Its further moves keep the same ghost.
    slider: Option<String>,
    /// How often the clock has stopped with no page asking. A `Play` that was sent before the latest stop is ignored.
    stops: u64,
    was_playing: bool,
    #[cfg(feature = "server")]
    url: String,
    arrivals: Receiver<Arrival>,
    clients: Clients,
    buffer: FrameBuffer,
    /// The run before the latest change, which the page draws faintly for comparison.
    ghost: Option<FrameBuffer>,
    user_input: UserInput,
    /// The step on show, as a page last told it since the scene last moved.
    shown: Option<u64>,
    /// A copy of the scene that goes back in time to answer `why`.
    past_copy: Option<MotionRuntime>,
    /// Why the latest save did not load.
    load_errors: Vec<ProblemView>,
    /// Those of the run, each with its step.
    run_problems: Vec<(u64, ProblemView)>,
    output: PrintLog,
    /// What tabs were last told of the clock, the controls and the problems.
    last_sent: [Option<PageMessage>; 3],
    has_new_problems: bool,
}

impl Viewer {
    /// Starts to listen, with an empty film. With port 0 the system picks one.
    #[cfg(feature = "server")]
    pub fn listen(port: u16) -> Result<Self, crate::runtime::Error> {
        super::server::start(port).map(|(url, arrivals)| Self { url, ..Self::new(arrivals) })
    }

    /// A session with an empty film.
    pub fn new(arrivals: Receiver<Arrival>) -> Self {
        Self {
            carries_on: false,
            watches_files: false,
            slider: None,
            stops: 0,
            was_playing: false,
            #[cfg(feature = "server")]
            url: String::new(),
            arrivals,
            clients: Clients::default(),
            buffer: FrameBuffer::default(),
            ghost: None,
            user_input: UserInput::default(),
            shown: None,
            past_copy: None,
            load_errors: Vec::new(),
            run_problems: Vec::new(),
            output: PrintLog::default(),
            last_sent: Default::default(),
            has_new_problems: true,
        }
    }

    /// Where the page is.
    #[cfg(feature = "server")]
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The step that the user is looking at.
    pub fn moment(&self) -> u64 {
        let last = self.buffer.last().unwrap_or(0);
        self.shown.map_or(last, |shown| shown.min(last))
    }

    /// The values that parameters had been given by the step on show, in order.
    pub fn settings_on_show(&self, runtime: &MotionRuntime) -> Vec<(String, Value)> {
        runtime.params_set_by(self.moment())
    }

    /// Ends the film with the scene as it is now. Call after each step, seek or edit.
    pub fn film(&mut self, runtime: &MotionRuntime) {
        let step = runtime.step_count();
        if self.buffer.last() != Some(step) {
            self.shown = None;
        }
        if self.buffer.last().is_some_and(|last| step <= last) {
            self.forget_after(step);
        }
        if self.buffer.can_reach(runtime) {
            self.buffer.reach(runtime);
            self.send_unsent();
        } else {
            let mut buffer = FrameBuffer::default();
            buffer.reach(runtime);
            self.show(buffer, false, None);
        }
    }

    /// Shows a replay at the step that is on show, or else at its end. The run that it replaces may stay, as its
    /// ghost.
    pub fn show_replay(&mut self, replay: &mut Replay, leaves_ghost: bool) {
        let is_same_rate = self.buffer.can_reach(&replay.runtime);
        self.show(std::mem::take(&mut replay.buffer), leaves_ghost, self.shown.filter(|_| is_same_rate));
        replay.reports.iter().for_each(|(step, report)| self.report(*step, report));
    }

    fn show(&mut self, buffer: FrameBuffer, leaves_ghost: bool, step: Option<u64>) {
        self.send_frames();
        let former = std::mem::replace(&mut self.buffer, buffer);
        // A run with no step has nothing to compare.
        let leaves_ghost = leaves_ghost && former.last() > Some(0);
        if leaves_ghost {
            self.ghost = Some(former);
        }
        (self.shown, self.slider, self.past_copy) = (step, None, None);
        (self.output, self.has_new_problems) = (PrintLog::default(), true);
        self.run_problems.clear();
        let show = Notice::Show { step: self.moment(), leaves_ghost };
        self.buffer.flush();
        self.buffer.whole().chain([show.message()]).for_each(|message| self.clients.tell(&message));
    }

    /// Shows what scripts have printed, and the problems that they have met.
    pub fn report(&mut self, step: u64, report: &Report) {
        self.output.print(step, report.output());
        report.errors().iter().chain(report.warnings()).for_each(|problem| self.add_problem(step, problem));
    }

    /// Shows a remark of the scene's owner among what scripts have printed.
    pub fn note(&mut self, step: u64, text: &str) {
        self.output.print(step, &format!("; {text}\n"));
    }

    /// Shows a problem that the run met at a step.
    pub fn add_problem(&mut self, step: u64, problem: &Problem) {
        if self.run_problems.len() < MAX_PROBLEMS {
            let view = ProblemView::new(problem);
            if self.run_problems.iter().all(|(_, known)| *known != view) {
                self.run_problems.push((step, view));
                self.has_new_problems = true;
            }
        }
    }

    /// Shows why a text did not load, until the next call.
    pub fn set_load_errors(&mut self, problems: &[Problem]) {
        self.load_errors = problems.iter().take(MAX_PROBLEMS).map(ProblemView::with_text).collect();
        self.has_new_problems = true;
    }

    /// Call when the sources have changed, and the run's problems may no longer stand.
    pub fn clear_problems(&mut self) {
        self.run_problems.clear();
        self.set_load_errors(&[]);
    }

    /// Has the scene hold what the user holds now, and nothing that was held in a run that it repeats.
    pub fn take_over(&self, runtime: &mut MotionRuntime) {
        self.user_input.take_over(runtime);
    }

    fn forget_after(&mut self, step: u64) {
        self.has_new_problems |= self.run_problems.extract_if(.., |(met, _)| *met > step).count() > 0;
        self.output.forget_after(step);
        (self.past_copy, self.slider) = (None, None);
    }

    fn send_frames(&mut self) {
        self.buffer.flush();
        self.send_unsent();
    }

    fn send_unsent(&mut self) {
        self.buffer.take_unsent().iter().for_each(|message| self.clients.tell(message));
    }

    /// Tells the tabs whatever has changed.
    fn publish(&mut self, runtime: &MotionRuntime, playing: bool) {
        self.stops += u64::from(std::mem::replace(&mut self.was_playing, playing) && !playing);
        self.send_frames();
        let problems = self.load_errors.iter().chain(self.run_problems.iter().map(|(_, view)| view));
        let notices = [
            Some(Notice::State {
                playing,
                stops: self.stops,
                carry_on: self.carries_on,
                watches_files: self.watches_files,
            }),
            Some(Notice::controls(runtime)),
            std::mem::take(&mut self.has_new_problems)
                .then(|| Notice::Problems { problems: problems.collect() }),
        ];
        for (notice, last_sent) in notices.iter().zip(&mut self.last_sent) {
            let message = notice.as_ref().map(Notice::message);
            if let Some(message) = message.filter(|message| last_sent.as_ref() != Some(message)) {
                self.clients.tell(last_sent.insert(message));
            }
        }
        self.output.take_unsent().iter().for_each(|message| self.clients.tell(message));
    }

    /// Gives a new tab all that the others have. Call straight after `publish`.
    fn welcome(&mut self, tab: Tab) {
        let ghost = self.ghost.iter().flat_map(|ghost| ghost.whole().chain([Notice::Ghost.message()]));
        let film =
            self.buffer.whole().chain([Notice::Show { step: self.moment(), leaves_ghost: false }.message()]);
        let output = self.output.whole();
        self.clients
            .admit(tab, ghost.chain(film).chain(self.last_sent.iter().flatten().cloned()).chain(output));
    }
}
