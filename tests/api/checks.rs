use jounce::{MotionRuntime, Take};

use super::support::*;

fn warnings(rt: &mut MotionRuntime, name: &str, script: &str) -> Vec<String> {
    rt.set_source(name, script).unwrap();
    rt.take_report().warnings().iter().map(|warning| warning.message.clone()).collect()
}

#[test]
fn a_call_is_followed_into_an_earlier_source_whose_own_mistakes_are_not_repeated() {
    let mut rt = MotionRuntime::new();
    let library = "(defn pause [t] (servo 90) (wait t)) (defn turn [] 90deg) (var tilted (turn))";
    assert_eq!(warnings(&mut rt, "library", library).len(), 1);
    assert_eq!(warnings(&mut rt, "right", "(defn f [] (pause 1s))"), [""; 0]);
    let found = warnings(&mut rt, "wrong", "(defn g [] (pause tilted))");
    assert_eq!(found, ["`wait` takes a time, but this is an angle"]);
}

#[test]
fn a_hosts_own_events_and_tags_get_no_warning() {
    let mut rt = MotionRuntime::new();
    assert_eq!(warnings(&mut rt, "game", "(on :collision {:with :wall} (print 1))"), [""; 0]);
    let script = r#"(on :contact {:other "tag:enemy"} (ray [0 0 0] [1 0 0] :hits [:walls]))"#;
    assert_eq!(warnings(&mut MotionRuntime::for_host_world(), "game", script), [""; 0]);
}

#[test]
fn a_name_that_another_source_makes_gets_no_warning() {
    let script = r#"(ground) (on :contact {:other "Ground"} (print 1))"#;
    assert_eq!(warnings(&mut MotionRuntime::new(), "game", script).len(), 1);
    let mut rt = loaded(r#"(body "Ground" (box [1 1 1]))"#);
    assert_eq!(warnings(&mut rt, "game", script), [""; 0]);
}

#[test]
fn a_take_opens_though_its_script_is_warned_of() {
    let mut rt = loaded("(var done false) (defn pause [t] (wait t)) (seq (pause 1deg) (set! done true))");
    steps(&mut rt, 10);
    let take = Take::from_json("take", &rt.take().unwrap().to_json()).unwrap();
    let mut later = MotionRuntime::new();
    later.load_take(&take).unwrap();
    later.seek(take.length()).unwrap();
    assert_eq!(shown(&mut later, "done"), "true");
}

/// Without summaries, each of these functions would double the work.
#[test]
fn calls_that_branch_and_recurse_are_checked_in_bounded_time() {
    let function = |n: usize| format!("(defn f{n} [a] (f{0} (* a 1m)) (f{0} [a a]) (f0 (/ a 1s)))", n + 1);
    let script = (0..300).map(function).collect::<String>() + "(defn f300 [a] a) (defn g [] (f0 1kg))";
    assert_eq!(warnings(&mut MotionRuntime::new(), "deep", &script), [""; 0]);
}
