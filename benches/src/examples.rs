//! How much faster than real time each example scene runs, on one core.

use std::path::Path;
use std::time::Instant;

use jounce::MotionRuntime;

use crate::peers::Result;

/// Seconds of scene time. A scene that comes to rest sooner is not credited with its idle steps.
const LENGTH: f64 = 10.0;
const REPEATS: usize = 3;

pub fn run() -> Result<()> {
    let mut paths = Vec::new();
    for entry in std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples"))? {
        paths.extend(Some(entry?.path()).filter(|path| path.extension().is_some_and(|end| end == "jnc")));
    }
    paths.sort();
    println!("example        scene time / real time, median of {REPEATS}");
    for path in paths {
        let mut ratios = (0..REPEATS).map(|_| ratio(&path)).collect::<Result<Vec<_>>>()?;
        ratios.sort_by(f64::total_cmp);
        println!(
            "{:<14} {:>8.1}",
            path.file_stem().unwrap_or_default().to_string_lossy(),
            ratios[REPEATS / 2]
        );
    }
    Ok(())
}

fn ratio(path: &Path) -> Result<f64> {
    let (text, mut runtime) = (std::fs::read_to_string(path)?, MotionRuntime::new());
    runtime.set_loader(|path| std::fs::read(path));
    let start = Instant::now();
    runtime.set_source(&path.to_string_lossy(), &text)?;
    while runtime.time() < LENGTH && !runtime.is_idle() {
        if let Some(error) = runtime.step().errors().first() {
            return Err(error.clone().into());
        }
    }
    Ok(runtime.time() / start.elapsed().as_secs_f64())
}
