//! Rotations, which are unit quaternions.

use glam::DQuat;

use super::numeric::Numeric;
use super::prelude::*;

pub(super) fn declare(words: &mut Chapter) {
    words.pure(
        function("rot")
            .param("axis", ArgType::ANY)
            .param("angle", ArgType::ANGLE)
            .doc("The rotation by `angle` about `axis`: anticlockwise, when the axis points at you.")
            .example("(expect-near (rotate (rot [0 0 1] 90deg) [1 0 0]) [0 1 0] 1e-12)"),
        |heap, args| Ok(heap.rotation(DQuat::from_axis_angle(direction(args.at(0))?, args.at(1).finite()?))),
    );
    words.pure(
        function("euler")
            .param("x", ArgType::ANGLE)
            .param("y", ArgType::ANGLE)
            .param("z", ArgType::ANGLE)
            .doc("The rotation about the world's x axis, then its y axis, then its z axis.")
            .example("(expect-near (rotate (euler 90deg 90deg 0) [0 1 0]) [1 0 0] 1e-12)"),
        euler,
    );
    words.pure(
        function("look-at")
            .param("dir", ArgType::ANY)
            .doc("The rotation that turns +z to `dir`, without rolling: the x axis stays level.")
            .example("(expect-near (rotate (look-at [2 0 0]) [0 0 1]) [1 0 0] 1e-12)"),
        look_at,
    );
    words.pure(
        function("rotate")
            .param("r", ArgType::ANY)
            .param("v", ArgType::ANY)
            .doc("The vector `v`, turned by the rotation `r`.")
            .example("(expect-near (rotate (rot [0 1 0] 180deg) [1 2 0]) [-1 2 0] 1e-12)"),
        |heap, args| Ok((rotation(heap, args.at(0))? * args.at(1).vec3()?).into()),
    );
    words.pure(
        function("inverse")
            .param("r", ArgType::ANY)
            .doc("The rotation that undoes `r`.")
            .example("(= (inverse (rot [0 1 0] 30deg)) (rot [0 1 0] -30deg))\n;=> true"),
        |heap, args| Ok(heap.rotation(rotation(heap, args.at(0))?.conjugate())),
    );
    words.pure(
        function("slerp")
            .param("a", ArgType::ANY)
            .param("b", ArgType::ANY)
            .param("t", ArgType::ANY)
            .doc("The rotation that is `a` when `t` is 0 and `b` when it is 1, turning evenly the shorter way.")
            .example(
                "(def halfway (slerp (euler 0 0 0) (euler 0 0 90deg) 0.5))\n\
                 (expect-near (rotate halfway [1 0 0]) (normalize [1 1 0]) 1e-12)",
            ),
        slerp,
    );
}

fn rotation(heap: &Heap, arg: Arg) -> Result<DQuat> {
    heap.as_rotation(arg.value).ok_or_else(|| {
        arg.mismatch("a rotation").hint("make one with `(rot axis angle)`, `euler` or `look-at`")
    })
}

/// A vector of any length but zero, as one of length 1.
fn direction(arg: Arg) -> Result<DVec3> {
    let vector = arg.finite_vec3()?;
    let length = Numeric::Three(vector.to_array()).length();
    if length == 0.0 {
        return Err(arg
            .out_of_range("a direction", "[0 0 0]")
            .hint("a vector of length zero points nowhere; give one such as `[0 1 0]`"));
    }
    Ok(vector / length)
}

/// `*`, when a rotation is among its arguments.
pub(super) fn product(heap: &mut Heap, args: &Args) -> Result<Value> {
    let mut product = DQuat::IDENTITY;
    for arg in args.rest(0) {
        product *= heap.as_rotation(arg.value).ok_or_else(|| {
            arg.error("`*` multiplies a rotation only by a rotation").found(arg.value).hint(match arg.value {
                Value::Num(_) => "for a part of a rotation, use `slerp`",
                _ => "to turn a vector, use `(rotate r v)`",
            })
        })?;
    }
    // Otherwise a rotation that is multiplied in every step would drift from unit length.
    Ok(heap.rotation(product.normalize()))
}

fn euler(heap: &mut Heap, args: &Args) -> Result<Value> {
    let (x, y, z) = (args.at(0).finite()?, args.at(1).finite()?, args.at(2).finite()?);
    Ok(heap.rotation(DQuat::from_rotation_z(z) * DQuat::from_rotation_y(y) * DQuat::from_rotation_x(x)))
}

/// Pitch about x takes +z to (0, -sin p, cos p), and yaw about y then swings that round to `dir`.
fn look_at(heap: &mut Heap, args: &Args) -> Result<Value> {
    let dir = direction(args.at(0))?;
    let level = libm::hypot(dir.x, dir.z);
    let yaw = if level == 0.0 { 0.0 } else { libm::atan2(dir.x, dir.z) };
    Ok(heap.rotation(DQuat::from_rotation_y(yaw) * DQuat::from_rotation_x(libm::atan2(-dir.y, level))))
}

/// a · (a⁻¹ b)ᵗ, where the power scales the angle.
fn slerp(heap: &mut Heap, args: &Args) -> Result<Value> {
    let (from, to, t) = (rotation(heap, args.at(0))?, rotation(heap, args.at(1))?, args.at(2).finite()?);
    if t == 1.0 {
        return Ok(args.at(1).value);
    }
    let between = from.conjugate() * to;
    let shorter = if between.w < 0.0 { -between } else { between };
    let Some(axis) = shorter.xyz().try_normalize().filter(|_| t != 0.0) else { return Ok(args.at(0).value) };
    let angle = 2.0 * libm::atan2(shorter.xyz().length(), shorter.w);
    Ok(heap.rotation((from * DQuat::from_axis_angle(axis, angle * t)).normalize()))
}
