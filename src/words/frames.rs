//! Frames: marking a vector with one, and turning it from one into another.

use glam::DQuat;
use serde::{Deserialize, Serialize};

use super::prelude::*;

use crate::actuators;
use crate::lang::arg_type::Frame;
use crate::lang::heap::Opaque;
use crate::physics::{BodyId, MAX_LOAD, fits};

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

    fn show(&self) -> String {
        let vector = super::shapes::show_vector(self.vector);
        match &self.mark {
            Mark::World => format!("(world {vector})"),
            Mark::Local => format!("(local {vector})"),
            Mark::Body(name) => format!("(frame {name:?} {vector})"),
        }
    }
}

/// A marked vector, as an actuator keeps it.
pub(super) fn as_marked(heap: &Heap, value: Value) -> Option<actuators::Marked> {
    let Marked { mark, vector } = heap.downcast(value)?;
    let frame = match mark {
        Mark::World => actuators::Frame::World,
        Mark::Local => actuators::Frame::Body,
        Mark::Body(name) => actuators::Frame::Of(name.clone()),
    };
    Some(actuators::Marked { frame, vector: *vector })
}

/// Where a frame is, and how it is turned.
#[derive(Clone, Copy)]
pub(super) enum Basis {
    World,
    Of(BodyId),
    /// That of a body which is being made or turned.
    Turned(DQuat),
}

impl Basis {
    pub(super) fn turn(self, cx: &Cx, vector: DVec3) -> DVec3 {
        match self {
            Self::World => vector,
            Self::Of(body) => cx.world.rotation(body) * vector,
            Self::Turned(rotation) => rotation * vector,
        }
    }
}

/// A number that the physics can take.
#[inline]
pub(super) fn physical(arg: Arg) -> Result<f64> {
    let number = arg.finite()?;
    if number.abs() <= MAX_LOAD { Ok(number) } else { Err(too_large(arg, number)) }
}

#[cold]
fn too_large(arg: Arg, number: f64) -> Fault {
    arg.error(format!("{} is given {number:e}, which is too large for the physics", arg.taker()))
        .hint("a value that grows without end is the sign of an unstable controller")
}

/// A vector as it is written, and the frame that it is in. `own` is what `local` means.
#[inline]
pub(super) fn read(cx: &mut Cx, arg: Arg, own: Basis, unmarked: Frame) -> Result<(DVec3, Basis)> {
    let (vector, basis) = match arg.value {
        Value::Vec3(vector) => (vector, if unmarked == Frame::Body { own } else { Basis::World }),
        _ => read_marked(cx, arg, own)?,
    };
    if fits(vector) {
        return Ok((vector, basis));
    }
    arg.part(vector.into()).finite_vec3()?;
    Err(too_large(arg, vector.abs().max_element()))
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
#[inline]
pub(super) fn vector(cx: &mut Cx, arg: Arg, own: Basis, unmarked: Frame) -> Result<DVec3> {
    let (vector, basis) = read(cx, arg, own, unmarked)?;
    Ok(basis.turn(cx, vector))
}

/// A vector of a word that has no body of its own, in the world's frame. `body` is what `local` means.
pub(super) fn free_vector(cx: &mut Cx, arg: Arg, body: Option<BodyId>) -> Result<DVec3> {
    match read(cx, arg, body.map_or(Basis::Turned(DQuat::IDENTITY), Basis::Of), Frame::World)? {
        (_, Basis::Turned(_)) => Err(no_local_body(arg)),
        (vector, basis) => Ok(basis.turn(cx, vector)),
    }
}

/// A direction that may not be zero, as a unit vector in the world's frame.
pub(super) fn axis(cx: &mut Cx, arg: Arg, body: BodyId, unmarked: Frame) -> Result<DVec3> {
    unit(arg, vector(cx, arg, Basis::Of(body), unmarked)?)
}

pub(super) fn unit(arg: Arg, vector: DVec3) -> Result<DVec3> {
    vector.try_normalize().ok_or_else(|| {
        arg.error(format!("{} needs a direction, but this is zero", arg.taker()))
            .hint("give one such as [0 0 1]")
    })
}

/// A vector or a named point, as a place in the world. `body` is what `local` means.
pub(super) fn place(cx: &mut Cx, arg: Arg, body: Option<BodyId>, unmarked: Frame) -> Result<DVec3> {
    if arg.value.is_name() {
        return cx.named_point(arg);
    }
    match read(cx, arg, body.map_or(Basis::Turned(DQuat::IDENTITY), Basis::Of), unmarked)? {
        (point, Basis::World) => Ok(point),
        (point, Basis::Of(body)) => Ok(cx.world.position(body) + cx.world.rotation(body) * point),
        (_, Basis::Turned(_)) => Err(no_local_body(arg)),
    }
}

fn no_local_body(arg: Arg) -> Fault {
    arg.error("there is no body here for `local` to mean").hint("name one, as in (frame \"Cart\" [0 1 0])")
}

/// A vector or a named point, as a place in the frame of `body`.
pub(super) fn local_place(cx: &mut Cx, arg: Arg, body: BodyId) -> Result<DVec3> {
    if let Value::Vec3(_) = arg.value {
        return Ok(read(cx, arg, Basis::World, Frame::World)?.0);
    }
    let point = place(cx, arg, Some(body), Frame::Body)?;
    Ok(cx.world.rotation(body).conjugate() * (point - cx.world.position(body)))
}

fn mark(heap: &mut Heap, mark: Mark, arg: Arg) -> Result<Value> {
    let vector = arg.vec3()?;
    Ok(heap.object(Marked { mark, vector }))
}

pub(super) fn declare(words: &mut Chapter) {
    words.pure(
        function("world")
            .param("v", ArgType::ANY)
            .gives(ReturnRule::Marked)
            .doc(
                "Marks a vector as being in the world's frame. A vector with a size, such as a force or a \
                 velocity, is there already, and so is all placement in words that make things. A direction \
                 or point of a body, such as the `:dir`, `:axis` and `:at` of a load, is in the body's frame \
                 unless it is marked.",
            )
            .example(
                "(body \"Boat\" (box [2 1 1]) :rotation (rot [0 1 0] 90deg) :velocity [3 0 0])\n\
                 (speed-along \"Boat\" (world [1 0 0]))\n;=> 3",
            ),
        |heap, args| mark(heap, Mark::World, args.at(0)),
    );
    words.pure(
        function("local")
            .param("v", ArgType::ANY)
            .gives(ReturnRule::Marked)
            .doc("Marks a vector as being in the frame of the body that the word acts on.")
            .example("(body \"Rocket\" (capsule 20cm 1m))\n(during 1s (force \"Rocket\" (local [0 20N 0])))"),
        |heap, args| mark(heap, Mark::Local, args.at(0)),
    );
    words.pure(
        function("frame")
            .param("b", ArgType::ANY)
            .param("v", ArgType::ANY)
            .doc("Marks a vector as being in the frame of the body `b`, as that lies whenever the vector is used.")
            .example(
                "(body \"Gun\" (box [0.1 0.1 1]) :type :fixed :at [0 2 0])\n\
                 (position (body (ball 1cm) :at (frame \"Gun\" [0 0 1])))\n;=> [0 2 1]",
            ),
        |heap, args| {
            let name = args.at(0).text(heap)?.to_owned();
            mark(heap, Mark::Body(name), args.at(1))
        },
    );
    words.world(
        sensor("to-world")
            .subject("b")
            .param("v", ArgType::ANY.in_body())
            .gives(ReturnRule::Turned(Frame::World))
            .doc("Turns a direction from the body's frame into the world's.")
            .example("(to-world (body (ball 1) :rotation (rot [0 0 1] 90deg)) [1 0 0])"),
        |cx, args| {
            let body = cx.body(args.subject())?;
            Ok(vector(cx, args.at(0), Basis::Of(body), Frame::Body)?.into())
        },
    );
    words.world(
        sensor("to-local")
            .subject("b")
            .param("v", ArgType::ANY.in_world())
            .gives(ReturnRule::Turned(Frame::Body))
            .doc("Turns a direction from the world's frame into the body's.")
            .example("(bind (body (ball 1) :velocity [0 0 2]) (to-local (velocity)))\n;=> [0 0 2]"),
        |cx, args| {
            let body = cx.body(args.subject())?;
            let vector = vector(cx, args.at(0), Basis::Of(body), Frame::World)?;
            Ok((cx.world.rotation(body).conjugate() * vector).into())
        },
    );
    words.world(
        sensor("point")
            .subject("b")
            .param("p", ArgType::LENGTH.in_body())
            .gives(ReturnRule::Quantity(ArgType::LENGTH.in_world()))
            .doc("Where a point of the body, or a named point, is in the world.")
            .example("(point (body (ball 1) :at [5 0 0]) [0 1 0])\n;=> [5 1 0]"),
        |cx, args| {
            let needs_body = args.subject().is_some() || !args.at(0).value.is_name();
            let body = needs_body.then(|| cx.body(args.subject())).transpose()?;
            Ok(place(cx, args.at(0), body, Frame::Body)?.into())
        },
    );
}
