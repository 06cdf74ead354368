//! What acted on a body at any step, and the forms that are behind it.

use super::Viewer;
use super::protocol::InfluenceView;
use crate::runtime::{self, Body, MotionRuntime, Place};
use crate::viewer::problems::Location;

pub fn why(viewer: &mut Viewer, runtime: &MotionRuntime, body: &str, step: u64) -> Vec<InfluenceView> {
    let then = if step < runtime.step_count() {
        // A copy knows nothing of what came after it was made.
        viewer.past_copy.take_if(|past_copy| past_copy.last_step() < step);
        let past_copy = viewer.past_copy.get_or_insert_with(|| runtime.clone());
        if past_copy.seek(step as f64 * runtime.dt()).is_err() {
            return Vec::new();
        }
        &*past_copy
    } else {
        runtime
    };
    then.body(body).into_iter().flat_map(Body::influences).map(describe).collect()
}

fn describe(
    runtime::Influence { source, label, place, force, torque, .. }: runtime::Influence,
) -> InfluenceView {
    let label = label.as_deref().or(place.as_ref().map(Place::text)).unwrap_or_default().to_owned();
    InfluenceView { source, label, force, torque, place: place.as_ref().map(Location::new) }
}
