//! What acted on a body at any step, and the forms that are behind it.

use super::protocol::Influence;
use super::{Viewer, step_of};
use crate::lang::source::Span;
use crate::physics::World;
use crate::runtime::{MotionRuntime, Place};
use crate::scene::{self, InfluenceSource};
use crate::viewer::problems::Location;
use crate::words::Thing;

pub fn why(viewer: &mut Viewer, runtime: &MotionRuntime, body: &str, step: u64) -> Vec<Influence> {
    let then = if step < step_of(runtime) {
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
    let influences = then
        .physics
        .find(body)
        .map(|body| then.scene.ledgers.on(&then.scene.actions, &then.physics, Some(&then.physics), body));
    influences.iter().flatten().map(|influence| describe(then, influence)).collect()
}

fn describe(runtime: &MotionRuntime, influence: &scene::Influence) -> Influence {
    let span = influence.span.or_else(|| maker(runtime, influence));
    let place = span.and_then(|span| Place::new(&runtime.library, span, None));
    let label = influence.label.as_deref().or(place.as_ref().map(Place::text));
    Influence {
        source: influence.source.keyword(),
        label: label.unwrap_or_default().to_owned(),
        force: influence.force.to_array(),
        torque: influence.torque.to_array(),
        place: place.as_ref().map(Location::new),
    }
}

/// The form that made the actuator, joint, body or medium that an influence is named for.
fn maker(runtime: &MotionRuntime, influence: &scene::Influence) -> Option<Span> {
    let (world, name) = (&runtime.physics, influence.label.as_deref()?);
    let made_at = |thing: Thing| {
        let (kind, id) = thing.key();
        runtime.scene.provenance.birth(kind, id).map(|birth| birth.span)
    };
    match influence.source {
        InfluenceSource::Actuator => made_at(Thing::Actuator(runtime.scene.actuators.find(name)?)),
        InfluenceSource::Joint => {
            match world.joints().into_iter().find(|joint| world.joint_name(*joint) == name) {
                Some(joint) => made_at(Thing::Joint(joint))
                    .or_else(|| made_at(Thing::Body(world.joint_settings(joint).body))),
                // Locked axes are an option of the body's own form.
                None => made_at(Thing::Body(influence.body)),
            }
        }
        InfluenceSource::Contact => made_at(Thing::Body(world.find(name)?)),
        InfluenceSource::Medium => made_at(Thing::Medium(world.find_medium(name)?)),
        _ => None,
    }
}
