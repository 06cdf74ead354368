//! A live scene's open pages: what they are shown, and what they ask for.
//!
//! A [`Viewer`] keeps a film of the run so far, and sends each tab what it lacks. It owns neither the scene nor its
//! clock. Those belong to its [`Director`], which is `jounce view` or the REPL.

mod clients;
mod frame_buffer;
mod output;
mod protocol;
mod replay;
mod requests;
mod settings;
mod user_input;
mod why;

use std::sync::mpsc::Receiver;

#[cfg(feature = "server")]
pub use clients::Outbox;
pub use clients::{Arrival, Message, Tab};
pub use replay::Replay;
pub use requests::{Director, serve};

use super::problems::{MAX_PROBLEMS, ProblemView};
use crate::runtime::{MotionRuntime, Problem, Report, Value};
use clients::Clients;
use frame_buffer::FrameBuffer;
use output::Output;
use protocol::Notice;
use user_input::UserInput;

/// The session between a scene and its pages.
pub struct Viewer {
    /// Whether a save or a slider changes the scene in place, instead of replaying it.
    pub carries_on: bool,
    /// Whether saving a script reloads it.
    pub watches_files: bool,
    /// The slider that has made this run, whose further moves keep the same ghost.
    slider: Option<String>,
    /// How often the clock has stopped with no page asking. A page's own pause may cross such a stop on the way.
    stops: u64,
    was_playing: bool,
    url: String,
    arrivals: Receiver<Arrival>,
    clients: Clients,
    reel: FrameBuffer,
    ghost: Option<FrameBuffer>,
    user_input: UserInput,
    /// The step on show, as a page last told it since the scene last moved.
    shown: Option<u64>,
    /// A copy of the scene that goes back in time to answer `why`.
    lookout: Option<MotionRuntime>,
    /// Why the latest save did not load.
    refusal: Vec<ProblemView>,
    /// Those of the run, each with its step.
    troubles: Vec<(u64, ProblemView)>,
    output: Output,
    /// What tabs were last told of the clock, the controls and the problems.
    told: [Option<Message>; 3],
    has_new_problems: bool,
}

impl Viewer {
    /// Starts to listen, with an empty film. With port 0 the system picks one.
    #[cfg(feature = "server")]
    pub fn listen(port: u16) -> Result<Self, crate::runtime::Error> {
        let server = super::server::Server::start(port, super::page::live_page)?;
        Ok(Self::new(server.url, server.arrivals))
    }

    /// A session with an empty film, for the page at `url`.
    pub fn new(url: String, arrivals: Receiver<Arrival>) -> Self {
        Self {
            carries_on: false,
            watches_files: false,
            slider: None,
            stops: 0,
            was_playing: false,
            url,
            arrivals,
            clients: Clients::default(),
            reel: FrameBuffer::default(),
            ghost: None,
            user_input: UserInput::default(),
            shown: None,
            lookout: None,
            refusal: Vec::new(),
            troubles: Vec::new(),
            output: Output::default(),
            told: Default::default(),
            has_new_problems: true,
        }
    }

    /// Where the page is.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The step that the user is looking at.
    pub fn moment(&self) -> u64 {
        let last = self.reel.last().unwrap_or(0);
        self.shown.map_or(last, |shown| shown.min(last))
    }

    /// The values that parameters had been given by the step on show, in order.
    pub fn settings_on_show(&self, runtime: &MotionRuntime) -> Vec<(String, Value)> {
        runtime.params_set_by(self.moment())
    }

    /// Ends the film with the scene as it is now. Call after each step, seek or edit.
    pub fn film(&mut self, runtime: &MotionRuntime) {
        let step = runtime.step_count();
        if self.reel.last() != Some(step) {
            self.shown = None;
        }
        if self.reel.last().is_some_and(|last| step <= last) {
            self.forget_after(step);
        }
        if self.reel.can_reach(runtime) {
            self.reel.reach(runtime);
            self.send_news();
        } else {
            let mut reel = FrameBuffer::default();
            reel.reach(runtime);
            self.show(reel, false, None);
        }
    }

    /// Shows a replay at the step that is on show, or else at its end. The run that it replaces may stay, as its
    /// ghost.
    pub fn show_replay(&mut self, replay: &mut Replay, leaves_ghost: bool) {
        let is_same_rate = self.reel.can_reach(&replay.runtime);
        self.show(std::mem::take(&mut replay.reel), leaves_ghost, self.shown.filter(|_| is_same_rate));
        replay.reports.iter().for_each(|(step, report)| self.report(*step, report));
    }

    fn show(&mut self, reel: FrameBuffer, leaves_ghost: bool, step: Option<u64>) {
        self.send_frames();
        let former = std::mem::replace(&mut self.reel, reel);
        // A run with no step has nothing to compare.
        let leaves_ghost = leaves_ghost && former.last() > Some(0);
        if leaves_ghost {
            self.ghost = Some(former);
        }
        (self.shown, self.slider, self.lookout) = (step, None, None);
        (self.output, self.has_new_problems) = (Output::default(), true);
        self.troubles.clear();
        let show = Notice::Show { step: self.moment(), leaves_ghost };
        self.reel.flush();
        self.reel.whole().chain([show.message()]).for_each(|message| self.clients.tell(&message));
    }

    /// Shows what scripts have printed, and the problems that they have met.
    pub fn report(&mut self, step: u64, report: &Report) {
        self.output.print(step, report.output());
        report.errors().iter().chain(report.warnings()).for_each(|problem| self.add_problem(step, problem));
    }

    /// Shows a problem that the run met at a step.
    pub fn add_problem(&mut self, step: u64, problem: &Problem) {
        if self.troubles.len() < MAX_PROBLEMS {
            let trouble = ProblemView::new(problem);
            if self.troubles.iter().all(|(_, known)| *known != trouble) {
                self.troubles.push((step, trouble));
                self.has_new_problems = true;
            }
        }
    }

    /// Shows why a text did not load, until the next call.
    pub fn set_refusal(&mut self, problems: &[Problem]) {
        self.refusal = problems.iter().take(MAX_PROBLEMS).map(ProblemView::with_text).collect();
        self.has_new_problems = true;
    }

    /// Call when the sources have changed, and the run's problems may no longer stand.
    pub fn clear_problems(&mut self) {
        self.troubles.clear();
        self.set_refusal(&[]);
    }

    /// Has the scene hold what the user holds now, and nothing that was held in a run that it repeats.
    pub fn take_over(&self, runtime: &mut MotionRuntime) {
        self.user_input.take_over(runtime);
    }

    fn forget_after(&mut self, step: u64) {
        self.has_new_problems |= self.troubles.extract_if(.., |(met, _)| *met > step).count() > 0;
        self.output.forget_after(step);
        (self.lookout, self.slider) = (None, None);
    }

    fn send_frames(&mut self) {
        self.reel.flush();
        self.send_news();
    }

    fn send_news(&mut self) {
        self.reel.take_news().iter().for_each(|message| self.clients.tell(message));
    }

    /// Tells the tabs whatever has changed.
    fn publish(&mut self, runtime: &MotionRuntime, playing: bool) {
        self.stops += u64::from(std::mem::replace(&mut self.was_playing, playing) && !playing);
        self.send_frames();
        let problems = self.refusal.iter().chain(self.troubles.iter().map(|(_, trouble)| trouble));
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
        for (notice, told) in notices.iter().zip(&mut self.told) {
            let message = notice.as_ref().map(Notice::message);
            if let Some(message) = message.filter(|message| told.as_ref() != Some(message)) {
                self.clients.tell(told.insert(message));
            }
        }
        self.output.take_news().iter().for_each(|message| self.clients.tell(message));
    }

    /// Gives a new tab all that the others have. Call straight after `publish`.
    fn welcome(&mut self, tab: Tab) {
        let ghost = self.ghost.iter().flat_map(|ghost| ghost.whole().chain([Notice::Ghost.message()]));
        let film =
            self.reel.whole().chain([Notice::Show { step: self.moment(), leaves_ghost: false }.message()]);
        let output = self.output.whole();
        self.clients.admit(tab, ghost.chain(film).chain(self.told.iter().flatten().cloned()).chain(output));
    }
}
