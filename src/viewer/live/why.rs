//! What acted on a body at any step, and the forms that are behind it.

use super::Viewer;
use super::protocol::Influence;
use crate::runtime::{self, Body, MotionRuntime, Place};
use crate::viewer::problems::Location;

pub fn why(viewer: &mut Viewer, runtime: &MotionRuntime, body: &str, step: u64) -> Vec<Influence> {
    let then = if step < runtime.step_count() {
        // A copy knows nothing of what came after it was made.
        viewer.lookout.take_if(|lookout| lookout.last_step() < step);
        let lookout = viewer.lookout.get_or_insert_with(|| runtime.clone());
        if lookout.seek(step as f64 * runtime.dt()).is_err() {
            return Vec::new();
        }
        &*lookout
    } else {
        runtime
    };
    then.body(body).into_iter().flat_map(Body::influences).map(describe).collect()
}

fn describe(runtime::Influence { source, label, place, force, torque }: runtime::Influence) -> Influence {
    let label = label.as_deref().or(place.as_ref().map(Place::text)).unwrap_or_default().to_owned();
    Influence { source, label, force, torque, place: place.as_ref().map(Location::new) }
}
