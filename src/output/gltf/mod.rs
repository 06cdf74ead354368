//! A run as binary glTF: a node for each body, a skin for each soft body, and one baked animation. Motion is
//! sampled in every step, and keyframes that linear interpolation would give anyway are dropped.

mod bodies;
mod camera;
mod document;
mod materials;
mod softs;
mod surface;
mod track;

use std::io::{self, Write};

use bodies::Bodies;
use camera::Shot;
use document::GltfBuilder;
use softs::Softs;

use super::film::Recorder;
use crate::runtime::MotionRuntime;

/// Keeps memory, and the file, to a few hundred megabytes.
const MAX_KEYS: usize = 10_000_000;
/// Counting the keys visits every body that there has been, so it is done once in this many steps.
const STEPS_BETWEEN_COUNTS: u64 = 32;

/// A run as binary glTF, for Blender or a game engine: its shapes, with their motion as one animation.
#[derive(Default)]
pub struct Gltf {
    capture: Recorder,
    bodies: Bodies,
    softs: Softs,
    shot: Option<Shot>,
    keeps_zoom: bool,
    /// Of the latest frame.
    time: f64,
    is_cut_short: bool,
}

impl std::fmt::Debug for Gltf {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Gltf").field("time", &self.time).finish_non_exhaustive()
    }
}

impl Gltf {
    /// One with no frames yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether a camera's field of view is animated, by the extension `KHR_animation_pointer`. By default it is not,
    /// since some readers refuse a file that uses that.
    #[must_use]
    pub fn with_zoom(self, keeps_zoom: bool) -> Self {
        Self { keeps_zoom, ..self }
    }

    /// Adds the scene as it is now. Call it at time 0, and after each step.
    pub fn add_frame(&mut self, runtime: &MotionRuntime) {
        if self.is_cut_short {
            return;
        }
        let frame = self.capture.take(runtime);
        self.time = runtime.time();
        self.bodies.add(self.time, &frame.bodies);
        self.softs.add(self.time, &frame.softs);
        if let Some(camera) = frame.cameras.iter().find(|camera| camera.is_active) {
            self.shot.get_or_insert_with(|| Shot::new(camera)).add(self.time, camera);
        }
        self.is_cut_short = frame.step.is_multiple_of(STEPS_BETWEEN_COUNTS)
            && self.bodies.keys() + self.softs.keys() > MAX_KEYS;
    }

    /// Writes a `.glb` file of the frames so far.
    pub fn write(&self, mut out: impl Write) -> io::Result<()> {
        let mut document = GltfBuilder::new(self.time);
        let mut roots = self.bodies.write(&mut document, &self.capture.geometries, self.softs.reach);
        roots.extend(self.softs.write(&mut document));
        roots.extend(self.shot.as_ref().map(|shot| shot.write(&mut document, self.keeps_zoom)));
        document.write(roots, &mut out)
    }

    /// A sentence for each thing that the file cannot show.
    pub fn notes(&self) -> Vec<String> {
        let losses = [
            self.is_cut_short
                .then(|| format!("the run is too long for one glTF file, which ends at {:.2} s", self.time)),
            self.bodies
                .has_changed_look
                .then(|| "glTF cannot animate colour or opacity, so each body has one look".into()),
            self.softs
                .has_left_out
                .then(|| "glTF cannot hold a soft body of more than 65,536 vertices".into()),
            (!self.keeps_zoom && self.shot.as_ref().is_some_and(Shot::zooms)).then(|| {
                "the glTF's camera keeps its widest field of view, unless you add `--gltf-zoom`".into()
            }),
        ];
        losses.into_iter().flatten().collect()
    }
}
