//! Reading the cameras from a scene.

use glam::{DQuat, DVec3};
use rustc_hash::FxHashMap;

use super::capture::FilmedMotion;
use crate::physics::{World, view_rotation};
use crate::runtime::MotionRuntime;

#[derive(Clone, Debug)]
pub struct CameraFrame {
    /// No other camera of the run has it.
    pub id: u64,
    pub name: String,
    pub position: DVec3,
    /// It looks along -z.
    pub rotation: DQuat,
    /// Whether it was put here since the last frame.
    pub has_jumped: bool,
    /// Vertical, in radians.
    pub fov: f64,
    /// How far off the thing is that it looks at, if there is one.
    pub focus: Option<f64>,
    /// Whether it is the one that is looked through.
    pub is_active: bool,
}

/// The cameras of the last frame, by id.
#[derive(Default)]
pub struct CameraRecorder(FxHashMap<u64, FilmedMotion>);

impl CameraRecorder {
    pub fn take(&mut self, runtime: &MotionRuntime) -> Vec<CameraFrame> {
        let (world, earlier) = (runtime.own_world(), std::mem::take(&mut self.0));
        let active = world.active_camera();
        let frame = |body| {
            let (id, motion) = (world.serial(body), FilmedMotion::of(runtime, body));
            self.0.insert(id, motion);
            Some(CameraFrame {
                id,
                name: world.name(body).to_owned(),
                position: world.position(body),
                rotation: view_rotation(world.rotation(body)),
                has_jumped: earlier.get(&id).is_some_and(|last| motion.has_jumped_from(*last)),
                fov: world.camera_settings(body)?.fov,
                focus: world.focus_distance(body),
                is_active: active == Some(body),
            })
        };
        world.cameras().into_iter().filter_map(frame).collect()
    }
}
