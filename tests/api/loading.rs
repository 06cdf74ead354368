//! Loading a scene as the command does, and stopping it from its own thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use jounce::{
    CompiledScene, Error, Example, HostWord, MotionRuntime, ParamSetting, ProgramHandle, RunOptions,
};

const PUSH: &str = r#"(param push 1N :range [0N 9N]) (var luck (random))
    (body "Puck" (ball 1) :mass 2kg :gravity-scale 0) (bind "Puck" (force [push 0 0]))"#;

fn compiled() -> CompiledScene {
    CompiledScene::new(MotionRuntime::new(), "push", PUSH).unwrap()
}

fn complaint<T: std::fmt::Debug>(result: Result<T, Error>) -> String {
    result.unwrap_err().to_string()
}

#[test]
fn settings_after_compiling_give_the_run_that_they_would_before() -> Result<(), Error> {
    let mut scene = compiled();
    scene.set_seed(3)?;
    scene.apply_setting(&ParamSetting::parse("push", "0.004kN")?)?;
    let (mut late, mut early) = (scene.start()?, MotionRuntime::new());
    early.set_seed(3);
    early.set_param("push", 4)?;
    early.set_source("push", PUSH)?;
    late.seek(1.0)?;
    early.seek(1.0)?;
    assert_eq!(late.state_hash(), early.state_hash());
    assert!((late.body("Puck").unwrap().velocity()[0] - 2.0).abs() < 1e-6);

    let mut replayed = MotionRuntime::new();
    replayed.load_take(&late.take()?)?;
    replayed.seek(1.0)?;
    assert_eq!(replayed.state_hash(), late.state_hash());
    Ok(())
}

#[test]
fn wrong_settings_are_refused() -> Result<(), Error> {
    let (mut scene, seconds) = (compiled(), ParamSetting::parse("push", "3s")?);
    assert!(complaint(scene.apply_setting(&ParamSetting::new("psuh", 1))).contains("did you mean `push`?"));
    assert!(complaint(scene.apply_setting(&seconds)).contains("is a force, but `3s` is a time"));
    assert!(complaint(scene.clone().start()?.apply_setting(&seconds)).contains("is a force"));
    assert!(complaint(ParamSetting::parse("push", "1 2")).contains("one value"));
    assert!(complaint(scene.set_seed(u64::MAX)).contains("from 0 to"));
    assert!(complaint(scene.clone().with_source("push", "")).contains("given twice"));
    scene.apply_setting(&ParamSetting::new("push", 10))?;
    assert!(complaint(scene.start()).starts_with("push:1:"));
    Ok(())
}

#[test]
fn examples_are_found_by_name() {
    assert_eq!(Example::named("rocket.jnc").unwrap().text(), include_str!("../../examples/rocket.jnc"));
    assert!(complaint(Example::named("rockit")).contains("`rocket`"));
    assert!(Example::data("engine-rig.json").is_some());
}

#[test]
fn a_handles_bits_name_its_program_after_a_restore() -> Result<(), Error> {
    let (mut saved, mut restored) = (MotionRuntime::new(), MotionRuntime::new());
    let bits = saved.run("(wait 1s)", RunOptions::new())?.to_bits();
    restored.restore_saved(&saved.save())?;
    assert!(restored.is_running(ProgramHandle::from_bits(bits)));
    assert!(!restored.is_running(ProgramHandle::from_bits(u128::MAX)));
    Ok(())
}

#[test]
fn only_a_long_script_or_a_failed_word_asks_whether_to_stop() -> Result<(), Error> {
    let (mut rt, asked) = (MotionRuntime::new(), Arc::new(AtomicU32::new(0)));
    let count = asked.clone();
    rt.set_interrupt_check(move || count.fetch_add(1, Ordering::Relaxed) < 2);
    rt.register_impure(HostWord::new("refuse"), || Err::<(), _>("no"))?;
    rt.eval("(count (range 100))")?;
    assert_eq!(asked.load(Ordering::Relaxed), 0);
    assert!(complaint(rt.eval("(try (refuse) (catch _ 1))")).contains("interrupted"));
    assert!(complaint(rt.eval("(try (while true 1) (catch _ 1))")).contains("interrupted"));
    assert_eq!(rt.eval("(try (refuse) (catch _ 1))")?, 1.into());
    Ok(())
}
