//! A world with no physics, in which every body is a kinematic `Transform`.
//!
//! A game's word may despawn anything in the middle of a step, so no method assumes that an entity is there.

use std::any::Any;
use std::cell::OnceCell;

use bevy::prelude::*;
use jounce::{Appearance, BodyKind, HostWorld, Motor, NewBody, Region, Setting, Unsupported};

use super::hierarchy;
use super::motion::Motion;
use super::points::{Points, inside};
use crate::convert::{array, entity, quat, quat_array, transform, vector};
use crate::{BodyName, BodyNames, ScriptBody, draw};

pub(super) struct Entities<'w> {
    world: &'w mut World,
    points: OnceCell<Points>,
    /// What scripts have removed. Despawning waits for the step's end, since it takes children that may be in use.
    removed: Vec<Entity>,
}

impl<'w> Entities<'w> {
    pub fn new(world: &'w mut World) -> Self {
        Self { world, points: OnceCell::new(), removed: Vec::new() }
    }

    #[cfg(feature = "rapier")]
    pub fn world(&self) -> &World {
        self.world
    }

    #[cfg(feature = "rapier")]
    pub fn world_mut(&mut self) -> &mut World {
        self.world
    }

    /// The points that may be in a region, each in the region's frame.
    pub fn points_near(&self, region: &Region) -> Vec<(Vec3, Entity)> {
        self.points.get_or_init(|| Points::new(self.world)).near(self.world, region)
    }

    fn note_placing(&mut self, body: Entity) {
        if let Some(points) = self.points.get_mut() {
            points.note_placing(self.world, body);
        }
    }

    /// The linear and the angular velocity: as a script has set each, or else `otherwise`.
    pub fn velocities(&self, key: u64, otherwise: Option<[Vec3; 2]>) -> [[f64; 3]; 2] {
        let Some(motion) = self.world.get::<Motion>(entity(key)) else { return [[0.0; 3]; 2] };
        let (set, otherwise) =
            ([motion.velocity, motion.angular_velocity], otherwise.unwrap_or(motion.measured));
        [0, 1].map(|part| array(if set[part] == Vec3::ZERO { otherwise[part] } else { set[part] }))
    }

    pub fn spawn(&mut self, body: &NewBody) -> Entity {
        let names = (Name::new(body.name.clone()), BodyName(body.name.clone()));
        let pose = transform(body.pose);
        let made = self.world.spawn((names, ScriptBody::default(), pose, GlobalTransform::from(pose))).id();
        draw::set_shapes(self.world, made, &body.drawn_shapes);
        self.note_placing(made);
        made
    }

    fn steer(&mut self, key: u64, change: impl FnOnce(&mut Motion)) -> Result<(), Unsupported> {
        change(&mut *self.world.get_mut::<Motion>(entity(key)).ok_or(Unsupported)?);
        Ok(())
    }

    /// A teleport is no motion, so the next velocity is measured from the new pose.
    fn teleport(
        &mut self,
        key: u64,
        position: Option<Vec3>,
        rotation: Option<Quat>,
    ) -> Result<(), Unsupported> {
        hierarchy::set_pose(self.world, entity(key), position, rotation);
        self.note_placing(entity(key));
        let pose = hierarchy::pose(self.world, entity(key));
        self.steer(key, |motion| motion.last_pose = Some(pose))
    }

    fn restyle(&mut self, key: u64, change: impl FnOnce(&mut Appearance)) {
        let mut appearance = draw::appearance(self.world, entity(key));
        change(&mut appearance);
        draw::set_appearance(self.world, entity(key), appearance);
    }
}

impl Drop for Entities<'_> {
    fn drop(&mut self) {
        for body in self.removed.drain(..) {
            self.world.try_despawn(body).ok();
        }
    }
}

impl HostWorld for Entities<'_> {
    fn contains(&self, key: u64) -> bool {
        self.world.get::<BodyName>(entity(key)).is_some()
    }

    fn position(&self, key: u64) -> [f64; 3] {
        array(hierarchy::pose(self.world, entity(key)).0)
    }

    fn rotation(&self, key: u64) -> [f64; 4] {
        quat_array(hierarchy::pose(self.world, entity(key)).1)
    }

    fn velocity(&self, key: u64) -> [f64; 3] {
        self.velocities(key, None)[0]
    }

    fn angular_velocity(&self, key: u64) -> [f64; 3] {
        self.velocities(key, None)[1]
    }

    fn add_load(&mut self, key: u64, _: [f64; 3], _: [f64; 3]) {
        if let Some(name) = self.world.get::<BodyName>(entity(key)) {
            warn_once!(
                target: "jounce",
                "a force or a torque does not move {:?}, which is only a `Transform`\n  \
                 help: give it a dynamic `RigidBody`, or move it with `move-to` or `spring-to`",
                name.0
            );
        }
    }

    fn kind(&self, _: u64) -> Result<BodyKind, Unsupported> {
        Ok(BodyKind::Kinematic)
    }

    /// A transform has none, but motors ask.
    fn inertia(&self, _: u64) -> Result<[[f64; 3]; 3], Unsupported> {
        Ok([[0.0; 3]; 3])
    }

    fn tags(&self, key: u64, each: &mut dyn FnMut(&str)) -> Result<(), Unsupported> {
        self.world
            .get::<ScriptBody>(entity(key))
            .iter()
            .flat_map(|body| &body.tags)
            .for_each(|tag| each(tag));
        Ok(())
    }

    fn move_kinematic(
        &mut self,
        key: u64,
        position: [f64; 3],
        velocity: [f64; 3],
    ) -> Result<(), Unsupported> {
        self.steer(key, |motion| motion.aim_position(vector(position), vector(velocity)))
    }

    fn turn_kinematic(
        &mut self,
        key: u64,
        rotation: [f64; 4],
        velocity: [f64; 3],
    ) -> Result<(), Unsupported> {
        self.steer(key, |motion| motion.aim_rotation(quat(rotation), vector(velocity)))
    }

    fn drive(&mut self, key: u64, motor: &Motor) -> Result<(), Unsupported> {
        self.steer(key, |motion| motion.angular_velocity = vector(motor.axis) * motor.speed as f32)
    }

    fn walk(&mut self, key: u64, velocity: [f64; 3]) -> Result<(), Unsupported> {
        self.steer(key, |motion| motion.walk += vector(velocity))
    }

    fn appearance(&self, key: u64) -> Result<Appearance, Unsupported> {
        Ok(draw::appearance(self.world, entity(key)))
    }

    fn set(&mut self, key: u64, setting: &Setting) -> Result<(), Unsupported> {
        match *setting {
            Setting::Position(position) => self.teleport(key, Some(vector(position)), None)?,
            Setting::Rotation(rotation) => self.teleport(key, None, Some(quat(rotation)))?,
            Setting::Velocity(velocity) => {
                self.steer(key, |motion| [motion.velocity, motion.measured[0]] = [vector(velocity); 2])?;
            }
            Setting::AngularVelocity(velocity) => {
                self.steer(key, |motion| {
                    [motion.angular_velocity, motion.measured[1]] = [vector(velocity); 2]
                })?;
            }
            Setting::Color(color) => self.restyle(key, |appearance| appearance.color = color),
            Setting::Opacity(opacity) => self.restyle(key, |appearance| appearance.opacity = opacity),
            Setting::Scale(scale) => self.restyle(key, |appearance| appearance.scale = scale),
            Setting::Shapes(ref shapes) | Setting::DrawnShapes(ref shapes) => {
                draw::set_shapes(self.world, entity(key), shapes);
            }
            Setting::Tags(ref tags) => {
                self.world.get_mut::<ScriptBody>(entity(key)).ok_or(Unsupported)?.tags.clone_from(tags);
            }
            Setting::Kind(BodyKind::Kinematic) => {}
            _ => return Err(Unsupported),
        }
        Ok(())
    }

    fn create(&mut self, body: &NewBody) -> Result<u64, Unsupported> {
        if body.kind == BodyKind::Dynamic {
            return Err(Unsupported);
        }
        Ok(self.spawn(body).to_bits())
    }

    fn overlaps(&self, region: &Region, each: &mut dyn FnMut(u64)) -> Result<(), Unsupported> {
        let is_inside = inside(&region.solid)?;
        self.points_near(region)
            .into_iter()
            .filter(|(point, _)| is_inside(*point))
            .for_each(|(_, body)| each(body.to_bits()));
        Ok(())
    }

    fn remove(&mut self, key: u64) -> Result<(), Unsupported> {
        if let Ok(mut body) = self.world.get_entity_mut(entity(key)) {
            self.removed.push(body.remove::<(BodyName, Motion)>().id());
        }
        Ok(())
    }

    fn take_removed(&mut self, each: &mut dyn FnMut(u64)) -> Result<(), Unsupported> {
        self.world.resource_mut::<BodyNames>().departed.drain(..).for_each(|(body, _)| each(body.to_bits()));
        Ok(())
    }

    fn state(&mut self) -> Option<&mut dyn Any> {
        Some(self.world)
    }
}
