//! The forms that return at once and last as long as their scope.

use std::f64::consts::TAU;

use super::prelude::*;
use super::time::duration;
use crate::schedule::{Standing, Window};

pub(super) fn standing(name: &'static str) -> Word {
    Word::new(Kind::Standing, name)
}

fn with_forms(word: Word) -> Word {
    word.passed("forms", Passing::Forms, ArgType::ANY)
}

pub(super) fn declare(words: &mut Chapter) {
    words.request(
        with_forms(standing("each-step"))
            .doc("Runs the forms now and once in each later step. They may not wait, and actions in them last that step.")
            .example("(var steps 0)\n(during 1s (each-step (set! steps (inc steps))))\nsteps\n;=> 120"),
        |_, args| Ok(Request::Stand(Standing::EachStep { forms: args.at(0).closure()?, ran_at: None })),
    );
    words.request(
        with_forms(standing("every").param("t", ArgType::TIME))
            .doc("Starts the forms now and every `t`, cutting a pass that is still running.")
            .example("(var beats 0)\n(during 1s (every 250ms (set! beats (inc beats))))\nbeats\n;=> 4"),
        |_, args| match duration(args.at(0))? {
            0 => Err(args
                .at(0)
                .error("`every` takes a time above zero")
                .hint("to run in every step, use `each-step`")),
            period => Ok(Request::Stand(Standing::Every { forms: args.at(1).closure()?, period })),
        },
    );
    words.request(
        with_forms(standing("whenever").passed("test", Passing::Watched, ArgType::TEST))
            .doc("Starts the forms when `test` becomes true, or at once if it is, and cuts them when it becomes false.")
            .example("(bind (body (ball 10cm))\n  (during 3s (whenever (< (height) 0m) (force [0 20N 0]))))"),
        |_, args| Ok(Request::Stand(Standing::Whenever { test: args.at(0).closure()?, forms: args.at(1).closure()? })),
    );
    words.request(
        standing("over-angle*")
            .subject("shaft")
            .param("window", ArgType::ANY)
            .param("forms", ArgType::ANY)
            .hidden(),
        over_angle,
    );
    words.pure(
        function("from")
            .param("a", ArgType::ANGLE)
            .param("b", ArgType::ANGLE)
            .optional("axis", ArgType::ANY)
            .option("cycle", ArgType::ANGLE, "The angle after which the window comes again. One turn by default.")
            .doc("The window from `a` up to `b`, for `over-angle`. It may wrap past zero, or be the whole cycle.")
            .example("(from 350deg 10deg)"),
        from,
    );
    words.request(
        standing("record")
            .param("name", ArgType::ANY)
            .passed("expr", Passing::Watched, ArgType::ANY)
            .doc("Adds a column to the run's data, read now and after each step. It does not keep a run going.")
            .example("(body \"Ball\" (ball 10cm))\n(during 1s (record \"drop\" (height \"Ball\")))"),
        |cx, args| {
            let name = match args.at(0).value {
                Value::Keyword(name) => cx.heap.name(name).to_owned(),
                _ => args.at(0).text(cx.heap)?.to_owned(),
            };
            let (name, expr) = (cx.heap.new_string(&name), args.at(1).closure()?);
            let dimension = cx.library.recorded.get(&args.site.span()).copied();
            Ok(Request::Stand(Standing::Record { name, expr, dimension, value: Value::Nil }))
        },
    );
    words.request(
        with_forms(instant("defer"))
            .doc(
                "Runs the forms when the scope ends, for any reason: children first, later before earlier. They \
                 may not wait. At top level they run when the file is unloaded or the run ends.",
            )
            .example("(var lit true)\n(during 1s (defer (set! lit false)))\nlit\n;=> false"),
        |_, args| Ok(Request::Defer(args.at(0).closure()?)),
    );
}

fn from(heap: &mut Heap, args: &Args) -> Result<Value> {
    let (start, end) = (args.at(0).finite()?, args.at(1).finite()?);
    let cycle = args.read("cycle", Arg::positive)?.unwrap_or(TAU);
    if start == end {
        return Err(
            Fault::new("this window is empty").hint("for the whole cycle, write `(from 0deg 360deg)`")
        );
    }
    let axis = args.optional(2).map_or(Value::Nil, |axis| axis.value);
    Ok(heap.record(&[
        ("from", start.into()),
        ("width", Window::width(start, end, cycle).into()),
        ("cycle", cycle.into()),
        ("axis", axis),
    ]))
}

fn over_angle(cx: &mut Cx, args: &Args) -> Result<Request> {
    let window = args.at(0);
    let number =
        |key| cx.heap.field(window.value, key).and_then(|field| field.number()).filter(|n| n.is_finite());
    let (Some(from), Some(width @ f64::MIN_POSITIVE..), Some(cycle @ f64::MIN_POSITIVE..)) =
        (number("from"), number("width"), number("cycle"))
    else {
        return Err(window.mismatch("a window").hint("it is written `(over-angle shaft (from a b) forms…)`"));
    };
    let axis =
        cx.heap.field(window.value, "axis").filter(|axis| !axis.is_nil()).map(|axis| window.part(axis));
    let shaft = cx.shaft(args.subject(), axis)?;
    if cx.world.shaft(shaft).is_err() {
        return Err(Fault::new("this world cannot tell how far a shaft has turned")
            .hint("its host must report angles"));
    }
    Ok(Request::Stand(Standing::OverAngle {
        forms: args.at(1).closure()?,
        window: Window::new(shaft, from, width, cycle),
    }))
}
