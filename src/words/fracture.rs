//! Shattering bodies, by the word or by a hard hit.

use super::prelude::*;
use super::refusals::{explain, figure};
use super::things::{Thing, remove_thing};
use crate::lang::diagnostic::Severity;
use crate::lang::heap::mix;
use crate::lang::limits::Limit;
use crate::physics::{BodyId, Contact, InvalidField, MAX_PIECES, fracture_work};
use crate::scene::Origin;
use crate::schedule::{Event, Stream};

pub(super) fn declare(words: &mut Chapter) {
    words.world(
        instant("shatter")
            .subject("b")
            .option("pieces", ArgType::RATIO, "From 2 to 1,000. By default the body's own `:pieces`, which is 12.")
            .doc(
                "Replaces a body of one convex shape with Voronoi fragments, and gives them in a vector. They keep \
                 its mass, volume, momentum and angular momentum, and take its material, layer, tags and look. \
                 They are dynamic, and not fragile. The pattern follows the scene's seed.",
            )
            .example("(count (shatter (body (box [1 0.1 1])) :pieces 9))\n;=> 9"),
        |cx, args| {
            let body = cx.body(args.subject())?;
            let own = cx.rapier(args)?.settings(body).pieces;
            let count = args.read("pieces", piece_count)?.unwrap_or(own);
            let birth = cx.birth(args);
            let pieces = add_pieces(cx, body, count, Some(birth), 1)?;
            remove_body(cx, body);
            Ok(pieces)
        },
    );
}

pub(super) fn piece_count(arg: Arg) -> Result<usize> {
    let count = arg.finite()?;
    if count.fract() == 0.0 && (2.0..=MAX_PIECES as f64).contains(&count) {
        return Ok(count as usize);
    }
    Err(arg
        .out_of_range(&format!("a whole number from 2 to {MAX_PIECES}"), figure(count))
        .hint("for finer pieces, shatter the pieces again"))
}

fn birth_of(cx: &Cx, body: BodyId) -> Option<Origin> {
    let (kind, id) = Thing::Body(body).key();
    cx.scene.provenance.birth(kind, id).copied()
}

fn remove_body(cx: &mut Cx, body: BodyId) {
    let (kind, id) = Thing::Body(body).key();
    remove_thing(cx, kind, id);
}

/// Gives a vector of the pieces. `leaving` bodies, this among them, are about to be removed.
fn add_pieces(
    cx: &mut Cx,
    body: BodyId,
    count: usize,
    caller: Option<Origin>,
    leaving: usize,
) -> Result<Value> {
    let (seed, birth, death) = (cx.seed(), birth_of(cx, body).or(caller), cx.scene.emitters.death_of(body));
    let meter = &cx.heap.meter;
    if super::bodies::population(cx) - leaving + count > meter.limits.bodies {
        return Err(meter.limits.passed(Limit::Bodies));
    }
    // The pattern depends on no program's stream, since no program is running when a hit breaks a body.
    let name = cx.world.name(body).bytes();
    let mut stream = Stream::new(name.fold(cx.here.time, |hash, byte| mix(hash, byte.into())));
    let Some(world) = cx.world.rapier_mut() else { return Ok(Value::Nil) };
    meter.charge(fracture_work(world.shapes(body), count))?;
    let pieces = world.add_fragments(body, count, &mut || stream.draw(seed)).map_err(
        |InvalidField { field, problem }| {
            explain("shatter", &format!("a piece's `:{field}`"), field, problem)
        },
    )?;
    let mut handles = Vec::with_capacity(count);
    for piece in pieces {
        let (kind, id) = Thing::Body(piece).key();
        if let Some(birth) = birth {
            cx.scene.provenance.record(kind, id, birth);
        }
        if let Some(death) = death {
            cx.scene.emitters.doom(piece, death);
        }
        handles.push(cx.body_handle(piece));
    }
    Ok(cx.heap.vector(&handles))
}

/// Shatters each fragile body that these contacts hit harder than it can bear.
pub fn shatter_fragile(cx: &mut Cx, impacts: &[Contact]) {
    let Some(world) = cx.world.rapier() else { return };
    let turned =
        |hit: &Contact| Contact { body: hit.other, other: hit.body, normal: 0.0 - hit.normal, ..*hit };
    let is_fatal = |hit: &Contact| {
        cx.world.contains(hit.body) && world.settings(hit.body).fragile.is_some_and(|most| hit.impulse > most)
    };
    let sides = impacts.iter().flat_map(|hit| [*hit, turned(hit)]);
    let mut hits: Vec<_> = sides.filter(is_fatal).map(|hit| (hit, world.settings(hit.body).pieces)).collect();
    hits.sort_by(|(a, _), (b, _)| a.body.cmp(&b.body).then(b.impulse.total_cmp(&a.impulse)));
    hits.dedup_by_key(|(hit, _)| hit.body);

    // All are removed last, lest a piece take the slot, and so the name, of a body that an event tells of.
    let mut broken = Vec::new();
    for (hit, count) in hits {
        match add_pieces(cx, hit.body, count, None, broken.len() + 1) {
            Ok(pieces) => {
                announce(cx, &hit, pieces);
                broken.push(hit.body);
            }
            Err(mut fault) => {
                fault.span = birth_of(cx, hit.body).map(|birth| birth.span);
                cx.report(Severity::Error, fault);
            }
        }
    }
    broken.into_iter().for_each(|body| remove_body(cx, body));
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
    let event = Event::Map(name, cx.heap.record(&fields));
    cx.scene.schedule.events.queue.push_back(event);
}
