//! Tessellates shapes for drawing. Round ones are surfaces of revolution with smooth normals, whose vertices lie on
//! the true surface. The physics has its own tessellations, which are widened to keep the true volume.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Quat, Vec2, Vec3};

use crate::output::film::Geometry;
use crate::physics::Vertices;

const SIDES: u32 = 32;
const ROPE_SIDES: u32 = 8;

#[derive(Default)]
pub struct Surface {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    /// Only a mesh file gives these two.
    pub uvs: Vec<Vec2>,
    pub colors: Vec<Vec3>,
    /// The joint that carries each vertex, if it is a skin.
    pub joints: Vec<u16>,
    /// Anticlockwise, seen from outside.
    pub triangles: Vec<[u32; 3]>,
}

/// A point of a profile that is revolved about y, and its normal. Their x is away from the axis.
type Ring = (Vec2, Vec2);

impl Surface {
    /// A plane becomes a square that goes `reach` each way.
    pub fn of(geometry: &Geometry, reach: f32) -> Self {
        let halves = |radius: f64, height: f64| (radius as f32, height as f32 / 2.0);
        match *geometry {
            Geometry::Ball { radius } => Self::turned(&capsule(radius as f32, radius as f32)),
            Geometry::Capsule { radius, height } => {
                Self::turned(&capsule(radius as f32, height as f32 / 2.0))
            }
            Geometry::Cylinder { radius, height } => {
                let (x, y) = halves(radius, height);
                Self::turned(&edged(&[[0.0, -y], [x, -y], [x, y], [0.0, y]]))
            }
            Geometry::Cone { radius, height } => {
                let (x, y) = halves(radius, height);
                Self::turned(&edged(&[[0.0, -y], [x, -y], [0.0, y]]))
            }
            Geometry::Box { size } => {
                let normals = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
                let faces = normals.flat_map(|normal| square(normal, normal));
                Self::faceted(faces.map(|corners| corners.map(|corner| corner * size.as_vec3() / 2.0)))
            }
            Geometry::Plane => {
                Self::faceted(square(Vec3::ZERO, Vec3::Y).map(|corners| corners.map(|corner| corner * reach)))
            }
            Geometry::Mesh { ref positions, ref triangles } => Self::faceted(
                triangles.iter().map(|corners| corners.map(|corner| positions[corner as usize])),
            ),
            Geometry::Primitive(ref scaled) => Self::of_file(scaled.vertices()),
        }
    }

    /// Without normals it is drawn flat, as glTF specifies.
    fn of_file(Vertices { positions, normals, uvs, colors, triangles }: Vertices) -> Self {
        Self { positions, normals, uvs, colors, joints: Vec::new(), triangles }
    }

    /// A vertex at each joint, facing along its y axis.
    pub fn sheet(joints: &[(Vec3, Quat)], triangles: &[[u32; 3]]) -> Self {
        Self {
            positions: joints.iter().map(|(at, _)| *at).collect(),
            normals: joints.iter().map(|(_, turn)| *turn * Vec3::Y).collect(),
            joints: (0..=u16::MAX).take(joints.len()).collect(),
            triangles: triangles.to_vec(),
            ..Self::default()
        }
    }

    /// A ring around each joint's y axis, and a cap at each end.
    pub fn tube(joints: &[(Vec3, Quat)], radius: f32) -> Self {
        let mut surface = Self::default();
        for (&(at, turn), joint) in joints.iter().zip(0..=u16::MAX) {
            let first = (joint == 0).then_some((Vec2::ZERO, Vec2::NEG_Y));
            let last = (usize::from(joint) == joints.len() - 1).then_some((Vec2::ZERO, Vec2::Y));
            for ring in first.into_iter().chain([(Vec2::X * radius, Vec2::X)]).chain(last) {
                surface.add_ring(ring, ROPE_SIDES, at, turn);
            }
            surface.joints.resize(surface.positions.len(), joint);
        }
        surface
    }

    fn turned(outline: &[Ring]) -> Self {
        let mut surface = Self::default();
        outline.iter().for_each(|ring| surface.add_ring(*ring, SIDES, Vec3::ZERO, Quat::IDENTITY));
        surface
    }

    /// Joins it to the ring before, which lies below it.
    fn add_ring(&mut self, (point, normal): Ring, sides: u32, at: Vec3, turn: Quat) {
        let start = self.positions.len() as u32;
        for side in 0..sides {
            let (sin, cos) = libm::sincosf(TAU * side as f32 / sides as f32);
            let around = |flat: Vec2| turn * Vec3::new(flat.x * sin, flat.y, flat.x * cos);
            self.positions.push(at + around(point));
            self.normals.push(around(normal));
        }
        let Some(below) = start.checked_sub(sides) else { return };
        for (side, next) in (0..sides).map(|side| (side, (side + 1) % sides)) {
            for triangle in
                [[below + side, below + next, start + next], [below + side, start + next, start + side]]
            {
                let [a, b, c] = triangle.map(|corner| self.positions[corner as usize]);
                if a != b && b != c && c != a {
                    self.triangles.push(triangle);
                }
            }
        }
    }

    /// Each triangle is flat. One with no area is left out.
    fn faceted(triangles: impl IntoIterator<Item = [Vec3; 3]>) -> Self {
        let mut surface = Self::default();
        for corners in triangles {
            let [a, b, c] = corners.map(Vec3::as_dvec3);
            let Some(normal) = (b - a).cross(c - a).try_normalize() else { continue };
            let start = surface.positions.len() as u32;
            surface.triangles.push([start, start + 1, start + 2]);
            surface.positions.extend(corners);
            surface.normals.extend([normal.as_vec3(); 3]);
        }
        surface
    }
}

/// Two units wide, and facing along an axis.
fn square(center: Vec3, normal: Vec3) -> [[Vec3; 3]; 2] {
    let u = Vec3::new(normal.y, normal.z, normal.x);
    let v = normal.cross(u);
    [[-u - v, u - v, u + v], [-u - v, u + v, v - u]].map(|corners| corners.map(|corner| center + corner))
}

/// From the bottom up, for a shape whose top is at `top`.
fn capsule(radius: f32, top: f32) -> Vec<Ring> {
    let (steps, middle) = (SIDES / 4, Vec2::Y * (top - radius).max(0.0));
    let cap = (0..=steps).map(|step| {
        let (sin, cos) = libm::sincosf(FRAC_PI_2 * step as f32 / steps as f32);
        // Rounding would put the rim just past the equator, and turn a band of a ball inside out.
        let normal = Vec2::new(sin, cos.max(0.0));
        (middle + normal * radius, normal)
    });
    let mirror = Vec2::new(1.0, -1.0);
    cap.clone().map(|(point, normal)| (point * mirror, normal * mirror)).chain(cap.rev()).collect()
}

/// An outline with a sharp edge at each corner.
fn edged(corners: &[[f32; 2]]) -> Vec<Ring> {
    let sides = corners.windows(2).map(|pair| [pair[0], pair[1]].map(Vec2::from));
    sides
        .flat_map(|[from, to]| [from, to].map(|point| (point, (from - to).perp().normalize_or(Vec2::X))))
        .collect()
}

#[cfg(test)]
mod tests {
    use std::f32::consts::PI;

    use super::*;

    #[test]
    fn each_solid_faces_outwards_and_holds_its_volume() {
        let (radius, height) = (1.0, 3.0);
        let solids = [
            (Geometry::Ball { radius }, 4.0 / 3.0 * PI),
            (Geometry::Box { size: [1.0, 2.0, 3.0].into() }, 6.0),
            (Geometry::Capsule { radius, height }, 4.0 / 3.0 * PI + PI),
            (Geometry::Cylinder { radius, height }, 3.0 * PI),
            (Geometry::Cone { radius, height }, PI),
        ];
        for (geometry, expected) in solids {
            let (surface, mut volume) = (Surface::of(&geometry, 1.0), 0.0);
            for triangle in &surface.triangles {
                let [a, b, c] = triangle.map(|corner| surface.positions[corner as usize]);
                let facing = (b - a).cross(c - a).normalize();
                assert!(triangle.iter().all(|&corner| surface.normals[corner as usize].dot(facing) > 0.98));
                volume += a.dot(b.cross(c)) / 6.0;
            }
            assert!((volume / expected - 1.0).abs() < 0.02, "{geometry:?} holds {volume}");
        }
    }
}
