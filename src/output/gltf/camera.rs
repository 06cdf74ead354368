//! The shot, as one animated camera. glTF cannot cut between cameras, so this one jumps at each cut.

use gltf_json::camera::{Camera, Perspective, Type};
use gltf_json::validation::Checked::Valid;
use gltf_json::{Index, Node};

use super::document::GltfBuilder;
use super::track::{Keyframes, NodeAnimation};
use crate::output::film::CameraFrame;

/// For each part of a quaternion, and for the field of view in radians. It is under a pixel through a long lens.
const TOLERANCE: f64 = 1e-5;
/// The near plane, as a fraction of the least distance to what is looked at, and at most in metres.
const NEAR: (f64, f64) = (0.02, 0.1);

pub struct Shot {
    /// The id of the latest camera.
    id: u64,
    name: String,
    motion: NodeAnimation,
    fov: Keyframes<1>,
    widest_fov: f64,
    near: f64,
}

impl Shot {
    /// Before its first camera is made, the shot is what that one first sees.
    pub fn new(first: &CameraFrame) -> Self {
        let (motion, fov) = (NodeAnimation::new(TOLERANCE), Keyframes::new(TOLERANCE));
        Self { id: first.id, name: first.name.clone(), motion, fov, widest_fov: first.fov, near: NEAR.1 }
    }

    pub fn add(&mut self, time: f64, camera: &CameraFrame) {
        let is_cut = std::mem::replace(&mut self.id, camera.id) != camera.id;
        if is_cut {
            self.name = "Shot".into();
        }
        self.motion.place(time, camera.position, camera.rotation, is_cut || camera.has_jumped);
        self.fov.push(time, [camera.fov], is_cut);
        self.widest_fov = self.widest_fov.max(camera.fov);
        self.near = camera.focus.map_or(self.near, |focus| self.near.min(NEAR.0 * focus)).max(1e-4);
    }

    pub fn zooms(&self) -> bool {
        self.fov.animation().is_some()
    }

    /// Without `keeps_zoom` it has its widest field of view throughout, so that nothing leaves the picture.
    pub fn write(&self, document: &mut GltfBuilder, keeps_zoom: bool) -> Index<Node> {
        let [yfov] = self.fov.first().filter(|_| keeps_zoom).unwrap_or([self.widest_fov as f32]);
        let perspective = Perspective {
            yfov,
            znear: self.near as f32,
            zfar: None,
            aspect_ratio: None,
            extensions: None,
            extras: Default::default(),
        };
        let camera = document.camera(Camera {
            name: Some(self.name.clone()),
            type_: Valid(Type::Perspective),
            perspective: Some(perspective),
            orthographic: None,
            extensions: None,
            extras: Default::default(),
        });
        let node = Node { name: Some(self.name.clone()), camera: Some(camera), ..Node::default() };
        let node = self.motion.write(document, node);
        if let Some((interpolation, keys)) = self.fov.animation().filter(|_| keeps_zoom) {
            document.animate_pointer(format!("/cameras/{camera}/perspective/yfov"), interpolation, keys);
        }
        node
    }
}
