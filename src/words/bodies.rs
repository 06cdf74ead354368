//! Making, changing, finding and removing bodies and their named points.

use glam::DQuat;

use super::body_options::{label, moving, read_all, read_standing, standing};
use super::frames;
use super::prelude::*;
use super::refusals::refusal;
use super::shapes::each;
use super::things::{Thing, remove};
use crate::lang::limits::Limit;
use crate::lang::value::HandleKind;
use crate::lang::wording::grouped;
use crate::physics::{BodyKind, BodySettings, Geometry, Placement, Shape};
use crate::scene::form_effects::BodySpec;

/// The instructions that making a body counts for, for each of its shapes.
const WORK_PER_SHAPE: usize = 500;

pub(super) fn declare(words: &mut Chapter) {
    words.world(
        standing(moving(instant("body").subject("name").rest("shapes", ArgType::ANY)))
            .doc(
                "Makes a rigid body of one or more shapes, or of a vector of them, and gives its handle. Without \
                 a name it gets one such as \"body-3\".",
            )
            .example("(body \"Crate\" (box [1 1 1]) :at [0 2 0] :mass 20kg)\n(height \"Crate\")\n;=> 2"),
        body,
    );
    words.world(
        standing(instant("ground"))
            .doc("Makes a fixed body named \"ground\" that fills everything below y = 0, and gives its handle.")
            .example("(ground :friction 0.8)\n(exists \"ground\")\n;=> true"),
        ground,
    );
    words.world(
        standing(moving(instant("set-body").subject("b")))
            .doc("Changes any of a body's options at once, in this step. Those left out stay as they are.")
            .example("(bind (body (ball 1)) (set-body :mass 15kg) (mass))\n;=> 15"),
        |cx, args| {
            let body = cx.body(args.subject())?;
            let mut settings = cx.rapier(args)?.settings(body).clone();
            let placement = read_all(cx, args, Some(body), &mut settings)?;
            let world = cx.rapier(args)?;
            if placement.at.is_some() || placement.rotation.is_some() {
                world.carry_with(body);
            }
            world.set_body(body, settings, placement).map_err(|invalid| refusal(args, invalid))?;
            Ok(Value::Nil)
        },
    );
    words.request(instant("remove")
            .param("thing", ArgType::ANY)
            .doc(
                "Takes away a body with its joints and points, or whatever else a handle or a name stands for. \
                 The actions on a removed body end, and so does each `bind` to it. Removing by a handle what is \
                 already gone does nothing.",
            )
            .example("(body \"Crate\" (box [1 1 1]))\n(remove \"Crate\")\n(exists \"Crate\")\n;=> false"),
        remove,
    );
    words.world(
        sensor("bodies")
            .option("tag", ArgType::ANY, "Only those with this tag.")
            .doc("The handles of all bodies, in the order made.")
            .example("(ground)\n(body (ball 1) :tags [:toy])\n(count (bodies :tag :toy))\n;=> 1"),
        |cx, args| {
            let tag = args.read("tag", |arg| label(cx.heap, arg))?;
            let mut bodies = cx.world.bodies();
            cx.heap.meter.charge(10 * bodies.len())?;
            bodies.retain(|&body| tag.as_ref().is_none_or(|tag| cx.world.has_tag(body, tag)));
            let handles: Vec<Value> = bodies.into_iter().map(|body| cx.body_handle(body)).collect();
            Ok(cx.heap.vector(&handles))
        },
    );
    words.world(
        sensor("exists")
            .param("name", ArgType::ANY)
            .gives(ReturnRule::Truth)
            .doc(
                "Whether anything has this name, such as a body, a joint or a zone, or whether a handle's is still there.",
            )
            .example("(exists \"Crate\")\n;=> false"),
        |cx, args| Ok(cx.exists(args.at(0))?.into()),
    );
    words.world(
        sensor("name-of")
            .subject("b")
            .doc("The name of a body, or of whatever else a handle stands for, as a string.")
            .example("(name-of (ground))\n;=> \"ground\""),
        |cx, args| match args.subject().map(|arg| arg.value) {
            Some(Value::Handle(handle)) => Ok(Value::Str(handle.name)),
            _ => {
                let body = cx.body(args.subject())?;
                Ok(cx.heap.string(cx.world.name(body)))
            }
        },
    );
    words.world(
        instant("add-point")
            .param("name", ArgType::ANY)
            .optional("b", ArgType::ANY)
            .optional("p", ArgType::LENGTH.in_body())
            .doc(
                "Names the point `p` of a body, by default its origin, and gives a handle. The point follows the \
                 body and goes with it. Its name can stand for a place, as in `:at \"name\"`, on any body.",
            )
            .example(
                "(body \"Boat\" (box [4 1 2]) :at [10 0 0])\n(add-point \"bow\" \"Boat\" [2 0 0])\n\
                 (point \"bow\")\n;=> [12 0 0]",
            ),
        add_point,
    );
}

fn body(cx: &mut Cx, args: &Args) -> Result<Value> {
    let shape = |arg: Arg| arg.object::<Shape>(cx.heap, "shapes, such as (ball 0.1)").cloned();
    let mut shapes = Vec::new();
    for arg in args.rest(0) {
        match arg.value {
            Value::List(_) | Value::Vector(_) => shapes.extend(each(cx.heap, arg, "shapes", shape)?),
            _ => shapes.push(shape(arg)?),
        }
    }
    let mut settings = BodySettings::default();
    let placement = read_all(cx, args, None, &mut settings)?;
    let name = args.subject().map(|arg| arg.text(cx.heap).map(str::to_owned)).transpose()?;
    make_body(cx, args, name.as_deref(), shapes, settings, placement)
}

fn ground(cx: &mut Cx, args: &Args) -> Result<Value> {
    let mut settings = BodySettings { kind: BodyKind::Fixed, friction: 1.0, ..BodySettings::default() };
    let placement = read_standing(cx, args, None, &mut settings)?;
    let plane = Shape::new(Geometry::Plane, DVec3::ZERO, DQuat::IDENTITY)
        .map_err(|invalid| refusal(args, invalid))?;
    make_body(cx, args, Some("ground"), vec![plane], settings, placement)
}

pub(super) fn make_body(
    cx: &mut Cx,
    args: &Args,
    name: Option<&str>,
    shapes: Vec<Shape>,
    settings: BodySettings,
    placement: Placement,
) -> Result<Value> {
    cx.heap.meter.charge(WORK_PER_SHAPE * shapes.len().max(1))?;
    let blueprint = BodySpec { settings, placement };
    let handle = match cx.remake_body(args, name, &shapes, &blueprint)? {
        Some(handle) => handle,
        None => {
            let is_one_more = name.is_none_or(|name| cx.world.find(name).is_none());
            make_room(cx, is_one_more.into())?;
            refuse_a_heap(cx, placement.at.unwrap_or_default())?;
            cx.make(args, HandleKind::Body, name.map(|name| (name, args.subject())), |world| {
                world.add_body(name, shapes.clone(), blueprint.settings.clone(), placement).map(Thing::Body)
            })?
        }
    };
    if let (Some(body), Some(form)) = (cx.find_body(handle), cx.scene.form_effects.of_starting()) {
        form.bodies.push((body, blueprint));
    }
    Ok(handle)
}

/// The bodies and soft-body vertices that there are.
pub(super) fn population(cx: &Cx) -> usize {
    cx.world.body_count() + cx.world.rapier().map_or(0, |world| world.vertex_count())
}

/// Fails unless the limit allows this many more bodies or vertices.
pub(super) fn make_room(cx: &Cx, more: usize) -> Result<()> {
    let limits = &cx.heap.meter.limits;
    // Bodies that a reload is about to remove leave their room to others.
    let count = population(cx).saturating_sub(cx.scene.form_effects.carryover.bodies.len());
    if more > limits.bodies.saturating_sub(count) { Err(limits.passed(Limit::Bodies)) } else { Ok(()) }
}

/// The physics looks at every pair of bodies that overlap, so a forgotten `:at` in a loop could use up all memory.
fn refuse_a_heap(cx: &Cx, at: DVec3) -> Result<()> {
    const MOST: usize = 2000;
    if cx.world.rapier().is_some_and(|world| world.has_just_placed(MOST, at)) {
        let most = grouped(MOST as u64);
        let message =
            format!("over {most} bodies have just been put in this very place, and every pair would collide");
        return Err(Fault::new(message).hint("give each its own `:at`"));
    }
    Ok(())
}

fn add_point(cx: &mut Cx, args: &Args) -> Result<Value> {
    let name = args.at(0).text(cx.heap)?.to_owned();
    let (body, at) = match (args.optional(1), args.optional(2)) {
        (Some(at), None) if !at.value.is_name() => (None, Some(at)),
        given => given,
    };
    let body = cx.body(body)?;
    let at = at.map(|at| frames::local_place(cx, at, body)).transpose()?.unwrap_or_default();
    cx.make(args, HandleKind::Point, Some((&name, Some(args.at(0)))), |world| {
        world.add_point(&name, body, at).map(Thing::Point)
    })
}
