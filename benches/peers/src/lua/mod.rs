//! The Luas. mlua loads the scripts and makes one call in each step; the scripts reach the bodies without it.

mod c_api;

#[cfg(not(feature = "luau"))]
use common::varied::lua::source as varied_source;
#[cfg(feature = "luau")]
use common::varied::luau::source as varied_source;
use common::workload::{Compute, Workload};
use common::world::{RATE, Vector, World};
use common::{Function, Language, Result, Scripts};
use mlua::{LightUserData, Lua, Table};

#[cfg(feature = "luau")]
const WORKLOADS: &str = include_str!("../../scripts/workloads.luau");
#[cfg(not(feature = "luau"))]
const WORKLOADS: &str = include_str!("../../scripts/workloads.lua");
#[cfg(feature = "luau")]
const COMPUTATIONS: &str = include_str!("../../scripts/computations.luau");
#[cfg(not(feature = "luau"))]
const COMPUTATIONS: &str = include_str!("../../scripts/computations.lua");

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// The C API, with the language as it comes.
    Plain,
    /// LuaJIT reads and writes the bodies itself.
    Ffi,
    /// Luau compiles to machine code.
    Native,
}

pub fn language(peer: &str) -> Option<Mode> {
    match peer {
        "luajit" if cfg!(feature = "luajit") => Some(Mode::Plain),
        "luajit-ffi" if cfg!(feature = "luajit") => Some(Mode::Ffi),
        "luau" if cfg!(feature = "luau") => Some(Mode::Plain),
        "luau-jit" if cfg!(feature = "luau") => Some(Mode::Native),
        "lua54" if cfg!(feature = "lua54") => Some(Mode::Plain),
        _ => None,
    }
}

struct Tasks {
    /// Each starts the task of a body. The bodies take them in turn.
    starts: Vec<mlua::Function>,
    step: mlua::Function,
    /// Tells the FFI where the bodies are.
    lend: Option<mlua::Function>,
    _lua: Lua,
}

impl Mode {
    fn interpreter(self) -> Result<Lua> {
        // SAFETY: this only adds the `ffi` and `debug` libraries, and the scripts are our own.
        let lua = unsafe { Lua::unsafe_new() };
        #[cfg(feature = "luau")]
        {
            // The sandbox makes the globals constant, which lets Luau take its fast paths.
            lua.sandbox(true)?;
            lua.set_compiler(mlua::chunk::Compiler::new().set_optimization_level(2).set_type_info_level(1));
            lua.enable_jit(self == Self::Native);
        }
        Ok(lua)
    }
}

impl Language for Mode {
    fn scripts(&self, workload: Workload) -> Result<Box<dyn Scripts>> {
        let (lua, bodies) = (self.interpreter()?, workload.bodies());
        let host = match self {
            Self::Ffi => {
                let nearby = LightUserData(c_api::nearby_into as *mut _);
                lua.load(include_str!("../../scripts/ffi.lua")).call((nearby, bodies))?
            }
            Self::Plain | Self::Native => c_api::host(&lua)?,
        };
        let scheduler: Table = lua.load(include_str!("../../scripts/scheduler.lua")).call(RATE)?;
        let (workloads, clamp_length): (Table, mlua::Function) =
            lua.load(WORKLOADS).call((&host, &scheduler, RATE, bodies))?;
        let starts = match workload {
            Workload::Varied => lua.load(varied_source()).call((&host, &scheduler, clamp_length))?,
            _ => vec![workloads.get(workload.name())?],
        };
        // What loading left behind would be taken off the bytes of the tasks, once it was collected.
        lua.gc_collect()?;
        Ok(Box::new(Tasks { starts, step: scheduler.get("step")?, lend: host.get("lend")?, _lua: lua }))
    }

    fn function(&self, compute: Compute) -> Result<Function> {
        let lua = self.interpreter()?;
        let function: mlua::Function = lua.load(COMPUTATIONS).call::<Table>(())?.get(compute.name())?;
        Ok(Box::new(move |argument| {
            let _kept_alive = &lua;
            Ok(function.call(argument)?)
        }))
    }
}

impl Scripts for Tasks {
    fn start(&mut self, body: usize, [x, y, z]: Vector) -> Result<()> {
        #[cfg(feature = "luau")]
        let arguments = (body, mlua::Vector::new(x as f32, y as f32, z as f32));
        #[cfg(not(feature = "luau"))]
        let arguments = (body, x, y, z);
        Ok(self.starts[body % self.starts.len()].call(arguments)?)
    }

    fn step(&mut self, world: &mut World) -> Result<()> {
        if let Some(lend) = &self.lend {
            lend.call::<()>(LightUserData(world.points.as_mut_ptr().cast()))?;
        }
        Ok(c_api::lending(world, || self.step.call(()))?)
    }
}
