//! Ropes, cloth and soft solids.

use super::bodies::check_room;
use super::body_options::color;
use crate::physics::{SoftForm, SoftId, SoftSettings};
use crate::words::prelude::*;

/// The instructions that making a vertex counts for.
const WORK_PER_VERTEX: usize = 100;

words! { rope, cloth, soft, attach, vertices }

/// The options that all three kinds have.
#[derive(Options)]
struct MaterialOptions {
    /// Of the whole. By default 1 kg.
    #[arg(or = 1.0)]
    mass: Mass,
    /// The rate at which its velocity dies away, in 1/s. By default 0.
    #[arg(or = 0.0)]
    damping: Frequency,
    /// A contact takes the lesser of two. By default 0.5.
    #[arg(or = 0.5)]
    friction: Ratio,
    /// The tension that tears it: of a rope, of one thread of a cloth, or across a solid. By default none does.
    tear: Option<Force>,
    /// For display, as for a body.
    color: Option<Color>,
}

#[derive(Options)]
struct RopeOptions<'a> {
    /// Where one end is: a vector or a named point.
    from: Option<WorldPoint<'a>>,
    /// Where the other is.
    to: Option<WorldPoint<'a>>,
    /// By default the distance between its ends. A longer rope starts as a V.
    length: Option<Located<'a, Length>>,
    /// How many straight pieces it has. By default 20.
    #[arg(RATIO, or = 20)]
    segments: usize,
    /// Half its thickness, for contacts and fluids. By default 1 cm.
    #[arg(or = 0.01)]
    radius: Length,
    /// The ends that stay where they are: `:from`, `:to`, or a vector of both.
    pin: Option<Arg<'a>>,
    material: MaterialOptions,
}

/// Makes a rope, which pulls and cannot push, and gives its handle.
/// > (rope "Line" :from [0 2 0] :to [3 2 0] :segments 6 :pin :from)
/// > (count (vertices "Line")) ;=> 7
#[word(Instant, own_world)]
fn rope(cx: &mut Cx, call: &Args, name: NewName, options: RopeOptions) -> Result<Value> {
    let RopeOptions { from, to, length, segments, radius, pin, material } = options;
    let (Some(from), Some(to)) = (place(cx, from)?, place(cx, to)?) else {
        return Err(
            Fault::new("a rope needs both its ends").hint("give them, as in `:from [0 2 0] :to [1 2 0]`")
        );
    };
    let span = from.distance(to);
    if let Some(Located { value, arg }) = length.filter(|length| length.value < span * (1.0 - 1e-6)) {
        let [length, span] = [value, span].map(show_number);
        let message = format!("a rope of {length} m cannot reach between ends {span} m apart");
        return Err(arg.error(message).hint("leave out `:length` for a rope that just reaches"));
    }
    let length = length.map_or(span, |length| *length);
    if span == 0.0 && length == 0.0 {
        return Err(Fault::new("this rope has no length").hint("move its ends apart, or give a `:length`"));
    }
    material.make(cx, call, &name, SoftForm::Rope { from, to, length, segments, radius }, pin)
}

#[derive(Options)]
struct ClothOptions<'a> {
    /// Where its centre is. By default the origin.
    at: Option<WorldPoint<'a>>,
    /// How it is turned. By default its width is along x and its height along y.
    #[arg(or = DQuat::IDENTITY)]
    rotation: DQuat,
    /// `[width height]`. By default [1 1].
    #[arg(LENGTH, pair(heap, arg, "[width height]"), or = [1.0; 2])]
    size: [f64; 2],
    /// How many it has `[across down]`. By default [10 10].
    #[arg(cell_counts(heap, arg), or = [10; 2])]
    cells: [usize; 2],
    /// What stays where it is: `:top-edge`, `:bottom-edge`, `:left-edge`, `:right-edge`, `:top-left`, `:top-right`,
    /// `:bottom-left`, `:bottom-right`, or a vector of them.
    pin: Option<Arg<'a>>,
    material: MaterialOptions,
}

fn cell_counts(heap: &Heap, arg: Arg) -> Result<[usize; 2]> {
    let expected = "[across down]";
    each(heap, arg, expected, |item| item.count())?.try_into().map_err(|_| arg.mismatch(expected))
}

/// Makes a rectangle of cloth, and gives its handle.
/// > (cloth "Banner" :at [0 2 0] :size [2 1] :pin :top-edge)
/// > (first (vertices "Banner")) ;=> [-1 2.5 0]
#[word(Instant, own_world)]
fn cloth(cx: &mut Cx, call: &Args, name: NewName, options: ClothOptions) -> Result<Value> {
    let ClothOptions { at, rotation, size, cells, pin, material } = options;
    let at = place(cx, at)?.unwrap_or_default();
    material.make(cx, call, &name, SoftForm::Cloth { at, rotation, size, cells }, pin)
}

#[derive(Options)]
struct SolidOptions<'a> {
    /// Where its origin is. By default the world's.
    at: Option<WorldPoint<'a>>,
    /// How it is turned. By default it is not.
    #[arg(or = DQuat::IDENTITY)]
    rotation: DQuat,
    /// In N/m, between opposite faces of a cube of the same volume. By default its own weight squeezes that cube by
    /// about a twentieth.
    stiffness: Option<Stiffness>,
    /// How many it has along its longest side. By default 3.
    #[arg(RATIO, or = 3)]
    cells: usize,
    /// The sides that stay where they are: `:top`, `:bottom`, `:left`, `:right`, `:front` (+z), `:back`, or a vector
    /// of them.
    pin: Option<Arg<'a>>,
    material: MaterialOptions,
}

/// Makes an elastic solid of a convex shape, and gives its handle.
/// > (soft "Jelly" (box [1 1 1]) :at [0 2 0] :cells 2)
/// > (count (vertices "Jelly")) ;=> 27
#[word(Instant, own_world)]
fn soft(cx: &mut Cx, call: &Args, name: NewName, shape: Shape, options: SolidOptions) -> Result<Value> {
    let SolidOptions { at, rotation, stiffness, cells, pin, material } = options;
    let at = place(cx, at)?.unwrap_or_default();
    let (friction, color) = (shape.material().friction, shape.material().color.or(material.color));
    let material = MaterialOptions { friction: friction.unwrap_or(material.friction), color, ..material };
    material.make(
        cx,
        call,
        &name,
        SoftForm::Solid { shape: Box::new(shape), at, rotation, cells, stiffness },
        pin,
    )
}

fn place(cx: &mut Cx, option: Option<Arg>) -> Result<Option<DVec3>> {
    option.try_map(|arg| frames::place(cx, arg, None, Frame::World))
}

impl MaterialOptions {
    fn make(
        self,
        cx: &mut Cx,
        call: &Args,
        name: &NewName,
        form: SoftForm,
        pin: Option<Arg>,
    ) -> Result<Value> {
        let pins = pin.try_map(|pin| one_or_many(cx.heap, pin, |arg| arg.choice(cx.heap, form.parts())))?;
        let (Self { mass, damping, friction, tear, color }, count) = (self, form.vertex_count());
        let settings =
            SoftSettings { form, mass, damping, friction, pins: pins.unwrap_or_default(), tear, color };
        let replaced = name.as_str().and_then(|name| cx.world.own.find_soft(name));
        check_room(cx, count.saturating_sub(replaced.map_or(0, |id| cx.world.own.vertices(id).count())))?;
        cx.heap.meter.charge(count.saturating_mul(WORK_PER_VERTEX))?;
        cx.make(call, HandleKind::Soft, name, |world| {
            world.own.add_soft(name.as_str(), settings.clone()).map(Thing::Soft)
        })
    }
}

/// Ties part of a rope, cloth or soft body to the body `b`, where each is now, so that each pulls the other. `where`
/// is what its `:pin` takes, and any pin there gives way. It lets go when the body is removed.
/// > (rope "Line" :from [0 3 0] :to [0 2 0] :pin :from)
/// > (body "Lamp" (ball 0.1) :at [0 2 0])
/// > (attach "Line" :to "Lamp")
/// > (wait 1s)
/// > (round (height "Lamp")) ;=> 2
#[word(Instant)]
fn attach(
    cx: &mut Cx,
    call: &Args,
    name: SoftId,
    r#where: Arg,
    b: Option<Arg>,
    /// Whether the two still collide. By default they do not.
    #[option(or = false)]
    collide: bool,
) -> Result<()> {
    let known = cx.world.own.soft_settings(name).form.parts();
    let parts = one_or_many(cx.heap, r#where, |arg| arg.choice(cx.heap, known))?;
    let body = cx.body(b)?;
    if cx.world.own.is_camera(body) {
        return Err(invalid_field(call, crate::physics::Violation::JoinedToCamera.of("b")));
    }
    for part in parts {
        cx.heap.meter.charge(cx.world.own.vertices(name).count())?;
        cx.world.own.attach(name, part, body, collide).map_err(|invalid| invalid_field(call, invalid))?;
    }
    Ok(())
}

/// Where the vertices of a rope, cloth or soft body are in the world: a rope's from `:from` to `:to`, and a cloth's
/// row by row from the top left. A tear adds vertices, and changes the order.
/// > (vertices (rope :from [0 1 0] :to [2 1 0] :segments 2)) ;=> [[0 1 0] [1 1 0] [2 1 0]]
#[word(Sensor)]
fn vertices(cx: &Cx, name: SoftId) -> Result<Vec<Value>> {
    let vertices: Vec<Value> = cx.world.own.vertices(name).map(Value::from).collect();
    cx.heap.meter.charge(vertices.len()).map(|()| vertices)
}
