//! Vectors as geometry.

use super::numeric::Numeric;
use super::prelude::*;

pub(super) fn declare(words: &mut Chapter) {
    let size = |name| function(name).param("v", ArgType::ANY).gives(ReturnRule::Size);
    words.pure(size("x").doc("The first part of a vector.").example("(x [1 2 3])\n;=> 1"), |heap, args| {
        part(heap, args.at(0), 0)
    });
    words.pure(
        size("y").doc("The second part of a vector. In the world, y is up.").example("(y [1 2 3])\n;=> 2"),
        |heap, args| part(heap, args.at(0), 1),
    );
    words.pure(size("z").doc("The third part of a vector.").example("(z [1 2 3])\n;=> 3"), |heap, args| {
        part(heap, args.at(0), 2)
    });
    words.pure(
        size("length")
            .doc("How long a vector is, as an arrow. For the number of its items, see `count`.")
            .example("(length [3 4 0])\n;=> 5"),
        length,
    );

    let product = |name, gives| function(name).param("a", ArgType::ANY).param("b", ArgType::ANY).gives(gives);
    words.pure(
        product("dot", ReturnRule::ScalarProduct)
            .doc("The dot product of two vectors with the same number of parts.")
            .example("(dot [1 2 3] [4 5 6])\n;=> 32"),
        dot,
    );
    words.pure(
        product("cross", ReturnRule::Product)
            .doc("The cross product of two vectors of three numbers, by the right-hand rule.")
            .example("(cross [1 0 0] [0 1 0])\n;=> [0 0 1]"),
        |_, args| Ok(args.at(0).vec3()?.cross(args.at(1).vec3()?).into()),
    );
    words.pure(
        function("normalize")
            .param("v", ArgType::ANY)
            .gives(ReturnRule::Direction)
            .doc("The vector of length 1 that points as `v` does. Zero stays zero.")
            .example("(normalize [0 3 4])\n;=> [0 0.6 0.8]"),
        normalize,
    );
    words.pure(
        function("clamp-length")
            .param("v", ArgType::ANY)
            .param("most", ArgType::ANY)
            .gives(ReturnRule::Same)
            .doc("`v`, shortened to the length `most` if it is longer.")
            .example("(clamp-length [0 30 40] 5)\n;=> [0 3 4]"),
        clamp_length,
    );
}

fn part(heap: &Heap, arg: Arg, index: usize) -> Result<Value> {
    match Numeric::read_vector(heap, arg)?.get(index) {
        Some(part) => Ok(Value::Num(*part)),
        None => Err(arg.mismatch(&format!("a vector with a {} part", ["first", "second", "third"][index]))),
    }
}

fn length(heap: &mut Heap, args: &Args) -> Result<Value> {
    let arg = args.at(0);
    let vector = Numeric::read_vector(heap, arg).map_err(|fault| match arg.value {
        _ if !fault.can_be_caught() => fault,
        Value::Str(_) | Value::List(_) | Value::Vector(_) | Value::Map(_) => {
            fault.hint("for the number of items, use `count`")
        }
        Value::Num(_) => fault.hint("for the size of a number, use `abs`"),
        _ => fault,
    })?;
    Ok(vector.length().into())
}

fn dot(heap: &mut Heap, args: &Args) -> Result<Value> {
    let (a, b) = (Numeric::read_vector(heap, args.at(0))?, Numeric::read_vector(heap, args.at(1))?);
    a.check_shape(&b, args.at(1))?;
    Ok(a.dot(&b).into())
}

fn normalize(heap: &mut Heap, args: &Args) -> Result<Value> {
    let vector = Numeric::read_vector(heap, args.at(0))?;
    let length = vector.length();
    Ok(if length == 0.0 { vector } else { vector.map(|part| part / length) }.into_value(heap))
}

fn clamp_length(heap: &mut Heap, args: &Args) -> Result<Value> {
    let vector = Numeric::read_vector(heap, args.at(0))?;
    Ok(vector.clamp_length(limit(args.at(1))?).into_value(heap))
}

/// Zero or more, where `inf` is no limit at all.
pub(super) fn limit(arg: Arg) -> Result<f64> {
    if arg.number()? == f64::INFINITY { Ok(f64::INFINITY) } else { arg.non_negative() }
}
