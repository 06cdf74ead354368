//! Adding, changing and removing rigid bodies. A body is stored in two parts: a [`BodyRecord`] with its description,
//! and a [`BodyState`] in a dense array with what every step reads and writes.

pub mod force_attribution;
mod fragments;
pub mod loads;
pub mod particles;
pub mod placing;
pub mod points;
pub mod pose_targets;
pub mod remaking;
pub mod rigid;
pub mod state;

use glam::{DMat3, DVec3};
use rapier3d::prelude::InteractionGroups;
use serde::{Deserialize, Serialize};

use self::particles::Particle;
use self::rigid::Inertia;
use self::state::BodyState;
use super::RapierWorld;
use super::joints::JointRecord;
use crate::physics::invalid::InvalidField;
use crate::physics::table::push_sparingly;
use crate::physics::{BodyId, BodySettings, JointId, MassProperties, Placement, PointId, Shape, SlotTable};

/// The part of a body that a step seldom needs.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct BodyRecord {
    /// Those that collide, and those that are only drawn.
    pub shapes: Vec<Shape>,
    pub visuals: Vec<Shape>,
    pub settings: BodySettings,
    pub mass: MassProperties,
    pub groups: InteractionGroups,
    /// Every joint that holds it, in the order made.
    pub joints: Vec<JointId>,
    /// The bodies of its mechanism that it overlapped when joined, each with how deep it may go in without touching.
    pub overlaps: Vec<(BodyId, f64)>,
    pub points: Vec<PointId>,
    pub particle: Option<Particle>,
}

impl BodyRecord {
    /// Whether one of its joints disables collisions between it, `own`, and `other`.
    pub fn joint_excludes(&self, own: BodyId, other: BodyId, joints: &SlotTable<JointRecord>) -> bool {
        let mut held = self.joints.iter().filter_map(|joint| joints.get(joint.key()));
        held.any(|entry| entry.item.across(own) == Some(other) && !entry.item.settings.collide)
    }

    pub fn allowed_overlap(&self, other: BodyId) -> f64 {
        self.overlaps.iter().find(|(body, _)| *body == other).map_or(0.0, |&(_, depth)| depth)
    }

    /// Whether two bodies pass through each other, whatever their layers say.
    pub fn pass(first: (BodyId, &Self), second: (BodyId, &Self)) -> bool {
        let is_inside = |own: &Self, (id, other): (BodyId, &Self)| {
            own.particle.as_ref().is_some_and(|particle| particle.passes(id, other.particle.is_some()))
        };
        first.1.settings.passes_through(&second.1.settings)
            || first.1.allowed_overlap(second.0).is_infinite()
            || is_inside(first.1, second)
            || is_inside(second.1, first)
    }
}

/// The shapes that collide, and the others.
fn split_visuals(mut shapes: Vec<Shape>) -> (Vec<Shape>, Vec<Shape>) {
    let visuals = shapes.extract_if(.., |shape| !shape.collides()).collect();
    (shapes, visuals)
}

impl RapierWorld {
    /// Makes a body. Without a name, it gets one such as `body-3`.
    pub fn add_body(
        &mut self,
        name: Option<&str>,
        shapes: Vec<Shape>,
        settings: BodySettings,
        placement: Placement,
    ) -> Result<BodyId, InvalidField> {
        placement.check()?;
        let mass = settings.checked_mass(&shapes)?;
        self.bodies.check_free(name)?;
        let groups = self.groups_for(&settings)?;
        let (joints, overlaps, points) = Default::default();
        let (shapes, visuals) = split_visuals(shapes);
        let body =
            BodyRecord { shapes, visuals, settings, mass, groups, joints, overlaps, points, particle: None };
        let id = BodyId::from_key(self.bodies.insert(name, "body", body));
        let (position, rotation) = (placement.at.unwrap_or_default(), placement.rotation.unwrap_or_default());
        let mut state = BodyState { id: Some(id), ..BodyState::default() };
        state.set_pose(position, rotation.normalize(), DVec3::ZERO);
        match self.states.get_mut(id.index as usize) {
            Some(slot) => *slot = state,
            None => push_sparingly(&mut self.states, state),
        }
        self.traces.former.insert(id, None);
        self.apply_settings(id);
        self.apply_placement(id, Placement { at: Some(position), ..placement });
        Ok(id)
    }

    /// Changes a body at once. If anything is refused, nothing changes.
    pub fn set_body(
        &mut self,
        id: BodyId,
        settings: BodySettings,
        placement: Placement,
    ) -> Result<(), InvalidField> {
        placement.check()?;
        let BodyRecord { shapes, visuals, .. } = self.body(id);
        let mass = settings.checked_mass(if shapes.is_empty() { visuals } else { shapes })?;
        let groups = self.groups_for(&settings)?;
        let frozen = self.state(id).kind != self.settings(id).kind;
        let body = self.body_mut(id);
        body.settings.appearance = settings.appearance;
        body.settings.tags.clone_from(&settings.tags);
        if frozen || body.settings != settings {
            self.keep_load_settings(id);
            let body = self.body_mut(id);
            (body.settings, body.mass, body.groups) = (settings, mass, groups);
            self.apply_settings(id);
        } else if placement == Placement::default() {
            // Only its appearance or its tags have changed, which need not wake it.
            return Ok(());
        }
        self.apply_placement(id, placement);
        Ok(())
    }

    pub(super) fn remove_body(&mut self, id: BodyId) {
        self.leave_zones(id);
        self.cameras.remove(id);
        self.remove_joints_of(id);
        self.softs.remove_proxy(id);
        self.forget_touches(id);
        self.remove_pairs(id);
        self.broad_phase.remove(id);
        self.traces.former.remove(&id);
        let Some(entry) = self.bodies.remove(id.key()) else { return };
        for point in entry.item.points {
            self.points.remove(point.key());
        }
        self.state_mut(id).id = None;
    }

    pub fn settings(&self, body: BodyId) -> &BodySettings {
        &self.body(body).settings
    }

    /// Its locked degrees of freedom, with those that the scene's plane takes from it.
    pub fn locks(&self, body: BodyId) -> [bool; 6] {
        let own = self.settings(body).locks;
        self.plane_of(body).map_or(own, |plane| plane.with_locks(own))
    }

    /// Those that collide.
    pub fn shapes(&self, body: BodyId) -> &[Shape] {
        &self.body(body).shapes
    }

    /// Those that collide, and then those that are only drawn.
    pub fn all_shapes(&self, body: BodyId) -> impl Iterator<Item = &Shape> + Clone {
        self.body(body).shapes.iter().chain(&self.body(body).visuals)
    }

    /// The inertia tensor about the centre of mass, in the body's frame.
    pub(super) fn local_inertia(&self, body: BodyId) -> DMat3 {
        self.body(body).mass.inertia
    }

    /// The moment of inertia about the line through the centre of mass along the world's unit vector `axis`.
    pub(super) fn moment_about(&self, body: BodyId, axis: DVec3) -> f64 {
        let local = self.state(body).motion.rotation.conjugate() * axis;
        local.dot(self.local_inertia(body) * local)
    }

    pub(super) fn mass_of(&self, body: BodyId) -> f64 {
        self.state(body).inertia.mass
    }

    pub(super) fn groups_for(&mut self, settings: &BodySettings) -> Result<InteractionGroups, InvalidField> {
        let groups = |body: &BodyRecord| {
            (body.groups.memberships, body.settings.hits.as_ref().map(|_| body.groups.filter))
        };
        self.layers.groups_for(settings, || self.bodies.iter().map(move |(_, entry)| groups(&entry.item)))
    }

    /// Brings a body's state and its broad-phase parts up to date with its shapes and settings.
    pub(super) fn apply_settings(&mut self, id: BodyId) {
        self.remove_pairs(id);
        self.softs.note_change(id);
        self.couplings.is_stale |= self.state(id).jointed;
        let locks = self.locks(id);
        let BodyRecord { settings, mass, groups, shapes, .. } =
            &self.bodies.get(id.key()).expect("callers check that a body exists").item;
        let state = &mut self.states[id.index as usize];
        (state.kind, state.local_center, state.inertia) =
            (settings.kind, mass.center, Inertia::new(mass, locks));
        (state.gravity_scale, state.damping) =
            (settings.gravity_scale, [settings.damping, settings.angular_damping]);
        state.has_ccd = settings.ccd != Some(false);
        state.set_pose(state.position, state.motion.rotation, DVec3::ZERO);
        if state.is_fixed() {
            (state.motion.velocity, state.motion.spin, state.slack) = Default::default();
        }
        self.broad_phase.set_shapes(id, state, shapes, *groups);
        let parts = || self.broad_phase.parts_of(id).iter().map(|&part| self.broad_phase.part(part));
        state.reach = parts().map(|part| part.reach()).fold(0.0, f64::max).min(f32::MAX.into());
        state.thickness = parts().map(|part| part.thickness).fold(state.reach / 2.0, f64::min);
    }
}
