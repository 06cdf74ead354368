//! Rotations, which are unit quaternions.

use crate::words::checks::results::turned;
use crate::words::prelude::*;

words! { rot, euler, quat, quaternion, look_at, rotate, inverse, slerp }

/// The rotation by `angle` about `axis`: anticlockwise, when the axis points at you.
/// > (expect-near (rotate (rot [0 0 1] 90deg) [1 0 0]) [0 1 0] 1e-12)
#[word]
fn rot(#[arg(direction(arg))] axis: DVec3, angle: Angle) -> DQuat {
    DQuat::from_axis_angle(axis, angle)
}

/// The rotation about the world's x axis, then its y axis, then its z axis.
/// > (expect-near (rotate (euler 90deg 90deg 0) [0 1 0]) [1 0 0] 1e-12)
#[word]
fn euler(x: Angle, y: Angle, z: Angle) -> DQuat {
    DQuat::from_rotation_z(z) * DQuat::from_rotation_y(y) * DQuat::from_rotation_x(x)
}

/// The rotation that has this quaternion, which is normalised. Any word that takes a rotation also takes the plain
/// vector `[x y z w]`.
/// > (expect-near (rotate (quat 0 0 1 1) [1 0 0]) [0 1 0] 1e-12)
#[word]
fn quat(x: Finite, y: Finite, z: Finite, w: Finite) -> Result<DQuat> {
    normalized([x, y, z, w])
}

/// The four numbers `[x y z w]` of a rotation's quaternion.
/// > (quaternion (euler 0 0 0)) ;=> [0 0 0 1]
#[word]
fn quaternion(#[arg(rotation(heap, arg))] r: DQuat) -> Vec<Value> {
    r.to_array().map(|part| Value::Num(part + 0.0)).into()
}

/// The rotation that turns +z to `dir`, without rolling: the x axis stays level.
/// > (expect-near (rotate (look-at [2 0 0]) [0 0 1]) [1 0 0] 1e-12)
#[word]
fn look_at(#[arg(direction(arg))] dir: DVec3) -> DQuat {
    // Pitch about x takes +z to (0, -sin p, cos p), and yaw about y then swings that round to `dir`.
    let level = libm::hypot(dir.x, dir.z);
    let yaw = if level == 0.0 { 0.0 } else { libm::atan2(dir.x, dir.z) };
    DQuat::from_rotation_y(yaw) * DQuat::from_rotation_x(libm::atan2(-dir.y, level))
}

/// The vector `v`, turned by the rotation `r`.
/// > (expect-near (rotate (rot [0 1 0] 180deg) [1 2 0]) [-1 2 0] 1e-12)
#[word(check = Gives(turned))]
fn rotate(#[arg(rotation(heap, arg))] r: DQuat, v: DVec3) -> DVec3 {
    r * v
}

/// The rotation that undoes `r`.
/// > (= (inverse (rot [0 1 0] 30deg)) (rot [0 1 0] -30deg)) ;=> true
#[word]
fn inverse(#[arg(rotation(heap, arg))] r: DQuat) -> DQuat {
    r.conjugate()
}

/// The rotation that is `a` when `t` is 0 and `b` when it is 1, turning evenly the shorter way.
/// > (def halfway (slerp (euler 0 0 0) (euler 0 0 90deg) 0.5))
/// > (expect-near (rotate halfway [1 0 0]) (normalize [1 1 0]) 1e-12)
#[word]
fn slerp(#[arg(rotation(heap, arg))] a: DQuat, #[arg(rotation(heap, arg))] b: DQuat, t: Finite) -> DQuat {
    if t == 1.0 {
        return b;
    }
    // a · (a⁻¹ b)ᵗ, where the power scales the angle.
    let between = a.conjugate() * b;
    let shorter = if between.w < 0.0 { -between } else { between };
    let Some(axis) = shorter.xyz().try_normalize().filter(|_| t != 0.0) else { return a };
    let angle = 2.0 * libm::atan2(shorter.xyz().length(), shorter.w);
    (a * DQuat::from_axis_angle(axis, angle * t)).normalize()
}

/// A rotation, or the four numbers of a quaternion. Anything else gives `None`.
pub fn read(heap: &Heap, arg: Arg) -> Result<Option<DQuat>> {
    if heap.length(arg.value) != Some(4) {
        return Ok(heap.as_rotation(arg.value));
    }
    let mut parts = [0.0; 4];
    for (index, part) in parts.iter_mut().enumerate() {
        let Some(item) = heap.nth(arg.value, index).filter(|item| item.number().is_some()) else {
            return Ok(None);
        };
        *part = arg.part(item).finite()?;
    }
    normalized(parts).map(Some).map_err(|fault| arg.blame(fault))
}

fn normalized(parts: [f64; 4]) -> Result<DQuat> {
    // Dividing by the largest part first keeps the squares from overflowing or vanishing.
    let largest = parts.iter().fold(0.0, |most: f64, part| most.max(part.abs()));
    if largest == 0.0 {
        return Err(Fault::new("a quaternion of length zero is no rotation")
            .hint("the order is [x y z w], so [0 0 0 1] does not turn"));
    }
    Ok(DQuat::from_array(parts.map(|part| part / largest)).normalize())
}

fn rotation(heap: &Heap, arg: Arg) -> Result<DQuat> {
    read(heap, arg)?.ok_or_else(|| {
        arg.mismatch("a rotation").hint("make one with `(rot axis angle)`, `euler` or `look-at`")
    })
}

/// A vector of any length but zero, as one of length 1.
pub(super) fn direction(arg: Arg) -> Result<DVec3> {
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
pub fn product(heap: &mut Heap, factors: Rest) -> Result<Value> {
    let mut product = DQuat::IDENTITY;
    for arg in factors {
        product *= read(heap, arg)?.ok_or_else(|| {
            arg.error("`*` multiplies a rotation only by a rotation").found(arg.value).hint(match arg.value {
                Value::Num(_) => "for a part of a rotation, use `slerp`",
                _ => "to turn a vector, use `(rotate r v)`",
            })
        })?;
    }
    // Otherwise a rotation that is multiplied in every step would drift from unit length.
    Ok(heap.rotation(product.normalize()))
}
