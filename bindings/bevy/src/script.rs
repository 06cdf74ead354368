//! A script on an entity: starting it, starting it again after a save, and ending it.

use std::mem::take;

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;
use jounce::{MotionRuntime, RunOptions, Value};

use crate::files::Files;
use crate::host::Motion;
use crate::report::publish_error;
use crate::{BodyName, ScriptAsset, ScriptBody};

/// An empty source. Setting it again makes the runtime read its files afresh, as any reload does.
const RELOAD_TRIGGER: &str = "bevy_jounce";

/// Runs a script with its entity as the target, once the asset has loaded. Its definitions are the entity's own.
///
/// Despawning the entity, or removing or replacing this, ends the script and all that it has spawned or made.
/// So does making it `Disabled`, and the script starts again when it is enabled.
/// Saving the file does that too and starts the new text, unless that fails to load.
#[derive(Component, Clone, Debug)]
#[component(immutable, on_insert = note_change, on_discard = note_change)]
#[require(ScriptBody)]
pub struct Script {
    handle: Handle<ScriptAsset>,
    params: Vec<(String, Value)>,
}

impl Script {
    /// Runs this asset.
    pub fn new(handle: Handle<ScriptAsset>) -> Self {
        Self { handle, params: Vec::new() }
    }

    /// Gives a name a value for this entity alone, in place of the default of the script's `param`.
    #[must_use]
    pub fn param(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.params.push((name.into(), value.into()));
        self
    }

    /// The asset that it runs.
    pub fn handle(&self) -> &Handle<ScriptAsset> {
        &self.handle
    }
}

/// The entities that have gained or lost a [`Script`] since the last step.
#[derive(Resource, Default)]
pub(crate) struct ChangedScripts(Vec<Entity>);

fn note_change(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if let Some(mut changed) = world.get_resource_mut::<ChangedScripts>() {
        changed.0.push(entity);
    }
}

/// A disabled entity is no body, and so runs no script.
pub(crate) fn note_disabling(added: On<Add, Disabled>, mut world: DeferredWorld) {
    if world.get::<BodyName>(added.entity).is_some() {
        world.commands().entity(added.entity).try_remove::<(BodyName, Motion)>();
        world.resource_mut::<ChangedScripts>().0.push(added.entity);
    }
}

pub(crate) fn note_enabling(removed: On<Remove, Disabled>, mut world: DeferredWorld) {
    if world.get::<Script>(removed.entity).is_some() {
        world.resource_mut::<ChangedScripts>().0.push(removed.entity);
    }
}

/// The version of an asset that entities run.
struct Source {
    asset: ScriptAsset,
    /// The names of the parameters with which it has failed to load, so that a crowd reports an error once.
    failed_with: HashSet<Vec<String>>,
}

#[derive(Default)]
pub(crate) struct Scripts {
    sources: HashMap<AssetId<ScriptAsset>, Source>,
    files: Files,
    /// Entities whose script is to start once its asset has loaded.
    waiting: Vec<Entity>,
    /// The number of each entity's run, which names its group in the runtime.
    runs: EntityHashMap<u64>,
    run_count: u64,
}

impl Scripts {
    pub fn new(runtime: &mut MotionRuntime, server: &AssetServer) -> Self {
        let scripts = Self::default();
        scripts.files.serve(runtime, server);
        runtime.set_source(RELOAD_TRIGGER, "").expect("an empty source loads");
        scripts
    }

    pub fn sync(&mut self, world: &mut World, runtime: &mut MotionRuntime) {
        for entity in take(&mut world.resource_mut::<ChangedScripts>().0) {
            if let Some(run) = self.runs.remove(&entity) {
                end(world, runtime, entity, run);
            }
            self.waiting.push(entity);
        }
        self.queue_edited(world, runtime);
        let mut seen = HashSet::new();
        for entity in take(&mut self.waiting).into_iter().filter(|entity| seen.insert(*entity)) {
            if let Err(error) = self.start(world, runtime, entity) {
                publish_error(world, &error, None);
            }
        }
    }

    fn queue_edited(&mut self, world: &mut World, runtime: &mut MotionRuntime) {
        let assets = world.resource::<Assets<ScriptAsset>>();
        // The runtime does not tell which script has read a file, so a change to one concerns them all.
        let are_all_edited = self.files.take_change(assets);
        let mut edited = HashSet::new();
        self.sources.retain(|id, source| {
            let Some(now) = assets.get(*id) else { return false };
            if source.asset.update(now) || are_all_edited {
                source.failed_with.clear();
                edited.insert(*id);
            }
            true
        });
        if are_all_edited && let Err(error) = runtime.set_source(RELOAD_TRIGGER, "") {
            publish_error(world, &error, None);
        }
        if !edited.is_empty() {
            let mut scripts = world.query::<(Entity, &Script)>();
            let stale = scripts.iter(world).filter(|(_, script)| edited.contains(&script.handle.id()));
            self.waiting.extend(stale.map(|(entity, _)| entity));
        }
    }

    /// Leaves the entity's present run alone unless the new one loads.
    fn start(
        &mut self,
        world: &mut World,
        runtime: &mut MotionRuntime,
        entity: Entity,
    ) -> Result<(), jounce::Error> {
        let (Some(script), Some(name)) = (world.get::<Script>(entity), world.get::<BodyName>(entity)) else {
            return Ok(());
        };
        let Some(asset) = world.resource::<Assets<ScriptAsset>>().get(&script.handle) else {
            self.waiting.push(entity);
            return Ok(());
        };
        let new_source = || Source { asset: asset.clone(), failed_with: HashSet::new() };
        let source = self.sources.entry(script.handle.id()).or_insert_with(new_source);
        let names: Vec<String> = script.params.iter().map(|(name, _)| name.clone()).collect();
        if source.failed_with.contains(&names) {
            return Ok(());
        }
        self.run_count += 1;
        let mut options = RunOptions::new().target(&**name).file(&*asset.name).group(group(self.run_count));
        for (name, value) in &script.params {
            options = options.param(name, value.clone());
        }
        let started = runtime.decode(&asset.name, &asset.bytes).and_then(|text| runtime.run(&text, options));
        // An error with no place is about this entity's values, and not the text.
        if started.as_ref().is_err_and(|error| error.problems().iter().any(|it| it.place.is_some())) {
            source.failed_with.insert(names);
        }
        started?;
        if let Some(earlier) = self.runs.insert(entity, self.run_count) {
            end(world, runtime, entity, earlier);
        }
        Ok(())
    }
}

fn end(world: &mut World, runtime: &mut MotionRuntime, entity: Entity, run: u64) {
    runtime.remove_group(&group(run));
    if let Some(mut motion) = world.get_mut::<Motion>(entity) {
        motion.halt();
    }
}

fn group(run: u64) -> String {
    format!("bevy_jounce/{run}")
}
