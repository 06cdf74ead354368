//! Zones, which are trigger volumes, and scene queries: ray casts, shape casts and overlaps.

use crate::physics::{Occupant, QueryFilter, QueryHit, SoftId, ZoneId};
use crate::words::checks::results::{body_list, hit_fields};
use crate::words::prelude::*;
use crate::words::things::HandleId;

/// The instructions that making a zone, or one query, counts for.
const WORK_PER_ZONE: usize = 500;
const WORK_PER_QUERY: usize = 50;
/// So many vertices of soft bodies add one more to a query.
const VERTICES_PER_WORK: usize = 16;

words! { zone, in_zone, zone_bodies, ray, cast, nearby }

/// Makes a region of a convex shape, and gives its handle. It sends `:enter` and `:exit`, with `:zone` and `:body`,
/// for any body but a fixed one or its carrier, and for ropes, cloth and soft solids. Every enter has one exit, also
/// when the body crosses within a step or either is removed.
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

/// Whether any part of a body, rigid or soft, is in a zone that counts it.
/// > (zone "Room" (box [4 4 4]))
/// > (in-zone (body (ball 1)) "Room") ;=> true
#[word(Sensor)]
fn in_zone(cx: &mut Cx, b: SubjectArg, zone: ZoneId) -> Result<bool> {
    Ok(match occupant(cx, b)? {
        Occupant::Body(body) => cx.world.in_zone(body, zone),
        Occupant::Soft(soft) => cx.world.own.softs_in(zone).any(|inside| inside == soft),
    })
}

/// The bodies in a zone, and then the soft bodies, each in the order in which they entered.
/// > (zone "Room" (box [4 4 4]))
/// > (body (ball 1))
/// > (count (zone-bodies "Room")) ;=> 1
#[word(Sensor, check = Steady, check = Gives(body_list))]
fn zone_bodies(cx: &mut Cx, zone: ZoneId) -> Result<Vec<Value>> {
    let bodies = cx.world.bodies_in(zone).into_iter().map(Occupant::Body);
    let inside: Vec<_> = bodies.chain(cx.world.own.softs_in(zone).map(Occupant::Soft)).collect();
    handles(cx, inside.into_iter())
}

#[derive(Options)]
struct FilterOptions<'a> {
    /// The layers that it sees; by default all.
    hits: Option<Labels>,
    /// A body, rigid or soft, or a vector of them, to skip as well as the target.
    ignore: Option<Arg<'a>>,
}

#[derive(Options)]
struct CastOptions<'a> {
    /// How far it looks. By default across the whole scene.
    #[arg(LENGTH, non_negative, or = f64::INFINITY)]
    max: f64,
    filter: FilterOptions<'a>,
}

/// The first body along a line, rigid or soft, as `{:body :point :normal :distance}`, or `nil`. It skips the target
/// and zones. From within a solid, the distance is 0.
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
    let hit =
        cx.world.ray(origin, dir, options.max, &filter).map_err(|invalid| invalid_field(call, invalid))?;
    let soft = cx.world.own.ray_at_softs(origin, dir, hit.map_or(options.max, |hit| hit.distance), &filter);
    Ok(nearer_hit(cx, hit, soft))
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
    let hit = hit.map_err(|invalid| invalid_field(call, invalid))?;
    let max = hit.map_or(options.max, |hit| hit.distance);
    let soft = cx.world.own.cast_at_softs(&shape, origin, dir, max, &filter);
    Ok(nearer_hit(cx, hit, soft))
}

/// The bodies, rigid or soft, with any part within `radius` of a point, the nearest first. It skips the target.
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
    let bodies = cx.world.nearby(p, radius, &filter).map_err(|invalid| invalid_field(call, invalid))?;
    if cx.world.own.softs().is_empty() {
        return handles(cx, bodies.into_iter().map(Occupant::Body));
    }
    let found = cx.world.own.with_softs_nearby(bodies, p, radius, &filter);
    handles(cx, found.into_iter())
}

impl From<Occupant> for Thing {
    fn from(occupant: Occupant) -> Self {
        match occupant {
            Occupant::Body(body) => Self::Body(body),
            Occupant::Soft(soft) => Self::Soft(soft),
        }
    }
}

/// The body or the soft body that an argument names, or without one the target.
fn occupant(cx: &mut Cx, arg: Option<Arg>) -> Result<Occupant> {
    let is_soft = |cx: &Cx, value: Value| match value {
        Value::Handle(Handle { kind, .. }) => kind == HandleKind::Soft,
        Value::Str(name) => {
            let name = cx.heap.str(name);
            cx.world.own.find_soft(name).is_some() && cx.world.find(name).is_none()
        }
        _ => false,
    };
    match arg {
        Some(arg) if is_soft(cx, arg.value) => cx.id_of(arg, HandleKind::Soft).map(Occupant::Soft),
        _ => cx.body(arg).map(Occupant::Body),
    }
}

impl FilterOptions<'_> {
    fn resolve(self, cx: &mut Cx) -> Result<QueryFilter> {
        cx.heap.meter.charge(WORK_PER_QUERY + cx.world.own.vertex_count() / VERTICES_PER_WORK)?;
        let mut ignored: Vec<BodyId> = cx.live_target().into_iter().collect();
        let mut ignored_softs = Vec::new();
        if let Some(arg) = self.ignore {
            for value in one_or_many(cx.heap, arg, |item| Ok(item.value))? {
                match value {
                    // One that has been removed is out of the way already.
                    Value::Handle(Handle { kind: HandleKind::Body, id, .. }) => {
                        ignored.push(BodyId::from_bits(id))
                    }
                    Value::Handle(Handle { kind: HandleKind::Soft, id, .. }) => {
                        ignored_softs.push(SoftId::from_bits(id))
                    }
                    _ => match occupant(cx, Some(arg.part(value)))? {
                        Occupant::Body(body) => ignored.push(body),
                        Occupant::Soft(soft) => ignored_softs.push(soft),
                    },
                }
            }
        }
        Ok(QueryFilter { layers: self.hits, ignored, ignored_softs })
    }
}

/// A ray's origin and unit direction, in the world's frame.
fn line(cx: &mut Cx, origin: Arg, dir: Arg) -> Result<(DVec3, DVec3)> {
    let target = cx.live_target();
    let origin = frames::place(cx, origin, target, Frame::World)?;
    Ok((origin, frames::unit(dir, frames::free_vector(cx, dir, target)?)?))
}

fn convex(heap: &Heap, arg: Arg) -> Result<Shape> {
    let shape = shape(heap, arg, "a shape, such as (ball 0.1)")?;
    match shape.is_convex() {
        true => Ok(shape),
        false => Err(arg
            .error(format!("{} needs a convex shape, but this is only a surface", arg.taker()))
            .hint("use a `box`, a `hull`, or a mesh that is closed and has no hollows")),
    }
}

/// At equal distances, the rigid body is the one that is hit.
fn nearer_hit(cx: &mut Cx, rigid: Option<QueryHit>, soft: Option<QueryHit<SoftId>>) -> Value {
    match (rigid, soft) {
        (_, Some(hit)) if rigid.is_none_or(|rigid| hit.distance < rigid.distance) => {
            let body = cx.handle(Thing::Soft(hit.body));
            hit_map(cx, body, hit)
        }
        (Some(hit), _) => {
            let body = if cx.world.contains(hit.body) { cx.body_handle(hit.body) } else { Value::Nil };
            hit_map(cx, body, hit)
        }
        (None, _) => Value::Nil,
    }
}

fn hit_map<Id>(cx: &mut Cx, body: Value, hit: QueryHit<Id>) -> Value {
    let QueryHit { point, normal, distance, .. } = hit;
    cx.heap.record(&[
        ("body", body),
        ("point", point.into()),
        ("normal", normal.into()),
        ("distance", distance.into()),
    ])
}

fn handles(cx: &mut Cx, found: impl ExactSizeIterator<Item = Occupant>) -> Result<Vec<Value>> {
    cx.heap.meter.charge(10 * found.len())?;
    Ok(found.map(|occupant| cx.handle(occupant.into())).collect())
}
