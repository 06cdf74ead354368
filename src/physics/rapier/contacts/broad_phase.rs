//! The broad phase: a bounding volume hierarchy (BVH) over every shape of every body.
//!
//! A leaf holds a fat box: an axis-aligned bounding box (AABB) that is larger than its shape, so the tree changes
//! only when a shape leaves that box. Rapier's queries and its character controller read the same tree.

use glam::{DQuat, DVec3, Vec3};
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::partitioning::Bvh;
use rapier3d::parry::query::DefaultQueryDispatcher;
use rapier3d::parry::shape::ShapeType;
use rapier3d::prelude::{
    Collider, ColliderBuilder, ColliderHandle, ColliderSet, InteractionGroups, IslandManager, Pose,
    QueryFilter, QueryPipeline, RigidBodySet, SharedShape, SoftBodySet,
};
use serde::{Deserialize, Serialize};

use crate::physics::rapier::bodies::rigid::BodyMotion;
use crate::physics::rapier::bodies::state::BodyState;
use crate::physics::rapier::workarounds::build_bvh;
use crate::physics::{BodyId, Shape};

/// A fat box has room for this many steps of travel, and this fraction of its shape's radius.
const FAT_STEPS: f32 = 4.0;
const FAT_MARGIN: f32 = 0.1;
/// A plane's box ends this many metres away, so that its volume is finite.
const PLANE_EXTENT: f32 = 1e10;
/// The tree is built anew once each leaf has been inserted this many times, on average.
const INSERTS_PER_REBUILD: usize = 8;

/// The rotations that leave a shape unchanged.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Symmetry {
    None,
    /// About its y axis.
    Axial,
    Spherical,
}

/// One shape of one body: a collider, and a leaf of the tree.
#[derive(Clone, Serialize, Deserialize)]
pub struct BodyPart {
    pub body: BodyId,
    /// Which of its body's shapes it is.
    pub shape_index: u32,
    handle: ColliderHandle,
    /// The shape for the narrow phase.
    pub shape: SharedShape,
    /// From the body's centre of mass, in the body's frame.
    pub offset: DVec3,
    pub rotation: DQuat,
    pub symmetry: Symmetry,
    /// The distance from its origin to its farthest point. A plane's is infinite.
    pub radius: f64,
    /// Half of its least width. A mesh's or a plane's is infinite, since nothing can sink through it by degrees.
    pub thickness: f64,
    pub bounds: Aabb,
    /// Its swept AABB, which holds it all through the coming step.
    pub swept: Aabb,
    pub fat: Aabb,
    is_listed_as_moved: bool,
}

impl BodyPart {
    /// An upper bound on how fast turning moves its surface. A ball or a wheel that spins in place moves nothing.
    #[inline]
    pub fn swing(&self, motion: &BodyMotion) -> f64 {
        if motion.spin == DVec3::ZERO {
            return 0.0;
        }
        let spin = motion.rotation.conjugate() * motion.spin;
        let own = match self.symmetry {
            Symmetry::None => spin.length(),
            Symmetry::Axial => spin.cross(self.rotation * DVec3::Y).length(),
            Symmetry::Spherical => 0.0,
        };
        spin.cross(self.offset).length() + own * self.radius
    }

    /// The distance from the body's centre of mass to its farthest point.
    pub fn reach(&self) -> f64 {
        self.offset.length() + self.radius
    }

    fn bounds_at(&self, pose: &Pose) -> Aabb {
        match self.symmetry {
            // Following the pointer to the shape would be a cache miss, and a ball's box does not need it.
            Symmetry::Spherical => Aabb::from_half_extents(pose.translation, Vec3::splat(self.radius as f32)),
            _ if self.radius.is_finite() => self.shape.compute_aabb(pose),
            _ => plane_bounds(pose),
        }
    }
}

/// The indices of a body's parts. Most bodies have one, which is kept inline to spare each step a cache miss.
#[derive(Clone, Serialize, Deserialize)]
enum PartList {
    One(u32),
    Many(Box<[u32]>),
}

impl Default for PartList {
    fn default() -> Self {
        Self::Many(Box::default())
    }
}

impl PartList {
    fn new(indices: Vec<u32>) -> Self {
        if let [index] = indices[..] { Self::One(index) } else { Self::Many(indices.into()) }
    }

    fn as_slice(&self) -> &[u32] {
        match self {
            Self::One(index) => std::slice::from_ref(index),
            Self::Many(indices) => indices,
        }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct BroadPhase {
    tree: Bvh,
    colliders: ColliderSet,
    /// Rapier's queries ask for one. It stays empty.
    no_bodies: RigidBodySet,
    /// By the index of the collider.
    parts: Vec<Option<BodyPart>>,
    /// By the index of the body.
    parts_of: Vec<PartList>,
    /// The parts whose fat boxes may meet others that they did not.
    moved: Vec<u32>,
    /// The parts whose leaves do not yet have their new fat boxes.
    stale: Vec<u32>,
    inserts: usize,
}

impl BroadPhase {
    pub fn part(&self, index: u32) -> &BodyPart {
        self.parts[index as usize].as_ref().expect("a part's pairs go with it")
    }

    fn part_mut(&mut self, index: u32) -> &mut BodyPart {
        self.parts[index as usize].as_mut().expect("a body lists only parts that exist")
    }

    pub fn parts_of(&self, body: BodyId) -> &[u32] {
        self.parts_of.get(body.index as usize).map_or(&[], PartList::as_slice)
    }

    pub fn part_count(&self) -> usize {
        self.parts.len()
    }

    /// How many parts exist.
    pub fn len(&self) -> usize {
        self.colliders.len()
    }

    pub fn part_indices(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.parts).filter(|(_, part)| part.is_some()).map(|(index, _)| index)
    }

    pub fn collider(&self, handle: ColliderHandle) -> &Collider {
        &self.colliders[handle]
    }

    pub fn collider_of(&self, part: u32) -> &Collider {
        self.collider(self.part(part).handle)
    }

    pub fn query<'a>(&'a self, filter: QueryFilter<'a>) -> QueryPipeline<'a> {
        debug_assert!(self.stale.is_empty());
        let (bvh, bodies, colliders) = (&self.tree, &self.no_bodies, &self.colliders);
        QueryPipeline { dispatcher: &DefaultQueryDispatcher, bvh, bodies, colliders, filter }
    }

    /// The parts whose fat boxes `is_near` takes. It must take whatever holds those too.
    pub fn parts_near(&self, is_near: impl Fn(Aabb) -> bool) -> impl Iterator<Item = (u32, &BodyPart)> {
        debug_assert!(self.stale.is_empty());
        self.tree.leaves(move |node| is_near(node.aabb())).map(|index| (index, self.part(index)))
    }

    /// Gives a body these shapes, in place of any that it had.
    pub fn set_shapes(
        &mut self,
        body: BodyId,
        state: &BodyState,
        shapes: &[Shape],
        groups: InteractionGroups,
    ) {
        self.remove(body);
        self.parts_of.resize_with(self.parts_of.len().max(body.index as usize + 1), PartList::default);
        let mut indices = Vec::with_capacity(shapes.len());
        for (shape_index, shape) in (0..).zip(shapes) {
            let collider = ColliderBuilder::new(shape.collider.clone())
                .collision_groups(groups)
                .user_data(user_data(body));
            let handle = self.colliders.insert(collider);
            let sphere = shape.collider.compute_local_bounding_sphere();
            let thickness = f64::from(shape.collider.ccd_thickness());
            let kind = shape.collider.shape_type();
            let part = BodyPart {
                body,
                shape_index,
                handle,
                shape: shape.contact_shape(state.is_dynamic()).clone(),
                offset: shape.at() - state.local_center,
                rotation: shape.rotation(),
                symmetry: match kind {
                    ShapeType::Ball => Symmetry::Spherical,
                    ShapeType::Capsule | ShapeType::Cylinder | ShapeType::Cone => Symmetry::Axial,
                    _ => Symmetry::None,
                },
                radius: match kind {
                    ShapeType::HalfSpace => f64::INFINITY,
                    _ => f64::from(sphere.center.length() + sphere.radius),
                },
                thickness: if shape.is_convex() { thickness } else { f64::INFINITY },
                bounds: Aabb::new_invalid(),
                swept: Aabb::new_invalid(),
                fat: Aabb::new_invalid(),
                is_listed_as_moved: false,
            };
            let index = handle.into_raw_parts().0;
            self.parts.resize_with(self.parts.len().max(index as usize + 1), || None);
            self.parts[index as usize] = Some(part);
            indices.push(index);
        }
        self.parts_of[body.index as usize] = PartList::new(indices);
        self.place(body, state);
    }

    pub fn remove(&mut self, body: BodyId) {
        let Some(indices) = self.parts_of.get_mut(body.index as usize) else { return };
        for &index in std::mem::take(indices).as_slice() {
            let Some(part) = self.parts[index as usize].take() else { continue };
            self.tree.remove(index);
            let (islands, softs) = (&mut IslandManager::new(), &mut SoftBodySet::default());
            self.colliders.remove(part.handle, islands, &mut self.no_bodies, softs, false);
        }
        // Rapier's own step would empty these lists.
        self.colliders.take_removed();
        self.colliders.take_modified();
    }

    /// Puts a body's parts where it is now.
    pub fn place(&mut self, body: BodyId, state: &BodyState) {
        for place in 0..self.parts_of(body).len() {
            let index = self.parts_of(body)[place];
            let part = self.parts[index as usize].as_mut().expect("a body lists only parts that exist");
            let (center, rotation) = (state.motion.center, state.motion.rotation);
            let at = (center + rotation * part.offset).as_vec3();
            let pose = Pose::from_parts(at, (rotation * part.rotation).as_quat());
            self.colliders[part.handle].set_position(pose);
            part.bounds = part.bounds_at(&pose);
            part.swept = part.bounds;
            self.fatten(index, Vec3::ZERO);
        }
        self.update_tree();
    }

    /// Sweeps a body's boxes over a step of `dt`, for CCD. It may go straight on or stop, give or take its margin.
    /// Call [`Self::update_tree`] or [`Self::take_moved`] before the next query.
    pub fn sweep(&mut self, body: BodyId, state: &BodyState, dt: f64) {
        let time = if state.has_ccd { dt } else { 0.0 };
        let travel = (state.motion.velocity * time).as_vec3();
        for place in 0..self.parts_of(body).len() {
            let index = self.parts_of(body)[place];
            let part = self.part_mut(index);
            let swing = (part.swing(&state.motion) * time).min(2.0 * part.reach());
            part.swept = along(part.bounds, travel).loosened((state.slack + swing) as f32);
            self.fatten(index, travel);
        }
    }

    /// Makes a body's parts also cover a path that it was not expected to take, given as the box of its centre's
    /// travel and the most by which turning moved its surface.
    pub fn widen(&mut self, body: BodyId, [low, high]: [DVec3; 2], swing: f64) {
        for place in 0..self.parts_of(body).len() {
            let index = self.parts_of(body)[place];
            let part = self.part_mut(index);
            let path = Aabb::new(part.bounds.mins + low.as_vec3(), part.bounds.maxs + high.as_vec3());
            part.swept.merge(&path.loosened(swing.min(2.0 * part.reach()) as f32));
            self.fatten(index, Vec3::ZERO);
        }
        self.update_tree();
    }

    fn fatten(&mut self, index: u32, travel: Vec3) {
        let part = self.part_mut(index);
        if part.fat.contains(&part.swept) {
            return;
        }
        let margin =
            if part.radius.is_finite() { FAT_MARGIN * part.thickness.min(part.radius) as f32 } else { 0.0 };
        // A body that is far faster than its size would meet too much on its way.
        let ahead = (travel * FAT_STEPS).clamp_length_max(FAT_STEPS * part.radius.min(1e9) as f32);
        part.fat = along(part.swept, ahead).loosened(margin);
        self.list_as_moved(index);
        self.stale.push(index);
        self.inserts += 1;
    }

    /// Gives the leaves their new fat boxes.
    #[inline]
    pub fn update_tree(&mut self) {
        for place in 0..self.stale.len() {
            let index = self.stale[place];
            self.tree.remove(index);
            self.tree.insert(self.part(index).fat, index);
        }
        self.stale.clear();
    }

    fn list_as_moved(&mut self, index: u32) {
        if !std::mem::replace(&mut self.part_mut(index).is_listed_as_moved, true) {
            self.moved.push(index);
        }
    }

    /// The parts whose fat boxes may meet others that they did not. Give the list back to [`Self::recycle`].
    pub fn take_moved(&mut self) -> Vec<u32> {
        if self.inserts > INSERTS_PER_REBUILD * (self.len() + 16) || self.moved.len() > 1024 + self.len() / 2
        {
            self.rebuild();
        }
        self.update_tree();
        let mut moved = std::mem::take(&mut self.moved);
        moved.retain(|&index| {
            self.parts[index as usize]
                .as_mut()
                .is_some_and(|part| std::mem::take(&mut part.is_listed_as_moved))
        });
        moved
    }

    pub fn recycle(&mut self, mut moved: Vec<u32>) {
        moved.clear();
        self.moved = moved;
    }

    /// The other parts whose fat boxes meet this one's.
    pub fn neighbours(&self, index: u32) -> impl Iterator<Item = (u32, &BodyPart)> {
        let fat = self.part(index).fat;
        self.parts_near(move |bounds| bounds.intersects(&fat)).filter(move |(other, _)| *other != index)
    }

    /// Incremental insertion slowly degrades the tree, and is slower than this when most leaves have moved.
    fn rebuild(&mut self) {
        let leaves =
            self.parts.iter().enumerate().filter_map(|(index, part)| Some((index, part.as_ref()?.fat)));
        self.tree = build_bvh(leaves);
        self.stale.clear();
        self.inserts = 0;
    }
}

/// What marks a collider as a body's, for [`owner`].
pub fn user_data(body: BodyId) -> u128 {
    u128::from(body.key().1) << 32 | u128::from(body.index)
}

/// The body of a collider that a query has found.
pub fn owner(collider: &Collider) -> BodyId {
    BodyId::from_key((collider.user_data as u32, (collider.user_data >> 32) as u32))
}

/// The box that `bounds` sweeps as it travels.
pub fn along(bounds: Aabb, travel: Vec3) -> Aabb {
    Aabb::new(bounds.mins + travel.min(Vec3::ZERO), bounds.maxs + travel.max(Vec3::ZERO))
}

/// A level plane has a top, so what flies above it is no candidate for a contact.
fn plane_bounds(pose: &Pose) -> Aabb {
    let top = if pose.rotation * Vec3::Y == Vec3::Y { pose.translation.y } else { PLANE_EXTENT };
    Aabb::new(Vec3::splat(-PLANE_EXTENT), Vec3::splat(PLANE_EXTENT).with_y(top))
}
