//! What the user is holding: keys, and a body. All of it reaches the scene as journalled edits.

use std::collections::BTreeMap;

use crate::runtime::replay::journal::Edit;
use crate::runtime::{Error, MotionRuntime, RunOptions};
use crate::schedule::Owner;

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
        Self::stop_drags(runtime);
        self.is_dragging = true;
        if runtime.body(body).is_some() {
            runtime.run(DRAG, RunOptions::new().target(body).param("goal", goal).param("grip", grip))?;
        }
        Ok(())
    }

    pub fn release(&mut self, runtime: &mut MotionRuntime) {
        if std::mem::take(&mut self.is_dragging) {
            Self::stop_drags(runtime);
        }
    }

    /// A seek may have brought back an earlier drag, so they are found by their owner: nothing else here has it.
    fn stop_drags(runtime: &mut MotionRuntime) {
        let schedule = &runtime.scene.schedule;
        let mut drags = schedule.programs_in_order();
        drags.retain(|program| schedule.programs[program.id].owner == Owner::HOST);
        drags.into_iter().for_each(|drag| runtime.stop(runtime.handle(drag)));
    }

    /// Call when the future has been dropped, and with it the releases of what was held at this moment.
    pub fn take_over(&self, runtime: &mut MotionRuntime) {
        Self::stop_drags(runtime);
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

    /// Whether an edit is of a kind that keys and drags make.
    pub fn could_make(edit: &Edit) -> bool {
        matches!(edit, Edit::Input { .. } | Edit::Run { .. } | Edit::Stop { .. })
    }
}
