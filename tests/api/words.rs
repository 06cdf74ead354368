use jounce::{HostWord, MotionRuntime, Quantity, RunOptions, Value};

use super::support::*;

#[test]
fn a_word_takes_up_to_six_typed_arguments_and_is_a_value() {
    let mut rt = MotionRuntime::new();
    rt.register("answer", || 42);
    rt.register("twice", |x: f64| 2.0 * x);
    rt.register("six", |a: u8, b: bool, c: String, d: [f32; 3], e: Option<f64>, f: Value| {
        format!("{a} {b} {c} {d:?} {e:?} {f}")
    });
    assert_eq!(shown(&mut rt, "(map twice [(answer) 1])"), "[84 2]");
    assert_eq!(
        shown(&mut rt, r#"(six 1 true "c" [1 2 3] nil {:k 1})"#),
        r#""1 true c [1.0, 2.0, 3.0] None {:k 1}""#
    );
    assert!(rt.eval("(twice 1 2)").is_err());
}

#[test]
fn a_wrong_type_a_failure_and_a_panic_are_errors_in_the_script() {
    let mut rt = MotionRuntime::new();
    rt.register("slot", |name: String, index: usize| match index {
        0 => Ok(name),
        1 => Err("it is empty"),
        _ => panic!("no slot {index}"),
    });
    let wrong = ["in `slot`, a string is needed, but this is 5", "(inc 4)", "it is written `(slot a b)`"];
    assert_eq!(refusal(rt.eval("(slot (inc 4) 0)")), wrong);
    assert_eq!(refusal(rt.eval("(slot :a 1)")), ["`slot` failed: it is empty", "(slot :a 1)", ""]);
    let panic = ["`slot` panicked: no slot 2", "(slot :a 2)", "this is a fault in the host program"];
    assert_eq!(refusal(rt.eval("(slot :a 2)")), panic);
    assert_eq!(shown(&mut rt, "(try (slot :a 1) (catch e (slot :b 0)))"), r#""b""#);
}

#[test]
fn a_declared_word_is_documented_and_its_units_are_checked() {
    let mut rt = MotionRuntime::new();
    let word = HostWord::new("lift").param("airspeed", Quantity::Speed).gives(Quantity::Force);
    rt.register_word(word.doc("The wing's lift.").example("(lift 3m/s)"), |speed: f64| speed * speed)
        .unwrap();
    assert_eq!(rt.doc("lift").unwrap(), "(lift airspeed)\n\nThe wing's lift.\n\n(lift 3m/s)");
    assert_eq!((rt.doc("lfit"), rt.doc("force").is_some()), (None, true));
    assert_eq!(shown(&mut rt, "(+ 1N (lift 3m/s))"), "10");
    assert_eq!(refusal(rt.eval("(lift 3kg)"))[..2], ["`lift` takes a speed, but this is a mass", "3kg"]);
    assert_eq!(refusal(rt.eval("(wait (lift 3))"))[0], "`wait` takes a time, but this is a force");
}

#[test]
fn a_bad_name_or_declaration_is_refused() {
    let mut rt = MotionRuntime::new();
    for name in ["", "a b", "1st", ":key", "nil", "(x)", "x;"] {
        let message = format!("{name:?} cannot be a name in a script");
        assert_eq!(refusal(rt.register_word(HostWord::new(name), || 1))[0], message);
    }
    rt.register("1st", || 1);
    assert_eq!(rt.take_report().errors()[0].message, "\"1st\" cannot be a name in a script");
    let word = HostWord::new("f").param("x", Quantity::Any);
    assert_eq!(refusal(rt.register_word(word, || 1))[0], "`(f x)` does not suit its function, which takes 0");
}

fn with_shadowing_words() -> MotionRuntime {
    let mut rt = MotionRuntime::new();
    for name in ["if", "force", "map", "when", "count", "hash-set", "pattern-item", "record"] {
        rt.register_word(HostWord::new(name).doc("The host's."), move || name).unwrap();
    }
    rt
}

#[test]
fn a_word_shadows_a_built_in_for_scripts_and_for_nothing_else() {
    let mut rt = with_shadowing_words();
    assert_eq!(shown(&mut rt, "[(if) (force) (map) (when)]"), r#"["if" "force" "map" "when"]"#);
    assert_eq!(shown(&mut rt, "(for [[a] [[1] [2]] :when (odd? a)] #{a})"), "[#{1}]");
    assert_eq!(shown(&mut rt, "(defmacro counted [] `(count)) (counted)"), r#""count""#);
    assert_eq!(rt.doc("map").unwrap(), "(map)\n\nThe host's.");
    rt.add_record("one", "1").unwrap();
    assert_eq!(shown(&mut rt, "(defn force [] :own) (force)"), ":own");
}

#[test]
fn a_save_needs_the_word_that_shadowed_a_built_in() {
    let mut saved = with_shadowing_words();
    saved.set_source("scene", "(defn both [] [(count) (force)])").unwrap();
    let mut rt = with_shadowing_words();
    rt.restore_saved(&saved.save()).unwrap();
    assert_eq!(shown(&mut rt, "(both)"), r#"["count" "force"]"#);
    assert!(refusal(MotionRuntime::new().restore_saved(&saved.save()))[0].contains("the host's word `if`"));
}

#[test]
fn a_word_registered_again_serves_later_runs_and_no_other_runtime() {
    let mut rt = MotionRuntime::new();
    for level in [1, 2] {
        rt.register("level", move || level);
        rt.run("(println (level))", RunOptions::new()).unwrap();
    }
    assert_eq!(steps(&mut rt, 1), "1\n2\n");
    assert!(MotionRuntime::new().eval("(level)").is_err());
}
