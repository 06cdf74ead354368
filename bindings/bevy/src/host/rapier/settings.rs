//! Making bodies and changing their options.
//!
//! An option goes both to Rapier, so that scripts see it at once, and to the entity's component, so that the game
//! does. Poses and velocities go only to Rapier, which writes them back itself.

use bevy::prelude::*;
use bevy_rapier3d::plugin::systems::{init_colliders, init_rigid_bodies};
use bevy_rapier3d::prelude::*;
use bevy_rapier3d::rapier::dynamics::RigidBodyType;
use bevy_rapier3d::rapier::geometry::Collider as RawCollider;
use jounce::{BodyKind, HostWorld, NewBody, Setting};

use super::characters::Walker;
use super::{Physics, shapes};
use crate::convert::{entity, quat, vector};
use crate::host::motion::Simulated;

const AXES: [LockedAxes; 6] = [
    LockedAxes::TRANSLATION_LOCKED_X,
    LockedAxes::TRANSLATION_LOCKED_Y,
    LockedAxes::TRANSLATION_LOCKED_Z,
    LockedAxes::ROTATION_LOCKED_X,
    LockedAxes::ROTATION_LOCKED_Y,
    LockedAxes::ROTATION_LOCKED_Z,
];

fn rigid_body(kind: BodyKind) -> RigidBody {
    match kind {
        BodyKind::Fixed => RigidBody::Fixed,
        BodyKind::Kinematic => RigidBody::KinematicPositionBased,
        _ => RigidBody::Dynamic,
    }
}

impl Physics<'_> {
    pub(super) fn make(&mut self, body: &NewBody) -> Option<Entity> {
        let collider = if body.shapes.is_empty() { None } else { Some(shapes::of_body(&body.shapes)?) };
        let made = self.entities.spawn(body);
        let world = self.entities.world_mut();
        world.entity_mut(made).insert((
            (rigid_body(body.kind), Simulated, RapierContextEntityLink(self.context)),
            // These are the rules of Jounce's own world, where `:scale` is only for display.
            Friction { coefficient: 0.5, combine_rule: CoefficientCombineRule::Min },
            Restitution { coefficient: 0.0, combine_rule: CoefficientCombineRule::Max },
            ActiveCollisionTypes::all() - ActiveCollisionTypes::STATIC_STATIC,
            ColliderScale::Absolute(Vec3::ONE),
        ));
        if let Some(collider) = collider {
            world.entity_mut(made).insert(collider);
        }
        // The script may use the body before Rapier's plugin next looks for new ones.
        world.run_system_cached(init_rigid_bodies).ok()?;
        world.run_system_cached(init_colliders).ok()?;
        Some(made)
    }

    pub(super) fn set_option(&mut self, key: u64, setting: &Setting) -> Option<()> {
        let body = self.body_mut(key)?;
        // Rapier works out a position-based body's velocity from its moves.
        let takes_velocity = body.body_type() != RigidBodyType::KinematicPositionBased;
        match *setting {
            Setting::Position(position) => body.set_translation(vector(position), true),
            Setting::Rotation(rotation) => body.set_rotation(quat(rotation), true),
            Setting::Velocity(velocity) if takes_velocity => body.set_linvel(vector(velocity), true),
            Setting::AngularVelocity(velocity) if takes_velocity => body.set_angvel(vector(velocity), true),
            Setting::Kind(kind) => {
                if !(kind == BodyKind::Kinematic && body.is_kinematic()) {
                    body.set_body_type(rigid_body(kind).into(), true);
                    self.insert(key, rigid_body(kind))?;
                    self.entities.set(key, &Setting::Velocity([0.0; 3])).ok()?;
                    self.entities.set(key, &Setting::AngularVelocity([0.0; 3])).ok()?;
                }
            }
            Setting::Damping(rate) | Setting::AngularDamping(rate) => {
                match setting {
                    Setting::Damping(_) => body.set_linear_damping(rate as f32),
                    _ => body.set_angular_damping(rate as f32),
                }
                let (linear_damping, angular_damping) = (body.linear_damping(), body.angular_damping());
                self.insert(key, Damping { linear_damping, angular_damping })?;
            }
            Setting::GravityScale(scale) => {
                body.set_gravity_scale(scale as f32, true);
                self.insert(key, GravityScale(scale as f32))?;
            }
            Setting::Ccd(enabled) => {
                body.enable_ccd(enabled);
                self.insert(key, Ccd { enabled })?;
            }
            Setting::Lock(locks) => {
                let axes: LockedAxes =
                    AXES.into_iter().zip(locks).filter_map(|(axis, is)| is.then_some(axis)).collect();
                body.set_locked_axes(axes.into(), true);
                self.insert(key, axes)?;
            }
            Setting::Character { step, slope } => {
                self.insert(key, (controller(step, slope), Walker::default()))?
            }
            _ => self.set_on_colliders(key, setting)?,
        }
        Some(())
    }

    fn set_on_colliders(&mut self, key: u64, setting: &Setting) -> Option<()> {
        match *setting {
            Setting::Friction(coefficient) => self.each_collider(key, |collider| {
                collider.set_friction(coefficient as f32);
                Friction {
                    coefficient: coefficient as f32,
                    combine_rule: rule(collider.friction_combine_rule()),
                }
            }),
            Setting::Restitution(coefficient) => self.each_collider(key, |collider| {
                collider.set_restitution(coefficient as f32);
                let combine_rule = rule(collider.restitution_combine_rule());
                Restitution { coefficient: coefficient as f32, combine_rule }
            }),
            Setting::Density(density) => self.set_density(key, density as f32),
            Setting::Mass(mass) => {
                let colliders = &self.of_context::<RapierContextColliders>(key)?.colliders;
                let parts = self.body(key)?.colliders().iter().filter_map(|handle| colliders.get(*handle));
                let density = mass as f32 / parts.map(RawCollider::volume).sum::<f32>();
                density.is_finite().then(|| self.set_density(key, density))?
            }
            Setting::Shapes(ref shapes) => {
                self.insert(key, shapes::of_body(shapes)?)?;
                self.entities.set(key, setting).ok()
            }
            _ => self.entities.set(key, setting).ok(),
        }
    }

    /// Gives the body its mass from its colliders alone.
    fn set_density(&mut self, key: u64, density: f32) -> Option<()> {
        if self.get::<AdditionalMassProperties>(key).is_some() {
            self.body_mut(key)?.set_additional_mass(0.0, true);
            self.insert(key, AdditionalMassProperties::Mass(0.0))?;
        }
        self.each_collider(key, |collider| {
            collider.set_density(density);
            ColliderMassProperties::Density(density)
        })
    }

    /// Changes each of a body's colliders, and gives its entity the component that says the same.
    fn each_collider<C: Component>(
        &mut self,
        key: u64,
        change: impl Fn(&mut RawCollider) -> C,
    ) -> Option<()> {
        let (context, handle) =
            (self.get::<RapierContextEntityLink>(key)?.0, self.get::<RapierRigidBodyHandle>(key)?.0);
        let mut context = self.entities.world_mut().get_entity_mut(context).ok()?;
        let (mut set, mut colliders) =
            context.get_components_mut::<(&mut RapierRigidBodySet, &mut RapierContextColliders)>().ok()?;
        let (body, mut components) = (set.bodies.get_mut(handle)?, Vec::new());
        for handle in body.colliders() {
            let collider = colliders.colliders.get_mut(*handle)?;
            components.push((collider.user_data as u64, change(collider)));
        }
        body.recompute_mass_properties_from_colliders(&colliders.colliders);
        body.wake_up(true);
        components.into_iter().try_for_each(|(key, component)| self.insert(key, component))
    }

    fn insert(&mut self, key: u64, components: impl Bundle) -> Option<()> {
        self.entities.world_mut().get_entity_mut(entity(key)).ok()?.insert(components);
        Some(())
    }
}

fn rule(raw: bevy_rapier3d::rapier::dynamics::CoefficientCombineRule) -> CoefficientCombineRule {
    use CoefficientCombineRule::{Average, Max, Min, Multiply};
    [Min, Max, Multiply].into_iter().find(|rule| raw == (*rule).into()).unwrap_or(Average)
}

fn controller(step: f64, slope: f64) -> KinematicCharacterController {
    let autostep = CharacterAutostep {
        max_height: CharacterLength::Absolute(step as f32),
        min_width: CharacterLength::Relative(0.1),
        include_dynamic_bodies: false,
    };
    KinematicCharacterController {
        autostep: (step > 0.0).then_some(autostep),
        max_slope_climb_angle: slope as f32,
        min_slope_slide_angle: slope as f32,
        ..default()
    }
}
