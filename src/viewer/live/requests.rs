//! Doing what pages ask.

use std::time::Duration;

use super::protocol::{BodyView, InfluenceView, Notice, PageRequest, Reply};
use super::{Arrival, Tab, UserInput, Viewer};
use crate::runtime::{Error, Influence, MotionRuntime, Place, Value};
use crate::viewer::problems::{Location, ProblemView};

/// Seconds. A page that plays is a little behind the scene, and what its user does is meant for the present.
const PAGE_LAG: f64 = 0.5;
/// However fast tabs ask, the scene gets a turn after this many requests.
const MAX_AT_ONCE: usize = 256;
/// A card shows no more of a body's keys than this.
const MAX_KEYS: usize = 100;

/// Owns a scene and its clock, and a viewer that it tells of each step and report.
pub trait SceneOwner {
    /// The two, borrowed at once.
    fn parts(&mut self) -> (&mut Viewer, &mut MotionRuntime);
    /// Whether the clock runs in real time.
    fn is_playing(&self) -> bool;
    /// Starts or pauses the clock.
    fn set_playing(&mut self, is_playing: bool);
    /// Pauses, and takes one step.
    fn step_once(&mut self);
    /// Goes back to time 0, with the parameters that are on show.
    fn restart(&mut self) -> Result<(), Error>;
    /// Evaluates forms, and gives what to show for them.
    fn evaluate_for_page(&mut self, text: &str) -> Result<String, Error>;
    /// The viewer has sought in the scene, or changed it.
    fn notice_edit(&mut self);
    /// Makes the run again from time 0 with a parameter set. If that fails, nothing has changed.
    fn replay_with(&mut self, name: &str, value: Value, leaves_ghost: bool) -> Result<(), Error>;

    /// A tab has opened.
    fn notice_tab(&mut self) {}
}

/// Brings the pages up to date, waits at most so long for requests, and carries out those that have come.
pub fn serve(owner: &mut impl SceneOwner, wait: Duration) {
    publish(owner);
    let arrivals = &owner.parts().0.arrivals;
    // Even a wait of no time reads the system's clock, which panics in a browser.
    let first = if wait.is_zero() { None } else { arrivals.recv_timeout(wait).ok() };
    let arrivals: Vec<_> = first.into_iter().chain(arrivals.try_iter().take(MAX_AT_ONCE)).collect();
    let mut requests: Vec<(Tab, PageRequest)> = Vec::new();
    for arrival in arrivals {
        match arrival {
            Arrival::Joined(tab) => {
                owner.notice_tab();
                publish(owner);
                owner.parts().0.welcome(tab);
            }
            Arrival::Said(tab, text) => {
                // The page sends nothing that is malformed.
                let Ok(request) = serde_json::from_str::<PageRequest>(&text) else { continue };
                requests.pop_if(|(_, earlier)| request.replaces(earlier));
                requests.push((tab, request));
            }
        }
    }
    for (tab, request) in requests {
        if let Err(error) = carry_out(owner, &tab, request) {
            let (viewer, runtime) = owner.parts();
            error.problems().iter().for_each(|problem| viewer.add_problem(runtime.step_count(), problem));
        }
    }
    let is_playing = owner.is_playing();
    let (viewer, runtime) = owner.parts();
    viewer.was_playing = is_playing;
    if viewer.clients.has_just_left() {
        viewer.user_input.let_go(runtime);
        owner.notice_edit();
    }
}

pub(super) fn publish(owner: &mut impl SceneOwner) {
    let is_playing = owner.is_playing();
    let (viewer, runtime) = owner.parts();
    viewer.publish(runtime, is_playing);
}

fn carry_out(owner: &mut impl SceneOwner, tab: &Tab, request: PageRequest) -> Result<(), Error> {
    match request {
        PageRequest::Play { stops: Some(known) } if known < owner.parts().0.stops => {}
        PageRequest::Play { .. } => owner.set_playing(true),
        PageRequest::Pause => owner.set_playing(false),
        PageRequest::Step => owner.step_once(),
        PageRequest::Restart => owner.restart()?,
        PageRequest::At { step } => owner.parts().0.shown = Some(step),
        PageRequest::CarryOn { carry_on } => owner.parts().0.carries_on = carry_on,
        PageRequest::Param { id, name, value, unit, step } => {
            let value = value.value(owner.parts().1, &name, &unit);
            let outcome = value.and_then(|value| set_param(owner, name, value, step));
            answer(owner, tab, id, outcome.map(|()| String::new()));
        }
        PageRequest::Input { name, value, step } => {
            edit(owner, step, |user_input, runtime| user_input.set_input(runtime, name, value))?;
        }
        PageRequest::Drag { body, grip, goal, step } => {
            edit(owner, step, |user_input, runtime| user_input.drag(runtime, &body, grip, goal))?;
        }
        PageRequest::Release => {
            let (viewer, runtime) = owner.parts();
            viewer.user_input.release(runtime);
            owner.notice_edit();
        }
        PageRequest::Enter { id, text, step } => {
            let outcome = enter(owner, &text, step);
            answer(owner, tab, id, outcome);
        }
        PageRequest::Why { id, body, step } => {
            let (viewer, runtime) = owner.parts();
            let reply = Reply::Body(why(viewer, runtime, &body, step));
            viewer.clients.answer(tab, &Notice::Reply { id, reply }.message());
        }
    }
    Ok(())
}

/// What a request has printed or made comes before its answer.
fn answer(owner: &mut impl SceneOwner, tab: &Tab, id: u64, outcome: Result<String, Error>) {
    let reply = match outcome {
        Ok(value) => Reply::Value(value),
        Err(error) => Reply::Problems(error.problems().iter().map(ProblemView::with_text).collect()),
    };
    publish(owner);
    owner.parts().0.clients.answer(tab, &Notice::Reply { id, reply }.message());
}

fn set_param(
    owner: &mut impl SceneOwner,
    name: String,
    value: Value,
    step: Option<u64>,
) -> Result<(), Error> {
    let (past, is_playing) = (past_step(owner, step), owner.is_playing());
    let (viewer, runtime) = owner.parts();
    viewer.shown = past;
    // The forms of time 0 have read the old value already, and so has whatever was made from it.
    if !viewer.carries_on || viewer.moment() == 0 || runtime.holds_on_to_param(&name) {
        let is_first_move = viewer.slider.as_ref() != Some(&name);
        owner.replay_with(&name, value, is_first_move)?;
        owner.parts().0.slider = Some(name);
        return Ok(());
    }
    if past.is_some() {
        // A value that is refused must not cost the run its later steps.
        runtime.clone().set_param(&name, value.clone())?;
    }
    edit(owner, step, |_, runtime| runtime.set_param(&name, value))?;
    if !is_playing {
        let (viewer, runtime) = owner.parts();
        viewer.film(runtime);
    }
    Ok(())
}

/// The step of a request, if it is meant for one before the present.
fn past_step(owner: &mut impl SceneOwner, step: Option<u64>) -> Option<u64> {
    let lag = if owner.is_playing() { PAGE_LAG } else { 0.0 };
    let runtime = owner.parts().1;
    step.filter(|step| step.saturating_add(runtime.nearest_step(lag)) < runtime.step_count())
}

fn edit(
    owner: &mut impl SceneOwner,
    step: Option<u64>,
    change: impl FnOnce(&mut UserInput, &mut MotionRuntime) -> Result<(), Error>,
) -> Result<(), Error> {
    let past = past_step(owner, step);
    let (viewer, runtime) = owner.parts();
    if let Some(step) = past {
        runtime.seek(step as f64 * runtime.dt())?;
        viewer.film(runtime);
        viewer.user_input.take_over(runtime);
    }
    let outcome = change(&mut viewer.user_input, runtime);
    viewer.past_copy = None;
    owner.notice_edit();
    outcome
}

/// An entry that fails, or only looks and prints, leaves the film as it is.
fn enter(owner: &mut impl SceneOwner, text: &str, step: Option<u64>) -> Result<String, Error> {
    let (past, present) = (past_step(owner, step), owner.parts().1.time());
    let runtime = owner.parts().1;
    if let Some(step) = past {
        runtime.seek(step as f64 * runtime.dt())?;
    }
    let edits = runtime.edit_count();
    let outcome = owner.evaluate_for_page(text);
    let (viewer, runtime) = owner.parts();
    if past.is_some() && runtime.has_future() {
        runtime.seek(present)?;
    } else if past.is_some() || runtime.edit_count() != edits {
        viewer.film(runtime);
        past.inspect(|_| viewer.user_input.take_over(runtime));
    }
    owner.notice_edit();
    outcome
}

/// What a body carried and what acted on it at any step, with the forms that are behind that.
fn why(viewer: &mut Viewer, runtime: &MotionRuntime, body: &str, step: u64) -> BodyView {
    let then = if step < runtime.step_count() {
        // A copy knows nothing of what came after it was made.
        viewer.past_copy.take_if(|past_copy| past_copy.last_step() < step);
        let past_copy = viewer.past_copy.get_or_insert_with(|| runtime.clone());
        if past_copy.seek(step as f64 * runtime.dt()).is_err() {
            return BodyView::default();
        }
        &*past_copy
    } else {
        runtime
    };
    then.body(body).map_or_else(BodyView::default, |body| BodyView {
        influences: body.influences().into_iter().map(describe).collect(),
        tags: body.tags().map(str::to_owned).collect(),
        data: body.data_in_brief().take(MAX_KEYS).collect(),
    })
}

fn describe(Influence { source, label, place, force, torque, .. }: Influence) -> InfluenceView {
    let label = label.as_deref().or(place.as_ref().map(Place::text)).unwrap_or_default().to_owned();
    InfluenceView { source, label, force, torque, place: place.as_ref().map(Location::new) }
}
