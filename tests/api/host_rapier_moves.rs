//! Moving, steering and making bodies in the example host's Rapier world.

use std::f64::consts::{E, FRAC_PI_2};

use jounce::HostWord;
use rapier3d::prelude::{ColliderBuilder, RevoluteJointBuilder, RigidBodyBuilder, Vector};

use super::host_rapier::Host;
use super::support::*;
use crate::enemies_example::world::World;

/// The share of its way that a critically damped spring has gone at ωt = 2, which is 1 − (1 + ωt) e^(−ωt).
const SPRUNG: f64 = 1.0 - 3.0 / (E * E);

#[test]
fn a_lift_of_either_kinematic_kind_goes_exactly_carries_its_load_and_stops() {
    for lift in [RigidBodyBuilder::kinematic_position_based(), RigidBodyBuilder::kinematic_velocity_based()] {
        let mut host = Host::new(9.81);
        host.add("Lift", lift, ColliderBuilder::cuboid(2.0, 0.1, 2.0));
        host.ball("Load", [0.0, 0.6, 0.0]);
        host.play(r#"(move-to "Lift" [0 1 0] 2.004s :ease :in-out-sine)"#, 120);
        let share = (1.0 - libm::cos(std::f64::consts::PI / 2.004)) / 2.0;
        assert_near(host.number(r#"(height "Lift")"#), share, 1e-6);
        assert_near(host.number(r#"(height "Load")"#), share + 0.6, 5e-3);
        host.steps(180);
        assert_eq!(host.eval(r#"[(position "Lift") (velocity "Lift")]"#), [[0, 1, 0], [0, 0, 0]].into());
    }
}

#[test]
fn a_kinematic_body_turns_about_its_origin_and_a_move_that_is_cut_stops_where_it_was() {
    let mut host = Host::new(0.0);
    let script = r#"(bind (body "Gate" (box [2 1 0.1] :at [1 0 0]) :type :kinematic)
                      (rotate-to (rot [0 0 1] 90deg) 0.5s)
                      (race (move-to [4 0 0] 1s) (wait 0.254s)))"#;
    host.play(script, 240);
    let tip: [f64; 3] = host.eval(r#"(point "Gate" [2 0 0])"#).try_into().unwrap();
    assert_near(tip[0], 4.0 * 0.254, 1e-5);
    assert_near(tip[1], 2.0, 1e-5);
}

#[test]
fn a_dynamic_body_follows_a_springs_curve_whatever_its_mass_weight_and_damping() {
    for options in [":mass 0.1kg", ":mass 500kg :damping 3hz :angular-damping 3hz :gravity-scale 2"] {
        let mut host = Host::new(9.81);
        let script = format!(
            r#"(def s (spring :omega 4 :ratio 1))
               (bind (body "Box" (box [1 2 3]) {options})
                 (during 5s (spring-to [0 2 0] :spring s) (turn-to (rot [0 0 1] 90deg) :spring s)))
               (defn turned [] (angle "Box"))"#
        );
        host.play(&script, 60);
        // A force that is held through each step runs half a step ahead of the curve, which here is 9 mm.
        assert_near(host.number(r#"(height "Box")"#), 2.0 * SPRUNG, 0.012);
        assert_near(host.number("(turned)"), FRAC_PI_2 * SPRUNG, 0.01);
        host.steps(500);
        assert_near(host.number(r#"(height "Box")"#), 2.0, 1e-3);
    }
}

#[test]
fn a_dynamic_body_arrives_on_time_and_at_rest_and_then_falls() {
    let mut host = Host::new(9.81);
    host.ball("Ball", [0.0; 3]);
    let script = r#"(var arrival nil)
                    (bind "Ball" (keyframes [[1s {:at [3 1 0] :rotation (rot [0 0 1] 1)}]])
                      (set! arrival [(time) (distance (position) [3 1 0]) (speed) (length (angular-velocity))]))"#;
    host.play(script, 180);
    let [time, gap, speed, spin]: [f64; 4] = host.eval("arrival").try_into().unwrap();
    assert!(time == 1.0 && gap < 1e-3 && speed < 1e-5 && spin < 1e-5, "{time} {gap} {speed} {spin}");
    assert_near(host.number(r#"(y (velocity "Ball"))"#), -9.81 * 0.5, 1e-3);
}

#[test]
fn a_limit_on_the_force_holds() {
    let mut host = Host::new(0.0);
    host.ball("Ball", [0.0; 3]);
    host.play(r#"(spring-to "Ball" [100 0 0] :max-force 2N)"#, 120);
    assert_near(host.number(r#"(speed "Ball")"#), 2.0, 1e-4);
}

#[test]
fn a_hatch_swings_about_its_pin_on_the_springs_curve_against_its_weight() {
    let mut host = Host::new(9.81);
    let slab = ColliderBuilder::cuboid(1.0, 0.05, 0.5).mass(20.0);
    let hatch = host.add("Hatch", RigidBodyBuilder::dynamic().translation(Vector::X), slab);
    let frame = host.world.physics.insert_body(RigidBodyBuilder::fixed());
    let hinge = RevoluteJointBuilder::new(Vector::Z).local_anchor2(Vector::NEG_X);
    host.world.physics.insert_impulse_joint(frame, hatch, hinge);
    let script = r#"(turn-to "Hatch" (rot [0 0 1] 1) :spring (spring :omega 4 :ratio 1)) (defn open [] (angle "Hatch"))"#;
    host.play(script, 60);
    assert_near(host.number("(open)"), SPRUNG, 0.01);
    host.steps(400);
    assert_near(host.number("(open)"), 1.0, 0.005);
}

#[test]
fn a_fixed_body_is_refused_as_in_jounces_own_world() {
    let mut host = Host::new(0.0);
    host.play(r#"(body "Wall" (box [1 1 1]) :type :fixed)"#, 1);
    let mut refused = |form| refusal(host.rt.eval_with(&mut host.world, form))[0].clone();
    assert_eq!(refused(r#"(move-to "Wall" [1 0 0] 1s)"#), r#""Wall" is fixed, so `move-to` cannot move it"#);
    assert_eq!(refused(r#"(set-body "Wall" :velocity [1 0 0])"#), "a fixed body cannot move");
}

#[test]
fn a_body_that_a_script_makes_has_the_defaults_and_its_options() {
    let mut host = Host::new(9.81);
    let script = r#"(ground)
        (body "Shot" (ball 0.2) :at [0 50 0] :velocity [3 4 0] :gravity-scale 0.5)
        (body "Crate" (box [1 1 1]) :at [5 0.5 0] :density 200 :friction 0.25 :velocity [2 0 0] :lock [:rx :ry :rz])
        (body "Gem" (hull [[0 0 0] [1 0 0] [0 1 0] [0 0 1]]) :at [-5 0 0] :density 6)"#;
    host.play(script, 120);
    for (body, mass) in [("Shot", 1.0), ("Crate", 200.0), ("Gem", 1.0)] {
        assert_near(host.number(&format!("(mass {body:?})")), mass, 1e-4);
    }
    assert_near(host.number(r#"(y (velocity "Shot"))"#), 4.0 - 9.81 / 2.0, 1e-4);
    // It slides v² / 2μg.
    assert_near(host.number(r#"(x (position "Crate"))"#), 5.0 + 4.0 / (2.0 * 0.25 * 9.81), 0.02);
    let read = host
        .number(r#"(set-body "Shot" :mass 4kg :velocity [0 0 0]) (impulse "Shot" [8 0 0]) (speed "Shot")"#);
    assert_near(read, 2.0, 1e-5);
}

#[test]
fn a_reload_keeps_a_bodys_motion_and_its_mass_through_a_change_of_shape() {
    let mut host = Host::new(9.81);
    let script = |radius| format!(r#"(body "Ball" (ball {radius}) :mass 3kg)"#);
    host.play(&script(1), 60);
    host.play(&script(2), 60);
    assert_near(host.number(r#"(speed "Ball")"#), 9.81, 1e-3);
    // 2/5 m r²
    assert_near(host.number(r#"(x (inertia "Ball"))"#), 0.4 * 3.0 * 4.0, 1e-4);
    host.play("", 1);
    assert_eq!(host.world.physics.bodies.len(), 0);
}

#[test]
fn a_character_walks_stops_at_a_wall_and_jumps_to_its_height() {
    let mut host = Host::new(9.81);
    let script = r#"(body (box [40 1 40]) :type :fixed :at [0 -0.5 0]) (body (box [1 4 9]) :type :fixed :at [4.5 2 0])
        (var top 0)
        (bind (character "Hero" (capsule 0.3 1.8) :at [0 0.905 0])
          (during 3s (walk [2 0 0]))
          (println (grounded))
          (jump 3m/s)
          (during 1s (each-step (set! top (max top (height))))))"#;
    host.play(script, 120);
    assert_near(host.number(r#"(x (position "Hero"))"#), 2.0, 0.02);
    assert_eq!(host.steps(400), "true\n");
    assert_near(host.number(r#"(x (position "Hero"))"#), 3.7, 0.01);
    assert_near(host.number("top"), 0.905 + 9.0 / (2.0 * 9.81), 0.01);
    host.ball("Ball", [9.0; 3]);
    let hint = &refusal(host.rt.eval_with(&mut host.world, r#"(jump "Ball" 1)"#))[2];
    assert_eq!(hint, "the host must implement `HostWorld::jump` for this body");
}

#[test]
fn a_word_changes_the_physics_that_is_lent_for_the_step() {
    let mut host = Host::new(0.0);
    let tilt = |world: &mut World, pull: f32| world.physics.gravity.x = pull;
    host.rt.register_stateful(HostWord::new("tilt"), tilt).unwrap();
    host.ball("Ball", [0.0; 3]);
    host.play("(after 0.5s (tilt 4))", 120);
    assert_near(host.number(r#"(speed "Ball")"#), 2.0, 1e-4);
}
