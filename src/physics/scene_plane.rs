//! The plane of a scene in two dimensions.

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

/// Two of the world's axes. Everything moves only along them, and turns only about the third.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ScenePlane {
    Xy,
    Xz,
    Yz,
}

impl ScenePlane {
    pub const NAMES: [(&str, Self); 3] = [("xy", Self::Xy), ("xz", Self::Xz), ("yz", Self::Yz)];

    /// The index of the axis that is perpendicular to it.
    pub fn normal_axis(self) -> usize {
        match self {
            Self::Xy => 2,
            Self::Xz => 1,
            Self::Yz => 0,
        }
    }

    pub fn normal(self) -> DVec3 {
        DVec3::AXES[self.normal_axis()]
    }

    /// The part of a vector that lies in the plane.
    pub fn project(self, mut vector: DVec3) -> DVec3 {
        vector[self.normal_axis()] = 0.0;
        vector
    }

    /// The part of a rotation that is about the normal, by swing–twist decomposition.
    pub fn twist(self, rotation: DQuat) -> DQuat {
        let about = rotation.xyz() - self.project(rotation.xyz());
        about.extend(rotation.w).try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4)
    }

    /// A body's own locks, with those that keep it in the plane.
    pub fn with_locks(self, own: [bool; 6]) -> [bool; 6] {
        let across = self.normal_axis();
        std::array::from_fn(|dof| own[dof] || if dof < 3 { dof == across } else { dof - 3 != across })
    }
}
