use jounce::MotionRuntime;

use super::support::*;

const GLIDER: &str = r#"
(scene :gravity [0 0 0])
(body "Glider" (ball 1) :velocity [3 0 0] :angular-velocity [0 0 2] :tags ["toy"])
(body (ball 1) :at [0 9 0])"#;

fn steps_taken(rt: &MotionRuntime) -> f64 {
    (rt.time() / rt.dt()).round()
}

#[test]
fn bodies_are_read_as_plain_arrays() {
    let mut rt = loaded(GLIDER);
    steps(&mut rt, 60);
    let glider = rt.body("Glider").unwrap();
    assert_eq!(
        (glider.velocity(), glider.has_tag("toy"), glider.has_tag("tool")),
        ([3.0, 0.0, 0.0], true, false)
    );
    assert_near(glider.angular_velocity()[2], 2.0, 1e-4);
    assert_near(glider.pose().position[0], 1.5, 1e-4);
    assert_near(mint::Quaternion::from(glider.pose().rotation).s, libm::cos(0.5), 1e-4);
    assert_eq!(glider.interpolated_pose(), glider.pose());
    assert_eq!((rt.bodies().len(), rt.bodies().next().unwrap().name()), (2, "Glider"));
    assert!(rt.body("Kite").is_none());
}

#[test]
fn a_drawn_pose_is_one_step_behind_the_host_whatever_the_frames() {
    let (mut rt, mut time) = (loaded(GLIDER), 0.0);
    for frame in [0.011, 0.001, 0.002, 0.05, 0.0, 1.0 / 60.0, 1.0 / 144.0, 0.0301] {
        rt.advance(frame);
        time += frame;
        let (pose, shown) = (rt.body("Glider").unwrap().interpolated_pose(), time - rt.dt());
        assert_near(pose.position[0], 3.0 * shown, 1e-5);
        assert_near(pose.rotation[2], libm::sin(shown), 1e-5);
    }
    rt.step();
    assert_eq!(rt.body("Glider").unwrap().interpolated_pose(), rt.body("Glider").unwrap().pose());
}

#[test]
fn frames_take_the_same_steps_as_step_does() {
    let (mut framed, mut stepped) = (loaded(GLIDER), loaded(GLIDER));
    (0..144).for_each(|_| drop(framed.advance(1.0 / 144.0)));
    steps(&mut stepped, 120);
    assert_eq!(framed.state_hash(), stepped.state_hash());
}

#[test]
fn catching_up_is_capped_and_nonsense_counts_as_no_time() {
    let mut rt = MotionRuntime::new();
    for (frame, total) in [(f64::NAN, 0.0), (-1.0, 0.0), (f64::NEG_INFINITY, 0.0), (1e300, 30.0), (0.0, 30.0)]
    {
        rt.advance(frame);
        assert_eq!(steps_taken(&rt), total);
    }
    rt.set_longest_frame(1.0).unwrap();
    rt.advance(f64::INFINITY);
    assert_eq!(steps_taken(&rt), 150.0);
    for seconds in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert_eq!(refusal(rt.set_longest_frame(seconds))[2], "give a finite time above zero");
    }
}

#[test]
fn one_report_covers_a_frame_which_halt_ends() {
    let mut rt = loaded("(seq (wait 10ms) (println 1) (wait 40ms) (println 2) (halt))");
    let report = rt.advance(0.2);
    assert_eq!((report.output(), report.has_halted(), rt.time()), ("1\n2\n", true, 0.05));
}
