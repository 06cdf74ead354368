//! The forms that wait, and the clock.

use super::context::Memory;
use super::prelude::*;
use crate::lang::value::Closure;
use crate::scene::StateOwner;
use crate::schedule::{Join, ScopeKind, Tick, ticks};

fn waits(name: &'static str) -> Word {
    Word::new(Kind::Waits, name)
}

pub(super) fn declare(words: &mut Chapter) {
    words.request(
        waits("wait")
            .optional("t", ArgType::TIME)
            .doc("Waits for exactly `t`, or with no `t` until the next step.")
            .example("(wait 250ms)\n(time)\n;=> 0.25"),
        |cx, args| match args.optional(0) {
            None => Ok(Request::Wait(ScopeKind::NextStep, None)),
            Some(t) => timed(cx, t, Request::Wait),
        },
    );
    words.request(
        waits("during")
            .param("t", ArgType::TIME)
            .passed("forms", Passing::Inline, ArgType::ANY)
            .doc("Runs the forms, and ends after exactly `t`, whether they have finished or not.")
            .example("(scene :gravity [0 0 0])\n(bind (body (ball 10cm))\n  (during 2s (force [3N 0 0]))\n  (expect-near (speed) 6 1e-3))"),
        |cx, args| timed(cx, args.at(0), Request::Enter),
    );
    words.request(
        waits("until")
            .passed("test", Passing::Watched, ArgType::TEST)
            .passed("forms", Passing::Inline, ArgType::ANY)
            .option("timeout", ArgType::TIME, "How long to wait at most. By default, for ever.")
            .gives(ReturnRule::Truth)
            .doc(
                "Runs the forms, once, and ends when `test` holds, which is read on entry and at each step's \
                 start. Gives `true`, or `false` on timeout.",
            )
            .example("(body \"Ball\" (ball 10cm) :at [0 5 0])\n(until (< (height \"Ball\") 1m) :timeout 3s)\n;=> true"),
        |cx, args| {
            let timeout = args.read("timeout", duration)?.map(|timeout| cx.here.time.saturating_add(timeout));
            Ok(Request::Enter(ScopeKind::Until(args.at(0).closure()?), timeout))
        },
    );
    words.request(
        waits("seq")
            .passed("forms", Passing::Inline, ArgType::ANY)
            .doc(
                "Runs the forms one after another, as a scope, and gives the value of the last. If no waiting \
                 form comes after its last action, it holds until something outside ends it.",
            )
            .example("(seq (wait 1s) (wait 2s) (time))\n;=> 3"),
        |_, _| Ok(Request::Enter(ScopeKind::Seq, None)),
    );
    words.request(
        waits("par")
            .passed("forms", Passing::Branches, ArgType::ANY)
            .doc("Runs the forms side by side, each as a scope, until all have ended. Gives a vector of their values.")
            .example("(par (after 2s :slow) (after 1s :fast))\n;=> [:slow :fast]"),
        |cx, args| join(cx, args.rest(0).map(Arg::closure).collect::<Result<_>>()?, false),
    );
    words.request(
        waits("race")
            .passed("forms", Passing::Branches, ArgType::ANY)
            .doc("Runs the forms side by side until one ends, cuts the others, and gives its value. Ties go by text order.")
            .example("(race (after 2s :slow) (after 1s :fast))\n;=> :fast"),
        |cx, args| match args.values() {
            [] => Err(Fault::new("this `race` has no forms, so none can win").hint("it is written `(race forms…)`")),
            _ => join(cx, args.rest(0).map(Arg::closure).collect::<Result<_>>()?, true),
        },
    );
    words.request(waits("par-each*").param("branches", ArgType::ANY).hidden(), |cx, args| {
        let branches = cx.heap.items(args.at(0).value).into_iter().flatten();
        let branches = branches.map(|branch| args.at(0).part(branch).closure()).collect::<Result<_>>()?;
        join(cx, branches, false)
    });
    declare_clock(words);
}

fn declare_clock(words: &mut Chapter) {
    let time = |name| sensor(name).gives(ReturnRule::Quantity(ArgType::TIME));
    words.world(
        time("time")
            .doc("The task's own exact time. In what is read again in each step, the time at the step's start.")
            .example("(wait 1ms)\n(time)\n;=> 0.001"),
        |cx, _| { note_clock_read(cx); Ok(cx.now().into()) },
    );
    words.world(
        time("dt").doc("The length of a step.").example("(scene :rate 100hz)\n(dt)\n;=> 0.01"),
        |cx, _| Ok(cx.dt().into()),
    );
    words.world(
        time("elapsed")
            .doc("The time since the nearest scope began.")
            .example("(wait 5s)\n(seq (wait 2s) (elapsed))\n;=> 2"),
        |cx, _| {
            note_clock_read(cx);
            Ok(cx.here.scope.map_or(0.0, |scope| cx.scene.schedule.elapsed(scope, cx.here.time)).into())
        },
    );
    words.world(
        sensor("progress")
            .gives(ReturnRule::Number)
            .doc("How far it is, from 0 to 1, through the nearest `during` or angle window.")
            .example("(during 4s (wait 1s) (expect (= (progress) 0.25)))"),
        |cx, _| {
            let progress = cx.here.scope.and_then(|scope| cx.scene.schedule.progress(scope, cx.here.time));
            progress.map(Value::Num).ok_or_else(|| {
                Fault::new("`progress` is not inside a `during` or an `over-angle`")
                    .hint("`(elapsed)` gives the time since any scope began")
            })
        },
    );
}

/// A time of zero or more, which may be infinite.
pub(super) fn duration(arg: Arg) -> Result<Tick> {
    let seconds = arg.value.number().ok_or_else(|| arg.mismatch("a time"))?;
    if seconds >= 0.0 { Ok(ticks(seconds)) } else { Err(arg.out_of_range("a time of zero or more", seconds)) }
}

fn timed(cx: &Cx, t: Arg, request: fn(ScopeKind, Option<Tick>) -> Request) -> Result<Request> {
    Ok(match cx.here.time.saturating_add(duration(t)?) {
        end if end == cx.here.time => Request::Skip(Value::Nil),
        end => request(ScopeKind::Timed(end), Some(end)),
    })
}

fn join(cx: &mut Cx, branches: Vec<Closure>, is_race: bool) -> Result<Request> {
    if branches.is_empty() {
        return Ok(Request::Skip(cx.heap.vector(&[])));
    }
    let join = Join {
        unfinished: branches.len(),
        branches: branches.into_iter().map(Value::Function).collect(),
        is_race,
    };
    Ok(Request::Wait(ScopeKind::Join(Box::new(join)), None))
}

/// A goal that reads the clock may change later, however long it has stood still.
fn note_clock_read(cx: &mut Cx) {
    if matches!(cx.here.memory, Some(Memory { keeper: StateOwner::Action(_), .. })) {
        cx.scene.actions.clock_read_in = Some(cx.scene.schedule.clock.step);
    }
}
