//! An app whose time the test moves, with its own folder of assets and its own log.

use std::any::Any;
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError, RwLock};
use std::time::{Duration, Instant};

use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::input::InputPlugin;
use bevy::log::tracing::subscriber::set_default;
use bevy::log::tracing_subscriber::fmt;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_jounce::prelude::*;
use tempfile::TempDir;

/// Bevy's fixed timestep.
pub const DT: f32 = 1.0 / 64.0;

/// A test that counts the process's memory holds this alone.
pub static RUNNING: RwLock<()> = RwLock::new(());

#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<u8>>>);

impl Write for Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Fails its test if anything is logged as an error or a warning that the test does not take.
#[derive(Deref, DerefMut)]
pub struct Game {
    #[deref]
    app: App,
    folder: TempDir,
    log: Log,
    guards: Vec<Box<dyn Any>>,
}

impl Game {
    pub fn new() -> Self {
        Self::with(|_| {})
    }

    pub fn with(configure: impl FnOnce(&mut App)) -> Self {
        let guard = RUNNING.read().unwrap_or_else(PoisonError::into_inner);
        let mut game = Self::unguarded(configure);
        game.guards.push(Box::new(guard));
        game
    }

    pub fn unguarded(configure: impl FnOnce(&mut App)) -> Self {
        let (mut app, folder, log) = (App::new(), TempDir::new().unwrap(), Log::default());
        let writer = log.clone();
        let logging = set_default(fmt().with_ansi(false).with_writer(move || writer.clone()).finish());
        let file_path = folder.path().canonicalize().unwrap().to_str().unwrap().into();
        app.add_plugins((MinimalPlugins, TransformPlugin, InputPlugin))
            .add_plugins((AssetPlugin { file_path, ..default() }, JouncePlugin::default()))
            .init_asset::<Mesh>()
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
        configure(&mut app);
        // The log is this thread's.
        for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
            schedule.set_executor(SingleThreadedExecutor::new());
        }
        app.finish();
        app.update();
        Self { app, folder, log, guards: vec![Box::new(logging)] }
    }

    #[cfg(feature = "rapier")]
    pub fn with_rapier() -> Self {
        Self::with(add_rapier)
    }

    pub fn frame(&mut self, seconds: f32) {
        self.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(seconds))).update();
    }

    /// Takes one fixed step in each frame.
    pub fn run(&mut self, seconds: f32) {
        (0..(seconds / DT).round() as u32).for_each(|_| self.frame(DT));
    }

    /// Runs frames, in which the game's time stands still, until the asset server's threads have done something.
    pub fn wait_until(&mut self, is_done: impl Fn(&World) -> bool) {
        let start = Instant::now();
        while !is_done(self.world()) {
            assert!(start.elapsed() < Duration::from_secs(120), "the asset server is stuck");
            std::thread::sleep(Duration::from_millis(10));
            self.frame(0.0);
        }
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let path = self.folder.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }

    /// Writes a file, and waits until Bevy has loaded that version.
    pub fn save(&mut self, path: &str, bytes: impl AsRef<[u8]>) -> Handle<ScriptAsset> {
        self.write(path, &bytes);
        let handle = self.world().resource::<AssetServer>().load(path.to_owned());
        let wanted = ScriptAsset::new(path, bytes);
        self.wait_until(|world| world.resource::<Assets<ScriptAsset>>().get(&handle) == Some(&wanted));
        handle
    }

    pub fn save_shipped(&mut self, path: &str) -> Handle<ScriptAsset> {
        self.save(
            path,
            std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("assets").join(path)).unwrap(),
        )
    }

    pub fn asset(&mut self, text: &str) -> Handle<ScriptAsset> {
        self.world_mut().resource_mut::<Assets<ScriptAsset>>().add(ScriptAsset::new("test.jnc", text))
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world_mut().spawn(bundle).id()
    }

    pub fn scripted(&mut self, text: &str, bundle: impl Bundle) -> Entity {
        let script = Script::new(self.asset(text));
        self.spawn((script, bundle))
    }

    pub fn jounce(&mut self) -> &mut bevy_jounce::jounce::MotionRuntime {
        self.world_mut().resource_mut::<Jounce>().into_inner().runtime()
    }

    pub fn eval(&mut self, script: &str) -> Value {
        Jounce::eval(self.world_mut(), script).unwrap()
    }

    pub fn get<C: Component>(&self, entity: Entity) -> &C {
        self.world().get(entity).unwrap()
    }

    pub fn position(&self, entity: Entity) -> Vec3 {
        self.get::<GlobalTransform>(entity).translation()
    }

    pub fn named(&self, name: &str) -> Option<Entity> {
        self.world().resource::<BodyNames>().entity(name)
    }

    pub fn take_log(&mut self) -> String {
        String::from_utf8(std::mem::take(&mut self.log.0.lock().unwrap())).unwrap()
    }

    /// The lines that scripts have printed.
    #[track_caller]
    pub fn printed(&mut self) -> Vec<String> {
        let log = self.take_log();
        assert!(!log.contains(" ERROR ") && !log.contains(" WARN "), "{log}");
        log.lines().filter_map(|line| Some(line.split_once(" INFO jounce: ")?.1.to_owned())).collect()
    }
}

impl Drop for Game {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.take_log());
        } else {
            self.printed();
        }
    }
}

#[cfg(feature = "rapier")]
pub fn add_rapier(app: &mut App) {
    use bevy_rapier3d::prelude::*;
    app.insert_resource(TimestepMode::Fixed { dt: DT, substeps: 1 })
        .add_plugins(RapierPhysicsPlugin::<NoUserData>::default().in_fixed_schedule());
}

#[track_caller]
pub fn assert_near(found: Vec3, expected: [f32; 3], tolerance: f32) {
    assert!(found.abs_diff_eq(expected.into(), tolerance), "{found} is not {expected:?}");
}
