//! A whole scene in Jounce's own world, shown as entities.
//!
//! A scene keeps its own rate, so that it moves as it does on the command line. Each fixed step advances it by that
//! step's time and samples its poses, and each frame interpolates between the last two samples.

mod bodies;
mod soft_bodies;

use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::platform::cell::SyncCell;
use bevy::prelude::*;
use jounce::{Error, MotionRuntime};

pub(crate) use self::bodies::interpolate_bodies;
pub(crate) use self::soft_bodies::interpolate_soft_bodies;
use crate::ScriptAsset;
use crate::files::Files;
use crate::report::{publish, publish_error};
use crate::words::Words;

/// Runs a script as a whole scene, with Jounce's own physics, once the asset has loaded.
///
/// Each body, soft body and medium becomes a child entity with a `Name` and meshes. This entity's `Transform`
/// places them all. Saving the file reloads the scene form by form, and bodies keep their motion.
#[derive(Component)]
#[component(on_discard = despawn_parts)]
#[require(Transform)]
#[cfg_attr(feature = "pbr", require(Visibility))]
pub struct JounceScene {
    handle: Handle<ScriptAsset>,
    /// It is taken out for a step, since words borrow the world that it is in.
    state: Option<Box<State>>,
}

struct State {
    runtime: SyncCell<MotionRuntime>,
    files: Files,
    /// The version of the asset that was last tried.
    source: Option<ScriptAsset>,
    has_loaded: bool,
    bodies: bodies::Bodies,
    soft_bodies: soft_bodies::SoftBodies,
}

/// Marks the children that a scene has spawned.
#[derive(Component)]
struct ScenePart;

impl JounceScene {
    /// Runs this asset. It keeps no journal, which would grow with each input, so it has no takes and cannot seek.
    pub fn new(handle: Handle<ScriptAsset>) -> Self {
        let mut runtime = MotionRuntime::new();
        runtime.stop_journal();
        Self::with_runtime(handle, runtime)
    }

    /// Runs it in a runtime from `MotionRuntime::new`, on which you may have set a seed, parameters or limits.
    pub fn with_runtime(handle: Handle<ScriptAsset>, runtime: MotionRuntime) -> Self {
        let (files, source, bodies, soft_bodies) = default();
        let state =
            State { runtime: SyncCell::new(runtime), files, source, has_loaded: false, bodies, soft_bodies };
        Self { handle, state: Some(Box::new(state)) }
    }

    /// For `emit`, `set_input`, `input`, `eval` and the rest. The plugin does the stepping.
    ///
    /// # Panics
    /// Inside a word that this scene has called.
    pub fn runtime(&mut self) -> &mut MotionRuntime {
        self.state.as_mut().expect("a word cannot use the runtime that calls it").runtime.get()
    }

    /// The child that shows the body of this name.
    pub fn entity(&mut self, body: &str) -> Option<Entity> {
        let state = self.state.as_mut()?;
        state.bodies.entity(state.runtime.get().body(body)?.id())
    }
}

fn despawn_parts(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    for child in world.get::<Children>(entity).map(|children| children.to_vec()).unwrap_or_default() {
        if world.get::<ScenePart>(child).is_some() {
            world.commands().entity(child).try_despawn();
        }
    }
}

impl State {
    /// Loads the script if it, or a file that it reads, is new. Gives whether it did.
    fn load(&mut self, world: &mut World, script: AssetId<ScriptAsset>) -> Result<bool, Error> {
        let (runtime, assets) = (self.runtime.get(), world.resource::<Assets<ScriptAsset>>());
        let Some(now) = assets.get(script).cloned() else { return Ok(false) };
        if let Some(source) = &mut self.source {
            if !(source.update(&now) | self.files.take_change(assets)) {
                return Ok(false);
            }
        } else {
            self.source = Some(now.clone());
            self.files.serve(runtime, world.resource::<AssetServer>());
            world.resource::<Words>().register(runtime)?;
        }
        let text = runtime.decode(&now.name, &now.bytes)?;
        runtime.lend(world, |runtime| runtime.set_source(&now.name, &text))?;
        self.has_loaded = true;
        Ok(true)
    }

    fn step(&mut self, world: &mut World, root: Entity, script: AssetId<ScriptAsset>) {
        let is_reloaded = self.load(world, script).unwrap_or_else(|error| {
            publish_error(world, &error, Some(root));
            false
        });
        if !self.has_loaded {
            return;
        }
        let (runtime, seconds) = (self.runtime.get(), world.resource::<Time<Fixed>>().delta_secs_f64());
        let report = runtime.lend(world, |runtime| runtime.advance(seconds));
        publish(world, &report, Some(root));
        if is_vacant(world, root) {
            self.bodies.sync(world, root, runtime, is_reloaded);
            self.soft_bodies.sync(world, root, runtime);
        }
    }
}

/// Whether a scene still waits for its state. A word may have despawned or replaced it.
fn is_vacant(world: &World, root: Entity) -> bool {
    world.get::<JounceScene>(root).is_some_and(|scene| scene.state.is_none())
}

pub(crate) fn step(world: &mut World, scenes: &mut QueryState<Entity, With<JounceScene>>) {
    for root in scenes.iter(world).collect::<Vec<_>>() {
        let Some(mut scene) = world.get_mut::<JounceScene>(root) else { continue };
        let (script, Some(mut state)) = (scene.handle.id(), scene.state.take()) else { continue };
        state.step(world, root, script);
        if let Some(mut scene) = world.get_mut::<JounceScene>(root) {
            scene.state.get_or_insert(state);
        }
    }
}
