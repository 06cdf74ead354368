//! The runtime that all entities' scripts share, and its step.

use bevy::platform::cell::SyncCell;
use bevy::prelude::*;
use jounce::{Error, MotionRuntime, Value};

use crate::script::Scripts;
use crate::{bodies, host, report};

/// How far two lengths of step may differ, as a ratio, and still be the same but for rounding.
pub(crate) const TIMESTEP_TOLERANCE: f64 = 1e-4;

/// The runtime in which every [`Script`](crate::Script) runs. Its world is the game's entities.
#[derive(Resource)]
pub struct Jounce {
    runtime: SyncCell<MotionRuntime>,
    scripts: Scripts,
    /// The fixed timestep in seconds, as of the last step.
    timestep: f64,
}

impl FromWorld for Jounce {
    fn from_world(world: &mut World) -> Self {
        let mut runtime = MotionRuntime::for_host_world();
        let scripts = Scripts::new(&mut runtime, world.resource::<AssetServer>());
        Self { runtime: SyncCell::new(runtime), scripts, timestep: 0.0 }
    }
}

impl Jounce {
    /// For `emit`, `set_input`, `input`, `data`, actuators and the rest. The plugin does the stepping.
    pub fn runtime(&mut self) -> &mut MotionRuntime {
        self.runtime.get()
    }

    /// Runs forms now, among the bodies that the last step knew, and gives the last one's value.
    ///
    /// # Errors
    /// If they do not load, or fail, or would wait.
    ///
    /// # Panics
    /// Without [`JouncePlugin`](crate::JouncePlugin), or inside a word that a [`Script`](crate::Script) has called.
    pub fn eval(world: &mut World, script: &str) -> Result<Value, Error> {
        world.resource_scope(|world, mut jounce: Mut<Self>| {
            host::lend(world, |host| jounce.runtime().eval_with(host, script))
        })
    }

    /// Scripts take one step for each of Bevy's, so the runtime's rate must be Bevy's.
    fn match_timestep(&mut self, timestep: f64) {
        if std::mem::replace(&mut self.timestep, timestep) == timestep {
            return;
        }
        let runtime = self.runtime();
        // After the first step this is refused, which the check below reports.
        let _ = runtime.set_rate(timestep.recip().round() as u32);
        if (runtime.dt() / timestep - 1.0).abs() > TIMESTEP_TOLERANCE {
            error!(
                target: "jounce",
                "scripts take {} steps a second but `Time<Fixed>` takes {:.3}, so their times are wrong\n  \
                 help: set `Time::<Fixed>::from_hz` to a whole number, before the first step",
                runtime.rate(),
                timestep.recip()
            );
        }
    }
}

pub(crate) fn step(world: &mut World) {
    let report = world.resource_scope(|world, mut jounce: Mut<Jounce>| {
        jounce.match_timestep(world.resource::<Time<Fixed>>().timestep().as_secs_f64());
        let Jounce { runtime, scripts, .. } = &mut *jounce;
        let runtime = runtime.get();
        bodies::sync(world, runtime);
        scripts.sync(world, runtime);
        host::lend(world, |host| runtime.step_with(host))
    });
    report::publish(world, &report, None);
}
