use std::sync::{Arc, Mutex};

use jounce::{ActuatorKind, ForceTarget, KindForce, KindStep, MotionRuntime, Pose, Value};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::support::*;

const JET: &str = r#"(actuator "Jet" :node "Puck" :kind :force :dir [1 0 0] :magnitude 4N)"#;
const WHEEL: &str = r#"(hinge (body "Wheel" (ball 0.5) :mass 10kg))"#;

/// A raft of 2 kg at (0, 3, 0), a quarter turn about z, which keeps the loads that it is given.
#[derive(Default)]
struct Raft {
    velocity: [f64; 3],
    forces: Vec<([f64; 3], [f64; 3])>,
    torques: Vec<[f64; 3]>,
}

impl ForceTarget for Raft {
    fn pose(&self) -> Pose {
        Pose { position: [0.0, 3.0, 0.0], rotation: [0.0, 0.0, 0.5f64.sqrt(), 0.5f64.sqrt()] }
    }

    fn velocity(&self) -> [f64; 3] {
        self.velocity
    }

    fn angular_velocity(&self) -> [f64; 3] {
        [0.0; 3]
    }

    fn apply_force(&mut self, force: [f64; 3], at: [f64; 3]) {
        self.forces.push((force, at));
    }

    fn apply_torque(&mut self, torque: [f64; 3]) {
        self.torques.push(torque);
    }

    fn apply_impulse(&mut self, impulse: [f64; 3], _: [f64; 3]) {
        self.velocity = [0, 1, 2].map(|axis| self.velocity[axis] + impulse[axis] / 2.0);
    }
}

#[track_caller]
fn assert_close(found: [f64; 3], expected: [f64; 3]) {
    (0..3).for_each(|axis| assert_near(found[axis], expected[axis], 1e-5));
}

fn with_raft(script: &str) -> MotionRuntime {
    let mut rt = MotionRuntime::new();
    rt.add_target("Raft", Raft::default());
    rt.add_point("bow", "Raft", [2.0, 0.0, 0.0]).unwrap();
    rt.set_source("rig", script).unwrap();
    rt
}

fn any_profile() -> impl Strategy<Value = String> {
    let shape = prop::sample::select(vec!["square", "sine", "half-sine", "triangle", "saw"]);
    let inner = prop_oneof![
        (0.002..0.5, shape, 0.05..1.0)
            .prop_map(|(period, shape, duty)| format!("(periodic {period} :shape :{shape} :duty {duty})")),
        (0.01..1.0).prop_map(|time| format!("(ramp {time})")),
        (0.01..0.3, any::<bool>()).prop_map(|(x, looping)| format!(
            "(curve [[0 1] [{x} -2] [0.31 0.5]] :interp :smooth :loop {looping})"
        )),
    ];
    let pulse = (0.002..0.5).prop_map(|period| format!("(pulse {period})"));
    (prop_oneof![3 => inner, 1 => pulse], 0.0..0.2, 0.05..1.2)
        .prop_map(|(inner, after, length)| format!("(delayed {after} (lasting {length} {inner}))"))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_total_impulse_is_the_same_at_every_rate(
        profile in any_profile(),
        is_impulse: bool,
        offset in -0.2..0.2,
        waits in prop::array::uniform4(0.0..0.2f64),
    ) {
        let kind = if is_impulse || profile.contains("pulse") { "impulse" } else { "force" };
        let [made, commanded, off, on] = waits;
        let script = format!(
            r#"(seq (wait {made})
                 (actuator "A" :node "Raft" :kind :{kind} :dir (world [1 0 0]) :magnitude 3 :profile {profile}
                           :instances [{{:offset 0}} {{:offset {offset}}}])
                 (wait {commanded}) (command "A" 0.4) (wait {off}) (actuator-off "A") (wait {on}) (actuator-on "A"))"#
        );
        let totals = [30, 60, 120, 1000].map(|rate| {
            let mut rt = with_raft(&format!("(scene :rate {rate}hz) {script}"));
            steps(&mut rt, rate);
            let raft = rt.target::<Raft>("Raft").unwrap();
            2.0 * raft.velocity[0] + raft.forces.iter().map(|(force, _)| force[0] / rate as f64).sum::<f64>()
        });
        prop_assert!(totals.iter().all(|total| (total - totals[0]).abs() < 1e-9), "{totals:?}");
    }
}

#[test]
fn a_host_commands_switches_fires_and_removes() {
    let mut rt = loaded(&format!("{PUCK} {JET}"));
    assert!(rt.has_actuator("Jet") && rt.actuators().eq(["Jet"]));
    rt.command("Jet", 0.5).unwrap();
    steps(&mut rt, 120);
    let state = rt.actuator_state("Jet").unwrap();
    assert_eq!((state.on, state.time, state.force, state.speed), (true, 1.0, [2.0, 0.0, 0.0], None));
    assert_near(state.work, 2.0, 0.01);
    rt.actuator_off("Jet").unwrap();
    steps(&mut rt, 60);
    rt.actuator_on("Jet").unwrap();
    rt.fire("Jet").unwrap();
    steps(&mut rt, 60);
    assert_eq!(rt.actuator_state("Jet").unwrap().time, 0.5);
    assert_eq!(refusal(rt.fire("Jat")), ["there is no actuator named \"Jat\"", "", "did you mean \"Jet\"?"]);
    assert_eq!(refusal(rt.command("Jet", f64::NAN))[0], "\"Jet\" cannot be given the command NaN");
    assert!(rt.remove_actuator("Jet") && !rt.remove_actuator("Jet") && rt.actuator_state("Jet").is_none());
    steps(&mut rt, 60);
    assert_close(rt.body("Puck").unwrap().velocity(), [3.0, 0.0, 0.0]);
}

#[test]
fn actuators_and_sensors_go_with_their_source() {
    let mut rt = loaded(PUCK);
    rt.set_source("rig", &format!(r#"{JET} (add-sensor "s" (speed "Puck"))"#)).unwrap();
    rt.remove_source("rig");
    rt.remove_source("scene");
    assert!(!rt.has_actuator("Jet"));
    steps(&mut rt, 2);
}

#[test]
fn a_clone_goes_on_to_the_same_hash_and_a_command_changes_it() {
    let spin = r#"(actuator "Mill" :node "Wheel" :kind :spin :speed 3rad/s :ramp-up 1s)"#;
    let mut rt = loaded(&format!("{PUCK} {JET} {WHEEL} {spin}"));
    steps(&mut rt, 30);
    let mut twin = rt.clone();
    steps(&mut rt, 30);
    steps(&mut twin, 30);
    assert_eq!(rt.state_hash(), twin.state_hash());
    twin.command("Jet", 0.5).unwrap();
    assert_ne!(rt.state_hash(), twin.state_hash());
}

#[test]
fn only_an_actuator_that_will_act_keeps_a_run_going() {
    let is_idle_after = |rest: &str, later: &str| {
        let mut rt = loaded(&format!(r#"{WHEEL} (actuator "A" :node "Wheel" {rest}) {later}"#));
        steps(&mut rt, 360);
        rt.is_idle()
    };
    let (push, stop) = (":dir [0 1 0] :magnitude 1", r#"(after 0.5s (actuator-off "A"))"#);
    assert!(!is_idle_after(&format!(":kind :force {push} :profile (delayed 10s)"), ""));
    assert!(!is_idle_after(&format!(":kind :impulse {push} :profile (pulse 10s)"), ""));
    assert!(is_idle_after(&format!(":kind :impulse {push} :profile (pulse 0.1s :count 2)"), ""));
    assert!(is_idle_after(&format!(":kind :impulse {push}"), ""));
    assert!(is_idle_after(&format!(":kind :force {push} :profile (lasting 0.1s)"), ""));
    assert!(is_idle_after(&format!(":kind :force {push}"), stop));
    assert!(is_idle_after(&format!(":kind :force {push}"), r#"(command "A" 0)"#));
    assert!(is_idle_after(
        &format!(":kind :force {push} :over {{:angle \"Wheel\"}} :profile (delayed 0.5)"),
        ""
    ));
    assert!(is_idle_after(":kind :blade :area 1 :normal [1 0 0]", "(air)"));
    assert!(is_idle_after(":kind :spin :speed 1 :mode :switchable :ramp-down 1s", stop));
    assert!(is_idle_after(":kind :spin :speed 1 :mode [:switchable :jammable] :max-torque 9", stop));
    assert!(is_idle_after(
        ":kind :spin :speed 1 :mode [:switchable :jammable] :max-torque 9",
        r#"(after 0.5s (command "A" 0))"#
    ));
    assert!(!is_idle_after(":kind :spin :speed 1 :mode :switchable :ramp-down 10s", stop));
}

#[test]
fn steady_actuators_allocate_nothing_in_a_step() {
    let mut rt = with_raft(
        r#"(actuator "A" :node "Raft" :kind :impulse :dir [1 0 0] :magnitude 1 :profile (ramp 1))
           (actuator "B" :node "Raft" :kind :impulse :dir [1 0 0] :magnitude 1 :over {:phase "A"} :profile (ramp 1))"#,
    );
    steps(&mut rt, 10);
    assert_eq!(allocation_counter::measure(|| drop(rt.step())).count_total, {
        let mut empty = MotionRuntime::new();
        steps(&mut empty, 10);
        allocation_counter::measure(|| drop(empty.step())).count_total
    });
}

#[test]
fn a_target_takes_forces_torques_and_impulses_in_its_frame() {
    let mut rt = with_raft(
        r#"(actuator "Oar" :node "Raft" :kind :force :point "bow" :dir [1 0 0] :magnitude 5N)
           (actuator "Twist" :node "Raft" :kind :torque :axis [0 1 0] :magnitude 2Nm)
           (actuator "Kick" :node "Raft" :kind :impulse :dir [1 0 0] :magnitude 6Ns)"#,
    );
    rt.fire("Kick").unwrap();
    steps(&mut rt, 3);
    assert_near(rt.actuator_state("Kick").unwrap().work, 9.0, 1e-9);
    assert_near(rt.actuator_state("Oar").unwrap().power, 15.0, 1e-9);
    let raft = rt.target::<Raft>("Raft").unwrap();
    assert_close(raft.forces[0].0, [0.0, 5.0, 0.0]);
    assert_close(raft.forces[0].1, [0.0, 5.0, 0.0]);
    assert_close(raft.torques[0], [-2.0, 0.0, 0.0]);
    assert_close(raft.velocity, [0.0, 3.0, 0.0]);
    drop(raft);

    assert!(rt.remove_target("Raft") && rt.target::<Raft>("Raft").is_none());
    steps(&mut rt, 1);
    assert_eq!(rt.actuator_state("Oar").unwrap().error.unwrap(), "there is no body named \"Raft\"");
    rt.add_target("Raft", Raft::default());
    steps(&mut rt, 1);
    assert_eq!(rt.target::<Raft>("Raft").unwrap().forces.len(), 1);
}

#[test]
fn a_motor_whose_body_becomes_a_target_says_so_once() {
    let mut rt = with_raft(
        r#"(body "Raft" (ball 1)) (actuator "M" :node "Raft" :kind :motor :speed 1) (remove "Raft")"#,
    );
    let report = rt.step();
    let [message, _, hint] = parts(&report.errors()[0]);
    assert_eq!(
        [message, hint],
        ["the actuator \"M\" cannot act: a host's target has no shaft to turn", "use a `:torque`"]
    );
    steps(&mut rt, 2);
}

/// Pulls towards the body named in `:towards`, at a point a metre above its own, by the time and the value.
struct Tow;

impl ActuatorKind for Tow {
    fn validate(&self, definition: &Value) -> Vec<(String, String)> {
        definition.get("towards").map_or(vec![("towards".into(), "is needed".into())], |_| Vec::new())
    }

    fn force(&self, step: &KindStep) -> Option<KindForce> {
        assert_eq!((step.name(), step.dt(), step.dir()), ("Line", 1.0 / 120.0, None));
        assert_close(step.axis()?, [0.0, 1.0, 0.0]);
        let goal = step.find(&String::try_from(step.field("towards")?).ok()?)?.pose.position;
        let ([x, y, z], from) = (step.point(), step.node().pose.position);
        let force = [0, 1, 2].map(|axis| (goal[axis] - from[axis]) * step.value() * step.time());
        Some(KindForce::new(force).at([x, y + 1.0, z]))
    }
}

#[test]
fn a_hosts_kind_reads_the_world_and_validates() {
    let mut rt = with_raft(PUCK);
    rt.register_actuator_kind("tow", Tow).unwrap();
    assert_eq!(refusal(rt.register_actuator_kind("spin", Tow))[0], "`:spin` is a built-in kind of actuator");
    let error = rt.set_source("a", r#"(actuator "Line" :node "Raft" :kind :tow)"#).unwrap_err();
    assert!(error.to_string().contains("is needed"), "{error}");
    rt.set_source("a", r#"(load-actuators [{:name "Line" :node "Raft" :kind :tow :towards "Puck" :axis [1 0 0] :command 2}])"#).unwrap();
    steps(&mut rt, 61);
    let (force, at) = *rt.target::<Raft>("Raft").unwrap().forces.last().unwrap();
    assert_close(force, [0.0, -3.0, 0.0]);
    assert_close(at, [0.0, 4.0, 0.0]);
}

#[test]
fn a_sink_hears_of_each_change_of_speed() {
    let (mut rt, heard) = (MotionRuntime::new(), Arc::new(Mutex::new(Vec::new())));
    let ear = heard.clone();
    rt.add_spin_sink("Fan", move |speed, ramp| ear.lock().unwrap().push((speed, ramp)));
    let script = r#"(actuator "Spin" :node "Fan" :kind :spin :mode :switchable :speed 8 :ramp-up 1s :ramp-down 2s)
                    (after 1s (command "Spin" 0.5))"#;
    rt.set_source("rig", script).unwrap();
    steps(&mut rt, 240);
    assert_near(rt.actuator_state("Spin").unwrap().angle.unwrap(), 4.0 + 6.0, 1e-12);
    rt.remove_actuator("Spin");
    steps(&mut rt, 2);
    assert_eq!(*heard.lock().unwrap(), [(8.0, 1.0), (4.0, 1.0), (0.0, 1.0)]);
}

#[test]
fn a_host_adds_sensors_and_points() {
    let mut rt = loaded(PUCK);
    rt.add_sensor("wind", || 0.25);
    rt.add_point("nose", "Puck", [1.0, 0.0, 0.0]).unwrap();
    assert_eq!(refusal(rt.add_point("p", "Pick", [0.0; 3]))[0], "there is no body or target named \"Pick\"");
    assert_eq!(
        refusal(rt.add_point("nose", "Puck", [f64::NAN; 3]))[0],
        "the point \"nose\" cannot be at [NaN, NaN, NaN]"
    );
    assert_eq!(shown(&mut rt, r#"(point "nose")"#), "[1 0 0]");
    let sail = r#"(actuator "Sail" :node "Puck" :kind :force :point "nose" :dir [1 0 0] :magnitude 4N
                    :over {:sensor "wind"} :profile (ramp 1))"#;
    rt.set_source("rig", sail).unwrap();
    steps(&mut rt, 120);
    assert_close(rt.body("Puck").unwrap().velocity(), [1.0, 0.0, 0.0]);
}
