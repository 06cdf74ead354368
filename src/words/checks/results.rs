//! The results of words that are more than one quantity.

use crate::words::prelude::*;

/// The keys of a map, each with the type of its value, or `None` for a handle.
pub type Fields = &'static [(&'static str, Option<ArgType>)];

pub const BODY: (&str, Option<ArgType>) = ("body", None);
pub const OTHER: (&str, Option<ArgType>) = ("other", None);
pub const IMPULSE: (&str, Option<ArgType>) = ("impulse", Some(ArgType::IMPULSE));
pub const POINT: (&str, Option<ArgType>) = ("point", Some(ArgType::LENGTH.in_world()));
pub const NORMAL: (&str, Option<ArgType>) = ("normal", Some(ArgType::ANY.in_world()));
pub const CONTACT: Fields = &[BODY, OTHER, POINT, NORMAL, IMPULSE];

pub fn record(walk: &mut Walk, fields: Fields) -> Fact {
    walk.record(fields.iter().map(|(key, sort)| (*key, sort.map_or(Fact::name(), Fact::of_type))))
}

pub fn hit_fields(walk: &mut Walk, _: &[Fact]) -> Option<Fact> {
    const HIT: Fields = &[BODY, POINT, NORMAL, ("distance", Some(ArgType::LENGTH))];
    Some(record(walk, HIT))
}

pub fn load_fields(walk: &mut Walk, _: &[Fact]) -> Option<Fact> {
    const LOAD: Fields =
        &[("force", Some(ArgType::FORCE.in_world())), ("torque", Some(ArgType::TORQUE.in_world()))];
    Some(record(walk, LOAD))
}

pub fn body_list(walk: &mut Walk, _: &[Fact]) -> Option<Fact> {
    Some(walk.many(Fact::name()))
}

pub fn contact_list(walk: &mut Walk, _: &[Fact]) -> Option<Fact> {
    let contact = record(walk, CONTACT);
    Some(walk.many(contact))
}

pub fn orientation(_: &mut Walk, _: &[Fact]) -> Option<Fact> {
    Some(Fact::orientation())
}

pub fn turned(_: &mut Walk, args: &[Fact]) -> Option<Fact> {
    args.get(1)?.turned_by(args[0])
}
