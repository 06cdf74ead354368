//! A host's words that have effects, and their results in the journal.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use jounce::{HostWord, MotionRuntime, Quantity, Restored, RunOptions, Take, Value};

use super::support::*;

/// With the word `ticket`, which gives 1, 2, 3 and so on, and a way to ask how often it has been called.
fn with_tickets() -> (MotionRuntime, impl Fn() -> u32) {
    let (mut rt, count) = (MotionRuntime::new(), Arc::new(AtomicU32::new(0)));
    let shared = count.clone();
    rt.register_impure(HostWord::new("ticket"), move || shared.fetch_add(1, Ordering::Relaxed) + 1).unwrap();
    (rt, move || count.load(Ordering::Relaxed))
}

#[derive(Default)]
struct Purse(f64);

/// With the word `spend`, which gives what is left in a purse.
fn with_purse() -> MotionRuntime {
    let mut rt = MotionRuntime::new();
    let spend = |purse: &mut Purse, price: f64| {
        assert!(price >= 0.0, "a negative price");
        let left = Some(purse.0 - price).filter(|left| *left >= 0.0).ok_or("it is too dear")?;
        purse.0 = left;
        Ok::<_, &str>(left)
    };
    rt.register_stateful(HostWord::new("spend"), spend).unwrap();
    rt
}

const SHOPPING: &str = r#"(var notes [(spend 1)])
(defn buy [price] (set! notes (conj notes (try (spend price) (catch e (:message e))))))
(seq (wait 0.1s) (buy 2) (buy 99) (wait 0.1s) (buy "a") (buy -1) (buy 3))"#;

const NOTES: &str = r#"[9 7 "`spend` failed: it is too dear" "in `spend`, a number is needed, but this is a string" "`spend` panicked: a negative price" 4]"#;

fn shopped() -> MotionRuntime {
    let (mut rt, mut purse) = (with_purse(), Purse(10.0));
    rt.lend(&mut purse, |rt| {
        rt.set_source("shop", SHOPPING).unwrap();
        steps(rt, 30);
    });
    assert_eq!(purse.0, 4.0);
    rt
}

#[test]
fn state_is_lent_to_every_entry_point_and_to_nothing_after() {
    let (mut rt, mut purse) = (with_purse(), Purse(100.0));
    let mut copy = rt.lend(&mut purse, |rt| {
        rt.set_source("a", "(spend 1) (defer (spend 2)) (after 0.1s (spend 4))").unwrap();
        rt.advance(0.2);
        rt.eval("(spend 8)").unwrap();
        rt.call("spend", &[16.into()]).unwrap();
        rt.run("(spend 32)", RunOptions::new()).unwrap();
        rt.remove_source("a");
        rt.clone()
    });
    assert_eq!(purse.0, 100.0 - 63.0);
    for rt in [&mut rt, &mut copy] {
        let [message, place, hint] = refusal(rt.eval("(spend 1)"));
        assert!(
            message.starts_with("`spend` needs the host's `")
                && message.ends_with("Purse`, which is not lent")
        );
        assert!(place == "(spend 1)" && hint.contains("`MotionRuntime::lend`"));
    }
}

#[test]
fn loans_nest_and_come_back_after_a_panic() {
    let (mut rt, mut purse, mut said) = (with_purse(), Purse(5.0), Vec::<Value>::new());
    rt.register_stateful(HostWord::new("say"), |said: &mut Vec<Value>, all: &[Value]| {
        said.extend_from_slice(all)
    })
    .unwrap();
    let work = |rt: &mut MotionRuntime| {
        rt.lend(&mut said, |rt| rt.eval("(say (spend 1) :a) (say)").unwrap());
        panic!("the host's own fault");
    };
    assert!(catch_unwind(AssertUnwindSafe(|| rt.lend(&mut purse, work))).is_err());
    assert_eq!((purse.0, said), (4.0, vec![4.into(), Value::keyword("a")]));
}

#[test]
fn a_function_of_a_slice_takes_any_number_of_arguments_or_those_declared() {
    let mut rt = MotionRuntime::new();
    rt.register_impure(HostWord::new("all"), |all: &[Value]| all.to_vec()).unwrap();
    rt.register("pure-all", |all: &[Value]| all.to_vec());
    rt.register_impure(HostWord::new("one").param("v", Quantity::Speed), |all: &[Value]| all.to_vec())
        .unwrap();
    let read =
        shown(&mut rt, "[(all) (all 1 2 3 4 5 6 7 :a) (apply pure-all (range 3)) (map all [1]) (one 2m/s)]");
    assert_eq!(read, "[[] [1 2 3 4 5 6 7 :a] [0 1 2] [[1]] [2]]");
    assert!(rt.eval("(one 2kg)").is_err() && rt.eval("(one 1 2)").is_err());
}

#[test]
fn results_and_errors_are_repeated_without_the_state_by_seeks_takes_and_saved_bytes() {
    let mut rt = shopped();
    assert_eq!(shown(&mut rt, "notes"), NOTES);
    let (hash, bytes) = (rt.state_hash(), rt.save());
    let take = Take::from_json("take", &rt.take().unwrap().to_json()).unwrap();
    rt.seek(0.05).unwrap();
    assert_eq!(shown(&mut rt, "notes"), "[9]");
    steps(&mut rt, 24);

    let [mut replayed, mut restored, mut rebuilt] = [(); 3].map(|()| with_purse());
    replayed.load_take(&take).unwrap();
    replayed.seek(take.length()).unwrap();
    assert_eq!(restored.restore_saved(&bytes).unwrap(), Restored::Directly);
    assert_eq!(rebuilt.restore_saved(&of_another_release(bytes)).unwrap(), Restored::Replayed);
    for mut rt in [rt, replayed, restored, rebuilt] {
        assert_eq!((shown(&mut rt, "notes"), rt.state_hash()), (NOTES.into(), hash));
    }
}

#[test]
fn the_sample_take_with_results_still_opens() {
    let take = Take::from_json("sample", include_str!("../data/take-1-results.json")).unwrap();
    let mut rt = with_purse();
    rt.load_take(&take).unwrap();
    rt.seek(take.length()).unwrap();
    assert_eq!(shown(&mut rt, "notes"), NOTES);
}

#[test]
fn an_edited_take_that_calls_a_word_more_often_fails_at_the_call() {
    let text = shopped().take().unwrap().to_json().replace("[(spend 1)]", "[(spend 1) (spend 0)]");
    let mut rt = with_purse();
    rt.load_take(&Take::from_json("take", &text).unwrap()).unwrap();
    let report = rt.take_report();
    assert_eq!(parts(&report.errors()[0])[..2], ["the recorded run did not call `spend` here", "(spend 0)"]);
}

#[test]
fn many_tasks_that_share_code_call_it_once_each_in_order() {
    let forms = [
        "(force [(ticket) 0 0])",
        "(force [(first (map (fn [_] (ticket)) [0])) 0 0])",
        "(force [(pull) 0 0])",
        "(each-step (force [(ticket) 0 0]))",
        "(until (< (ticket) 0) (force [1 0 0]))",
    ];
    for form in forms {
        let (mut rt, calls) = with_tickets();
        rt.set_source("scene", &format!("{PUCK} (defn pull [] (ticket))")).unwrap();
        (0..100).for_each(|_| _ = rt.run(form, RunOptions::new().target("Puck")).unwrap());
        steps(&mut rt, 1);
        let before = calls();
        steps(&mut rt, 10);
        assert_eq!(calls() - before, 1000, "{form}");
        let (hash, all) = (rt.state_hash(), calls());
        rt.seek(0.0).unwrap();
        steps(&mut rt, 11);
        assert_eq!((rt.state_hash(), calls()), (hash, all), "{form}");
    }
}

#[test]
fn no_check_macro_imagined_run_or_reload_calls_it_besides() {
    let (mut rt, calls) = with_tickets();
    rt.set_source("a", "(defn later [] (+ (ticket) 1)) (def first-one (ticket))").unwrap();
    assert_eq!(refusal(rt.eval("(defmacro m [] (ticket)) (m)"))[0], "a macro cannot use `ticket`");
    assert!(rt.eval("(defmacro m [] first-one) (m)").is_err());
    assert_eq!(
        refusal(rt.eval("(imagine (ticket))"))[0],
        "`ticket` asks the host, which `imagine` cannot do"
    );
    assert!(rt.set_source("a", "(ticket) (misspelt)").is_err());
    assert_eq!(calls(), 1);
    rt.set_source("a", "(def first-one (ticket)) (def second-one (ticket)) (every 1s (ticket))").unwrap();
    let before = calls();
    assert_eq!(shown(&mut rt, "[first-one second-one]"), "[1 2]");
    rt.take_report();
    rt.eval("(imagine (wait 2s))").unwrap();
    assert!(rt.take_report().warnings()[0].message.starts_with("this `imagine` may be wrong"));
    assert_eq!(calls(), before);
}

#[test]
fn calls_that_leave_no_edit_do_not_disturb_the_results_of_those_that_do() {
    let (mut rt, calls) = with_tickets();
    rt.keep_history(64 << 20);
    rt.set_source("a", "(var all []) (each-step (set! all (conj all (ticket))))").unwrap();
    rt.add_record("seen", "(ticket)").unwrap();
    steps(&mut rt, 200);
    rt.eval("(ticket)").unwrap();
    assert!(rt.set_source("b", "(ticket) (throw :no)").is_err());
    rt.eval("(set! all (conj all (ticket)))").unwrap();
    steps(&mut rt, 10);
    // A query leaves the future standing, and an edit forks the run.
    rt.seek(1.6).unwrap();
    rt.eval("(ticket)").unwrap();
    assert!(rt.eval("(set! all [(ticket)]) (throw :no)").is_err());
    let before = calls();
    steps(&mut rt, 12);
    assert_eq!(calls(), before);
    rt.emit("fork", Value::Nil).unwrap();
    steps(&mut rt, 5);
    assert_eq!(calls(), before + 10);

    let (all, take) =
        (shown(&mut rt, "all"), Take::from_json("take", &rt.take().unwrap().to_json()).unwrap());
    rt.seek(0.0).unwrap();
    steps(&mut rt, 209);
    assert_eq!(shown(&mut rt, "all"), all);
    rt.load_take(&take).unwrap();
    steps(&mut rt, 209);
    assert_eq!((shown(&mut rt, "all"), calls()), (all, before + 10));
}

#[test]
fn a_result_that_no_script_could_take_is_an_error_and_the_take_still_opens() {
    let deep = (0..600).fold(Value::Nil, |inner, _| Value::Vector(vec![inner]));
    for value in [deep, Value::Rotation([f64::NAN; 4]), Value::Opaque("a file".into())] {
        let mut rt = MotionRuntime::new();
        rt.register_impure(HostWord::new("odd"), move || value.clone()).unwrap();
        rt.run("(odd)", RunOptions::new()).unwrap();
        let error = rt.take_report().errors()[0].to_string();
        rt.load_take(&Take::from_json("take", &rt.take().unwrap().to_json()).unwrap()).unwrap();
        assert_eq!(rt.take_report().errors()[0].to_string(), error);
    }
}

#[test]
fn without_a_journal_nothing_is_kept_and_a_restart_calls_it_again() {
    let (rt, calls) = with_tickets();
    let mut rt = without_journal(rt);
    rt.set_source("a", "(def at-load (ticket)) (each-step (ticket))").unwrap();
    assert_no_leak(|_| drop(rt.step()));
    let before = calls();
    assert_eq!(rt.restore_saved(&of_another_release(rt.save())).unwrap(), Restored::Restarted);
    assert_eq!(rt.eval("at-load").unwrap(), (before + 1).into());
}
