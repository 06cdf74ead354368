//! The options that the words which make or change a body share. One that is left out keeps the setting as it is.

use glam::DMat3;

use super::fracture::piece_count;
use crate::physics::{BodyKind, BodySettings, MassSpec, Placement};
use crate::words::prelude::*;

const KINDS: &[(&str, BodyKind)] =
    &[("dynamic", BodyKind::Dynamic), ("fixed", BodyKind::Fixed), ("kinematic", BodyKind::Kinematic)];
pub const LOCKS: &[(&str, usize)] = &[("x", 0), ("y", 1), ("z", 2), ("rx", 3), ("ry", 4), ("rz", 5)];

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

/// How a body moves, and then the options of any body.
#[derive(Options)]
pub struct BodyOptions<'a> {
    /// `:dynamic` (the default), `:fixed`, or `:kinematic`, which only its velocities move.
    #[arg(arg.choice(heap, KINDS))]
    r#type: Option<BodyKind>,
    /// The velocity of its centre of mass. By default at rest.
    velocity: Option<WorldVelocity<'a>>,
    /// By default at rest.
    #[arg(ANGULAR_SPEED, in_world)]
    angular_velocity: Option<Arg<'a>>,
    /// By default 1 kg, spread evenly over its shapes.
    mass: Option<Mass>,
    /// In place of `:mass`.
    density: Option<Located<'a, Density>>,
    /// Its moments `[x y z]` about its own axes, or the three rows of its tensor, in place of its shapes'.
    #[arg(INERTIA, inertia_tensor(heap, arg))]
    inertia: Option<DMat3>,
    /// In its own frame, in place of its shapes'.
    center_of_mass: Option<BodyPoint<'a>>,
    /// The rate at which its velocity dies away, in 1/s. By default 0.
    damping: Option<Frequency>,
    /// The same for its angular velocity.
    angular_damping: Option<Frequency>,
    /// How much of gravity it feels. By default 1.
    gravity_scale: Option<Ratio>,
    /// Its drag coefficient in a medium or the air. By default each shape's usual one.
    drag: Option<Ratio>,
    /// A harder hit shatters it, with the event `:shatter`. By default `false`: none does.
    #[arg(IMPULSE, breaking_impulse(arg))]
    fragile: Option<Option<f64>>,
    /// How many pieces it shatters into. By default 12.
    #[arg(RATIO, piece_count(arg))]
    pieces: Option<usize>,
    /// Those of `[:x :y :z :rx :ry :rz]`, the world's axes, along and about which it cannot move.
    #[arg(one_or_many(heap, arg, |arg| arg.choice(heap, LOCKS)))]
    lock: Option<Vec<usize>>,
    /// Whether it looks ahead so as not to pass through things. By default, whenever it is fast for its size.
    ccd: Option<bool>,
    common: StaticOptions<'a>,
}

/// Where a body is, how it meets others and how it looks: all that one which never moves can have.
#[derive(Options)]
pub struct StaticOptions<'a> {
    /// Where its origin is: a vector or a named point. By default the world's.
    at: Option<WorldPoint<'a>>,
    /// How it is turned. By default it is not.
    rotation: Option<DQuat>,
    /// A contact takes the lesser of two. By default 0.5, and 1 for the ground.
    friction: Option<Ratio>,
    /// From 0, the default, to 1. A contact takes the greater of two.
    restitution: Option<Ratio>,
    /// A length, which times the normal force is the torque that resists rolling and spinning. By default 0. A contact
    /// takes the greater of two.
    rolling_friction: Option<Length>,
    /// How fast its surface slides, as a conveyor's belt does, in its own frame. By default it does not.
    #[arg(SPEED, in_body)]
    surface_velocity: Option<Arg<'a>>,
    /// A direction in its own frame, in which others pass through it. By default `false`: there is none.
    one_way: Option<BodyVector<'a>>,
    /// A keyword. By default `:default`.
    layer: Option<Label>,
    /// The layers that it hits; by default all. Two bodies touch only if each hits the other's.
    hits: Option<Labels>,
    /// A keyword or a string. Bodies of one group pass through each other. By default `false`: it is in none.
    #[arg(group_name(heap, arg))]
    group: Option<Option<String>>,
    /// Keywords or strings, for `bodies` and for the filters of events.
    tags: Option<Labels>,
    /// A map that it carries, for `data` and `(:key b)`.
    #[arg(super::body_data::check_map(arg))]
    _data: Option<()>,
    /// For display: a keyword such as `:red`, "#rrggbb", or `[r g b]` from 0 to 1.
    color: Option<Color>,
    /// For display: from 0 to 1, the default.
    opacity: Option<Ratio>,
    /// For display: a factor, or one for each axis. By default 1.
    #[arg(RATIO, factors(arg))]
    scale: Option<DVec3>,
}

/// Stores an option if it was given.
fn set<T>(slot: &mut T, given: Option<T>) {
    if let Some(value) = given {
        *slot = value;
    }
}

impl StaticOptions<'_> {
    /// `body` is what `local` means, and is `None` for one that is being made.
    pub fn apply(self, cx: &mut Cx, body: Option<BodyId>, settings: &mut BodySettings) -> Result<Placement> {
        set(&mut settings.friction, self.friction);
        set(&mut settings.restitution, self.restitution);
        set(&mut settings.rolling_friction, self.rolling_friction);
        set(&mut settings.layer, self.layer);
        set(&mut settings.hits, self.hits.map(Some));
        set(&mut settings.group, self.group);
        set(&mut settings.tags, self.tags);
        set(&mut settings.appearance.color, self.color.map(Some));
        set(&mut settings.appearance.opacity, self.opacity);
        set(&mut settings.appearance.scale, self.scale);
        let own = self.rotation.or(body.map(|body| cx.world.rotation(body))).unwrap_or(DQuat::IDENTITY);
        set(&mut settings.surface_velocity, self.surface_velocity.try_map(|arg| in_own_frame(cx, arg, own))?);
        let one_way = self.one_way.try_map(|arg| match arg.value {
            Value::Bool(false) => Ok(None),
            Value::Bool(true) => Err(arg
                .mismatch("a direction")
                .hint("give the way in which others pass through it, such as [0 1 0]")),
            _ => frames::unit(arg, in_own_frame(cx, arg, own)?).map(Some),
        })?;
        set(&mut settings.one_way, one_way);
        let at = self.at.try_map(|at| frames::place(cx, at, body, Frame::World))?;
        Ok(Placement { at, rotation: self.rotation, ..Placement::default() })
    }
}

impl BodyOptions<'_> {
    pub fn apply(self, cx: &mut Cx, body: Option<BodyId>, settings: &mut BodySettings) -> Result<Placement> {
        let placement = self.common.apply(cx, body, settings)?;
        let own = placement.rotation.or(body.map(|body| cx.world.rotation(body))).unwrap_or(DQuat::IDENTITY);
        let mut vector = |arg| frames::vector(cx, arg, Basis::Turned(own), Frame::World);
        let velocity = self.velocity.try_map(&mut vector)?;
        let angular_velocity = self.angular_velocity.try_map(vector)?;
        let center = self.center_of_mass.try_map(|arg| match body {
            Some(body) => frames::local_place(cx, arg, body),
            None => arg.finite_vec3(),
        })?;
        if let (Some(_), Some(Located { arg, .. })) = (self.mass, self.density) {
            return Err(arg
                .error("a body takes `:mass` or `:density`, not both")
                .hint("leave out one of them"));
        }
        set(&mut settings.center_of_mass, center.map(Some));
        set(&mut settings.kind, self.r#type);
        set(&mut settings.mass, self.mass.map(MassSpec::Mass));
        set(&mut settings.mass, self.density.map(|density| MassSpec::Density(*density)));
        set(&mut settings.inertia, self.inertia.map(Some));
        set(&mut settings.damping, self.damping);
        set(&mut settings.angular_damping, self.angular_damping);
        set(&mut settings.gravity_scale, self.gravity_scale);
        set(&mut settings.drag, self.drag.map(Some));
        set(&mut settings.ccd, self.ccd.map(Some));
        set(&mut settings.fragile, self.fragile);
        set(&mut settings.pieces, self.pieces);
        set(&mut settings.locks, self.lock.map(|locks| std::array::from_fn(|axis| locks.contains(&axis))));
        for (arg, speed) in
            [self.velocity.zip(velocity), self.angular_velocity.zip(angular_velocity)].iter().flatten()
        {
            if *speed != DVec3::ZERO && settings.kind == BodyKind::Fixed {
                let hint = "for one that nothing can stop, use `:type :kinematic`";
                return Err(arg.error("a fixed body cannot move").hint(hint));
            }
        }
        Ok(Placement { velocity, angular_velocity, ..placement })
    }
}

/// A vector in the frame of a body that is turned by `own`.
fn in_own_frame(cx: &mut Cx, arg: Arg, own: DQuat) -> Result<DVec3> {
    Ok(match frames::read(cx, arg, Basis::Turned(own), Frame::Body)? {
        (vector, Basis::Turned(_)) => vector,
        (vector, basis) => own.conjugate() * basis.turn(cx, vector),
    })
}

fn inertia_tensor(heap: &Heap, arg: Arg) -> Result<DMat3> {
    if let Value::Vec3(_) = arg.value {
        return arg.finite_vec3().map(DMat3::from_diagonal);
    }
    let row = |index| heap.nth(arg.value, index).filter(|row| matches!(row, Value::Vec3(_)));
    let (Some(3), Some(x), Some(y), Some(z)) = (heap.length(arg.value), row(0), row(1), row(2)) else {
        let hint = "write the moments as [xx yy zz], or the tensor as [[xx xy xz] [xy yy yz] [xz yz zz]]";
        return Err(arg.mismatch("three numbers, or three rows of three").hint(hint));
    };
    let [x, y, z] = [x, y, z].map(|row| arg.part(row).finite_vec3());
    Ok(DMat3::from_cols(x?, y?, z?))
}

/// `false` is none.
pub fn group_name(heap: &Heap, arg: Arg) -> Result<Option<String>> {
    match arg.value {
        Value::Bool(false) => Ok(None),
        _ => label(heap, arg).map(Some),
    }
}

/// `false` is none.
fn breaking_impulse(arg: Arg) -> Result<Option<f64>> {
    match arg.value {
        Value::Bool(false) => Ok(None),
        _ => arg.non_negative().map(Some),
    }
}

pub fn color(heap: &Heap, arg: Arg) -> Result<DVec3> {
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
