//! Makes Rapier's new bodies known to scripts, and checks that Rapier steps when they do.

use bevy::ecs::schedule::InternedScheduleLabel;
use bevy::prelude::*;
use bevy_rapier3d::prelude::*;

use crate::ScriptBody;
use crate::host::motion::Simulated;
use crate::runtime::TIMESTEP_TOLERANCE;

pub(super) fn adopt(
    mut commands: Commands,
    bodies: Query<(Entity, &RapierRigidBodyHandle, &RapierContextEntityLink), Without<Simulated>>,
    colliders: Query<(Entity, &RapierColliderHandle, &RapierContextEntityLink), Added<RapierColliderHandle>>,
    mut contexts: Query<(&mut RapierRigidBodySet, &RapierContextColliders)>,
) {
    for (entity, handle, link) in &bodies {
        commands.entity(entity).insert(Simulated).insert_if_new(ScriptBody::default());
        // Rapier leaves `AdditionalMassProperties` out of a new body's mass until it has stepped.
        if let Ok((mut set, colliders)) = contexts.get_mut(link.0)
            && let Some(body) = set.bodies.get_mut(handle.0)
        {
            body.recompute_mass_properties_from_colliders(&colliders.colliders);
        }
    }
    for (entity, handle, link) in &colliders {
        let collider = contexts.get(link.0).ok().and_then(|(_, set)| set.colliders.get(handle.0));
        if collider.is_some_and(|collider| collider.parent().is_none()) {
            commands.entity(entity).insert_if_new(ScriptBody::default());
        }
    }
}

pub(super) fn check_schedule(schedules: &Schedules, own: InternedScheduleLabel) {
    for (_, schedule) in schedules.iter() {
        if schedule.label() != own && schedule.graph().system_sets.contains(PhysicsSet::StepSimulation) {
            error!(
                target: "jounce",
                "Rapier steps in `{:?}` but scripts in `{own:?}`, so their forces and motors do nothing\n  \
                 help: add `RapierPhysicsPlugin` with `.in_schedule({own:?})`",
                schedule.label()
            );
        }
    }
}

pub(super) fn check_timestep(
    mode: Option<Res<TimestepMode>>,
    time: Res<Time<Fixed>>,
    mut was_wrong: Local<bool>,
) {
    let (Some(mode), own) = (mode, time.timestep().as_secs_f32()) else { return };
    let rapiers = match *mode {
        TimestepMode::Fixed { dt, .. } => dt,
        TimestepMode::Variable { max_dt, time_scale, .. } => max_dt.min(own * time_scale),
        TimestepMode::Interpolated { dt, time_scale, .. } => dt * time_scale,
    };
    let is_wrong = f64::from(rapiers / own - 1.0).abs() > TIMESTEP_TOLERANCE;
    if !std::mem::replace(&mut *was_wrong, is_wrong) && is_wrong {
        error!(
            target: "jounce",
            "Rapier steps by {rapiers} s but `Time<Fixed>` by {own} s, so scripts' speeds and forces are wrong\n  \
             help: insert `TimestepMode::Fixed {{ dt: {own}, substeps: 1 }}`"
        );
    }
}
