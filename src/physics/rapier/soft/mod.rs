//! Ropes, cloth and soft solids: making them, attaching them to rigid bodies, and following them as they tear. Rapier
//! simulates them, in a world of its own. [`layout`] builds their particles and constraints, [`coupling`] exchanges
//! forces with the rigid bodies, and [`drag`] adds the fluids.

mod coupling;
mod drag;
mod engine;
mod in_plane;
mod layout;
mod surface;

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hasher;

use glam::{DVec3, Vec3};
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::prelude::{
    ActiveHooks, CoefficientCombineRule, Collider, ColliderBuilder, Group, InteractionGroups,
    InteractionTestMode, PairFilterContext, PhysicsHooks, PhysicsWorld, RigidBodyHandle, SoftBody,
    SoftBodyHandle, SolverFlags,
};
use serde::{Deserialize, Serialize};

use self::coupling::Proxy;
use self::drag::Drag;
use self::engine::SoftWorld;
use self::in_plane::Depths;
use self::layout::{SoftLayout, TEAR_SMOOTHING, vertices_in};
use super::RapierWorld;
use super::bodies::loads::LoadRamp;
use super::contacts::broad_phase::owner;
use crate::physics::invalid::{InvalidField, Violation};
use crate::physics::table::SlotTable;
use crate::physics::{BodyId, MAX_SPEED, SoftForm, SoftId, SoftPart, SoftSettings, StepReport};

/// A soft body may sleep once no vertex is faster than twice this, in m/s.
const STILL: f32 = 1e-3;
/// Soft bodies are in the default layer, and hit every other.
const GROUPS: InteractionGroups =
    InteractionGroups::new(Group::GROUP_1, Group::ALL, InteractionTestMode::And);

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct SoftBodies {
    table: SlotTable<SoftRecord>,
    engine: SoftWorld,
    proxies: BTreeMap<BodyId, Proxy>,
    /// In the order made.
    order: Vec<SoftId>,
    vertex_count: usize,
    overlap_guard: OverlapGuard,
}

#[derive(Clone, Serialize, Deserialize)]
struct SoftRecord {
    settings: SoftSettings,
    /// One, until it tears apart.
    pieces: Vec<SoftBodyHandle>,
    /// By piece.
    drags: Vec<Drag>,
    depths: Vec<Depths>,
    /// What it displaces, in m³.
    volume: f64,
    places: Vec<SoftPart>,
    attachments: Vec<Attachment>,
    /// For how much longer a rope that has just torn cannot tear again.
    relieved_for: f64,
    /// The box that holds it, and where it has been in the last step.
    bounds: Aabb,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Attachment {
    body: BodyId,
    collides: bool,
    /// The mass of the vertices that are attached.
    mass: f64,
}

impl SoftBodies {
    pub fn is_empty(&self) -> bool {
        self.order.is_empty()
    }

    fn get(&self, id: SoftId) -> &SoftRecord {
        &self.table.get(id.key()).expect("callers check that a soft body exists").item
    }

    fn get_mut(&mut self, id: SoftId) -> &mut SoftRecord {
        &mut self.table.get_mut(id.key()).expect("callers check that a soft body exists").item
    }

    fn iter(&self) -> impl Iterator<Item = &SoftRecord> {
        self.order.iter().map(|&id| self.get(id))
    }

    /// Whether a body is attached to a soft body or lies against one.
    pub fn holds(&self, body: BodyId) -> bool {
        self.proxies.get(&body).is_some_and(|proxy| proxy.is_held)
    }

    /// Whether an awake soft body holds it, which keeps it from sleeping.
    pub fn is_held_awake(&self, body: BodyId) -> bool {
        self.proxies.get(&body).is_some_and(|proxy| proxy.is_held_awake)
    }

    /// The load of soft bodies on a body, through this step or the last.
    #[inline]
    pub fn load_on(&self, body: BodyId) -> Option<LoadRamp> {
        Some(self.proxies.get(&body)?.load)
    }

    fn is_attached(&self, body: BodyId) -> bool {
        self.iter().flat_map(|soft| &soft.attachments).any(|tie| tie.body == body)
    }

    /// Marks a body's proxy as stale, when its shapes or settings have changed.
    pub fn note_change(&mut self, body: BodyId) {
        if let Some(proxy) = self.proxies.get_mut(&body) {
            proxy.is_stale = true;
        }
    }

    /// Lets go of a body that is about to be removed.
    pub fn remove_proxy(&mut self, body: BodyId) {
        let Some(proxy) = self.proxies.remove(&body) else { return };
        for id in &self.order {
            let Some(soft) = self.table.get_mut(id.key()).map(|entry| &mut entry.item) else { continue };
            if soft.attachments.iter().any(|tie| tie.body == body) {
                soft.attachments.retain(|tie| tie.body != body);
                soft.pieces.iter().for_each(|&piece| detach(&mut self.engine.world, piece, proxy.handle));
            }
        }
        self.engine.world.remove_body(proxy.handle);
    }

    fn pieces(&self, id: SoftId) -> impl Iterator<Item = &SoftBody> {
        self.get(id).pieces.iter().map(|&piece| &self.engine.world.soft_bodies[piece])
    }

    fn all_pieces(&self) -> impl Iterator<Item = &SoftBody> {
        self.order.iter().flat_map(|&id| self.pieces(id))
    }

    pub fn are_still(&self) -> bool {
        self.all_pieces().all(SoftBody::is_sleeping)
    }

    pub fn are_calm(&self) -> bool {
        self.all_pieces()
            .flat_map(SoftBody::particle_velocities)
            .all(|velocity| velocity.length() < 2.0 * STILL)
    }

    pub fn wake_all(&mut self) {
        self.engine.world.soft_bodies.iter_mut().for_each(|(_, piece)| piece.wake_up());
    }

    /// Every segment of a rope bears the same load, and the first to tear relieves the others. Their loads are
    /// smoothed over time, so they must not be judged again until that shows.
    fn relieve(&mut self, id: SoftId, has_torn: bool, dt: f64) {
        let soft = &mut self.table.get_mut(id.key()).expect("callers check that a soft body exists").item;
        let (SoftForm::Rope { .. }, Some(strength)) = (&soft.settings.form, soft.settings.tear) else {
            return;
        };
        let was_relieved = soft.relieved_for > 0.0;
        soft.relieved_for = if has_torn { 3.0 * f64::from(TEAR_SMOOTHING) } else { soft.relieved_for - dt };
        if has_torn || (was_relieved && soft.relieved_for <= 0.0) {
            for &piece in &soft.pieces {
                let material = self.engine.world.soft_bodies[piece].material_mut();
                material.tear_force = Some(strength as f32).filter(|_| !has_torn);
            }
        }
    }

    fn wake_attached(&mut self, body: BodyId) {
        let tied =
            self.table.iter().filter(|(_, entry)| entry.item.attachments.iter().any(|tie| tie.body == body));
        for &piece in tied.flat_map(|(_, entry)| &entry.item.pieces) {
            self.engine.world.soft_bodies[piece].wake_up();
        }
    }
}

/// Keeps a soft body from colliding with what it is attached to, unless it is meant to.
struct AttachmentFilter<'a>(&'a SlotTable<SoftRecord>);

impl PhysicsHooks for AttachmentFilter<'_> {
    fn filter_contact_pair(&self, pair: &PairFilterContext) -> Option<SolverFlags> {
        let [one, two] = [pair.collider1, pair.collider2].map(|handle| &pair.colliders[handle]);
        let passes = |soft: &Collider, rigid: &Collider| {
            let key =
                (is_soft(soft) && !is_soft(rigid)).then(|| self.0.key_at(soft.user_data as u32)).flatten();
            let soft = key.and_then(|key| self.0.get(key));
            soft.is_some_and(|entry| {
                entry.item.attachments.iter().any(|tie| tie.body == owner(rigid) && !tie.collides)
            })
        };
        (!passes(one, two) && !passes(two, one)).then(SolverFlags::default)
    }
}

impl RapierWorld {
    /// Makes a rope, a cloth or a soft solid. Without a name, it gets one such as `rope-3`.
    pub fn add_soft(&mut self, name: Option<&str>, settings: SoftSettings) -> Result<SoftId, InvalidField> {
        settings.check()?;
        let SoftLayout { builder, places, volume } = SoftLayout::new(&settings, self.sag(&settings.form))?;
        self.softs.table.check_free(name)?;
        self.softs.overlap_guard.admit(&builder.positions, builder.particle_radius)?;

        let (noun, friction) = (settings.form.noun(), settings.friction as f32);
        self.softs.vertex_count += places.len();
        let soft = SoftRecord {
            settings,
            pieces: Vec::new(),
            drags: Vec::new(),
            depths: Vec::new(),
            volume,
            places,
            attachments: Vec::new(),
            relieved_for: 0.0,
            bounds: Aabb::new_invalid(),
        };
        let id = SoftId::from_key(self.softs.table.insert(name, noun, soft));
        self.softs.order.push(id);

        let mark = u128::from(id.index);
        let collider = ColliderBuilder::default()
            .friction(friction)
            .friction_combine_rule(CoefficientCombineRule::Min)
            .restitution_combine_rule(CoefficientCombineRule::Max)
            .collision_groups(GROUPS)
            .active_hooks(ActiveHooks::FILTER_CONTACT_PAIRS)
            .user_data(mark);
        let world = &mut self.softs.engine.world;
        let piece = world.insert_soft_body(builder.surface_collider(collider).user_data(mark));
        self.adopt(id, piece);
        self.measure_soft(id);
        self.review_zones_of_soft(id, false);
        Ok(id)
    }

    fn adopt(&mut self, id: SoftId, piece: SoftBodyHandle) {
        let world = &mut self.softs.engine.world;
        let root = world.soft_bodies[piece].root_body();
        world.bodies[root].activation_mut().normalized_linear_threshold = STILL;
        let soft = self.softs.get_mut(id);
        soft.pieces.push(piece);
        soft.drags.push(Drag::default());
    }

    /// Removes a soft body with all its pieces, if it is still there.
    pub fn remove_soft(&mut self, id: SoftId) {
        self.take_soft_out_of_zones(id);
        let Some(entry) = self.softs.table.remove(id.key()) else { return };
        self.softs.order.retain(|&other| other != id);
        self.softs.overlap_guard = OverlapGuard::default();
        for piece in entry.item.pieces {
            let removed = self.softs.engine.world.remove_soft_body(piece);
            self.softs.vertex_count -= removed.map_or(0, |piece| piece.num_particles());
        }
        if self.softs.is_empty() {
            (self.softs.engine, self.softs.proxies) = Default::default();
        }
        // Anything may have lain on it.
        self.wake_all();
    }

    /// Attaches a part to a body, where each is now, in place of any pin.
    pub fn attach(
        &mut self,
        id: SoftId,
        part: SoftPart,
        body: BodyId,
        collides: bool,
    ) -> Result<(), InvalidField> {
        // Its pairs with the soft body are to be filtered anew, and it must be where the body is now.
        self.softs.note_change(body);
        let handle = self.proxy_of(body);
        let soft =
            &mut self.softs.table.get_mut(id.key()).expect("callers check that a soft body exists").item;
        let world = &mut self.softs.engine.world;
        let piece = &mut world.soft_bodies[soft.pieces[0]];
        if soft.pieces.len() > 1 || piece.topology_version() > 0 {
            return Err(Violation::Torn.of("name"));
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
        soft.attachments.retain(|tie| tie.body != body);
        soft.attachments.push(Attachment { body, collides, mass });
        piece.wake_up();

        self.wake(body);
        Ok(())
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
        self.softs.pieces(id).flat_map(SoftBody::particle_positions).map(|position| position.as_dvec3())
    }

    /// Of all soft bodies together.
    pub fn vertex_count(&self) -> usize {
        self.softs.vertex_count
    }

    pub fn hash_softs(&self, hasher: &mut dyn Hasher) {
        for vertex in self.softs.all_pieces().flat_map(SoftBody::particles) {
            for number in [vertex.position(), vertex.velocity()].iter().flat_map(|vector| vector.to_array()) {
                // Adding zero makes -0.0 into 0.0.
                hasher.write(&(number + 0.0).to_le_bytes());
            }
        }
    }

    /// Takes in the pieces that tore off in the step just taken, and reports the soft bodies that ran away.
    pub(super) fn follow_softs(&mut self, report: &mut StepReport) {
        self.softs.overlap_guard = OverlapGuard::default();
        for place in 0..self.softs.order.len() {
            let id = self.softs.order[place];
            let (mut next, pieces) = (0, self.softs.get(id).pieces.len());
            while let Some(&piece) = self.softs.get(id).pieces.get(next) {
                for index in 0..self.softs.engine.world.soft_bodies[piece].pieces().len() {
                    let torn_off = self.softs.engine.world.soft_bodies[piece].pieces()[index];
                    if !self.softs.get(id).pieces.contains(&torn_off) {
                        self.adopt(id, torn_off);
                    }
                }
                next += 1;
            }
            self.softs.relieve(id, self.softs.get(id).pieces.len() > pieces, self.dt);
            let is_sound = |piece: &SoftBody| {
                piece.is_enabled()
                    && piece.particle_velocities().all(|velocity| f64::from(velocity.length()) <= MAX_SPEED)
            };
            if self.softs.pieces(id).all(is_sound) {
                self.measure_soft(id);
            } else {
                report.soft_runaways.push(id);
            }
        }
        self.softs.vertex_count = self.softs.all_pieces().map(SoftBody::num_particles).sum();
    }
}

pub(super) fn is_soft(collider: &Collider) -> bool {
    collider.deformable_mesh_ref().is_some()
}

/// Rapier frees a vertex from all its bodies at once, so it is attached again to the others.
fn detach(world: &mut PhysicsWorld, piece: SoftBodyHandle, body: RigidBodyHandle) {
    let piece = &mut world.soft_bodies[piece];
    let attachments = piece.particle_attachments().to_vec();
    for gone in attachments.iter().filter(|tie| tie.body == body) {
        piece.detach_particle(gone.particle as usize);
        for kept in attachments.iter().filter(|tie| tie.particle == gone.particle && tie.body != body) {
            piece.attach_particle(kept.particle as usize, kept.body, &world.bodies);
        }
    }
    piece.wake_up();
}

/// Beyond this, soft bodies that are made one upon another are refused: every two would collide at every vertex.
const MAX_OVERLAPPING: u8 = 8;

/// How many of the soft bodies made since the last step have a vertex in each cell of a grid. A cell is as wide as a
/// vertex, so each radius has a grid of its own.
#[derive(Clone, Default, Serialize, Deserialize)]
struct OverlapGuard(BTreeMap<(u32, [i64; 3]), u8>);

impl OverlapGuard {
    /// Counts a new soft body in, unless most of it lies in cells that are full. Ropes may share an anchor.
    fn admit(&mut self, vertices: &[Vec3], radius: f32) -> Result<(), InvalidField> {
        let cell =
            |vertex: &Vec3| (radius.to_bits(), (vertex / (2.0 * radius)).round().as_i64vec3().to_array());
        let cells: BTreeSet<_> = vertices.iter().map(cell).collect();
        let full = cells.iter().filter(|cell| self.0.get(cell) == Some(&MAX_OVERLAPPING)).count();
        if 2 * full > cells.len() {
            return Err(Violation::Overlapping { max: MAX_OVERLAPPING }.of("at"));
        }
        for cell in cells {
            let count = self.0.entry(cell).or_default();
            *count = MAX_OVERLAPPING.min(*count + 1);
        }
        Ok(())
    }
}
