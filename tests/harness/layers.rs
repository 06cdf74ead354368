//! Each folder of `src` uses only those before it, `lang` knows nothing of bodies, and only `physics`
//! knows Rapier. The front ends, `viewer` and `cli`, reach a scene only through the runtime's methods.

use crate::{Verdict, files_under, none_of, read};

const LAYERS: &[&str] = &[
    "motion",
    "physics",
    "model",
    "lang",
    "schedule",
    "actuators",
    "scene",
    "words",
    "runtime",
    "output",
    "ide",
    "viewer",
    "cli",
];

/// What a front end may not name: the layers inside a runtime, a script's own values, and the way round to them.
const INNER_LAYERS: &[&str] = &["physics", "model", "schedule", "actuators", "scene", "words"];
const INNER_NAMES: &[&str] = &["heap::", "lang::value", "journal::", "own_world"];

pub fn check() -> Verdict {
    let mut breaches = Vec::new();
    for path in files_under("src", ".rs") {
        let Some((folder, _)) = path["src/".len()..].split_once('/') else { continue };
        let layer = rank(folder).ok_or(format!("src/{folder} has no place among the layers"))?;
        let text = read(&path);
        let code: String = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        let is_front_end = matches!(folder, "viewer" | "cli");
        for name in names_from_root(&code) {
            // What the root exports, under a capital, is the runtime's interface.
            let used = if name.starts_with(char::is_uppercase) { "runtime" } else { name };
            if rank(used).is_some_and(|used| used > layer)
                || folder == "lang" && matches!(used, "physics" | "model")
                || is_front_end && INNER_LAYERS.contains(&used)
            {
                breaches.push(format!("{path} uses `crate::{name}`"));
            }
        }
        for name in INNER_NAMES.iter().filter(|name| is_front_end && code.contains(**name)) {
            breaches.push(format!("{path} names `{name}`"));
        }
        if folder != "physics" && code.contains("rapier3d") {
            breaches.push(format!("{path} names `rapier3d`"));
        }
    }
    none_of(&breaches)
}

fn rank(folder: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| *layer == folder)
}

/// The name after each `crate::`, or at the head of each path in a group such as `crate::{a, b::{c, d}}`.
fn names_from_root(code: &str) -> Vec<&str> {
    let mut paths = Vec::new();
    for rest in code.split("crate::").skip(1) {
        if !rest.starts_with('{') {
            paths.push(rest);
            continue;
        }
        let mut depth = 0;
        for (index, character) in rest.char_indices() {
            depth += i32::from(character == '{') - i32::from(character == '}');
            match (depth, character) {
                (0, _) => break,
                (1, '{' | ',') => paths.push(rest[index + 1..].trim_start()),
                _ => {}
            }
        }
    }
    paths.iter().filter_map(|path| path.split(|c: char| !c.is_alphanumeric() && c != '_').next()).collect()
}
