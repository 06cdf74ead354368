//! How a line of `tests/data/hashes.txt` is made. `tests/wasm/` compiles this file too.

use std::io;

use jounce::MotionRuntime;

/// Seconds: long enough for things in the examples to land, collide and break.
const LENGTH: f64 = 3.0;

/// An example's name and its hash after a short run. `read` gives a file of `examples/` by its name.
pub fn hash_line(example: &str, read: fn(&str) -> io::Result<Vec<u8>>) -> String {
    let (mut runtime, file) = (MotionRuntime::new(), format!("{example}.jnc"));
    runtime.set_loader(read);
    runtime.set_source(&file, str::from_utf8(&read(&file).unwrap()).unwrap()).unwrap();
    while runtime.time() < LENGTH {
        let report = runtime.step();
        assert!(report.errors().is_empty(), "{}", report.errors()[0]);
    }
    format!("{example} {:016x}", runtime.state_hash())
}
