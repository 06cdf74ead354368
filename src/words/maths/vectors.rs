//! Vectors as geometry.

use super::rotations::direction;
use crate::words::prelude::*;

words! { x, y, z, length, dot, cross, normalize, clamp_length, angle_between, reflect }

/// The first part of a vector.
/// > (x [1 2 3]) ;=> 1
#[word(gives = Size, operator(Operator::Part(0)))]
fn x(heap: &Heap, v: Arg) -> Result<Value> {
    part(heap, v, 0)
}

/// The second part of a vector. In the world, y is up.
/// > (y [1 2 3]) ;=> 2
#[word(gives = Size, operator(Operator::Part(1)))]
fn y(heap: &Heap, v: Arg) -> Result<Value> {
    part(heap, v, 1)
}

/// The third part of a vector.
/// > (z [1 2 3]) ;=> 3
#[word(gives = Size, operator(Operator::Part(2)))]
fn z(heap: &Heap, v: Arg) -> Result<Value> {
    part(heap, v, 2)
}

fn part(heap: &Heap, arg: Arg, index: usize) -> Result<Value> {
    match Numeric::read_vector(heap, arg)?.get(index) {
        Some(part) => Ok(Value::Num(*part)),
        None => Err(arg.mismatch(&format!("a vector with a {} part", ["first", "second", "third"][index]))),
    }
}

/// How long a vector is, as an arrow. For the number of its items, see `count`.
/// > (length [3 4 0]) ;=> 5
#[word(gives = Size)]
fn length(heap: &Heap, v: Arg) -> Result<f64> {
    let vector = Numeric::read_vector(heap, v).map_err(|fault| match v.value {
        _ if !fault.can_be_caught() => fault,
        Value::Str(_) | Value::List(_) | Value::Vector(_) | Value::Map(_) | Value::Set(_) => {
            fault.hint("for the number of items, use `count`")
        }
        Value::Num(_) => fault.hint("for the size of a number, use `abs`"),
        _ => fault,
    })?;
    Ok(vector.length())
}

/// The dot product of two vectors with the same number of parts.
/// > (dot [1 2 3] [4 5 6]) ;=> 32
#[word(gives = ScalarProduct)]
fn dot(heap: &Heap, a: Arg, b: Arg) -> Result<f64> {
    let (left, right) = (Numeric::read_vector(heap, a)?, Numeric::read_vector(heap, b)?);
    left.check_shape(&right, b).map(|()| left.dot(&right))
}

/// The cross product of two vectors of three numbers, by the right-hand rule.
/// > (cross [1 0 0] [0 1 0]) ;=> [0 0 1]
#[word(gives = Product)]
fn cross(a: DVec3, b: DVec3) -> DVec3 {
    a.cross(b)
}

/// The vector of length 1 that points as `v` does. Zero stays zero.
/// > (normalize [0 3 4]) ;=> [0 0.6 0.8]
#[word(gives = Direction)]
fn normalize(#[arg(Numeric::read_vector(heap, arg))] v: Numeric) -> Numeric {
    let length = v.length();
    if length == 0.0 { v } else { v.map(|part| part / length) }
}

/// `v`, shortened to the length `most` if it is longer.
/// > (clamp-length [0 30 40] 5) ;=> [0 3 4]
#[word(gives = Same)]
fn clamp_length(#[arg(Numeric::read_vector(heap, arg))] v: Numeric, #[arg(limit(arg))] most: f64) -> Numeric {
    v.clamp_length(most)
}

/// The angle between two vectors, from 0° to 180°, or 0 if either is zero. With `axis` it is the turn about that axis
/// from `a` to `b`, from -180° to 180°, and their parts along the axis do not count.
/// > (in-unit (angle-between [1 0 0] [0 5 2] [0 1 0]) :deg) ;=> -90
#[word(gives(ANGLE))]
fn angle_between(heap: &Heap, a: Arg, b: Arg, axis: Option<Arg>) -> Result<f64> {
    let unit = |arg: Arg| match arg.value {
        Value::Num(_) => Err(arg.mismatch("a vector").hint("for two angles, write `(wrap-angle (- b a))`")),
        _ => Numeric::read_vector(heap, arg).map(normalize),
    };
    let (from, to) = (unit(a)?, unit(b)?);
    from.check_shape(&to, b)?;
    if let Some(axis) = axis.try_map(direction)? {
        let [from, to] = [a.vec3()?, b.vec3()?].map(|v| axis.cross(v));
        // Adding zero turns -0 into 0, which `atan2` would take for half a turn.
        return Ok(libm::atan2(axis.dot(from.cross(to)) + 0.0, from.dot(to) + 0.0));
    }
    if from.length() == 0.0 || to.length() == 0.0 {
        return Ok(0.0);
    }
    // The diagonals of a rhombus give its angle to full precision, where `acos` of the dot product would not.
    let across = from.clone().zip(&to, |a, b| a - b).length();
    Ok(2.0 * libm::atan2(across, from.zip(&to, |a, b| a + b).length()))
}

/// `v` as it bounces off a surface with this `normal`, which may have any length but zero.
/// > (reflect [3 -4 0] [0 2 0]) ;=> [3 4 0]
#[word(gives = Like(0))]
fn reflect(heap: &Heap, v: Arg, normal: Arg) -> Result<Numeric> {
    let (vector, unit) = (Numeric::read_vector(heap, v)?, normalize(Numeric::read_vector(heap, normal)?));
    vector.check_shape(&unit, normal)?;
    if unit.length() == 0.0 {
        return Err(normal
            .error("`reflect` takes a normal, but this has no length")
            .hint("a vector of length zero points nowhere; give one such as `[0 1 0]`"));
    }
    let along = vector.dot(&unit);
    Ok(vector.zip(&unit, |part, unit| part - 2.0 * along * unit))
}
