//! How a model is best stood on a floor. Its file does not say whether it is bolted down, or can keep its balance.

use crate::physics::{BodyKind, JointKind, JointSettings, RapierWorld};
use crate::runtime::prelude::*;

/// What is within this fraction of the model's size of its lowest point would touch the floor.
const NEAR_FLOOR: f64 = 0.1;
/// With fewer legs, wheels or casters than this on the floor, a model topples.
const MIN_SUPPORTS: usize = 3;
/// The room under a model that hangs from its base, and under one whose joints hold it up, as fractions of its size.
const ROOM_TO_DANGLE: f64 = 0.1;
const ROOM_TO_SWING: f64 = 0.5;
/// In metres.
const MIN_SIZE: f64 = 0.1;

pub struct Stance {
    /// The diagonal of its bounding box.
    pub size: f64,
    /// The height of its lowest point, and how far above a floor that belongs.
    pub bottom: f64,
    pub clearance: f64,
    /// If it has just one free base, whether it stands by itself.
    pub stands: Option<bool>,
}

impl Stance {
    /// `bodies` are a model's.
    pub fn of(world: &RapierWorld, bodies: &[BodyId]) -> Self {
        let boxes: Vec<(BodyId, [DVec3; 2])> = bodies
            .iter()
            .flat_map(|&body| world.shape_bounds(body).map(move |bounds| (body, bounds)))
            .collect();
        let origins = bodies.iter().map(|&body| world.position(body));
        let points: Vec<DVec3> = boxes.iter().flat_map(|(_, corners)| *corners).chain(origins).collect();
        let [low, high] =
            [DVec3::min, DVec3::max].map(|pick| points.iter().copied().reduce(pick).unwrap_or_default());
        let size = low.distance(high).max(MIN_SIZE);
        let bottom = boxes.iter().map(|(_, [low, _])| low.y).reduce(f64::min).unwrap_or(low.y);

        let limbs = limbs(world, bodies);
        let supports = boxes.iter().filter(|(_, [low, _])| low.y < bottom + NEAR_FLOOR * size);
        let supports: BTreeSet<Option<BodyId>> = supports.map(|(body, _)| limbs[body]).collect();
        let is_root =
            |&&body: &&BodyId| world.kind(body) == BodyKind::Dynamic && parent_joint(world, body).is_none();
        let is_rigid = limbs.values().all(Option::is_none);
        let stands = (bodies.iter().filter(is_root).count() == 1)
            .then_some(supports.len() >= MIN_SUPPORTS || is_rigid && !supports.is_empty());
        let room = match stands {
            _ if supports.contains(&None) => 0.0,
            Some(true) => 0.0,
            Some(false) => ROOM_TO_DANGLE,
            None => ROOM_TO_SWING,
        };
        Self { size, bottom, clearance: room * size, stands }
    }
}

/// The joint by which a link hangs from its parent.
fn parent_joint(world: &RapierWorld, body: BodyId) -> Option<&JointSettings> {
    world.joints_of(body).iter().map(|&joint| world.joint_settings(joint)).find(|joint| joint.body == body)
}

/// For each body, the first of the limb that it is part of, or `None` if it is rigidly part of a base.
fn limbs(world: &RapierWorld, bodies: &[BodyId]) -> BTreeMap<BodyId, Option<BodyId>> {
    let mut limbs: BTreeMap<BodyId, Option<BodyId>> = bodies.iter().map(|&body| (body, None)).collect();
    // Joints were made from the root outwards.
    for joint in world.joints().into_iter().map(|joint| world.joint_settings(joint)) {
        let inherited = joint.other.and_then(|parent| limbs.get(&parent).copied().flatten());
        let own = limbs.entry(joint.body).or_default();
        *own = own.or(inherited).or((joint.kind != JointKind::Weld).then_some(joint.body));
    }
    limbs
}
