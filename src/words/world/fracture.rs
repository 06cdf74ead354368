//! Voronoi fracture of bodies, by the word `shatter` or by a hard impact.

use super::bodies;
use crate::physics::{Contact, MAX_PIECES, fracture_work};
use crate::schedule::QueuedEvent;
use crate::words::prelude::*;

words! { shatter }

/// Replaces a body of one convex shape with Voronoi fragments, and gives them in a vector. They keep its mass,
/// volume, momentum and angular momentum, and take its material, layer, group, tags and look. They are dynamic, and
/// not fragile. The pattern follows the scene's seed.
/// > (count (shatter (body (box [1 0.1 1])) :pieces 9)) ;=> 9
#[word(Instant, own_world)]
fn shatter(
    cx: &mut Cx,
    call: &Args,
    b: TargetBody,
    /// From 2 to 1,000. By default the body's own `:pieces`, which is 12.
    #[option(RATIO, piece_count(arg))]
    pieces: Option<usize>,
) -> Result<Value> {
    let (count, origin) = (pieces.unwrap_or(cx.world.own.settings(b).pieces), cx.origin(call));
    let pieces = add_pieces(cx, b, count, Some(origin), 1)?;
    cx.remove(Thing::Body(b));
    Ok(pieces)
}

pub fn piece_count(arg: Arg) -> Result<usize> {
    let count = arg.finite()?;
    if count.fract() == 0.0 && (2.0..=MAX_PIECES as f64).contains(&count) {
        return Ok(count as usize);
    }
    Err(arg
        .out_of_range(&format!("a whole number from 2 to {MAX_PIECES}"), show_number(count))
        .hint("for finer pieces, shatter the pieces again"))
}

/// Gives a vector of the pieces. `leaving` bodies, this among them, are about to be removed.
fn add_pieces(
    cx: &mut Cx,
    body: BodyId,
    count: usize,
    caller: Option<Origin>,
    leaving: usize,
) -> Result<Value> {
    let (seed, expiry) = (cx.seed(), cx.scene.emitters().expiry_of(body));
    let origin = cx.origin_of(Thing::Body(body)).or(caller);
    let meter = &cx.heap.meter;
    if bodies::population(cx) - leaving + count > meter.limits.bodies {
        return Err(meter.limits.passed(Limit::Bodies));
    }
    // The pattern depends on no program's stream, since no program is running when a hit breaks a body.
    let name = cx.world.name(body).bytes();
    let mut stream = RngStream::new(name.fold(cx.here.time, |hash, byte| mix(hash, byte.into())));
    let world = &mut *cx.world.own;
    meter.charge(fracture_work(world.shapes(body), count))?;
    let pieces = world.add_fragments(body, count, &mut || stream.draw(seed)).map_err(
        |InvalidField { field, problem }| {
            explain("shatter", &format!("a piece's `:{field}`"), field, problem)
        },
    )?;
    let mut handles = Vec::with_capacity(count);
    for piece in pieces {
        if let Some(origin) = origin {
            cx.set_origin(Thing::Body(piece), origin);
        }
        if let Some(expiry) = expiry {
            cx.scene.emitters_mut().expire_at(piece, expiry);
        }
        cx.replace_data(piece, cx.data_of(body).unwrap_or_default());
        handles.push(cx.body_handle(piece));
    }
    Ok(cx.heap.vector(&handles))
}

/// Shatters each fragile body that one of these impacts hits with more than its `:fragile` impulse.
pub fn shatter_fragile(cx: &mut Cx, impacts: &[Contact]) {
    if !cx.world.is_own() {
        return;
    }
    let world = &*cx.world.own;
    let turned =
        |hit: &Contact| Contact { body: hit.other, other: hit.body, normal: 0.0 - hit.normal, ..*hit };
    let is_fatal = |hit: &Contact| {
        cx.world.contains(hit.body) && world.settings(hit.body).fragile.is_some_and(|most| hit.impulse > most)
    };
    let sides = impacts.iter().flat_map(|hit| [*hit, turned(hit)]);
    let mut hits: Vec<_> = sides.filter(is_fatal).map(|hit| (hit, world.settings(hit.body).pieces)).collect();
    hits.sort_by(|(a, _), (b, _)| a.body.cmp(&b.body).then(b.impulse.total_cmp(&a.impulse)));
    hits.dedup_by_key(|(hit, _)| hit.body);

    // All are removed last, or a piece could reuse the slot, and so the name, of a body that an event names.
    let mut broken = Vec::new();
    for (hit, count) in hits {
        match add_pieces(cx, hit.body, count, None, broken.len() + 1) {
            Ok(pieces) => {
                announce(cx, &hit, pieces);
                broken.push(hit.body);
            }
            Err(fault) => cx.report_at_origin(Severity::Error, Thing::Body(hit.body), fault),
        }
    }
    broken.into_iter().for_each(|body| cx.remove(Thing::Body(body)));
}

fn announce(cx: &mut Cx, hit: &Contact, pieces: Value) {
    let name = cx.heap.intern("shatter");
    let fields = [
        ("type", Value::Keyword(name)),
        ("body", cx.body_handle(hit.body)),
        ("pieces", pieces),
        ("other", cx.body_handle(hit.other)),
        ("point", hit.point.into()),
        ("normal", hit.normal.into()),
        ("impulse", hit.impulse.into()),
    ];
    let event = QueuedEvent::Map(name, cx.heap.record(&fields));
    cx.scene.schedule_mut().events.queue.push_back(event);
}
