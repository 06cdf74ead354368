//! Ropes, cloth and soft solids: making them, tying them to bodies, and following them as they tear.

mod drag;
mod surface;
mod weave;

use std::hash::Hasher;

use glam::DVec3;
use rapier3d::prelude::{
    ActiveHooks, CoefficientCombineRule, Collider, ColliderBuilder, Group, InteractionGroups,
    InteractionTestMode, PhysicsWorld, RigidBodyHandle, SoftBody, SoftBodyHandle,
};
use serde::{Deserialize, Serialize};

use self::drag::Drag;
use self::weave::{Weave, vertices_in};
use super::RapierWorld;
use super::motion::Motion;
use super::step::is_sane;
use super::substeps::multiple_for_mass_ratio;
use crate::physics::invalid::{Invalid, Problem};
use crate::physics::table::Table;
use crate::physics::{BodyId, Part, SoftId, SoftSettings, StepReport};

/// A soft body may sleep once no vertex is faster than twice this, in m/s.
const STILL: f32 = 1e-3;
/// The most substeps that a heavy body on a light rope asks for.
const MOST_SUBSTEPS: f32 = 64.0;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Softs {
    table: Table<Soft>,
    /// The index among the motions that Rapier's stand-ins for soft bodies bear in the low half of their
    /// user data. It is never a body's, so whatever looks up a collider's body finds none. The high half is
    /// the index of the soft body.
    vacancy: Option<u32>,
    /// In the order made.
    order: Vec<SoftId>,
    vertex_count: usize,
}

#[derive(Clone, Serialize, Deserialize)]
struct Soft {
    settings: SoftSettings,
    /// One, until it tears apart.
    pieces: Vec<SoftBodyHandle>,
    /// By piece.
    drags: Vec<Drag>,
    /// What it displaces, in m³.
    volume: f64,
    places: Vec<Part>,
    ties: Vec<Tie>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Tie {
    body: BodyId,
    collides: bool,
    /// The mass of the vertices that are tied.
    mass: f64,
}

impl Softs {
    pub fn is_empty(&self) -> bool {
        self.order.is_empty()
    }

    fn get(&self, id: SoftId) -> &Soft {
        &self.table.get(id.key()).expect("callers check that a soft body exists").item
    }

    fn get_mut(&mut self, id: SoftId) -> &mut Soft {
        &mut self.table.get_mut(id.key()).expect("callers check that a soft body exists").item
    }

    fn iter(&self) -> impl Iterator<Item = &Soft> {
        self.order.iter().map(|&id| self.get(id))
    }

    fn owner(&self, collider: &Collider) -> Option<&Soft> {
        let index = is_soft(collider).then_some((collider.user_data >> 64) as u32)?;
        Some(&self.table.get(self.table.key_at(index)?)?.item)
    }

    /// Whether a collider is that of a soft body which passes through `body`.
    pub fn passes(&self, collider: &Collider, body: Option<BodyId>) -> bool {
        self.owner(collider)
            .is_some_and(|soft| soft.ties.iter().any(|tie| Some(tie.body) == body && !tie.collides))
    }

    /// Whether a body is tied to a soft body or lies against one.
    pub fn holds(&self, world: &PhysicsWorld, motion: &Motion) -> bool {
        let is_soft = |collider| world.colliders.get(collider).is_some_and(is_soft);
        let colliders = world.bodies[motion.handle].colliders().iter();
        self.iter().flat_map(|soft| &soft.ties).any(|tie| Some(tie.body) == motion.id)
            || colliders.flat_map(|&collider| world.narrow_phase.contact_pairs_with(collider)).any(|pair| {
                pair.has_any_active_contact() && (is_soft(pair.collider1) || is_soft(pair.collider2))
            })
    }
}

impl RapierWorld {
    /// Makes a rope, a cloth or a soft solid. Without a name, it gets one such as `rope-3`.
    pub fn add_soft(&mut self, name: Option<&str>, settings: SoftSettings) -> Result<SoftId, Invalid> {
        settings.check()?;
        let Weave { builder, places, volume } = Weave::new(&settings, self.gravity)?;
        self.softs.table.check_free(name)?;
        let vacancy = self.vacancy();
        let (noun, friction) = (settings.form.noun(), settings.friction as f32);
        self.softs.vertex_count += places.len();
        let soft = Soft { settings, pieces: Vec::new(), drags: Vec::new(), volume, places, ties: Vec::new() };
        let id = SoftId::from_key(self.softs.table.insert(name, noun, soft));
        self.softs.order.push(id);

        let mark = u128::from(id.index) << 64 | u128::from(vacancy);
        let collider = ColliderBuilder::default()
            .friction(friction)
            .friction_combine_rule(CoefficientCombineRule::Min)
            .restitution_combine_rule(CoefficientCombineRule::Max)
            .collision_groups(InteractionGroups::new(Group::GROUP_1, Group::ALL, InteractionTestMode::And))
            .active_hooks(ActiveHooks::FILTER_CONTACT_PAIRS)
            .user_data(mark);
        let world = &mut self.engine.world;
        // Springs and the loads on joints depend on the count of substeps, so Rapier may not add its own.
        world.integration_parameters.soft_bodies.max_extra_substeps = 0;
        let piece = world.insert_soft_body(builder.surface_collider(collider).user_data(mark));
        self.adopt(id, piece);
        Ok(id)
    }

    fn vacancy(&mut self) -> u32 {
        *self.softs.vacancy.get_or_insert_with(|| {
            let index = self.bodies.retired_slot();
            let mut motion = Motion::new(BodyId::from_key((index, 0)), self.engine.anchor);
            motion.id = None;
            self.motions.push(motion);
            index
        })
    }

    fn adopt(&mut self, id: SoftId, piece: SoftBodyHandle) {
        let world = &mut self.engine.world;
        let root = world.soft_bodies[piece].root_body();
        world.bodies[root].activation_mut().normalized_linear_threshold = STILL;
        let soft = self.softs.get_mut(id);
        soft.pieces.push(piece);
        soft.drags.push(Drag::default());
    }

    /// Takes a soft body away with all its pieces, if it is still there.
    pub fn remove_soft(&mut self, id: SoftId) {
        let Some(entry) = self.softs.table.remove(id.key()) else { return };
        self.softs.order.retain(|&other| other != id);
        for piece in entry.item.pieces {
            let removed = self.engine.world.remove_soft_body(piece);
            self.softs.vertex_count -= removed.map_or(0, |piece| piece.num_particles());
        }
        // Anything may have lain on it.
        self.wake_all();
    }

    /// Ties a part to a body, where each is now, in place of any pin.
    pub fn attach(&mut self, id: SoftId, part: Part, body: BodyId, collides: bool) -> Result<(), Invalid> {
        let handle = self.motion(body).handle;
        let (soft, world) = (self.softs.get_mut(id), &mut self.engine.world);
        let piece = &mut world.soft_bodies[soft.pieces[0]];
        if soft.pieces.len() > 1 || piece.topology_version() > 0 {
            return Err(Problem::Torn.of("name"));
        }
        let mut mass = 0.0;
        for vertex in vertices_in(&soft.places, part) {
            let index = vertex as usize;
            mass += f64::from(piece.particles()[index].mass());
            piece.set_particle_pinned(index, false);
            if !piece.particle_attachments().iter().any(|tie| (tie.particle, tie.body) == (vertex, handle)) {
                piece.attach_particle(index, handle, &world.bodies);
            }
        }
        soft.ties.retain(|tie| tie.body != body);
        soft.ties.push(Tie { body, collides, mass });
        piece.wake_up();
        self.refresh_contacts(body);
        self.wake(body);
        Ok(())
    }

    /// Lets go of a body that is about to be removed.
    pub(super) fn untie(&mut self, body: BodyId) {
        let handle = self.motion(body).handle;
        for place in 0..self.softs.order.len() {
            let (soft, world) = (self.softs.get_mut(self.softs.order[place]), &mut self.engine.world);
            if soft.ties.iter().any(|tie| tie.body == body) {
                soft.ties.retain(|tie| tie.body != body);
                soft.pieces.iter().for_each(|&piece| detach(world, piece, handle));
            }
        }
    }

    pub fn find_soft(&self, name: &str) -> Option<SoftId> {
        self.softs.table.find(name).map(SoftId::from_key)
    }

    /// `None` once it is gone.
    pub fn soft_name(&self, id: SoftId) -> Option<&str> {
        self.softs.table.get(id.key()).map(|entry| &*entry.name)
    }

    /// Every soft body, in the order made.
    pub fn softs(&self) -> &[SoftId] {
        &self.softs.order
    }

    pub fn soft_settings(&self, id: SoftId) -> &SoftSettings {
        &self.softs.get(id).settings
    }

    /// Where its vertices are, piece by piece.
    pub fn vertices(&self, id: SoftId) -> impl Iterator<Item = DVec3> {
        self.pieces(id).flat_map(SoftBody::particle_positions).map(|position| position.as_dvec3())
    }

    /// Of all soft bodies together.
    pub fn vertex_count(&self) -> usize {
        self.softs.vertex_count
    }

    fn pieces(&self, id: SoftId) -> impl Iterator<Item = &SoftBody> {
        self.softs.get(id).pieces.iter().map(|&piece| &self.engine.world.soft_bodies[piece])
    }

    fn all_pieces(&self) -> impl Iterator<Item = &SoftBody> {
        self.softs.order.iter().flat_map(|&id| self.pieces(id))
    }

    pub(super) fn softs_are_still(&self) -> bool {
        self.all_pieces().all(SoftBody::is_sleeping)
    }

    pub(super) fn softs_are_calm(&self) -> bool {
        self.all_pieces()
            .flat_map(SoftBody::particle_velocities)
            .all(|velocity| velocity.length() < 2.0 * STILL)
    }

    pub(super) fn wake_softs(&mut self) {
        self.engine.world.soft_bodies.iter_mut().for_each(|(_, piece)| piece.wake_up());
    }

    pub fn hash_softs(&self, hasher: &mut dyn Hasher) {
        for vertex in self.all_pieces().flat_map(SoftBody::particles) {
            for number in [vertex.position(), vertex.velocity()].iter().flat_map(|vector| vector.to_array()) {
                // Adding zero makes -0.0 into 0.0.
                hasher.write(&(number + 0.0).to_le_bytes());
            }
        }
    }

    /// Readies the soft bodies for the coming step.
    pub(super) fn plan_softs(&mut self) {
        self.immerse_softs();
        for place in 0..self.softs.order.len() {
            let id = self.softs.order[place];
            for index in 0..self.softs.get(id).ties.len() {
                let Tie { body, mass, .. } = self.softs.get(id).ties[index];
                let motion = self.motion(body);
                if motion.awake && motion.is_dynamic() {
                    let count = multiple_for_mass_ratio(self.mass_of(body) / mass) * self.substeps as f32;
                    self.want_substeps(body, count.min(MOST_SUBSTEPS).into());
                } else if motion.placed || (motion.awake && motion.surface_speed() > 0.0) {
                    // Only dynamic bodies wake what is tied to them.
                    for &piece in &self.softs.get(id).pieces {
                        self.engine.world.soft_bodies[piece].wake_up();
                    }
                }
            }
        }
    }

    /// Takes in the pieces that tore off in the step just taken, and reports the soft bodies that ran away.
    pub(super) fn follow_softs(&mut self, report: &mut StepReport) {
        for place in 0..self.softs.order.len() {
            let id = self.softs.order[place];
            let mut next = 0;
            while let Some(&piece) = self.softs.get(id).pieces.get(next) {
                for index in 0..self.engine.world.soft_bodies[piece].pieces().len() {
                    let torn_off = self.engine.world.soft_bodies[piece].pieces()[index];
                    if !self.softs.get(id).pieces.contains(&torn_off) {
                        self.adopt(id, torn_off);
                    }
                }
                next += 1;
            }
            let is_sound = |piece: &SoftBody| {
                piece.is_enabled()
                    && piece.particle_velocities().all(|velocity| is_sane(velocity, Default::default()))
            };
            if !self.pieces(id).all(is_sound) {
                report.soft_runaways.push(id);
            }
        }
        self.softs.vertex_count = self.all_pieces().map(SoftBody::num_particles).sum();
    }
}

pub(super) fn is_soft(collider: &Collider) -> bool {
    collider.deformable_mesh_ref().is_some()
}

/// Rapier frees a vertex from all its bodies at once, so it is tied again to the others.
fn detach(world: &mut PhysicsWorld, piece: SoftBodyHandle, body: RigidBodyHandle) {
    let piece = &mut world.soft_bodies[piece];
    let ties = piece.particle_attachments().to_vec();
    for gone in ties.iter().filter(|tie| tie.body == body) {
        piece.detach_particle(gone.particle as usize);
        for kept in ties.iter().filter(|tie| tie.particle == gone.particle && tie.body != body) {
            piece.attach_particle(kept.particle as usize, kept.body, &world.bodies);
        }
    }
    piece.wake_up();
}
