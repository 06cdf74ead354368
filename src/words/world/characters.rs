//! Kinematic character controllers, and the words that move them.

use super::bodies::make_body;
use super::body_options::{LOCKS, StaticOptions};
use crate::physics::{BodyKind, BodySettings, ClimbLimits, Geometry, MassSpec};
use crate::scene::form_effects::BodySpec;
use crate::words::prelude::*;

/// In m/s. Each step's move is a shape cast through the world, so its length is bounded.
const MAX_SPEED: f64 = 1000.0;
const MAX_STEP: f64 = 100.0;
const MAX_SLOPE: f64 = 85f64.to_radians();

words! { character, walk, jump, grounded }

#[derive(Options)]
struct CharacterOptions<'a> {
    common: StaticOptions<'a>,
    /// The highest step that it climbs, or follows down. By default 30 cm.
    #[arg(LENGTH, step_height(arg), or = 0.3)]
    step: f64,
    /// The steepest ground that it stands on, up to 85°. By default 45°.
    #[arg(ANGLE, slope_angle(arg), or = 45f64.to_radians())]
    slope: f64,
    /// It weighs this much, and pushes with up to 9.81 N for each kilogram. By default 70 kg.
    #[arg(or = 70.0)]
    mass: Mass,
    /// It keeps this until it lands. By default at rest.
    velocity: Option<WorldVelocity<'a>>,
    /// How much of gravity it feels. By default 1.
    #[arg(or = 1.0)]
    gravity_scale: Ratio,
    /// Those of `[:x :y :z :rx :ry :rz]`, the world's axes, along and about which it cannot move.
    #[arg(one_or_many(heap, arg, |arg| arg.choice(heap, LOCKS)))]
    lock: Option<Vec<usize>>,
}

/// Makes an upright body of one convex shape that falls, climbs steps, rides and weighs on what it stands on, and
/// pushes what it meets. Gives its handle. `walk` and `jump` move it, and so do forces, impulses and joints.
/// Any shapes after the first are only drawn, and have `:collide false`.
/// > (ground)
/// > (character "Hero" (capsule 0.3 1.8) :at [0 2 0])
/// > (wait 1s)
/// > (grounded "Hero") ;=> true
#[word(Instant)]
fn character(
    cx: &mut Cx,
    call: &Args,
    name: NewName,
    #[arg(convex(heap, arg))] shape: Shape,
    drawn: Rest,
    options: CharacterOptions,
) -> Result<Value> {
    let mut shapes = vec![shape];
    for arg in drawn {
        shapes.push(only_drawn(cx.heap, arg)?);
    }
    let CharacterOptions { common, step, slope, mass, velocity, gravity_scale, lock } = options;
    let locks = std::array::from_fn(|axis| lock.as_ref().is_some_and(|locks| locks.contains(&axis)));
    let (kind, mass) = (BodyKind::Kinematic, MassSpec::Mass(mass));
    let mut settings = BodySettings { kind, mass, gravity_scale, locks, ..BodySettings::default() };
    let mut placement = common.apply(cx, None, &mut settings)?;
    let own = Basis::Turned(placement.rotation.unwrap_or_default());
    placement.velocity = velocity.try_map(|velocity| frames::vector(cx, velocity, own, Frame::World))?;
    super::meshes::check_materials(cx, call, &shapes, &settings);
    let handle = make_body(
        cx,
        call,
        &name,
        &shapes,
        BodySpec { settings, placement },
        Some(ClimbLimits { step, slope }),
    )?;
    super::meshes::add_points(cx, call, handle, &shapes)?;
    Ok(handle)
}

fn only_drawn(heap: &Heap, arg: Arg) -> Result<Shape> {
    let shape: &Shape = arg.object(heap, "shapes, such as (ball 0.1)")?;
    if shape.collides() {
        return Err(arg
            .error("only a character's first shape can collide")
            .hint("give this one `:collide false`"));
    }
    Ok(shape.clone())
}

fn convex(heap: &Heap, arg: Arg) -> Result<Shape> {
    let shape = shape(heap, arg, "a shape, such as (capsule 0.3 1.8)")?;
    if matches!(shape.geometry(), Geometry::Mesh { .. } | Geometry::Heightfield { .. }) {
        let fault = arg.error("a character needs a convex shape");
        return Err(fault.hint("give it one such as (capsule 0.3 1.8), or a `hull`"));
    }
    Ok(shape)
}

fn step_height(arg: Arg) -> Result<f64> {
    arg.non_negative()?;
    within(arg, 0.0..=MAX_STEP, format_args!("at most {MAX_STEP} m"))
}

fn slope_angle(arg: Arg) -> Result<f64> {
    match arg.finite()? {
        slope if (0.0..=MAX_SLOPE + 1e-9).contains(&slope) => Ok(slope),
        _ => Err(arg
            .error("`:slope` must be from 0° to 85°")
            .hint("a plain number is in radians: write degrees as in `45deg`")),
    }
}

/// Moves a character at a level velocity over its ground, or through the air. The y of the velocity is left out.
/// Walks add up, and it stops at once when they end. While it hangs from a joint, a walk only swings it.
/// > (ground)
/// > (bind (character (capsule 0.3 1.8) :at [0 0.9 0])
/// >   (during 2s (walk [1.5 0 0]))
/// >   (round (x (position)))) ;=> 3
#[word(Action)]
fn walk(cx: &mut Cx, call: &Args, b: TargetBody, velocity: WorldVelocity) -> Result<Effect> {
    check_is_character(cx, call, b)?;
    let level = frames::vector(cx, velocity, Basis::Of(b), Frame::World)?.with_y(0.0);
    check_speed(velocity, level.length())?;
    if !cx.world.is_own() {
        // The walk is applied later, when a refusal would have no place.
        cx.world.add_walk(b, DVec3::ZERO).map_err(|invalid| invalid_field(call, invalid))?;
    }
    Ok(Effect::Walk(level))
}

/// Sends a character upward at `speed`, added to its ground's. It works in the air too: test `grounded` to forbid
/// that.
/// > (bind (character (capsule 0.3 1.8)) (jump 4m/s) (velocity)) ;=> [0 4 0]
#[word(Instant)]
fn jump(cx: &mut Cx, call: &Args, b: TargetBody, #[arg(SPEED)] speed: Arg) -> Result<()> {
    check_is_character(cx, call, b)?;
    let speed = check_speed(speed, speed.non_negative()?)?;
    cx.world.start_jump(b, speed).map_err(|invalid| invalid_field(call, invalid))
}

/// Whether a character stands on ground that is no steeper than its `:slope`.
/// > (ground)
/// > (grounded (character (capsule 0.3 1.8) :at [0 0.9 0])) ;=> true
#[word(Sensor)]
fn grounded(cx: &Cx, call: &Args, b: TargetBody) -> Result<bool> {
    check_is_character(cx, call, b)?;
    cx.world.is_on_ground(b).map_err(|invalid| invalid_field(call, invalid))
}

/// A host judges that for itself.
fn check_is_character(cx: &Cx, call: &Args, body: BodyId) -> Result<()> {
    if !cx.world.is_own() || cx.world.is_known_character(body) {
        return Ok(());
    }
    let message =
        format!("`{}` needs a character, but {:?} is a plain body", call.word.name, cx.world.name(body));
    Err(Fault::new(message).hint("make it with `character` in place of `body`"))
}

fn check_speed(arg: Arg, speed: f64) -> Result<f64> {
    if speed > MAX_SPEED {
        return Err(arg.out_of_range(&format!("at most {MAX_SPEED} m/s"), show_number(speed)));
    }
    Ok(speed)
}
