//! Vectors as geometry.

use crate::words::prelude::*;

words! { x, y, z, length, dot, cross, normalize, clamp_length }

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
        Value::Str(_) | Value::List(_) | Value::Vector(_) | Value::Map(_) => {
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
