//! Seeded numbers and simple meshes, for the tests of geometry.

use glam::{DQuat, DVec3};

use super::Mesh;

/// A linear congruential generator, with Knuth's constants.
pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// In [0, 1).
    pub fn unit(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 11) as f64 / (1u64 << 53) as f64
    }

    /// Uniform in its logarithm.
    pub fn scale(&mut self, low: f64, high: f64) -> f64 {
        low * libm::pow(high / low, self.unit())
    }

    /// Each component is in [−1, 1).
    pub fn vector(&mut self) -> DVec3 {
        DVec3::from_array([(); 3].map(|()| 2.0 * self.unit() - 1.0))
    }

    pub fn rotation(&mut self) -> DQuat {
        DQuat::from_vec4(self.vector().extend(self.unit())).normalize()
    }
}

/// Boxes between pairs of corners, facing outwards.
pub fn boxes(ends: &[(DVec3, DVec3)]) -> Mesh {
    let mut mesh = Mesh::default();
    for &(low, high) in ends {
        let first = mesh.vertices.len() as u32;
        let corner = |bits: u32| DVec3::select([4, 2, 1].map(|bit| bits & bit != 0).into(), high, low);
        mesh.vertices.extend((0..8).map(|bits| corner(bits).as_vec3()));
        for face in [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]] {
            let [a, b, c, d] = face.map(|index| first + index);
            mesh.triangles.extend([[a, b, c], [a, c, d]]);
        }
    }
    mesh
}
