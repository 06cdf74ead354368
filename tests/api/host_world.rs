use jounce::{HostWorld, MotionRuntime, Report, RunOptions, Unsupported};

use super::support::*;

#[derive(Clone, Copy, Default)]
struct Mass {
    velocity: [f64; 3],
    force: [f64; 3],
    torque: [f64; 3],
}

/// Bodies of 2 kg at (key, 0, 0), a quarter turn about z, which panics if it is asked of one that has gone.
pub struct Masses(Vec<Option<Mass>>);

fn add(sum: &mut [f64; 3], part: [f64; 3], scale: f64) {
    (0..3).for_each(|axis| sum[axis] += part[axis] * scale);
}

impl Masses {
    fn at(&mut self, key: u64) -> &mut Mass {
        self.0[key as usize].as_mut().unwrap()
    }

    fn step(&mut self, rt: &mut MotionRuntime) -> Report {
        let report = rt.step_with(self);
        for mass in self.0.iter_mut().flatten() {
            add(&mut mass.velocity, std::mem::take(&mut mass.force), rt.dt() / 2.0);
        }
        report
    }
}

impl HostWorld for Masses {
    fn contains(&self, key: u64) -> bool {
        self.0[key as usize].is_some()
    }

    fn position(&self, key: u64) -> [f64; 3] {
        [key as f64, 0.0, 0.0]
    }

    fn rotation(&self, _: u64) -> [f64; 4] {
        [0.0, 0.0, 0.5f64.sqrt(), 0.5f64.sqrt()]
    }

    fn velocity(&self, key: u64) -> [f64; 3] {
        self.0[key as usize].unwrap().velocity
    }

    fn angular_velocity(&self, _: u64) -> [f64; 3] {
        [0.0, 5.0, 0.0]
    }

    fn add_load(&mut self, key: u64, force: [f64; 3], torque: [f64; 3]) {
        add(&mut self.at(key).force, force, 1.0);
        add(&mut self.at(key).torque, torque, 1.0);
    }

    fn has_tag(&self, key: u64, tag: &str) -> bool {
        key == 1 && tag == "odd"
    }

    fn apply_impulse(&mut self, key: u64, linear: [f64; 3], _: [f64; 3]) -> Result<(), Unsupported> {
        add(&mut self.at(key).velocity, linear, 0.5);
        Ok(())
    }
}

pub fn hosted() -> (MotionRuntime, Masses) {
    let mut rt = MotionRuntime::for_host_world();
    rt.add_body("A", 0).unwrap();
    rt.add_body("B", 1).unwrap();
    (rt, Masses(vec![Some(Mass::default()); 2]))
}

fn on(body: &str) -> RunOptions {
    RunOptions::new().target(body)
}

#[test]
fn a_force_gives_its_exact_impulse_beside_the_hosts_own() {
    let (mut rt, mut world) = hosted();
    let push = rt.run("(during 105ms (force [4 0 0]))", on("B")).unwrap();
    for _ in 0..120 {
        world.at(1).force[1] += 6.0;
        world.step(&mut rt);
    }
    assert!(!rt.is_running(push));
    assert_near(world.at(1).velocity[0], 4.0 * 0.105 / 2.0, 1e-12);
    assert_near(world.at(1).velocity[1], 6.0 / 2.0, 1e-12);
}

#[test]
fn frames_and_points_follow_the_hosts_pose() {
    let (mut rt, mut world) = hosted();
    rt.run("(force 3N :dir [1 0 0] :at [0 2 0])", on("B")).unwrap();
    rt.step_with(&mut world);
    assert_near(world.at(1).force[1], 3.0, 1e-12);
    assert_near(world.at(1).torque[2], -6.0, 1e-12);
}

#[test]
fn questions_are_asked_with_the_world() {
    let (mut rt, mut world) = hosted();
    rt.set_source("rules", "(defn kick [b] (impulse b [6 0 0]) (speed b))").unwrap();
    assert_eq!(rt.call_with(&mut world, "kick", &["A".into()]).unwrap(), 3.into());
    let read = rt.eval_with(&mut world, r#"[(position "B") (angular-velocity "B")]"#).unwrap();
    assert_eq!(read, [[1, 0, 0], [0, 5, 0]].into());
    assert_eq!(refusal(rt.eval("1"))[2], "use `eval_with` or `call_with`");
}

#[test]
fn a_filter_uses_the_hosts_tags() {
    let (mut rt, mut world) = hosted();
    rt.set_source("rules", r#"(on :hit {:who "tag:odd"} [e] (println (:who e)))"#).unwrap();
    for who in ["A", "B"] {
        rt.emit("hit", jounce::Value::record([("who", who.into())])).unwrap();
    }
    assert_eq!(world.step(&mut rt).output(), "B\n");
}

#[test]
fn a_word_that_the_world_lacks_is_a_located_error() {
    for (form, word, method) in [
        ("(mass)", "mass", "mass"),
        ("(motor 1)", "motor", "inertia"),
        ("(body (ball 1))", "body", "create"),
        ("(ground)", "ground", "create"),
        ("(servo 1)", "servo", "inertia"),
        ("(touching)", "touching", "contacts"),
        ("(contacts)", "contacts", "contacts"),
        ("(inertia)", "inertia", "inertia"),
        ("(energy)", "energy", "mass"),
        ("(tags)", "tags", "tags"),
        ("(remove \"B\")", "remove", "remove"),
        ("(flow-source)", "flow-source", ""),
        ("(wind-speed)", "wind-speed", ""),
        ("(shatter)", "shatter", ""),
        ("(pose)", "pose", ""),
        ("(reach [1 0 0])", "reach", ""),
        ("(emitter)", "emitter", ""),
        ("(zone \"Z\" (ball 1))", "zone", "overlaps"),
        ("(ray [0 0 0] [1 0 0])", "ray", "ray"),
        ("(cast (ball 1) [0 0 0] [1 0 0])", "cast", "cast"),
        ("(nearby [0 0 0] 1)", "nearby", "overlaps"),
        ("(medium \"Sea\")", "medium", ""),
        ("(character (ball 1))", "character", "create"),
        ("(walk [1 0 0])", "walk", "walk"),
        ("(jump 1)", "jump", "jump"),
        ("(grounded)", "grounded", "is_grounded"),
        ("(rope :from [0 0 0] :to [1 0 0])", "rope", ""),
    ] {
        let (mut rt, mut world) = hosted();
        rt.run(form, on("A")).unwrap();
        let message = format!("this world does not support `{word}`");
        let report = world.step(&mut rt);
        let [found, place, hint] = parts(&report.errors()[0]);
        assert_eq!([found, place], [&message, form]);
        match method {
            "" => assert_eq!(hint, "the bodies here belong to the host program"),
            _ => {
                assert!(hint.starts_with(&format!("the host must implement `HostWorld::{method}`")), "{hint}")
            }
        }
        assert_eq!(report.errors()[0].target.as_deref(), Some("A"));
    }
}

#[test]
fn the_words_that_move_a_body_name_the_method_that_a_world_lacks() {
    for (word, rest) in [
        ("move-to", "[0 1 0] 1s"),
        ("rotate-to", "(rot [0 0 1] 1) 1s"),
        ("keyframes", "[[1s {:at [0 1 0]}]]"),
        ("keyframes", "[[1s {:opacity 0}]]"),
        ("spring-to", "[0 1 0]"),
        ("turn-to", "(rot [0 0 1] 1)"),
    ] {
        let (mut rt, mut world) = hosted();
        let form = format!("({word} {rest})");
        rt.run(&form, on("A")).unwrap();
        let report = rt.step_with(&mut world);
        let message = format!("this world does not support `{word}`");
        let method = if rest.contains(":opacity") { "appearance" } else { "kind" };
        let hint = format!("the host must implement `HostWorld::{method}` for this body");
        assert_eq!(parts(&report.errors()[0]), [&message, &form, &hint]);
        assert_eq!([world.at(0).force, world.at(0).torque], [[0.0; 3]; 2]);
    }
}

#[test]
fn variables_move_in_a_hosts_world() {
    let (mut rt, mut world) = hosted();
    rt.set_source(
        "rules",
        "(var a 0) (var b 0) (follow b 1 :spring (spring :omega 2 :ratio 1)) (tween a 4 1s)",
    )
    .unwrap();
    (0..60).for_each(|_| assert!(world.step(&mut rt).errors().is_empty()));
    let check = "(expect-near a 2 1e-9) (expect-near b (- 1 (* 2 (exp -1))) 1e-9)";
    rt.eval_with(&mut world, check).unwrap();
}

#[test]
fn however_a_body_goes_what_is_bound_to_it_is_cut() {
    let ways: [fn(&mut MotionRuntime, &mut Masses); 3] = [
        |_, world| world.0[0] = None,
        |rt, _| assert!(rt.remove_body("A") && !rt.remove_body("A")),
        |rt, _| rt.add_body("A", 0).unwrap(),
    ];
    for remove in ways {
        let (mut rt, mut world) = hosted();
        let [first, second] = ["A", "B"]
            .map(|body| rt.run(r#"(defer (println "cut")) (force (* 2 (velocity)))"#, on(body)).unwrap());
        world.step(&mut rt);
        assert_eq!(rt.target_of(first), Some("A"));
        remove(&mut rt, &mut world);
        let report = world.step(&mut rt);
        assert_eq!((report.output(), report.errors().len()), ("cut\n", 0));
        assert!(!rt.is_running(first) && rt.is_running(second));
    }
}

#[test]
fn cleanup_waits_for_the_world() {
    let (mut rt, mut world) = hosted();
    let program = rt.run("(defer (impulse [2 0 0])) (force [0 0 0])", on("A")).unwrap();
    rt.set_source("rules", r#"(def kick [4 0 0]) (seq (defer (impulse "B" kick)) (force "B" [0 0 0]))"#)
        .unwrap();
    world.step(&mut rt);
    rt.stop(program);
    assert!(rt.remove_source("rules") && !rt.is_running(program));
    assert!(world.step(&mut rt).errors().is_empty());
    assert_eq!([0, 1].map(|key| world.at(key).velocity[0]), [1.0, 2.0]);
}

#[test]
fn a_source_that_is_replaced_or_a_program_stopped_before_the_step_never_starts() {
    let (mut rt, mut world) = hosted();
    rt.set_source("rules", "(println 1)").unwrap();
    rt.set_source("rules", "(println 2)").unwrap();
    let program = rt.run("(println 3)", RunOptions::new()).unwrap();
    rt.stop(program);
    assert_eq!(world.step(&mut rt).output(), "2\n");
}

#[test]
fn misuse_is_refused() {
    let (mut rt, mut world) = hosted();
    assert_eq!(refusal(rt.add_body("A", 7))[0], r#"there is already a body named "A""#);
    let mut limits = rt.limits();
    limits.bodies = 2;
    rt.set_limits(limits);
    assert_eq!(refusal(rt.add_body("C", 7))[0], "this passes the limit of 2 bodies and soft-body vertices");
    assert_eq!(parts(&rt.step().errors()[0])[2], "call `step_with`");
    assert_eq!((rt.advance(1.0).errors().len(), rt.time()), (1, 0.0));

    let (mut own, hint) = (MotionRuntime::new(), "make the runtime with `MotionRuntime::for_host_world`");
    assert_eq!(refusal(own.add_body("A", 0))[2], hint);
    assert_eq!(refusal(own.eval_with(&mut world, "1"))[2], hint);
    assert_eq!(parts(&own.step_with(&mut world).errors()[0])[2], hint);
}

#[test]
fn a_steady_step_allocates_nothing() {
    let (mut rt, mut world) = hosted();
    for body in ["A", "B"] {
        rt.run(r#"(force (- (* (- goal (position "A")) 40) (velocity)))"#, on(body).param("goal", [1, 2, 3]))
            .unwrap();
    }
    let mut run = |count| (0..count).for_each(|_| assert!(world.step(&mut rt).errors().is_empty()));
    run(3);
    assert_eq!(allocation_counter::measure(|| run(100)).count_total, 0);
}

#[test]
fn a_steady_step_of_a_handler_allocates_nothing_alone_or_in_a_batch() {
    let handlers = [
        "(var sum [0 0 0]) (each-step (set! sum (+ sum (velocity))) (force (clamp-length (- goal sum) 5)))",
        "(each-step (if (< (sin (* 40 (time))) 0) (force [(pid (- 1 (height)) :p 2 :i 1) 0 0]) (torque goal)))",
        "(each-step (force (local [1 0 0])) (force (rotate (rotation) goal)))",
        "(every 0.02s (impulse (* 0.001 goal)))",
        "(whenever (< (speed) 1e9) (force [(smooth (random) 1s) 0 0]))",
    ];
    for (handler, count) in handlers.iter().flat_map(|handler| [(handler, 2), (handler, 100)]) {
        let (mut rt, mut world) = hosted();
        for _ in 0..count {
            rt.run(handler, on("A").param("goal", [1, 2, 3])).unwrap();
        }
        let mut run = |count| (0..count).for_each(|_| assert!(world.step(&mut rt).errors().is_empty()));
        // Marks and rotations are garbage, whose memory is used again once the collector has found its pace.
        run(30_000 / count);
        assert_eq!(allocation_counter::measure(|| run(100)).count_total, 0, "{count} of {handler}");
    }
}

#[test]
fn actuators_push_a_hosts_bodies_and_go_with_their_source() {
    let (mut rt, mut world) = hosted();
    rt.add_point("tip", "B", [1.0, 0.0, 0.0]).unwrap();
    let rig = r#"(actuator "Jet" :node "A" :kind :force :dir [1 0 0] :magnitude 4N :profile (lasting 0.5s))
                 (actuator "Kick" :node "B" :kind :impulse :point "tip" :dir [0 1 0] :magnitude 2Ns :profile (pulse 0.3s))"#;
    rt.set_source("rig", rig).unwrap();
    (0..120).for_each(|_| assert!(world.step(&mut rt).errors().is_empty()));
    assert_near(world.at(0).velocity[1], 1.0, 1e-9);
    assert_near(world.at(1).velocity[0], -4.0, 1e-9);
    assert_near(rt.actuator_state("Jet").unwrap().work, 1.0, 1e-9);
    rt.remove_source("rig");
    world.step(&mut rt);
    assert_eq!(rt.actuators().count(), 0);
}

#[test]
fn a_blade_finds_no_fluid_in_a_hosts_world() {
    let (mut rt, mut world) = hosted();
    let form = r#"(actuator "Oar" :node "A" :kind :blade :area 1 :normal [1 0 0])"#;
    rt.set_source("rig", form).unwrap();
    let errors: Vec<_> = (0..3).flat_map(|_| world.step(&mut rt).errors().to_vec()).collect();
    assert_eq!(errors.len(), 1);
    let [message, place, hint] = parts(&errors[0]);
    assert!(message.ends_with("this world has no water or air for a blade"), "{message}");
    assert_eq!([place, hint], [form, "the bodies here belong to the host program"]);
}

#[test]
fn actuators_that_a_hosts_world_cannot_serve_fail_at_their_place() {
    for rest in [":kind :motor :speed 1", ":kind :spin :speed 1"] {
        let (mut rt, mut world) = hosted();
        rt.set_source("rig", &format!(r#"(actuator "M" :node "A" {rest})"#)).unwrap();
        let errors: Vec<_> = (0..3).flat_map(|_| world.step(&mut rt).errors().to_vec()).collect();
        assert!(errors.len() == 1 && errors[0].place.is_some(), "{errors:?}");
        assert!(errors[0].to_string().contains("world"), "{}", errors[0]);
    }
}

#[test]
fn listening_for_contacts_that_never_come_is_warned_of_once() {
    let (mut rt, mut world) = hosted();
    let form = "(on :contact [e] (println e))";
    rt.set_source("rules", form).unwrap();
    let warnings: Vec<_> = (0..3).flat_map(|_| world.step(&mut rt).warnings().to_vec()).collect();
    assert_eq!(warnings.len(), 1);
    assert_eq!(parts(&warnings[0])[..2], ["this world does not send `:contact` or `:separate`", form]);
}

/// Counts the questions about its bodies, and tells what it has removed.
#[derive(Default)]
struct Counting {
    questions: std::cell::Cell<usize>,
    removed: Vec<u64>,
}

impl Counting {
    fn asked<T>(&self, answer: T) -> T {
        self.questions.set(self.questions.get() + 1);
        answer
    }
}

impl HostWorld for Counting {
    fn contains(&self, key: u64) -> bool {
        self.asked(key != 7)
    }
    fn position(&self, _: u64) -> [f64; 3] {
        self.asked([0.0; 3])
    }
    fn rotation(&self, _: u64) -> [f64; 4] {
        self.asked([0.0, 0.0, 0.0, 1.0])
    }
    fn velocity(&self, _: u64) -> [f64; 3] {
        self.asked([0.0; 3])
    }
    fn angular_velocity(&self, _: u64) -> [f64; 3] {
        self.asked([0.0; 3])
    }
    fn add_load(&mut self, _: u64, _: [f64; 3], _: [f64; 3]) {}
    fn contacts(&self, _: &mut dyn FnMut(jounce::Touch)) -> Result<(), Unsupported> {
        self.asked(Ok(()))
    }

    fn take_removed(&mut self, each: &mut dyn FnMut(u64)) -> Result<(), Unsupported> {
        self.removed.drain(..).for_each(each);
        Ok(())
    }
}

#[test]
fn a_world_that_tells_of_removals_is_asked_nothing_about_sleepers() {
    let (mut rt, mut world) = (MotionRuntime::for_host_world(), Counting::default());
    let sleepers: Vec<_> = (0..10)
        .map(|key| {
            rt.add_body(&key.to_string(), key).unwrap();
            rt.run("(wait 100s)", on(&key.to_string())).unwrap()
        })
        .collect();
    (0..5).for_each(|_| assert!(rt.step_with(&mut world).errors().is_empty()));
    assert_eq!(world.questions.get(), 0);
    // The key 3 has been given to another body.
    world.removed = vec![3, 7];
    rt.step_with(&mut world);
    assert!(rt.is_running(sleepers[3]) && !rt.is_running(sleepers[7]));
    assert_eq!(world.questions.get(), 2);
}

#[test]
fn why_tells_only_what_was_applied_in_a_hosts_world() {
    let (mut rt, mut world) = hosted();
    rt.run("(force [4 0 0])", on("B")).unwrap();
    world.at(1).force[1] += 6.0;
    world.step(&mut rt);
    let forces = rt.eval_with(&mut world, r#"(vec (map :force (why "B")))"#).unwrap();
    assert_eq!(forces, [[4, 0, 0]].into());
}

#[test]
fn a_program_has_its_target_from_run_until_stop() {
    let (mut rt, mut world) = hosted();
    let program = rt.run("(wait 1s)", on("A")).unwrap();
    assert_eq!(rt.target_of(program), Some("A"));
    world.step(&mut rt);
    rt.stop(program);
    assert_eq!(rt.target_of(program), None);
}

#[test]
fn stopping_a_program_that_a_restore_has_undone_spares_the_next() {
    let (mut rt, mut world) = hosted();
    let snapshot = rt.snapshot();
    let undone = rt.run("(wait 1s)", on("A")).unwrap();
    rt.restore(&snapshot);
    rt.stop(undone);
    rt.run(r#"(println "next")"#, on("A")).unwrap();
    assert_eq!(world.step(&mut rt).output(), "next\n");
}
