//! Conversions between a script's values and the Rust types of a word's parameters and result.
//!
//! The glue that `#[word]` generates calls these traits, so a word's body sees typed values only. Each error names
//! the word or the option, and points at the argument.

use std::fmt::Display;
use std::ops::{Deref, RangeInclusive};

use super::errors::IntoFault;
use super::prelude::*;
use crate::motion::{Easing, Profile, Spring};
use crate::physics::{SoftId, ZoneId};

// Shorthands for a type with a common `#[arg(…)]`. `#[word]` knows them by name, from its table `SHORTHANDS`.

pub type Finite = f64;
pub type Length = Finite;
pub type Angle = Finite;
pub type Time = Finite;
pub type Mass = Finite;
pub type Ratio = Finite;
pub type Frequency = Finite;
pub type Force = Finite;
pub type Torque = Finite;
pub type Density = Finite;
pub type Stiffness = Finite;
pub type Damping = Finite;
/// Along a profile's x: a time, a count of cycles, a length or a speed.
pub type ProfileLength = Finite;
/// A time of zero or more, which may be infinite.
pub type Delay = Tick;
pub type Color = DVec3;
/// A keyword or a string, as the name of a layer or a tag.
pub type Label = String;
pub type Labels = Vec<Label>;
/// The remaining forms, as one function.
pub type Forms = Closure;
/// The subject, or else the target.
pub type TargetBody = BodyId;
/// Its position, or its velocity, or those of a named point. A batch reads these for all its bodies at once.
pub struct TargetPosition(pub DVec3);
pub struct TargetVelocity(pub DVec3, pub BodyId);
/// The subject, unconverted.
pub type SubjectArg<'a> = Option<Arg<'a>>;

// These may be marked with another frame, so the word resolves them, by `frames`, once it knows its body.

pub type WorldPoint<'a> = Arg<'a>;
pub type WorldVector<'a> = Arg<'a>;
pub type WorldVelocity<'a> = Arg<'a>;
pub type BodyPoint<'a> = Arg<'a>;
pub type BodyVector<'a> = Arg<'a>;

/// A type that an argument converts to without a look at the world.
pub trait FromArg<'a>: Sized {
    fn from_arg(heap: &Heap, arg: Arg<'a>) -> Result<Self>;
}

/// A type that an argument of a word with a [`Cx`] converts to: those above, and things named in the world.
pub trait Resolve<'a>: Sized {
    fn resolve(cx: &mut Cx, arg: Arg<'a>) -> Result<Self>;
}

/// The type of a subject, which a call may leave out.
pub trait FromSubject<'a>: Sized {
    fn from_subject(cx: &mut Cx, arg: Option<Arg<'a>>) -> Result<Self>;
}

/// A struct with a field for each option. Derive it, and end the struct's name with `Options`.
pub trait Options<'a>: Sized {
    const COUNT: usize;

    fn declare(word: Word) -> Word;

    /// `first` is the index of its first option among those of the word.
    fn read(heap: &Heap, args: &Args<'a>, first: usize) -> Result<Self>;
}

/// What a word's function may give.
pub trait IntoValue {
    fn finish(self, heap: &mut Heap, call: &Args) -> Result<Value>;
}

/// A converted value with the argument that it came from, for an error that only the word's body can find.
#[derive(Clone, Copy)]
pub struct Located<'a, T> {
    pub value: T,
    pub arg: Arg<'a>,
}

impl<T> Deref for Located<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

/// The name of a thing that is being made, if it has one, and the argument that gave it, if one did.
pub struct NewName<'a> {
    pub text: Option<String>,
    pub arg: Option<Arg<'a>>,
}

impl<'a> NewName<'a> {
    pub fn read(heap: &Heap, arg: Option<Arg<'a>>) -> Result<Self> {
        Ok(Self { text: arg.try_map(|arg| String::from_arg(heap, arg))?, arg })
    }

    pub fn as_str(&self) -> Option<&str> {
        self.text.as_deref()
    }
}

/// Converts an option in a word's body, where the conversion depends on other arguments.
pub trait TryMap<T> {
    fn try_map<U>(self, convert: impl FnOnce(T) -> Result<U>) -> Result<Option<U>>;
}

impl<T> TryMap<T> for Option<T> {
    #[inline(always)]
    fn try_map<U>(self, convert: impl FnOnce(T) -> Result<U>) -> Result<Option<U>> {
        self.map(convert).transpose()
    }
}

/// Implements a conversion from an argument for each type, with the names that the expressions use.
macro_rules! conversions {
    ($trait:ident::$method:ident($context:ident: $context_type:ty, $arg:ident: $arg_type:ty) {
        $($type:ty => $conversion:expr,)*
    }) => {$(
        impl<'a> $trait<'a> for $type {
            #[inline(always)]
            #[allow(unused_variables)]
            fn $method($context: $context_type, $arg: $arg_type) -> Result<Self> {
                $conversion
            }
        }
    )*};
}

conversions!(FromArg::from_arg(heap: &Heap, arg: Arg<'a>) {
    Arg<'a> => Ok(arg),
    Value => Ok(arg.value),
    bool => arg.boolean(),
    f64 => arg.number(),
    usize => arg.count(),
    DVec3 => arg.vec3(),
    String => arg.text(heap).map(str::to_owned),
    Closure => arg.closure(),
    Shape => shape(heap, arg, "a shape, such as (ball 0.1)"),
    DQuat => super::maths::rotations::read(heap, arg)?.ok_or_else(|| {
        arg.mismatch("a rotation").hint("make one with (rot axis angle) or (euler x y z)")
    }),
    Spring => heap.downcast(arg.value).copied().ok_or_else(|| {
        arg.mismatch("a spring").hint("make one with (spring :response 0.5s :ratio 0.8)")
    }),
});

conversions!(Resolve::resolve(cx: &mut Cx, arg: Arg<'a>) {
    BodyId => cx.body(Some(arg)),
    JointId => cx.id_of(arg, HandleKind::Joint),
    SoftId => cx.id_of(arg, HandleKind::Soft),
    ZoneId => cx.id_of(arg, HandleKind::Zone),
});

impl<'a, T: FromArg<'a>> Resolve<'a> for T {
    #[inline(always)]
    fn resolve(cx: &mut Cx, arg: Arg<'a>) -> Result<Self> {
        T::from_arg(cx.heap, arg)
    }
}

conversions!(FromSubject::from_subject(cx: &mut Cx, arg: Option<Arg<'a>>) {
    SubjectArg<'a> => Ok(arg),
    TargetBody => cx.body(arg),
    TargetPosition => match cx.body(arg) {
        Ok(body) => Ok(Self(cx.world.position(body))),
        Err(fault) => cx.point_instead(arg, fault).map(|point| Self(cx.world.own.point(point))),
    },
    TargetVelocity => match cx.body(arg) {
        Ok(body) => Ok(Self(cx.world.velocity(body), body)),
        Err(fault) => cx.point_instead(arg, fault).map(|point| {
            let (world, (body, _)) = (&*cx.world.own, cx.world.own.point_on_body(point));
            let arm = world.point(point) - world.center_of_mass(body);
            Self(world.velocity(body) + world.angular_velocity(body).cross(arm), body)
        }),
    },
    Subject => cx.body_or_joint(arg),
    NewName<'a> => NewName::read(cx.heap, arg),
});

impl From<KnownTarget> for TargetPosition {
    #[inline(always)]
    fn from(target: KnownTarget) -> Self {
        Self(target.state)
    }
}

impl From<KnownTarget> for TargetVelocity {
    #[inline(always)]
    fn from(target: KnownTarget) -> Self {
        Self(target.state, target.body)
    }
}

macro_rules! results {
    (|$result:ident, $heap:ident| $($($type:ty),+ => $value:expr,)*) => {$($(
        impl IntoValue for $type {
            #[inline(always)]
            #[allow(unused_variables)]
            fn finish(self, $heap: &mut Heap, _: &Args) -> Result<Value> {
                let $result = self;
                Ok($value)
            }
        }
    )+)*};
}

results! { |result, heap|
    () => Value::Nil,
    Value => result,
    bool, f64, DVec3 => result.into(),
    DQuat => heap.rotation(result),
    String => heap.string(&result),
    Vec<Value> => heap.vector(&result),
    super::maths::Numeric => result.into_value(heap),
    Easing, Shape, Spring, frames::Marked => heap.object(result),
    Profile => heap.reserve(result.bytes()).map(|()| heap.object(result))?,
}

impl<T: IntoValue> IntoValue for Option<T> {
    #[inline(always)]
    fn finish(self, heap: &mut Heap, call: &Args) -> Result<Value> {
        self.map_or(Ok(Value::Nil), |value| value.finish(heap, call))
    }
}

impl<T: IntoValue, E: IntoFault> IntoValue for Result<T, E> {
    #[inline(always)]
    fn finish(self, heap: &mut Heap, call: &Args) -> Result<Value> {
        self.map_err(|error| error.into_fault(call))?.finish(heap, call)
    }
}

/// One that collides. Only a body has any use for another.
pub fn shape(heap: &Heap, arg: Arg, expected: &str) -> Result<Shape> {
    let shape: &Shape = arg.object(heap, expected)?;
    if !shape.collides() {
        let fault = arg.error(format!("{} needs a shape that collides, but this is only drawn", arg.taker()));
        return Err(fault.hint("leave out `:collide false`"));
    }
    Ok(shape.clone())
}

/// Each item of a list or vector, converted.
pub fn each<T>(heap: &Heap, arg: Arg, expected: &str, convert: impl Fn(Arg) -> Result<T>) -> Result<Vec<T>> {
    let items = heap.items(arg.value).ok_or_else(|| arg.mismatch(expected))?;
    heap.meter.charge(items.len())?;
    items.map(|item| convert(arg.part(item))).collect()
}

pub fn one_or_many<T>(heap: &Heap, arg: Arg, convert: impl Fn(Arg) -> Result<T>) -> Result<Vec<T>> {
    match heap.length(arg.value) {
        Some(_) => each(heap, arg, "a vector", convert),
        None if let Some(items) = heap.members(arg.value) => {
            items.map(|item| heap.meter.charge(1).and_then(|()| convert(arg.part(item)))).collect()
        }
        None => Ok(vec![convert(arg)?]),
    }
}

/// Two numbers, as in `[lo hi]`.
pub fn pair(heap: &Heap, arg: Arg, expected: &str) -> Result<[f64; 2]> {
    each(heap, arg, expected, |item| item.number())?.try_into().map_err(|_| arg.mismatch(expected))
}

pub fn label(heap: &Heap, arg: Arg) -> Result<String> {
    match arg.value {
        Value::Keyword(name) => Ok(heap.name(name).into()),
        value => heap.text(value).map(Into::into).ok_or_else(|| arg.mismatch("a keyword or a string")),
    }
}

pub fn labels(heap: &Heap, arg: Arg) -> Result<Vec<String>> {
    one_or_many(heap, arg, |arg| label(heap, arg))
}

/// One factor, or one for each axis.
pub fn factors(arg: Arg) -> Result<DVec3> {
    match arg.value.number() {
        Some(_) => arg.finite().map(DVec3::splat),
        None => arg.finite_vec3(),
    }
}

/// A finite number in a range, which an error calls `expected`.
pub fn within(arg: Arg, range: RangeInclusive<f64>, expected: impl Display) -> Result<f64> {
    match arg.finite()? {
        number if range.contains(&number) => Ok(number),
        number => Err(arg.out_of_range(&expected.to_string(), show_number(number))),
    }
}

/// Zero or more, where `inf` is no limit at all.
#[inline(always)]
pub fn limit(arg: Arg) -> Result<f64> {
    if arg.number()? == f64::INFINITY { Ok(f64::INFINITY) } else { arg.non_negative() }
}

/// A whole number of either sign.
#[inline(always)]
pub fn whole(arg: Arg) -> Result<f64> {
    let number = arg.number()?;
    if arg.value.small_count().is_some() || number.fract() == 0.0 {
        return Ok(number);
    }
    Err(arg
        .out_of_range("a whole number", format_number(number))
        .hint("`round` or `floor` makes a number whole"))
}

pub fn duration(arg: Arg) -> Result<Tick> {
    let seconds = arg.value.number().ok_or_else(|| arg.mismatch("a time"))?;
    if seconds >= 0.0 { Ok(ticks(seconds)) } else { Err(arg.out_of_range("a time of zero or more", seconds)) }
}
