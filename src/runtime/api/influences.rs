//! Force attribution, as the word `why` gives it: what acted on a body in the last step.

use crate::lang::source::Span;
use crate::physics::World;
use crate::runtime::{Body, MotionRuntime, Place};
use crate::scene::{self, InfluenceSource};
use crate::words::Thing;

/// The mean load of one source on a body over the last step, in the world's frame.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Influence {
    /// What kind of source it is, as `why` names it: `gravity`, `action`, `contact` and so on.
    pub source: &'static str,
    /// The name of the actuator, the other body, the joint or the medium.
    pub label: Option<String>,
    /// The form of an action, or else the one that made what `label` names.
    pub place: Option<Place>,
    /// In newtons.
    pub force: [f64; 3],
    /// In newton metres, about the centre of mass.
    pub torque: [f64; 3],
    /// Where the force acts. A pure torque has no point, nor has a load that is spread over the body, gravity apart.
    pub point: Option<[f64; 3]>,
}

impl Body<'_> {
    /// What acted on it in the last step.
    pub fn influences(self) -> Vec<Influence> {
        let MotionRuntime { scene, physics, loaded, .. } = self.runtime;
        let describe = |found: &scene::Influence| Influence {
            source: found.source.keyword(),
            label: found.label.as_deref().map(str::to_owned),
            place: (found.span.or_else(|| maker(self.runtime, found)))
                .and_then(|span| Place::new(loaded, span, None)),
            force: found.force.into(),
            torque: found.torque.into(),
            point: found.point.map(Into::into),
        };
        scene.ledgers().on(scene.actions(), physics, Some(physics), self.id).iter().map(describe).collect()
    }
}

/// The form that made the actuator, joint, body or medium that an influence is named for.
fn maker(runtime: &MotionRuntime, influence: &scene::Influence) -> Option<Span> {
    let (world, name) = (&runtime.physics, influence.label.as_deref()?);
    let made_at = |thing: Thing| {
        let (kind, id) = thing.key();
        runtime.scene.provenance().birth(kind, id).map(|birth| birth.span)
    };
    match influence.source {
        InfluenceSource::Actuator => made_at(Thing::Actuator(runtime.scene.actuators().find(name)?)),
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
