//! What the targets in `fuzz/` do with the bytes that they are given. Each may only return, and soon.

use super::input_file::InputFile;
use super::report;
use crate::lang::format::format;
use crate::lang::limits::Limits;
use crate::lang::read::{decode, read};
use crate::lang::source::{Source, SourceId};
use crate::runtime::{Error, MotionRuntime, OnError, SavedParts, Take};

const STEPS: u64 = 8;

/// So low that passing any of them is quick.
fn limits() -> Limits {
    Limits {
        instructions: 50_000,
        memory: 8 << 20,
        call_depth: 200,
        nesting: 100,
        file_size: 1 << 16,
        tasks: 100,
        bodies: 60,
    }
}

fn runtime() -> MotionRuntime {
    let mut runtime = MotionRuntime::new();
    runtime.set_limits(limits());
    runtime
}

/// Drawing an error slices its source, which is a way to panic too.
fn render(error: &Error) {
    error.problems().iter().take(3).for_each(|problem| drop(report::render(problem, false)));
}

fn play(mut runtime: MotionRuntime, script: &str) {
    runtime.load("main.jnc", script, OnError::KeepGoing).unwrap_or_else(|error| render(&error));
    for _ in 0..STEPS {
        render(&Error::from_problems(runtime.step().errors));
    }
    runtime.state_hash();
    runtime.finish();
}

/// The reader, and the formatter, which must keep the forms and be content with its own work.
pub fn reader(bytes: &[u8]) {
    let Ok(text) = decode(bytes) else { return };
    let (source, nesting) = (|text: &str| Source::new(SourceId::default(), "", text), limits().nesting);
    let printed =
        |text: &str| read(&source(text), nesting).0.iter().map(ToString::to_string).collect::<Vec<_>>();
    if let Ok(formatted) = format(&source(&text), nesting) {
        assert_eq!(printed(&formatted), printed(&text));
        assert_eq!(format(&source(&formatted), nesting).ok(), Some(formatted));
    }
}

/// The compiler, the VM and the words.
pub fn script(bytes: &[u8]) {
    play(runtime(), &String::from_utf8_lossy(bytes));
}

/// The reader of rigs, and the actuators that it makes.
pub fn rig(bytes: &[u8]) {
    let (mut runtime, rig) = (runtime(), bytes.to_vec());
    runtime.set_loader(move |_| Ok(rig.clone()));
    let names = ["Crank", "Door", "Disc", "Drum", "Puck", "Wheel"].into_iter().enumerate();
    let bodies: String = names.map(|(x, name)| format!("(body {name:?} (ball 0.1) :at [{x} 0 0])")).collect();
    play(runtime, &format!(r#"{bodies} (hinge "Crank") (load-actuators "rig.json")"#));
}

/// The readers of URDF and MJCF, and the bodies and joints that they make.
pub fn model(bytes: &[u8]) {
    let (mut runtime, file) = (runtime(), bytes.to_vec());
    runtime.set_loader(move |_| Ok(file.clone()));
    play(runtime, r#"(model "M" "model.xml")"#);
}

/// The readers of meshes, and the shapes that they make. A file is also each of the files that it names.
pub fn mesh(bytes: &[u8]) {
    for extension in ["gltf", "dae", "obj", "stl"] {
        let (mut runtime, file) = (runtime(), bytes.to_vec());
        runtime.set_loader(move |_| Ok(file.clone()));
        let body = |option: &str| format!(r#"(body (mesh "mesh.{extension}" {option}))"#);
        play(runtime, &[":collide false", ":convex true", ""].map(body).concat());
    }
}

/// The reader of `--inputs`, and a scene that plays what it has read.
pub fn inputs(bytes: &[u8]) {
    let mut runtime = runtime();
    match InputFile::of_bytes("inputs.csv", bytes, &mut runtime) {
        Ok(_) => play(runtime, r#"(record "go" (input "go"))"#),
        Err(error) => render(&error),
    }
}

/// A take may ask for more than a fuzzer has time for, which is no fault.
fn modest_take(bytes: &[u8]) -> Option<Take> {
    Some(Take::from_json("take.json", &String::from_utf8_lossy(bytes)).ok()?.with_limits(|_| limits()))
}

/// Gives the scene after so many steps.
fn replay(take: &Take, steps: u64) -> MotionRuntime {
    let mut runtime = MotionRuntime::new();
    runtime.begin_replay(take);
    while runtime.step_count() < steps || runtime.is_replay_due(take) {
        runtime.step_replay(take);
    }
    runtime
}

/// The reader of takes, and their replay.
pub fn take(bytes: &[u8]) {
    if let Some(take) = modest_take(bytes) {
        replay(&take, 15 * STEPS);
    }
}

/// The frame of saved bytes. Changes would seldom get past its checksum, so the bytes before and after the first
/// NUL are also framed as the portable state and the take of another release.
pub fn saved(bytes: &[u8]) {
    drop(SavedParts::open(bytes));
    let mut parts = bytes.splitn(2, |byte| *byte == 0);
    let (portable, Some(mut take)) = (parts.next().unwrap_or_default(), parts.next().and_then(modest_take))
    else {
        return;
    };
    take.truncate(replay(&take, STEPS).time_in_ticks());
    let sealed = SavedParts { portable, take: take.to_json().as_bytes(), image: &[] }.seal();
    for mut runtime in [MotionRuntime::new(), MotionRuntime::for_host_world()] {
        match runtime.restore_saved(&sealed) {
            Ok(_) => drop((runtime.step(), runtime.save())),
            Err(error) => render(&error),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// Each is also tried without its first byte and without its second half, so that the paths of errors run too.
    #[test]
    fn no_target_panics_on_a_kept_input() {
        let targets = [
            ("reader", reader as fn(&[u8])),
            ("script", script),
            ("rig", rig),
            ("model", model),
            ("mesh", mesh),
            ("inputs", inputs),
            ("take", take),
            ("saved", saved),
        ];
        for (name, target) in targets {
            let folder = format!("{}/tests/data/fuzz/{name}", env!("CARGO_MANIFEST_DIR"));
            let inputs: Vec<_> =
                fs::read_dir(folder).unwrap().map(|file| fs::read(file.unwrap().path()).unwrap()).collect();
            assert!(!inputs.is_empty(), "{name}");
            inputs
                .iter()
                .flat_map(|bytes| [&bytes[..], &bytes[1..], &bytes[..bytes.len() / 2]])
                .for_each(target);
        }
    }
}
