//! Zones, which are trigger volumes, and scene queries: ray casts, shape casts and overlaps.

use crate::physics::{QueryFilter, QueryHit, ZoneId};
use crate::words::checks::results::{body_list, hit_fields};
use crate::words::prelude::*;
use crate::words::things::HandleId;

/// The instructions that making a zone, or one query, counts for.
const WORK_PER_ZONE: usize = 500;
const WORK_PER_QUERY: usize = 50;

words! { zone, in_zone, zone_bodies, ray, cast, nearby }

/// Makes a region of a convex shape, and gives its handle. It sends `:enter` and `:exit`, with `:zone` and `:body`,
/// for any body but a fixed one or its carrier. Every enter has one exit, also when the body crosses within a step or
/// either is removed.
/// > (zone "Gate" (box [2 1cm 2]))
/// > (body "Ball" (ball 10cm) :at [0 1 0])
/// > (name-of (:body (wait-for :enter {:zone "Gate"}))) ;=> "Ball"
#[word(Instant)]
fn zone(
    cx: &mut Cx,
    call: &Args,
    name: NewName,
    #[arg(convex(heap, arg))] shape: Shape,
    /// Where it is. By default at its carrier's origin, or the world's.
    #[option]
    at: Option<WorldPoint>,
    /// A body that carries it. It is turned as that body is, and is removed with it.
    #[option]
    on: Option<BodyId>,
    /// The layers whose bodies count; by default all.
    #[option]
    hits: Option<Labels>,
) -> Result<Value> {
    let at = at.try_map(|at| frames::place(cx, at, on, Frame::World))?;
    let at = at.or(on.map(|body| cx.world.position(body))).unwrap_or_default();
    let (world, limits) = (&*cx.world, &cx.heap.meter.limits);
    if world.zones().len() >= limits.bodies
        && name.as_str().is_none_or(|name| world.find_zone(name).is_none())
    {
        let mut fault = limits.passed(Limit::Bodies);
        fault.message = format!("a scene can have only as many zones as bodies, which is {}", limits.bodies);
        return Err(fault);
    }
    cx.heap.meter.charge(WORK_PER_ZONE)?;
    cx.make(call, HandleKind::Zone, &name, |world| {
        world.add_zone(name.as_str(), shape.clone(), at, on, hits.clone()).map(Thing::Zone)
    })
}

/// Whether any part of the body is in a zone that counts it.
/// > (zone "Room" (box [4 4 4]))
/// > (in-zone (body (ball 1)) "Room") ;=> true
#[word(Sensor)]
fn in_zone(world: &dyn World, b: TargetBody, zone: ZoneId) -> bool {
    world.in_zone(b, zone)
}

/// The bodies in a zone, in the order in which they entered.
/// > (zone "Room" (box [4 4 4]))
/// > (body (ball 1))
/// > (count (zone-bodies "Room")) ;=> 1
#[word(Sensor, check = Steady, check = Gives(body_list))]
fn zone_bodies(cx: &mut Cx, zone: ZoneId) -> Result<Vec<Value>> {
    handles(cx, cx.world.bodies_in(zone))
}

#[derive(Options)]
struct FilterOptions<'a> {
    /// The layers that it sees; by default all.
    hits: Option<Labels>,
    /// A body, or a vector of them, to skip as well as the target.
    ignore: Option<Arg<'a>>,
}

#[derive(Options)]
struct CastOptions<'a> {
    /// How far it looks. By default across the whole scene.
    #[arg(LENGTH, non_negative, or = f64::INFINITY)]
    max: f64,
    filter: FilterOptions<'a>,
}

/// The first body along a line, as `{:body :point :normal :distance}`, or `nil`. It skips the target and zones. From
/// within a solid, the distance is 0.
/// > (ground)
/// > (:distance (ray [0 3 0] [0 -1 0])) ;=> 3
#[word(Sensor, check = Gives(hit_fields))]
fn ray(
    cx: &mut Cx,
    call: &Args,
    origin: WorldPoint,
    dir: WorldVector,
    options: CastOptions,
) -> Result<Value> {
    let ((origin, dir), filter) = (line(cx, origin, dir)?, options.filter.resolve(cx)?);
    let hit = cx.world.ray(origin, dir, options.max, &filter);
    Ok(hit_map(cx, hit.map_err(|invalid| invalid_field(call, invalid))?))
}

/// As `ray`, but sweeps a convex shape. `:distance` is how far the shape gets, and `:point` is where it touches.
/// > (ground)
/// > (:distance (cast (ball 1) [0 3 0] [0 -1 0])) ;=> 2
#[word(Sensor, check = Gives(hit_fields))]
fn cast(
    cx: &mut Cx,
    call: &Args,
    #[arg(convex(heap, arg))] shape: Shape,
    origin: WorldPoint,
    dir: WorldVector,
    options: CastOptions,
) -> Result<Value> {
    let ((origin, dir), filter) = (line(cx, origin, dir)?, options.filter.resolve(cx)?);
    let hit = cx.world.cast(&shape, origin, dir, options.max, &filter);
    Ok(hit_map(cx, hit.map_err(|invalid| invalid_field(call, invalid))?))
}

/// The bodies with any part within `radius` of a point, the nearest first. It skips the target.
/// > (body "Crate" (box [2 2 2]) :at [3 0 0])
/// > (map name-of (nearby [0 0 0] 2.5)) ;=> ["Crate"]
#[word(Sensor, check = Steady, check = Gives(body_list))]
fn nearby(
    cx: &mut Cx,
    call: &Args,
    p: WorldPoint,
    #[arg(LENGTH, non_negative)] radius: f64,
    filter: FilterOptions,
) -> Result<Vec<Value>> {
    let (p, filter) = (frames::place(cx, p, cx.live_target(), Frame::World)?, filter.resolve(cx)?);
    let bodies = cx.world.nearby(p, radius, &filter);
    handles(cx, bodies.map_err(|invalid| invalid_field(call, invalid))?)
}

impl FilterOptions<'_> {
    fn resolve(self, cx: &mut Cx) -> Result<QueryFilter> {
        cx.heap.meter.charge(WORK_PER_QUERY)?;
        let mut ignored: Vec<BodyId> = cx.live_target().into_iter().collect();
        if let Some(arg) = self.ignore {
            for value in one_or_many(cx.heap, arg, |item| Ok(item.value))? {
                ignored.push(match value {
                    // One that has been removed is out of the way already.
                    Value::Handle(Handle { kind: HandleKind::Body, id, .. }) => BodyId::from_bits(id),
                    _ => cx.body(Some(arg.part(value)))?,
                });
            }
        }
        Ok(QueryFilter { layers: self.hits, ignored })
    }
}

/// A ray's origin and unit direction, in the world's frame.
fn line(cx: &mut Cx, origin: Arg, dir: Arg) -> Result<(DVec3, DVec3)> {
    let target = cx.live_target();
    let origin = frames::place(cx, origin, target, Frame::World)?;
    Ok((origin, frames::unit(dir, frames::free_vector(cx, dir, target)?)?))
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

fn hit_map(cx: &mut Cx, hit: Option<QueryHit>) -> Value {
    let Some(QueryHit { body, point, normal, distance }) = hit else { return Value::Nil };
    let body = if cx.world.contains(body) { cx.body_handle(body) } else { Value::Nil };
    cx.heap.record(&[
        ("body", body),
        ("point", point.into()),
        ("normal", normal.into()),
        ("distance", distance.into()),
    ])
}

fn handles(cx: &mut Cx, bodies: Vec<BodyId>) -> Result<Vec<Value>> {
    cx.heap.meter.charge(10 * bodies.len())?;
    Ok(cx.body_handles(bodies))
}
