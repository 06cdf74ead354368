//! Rhai, with a vector type of the host's. The host keeps the tasks' alarms and events.

use std::array::from_fn;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use common::workload::{Compute, Workload};
use common::world::{Point, RATE, Vector, World, clamp_length};
use common::{Function, Language, Result, Scripts};
use rhai::{AST, CallFnOptions, Dynamic, Engine, FuncArgs, ImmutableString, Map, Scope};

const WORKLOADS: &str = include_str!("../scripts/workloads.rhai");

pub struct Rhai;

pub fn language(peer: &str) -> Option<Rhai> {
    (peer == "rhai").then_some(Rhai)
}

#[derive(Clone, Copy)]
struct Vec3(Vector);

/// What the host's functions reach.
#[derive(Default)]
struct Shared {
    /// The bodies, while a step lasts.
    points: Vec<Point>,
    /// The name, the body and the data of each.
    events: Vec<(ImmutableString, usize, Dynamic)>,
}

struct Tasks {
    engine: Engine,
    script: AST,
    workload: Workload,
    shared: Rc<RefCell<Shared>>,
    states: Vec<Dynamic>,
    /// The bodies whose tasks are called in each step.
    alarms: BTreeMap<i64, Vec<usize>>,
    now: i64,
}

impl Language for Rhai {
    fn scripts(&self, workload: Workload) -> Result<Box<dyn Scripts>> {
        let (mut engine, shared) = (Engine::new(), Rc::default());
        add_vectors(&mut engine);
        add_host(&mut engine, &shared);
        let script = engine.compile(WORKLOADS)?;
        Ok(Box::new(Tasks {
            engine,
            script,
            workload,
            shared,
            states: Vec::new(),
            alarms: BTreeMap::new(),
            now: 0,
        }))
    }

    fn function(&self, compute: Compute) -> Result<Function> {
        let engine = Engine::new();
        let (script, name) = (engine.compile(WORKLOADS)?, format!("compute_{}", compute.name()));
        Ok(Box::new(move |argument| {
            let result: Dynamic =
                engine.call_fn(&mut Scope::new(), &script, &name, (i64::from(argument),))?;
            Ok(result.as_float().or_else(|_| result.as_int().map(|whole| whole as f64))?)
        }))
    }
}

fn add_vectors(engine: &mut Engine) {
    engine
        .register_fn("vector", |x: f64, y: f64, z: f64| Vec3([x, y, z]))
        .register_fn("+", |a: Vec3, b: Vec3| Vec3(from_fn(|axis| a.0[axis] + b.0[axis])))
        .register_fn("-", |a: Vec3, b: Vec3| Vec3(from_fn(|axis| a.0[axis] - b.0[axis])))
        .register_fn("*", |a: Vec3, scale: f64| Vec3(a.0.map(|part| part * scale)))
        .register_fn("clamp_length", |a: Vec3, most: f64| Vec3(clamp_length(a.0, most)));
    for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
        engine.register_get(name, move |a: &mut Vec3| a.0[axis]);
    }
}

fn add_host(engine: &mut Engine, shared: &Rc<RefCell<Shared>>) {
    macro_rules! expose {
        ($name:literal, |$host:ident, $($argument:ident: $type:ty),*| $work:expr) => {{
            let shared = Rc::clone(shared);
            engine.register_fn($name, move |$($argument: $type),*| {
                let $host = &mut *shared.borrow_mut();
                $work
            });
        }};
    }
    expose!("position", |host, body: i64| Vec3(host.points[body as usize].position));
    expose!("velocity", |host, body: i64| Vec3(host.points[body as usize].velocity));
    expose!("speed", |host, body: i64| host.points[body as usize].speed());
    expose!("force", |host, body: i64, force: Vec3| host.points[body as usize].add_force(force.0));
    expose!("impulse", |host, body: i64, push: Vec3| host.points[body as usize].add_impulse(push.0));
    expose!("emit", |host, name: ImmutableString, body: i64, data: Dynamic| {
        host.events.push((name, body as usize, data))
    });
}

impl Tasks {
    fn call(&mut self, name: &str, body: usize, arguments: impl FuncArgs) -> Result<()> {
        let options = CallFnOptions::new().eval_ast(false).bind_this_ptr(&mut self.states[body]);
        let steps: Dynamic =
            self.engine.call_fn_with_options(options, &mut Scope::new(), &self.script, name, arguments)?;
        if let Ok(steps) = steps.as_int() {
            self.alarms.entry(self.now + steps).or_default().push(body);
        }
        Ok(())
    }

    fn run_due(&mut self) -> Result<()> {
        let events = std::mem::take(&mut self.shared.borrow_mut().events);
        for (name, body, data) in events {
            self.call(&name, body, (data,))?;
        }
        for body in self.alarms.remove(&self.now).unwrap_or_default() {
            self.call(self.workload.name(), body, ())?;
        }
        self.now += 1;
        Ok(())
    }
}

impl Scripts for Tasks {
    fn start(&mut self, body: usize, vector: Vector) -> Result<()> {
        let fields = [
            ("body", Dynamic::from_int(body as i64)),
            ("bodies", Dynamic::from_int(self.workload.bodies() as i64)),
            ("rate", Dynamic::from_int(RATE.into())),
            ("aim", Dynamic::from(Vec3(vector))),
            ("phase", Dynamic::from_int(0)),
            ("steps", Dynamic::from_int(0)),
            ("integral", Dynamic::from(Vec3([0.0; 3]))),
        ];
        let state: Map = fields.into_iter().map(|(name, value)| (name.into(), value)).collect();
        self.states.push(Dynamic::from_map(state));
        self.alarms.entry(self.now).or_default().push(body);
        Ok(())
    }

    fn step(&mut self, world: &mut World) -> Result<()> {
        std::mem::swap(&mut world.points, &mut self.shared.borrow_mut().points);
        let result = self.run_due();
        std::mem::swap(&mut world.points, &mut self.shared.borrow_mut().points);
        result
    }
}
