//! Moving, steering and making bodies in a host that has transforms and no physics.

use std::f64::consts::FRAC_PI_2;

use jounce::{Geometry, HostWord, MotionRuntime, Restored, RunOptions};

use super::support::*;
use super::transforms::{Stage, Transforms};

#[test]
fn a_move_goes_evenly_tells_its_velocity_and_ends_exactly_between_steps() {
    let mut stage = Stage::new();
    stage.play(r#"(bind "Door" (move-to [3 0 0] 1.504s) (println (round (* 1000 (time)))))"#, 60);
    assert_near(stage.world.at(0).position[0], 3.0 * 0.5 / 1.504, 1e-9);
    assert_near(stage.eval(r#"(speed "Door")"#).try_into().unwrap(), 3.0 / 1.504, 1e-6);
    assert_eq!(stage.steps(180), "1504\n");
    assert_eq!(stage.world.at(0).position, [3.0, 0.0, 0.0]);
    assert_eq!(stage.eval(r#"(speed "Door")"#), 0.into());
}

#[test]
fn springs_follow_their_closed_form() {
    let mut stage = Stage::new();
    let script = r#"(def s (spring :omega 4 :ratio 1))
        (bind "Door" (during 1s (spring-to [0 2 0] :spring s) (turn-to (rot [0 0 1] 90deg) :spring s)))"#;
    stage.play(script, 60);
    // Critical damping: 1 − (1 + ωt) e^(−ωt), at ωt = 2.
    let share = 1.0 - 3.0 / std::f64::consts::E.powi(2);
    assert_near(stage.world.at(0).position[1], 2.0 * share, 1e-9);
    assert_near(2.0 * libm::asin(stage.world.at(0).rotation[2]), FRAC_PI_2 * share, 1e-9);
}

#[test]
fn a_sequence_of_moves_is_as_in_jounces_own_world_in_every_step() {
    const SCRIPT: &str = r#"
        (body "Flag" (box [1 1 1]) :type :kinematic :at [0 5 0] :rotation (rot [0 0 1] 0.5))
        (bind "Flag" (during 0.3s (turn-to (rot [0 0 1] 2))) (set-body :rotation (rot [0 0 1] 1)))
        (bind "Door"
          (move-to [1 0 0] 0.203s :ease :out-quad)
          (during 0.31s (spring-to [0 1 0]))
          (during 0.2s (spring-to [0 0 2]))
          (race (move-to [9 9 9] 1s) (wait 0.104s))
          (wait 0.05s)
          (rotate-to (rot [0 0 1] 120deg) 0.25s)
          (move-to [1 1 1] 0s)
          (keyframes [[0.1s {:at [0 2 0] :scale 2 :color :red}] [0.3s {:rotation (rot [0 1 0] 1) :color :blue}]])
          (set-body :at [4 4 4]))"#;
    const READ: &str = r#"[(position "Door") (point "Door" [1 2 3]) (velocity "Door") (angular-velocity "Door")
                           [(angle "Flag") 0 0]]"#;
    let (mut own, mut stage) = (loaded(r#"(body "Door" (ball 1) :type :kinematic)"#), Stage::new());
    own.set_source("script", SCRIPT).unwrap();
    stage.rt.set_source("script", SCRIPT).unwrap();
    stage.rt.set_source("reader", r#"(defn unused [] (angle "Flag"))"#).unwrap();
    for step in 0..220 {
        steps(&mut own, 1);
        stage.steps(1);
        let [found, expected] =
            [stage.eval(READ), own.eval(READ).unwrap()].map(|read| <[[f64; 3]; 5]>::try_from(read).unwrap());
        let gap: f64 =
            found.as_flattened().iter().zip(expected.as_flattened()).map(|(a, b)| (a - b).abs()).sum();
        assert!(gap < 1e-9, "in step {step}, {found:?} is not {expected:?}");
        assert_eq!(stage.world.at(0).look, own.body("Door").unwrap().appearance());
    }
    assert_eq!(stage.world.at(0).position, [4.0; 3]);
}

#[test]
fn walks_add_up_for_their_share_of_each_step() {
    let mut stage = Stage::new();
    stage.play(r#"(bind "Door" (par (during 0.504s (walk [2 9 0])) (during 0.25s (walk [1 0 4]))))"#, 120);
    for (found, expected) in stage.world.at(0).position.into_iter().zip([1.258, 0.0, 1.0]) {
        assert_near(found, expected, 1e-8);
    }
}

#[test]
fn an_option_that_the_host_declines_is_an_error_at_its_place_and_leaves_no_body() {
    let takes = |setting| format!("the host's `HostWorld::set` must take `Setting::{setting}` for this body");
    let own_only = || "the bodies here belong to the host program".to_owned();
    for (form, what, place, hint) in [
        (r#"(set-body "Door" :at [1 2 3] :friction 0.5)"#, ":friction", "0.5", takes("Friction")),
        (r#"(set-body "Door" :velocity [0 0 0])"#, ":velocity", "[0 0 0]", takes("Velocity")),
        (r#"(set-body "Door" :drag 2)"#, ":drag", "2", own_only()),
        (r#"(body "B" (ball 2) :type :kinematic :mass 1kg)"#, ":mass", "1kg", takes("Mass")),
        (r#"(body "B" (ball 2) :type :kinematic :layer :ghosts)"#, ":layer", ":ghosts", takes("Layer")),
        (r#"(body "B" (ball 2) :type :kinematic :fragile 5)"#, ":fragile", "5", own_only()),
        ("(character (ball 2))", "character", "(character (ball 2))", takes("Character")),
    ] {
        let mut stage = Stage::new();
        let message = format!("this world does not support `{what}`");
        assert_eq!(refusal(stage.rt.eval_with(&mut stage.world, form)), [message, place.into(), hint]);
        assert_eq!((stage.keys(), stage.world.at(0).position), (vec![0], [0.0; 3]));
        assert_eq!(stage.eval("(count (bodies))"), 1.into());
    }
    let mut stage = Stage::new();
    let mut refused = |form| refusal(stage.rt.eval_with(&mut stage.world, form));
    assert_eq!(refused(r#"(keyframes "Door" [[1s {:opacity 0}]])"#)[2], takes("Opacity"));
    assert_eq!(refused("(body (ball 1 :friction 0) :type :kinematic)")[2], "give it to the body");
    assert_eq!(
        refused(r#"(body "Door" (ball 1) :type :kinematic)"#)[0],
        r#"there is already a body named "Door""#
    );
    assert_eq!(refused(r#"(set-body "Door" :opacity 2)"#)[2], "it goes from 0 to 1");
}

#[test]
fn a_body_that_a_script_makes_has_a_name_tags_and_data() {
    let mut stage = Stage::new();
    let script = r#"(def b (body (ball 1) :type :kinematic :at [1 2 3] :tags [:foe] :data {:hp 7}))
                    (set-body "Door" :tags [:foe :wood])"#;
    stage.play(script, 1);
    assert_eq!(stage.world.at(1).position, [1.0, 2.0, 3.0]);
    let read = stage.eval(r#"[(map name-of (bodies :tag :foe)) (:hp b) (tagged? "Door" :wood)]"#);
    assert_eq!(read.to_string(), r#"[["Door" "body-2"] 7 true]"#);
    assert_eq!(stage.eval("(remove b) [(exists b) (tagged? b :foe)]").to_string(), "[false true]");
    assert_eq!(stage.keys(), [0]);
}

#[test]
fn a_reload_changes_bodies_in_place_and_removes_those_that_are_no_longer_made() {
    let script = |radius, more| {
        format!(
            r#"(body "Lift" (ball {radius}) :type :kinematic :data {{:load 0}})
               (def post (body (box [1 {radius} 1]) :type :kinematic :at [5 0 0])) {more}"#
        )
    };
    let mut stage = Stage::new();
    stage.play(&script(1, r#"(body "Spare" (ball 1) :type :kinematic)"#), 1);
    let lift =
        stage.rt.run("(set-data :load 3) (move-to [0 4 0] 1s)", RunOptions::new().target("Lift")).unwrap();
    stage.steps(60);
    // The first of these never starts.
    stage.rt.set_source("script", &script(3, "")).unwrap();
    stage.play(&script(2, ""), 30);
    assert_eq!(stage.keys(), [0, 1, 2]);
    assert_eq!(stage.world.at(1).shapes, [Geometry::Ball { radius: 2.0 }]);
    assert_eq!(stage.world.at(2).shapes, [Geometry::Box { size: [1.0, 2.0, 1.0] }]);
    assert_near(stage.world.at(1).position[1], 3.0, 1e-9);
    assert!(stage.rt.is_running(lift));
    assert_eq!(stage.eval(r#"(:load (data "Lift"))"#), 3.into());

    // To remove a source and load it again starts afresh.
    stage.rt.remove_source("script");
    stage.play(&script(2, ""), 1);
    assert_eq!((stage.keys(), stage.world.at(4).position), (vec![0, 4, 5], [0.0; 3]));
    stage.rt.remove_source("script");
    stage.steps(1);
    assert_eq!(stage.keys(), [0]);
}

#[test]
fn a_body_outlasts_a_reload_with_an_option_that_is_declined() {
    let script = |options| format!(r#"(body "Lift" (ball 1) :type :kinematic {options})"#);
    let mut stage = Stage::new();
    stage.play(&script(""), 1);
    stage.rt.set_source("script", &script(":color :red :opacity 0.5")).unwrap();
    assert_eq!(parts(&stage.rt.step_with(&mut stage.world).errors()[0])[1], "0.5");
    assert_eq!(stage.world.at(1).look.color, None);
    stage.play(&script(":scale 2"), 1);
    assert_eq!((stage.keys(), stage.world.at(1).look.scale), (vec![0, 1], [2.0; 3]));
    assert_eq!(stage.eval(r#"(count (tags "Lift"))"#), 0.into());
    stage.play("", 1);
    assert_eq!(stage.keys(), [0]);
}

#[test]
fn a_saved_scene_goes_on_with_its_moves_and_its_bodies() {
    let mut stage = Stage::new();
    stage.play(r#"(body "Lift" (ball 1) :type :kinematic :tags [:lift]) (move-to "Lift" [0 4 0] 1s)"#, 60);
    let mut later = Stage { rt: MotionRuntime::for_host_world(), world: stage.world.clone() };
    assert_eq!(later.rt.restore_saved(&stage.rt.save()).unwrap(), Restored::Directly);
    later.steps(30);
    assert_near(later.world.at(1).position[1], 3.0, 1e-9);
    assert_eq!(later.eval(r#"(tagged? "Lift" :lift)"#), true.into());
}

#[test]
fn a_scene_that_is_restarted_takes_over_its_named_bodies_and_doubles_none() {
    let mut stage = Stage::new();
    stage
        .play(r#"(body "Lift" (ball 1) :type :kinematic :tags [:lift]) (body (ball 1) :type :kinematic)"#, 1);
    stage.world.at(1).position[1] = 2.0;
    let mut later = Stage { rt: MotionRuntime::for_host_world(), world: stage.world.clone() };
    assert_eq!(later.rt.restore_saved(&of_another_release(stage.rt.save())).unwrap(), Restored::Restarted);
    later.steps(1);
    assert_eq!(later.keys(), [0, 1, 3]);
    assert_eq!(later.eval(r#"[(height "Lift") (tagged? "Lift" :lift)]"#).to_string(), "[2 true]");
}

#[test]
fn a_word_reads_and_changes_the_world_and_may_remove_the_body_that_calls_it() {
    let mut stage = Stage::new();
    let shift = |world: &mut Transforms, x: f64| world.at(0).position[0] += x;
    stage.rt.register_stateful(HostWord::new("shift"), shift).unwrap();
    stage.rt.register_stateful(HostWord::new("despawn"), |world: &mut Transforms| world.all.clear()).unwrap();
    assert_eq!(stage.eval(r#"(shift 2) (x (position "Door"))"#), 2.into());
    let script = r#"(bind "Door" (defer (println "cut"))
                      (spring-to [0 1 0]) (force (* 2 (velocity))) (wait 0.1s) (despawn) (println (exists "Door")) (wait 1s))"#;
    assert_eq!(stage.play(script, 13), "false\ncut\n");
    assert_eq!(stage.steps(2), "");
}

#[test]
fn bodies_that_scripts_make_and_move_and_the_host_removes_leak_nothing() {
    let mut stage = Stage::new();
    let script = "(bind (body (ball 1) :type :kinematic :tags [:a] :data {:n 1}) (move-to [0 1 0] 1s))";
    assert_no_leak(|_| {
        stage.rt.run(script, RunOptions::new()).unwrap();
        stage.steps(2);
        stage.world.all.pop_last();
    });
}
