//! Standing forms: those that return at once, and go on working for as long as their scope lasts.

use std::f64::consts::TAU;

use crate::schedule::AngleWindow;
use crate::words::prelude::*;

words! { each_step, every, whenever, over_angle, from, record, defer }

const SHAFT_HINT: &str = "to follow a shaft, use (over-angle \"Crank\" (from 0deg 90deg) …)";

/// Runs the forms now and once in each later step. They may not wait, and actions in them last that step.
/// > (var steps 0)
/// > (during 1s (each-step (set! steps (inc steps))))
/// > steps ;=> 120
#[word(StandingForm, check = RunsEachStep)]
fn each_step(forms: Forms) -> Result<Request> {
    Ok(Request::Stand(Box::new(StandingForm::EachStep(forms))))
}

/// Starts the forms now and every `t`, cutting a pass that is still running.
/// > (var beats 0)
/// > (during 1s (every 250ms (set! beats (inc beats))))
/// > beats ;=> 4
#[word(StandingForm, check = Repeats, check = ArgumentHint(Dimension::ANGLE, SHAFT_HINT))]
fn every(t: Located<Delay>, forms: Forms) -> Result<Request> {
    match t.value {
        0 => {
            Err(t.arg.error("`every` takes a time above zero").hint("to run in every step, use `each-step`"))
        }
        period => Ok(Request::Stand(Box::new(StandingForm::Every { forms, period }))),
    }
}

/// Starts the forms when `test` becomes true, or at once if it is, and cuts them when it becomes false.
/// > (bind (body (ball 10cm))
/// >   (during 3s (whenever (< (height) 0m) (force [0 20N 0]))))
#[word(StandingForm)]
fn whenever(#[arg(Watched, test)] test: Closure, forms: Forms) -> Result<Request> {
    Ok(Request::Stand(Box::new(StandingForm::Whenever { test, forms })))
}

#[word("over-angle*", StandingForm, hidden)]
fn over_angle(cx: &mut Cx, shaft: SubjectArg, window: Arg, forms: Closure) -> Result<Request> {
    let number =
        |key| cx.heap.field(window.value, key).and_then(|field| field.number()).filter(|n| n.is_finite());
    let (Some(from), Some(width @ f64::MIN_POSITIVE..), Some(cycle @ f64::MIN_POSITIVE..)) =
        (number("from"), number("width"), number("cycle"))
    else {
        return Err(window.mismatch("a window").hint("it is written `(over-angle shaft (from a b) forms…)`"));
    };
    let axis =
        cx.heap.field(window.value, "axis").filter(|axis| !axis.is_nil()).map(|axis| window.part(axis));
    let shaft = cx.shaft(shaft, axis)?;
    if cx.world.shaft(shaft).is_err() {
        return Err(Fault::new("this world cannot tell how far a shaft has turned")
            .hint("its host must report angles"));
    }
    Ok(Request::Stand(Box::new(StandingForm::OverAngle {
        forms,
        window: AngleWindow::new(shaft, from, width, cycle),
    })))
}

/// The window from `a` up to `b`, for `over-angle`. It may wrap past zero, or be the whole cycle.
/// > (from 350deg 10deg)
#[word]
fn from(
    heap: &mut Heap,
    a: Angle,
    b: Angle,
    #[arg(or = Value::Nil)] axis: Value,
    /// The angle after which the window comes again. One turn by default.
    #[option(ANGLE, positive, or = TAU)]
    cycle: f64,
) -> Result<Value> {
    if a == b {
        return Err(
            Fault::new("this window is empty").hint("for the whole cycle, write `(from 0deg 360deg)`")
        );
    }
    let width = AngleWindow::width(a, b, cycle);
    Ok(heap.record(&[("from", a.into()), ("width", width.into()), ("cycle", cycle.into()), ("axis", axis)]))
}

/// Adds a column to the run's data, read now and after each step. It does not keep a run going.
/// > (body "Ball" (ball 10cm))
/// > (during 1s (record "drop" (height "Ball")))
#[word(StandingForm, check = After(note_dimension))]
fn record(cx: &mut Cx, call: &Args, name: Arg, #[arg(Watched)] expr: Closure) -> Result<Request> {
    let name = match name.value {
        Value::Keyword(name) => cx.heap.name(name).to_owned(),
        _ => name.text(cx.heap)?.to_owned(),
    };
    let (name, dimension) = (cx.heap.new_string(&name), cx.loaded.recorded.get(&call.site.span()).copied());
    Ok(Request::Stand(Box::new(StandingForm::Record { name, expr, dimension, value: Value::Nil })))
}

/// A column's unit is known only at load.
fn note_dimension(walk: &mut Walk, taker: Taker, _: &WordCall, facts: &[Fact]) {
    walk.recorded.extend(facts.last().and_then(Fact::dimension).map(|dimension| (taker.span, dimension)));
}

/// Runs the forms when the scope ends, for any reason: children first, later before earlier. They may not wait. At
/// top level they run when the file is unloaded or the run ends.
/// > (var lit true)
/// > (during 1s (defer (set! lit false)))
/// > lit ;=> false
#[word(Instant)]
fn defer(forms: Forms) -> Result<Request> {
    Ok(Request::Defer(forms))
}
