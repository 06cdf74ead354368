//! A run as binary glTF: a node for each body, a skin for each soft body, and one baked animation.

mod bodies;
mod document;
mod softs;
mod surface;
mod track;

use std::io::{self, Write};

use bodies::Bodies;
use document::Document;
use softs::Softs;

use super::film::Capture;
use crate::runtime::MotionRuntime;

/// Keeps memory, and the file, to a few hundred megabytes.
const MAX_KEYS: usize = 10_000_000;
/// Counting the keys visits every body that there has been, so it is done once in this many steps.
const STEPS_BETWEEN_COUNTS: u64 = 32;

#[derive(Default)]
pub struct Gltf {
    capture: Capture,
    bodies: Bodies,
    softs: Softs,
    /// Of the latest moment.
    time: f64,
    is_cut_short: bool,
}

impl Gltf {
    /// To be called at time 0 and after each step.
    pub fn add_moment(&mut self, runtime: &MotionRuntime) {
        if self.is_cut_short {
            return;
        }
        let moment = self.capture.take(runtime);
        self.time = runtime.time();
        self.bodies.add(self.time, &moment.bodies);
        self.softs.add(self.time, &moment.softs);
        self.is_cut_short = moment.step.is_multiple_of(STEPS_BETWEEN_COUNTS)
            && self.bodies.keys() + self.softs.keys() > MAX_KEYS;
    }

    pub fn write_glb(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut document = Document::new(self.time);
        let mut roots = self.bodies.write(&mut document, self.capture.geometries(), self.softs.reach);
        roots.extend(self.softs.write(&mut document));
        document.write(roots, out)
    }

    /// What the file cannot show.
    pub fn losses(&self) -> Vec<String> {
        let losses = [
            self.is_cut_short
                .then(|| format!("the run is too long for one glTF file, which ends at {:.2} s", self.time)),
            self.bodies
                .has_changed_look
                .then(|| "glTF cannot animate colour or opacity, so each body has one look".into()),
            self.softs
                .has_left_out
                .then(|| "glTF cannot hold a soft body of more than 65,536 vertices".into()),
        ];
        losses.into_iter().flatten().collect()
    }
}
