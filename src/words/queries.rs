//! Zones, and asking what lies along a line or near a point.

use super::body_options::{label, one_or_many};
use super::frames;
use super::lookup::body_from_bits;
use super::prelude::*;
use super::refusals::refusal;
use super::things::Thing;
use crate::lang::arg_type::Frame;
use crate::lang::limits::Limit;
use crate::lang::value::{Handle, HandleKind};
use crate::physics::{BodyId, Hit, QueryFilter, Shape, ZoneId};

/// The instructions that making a zone, or one query, counts for.
const WORK_PER_ZONE: usize = 500;
const WORK_PER_QUERY: usize = 50;

pub(super) fn declare(words: &mut Chapter) {
    words.world(
        instant("zone")
            .subject("name")
            .param("shape", ArgType::ANY)
            .option("at", ArgType::LENGTH.in_world(), "Where it is. By default at its carrier's origin, or the world's.")
            .option("on", ArgType::ANY, "A body that carries it. It is turned as that body is, and is removed with it.")
            .option("hits", ArgType::ANY, "The layers whose bodies count; by default all.")
            .doc(
                "Makes a region of a convex shape, and gives its handle. It sends `:enter` and `:exit`, with `:zone` \
                 and `:body`, for any body but a fixed one or its carrier. Every enter has one exit, also when the \
                 body crosses within a step or either is removed.",
            )
            .example(
                "(zone \"Gate\" (box [2 1cm 2]))\n(body \"Ball\" (ball 10cm) :at [0 1 0])\n\
                 (name-of (:body (wait-for :enter {:zone \"Gate\"})))\n;=> \"Ball\"",
            ),
        zone,
    );
    words.world(
        sensor("in-zone")
            .subject("b")
            .param("zone", ArgType::ANY)
            .gives(ReturnRule::Truth)
            .doc("Whether any part of the body is in a zone that counts it.")
            .example("(zone \"Room\" (box [4 4 4]))\n(in-zone (body (ball 1)) \"Room\")\n;=> true"),
        |cx, args| {
            let (zone, body) = (find_zone(cx, args)?, cx.body(args.subject())?);
            Ok(cx.world.in_zone(body, zone).into())
        },
    );
    words.world(
        sensor("zone-bodies")
            .param("zone", ArgType::ANY)
            .doc("The bodies in a zone, in the order in which they entered.")
            .example("(zone \"Room\" (box [4 4 4]))\n(body (ball 1))\n(count (zone-bodies \"Room\"))\n;=> 1"),
        |cx, args| {
            let bodies = cx.world.bodies_in(find_zone(cx, args)?);
            handles(cx, bodies)
        },
    );
    words.world(
        along(sensor("ray"))
            .doc(
                "The first body along a line, as `{:body :point :normal :distance}`, or `nil`. It skips the target \
                 and zones. From within a solid, the distance is 0.",
            )
            .example("(ground)\n(:distance (ray [0 3 0] [0 -1 0]))\n;=> 3"),
        |cx, args| {
            let ((origin, direction, max), filter) = (line(cx, args, 0)?, filter(cx, args)?);
            let hit = cx.world.ray(origin, direction, max, &filter);
            Ok(hit_map(cx, hit.map_err(|invalid| refusal(args, invalid))?))
        },
    );
    words.world(
        along(sensor("cast").param("shape", ArgType::ANY))
            .doc(
                "As `ray`, but sweeps a convex shape. `:distance` is how far the shape gets, and `:point` is where \
                 it touches.",
            )
            .example("(ground)\n(:distance (cast (ball 1) [0 3 0] [0 -1 0]))\n;=> 2"),
        |cx, args| {
            let shape = convex(cx.heap, args.at(0))?;
            let ((origin, direction, max), filter) = (line(cx, args, 1)?, filter(cx, args)?);
            let hit = cx.world.cast(&shape, origin, direction, max, &filter);
            Ok(hit_map(cx, hit.map_err(|invalid| refusal(args, invalid))?))
        },
    );
    words.world(
        sifted(sensor("nearby").param("p", ArgType::LENGTH.in_world()).param("radius", ArgType::LENGTH))
            .doc("The bodies with any part within `radius` of a point, the nearest first. It skips the target.")
            .example("(body \"Crate\" (box [2 2 2]) :at [3 0 0])\n(map name-of (nearby [0 0 0] 2.5))\n;=> [\"Crate\"]"),
        |cx, args| {
            let p = frames::place(cx, args.at(0), cx.live_target(), Frame::World)?;
            let (radius, filter) = (args.at(1).non_negative()?, filter(cx, args)?);
            let bodies = cx.world.nearby(p, radius, &filter);
            handles(cx, bodies.map_err(|invalid| refusal(args, invalid))?)
        },
    );
}

fn along(word: Word) -> Word {
    let line = word.param("origin", ArgType::LENGTH.in_world()).param("dir", ArgType::ANY.in_world());
    sifted(line.option("max", ArgType::LENGTH, "How far it looks. By default across the whole scene."))
}

fn sifted(word: Word) -> Word {
    word.option("hits", ArgType::ANY, "The layers that it sees; by default all.").option(
        "ignore",
        ArgType::ANY,
        "A body, or a vector of them, to skip as well as the target.",
    )
}

fn zone(cx: &mut Cx, args: &Args) -> Result<Value> {
    let name = args.subject().map(|arg| arg.text(cx.heap).map(str::to_owned)).transpose()?;
    let (name, shape) = (name.as_deref(), convex(cx.heap, args.at(0))?);
    let carrier = args.read("on", |arg| cx.body(Some(arg)))?;
    let at = args.read("at", |arg| frames::place(cx, arg, carrier, Frame::World))?;
    let at = at.or(carrier.map(|body| cx.world.position(body))).unwrap_or_default();
    let layers = layers(cx.heap, args)?;
    let (world, limits) = (&*cx.world, &cx.heap.meter.limits);
    if world.zones().len() >= limits.bodies && name.is_none_or(|name| world.find_zone(name).is_none()) {
        let mut fault = limits.passed(Limit::Bodies);
        fault.message = format!("a scene can have only as many zones as bodies, which is {}", limits.bodies);
        return Err(fault);
    }
    cx.heap.meter.charge(WORK_PER_ZONE)?;
    cx.make_anywhere(args, HandleKind::Zone, name.map(|name| (name, args.subject())), |world| {
        world.add_zone(name, shape.clone(), at, carrier, layers.clone()).map(Thing::Zone)
    })
}

fn find_zone(cx: &Cx, args: &Args) -> Result<ZoneId> {
    match cx.thing(args.at(0), &[HandleKind::Zone])? {
        Thing::Zone(zone) => Ok(zone),
        _ => Err(args.at(0).mismatch("a zone")),
    }
}

fn convex(heap: &Heap, arg: Arg) -> Result<Shape> {
    let shape = arg.object::<Shape>(heap, "a shape, such as (ball 0.1)")?;
    match shape.is_convex() {
        true => Ok(shape.clone()),
        false => Err(arg
            .error(format!("{} needs a convex shape, but this is only a surface", arg.taker()))
            .hint("use a `box`, a `hull`, or a mesh that is closed and has no hollows")),
    }
}

fn layers(heap: &Heap, args: &Args) -> Result<Option<Vec<String>>> {
    args.read("hits", |arg| one_or_many(heap, arg, |arg| label(heap, arg)))
}

fn filter(cx: &mut Cx, args: &Args) -> Result<QueryFilter> {
    cx.heap.meter.charge(WORK_PER_QUERY)?;
    let mut ignored: Vec<BodyId> = cx.live_target().into_iter().collect();
    if let Some(arg) = args.option("ignore").filter(|arg| !arg.value.is_nil()) {
        for value in one_or_many(cx.heap, arg, |item| Ok(item.value))? {
            ignored.push(match value {
                // One that has been removed is out of the way already.
                Value::Handle(Handle { kind: HandleKind::Body, id, .. }) => body_from_bits(id),
                _ => cx.body(Some(arg.part(value)))?,
            });
        }
    }
    Ok(QueryFilter { layers: layers(cx.heap, args)?, ignored })
}

/// The origin, which is the argument `first`, the unit direction after it, and `:max`.
fn line(cx: &mut Cx, args: &Args, first: usize) -> Result<(DVec3, DVec3, f64)> {
    let (target, dir) = (cx.live_target(), args.at(first + 1));
    let origin = frames::place(cx, args.at(first), target, Frame::World)?;
    let along = frames::free_vector(cx, dir, target)?;
    let max = args.read("max", Arg::non_negative)?.unwrap_or(f64::INFINITY);
    Ok((origin, frames::unit(dir, along)?, max))
}

fn hit_map(cx: &mut Cx, hit: Option<Hit>) -> Value {
    let Some(Hit { body, point, normal, distance }) = hit else { return Value::Nil };
    let body = if cx.world.contains(body) { cx.body_handle(body) } else { Value::Nil };
    cx.heap.record(&[
        ("body", body),
        ("point", point.into()),
        ("normal", normal.into()),
        ("distance", distance.into()),
    ])
}

fn handles(cx: &mut Cx, bodies: Vec<BodyId>) -> Result<Value> {
    cx.heap.meter.charge(10 * bodies.len())?;
    let handles: Vec<Value> = bodies.into_iter().map(|body| cx.body_handle(body)).collect();
    Ok(cx.heap.vector(&handles))
}
