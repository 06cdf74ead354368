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
const MOST_KEYS: usize = 10_000_000;
/// Counting the keys visits every body that there has been, so it is done once in this many steps.
const STEPS_BETWEEN_COUNTS: u64 = 32;

#[derive(Default)]
pub struct Gltf {
    capture: Capture,
    bodies: Bodies,
    softs: Softs,
    cut_short_at: Option<f64>,
}

impl Gltf {
    /// To be called at time 0 and after each step.
    pub fn add_moment(&mut self, runtime: &MotionRuntime) {
        if self.cut_short_at.is_some() {
            return;
        }
        let (time, moment) = (runtime.time(), self.capture.take(runtime));
        self.bodies.add(time, &moment.bodies);
        self.softs.add(time, &moment.softs);
        if moment.step.is_multiple_of(STEPS_BETWEEN_COUNTS)
            && self.bodies.keys() + self.softs.keys() > MOST_KEYS
        {
            self.cut_short_at = Some(time);
        }
    }

    pub fn write_glb(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut document = Document::default();
        let mut roots = self.bodies.write(&mut document, self.capture.geometries(), self.softs.reach);
        roots.extend(self.softs.write(&mut document));
        document.write(roots, out)
    }

    /// What the file cannot show.
    pub fn losses(&self) -> Vec<String> {
        let losses = [
            self.cut_short_at
                .map(|time| format!("the run is too long for one glTF file, which ends at {time:.2} s")),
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
