//! What scripts cannot see of moving things: looks, and when a run may end.

use super::prelude::*;

fn start(source: &str) -> MotionRuntime {
    let mut runtime = MotionRuntime::new();
    runtime.set_source("scene.jnc", source).expect("it loads");
    runtime
}

fn idle_after(source: &str) -> Option<usize> {
    let mut runtime = start(source);
    (1..=1200).find(|_| {
        assert!(runtime.step().errors.is_empty());
        runtime.is_idle()
    })
}

#[test]
fn what_has_settled_lets_a_run_end() {
    for source in [
        "(var a 0) (follow a 1)",
        "(bind (body (ball 1)) (spring-to [0 1 0]) (turn-to (rot [0 1 0] 1)))",
        "(spring-to (body (ball 1) :type :kinematic) [0 1 0])",
        "(spring-to (body (box [2 0.2 2]) :mass 50) [0 0.1 0]) (body (box [0.4 0.4 0.4]) :at [0 0.3 0])",
        "(move-to (body (ball 1) :type :kinematic) [0 1 0] 1s)",
    ] {
        assert!(idle_after(source).is_some_and(|steps| steps > 60), "{source}");
    }
}

#[test]
fn what_still_moves_keeps_it_alive() {
    for source in [
        "(var a 0) (follow a (sin (time)))",
        "(spring-to (body (ball 1)) [0 1 0] :spring (spring :response 0.5s :ratio 0))",
        "(spring-to (body (ball 1)) [0 1 0] :spring (spring :response 100s :ratio 1))",
        "(spring-to (body (ball 1)) [0 1 0]) (body (ball 1) :at [9 0 0])",
    ] {
        assert_eq!(idle_after(source), None, "{source}");
    }
}

#[test]
fn keyframes_set_a_look_and_keep_it_in_range() {
    let mut runtime = start(
        "(body \"Lamp\" (ball 1) :type :fixed :color :red)
         (keyframes \"Lamp\" [[1s {:scale 3 :color :blue}] [2s {:opacity 0 :ease (fn [u] (* 2 u))}]])",
    );
    let mut look_after = |steps| {
        (0..steps).for_each(|_| assert!(runtime.step().errors.is_empty()));
        let world = &runtime.physics;
        world.settings(world.find("Lamp").expect("it was made")).appearance
    };
    let halfway = look_after(60);
    assert!(halfway.scale.abs_diff_eq(DVec3::splat(2.0), 1e-12) && (halfway.opacity - 0.5).abs() < 1e-12);
    assert!(halfway.color.is_some_and(|color| color.abs_diff_eq(DVec3::new(0.5, 0.0, 0.5), 1e-12)));
    let late = look_after(120);
    assert_eq!((late.scale, late.color, late.opacity), (DVec3::splat(3.0), Some(DVec3::Z), 0.0));
}
