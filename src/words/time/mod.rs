//! The forms that wait, and the clock.
//!
//! A task is a coroutine. A word that waits gives a [`Request`], on which the scheduler opens a scope and suspends
//! the task until that scope ends. Time is counted in whole ticks, so a wait is exact whatever the rate of steps.

pub mod events;
mod memory;
mod programs;
mod standing;

use super::checks::habits::{check_scope, check_scope_as_test};
use super::context::Memory;
use super::prelude::*;
use crate::scene::StateOwner;
use crate::schedule::{Join, ScopeKind};

words! {
    wait, during, until, seq, par, race, par_each, time, dt, elapsed, progress,
    standing, programs, events, memory, imagine,
}

const SHAFT_HINT: &str = "to wait for a shaft, use (until (in-angle \"Crank\" 90deg 100deg))";

/// Waits for exactly `t`, or with no `t` until the next step.
/// > (wait 250ms)
/// > (time) ;=> 0.25
#[word(Waits, check = Delays, check = Alias("sleep"), check = NotAtTopLevel(Diagnostic::error),
       check = ArgumentHint(Dimension::ANGLE, SHAFT_HINT))]
fn wait(cx: &Cx, t: Option<Delay>) -> Result<Request> {
    Ok(t.map_or(Request::Wait(ScopeKind::NextStep, None), |t| timed(cx, t, Request::Wait)))
}

/// Runs the forms, and ends after exactly `t`, whether they have finished or not.
/// > (scene :gravity [0 0 0])
/// > (bind (body (ball 10cm))
/// >   (during 2s (force [3N 0 0]))
/// >   (expect-near (speed) 6 1e-3))
#[word(Waits, check = ArgumentHint(Dimension::ANGLE, SHAFT_HINT), check = Bounds)]
fn during(cx: &Cx, t: Delay, #[arg(Inline)] _forms: ()) -> Result<Request> {
    Ok(timed(cx, t, Request::Enter))
}

fn timed(cx: &Cx, length: Tick, request: fn(ScopeKind, Option<Tick>) -> Request) -> Request {
    match cx.here.time.saturating_add(length) {
        end if end == cx.here.time => Request::Skip(Value::Nil),
        end => request(ScopeKind::Timed(end), Some(end)),
    }
}

/// Runs the forms, once, and ends when `test` holds, which is read on entry and at each step's start. Gives `true`,
/// or `false` on timeout.
/// > (body "Ball" (ball 10cm) :at [0 5 0])
/// > (until (< (height "Ball") 1m) :timeout 3s) ;=> true
#[word(Waits, gives = Truth)]
fn until(
    cx: &Cx,
    #[arg(Watched, test)] test: Closure,
    #[arg(Inline)] _forms: (),
    /// How long to wait at most. By default, for ever.
    #[option]
    timeout: Option<Delay>,
) -> Result<Request> {
    Ok(Request::Enter(ScopeKind::Until(test), timeout.map(|timeout| cx.here.time.saturating_add(timeout))))
}

/// Runs the forms one after another, as a scope, and gives the value of the last. If no waiting form comes after its
/// last action, it holds until something outside ends it.
/// > (seq (wait 1s) (wait 2s) (time)) ;=> 3
#[word(Waits, check = WaitsForAll, check = After(check_scope), check = AsTest(check_scope_as_test))]
fn seq(#[arg(Inline)] _forms: ()) -> Result<Request> {
    Ok(Request::Enter(ScopeKind::Seq, None))
}

/// Runs the forms side by side, each as a scope, until all have ended. Gives a vector of their values.
/// > (par (after 2s :slow) (after 1s :fast)) ;=> [:slow :fast]
#[word(Waits, check = WaitsForAll)]
fn par(heap: &mut Heap, #[arg(Branches)] forms: Rest) -> Result<Request> {
    Ok(join(heap, forms.map(Arg::closure).collect::<Result<_>>()?, false))
}

/// Runs the forms side by side until one ends, cuts the others, and gives its value. Ties go by text order.
/// > (race (after 2s :slow) (after 1s :fast)) ;=> :fast
#[word(Waits, check = WaitsForAny)]
fn race(heap: &mut Heap, #[arg(Branches)] forms: Rest) -> Result<Request> {
    if forms.values.is_empty() {
        return Err(
            Fault::new("this `race` has no forms, so none can win").hint("it is written `(race forms…)`")
        );
    }
    Ok(join(heap, forms.map(Arg::closure).collect::<Result<_>>()?, true))
}

#[word("par-each*", Waits, hidden)]
fn par_each(heap: &mut Heap, branches: Arg) -> Result<Request> {
    let items = heap.items(branches.value).into_iter().flatten();
    let branches = items.map(|branch| branches.part(branch).closure()).collect::<Result<_>>()?;
    Ok(join(heap, branches, false))
}

fn join(heap: &mut Heap, branches: Vec<Closure>, is_race: bool) -> Request {
    if branches.is_empty() {
        return Request::Skip(heap.vector(&[]));
    }
    let (unfinished, branches) = (branches.len(), branches.into_iter().map(Value::Function).collect());
    Request::Wait(ScopeKind::Join(Box::new(Join { unfinished, branches, is_race })), None)
}

/// The task's own exact time. In what is read again in each step, the time at the step's start.
/// > (wait 1ms)
/// > (time) ;=> 0.001
#[word(Sensor, uniform, gives(TIME))]
fn time(cx: &mut Cx) -> f64 {
    note_clock_read(cx);
    cx.now()
}

/// The length of a step.
/// > (scene :rate 100hz)
/// > (dt) ;=> 0.01
#[word(Sensor, uniform, gives(TIME), check = Steady)]
fn dt(cx: &Cx) -> f64 {
    cx.dt()
}

/// The time since the nearest scope began.
/// > (wait 5s)
/// > (seq (wait 2s) (elapsed)) ;=> 2
#[word(Sensor, gives(TIME))]
fn elapsed(cx: &mut Cx) -> f64 {
    note_clock_read(cx);
    cx.here.scope.map_or(0.0, |scope| cx.scene.schedule().elapsed(scope, cx.here.time))
}

/// How far it is, from 0 to 1, through the nearest `during` or angle window.
/// > (during 4s (wait 1s) (expect (= (progress) 0.25)))
#[word(Sensor, gives = Number)]
fn progress(cx: &Cx) -> Result<f64> {
    cx.here.scope.and_then(|scope| cx.scene.schedule().progress(scope, cx.here.time)).ok_or_else(|| {
        Fault::new("`progress` is not inside a `during` or an `over-angle`")
            .hint("`(elapsed)` gives the time since any scope began")
    })
}

/// A goal that reads the clock may change later, however long it has stood still.
fn note_clock_read(cx: &mut Cx) {
    if matches!(cx.here.memory, Some(Memory { owner: StateOwner::Action(_), .. })) {
        cx.scene.actions_mut().clock_read_in = Some(cx.scene.clock().step);
    }
}

/// Runs the forms in a copy of the whole scene until they end, and gives their value at once. The real scene sees
/// none of it. In the copy, the caller's scopes keep their actions but cannot cut the forms. It fails after 60 s of
/// imagined time, or inside another `imagine`.
/// > (body "Ball" (ball 10cm) :at [0 10 0])
/// > (expect-near (imagine (wait 1s) (speed "Ball")) 9.81 1e-3)
/// > (time) ;=> 0
#[word(Sensor, check = Steady)]
fn imagine(cx: &Cx, forms: Forms) -> Result<Request> {
    if cx.here.permissions == Permissions::Reading {
        return Err(Fault::new(
            "`imagine` is not allowed in an action's argument, a watched test or a record",
        )
        .hint("imagine beforehand or in `each-step`, and keep the value in a `let` or a `var`"));
    }
    Ok(Request::Imagine(forms))
}
