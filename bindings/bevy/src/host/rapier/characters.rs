//! `walk` and `jump`, through the entity's own `KinematicCharacterController`.
//!
//! Rapier moves characters before scripts run, so a step's walks take effect in the next.

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;

use crate::Script;

/// A character that scripts move.
#[derive(Component, Default)]
pub(super) struct Walker {
    /// The sum of the last step's walks.
    pub walk: Vec3,
    /// Along the controller's `up`.
    pub rise: f32,
    /// Whether it has jumped since it last moved, so that the controller's output is out of date.
    pub has_jumped: bool,
    /// The controller's own `min_slope_slide_angle`, while it is overridden.
    slide_angle: Option<f32>,
}

impl Walker {
    pub fn is_grounded(walker: Option<&Self>, output: Option<&KinematicCharacterControllerOutput>) -> bool {
        output.is_some_and(|output| output.grounded) && walker.is_none_or(|walker| walker.rise <= 0.0)
    }
}

type Character<'a> = (
    &'a mut Walker,
    &'a mut KinematicCharacterController,
    Option<&'a KinematicCharacterControllerOutput>,
    Option<&'a GravityScale>,
    &'a RapierContextEntityLink,
);
type Scripted = (With<Script>, With<KinematicCharacterController>, Without<Walker>);

pub(super) fn walk(
    mut commands: Commands,
    new: Query<Entity, Scripted>,
    mut characters: Query<Character>,
    contexts: Query<&RapierConfiguration>,
    time: Res<Time<Fixed>>,
) {
    for entity in &new {
        commands.entity(entity).insert(Walker::default());
    }
    let dt = time.delta_secs();
    for (mut walker, mut controller, output, scale, link) in &mut characters {
        let (walk, has_jumped) = (std::mem::take(&mut walker.walk), std::mem::take(&mut walker.has_jumped));
        let Some(context) = contexts.get(link.0).ok().filter(|it| it.physics_pipeline_active) else {
            continue;
        };
        let up = controller.up.normalize_or_zero();
        let hit_ceiling =
            output.is_some_and(|it| it.effective_translation.dot(up) < it.desired_translation.dot(up) / 2.0);
        let is_grounded = Walker::is_grounded(Some(&walker), output);
        if is_grounded && walk != Vec3::ZERO {
            // On level ground, Rapier can take a rounding error for slipping downhill, and drops the whole move.
            walker.slide_angle = Some(std::mem::replace(&mut controller.min_slope_slide_angle, -1.0));
        }
        if is_grounded || (walker.rise > 0.0 && hit_ceiling && !has_jumped) {
            walker.rise = 0.0;
        }
        // A game that moves the character itself also makes it fall, so only a jump is added to that.
        let is_falling_by_game = controller.translation.is_some() && walker.rise <= 0.0;
        let gravity = context.gravity.dot(up) * scale.map_or(1.0, |scale| scale.0);
        let (from, to) =
            if is_falling_by_game { (0.0, 0.0) } else { (walker.rise, walker.rise + gravity * dt) };
        walker.rise = to;
        *controller.translation.get_or_insert_default() += (walk + up * from.midpoint(to)) * dt;
    }
}

pub(super) fn restore_controllers(mut characters: Query<(&mut Walker, &mut KinematicCharacterController)>) {
    for (mut walker, mut controller) in &mut characters {
        if let Some(angle) = walker.slide_angle.take() {
            controller.min_slope_slide_angle = angle;
        }
    }
}
