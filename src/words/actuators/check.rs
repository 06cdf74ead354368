//! Load-time checks of actuators. Only the text shows these mistakes: by the time it runs, `180deg` is a number.
//!
//! Over an angle, a plain number counts cycles, so an angle in radians would be silently misread. While the walk is
//! inside such an actuator, its domain is set to the angle.

use crate::lang::check::Measure;
use crate::lang::tree::{Expr, ExprKind};
use crate::words::prelude::*;

/// The fields that are lengths along a profile's x.
const EXTENTS: &[&str] = &["offset", "period", "duration", "after", "time", "keys"];

/// The fields whose dimension follows from the kind: the kind, its noun, the field and the dimension.
const SIZES: &[(&str, &str, &str, Dimension)] = &[
    ("force", "a force", "magnitude", Dimension::FORCE),
    ("impulse", "an impulse", "magnitude", Dimension::IMPULSE),
    ("torque", "a torque", "magnitude", Dimension::TORQUE),
    ("spin", "a spin", "speed", Dimension::ANGULAR_SPEED),
    ("spin", "a spin", "max-torque", Dimension::TORQUE),
];

type Fields<'e> = Vec<(&'e str, &'e Expr)>;

pub fn check_call(walk: &mut Walk, taker: Taker, call: &WordCall) {
    let mut fields = call.positional.get(1).map(|more| fields_of(walk, more)).unwrap_or_default();
    fields.extend(call.options.iter().map(|(index, value)| (&*taker.word.options[*index].name, value)));
    // A map of further fields could hold an `:over` that cannot be seen here.
    if call.positional.len() == 1 && field(&fields, "over").is_none() {
        check_offsets_are_times(walk, &fields);
    }
    check_fields(walk, &fields);
}

/// Any map may be an actuator, or a part of one.
pub fn check_map(walk: &mut Walk, map: &Expr) {
    check_fields(walk, &fields_of(walk, map));
}

/// For a constructor of profiles, whose first argument is a length along x.
pub fn check_extent_argument(walk: &mut Walk, _: Taker, call: &WordCall) {
    if let (Some(Dimension::ANGLE), Some(extent)) = (walk.domain, call.positional.first()) {
        check_extent(walk, extent);
    }
}

fn check_fields(walk: &mut Walk, fields: &Fields) {
    let node = field(fields, "node");
    if let (Some(over), Some(_)) = (field(fields, "over"), node) {
        walk.domain = field(&fields_of(walk, over), "angle").map(|_| Dimension::ANGLE);
    }
    if walk.domain == Some(Dimension::ANGLE) {
        EXTENTS.iter().filter_map(|name| field(fields, name)).for_each(|extent| check_extent(walk, extent));
    }
    let kind = node.and(field(fields, "kind")).and_then(|kind| walk.keyword(kind));
    for &(_, noun, key, wanted) in SIZES.iter().filter(|size| Some(size.0) == kind) {
        field(fields, key).into_iter().for_each(|size| check_size(walk, noun, key, size, wanted));
    }
}

fn field<'e>(fields: &Fields<'e>, name: &str) -> Option<&'e Expr> {
    fields.iter().find(|(key, _)| *key == name).map(|(_, value)| *value)
}

fn fields_of<'e, 't: 'e>(walk: &Walk<'t>, map: &'e Expr) -> Fields<'e> {
    let ExprKind::Map(parts) = &map.kind else { return Vec::new() };
    parts.as_chunks().0.iter().filter_map(|[key, value]| Some((walk.keyword(key)?, value))).collect()
}

fn check_extent(walk: &mut Walk, extent: &Expr) {
    if let ExprKind::Vector(keys) = &extent.kind {
        for key in keys {
            if let ExprKind::Vector(pair) = &key.kind {
                pair.iter().take(1).for_each(|x| check_extent(walk, x));
            }
        }
    } else if is_angle(walk, extent) {
        let (place, written) = (walk.place(extent), walk.quote(walk.place(extent)));
        let hint = match written.starts_with(|c: char| c.is_ascii_digit() || "-.".contains(c)) {
            true => format!("write it as a string: `\"{written}\"`"),
            false => format!("write it as a string, such as `\"180deg\"`, or as `{{:rad {written}}}`"),
        };
        let message = "over an angle a plain number counts cycles, so this angle would be misread";
        walk.report(Diagnostic::error(place, message).label("an angle").hint(hint));
    } else if let found = walk.known(extent).measure
        && !found.fits(Dimension::RATIO)
    {
        let message = format!("over an angle a plain number counts cycles, but this is {}", found.noun());
        let hint = "give cycles, as in `0.25`, or an angle as a string, as in `\"90deg\"`";
        walk.report(Diagnostic::error(walk.place(extent), message).hint(hint));
    }
}

fn is_angle(walk: &Walk, expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Word(call) if matches!(&*walk.loaded.dictionary[call.word].name, "+" | "-" | "*") => {
            call.positional.iter().any(|operand| is_angle(walk, operand))
        }
        _ => walk.known(expr).measure == Measure::Exact(Dimension::ANGLE),
    }
}

fn check_offsets_are_times(walk: &mut Walk, fields: &Fields) {
    let mut fields = fields.clone();
    let instances = field(&fields, "instances").map(|list| &list.kind);
    if let Some(ExprKind::Vector(instances)) = instances {
        fields.extend(instances.iter().flat_map(|instance| fields_of(walk, instance)));
    }
    for (_, offset) in fields.into_iter().filter(|(key, _)| *key == "offset") {
        let found = walk.known(offset).measure;
        if !found.fits(Dimension::TIME) {
            let message = format!("`:offset` must be a time, but this is {}", found.noun());
            let hint = "this actuator runs over time; `:over` changes that";
            walk.report(Diagnostic::error(walk.place(offset), message).hint(hint));
        }
    }
}

fn check_size(walk: &mut Walk, kind: &str, key: &str, size: &Expr, wanted: Dimension) {
    let found = walk.known(size).measure;
    if !found.fits(wanted) {
        let message = format!("this actuator is {kind}, but its `:{key}` is {}", found.noun());
        let hint = format!("give it in `{}`, or change the `:kind`", wanted.si_suffix());
        walk.report(Diagnostic::error(walk.place(size), message).hint(hint));
    }
}
