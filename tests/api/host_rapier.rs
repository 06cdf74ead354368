//! Scripts in the example host's Rapier world.

use jounce::MotionRuntime;
use rapier3d::prelude::{ColliderBuilder, RevoluteJointBuilder, RigidBodyBuilder, RigidBodyHandle, Vector};

use super::support::*;
use crate::enemies_example::Game;
use crate::enemies_example::world::{World, key};

pub type Host = Hosted<World>;

impl SteppedWorld for World {
    fn step(&mut self, dt: f64) {
        World::step(self, dt);
    }
}

impl Host {
    pub fn new(gravity: f32) -> Self {
        let mut world = World::default();
        world.physics.gravity = Vector::NEG_Y * gravity;
        Self { rt: MotionRuntime::for_host_world(), world }
    }

    pub fn add(&mut self, name: &str, body: RigidBodyBuilder, shape: ColliderBuilder) -> RigidBodyHandle {
        let (body, _) = self.world.physics.insert(body.can_sleep(false), shape);
        self.rt.add_body(name, key(body)).unwrap();
        body
    }

    /// A ball of 1 kg and half a metre, whose moment of inertia is 0.1 kg·m².
    pub fn ball(&mut self, name: &str, at: [f32; 3]) -> RigidBodyHandle {
        self.add(
            name,
            RigidBodyBuilder::dynamic().translation(at.into()),
            ColliderBuilder::ball(0.5).mass(1.0),
        )
    }

    fn floor(&mut self) {
        let slab = RigidBodyBuilder::fixed().translation(Vector::NEG_Y);
        self.add("Floor", slab, ColliderBuilder::cuboid(20.0, 1.0, 20.0));
    }

    /// Hinges a body at its centre, to another or to the world.
    fn hinge(&mut self, body: RigidBodyHandle, axis: Vector, carrier: Option<RigidBodyHandle>) {
        let physics = &mut self.world.physics;
        let carrier = carrier.unwrap_or_else(|| physics.insert_body(RigidBodyBuilder::fixed()));
        let at = physics.bodies[body].translation() - physics.bodies[carrier].translation();
        physics.insert_impulse_joint(
            carrier,
            body,
            RevoluteJointBuilder::new(axis).local_anchor1(at).contacts_enabled(false),
        );
    }

    #[track_caller]
    pub fn number(&mut self, script: &str) -> f64 {
        self.eval(script).try_into().unwrap()
    }
}

#[test]
fn one_script_moves_bodies_alike_in_both_worlds_and_the_hosts_force_survives() {
    const SCRIPT: &str = r#"
        (zone "Gate" (box [1 4 4]) :at [3 0 0])
        (actuator "Fan" :node "Ball" :kind :force :dir (world [0 0 1]) :magnitude 0.3N :profile (lasting 1s))
        (bind "Ball"
          (wait-for :contact {:other "Floor"})
          (println "landed" (round (* 120 (time))))
          (until (in-zone "Gate") (force [2N 0 0]))
          (println "entered" (round (* 120 (time))))
          (during 0.5s (each-step (force [(* -0.2 (:distance (ray (position) [1 0 0]))) 0 0]))))
        (bind "Wheel"
          (wait-for :enter {:zone "Gate"})
          (during 0.5s (motor 3rad/s :max-torque 1Nm)))"#;
    const PLACES: &str = r#"[(position "Ball") (point "Ball" [0.5 0 0]) (point "Wheel" [0.5 0 0])]"#;
    // The host's wind is a script's here.
    let mut own = loaded(
        r#"(body "Floor" (box [40 2 40]) :type :fixed :at [0 -1 0])
           (body "Wall" (box [2 8 40]) :type :fixed :at [12 0 0])
           (body "Ball" (ball 0.5) :at [0 0.62 0] :friction 0)
           (body "Wheel" (ball 0.5) :at [0 5 0])
           (hinge "Wheel")
           (force "Ball" [0.25N 0 0])"#,
    );
    own.set_source("script", SCRIPT).unwrap();

    let mut host = Host::new(9.81);
    // Rapier's substeps are of first order and its contacts soft, so it needs finer settings to agree.
    host.world.physics.integration_parameters.num_solver_iterations = 16;
    host.world.physics.integration_parameters.static_contact_softness.natural_frequency = 2000.0;
    host.floor();
    host.add(
        "Wall",
        RigidBodyBuilder::fixed().translation(Vector::X * 12.0),
        ColliderBuilder::cuboid(1.0, 4.0, 20.0),
    );
    let (ball, wheel) = (host.ball("Ball", [0.0, 0.62, 0.0]), host.ball("Wheel", [0.0, 5.0, 0.0]));
    host.hinge(wheel, Vector::Z, None);
    // The two solvers treat rolling differently, so the ball slides.
    host.world.physics.colliders.iter_mut().for_each(|(_, collider)| collider.set_friction(0.0));
    host.world.physics.bodies[ball].add_force(Vector::X * 0.25, true);
    host.rt.set_source("script", SCRIPT).unwrap();

    let mut said = String::new();
    for _ in 0..12 {
        let output = host.steps(30);
        assert_eq!(output, steps(&mut own, 30));
        said += &output;
        let [found, expected] = [host.eval(PLACES), own.eval(PLACES).unwrap()]
            .map(|places| <[[f64; 3]; 3]>::try_from(places).unwrap());
        for (found, expected) in found.into_iter().zip(expected) {
            let gap = (0..3).map(|axis| (found[axis] - expected[axis]).abs()).sum::<f64>();

            assert!(gap < 1e-3, "{found:?} is not {expected:?} at {} s", own.time());
        }
    }
    assert_eq!(said.lines().count(), 2);
    assert_near(host.number(r#"(angular-speed "Wheel")"#), 3.0, 1e-3);
    assert_eq!(host.world.physics.bodies[ball].user_force(), Vector::X * 0.25);
}

#[test]
fn five_hundred_enemies_leave_nothing_behind() {
    let mut game = Game::new().unwrap();
    // Tasks, bodies or zones that were left over would soon pass these.
    let mut limits = game.runtime.limits();
    (limits.tasks, limits.bodies) = (150, 150);
    game.runtime.set_limits(limits);
    game.wave(500).unwrap();
    assert_eq!((game.shot, game.breaches, game.programs.len()), (167, 333, 0));
    assert_eq!(game.world.physics.bodies.len(), 1);
    let left = game.runtime.eval_with(&mut game.world, r#"[(map name-of (bodies)) (zone-bodies "Gate")]"#);
    assert_eq!(left.unwrap().to_string(), r#"[["Floor"] []]"#);
}

#[test]
fn enemies_that_come_and_go_leak_no_memory() {
    let mut host = Host::new(9.81);
    host.play(r#"(zone "Room" (ball 9)) (on :contact [e] e) (on :exit [e] e)"#, 1);
    assert_no_leak(|time| {
        // Each enemy gets a new world, so that only what the runtime keeps is counted.
        host.world = World::default();
        host.floor();
        let name = format!("Enemy {time}");
        let enemy = host.ball(&name, [0.0, 0.5, 0.0]);
        let script = "(zone (ball 1) :on self) (motor 1) (until (> (angle) 9))";
        host.rt.run(script, jounce::RunOptions::new().target(&name).param("self", name)).unwrap();
        host.steps(2);
        host.world.despawn(enemy);
        host.steps(1);
    });
}

#[test]
fn sensors_know_the_past_without_having_been_read() {
    let mut host = Host::new(0.0);
    host.ball("A", [0.0; 3]);
    let script = r#"(bind "A"
        (during 2s (force [3N 0 0]) (torque 0.5Nm))
        (expect-near (angle) 10 0.03)
        (expect-near (x (acceleration)) 3 1e-3)
        (expect-near (energy) 23 0.01)
        (expect-near (work) 23 0.05)
        (expect-near (power) 23 0.1)
        (expect-near (z (inertia)) 0.1 1e-6)
        (println (resting)))"#;
    assert_eq!(host.play(script, 241), "false\n");
}

#[test]
fn a_servo_with_gains_sags_under_the_hosts_load_and_tells_its_effort() {
    let mut host = Host::new(0.0);
    let body = host.ball("A", [0.0; 3]);
    host.world.physics.bodies[body].add_torque(Vector::NEG_Z, true);
    host.play(r#"(servo "A" 1 :stiffness 10 :damping 2)"#, 360);
    assert_near(host.number(r#"(angle "A")"#), 0.9, 1e-3);
    assert_near(host.number(r#"(effort "A")"#), 1.0, 1e-3);
}

#[test]
fn a_motor_that_the_host_leaves_to_jounce_holds_against_a_load_and_keeps_its_limit() {
    let mut host = Host::new(0.0);
    for (name, x) in [("Held", 0.0), ("Weak", 2.0), ("Soft", 4.0), ("Aimed", 6.0)] {
        let body = host.ball(name, [x, 0.0, 0.0]);
        host.world.physics.bodies[body].add_torque(Vector::NEG_Z, true);
    }
    host.play(
        r#"(motor "Held" 5) (motor "Weak" 50 :max-torque 1.5Nm) (motor "Soft" 5 :gain 2)
           (servo "Aimed" 450deg :max-speed 20)"#,
        120,
    );
    assert_near(host.number(r#"(angular-speed "Held")"#), 5.0, 1e-3);
    assert_near(host.number(r#"(angular-speed "Weak")"#), 0.5 / 0.1, 1e-3);
    assert_near(host.number(r#"(angular-speed "Soft")"#), 5.0 - 1.0 / 2.0, 1e-3);
    assert_near(host.number(r#"(angle "Aimed")"#), 450f64.to_radians(), 1e-3);
}

#[test]
fn a_hinge_is_driven_and_read_relative_to_its_carrier() {
    for (action, speed) in [("(motor 4)", 4.0), ("(torque 0.1Nm)", 2.0)] {
        let mut host = Host::new(0.0);
        let (base, wheel) = (host.ball("Base", [0.0; 3]), host.ball("Wheel", [0.0, 2.0, 0.0]));
        host.hinge(wheel, Vector::Y, Some(base));
        host.play(&format!(r#"(defn turned [] (angle "Wheel")) (bind "Wheel" {action})"#), 120);
        assert_near(host.number(r#"(angular-speed "Wheel")"#), speed, 1e-2);
        assert_near(host.number(r#"(y (angular-velocity "Base"))"#), -speed / 2.0, 1e-2);
        assert_near(host.number("(turned)"), if speed == 4.0 { 4.0 } else { 1.0 }, 2e-2);
    }
}

#[test]
fn a_spin_keeps_its_angle_for_what_follows_it() {
    let mut host = Host::new(0.0);
    let mill = host.ball("Mill", [0.0; 3]);
    host.hinge(mill, Vector::X, None);
    host.ball("Piston", [0.0, 3.0, 0.0]);
    let script = r#"
        (actuator "Wind" :node "Mill" :kind :spin :speed 60rpm)
        (actuator "Cam" :node "Piston" :kind :impulse :dir [0 1 0] :magnitude 1Ns :over {:angle "Mill"} :profile (pulse 1))
        (over-angle "Mill" (from 90deg 180deg) (println "pass"))"#;
    assert_eq!(host.play(script, 330), "pass\n".repeat(3));
    assert_near(
        host.number(r#"(angle "Mill")"#),
        host.rt.actuator_state("Wind").unwrap().angle.unwrap(),
        1e-3,
    );
    assert_near(host.number(r#"(rpm "Mill")"#), 60.0, 0.1);
    assert_near(host.number(r#"(speed "Piston")"#), 3.0, 1e-4);
}

#[test]
fn a_contact_begins_and_ends_once_and_one_already_there_is_no_news() {
    let mut host = Host::new(9.81);
    host.floor();
    host.ball("Old", [3.0, 0.5, 0.0]);
    host.steps(5);
    assert_eq!(host.eval(r#"(touching "Old" :with "Floor")"#), true.into());
    let below = r#"(map (fn [c] [(name-of (:other c)) (round (y (:normal c)))]) (contacts "Old"))"#;
    assert_eq!(host.eval(&format!(r#"(= {below} [["Floor" 1]])"#)), true.into());
    host.ball("New", [0.0, 0.7, 0.0]);
    let script = r#"
        (on :contact [e] (println "contact" (name-of (:body e)) (round (y (:normal e))) (round (:impulse e))))
        (on :separate [e] (println "separate" (name-of (:body e)) (touching "New")))
        (seq (wait 0.5s) (remove "Old") (impulse "New" [0 5 0]))"#;
    // It lands at √(2 g h) = 2 m/s.
    assert_eq!(host.play(script, 90), "contact New 1 2\nseparate New false\n");
}

#[test]
fn every_enter_has_its_exit_and_a_zone_goes_with_its_carrier() {
    let mut host = Host::new(0.0);
    let (guard, thief) = (host.ball("Guard", [0.0; 3]), host.ball("Thief", [4.0, 2.0, 0.0]));
    host.ball("Cat", [4.0, -2.0, 0.0]);
    let script = r#"
        (zone "Sight" (box [1 6 1]) :on "Guard")
        (on :enter [e] (println "enter" (name-of (:body e))))
        (on :exit [e] (println "exit" (name-of (:body e))))
        (impulse "Guard" [4 0 0])"#;
    assert_eq!(host.play(script, 120), "enter Thief\nenter Cat\n");
    host.world.despawn(thief);
    assert_eq!(host.steps(1), "exit Thief\n");
    host.world.despawn(guard);
    assert_eq!(host.steps(1), "exit Cat\n");
    assert_eq!(host.eval(r#"(exists "Sight")"#), false.into());
}

#[test]
fn queries_are_sifted_and_see_what_scripts_do_not_know() {
    let mut host = Host::new(0.0);
    host.ball("Far", [6.0, 0.0, 0.0]);
    host.ball("Near", [3.0, 0.0, 0.0]);
    host.world.physics.insert_collider(ColliderBuilder::ball(1.0).translation(Vector::X * 10.0), None);
    host.steps(1);
    for (query, distance) in [
        ("(ray [0 0 0] [1 0 0])", 2.5),
        (r#"(ray [0 0 0] [1 0 0] :ignore "Near")"#, 5.5),
        ("(ray [8 0 0] [1 0 0])", 1.0),
        ("(cast (box [2 2 2]) [0 0 0] [1 0 0])", 1.5),
    ] {
        assert_near(host.number(&format!("(:distance {query})")), distance, 1e-3);
    }
    let others = "[(:body (ray [8 0 0] [1 0 0])) (ray [0 0 0] [1 0 0] :hits :ghost) (map name-of (nearby [0 0 0] 20))]";
    assert_eq!(host.eval(others).to_string(), r#"[nil nil ["Near" "Far"]]"#);
}

#[test]
fn a_question_may_come_before_the_worlds_step_or_after_it() {
    for (is_early, is_late) in [(true, false), (false, true), (true, true)] {
        let mut host = Host::new(0.0);
        host.ball("Aimed", [0.0; 3]);
        host.ball("Kicked", [0.0, 5.0, 0.0]);
        host.rt
            .set_source("rules", r#"(servo "Aimed" 450deg :max-speed 20) (force "Kicked" [3 0 0])"#)
            .unwrap();
        for _ in 0..120 {
            host.rt.step_with(&mut host.world);
            for _ in 0..2 * usize::from(is_early) {
                host.eval(r#"(impulse "Kicked" [0.01 0 0])"#);
            }
            host.world.step(host.rt.dt());
            if is_late {
                assert_near(host.number(r#"(x (acceleration "Kicked"))"#), 3.0, 1e-3);
            }
        }
        assert_near(host.number(r#"(angle "Aimed")"#), 450f64.to_radians(), 1e-3);
        assert_near(host.number(r#"(y (point "Aimed" [1 0 0]))"#), 1.0, 1e-3);
    }
}
