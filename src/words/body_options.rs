//! The options that `body`, `ground` and `set-body` share.

use glam::DQuat;

use super::fracture::piece_count;
use super::frames::{self, Basis};
use super::prelude::*;
use super::shapes::{each, rotation, scale};
use crate::lang::arg_type::Frame;
use crate::lang::units::Dimension;
use crate::physics::{BodyId, BodyKind, BodySettings, MassSpec, Placement};

const KINDS: &[(&str, BodyKind)] =
    &[("dynamic", BodyKind::Dynamic), ("fixed", BodyKind::Fixed), ("kinematic", BodyKind::Kinematic)];
const LOCKS: &[(&str, usize)] = &[("x", 0), ("y", 1), ("z", 2), ("rx", 3), ("ry", 4), ("rz", 5)];
/// As in CSS.
const COLORS: &[(&str, u32)] = &[
    ("black", 0x000000),
    ("gray", 0x808080),
    ("silver", 0xc0c0c0),
    ("white", 0xffffff),
    ("red", 0xff0000),
    ("orange", 0xffa500),
    ("gold", 0xffd700),
    ("yellow", 0xffff00),
    ("green", 0x008000),
    ("teal", 0x008080),
    ("cyan", 0x00ffff),
    ("blue", 0x0000ff),
    ("purple", 0x800080),
    ("magenta", 0xff00ff),
    ("pink", 0xffc0cb),
    ("brown", 0xa52a2a),
];

/// Declares the options of how a body moves.
pub(super) fn moving(word: Word) -> Word {
    let per_second = ArgType::FREQUENCY;
    word.option("type", ArgType::ANY, "`:dynamic` (the default), `:fixed`, or `:kinematic`, which only its velocities move.")
        .option("velocity", ArgType::SPEED.in_world(), "The velocity of its centre of mass. By default at rest.")
        .option("angular-velocity", ArgType::ANGULAR_SPEED.in_world(), "By default at rest.")
        .option("mass", ArgType::MASS, "By default 1 kg, spread evenly over its shapes.")
        .option("density", ArgType::of(&[Dimension::DENSITY]), "In place of `:mass`.")
        .option("inertia", ArgType::of(&[Dimension::INERTIA]), "Its moments `[x y z]` about its own axes, in place of its shapes'.")
        .option("center-of-mass", ArgType::LENGTH.in_body(), "In its own frame, in place of its shapes'.")
        .option("damping", per_second, "The rate at which its velocity dies away, in 1/s. By default 0.")
        .option("angular-damping", per_second, "The same for its angular velocity.")
        .option("gravity-scale", ArgType::RATIO, "How much of gravity it feels. By default 1.")
        .option("drag", ArgType::RATIO, "Its drag coefficient in a medium or the air. By default each shape's usual one.")
        .option("fragile", ArgType::IMPULSE, "A harder hit shatters it, with the event `:shatter`. By default `false`: none does.")
        .option("pieces", ArgType::RATIO, "How many pieces it shatters into. By default 12.")
        .option("lock", ArgType::ANY, "Those of `[:x :y :z :rx :ry :rz]`, the world's axes, along and about which it cannot move.")
        .option(
            "ccd",
            ArgType::ANY,
            "Whether it looks ahead so as not to pass through things. By default, whenever it is fast for its size.",
        )
}

/// Declares the options of where a body is, how it meets others and how it looks.
pub(super) fn standing(word: Word) -> Word {
    word.option(
        "at",
        ArgType::LENGTH.in_world(),
        "Where its origin is: a vector or a named point. By default the world's.",
    )
    .option("rotation", ArgType::ANY, "How it is turned. By default it is not.")
    .option(
        "friction",
        ArgType::RATIO,
        "A contact takes the lesser of two. By default 0.5, and 1 for the ground.",
    )
    .option("restitution", ArgType::RATIO, "From 0, the default, to 1. A contact takes the greater of two.")
    .option("layer", ArgType::ANY, "A keyword. By default `:default`.")
    .option(
        "hits",
        ArgType::ANY,
        "The layers that it hits; by default all. Two bodies touch only if each hits the other's.",
    )
    .option("tags", ArgType::ANY, "Keywords or strings, for `bodies` and for the filters of events.")
    .option(
        "color",
        ArgType::ANY,
        "For display: a keyword such as `:red`, \"#rrggbb\", or `[r g b]` from 0 to 1.",
    )
    .option("opacity", ArgType::RATIO, "For display: from 0 to 1, the default.")
    .option("scale", ArgType::RATIO, "For display: a factor, or one for each axis. By default 1.")
}

/// Stores an option if it was given.
fn set<T>(slot: &mut T, given: Option<T>) {
    if let Some(value) = given {
        *slot = value;
    }
}

/// Reads the options declared by [`standing`]. `body` is `None` for one that is being made.
pub(super) fn read_standing(
    cx: &mut Cx,
    args: &Args,
    body: Option<BodyId>,
    settings: &mut BodySettings,
) -> Result<Placement> {
    let at = args.read("at", |arg| frames::place(cx, arg, body, Frame::World))?;
    let heap = &*cx.heap;
    set(&mut settings.friction, args.read("friction", Arg::finite)?);
    set(&mut settings.restitution, args.read("restitution", Arg::finite)?);
    set(&mut settings.layer, args.read("layer", |arg| label(heap, arg))?);
    set(
        &mut settings.hits,
        args.read("hits", |arg| one_or_many(heap, arg, |arg| label(heap, arg)).map(Some))?,
    );
    set(&mut settings.tags, args.read("tags", |arg| one_or_many(heap, arg, |arg| label(heap, arg)))?);
    set(&mut settings.look.color, args.read("color", |arg| color(heap, arg).map(Some))?);
    set(&mut settings.look.opacity, args.read("opacity", Arg::finite)?);
    set(&mut settings.look.scale, args.read("scale", scale)?);
    Ok(Placement { at, rotation: args.read("rotation", |arg| rotation(heap, arg))?, ..Placement::default() })
}

/// Reads the options declared by both [`standing`] and [`moving`].
pub(super) fn read_all(
    cx: &mut Cx,
    args: &Args,
    body: Option<BodyId>,
    settings: &mut BodySettings,
) -> Result<Placement> {
    let mut placement = read_standing(cx, args, body, settings)?;
    let own = placement.rotation.or(body.map(|body| cx.world.rotation(body))).unwrap_or(DQuat::IDENTITY);
    let mut vector = |name| args.read(name, |arg| frames::vector(cx, arg, Basis::Turned(own), Frame::World));
    placement.velocity = vector("velocity")?;
    placement.angular_velocity = vector("angular-velocity")?;
    let center = args.read("center-of-mass", |arg| match body {
        Some(body) => frames::local_place(cx, arg, body),
        None => arg.finite_vec3(),
    })?;
    set(&mut settings.center_of_mass, center.map(Some));

    let heap = &*cx.heap;
    if let (Some(_), Some(density)) = (args.option("mass"), args.option("density")) {
        return Err(density
            .error("a body takes `:mass` or `:density`, not both")
            .hint("leave out one of them"));
    }
    set(&mut settings.kind, args.read("type", |arg| arg.choice(heap, KINDS))?);
    set(&mut settings.mass, args.read("mass", Arg::finite)?.map(MassSpec::Mass));
    set(&mut settings.mass, args.read("density", Arg::finite)?.map(MassSpec::Density));
    set(&mut settings.inertia, args.read("inertia", Arg::finite_vec3)?.map(Some));
    set(&mut settings.damping, args.read("damping", Arg::finite)?);
    set(&mut settings.angular_damping, args.read("angular-damping", Arg::finite)?);
    set(&mut settings.gravity_scale, args.read("gravity-scale", Arg::finite)?);
    set(&mut settings.drag, args.read("drag", Arg::finite)?.map(Some));
    set(&mut settings.ccd, args.read("ccd", Arg::boolean)?.map(Some));
    let fragile = |arg: Arg| match arg.value {
        Value::Bool(false) => Ok(None),
        _ => arg.non_negative().map(Some),
    };
    set(&mut settings.fragile, args.read("fragile", fragile)?);
    set(&mut settings.pieces, args.read("pieces", piece_count)?);
    let locks = args.read("lock", |arg| one_or_many(heap, arg, |arg| arg.choice(heap, LOCKS)))?;
    set(&mut settings.locks, locks.map(|locks| std::array::from_fn(|axis| locks.contains(&axis))));

    let speeds = [("velocity", placement.velocity), ("angular-velocity", placement.angular_velocity)];
    for (name, _) in speeds.into_iter().filter(|(_, speed)| speed.is_some_and(|speed| speed != DVec3::ZERO)) {
        if let Some(arg) = args.option(name).filter(|_| settings.kind == BodyKind::Fixed) {
            return Err(arg
                .error("a fixed body cannot move")
                .hint("for one that nothing can stop, use `:type :kinematic`"));
        }
    }
    Ok(placement)
}

/// A keyword or a string, as the name of a layer or a tag.
pub(super) fn label(heap: &Heap, arg: Arg) -> Result<String> {
    match arg.value {
        Value::Keyword(name) => Ok(heap.name(name).into()),
        value => heap.text(value).map(Into::into).ok_or_else(|| arg.mismatch("a keyword or a string")),
    }
}

pub(super) fn one_or_many<T>(heap: &Heap, arg: Arg, convert: impl Fn(Arg) -> Result<T>) -> Result<Vec<T>> {
    match heap.length(arg.value) {
        Some(_) => each(heap, arg, "a vector", convert),
        None => Ok(vec![convert(arg)?]),
    }
}

pub(super) fn color(heap: &Heap, arg: Arg) -> Result<DVec3> {
    let ways = "write a keyword such as `:red`, \"#ff8000\", or [1 0.5 0]";
    let code = match arg.value {
        Value::Vec3(_) => return arg.finite_vec3(),
        Value::Keyword(_) => arg.choice(heap, COLORS)?,
        value => {
            let text = heap.text(value).ok_or_else(|| arg.mismatch("a colour").hint(ways))?;
            let named = COLORS.iter().find(|(name, _)| *name == text).map(|(_, code)| *code);
            named
                .or_else(|| hex_color(text))
                .ok_or_else(|| arg.error(format!("{text:?} is not a colour")).hint(ways))?
        }
    };
    let [_, red, green, blue] = code.to_be_bytes().map(f64::from);
    Ok(DVec3::new(red, green, blue) / 255.0)
}

/// Reads `#rgb` and `#rrggbb`.
fn hex_color(text: &str) -> Option<u32> {
    let digits: Vec<u32> =
        text.strip_prefix('#')?.chars().map(|digit| digit.to_digit(16)).collect::<Option<_>>()?;
    match digits.len() {
        3 => Some(digits.iter().fold(0, |code, digit| (code << 8) | (digit * 0x11))),
        6 => Some(digits.iter().fold(0, |code, digit| (code << 4) | digit)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::hex_color;

    #[test]
    fn colours_are_read_as_in_css() {
        assert_eq!(["#F80", "#12ab9C"].map(hex_color), [Some(0xff8800), Some(0x12ab9c)]);
        assert_eq!(["f80", "#f800", "#+80", "#"].map(hex_color), [None; 4]);
    }
}
