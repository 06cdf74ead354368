use std::io::ErrorKind;

use jounce::{MotionRuntime, RunOptions, Value};

use super::support::*;

fn with_files(files: &'static [(&str, &str)]) -> MotionRuntime {
    let mut rt = MotionRuntime::new();
    rt.set_loader(|path| match files.iter().find(|(name, _)| *name == path) {
        Some((_, text)) => Ok(text.as_bytes().to_vec()),
        None => Err(ErrorKind::NotFound.into()),
    });
    rt
}

#[test]
fn a_used_file_is_found_beside_its_user_and_loaded_once() {
    let mut rt = with_files(&[
        ("game/lib/units.jnc", r#"(println "loading") (def foot 0.3048)"#),
        ("game/lib/sizes.jnc", r#"(use "units.jnc") (def yard (* 3 foot))"#),
    ]);
    rt.set_source("game/main.jnc", r#"(use "lib/sizes.jnc" :as sizes) (use "./lib/units.jnc")"#).unwrap();
    rt.set_source("game/more.jnc", r#"(use "lib/units.jnc")"#).unwrap();
    assert_eq!(shown(&mut rt, "(round (/ sizes/yard foot))"), "3");
    assert!(rt.eval("yard").is_err());
    assert_eq!(rt.take_report().output(), "loading\n");
    let sources: Vec<&str> = rt.sources().collect();
    assert_eq!(sources, ["game/lib/units.jnc", "game/lib/sizes.jnc", "game/main.jnc", "game/more.jnc"]);
}

#[test]
fn a_cycle_a_missing_file_and_a_missing_loader_are_errors() {
    let mut rt = with_files(&[("a.jnc", r#"(use "b.jnc")"#), ("b.jnc", r#"(use "a.jnc")"#)]);
    let cycle = refusal(rt.set_source("main", r#"(use "a.jnc")"#));
    assert_eq!(cycle[0], "these files use each other: a.jnc → b.jnc → a.jnc");
    let missing = r#"(use "c.jnc")"#;
    assert_eq!(refusal(rt.set_source("main", missing))[0], "cannot read `c.jnc`: there is no such file");
    assert_eq!(rt.sources().count(), 0);
    let hint = "the host can supply them with `set_loader`";
    assert_eq!(refusal(MotionRuntime::new().set_source("main", missing))[2], hint);
}

#[test]
fn a_source_is_replaced_whole_and_others_are_left_alone() {
    let mut rt =
        loaded(r#"(def old 1) (body "Old" (ball 1)) (defer (println "bye")) (after 1s (println "old"))"#);
    rt.set_source("other", r#"(body "Other" (ball 1) :at [9 0 0]) (after 1s (println "other"))"#).unwrap();
    rt.set_source("scene", r#"(body "New" (ball 1))"#).unwrap();
    assert_eq!(steps(&mut rt, 130), "bye\nother\n");
    assert_eq!(rt.bodies().map(|body| body.name()).collect::<Vec<_>>(), ["Other", "New"]);
    assert!(rt.eval("old").is_err());

    assert!(rt.remove_source("scene") && !rt.remove_source("scene"));
    assert_eq!((rt.sources().collect::<Vec<_>>(), rt.bodies().len()), (vec!["other"], 1));
}

#[test]
fn a_source_that_fails_changes_nothing() {
    let mut rt = loaded(&format!(r#"{PUCK} (var n 1) (defer (println "bye")) (force "Puck" [1 0 0])"#));
    steps(&mut rt, 10);
    let mut untouched = rt.clone();
    for broken in
        ["(var n 2) (", "(var n 2) (unknown)", r#"(var n 2) (body (ball 1)) (emit :x) (throw "no")"#]
    {
        rt.set_source("scene", broken).unwrap_err();
    }
    assert!(rt.take_report().events().is_empty());
    assert_eq!(steps(&mut rt, 10), steps(&mut untouched, 10));
    assert_eq!(rt.state_hash(), untouched.state_hash());
}

#[test]
fn thousands_of_replacements_leak_nothing() {
    let mut rt = without_journal(MotionRuntime::new());
    assert_no_leak(|time| {
        let source =
            format!(r#"(defn f [] {time}) (body "B" (ball 1)) (force "B" [(f) 0 0]) (after 1000s 1)"#);
        rt.set_source("scene", &source).unwrap();
        steps(&mut rt, 1);
    });
    assert_eq!(rt.bodies().len(), 1);
}

#[test]
fn pieces_and_particles_go_with_their_source() {
    let mut rt = MotionRuntime::new();
    rt.set_source("props", r#"(body "Tile" (box [1 1 1]) :at [5 0 0]) (emitter :rate 120)"#).unwrap();
    rt.set_source("rules", r#"(shatter "Tile" :pieces 4)"#).unwrap();
    steps(&mut rt, 3);
    rt.remove_source("rules");
    assert_eq!(shown(&mut rt, "(count (bodies))"), "7");
    rt.remove_source("props");
    steps(&mut rt, 3);
    assert_eq!(shown(&mut rt, "(count (bodies))"), "0");
    assert!(rt.is_idle());
}

#[test]
fn emitters_leak_nothing() {
    let mut rt = loaded(
        "(every 0.1s (during 50ms (emitter :rate 240 :life 30ms :velocity [0 20 0])))
         (emitter :at [9 0 0] :rate 120 :life 1e6 :tags [:taken])
         (each-step (doseq [p (bodies :tag :taken)] (remove p)))",
    );
    // One step makes too little garbage for a collection to fall within each stretch that is compared.
    assert_no_leak(|_| drop(steps(&mut rt, 5)));
}

#[test]
fn a_used_file_goes_with_the_last_source_that_uses_it() {
    let mut rt = with_files(&[("props.jnc", r#"(body "Prop" (ball 1))"#)]);
    ["a", "b"].into_iter().for_each(|name| rt.set_source(name, r#"(use "props.jnc")"#).unwrap());
    rt.remove_source("a");
    assert_eq!(rt.bodies().len(), 1);
    rt.remove_source("b");
    assert_eq!((rt.bodies().len(), rt.sources().count()), (0, 0));
    rt.set_source("a", r#"(use "props.jnc")"#).unwrap();
    assert_eq!(rt.bodies().len(), 1);
}

#[test]
fn what_is_refused_loads_and_removes_nothing() {
    let mut rt = with_files(&[("props.jnc", r#"(body "Prop" (ball 1))"#)]);
    rt.eval("(def kept 1)").unwrap();
    assert!(!rt.remove_source("eval"));
    rt.run(r#"(use "props.jnc")"#, RunOptions::new().param("f", Value::Opaque("f".into()))).unwrap_err();
    steps(&mut rt, 1);
    assert_eq!((&*shown(&mut rt, "kept"), rt.bodies().len()), ("1", 0));
}
