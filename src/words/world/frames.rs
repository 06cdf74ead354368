//! Frames of reference: marking a vector with one, and turning it from one into another.
//!
//! A plain vector is in the frame that its parameter declares. `world`, `local` and `frame` override that by wrapping
//! it in a [`Marked`]. What `local` means depends on the body that a word acts on, so a word takes such an argument
//! unconverted, and resolves it here.

use serde::{Deserialize, Serialize};

use super::shapes;
use crate::actuators;
use crate::physics::{MAX_LOAD, fits};
use crate::words::prelude::*;

words! { in_world, local, frame, to_world, to_local, point }

/// Marks a vector as being in the world's frame. A vector with a size, such as a force or a velocity, is there
/// already, and so is all placement in words that make things. A direction or point of a body, such as the `:dir`,
/// `:axis` and `:at` of a load, is in the body's frame unless it is marked.
/// > (body "Boat" (box [2 1 1]) :rotation (rot [0 1 0] 90deg) :velocity [3 0 0])
/// > (speed-along "Boat" (world [1 0 0])) ;=> 3
#[word("world", gives = Marked)]
fn in_world(v: DVec3) -> Marked {
    Marked { mark: Mark::World, vector: v }
}

/// Marks a vector as being in the frame of the body that the word acts on.
/// > (body "Rocket" (capsule 20cm 1m))
/// > (during 1s (force "Rocket" (local [0 20N 0])))
#[word(gives = Marked)]
fn local(v: DVec3) -> Marked {
    Marked { mark: Mark::Local, vector: v }
}

/// Marks a vector as being in the frame of the body `b`, as that lies whenever the vector is used.
/// > (body "Gun" (box [0.1 0.1 1]) :type :fixed :at [0 2 0])
/// > (position (body (ball 1cm) :at (frame "Gun" [0 0 1]))) ;=> [0 2 1]
#[word]
fn frame(b: String, v: DVec3) -> Marked {
    Marked { mark: Mark::Body(b), vector: v }
}

/// Turns a direction from the body's frame into the world's.
/// > (to-world (body (ball 1) :rotation (rot [0 0 1] 90deg)) [1 0 0])
#[word(Sensor, gives = Turned(Frame::World))]
fn to_world(cx: &mut Cx, b: TargetBody, v: BodyVector) -> Result<DVec3> {
    vector(cx, v, Basis::Of(b), Frame::Body)
}

/// Turns a direction from the world's frame into the body's.
/// > (bind (body (ball 1) :velocity [0 0 2]) (to-local (velocity))) ;=> [0 0 2]
#[word(Sensor, gives = Turned(Frame::Body))]
fn to_local(cx: &mut Cx, b: TargetBody, v: WorldVector) -> Result<DVec3> {
    Ok(cx.world.rotation(b).conjugate() * vector(cx, v, Basis::Of(b), Frame::World)?)
}

/// Where a point of the body, or a named point, is in the world.
/// > (point (body (ball 1) :at [5 0 0]) [0 1 0]) ;=> [5 1 0]
#[word(Sensor, gives(LENGTH, in_world))]
fn point(cx: &mut Cx, b: SubjectArg, p: BodyPoint) -> Result<DVec3> {
    let needs_body = b.is_some() || !p.value.is_name();
    let body = needs_body.then(|| cx.body(b)).transpose()?;
    place(cx, p, body, Frame::Body)
}

/// A vector that names its own frame.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Marked {
    mark: Mark,
    vector: DVec3,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Mark {
    World,
    Local,
    Body(String),
}

impl Opaque for Marked {
    fn noun(&self) -> &'static str {
        "a vector marked with a frame"
    }

    fn is_short_lived(&self) -> bool {
        true
    }

    fn show(&self) -> String {
        let vector = shapes::show_vector(self.vector);
        match &self.mark {
            Mark::World => format!("(world {vector})"),
            Mark::Local => format!("(local {vector})"),
            Mark::Body(name) => format!("(frame {name:?} {vector})"),
        }
    }
}

/// A marked vector, as an actuator keeps it.
pub fn as_marked(heap: &Heap, value: Value) -> Option<actuators::FramedVector> {
    let Marked { mark, vector } = heap.downcast(value)?;
    let frame = match mark {
        Mark::World => actuators::VectorFrame::World,
        Mark::Local => actuators::VectorFrame::Body,
        Mark::Body(name) => actuators::VectorFrame::Of(name.clone()),
    };
    Some(actuators::FramedVector { frame, vector: *vector })
}

/// Where a frame is, and how it is turned.
#[derive(Clone, Copy)]
pub enum Basis {
    World,
    Of(BodyId),
    /// That of a body which is being made or turned.
    Turned(DQuat),
}

impl Basis {
    #[inline(always)]
    pub fn turn(self, cx: &Cx, vector: DVec3) -> DVec3 {
        match self {
            Self::World => vector,
            Self::Of(body) => cx.world.rotation(body) * vector,
            Self::Turned(rotation) => rotation * vector,
        }
    }
}

/// A number that the physics can take.
#[inline]
pub fn physical(arg: Arg) -> Result<f64> {
    let number = arg.finite()?;
    if number.abs() <= MAX_LOAD { Ok(number) } else { Err(too_large(arg, number)) }
}

#[cold]
fn too_large(arg: Arg, number: f64) -> Fault {
    arg.error(format!("{} is given {number:e}, which is too large for the physics", arg.taker()))
        .hint("a value that grows without end is the sign of an unstable controller")
}

/// A vector as it is written, and the frame that it is in. `own` is what `local` means.
#[inline(always)]
pub fn read(cx: &mut Cx, arg: Arg, own: Basis, unmarked: Frame) -> Result<(DVec3, Basis)> {
    let (vector, basis) = match arg.value {
        Value::Vec3(vector) => (vector, if unmarked == Frame::Body { own } else { Basis::World }),
        _ => read_marked(cx, arg, own)?,
    };
    if fits(vector) { Ok((vector, basis)) } else { Err(arg.coldly(move |arg| unfit(arg, vector))) }
}

#[cold]
fn unfit(arg: Arg, vector: DVec3) -> Fault {
    arg.part(vector.into()).finite_vec3().err().unwrap_or_else(|| too_large(arg, vector.abs().max_element()))
}

fn read_marked(cx: &mut Cx, arg: Arg, own: Basis) -> Result<(DVec3, Basis)> {
    let Marked { mark, vector } = arg.object(cx.heap, "a vector of three numbers")?;
    let basis = match mark {
        Mark::World => Basis::World,
        Mark::Local => own,
        Mark::Body(name) => Basis::Of(cx.world.find(name).ok_or_else(|| arg.blame(cx.unknown_body(name)))?),
    };
    Ok((*vector, basis))
}

/// A vector in the world's frame.
#[inline(always)]
pub fn vector(cx: &mut Cx, arg: Arg, own: Basis, unmarked: Frame) -> Result<DVec3> {
    let (vector, basis) = read(cx, arg, own, unmarked)?;
    Ok(basis.turn(cx, vector))
}

/// A vector of a word that has no body of its own, in the world's frame. `body` is what `local` means.
pub fn free_vector(cx: &mut Cx, arg: Arg, body: Option<BodyId>) -> Result<DVec3> {
    match read(cx, arg, body.map_or(Basis::Turned(DQuat::IDENTITY), Basis::Of), Frame::World)? {
        (_, Basis::Turned(_)) => Err(no_local_body(arg)),
        (vector, basis) => Ok(basis.turn(cx, vector)),
    }
}

/// A direction that may not be zero, as a unit vector in the world's frame.
pub fn axis(cx: &mut Cx, arg: Arg, body: BodyId, unmarked: Frame) -> Result<DVec3> {
    unit(arg, vector(cx, arg, Basis::Of(body), unmarked)?)
}

pub fn unit(arg: Arg, vector: DVec3) -> Result<DVec3> {
    vector.try_normalize().ok_or_else(|| {
        arg.error(format!("{} needs a direction, but this is zero", arg.taker()))
            .hint("give one such as [0 0 1]")
    })
}

/// A vector or a named point, as a place in the world. `body` is what `local` means.
pub fn place(cx: &mut Cx, arg: Arg, body: Option<BodyId>, unmarked: Frame) -> Result<DVec3> {
    if arg.value.is_name() {
        return named_point(cx, arg);
    }
    match read(cx, arg, body.map_or(Basis::Turned(DQuat::IDENTITY), Basis::Of), unmarked)? {
        (point, Basis::World) => Ok(point),
        (point, Basis::Of(body)) => Ok(cx.world.position(body) + cx.world.rotation(body) * point),
        (_, Basis::Turned(_)) => Err(no_local_body(arg)),
    }
}

/// Where the point that an argument names is in the world.
pub fn named_point(cx: &Cx, arg: Arg) -> Result<DVec3> {
    let names_body = || cx.heap.text(arg.value).is_some_and(|name| cx.world.find(name).is_some());
    match cx.id_of(arg, HandleKind::Point) {
        Ok(point) => Ok(cx.world.own.point(point)),
        Err(fault) if names_body() => Err(fault.hint("for the place of a body, use `position`")),
        Err(fault) => Err(fault),
    }
}

fn no_local_body(arg: Arg) -> Fault {
    arg.error("there is no body here for `local` to mean").hint("name one, as in (frame \"Cart\" [0 1 0])")
}

/// A vector or a named point, as a place in the frame of `body`.
pub fn local_place(cx: &mut Cx, arg: Arg, body: BodyId) -> Result<DVec3> {
    if let Value::Vec3(_) = arg.value {
        return Ok(read(cx, arg, Basis::World, Frame::World)?.0);
    }
    let point = place(cx, arg, Some(body), Frame::Body)?;
    Ok(cx.world.rotation(body).conjugate() * (point - cx.world.position(body)))
}
