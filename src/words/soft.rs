//! Ropes, cloth and soft solids.

use super::bodies::make_room;
use super::body_options::{color, one_or_many};
use super::frames;
use super::prelude::*;
use super::refusals::{figure, refusal};
use super::shapes::{each, pair, rotation};
use super::things::Thing;
use crate::lang::arg_type::Frame;
use crate::lang::units::Dimension;
use crate::lang::value::HandleKind;
use crate::physics::{Shape, SoftForm, SoftId, SoftSettings};

/// The instructions that making a vertex counts for.
const WORK_PER_VERTEX: usize = 100;

pub(super) fn declare(words: &mut Chapter) {
    words.world(
        material(
            instant("rope")
                .subject("name")
                .option("from", ArgType::LENGTH.in_world(), "Where one end is: a vector or a named point.")
                .option("to", ArgType::LENGTH.in_world(), "Where the other is.")
                .option("length", ArgType::LENGTH, "By default the distance between its ends. A longer rope starts as a V.")
                .option("segments", ArgType::RATIO, "How many straight pieces it has. By default 20.")
                .option("radius", ArgType::LENGTH, "Half its thickness, for contacts and fluids. By default 1 cm.")
                .option("pin", ArgType::ANY, "The ends that stay where they are: `:from`, `:to`, or a vector of both."),
        )
        .doc("Makes a rope, which pulls and cannot push, and gives its handle.")
        .example("(rope \"Line\" :from [0 2 0] :to [3 2 0] :segments 6 :pin :from)\n(count (vertices \"Line\"))\n;=> 7"),
        rope,
    );
    words.world(
        material(
            instant("cloth")
                .subject("name")
                .option("at", ArgType::LENGTH.in_world(), "Where its centre is. By default the origin.")
                .option("rotation", ArgType::ANY, "How it is turned. By default its width is along x and its height along y.")
                .option("size", ArgType::LENGTH, "`[width height]`. By default [1 1].")
                .option("cells", ArgType::ANY, "How many it has `[across down]`. By default [10 10].")
                .option(
                    "pin",
                    ArgType::ANY,
                    "What stays where it is: `:top-edge`, `:bottom-edge`, `:left-edge`, `:right-edge`, \
                     `:top-left`, `:top-right`, `:bottom-left`, `:bottom-right`, or a vector of them.",
                ),
        )
        .doc("Makes a rectangle of cloth, and gives its handle.")
        .example("(cloth \"Banner\" :at [0 2 0] :size [2 1] :pin :top-edge)\n(first (vertices \"Banner\"))\n;=> [-1 2.5 0]"),
        cloth,
    );
    words.world(
        material(
            instant("soft")
                .subject("name")
                .param("shape", ArgType::ANY)
                .option("at", ArgType::LENGTH.in_world(), "Where its origin is. By default the world's.")
                .option("rotation", ArgType::ANY, "How it is turned. By default it is not.")
                .option(
                    "stiffness",
                    ArgType::of(&[Dimension::STIFFNESS]),
                    "In N/m, between opposite faces of a cube of the same volume. By default its own weight \
                     squeezes that cube by about a twentieth.",
                )
                .option("cells", ArgType::RATIO, "How many it has along its longest side. By default 3.")
                .option(
                    "pin",
                    ArgType::ANY,
                    "The sides that stay where they are: `:top`, `:bottom`, `:left`, `:right`, `:front` (+z), \
                     `:back`, or a vector of them.",
                ),
        )
        .doc("Makes an elastic solid of a convex shape, and gives its handle.")
        .example("(soft \"Jelly\" (box [1 1 1]) :at [0 2 0] :cells 2)\n(count (vertices \"Jelly\"))\n;=> 27"),
        solid,
    );
    words.world(
        instant("attach")
            .param("name", ArgType::ANY)
            .param("where", ArgType::ANY)
            .optional("b", ArgType::ANY)
            .option("collide", ArgType::ANY, "Whether the two still collide. By default they do not.")
            .doc(
                "Ties part of a rope, cloth or soft body to the body `b`, where each is now, so that each pulls \
                 the other. `where` is what its `:pin` takes, and any pin there gives way. It lets go when the \
                 body is removed.",
            )
            .example(
                "(rope \"Line\" :from [0 3 0] :to [0 2 0] :pin :from)\n(body \"Lamp\" (ball 0.1) :at [0 2 0])\n\
                 (attach \"Line\" :to \"Lamp\")\n(wait 1s)\n(round (height \"Lamp\"))\n;=> 2",
            ),
        attach,
    );
    words.world(
        sensor("vertices")
            .param("name", ArgType::ANY)
            .doc(
                "Where the vertices of a rope, cloth or soft body are in the world: a rope's from `:from` to \
                 `:to`, and a cloth's row by row from the top left. A tear adds vertices, and changes the order.",
            )
            .example("(vertices (rope :from [0 1 0] :to [2 1 0] :segments 2))\n;=> [[0 1 0] [1 1 0] [2 1 0]]"),
        |cx, args| {
            let id = soft_body(cx, args.at(0))?;
            let vertices: Vec<Value> = cx.rapier(args)?.vertices(id).map(Value::from).collect();
            cx.heap.meter.charge(vertices.len())?;
            Ok(cx.heap.vector(&vertices))
        },
    );
}

/// Declares the options that all three kinds have.
fn material(word: Word) -> Word {
    word.option("mass", ArgType::MASS, "Of the whole. By default 1 kg.")
        .option("damping", ArgType::FREQUENCY, "The rate at which its velocity dies away, in 1/s. By default 0.")
        .option("friction", ArgType::RATIO, "A contact takes the lesser of two. By default 0.5.")
        .option(
            "tear",
            ArgType::FORCE,
            "The tension that tears it: of a rope, of one thread of a cloth, or across a solid. By default none does.",
        )
        .option("color", ArgType::ANY, "For display, as for a body.")
}

fn soft_body(cx: &Cx, arg: Arg) -> Result<SoftId> {
    match cx.thing(arg, &[HandleKind::Soft])? {
        Thing::Soft(id) => Ok(id),
        _ => Err(arg.mismatch("a soft body")),
    }
}

fn place(cx: &mut Cx, args: &Args, option: &str) -> Result<Option<DVec3>> {
    args.read(option, |arg| frames::place(cx, arg, None, Frame::World))
}

fn rope(cx: &mut Cx, args: &Args) -> Result<Value> {
    let (Some(from), Some(to)) = (place(cx, args, "from")?, place(cx, args, "to")?) else {
        return Err(
            Fault::new("a rope needs both its ends").hint("give them, as in `:from [0 2 0] :to [1 2 0]`")
        );
    };
    let span = from.distance(to);
    let length = args.read("length", |arg| match arg.finite()? {
        length if length < span * (1.0 - 1e-6) => Err(arg
            .error(format!(
                "a rope of {} m cannot reach between ends {} m apart",
                figure(length),
                figure(span)
            ))
            .hint("leave out `:length` for a rope that just reaches")),
        length => Ok(length),
    })?;
    if span == 0.0 && length.is_none_or(|length| length == 0.0) {
        return Err(Fault::new("this rope has no length").hint("move its ends apart, or give a `:length`"));
    }
    let segments = args.read("segments", Arg::count)?.unwrap_or(20);
    let radius = args.read("radius", Arg::finite)?.unwrap_or(0.01);
    make(cx, args, SoftForm::Rope { from, to, length: length.unwrap_or(span), segments, radius })
}

fn cloth(cx: &mut Cx, args: &Args) -> Result<Value> {
    let at = place(cx, args, "at")?.unwrap_or_default();
    let rotation = args.read("rotation", |arg| rotation(cx.heap, arg))?.unwrap_or_default();
    let size = args.read("size", |arg| pair(cx.heap, arg, "[width height]"))?.unwrap_or([1.0; 2]);
    let cells = args.read("cells", |arg| {
        let expected = "[across down]";
        each(cx.heap, arg, expected, |item| item.count())?.try_into().map_err(|_| arg.mismatch(expected))
    })?;
    make(cx, args, SoftForm::Cloth { at, rotation, size, cells: cells.unwrap_or([10; 2]) })
}

fn solid(cx: &mut Cx, args: &Args) -> Result<Value> {
    let shape = args.at(0).object::<Shape>(cx.heap, "a shape, such as (ball 0.1)")?.clone();
    let at = place(cx, args, "at")?.unwrap_or_default();
    let rotation = args.read("rotation", |arg| rotation(cx.heap, arg))?.unwrap_or_default();
    let cells = args.read("cells", Arg::count)?.unwrap_or(3);
    let stiffness = args.read("stiffness", Arg::finite)?;
    make(cx, args, SoftForm::Solid { shape, at, rotation, cells, stiffness })
}

fn make(cx: &mut Cx, args: &Args, form: SoftForm) -> Result<Value> {
    let heap = &*cx.heap;
    let name = args.subject().map(|arg| arg.text(heap).map(str::to_owned)).transpose()?;
    let pins = args.read("pin", |arg| one_or_many(heap, arg, |arg| arg.choice(heap, form.parts())))?;
    let settings = SoftSettings {
        form,
        mass: args.read("mass", Arg::finite)?.unwrap_or(1.0),
        damping: args.read("damping", Arg::finite)?.unwrap_or(0.0),
        friction: args.read("friction", Arg::finite)?.unwrap_or(0.5),
        pins: pins.unwrap_or_default(),
        tear: args.read("tear", Arg::finite)?,
        color: args.read("color", |arg| color(heap, arg))?,
    };
    let (name, count) = (name.as_deref(), settings.form.vertex_count());
    let world = cx.rapier(args)?;
    let replaced = name.and_then(|name| world.find_soft(name)).map_or(0, |id| world.vertices(id).count());
    make_room(cx, count.saturating_sub(replaced))?;
    cx.heap.meter.charge(count.saturating_mul(WORK_PER_VERTEX))?;
    cx.make(args, HandleKind::Soft, name.map(|name| (name, args.subject())), |world| {
        world.add_soft(name, settings.clone()).map(Thing::Soft)
    })
}

fn attach(cx: &mut Cx, args: &Args) -> Result<Value> {
    let id = soft_body(cx, args.at(0))?;
    let known = cx.rapier(args)?.soft_settings(id).form.parts();
    let parts = one_or_many(cx.heap, args.at(1), |arg| arg.choice(cx.heap, known))?;
    let body = cx.body(args.optional(2))?;
    let collides = args.read("collide", Arg::boolean)?.unwrap_or(false);
    for part in parts {
        let count = cx.rapier(args)?.vertices(id).count();
        cx.heap.meter.charge(count)?;
        cx.rapier(args)?.attach(id, part, body, collides).map_err(|invalid| refusal(args, invalid))?;
    }
    Ok(Value::Nil)
}
