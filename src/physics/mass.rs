//! Mass properties, from closed forms and exact integrals over polyhedra.
//!
//! Parry's own are not used: they are in `f32`, put the moments of a small or symmetric tensor on the wrong
//! axes, and call the platform's libm.

use std::f64::consts::PI;

use glam::{DMat3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

/// Jacobi iteration converges quadratically, and needs about five sweeps.
const MAX_SWEEPS: usize = 32;

/// How mass is distributed, in a body's frame. The constructors are for a density of 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MassProperties {
    pub mass: f64,
    pub center: DVec3,
    /// The inertia tensor about the centre of mass.
    pub inertia: DMat3,
}

impl MassProperties {
    pub const ZERO: Self = Self { mass: 0.0, center: DVec3::ZERO, inertia: DMat3::ZERO };
    /// What stands in for no mass, where it has to be divided by.
    pub const NEGLIGIBLE: Self =
        Self { mass: 1e-12, center: DVec3::ZERO, inertia: DMat3::from_diagonal(DVec3::splat(1e-18)) };

    /// A solid of revolution about y, with its moments per unit mass about that axis and across it.
    fn round(mass: f64, axial: f64, transverse: f64) -> Self {
        let inertia = DMat3::from_diagonal(DVec3::new(transverse, axial, transverse) * mass);
        Self { mass, center: DVec3::ZERO, inertia }
    }

    pub fn ball(radius: f64) -> Self {
        let square = radius * radius;
        Self::round(4.0 / 3.0 * PI * square * radius, 0.4 * square, 0.4 * square)
    }

    pub fn cuboid(size: DVec3) -> Self {
        let (mass, DVec3 { x, y, z }) = (size.element_product(), size * size / 12.0);
        let inertia = DMat3::from_diagonal(DVec3::new(y + z, x + z, x + y) * mass);
        Self { mass, center: DVec3::ZERO, inertia }
    }

    pub fn cylinder(radius: f64, height: f64) -> Self {
        let square = radius * radius;
        Self::round(PI * square * height, square / 2.0, square / 4.0 + height * height / 12.0)
    }

    /// Its origin is halfway up, and its centre of mass a quarter of the way.
    pub fn cone(radius: f64, height: f64) -> Self {
        let square = radius * radius;
        let transverse = 0.15 * square + 0.0375 * height * height;
        let center = DVec3::new(0.0, -height / 4.0, 0.0);
        Self { center, ..Self::round(PI * square * height / 3.0, 0.3 * square, transverse) }
    }

    /// `height` includes the caps.
    pub fn capsule(radius: f64, height: f64) -> Self {
        let straight = (height - 2.0 * radius).max(0.0);
        let (caps, middle) = (Self::ball(radius), Self::cylinder(radius, straight));
        // Each cap's centroid is 3r/8 from its flat side, which is half of `straight` from the centre.
        let shift = caps.mass * straight * (straight / 4.0 + 0.375 * radius);
        let inertia = caps.inertia + middle.inertia + DMat3::from_diagonal(DVec3::new(shift, 0.0, shift));
        Self { mass: caps.mass + middle.mass, center: DVec3::ZERO, inertia }
    }

    /// What a closed surface encloses, whether its triangles all face out or all face in.
    pub fn polyhedron(vertices: &[DVec3], triangles: &[[u32; 3]]) -> Self {
        // Each triangle makes a signed tetrahedron with an apex, which is central to avoid cancellation. With
        // corners 0, a, b, c and s = a + b + c, it has ∫x = V s/4 and ∫x xᵀ = V (a aᵀ + b bᵀ + c cᵀ + s sᵀ)/20.
        let apex = vertices.iter().sum::<DVec3>() / vertices.len() as f64;
        let (mut volume, mut first, mut second) = (0.0, DVec3::ZERO, DMat3::ZERO);
        for triangle in triangles {
            let [a, b, c] = triangle.map(|index| vertices[index as usize] - apex);
            let (part, sum) = (a.dot(b.cross(c)) / 6.0, a + b + c);
            volume += part;
            first += sum * (part / 4.0);
            second += (outer(a, a) + outer(b, b) + outer(c, c) + outer(sum, sum)) * (part / 20.0);
        }
        if volume == 0.0 {
            return Self::ZERO;
        }
        let offset = first / volume;
        let covariance = (second - outer(offset, offset) * volume) * volume.signum();
        Self { mass: volume.abs(), center: apex + offset, inertia: inertia_of(covariance) }
    }

    /// Several parts as one rigid body, by the parallel axis theorem.
    pub fn sum(parts: impl Iterator<Item = Self> + Clone) -> Self {
        let mass: f64 = parts.clone().map(|part| part.mass).sum();
        if mass <= 0.0 {
            return Self::ZERO;
        }
        let center: DVec3 = parts.clone().map(|part| part.center * (part.mass / mass)).sum();
        let shift = |arm: DVec3| inertia_of(outer(arm, arm));
        let about_center = |part: Self| part.inertia + shift(part.center - center) * part.mass;
        Self { mass, center, inertia: parts.map(about_center).sum() }
    }

    /// Turned about the origin, and then moved by `at`.
    pub fn placed(self, at: DVec3, rotation: DQuat) -> Self {
        let turn = DMat3::from_quat(rotation);
        let inertia = turn * self.inertia * turn.transpose();
        let inertia = (inertia + inertia.transpose()) * 0.5;
        Self { mass: self.mass, center: at + rotation * self.center, inertia }
    }

    /// Scaled to another total mass. A shape with no volume gives a point mass.
    pub fn with_mass(self, mass: f64) -> Self {
        let factor = if self.mass > 0.0 { mass / self.mass } else { 0.0 };
        Self { mass, center: self.center, inertia: self.inertia * factor }
    }

    /// The principal moments, unsorted, and the rotation from the principal frame to the body's. That is
    /// exactly the identity for a diagonal tensor.
    pub fn principal_axes(&self) -> (DVec3, DQuat) {
        let (mut tensor, mut frame) = (self.inertia, DQuat::IDENTITY);
        for _ in 0..MAX_SWEEPS {
            let mut is_diagonal = true;
            for axis in 0..3 {
                let (p, q) = ((axis + 1) % 3, (axis + 2) % 3);
                let (first, second, product) = (tensor.col(p)[p], tensor.col(q)[q], tensor.col(p)[q]);
                if product.abs() <= 4.0 * f64::EPSILON * (first.abs() + second.abs()) {
                    continue;
                }
                is_diagonal = false;
                // The Jacobi rotation that clears this product of inertia: the smaller θ with that cot 2θ.
                let cotangent = (first - second) / (2.0 * product);
                let tangent = cotangent.signum() / (cotangent.abs() + (cotangent * cotangent + 1.0).sqrt());
                let half_tangent = tangent / (1.0 + (tangent * tangent + 1.0).sqrt());
                let turn = DQuat::from_vec4((DVec3::AXES[axis] * half_tangent).extend(1.0)).normalize();
                let matrix = DMat3::from_quat(turn);
                tensor = matrix.transpose() * tensor * matrix;
                (tensor.col_mut(p)[q], tensor.col_mut(q)[p]) = (0.0, 0.0);
                frame = (frame * turn).normalize();
            }
            if is_diagonal {
                break;
            }
        }
        (tensor.diagonal(), frame)
    }
}

pub fn outer(a: DVec3, b: DVec3) -> DMat3 {
    DMat3::from_cols(a * b.x, a * b.y, a * b.z)
}

/// The inertia tensor tr(C) 1 − C of the second moment C = ∫x xᵀ dm. Its diagonal is summed directly, since
/// the difference would lose a thin rod's axial moment.
fn inertia_of(covariance: DMat3) -> DMat3 {
    let (x, y, z) = (covariance.x_axis.x, covariance.y_axis.y, covariance.z_axis.z);
    let mut inertia = DMat3::ZERO - covariance;
    (inertia.x_axis.x, inertia.y_axis.y, inertia.z_axis.z) = (y + z, x + z, x + y);
    inertia
}

#[cfg(test)]
mod tests;
