//! Luau's interpreter, through mlua's safe API, with native vectors and a coroutine for each task.

use std::cell::RefCell;
use std::rc::Rc;

use mlua::{Function, Lua};

use super::{Result, Scripts};
use crate::workload::Workload;
use crate::world::{Point, RATE, Vector, World};

struct Luau {
    /// The bodies, while a step lasts.
    points: Rc<RefCell<Vec<Point>>>,
    start: Function,
    step: Function,
    _lua: Lua,
}

fn narrow(vector: Vector) -> mlua::Vector {
    mlua::Vector::new(vector[0] as f32, vector[1] as f32, vector[2] as f32)
}

fn widen(vector: mlua::Vector) -> Vector {
    [vector.x(), vector.y(), vector.z()].map(f64::from)
}

pub fn load(workload: Workload) -> Result<Box<dyn Scripts>> {
    let (lua, points) = (Lua::new(), Rc::new(RefCell::new(Vec::<Point>::new())));
    let host = lua.create_table()?;
    macro_rules! expose {
        ($name:literal, |$point:ident $(, $vector:ident)?| $work:expr) => {{
            let points = points.clone();
            let function = move |_: &Lua, (body, $($vector)?): (usize, $(expose!(@type $vector))?)| {
                let $point = &mut points.borrow_mut()[body];
                Ok($work)
            };
            host.set($name, lua.create_function(function)?)?;
        }};
        (@type $vector:ident) => { mlua::Vector };
    }
    expose!("position", |point| narrow(point.position));
    expose!("velocity", |point| narrow(point.velocity));
    expose!("speed", |point| point.speed());
    expose!("force", |point, force| point.add_force(widen(force)));
    expose!("impulse", |point, impulse| point.add_impulse(widen(impulse)));

    // The sandbox makes the globals constant, which lets Luau take its fast paths.
    lua.sandbox(true)?;
    lua.set_compiler(mlua::chunk::Compiler::new().set_optimization_level(2));
    let script = lua.load(include_str!("../../scripts/workloads.luau"));
    let (start, step) = script.call((host, workload.name(), RATE))?;
    Ok(Box::new(Luau { points, start, step, _lua: lua }))
}

impl Scripts for Luau {
    fn start(&mut self, body: usize, vector: Vector) -> Result<()> {
        Ok(self.start.call((body, narrow(vector)))?)
    }

    fn step(&mut self, world: &mut World) -> Result<()> {
        std::mem::swap(&mut world.points, &mut self.points.borrow_mut());
        let result = self.step.call(());
        std::mem::swap(&mut world.points, &mut self.points.borrow_mut());
        Ok(result?)
    }
}
