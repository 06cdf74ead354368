//! What the user is holding: keys, and a body. All of it reaches the scene as journalled edits.

use std::collections::BTreeMap;

use crate::runtime::{Error, MotionRuntime, RunOptions};

/// A drag is the only program that the viewer starts as a host. That is how it is found again, even after a seek.
const DRAG: &str = "(drag-to goal grip)";

#[derive(Default)]
pub struct UserInput {
    /// The latest value of each input that the page has set.
    inputs: BTreeMap<String, f64>,
    is_dragging: bool,
}

impl UserInput {
    pub fn set_input(&mut self, runtime: &mut MotionRuntime, name: String, value: f64) -> Result<(), Error> {
        runtime.set_input(&name, value)?;
        self.inputs.insert(name, value);
        Ok(())
    }

    /// A body that has gone is let go.
    pub fn drag(
        &mut self,
        runtime: &mut MotionRuntime,
        body: &str,
        grip: [f64; 3],
        goal: [f64; 3],
    ) -> Result<(), Error> {
        runtime.stop_host_programs();
        self.is_dragging = true;
        if runtime.body(body).is_some() {
            runtime.run(DRAG, RunOptions::new().target(body).param("goal", goal).param("grip", grip))?;
        }
        Ok(())
    }

    pub fn release(&mut self, runtime: &mut MotionRuntime) {
        if std::mem::take(&mut self.is_dragging) {
            runtime.stop_host_programs();
        }
    }

    /// Call when the future has been dropped, and with it the releases of what was held at this moment.
    pub fn take_over(&self, runtime: &mut MotionRuntime) {
        runtime.stop_host_programs();
        for (name, value) in &self.inputs {
            // Each has been accepted before.
            let _ = runtime.set_input(name, *value);
        }
    }

    /// With nothing held this is no edit, so closing a tab drops nothing that is yet to be repeated.
    pub fn let_go(&mut self, runtime: &mut MotionRuntime) {
        if std::mem::take(&mut self.is_dragging) || self.inputs.values().any(|value| *value != 0.0) {
            self.inputs.values_mut().for_each(|value| *value = 0.0);
            self.take_over(runtime);
        }
    }
}
