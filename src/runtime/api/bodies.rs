//! Typed reads of the bodies in Jounce's own world, and of what acted on them, as the word `why` gives it.

use std::fmt;

use super::render_data::{Appearance, Shape, colliding_shapes, drawn_shapes};
use crate::physics;
use crate::runtime::prelude::*;
use crate::scene::{self, InfluenceSource};

/// A body of the scene, between steps. Units are SI, and vectors are in the world's frame.
///
/// The arrays convert into `mint`'s types, and so into those of most maths crates.
///
/// ```
/// let mut rt = jounce::MotionRuntime::new();
/// rt.set_source("scene", r#"(body "Puck" (ball 0.1) :at [1 2 3])"#)?;
/// let at: mint::Point3<f64> = rt.body("Puck").unwrap().pose().position.into();
/// assert_eq!(at.y, 2.0);
/// # Ok::<(), jounce::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Body<'a> {
    pub(super) runtime: &'a MotionRuntime,
    pub(super) id: BodyId,
}

/// What moves a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BodyKind {
    /// Loads, gravity and contacts.
    Dynamic,
    /// Nothing.
    Fixed,
    /// Its velocities, whatever is in the way.
    Kinematic,
}

impl BodyKind {
    pub(in crate::runtime) fn of(kind: physics::BodyKind) -> Self {
        match kind {
            physics::BodyKind::Dynamic => Self::Dynamic,
            physics::BodyKind::Fixed => Self::Fixed,
            physics::BodyKind::Kinematic => Self::Kinematic,
        }
    }

    pub(in crate::runtime) fn inner(self) -> physics::BodyKind {
        match self {
            Self::Dynamic => physics::BodyKind::Dynamic,
            Self::Fixed => physics::BodyKind::Fixed,
            Self::Kinematic => physics::BodyKind::Kinematic,
        }
    }
}

/// Where a body is, and how it is turned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// Where its origin is.
    pub position: [f64; 3],
    /// A unit quaternion `[x, y, z, w]`.
    pub rotation: [f64; 4],
}

pub fn pose((position, rotation): (DVec3, DQuat)) -> Pose {
    Pose { position: position.to_array(), rotation: rotation.to_array() }
}

impl<'a> Body<'a> {
    /// The name that it was given, or one that was made up for it.
    pub fn name(self) -> &'a str {
        self.runtime.physics.name(self.id)
    }

    /// Whether its name was given, and not made up.
    pub fn is_named(self) -> bool {
        self.runtime.physics.is_named(self.id)
    }

    /// A number that no other body of the run has had. It rises in the order made.
    pub fn id(self) -> u64 {
        self.runtime.physics.serial(self.id)
    }

    /// What moves it.
    pub fn kind(self) -> BodyKind {
        BodyKind::of(self.runtime.physics.settings(self.id).kind)
    }

    /// The shapes that collide, in its own frame. Meshes are copied, so keep them and do not ask in every frame.
    pub fn shapes(self) -> Vec<Shape> {
        colliding_shapes(self.runtime.physics.shapes(self.id))
    }

    /// The same for the shapes that are drawn. A mesh gives one for each of its materials.
    pub fn drawn_shapes(self) -> Vec<Shape> {
        drawn_shapes(self.runtime.physics.all_shapes(self.id))
    }

    /// How it is to be drawn now.
    pub fn appearance(self) -> Appearance {
        let physics::Appearance { color, opacity, scale } = self.runtime.physics.settings(self.id).appearance;
        Appearance { color: color.map(Into::into), opacity, scale: scale.into() }
    }

    /// Its pose after the last step.
    pub fn pose(self) -> Pose {
        pose((self.runtime.physics.position(self.id), self.runtime.physics.rotation(self.id)))
    }

    /// The pose to draw after [`advance`](MotionRuntime::advance): between the last two steps, as far along as
    /// the time that was left over. For a new body, or after a plain `step`, it is [`pose`](Self::pose).
    pub fn interpolated_pose(self) -> Pose {
        pose(self.runtime.interpolated(self.id))
    }

    /// The velocity of its centre of mass.
    pub fn velocity(self) -> [f64; 3] {
        self.runtime.physics.velocity(self.id).to_array()
    }

    /// In radians a second.
    pub fn angular_velocity(self) -> [f64; 3] {
        self.runtime.physics.angular_velocity(self.id).to_array()
    }

    /// Whether a script gave it this tag.
    pub fn has_tag(self, tag: &str) -> bool {
        self.runtime.physics.has_tag(self.id, tag)
    }
}

impl fmt::Debug for Body<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Body").field("name", &self.name()).field("pose", &self.pose()).finish()
    }
}

impl MotionRuntime {
    /// The body of this name. Those of a host's own world are not here.
    pub fn body(&self, name: &str) -> Option<Body<'_>> {
        self.physics.find(name).map(|id| Body { runtime: self, id })
    }

    /// Every body, in the order made.
    pub fn bodies(&self) -> impl ExactSizeIterator<Item = Body<'_>> {
        self.physics.bodies().into_iter().map(|id| Body { runtime: self, id })
    }

    /// Fills `poses` with every body's [id](Body::id) and [interpolated pose](Body::interpolated_pose), in the order
    /// of [`bodies`](Self::bodies). Once the vector is large enough, this allocates nothing.
    pub fn read_poses(&self, poses: &mut Vec<(u64, Pose)>) {
        let bodies = self.physics.unordered_bodies().map(|id| Body { runtime: self, id });
        poses.clear();
        poses.extend(bodies.map(|body| (body.id(), body.interpolated_pose())));
        poses.sort_unstable_by_key(|(id, _)| *id);
    }
}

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
    let made_at = |thing: Thing| runtime.scene.provenance().origin(thing.key()).map(|origin| origin.span);
    match influence.source {
        InfluenceSource::Actuator => made_at(Thing::Actuator(runtime.scene.actuators().find(name)?)),
        InfluenceSource::Joint => {
            match world.joints().into_iter().find(|joint| world.joint_name(*joint) == name) {
                Some(joint) => made_at(Thing::Joint(joint))
                    .or_else(|| made_at(Thing::Body(world.joint_settings(joint).body))),
                None if let Some(coupling) = world.find_coupling(name) => made_at(Thing::Coupling(coupling)),
                // Locked axes are an option of the body's own form.
                None => made_at(Thing::Body(influence.body)),
            }
        }
        InfluenceSource::Contact => made_at(Thing::Body(world.find(name)?)),
        InfluenceSource::Medium => made_at(Thing::Medium(world.find_medium(name)?)),
        _ => None,
    }
}
