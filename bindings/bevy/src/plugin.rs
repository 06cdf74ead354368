//! The plugin: which systems run, and in what order.

use bevy::ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy::input::InputSystems;
use bevy::prelude::*;

use crate::asset::ScriptLoader;
use crate::{BodyNames, Jounce, ScriptAsset, ScriptEvent, ScriptProblem};
use crate::{controls, draw, host, runtime, scene, script, words};

/// Runs each [`Script`](crate::Script) and [`JounceScene`](crate::JounceScene). Add it after `AssetPlugin`, which
/// is among `DefaultPlugins`.
#[derive(Clone, Debug)]
pub struct JouncePlugin {
    schedule: InternedScheduleLabel,
}

/// The systems that step scripts and scenes. With `bevy_rapier3d` they lie between its `SyncBackend` and its
/// `StepSimulation`.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct JounceSystems;

impl JouncePlugin {
    /// Runs in another of the fixed schedules than `FixedUpdate`. It must be the one that Rapier runs in.
    pub fn in_schedule(schedule: impl ScheduleLabel) -> Self {
        Self { schedule: schedule.intern() }
    }
}

impl Default for JouncePlugin {
    fn default() -> Self {
        Self::in_schedule(FixedUpdate)
    }
}

impl Plugin for JouncePlugin {
    fn build(&self, app: &mut App) {
        assert!(
            app.world().contains_resource::<AssetServer>(),
            "add `JouncePlugin` after `DefaultPlugins` or `AssetPlugin`, since scripts are assets"
        );
        app.init_asset::<ScriptAsset>()
            .register_asset_loader(ScriptLoader)
            .add_message::<ScriptEvent>()
            .add_message::<ScriptProblem>()
            .init_resource::<BodyNames>()
            .init_resource::<script::ChangedScripts>()
            .init_resource::<words::Words>()
            .init_resource::<draw::UnitMeshes>()
            .init_resource::<Jounce>()
            .add_observer(script::note_disabling)
            .add_observer(script::note_enabling)
            .add_systems(PreUpdate, controls::read_keys.after(InputSystems))
            .add_systems(
                self.schedule,
                (host::measure_motion, runtime::step, host::move_transforms, scene::step)
                    .chain()
                    .in_set(JounceSystems),
            )
            .add_systems(
                RunFixedMainLoop,
                (scene::interpolate_bodies, scene::interpolate_soft_bodies)
                    .in_set(RunFixedMainLoopSystems::AfterFixedMainLoop),
            );
        #[cfg(feature = "pbr")]
        app.add_systems(Update, draw::give_materials);
        #[cfg(feature = "rapier")]
        host::rapier::build(app, self.schedule);
    }
}
