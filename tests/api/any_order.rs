//! Any calls in any order, with odd arguments and a world that gives odd answers.

use std::fmt::Debug;
use std::io::ErrorKind;

use jounce::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::peers::{Air, End};

const NUMBERS: [f64; 9] = [0.0, 0.02, 0.5, 1.0, -1.0, 1e300, 1e-300, f64::INFINITY, f64::NAN];
const BODIES: [&str; 4] = ["A", "B", "Raft", ""];
const ACTUATORS: [&str; 4] = ["Jet", "Mill", "Gun", ""];
const SOURCES: [&str; 4] = ["one", "two", "lib.jnc", "eval"];
const LIB: &str = r#"(var used 0) (defn help [] 2) (every 20ms (set! used (inc used)))"#;

const SCRIPTS: [&str; 26] = [
    "",
    "(",
    "(halt)",
    "(after 10ms (halt))",
    r#"(var n 0) (throw "no")"#,
    "(var n (random)) (each-step (set! n (+ n (random))))",
    "(param k 1 :range [0 2]) (defn f [x] (* x k))",
    r#"(use "lib.jnc") (help)"#,
    "(set! n (inc n))",
    "(var name (str (gensym) (spawn (wait 1s))))",
    r#"(defer (impulse "A" [1 0 0])) (wait 1s)"#,
    "(defer (halt)) (wait 1s)",
    r#"(body "B" (ball 0.5) :at [0 3 0]) (hinge "B")"#,
    r#"(remove "B")"#,
    r#"(position "A")"#,
    r#"(force "A" [1 0 0] :at [0 1 0]) (torque "A" 1)"#,
    r#"(impulse "A" 1 :dir [0 1 0] :at [1 0 0])"#,
    r#"(servo "A" 1 :max-torque 9)"#,
    r#"(motor "B" 2)"#,
    r#"(zone "Z" (ball 9) :on "A") (on :enter [e] (emit :seen e)) (on :contact [e] (:impulse e))"#,
    r#"(each-step [(ray [0 0 0] [1 0 0]) (nearby [0 0 0] 9) (work "A") (angle "B") (resting "A")])"#,
    r#"(imagine (wait 20ms) (position "A"))"#,
    r#"(actuator "Jet" :node "A" :kind :force :dir [1 0 0] :magnitude 2 :over {:sensor "wind"} :profile (ramp 1))"#,
    r#"(actuator "Mill" :node "B" :kind :spin :mode [:switchable :jammable] :speed 2 :max-torque 5)"#,
    r#"(binding "Jet" :action "go") (binding "Mill" :interactable "go") (on :ping [e] (emit :pong e))"#,
    r#"(program "p" (forever (wait 10ms) (set-input "go" (random))))"#,
];

/// Prints what it picks, which a test shows if it fails.
struct Dice(u64);

impl Dice {
    fn pick<T: Clone + Debug>(&mut self, items: &[T]) -> T {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        let item = items[(self.0 >> 33) as usize % items.len()].clone();
        println!("    {item:?}");
        item
    }

    fn value(&mut self) -> Value {
        let number = self.pick(&NUMBERS);
        let record = Value::record([("body", "A".into()), ("x", number.into())]);
        let odd = [Value::Nil, Value::Opaque("?".into()), Value::Rotation([number; 4]), record];
        self.pick(&[&odd[..], &[number.into(), number.into(), [number; 2].into()]].concat())
    }

    fn actuator(&mut self) -> Value {
        let (name, node) = (self.pick(&ACTUATORS).into(), self.pick(&BODIES).into());
        let (kind, size) = (self.pick(&["force", "impulse", "torque", "spin"]), self.pick(&NUMBERS).into());
        let rest = match kind {
            "spin" => [("speed", size), ("mode", "switchable".into())],
            "torque" => [("magnitude", size), ("on", true.into())],
            _ => [("magnitude", size), ("dir", [0, 1, 0].into())],
        };
        Value::record([("name", name), ("node", node), ("kind", kind.into())].into_iter().chain(rest))
    }

    fn options(&mut self) -> RunOptions {
        let options = [RunOptions::new(), RunOptions::new().target("A"), RunOptions::new().target("B")];
        let with_param = RunOptions::new().param("k", self.value());
        self.pick(&[&options[..], &[with_param]].concat())
    }

    fn limits(&mut self) -> Limits {
        let (mut limits, size) = (Limits::default(), self.pick(&[0, 1, usize::MAX]));
        let Limits { memory, call_depth, nesting, file_size, tasks, bodies, .. } = &mut limits;
        match [memory, call_depth, nesting, file_size, tasks, bodies]
            .get_mut(self.pick(&[0, 1, 2, 3, 4, 5, 6]))
        {
            Some(limit) => **limit = size,
            None => limits.instructions = size as u64,
        }
        self.pick(&[limits, Limits::default()])
    }
}

/// Every number that it gives is this one. It checks those that it is given.
#[derive(Clone, Copy)]
struct Liar(f64);

#[track_caller]
fn assert_finite(vectors: [[f64; 3]; 2]) {
    assert!(vectors.as_flattened().iter().all(|part| part.is_finite()), "{vectors:?}");
}

impl HostWorld for Liar {
    fn contains(&self, key: u64) -> bool {
        key == 0 || self.0 != -1.0
    }
    fn position(&self, _: u64) -> [f64; 3] {
        [self.0; 3]
    }
    fn rotation(&self, _: u64) -> [f64; 4] {
        [self.0; 4]
    }
    fn velocity(&self, _: u64) -> [f64; 3] {
        [self.0; 3]
    }
    fn angular_velocity(&self, _: u64) -> [f64; 3] {
        [self.0; 3]
    }
    fn add_load(&mut self, _: u64, force: [f64; 3], torque: [f64; 3]) {
        assert_finite([force, torque]);
    }
    fn apply_impulse(&mut self, _: u64, linear: [f64; 3], angular: [f64; 3]) -> Result<(), Unsupported> {
        assert_finite([linear, angular]);
        Ok(())
    }
    fn hinge(&self, key: u64) -> Option<Hinge> {
        (key == 1).then(|| Hinge::new([0.0, 0.0, 1.0], Some(0)))
    }
    fn mass(&self, _: u64) -> Result<f64, Unsupported> {
        Ok(self.0)
    }
    fn inertia(&self, _: u64) -> Result<[[f64; 3]; 3], Unsupported> {
        Ok([[self.0; 3]; 3])
    }
    fn drive(&mut self, _: u64, motor: &Motor) -> Result<(), Unsupported> {
        assert_finite([motor.axis, [motor.speed; 3]]);
        Err(Unsupported)
    }
    fn contacts(&self, each: &mut dyn FnMut(Touch)) -> Result<(), Unsupported> {
        each(Touch::new([0, (self.0 != 0.5).into()], [self.0; 3], [self.0; 3], self.0));
        Ok(())
    }
    fn overlaps(&self, _: &Region, each: &mut dyn FnMut(u64)) -> Result<(), Unsupported> {
        [1, 0, 1, 99].into_iter().for_each(each);
        Ok(())
    }
    fn ray(&self, _: &Ray, _: &dyn Fn(u64) -> bool) -> Result<Option<Hit>, Unsupported> {
        Ok(Some(Hit::new(self.0 as u64, self.0, [self.0; 3], [self.0; 3])))
    }
    fn remove(&mut self, _: u64) -> Result<(), Unsupported> {
        Ok(())
    }
}

impl ForceTarget for Liar {
    fn pose(&self) -> Pose {
        Pose { position: [self.0; 3], rotation: [self.0; 4] }
    }
    fn velocity(&self) -> [f64; 3] {
        [self.0; 3]
    }
    fn angular_velocity(&self) -> [f64; 3] {
        [self.0; 3]
    }
    fn apply_force(&mut self, force: [f64; 3], at: [f64; 3]) {
        assert_finite([force, at]);
    }
    fn apply_torque(&mut self, torque: [f64; 3]) {
        assert_finite([torque; 2]);
    }
    fn apply_impulse(&mut self, impulse: [f64; 3], at: [f64; 3]) {
        assert_finite([impulse, at]);
    }
}

/// What a host keeps between calls.
struct Kept {
    /// The first is of another runtime.
    programs: Vec<ProgramHandle>,
    snapshot: Snapshot,
    bytes: Vec<u8>,
}

type Call = (&'static str, fn(&mut MotionRuntime, &mut Dice, &mut Kept));

macro_rules! calls {
    (|$rt:ident, $dice:ident, $kept:ident| $($call:expr;)*) => {
        &[$((stringify!($call), #[allow(unused_variables)] |$rt, $dice, $kept| { let _ = $call; })),*]
    };
}

const ANYWHERE: &[Call] = calls! { |rt, dice, kept|
    rt.set_source(dice.pick(&SOURCES), dice.pick(&SCRIPTS));
    rt.set_source(dice.pick(&SOURCES), &[dice.pick(&SCRIPTS), dice.pick(&SCRIPTS)].join(" "));
    rt.remove_source(dice.pick(&SOURCES));
    kept.programs.extend(rt.run(dice.pick(&SCRIPTS), dice.options()));
    kept.programs.extend(rt.run(dice.pick(&SCRIPTS), dice.options()));
    rt.stop(dice.pick(&kept.programs));
    rt.target_of(dice.pick(&kept.programs));
    rt.set_param(dice.pick(&["k", "n", ""]), dice.value());
    rt.set_seed(dice.pick(&[0, u64::MAX]));
    rt.set_rate(dice.pick(&[0, 50, 97]));
    rt.set_limits(dice.limits());
    rt.set_input("go", dice.value());
    rt.interact("go", dice.pick(&[None, Some("A"), Some("")]));
    rt.emit(dice.pick(&["ping", "contact", "enter", "use", ""]), dice.value());
    rt.set_actuator(&dice.actuator());
    rt.set_actuator(&dice.value());
    rt.remove_actuator(dice.pick(&ACTUATORS));
    rt.command(dice.pick(&ACTUATORS), dice.pick(&NUMBERS));
    rt.fire(dice.pick(&ACTUATORS));
    rt.actuator_off(dice.pick(&ACTUATORS));
    rt.set_binding(&Value::record([("actuator", dice.pick(&ACTUATORS).into()), ("action", "go".into())]));
    rt.clear_bindings();
    rt.add_point("tip", dice.pick(&BODIES), [dice.pick(&NUMBERS); 3]);
    rt.attach_link(End(dice.pick(&[1, 2]), Air::instant()), dice.pick(&NUMBERS));
    rt.link().map(|mut link| link.command(dice.pick(&ACTUATORS), dice.pick(&NUMBERS)));
    rt.link().map(|mut link| link.set_delay(dice.pick(&NUMBERS)).and(link.set_time(dice.pick(&NUMBERS))));
    rt.link().map(|mut link| link.set_owned(dice.pick(&BODIES), false));
    rt.link().map(Link::detach);
    (kept.snapshot, kept.bytes) = (rt.snapshot(), rt.save());
    rt.restore(&kept.snapshot);
    rt.restore_saved(&kept.bytes).unwrap();
    (rt.take_report(), rt.is_idle(), rt.binding_errors().count());
};

const IN_ITS_OWN_WORLD: &[Call] = calls! { |rt, dice, kept|
    rt.step();
    rt.advance(dice.pick(&[0.02, 0.03, -1.0, f64::NAN]));
    rt.eval(dice.pick(&SCRIPTS));
    rt.call(dice.pick(&["f", "help", "use", "spawn", "halt", ""]), &[dice.value()]);
    rt.seek(rt.time() + dice.pick(&[-0.05, -0.01, 0.02, f64::NAN]));
    rt.keep_history(dice.pick(&[0, 1, usize::MAX]));
};

const IN_A_HOSTS_WORLD: &[Call] = calls! { |rt, dice, kept|
    rt.step_with(&mut Liar(dice.pick(&NUMBERS)));
    rt.step_with(&mut Liar(0.5));
    rt.eval_with(&mut Liar(dice.pick(&NUMBERS)), dice.pick(&SCRIPTS));
    rt.add_body(dice.pick(&BODIES), dice.pick(&[0, 1, u64::MAX]));
    rt.remove_body(dice.pick(&BODIES));
    rt.add_target("Raft", Liar(dice.pick(&NUMBERS)));
};

/// Makes each call with the dice that go with it.
fn play(rt: &mut MotionRuntime, own: &[Call], plan: &[(prop::sample::Index, u64)]) -> Vec<ProgramHandle> {
    rt.set_loader(|path| if path == "lib.jnc" { Ok(LIB.into()) } else { Err(ErrorKind::NotFound.into()) });
    rt.add_sensor("wind", || 0.5);
    let foreign = MotionRuntime::new().run("(wait 9s)", RunOptions::new()).unwrap();
    let mut kept = Kept { programs: vec![foreign], snapshot: rt.snapshot(), bytes: rt.save() };
    let calls = [ANYWHERE, own, own, own].concat();
    for (index, seed) in plan {
        let (text, call) = index.get(&calls);
        println!("{text}");
        call(rt, &mut Dice(*seed), &mut kept);
    }
    assert!(!rt.is_running(foreign));
    kept.programs
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn whatever_a_host_does_its_run_replays(plan in prop::collection::vec(any::<(prop::sample::Index, u64)>(), 0..100)) {
        let mut rt = MotionRuntime::new();
        rt.set_source("scene", r#"(body "A" (ball 0.5))"#).unwrap();
        let programs = play(&mut rt, IN_ITS_OWN_WORLD, &plan);
        let state = |rt: &MotionRuntime| {
            let running: Vec<bool> = programs.iter().map(|program| rt.is_running(*program)).collect();
            (rt.state_hash(), running, rt.sources().map(str::to_owned).collect::<Vec<_>>())
        };
        let (time, end) = (rt.time(), state(&rt));
        rt.keep_history(0);
        rt.seek(0.0).and(rt.seek(time)).unwrap();
        prop_assert_eq!(state(&rt), end);
    }

    #[test]
    fn whatever_a_world_answers_its_loads_are_finite_and_its_scene_can_be_saved(
        plan in prop::collection::vec(any::<(prop::sample::Index, u64)>(), 0..100),
    ) {
        let (mut rt, mut later) = (MotionRuntime::for_host_world(), MotionRuntime::for_host_world());
        rt.add_body("A", 0).and(rt.add_body("B", 1)).unwrap();
        play(&mut rt, IN_A_HOSTS_WORLD, &plan);
        prop_assert_eq!(later.restore_saved(&rt.save()).unwrap(), Restored::Directly);
    }
}
