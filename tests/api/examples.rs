//! Every example scene repeats bit for bit.

use std::path::{Path, PathBuf};

use jounce::MotionRuntime;

/// Steps until the scene time is `end`.
pub fn run_to(runtime: &mut MotionRuntime, end: f64) -> u64 {
    while runtime.time() < end {
        let report = runtime.step();
        assert!(report.errors().is_empty(), "{}", report.errors()[0]);
    }
    runtime.state_hash()
}

pub fn started(path: &Path) -> MotionRuntime {
    let mut runtime = MotionRuntime::new();
    runtime.set_loader(|path| std::fs::read(path));
    runtime.set_source(path.to_str().unwrap(), &std::fs::read_to_string(path).unwrap()).unwrap();
    runtime
}

pub fn paths() -> Vec<PathBuf> {
    let folder = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("examples")).unwrap();
    let mut paths: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "jnc"));
    assert!(paths.len() > 5);
    paths.sort();
    paths
}

#[test]
fn a_second_run_and_a_clone_from_mid_run_reach_the_same_hash() {
    for path in paths() {
        let mut first = started(&path);
        let midway = run_to(&mut first, 1.3);
        let mut clone = first.clone();
        let end = run_to(&mut first, 3.0);
        assert_ne!(midway, end);
        assert_eq!(run_to(&mut clone, 3.0), end, "a clone of {}", path.display());
        assert_eq!(run_to(&mut started(&path), 3.0), end, "a second run of {}", path.display());
    }
}
