//! Making, changing, finding and removing bodies and their named points.

use super::body_options::{BodyOptions, StaticOptions};
use super::{body_data, meshes};
use crate::lang::wording::grouped;
use crate::physics::{BodyKind, BodyRequest, BodySettings, ClimbLimits, Geometry, Placement};
use crate::scene::form_effects::BodySpec;
use crate::words::prelude::*;

/// The instructions that making a body counts for, for each of its shapes.
const WORK_PER_SHAPE: usize = 500;
/// The most bodies that may be made in one place at once.
const MAX_COINCIDENT: usize = 2000;

words! { body, ground, set_body, remove, bodies, exists, name_of, add_point }

/// Makes a rigid body of one or more shapes, or of a vector of them, and gives its handle. Without a name it gets one
/// such as "body-3".
/// > (body "Crate" (box [1 1 1]) :at [0 2 0] :mass 20kg)
/// > (height "Crate") ;=> 2
#[word(Instant)]
fn body(cx: &mut Cx, call: &Args, name: NewName, shapes: Rest, options: BodyOptions) -> Result<Value> {
    let shape = |arg: Arg| arg.object::<Shape>(cx.heap, "shapes, such as (ball 0.1)").cloned();
    let mut all = Vec::new();
    for arg in shapes {
        match arg.value {
            Value::List(_) | Value::Vector(_) => all.extend(each(cx.heap, arg, "shapes", shape)?),
            _ => all.push(shape(arg)?),
        }
    }
    let mut settings = BodySettings::default();
    let placement = options.apply(cx, None, &mut settings)?;
    meshes::check_materials(cx, call, &all, &settings);
    let handle = make_body(cx, call, &name, &all, BodySpec { settings, placement }, None)?;
    meshes::add_points(cx, call, handle, &all)?;
    Ok(handle)
}

/// Makes a fixed body named "ground" that fills everything below y = 0, and gives its handle.
/// > (ground :friction 0.8)
/// > (exists "ground") ;=> true
#[word(Instant)]
fn ground(cx: &mut Cx, call: &Args, options: StaticOptions) -> Result<Value> {
    let mut settings = BodySettings { kind: BodyKind::Fixed, friction: 1.0, ..BodySettings::default() };
    let placement = options.apply(cx, None, &mut settings)?;
    let plane = Shape::new(Geometry::Plane, DVec3::ZERO, DQuat::IDENTITY);
    let plane = plane.map_err(|invalid| invalid_field(call, invalid))?;
    let name = NewName { text: Some("ground".into()), arg: None };
    make_body(cx, call, &name, &[plane], BodySpec { settings, placement }, None)
}

/// Changes any of a body's options at once, in this step. Those left out stay as they are.
/// > (bind (body (ball 1)) (set-body :mass 15kg) (mass)) ;=> 15
#[word(Instant)]
fn set_body(cx: &mut Cx, call: &Args, b: TargetBody, options: BodyOptions) -> Result<()> {
    let mut settings = cx.world.known_settings(b);
    let placement = options.apply(cx, Some(b), &mut settings)?;
    if cx.world.is_own() && (placement.at.is_some() || placement.rotation.is_some()) {
        cx.world.own.carry_with(b);
    }
    let is_given = &|option: &str| has_option(call, option);
    let request = BodyRequest { shapes: None, settings: &settings, placement, climb: None, is_given };
    cx.world.change_body(b, request).map_err(|invalid| invalid_field(call, invalid))?;
    if let Some(data) = body_data::given(call) {
        cx.replace_data(b, data);
    }
    Ok(())
}

/// Takes away a body with its joints and points, or whatever else a handle or a name stands for. The actions on a
/// removed body end, and so does each `bind` to it. Removing by a handle what is already gone does nothing.
/// > (body "Crate" (box [1 1 1]))
/// > (remove "Crate")
/// > (exists "Crate") ;=> false
#[word(Instant, check = MayExit, check = CountHint(2, "it takes away one thing; to drop items, write `(filter #(not (f %)) coll)`"))]
fn remove(cx: &mut Cx, call: &Args, thing: Arg) -> Result<Request> {
    let program = match thing.value {
        Value::Handle(handle) if handle.kind == HandleKind::Program => cx.find_program(thing)?,
        _ if cx.remove_named(thing)? => None,
        _ => return Err(unsupported(call)),
    };
    Ok(program.map_or(Request::Continue(Value::Nil), Request::Stop))
}

/// The handles of all bodies, in the order made.
/// > (ground)
/// > (body (ball 1) :tags [:toy])
/// > (count (bodies :tag :toy)) ;=> 1
#[word(Sensor, check = Steady, check = Gives(crate::words::checks::results::body_list))]
fn bodies(
    cx: &mut Cx,
    /// Only those with this tag.
    #[option]
    tag: Option<Label>,
) -> Result<Vec<Value>> {
    let mut bodies = cx.world.bodies();
    cx.heap.meter.charge(10 * bodies.len())?;
    bodies.retain(|&body| tag.as_ref().is_none_or(|tag| cx.world.has_tag(body, tag)));
    Ok(cx.body_handles(bodies))
}

/// Whether anything has this name, such as a body, a joint or a zone, or whether a handle's is still there.
/// > (exists "Crate") ;=> false
#[word(Sensor, check = Steady)]
fn exists(cx: &Cx, name: Arg) -> Result<bool> {
    cx.exists(name)
}

/// The name of a body, or of whatever else a handle stands for, as a string.
/// > (name-of (ground)) ;=> "ground"
#[word(Sensor, check = Steady)]
fn name_of(cx: &mut Cx, b: SubjectArg) -> Result<Value> {
    match b.map(|arg| arg.value) {
        Some(Value::Handle(handle)) => Ok(Value::Str(handle.name)),
        _ => cx.body(b).map(|body| cx.heap.string(cx.world.name(body))),
    }
}

/// Names the point `p` of a body, by default its origin, and gives a handle. The point follows the body and goes with
/// it. Its name can stand for a place, as in `:at "name"`, on any body.
/// > (body "Boat" (box [4 1 2]) :at [10 0 0])
/// > (add-point "bow" "Boat" [2 0 0])
/// > (point "bow") ;=> [12 0 0]
#[word(Instant, own_world)]
fn add_point(
    cx: &mut Cx,
    call: &Args,
    name: Located<String>,
    b: Option<Arg>,
    p: Option<BodyPoint>,
) -> Result<Value> {
    let (body, at) = match (b, p) {
        (Some(at), None) if !at.value.is_name() => (None, Some(at)),
        given => given,
    };
    let body = cx.body(body)?;
    let at = at.try_map(|at| frames::local_place(cx, at, body))?.unwrap_or_default();
    let new_name = NewName { text: Some(name.value.clone()), arg: Some(name.arg) };
    cx.make(call, HandleKind::Point, &new_name, |world| {
        world.own.add_point(&name, body, at).map(Thing::Point)
    })
}

fn has_option(call: &Args, option: &str) -> bool {
    call.given_options().any(|(name, _)| name == option)
}

/// Makes a body, or after a reload changes the one that it succeeds. With `climb` it is a character.
pub fn make_body(
    cx: &mut Cx,
    call: &Args,
    name: &NewName,
    shapes: &[Shape],
    spec: BodySpec,
    climb: Option<ClimbLimits>,
) -> Result<Value> {
    cx.heap.meter.charge(WORK_PER_SHAPE * shapes.len().max(1))?;
    let handle = match cx.remake_body(call, name.as_str(), shapes, &spec, climb)? {
        Some(handle) => handle,
        None => {
            let is_one_more = name.as_str().is_none_or(|name| cx.world.find(name).is_none());
            check_room(cx, is_one_more.into())?;
            check_not_coincident(cx, spec.placement)?;
            let (settings, is_given) = (&spec.settings, &|option: &str| has_option(call, option));
            let request =
                BodyRequest { shapes: Some(shapes), settings, placement: spec.placement, climb, is_given };
            cx.make(call, HandleKind::Body, name, |world| {
                world.create_body(name.as_str(), request).map(Thing::Body)
            })?
        }
    };
    if let (Some(body), Some(form)) = (cx.find_body(handle), cx.scene.form_effects_mut().of_starting()) {
        form.bodies.push((body, spec));
    }
    cx.find_body(handle).try_map(|body| cx.declare_data(body, body_data::given(call)))?;
    Ok(handle)
}

/// The bodies and soft-body vertices that there are.
pub fn population(cx: &Cx) -> usize {
    cx.world.body_count() + cx.world.own.vertex_count()
}

/// Fails unless the limit allows this many more bodies or vertices.
pub fn check_room(cx: &Cx, more: usize) -> Result<()> {
    let limits = &cx.heap.meter.limits;
    // Bodies that a reload is about to remove leave their room to others.
    let count = population(cx).saturating_sub(cx.scene.form_effects().carryover.bodies.len());
    if more > limits.bodies.saturating_sub(count) { Err(limits.passed(Limit::Bodies)) } else { Ok(()) }
}

/// The broad phase keeps every overlapping pair, so a forgotten `:at` in a loop could use up all memory.
fn check_not_coincident(cx: &Cx, placement: Placement) -> Result<()> {
    if cx.world.own.has_just_placed(MAX_COINCIDENT, placement.at.unwrap_or_default()) {
        let most = grouped(MAX_COINCIDENT as u64);
        let message =
            format!("over {most} bodies have just been put in this very place, and every pair would collide");
        return Err(Fault::new(message).hint("give each its own `:at`"));
    }
    Ok(())
}
