//! The options of `chain` and `ragdoll`, checked before the standard library makes any part.

use std::f64::consts::PI;

use glam::DQuat;

use super::body_options::{color, label, one_or_many};
use super::frames::{self, Basis};
use super::prelude::*;
use super::refusals::figure;
use super::shapes::rotation;
use crate::lang::arg_type::Frame;
use crate::lang::limits::Limit;
use crate::physics::MAX_DISTANCE;

/// A longer chain has shorter and lighter links, which need more inner steps.
const MAX_LINKS: usize = 200;
const RAGDOLL_PARTS: usize = 11;

type Plan = Vec<(&'static str, Value)>;

fn shared(name: &'static str) -> Word {
    instant(name)
        .hidden()
        .subject("name")
        .option("mass", ArgType::MASS, "The total.")
        .option("damping", ArgType::FREQUENCY, "Of each part's velocity and angular velocity.")
        .option("velocity", ArgType::SPEED.in_world(), "Of every part.")
        .option("friction", ArgType::RATIO, "Of every part.")
        .option("layer", ArgType::ANY, "Of every part.")
        .option("tags", ArgType::ANY, "Of every part, beside the name.")
        .option("color", ArgType::ANY, "Of every part.")
}

pub(super) fn declare(words: &mut Chapter) {
    words.world(
        shared("chain*")
            .usage("(chain name? :from p :to p options…)")
            .option("from", ArgType::LENGTH.in_world(), "One end.")
            .option("to", ArgType::LENGTH.in_world(), "The other.")
            .option("links", ArgType::RATIO, "How many.")
            .option("length", ArgType::LENGTH, "Of all its links.")
            .option("radius", ArgType::LENGTH, "Of a link.")
            .option("bend", ArgType::ANGLE, "The most that a link turns from the last.")
            .option("pin", ArgType::ANY, "The ends that are fixed."),
        chain,
    );
    words.world(
        shared("ragdoll*")
            .usage("(ragdoll name? options…)")
            .option("at", ArgType::LENGTH.in_world(), "Where its feet are.")
            .option("rotation", ArgType::ANY, "About its feet.")
            .option("height", ArgType::LENGTH, "From its feet to the top of its head."),
        ragdoll,
    );
}

fn chain(cx: &mut Cx, args: &Args) -> Result<Value> {
    let mut end = |name| {
        args.read(name, |arg| place(cx, arg))?.ok_or_else(|| {
            Fault::new(format!("`chain` needs a `:{name}`"))
                .hint("give both its ends, as in `:from [0 2 0] :to [1 2 0]`")
        })
    };
    let (from, to) = (end("from")?, end("to")?);
    let links = args.read("links", |arg| between(arg, 1.0, MAX_LINKS as f64).and_then(|_| arg.count()))?;
    let links = links.unwrap_or(10);
    let link = chain_length(args, from.distance(to), links)? / links as f64;
    let radius = args.read("radius", |arg| match arg.positive()? {
        radius if radius <= link / 2.0 => Ok(radius),
        _ => Err(arg
            .error("these links are thicker than they are long")
            .hint("give a smaller `:radius`, or fewer `:links`")),
    })?;
    let bend = args.read("bend", cone)?;
    let ends = [("from", 0), ("to", 1)];
    let pins = args.read("pin", |arg| one_or_many(cx.heap, arg, |arg| arg.choice(cx.heap, &ends)))?;
    let pins = pins.unwrap_or(vec![0]);

    let mut plan = read_shared(cx, args, links, "1", 1.0, DVec3::splat(0.6))?;
    plan.extend([
        ("from", from.into()),
        ("to", to.into()),
        ("links", (links as f64).into()),
        ("link", link.into()),
        ("radius", radius.unwrap_or(link / 5.0).into()),
        ("bend", bend.map_or(Value::Nil, Value::from)),
        ("pin-from", pins.contains(&0).into()),
        ("pin-to", pins.contains(&1).into()),
    ]);
    Ok(cx.heap.record(&plan))
}

fn chain_length(args: &Args, span: f64, links: usize) -> Result<f64> {
    let length = args.read("length", |arg| match arg.positive()? {
        length if length < span * (1.0 - 1e-6) => Err(arg
            .error("this chain is too short to reach from `:from` to `:to`")
            .hint(format!("they are {} m apart", figure(span)))),
        length if links == 1 && length > span * (1.0 + 1e-6) => {
            Err(arg.error("a chain of one link cannot sag").hint("give it more `:links`"))
        }
        length => Ok(length),
    })?;
    match length.unwrap_or(span) {
        length if length >= 1e-3 * links as f64 => Ok(length),
        _ => Err(Fault::new("the links of this chain would be shorter than 1 mm")
            .hint("move its ends apart, or give it a `:length` or fewer `:links`")),
    }
}

fn ragdoll(cx: &mut Cx, args: &Args) -> Result<Value> {
    let at = args.read("at", |arg| place(cx, arg))?;
    let turned = args.read("rotation", |arg| rotation(cx.heap, arg))?;
    let height = args.read("height", |arg| between(arg, 0.1, 100.0))?;
    let mut plan = read_shared(cx, args, RAGDOLL_PARTS, "pelvis", 70.0, DVec3::new(0.87, 0.68, 0.45))?;
    plan.extend([
        ("at", at.unwrap_or_default().into()),
        ("rotation", cx.heap.rotation(turned.unwrap_or(DQuat::IDENTITY))),
        ("height", height.unwrap_or(1.8).into()),
    ]);
    Ok(cx.heap.record(&plan))
}

/// `first` ends the name of the first of its `parts`. `mass` and `tint` are the defaults.
fn read_shared(cx: &mut Cx, args: &Args, parts: usize, first: &str, mass: f64, tint: DVec3) -> Result<Plan> {
    cx.rapier(args)?;
    let is_free = |name: &str| cx.world.find(&format!("{name}-{first}")).is_none();
    let name = match args.subject() {
        Some(arg) => arg.text(cx.heap)?.to_owned(),
        None => {
            let mut names = (1u64..).map(|number| format!("{}-{number}", args.word.shown_name()));
            names.find(|name| is_free(name)).unwrap_or_default()
        }
    };
    let limits = &cx.heap.meter.limits;
    if is_free(&name) && super::bodies::population(cx) + parts > limits.bodies {
        return Err(limits.passed(Limit::Bodies));
    }
    let velocity =
        args.read("velocity", |arg| frames::vector(cx, arg, Basis::Turned(DQuat::IDENTITY), Frame::World))?;
    let heap = &mut *cx.heap;
    let layer = args.read("layer", |arg| label(heap, arg))?;
    let tags = args.read("tags", |arg| one_or_many(heap, arg, |arg| label(heap, arg)))?;
    let tags: Vec<Value> = tags.iter().flatten().chain([&name]).map(|tag| heap.string(tag)).collect();
    Ok(vec![
        ("name", heap.string(&name)),
        ("tags", heap.vector(&tags)),
        ("layer", heap.string(layer.as_deref().unwrap_or("default"))),
        ("color", args.read("color", |arg| color(heap, arg))?.unwrap_or(tint).into()),
        ("mass", args.read("mass", Arg::positive)?.unwrap_or(mass).into()),
        ("damping", args.read("damping", Arg::non_negative)?.unwrap_or(0.1).into()),
        ("friction", args.read("friction", Arg::non_negative)?.unwrap_or(0.5).into()),
        ("velocity", velocity.unwrap_or_default().into()),
    ])
}

fn place(cx: &mut Cx, arg: Arg) -> Result<DVec3> {
    let place = frames::place(cx, arg, None, Frame::World)?;
    match place.abs().max_element() {
        distance if distance <= MAX_DISTANCE => Ok(place),
        distance => {
            Err(arg.out_of_range(&format!("a place within {MAX_DISTANCE} m of the origin"), figure(distance)))
        }
    }
}

fn between(arg: Arg, least: f64, most: f64) -> Result<f64> {
    match arg.finite()? {
        value if (least..=most).contains(&value) => Ok(value),
        value => Err(arg.out_of_range(&format!("a number from {least} to {most}"), figure(value))),
    }
}

/// The angle from the middle of a cone to its side.
pub(super) fn cone(arg: Arg) -> Result<f64> {
    match arg.finite()? {
        angle if angle > 0.0 && angle <= PI => Ok(angle),
        _ => Err(arg
            .error(format!("{} must be above 0° and at most 180°", arg.taker()))
            .hint("a plain number is in radians: write degrees as in `45deg`")),
    }
}
