//! Doing what pages ask.

use std::time::Duration;

use super::protocol::{Influence, Notice, Reply, Request, Trouble};
use super::{Hands, Viewer, step_of};
use crate::physics::World;
use crate::runtime::{Error, MotionRuntime};
use crate::viewer::server::{Arrival, Tab};

/// Seconds. A page that plays is a little behind the scene, and what its user does is meant for the present.
const PAGE_LAG: f64 = 0.5;
/// However fast tabs ask, the scene gets a turn after this many requests.
const MOST_AT_ONCE: usize = 256;

/// Owns a scene and its clock, and a viewer that it tells of each step and report.
pub trait Director {
    fn parts(&mut self) -> (&mut Viewer, &mut MotionRuntime);
    fn is_playing(&self) -> bool;
    fn set_playing(&mut self, is_playing: bool);
    /// Pauses, and takes one step.
    fn step_once(&mut self);
    fn restart(&mut self) -> Result<(), Error>;
    /// Evaluates forms, and gives what to show for them.
    fn evaluate_for_page(&mut self, text: &str) -> Result<String, Error>;
    /// The viewer has sought in the scene, or changed it.
    fn notice_edit(&mut self);

    fn notice_tab(&mut self) {}

    /// May set a parameter by making the run again, and gives whether it did.
    fn rerun_with(&mut self, _name: &str, _value: f64) -> Result<bool, Error> {
        Ok(false)
    }
}

/// Brings the pages up to date, waits at most so long for requests, and carries out those that have come.
pub fn serve(director: &mut impl Director, wait: Duration) {
    publish(director);
    let arrivals = &director.parts().0.server.arrivals;
    let first = arrivals.recv_timeout(wait).ok();
    let arrivals: Vec<_> = first.into_iter().chain(arrivals.try_iter().take(MOST_AT_ONCE)).collect();
    let mut requests: Vec<(Tab, Request)> = Vec::new();
    for arrival in arrivals {
        match arrival {
            Arrival::Joined(tab) => {
                director.notice_tab();
                publish(director);
                director.parts().0.welcome(tab);
            }
            Arrival::Said(tab, text) => {
                // The page sends nothing that is malformed.
                let Ok(request) = serde_json::from_str::<Request>(&text) else { continue };
                requests.pop_if(|(_, earlier)| request.replaces(earlier));
                requests.push((tab, request));
            }
        }
    }
    for (tab, request) in requests {
        if let Err(error) = carry_out(director, &tab, request) {
            let (viewer, runtime) = director.parts();
            error.problems().iter().for_each(|problem| viewer.add_problem(step_of(runtime), problem));
        }
    }
    let is_playing = director.is_playing();
    let (viewer, runtime) = director.parts();
    viewer.was_playing = is_playing;
    if viewer.audience.has_just_left() {
        viewer.hands.let_go(runtime);
        director.notice_edit();
    }
}

fn publish(director: &mut impl Director) {
    let is_playing = director.is_playing();
    let (viewer, runtime) = director.parts();
    viewer.publish(runtime, is_playing);
}

fn carry_out(director: &mut impl Director, tab: &Tab, request: Request) -> Result<(), Error> {
    match request {
        Request::Play { stops: Some(known) } if known < director.parts().0.stops => {}
        Request::Play { .. } => director.set_playing(true),
        Request::Pause => director.set_playing(false),
        Request::Step => director.step_once(),
        Request::Restart => director.restart()?,
        Request::At { step } => director.parts().0.shown = Some(step),
        Request::CarryOn { carry_on } => {
            director.parts().0.carries_on.iter_mut().for_each(|mode| *mode = carry_on)
        }
        Request::Param { name, value, step } => {
            director.parts().0.shown = past_step(director, step);
            if !director.rerun_with(&name, value)? {
                edit(director, step, |_, runtime| runtime.set_param(&name, value))?;
            }
        }
        Request::Input { name, value, step } => {
            edit(director, step, |hands, runtime| hands.set_input(runtime, name, value))?;
        }
        Request::Drag { body, grip, goal, step } => {
            edit(director, step, |_, runtime| Hands::drag(runtime, &body, grip, goal))?;
        }
        Request::Release => {
            Hands::release(director.parts().1);
            director.notice_edit();
        }
        Request::Enter { id, text, step } => {
            let reply = match enter(director, &text, step) {
                Ok(value) => Reply::Value(value),
                Err(error) => Reply::Problems(error.problems().iter().map(Trouble::with_text).collect()),
            };
            // What the entry has printed or made comes before its value.
            publish(director);
            director.parts().0.audience.answer(tab, &Notice::Reply { id, reply }.message());
        }
        Request::Why { id, body, step } => {
            let (viewer, runtime) = director.parts();
            let reply = Reply::Influences(why(viewer, runtime, &body, step));
            viewer.audience.answer(tab, &Notice::Reply { id, reply }.message());
        }
    }
    Ok(())
}

/// The step of a request, if it is meant for one before the present.
fn past_step(director: &mut impl Director, step: Option<u64>) -> Option<u64> {
    let lag = if director.is_playing() { PAGE_LAG } else { 0.0 };
    let runtime = director.parts().1;
    step.filter(|step| step.saturating_add(runtime.nearest_step(lag)) < step_of(runtime))
}

fn edit(
    director: &mut impl Director,
    step: Option<u64>,
    change: impl FnOnce(&mut Hands, &mut MotionRuntime) -> Result<(), Error>,
) -> Result<(), Error> {
    let past = past_step(director, step);
    let (viewer, runtime) = director.parts();
    if let Some(step) = past {
        runtime.seek(step as f64 * runtime.dt())?;
        viewer.film(runtime);
        viewer.hands.take_over(runtime);
    }
    let outcome = change(&mut viewer.hands, runtime);
    viewer.lookout = None;
    director.notice_edit();
    outcome
}

/// An entry that only looks at the past leaves the film as it is.
fn enter(director: &mut impl Director, text: &str, step: Option<u64>) -> Result<String, Error> {
    let (past, present) = (past_step(director, step), director.parts().1.time());
    if let Some(step) = past {
        let runtime = director.parts().1;
        runtime.seek(step as f64 * runtime.dt())?;
    }
    let outcome = director.evaluate_for_page(text);
    let (viewer, runtime) = director.parts();
    if past.is_some() && runtime.has_future() {
        runtime.seek(present)?;
    } else {
        viewer.film(runtime);
        past.inspect(|_| viewer.hands.take_over(runtime));
    }
    director.notice_edit();
    outcome
}

fn why(viewer: &mut Viewer, runtime: &MotionRuntime, body: &str, step: u64) -> Vec<Influence> {
    let scene = if step < step_of(runtime) {
        // A copy knows nothing of what came after it was made.
        viewer.lookout.take_if(|lookout| lookout.last_step() < step);
        let lookout = viewer.lookout.get_or_insert_with(|| runtime.clone());
        if lookout.seek(step as f64 * runtime.dt()).is_err() {
            return Vec::new();
        }
        &*lookout
    } else {
        runtime
    };
    let influences = scene
        .physics
        .find(body)
        .map(|body| scene.scene.ledgers.on(&scene.scene.actions, &scene.physics, body));
    influences.iter().flatten().map(|influence| Influence::new(scene, influence)).collect()
}
