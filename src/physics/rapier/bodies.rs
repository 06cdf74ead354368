//! Making, changing and removing bodies.

use glam::{DMat3, DVec3, Vec3};
use rapier3d::prelude::{
    ActiveCollisionTypes, ActiveHooks, CoefficientCombineRule, Collider, ColliderBuilder, Group,
    ImpulseJointHandle, InteractionGroups, InteractionTestMode, MassProperties, Pose, RigidBody,
    RigidBodyBuilder, RigidBodyHandle, RigidBodyType,
};
use serde::{Deserialize, Serialize};

use super::RapierWorld;
use super::joints::Joint;
use super::motion::{Motion, SIGHT};
use super::particles::Particle;
use super::step::is_sane;
use crate::physics::growth::push_sparingly;
use crate::physics::invalid::{Invalid, Problem};
use crate::physics::{BodyId, BodyKind, BodySettings, JointId, Placement, PointId, Shape, Table, World};

/// A collision group has this many bits.
const MOST_LAYERS: usize = 32;

/// The part of a body that a step seldom needs.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Body {
    pub shapes: Vec<Shape>,
    pub settings: BodySettings,
    pub mass: MassProperties,
    pub groups: InteractionGroups,
    /// Every joint that holds it, in the order made.
    pub joints: Vec<JointId>,
    /// The bodies of its mechanism that it passes through.
    pub passes: Vec<BodyId>,
    /// The joints of Rapier's through which motors turn it about axes that are no joint's.
    pub axis_motors: Vec<ImpulseJointHandle>,
    /// The joint of Rapier's that holds some of its locks.
    pub lock_joint: Option<ImpulseJointHandle>,
    pub points: Vec<PointId>,
    pub particle: Option<Particle>,
}

impl Body {
    fn passes_any(&self) -> bool {
        !self.passes.is_empty() || self.particle.as_ref().is_some_and(Particle::passes_any)
    }

    /// Whether one of its joints keeps it, `own`, from colliding with `other`.
    pub fn is_parted(&self, own: BodyId, other: BodyId, joints: &Table<Joint>) -> bool {
        let mut held = self.joints.iter().filter_map(|joint| joints.get(joint.key()));
        held.any(|entry| entry.item.across(own) == Some(other) && !entry.item.settings.collide)
    }

    /// Whether two bodies pass through each other, whatever their layers say.
    pub fn pass(first: (BodyId, &Self), second: (BodyId, &Self)) -> bool {
        let is_newborn_in = |own: &Self, (id, other): (BodyId, &Self)| {
            own.particle.as_ref().is_some_and(|particle| particle.passes(id, other.particle.is_some()))
        };
        first.1.passes.contains(&second.0) || is_newborn_in(first.1, second) || is_newborn_in(second.1, first)
    }
}

impl RapierWorld {
    /// Makes a body. Without a name, it gets one such as `body-3`.
    pub fn add_body(
        &mut self,
        name: Option<&str>,
        shapes: Vec<Shape>,
        settings: BodySettings,
        placement: Placement,
    ) -> Result<BodyId, Invalid> {
        placement.check()?;
        let mass = for_rapier(settings.weigh(&shapes)?);
        self.bodies.check_free(name)?;
        let groups = self.groups_for(&settings)?;
        let (joints, passes, axis_motors, points) = Default::default();
        let body = Body {
            shapes: shapes.clone(),
            settings,
            mass,
            groups,
            joints,
            passes,
            axis_motors,
            lock_joint: None,
            points,
            particle: None,
        };
        let id = BodyId::from_key(self.bodies.insert(name, "body", body));

        let world = &mut self.engine.world;
        let builder = RigidBodyBuilder::dynamic().allow_fast_rotation(true).user_data(id.index.into());
        let handle = world.insert_body(builder);
        self.add_colliders(id, handle, &shapes);
        match self.motions.get_mut(id.index as usize) {
            Some(slot) => *slot = Motion::new(id, handle),
            None => push_sparingly(&mut self.motions, Motion::new(id, handle)),
        }
        self.traces.note_birth(id);
        self.apply_settings(id);
        self.apply_placement(id, Placement { at: placement.at.or(Some(DVec3::ZERO)), ..placement });
        Ok(id)
    }

    pub(super) fn add_colliders(&mut self, id: BodyId, handle: RigidBodyHandle, shapes: &[Shape]) {
        for shape in shapes {
            let collider = ColliderBuilder::new(
                shape.contact_shape(self.settings(id).kind == BodyKind::Dynamic).clone(),
            )
            .position(shape.pose())
            .density(0.0)
            .friction_combine_rule(CoefficientCombineRule::Min)
            .restitution_combine_rule(CoefficientCombineRule::Max)
            .user_data(id.index.into());
            self.engine.world.insert_collider(collider, Some(handle));
        }
    }

    /// Changes a body at once. If anything is refused, nothing changes.
    pub fn set_body(
        &mut self,
        id: BodyId,
        settings: BodySettings,
        placement: Placement,
    ) -> Result<(), Invalid> {
        placement.check()?;
        let mass = for_rapier(settings.weigh(&self.body(id).shapes)?);
        let groups = self.groups_for(&settings)?;
        let frozen = self.motion(id).kind != self.settings(id).kind;
        let body = self.body_mut(id);
        body.settings.look = settings.look;
        body.settings.tags.clone_from(&settings.tags);
        if frozen || body.settings != settings {
            self.keep_makeup(id);
            let body = self.body_mut(id);
            (body.settings, body.mass, body.groups) = (settings, mass, groups);
            self.apply_settings(id);
            self.refresh_contacts(id);
        } else if placement == Placement::default() {
            // Only its look or its tags have changed, which need not wake it.
            return Ok(());
        }
        self.apply_placement(id, placement);
        Ok(())
    }

    pub(super) fn remove_body(&mut self, id: BodyId) {
        self.leave_zones(id);
        self.remove_joints_of(id);
        self.untie(id);
        self.forget_touches(id);
        self.traces.forget(id);
        let Some(entry) = self.bodies.remove(id.key()) else { return };
        for point in entry.item.points {
            self.points.remove(point.key());
        }
        let motion = self.motion_mut(id);
        motion.id = None;
        let handle = motion.handle;
        self.engine.world.remove_body(handle);
        self.has_lost_bodies = true;
    }

    pub fn settings(&self, body: BodyId) -> &BodySettings {
        &self.body(body).settings
    }

    pub fn shapes(&self, body: BodyId) -> &[Shape] {
        &self.body(body).shapes
    }

    /// The inertia tensor about the centre of mass, in the body's frame.
    pub(super) fn local_inertia(&self, body: BodyId) -> DMat3 {
        self.body(body).mass.reconstruct_inertia_matrix().as_dmat3()
    }

    /// The moment of inertia about the line through the centre of mass along the world's unit vector `axis`.
    pub(super) fn moment_about(&self, body: BodyId, axis: DVec3) -> f64 {
        let local = self.motion(body).rotation.as_dquat().conjugate() * axis;
        local.dot(self.local_inertia(body) * local)
    }

    pub(super) fn mass_of(&self, body: BodyId) -> f64 {
        self.body(body).mass.mass().into()
    }

    pub(super) fn rigid(&self, body: BodyId) -> &RigidBody {
        &self.engine.world.bodies[self.motion(body).handle]
    }

    pub(super) fn rigid_mut(&mut self, body: BodyId) -> &mut RigidBody {
        let handle = self.motion(body).handle;
        &mut self.engine.world.bodies[handle]
    }

    /// Makes a body take part in the coming step.
    pub(super) fn wake(&mut self, body: BodyId) {
        if self.motion(body).kind != BodyKind::Fixed {
            self.rigid_mut(body).wake_up(true);
            self.list_as_awake(body);
        }
    }

    /// There is none for a soft body's root, or for the anchor of the world.
    pub(super) fn body_of(&self, handle: RigidBodyHandle) -> Option<BodyId> {
        let motion = self.motions.get(self.engine.world.bodies[handle].user_data as usize)?;
        motion.id.filter(|_| motion.handle == handle)
    }

    pub(super) fn list_as_awake(&mut self, body: BodyId) {
        if !std::mem::replace(&mut self.motion_mut(body).awake, true) {
            self.awake.push(body);
        }
    }

    /// Catches up with a change made to Rapier's body between steps.
    pub(super) fn catch_up(&mut self, body: BodyId) {
        if !is_sane(self.rigid(body).linvel(), self.rigid(body).angvel()) {
            self.freeze(body);
            return self.runaways.push(body);
        }
        let motion = &mut self.motions[body.index as usize];
        motion.follow(&self.engine.world.bodies[motion.handle], Vec3::ZERO);
        self.wake(body);
    }

    pub(super) fn change_colliders(&mut self, body: BodyId, mut change: impl FnMut(&mut Collider)) {
        let world = &mut self.engine.world;
        for &collider in world.bodies[self.motions[body.index as usize].handle].colliders() {
            change(&mut world.colliders[collider]);
        }
    }

    /// Rapier reuses a contact until its bodies move, whatever else has changed, unless the shape is new.
    pub(super) fn refresh_contacts(&mut self, body: BodyId) {
        self.change_colliders(body, |collider| collider.set_shape(collider.shared_shape().clone()));
    }

    /// Has Rapier ask about a body's pairs only while there can be something to refuse.
    ///
    /// It reuses a contact's lever arms while its bodies turn together by 11°, so a turntable would shed its load.
    /// It reuses nothing of a pair with a hook.
    pub(super) fn update_hooks(&mut self, body: BodyId) {
        let motion = self.motion(body);
        let filtered = motion.lookahead > 0.0 || motion.is_mount() || self.body(body).passes_any();
        let mut hooks = ActiveHooks::empty();
        hooks.set(ActiveHooks::FILTER_CONTACT_PAIRS, filtered);
        hooks.set(ActiveHooks::MODIFY_SOLVER_CONTACTS, motion.turning);
        self.change_colliders(body, |collider| collider.set_active_hooks(hooks));
    }

    pub(super) fn groups_for(&mut self, settings: &BodySettings) -> Result<InteractionGroups, Invalid> {
        let known = self.layers.len();
        let mut bit = |field, name: &String| {
            let index = self.layers.iter().position(|layer| layer == name).unwrap_or(self.layers.len());
            if index == MOST_LAYERS {
                self.layers.truncate(known);
                return Err(Problem::TooManyLayers { most: MOST_LAYERS }.of(field));
            }
            if index == self.layers.len() {
                self.layers.push(name.clone());
            }
            Ok(Group::from_bits_retain(1 << index))
        };
        let layer = bit("layer", &settings.layer)?;
        let hits = match &settings.hits {
            Some(names) => names.iter().map(|name| bit("hits", name)).collect::<Result<_, _>>()?,
            None => Group::ALL,
        };
        Ok(InteractionGroups::new(layer, hits, InteractionTestMode::And))
    }

    pub(super) fn apply_settings(&mut self, id: BodyId) {
        let Body { settings, mass, groups, shapes, .. } = self.body(id);
        let (settings, mass, groups) = (settings.clone(), *mass, *groups);
        let (thickness, reach) = extents(shapes, mass.local_com);
        let motion = self.motion_mut(id);
        motion.kind = settings.kind;
        motion.reach = reach;
        motion.safe_travel = match settings.ccd {
            Some(true) => thickness.min(SIGHT) / 2.0,
            Some(false) => f32::INFINITY,
            None => (thickness / 2.0).max(0.01),
        };
        self.mechanisms_changed |= self.motion(id).jointed;

        // A kinematic body reports touching whatever it meets, though only dynamic bodies are pushed.
        let meets = match settings.kind {
            BodyKind::Kinematic => ActiveCollisionTypes::all(),
            _ => ActiveCollisionTypes::default(),
        };
        self.change_colliders(id, |collider| {
            collider.set_friction(settings.friction as f32);
            collider.set_restitution(settings.restitution as f32);
            collider.set_collision_groups(groups);
            collider.set_active_collision_types(meets);
        });

        let rigid = self.rigid_mut(id);
        let (kind, damped) = match settings.kind {
            BodyKind::Dynamic => (RigidBodyType::Dynamic, 1.0),
            BodyKind::Fixed => (RigidBodyType::Fixed, 0.0),
            BodyKind::Kinematic => (RigidBodyType::KinematicVelocityBased, 0.0),
        };
        rigid.set_body_type(kind, true);
        rigid.set_linear_damping(damped * settings.damping as f32);
        rigid.set_angular_damping(damped * settings.angular_damping as f32);
        rigid.set_gravity_scale(settings.gravity_scale as f32, true);
        self.apply_mass_and_locks(id);
        self.update_hooks(id);
        if settings.kind == BodyKind::Dynamic {
            self.engine.keep_contacts_fresh_for(reach);
        }
    }

    /// Whether over `most` bodies have been put at one point since the last step. To stay cheap, it looks only
    /// once in every 1,024 bodies.
    pub fn has_just_placed(&self, most: usize, at: DVec3) -> bool {
        let is_there =
            |&&body: &&BodyId| self.contains(body) && self.rigid(body).translation() == at.as_vec3();
        self.placed.len().is_multiple_of(1024) && self.placed.iter().filter(is_there).count() > most
    }

    pub(super) fn apply_placement(&mut self, id: BodyId, placement: Placement) {
        let free = self.settings(id).locks.map(|locked| if locked { 0.0 } else { 1.0 });
        let rigid = self.rigid_mut(id);

        let at = placement.at.map_or(rigid.translation(), DVec3::as_vec3);
        let rotation = placement.rotation.map_or(*rigid.rotation(), |given| given.normalize().as_quat());
        rigid.set_position(Pose::from_parts(at, rotation), true);
        // A lock only keeps a velocity from changing, so there must be none to begin with.
        let velocity = placement.velocity.map_or(rigid.linvel(), DVec3::as_vec3);
        let spin = placement.angular_velocity.map_or(rigid.angvel(), DVec3::as_vec3);
        rigid.set_linvel(velocity * Vec3::from_slice(&free[..3]), true);
        rigid.set_angvel(spin * Vec3::from_slice(&free[3..]), true);
        self.catch_up(id);

        let moved = placement.at.is_some() || placement.rotation.is_some();
        if moved {
            self.renew_locks(id);
            self.show_to_queries(id);
        }
        self.review_zones(id);
        if moved && !std::mem::replace(&mut self.motion_mut(id).placed, true) {
            self.placed.push(id);
        }
        for index in 0..self.body(id).joints.len() {
            let joint = self.body(id).joints[index];
            self.joint_mut(joint).reading = self.measure(self.joint(joint), self.joint(joint).reading);
            self.wake_joint(joint);
        }
    }
}

/// Half the thickness of the thinnest shape, and the distance from `center` to the farthest point.
fn extents(shapes: &[Shape], center: Vec3) -> (f32, f32) {
    shapes.iter().fold((f32::INFINITY, 0.0), |(thickness, reach), shape| {
        let bounds = shape.collider.compute_bounding_sphere(&shape.pose());
        let farthest = bounds.center.distance(center) + bounds.radius;
        (thickness.min(shape.collider.ccd_thickness()), farthest.max(reach))
    })
}

pub(super) fn for_rapier(own: crate::physics::mass::MassProperties) -> MassProperties {
    let (moments, frame) = own.principal_axes();
    MassProperties::with_principal_inertia_frame(
        own.center.as_vec3(),
        own.mass as f32,
        moments.as_vec3(),
        frame.as_quat(),
    )
}
